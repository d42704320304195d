/* The programs that start a job's tasks, and the variables by which they tell a task its place. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { LAUNCHERS = 4 };

struct launcher_variables {
    const char *rank;
    const char *size;
    const char *step_size;  /* comes before `size` in a running task; or NULL */
    const char *local_rank; /* among the tasks of one machine */
    /* Whether it started this very process, which may only have inherited the variables. */
    bool (*has_launched)(void);
};

/* The innermost comes first: torchrun may run under mpirun, and either of them under Slurm. */
extern const struct launcher_variables launchers[LAUNCHERS];

/* This process's place in a job. Without a launcher, it is task 0 of 1. */
struct launcher_task {
    const char *variable; /* that gave its number; or NULL */
    int64_t number;
    int64_t count;
    bool is_first_here; /* on its machine, as far as the launcher says */
};

#define LAUNCHER_NO_TASK ((struct launcher_task){.count = 1, .is_first_here = true})

/* Fails where the variables contradict each other. */
bool launcher_find_task(struct launcher_task *task, struct error *error);
