#include "ledger.h"

#include "trace/merge.h"

struct booking {
    struct ledger *ledger;
    const struct iterations *iterations;
    const struct scope *scope;
    struct interner keys;
    vec_spans stretches; /* of all steps */
    uint32_t iteration;  /* where the last entry fell */
    size_t run;          /* the first that is not over */
};

static const struct iteration *step_at(struct booking *booking, int64_t time_ns)
{
    const struct span *stretches = booking->stretches.at;
    size_t count = booking->stretches.count;
    if (!count || time_ns < stretches[0].start_ns || time_ns >= stretches[count - 1].end_ns)
        return NULL;
    while (time_ns < stretches[booking->iteration].start_ns)
        booking->iteration--;
    while (time_ns >= stretches[booking->iteration].end_ns)
        booking->iteration++;
    if (time_ns < stretches[booking->iteration].start_ns)
        return NULL;
    return iteration_counts(booking->iterations, booking->iteration, booking->scope)
               ? &booking->iterations->all.at[booking->iteration]
               : NULL;
}

static struct cost *book(struct booking *booking, enum account account, uint32_t subject,
                         struct span span, int64_t ns, struct event event)
{
    struct ledger *ledger = booking->ledger;
    if (ns <= 0)
        return NULL;
    const uint32_t key[] = {account, subject};
    uint32_t id = intern(&booking->keys, key, sizeof key);
    if (id == ledger->costs.count)
        vec_push(&ledger->costs, (struct cost){.account = account});
    struct cost *cost = &ledger->costs.at[id];
    const struct iteration *step = step_at(booking, span.start_ns + span_length(span) / 2);
    cost->ns += ns;
    cost->count++;
    cost->in_steps_ns += step ? ns : 0;
    cost->in_outliers_ns += step && step->outlier ? ns : 0;
    if (ns > cost->worst_ns) {
        cost->worst = span;
        cost->worst_ns = ns;
        cost->event = event;
    }
    return cost;
}

static const struct tiny_run *run_around(struct booking *booking, struct span gap)
{
    const vec_tiny_runs *runs = &booking->ledger->runs;
    while (booking->run < runs->count && runs->at[booking->run].span.end_ns < gap.end_ns)
        booking->run++;
    return booking->run < runs->count && runs->at[booking->run].span.start_ns <= gap.start_ns
               ? &runs->at[booking->run]
               : NULL;
}

static bool launches_work(struct event range)
{
    struct tally all = tally_all(range.profile);
    return tally_of(&all, outline_node_for(range)).operations > 0;
}

static uint32_t name_of(struct event range)
{
    return range.profile ? event_label(range)->group : NONE;
}

/*
 * Time in which the host was simply late. After a sync, as much of it as the host had spent waiting
 * is the sync's fault, unless the host was in a stage of its own, such as a data loader.
 */
static void book_lateness(struct booking *booking, const struct gap *gap, struct event drained_by,
                          struct event range, int64_t ns)
{
    if (drained_by.profile && (!range.profile || launches_work(range))) {
        int64_t hidden_ns = MIN(ns, gap->whole.start_ns - event_span(drained_by).start_ns);
        book(booking, ACCOUNT_SYNC, name_of(outline_users_range(drained_by)), gap->span, hidden_ns,
             drained_by);
        ns -= hidden_ns;
    }
    int64_t in_range_ns = range.profile ? MIN(ns, span_overlap(event_span(range), gap->span)) : 0;
    struct cost *cost =
        book(booking, ACCOUNT_HOST_RANGE, name_of(range), gap->span, in_range_ns, range);
    if (cost && drained_by.profile) {
        cost->drained_by = drained_by;
        cost->drained++;
    }
    book(booking, ACCOUNT_HOST, 0, gap->span, ns - in_range_ns, NO_EVENT);
}

static void book_gap(struct booking *booking, const struct gap *gap,
                     const struct gap_account *account, struct event range)
{
    /* ACCOUNT_HOST_RANGE, which is 0, stands for lateness. */
    static const enum account accounts[REASONS] = {
        [REASON_SYNC] = ACCOUNT_SYNC,
        [REASON_PAGEABLE_COPY] = ACCOUNT_PAGEABLE,
        [REASON_BLOCKING_COPY] = ACCOUNT_BLOCKING_COPY,
        [REASON_ALLOCATION] = ACCOUNT_ALLOCATION,
        [REASON_LOADING] = ACCOUNT_LOADING,
        [REASON_STREAM] = ACCOUNT_UNEXPLAINED,
        [REASON_PROFILER] = ACCOUNT_PROFILER,
        [REASON_UNKNOWN] = ACCOUNT_UNEXPLAINED,
    };
    struct event launch = gap_launch(gap);
    bool was_queued = launch.profile && event_span(launch).end_ns <= gap->whole.start_ns;
    const struct tiny_run *run = run_around(booking, gap->span);
    int64_t late_ns = 0;
    for (enum reason reason = 0; reason < REASONS; reason++) {
        const struct gap_part *part = &account->parts[reason];
        if (!part->ns)
            continue;
        bool is_start_up = reason == REASON_ALLOCATION && booking->ledger->steps &&
                           !step_at(booking, gap->span.end_ns - 1);
        if (!accounts[reason] || is_start_up)
            late_ns += part->ns;
        else
            book(booking, accounts[reason],
                 reason == REASON_SYNC ? name_of(outline_users_range(part->call)) : 0, gap->span,
                 part->ns, part->call);
    }
    if (run && !account->drained_by.profile)
        book(booking, ACCOUNT_TINY_KERNELS, 0, gap->span, late_ns, run->first);
    else if (was_queued)
        book(booking, ACCOUNT_LATENCY, 0, gap->span, late_ns, NO_EVENT);
    else
        book_lateness(booking, gap, account->drained_by, range, late_ns);
}

static void book_gaps(struct booking *booking, const struct gap_filter *filter)
{
    struct ledger *ledger = booking->ledger;
    struct gap_walk walk =
        gap_walk_begin(ledger->on.subset->profile, ledger->on.gpu, ledger->stretch);
    struct explainer explainer;
    explainer_init(&explainer, walk.profile);
    for (struct gap gap; gap_filter_next(filter, &explainer, &walk, &gap);) {
        struct gap_account account;
        struct event range = gap_range(&explainer, &gap);
        gap_explain(&explainer, &gap, &account);
        idleness_add(&ledger->idleness, &gap, &account, range);
        book_gap(booking, &gap, &account, range);
    }
    idleness_finish(&ledger->idleness);
    explainer_free(&explainer);
}

static void book_exposed(void *context, struct event work, int64_t exposed_ns)
{
    const struct label *label = event_label(work);
    if (label->kind == EVENT_MEMSET)
        return;
    enum account account = label->activity == ACTIVITY_NCCL ? ACCOUNT_NCCL
                           : label_is_pageable(label)       ? ACCOUNT_PAGEABLE
                                                            : ACCOUNT_COPIES;
    book(context, account, account == ACCOUNT_COPIES ? label->memory.direction : 0,
         event_span(work), exposed_ns, work);
}

/* A moment that two kernels share is the earlier one's. */
static void book_kernels(struct booking *booking)
{
    struct gpu_scope on = booking->ledger->on;
    const struct profile *profile = on.subset->profile;
    struct coverage covered = {0};
    struct merge merge = {0};
    merge_add_tracks(&merge, profile, profile_gpu_tracks(profile, on.gpu), on.subset->window,
                     on.subset->events.kept.at);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event work = {profile, id};
        if (event_kind(work) == EVENT_KERNEL && event_label(work)->activity == ACTIVITY_COMPUTE)
            book(booking, ACCOUNT_KERNEL, event_label(work)->full_name, event_span(work),
                 span_overlap(coverage_add(&covered, event_span(work)), on.subset->window), work);
    }
    merge_free(&merge);
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct tiny_run *)a)->span.start_ns,
                   ((const struct tiny_run *)b)->span.start_ns);
}

void ledger_fill(struct ledger *ledger, struct gpu_scope on, const struct gap_filter *filter,
                 const struct iterations *iterations)
{
    const struct profile *profile = on.subset->profile;
    struct run streams = profile->gpus.at[on.gpu].streams;
    struct run all = {0, (uint32_t)iterations->all.count};
    struct booking booking = {ledger, iterations, filter->scope,
                              .stretches = stretches_of_steps(iterations, all, profile, on.gpu)};
    *ledger = (struct ledger){.on = on,
                              .stretch = span_union(stretch_in_time(on, filter->scope),
                                                    stretch_in_scope(on, filter->scope))};
    ledger->parts = breakdown_of(on, ledger->stretch);
    ledger->idleness.span_ns = ledger->parts.span_ns;
    for (uint32_t i = 0; i < all.count; i++) {
        bool counts = iteration_counts(iterations, i, filter->scope);
        ledger->steps += counts;
        ledger->outliers += counts && iterations->all.at[i].outlier;
    }
    for (uint32_t i = 0; i < streams.count; i++)
        launches_add_runs(&ledger->runs, on.subset, &profile->streams.at[streams.first + i]);
    vec_sort(&ledger->runs, by_start);
    book_gaps(&booking, filter);
    if (ledger->parts.exposed_nccl_ns)
        breakdown_each_exposed(on, ACTIVITY_NCCL, book_exposed, &booking);
    if (ledger->parts.exposed_copy_ns)
        breakdown_each_exposed(on, ACTIVITY_COPY, book_exposed, &booking);
    book_kernels(&booking);
    intern_free(&booking.keys);
    vec_free(&booking.stretches);
}

void ledger_free(struct ledger *ledger)
{
    idleness_free(&ledger->idleness);
    vec_free(&ledger->runs);
    vec_free(&ledger->costs);
}

static void cost_merge(struct cost *sum, const struct cost *part, int64_t *largest_ns)
{
    struct cost merged = part->ns > *largest_ns ? *part : *sum;
    merged.ns = sum->ns + part->ns;
    merged.in_steps_ns = sum->in_steps_ns + part->in_steps_ns;
    merged.in_outliers_ns = sum->in_outliers_ns + part->in_outliers_ns;
    merged.count = sum->count + part->count;
    *largest_ns = MAX(*largest_ns, part->ns);
    *sum = merged;
}

struct cost ledger_take(struct ledger *ledger, enum account account)
{
    struct cost sum = {.account = account};
    int64_t largest_ns = 0;
    vec_each (cost, &ledger->costs) {
        if (cost->account == account && !cost->is_taken) {
            cost_merge(&sum, cost, &largest_ns);
            cost->is_taken = true;
        }
    }
    return sum;
}

void ledger_draw(struct cost *sum, struct ledger *ledger, enum account account, int64_t ns,
                 int64_t *largest_ns)
{
    vec_each (cost, &ledger->costs) {
        if (cost->account != account || sum->ns >= ns || !cost->ns)
            continue;
        struct cost part = *cost;
        part.ns = MIN(cost->ns, ns - sum->ns);
        part.in_steps_ns =
            number_rounded((double)cost->in_steps_ns * (double)part.ns / (double)cost->ns);
        part.in_outliers_ns =
            number_rounded((double)cost->in_outliers_ns * (double)part.ns / (double)cost->ns);
        cost->ns -= part.ns;
        cost->in_steps_ns -= part.in_steps_ns;
        cost->in_outliers_ns -= part.in_outliers_ns;
        cost_merge(sum, &part, largest_ns);
    }
}
