#include "trace/launchers.h"

#include <unistd.h>

#include "base/number.h"
#include "base/process.h"

/* A shell that a launcher started has its variables too, but reads from a terminal. */
static bool is_task(void)
{
    return !isatty(STDIN_FILENO);
}

/* People export RANK and WORLD_SIZE by hand, and containers keep them. Only torchrun sets this. */
static bool is_torchrun_task(void)
{
    return getenv("TORCHELASTIC_RUN_ID") != NULL;
}

/* A batch script has Slurm's variables too, but is no task among others. */
static bool is_slurm_task(void)
{
    const char *step = getenv("SLURM_STEP_ID") ? getenv("SLURM_STEP_ID") : getenv("SLURM_STEPID");
    int64_t number = 0;
    bool is_in_step = step && number_parse(step, &number) && number >= 0 && number < INT32_MAX;
    return is_in_step && is_task();
}

const struct launcher_variables launchers[LAUNCHERS] = {
    {"RANK", "WORLD_SIZE", NULL, "LOCAL_RANK", is_torchrun_task},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, "OMPI_COMM_WORLD_LOCAL_RANK", is_task},
    {"PMI_RANK", "PMI_SIZE", NULL, "MPI_LOCALRANKID", is_task},
    {"SLURM_PROCID", "SLURM_NTASKS", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", is_slurm_task}};

/* srun --mpi=pmi2 sets PMI_RANK, and leaves the local rank to Slurm's own variable. */
static bool is_first_here(size_t launcher)
{
    for (; launcher < LAUNCHERS; launcher++) {
        const char *local_rank = getenv(launchers[launcher].local_rank);
        if (local_rank)
            return !strcmp(local_rank, "0");
    }
    return true;
}

bool launcher_find_task(struct launcher_task *task, struct error *error)
{
    *task = LAUNCHER_NO_TASK;
    for (size_t i = 0; i < LAUNCHERS; i++) {
        const struct launcher_variables *own = &launchers[i];
        const char *size = own->step_size && getenv(own->step_size) ? own->step_size : own->size;
        const char *number = getenv(own->rank);
        const char *count = getenv(size);
        if (!number || !count || !own->has_launched() || process_has_from_prompt(own->rank))
            continue;
        task->variable = own->rank;
        task->is_first_here = is_first_here(i);
        return (number_parse(number, &task->number) && number_parse(count, &task->count) &&
                task->number >= 0 && task->number < task->count) ||
               error_usage(error, "%s=%s and %s=%s make no sense together", own->rank, number, size,
                           count);
    }
    return true;
}
