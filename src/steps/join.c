/* From the thread steps of each thread to the steps of the whole job. */
#include "base/sort.h"
#include "base/statistics.h"
#include "loops.h"

/* Numbers threads, processes or names, and remembers one thing of each. */
struct parties {
    struct interner keys;
    vec_u32 last;
};

static uint32_t *last_of(struct parties *parties, const void *key, size_t size)
{
    uint32_t id = intern(&parties->keys, key, size);
    if (id == parties->last.count)
        vec_push(&parties->last, NONE);
    return &parties->last.at[id];
}

static uint32_t *last_of_party(struct parties *parties, const struct thread_step *thread_step,
                               bool by_process)
{
    uint32_t key[] = {thread_step->profile->file_index, thread_step->process,
                      by_process ? NONE : thread_step->thread};
    return last_of(parties, key, sizeof key);
}

static void parties_free(struct parties *parties)
{
    intern_free(&parties->keys);
    vec_free(&parties->last);
}

static struct event event_of(const struct thread_step *thread_step)
{
    return (struct event){thread_step->profile, thread_step->event};
}

/* How the thread steps of different threads can be matched. */
struct rhythm {
    int64_t period_ns;
    bool by_name;  /* no thread step is named as the one before it on its thread */
    bool by_order; /* processes take equally many thread steps, each on one thread, and keep
                      together */
};

/* The thread steps are by thread. */
static struct rhythm rhythm_of(const vec_thread_steps *thread_steps)
{
    struct rhythm rhythm = {.by_name = true, .by_order = true};
    struct span firsts = SPAN_NONE;
    struct span lasts = SPAN_NONE;
    vec_i64 periods = {0};
    size_t count = 0;
    for (size_t i = 0, first = 0; i < thread_steps->count; i++) {
        const struct thread_step *thread_step = &thread_steps->at[i];
        struct span moment = {thread_step->period_start_ns, thread_step->period_start_ns};
        bool is_last = i + 1 == thread_steps->count ||
                       !thread_steps_share_thread(thread_step, thread_step + 1);
        rhythm.by_name = rhythm.by_name && event_kind(event_of(thread_step)) == EVENT_RANGE &&
                         (strpbrk(event_name(event_of(thread_step)), "0123456789") || i > first) &&
                         (is_last || event_class_of(event_of(thread_step))->name !=
                                         event_class_of(event_of(thread_step + 1))->name);
        if (i == first)
            firsts = span_union(firsts, moment);
        if (!is_last) {
            vec_push(&periods, thread_step[1].period_start_ns - thread_step->period_start_ns);
            continue;
        }
        lasts = span_union(lasts, moment);
        bool shares_process = first &&
                              thread_steps->at[first - 1].profile == thread_step->profile &&
                              thread_steps->at[first - 1].process == thread_step->process;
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

/* Sorts the thread steps by a key, keeping the order of equals. */
static void sort_thread_steps(vec_thread_steps *thread_steps,
                              int64_t (*key_of)(const struct thread_step *thread_step))
{
    vec_keyed order = {0};
    vec_thread_steps sorted = {0};
    for (uint32_t i = 0; i < thread_steps->count; i++)
        vec_push(&order, (struct keyed){key_of(&thread_steps->at[i]), i});
    sort_keyed(order.at, order.count);
    vec_reserve(&sorted, thread_steps->count);
    vec_each (each, &order)
        vec_push(&sorted, thread_steps->at[each->item]);
    vec_free(&order);
    vec_free(thread_steps);
    *thread_steps = sorted;
}

static int64_t start_of(const struct thread_step *thread_step)
{
    return thread_step->span.start_ns;
}

static int64_t iteration_of(const struct thread_step *thread_step)
{
    return thread_step->iteration;
}

static void add_thread_step(struct iteration *step, const struct thread_step *thread_step)
{
    step->span = span_union(step->span, thread_step->span);
    step->until_ns = MAX(step->until_ns, thread_step->until_ns);
    step->period_start_ns = MIN(step->period_start_ns, thread_step->period_start_ns);
    step->status = MAX(step->status, thread_step->status);
    step->thread_steps.count++;
    step_work_add(&step->work, &thread_step->work);
}

static bool joins(const struct thread_step *thread_step, const struct iteration *other,
                  struct rhythm rhythm)
{
    int64_t late_ns = llabs(thread_step->period_start_ns - other->period_start_ns);
    /* Numbers come again each epoch, but not within a few steps. */
    return rhythm.by_order || late_ns / (rhythm.by_name ? 16 : 1) < rhythm.period_ns / 2 ||
           (thread_step->span.start_ns < other->span.end_ns &&
            (rhythm.by_name || rhythm.period_ns < 0 || late_ns < rhythm.period_ns));
}

/*
 * Thread steps with one numbered name are one step, on whichever threads. Without numbers, so are
 * thread steps of different processes that have the same place in order, or else that begin
 * together.
 */
static void make_steps(struct iterations *iterations, struct rhythm rhythm)
{
    struct parties names = {0};
    struct parties parties = {0};
    vec_each (thread_step, &iterations->thread_steps) {
        const char *name = rhythm.by_name ? event_name(event_of(thread_step)) : "";
        uint32_t *named = last_of(&names, name, strlen(name));
        uint32_t *own = last_of_party(&parties, thread_step, !rhythm.by_name);
        uint32_t following = *own + 1;
        uint32_t step = *named;
        /* A process that lags on the host has several steps to catch up with. */
        while (!rhythm.by_name && following + 1 < iterations->all.count && following + 64 > step &&
               !joins(thread_step, &iterations->all.at[following], rhythm))
            following++;
        if (!rhythm.by_name && following < iterations->all.count &&
            joins(thread_step, &iterations->all.at[following], rhythm))
            step = following;
        if (step == NONE || (*own != NONE && *own >= step) ||
            !joins(thread_step, &iterations->all.at[step], rhythm)) {
            step = *named = (uint32_t)iterations->all.count;
            vec_push(&iterations->all,
                     (struct iteration){.span = SPAN_NONE,
                                        .until_ns = NO_TIME,
                                        .period_start_ns = thread_step->period_start_ns,
                                        .work = NO_STEP_WORK,
                                        .family = thread_step->family});
        }
        add_thread_step(&iterations->all.at[step], thread_step);
        iterations->is_threaded |= !rhythm.by_name && *own != NONE &&
                                   thread_step > iterations->thread_steps.at &&
                                   thread_step[-1].profile == thread_step->profile &&
                                   thread_step[-1].process == thread_step->process &&
                                   thread_step[-1].thread != thread_step->thread &&
                                   thread_step[-1].period_end_ns != NO_TIME;
        thread_step->iteration = *own = step;
    }
    parties_free(&names);
    parties_free(&parties);
}

/* From the first paced start to the first of the next, among the threads that go on. */
static int64_t period_of(const struct thread_step *thread_steps, uint32_t count)
{
    struct span period = {INT64_MAX, INT64_MAX};
    for (const struct thread_step *thread_step = thread_steps; thread_step < thread_steps + count;
         thread_step++)
        if (thread_step->period_end_ns != NO_TIME)
            period = (struct span){MIN(period.start_ns, thread_step->period_start_ns),
                                   MIN(period.end_ns, thread_step->period_end_ns)};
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
    sort_thread_steps(&iterations->thread_steps, start_of);
    make_steps(iterations, rhythm);
    sort_thread_steps(&iterations->thread_steps, iteration_of);
    uint32_t first = 0;
    vec_each (step, &iterations->all) {
        step->thread_steps.first = first;
        step->period_ns = period_of(&iterations->thread_steps.at[first], step->thread_steps.count);
        first += step->thread_steps.count;
    }
    mark_partial(iterations);
}
