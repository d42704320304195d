/* One rank that the others wait for in their collectives. The cost is theirs, as a mean. */
#include "job/job.h"
#include "rules.h"

static struct time_budget *budget_of(struct diagnosis *diagnosis, const struct member *member)
{
    vec_each (gpu, &diagnosis->gpus)
        if (gpu->on.subset->profile->file_index == member->file &&
            gpu->on.gpu == member->gpu->index)
            return &gpu->in[diagnosis->main_phase];
    return NULL;
}

static struct cost take_waiting(struct diagnosis *diagnosis, const struct job *job,
                                const struct verdict *verdict)
{
    const struct rank_cell *late = &verdict->totals[verdict->straggler];
    struct cost mean = {.account = ACCOUNT_NCCL};
    int64_t waiting = 0;
    for (size_t i = 0; i < job->members.count; i++) {
        struct time_budget *budget = budget_of(diagnosis, &job->members.at[i]);
        struct cost own = {0};
        if (!budget || i == verdict->straggler || !verdict->totals[i].has_matches)
            continue;
        budget_draw(&own, budget, ACCOUNT_NCCL,
                    MIN(verdict->totals[i].own.ns[USE_NCCL] - late->own.ns[USE_NCCL],
                        verdict->totals[i].wait_ns));
        mean.ns += own.ns;
        mean.in_outliers_ns += own.in_outliers_ns;
        waiting++;
    }
    mean.ns /= MAX(waiting, 1);
    mean.in_outliers_ns /= MAX(waiting, 1);
    uint32_t worst = late->worst != NONE ? late->worst : verdict->furthest;
    if (worst != NONE) {
        const struct collective_match *match = &job->matches.at[worst];
        mean.worst = (struct span){match->first_ns, MAX(match->span.end_ns, match->last_ns)};
    }
    return mean;
}

static void add_finding(struct diagnosis *diagnosis, const struct job *job,
                        const struct verdict *verdict)
{
    const struct member *member = &job->members.at[verdict->straggler];
    struct time_budget *budget = budget_of(diagnosis, member);
    struct cost cost = budget ? take_waiting(diagnosis, job, verdict) : (struct cost){0};
    struct finding *finding = finding_add(budget, "straggler", "", &cost);
    if (!finding)
        return;
    diagnosis->has_straggler = true;
    finding->is_minor = finding->is_minor && (double)cost.ns < diagnosis->input.least_share * 2 /
                                                                   3 * (double)finding->span_ns;
    finding->is_others_cost = finding->is_job_wide = true;
    finding->report = job->groups.count > 1 ? "ranks --by group" : "ranks --by rank";
    finding->figure = FIGURE_NCCL;
    buffer_add(&finding->title, "is a straggler: the others wait for it");
    verdict_add_evidence(&finding->evidence, job, verdict);
    buffer_add(
        &finding->advice,
        verdict->is_host_bound
            ? "Mend what holds up that rank's host. Look for work that only it does, such as "
              "logging or checkpoints; a slow disk or shard of data; or too few CPU cores."
            : "Even out the work: batch sizes, sequence lengths or layers. If it runs the same "
              "kernels as the others, check that GPU's clocks, cooling and links.");
}

void rule_straggler(struct diagnosis *diagnosis)
{
    const struct diagnosis_input *input = &diagnosis->input;
    size_t communicating = 0;
    vec_each (gpu, &diagnosis->gpus)
        communicating += gpu->in[diagnosis->main_phase].parts.nccl_ns > 0;
    if (communicating < 2 || diagnosis->is_broken || scope_picks_events(input->scope))
        return;
    struct digest_options options = {.rule = iterations_rule(input->iterations),
                                     .window =
                                         input->scope->trimmed ? input->scope->window : SPAN_ALL,
                                     .threads = input->threads,
                                     .iterations = input->iterations,
                                     .near_steps_only = true};
    struct job job;
    struct verdict verdict;
    if (job_of_trace(&job, input->selection->trace, &options, ERROR_IGNORED)) {
        job_judge(&verdict, &job, job_steps_in(&job, input->scope));
        if (verdict.straggler != SIZE_MAX)
            add_finding(diagnosis, &job, &verdict);
        verdict_free(&verdict);
    }
    job_free(&job);
}
