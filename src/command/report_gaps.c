#include "graph/idleness.h"

#include "reports.h"

enum { BY_GAP, BY_CAUSE, BY_RANGE };

static const struct column gap_columns[] = {
    GPU_COLUMNS,
    {"start_ns", "start", VALUE_TIME, false},
    {"duration_ns", "idle", VALUE_DURATION, false},
    {.key = "cause", .type = VALUE_TEXT},
    {.key = "blocked_in", .type = VALUE_TEXT},
    {NULL, "cause", VALUE_TEXT, false},
    {.key = "cause_ns", .type = VALUE_DURATION},
    {.key = "nvtx", .type = VALUE_TEXT},
    {.key = "nvtx_ns", .type = VALUE_DURATION},
    {NULL, "host is in", VALUE_TEXT, false},
    {"call", "call", VALUE_TEXT, false},
    {"next", "ended by", VALUE_TEXT, false},
    {"drained_by", "began in", VALUE_TEXT, false},
};

/* The innermost range is often a library's, so its parent comes with it. */
static void add_inner_names(struct buffer *out, struct event range)
{
    struct event parent = range_tree_users_range(range);
    if (parent.profile) {
        event_add_shown_name(out, parent, false);
        buffer_add(out, " > ");
    }
    event_add_shown_name(out, range, false);
}

static void add_gap(struct result *result, struct explainer *explainer, const struct gap *gap)
{
    struct gap_account account;
    struct buffer path = {0};
    struct buffer inner = {0};
    gap_explain(explainer, gap, &account);
    struct event range = gap_range(explainer, gap);
    int64_t covered_ns = range.profile ? span_overlap(event_span(range), gap->span) : 0;
    if (range.profile) {
        range_tree_add_path_to(&path, range);
        if (covered_ns <= span_length(gap->span) / 2)
            buffer_format(&inner, "for %s: ",
                          number_percent((double)covered_ns / (double)span_length(gap->span)).text);
        add_inner_names(&inner, range);
    }
    const struct reason_words *words = reason_words(account.largest);
    const struct gap_part *part = &account.parts[account.largest];
    const struct value row[LENGTH(gap_columns)] = {
        GPU_VALUES_OF(gap_neighbour(gap)),
        value_of(gap->span.start_ns),
        value_of(span_length(gap->span)),
        value_of_text(words->cause),
        value_of_text(words->blocked_in),
        value_of_text(words->phrase),
        value_of(part->ns),
        value_of_text(buffer_text(&path)),
        value_of(covered_ns),
        value_of_text(buffer_text(&inner)),
        value_of_text(part->call.profile ? event_name(part->call) : ""),
        value_of_text(gap->next.profile ? event_name(gap->next) : NULL),
        value_of_text(account.drained_by.profile ? event_name(account.drained_by) : ""),
    };
    result_add_row(result, row,
                   &(struct place){explainer->profile->file_index, NONE, gap->span,
                                   event_stream(gap_neighbour(gap))->gpu});
    buffer_free(&path);
    buffer_free(&inner);
}

static void add_gaps(struct result *result, const struct request *request, const vec_gpus *gpus,
                     const struct gap_filter *filter)
{
    const struct trace *trace = request->trace;
    struct explainer *explainers = memory_zeroed(trace->profiles.count, sizeof *explainers);
    VEC(struct gap) gaps = {0};
    vec_keyed order = {0};
    for (size_t file = 0; file < trace->profiles.count; file++)
        explainers[file] = explainer_new(trace->profiles.at[file]);
    vec_each (on, gpus) {
        const struct profile *profile = on->subset->profile;
        struct gap_walk walk =
            gap_walk_begin(profile, on->gpu, stretch_in_time(*on, &request->scope));
        for (struct gap gap;
             gap_filter_next(filter, &explainers[profile->file_index], &walk, &gap);) {
            vec_push(&order, (struct keyed){-span_length(gap.span), (uint32_t)gaps.count});
            vec_push(&gaps, gap);
        }
    }
    sort_keyed(order.at, order.count);
    report_begin(result, request, gap_columns);
    vec_each (each, &order)
        if (result_wants_row(result))
            add_gap(result, &explainers[gap_neighbour(&gaps.at[each->item]).profile->file_index],
                    &gaps.at[each->item]);
    for (size_t file = 0; file < trace->profiles.count; file++)
        explainer_free(&explainers[file]);
    free(explainers);
    vec_free(&gaps);
    vec_free(&order);
}

#define TOTAL_COLUMNS                                                                           \
    {"duration_ns", "idle", VALUE_DURATION, false}, {"share", "of idle", VALUE_SHARE, false},   \
        {"gaps", "gaps", VALUE_COUNT, false}, {"largest_ns", "largest", VALUE_DURATION, false}, \
    {                                                                                           \
        "start_ns", "at", VALUE_TIME, false                                                     \
    }
#define TOTAL_VALUES(total, idleness)                                         \
    value_of((total)->ns), value_of_share((total)->ns, (idleness)->whole.ns), \
        value_of((total)->gaps), value_of((total)->largest_ns),               \
        value_of((total)->largest.span.start_ns)

static const struct column cause_columns[] = {
    GPU_COLUMNS,
    {.key = "cause", .type = VALUE_TEXT},
    {.key = "blocked_in", .type = VALUE_TEXT},
    {NULL, "cause", VALUE_TEXT, false},
    TOTAL_COLUMNS,
    {"call", "in call", VALUE_TEXT, false},
};

static void add_causes(struct result *result, struct gpu_scope on, const struct idleness *idleness)
{
    struct keyed order[REASONS];
    for (enum reason reason = 0; reason < REASONS; reason++)
        order[reason] = (struct keyed){-idleness->by_reason[reason].ns, reason};
    sort_keyed(order, REASONS);
    for (size_t i = 0; i < REASONS && order[i].key; i++) {
        const struct idle_total *total = &idleness->by_reason[order[i].item];
        const struct reason_words *words = reason_words((enum reason)order[i].item);
        const struct value row[LENGTH(cause_columns)] = {
            GPU_VALUES(on),
            value_of_text(words->cause),
            value_of_text(words->blocked_in),
            value_of_text(words->phrase),
            TOTAL_VALUES(total, idleness),
            value_of_text(total->event.profile ? event_name(total->event) : ""),
        };
        report_add_gpu_row(result, row, on, total->largest.span);
    }
}

static const struct column range_columns[] = {
    GPU_COLUMNS,
    {"name", "name", VALUE_TEXT, false},
    TOTAL_COLUMNS,
    {"nvtx", "path of the largest", VALUE_TEXT, false},
};

static void add_ranges(struct result *result, struct gpu_scope on, const struct idleness *idleness)
{
    struct buffer path = {0};
    vec_each (total, &idleness->by_range) {
        buffer_cut(&path, 0);
        if (total->event.profile)
            range_tree_add_path_to(&path, total->event);
        const struct value row[LENGTH(range_columns)] = {
            GPU_VALUES(on),
            value_of_text(total->event.profile ? event_merged_name(total->event)
                                               : "(outside any range)"),
            TOTAL_VALUES(total, idleness),
            value_of_text(buffer_text(&path)),
        };
        report_add_gpu_row(result, row, on, total->largest.span);
    }
    buffer_free(&path);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    enum { MOST_DESCRIBED = 8 };
    int64_t by = request_integer(request, "by", BY_GAP);
    struct gap_filter filter;
    if (!gap_filter_init(&filter, request->trace, &request->scope, request->load.threads, error))
        return false;
    const vec_gpus *gpus = &request->selection.gpus;
    if (by == BY_GAP)
        add_gaps(result, request, gpus, &filter);
    else if (by == BY_CAUSE)
        report_begin(result, request, cause_columns);
    else
        report_begin(result, request, range_columns);
    for (size_t i = 0; i < gpus->count && (by != BY_GAP || i < MOST_DESCRIBED); i++) {
        struct gpu_scope on = gpus->at[i];
        struct idleness idleness;
        struct buffer text = {0};
        idleness_of(&idleness, on, &filter);
        if (by != BY_GAP)
            (by == BY_CAUSE ? add_causes : add_ranges)(result, on, &idleness);
        idleness_describe(&text, &idleness, scope_picks_events(&request->scope));
        if (i < MOST_DESCRIBED)
            result_note(result, "%s %s",
                        trace_gpu_name(request->trace, on.subset->profile, on.gpu).text, text.at);
        buffer_free(&text);
        idleness_free(&idleness);
    }
    if (!gpus->count)
        report_explain_no_rows(result, request, GPU_WORK);
    gap_filter_free(&filter);
    return true;
}

const struct command report_gaps_command =
    REPORT("gaps", "why each GPU is idle: by gap, cause or range",
           .parameters = REPORT_BY(CHOICES("gap", "cause", "range"),
                                   "a row for each gap, or totals by cause or by range"),
           .part = PART_SUFFICES, .advice = "Use it for 'why is the GPU idle'.",
           .shown_to = FRONT_MCP, .run = run);
