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

struct sums {
    int64_t range_ns;
    int64_t operations;
    int64_t levels;
    int64_t children;
};

typedef VEC(struct sums) vec_sums;

static void add_subset(struct grouping *grouping, vec_sums *all, struct class_names *names,
                       const struct subset *subset)
{
    vec_projections instances = direct_projections_of(subset);
    vec_each (instance, &instances) {
        struct event range = {subset->profile, instance->range};
        int64_t projected_ns = span_overlap(instance->span, subset->window);
        uint32_t group = class_names_id(names, range);
        while (group >= all->count) {
            vec_push(&grouping->groups, (struct group){0});
            vec_push(all, (struct sums){0});
        }
        grouping_add(grouping, group, range, projected_ns, projected_ns);
        struct sums *sums = &all->at[group];
        sums->range_ns = number_add(sums->range_ns, subset_time_of(subset, range.id));
        sums->operations += instance->operations;
        sums->levels += instance->level;
        sums->children += instance->children;
    }
    vec_free(&instances);
}

struct table {
    struct grouping *grouping;
    const vec_sums *sums;
    vec_keyed order;
};

static void add_chunk(void *context, size_t chunk, struct result *result)
{
    const struct table *table = context;
    for (size_t i = chunk * ROWS_PER_CHUNK;
         i < MIN((chunk + 1) * ROWS_PER_CHUNK, table->order.count); i++) {
        uint32_t group = table->order.at[i].item;
        if (!result_wants_row(result))
            continue;
        const struct sums *sums = &table->sums->at[group];
        struct event range = table->grouping->groups.at[group].largest;
        struct statistics times = series_statistics(&table->grouping->values, group);
        double count = (double)times.count;
        const struct value row[LENGTH(columns)] = {
            value_of_text(intern_key(&table->grouping->keys, group)),
            value_of_text(stats_range_style(range)),
            value_of(times.total),
            value_of(sums->range_ns),
            value_of(times.count),
            SPREAD_VALUES(times),
            value_of(sums->operations),
            value_of_real((double)sums->operations / count),
            value_of_real((double)sums->levels / count),
            value_of_real((double)sums->children / count),
        };
        report_add_event_row(result, row, range);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct grouping grouping = {0};
    vec_sums all = {0};
    struct class_names names = class_names_new(&grouping.keys, request->trace, stats_add_range_key);
    vec_each (subset, &request->selection.subsets)
        add_subset(&grouping, &all, &names, subset);
    struct table table = {&grouping, &all, grouping_by_total(&grouping)};
    series_close(&grouping.values);
    report_begin(result, request, columns);
    result_add_chunks(result, request->load.threads, table.order.count / ROWS_PER_CHUNK + 1,
                      add_chunk, &table);
    report_explain_no_rows(result, request,
                           trace_has_ranges(request->trace) ? GPU_WORK : KIND(EVENT_RANGE));
    vec_free(&table.order);
    vec_free(&all);
    class_names_free(&names);
    grouping_free(&grouping);
    return true;
}

const struct command report_nvtx_gpu_proj_sum_command =
    STATS_REPORT("nvtx_gpu_proj_sum", "as nsys stats: NVTX ranges projected onto the GPU",
                 .part = PART_SUFFICES, .run = run);
