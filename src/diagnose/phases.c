#include "phases.h"

const char *phase_key(enum phase phase)
{
    static const char *const keys[PHASES] = {"run", "steady", "start-up", "one-off"};
    return keys[phase];
}

/* Where ranks are out of step, one GPU can stall in a step whose period is the usual one. */
static bool stalls_alone(const struct iterations *iterations, uint32_t step, struct span stretch)
{
    int64_t median_ns = iteration_kind(iterations, step)->median_period_ns;
    return !iterations->all.at[step].outlier && median_ns > 0 &&
           span_length(stretch) / 3 > median_ns;
}

static void add_period(struct phases *phases, struct span span, enum phase phase, uint32_t step)
{
    if (span_length(span))
        vec_push(&phases->periods, (struct period){span, phase, step});
}

static void add_outside(struct phases *phases, struct span span, int64_t warm_ns)
{
    int64_t split_ns = CLAMP(warm_ns, span.start_ns, span.end_ns);
    add_period(phases, (struct span){span.start_ns, split_ns}, PHASE_START_UP, NONE);
    add_period(phases, (struct span){split_ns, span.end_ns}, PHASE_ONE_OFF, NONE);
}

/* A GPU's time counts from its first work, so a first step lacks the wait that it began with. */
static bool lacks_its_start(const struct iteration *step, const struct selection *selection)
{
    bool lacks = selection->gpus.count > 0;
    vec_each (on, &selection->gpus) {
        const struct profile *profile = on->subset->profile;
        struct span known = profile_shift(profile, profile->gpus.at[on->gpu].known);
        lacks = lacks && known.start_ns - step->span.start_ns > step->period_ns / 10;
    }
    return lacks;
}

vec_u32 phases_steady_steps(const struct diagnosis_input *input)
{
    vec_u32 steps = steady_steps(input->iterations, input->scope);
    if (steps.count > 2 && lacks_its_start(&input->iterations->all.at[*steps.at], input->selection))
        vec_remove(&steps, 0);
    return steps;
}

void phases_divide(struct phases *phases, struct gpu_scope on, struct span stretch,
                   const struct iterations *iterations, const vec_u32 *steady)
{
    *phases = (struct phases){0};
    if (!steady->count || !span_length(stretch)) {
        vec_push(&phases->periods,
                 (struct period){stretch, steady->count ? PHASE_STEADY : PHASE_RUN, NONE});
        return;
    }
    uint32_t from = steady->at[0];
    vec_spans stretches =
        stretches_of_steps(iterations, (struct index_range){from, *vec_last(steady) + 1 - from},
                           on.subset->profile, on.gpu);
    uint32_t first = 0;
    while (iterations->all.at[first].status != ITERATION_STEADY)
        first++;
    int64_t warm_ns = stretch_of_step(iterations, first, on.subset->profile, on.gpu).start_ns;
    if (first + 1 == from && warm_ns == stretch.start_ns)
        warm_ns = stretches.at->start_ns;
    int64_t done_ns = stretch.start_ns;
    bool has_rare_outliers = steady_outliers_are_rare(iterations, steady);
    size_t own_stalls = 0;
    vec_each (step, steady)
        own_stalls += stalls_alone(iterations, *step, stretches.at[*step - from]);
    vec_each (step, steady) {
        struct span own = span_common(stretches.at[*step - from], stretch);
        if (!span_length(own))
            continue;
        add_outside(phases, (struct span){done_ns, own.start_ns}, warm_ns);
        bool is_one_off =
            (has_rare_outliers && iterations->all.at[*step].outlier) ||
            (stalls_are_rare(own_stalls, steady) && stalls_alone(iterations, *step, own));
        add_period(phases, own, is_one_off ? PHASE_ONE_OFF : PHASE_STEADY, *step);
        done_ns = own.end_ns;
    }
    add_outside(phases, (struct span){done_ns, stretch.end_ns}, warm_ns);
    vec_free(&stretches);
}

const struct period *phases_at(struct phases *phases, struct span span)
{
    const struct period *periods = phases->periods.at;
    int64_t time_ns = span.start_ns + span_length(span) / 2;
    while (phases->hint && time_ns < periods[phases->hint].span.start_ns)
        phases->hint--;
    while (phases->hint + 1 < phases->periods.count && time_ns >= periods[phases->hint].span.end_ns)
        phases->hint++;
    return &periods[phases->hint];
}
