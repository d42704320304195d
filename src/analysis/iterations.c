/* From the turns of each thread to iterations, with their periods and statistics. */
#include "base/sort.h"
#include "loops.h"
#include "matcher.h"

enum { FEWEST_FOR_OUTLIERS = 3, MOST_WARM_UPS = 5 };

static const double outlier_ratio = 1.5;
static const double warm_up_ratio = 1.25;

uint32_t loop_next_sibling(const struct profile *profile, uint32_t node)
{
    const struct forest *forest = &profile->outline.forest;
    struct event range = outline_event(profile, node);
    uint32_t end = forest_end(forest, node);
    if (!range.profile || !(event_label(range)->flags & LABEL_UNCLOSED))
        return end;
    uint32_t child = node + 1;
    while (child < end &&
           event_label(outline_member(profile, child))->group != event_label(range)->group)
        child = forest_end(forest, child);
    return child;
}

struct turn turn_of_range(const struct profile *profile, uint32_t node)
{
    uint32_t next = loop_next_sibling(profile, node);
    bool holds_next = next < forest_end(&profile->outline.forest, node);
    struct event range = outline_member(profile, node);
    struct span own = slice_span(&profile->events, range.id);
    return (struct turn){
        .profile = profile,
        .span = {event_span(range).start_ns,
                 holds_next ? event_span(outline_member(profile, next)).start_ns
                            : event_span(range).end_ns},
        .event = range.id,
        .lane = event_thread(range),
        .first_node = node,
        .end_node = holds_next ? next : outline_reach(profile, node),
        /* The profiler closes what is open when it stops. */
        .cut_off = (event_label(range)->flags & LABEL_UNCLOSED) ||
                   (own.start_ns < 0 && own.end_ns > 0) ||
                   (profile->facts.capture_ns && own.end_ns == profile->facts.capture_ns),
    };
}

static bool find_marked_loop(struct iterations *iterations, const struct trace *trace,
                             const char *marker, bool regex, struct error *error)
{
    iterations->method = METHOD_MARKER;
    iterations->basis = memory_text(marker);
    iterations->is_regex = regex;
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        const struct outline *outline = &profile->outline;
        vec_bits ranges = {0};
        bool matched = match_ranges(&ranges, profile, marker, regex, error);
        for (uint32_t node = 0; matched && node < outline->event.count;) {
            bool is_turn =
                outline->event.at[node] != NONE && bits_has(ranges.at, outline->event.at[node]);
            if (is_turn)
                vec_push(&iterations->turns, turn_of_range(profile, node));
            node = is_turn ? loop_next_sibling(profile, node) : node + 1;
        }
        vec_free(&ranges);
        if (!matched)
            return false;
    }
    return true;
}

static int by_start(const void *a, const void *b)
{
    const struct turn *first = a;
    const struct turn *second = b;
    return event_order((struct event){first->profile, first->event},
                       (struct event){second->profile, second->event});
}

static int by_iteration(const void *a, const void *b)
{
    int order = COMPARE(((const struct turn *)a)->iteration, ((const struct turn *)b)->iteration);
    return order ? order : by_start(a, b);
}

/* Negative without values. Empties them. */
static int64_t median(vec_i64 *values)
{
    size_t count = values->count;
    sort_numbers(values->at, count);
    values->count = 0;
    return count ? values->at[(count - 1) / 2] +
                       (values->at[count / 2] - values->at[(count - 1) / 2]) / 2
                 : -1;
}

/* Numbers threads, or processes, and remembers one thing of each. */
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
    bool is_range = turn->first_node != NONE;
    uint32_t key[] = {turn->profile->rank, by_process && is_range
                                               ? turn->profile->threads.at[turn->lane].process
                                               : turn->lane};
    return last_of(parties, key, sizeof key);
}

static void parties_free(struct parties *parties)
{
    intern_free(&parties->keys);
    vec_free(&parties->last);
}

static int64_t usual_period(const vec_turns *turns)
{
    struct parties threads = {0};
    vec_i64 periods = {0};
    for (uint32_t i = 0; i < turns->count; i++) {
        uint32_t *last = last_of_party(&threads, &turns->at[i], false);
        if (*last != NONE)
            vec_push(&periods, turns->at[i].span.start_ns - turns->at[*last].span.start_ns);
        *last = i;
    }
    int64_t period_ns = median(&periods);
    vec_free(&periods);
    parties_free(&threads);
    return period_ns;
}

/* Whether all processes begin together and take equally many turns, each on one thread. */
static bool go_in_step(const vec_turns *turns, int64_t period_ns)
{
    struct parties processes = {0};
    struct parties threads = {0};
    bool in_step = true;
    vec_each (turn, turns) {
        last_of_party(&threads, turn, false);
        if (++*last_of_party(&processes, turn, true) == 0)
            in_step = in_step && turn->span.start_ns - turns->at[0].span.start_ns < period_ns / 2;
    }
    vec_each (count, &processes.last)
        in_step = in_step && *count == processes.last.at[0];
    in_step = in_step && threads.last.count == processes.last.count;
    parties_free(&processes);
    parties_free(&threads);
    return in_step;
}

/*
 * Turns with one numbered name are one iteration, on whichever threads. Without numbers, so are
 * turns of different processes that have the same place in order, or else that begin together.
 */
static void join_turns(struct iterations *iterations)
{
    struct parties names = {0};
    struct parties parties = {0};
    int64_t period_ns = usual_period(&iterations->turns);
    bool in_step = go_in_step(&iterations->turns, period_ns);
    vec_each (turn, &iterations->turns) {
        struct event event = {turn->profile, turn->event};
        bool is_numbered =
            turn->first_node != NONE && event_label(event)->name != event_label(event)->group;
        const char *name = is_numbered ? event_name(event) : "";
        uint32_t *named = last_of(&names, name, strlen(name));
        uint32_t *own = last_of_party(&parties, turn, !is_numbered);
        if (in_step && !is_numbered && *own + 1 < iterations->all.count)
            *named = *own + 1;
        const struct span *other = *named == NONE ? NULL : &iterations->all.at[*named].span;
        /* Numbers come again each epoch, but not within a few steps. */
        int64_t late_ns = other ? turn->span.start_ns - other->start_ns : 0;
        bool joins = other && (*own == NONE || *own < *named) &&
                     (turn->span.start_ns < other->end_ns || (in_step && !is_numbered) ||
                      late_ns / (is_numbered ? 16 : 1) < period_ns / 2);
        if (!joins) {
            *named = (uint32_t)iterations->all.count;
            vec_push(&iterations->all, (struct iteration){.span = turn->span, .period_ns = -1});
        }
        struct iteration *iteration = &iterations->all.at[*named];
        iteration->span = span_union(iteration->span, turn->span);
        iteration->turns.count++;
        if (turn->cut_off)
            iteration->status = ITERATION_CUT_OFF;
        turn->iteration = *own = *named;
    }
    vec_sort(&iterations->turns, by_iteration);
    for (size_t i = 1; i < iterations->all.count; i++)
        iterations->all.at[i].turns.first =
            iterations->all.at[i - 1].turns.first + iterations->all.at[i - 1].turns.count;
    parties_free(&names);
    parties_free(&parties);
}

/* The next iteration is the next in which any of the same threads takes part. */
static void set_periods(struct iterations *iterations)
{
    struct parties threads = {0};
    vec_each (turn, &iterations->turns) {
        uint32_t *last = last_of_party(&threads, turn, false);
        struct iteration *before = *last == NONE ? NULL : &iterations->all.at[*last];
        if (before && before->period_ns < 0) {
            before->period_ns =
                iterations->all.at[turn->iteration].span.start_ns - before->span.start_ns;
            iterations->is_threaded |= turn->iteration != *last + 1;
        }
        *last = turn->iteration;
    }
    parties_free(&threads);
}

/* At either end of the capture, one that some processes are missing from is not whole. */
static void mark_partial(struct iterations *iterations)
{
    vec_i64 sizes = {0};
    vec_each (iteration, &iterations->all)
        vec_push(&sizes, iteration->turns.count);
    int64_t usual = median(&sizes);
    vec_free(&sizes);
    struct iteration *all = iterations->all.at;
    for (size_t i = 0; i < iterations->all.count && all[i].turns.count < usual; i++)
        all[i].status = ITERATION_CUT_OFF;
    for (size_t i = iterations->all.count; i-- > 0 && all[i].turns.count < usual;)
        all[i].status = ITERATION_CUT_OFF;
}

static size_t take_medians(struct iterations *iterations)
{
    vec_i64 periods = {0};
    vec_i64 durations = {0};
    vec_each (iteration, &iterations->all) {
        if (iteration->status == ITERATION_STEADY)
            vec_push(&durations, span_length(iteration->span));
        if (iteration->status == ITERATION_STEADY && iteration->period_ns >= 0)
            vec_push(&periods, iteration->period_ns);
    }
    size_t count = periods.count;
    iterations->median_period_ns = median(&periods);
    iterations->median_duration_ns = median(&durations);
    vec_free(&periods);
    vec_free(&durations);
    return count;
}

static bool is_slower(const struct iterations *iterations, const struct iteration *iteration,
                      double ratio)
{
    return (double)iteration_pace_ns(iteration) > ratio * (double)iterations->median_period_ns;
}

static void mark_warm_up(struct iterations *iterations)
{
    size_t most = CLAMP(iterations->all.count / 10, 1, (size_t)MOST_WARM_UPS);
    bool can_judge = take_medians(iterations) >= FEWEST_FOR_OUTLIERS;
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        struct iteration *iteration = &iterations->all.at[i];
        if (iteration->status == ITERATION_CUT_OFF)
            continue;
        if (!(can_judge && i < most && is_slower(iterations, iteration, warm_up_ratio)))
            break;
        iteration->status = ITERATION_WARM_UP;
    }
}

static int slowest_first(const void *a, const void *b, void *context)
{
    const struct iteration *all = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    int order = COMPARE(iteration_pace_ns(&all[second]), iteration_pace_ns(&all[first]));
    return order ? order : COMPARE(first, second);
}

static void judge(struct iterations *iterations)
{
    mark_partial(iterations);
    mark_warm_up(iterations);
    bool can_judge = take_medians(iterations) >= FEWEST_FOR_OUTLIERS;
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        struct iteration *iteration = &iterations->all.at[i];
        if (iteration->status != ITERATION_STEADY)
            continue;
        iteration->outlier = can_judge && is_slower(iterations, iteration, outlier_ratio);
        vec_push(&iterations->by_pace, i);
    }
    if (iterations->by_pace.count)
        qsort_r(iterations->by_pace.at, iterations->by_pace.count, sizeof(uint32_t), slowest_first,
                iterations->all.at);
}

bool iterations_find(struct iterations *iterations, const struct trace *trace, const char *marker,
                     bool regex, struct error *error)
{
    *iterations = (struct iterations){0};
    if (marker && !find_marked_loop(iterations, trace, marker, regex, error)) {
        iterations_free(iterations);
        return false;
    }
    if (!marker && trace_has_ranges(trace))
        find_range_loop(iterations, trace);
    else if (!marker)
        find_kernel_loop(iterations, trace);
    vec_sort(&iterations->turns, by_start);
    join_turns(iterations);
    set_periods(iterations);
    judge(iterations);
    return true;
}

void iterations_free(struct iterations *iterations)
{
    free(iterations->basis);
    vec_free(&iterations->all);
    vec_free(&iterations->turns);
    vec_free(&iterations->by_pace);
    *iterations = (struct iterations){0};
}
