#include "analysis/exclusive.h"
#include "analysis/hardware.h"
#include "reports.h"
#include "trace/kernel_names.h"

enum { BY_NAME, BY_CONFIG, BY_LAUNCH, BY_FAMILY, BY_FUNCTION };

/* clang-format off */
#define KERNEL_COLUMNS \
    {"occupancy", "occupancy", VALUE_SHARE, false}, \
    {"occupancy_limiter", "limit", VALUE_TEXT, false}, \
    {"grid", "grid", VALUE_TEXT, false}, \
    {"block", "block", VALUE_TEXT, false}, \
    {"registers", "regs", VALUE_COUNT, false}, \
    {"shared_bytes", "shared", VALUE_BYTES, false}, \
    {"family", "family", VALUE_TEXT, false}, \
    {.key = "tensor_cores", .type = VALUE_FLAG}, \
    {.key = "exclusive_ns", .type = VALUE_DURATION}
/* clang-format on */

enum { KERNEL_VALUES = 9 };

static const struct column columns[] = {
    {.key = "name", .type = VALUE_TEXT},        {"short_name", "name", VALUE_TEXT, false},
    {"count", "count", VALUE_COUNT, false},     {"total_ns", "total", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},     {"median_ns", "median", VALUE_DURATION, false},
    {NULL, "histogram", VALUE_CHART, false},    {"p95_ns", "p95", VALUE_DURATION, false},
    {.key = "min_ns", .type = VALUE_DURATION},  {"max_ns", "max", VALUE_DURATION, false},
    {.key = "mean_ns", .type = VALUE_DURATION}, KERNEL_COLUMNS,
};

static const struct column launch_columns[] = {
    {.key = "name", .type = VALUE_TEXT},
    {"short_name", "name", VALUE_TEXT, false},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"start_ns", "start", VALUE_TIME, false},
    GPU_COLUMNS,
    {"stream", "stream", VALUE_ID, false},
    {"nvtx", "in", VALUE_TEXT, false},
    KERNEL_COLUMNS,
};

static const struct column family_columns[] = {
    {"name", "family", VALUE_TEXT, false},           {"count", "count", VALUE_COUNT, false},
    {"total_ns", "total", VALUE_DURATION, false},    {"share", "share", VALUE_SHARE, false},
    {"median_ns", "median", VALUE_DURATION, false},  {"max_ns", "max", VALUE_DURATION, false},
    {"longest", "longest", VALUE_TEXT, false},       {.key = "family", .type = VALUE_TEXT},
    {.key = "exclusive_ns", .type = VALUE_DURATION},
};

/* Fills in the last of a row's values, and adds it. Returns whether its occupancy is known. */
static bool finish_row(struct result *result, struct value *row, struct event kernel,
                       int64_t exclusive_ns)
{
    const struct event_class *event_class = event_class_of(kernel);
    struct occupancy occupancy = kernel_occupancy(kernel);
    struct short_text shapes[2];
    const struct value config[KERNEL_VALUES] = {
        occupancy.limiter ? value_of_real(occupancy.share) : UNKNOWN,
        value_of_text(occupancy.limiter),
        value_of_text(shape_text(&shapes[0], event_class->kernel.grid)),
        value_of_text(shape_text(&shapes[1], event_class->kernel.block)),
        value_of_id(event_class->kernel.registers),
        value_if(kernel_shared_bytes(event_class) >= 0, kernel_shared_bytes(event_class)),
        value_of_text(family_key(event_class->kernel.class.family)),
        value_if(event_class->kernel.class.arithmetic,
                 event_class->kernel.class.arithmetic > ARITHMETIC_HALF),
        value_of(exclusive_ns),
    };
    memcpy(row + result->column_count - KERNEL_VALUES, config, sizeof config);
    report_add_event_row(result, row, kernel);
    return occupancy.limiter != NULL;
}

static void add_name_and_config(struct buffer *key, struct event kernel)
{
    event_add_full_name(key, kernel);
    buffer_add_bytes(key, "", 1);
    buffer_add_bytes(key, (const char *)&event_class_of(kernel)->kernel,
                     sizeof event_class_of(kernel)->kernel);
}

static void add_function(struct buffer *key, struct event kernel)
{
    kernel_name_add_identity(key, event_name(kernel));
}

static void add_family(struct buffer *key, struct event work)
{
    buffer_add(key, event_kind(work) == EVENT_GRAPH
                        ? "graph"
                        : family_key(event_class_of(work)->kernel.class.family));
}

/* The groups by their exclusive time, and the sum of that. */
static vec_keyed order_groups(struct grouping *grouping, int64_t *exclusive_ns)
{
    vec_keyed order = grouping_by_total(grouping);
    vec_each (each, &order) {
        each->key = -grouping->groups.at[each->item].sums[0];
        *exclusive_ns = number_add(*exclusive_ns, -each->key);
    }
    sort_keyed(order.at, order.count);
    return order;
}

static void explain_shares(struct result *result, const struct grouping *grouping,
                           int64_t exclusive_ns, const char *remark)
{
    int64_t hidden_ns = grouping_total(grouping) - exclusive_ns;
    if (grouping->groups.count)
        result_note(result,
                    "a share is of %s, the sum of these kernels over all GPUs and streams%s",
                    duration_text(exclusive_ns).text, remark);
    if (hidden_ns > exclusive_ns / 200)
        result_note(result,
                    "kernels overlap on their stream for %s, as with dependent launch; shares and "
                    "exclusive_ns count that once, for the earlier kernel",
                    duration_text(hidden_ns).text);
}

static void add_families(struct result *result, const struct request *request)
{
    int64_t total_ns = 0;
    struct grouping grouping = grouping_of_kinds(
        &request->selection, KIND(EVENT_KERNEL) | KIND(EVENT_GRAPH), add_family, MEASURE_WORK);
    vec_keyed order = order_groups(&grouping, &total_ns);
    report_begin(result, request, family_columns);
    vec_each (each, &order) {
        const struct group *group = &grouping.groups.at[each->item];
        struct statistics times = series_statistics(&grouping.values, each->item);
        struct value name = value_of_text(intern_key(&grouping.keys, each->item));
        const struct value row[LENGTH(family_columns)] = {
            name,
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->sums[0], total_ns),
            value_of_median(&times),
            value_of(times.most),
            value_of_text(event_name(group->largest)),
            event_kind(group->largest) == EVENT_GRAPH ? UNKNOWN : name,
            value_of(group->sums[0]),
        };
        report_add_event_row(result, row, group->largest);
    }
    explain_shares(result, &grouping, total_ns, "");
    if (order.count)
        result_note(
            result,
            "families are told from names; kernel_families in config.json adds your own rules");
    grouping_free(&grouping);
}

static bool add_groups(struct result *result, const struct request *request, int64_t by)
{
    static void (*const keys[])(struct buffer *, struct event) = {[BY_NAME] = event_add_full_name,
                                                                  [BY_CONFIG] = add_name_and_config,
                                                                  [BY_FUNCTION] = add_function};
    struct buffer histogram = {0};
    bool has_limits = false;
    int64_t total_ns = 0;
    struct grouping grouping =
        grouping_of_kinds(&request->selection, KIND(EVENT_KERNEL), keys[by], MEASURE_WORK);
    vec_keyed order = order_groups(&grouping, &total_ns);
    report_begin(result, request, columns);
    vec_each (each, &order) {
        const struct group *group = &grouping.groups.at[each->item];
        if (!result_wants_row(result))
            continue;
        struct statistics times = series_statistics(&grouping.values, each->item);
        struct value row[LENGTH(columns)] = {
            value_of_text(intern_key(&grouping.keys, each->item)),
            value_of_text(by == BY_FUNCTION ? intern_key(&grouping.keys, each->item)
                                            : event_name(group->largest)),
            value_of(group->count),
            value_of(group->total),
            value_of_share(group->sums[0], total_ns),
            value_of_median(&times),
            value_of_histogram(&histogram, &times),
            value_of(times.p95),
            value_of(times.least),
            value_of(times.most),
            value_of(number_rounded(times.mean)),
        };
        has_limits |= finish_row(result, row, group->largest, group->sums[0]);
    }
    explain_shares(result, &grouping, total_ns,
                   by == BY_CONFIG ? "" : "; the configuration is the longest launch's");
    buffer_free(&histogram);
    grouping_free(&grouping);
    return has_limits;
}

static bool add_launches(struct result *result, const struct request *request)
{
    VEC(struct event) kernels = {0};
    vec_i64 exclusives_ns = {0};
    vec_keyed order = {0};
    struct buffer path = {0};
    bool has_limits = false;
    vec_each (subset, &request->selection.subsets) {
        struct index_range work = profile_role_events(subset->profile, ROLE_WORK);
        struct exclusive exclusive;
        exclusive_init(&exclusive, subset);
        subset_each (kernel, subset, work) {
            if (event_kind(kernel) != EVENT_KERNEL)
                continue;
            vec_push(&order,
                     (struct keyed){-span_length(event_span(kernel)), (uint32_t)kernels.count});
            vec_push(&kernels, kernel);
            vec_push(&exclusives_ns, exclusive_ns(&exclusive, kernel.id));
        }
        exclusive_free(&exclusive);
    }
    sort_keyed(order.at, order.count);
    report_begin(result, request, launch_columns);
    vec_each (each, &order) {
        struct event kernel = kernels.at[each->item];
        if (!result_wants_row(result))
            continue;
        struct value row[LENGTH(launch_columns)] = {
            value_of_text(profile_string(kernel.profile, event_class_of(kernel)->full_name)),
            value_of_text(event_name(kernel)),
            value_of(-each->key),
            value_of(event_span(kernel).start_ns),
            GPU_VALUES_OF(kernel),
            value_of(event_stream(kernel)->id),
            value_of_path(&path, kernel),
        };
        has_limits |= finish_row(result, row, kernel, exclusives_ns.at[each->item]);
    }
    vec_free(&kernels);
    vec_free(&exclusives_ns);
    vec_free(&order);
    buffer_free(&path);
    return has_limits;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    int64_t by = request_integer(request, "by", BY_NAME);
    if (by == BY_FAMILY) {
        add_families(result, request);
        report_explain_no_rows(result, request, KIND(EVENT_KERNEL) | KIND(EVENT_GRAPH));
        return true;
    }
    bool has_limits =
        by == BY_LAUNCH ? add_launches(result, request) : add_groups(result, request, by);
    if (result->row_count)
        result_note(result,
                    has_limits
                        ? "occupancy is the theoretical one, and not a measurement"
                        : "occupancy is unknown: the export does not have this GPU's limits");
    report_explain_no_rows(result, request, KIND(EVENT_KERNEL));
    return true;
}

const struct command report_kernels_command =
    REPORT("kernels", "time by kernel, its spread and its occupancy",
           .parameters = REPORT_BY(CHOICES("name", "config", "launch", "family", "function"),
                                   "what each row is; function merges template variants"),
           .part = PART_SUFFICES, .shown_to = FRONT_MCP | FRONT_ASK, .run = run);
