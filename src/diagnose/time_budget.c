#include "booking.h"

struct cost *book(struct booking *booking, enum account account, uint32_t subject, struct span span,
                  int64_t ns, struct event event)
{
    if (ns <= 0)
        return NULL;
    const struct period *period = phases_at(&booking->phases, span);
    struct time_budget *budget = booking->budgets[period->phase];
    const uint32_t key[] = {account, subject};
    uint32_t id = intern(&booking->keys[period->phase], key, sizeof key);
    if (id == budget->costs.count)
        vec_push(&budget->costs, (struct cost){.account = account});
    struct cost *cost = &budget->costs.at[id];
    cost->ns += ns;
    cost->count++;
    if (period->step != NONE && booking->source->iterations->all.at[period->step].outlier)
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

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct tiny_run *)a)->span.start_ns,
                   ((const struct tiny_run *)b)->span.start_ns);
}

static void add_tiny_runs(struct booking *booking)
{
    const struct profile *profile = booking->on.subset->profile;
    struct index_range streams = profile->gpus.at[booking->on.gpu].streams;
    vec_tiny_runs runs = {0};
    for (uint32_t i = 0; i < streams.count; i++)
        launches_add_runs(&runs, booking->on.subset, &profile->streams.at[streams.first + i]);
    vec_sort(&runs, by_start);
    for (enum phase phase = 0; phase < PHASES; phase++)
        vec_each (run, &runs)
            if (span_overlap(run->span, booking->budgets[phase]->stretch))
                vec_push(&booking->budgets[phase]->runs, *run);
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

void budgets_fill(struct time_budget *const budgets[PHASES], struct gpu_scope on,
                  const struct budget_source *source)
{
    const struct scope *scope = source->filter->scope;
    struct span stretch = span_union(stretch_in_time(on, scope), stretch_in_scope(on, scope));
    struct booking booking = {.budgets = budgets, .on = on, .source = source};
    struct breakdown all = {0};
    vec_spans spans[PHASES];
    phases_divide(&booking.phases, on, stretch, source->iterations, &source->steady);
    for (enum phase phase = 0; phase < PHASES; phase++) {
        struct time_budget *budget = budgets[phase];
        *budget = (struct time_budget){.on = on, .phase = phase, .stretch = SPAN_NONE};
        spans[phase] = phases_spans(&booking.phases, phase);
        struct breakdown_sweep sweep = {.on = on};
        vec_each (span, &spans[phase]) {
            add_parts(&budget->parts, breakdown_next(&sweep, *span));
            budget->stretch = span_union(budget->stretch, *span);
        }
        breakdown_sweep_free(&sweep);
        budget->idleness.span_ns = budget->parts.span_ns;
        budget->whole_ns = phase == PHASE_STEADY ? budget->parts.span_ns : span_length(stretch);
        add_parts(&all, budget->parts);
    }
    vec_each (period, &booking.phases.periods) {
        if (period->step != NONE && period->phase == PHASE_STEADY) {
            budgets[PHASE_STEADY]->steps++;
            budgets[PHASE_STEADY]->outliers += source->iterations->all.at[period->step].outlier;
        }
    }
    add_tiny_runs(&booking);
    if (all.exposed_nccl_ns)
        breakdown_each_exposed(on, ACTIVITY_NCCL, book_exposed, &booking);
    if (all.exposed_copy_ns)
        breakdown_each_exposed(on, ACTIVITY_COPY, book_exposed, &booking);
    book_kernels(&booking, source->steady.count ? PHASE_STEADY : PHASE_RUN);
    for (enum phase phase = 0; phase < PHASES; phase++) {
        book_gaps(&booking, phase, &spans[phase]);
        vec_free(&spans[phase]);
    }
    for (enum phase phase = 0; phase < PHASES; phase++)
        intern_free(&booking.keys[phase]);
    vec_free(&booking.phases.periods);
}

void budget_free(struct time_budget *budget)
{
    idleness_free(&budget->idleness);
    vec_free(&budget->runs);
    vec_free(&budget->costs);
}

void cost_merge(struct cost *sum, const struct cost *part, int64_t *largest_ns)
{
    struct cost merged = part->ns > *largest_ns ? *part : *sum;
    merged.ns = sum->ns + part->ns;
    merged.blocked = part->blocked.call_ns > sum->blocked.call_ns ? part->blocked : sum->blocked;
    merged.blocked.ns = sum->blocked.ns + part->blocked.ns;
    merged.in_launching_ns = sum->in_launching_ns + part->in_launching_ns;
    merged.drained = sum->drained + part->drained;
    merged.drained_by = part->drained > sum->drained ? part->drained_by : sum->drained_by;
    merged.in_outliers_ns = sum->in_outliers_ns + part->in_outliers_ns;
    merged.count = sum->count + part->count;
    *largest_ns = MAX(*largest_ns, part->ns);
    *sum = merged;
}

struct cost budget_take(struct time_budget *budget, enum account account)
{
    struct cost sum = {.account = account};
    int64_t largest_ns = 0;
    vec_each (cost, &budget->costs) {
        if (cost->account == account && !cost->is_taken) {
            cost_merge(&sum, cost, &largest_ns);
            cost->is_taken = true;
        }
    }
    return sum;
}

void budget_draw(struct cost *sum, struct time_budget *budget, enum account account, int64_t ns,
                 int64_t *largest_ns)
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
        cost->ns -= part.ns;
        cost->in_outliers_ns -= part.in_outliers_ns;
        cost->in_launching_ns -= part.in_launching_ns;
        cost->blocked.ns -= part.blocked.ns;
        cost_merge(sum, &part, largest_ns);
    }
}
