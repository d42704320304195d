#include "time_budget.h"

#include "base/sort.h"

struct cost *book(struct gpu_budgets *gpu, enum account account, uint32_t subject, struct span span,
                  int64_t ns, struct event event)
{
    if (ns <= 0)
        return NULL;
    const struct period *period = phases_at(&gpu->phases, span);
    struct time_budget *budget = &gpu->in[period->phase];
    const uint32_t key[] = {account, subject};
    struct cost *cost = map_at(&budget->costs, key, sizeof key, (struct cost){.account = account});
    cost->ns += ns;
    cost->count++;
    if (period->phase == budget->diagnosis->main_phase &&
        span_touches(span, budget->diagnosis->sampled))
        vec_push(&budget->bookings,
                 (struct booking){span, ns, event, budget->costs.id, period->step});
    if (event.profile && event.profile->series.count && event_is_gpu_work(event) &&
        span_contains(span, event_span(event)))
        vec_push(&budget->sampled_work, (struct sampled_work){event.id, account});
    if (period->step != NONE && budget->diagnosis->input.iterations->all.at[period->step].outlier)
        cost->in_outliers_ns += ns;
    if (ns > cost->worst_ns) {
        cost->worst = span;
        cost->worst_ns = ns;
        cost->event = event;
    }
    return cost;
}

static void book_exposed(void *context, struct event work, int64_t exposed_ns)
{
    const struct event_class *event_class = event_class_of(work);
    enum account account = ACCOUNT_COPIES;
    if (event_class->kind == EVENT_MEMSET)
        return;
    if (event_class->activity == ACTIVITY_NCCL)
        account = ACCOUNT_NCCL;
    else if (event_is_migration(work))
        account = ACCOUNT_MIGRATION;
    else if (class_is_pageable(event_class))
        account = ACCOUNT_PAGEABLE;
    book(context, account, event_class->kind == EVENT_COPY ? event_class->memory.direction : 0,
         event_span(work), exposed_ns, work);
}

static void add_tiny_runs(struct gpu_budgets *gpu)
{
    const struct profile *profile = gpu->on.subset->profile;
    struct index_range streams = profile->gpus.at[gpu->on.gpu].streams;
    vec_tiny_runs runs = {0};
    for (uint32_t i = 0; i < streams.count; i++)
        launches_add_runs(&runs, gpu->on.subset, &profile->streams.at[streams.first + i]);
    vec_sort_by(run, &runs, run->span.start_ns);
    for (enum phase phase = 0; phase < PHASES; phase++)
        vec_each (run, &runs)
            if (span_overlap(run->span, gpu->in[phase].stretch))
                vec_push(&gpu->in[phase].runs, *run);
    vec_free(&runs);
}

static void add_parts(struct breakdown *sum, struct breakdown part)
{
    sum->span_ns += part.span_ns;
    sum->busy_ns += part.busy_ns;
    sum->compute_ns += part.compute_ns;
    sum->nccl_ns += part.nccl_ns;
    sum->copy_ns += part.copy_ns;
    sum->exposed_nccl_ns += part.exposed_nccl_ns;
    sum->exposed_copy_ns += part.exposed_copy_ns;
    sum->idle_ns += part.idle_ns;
    sum->left_out_ns += part.left_out_ns;
}

static void add_period(struct time_budget *budget, const struct period *period)
{
    vec_spans *spans = &budget->spans;
    if (spans->count && vec_last(spans)->end_ns == period->span.start_ns)
        vec_last(spans)->end_ns = period->span.end_ns;
    else if (span_length(period->span))
        vec_push(spans, period->span);
    if (period->step != NONE && period->phase == PHASE_STEADY) {
        budget->steps++;
        budget->outliers += budget->diagnosis->input.iterations->all.at[period->step].outlier;
    }
}

void budgets_fill(struct gpu_budgets *gpu, struct diagnosis *diagnosis)
{
    struct gpu_scope on = gpu->on;
    const struct scope *scope = diagnosis->input.scope;
    struct span stretch = span_union(stretch_in_time(on, scope), stretch_in_scope(on, scope));
    struct breakdown all = {0};
    phases_divide(&gpu->phases, on, stretch, diagnosis->input.iterations, &diagnosis->steady);
    for (enum phase phase = 0; phase < PHASES; phase++) {
        struct time_budget *budget = &gpu->in[phase];
        struct breakdown_sweep sweep = {.on = on};
        *budget = (struct time_budget){diagnosis, on, phase, .stretch = SPAN_NONE};
        vec_each (period, &gpu->phases.periods)
            if (period->phase == phase)
                add_period(budget, period);
        vec_each (span, &budget->spans) {
            add_parts(&budget->parts, breakdown_next(&sweep, *span));
            budget->stretch = span_union(budget->stretch, *span);
        }
        breakdown_sweep_free(&sweep);
        budget->idleness.span_ns = budget->parts.span_ns;
        budget->whole_ns = phase == PHASE_STEADY ? budget->parts.span_ns : span_length(stretch);
        add_parts(&all, budget->parts);
    }
    add_tiny_runs(gpu);
    if (all.exposed_nccl_ns)
        breakdown_each_exposed(on, ACTIVITY_NCCL, book_exposed, gpu);
    if (all.exposed_copy_ns)
        breakdown_each_exposed(on, ACTIVITY_COPY, book_exposed, gpu);
    book_kernels(gpu, &gpu->in[diagnosis->main_phase]);
    for (enum phase phase = 0; phase < PHASES; phase++)
        book_gaps(gpu, &gpu->in[phase]);
}

void budgets_free(struct gpu_budgets *gpu)
{
    for (struct time_budget *budget = gpu->in; budget < gpu->in + PHASES; budget++) {
        idleness_free(&budget->idleness);
        vec_free(&budget->spans);
        vec_free(&budget->runs);
        vec_free(&budget->bookings);
        vec_free(&budget->sampled_work);
        map_free(&budget->costs);
    }
    vec_free(&gpu->phases.periods);
}

void cost_merge(struct cost *sum, const struct cost *part)
{
    struct cost merged = part->ns > sum->largest_ns ? *part : *sum;
    merged.ns = sum->ns + part->ns;
    merged.blocked = part->blocked.call_ns > sum->blocked.call_ns ? part->blocked : sum->blocked;
    merged.blocked.ns = sum->blocked.ns + part->blocked.ns;
    merged.in_launching_ns = sum->in_launching_ns + part->in_launching_ns;
    merged.off_cpu_ns = sum->off_cpu_ns + part->off_cpu_ns;
    merged.drained = sum->drained + part->drained;
    merged.drained_by = part->drained > sum->drained ? part->drained_by : sum->drained_by;
    merged.in_outliers_ns = sum->in_outliers_ns + part->in_outliers_ns;
    merged.count = sum->count + part->count;
    merged.largest_ns = MAX(sum->largest_ns, part->ns);
    *sum = merged;
}

struct cost budget_take(struct time_budget *budget, enum account account)
{
    struct cost sum = {.account = account};
    vec_each (cost, &budget->costs) {
        if (cost->account == account && !cost->is_taken) {
            cost_merge(&sum, cost);
            cost->is_taken = true;
        }
    }
    return sum;
}

void budget_draw(struct cost *sum, struct time_budget *budget, enum account account, int64_t ns)
{
    vec_each (cost, &budget->costs) {
        if (cost->account != account || sum->ns >= ns || !cost->ns)
            continue;
        struct cost part = *cost;
        part.ns = MIN(cost->ns, ns - sum->ns);
        double share = (double)part.ns / (double)cost->ns;
        part.in_outliers_ns = number_rounded((double)cost->in_outliers_ns * share);
        part.in_launching_ns = number_rounded((double)cost->in_launching_ns * share);
        part.blocked.ns = number_rounded((double)cost->blocked.ns * share);
        part.off_cpu_ns = number_rounded((double)cost->off_cpu_ns * share);
        cost->ns -= part.ns;
        cost->off_cpu_ns -= part.off_cpu_ns;
        cost->in_outliers_ns -= part.in_outliers_ns;
        cost->in_launching_ns -= part.in_launching_ns;
        cost->blocked.ns -= part.blocked.ns;
        cost_merge(sum, &part);
    }
}
