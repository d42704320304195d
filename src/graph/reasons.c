#include "graph/reasons.h"

#include "holds.h"
#include "trace/contention.h"
#include "trace/soundness.h"

const struct reason_words *reason_words(enum reason reason)
{
#define REASON_WORDS(name, ...) {__VA_ARGS__},
    static const struct reason_words words[REASONS] = {GAP_REASONS(REASON_WORDS)};
    return &words[reason];
}

enum reason reason_of_call(struct event call)
{
    static const enum reason reasons[PURPOSES] = {[PURPOSE_SYNC] = REASON_SYNC,
                                                  [PURPOSE_ALLOCATION] = REASON_ALLOCATION,
                                                  [PURPOSE_LOADING] = REASON_LOADING,
                                                  [PURPOSE_PROFILER] = REASON_PROFILER};
    const struct event_class *event_class = event_class_of(call);
    struct event work = event_link(call);
    if (event_class->call.purpose != PURPOSE_COPY)
        return reasons[event_class->call.purpose];
    if (!work.profile)
        return REASON_HOST_CODE;
    const struct event_class *done = event_class_of(work);
    if (class_is_pageable(done))
        return REASON_PAGEABLE_COPY;
    bool involves_host = done->kind == EVENT_COPY ? done->memory.direction != COPY_DEVICE_TO_DEVICE
                                                  : done->kind == EVENT_MEMSET &&
                                                        (done->memory.target == MEMORY_PINNED ||
                                                         done->memory.target == MEMORY_MANAGED);
    return involves_host && !(event_class->flags & CLASS_ASYNC) ? REASON_BLOCKING_COPY
                                                                : REASON_HOST_CODE;
}

/* The most telling of a thread's calls: an OS wait inside a CUDA call is that call's business. */
static struct cause call_at(struct explainer *explainer, uint32_t thread, struct event launch,
                            int64_t time_ns, int64_t *until_ns)
{
    static const struct {
        enum role role;
        enum reason reason; /* REASON_HOST_CODE where each call has its own */
    } roles[] = {{ROLE_OVERHEAD, REASON_HOST_CODE},
                 {ROLE_CALLS, REASON_HOST_CODE},
                 {ROLE_MPI, REASON_MPI},
                 {ROLE_OS, REASON_OS_WAIT}};
    struct cause cause = {REASON_HOST_CODE, NO_EVENT};
    for (size_t i = 0; i < LENGTH(roles) && !cause.call.profile; i++) {
        struct index_range tracks = explainer->profile->threads.at[thread].tracks[roles[i].role];
        if (!tracks.count)
            continue;
        const vec_u32 *calls = explainer_events_at(explainer, tracks, time_ns, until_ns);
        vec_each (id, calls) {
            struct event call = {explainer->profile, *id};
            enum reason reason =
                roles[i].reason == REASON_HOST_CODE ? reason_of_call(call) : roles[i].reason;
            if (reason != REASON_HOST_CODE)
                return (struct cause){reason, call};
            if (event_equals(call, launch))
                cause = (struct cause){span_length(event_span(call)) > LONGEST_LAUNCH_NS
                                           ? REASON_SLOW_LAUNCH
                                           : REASON_LAUNCH,
                                       call};
            else if (roles[i].role == ROLE_CALLS && !cause.call.profile)
                cause.call = call;
        }
    }
    return cause;
}

/* A wait for the GIL is the cause of the OS calls inside it. A thread in no wait may lack a core.
 */
static struct cause cause_at(struct explainer *explainer, uint32_t thread, struct event launch,
                             int64_t time_ns, int64_t *until_ns)
{
    const struct profile *profile = explainer->profile;
    const struct index_range *tracks = profile->threads.at[thread].tracks;
    if (tracks[ROLE_GIL].count) {
        const vec_u32 *ranges = explainer_events_at(explainer, tracks[ROLE_GIL], time_ns, until_ns);
        vec_each (id, ranges)
            if (event_waits_for_gil((struct event){profile, *id}))
                return (struct cause){REASON_GIL, {profile, *id}};
    }
    struct cause cause = call_at(explainer, thread, launch, time_ns, until_ns);
    if (!tracks[ROLE_CPU].count ||
        (cause.reason != REASON_HOST_CODE && cause.reason != REASON_SLOW_LAUNCH))
        return cause;
    /* Inside a CUDA call, a pause of unknown cause is that call's business. */
    struct pause pause = thread_next_pause(profile, thread, (struct span){time_ns, *until_ns},
                                           cause.call.profile != NULL);
    if (!span_exists(pause.span))
        return cause;
    if (pause.span.start_ns > time_ns) {
        *until_ns = pause.span.start_ns;
        return cause;
    }
    *until_ns = MIN(*until_ns, pause.span.end_ns);
    return (struct cause){pause.is_for_core ? REASON_NO_CORE : REASON_OFF_CPU, NO_EVENT};
}

/* An idle autograd thread is waiting for its main thread, which has the real story. */
struct cause host_cause_at(struct explainer *explainer, uint32_t thread, struct event launch,
                           int64_t time_ns, int64_t *until_ns)
{
    struct cause own = cause_at(explainer, thread, launch, time_ns, until_ns);
    uint32_t main_thread = explainer->profile->threads.at[thread].main_thread;
    if (main_thread == NONE || own.reason == REASON_NO_CORE ||
        (own.call.profile && own.reason != REASON_OS_WAIT))
        return own;
    struct cause theirs = cause_at(explainer, main_thread, NO_EVENT, time_ns, until_ns);
    return own.reason == REASON_OS_WAIT || theirs.reason != REASON_OS_WAIT ? theirs : own;
}

static void add_part(struct gap_account *account, struct cause cause, int64_t ns)
{
    struct gap_part *part = &account->parts[cause.reason];
    part->ns += ns;
    if (ns > part->call_ns) {
        part->call = cause.call;
        part->call_ns = ns;
    }
}

/* Most gaps are a latency after the launch or the stream's previous work. They need no search. */
static bool is_plain_latency(const struct gap *gap, struct span queued)
{
    if (gap->whole.end_ns - queued.start_ns > LONGEST_LATENCY_NS || !gap->before.profile)
        return false;
    return event_span(gap_launch(gap)).end_ns >= queued.start_ns ||
           (gap->before.id + 1 == gap->next.id && queued.start_ns == gap->whole.start_ns &&
            !event_equals(event_link(gap->before), gap_launch(gap)) &&
            event_stream(gap->before) == event_stream(gap->next));
}

/* Accounts for the part of a gap in which the next work is launched, and has not started. */
static void add_queued(struct gap_account *account, const struct gap *gap, struct span queued)
{
    struct holds holds;
    struct cause cause = {REASON_LAUNCH, gap_launch(gap)};
    if (is_plain_latency(gap, queued)) {
        add_part(account, cause, span_length(queued));
        return;
    }
    holds_of_work(&holds, gap->next);
    struct hold last = holds_last(&holds);
    int64_t ready_ns = event_span(cause.call).end_ns;
    if (last.work.profile && last.time_ns > ready_ns) {
        ready_ns = last.time_ns;
        if (last.kind != EDGE_STREAM)
            cause = (struct cause){edge_reason(last.kind),
                                   last.kind == EDGE_GRAPH ? cause.call : last.call};
    }
    int64_t explained_ns = queued.end_ns;
    if (cause.reason != REASON_GRAPH)
        explained_ns = CLAMP(ready_ns + LONGEST_LATENCY_NS, queued.start_ns, queued.end_ns);
    add_part(account, cause, explained_ns - queued.start_ns);
    add_part(account, holds_excess_cause(&holds), queued.end_ns - explained_ns);
}

/* Whether work that is not recorded may have run in the gap, or the gap is at the wrong time. */
static bool is_unrecorded(const struct gap *gap)
{
    const struct profile *profile = gap_neighbour(gap).profile;
    if (profile->facts.clock_error_ns)
        return true;
    if (!profile->lost_ns.count || !gap->before.profile)
        return false;
    struct span launches = {event_launch_ns(gap->before),
                            gap->next.profile ? event_launch_ns(gap->next) : gap->whole.end_ns};
    return process_lost_work_in(profile, event_stream(gap_neighbour(gap))->process, launches);
}

/* The reason for all of a gap, where what the host did has no part in it; else REASONS. */
static enum reason whole_reason(const struct gap *gap)
{
    bool is_for_migration = gap->next.profile && event_is_migration(gap->next);
    if (is_unrecorded(gap))
        return REASON_UNRECORDED;
    if (is_for_migration && span_length(gap->whole) <= MIGRATION_PAUSE_NS)
        return REASON_MIGRATION;
    if (!gap_launch(gap).profile &&
        ((gap->next.profile && !is_for_migration) || gap_awaited_thread(gap) == NONE))
        return REASON_UNKNOWN;
    return REASONS;
}

void gap_explain(struct explainer *explainer, const struct gap *gap, struct gap_account *account)
{
    struct event launch = gap_launch(gap);
    enum reason only = whole_reason(gap);
    *account = (struct gap_account){.largest = only == REASONS ? REASON_UNKNOWN : only};
    if (only != REASONS) {
        account->parts[only].ns = span_length(gap->span);
        return;
    }
    int64_t launched_ns = gap->span.end_ns;
    if (launch.profile)
        launched_ns = CLAMP(event_span(launch).end_ns, gap->span.start_ns, gap->span.end_ns);
    uint32_t thread = launched_ns > gap->span.start_ns ? gap_awaited_thread(gap) : NONE;
    for (int64_t at_ns = gap->span.start_ns, until_ns = 0; at_ns < launched_ns; at_ns = until_ns) {
        until_ns = launched_ns;
        struct cause cause = host_cause_at(explainer, thread, launch, at_ns, &until_ns);
        if (reason_waits_for_gpu(cause.reason) &&
            event_span(cause.call).start_ns < gap->whole.start_ns)
            account->drained_by = cause.call;
        add_part(account, cause, until_ns - at_ns);
    }
    if (launched_ns < gap->span.end_ns)
        add_queued(account, gap, (struct span){launched_ns, gap->span.end_ns});
    for (enum reason reason = 0; reason < REASONS; reason++)
        if (account->parts[reason].ns > account->parts[account->largest].ns)
            account->largest = reason;
}
