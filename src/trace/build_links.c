/* Joins GPU work to its launch call, by process and correlation id. */
#include "base/parallel.h"
#include "stages.h"
#include "trace/event.h"

/* One process's calls by correlation id. A slot holds an event + 1. */
struct launches {
    const struct profile *profile;
    uint32_t *slots;
    size_t mask;
};

/* Ids count up, so the first try keeps neighbours together; a collision jumps by a hash. */
static uint32_t *slot_for(const struct launches *launches, uint32_t correlation)
{
    size_t jump = (size_t)(correlation * UINT64_C(0x9E3779B97F4A7C15) >> 32) | 1;
    for (size_t at = correlation & launches->mask;; at = (at + jump) & launches->mask) {
        uint32_t *slot = &launches->slots[at];
        if (!*slot || launches->profile->sides.at[*slot - 1].cuda.correlation == correlation)
            return slot;
    }
}

static void add_calls(struct launches *launches, const vec_u32 *calls)
{
    const struct profile *profile = launches->profile;
    vec_each (call, calls) {
        uint32_t correlation = profile->sides.at[*call].cuda.correlation;
        if (correlation == NONE)
            continue;
        /* Of calls that share an id the innermost launches, and else the first. */
        uint32_t *slot = slot_for(launches, correlation);
        if (!*slot || span_contains(slice_span(&profile->events, *slot - 1),
                                    slice_span(&profile->events, *call)))
            *slot = *call + 1;
    }
}

/* A launch's list of work is led by the first to run. */
static void link_stream(struct build *build, const struct launches *launches,
                        const struct stream *stream)
{
    struct profile *profile = build->profile;
    struct run events = profile_events_of(profile, stream->tracks);
    for (uint32_t work = events.first + events.count; work-- > events.first;) {
        union side *side = &profile->sides.at[work];
        uint32_t call =
            side->cuda.correlation == NONE ? NONE : *slot_for(launches, side->cuda.correlation) - 1;
        side->cuda.link = call;
        if (call == NONE)
            continue;
        uint32_t *place = &profile->sides.at[call].cuda.link;
        if (*place != NONE &&
            profile->events.start_ns.at[*place] < profile->events.start_ns.at[work])
            place = &build->next_work.at[*place];
        build->next_work.at[work] = *place;
        *place = work;
    }
}

static void link_process(void *context, size_t process)
{
    struct build *build = context;
    struct profile *profile = build->profile;
    size_t calls = 0;
    for (size_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.at[i].process == process)
            calls += build->orders[i].events[ROLE_CALLS].count;
    struct launches launches = {.profile = profile, .mask = 1};
    while (launches.mask < calls + calls / 2)
        launches.mask = 2 * launches.mask + 1;
    launches.slots = memory_zeroed(launches.mask + 1, sizeof *launches.slots);

    for (size_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.at[i].process == process)
            add_calls(&launches, &build->orders[i].events[ROLE_CALLS]);
    for (size_t i = profile->streams.count; i-- > 0;)
        if (profile->streams.at[i].process == process)
            link_stream(build, &launches, &profile->streams.at[i]);
    free(launches.slots);

    for (size_t i = 0; i < profile->threads.count; i++) {
        if (profile->threads.at[i].process != process)
            continue;
        uint32_t operations = 0;
        vec_each (call, &build->orders[i].events[ROLE_CALLS])
            for (uint32_t work = profile->sides.at[*call].cuda.link; work != NONE;
                 work = build->next_work.at[work])
                operations++;
        profile->threads.at[i].operations = operations;
    }
}

void build_links(struct build *build)
{
    struct profile *profile = build->profile;
    vec_resize(&build->next_work, profile->facts.role_end[ROLE_WORK]);
    parallel_for(build->threads, profile->processes.count, link_process, build);
    profile->facts.without_launch = profile->facts.role_end[ROLE_WORK];
    vec_each (thread, &profile->threads)
        profile->facts.without_launch -= thread->operations;
}
