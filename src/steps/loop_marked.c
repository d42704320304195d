/* The steps that a marker names: ranges, or else calls, or else kernels and graphs. */
#include "loops.h"
#include "trace/matcher.h"
#include "trace/names.h"

static void add_ranges(struct loop *loop, const struct profile *profile, const vec_bits *ranges,
                       struct interner *texts)
{
    const struct range_tree *range_tree = &profile->range_tree;
    struct buffer family = {0};
    for (uint32_t node = 0; node < range_tree->event.count;) {
        if (range_tree->event.at[node] == NONE ||
            !bits_has(ranges->at, range_tree->event.at[node])) {
            node++;
            continue;
        }
        vec_push(&loop->thread_steps, thread_step_of_range(profile, node));
        buffer_cut(&family, 0);
        name_add_family(&family, event_name(range_tree_member(profile, node)));
        vec_last(&loop->thread_steps)->family = intern_text(texts, buffer_text(&family));
        node = loop_next_sibling(profile, node);
    }
    buffer_free(&family);
}

/* As a launch does while a graph is captured, or just before the recording stops. */
static bool launches_nothing(struct event call)
{
    return event_class_of(call)->call.purpose == PURPOSE_LAUNCH && !event_link(call).profile;
}

/* Of nested calls that match, the outer one. */
static void add_calls(struct loop *loop, const struct profile *profile, const vec_bits *classes,
                      uint32_t family)
{
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        struct index_range tracks = profile->threads.at[thread].tracks[ROLE_CALLS];
        size_t before = loop->thread_steps.count;
        for (uint32_t n = 0; n < tracks.count && loop->thread_steps.count == before; n++) {
            struct track track = profile_track(profile, tracks.first + n);
            for (uint32_t id = track.first; id < track.end; id++)
                if (bits_has(classes->at, profile->events.item.at[id]) &&
                    !launches_nothing((struct event){profile, id}))
                    vec_push(&loop->thread_steps,
                             (struct thread_step){.profile = profile,
                                                  .span = track_span(&track, id),
                                                  .event = id,
                                                  .process = profile->threads.at[thread].process,
                                                  .thread = thread,
                                                  .family = family});
        }
    }
}

/* A graph that has the kernel many times is launched once, and so is one step. */
static void add_work(struct loop *loop, const struct profile *profile, const vec_bits *classes,
                     uint32_t family)
{
    struct event last_launch = NO_EVENT;
    vec_each (id, &profile->launched) {
        struct event work = {profile, *id};
        if (!bits_has(classes->at, profile->events.item.at[*id]) ||
            (last_launch.profile && event_equals(event_link(work), last_launch)))
            continue;
        last_launch = event_link(work);
        vec_push(&loop->thread_steps, thread_step_of_launches(work, work));
        vec_last(&loop->thread_steps)->family = family;
    }
}

bool find_marked_loop(struct loop *loop, const struct trace *trace, struct step_rule rule,
                      struct interner *texts, struct error *error)
{
    bool valid = true;
    loop->method = METHOD_MARKER;
    loop->basis = memory_text(rule.marker);
    /* A whole name comes first, so that the kernel "gemm" is not the range "gemm_and_more". */
    for (enum match_closeness closeness = 0; closeness < MATCH_CLOSENESSES; closeness++) {
        static const enum role roles[] = {ROLE_RANGES, ROLE_CALLS, ROLE_WORK};
        for (size_t i = 0; valid && i < LENGTH(roles) && !loop->thread_steps.count; i++) {
            vec_each (profile, &trace->profiles) {
                vec_bits matches = {0};
                valid = valid && match_role(&matches, *profile, roles[i], rule.marker,
                                            rule.is_regex, closeness, error);
                if (valid && roles[i] == ROLE_RANGES)
                    add_ranges(loop, *profile, &matches, texts);
                else if (valid && roles[i] == ROLE_CALLS)
                    add_calls(loop, *profile, &matches, intern_text(texts, rule.marker));
                else if (valid)
                    add_work(loop, *profile, &matches, intern_text(texts, rule.marker));
                vec_free(&matches);
            }
        }
    }
    return valid;
}
