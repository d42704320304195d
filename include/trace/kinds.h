/*
 * The kinds of event. A row gives a kind its number (EVENT_MPI), the role of its tracks (ROLE_MPI),
 * its key for --kind and for output, and the fields of struct kind_traits. The lanes, the settings
 * and the choices of --kind all come from these lists. A profile numbers its events in the order of
 * the rows.
 */
#pragma once

#include <stdbool.h>

/* What an event's colour says. */
enum activity {
    ACTIVITY_COMPUTE,
    ACTIVITY_NCCL, /* all communication */
    ACTIVITY_COPY,
    ACTIVITY_SYNC,
    ACTIVITY_LAUNCH,
    ACTIVITY_CALL,
    ACTIVITY_RANGE,
};

/* clang-format off */
#define GPU_KINDS(ROW) \
    ROW(KERNEL, WORK, "kernel", "kernel", "kernel", "kernels", .comes_with_cuda = true) \
    ROW(COPY, WORK, "memcpy", "copy", "copy", "copies", .comes_with_cuda = true) \
    ROW(MEMSET, WORK, "memset", "memset", "memset", "memsets", .comes_with_cuda = true) \
    ROW(GRAPH, WORK, "graph", "graph", "CUDA graph, traced whole", "graph launches", \
        .comes_with_cuda = true)

#define ANNOTATION_KINDS(ROW) \
    ROW(RANGE, RANGES, "nvtx", "NVTX range", "NVTX push/pop range", "NVTX ranges", \
        .count_key = "nvtx_range", \
        .lane = {"nvtx", "NVTX", "thread_nvtx", "NVTX lanes on threads", false}) \
    ROW(MARK, MARKS, "mark", "mark", "NVTX mark", "NVTX marks", \
        .count_key = "nvtx_mark", .lane = {"marks", "marks", "marks", "Mark lanes", false})

#define CUDA_CALL_KIND(ROW) \
    ROW(CALL, CALLS, "api", "CUDA call", "CUDA API call", "CUDA API calls", \
        .comes_with_cuda = true, .lane = {"api", "CUDA API", "cuda_api", "CUDA API lanes", false})

/* The background says what a thread was doing. It has no part in the extent or the range tree. */
#define BACKGROUND_KINDS(ROW) \
    ROW(OS, OS, "os", "OS call", "OS runtime call", "OS runtime calls", \
        .is_minor = true, .lane = {"os", "OS calls", "os", "OS call lanes", false}) \
    ROW(MPI, MPI, "mpi", "MPI call", "MPI call", "MPI calls", \
        .communicates = true, .repeats_rows = true, \
        .lane = {"mpi", "MPI", "mpi", "MPI lanes", false}) \
    ROW(OVERHEAD, OVERHEAD, "overhead", NULL, "profiler or driver overhead", "overhead records", \
        .comes_with_cuda = true, .is_minor = true, \
        .lane = {"overhead", "overhead", "overhead", "Overhead lanes", true}) \
    ROW(CPU, CPU, "cpu", "CPU time slice", "time on a CPU", "CPU time slices", \
        .is_minor = true, .lane = {"cpu", "on CPU", "cpu", "Lanes of time on a CPU", false}) \
    ROW(GIL, GIL, "gil", "GIL range", "Python's GIL", "GIL ranges", \
        .lane = {"gil", "GIL", "gil", "GIL lanes", false}) \
    ROW(PYTHON, PYTHON, "python", "Python frame", "Python frame", "Python frames", \
        .is_minor = true, .lane = {"python", "Python", "python", "Lanes of Python frames", false})

#define CALL_KINDS(ROW) CUDA_CALL_KIND(ROW) BACKGROUND_KINDS(ROW)
#define THREAD_KINDS(ROW) ANNOTATION_KINDS(ROW) CALL_KINDS(ROW)

#define KIND_ENUMERATOR(event, ...) EVENT_##event,
#define ROLE_ENUMERATOR(event, role, ...) ROLE_##role,
#define KIND_KEY(event, role, key, ...) key,

enum event_kind { GPU_KINDS(KIND_ENUMERATOR) THREAD_KINDS(KIND_ENUMERATOR) EVENT_KINDS };

/* What a track holds: a stream's work of all kinds, or a thread's events of one kind. */
enum role { ROLE_WORK, THREAD_KINDS(ROLE_ENUMERATOR) ROLES };
/* clang-format on */

/* What a kind of lane is called. */
struct lane_words {
    const char *key;  /* in a session */
    const char *name; /* in the gutter; NULL where each lane has its own */
    const char *setting_key;
    const char *setting_title;
    bool starts_hidden;
};

struct kind_traits {
    const char *noun;      /* in a list of what was traced; NULL for a kind that nobody asks for */
    const char *title;     /* in an event's details */
    const char *plural;    /* in `info` and in notes */
    const char *count_key; /* in `info`, where that is not the kind's key */
    struct lane_words lane;
    bool comes_with_cuda; /* tracing CUDA records it */
    bool is_minor;        /* a thread with only such events is hidden at first */
    bool communicates;    /* it has the colour of communication */
    bool repeats_rows;    /* one event may have many equal rows, as an MPI wait has */

    /* These follow from the row's list. */
    enum role role;
    bool is_call; /* its classes have the member `call` */
    bool is_background;
};

extern const struct kind_traits event_kinds[EVENT_KINDS];

/* Each kind's key, and a NULL. */
extern const char *const kind_keys[EVENT_KINDS + 1];

/* The kind on the tracks of a role. Kernels stand for all GPU work. */
extern const struct kind_traits *const role_kinds[ROLES];

static inline bool kind_is_gpu_work(enum event_kind kind)
{
    return event_kinds[kind].role == ROLE_WORK;
}

/* A set of kinds has a bit for each. */
#define KIND(kind) (1U << (kind))
