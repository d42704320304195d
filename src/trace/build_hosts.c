/*
 * Finds autograd threads. PyTorch launches the backward pass from one while the main thread waits
 * in its own ranges, so by thread alone a training step would lose most of its work.
 */
#include "base/text.h"
#include "stages.h"
#include "trace/event.h"

enum { SAMPLES = 64, DEEPEST_BACKWARD = 32 };

static bool has_autograd_ranges(const struct profile *profile, const vec_u32 *ranges)
{
    for (size_t i = 0; i < MIN(ranges->count, (size_t)SAMPLES); i++)
        if (text_starts_with(event_name((struct event){profile, ranges->at[i]}),
                             "autograd::engine::evaluate_function"))
            return true;
    return false;
}

static bool is_in_backward(const struct profile *profile, const struct thread *host,
                           int64_t time_ns)
{
    struct run tracks = host->tracks[ROLE_RANGES];
    for (uint32_t i = 0; i < MIN(tracks.count, (uint32_t)DEEPEST_BACKWARD); i++) {
        struct track track = profile_track(profile, tracks.first + i);
        struct track open = track_within(&track, (struct span){time_ns, time_ns + 1});
        const char *name =
            open.first < open.end ? event_name((struct event){profile, open.first}) : "";
        if (strcasestr(name, "backward") || strcasestr(name, "bwd"))
            return true;
    }
    return false;
}

/* Without PyTorch's own ranges or thread names, the user's "backward" range is the only sign. */
static bool launches_in_backward(const struct profile *profile, const struct thread *host,
                                 const vec_u32 *calls)
{
    size_t samples = MIN(calls->count, (size_t)SAMPLES);
    size_t inside = 0;
    for (size_t i = 0; i < samples; i++) {
        uint32_t call = calls->at[i * calls->count / samples];
        inside += is_in_backward(profile, host, profile->events.start_ns.at[call]);
    }
    return samples && 10 * inside >= 9 * samples;
}

static bool is_known_autograd(const struct build *build, size_t thread)
{
    const struct profile *profile = build->profile;
    const struct thread *own = &profile->threads.at[thread];
    return own->tid != profile->processes.at[own->process].pid &&
           (text_starts_with(profile_string(profile, own->name), "pt_autograd") ||
            has_autograd_ranges(profile, &build->orders[thread].events[ROLE_RANGES]));
}

/* A process's first thread, or where that has no ranges, the one with most. */
static size_t claim_to_be_main(const struct build *build, size_t thread)
{
    const struct thread *own = &build->profile->threads.at[thread];
    size_t ranges = build->orders[thread].events[ROLE_RANGES].count;
    if (!ranges || is_known_autograd(build, thread))
        return 0;
    return own->tid == build->profile->processes.at[own->process].pid ? SIZE_MAX : ranges;
}

void build_hosts(struct build *build)
{
    struct profile *profile = build->profile;
    struct {
        size_t claim;
        uint32_t thread;
    } *mains = memory_zeroed(profile->processes.count, sizeof *mains);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        uint32_t process = profile->threads.at[i].process;
        size_t claim = claim_to_be_main(build, i);
        if (claim > mains[process].claim) {
            mains[process].claim = claim;
            mains[process].thread = i;
        }
    }
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        struct thread *thread = &profile->threads.at[i];
        uint32_t host = mains[thread->process].claim ? mains[thread->process].thread : i;
        bool is_guest =
            host != i &&
            (is_known_autograd(build, i) ||
             (thread->operations && launches_in_backward(profile, &profile->threads.at[host],
                                                         &build->orders[i].events[ROLE_CALLS])));
        thread->host = is_guest ? host : NONE;
        thread->guest = thread->next_guest = NONE;
    }
    for (uint32_t i = (uint32_t)profile->threads.count; i-- > 0;) {
        struct thread *thread = &profile->threads.at[i];
        if (thread->host != NONE) {
            thread->next_guest = profile->threads.at[thread->host].guest;
            profile->threads.at[thread->host].guest = i;
        }
    }
    free(mains);
}
