/* Gives each part of each gap to an account. */
#include "time_budget.h"

/* The longest gaps of a host that is busy launching: anywhere, and inside an operator's range. */
#define SHORT_GAP_NS (200 * MICROSECOND_NS)
#define OPERATOR_GAP_NS (2 * MILLISECOND_NS)

struct explained_gap {
    struct gap gap;
    struct gap_account account;
    struct event range;
    const struct tiny_run *run; /* around it, or NULL */
};

static bool launches_work(struct event range)
{
    struct tally all = tally_all(range.profile);
    return tally_of(&all, range_tree_node_for(range)).operations > 0;
}

static uint32_t name_of(struct event range)
{
    return range.profile ? event_class_of(range)->group : NONE;
}

/* Adds what the host did, for the `ns` that the cost has of the `late_ns` in this gap. */
static void add_host_calls(struct cost *cost, const struct explained_gap *own, int64_t ns,
                           int64_t late_ns)
{
    static const enum reason reasons[] = {REASON_OS_WAIT, REASON_MPI, REASON_SLOW_LAUNCH,
                                          REASON_HOST_CODE};
    if (!cost)
        return;
    for (size_t i = 0; i < LENGTH(reasons); i++) {
        const struct gap_part *part = &own->account.parts[reasons[i]];
        int64_t held_ns = reasons[i] == REASON_HOST_CODE ? part->call_ns : part->ns;
        if (!part->call.profile)
            continue;
        cost->blocked.ns += number_rounded((double)held_ns * (double)ns / (double)late_ns);
        if (part->call_ns > cost->blocked.call_ns) {
            cost->blocked.call = part->call;
            cost->blocked.call_ns = part->call_ns;
        }
    }
    cost->off_cpu_ns += number_rounded((double)own->account.parts[REASON_OFF_CPU].ns * (double)ns /
                                       (double)late_ns);
    int64_t gap_ns = span_length(own->gap.whole);
    if (gap_ns <= SHORT_GAP_NS ||
        (gap_ns <= OPERATOR_GAP_NS && event_range_role(own->range) == RANGE_OPERATOR))
        cost->in_launching_ns += ns;
    if (own->account.drained_by.profile) {
        cost->drained_by = own->account.drained_by;
        cost->drained++;
    }
}

/*
 * Time in which the host was simply late. After a sync, as much of it as the host had spent waiting
 * is the sync's fault, unless the host was in a stage of its own, such as a data loader.
 */
static void book_lateness(struct gpu_budgets *gpu, const struct explained_gap *own, int64_t late_ns)
{
    struct event drained_by = own->account.drained_by;
    struct event range = own->range;
    struct span span = own->gap.span;
    int64_t ns = late_ns;
    if (drained_by.profile && (!range.profile || launches_work(range))) {
        int64_t hidden_ns = MIN(ns, own->gap.whole.start_ns - event_span(drained_by).start_ns);
        book(gpu, ACCOUNT_SYNC, name_of(range_tree_users_range(drained_by)), span, hidden_ns,
             drained_by);
        ns -= hidden_ns;
    }
    int64_t in_range_ns = range.profile ? MIN(ns, span_overlap(event_span(range), span)) : 0;
    add_host_calls(book(gpu, ACCOUNT_HOST_RANGE, name_of(range), span, in_range_ns, range), own,
                   in_range_ns, late_ns);
    add_host_calls(book(gpu, ACCOUNT_HOST, 0, span, ns - in_range_ns, NO_EVENT), own,
                   ns - in_range_ns, late_ns);
}

static void book_gap(struct gpu_budgets *gpu, const struct explained_gap *own)
{
    /* ACCOUNT_HOST_RANGE, which is 0, stands for lateness. */
    static const enum account accounts[REASONS] = {
        [REASON_SYNC] = ACCOUNT_SYNC,
        [REASON_PAGEABLE_COPY] = ACCOUNT_PAGEABLE,
        [REASON_BLOCKING_COPY] = ACCOUNT_BLOCKING_COPY,
        [REASON_ALLOCATION] = ACCOUNT_ALLOCATION,
        [REASON_LOADING] = ACCOUNT_LOADING,
        [REASON_NO_CORE] = ACCOUNT_NO_CORE,
        [REASON_GIL] = ACCOUNT_GIL,
        [REASON_STREAM] = ACCOUNT_UNEXPLAINED,
        [REASON_GRAPH] = ACCOUNT_GRAPH_GAPS,
        [REASON_MIGRATION] = ACCOUNT_MIGRATION,
        [REASON_PROFILER] = ACCOUNT_PROFILER,
        [REASON_UNRECORDED] = ACCOUNT_UNRECORDED,
        [REASON_UNKNOWN] = ACCOUNT_UNEXPLAINED,
    };
    const struct gap *gap = &own->gap;
    struct event launch = gap_launch(gap);
    bool was_queued = launch.profile && event_span(launch).end_ns <= gap->whole.start_ns;
    int64_t late_ns = 0;
    for (enum reason reason = 0; reason < REASONS; reason++) {
        const struct gap_part *part = &own->account.parts[reason];
        if (!part->ns || !accounts[reason]) {
            late_ns += part->ns;
            continue;
        }
        book(gpu, accounts[reason],
             reason == REASON_SYNC ? name_of(range_tree_users_range(part->call)) : 0, gap->span,
             part->ns, part->call);
    }
    if (own->run && !own->account.drained_by.profile)
        book(gpu, ACCOUNT_TINY_KERNELS, 0, gap->span, late_ns, own->run->first);
    else if (late_ns && !was_queued) /* the latency of queued work is not the host's fault */
        book_lateness(gpu, own, late_ns);
}

void book_gaps(struct gpu_budgets *gpu, struct time_budget *budget)
{
    const vec_tiny_runs *runs = &budget->runs;
    size_t run = 0;
    struct explainer explainer = explainer_new(gpu->on.subset->profile);
    vec_each (span, &budget->spans) {
        struct gap_walk walk = gap_walk_begin(explainer.profile, gpu->on.gpu, *span);
        for (struct explained_gap own;
             gap_filter_next(&budget->diagnosis->filter, &explainer, &walk, &own.gap);) {
            while (run < runs->count && runs->at[run].span.end_ns < own.gap.span.end_ns)
                run++;
            bool is_in_run =
                run < runs->count && runs->at[run].span.start_ns <= own.gap.span.start_ns;
            own.run = is_in_run ? &runs->at[run] : NULL;
            own.range = gap_range(&explainer, &own.gap);
            gap_explain(&explainer, &own.gap, &own.account);
            idleness_add(&budget->idleness, &own.gap, &own.account, own.range);
            book_gap(gpu, &own);
        }
    }
    idleness_finish(&budget->idleness);
    explainer_free(&explainer);
}
