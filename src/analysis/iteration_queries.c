/* Questions about iterations that have been found. */
#include "analysis/iterations.h"
#include "base/text.h"

void iterations_describe(struct buffer *out, const struct iterations *iterations,
                         const struct trace *trace)
{
    static const char *const methods[] = {
        [METHOD_NUMBERED] = "the numbered NVTX ranges",
        [METHOD_REPEATING] = "the repeating NVTX ranges that start with",
        [METHOD_KERNELS] =
            "a repeating sequence of kernels, as there are no NVTX ranges; it starts with",
        [METHOD_MARKER] = "the NVTX ranges that match the marker",
    };
    if (iterations->all.count)
        buffer_format(out, "iterations come from %s '%s'", methods[iterations->method],
                      iterations->basis);
    else if (iterations->method == METHOD_MARKER)
        buffer_format(out, "no iterations: no NVTX range matches the marker '%s'",
                      iterations->basis);
    else if (trace_has_ranges(trace))
        buffer_add(out, "no iterations: no NVTX range looks like a step; name one with --marker");
    else
        buffer_add(out,
                   "no iterations: there are no NVTX ranges, and no sequence of kernels repeats");
}

uint32_t iterations_before(const struct iterations *iterations, int64_t time_ns)
{
    uint32_t low = 0;
    for (uint32_t high = (uint32_t)iterations->all.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (iterations->all.at[middle].span.start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t iterations_at(const struct iterations *iterations, int64_t time_ns)
{
    uint32_t begun = iterations_before(iterations, time_ns + 1);
    if (!begun)
        return NONE;
    const struct iteration *last = &iterations->all.at[begun - 1];
    return begun < iterations->all.count || time_ns <= last->span.end_ns ? begun - 1 : NONE;
}

uint32_t iterations_holding(const struct iterations *iterations, uint32_t index, struct event event)
{
    enum { MOST_ABREAST = 64 };
    uint32_t node = outline_node_for(event);
    for (uint32_t back = 0; back <= MIN(index, (uint32_t)MOST_ABREAST); back++) {
        struct run turns = iterations->all.at[index - back].turns;
        for (uint32_t i = 0; i < turns.count; i++) {
            const struct turn *turn = &iterations->turns.at[turns.first + i];
            if (turn->profile == event.profile && node >= turn->first_node && node < turn->end_node)
                return index - back;
        }
    }
    return index;
}

void iteration_add_name(struct buffer *out, const struct iterations *iterations, uint32_t index)
{
    if (iterations->method == METHOD_KERNELS)
        buffer_format(out, "iteration %u", index);
    else
        event_add_shown_name(out, iteration_event(iterations, index), false);
}

static bool pick_by_name(const struct iterations *iterations, const char *text, struct run *picked,
                         struct error *error)
{
    struct buffer name = {0};
    *picked = (struct run){0};
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        buffer_cut(&name, 0);
        iteration_add_name(&name, iterations, i);
        if (text_same(name.at, text) && !picked->count++)
            picked->first = i;
    }
    buffer_cut(&name, 0);
    iteration_add_name(&name, iterations, 0);
    if (picked->count > 1)
        error_set(error, ERROR_USAGE,
                  "%u iterations are named '%s'; give one by its number, such as %u", picked->count,
                  text, picked->first);
    else if (!picked->count)
        error_set(error, ERROR_USAGE,
                  "no iteration is named '%s'; there are 0 to %zu, and the first is '%s'", text,
                  iterations->all.count - 1, name.at);
    buffer_free(&name);
    return picked->count == 1;
}

bool iterations_pick(const struct iterations *iterations, const char *text, struct run *picked,
                     struct error *error)
{
    char *trimmed = text_trimmed(text);
    char *numbers = memory_text(trimmed);
    char *dash = *numbers ? strchr(numbers + 1, '-') : NULL;
    int64_t first = 0;
    int64_t last = 0;
    if (dash)
        *dash = '\0';
    bool found = false;
    if (!number_parse(numbers, &first) || !number_parse(dash ? dash + 1 : numbers, &last))
        found = pick_by_name(iterations, trimmed, picked, error);
    else if ((found = first >= 0 && first <= last && (uint64_t)last < iterations->all.count))
        *picked = (struct run){(uint32_t)first, (uint32_t)(last - first + 1)};
    else
        error_set(error, ERROR_USAGE, "there is no iteration %s; the profile has 0 to %zu", trimmed,
                  iterations->all.count - 1);
    free(numbers);
    free(trimmed);
    return found;
}

static void turn_each_work(const struct turn *turn, void (*take)(void *context, struct event work),
                           void *context)
{
    const struct profile *profile = turn->profile;
    if (turn->first_node != NONE) {
        for (uint32_t node = turn->first_node; node < turn->end_node; node++)
            if (profile->outline.event.at[node] < profile->facts.role_end[ROLE_WORK])
                take(context, outline_member(profile, node));
        return;
    }
    struct run streams = profile->gpus.at[turn->lane].streams;
    for (uint32_t i = 0; i < streams.count; i++) {
        struct run tracks = profile->streams.at[streams.first + i].tracks;
        for (uint32_t n = 0; n < tracks.count; n++) {
            struct track track = profile_track(profile, tracks.first + n);
            uint32_t end = track_seek(&track, turn->next_ns);
            for (uint32_t id = track_seek(&track, turn->span.start_ns); id < end; id++)
                take(context, (struct event){profile, id});
        }
    }
}

void iteration_each_work(const struct iterations *iterations, uint32_t index,
                         void (*take)(void *context, struct event work), void *context)
{
    struct run turns = iterations->all.at[index].turns;
    for (uint32_t i = 0; i < turns.count; i++)
        turn_each_work(&iterations->turns.at[turns.first + i], take, context);
}

static void add_with_launch(void *events, struct event work)
{
    bits_set(events, work.id);
    if (event_link(work).profile)
        bits_set(events, event_link(work).id);
}

void turn_add_events(vec_bits *events, const struct turn *turn)
{
    turn_each_work(turn, add_with_launch, events->at);
    if (turn->first_node == NONE)
        return;
    for (uint32_t node = turn->first_node; node < turn->end_node; node++)
        bits_set(events->at, turn->profile->outline.event.at[node]);
    outline_add_calls(events, turn->profile, turn->lane, turn->span);
}

static void extend(void *window, struct event work)
{
    struct span *span = window;
    span->end_ns = MAX(span->end_ns, event_span(work).end_ns);
}

struct span iteration_window(const struct iterations *iterations, uint32_t index)
{
    const struct iteration *iteration = &iterations->all.at[index];
    struct span window = iteration->span;
    window.end_ns = MAX(window.end_ns, window.start_ns + iteration->period_ns);
    iteration_each_work(iterations, index, extend, &window);
    return window;
}

struct span iterations_leave_time(const struct iterations *iterations, struct run run)
{
    struct span periods = SPAN_NONE;
    int64_t between_ns = 0;
    for (const struct iteration *each = iterations->all.at + run.first;
         each < iterations->all.at + run.first + run.count; each++) {
        periods = span_union(periods, (struct span){each->span.start_ns,
                                                    each->span.start_ns + iteration_pace_ns(each)});
        between_ns = number_add(between_ns, MAX(each->period_ns - span_length(each->span), 0));
    }
    return between_ns > span_length(periods) / 10 ? periods : SPAN_NONE;
}
