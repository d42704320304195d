/* One simulated rank: a host thread with a clock, and a clock for each of its streams. */
#pragma once

#include "base/duration.h"
#include "base/vec.h"
#include "demo/demo.h"
#include "model.h"
#include "nsys/writer.h"

enum { FIRST_PID = 4127, NCCL_DOMAIN = 1, COMPUTE_STREAM = 7, DEEPEST = 8 };

#define US MICROSECOND_NS

struct rank {
    struct run_state *run;
    struct writer *writer;
    int64_t number;
    int64_t gpu;
    int64_t zero_ns; /* when its file's clock begins */
    int64_t tid;     /* of the thread that is running */
    int64_t host_ns;
    int64_t compute_ns; /* when each stream is free */
    int64_t nccl_ns;
    int64_t kernel_percent; /* of the usual time, that its kernels take */
    int64_t correlation;
    int64_t open_ns[DEEPEST];
    size_t depth;
};

struct run_state {
    VEC(struct writer *) writers;
    VEC(struct rank) ranks;
    unsigned short random[3];
    struct demo demo;
    int64_t slowdown; /* of the host, while it warms up */
};

/* Within 4% of `ns`. */
int64_t rank_about(struct rank *rank, int64_t ns);

void rank_think(struct rank *rank, int64_t ns);
int64_t rank_global_pid(const struct rank *rank);
int64_t rank_main_tid(const struct rank *rank);
void rank_push(struct rank *rank);
void rank_pop_in(struct rank *rank, int64_t domain, const char *name, const char *payload);
void rank_pop(struct rank *rank, const char *name);

/* A call that returns no sooner than `until_ns`. */
void rank_call(struct rank *rank, const char *name, int64_t until_ns);

/* When the work that was just launched runs on the compute stream. */
struct span rank_enqueue(struct rank *rank, int64_t ns);

void rank_add_kernel(struct rank *rank, const struct kernel *kernel, int64_t stream,
                     struct span span);
void rank_run_block(struct rank *rank, const struct block *block);
void rank_read_loss(struct rank *rank); /* which waits for the GPU */
void rank_copy(struct rank *rank, int64_t bytes, int64_t direction);
