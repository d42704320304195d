/* Copies, other than pageable ones, that no kernel hides. */
#include "metric_evidence.h"
#include "rules.h"

static const char *advice_for(uint32_t direction)
{
    if (direction == COPY_HOST_TO_DEVICE)
        return "Upload less, or behind the kernels: keep weights and other reused tensors on the "
               "GPU, send a smaller type, and prefetch the next input on a stream of its own.";
    if (direction == COPY_DEVICE_TO_HOST)
        return "Download less, or behind the kernels: reduce results on the GPU first, and copy on "
               "a stream of its own while the next work runs.";
    return "Avoid the copies: work in place, use views or swap pointers, or move "
           "them to a stream of their own.";
}

void rule_copies(struct time_budget *budget)
{
    vec_each (cost, &budget->costs) {
        if (cost->account != ACCOUNT_COPIES || cost->ns <= 0)
            continue;
        const struct event_class *event_class = event_class_of(cost->event);
        const char *direction = copy_direction_name(event_class->memory.direction);
        direction = direction ? direction : "other";
        struct finding *finding = finding_add(budget, "copies", direction, cost);
        finding->report = "copies";
        finding->figure = FIGURE_COPY;
        buffer_format(&finding->title, "waits for %s copies that no kernel hides", direction);
        buffer_format(
            &finding->evidence, "They take %s, in %s, against %s of compute. The longest takes %s",
            budget_time(budget, cost->ns).text, budget_count(budget, cost->count, "copy").text,
            budget_time(budget, budget->parts.compute_ns).text,
            duration_text(span_length(cost->worst)).text);
        if (event_class->memory.bytes >= 0)
            buffer_format(&finding->evidence, " for %s",
                          number_bytes(event_class->memory.bytes).text);
        finding_add_range(&finding->evidence, cost->event);
        buffer_add(&finding->evidence, ".");
        evidence_add_copies(&finding->evidence, budget, cost->account,
                            event_class->memory.direction);
        buffer_add(&finding->advice, advice_for(event_class->memory.direction));
    }
}
