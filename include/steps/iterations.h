/*
 * The steps of a run: which they are, their kinds and numbers, what each owns, and its pace. Each
 * of these is decided here and nowhere else. nsyscope-steps(7) has the rules. An `index` is a
 * step's position in `all`; people see its number, which `names` has.
 */
#pragma once

#include "base/error.h"
#include "base/pack.h"
#include "steps/numbers.h"
#include "trace/range_tree.h"
#include "trace/trace.h"

enum iteration_method {
    METHOD_NONE,
    METHOD_NUMBERED,
    METHOD_REPEATING,
    METHOD_KERNELS,
    METHOD_MARKER,
    METHODS,
};

enum iteration_status { ITERATION_STEADY, ITERATION_WARM_UP, ITERATION_CUT_OFF };

/* Stands for a time that there is not. */
#define NO_TIME INT64_MIN

/* What a step launched. */
struct step_work {
    int64_t gpu_ns; /* a sum */
    int64_t kernels;
    int64_t operations;
    uint64_t signature;  /* of the set of its kernels' names */
    struct span span;    /* of all of it, on the GPU */
    int64_t done_ns;     /* the end of it, but for copies that follow the range; or NO_TIME */
    int64_t computed_ns; /* the end of its compute; or NO_TIME */
};

/* Equal for steps that launch the same kernels, and about equally many. */
static inline uint64_t step_work_class(const struct step_work *work)
{
    return work->signature + (uint64_t)__builtin_clzll((uint64_t)work->kernels + 1);
}

/* One thread's share of a step: a range, a cycle of ranges, or a run of launches. */
struct thread_step {
    const struct profile *profile;
    struct span span;        /* on the host */
    int64_t until_ns;        /* it owns what is launched from its start up to this */
    int64_t period_start_ns; /* where its period begins, */
    int64_t period_end_ns;   /* and where that ends; or NO_TIME */
    struct step_work work;
    struct index_range launches; /* in the steps' `launches` */
    uint32_t event; /* its first range; or the call or the GPU work that it begins with */
    uint32_t process;
    uint32_t thread; /* NONE in a process that has no launch calls */
    uint32_t family; /* in the steps' `texts` */
    uint32_t parent; /* the range around its loop, or NONE */
    uint32_t iteration;
    bool ends_loop;
    enum iteration_status status;
};

struct iteration {
    struct span span;
    int64_t until_ns;
    int64_t period_start_ns;
    int64_t period_ns; /* negative for the last of a loop */
    struct step_work work;
    struct index_range thread_steps;
    uint32_t family; /* these two are in the steps' `texts`; the parent may be "" */
    uint32_t parent;
    uint32_t kind;
    enum iteration_status status;
    bool outlier;
};

struct step_kind {
    char *name;
    uint32_t family;
    uint32_t parent;
    uint32_t launches; /* the kind that launches the same; itself, unless it is one of bursts */
    uint32_t count;
    uint32_t steady;
    uint32_t typical;         /* the steady step that is nearest the median; or NONE */
    int64_t median_period_ns; /* of the steady ones; negative where none has a period */
    int64_t median_duration_ns;
    uint32_t periods;     /* how many of the steady ones have one */
    int64_t deviation_ns; /* the median distance of those from their median */
};

/* Where the GPUs' time is, as sums of durations. They add up to all of it. */
enum step_share {
    SHARE_START_UP,
    SHARE_STEPS,
    SHARE_BETWEEN, /* loops */
    SHARE_AFTER,
    SHARE_OTHER_PROCESSES, /* which have no steps */
    SHARE_NO_LAUNCH,
    SHARES,
};

/* How steps are to be found. A zeroed one finds them unaided. */
struct step_rule {
    const char *marker;
    bool is_regex;
};

typedef VEC(struct thread_step) vec_thread_steps;

struct iterations {
    enum iteration_method method;
    char *basis;               /* the name or the pattern that they were found by */
    bool is_regex;             /* the basis is a marker, and a regular expression */
    char *remark;              /* on an inner loop, or on what was passed over; or NULL */
    VEC(struct iteration) all; /* by start */
    vec_step_names names;      /* of each of those */
    vec_thread_steps thread_steps;
    VEC(struct index_range) launches; /* runs of a profile's `launched` */
    struct interner texts;
    VEC(struct step_kind) kinds;
    uint32_t main_kind;  /* with the most steady steps */
    vec_u32 by_slowness; /* the steady ones, by their excess over their kind's median */
    int64_t shares_ns[SHARES];
    bool has_own_numbers;
    bool is_threaded; /* threads of one process loop side by side, so periods go by thread */
};

/* Fails only for a bad pattern. O(GPU work). */
bool iterations_find(struct iterations *iterations, const struct trace *trace,
                     struct step_rule rule, int threads, struct error *error);
void iterations_free(struct iterations *iterations);

/* Lists each part of the struct. Reading fills a zeroed one, for the trace that was packed. */
void iterations_pack(struct packer *packer, struct iterations *iterations,
                     const struct trace *trace);

/* The rule that finds these steps again. It borrows from them. */
static inline struct step_rule iterations_rule(const struct iterations *iterations)
{
    return (struct step_rule){iterations->method == METHOD_MARKER ? iterations->basis : NULL,
                              iterations->is_regex};
}

/* A regular expression for the ranges that the steps begin with; NULL if they are not ranges. */
char *iterations_pattern(const struct iterations *iterations);

/* What a cut of one file keeps of a run of steps, as JSON. The caller frees it. */
char *iterations_record(const struct iterations *iterations, struct index_range run,
                        const struct profile *profile);

/* As in output: "numbered_nvtx", or NULL for no method; and "warm-up". */
const char *iteration_method_key(enum iteration_method method);
const char *iteration_status_key(enum iteration_status status);

/* Adds the rule that found the steps: "the numbered NVTX ranges 'step #'". There must be some. */
void iterations_add_rule(struct buffer *out, const struct iterations *iterations);

/* Adds that rule as a sentence; or why there are no steps, and how to mark them. */
void iterations_describe(struct buffer *out, const struct iterations *iterations);

/*
 * The median period of the main kind; negative where there is none. Where its steps come in bursts,
 * the quick and the slow ones' medians are weighed by their numbers.
 */
int64_t iterations_median_ns(const struct iterations *iterations);

/* The last step to begin by `time_ns`, on the host or the GPU; NONE if it is over by then. */
uint32_t iterations_at(const struct iterations *iterations, int64_t time_ns, bool on_gpu);

/* The step that owns an event, or NONE. */
uint32_t iterations_owner(const struct iterations *iterations, struct event event);

/* How many start before `time_ns`. */
uint32_t iterations_before(const struct iterations *iterations, int64_t time_ns);

/* Reads "slowest", "typical", or a form of step_names_pick(). An error says which steps exist. */
bool iterations_pick(const struct iterations *iterations, const char *text,
                     struct index_range *picked, struct error *error);

static inline struct event iteration_event(const struct iterations *iterations, uint32_t index)
{
    const struct thread_step *first =
        &iterations->thread_steps.at[iterations->all.at[index].thread_steps.first];
    return (struct event){first->profile, first->event};
}

static inline void iteration_add_name(struct buffer *out, const struct iterations *iterations,
                                      uint32_t index)
{
    step_names_add(out, &iterations->names, index);
}

/* A step's name, and its key if the name does not show that: "step 12", "forward (3)". */
void iteration_add_label(struct buffer *out, const struct iterations *iterations, uint32_t index);

/* For a heading above a step's ranges, where a name such as "forward" would mislead: "step 3". */
void iteration_add_title(struct buffer *out, const struct iterations *iterations, uint32_t index);

/* The key that picks a step in --iteration. */
static inline struct short_text iteration_key(const struct iterations *iterations, uint32_t index)
{
    return step_names_key(&iterations->names, (struct index_range){index, 1});
}

static inline const struct step_kind *iteration_kind(const struct iterations *iterations,
                                                     uint32_t index)
{
    return &iterations->kinds.at[iterations->all.at[index].kind];
}

/* A step's period; or without one, the time until its range and its compute have both ended. */
static inline int64_t iteration_time_ns(const struct iteration *iteration)
{
    if (iteration->period_ns >= 0)
        return iteration->period_ns;
    return MAX(
        MAX(iteration->span.end_ns, iteration->work.computed_ns) - iteration->period_start_ns, 0);
}

/* From a step's start to the end of its last work; negative where it has no work. */
static inline int64_t iteration_latency_ns(const struct iteration *iteration)
{
    return iteration->work.done_ns == NO_TIME
               ? -1
               : MAX(iteration->work.done_ns - iteration->span.start_ns, 0);
}

/* All that a run of steps stands for: from its start, to the end of its period and of its work. */
struct span iterations_extent(const struct iterations *iterations, struct index_range run);

/* That extent, without the time in which the host is whole steps ahead of the GPU. */
struct span iterations_window(const struct iterations *iterations, struct index_range run);

/* Sets the bits of one profile's events that a run of steps owns. */
void iterations_add_events(vec_bits *events, const struct iterations *iterations,
                           struct index_range run, const struct profile *profile);

/* Calls `take` with each piece of GPU work that an iteration owns. */
void iteration_each_work(const struct iterations *iterations, uint32_t index,
                         void (*take)(void *context, struct event work), void *context);
