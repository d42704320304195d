/* Some rank is always last. It is a straggler only if it is so habitually, at a cost to others. */
#include "base/sort.h"
#include "job/job.h"

static const double least_loss = 0.02;
static const double least_ratio = 3;

struct cell_totals {
    const struct job *job;
    struct verdict *verdict;
    bool takes_any;
    int64_t *most_idle_ns; /* of each member, in one step */
};

static bool add_step(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct cell_totals *sums = context;
    const struct job *job = sums->job;
    bool counts = job->steps.at[step].status == ITERATION_STEADY;
    for (size_t i = 0; i < job->members.count; i++)
        counts = counts && cells[i].steps && cells[i].own.status == ITERATION_STEADY;
    if (!counts && !sums->takes_any)
        return true;
    sums->verdict->steps++;
    for (size_t i = 0; i < job->members.count; i++) {
        struct rank_cell *total = &sums->verdict->totals[i];
        const struct rank_cell *cell = &cells[i];
        if (cell->steps)
            total->own.span =
                total->steps ? span_union(total->own.span, cell->own.span) : cell->own.span;
        total->steps += cell->steps;
        total->matches += cell->matches;
        total->times_last += cell->times_last;
        total->span_ns = number_add(total->span_ns, cell->span_ns);
        total->wait_ns = number_add(total->wait_ns, cell->wait_ns);
        total->transfer_ns = number_add(total->transfer_ns, cell->transfer_ns);
        total->late_ns = number_add(total->late_ns, cell->late_ns);
        for (size_t use = 0; use < USES; use++)
            total->own.ns[use] = number_add(total->own.ns[use], cell->own.ns[use]);
        if (cell->own.ns[USE_IDLE] > sums->most_idle_ns[i]) {
            sums->most_idle_ns[i] = cell->own.ns[USE_IDLE];
            memcpy(total->own.idle_in, cell->own.idle_in, sizeof total->own.idle_in);
        }
        total->has_matches |= cell->has_matches;
        total->worst = cell->worst.lead_ns > total->worst.lead_ns ? cell->worst : total->worst;
    }
    return true;
}

/* The name whose time in `own` exceeds its time in `usual` by the most; or NULL. */
static const char *largest_excess(json_t *own, const json_t *usual, int64_t *excess_ns)
{
    const char *largest = NULL;
    *excess_ns = 0;
    document_each_member (name, ns, own) {
        int64_t more_ns = MAX(json_integer_value(ns), 0) -
                          MAX(json_integer_value(json_object_get(usual, name)), 0);
        largest = more_ns > *excess_ns ? name : largest;
        *excess_ns = MAX(more_ns, *excess_ns);
    }
    return largest;
}

/* Words the cause, by what the straggler does more of than a usual rank. */
static void explain(struct verdict *verdict, const struct job *job, size_t usual)
{
    const struct digest_gpu *gpus[] = {job->members.at[verdict->straggler].gpu,
                                       job->members.at[usual].gpu};
    const char *each = job->has_iterations ? " a step" : "";
    int64_t more_ns[USES];
    int64_t named_ns = 0;
    for (size_t use = 0; use < USES; use++)
        more_ns[use] =
            (verdict->totals[verdict->straggler].own.ns[use] - verdict->totals[usual].own.ns[use]) /
            verdict->steps;
    int64_t most_ns = MAX(MAX(more_ns[USE_IDLE], more_ns[USE_COMPUTE]), more_ns[USE_COPY]);
    verdict->is_host_bound = most_ns == more_ns[USE_IDLE];
    const char *name = verdict->is_host_bound
                           ? largest_excess(gpus[0]->idle_ns, gpus[1]->idle_ns, &named_ns)
                           : largest_excess(gpus[0]->kernel_ns, gpus[1]->kernel_ns, &named_ns);
    name = named_ns >= most_ns / 2 ? name : NULL;
    /* The times by name are means of the whole capture, which hide a stall in a few steps. */
    const char *stalled_in = verdict->totals[verdict->straggler].own.idle_in;
    if (!name && verdict->is_host_bound && *stalled_in)
        name = stalled_in;
    if (most_ns <= verdict->lost_ns / verdict->steps / 4) {
        buffer_add(&verdict->cause, "its own figures do not show why");
    } else if (verdict->is_host_bound) {
        buffer_format(&verdict->cause, "its GPU is idle for %s more%s", duration_text(most_ns).text,
                      each);
        buffer_format(&verdict->cause, name ? ", while the host is in '%s'" : ", in no one range%s",
                      name ? name : "");
    } else if (most_ns == more_ns[USE_COMPUTE]) {
        buffer_format(&verdict->cause, "it computes for %s more%s", duration_text(most_ns).text,
                      each);
        buffer_format(&verdict->cause, name ? ", mostly in %s" : ", spread over its kernels%s",
                      name ? name : "");
    } else {
        buffer_format(&verdict->cause, "it copies for %s more%s", duration_text(most_ns).text,
                      each);
    }
}

static void find_straggler(struct verdict *verdict, const struct job *job)
{
    const struct rank_cell *totals = verdict->totals;
    vec_keyed order = {0};
    for (uint32_t i = 0; i < job->members.count; i++)
        if (totals[i].has_matches)
            vec_push(&order, (struct keyed){totals[i].late_ns, i});
    sort_keyed(order.at, order.count);
    if (order.count >= 2) {
        const struct rank_cell *latest = &totals[vec_last(&order)->item];
        size_t usual = order.at[(order.count - 2) / 2].item;
        double exposed_ns = 0;
        for (size_t i = 0; i + 1 < order.count; i++)
            exposed_ns +=
                (double)(totals[order.at[i].item].own.ns[USE_NCCL] - latest->own.ns[USE_NCCL]);
        verdict->lost_ns =
            MIN(number_rounded(exposed_ns / (double)(order.count - 1)), latest->late_ns);
        if (verdict->lost_ns > 0 &&
            (double)verdict->lost_ns >= least_loss * (double)latest->span_ns &&
            (double)latest->late_ns >= least_ratio * (double)totals[usual].late_ns) {
            verdict->straggler = vec_last(&order)->item;
            explain(verdict, job, usual);
        }
    }
    vec_free(&order);
}

void job_judge(struct verdict *verdict, const struct job *job, struct index_range steps)
{
    struct cell_totals sums = {job, verdict, false,
                               memory_zeroed(job->members.count, sizeof(int64_t))};
    *verdict =
        (struct verdict){.totals = memory_zeroed(job->members.count, sizeof *verdict->totals),
                         .straggler = SIZE_MAX};
    job_each_step(job, steps, add_step, &sums);
    sums.takes_any = true;
    if (!verdict->steps)
        job_each_step(job, steps, add_step, &sums);
    /* One step's range stands for all only where that step has most of the idle time. */
    for (size_t i = 0; i < job->members.count; i++)
        if (sums.most_idle_ns[i] <= verdict->totals[i].own.ns[USE_IDLE] / 2)
            verdict->totals[i].own.idle_in[0] = '\0';
    free(sums.most_idle_ns);
    find_straggler(verdict, job);
}

void verdict_free(struct verdict *verdict)
{
    free(verdict->totals);
    buffer_free(&verdict->cause);
}

void verdict_add_evidence(struct buffer *out, const struct verdict *verdict)
{
    const struct rank_cell *own = &verdict->totals[verdict->straggler];
    buffer_format(
        out, "It arrives last at %s of %s, by %s on average. The others lose %s (%s) to that; %s.",
        number_count(own->times_last).text, number_of(own->matches, "collective").text,
        duration_text(own->late_ns / MAX(own->times_last, 1)).text,
        duration_text(verdict->lost_ns).text,
        number_percent((double)verdict->lost_ns / (double)MAX(own->span_ns, 1)).text,
        verdict->cause.at);
}
