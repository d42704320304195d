#include "analysis/contents.h"
#include "reports.h"

enum { BY_STEP, BY_KIND };

static const struct column step_columns[] = {
    {"index", "index", VALUE_ID, false},
    {"name", "name", VALUE_TEXT, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"duration_ns", "length", VALUE_DURATION, false},
    {"period_ns", "period", VALUE_DURATION, false},
    {"gpu_busy_ns", "GPU busy", VALUE_DURATION, false},
    {"kernels", "kernels", VALUE_COUNT, false},
    {.key = "outlier", .type = VALUE_FLAG},
    {.key = "status", .type = VALUE_TEXT},
    {"remark", "remark", VALUE_TEXT, false},
    {"kind", "kind", VALUE_TEXT, false},
    {"latency_ns", "latency", VALUE_DURATION, false},
    {.key = "iteration", .type = VALUE_TEXT},
    {.key = "slowness_rank", .type = VALUE_COUNT},
    {.key = "window_start_ns", .type = VALUE_TIME},
    {.key = "window_end_ns", .type = VALUE_TIME},
};

static const struct column kind_columns[] = {
    {"kind", "kind", VALUE_TEXT, false},
    {"count", "steps", VALUE_COUNT, false},
    {"steady", "steady", VALUE_COUNT, false},
    {"period_p50_ns", "period p50", VALUE_DURATION, false},
    {"period_p90_ns", "p90", VALUE_DURATION, false},
    {"period_p99_ns", "p99", VALUE_DURATION, false},
    {"latency_p50_ns", "latency p50", VALUE_DURATION, false},
    {"latency_p90_ns", "p90", VALUE_DURATION, false},
    {"latency_p99_ns", "p99", VALUE_DURATION, false},
    {"outliers", "outliers", VALUE_COUNT, false},
};

static void add_step(struct result *result, const struct request *request, uint32_t index,
                     uint32_t rank)
{
    const struct iterations *iterations = request->iterations;
    const struct iteration *step = &iterations->all.at[index];
    const struct step_kind *kind = iteration_kind(iterations, index);
    struct event event = iteration_event(iterations, index);
    struct contents contents = contents_of_iteration(iterations, index, &request->selection);
    struct span window = iterations_window(iterations, (struct index_range){index, 1});
    struct short_text key = iteration_key(iterations, index);
    struct buffer name = {0};
    struct buffer remark = {0};
    iteration_add_name(&name, iterations, index);
    if (step->outlier)
        buffer_format(&remark, "slow: %.1f× median",
                      (double)iteration_time_ns(step) / (double)MAX(kind->median_period_ns, 1));
    else if (step->status != ITERATION_STEADY)
        buffer_add(&remark, iteration_status_key(step->status));
    else if (iterations->by_slowness.count > 1 && rank == 1)
        buffer_add(&remark, "slowest");
    const struct value row[LENGTH(step_columns)] = {
        value_of_step(&iterations->names, index),
        value_of_text(name.at),
        value_of(step->span.start_ns),
        value_of(span_length(step->span)),
        value_if(step->period_ns >= 0, step->period_ns),
        value_if(contents.is_traced, contents.busy_ns),
        value_if(contents.is_traced, contents.kernels),
        value_of(step->outlier),
        value_of_text(iteration_status_key(step->status)),
        value_of_text(buffer_text(&remark)),
        value_of_text(kind->name),
        value_if(iteration_latency_ns(step) >= 0, iteration_latency_ns(step)),
        value_of_text(key.text),
        value_if(rank, rank),
        value_of(window.start_ns),
        value_of(window.end_ns),
    };
    result_add_row(result, row,
                   &(struct place){event.profile->file_index, event.id, step->span, NONE});
    buffer_free(&name);
    buffer_free(&remark);
}

static void add_steps(struct result *result, const struct request *request)
{
    const struct iterations *iterations = request->iterations;
    uint32_t *ranks = memory_zeroed(iterations->all.count, sizeof *ranks);
    for (uint32_t i = 0; i < iterations->by_slowness.count; i++)
        ranks[iterations->by_slowness.at[i]] = i + 1;
    result_set_columns(result, step_columns, LENGTH(step_columns));
    if (iterations->kinds.count < 2)
        result_hide_column(result, "kind");
    for (uint32_t i = 0; i < iterations->all.count; i++)
        if (iteration_in_scope(iterations, i, &request->scope) && result_wants_row(result))
            add_step(result, request, i, ranks[i]);
    free(ranks);
}

/* Of the steps in scope that are of one kind. */
struct step_counts {
    int64_t all;
    int64_t steady;
    int64_t outliers;
};

static struct value value_of_percentile(const struct statistics *times, int64_t percent)
{
    return times->count ? value_of(statistics_percentile(times, percent)) : UNKNOWN;
}

static void add_kinds(struct result *result, const struct request *request, bool as_rows)
{
    const struct iterations *iterations = request->iterations;
    struct step_counts *counts = memory_zeroed(iterations->kinds.count, sizeof *counts);
    struct series periods = {0};
    struct series latencies = {0};
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        const struct iteration *step = &iterations->all.at[i];
        bool is_steady = step->status == ITERATION_STEADY;
        if (!iteration_in_scope(iterations, i, &request->scope))
            continue;
        counts[step->kind].all++;
        counts[step->kind].steady += is_steady;
        counts[step->kind].outliers += step->outlier;
        if (is_steady && step->period_ns >= 0)
            series_add(&periods, step->kind, step->period_ns);
        if (is_steady && iteration_latency_ns(step) >= 0)
            series_add(&latencies, step->kind, iteration_latency_ns(step));
    }
    if (as_rows)
        result_set_columns(result, kind_columns, LENGTH(kind_columns));
    result_add_list(result, "kinds");
    for (uint32_t kind = 0; kind < iterations->kinds.count; kind++) {
        if (!counts[kind].all)
            continue;
        struct statistics period = series_statistics(&periods, kind);
        struct statistics latency = series_statistics(&latencies, kind);
        const struct value row[LENGTH(kind_columns)] = {
            value_of_text(iterations->kinds.at[kind].name),
            value_of(counts[kind].all),
            value_of(counts[kind].steady),
            value_of_median(&period),
            value_of_percentile(&period, 90),
            value_of_percentile(&period, 99),
            value_of_median(&latency),
            value_of_percentile(&latency, 90),
            value_of_percentile(&latency, 99),
            value_of(counts[kind].outliers),
        };
        result_add_item(result, "kinds", kind_columns, row, LENGTH(kind_columns));
        if (as_rows)
            result_add_row(result, row, NULL);
    }
    if (!as_rows && iterations->kinds.count > 1)
        result_note(result, "there are %s of step; --by kind gives the percentiles of each",
                    number_of((int64_t)iterations->kinds.count, "kind").text);
    series_free(&periods);
    series_free(&latencies);
    free(counts);
}

static void add_coverage(struct result *result, const struct iterations *iterations)
{
    static const char *const words[SHARES][2] = {
        [SHARE_START_UP] = {"start_up_ns", "before the first step"},
        [SHARE_STEPS] = {"steps_ns", NULL},
        [SHARE_BETWEEN] = {"between_loops_ns", "between loops"},
        [SHARE_AFTER] = {"after_ns", "after the last step"},
        [SHARE_OTHER_PROCESSES] = {"other_processes_ns", "in processes without steps"},
        [SHARE_NO_LAUNCH] = {"no_launch_ns", "in work without a recorded launch"},
    };
    const int64_t *shares_ns = iterations->shares_ns;
    struct buffer rest = {0};
    int64_t all_ns = 0;
    for (size_t share = 0; share < SHARES; share++)
        all_ns = number_add(all_ns, shares_ns[share]);
    result_add_figure(result, "coverage", NULL, VALUE_SHARE,
                      value_of_share(shares_ns[SHARE_STEPS], all_ns));
    for (size_t share = 0; share < SHARES; share++) {
        result_add_field(result, "gpu_time",
                         (struct column){.key = words[share][0], .type = VALUE_DURATION},
                         value_if(all_ns, shares_ns[share]));
        if (words[share][1] && shares_ns[share] > all_ns / 200)
            buffer_format(&rest, "%s%s %s", rest.count ? ", " : "",
                          number_percent((double)shares_ns[share] / (double)all_ns).text,
                          words[share][1]);
    }
    if (shares_ns[SHARE_STEPS] < all_ns - all_ns / 10)
        result_note(result, "the steps own %s of the GPU time; the rest is %s",
                    number_percent((double)shares_ns[SHARE_STEPS] / (double)all_ns).text,
                    buffer_text(&rest));
    buffer_free(&rest);
}

/* Whether the host is, in most steps, at least half a step ahead of the GPU. */
static bool host_runs_ahead(const struct iterations *iterations)
{
    size_t ahead = 0;
    vec_each (step, &iterations->all)
        ahead += step->period_start_ns - step->span.start_ns > iteration_time_ns(step) / 2;
    return 2 * ahead > iterations->all.count;
}

/* Where quick and slow steps alternate, the median misleads, so a note gives the mean. */
static void mention_bursts(struct result *result, const struct iterations *iterations)
{
    uint32_t launches = iterations->kinds.at[iterations->main_kind].launches;
    int64_t sum_ns = 0;
    int64_t count = 0;
    bool has_bursts = false;
    vec_each (step, &iterations->all) {
        if (iterations->kinds.at[step->kind].launches != launches ||
            step->status != ITERATION_STEADY || step->period_ns < 0)
            continue;
        sum_ns = number_add(sum_ns, step->period_ns);
        count++;
        has_bursts = has_bursts || step->kind != launches;
    }
    if (has_bursts)
        result_note(result, "quick and slow steps follow a fixed cycle; their mean period is %s",
                    duration_text(sum_ns / count).text);
}

static void add_summary(struct result *result, const struct iterations *iterations)
{
    const struct step_kind none = {.median_period_ns = -1, .median_duration_ns = -1};
    const struct step_kind *kind =
        iterations->kinds.count ? &iterations->kinds.at[iterations->main_kind] : &none;
    struct buffer text = {0};
    result_add_figure(result, "method", NULL, VALUE_TEXT,
                      value_of_text(iteration_method_key(iterations->method)));
    result_add_figure(result, "marker", NULL, VALUE_TEXT, value_of_text(iterations->basis));
    result_add_figure(
        result, "median_period_ns", NULL, VALUE_DURATION,
        value_if(iterations_median_ns(iterations) >= 0, iterations_median_ns(iterations)));
    result_add_figure(result, "median_duration_ns", NULL, VALUE_DURATION,
                      value_if(kind->median_duration_ns >= 0, kind->median_duration_ns));
    iterations_describe(&text, iterations);
    result_note(result, "%s", text.at);
    if (iterations->all.count && iterations->remark)
        result_note(result, "%s", iterations->remark);
    if (kind->median_period_ns >= 0) {
        buffer_cut(&text, 0);
        if (iterations->kinds.count > 1)
            buffer_format(&text, " of the kind '%s'", kind->name);
        buffer_format(&text, " is %s", duration_text(kind->median_period_ns).text);
        if (iterations->by_slowness.count > 1) {
            buffer_add(&text, "; the slowest is ");
            iteration_add_label(&text, iterations, iterations->by_slowness.at[0]);
            buffer_add(&text, ", ");
            contents_describe_period(&text, iterations, iterations->by_slowness.at[0]);
        }
        result_note(result, "the median period of %s%s", number_of(kind->steady, "steady one").text,
                    text.at);
        mention_bursts(result, iterations);
    }
    if (iterations->is_threaded)
        result_note(
            result,
            "threads loop side by side, so a period runs to the next iteration of the same thread");
    if (host_runs_ahead(iterations))
        result_note(result, "the host runs ahead of the GPU: start and length are the host's, and "
                            "the period is the GPU's");
    buffer_free(&text);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct iterations *iterations = request_iterations(request, error);
    bool by_kind = request_integer(request, "by", BY_STEP) == BY_KIND;
    if (!iterations)
        return false;
    if (!by_kind)
        add_steps(result, request);
    add_summary(result, iterations);
    add_coverage(result, iterations);
    add_kinds(result, request, by_kind);
    return true;
}

const struct command report_iterations_command =
    REPORT("iterations", "each step's period and GPU work, and which are slow",
           .parameters = REPORT_BY(CHOICES("step", "kind"),
                                   "a row for each step, or percentiles for each kind"),
           .advice = "Use it to find a slow step, and give its iteration to other tools.",
           .shown_to = FRONT_MCP | FRONT_ASK, .run = run);
