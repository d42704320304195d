/*
 * The call stacks of a profile: CPU samples, Python samples, and the backtraces of calls. They are
 * often a file's largest part, so each source is read when it is first asked for, and is neither in
 * the index nor in the cache. Equal frames and equal stacks are stored once.
 */
#pragma once

#include "trace/event.h"
#include "trace/format.h"

/* The flags of a function. */
enum function_flag {
    FUNCTION_UNRESOLVED = 1 << 0, /* it stands for all addresses without a name in its module */
    FUNCTION_SPINS = 1 << 1,      /* a thread that is in it burns a core to wait */
    FUNCTION_OF_SYSTEM = 1 << 2,  /* of CUDA, the profiler, the C library or an interpreter */
    FUNCTION_OF_FRAMEWORK = 1 << 3,
};

struct function {
    uint32_t name;   /* short; these two are in the stacks' `names` */
    uint32_t module; /* a library's or a source file's name, without its folder */
    uint32_t flags;
    uint32_t first_line; /* which tells the methods of one file apart; 0 where unknown */
};

struct stack_frame {
    uint32_t function;
    uint32_t line; /* 0 where unknown */
};

struct sampled_thread {
    uint32_t pid;
    uint32_t tid;
    uint32_t name; /* these two are in `names`, and may be "" */
    uint32_t process_name;
    uint32_t thread; /* the same one in the profile; NONE where that has no event of it */
    uint32_t process;
};

/* Times here are on the file's own clock. */
struct sample {
    int64_t time_ns;
    uint32_t stack;
    uint32_t thread : 31; /* in the stacks' `threads` */
    bool is_waiting : 1;  /* only Python samples are also taken of a thread that does not run */
};

struct backtrace {
    struct span span; /* of the call */
    uint32_t stack;
    uint32_t thread; /* in the stacks' `threads` */
    enum event_kind kind;
};

struct call_stacks {
    struct interner names;
    MAP(struct function) functions;
    VEC(struct stack_frame) frames; /* of all stacks, each with its innermost frame first */
    MAP(struct index_range) stacks; /* in `frames`; none is empty */
    MAP(struct sampled_thread) threads;
    VEC(struct sample) samples;       /* by time */
    VEC(struct backtrace) backtraces; /* by thread, kind and start */
    int64_t period_ns;                /* of samples that were made of recorded frames; else 0 */
    bool lacks_threads;      /* the samples have the thread that took them, and not their own */
    bool knows_waits;        /* else no sample `is_waiting` */
    int64_t skipped;         /* for a stack that is missing or broken */
    int64_t without_payload; /* Python samples that were exported without their stacks */
};

/*
 * One source of a profile, which is read at the first call and then kept with the profile. Any
 * thread may call it. NULL on failure; a profile without that source has empty stacks.
 */
const struct call_stacks *profile_stacks(const struct profile *profile, enum stack_source source,
                                         const struct load_options *options, struct error *error);

/* The same, but NULL where nobody has had it read yet. It never waits. */
const struct call_stacks *profile_stacks_ready(const struct profile *profile,
                                               enum stack_source source);

static inline bool profile_has_stacks(const struct profile *profile, enum stack_source source)
{
    return profile->facts.stack_rows[source] > 0;
}

struct lazy_stacks *lazy_stacks_new(void);
void lazy_stacks_free(struct lazy_stacks *lazy);

static inline const struct stack_frame *stack_frames(const struct call_stacks *stacks,
                                                     uint32_t stack, uint32_t *depth)
{
    *depth = stacks->stacks.at[stack].count;
    return &stacks->frames.at[stacks->stacks.at[stack].first];
}

static inline const char *stacks_name(const struct call_stacks *stacks, uint32_t name)
{
    return intern_key(&stacks->names, name);
}

/* "augment (loader.py:7)", "long_mod (python3.11)", or "libgomp.so.1 (unresolved)". */
void stacks_add_frame(struct buffer *out, const struct call_stacks *stacks,
                      struct stack_frame frame);

/* "python3 4127". */
void stacks_add_thread_name(struct buffer *out, const struct call_stacks *stacks, uint32_t thread);

/* The samples in a span of the trace's clock. */
struct index_range stacks_samples_in(const struct call_stacks *stacks,
                                     const struct profile *profile, struct span span);

/* The backtrace of a CUDA or OS call; or NONE. */
uint32_t stacks_of_call(const struct call_stacks *stacks, struct event call);

/* For readers. Names are as they were recorded, and a thread's ids are those of its profile. */
uint32_t stacks_add_native(struct call_stacks *stacks, const char *symbol, const char *module);
uint32_t stacks_add_python(struct call_stacks *stacks, const char *function, const char *file,
                           uint32_t first_line);
uint32_t stacks_add_stack(struct call_stacks *stacks, const struct stack_frame *frames,
                          size_t count);
uint32_t stacks_add_thread(struct call_stacks *stacks, uint32_t pid, uint32_t tid);
