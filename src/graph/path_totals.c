#include "graph/path_totals.h"

#include "base/sort.h"

static const char *range_name(struct event range, const char *otherwise)
{
    if (!range.profile)
        return otherwise;
    return *event_merged_name(range) ? event_merged_name(range) : "(unnamed)";
}

static const char *work_cause(const struct leg *leg)
{
    const struct event_class *event_class = event_class_of(leg->work);
    if (event_class->activity == ACTIVITY_NCCL)
        return leg->is_matched ? "transfer" : "transfer and waiting for peers";
    if (event_class->activity == ACTIVITY_COPY)
        return event_name(leg->work);
    return work_family_name(class_work_family(event_class));
}

static const char *rank_name(struct path_totals *totals, const struct leg *leg)
{
    if (!leg->profile)
        return "(no rank)";
    uint32_t rank =
        leg->work.profile
            ? event_rank(leg->work)
            : profile_process_rank(leg->profile, leg->profile->threads.at[leg->thread].process);
    char **name = map_at(&totals->rank_names, &rank, sizeof rank, NULL);
    if (!*name)
        *name = memory_text(short_text_of("rank %u", rank).text);
    return *name;
}

static const char *name_of(struct path_totals *totals, const struct leg *leg)
{
    enum reason reason = leg->cause.reason;
    const char *phrase = reason_words(reason)->phrase;
    bool is_late =
        reason == REASON_HOST_CODE || reason == REASON_OS_WAIT || reason == REASON_OFF_CPU;
    switch (totals->grouping) {
    case PATH_BY_CAUSE:
        if (leg->is_running)
            return work_cause(leg);
        return is_late ? range_name(leg->range, phrase) : phrase;
    case PATH_BY_FAMILY:
        return leg->is_running ? work_family_name(class_work_family(event_class_of(leg->work)))
                               : phrase;
    case PATH_BY_RANGE:
        return range_name(leg->range, "(outside any range)");
    case PATH_BY_NAME:
        if (leg->is_running)
            return event_name(leg->work);
        if (leg->thread != NONE && leg->cause.call.profile)
            return event_name(leg->cause.call);
        return is_late ? range_name(leg->range, phrase) : phrase;
    case PATH_BY_RANK:
        break;
    }
    return rank_name(totals, leg);
}

static void add_to(struct path_total *total, int64_t ns, const struct leg *longest)
{
    total->ns = number_add(total->ns, ns);
    if (span_length(longest->span) > span_length(total->longest.span))
        total->longest = *longest;
}

void path_totals_take(void *context, const struct leg *leg)
{
    struct path_totals *totals = context;
    const char *const key[] = {leg_kind(leg), name_of(totals, leg)};
    int64_t ns = span_length(leg->span);
    bool is_in_mpi = leg->cause.reason == REASON_MPI || event_means(leg->range, MEANS_MPI);
    bool is_blocked = is_in_mpi || leg->cause.reason == REASON_OS_WAIT;
    add_to(map_at(&totals->rows, (const void *)key, sizeof key,
                  (struct path_total){.kind = key[0], .name = key[1]}),
           ns, leg);
    totals->ns = number_add(totals->ns, ns);
    totals->inferred_ns += leg->is_inferred ? ns : 0;
    totals->host_ns += leg->thread != NONE ? ns : 0;
    totals->blocked_ns += leg->thread != NONE && is_blocked ? ns : 0;
    totals->mpi_ns += leg->thread != NONE && is_in_mpi ? ns : 0;
    if (leg->is_running && !leg->is_matched && event_class_of(leg->work)->activity == ACTIVITY_NCCL)
        totals->unmatched_ns += ns;
    totals->unexplained_ns += leg->is_unexplained ? ns : 0;
    if (leg->is_unexplained && ns > span_length(totals->unexplained.span))
        totals->unexplained = *leg;
}

/* Names are told apart by their addresses at first, and each file has its own. */
static void join_names(struct path_totals *totals)
{
    __typeof__(totals->rows) joined = {0};
    struct buffer key = {0};
    vec_each (row, &totals->rows) {
        buffer_cut(&key, 0);
        buffer_format(&key, "%s %s", row->kind, row->name);
        add_to(map_at(&joined, key.at, key.count,
                      (struct path_total){.kind = row->kind, .name = row->name}),
               row->ns, &row->longest);
    }
    buffer_free(&key);
    map_free(&totals->rows);
    totals->rows = joined;
}

void path_totals_finish(struct path_totals *totals, int64_t ns)
{
    join_names(totals);
    vec_sort_by(row, &totals->rows, -row->ns);
    if (ns == totals->ns || !totals->rows.count)
        return;
    int64_t given_ns = 0;
    vec_each (row, &totals->rows) {
        row->ns = (int64_t)((double)row->ns / (double)totals->ns * (double)ns);
        given_ns += row->ns;
    }
    totals->rows.at->ns += ns - given_ns;
    while (totals->rows.count && !vec_last(&totals->rows)->ns)
        totals->rows.count--;
}

void path_totals_free(struct path_totals *totals)
{
    vec_each (name, &totals->rank_names)
        free(*name);
    map_free(&totals->rank_names);
    map_free(&totals->rows);
}

void path_totals_add_kinds(struct buffer *out, const struct path_totals *totals)
{
    MAP(struct path_total) kinds = {0};
    int64_t all_ns = 0;
    vec_each (row, &totals->rows) {
        map_at(&kinds, row->kind, strlen(row->kind), (struct path_total){.kind = row->kind})->ns +=
            row->ns;
        all_ns += row->ns;
    }
    vec_sort_by(kind, &kinds, -kind->ns);
    vec_each (kind, &kinds)
        if (kind == kinds.at || kind->ns >= all_ns / 200)
            buffer_format(out, "%s%s %s", kind == kinds.at ? "" : ", ", kind->kind,
                          number_percent((double)kind->ns / (double)MAX(all_ns, 1)).text);
    map_free(&kinds);
}
