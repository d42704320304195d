/* Joins the steps of all threads into the iterations of the whole job. */
#include "base/sort.h"
#include "base/statistics.h"
#include "loops.h"

static struct event event_of(const struct thread_step *step)
{
    return (struct event){step->profile, step->event};
}

/* How the steps of different threads can be matched. */
struct rhythm {
    int64_t period_ns;
    bool by_name;  /* no step has the name of the one before it on its thread */
    bool by_order; /* all processes take equally many steps, on one thread each, and keep pace */
};

/* The steps are sorted by thread. */
static struct rhythm rhythm_of(const vec_thread_steps *steps)
{
    struct rhythm rhythm = {.by_name = true, .by_order = true};
    struct span firsts = SPAN_NONE;
    struct span lasts = SPAN_NONE;
    vec_i64 periods = {0};
    size_t count = 0;
    for (size_t i = 0, first = 0; i < steps->count; i++) {
        const struct thread_step *step = &steps->at[i];
        struct span moment = {step->period_start_ns, step->period_start_ns};
        bool is_last = i + 1 == steps->count || !steps_share_thread(step, step + 1);
        rhythm.by_name = rhythm.by_name && event_kind(event_of(step)) == EVENT_RANGE &&
                         (strpbrk(event_name(event_of(step)), "0123456789") || i > first) &&
                         (is_last || event_class_of(event_of(step))->name !=
                                         event_class_of(event_of(step + 1))->name);
        if (i == first)
            firsts = span_union(firsts, moment);
        if (!is_last) {
            vec_push(&periods, step[1].period_start_ns - step->period_start_ns);
            continue;
        }
        lasts = span_union(lasts, moment);
        bool shares_process = first && steps_share_process(&steps->at[first - 1], step);
        rhythm.by_order = rhythm.by_order && !shares_process && (!first || i + 1 - first == count);
        count = i + 1 - first;
        first = i + 1;
    }
    rhythm.period_ns = median_of(periods.at, periods.count);
    /* Captures that are whole steps apart are as far apart at their starts as at their ends. */
    bool is_shifted = MIN(span_length(firsts), span_length(lasts)) > rhythm.period_ns / 2 &&
                      llabs(span_length(firsts) - span_length(lasts)) < rhythm.period_ns;
    rhythm.by_order =
        rhythm.by_order && !rhythm.by_name && !is_shifted && firsts.end_ns < lasts.start_ns;
    vec_free(&periods);
    return rhythm;
}

static void add_step(struct iteration *iteration, const struct thread_step *step)
{
    struct step_work *sum = &iteration->work;
    iteration->span = span_union(iteration->span, step->span);
    iteration->until_ns = MAX(iteration->until_ns, step->until_ns);
    iteration->period_start_ns = MIN(iteration->period_start_ns, step->period_start_ns);
    iteration->status = MAX(iteration->status, step->status);
    iteration->thread_steps.count++;
    sum->gpu_ns = number_add(sum->gpu_ns, step->work.gpu_ns);
    sum->kernels += step->work.kernels;
    sum->operations += step->work.operations;
    sum->signature += step->work.signature;
    sum->span = span_union(sum->span, step->work.span);
    sum->done_ns = MAX(sum->done_ns, step->work.done_ns);
    sum->computed_ns = MAX(sum->computed_ns, step->work.computed_ns);
}

static bool joins(const struct thread_step *step, const struct iteration *other,
                  struct rhythm rhythm)
{
    int64_t late_ns = llabs(step->period_start_ns - other->period_start_ns);
    /* Numbers come again each epoch, but not within a few steps. */
    return rhythm.by_order || late_ns / (rhythm.by_name ? 16 : 1) < rhythm.period_ns / 2 ||
           (step->span.start_ns < other->span.end_ns &&
            (rhythm.by_name || rhythm.period_ns < 0 || late_ns < rhythm.period_ns));
}

/*
 * Steps with the same numbered name are one iteration, on whichever threads. Without numbers, so
 * are steps of different processes that have the same place in order, or else that begin together.
 */
static void make_iterations(struct iterations *iterations, struct rhythm rhythm)
{
    MAP(uint32_t) of_name = {0}; /* both have the latest iteration of each, or NONE */
    MAP(uint32_t) of_owner = {0};
    vec_each (step, &iterations->thread_steps) {
        const char *name = rhythm.by_name ? event_name(event_of(step)) : "";
        const uint32_t owner[] = {step->profile->file_index, step->process,
                                  rhythm.by_name ? step->thread : NONE};
        uint32_t *named = map_at(&of_name, name, strlen(name), NONE);
        uint32_t *own = map_at(&of_owner, owner, sizeof owner, NONE);
        uint32_t next = *own + 1;
        uint32_t index = *named;
        /* A process that lags on the host has several iterations to catch up with. */
        while (!rhythm.by_name && next + 1 < iterations->all.count && next + 64 > index &&
               !joins(step, &iterations->all.at[next], rhythm))
            next++;
        if (!rhythm.by_name && next < iterations->all.count &&
            joins(step, &iterations->all.at[next], rhythm))
            index = next;
        if (index == NONE || (*own != NONE && *own >= index) ||
            !joins(step, &iterations->all.at[index], rhythm)) {
            index = *named = (uint32_t)iterations->all.count;
            vec_push(&iterations->all, (struct iteration){.span = SPAN_NONE,
                                                          .until_ns = NO_TIME,
                                                          .period_start_ns = step->period_start_ns,
                                                          .work = NO_STEP_WORK,
                                                          .family = step->family});
        }
        add_step(&iterations->all.at[index], step);
        iterations->is_threaded |=
            !rhythm.by_name && *own != NONE && steps_share_process(step - 1, step) &&
            step[-1].thread != step->thread && step[-1].period_end_ns != NO_TIME;
        step->iteration = *own = index;
    }
    map_free(&of_name);
    map_free(&of_owner);
}

/* From the earliest start of a period to the earliest end of one, among threads that go on. */
static int64_t period_of(const struct thread_step *steps, uint32_t count)
{
    struct span period = {INT64_MAX, INT64_MAX};
    for (const struct thread_step *step = steps; step < steps + count; step++)
        if (step->period_end_ns != NO_TIME)
            period = (struct span){MIN(period.start_ns, step->period_start_ns),
                                   MIN(period.end_ns, step->period_end_ns)};
    return period.end_ns == INT64_MAX ? -1 : span_length(period);
}

/* At either end of the capture, a step that some processes are missing from is not whole. */
static void mark_partial(struct iterations *iterations)
{
    struct iteration *all = iterations->all.at;
    size_t count = iterations->all.count;
    vec_i64 sizes = {0};
    vec_each (iteration, &iterations->all)
        vec_push(&sizes, iteration->thread_steps.count);
    int64_t usual = median_of(sizes.at, sizes.count);
    uint32_t family = count ? all[count / 2].family : NONE;
    vec_free(&sizes);
    for (size_t i = 0; i < count && all[i].thread_steps.count < usual && all[i].family == family;
         i++)
        all[i].status = ITERATION_CUT_OFF;
    for (size_t i = count; i-- > 0 && all[i].thread_steps.count < usual && all[i].family == family;)
        all[i].status = ITERATION_CUT_OFF;
}

void thread_steps_join(struct iterations *iterations)
{
    struct rhythm rhythm = rhythm_of(&iterations->thread_steps);
    vec_sort_by(step, &iterations->thread_steps, step->span.start_ns);
    make_iterations(iterations, rhythm);
    vec_sort_by(step, &iterations->thread_steps, step->iteration);
    uint32_t first = 0;
    vec_each (iteration, &iterations->all) {
        iteration->thread_steps.first = first;
        iteration->period_ns =
            period_of(&iterations->thread_steps.at[first], iteration->thread_steps.count);
        first += iteration->thread_steps.count;
    }
    mark_partial(iterations);
}
