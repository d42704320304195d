/* The launching thread could run, and has no core to run on. */
#include "base/sort.h"
#include "rules.h"
#include "trace/contention.h"

/* Such a wait is mostly inferred, and one or two can be chance. */
enum { FEWEST_GAPS = 5 };

#define REMEDY                                                                                  \
    "Give the job more cores, as with Slurm's --cpus-per-task, and check its affinity. Or run " \
    "fewer workers, and set OMP_NUM_THREADS, so that each launching thread has a core to itself."

static void add_evidence(struct buffer *out, const struct profile *profile, uint32_t thread,
                         struct span worst)
{
    const struct process *process = &profile->processes.at[profile->threads.at[thread].process];
    struct rivals rivals = rivals_for_cores(profile, thread, worst);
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
    rivals_describe(out, profile, &rivals, span_length(worst));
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
    const struct gap *gap = &budget->idleness.by_reason[REASON_NO_CORE].largest;
    add_evidence(&finding->evidence, finding->profile, gap_awaited_thread(gap), gap->span);
    finding_advise(
        finding, budget,
        (struct advice){
            REMEDY, .pytorch = "Lower the DataLoader's num_workers, and torch.set_num_threads()."});
}

/* One thread's waits for a core, in as much of a span as was looked at. */
struct starving {
    uint32_t thread;
    int pauses;
    int64_t ns;
    struct span longest;
    struct span span;
};

static struct starving starving_of(const struct profile *profile, uint32_t thread, struct span span)
{
    enum { MOST_PAUSES = 2000 };
    struct starving found = {thread, .longest = SPAN_NONE, .span = span};
    for (struct span left = span; found.pauses < MOST_PAUSES; found.pauses++) {
        struct span pause = span_common(thread_next_pause(profile, thread, left, true).span, left);
        if (!span_length(pause))
            return found;
        found.ns += span_length(pause);
        found.longest = span_length(pause) > span_length(found.longest) ? pause : found.longest;
        left.start_ns = pause.end_ns;
        found.span.end_ns = found.pauses + 1 == MOST_PAUSES ? pause.end_ns : span.end_ns;
    }
    return found;
}

/* Of the threads that run most. */
static struct starving worst_starving(const struct profile *profile, struct span span)
{
    enum { MOST_THREADS = 8 };
    struct starving worst = {0};
    vec_keyed busiest = {0};
    for (uint32_t thread = 0; span_exists(span) && thread < profile->threads.count; thread++)
        if (profile->threads.at[thread].tracks[ROLE_OS].count)
            vec_push(&busiest, (struct keyed){-thread_time_on_cpu(profile, thread, span), thread});
    sort_keyed(busiest.at, busiest.count);
    for (size_t i = 0; i < MIN(busiest.count, (size_t)MOST_THREADS); i++) {
        struct starving own = starving_of(profile, busiest.at[i].item, span);
        worst = own.ns > worst.ns ? own : worst;
    }
    vec_free(&busiest);
    return worst;
}

void rule_cores_without_gpu(struct diagnosis *diagnosis)
{
    const struct profile *profile = trace_first(diagnosis->input.selection->trace);
    struct starving worst = worst_starving(profile, diagnosis_host_span(diagnosis, profile));
    if (worst.pauses < FEWEST_GAPS || worst.ns < span_length(worst.span) / 5)
        return;
    struct finding *finding =
        finding_add_of_host(diagnosis, "too-few-cores", profile, worst.longest);
    finding->report = "calls --kind cpu";
    buffer_add(&finding->title, "The program has too few cores for its threads and workers");
    buffer_add(&finding->evidence, "Worst off is ");
    profile_add_thread_name(&finding->evidence, profile, worst.thread);
    buffer_format(&finding->evidence, ", which could run but has no core for %s of %s.",
                  duration_text(worst.ns).text, duration_text(span_length(worst.span)).text);
    add_evidence(&finding->evidence, profile, worst.thread, worst.longest);
    buffer_add(&finding->advice, REMEDY);
}
