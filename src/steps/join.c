/* From the turns of each thread to the steps of the whole job. */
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

static uint32_t *last_of_party(struct parties *parties, const struct turn *turn, bool by_process)
{
    uint32_t key[] = {turn->profile->rank, turn->process, by_process ? NONE : turn->thread};
    return last_of(parties, key, sizeof key);
}

static void parties_free(struct parties *parties)
{
    intern_free(&parties->keys);
    vec_free(&parties->last);
}

static struct event event_of(const struct turn *turn)
{
    return (struct event){turn->profile, turn->event};
}

/* How the turns of different threads can be matched. */
struct rhythm {
    int64_t period_ns;
    bool by_name;  /* no turn is named as the one before it on its thread */
    bool by_order; /* processes take equally many turns, each on one thread, and keep together */
};

/* The turns are by thread. */
static struct rhythm rhythm_of(const vec_turns *turns)
{
    struct rhythm rhythm = {.by_name = true, .by_order = true};
    struct span firsts = SPAN_NONE;
    struct span lasts = SPAN_NONE;
    vec_i64 periods = {0};
    size_t count = 0;
    for (size_t i = 0, first = 0; i < turns->count; i++) {
        const struct turn *turn = &turns->at[i];
        struct span moment = {turn->paced_ns, turn->paced_ns};
        bool is_last = i + 1 == turns->count || !turns_share_thread(turn, turn + 1);
        rhythm.by_name =
            rhythm.by_name && event_kind(event_of(turn)) == EVENT_RANGE &&
            (strpbrk(event_name(event_of(turn)), "0123456789") || i > first) &&
            (is_last || event_label(event_of(turn))->name != event_label(event_of(turn + 1))->name);
        if (i == first)
            firsts = span_union(firsts, moment);
        if (!is_last) {
            vec_push(&periods, turn[1].paced_ns - turn->paced_ns);
            continue;
        }
        lasts = span_union(lasts, moment);
        bool shares_process = first && turns->at[first - 1].profile == turn->profile &&
                              turns->at[first - 1].process == turn->process;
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

/* Sorts the turns by a key, keeping the order of equals. */
static void sort_turns(vec_turns *turns, int64_t (*key_of)(const struct turn *turn))
{
    vec_keyed order = {0};
    vec_turns sorted = {0};
    for (uint32_t i = 0; i < turns->count; i++)
        vec_push(&order, (struct keyed){key_of(&turns->at[i]), i});
    sort_keyed(order.at, order.count);
    vec_reserve(&sorted, turns->count);
    vec_each (each, &order)
        vec_push(&sorted, turns->at[each->item]);
    vec_free(&order);
    vec_free(turns);
    *turns = sorted;
}

static int64_t start_of(const struct turn *turn)
{
    return turn->span.start_ns;
}

static int64_t iteration_of(const struct turn *turn)
{
    return turn->iteration;
}

static void add_turn(struct iteration *step, const struct turn *turn)
{
    step->span = span_union(step->span, turn->span);
    step->until_ns = MAX(step->until_ns, turn->until_ns);
    step->paced_ns = MIN(step->paced_ns, turn->paced_ns);
    step->status = MAX(step->status, turn->status);
    step->turns.count++;
    step_work_add(&step->work, &turn->work);
}

static bool joins(const struct turn *turn, const struct iteration *other, struct rhythm rhythm)
{
    int64_t late_ns = llabs(turn->paced_ns - other->paced_ns);
    /* Numbers come again each epoch, but not within a few steps. */
    return rhythm.by_order || late_ns / (rhythm.by_name ? 16 : 1) < rhythm.period_ns / 2 ||
           (turn->span.start_ns < other->span.end_ns &&
            (rhythm.by_name || rhythm.period_ns < 0 || late_ns < rhythm.period_ns));
}

/*
 * Turns with one numbered name are one step, on whichever threads. Without numbers, so are turns of
 * different processes that have the same place in order, or else that begin together.
 */
static void make_steps(struct iterations *iterations, struct rhythm rhythm)
{
    struct parties names = {0};
    struct parties parties = {0};
    vec_each (turn, &iterations->turns) {
        const char *name = rhythm.by_name ? event_name(event_of(turn)) : "";
        uint32_t *named = last_of(&names, name, strlen(name));
        uint32_t *own = last_of_party(&parties, turn, !rhythm.by_name);
        uint32_t following = *own + 1;
        uint32_t step = *named;
        /* A process that lags on the host has several steps to catch up with. */
        while (!rhythm.by_name && following + 1 < iterations->all.count && following + 64 > step &&
               !joins(turn, &iterations->all.at[following], rhythm))
            following++;
        if (!rhythm.by_name && following < iterations->all.count &&
            joins(turn, &iterations->all.at[following], rhythm))
            step = following;
        if (step == NONE || (*own != NONE && *own >= step) ||
            !joins(turn, &iterations->all.at[step], rhythm)) {
            step = *named = (uint32_t)iterations->all.count;
            vec_push(&iterations->all, (struct iteration){.span = SPAN_NONE,
                                                          .until_ns = NO_TIME,
                                                          .paced_ns = turn->paced_ns,
                                                          .work = NO_STEP_WORK,
                                                          .family = turn->family});
        }
        add_turn(&iterations->all.at[step], turn);
        iterations->is_threaded |=
            !rhythm.by_name && *own != NONE && turn > iterations->turns.at &&
            turn[-1].profile == turn->profile && turn[-1].process == turn->process &&
            turn[-1].thread != turn->thread && turn[-1].next_paced_ns != NO_TIME;
        turn->iteration = *own = step;
    }
    parties_free(&names);
    parties_free(&parties);
}

/* From the first paced start to the first of the next, among the threads that go on. */
static int64_t period_of(const struct turn *turns, uint32_t count)
{
    struct span period = {INT64_MAX, INT64_MAX};
    for (const struct turn *turn = turns; turn < turns + count; turn++)
        if (turn->next_paced_ns != NO_TIME)
            period = (struct span){MIN(period.start_ns, turn->paced_ns),
                                   MIN(period.end_ns, turn->next_paced_ns)};
    return period.end_ns == INT64_MAX ? -1 : span_length(period);
}

/* At either end of the capture, a step that some processes are missing from is not whole. */
static void mark_partial(struct iterations *iterations)
{
    struct iteration *all = iterations->all.at;
    size_t count = iterations->all.count;
    vec_i64 sizes = {0};
    vec_each (iteration, &iterations->all)
        vec_push(&sizes, iteration->turns.count);
    int64_t usual = median_of(sizes.at, sizes.count);
    uint32_t family = count ? all[count / 2].family : NONE;
    vec_free(&sizes);
    for (size_t i = 0; i < count && all[i].turns.count < usual && all[i].family == family; i++)
        all[i].status = ITERATION_CUT_OFF;
    for (size_t i = count; i-- > 0 && all[i].turns.count < usual && all[i].family == family;)
        all[i].status = ITERATION_CUT_OFF;
}

void turns_join(struct iterations *iterations)
{
    struct rhythm rhythm = rhythm_of(&iterations->turns);
    sort_turns(&iterations->turns, start_of);
    make_steps(iterations, rhythm);
    sort_turns(&iterations->turns, iteration_of);
    uint32_t first = 0;
    vec_each (step, &iterations->all) {
        step->turns.first = first;
        step->period_ns = period_of(&iterations->turns.at[first], step->turns.count);
        first += step->turns.count;
    }
    mark_partial(iterations);
}
