/*
 * Why a GPU is idle. A gap is a time with no work on any of its streams. It is explained by
 * following the work that ends it back to its launch; nsyscope-figures(7) has the rules.
 */
#pragma once

#include "analysis/stretch.h"

struct gap {
    struct span span; /* the part in scope */
    struct span whole;
    struct event before; /* the work that ends at its start, and the work that ends it */
    struct event next;   /* at the edge of a cut, one of the two is no event */
};

/* Work beside the gap, which tells its profile, process and GPU. */
static inline struct event gap_neighbour(const struct gap *gap)
{
    return gap->next.profile ? gap->next : gap->before;
}

/* The call that launched the work that ends it; or no event. */
static inline struct event gap_launch(const struct gap *gap)
{
    return gap->next.profile ? event_link(gap->next) : NO_EVENT;
}

/* The gaps of one GPU that touch a stretch, in order. */
struct gap_walk {
    const struct profile *profile;
    struct track work;
    uint32_t slice;
    struct span stretch;
    struct span known;
};

struct gap_walk gap_walk_begin(const struct profile *profile, uint32_t gpu, struct span stretch);
bool gap_walk_next(struct gap_walk *walk, struct gap *gap);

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

/* Remembers where it last looked, so that gaps in order of time cost O(1) each. */
struct explainer {
    const struct profile *profile;
    uint32_t *hints;  /* for each track */
    uint32_t wrapped; /* the range that was last asked about, and its outermost wrapper */
    uint32_t wrapper;
    vec_u32 found; /* the events that the last question was about */
};

struct explainer explainer_new(const struct profile *profile);
void explainer_free(struct explainer *explainer);

void gap_explain(struct explainer *explainer, const struct gap *gap, struct gap_account *account);

/*
 * The launching thread's innermost range that covers more than half of the gap; or else the one
 * that covers most; or no event. A range that merely wraps it stands in for it, as the user's own
 * does for a library's.
 */
struct event gap_range(struct explainer *explainer, const struct gap *gap);
