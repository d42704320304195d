/* A capture whose GPU records cannot be believed. Its holes are charged to no other rule. */
#include "rules.h"
#include "trace/soundness.h"

static void add_flaw(struct buffer *out, const struct profile *profile,
                     void (*describe)(struct buffer *, const struct profile *))
{
    struct buffer flaw = {0};
    describe(&flaw, profile);
    if (flaw.count)
        buffer_add_item(out, ", and ", flaw.at);
    buffer_free(&flaw);
}

static void add_finding(struct diagnosis *diagnosis, struct gpu_budgets *gpu)
{
    const struct profile *profile = gpu->on.subset->profile;
    struct span whole = SPAN_NONE;
    struct cost cost = {.account = ACCOUNT_UNRECORDED};
    for (enum phase phase = 0; phase < PHASES; phase++) {
        struct cost part = budget_take(&gpu->in[phase], ACCOUNT_UNRECORDED);
        cost_merge(&cost, &part);
        whole = span_union(whole, gpu->in[phase].stretch);
    }
    bool is_broken = profile_is_broken(profile);
    int64_t holes_ns = cost.ns;
    if (is_broken && !holes_ns)
        cost = (struct cost){.ns = 1, .worst = whole};
    struct finding *finding = finding_add(&gpu->in[PHASE_RUN], "broken-capture", "", &cost);
    if (!finding)
        return;
    struct buffer flaws = {0};
    add_flaw(&flaws, profile, profile_describe_clock);
    add_flaw(&flaws, profile, profile_describe_loss);
    diagnosis->is_broken |= is_broken;
    finding->stretch = whole;
    finding->cost_ns = holes_ns;
    finding->gain_ns = 0;
    finding->leads = is_broken;
    finding->is_minor &= !is_broken;
    buffer_format(&finding->title, "has %s: %s",
                  is_broken ? "a broken capture" : "gaps of unknown cause", buffer_text(&flaws));
    if (holes_ns)
        buffer_format(
            &finding->evidence,
            "So %s that looks idle has no known cause, and is not charged to the program. ",
            duration_text(holes_ns).text);
    buffer_add(&finding->evidence, "The lengths of the recorded kernels still hold.");
    buffer_add(&finding->advice,
               is_broken
                   ? "Profile again before you change the program; nsyscope doctor says how."
                   : "This is no fault of the program, and the rest of the capture is sound.");
    buffer_free(&flaws);
}

void rule_capture(struct diagnosis *diagnosis)
{
    vec_each (gpu, &diagnosis->gpus)
        add_finding(diagnosis, gpu);
}
