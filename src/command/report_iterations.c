#include "analysis/contents.h"
#include "reports.h"

static const struct column columns[] = {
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
};

static const char *const statuses[] = {[ITERATION_STEADY] = "steady",
                                       [ITERATION_WARM_UP] = "warm-up",
                                       [ITERATION_CUT_OFF] = "cut-off"};

static bool is_in_scope(const struct scope *scope, const struct iteration *iteration,
                        uint32_t index)
{
    struct span whole = {
        iteration->span.start_ns,
        MAX(iteration->span.end_ns, iteration->span.start_ns + iteration->period_ns)};
    return (!scope->picked.count || index - scope->picked.first < scope->picked.count) &&
           (!scope->trimmed || span_touches(whole, scope->window));
}

static void add_row(struct result *result, const struct request *request,
                    const struct iterations *iterations, uint32_t index)
{
    const struct iteration *iteration = &iterations->all.at[index];
    struct event event = iteration_event(iterations, index);
    struct contents contents = contents_of_iteration(iterations, index, &request->selection);
    struct buffer name = {0};
    struct buffer remark = {0};
    iteration_add_name(&name, iterations, index);
    if (iteration->outlier)
        buffer_format(&remark, "slow: %.1f× median",
                      (double)iteration_pace_ns(iteration) /
                          (double)MAX(iterations->median_period_ns, 1));
    else if (iteration->status != ITERATION_STEADY)
        buffer_add(&remark, statuses[iteration->status]);
    else if (iterations->by_pace.count > 1 && iterations->by_pace.at[0] == index)
        buffer_add(&remark, "slowest");
    const struct value row[LENGTH(columns)] = {
        value_of(index),
        value_of_text(name.at),
        value_of(iteration->span.start_ns),
        value_of(span_length(iteration->span)),
        value_if(iteration->period_ns >= 0, iteration->period_ns),
        value_if(contents.is_traced, contents.busy_ns),
        value_if(contents.is_traced, contents.kernels),
        value_of(iteration->outlier),
        value_of_text(statuses[iteration->status]),
        value_of_text(buffer_text(&remark)),
    };
    result_add_row(result, row,
                   &(struct place){event.profile->rank, event.id, iteration->span, NONE});
    buffer_free(&name);
    buffer_free(&remark);
}

static void add_summary(struct result *result, const struct iterations *iterations,
                        const struct trace *trace)
{
    static const char *const methods[] = {[METHOD_NUMBERED] = "numbered_nvtx",
                                          [METHOD_REPEATING] = "repeating_nvtx",
                                          [METHOD_KERNELS] = "kernel_sequence",
                                          [METHOD_MARKER] = "marker"};
    const struct {
        const char *key;
        int64_t ns;
    } medians[] = {{"median_period_ns", iterations->median_period_ns},
                   {"median_duration_ns", iterations->median_duration_ns}};
    result_add_figure(result, "method", NULL, VALUE_TEXT,
                      value_of_text(methods[iterations->method]));
    result_add_figure(result, "marker", NULL, VALUE_TEXT, value_of_text(iterations->basis));
    for (size_t i = 0; i < LENGTH(medians); i++)
        result_add_figure(result, medians[i].key, NULL, VALUE_DURATION,
                          value_if(medians[i].ns >= 0, medians[i].ns));

    struct buffer text = {0};
    iterations_describe(&text, iterations, trace);
    result_note(result, "%s", text.at);
    if (iterations->median_period_ns >= 0 && iterations->by_pace.count) {
        buffer_cut(&text, 0);
        iteration_add_name(&text, iterations, iterations->by_pace.at[0]);
        buffer_format(&text, " (index %u), ", iterations->by_pace.at[0]);
        contents_describe_pace(&text, iterations, iterations->by_pace.at[0]);
        result_note(result, "the median period of %s is %s; the slowest is %s",
                    number_of((int64_t)iterations->by_pace.count, "steady one").text,
                    duration_text(iterations->median_period_ns).text, text.at);
    }
    if (iterations->is_threaded)
        result_note(
            result,
            "threads loop side by side, so a period runs to the next iteration of the same thread");
    buffer_free(&text);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct iterations *iterations = request_iterations(request, error);
    if (!iterations)
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    for (uint32_t i = 0; i < iterations->all.count; i++)
        if (is_in_scope(&request->scope, &iterations->all.at[i], i) && result_wants_row(result))
            add_row(result, request, iterations, i);
    add_summary(result, iterations, request->trace);
    return true;
}

const struct command report_iterations_command =
    REPORT("iterations", "each step's period and GPU work, and which are slow", .run = run);
