/*
 * Joins GPU work and stream rows to their calls, by process and correlation id, and lists the work
 * in the order of its launches.
 */
#include "base/parallel.h"
#include "base/sort.h"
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
    size_t jump = (size_t)(correlation * HASH_MIXER >> 32) | 1;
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
    struct index_range events = profile_events_of(profile, stream->tracks);
    for (uint32_t work = events.first + events.count; work-- > events.first;) {
        union side *side = &profile->sides.at[work];
        uint32_t call =
            side->cuda.correlation == NONE ? NONE : *slot_for(launches, side->cuda.correlation) - 1;
        if (profile->replays.innermost.count)
            profile->replays.innermost.at[work] = side->cuda.link;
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

static void link_stream_rows(const struct launches *launches, vec_stream_rows *rows)
{
    vec_each (row, rows)
        row->call = row->correlation == NONE ? NONE : *slot_for(launches, row->correlation) - 1;
}

static void link_process(void *context, size_t process)
{
    struct build *build = context;
    struct profile *profile = build->profile;
    struct index_range threads = profile->processes.at[process].threads;
    size_t calls = 0;
    for (size_t i = threads.first; i < threads.first + threads.count; i++)
        calls += build->orders[i].events[ROLE_CALLS].count;
    struct launches launches = {.profile = profile, .mask = 1};
    while (launches.mask < calls + calls / 2)
        launches.mask = 2 * launches.mask + 1;
    launches.slots = memory_zeroed(launches.mask + 1, sizeof *launches.slots);

    for (size_t i = threads.first; i < threads.first + threads.count; i++)
        add_calls(&launches, &build->orders[i].events[ROLE_CALLS]);
    for (size_t i = profile->streams.count; i-- > 0;)
        if (profile->streams.at[i].process == process)
            link_stream(build, &launches, &profile->streams.at[i]);
    link_stream_rows(&launches, &build->stream_facts->rows.at[process].records);
    link_stream_rows(&launches, &build->stream_facts->rows.at[process].waits);
    free(launches.slots);

    for (size_t i = threads.first; i < threads.first + threads.count; i++) {
        uint32_t operations = 0;
        vec_each (call, &build->orders[i].events[ROLE_CALLS])
            for (uint32_t work = profile->sides.at[*call].cuda.link; work != NONE;
                 work = build->next_work.at[work])
                operations++;
        profile->threads.at[i].operations = operations;
    }
}

static void list_launched(void *context, size_t thread)
{
    const struct build *build = context;
    const struct profile *profile = build->profile;
    uint32_t next = profile->threads.at[thread].first_launched;
    vec_each (call, &build->orders[thread].events[ROLE_CALLS])
        for (uint32_t work = profile->sides.at[*call].cuda.link; work != NONE;
             work = build->next_work.at[work])
            profile->launched.at[next++] = work;
}

/* A process that has no launch call at all is taken to launch its work as that starts. */
static void list_unlaunched(struct profile *profile, uint32_t process)
{
    struct process *own = &profile->processes.at[process];
    own->launched.first = (uint32_t)profile->launched.count;
    for (uint32_t i = 0; i < own->threads.count; i++)
        if (profile->threads.at[own->threads.first + i].operations)
            return;
    vec_keyed order = {0};
    vec_each (stream, &profile->streams) {
        struct index_range events = profile_events_of(profile, stream->tracks);
        for (uint32_t id = events.first;
             stream->process == process && id < events.first + events.count; id++)
            vec_push(&order, (struct keyed){profile->events.start_ns.at[id], id});
    }
    sort_keyed(order.at, order.count);
    own->launched.count = (uint32_t)order.count;
    vec_each (work, &order)
        vec_push(&profile->launched, work->item);
    vec_free(&order);
}

void build_links(struct build *build)
{
    struct profile *profile = build->profile;
    uint32_t launched = 0;
    vec_resize(&build->next_work, profile->facts.role_end[ROLE_WORK]);
    if (profile->replays.sites.count)
        vec_resize(&profile->replays.innermost, profile->facts.role_end[ROLE_WORK]);
    parallel_for(build->threads, profile->processes.count, link_process, build);
    vec_each (thread, &profile->threads) {
        thread->first_launched = launched;
        launched += thread->operations;
    }
    profile->facts.without_launch = profile->facts.role_end[ROLE_WORK] - launched;
    for (uint32_t id = 0; profile->facts.without_launch && id < build->next_work.count; id++)
        profile->facts.migrations += profile->sides.at[id].cuda.link == NONE &&
                                     event_is_migration((struct event){profile, id});
    vec_resize(&profile->launched, launched);
    parallel_for(build->threads, profile->threads.count, list_launched, build);
    /* Without its launches, the work of a profile that was read for its sums needs no order. */
    for (uint32_t i = 0; !profile->facts.is_work_only && i < profile->processes.count; i++)
        list_unlaunched(profile, i);
}
