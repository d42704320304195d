#include "analysis/step_bars.h"

#include "analysis/shares.h"

enum { MOST_BARS = 320, MOST_GPUS = 2, MOST_READ = 60000 };

bool step_outweighs(const struct iterations *iterations, uint32_t step, uint32_t other)
{
    const struct iteration *own = &iterations->all.at[step];
    const struct iteration *rival = &iterations->all.at[other];
    if ((own->status == ITERATION_STEADY) != (rival->status == ITERATION_STEADY))
        return own->status == ITERATION_STEADY;
    return iteration_time_ns(own) > iteration_time_ns(rival);
}

vec_step_bars step_bars_of(const struct iterations *iterations)
{
    vec_step_bars bars = {0};
    uint64_t count = iterations->all.count;
    for (uint32_t step = 0; step < count; step++) {
        if (step * MIN(count, (uint64_t)MOST_BARS) / count == bars.count)
            vec_push(&bars, (struct step_bar){step, step, BOUND_UNKNOWN});
        else if (step_outweighs(iterations, step, vec_last(&bars)->slowest))
            vec_last(&bars)->slowest = step;
    }
    return bars;
}

static unsigned bound_of(const struct shares *shares)
{
    struct breakdown parts = shares_breakdown(shares);
    unsigned families[WORK_FAMILIES];
    size_t count = shares_rank(shares, families);
    int64_t other_ns = MAX(parts.exposed_nccl_ns, parts.exposed_copy_ns);
    if (!shares->span_ns)
        return BOUND_UNKNOWN;
    if (!count || parts.idle_ns > MAX(parts.compute_ns, other_ns))
        return BOUND_IDLE;
    const unsigned *family = families;
    while (parts.compute_ns > other_ns && (*family == FAMILY_COMMUNICATION || *family == WORK_COPY))
        family++;
    return *family;
}

void step_bars_find_bounds(vec_step_bars *bars, const struct iterations *iterations,
                           const struct selection *selection)
{
    vec_gpus gpus = shares_choose_gpus(selection, MOST_GPUS);
    vec_each (bar, bars) {
        const struct iteration *step = &iterations->all.at[bar->slowest];
        struct span period = {step->period_start_ns,
                              step->period_start_ns + iteration_time_ns(step)};
        struct shares shares = {0};
        vec_each (on, &gpus)
            shares_add(&shares, *on, period, MOST_READ / bars->count / gpus.count);
        bar->bound = bound_of(&shares);
    }
    vec_free(&gpus);
}
