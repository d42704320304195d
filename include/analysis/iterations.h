/* The turns of a profile's main loop, found unaided. nsyscope-figures(7) has the rules. */
#pragma once

#include "base/error.h"
#include "trace/outline.h"
#include "trace/trace.h"

enum iteration_method {
    METHOD_NONE,
    METHOD_NUMBERED,
    METHOD_REPEATING,
    METHOD_KERNELS,
    METHOD_MARKER
};

enum iteration_status { ITERATION_STEADY, ITERATION_WARM_UP, ITERATION_CUT_OFF };

/* One thread's share of an iteration: a range, or a cycle of them. Or one GPU's run of kernels. */
struct turn {
    const struct profile *profile;
    struct span span;
    uint32_t event;      /* the first */
    uint32_t lane;       /* its thread, or its GPU */
    uint32_t first_node; /* it owns the outline from here; NONE for a run of kernels */
    uint32_t end_node;
    int64_t next_ns; /* for a run of kernels, where the next begins */
    bool cut_off;
    uint32_t iteration;
};

struct iteration {
    struct span span;
    int64_t period_ns; /* to the start of the next; negative where there is none */
    struct run turns;
    enum iteration_status status;
    bool outlier;
};

typedef VEC(struct turn) vec_turns;

struct iterations {
    enum iteration_method method;
    char *basis;               /* the name or the pattern that they were found by */
    bool is_regex;             /* that is, of a marker */
    VEC(struct iteration) all; /* by start */
    vec_turns turns;
    vec_u32 by_pace;          /* the steady ones, slowest first */
    int64_t median_period_ns; /* of the steady ones; negative where none has a period */
    int64_t median_duration_ns;
    bool is_threaded; /* threads of one process loop side by side, so periods go by thread */
};

/* `marker` may be NULL. Fails only for a bad pattern. Far cheaper than a pass over the events. */
bool iterations_find(struct iterations *iterations, const struct trace *trace, const char *marker,
                     bool regex, struct error *error);
void iterations_free(struct iterations *iterations);

/* Which method was used, or why there are none, as a sentence. */
void iterations_describe(struct buffer *out, const struct iterations *iterations,
                         const struct trace *trace);

/* The last that has begun by `time_ns` and is not yet over, its period included; or NONE. */
uint32_t iterations_at(const struct iterations *iterations, int64_t time_ns);

/* The iteration at or just before `index` that holds the event, or `index`. */
uint32_t iterations_holding(const struct iterations *iterations, uint32_t index,
                            struct event event);

/* How many start before `time_ns`. */
uint32_t iterations_before(const struct iterations *iterations, int64_t time_ns);

/* Reads "6", "6-9" or a name. Fails with what there is instead. */
bool iterations_pick(const struct iterations *iterations, const char *text, struct run *picked,
                     struct error *error);

static inline struct event iteration_event(const struct iterations *iterations, uint32_t index)
{
    const struct turn *first = &iterations->turns.at[iterations->all.at[index].turns.first];
    return (struct event){first->profile, first->event};
}

void iteration_add_name(struct buffer *out, const struct iterations *iterations, uint32_t index);

/* Its period; or for the last, which has none, its own length, which the period is at least. */
static inline int64_t iteration_pace_ns(const struct iteration *iteration)
{
    return iteration->period_ns >= 0 ? iteration->period_ns : span_length(iteration->span);
}

/* The periods of a run, if over a tenth of them lies between its iterations; else SPAN_NONE. */
struct span iterations_leave_time(const struct iterations *iterations, struct run run);

/* Sets the bits of the events that a turn holds or launched, whenever those ran. */
void turn_add_events(vec_bits *events, const struct turn *turn);

/* Calls `take` with each piece of GPU work that an iteration launched. */
void iteration_each_work(const struct iterations *iterations, uint32_t index,
                         void (*take)(void *context, struct event work), void *context);

/* From its start to the start of the next, or to the end of the last work that it launched. */
struct span iteration_window(const struct iterations *iterations, uint32_t index);
