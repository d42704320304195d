/* A loop that keeps its GPU busy with three kernels of 3 ms a step, but for one planted fault. */
#pragma once

#include "support/program.h"
#include "support/sim.h"

enum fault {
    FAULT_NONE,
    FAULT_LOADER,
    FAULT_HOST,
    FAULT_TINY_KERNELS,
    FAULT_SYNC,
    FAULT_BLOCKING_COPY,
    FAULT_PAGEABLE,
    FAULT_COPIES,
    FAULT_ALLOCATION,
    FAULT_LOADING,
    FAULT_PROFILER,
    FAULT_NCCL,
    FAULT_UNEXPLAINED,
    FAULT_KERNEL,
    FAULT_IMBALANCE,
    FAULT_OUTLIER,
};

struct training {
    enum fault fault;
    int64_t fault_us; /* in each step; for an outlier, in one */
    int steps;        /* 20 unless told */
    double slowdown;  /* of the kernels, as a share */
    double noise;     /* each kernel is within that share of its time */
    unsigned seed;
};

void training_write(const char *path, struct training training);

#define write_training(path, ...) training_write(path, (struct training){__VA_ARGS__})

/*
 * An nsys whose report is the export that the program leaves in the file "captured"; likewise
 * "captured.1" for a repeating range, and "captured.qdstrm". As the real one does, it runs the
 * program in a session of its own, passes SIGINT and SIGTERM on, drops the report if they come
 * after the program's end, and ignores the umask. In $HOME, it makes "writing" at that end and then
 * waits while "slow" exists, and it cannot export while "no-export" does.
 */
void stand_in_for_profiler(void);

/* The rules of a diagnosis, but for the statement of what bounds the compute. */
const char *faults_in(const json_t *diagnosis);
