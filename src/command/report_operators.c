#include "reports.h"
#include "trace/operators.h"

static const struct column columns[] = {
    {"name", "operator", VALUE_TEXT, false},       {"count", "count", VALUE_COUNT, false},
    {"gpu_ns", "GPU time", VALUE_DURATION, false}, {"share", "share", VALUE_SHARE, false},
    {"kernels", "kernels", VALUE_COUNT, false},    {"flops", "FLOPs", VALUE_LARGE, false},
    {"flops_per_s", "FLOP/s", VALUE_LARGE, false}, {"shapes", "shapes", VALUE_TEXT, false},
};

/* The sums of a group, whose total is its GPU time in the window. */
enum { CALLS, KERNELS, WHOLE_NS, WITHOUT_FLOPS };

struct operator_totals {
    struct grouping grouping;
    VEC(double) flops; /* of each group */
    bool is_by_shape;
    bool has_shapes;
    int64_t outside_ns;
    struct buffer key;
};

/* What is known of an operator's class. */
struct known_class {
    uint32_t group; /* plus 1 */
    double flops;
};

static const char *shapes_of(struct event range)
{
    const struct event_class *own = event_class_of(range);
    return own->range.payload_kind == PAYLOAD_SHAPES
               ? profile_string(range.profile, own->range.payload_text)
               : NULL;
}

static struct known_class learn(struct operator_totals *totals, struct event range)
{
    const char *shapes = shapes_of(range);
    buffer_cut(&totals->key, 0);
    buffer_format(&totals->key, "%s\n%s", event_name(range),
                  shapes && totals->is_by_shape ? shapes : "");
    uint32_t group = grouping_find(&totals->grouping, totals->key.at, totals->key.count);
    if (group == totals->flops.count)
        vec_push(&totals->flops, 0);
    totals->has_shapes = totals->has_shapes || shapes;
    return (struct known_class){group + 1, operator_flops(range)};
}

static void add_subset(struct operator_totals *totals, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    struct known_class *classes = memory_zeroed(profile->classes.count, sizeof *classes);
    vec_bits counted = bits_new(profile->facts.role_end[ROLE_RANGES]);
    struct tally all = tally_all(profile);
    subset_each (work, subset, profile_role_events(profile, ROLE_WORK)) {
        struct event range = operator_of_work(work);
        int64_t ns = subset_time_of(subset, work.id);
        if (!range.profile) {
            totals->outside_ns = number_add(totals->outside_ns, ns);
            continue;
        }
        struct known_class *known = &classes[profile->events.item.at[range.id]];
        if (!known->group)
            *known = learn(totals, range);
        struct group *group = grouping_add(&totals->grouping, known->group - 1, range, ns, ns);
        group->sums[KERNELS] += event_kind(work) == EVENT_KERNEL;
        if (bits_has(counted.at, range.id))
            continue;
        bits_set(counted.at, range.id);
        group->sums[CALLS]++;
        group->sums[WITHOUT_FLOPS] += known->flops < 0;
        totals->flops.at[known->group - 1] += known->flops;
        if (known->flops >= 0)
            group->sums[WHOLE_NS] =
                number_add(group->sums[WHOLE_NS],
                           (int64_t)tally_of(&all, profile->range_tree.node.at[range.id]).gpu_ns);
    }
    vec_free(&counted);
    free(classes);
}

static void add_row(struct result *result, const struct operator_totals *totals, uint32_t number,
                    int64_t all_ns)
{
    const struct group *group = grouping_at(&totals->grouping, number);
    double flops = totals->flops.at[number];
    bool has_flops = !group->sums[WITHOUT_FLOPS];
    const struct value row[LENGTH(columns)] = {
        value_of_text(event_name(group->largest)),
        value_of(group->sums[CALLS]),
        value_of(group->total),
        value_of_share(group->total, all_ns),
        value_of(group->sums[KERNELS]),
        value_if(has_flops, number_rounded(flops)),
        has_flops && group->sums[WHOLE_NS]
            ? value_of(number_rounded(flops / (double)group->sums[WHOLE_NS] * 1e9))
            : UNKNOWN,
        value_of_text(totals->is_by_shape ? shapes_of(group->largest) : NULL),
    };
    report_add_event_row(result, row, group->largest);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    struct operator_totals totals = {.is_by_shape = !request_integer(request, "by", 0)};
    vec_each (subset, &request->selection.subsets)
        add_subset(&totals, subset);
    int64_t all_ns = number_add(grouping_total(&totals.grouping), totals.outside_ns);
    vec_keyed order = grouping_by_total(&totals.grouping);
    result_add_figure(result, "outside_ns", NULL, VALUE_DURATION, value_of(totals.outside_ns));
    result_set_columns(result, columns, LENGTH(columns));
    if (!totals.is_by_shape)
        result_hide_column(result, "shapes");
    vec_each (each, &order)
        if (result_wants_row(result))
            add_row(result, &totals, each->item, all_ns);
    if (!all_ns)
        report_explain_no_rows(result, request, GPU_WORK);
    else if (!order.count)
        result_note(result, "the capture has no PyTorch operator with GPU work in scope: %s",
                    profile_advice(trace_first(request->trace))->events[EVENT_RANGE]);
    else if (totals.outside_ns)
        result_note(result,
                    "%s of the GPU time (%s) has no operator: a CUDA graph replays it, or it was "
                    "launched outside one or before the trace",
                    duration_text(totals.outside_ns).text,
                    number_percent((double)totals.outside_ns / (double)all_ns).text);
    if (order.count && !totals.has_shapes)
        result_note(result, "shapes and FLOPs are unknown: %s",
                    profile_advice(trace_first(request->trace))->shapes);
    grouping_free(&totals.grouping);
    vec_free(&totals.flops);
    buffer_free(&totals.key);
    return true;
}

const struct command report_operators_command = REPORT(
    "operators", "GPU time by PyTorch operator and input shape, with FLOP/s",
    .parameters = REPORT_BY(CHOICES("shape", "name"), "a row for each shape, or each operator"),
    .part = PART_SUFFICES, .run = run);
