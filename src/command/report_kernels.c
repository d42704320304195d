#include "analysis/hardware.h"
#include "reports.h"

enum { BY_NAME, BY_CONFIG, BY_LAUNCH };

#define CONFIG_COLUMNS                                                                          \
    {"occupancy", "occupancy", VALUE_SHARE, false},                                             \
        {"occupancy_limiter", "limit", VALUE_TEXT, false}, {"grid", "grid", VALUE_TEXT, false}, \
        {"block", "block", VALUE_TEXT, false}, {"registers", "registers", VALUE_COUNT, false},  \
    {                                                                                           \
        "shared_bytes", "shared", VALUE_BYTES, false                                            \
    }

enum { CONFIG_VALUES = 6 };

static const struct column columns[] = {
    {.key = "name", .type = VALUE_TEXT},        {"short_name", "name", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},     {"total_ns", "total", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},     {"median_ns", "median", VALUE_DURATION, false},
    {NULL, "histogram", VALUE_CHART, false},    {"p95_ns", "p95", VALUE_DURATION, false},
    {"min_ns", "min", VALUE_DURATION, false},   {"max_ns", "max", VALUE_DURATION, false},
    {.key = "mean_ns", .type = VALUE_DURATION}, CONFIG_COLUMNS,
};

static const struct column launch_columns[] = {
    {.key = "name", .type = VALUE_TEXT},
    {"short_name", "name", VALUE_TEXT, false},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"start_ns", "start", VALUE_TIME, false},
    RANK_COLUMN,
    GPU_COLUMN,
    {"stream", "stream", VALUE_ID, false},
    {"nvtx", "in", VALUE_TEXT, false},
    CONFIG_COLUMNS,
};

/* Fills in the last of a row's values, and adds it. Returns whether its occupancy is known. */
static bool finish_row(struct result *result, struct value *row, struct event kernel)
{
    const struct label *label = event_label(kernel);
    struct residency residency = kernel_residency(kernel);
    struct word shapes[2];
    const struct value config[CONFIG_VALUES] = {
        residency.limiter ? value_of_real(residency.share) : UNKNOWN,
        value_of_text(residency.limiter),
        value_of_text(shape_text(&shapes[0], label->kernel.grid)),
        value_of_text(shape_text(&shapes[1], label->kernel.block)),
        value_of_id(label->kernel.registers),
        value_if(label->kernel.static_shared_bytes != NONE &&
                     label->kernel.dynamic_shared_bytes != NONE,
                 (int64_t)label->kernel.static_shared_bytes + label->kernel.dynamic_shared_bytes),
    };
    memcpy(row + result->column_count - CONFIG_VALUES, config, sizeof config);
    report_add_event_row(result, row, kernel);
    return residency.limiter != NULL;
}

static void add_name_and_config(struct buffer *key, struct event kernel)
{
    event_add_full_name(key, kernel);
    buffer_add_bytes(key, "", 1);
    buffer_add_bytes(key, (const char *)&event_label(kernel)->kernel,
                     sizeof event_label(kernel)->kernel);
}

static bool add_groups(struct result *result, const struct request *request, bool by_config)
{
    struct grouping grouping = {0};
    struct buffer histogram = {0};
    bool has_limits = false;
    grouping_add_kinds(&grouping, &request->selection, KIND(EVENT_KERNEL),
                       by_config ? add_name_and_config : event_add_full_name, MEASURE_TIME);
    vec_keyed order = grouping_by_total(&grouping);
    int64_t total_ns = grouping_total(&grouping);
    report_begin(result, request, columns);
    vec_each (each, &order) {
        const struct group *group = &grouping.groups.at[each->item];
        if (!result_wants_row(result))
            continue;
        struct statistics times = series_statistics(&grouping.values, each->item);
        struct value row[LENGTH(columns)] = {
            value_of_text(intern_key(&grouping.keys, each->item)),
            value_of_text(event_name(group->largest)),
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->total, total_ns),
            value_of_median(&times),
            value_of_histogram(&histogram, &times),
            value_of(times.p95),
            value_of(times.least),
            value_of(times.most),
            value_of(number_rounded(times.mean)),
        };
        has_limits |= finish_row(result, row, group->largest);
    }
    if (order.count)
        result_note(result,
                    "a share is of %s, the sum of these kernels over all GPUs and streams%s",
                    duration_text(total_ns).text,
                    by_config ? "" : "; the configuration is the longest launch's");
    vec_free(&order);
    buffer_free(&histogram);
    grouping_free(&grouping);
    return has_limits;
}

static bool add_launches(struct result *result, const struct request *request)
{
    VEC(struct event) kernels = {0};
    vec_keyed order = {0};
    struct buffer path = {0};
    bool has_limits = false;
    vec_each (subset, &request->selection.subsets) {
        struct run work = profile_role_events(subset->profile, ROLE_WORK);
        subset_each (id, subset, work) {
            struct event kernel = {subset->profile, id};
            if (event_kind(kernel) != EVENT_KERNEL)
                continue;
            vec_push(&order,
                     (struct keyed){-span_length(event_span(kernel)), (uint32_t)kernels.count});
            vec_push(&kernels, kernel);
        }
    }
    sort_keyed(order.at, order.count);
    report_begin(result, request, launch_columns);
    vec_each (each, &order) {
        struct event kernel = kernels.at[each->item];
        if (!result_wants_row(result))
            continue;
        struct value row[LENGTH(launch_columns)] = {
            value_of_text(profile_string(kernel.profile, event_label(kernel)->full_name)),
            value_of_text(event_name(kernel)),
            value_of(-each->key),
            value_of(event_span(kernel).start_ns),
            value_of(kernel.profile->number),
            value_of_gpu_of(kernel),
            value_of(event_stream(kernel)->id),
            value_of_path(&path, kernel),
        };
        has_limits |= finish_row(result, row, kernel);
    }
    vec_free(&kernels);
    vec_free(&order);
    buffer_free(&path);
    return has_limits;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    int64_t by = request_integer(request, "by", BY_NAME);
    bool has_limits = by == BY_LAUNCH ? add_launches(result, request)
                                      : add_groups(result, request, by == BY_CONFIG);
    if (result->row_count)
        result_note(result,
                    has_limits
                        ? "occupancy is the theoretical one, and not a measurement"
                        : "occupancy is unknown: the export does not have this GPU's limits");
    report_explain_no_rows(result, request, KIND(EVENT_KERNEL));
    return true;
}

const struct command report_kernels_command = REPORT(
    "kernels", "time by kernel, its spread and its occupancy",
    .parameters = REPORT_BY("name|config|launch",
                            "a row for each name, each of its configurations, or each launch"),
    .run = run);
