/* The steps that a marker names: ranges, or else calls, or else kernels and graphs. */
#include "loops.h"
#include "trace/matcher.h"

static void add_ranges(struct loop *loop, const struct profile *profile, const vec_bits *ranges)
{
    for (uint32_t node = 0; node < profile->range_tree.event.count;) {
        struct event range = range_tree_event(profile, node);
        if (!range.profile || !bits_has(ranges->at, range.id)) {
            node++;
            continue;
        }
        vec_push(&loop->steps, thread_step_of_range(profile, node));
        vec_last(&loop->steps)->family = intern_family(loop->texts, event_name(range));
        node = loop_next_sibling(profile, node);
    }
}

/* A launch call has no work while a graph is captured, or just before the recording stops. */
static bool launches_nothing(struct event call)
{
    return event_class_of(call)->call.purpose == PURPOSE_LAUNCH && !event_link(call).profile;
}

/* Where matching calls are nested, only the outer ones are steps. */
static void add_calls(struct loop *loop, const struct profile *profile, const vec_bits *classes,
                      uint32_t family)
{
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        struct index_range tracks = profile->threads.at[thread].tracks[ROLE_CALLS];
        size_t before = loop->steps.count;
        for (uint32_t n = 0; n < tracks.count && loop->steps.count == before; n++) {
            struct track track = profile_track(profile, tracks.first + n);
            for (uint32_t id = track.first; id < track.end; id++)
                if (bits_has(classes->at, profile->events.item.at[id]) &&
                    !launches_nothing((struct event){profile, id}))
                    vec_push(&loop->steps,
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
        vec_push(&loop->steps, thread_step_of_launches(work, work));
        vec_last(&loop->steps)->family = family;
    }
}

bool find_marked_loop(struct loop *loop, const struct trace *trace, struct step_rule rule,
                      struct error *error)
{
    bool valid = true;
    loop->method = METHOD_MARKER;
    loop->basis = memory_text(rule.marker);
    /* A whole name comes first, so that the kernel "gemm" is not the range "gemm_and_more". */
    for (enum match_closeness closeness = 0; closeness < MATCH_CLOSENESSES; closeness++) {
        static const enum role roles[] = {ROLE_RANGES, ROLE_CALLS, ROLE_WORK};
        for (size_t i = 0; valid && i < LENGTH(roles) && !loop->steps.count; i++) {
            vec_each (profile, &trace->profiles) {
                vec_bits matches = {0};
                valid = valid && match_role(&matches, *profile, roles[i], rule.marker,
                                            rule.is_regex, closeness, error);
                if (valid && roles[i] == ROLE_RANGES)
                    add_ranges(loop, *profile, &matches);
                else if (valid && roles[i] == ROLE_CALLS)
                    add_calls(loop, *profile, &matches, intern_text(loop->texts, rule.marker));
                else if (valid)
                    add_work(loop, *profile, &matches, intern_text(loop->texts, rule.marker));
                vec_free(&matches);
            }
        }
    }
    return valid;
}
