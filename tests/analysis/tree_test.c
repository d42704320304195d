#include "analysis/tree.h"

#include "support/inspect.h"
#include "support/sample.h"

/* Whether two nodes of the range tree have the same names, but for numbers, all the way up. */
static bool have_one_path(const struct profile *profile, uint32_t a, uint32_t b)
{
    struct event first = range_tree_event(profile, a);
    struct event second = range_tree_event(profile, b);
    for (; first.profile && second.profile;
         first = range_tree_event(profile, a), second = range_tree_event(profile, b)) {
        if (event_kind(first) != event_kind(second) ||
            strncmp(event_name(first), event_name(second), strlen("load")) != 0)
            return false;
        a = forest_parent(&profile->range_tree.forest, a);
        b = forest_parent(&profile->range_tree.forest, b);
    }
    return a == b;
}

/* By weight, a row of its own may stand between light rows and their parent. */
static uint32_t depth_among_nodes(const struct tree *tree, uint32_t node)
{
    uint32_t depth = tree_row(tree, node).depth;
    while ((node = forest_parent(tree->forest, node)) != NONE)
        depth -= tree_row(tree, node).kind == ROW_SMALL;
    return depth;
}

static void check_merged_row(const struct tree *in_time, const struct tree *merged, uint32_t node)
{
    struct tree_row sum = {0};
    int64_t longest_ns = 0;
    for (uint32_t other = 0; other < forest_size(in_time->forest); other++) {
        if (!bits_has(in_time->kept, other) ||
            !have_one_path(in_time->subset->profile, node, other))
            continue;
        struct tree_row row = tree_row(in_time, other);
        sum.count++;
        sum.cpu_ns = row.cpu_ns < 0 ? -1 : sum.cpu_ns + row.cpu_ns;
        work_add(&sum.work, row.work);
        if (row.event.profile)
            longest_ns = MAX(longest_ns, span_length(event_span(row.event)));
    }
    struct tree_row row = tree_row(merged, tree_find(merged, node));
    require_equal(row.kind, ROW_NODE);
    require_equal(depth_among_nodes(merged, tree_find(merged, node)),
                  in_time->forest->depth.at[node]);
    require_equal(row.count, sum.count);
    require_equal(row.cpu_ns, sum.cpu_ns);
    require_equal(row.work.gpu_ns, sum.work.gpu_ns);
    require_equal(row.work.kernels, sum.work.kernels);
    require_equal(row.work.operations, sum.work.operations);
    require_equal(row.event.profile ? span_length(event_span(row.event)) : 0, longest_ns);
}

static void check_random_trees(struct scope scope)
{
    for (enum tree_order order = TREE_BY_FIRST; order < TREE_ORDERS; order++) {
        struct fixture fixture;
        struct trace trace;
        struct selection selection;
        fixture_open(&fixture, "run.sqlite");
        fixture_add_random_run(&fixture, order, order % 2);
        fixture_load(&fixture, &trace);
        select_or_fail(&selection, &trace, scope);
        struct tree in_time = tree_new(selection.subsets.at, TREE_IN_TIME);
        struct tree merged = tree_new(selection.subsets.at, order);
        require(forest_size(merged.forest) > 0);
        for (uint32_t node = 0; node < forest_size(in_time.forest); node++)
            if (bits_has(in_time.kept, node))
                check_merged_row(&in_time, &merged, node);
        tree_free(&merged);
        tree_free(&in_time);
        selection_free(&selection);
        trace_free(&trace);
    }
}

TEST(merged_row_is_the_sum_of_the_rows_with_its_path)
{
    check_random_trees((struct scope){0});
}

TEST(merged_row_under_a_filter_is_the_sum_of_the_kept_rows)
{
    check_random_trees((struct scope){.filter = "r", .min_duration_ns = 4});
}

static const struct profile *load_run(struct trace *trace)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "warm", .start = 0, .end = 10);
    add_range(&fixture, .name = "load", .start = 10, .end = 500);
    add_range(&fixture, .name = "step 1", .start = 500, .end = 510);
    add_range(&fixture, .name = "step 2", .start = 510, .end = 520);
    add_range(&fixture, .name = "test", .start = 520, .end = 525);
    add_launch(&fixture, 521, .name = "gemm", .start = 600, .end = 700);
    return inspect_load(&fixture, trace);
}

TEST(siblings_are_sorted_as_asked_and_else_by_time)
{
    static const char *const expected[TREE_ORDERS] = {
        [TREE_IN_TIME] = "thread 100\n  warm\n  load\n  step 1\n  step 2\n  test\n    gemm\n",
        [TREE_BY_FIRST] = "thread 100\n  warm\n  load\n  step # ×2\n  test\n    gemm\n",
        [TREE_BY_CPU] = "thread 100\n  load\n  step # ×2\n  warm\n  test\n    gemm\n",
        [TREE_BY_GPU] = "thread 100\n  test\n    gemm\n  warm\n  load\n  step # ×2\n",
        [TREE_BY_COUNT] = "thread 100\n  step # ×2\n  warm\n  load\n  test\n    gemm\n",
        [TREE_BY_NAME] = "thread 100\n  load\n  step # ×2\n  test\n    gemm\n  warm\n",
        /* Nothing is known of the GPU before gemm, so the other ranges weigh nothing. */
        [TREE_BY_WEIGHT] =
            "thread 100\n  test\n    gemm\n  3 smaller ×3\n    warm\n    load\n    step # ×2\n",
    };
    struct trace trace;
    struct selection all;
    load_run(&trace);
    select_or_fail(&all, &trace, (struct scope){0});
    for (enum tree_order order = TREE_IN_TIME; order < TREE_ORDERS; order++)
        assert_adds(expected[order], inspect_add_tree, all.subsets.at, order);
    selection_free(&all);
    trace_free(&trace);
}

/*
 * GPU 0 is busy for 32 ms of the sample's step, and idle for 10 ms in forward and 20 ms in
 * backward. That leaves 38 ms of the period outside both.
 */
TEST(weight_of_a_row_is_its_gpu_time_and_the_idle_time_in_it)
{
    struct fixture fixture;
    struct trace trace;
    struct selection all;
    struct iterations steps;
    struct buffer rows = {0};
    sample_open(&fixture, SAMPLE);
    fixture_load(&fixture, &trace);
    select_or_fail(&all, &trace, (struct scope){0});
    ck_assert(iterations_find(&steps, &trace, (struct step_rule){0}, 1, &(struct error){0}));
    struct tree tree = tree_of_step(all.subsets.at, TREE_BY_WEIGHT, &steps, 1, NONE);
    for (uint32_t node = 0; node < forest_size(tree.forest); node++) {
        struct tree_row row = tree_row(&tree, node);
        buffer_format(&rows, "%*s%d ", 2 * (int)row.depth, "",
                      (int)(row.weight_ns / MILLISECOND_NS));
        tree_add_name(&rows, &tree, node, false);
        buffer_add(&rows, "\n");
    }
    ck_assert_str_eq(rows.at, "100 step 1\n"
                              "  45 backward\n    20 wgrad\n    5 scatter\n"
                              "  38 (GPU idle, outside any range)\n"
                              "  22 forward\n    10 gemm\n    2 relu\n");
    buffer_free(&rows);
    tree_free(&tree);

    /* The profile ends with the last step's range. */
    tree = tree_of_step(all.subsets.at, TREE_BY_WEIGHT, &steps, 2, NONE);
    require_equal(tree_row(&tree, 0).cpu_ns, 90 * MILLISECOND_NS);
    tree_free(&tree);
    iterations_free(&steps);
    selection_free(&all);
    trace_free(&trace);
}

static uint64_t key_of(const struct trace *trace, const char *name, struct scope scope,
                       enum tree_order order)
{
    struct selection selection;
    select_or_fail(&selection, trace, scope);
    struct tree tree = tree_new(selection.subsets.at, order);
    uint32_t node = range_tree_node_for(event_named(trace->profiles.at[0], name));
    uint64_t key = tree_key(&tree, tree_find(&tree, node));
    tree_free(&tree);
    selection_free(&selection);
    return key;
}

TEST(key_of_a_row_outlasts_a_change_of_scope_and_sort)
{
    struct trace trace;
    load_run(&trace);
    uint64_t key = key_of(&trace, "step 1", (struct scope){0}, TREE_BY_FIRST);
    require_equal(key_of(&trace, "step 2", (struct scope){.filter = "2"}, TREE_BY_NAME), key);
    require(key_of(&trace, "load", (struct scope){0}, TREE_BY_FIRST) != key);
    trace_free(&trace);
}

TEST(node_that_is_filtered_out_is_found_at_its_nearest_kept_ancestor)
{
    struct trace trace;
    load_run(&trace);
    struct scope scope = {.trimmed = true, .window = {0, 550}};
    for (enum tree_order order = TREE_IN_TIME; order <= TREE_BY_FIRST; order++)
        require_equal(key_of(&trace, "gemm", scope, order), key_of(&trace, "test", scope, order));
    trace_free(&trace);
}
