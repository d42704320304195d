/* One kernel that takes much of the time. Where it is the only one, that is no news. */
#include "analysis/hardware.h"
#include "rules.h"

static const double dominant_share = 0.4;

static void explain(struct finding *finding, const struct time_budget *budget, struct event kernel)
{
    struct kernel_class class = event_class_of(kernel)->kernel.class;
    const char *name = event_name(kernel);
    /* FlashAttention-2 uses Ampere's instructions on any GPU. */
    bool is_older =
        budget->diagnosis->habits.generation >= 9 && event_means(kernel, MEANS_FLASH_ATTENTION_2);
    if (class.family == FAMILY_ATTENTION && is_older) {
        buffer_format(&finding->title,
                      "is bound by attention, in a kernel made for older GPUs (%.60s)", name);
        buffer_add(
            &finding->evidence,
            " This is FlashAttention-2, which does not use the instructions that Hopper added.");
        buffer_add(&finding->advice, "Try an attention kernel that is made for this GPU: cuDNN's, "
                                     "or a later FlashAttention.");
        if (event_means(kernel, MEANS_PYTORCH_FLASH))
            buffer_add(
                &finding->advice,
                " Choose cuDNN's with torch.nn.attention.sdpa_kernel(SDPBackend.CUDNN_ATTENTION).");
    } else if (class.family == FAMILY_ATTENTION) {
        buffer_format(&finding->title,
                      "is bound by the length of its sequences, in attention (%.60s)", name);
        buffer_add(&finding->advice,
                   "It is already fused, so give it less to do: no padding, a causal or windowed "
                   "mask, fewer key and value heads, or a narrower type.");
    } else if (class.trait == TRAIT_VECTOR) {
        buffer_format(&finding->title, "is bound by reading a matrix for each vector (%.60s)",
                      name);
        buffer_add(&finding->advice,
                   "A product with one vector runs at the speed of memory. Multiply several "
                   "vectors at once, or store the matrix in a narrower type.");
    } else {
        buffer_format(&finding->title, "is bound by one kernel, %.60s", name);
        buffer_add(&finding->advice, "Find whether memory, arithmetic or latency limits it, with "
                                     "Nsight Compute; nsyscope ncu link gives the command.");
    }
}

void rule_kernel(struct time_budget *budget)
{
    struct cost *largest = NULL;
    size_t names = 0;
    vec_each (cost, &budget->costs) {
        names += cost->account >= ACCOUNT_JUMPS;
        if (cost->account == ACCOUNT_KERNEL && event_kind(cost->event) == EVENT_KERNEL &&
            (!largest || cost->ns > largest->ns))
            largest = cost;
    }
    if (names < 2 || !largest || (double)largest->ns < dominant_share * (double)budget->whole_ns)
        return;
    /* A library's product is the work itself, which rule_compute() states. */
    struct kernel_class class = event_class_of(largest->event)->kernel.class;
    if (class.family != FAMILY_ATTENTION && family_multiplies(class.family) &&
        class.trait != TRAIT_VECTOR)
        return;
    struct finding *finding =
        finding_add(budget, "dominant-kernel", event_name(largest->event), largest);
    struct occupancy occupancy = kernel_occupancy(largest->event);
    largest->is_taken = true;
    finding->weight = 0.5;
    finding->report = "kernels";
    finding->figure = FIGURE_KERNEL;
    event_add_full_name(&finding->figure_subject, largest->event);
    buffer_format(&finding->evidence,
                  "It takes %s, in %s; the longest adds %s. Only a part of that can be saved.",
                  budget_time(budget, largest->ns).text,
                  budget_count(budget, largest->count, "call").text,
                  duration_text(largest->worst_ns).text);
    if (occupancy.limiter && occupancy.share < 1 && class.family == FAMILY_OTHER)
        buffer_format(&finding->evidence, " Its theoretical occupancy is %s, limited by %s.",
                      number_percent(occupancy.share).text, occupancy.limiter);
    explain(finding, budget, largest->event);
}
