/*
 * Why a GPU waits. A gap is explained by following the work that ends it back along the edges of
 * the dependency graph, and the critical path names its waits by the same reasons.
 * nsyscope-reports(7) has the rules.
 */
#pragma once

#include "analysis/gaps.h"

/* A row has a struct reason_words. Up to REASON_LAUNCH, the host had not launched the work yet. */
/* clang-format off */
#define GAP_REASONS(X) \
    X(HOST_CODE, "host", NULL, "host code") /* in no call that is known to block */ \
    X(SYNC, "host", "sync", "host in a sync") \
    X(PAGEABLE_COPY, "host", "pageable_copy", "host in a pageable copy") \
    X(BLOCKING_COPY, "host", "blocking_copy", "host in a blocking copy") \
    X(ALLOCATION, "host", "allocation", "host allocating or freeing") \
    X(LOADING, "host", "module_loading", "host loading a module") \
    X(MPI, "host", "mpi", "host in MPI") \
    X(OS_WAIT, "host", "os_wait", "host in an OS wait") \
    X(SLOW_LAUNCH, "host", "launch_call", "host in a slow launch") \
    X(NO_CORE, "host", "run_queue", "host waiting for a core") \
    X(OFF_CPU, "host", "off_cpu", "host off its CPU") /* in no recorded call */ \
    X(GIL, "host", "gil", "host waiting for the GIL") \
    X(LAUNCH, "launch", NULL, "launch latency") \
    X(STREAM, "stream", NULL, "waiting for another stream") \
    X(GRAPH, "graph", NULL, "inside a CUDA graph") /* between two nodes of one replay */ \
    X(MIGRATION, "migration", NULL, "migration of managed memory") \
    X(PROFILER, "profiler", NULL, "profiler overhead") \
    X(UNRECORDED, "unknown", NULL, "unknown, as the capture is broken") /* lost work; a bad clock */ \
    X(UNKNOWN, "unknown", NULL, "unknown")
/* clang-format on */

#define REASON_ENUM(name, ...) REASON_##name,
enum reason { GAP_REASONS(REASON_ENUM) REASONS };

/* Serving one page fault after another leaves pauses up to this long. */
#define MIGRATION_PAUSE_NS (300 * MICROSECOND_NS)

struct reason_words {
    const char *cause;      /* as in output: "host", "launch", "unknown" */
    const char *blocked_in; /* for the host: "sync", "os_wait"; or NULL */
    const char *phrase;     /* for people */
};

const struct reason_words *reason_words(enum reason reason);

/* How a CUDA call holds up its thread; REASON_HOST_CODE for one that is not known to. */
enum reason reason_of_call(struct event call);

static inline bool reason_waits_for_gpu(enum reason reason)
{
    return reason >= REASON_SYNC && reason <= REASON_BLOCKING_COPY;
}

/* A reason, and the call behind it or no event. */
struct cause {
    enum reason reason;
    struct event call;
};

/*
 * What a thread is doing at a time, on its way to `launch`, which may be no event. Lowers
 * `*until_ns` to when that next changes.
 */
struct cause host_cause_at(struct explainer *explainer, uint32_t thread, struct event launch,
                           int64_t time_ns, int64_t *until_ns);

struct gap_part {
    int64_t ns;
    struct event call; /* that took most of it in one piece, or no event */
    int64_t call_ns;
};

struct gap_account {
    struct gap_part parts[REASONS]; /* they add up to the gap */
    enum reason largest;
    struct event drained_by; /* the call in which the host waited for the GPU as it ran dry */
};

void gap_explain(struct explainer *explainer, const struct gap *gap, struct gap_account *account);
