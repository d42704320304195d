#include "trace/matcher.h"

#include "base/pattern.h"
#include "base/sort.h"
#include "trace/kernel_names.h"
#include "trace/names.h"
#include "trace/range_tree.h"
#include "trace/replay.h"

/* `verdicts` has a byte for each string: 0 until it is known, then 1 + whether it matches. */
static bool matches_string(struct pattern *pattern, uint8_t *verdicts,
                           const struct profile *profile, uint32_t string)
{
    if (!verdicts[string])
        verdicts[string] = 1 + pattern_matches(pattern, profile_string(profile, string));
    return verdicts[string] > 1;
}

/* `kind` is EVENT_KINDS for any. */
static bool add_matching(vec_bits *classes, const struct profile *profile, const char *text,
                         enum pattern_kind how, enum event_kind kind, struct error *error)
{
    struct pattern *pattern = pattern_new(text, how, error);
    uint8_t *verdicts = memory_zeroed(intern_count(&profile->strings), 1);
    for (size_t i = 0; pattern && i < profile->classes.count; i++) {
        const struct event_class *event_class = &profile->classes.at[i];
        /* A stored filter may lead a kernel's function with another word than its short name does.
         */
        if (how != PATTERN_REGEX && event_class->kind == EVENT_KERNEL &&
            !verdicts[event_class->full_name] &&
            kernel_name_answers_to(profile_string(profile, event_class->full_name), text))
            verdicts[event_class->full_name] = 2;
        if ((kind == EVENT_KINDS || event_class->kind == kind) &&
            (matches_string(pattern, verdicts, profile, event_class->name) ||
             matches_string(pattern, verdicts, profile, event_class->full_name)))
            bits_set(classes->at, i);
    }
    bool finished = pattern && pattern_finished(pattern, error);
    pattern_free(pattern);
    free(verdicts);
    return finished;
}

static enum pattern_kind kind_of(bool regex)
{
    return regex ? PATTERN_REGEX : PATTERN_SUBSTRING;
}

bool match_classes(vec_bits *classes, const struct profile *profile, const char *filter, bool regex,
                   struct error *error)
{
    *classes = bits_new(profile->classes.count);
    /* A call is the same one whichever suffix, if any, this CUDA version gave it. */
    char *call = memory_text_part(filter, name_call_length(filter));
    bool matched = add_matching(classes, profile, filter, kind_of(regex), EVENT_KINDS, error) &&
                   (regex || !strcmp(call, filter) ||
                    add_matching(classes, profile, call, PATTERN_WHOLE, EVENT_CALL, error));
    free(call);
    return matched;
}

static bool names_counters(const char *pattern)
{
    const char *seq = strcasestr(pattern, "seq");
    return strcasestr(pattern, "op_id") || (seq && seq[3] && strchr(" =\\.", seq[3]));
}

static bool add_rebuilt(vec_bits *events, const struct profile *profile, const char *text,
                        enum pattern_kind how, struct error *error)
{
    struct pattern *pattern = pattern_new(text, how, error);
    struct buffer name = {0};
    const uint32_t *role_end = profile->facts.role_end;
    for (uint32_t id = role_end[ROLE_WORK]; pattern && id < role_end[ROLE_MARKS]; id++) {
        struct event event = {profile, id};
        if (!(event_class_of(event)->flags & (CLASS_HAS_SEQ | CLASS_HAS_OP_ID)))
            continue;
        buffer_cut(&name, 0);
        event_add_full_name(&name, event);
        if (pattern_matches(pattern, name.at))
            bits_set(events->at, id);
    }
    bool finished = pattern && pattern_finished(pattern, error);
    pattern_free(pattern);
    buffer_free(&name);
    return finished;
}

bool match_counters(vec_bits *events, const struct profile *profile, const char *filter, bool regex,
                    struct error *error)
{
    return !names_counters(filter) || add_rebuilt(events, profile, filter, kind_of(regex), error);
}

static bool is_empty(const vec_bits *bits)
{
    return !bits->count || bits_first(bits->at, 0, (uint32_t)MIN(bits->count * 64, NONE)) == NONE;
}

bool match_role(vec_bits *matches, const struct profile *profile, enum role role, const char *text,
                bool regex, enum match_closeness closeness, struct error *error)
{
    static const enum pattern_kind kinds[] = {PATTERN_WHOLE, PATTERN_NUMBERED, PATTERN_SUBSTRING};
    const uint32_t *role_end = profile->facts.role_end;
    enum pattern_kind how = regex ? PATTERN_REGEX : kinds[closeness];
    *matches = bits_new(role == ROLE_RANGES ? role_end[ROLE_MARKS] : profile->classes.count);
    if (regex && closeness != MATCH_WHOLE)
        return true;
    if (role == ROLE_CALLS)
        return add_matching(matches, profile, text, how, EVENT_CALL, error);
    if (role == ROLE_WORK)
        return add_matching(matches, profile, text, how, EVENT_KERNEL, error) &&
               add_matching(matches, profile, text, how, EVENT_GRAPH, error);
    vec_bits classes = bits_new(profile->classes.count);
    bool valid = add_matching(&classes, profile, text, how, EVENT_RANGE, error) &&
                 (!names_counters(text) || add_rebuilt(matches, profile, text, how, error));
    uint32_t end = is_empty(&classes) ? 0 : role_end[ROLE_RANGES];
    for (uint32_t id = role_end[ROLE_WORK]; id < end; id++)
        if (bits_has(classes.at, profile->events.item.at[id]))
            bits_set(matches->at, id);
    vec_free(&classes);
    return valid;
}

static bool match_ranges(vec_bits *ranges, const struct profile *profile, const char *text,
                         bool regex, struct error *error)
{
    bool valid = true;
    for (enum match_closeness closeness = 0;
         valid && closeness < MATCH_CLOSENESSES && is_empty(ranges); closeness++) {
        vec_free(ranges);
        valid = match_role(ranges, profile, ROLE_RANGES, text, regex, closeness, error);
    }
    return valid;
}

/* Adds work and its launch. The first `outside` links of its chain lie around the scope. */
static void add_work(vec_bits *inside, vec_bits *links, struct event work, size_t outside)
{
    struct event launch = event_link(work);
    bits_set(inside->at, work.id);
    if (launch.profile)
        bits_set(inside->at, launch.id);
    if (replay_link(work.profile, work.id) == NONE)
        return;
    uint32_t chain[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(work, chain);
    for (size_t i = outside; i < count; i++)
        bits_set(links->at, chain[i]);
}

/* Adds a replayed node if its capture ranges have, in order, all of the `wanted` that are left. */
static void add_if_captured(vec_bits *inside, vec_bits *links, struct event work,
                            const vec_bits *ranges, size_t wanted)
{
    uint32_t chain[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(work, chain);
    size_t matched = 0;
    for (size_t i = 0; i < count && matched < wanted; i++) {
        matched += bits_has(ranges[matched].at, replay_range(work.profile, chain[i]).id);
        if (matched == wanted)
            add_work(inside, links, work, i);
    }
}

/* Adds a range to `inside`, with the nodes that it owns. Returns the end of its subtree. */
static uint32_t add_innermost(vec_bits *inside, vec_bits *links, const struct profile *profile,
                              uint32_t node, uint32_t *added_end)
{
    uint32_t reach = range_tree_reach(profile, node);
    for (uint32_t at = MAX(node, *added_end); at < reach; at++) {
        struct event member = range_tree_member(profile, at);
        if (event_is_gpu_work(member))
            add_work(inside, links, member, 0);
        else
            bits_set(inside->at, member.id);
    }
    *added_end = MAX(reach, *added_end);
    return forest_end(&profile->range_tree.forest, node);
}

/* Adds the calls inside the spans of a thread's ranges, which it frees. */
static void add_calls(vec_bits *inside, const struct profile *profile, uint32_t thread,
                      vec_spans *spans)
{
    size_t rising = 0;
    vec_sort_by(span, spans, span->start_ns);
    vec_each (span, spans)
        if (!rising || span->end_ns > spans->at[rising - 1].end_ns)
            spans->at[rising++] = *span;
    spans->count = rising;
    if (rising)
        range_tree_add_calls(inside, profile, thread, spans);
    vec_free(spans);
}

bool keep_inside_ranges(vec_bits *events, vec_bits *links, const struct profile *profile,
                        const vec_text *names, bool regex, vec_text *notes, struct error *error)
{
    size_t wanted = names->count;
    vec_bits *ranges = memory_zeroed(wanted, sizeof *ranges);
    uint32_t *ends = memory_zeroed(wanted, sizeof *ends); /* of the outer ranges matched so far */
    vec_bits inside = bits_new(profile->events.item.count);
    bool valid = true;
    for (size_t i = 0; valid && i < wanted; i++) {
        valid = match_ranges(&ranges[i], profile, names->at[i], regex, error);
        if (valid && is_empty(&ranges[i]))
            vec_push(notes, memory_format("no NVTX range in %s matches '%s'", profile->path,
                                          names->at[i]));
    }

    size_t matched = 0;
    uint32_t added_end = 0;
    vec_spans *spans = memory_zeroed(profile->threads.count, sizeof *spans);
    for (uint32_t node = 0; valid && node < profile->range_tree.event.count;) {
        uint32_t event = profile->range_tree.event.at[node];
        while (matched && node >= ends[matched - 1])
            matched--;
        if (replay_link(profile, event) != NONE)
            add_if_captured(&inside, links, (struct event){profile, event}, ranges + matched,
                            wanted - matched);
        if (event == NONE || !bits_has(ranges[matched].at, event)) {
            node++;
        } else if (matched + 1 < wanted) {
            ends[matched++] = range_tree_reach(profile, node++);
        } else {
            struct event range = {profile, event};
            vec_spans *own = &spans[event_thread(range)];
            vec_push(own, event_span(range));
            node = add_innermost(&inside, links, profile, node, &added_end);
        }
    }
    for (uint32_t thread = 0; thread < profile->threads.count; thread++)
        add_calls(&inside, profile, thread, &spans[thread]);
    free(spans);
    for (size_t word = 0; word < events->count; word++)
        events->at[word] &= inside.at[word];

    for (size_t i = 0; i < wanted; i++)
        vec_free(&ranges[i]);
    vec_free(&inside);
    free(ranges);
    free(ends);
    return valid;
}
