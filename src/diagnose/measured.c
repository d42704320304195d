#include "measured.h"

#include "analysis/breakdown.h"
#include "analysis/class_names.h"

static void add_merged_name(struct buffer *out, struct event event)
{
    buffer_add(out, event_merged_name(event));
}

/* Adds the events that start in the stretch, whole: a part of a call is no measure of its time. */
static void add_events(struct grouping *grouping, struct class_names *names,
                       const struct subset *subset, struct index_range events, struct span stretch)
{
    subset_each (event, subset, events) {
        struct span span = event_span(event);
        enum event_kind kind = event_kind(event);
        if (span.start_ns < stretch.start_ns || span.start_ns >= stretch.end_ns ||
            kind == EVENT_COPY || kind == EVENT_MEMSET)
            continue;
        uint32_t group = class_names_id(names, event);
        grouping_add(grouping, group, event, span_length(span), span_length(span));
    }
}

/* Returns the stretch that it has measured, and adds to how long the GPU was busy in it. */
static struct span add_gpu(struct measured *measured, struct gpu_scope on, const vec_u32 *steps,
                           int64_t *busy_ns)
{
    const struct iterations *iterations = measured->run->iterations;
    vec_spans stretches = stretches_of_steps(
        iterations, (struct index_range){0, steps ? (uint32_t)iterations->all.count : 0},
        on.subset->profile, on.gpu);
    struct span whole = SPAN_NONE;
    struct breakdown_sweep sweep = {.on = on};
    for (size_t index = 0; index < (size_t)measured->steps; index++) {
        struct span stretch =
            steps ? stretches.at[steps->at[index]] : stretch_in_scope(on, measured->run->scope);
        struct breakdown parts = breakdown_next(&sweep, stretch);
        measured->figures[FIGURE_BUSY].at[index] += parts.busy_ns;
        measured->figures[FIGURE_COMPUTE].at[index] += parts.compute_ns;
        measured->figures[FIGURE_NCCL].at[index] += parts.exposed_nccl_ns;
        measured->figures[FIGURE_COPY].at[index] += parts.exposed_copy_ns;
        measured->figures[FIGURE_IDLE].at[index] += parts.idle_ns;
        *busy_ns += parts.busy_ns;
        whole = span_union(whole, stretch);
    }
    breakdown_sweep_free(&sweep);
    vec_free(&stretches);
    return whole;
}

/* A figure of the GPUs is their mean. Returns the time from the first work of any to the last. */
static struct span add_gpus(struct measured *measured, const vec_u32 *steps)
{
    const vec_gpus *gpus = &measured->run->selection->gpus;
    struct class_names names =
        class_names_new(&measured->kernels.keys, measured->run->selection->trace, add_merged_name);
    int64_t *busy_ns = memory_zeroed(gpus->count, sizeof *busy_ns);
    int64_t most_ns = 0;
    struct span all = SPAN_NONE;
    for (enum figure figure = FIGURE_BUSY; gpus->count && figure <= FIGURE_IDLE; figure++)
        vec_zeroed(&measured->figures[figure], (size_t)measured->steps);
    for (size_t i = 0; i < gpus->count; i++) {
        const struct profile *profile = gpus->at[i].subset->profile;
        struct span whole = add_gpu(measured, gpus->at[i], steps, &busy_ns[i]);
        add_events(&measured->kernels, &names, gpus->at[i].subset,
                   profile_events_of(profile, profile_gpu_tracks(profile, gpus->at[i].gpu)),
                   steps ? whole : SPAN_ALL);
        most_ns = MAX(most_ns, busy_ns[i]);
        all = span_union(all, whole);
    }
    for (size_t i = 0; i < gpus->count; i++)
        measured->working_gpus += busy_ns[i] > most_ns / 100;
    for (enum figure figure = FIGURE_BUSY; gpus->count && figure <= FIGURE_IDLE; figure++)
        vec_each (ns, &measured->figures[figure])
            *ns /= (int64_t)gpus->count;
    free(busy_ns);
    class_names_free(&names);
    return all;
}

void measured_take(struct measured *measured, const struct compared *run, const vec_u32 *steps)
{
    const struct trace *trace = run->selection->trace;
    struct span captured =
        span_common(trace->captured, run->scope->trimmed ? run->scope->window : SPAN_ALL);
    struct span loop = steps ? SPAN_NONE : SPAN_ALL;
    struct span paced = SPAN_NONE;
    int64_t in_steps_ns = 0;
    *measured = (struct measured){.run = run, .steps = steps ? (double)steps->count : 1};
    for (size_t i = 0; steps && i < steps->count; i++) {
        const struct iteration *step = &run->iterations->all.at[steps->at[i]];
        vec_push(&measured->figures[FIGURE_STEP], step->period_ns);
        loop = span_union(loop, (struct span){step->span.start_ns, step->until_ns});
        in_steps_ns = number_add(in_steps_ns, step->period_ns);
        paced = span_union(
            paced, (struct span){step->period_start_ns, step->period_start_ns + step->period_ns});
    }
    struct span work = add_gpus(measured, steps);
    if (!steps) {
        struct span kept = span_common(selection_extent(run->selection), captured);
        vec_push(&measured->figures[FIGURE_STEP],
                 span_length(measured->kernels.groups.count ? work : kept));
    } else if (!run->scope->picked.count) {
        vec_push(&measured->figures[FIGURE_OUTSIDE],
                 span_length(captured) - MIN(span_overlap(paced, captured), in_steps_ns));
    }
    if (!run->scope->picked.count)
        vec_push(&measured->figures[FIGURE_RUN], span_length(captured));

    struct class_names names = class_names_new(&measured->ranges.keys, trace, add_merged_name);
    names.ignores_counters = true;
    vec_each (subset, &run->selection->subsets)
        add_events(&measured->ranges, &names, subset,
                   profile_role_events(subset->profile, ROLE_RANGES), loop);
    class_names_free(&names);
}

void measured_free(struct measured *measured)
{
    for (size_t i = 0; i < LENGTH(measured->figures); i++)
        vec_free(&measured->figures[i]);
    grouping_free(&measured->kernels);
    grouping_free(&measured->ranges);
}
