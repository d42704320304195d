/*
 * The stages of iterations_find(). First come the ways of finding a loop, which each give thread
 * steps.
 */
#pragma once

#include "steps/iterations.h"

/*
 * Thread steps in any order, with their profile, span, event, process, thread, family and status.
 */
struct loop {
    enum iteration_method method;
    char *basis;
    char *remark;
    vec_thread_steps thread_steps;
    size_t per_thread; /* how many thread steps the thread that counts most has */
};

void loop_free(struct loop *loop);

/* How far ranges can be trusted to be the steps, where a loop of launches disagrees with them. */
enum trust {
    TRUST_LAST_RESORT,   /* any loop of launches is better */
    TRUST_UNLESS_ROUNDS, /* they may be epochs, with a loop of launches in each */
    TRUST_UNLESS_LAYERS, /* they may be the layers of a loop of launches */
    TRUST_FULLY,
};

/* Families are numbered in `texts`. */
enum trust find_range_loop(struct loop *loop, const struct trace *trace, struct interner *texts);

/*
 * Returns how many layers each thread step has: repeats that never wait, with other kernels around;
 * or 0.
 */
size_t find_launch_loop(struct loop *loop, const struct trace *trace, struct interner *texts);

bool find_marked_loop(struct loop *loop, const struct trace *trace, struct step_rule rule,
                      struct interner *texts, struct error *error);

/*
 * The thread steps that cuts have recorded, with what they own and their periods; and each one's
 * number.
 */
bool find_recorded_loop(struct loop *loop, vec_i64 *numbers, const struct trace *trace,
                        struct step_rule rule, struct interner *texts);

/*
 * The node that follows a range among its siblings. A step that never closed holds the later steps,
 * so for that it is its first child of the same name.
 */
uint32_t loop_next_sibling(const struct profile *profile, uint32_t node);

/* A range with what it launched. One that never closed ends where that next sibling begins. */
struct loop_range {
    struct span span;
    struct work work;
};

struct loop_range loop_range_of(const struct profile *profile, uint32_t node);

/* A thread step that is one range, but for its family. */
struct thread_step thread_step_of_range(const struct profile *profile, uint32_t node);

/* A thread step from the launch of one piece of GPU work to the end of the launch of another. */
struct thread_step thread_step_of_launches(struct event first, struct event last);

/* The later stages take the thread steps by profile, process, thread and start. */
static inline bool thread_steps_share_thread(const struct thread_step *a,
                                             const struct thread_step *b)
{
    return a->profile == b->profile && a->process == b->process && a->thread == b->thread;
}

/* Sets each thread step's parent, and where its ownership ends. */
void thread_steps_bound(struct thread_step *thread_steps, size_t count, bool is_recorded);

/* Gives each thread step its launches and their figures, and adds up the shares. */
void thread_steps_take_work(struct iterations *iterations, const struct trace *trace, int threads);

/* Sets the periods of one thread's steps. */
void thread_steps_set_periods(struct thread_step *thread_steps, size_t count);

/* Makes the steps, and leaves the thread steps in their order. */
void thread_steps_join(struct iterations *iterations);

/* Sets kinds, warm-up, outliers and `by_slowness`, from the steps' own figures alone. */
void iterations_classify(struct iterations *iterations);
void iterations_name_kinds(struct iterations *iterations);

void step_work_add(struct step_work *sum, const struct step_work *part);

#define NO_STEP_WORK \
    ((struct step_work){.span = SPAN_NONE, .done_ns = NO_TIME, .computed_ns = NO_TIME})
