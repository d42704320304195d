/* The launching thread could run, and has no core to run on. */
#include "rules.h"
#include "trace/contention.h"

/* Such a wait is mostly inferred, and one or two can be chance. */
enum { FEWEST_GAPS = 5 };

static void add_evidence(struct buffer *out, const struct profile *profile, const struct gap *gap)
{
    uint32_t thread = gap_awaited_thread(gap);
    const struct process *process = &profile->processes.at[profile->threads.at[thread].process];
    struct rivals rivals = rivals_for_cores(profile, thread, gap->span);
    buffer_format(out, " The process ran on %s",
                  number_of(process_core_count(process), "core").text);
    if (profile->facts.cores)
        buffer_format(out, ", of the machine's %u", profile->facts.cores);
    buffer_add(out, ".");
    if (!rivals.threads) {
        buffer_add(out, " In the worst gap no other recorded thread ran there, so the cause is "
                        "another program or a CPU quota.");
        return;
    }
    buffer_add(out, " In the worst gap they also ran ");
    rivals_describe(out, profile, &rivals, span_length(gap->span));
    if (rivals.processes)
        buffer_format(out, ", with %s among them",
                      rivals.processes > 1
                          ? short_text_of("%u other processes", rivals.processes).text
                          : "another process");
    buffer_add(out, ".");
}

void rule_cores(struct time_budget *budget)
{
    struct cost cost = budget_take_if_telling(budget, ACCOUNT_NO_CORE, FEWEST_GAPS);
    struct finding *finding = finding_add(budget, "too-few-cores", "", &cost);
    if (!finding)
        return;
    buffer_add(&finding->title,
               "waits for a host that has too few cores for its threads and workers");
    finding_add_idle_by(&finding->evidence, budget, REASON_NO_CORE);
    add_evidence(&finding->evidence, finding->profile,
                 &budget->idleness.by_reason[REASON_NO_CORE].largest);
    finding_advise(
        finding, budget,
        (struct advice){
            "Give the job more cores, as with Slurm's --cpus-per-task, and check its affinity. Or "
            "run fewer workers, and set OMP_NUM_THREADS, so that each launching thread has a core "
            "to itself.",
            .pytorch = "Lower the DataLoader's num_workers, and torch.set_num_threads()."});
}
