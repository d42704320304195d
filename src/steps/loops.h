/*
 * The stages of iterations_find(). Each loop_*.c file is one way of finding steps. Until they are
 * joined into iterations, a "step" in this folder is one thread's: a struct thread_step.
 */
#pragma once

#include "steps/iterations.h"

/* What a way of finding steps gives. */
struct loop {
    struct interner *texts; /* borrowed; numbers the steps' families */
    enum iteration_method method;
    char *basis;
    char *remark;
    vec_thread_steps steps; /* in any order; without their work, parents and periods */
    size_t per_thread;      /* how many steps the leading thread has */
    int64_t weight_ns;      /* of launches: the GPU time in that thread's steps */
    size_t layers;          /* of launches: the inner repeats in a step that never wait; or 0 */
    int64_t first_number;   /* of a cut: the number of its first step; or negative */
};

void loop_free(struct loop *loop);

/* How far ranges can be trusted to be the steps, where a loop of launches disagrees with them. */
enum trust {
    TRUST_LAST_RESORT,   /* any loop of launches is better */
    TRUST_UNLESS_ROUNDS, /* they may be epochs, with a loop of launches in each */
    TRUST_UNLESS_LAYERS, /* they may be the layers of a loop of launches */
    TRUST_FULLY,
};

enum trust find_range_loop(struct loop *loop, const struct trace *trace);
void find_launch_loop(struct loop *loop, const struct trace *trace);
bool find_marked_loop(struct loop *loop, const struct trace *trace, struct step_rule rule,
                      struct error *error);

/* The steps that a cut has recorded come with their periods, and with where they end. */
bool find_recorded_loop(struct loop *loop, const struct trace *trace, struct step_rule rule);

/* The id in `texts` of a name with "#" for its numbers. */
uint32_t intern_family(struct interner *texts, const char *name);

/*
 * A range's next sibling. A step that never closed holds the later steps, so its next sibling is
 * its first child of the same name.
 */
uint32_t loop_next_sibling(const struct profile *profile, uint32_t node);

/* A range with what it launched. One that never closed ends where that next sibling begins. */
struct loop_range {
    struct span span;
    struct work work;
};

struct loop_range loop_range_of(const struct profile *profile, uint32_t node);

/* A step that is one range. The caller sets its family. */
struct thread_step thread_step_of_range(const struct profile *profile, uint32_t node);

/* A step from the launch of one piece of GPU work to the end of the launch of another. */
struct thread_step thread_step_of_launches(struct event first, struct event last);

/* The later stages need the steps sorted by profile, process, thread and start. */
static inline bool steps_share_process(const struct thread_step *a, const struct thread_step *b)
{
    return a->profile == b->profile && a->process == b->process;
}

static inline bool steps_share_thread(const struct thread_step *a, const struct thread_step *b)
{
    return steps_share_process(a, b) && a->thread == b->thread;
}

/* For one thread's steps: sets each one's parent, and where its ownership ends. */
void thread_steps_bound(struct thread_step *steps, size_t count, bool is_recorded);

/* Gives each step its launches and their figures, and adds up the shares. */
void thread_steps_take_work(struct iterations *iterations, const struct trace *trace, int threads);

/* Sets the periods of one thread's steps. */
void thread_steps_set_periods(struct thread_step *steps, size_t count);

/* Makes the iterations, and sorts the steps by their iteration. */
void thread_steps_join(struct iterations *iterations);

/* Sets kinds, warm-up, outliers and `by_slowness`, from the iterations' own figures alone. */
void iterations_classify(struct iterations *iterations);
void iterations_name_kinds(struct iterations *iterations);

#define NO_STEP_WORK \
    ((struct step_work){.span = SPAN_NONE, .done_ns = NO_TIME, .computed_ns = NO_TIME})
