/*
 * Threads that keep one another from running, by taking all cores or by holding Python's GIL.
 * nsyscope-reports(7) has the rules.
 */
#pragma once

#include "trace/event.h"

/* How many cores the process was seen on. Its affinity and its quota are not recorded. */
uint32_t process_core_count(const struct process *process);

/* How long the thread was on a CPU in `span`; negative where its switches are not recorded. */
int64_t thread_time_on_cpu(const struct profile *profile, uint32_t thread, struct span span);

/* A time off the CPU that no OS call explains. */
struct pause {
    struct span span;
    bool is_for_core; /* the thread could have run; else the cause is unknown */
};

/*
 * The thread's first pause that touches `span`, or one with SPAN_NONE. Each pause that is looked at
 * costs a search in every thread.
 */
struct pause thread_next_pause(const struct profile *profile, uint32_t thread, struct span span,
                               bool only_for_core);

/* The other threads that had something which one thread wanted. */
struct rivals {
    uint32_t threads;
    uint32_t busy_threads; /* that had a core for a fifth of the time or more */
    uint32_t processes;    /* besides that thread's own */
    int64_t ns;            /* of them all */
    uint32_t chief;        /* the thread that had it longest, or NONE */
    int64_t chief_ns;
};

/* Those that ran on the cores of the thread's process in `span`. */
struct rivals rivals_for_cores(const struct profile *profile, uint32_t thread, struct span span);

/* Those of its process that held the GIL during the thread's waits for it in `span`. */
struct rivals rivals_for_gil(const struct profile *profile, uint32_t thread, struct span span);

/* "python3 4127 (92%) and 2 other threads". The share is of `whole_ns`. There must be a chief. */
void rivals_describe(struct buffer *out, const struct profile *profile, const struct rivals *rivals,
                     int64_t whole_ns);

static inline bool event_waits_for_gil(struct event event)
{
    return event_kind(event) == EVENT_GIL && event_class_of(event)->activity == ACTIVITY_SYNC;
}
