/* nvtx_gpu_proj_sum: each range, from the first start to the last end of its GPU work. */
#include "analysis/direct.h"
#include "stats.h"

static const struct column columns[] = {
    {"Range", "name", VALUE_TEXT, false},
    {"Style", NULL, VALUE_TEXT, false},
    {"Total Proj Time (ns)", "on GPU", VALUE_DURATION, false},
    {"Total Range Time (ns)", "on CPU", VALUE_DURATION, false},
    {"Range Instances", "count", VALUE_COUNT, false},
    SPREAD_COLUMNS("Proj ", ""),
    {"Total GPU Ops", "operations", VALUE_COUNT, false},
    {"Avg GPU Ops", "each", VALUE_TENTHS, false},
    {"Avg Range Lvl", "level", VALUE_TENTHS, false},
    {"Avg Num Child", "children", VALUE_TENTHS, false},
};

enum { RANGE_NS, OPERATIONS, LEVELS, CHILDREN };

static void add_subset(struct grouping *grouping, struct class_names *names,
                       const struct subset *subset)
{
    vec_projections instances = direct_projections_of(subset);
    vec_each (instance, &instances) {
        struct event range = {subset->profile, instance->range};
        int64_t projected_ns = span_overlap(instance->span, subset->window);
        uint32_t group = class_names_id(names, range);
        int64_t *sums = grouping_add(grouping, group, range, projected_ns, projected_ns)->sums;
        sums[RANGE_NS] = number_add(sums[RANGE_NS], subset_time_of(subset, range.id));
        sums[OPERATIONS] += instance->operations;
        sums[LEVELS] += instance->level;
        sums[CHILDREN] += instance->children;
    }
    vec_free(&instances);
}

static void add_chunk(void *context, size_t chunk, struct result *result)
{
    struct grouping *grouping = context;
    for (size_t i = chunk * ROWS_PER_CHUNK;
         i < MIN((chunk + 1) * ROWS_PER_CHUNK, grouping->order.count); i++) {
        uint32_t group = grouping->order.at[i].item;
        if (!result_wants_row(result))
            continue;
        const int64_t *sums = grouping->groups.at[group].sums;
        struct event range = grouping->groups.at[group].largest;
        struct statistics times = series_statistics(&grouping->values, group);
        double count = (double)times.count;
        const struct value row[LENGTH(columns)] = {
            value_of_text(intern_key(&grouping->keys, group)),
            value_of_text(stats_range_style(range)),
            value_of(times.total),
            value_of(sums[RANGE_NS]),
            value_of(times.count),
            SPREAD_VALUES(times),
            value_of(sums[OPERATIONS]),
            value_of_real((double)sums[OPERATIONS] / count),
            value_of_real((double)sums[LEVELS] / count),
            value_of_real((double)sums[CHILDREN] / count),
        };
        report_add_event_row(result, row, range);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct grouping grouping = {0};
    struct class_names names = class_names_new(&grouping.keys, request->trace, stats_add_range_key);
    vec_each (subset, &request->selection.subsets)
        add_subset(&grouping, &names, subset);
    size_t rows = grouping_by_total(&grouping).count;
    series_close(&grouping.values);
    report_begin(result, request, columns);
    result_add_chunks(result, request->load.threads, rows / ROWS_PER_CHUNK + 1, add_chunk,
                      &grouping);
    report_explain_no_rows(result, request,
                           trace_has_ranges(request->trace) ? GPU_WORK : KIND(EVENT_RANGE));
    class_names_free(&names);
    grouping_free(&grouping);
    return true;
}

const struct command report_nvtx_gpu_proj_sum_command =
    STATS_REPORT("nvtx_gpu_proj_sum", "as nsys stats: NVTX ranges projected onto the GPU",
                 .part = PART_SUFFICES, .run = run);
