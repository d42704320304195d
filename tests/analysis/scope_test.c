/* What each part of a scope keeps of one small run. */
#include "analysis/scope.h"

#include "support/inspect.h"

static const struct profile *load_run(struct trace *trace)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "step 1", .start = 0, .end = 100);
    add_range(&fixture, .name = "forward", .start = 10, .end = 40);
    add_launch(&fixture, 20, .name = "void ops::gemm<half>(int)", .start = 110, .end = 150);
    add_launch(&fixture, 50, .name = "adam", .start = 160, .end = 170);
    add_range(&fixture, .name = "step 12", .start = 200, .end = 300);
    add_range(&fixture, .name = "forward, seq = 7", .start = 210, .end = 240);
    add_launch(&fixture, 220, .name = "relu", .start = 310, .end = 315);
    add_call(&fixture, .name = "cudaFree_v3020", .start = 250, .end = 260);
    add_range(&fixture, .name = "peer", .start = 400, .end = 420, .pid = 200);
    add_launch(&fixture, 410, .name = "reduce", .start = 430, .end = 490, .pid = 200, .device = 1);
    return inspect_load(&fixture, trace);
}

static int by_time(const void *a, const void *b)
{
    return event_order(*(const struct event *)a, *(const struct event *)b);
}

/* The names of the kept events in order of time, with "+" for a launch call. */
static void add_kept(struct buffer *out, struct scope scope)
{
    struct trace trace;
    struct selection selection;
    VEC(struct event) kept = {0};
    const struct profile *profile = load_run(&trace);
    select_or_fail(&selection, &trace, scope);
    for (uint32_t id = 0; id < inspect_count(profile); id++)
        if (subset_has(selection.subsets.at, id))
            vec_push(&kept, (struct event){profile, id});
    require_equal(selection.count, kept.count);
    vec_sort(&kept, by_time);
    vec_each (event, &kept) {
        buffer_separate(out, ", ");
        buffer_add(out,
                   event_class_of(*event)->activity == ACTIVITY_LAUNCH ? "+" : event_name(*event));
    }
    vec_free(&kept);
    selection_free(&selection);
    trace_free(&trace);
}

#define assert_keeps(expected, ...) assert_adds(expected, add_kept, (struct scope){__VA_ARGS__})

/* A vector that borrows its items. */
#define LIST(type, ...)                                                      \
    {                                                                        \
        (type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__} / sizeof(type), 0 \
    }

TEST(filter_matches_part_of_the_short_or_the_full_name_in_any_case)
{
    assert_keeps("gemm", .filter = "GEM");
    assert_keeps("gemm", .filter = "<half>");
    assert_keeps("", .filter = "gemm|relu");
}

TEST(filter_may_be_a_regex)
{
    assert_keeps("gemm, relu", .filter = "^(gemm|relu)$", .regex = true);
}

TEST(filter_finds_a_call_under_the_suffix_of_another_cuda_version)
{
    assert_keeps("cudaFree", .filter = "cudaFree_v9000");
}

TEST(filter_finds_a_range_by_its_counters)
{
    assert_keeps("forward", .filter = "seq = 7");
}

TEST(minimum_duration_keeps_what_lasts_at_least_as_long)
{
    assert_keeps("step 1, gemm, step 12, reduce", .min_duration_ns = 40);
    assert_keeps("reduce", .min_duration_ns = 40, .filter = "re");
}

TEST(gpu_brings_the_threads_of_its_process)
{
    assert_keeps("peer, +, reduce", .gpus = LIST(uint32_t, 1));
}

TEST(window_keeps_what_touches_it)
{
    assert_keeps("gemm, adam", .trimmed = true, .window = {100, 200});
    assert_keeps("gemm, adam, step 12", .trimmed = true, .window = {149, 201});
}

TEST(nvtx_keeps_what_a_range_launched_and_prefers_a_whole_name)
{
    assert_keeps("step 1, forward, +, +, gemm, adam", .nvtx = LIST(char *, "step 1"));
    assert_keeps("step 12, forward, +, cudaFree, relu", .nvtx = LIST(char *, "12"));
}

TEST(several_nvtx_names_nest_outermost_first)
{
    assert_keeps("forward, +, relu", .nvtx = LIST(char *, "step 12", "forward"));
    assert_keeps("", .nvtx = LIST(char *, "forward", "step 12"));
}

TEST(nvtx_name_that_matches_no_range_is_noted)
{
    struct trace trace;
    struct selection selection;
    load_run(&trace);
    select_or_fail(&selection, &trace, (struct scope){.nvtx = LIST(char *, "gemm")});
    require_equal(selection.count, 0);
    require(!span_exists(selection_extent(&selection)));
    ck_assert_uint_eq(selection.notes.count, 1);
    ck_assert_str_eq(selection.notes.at[0], "no NVTX range in run.sqlite matches 'gemm'");
    selection_free(&selection);
    trace_free(&trace);
}

TEST(window_clips_the_times_in_the_tree)
{
    struct trace trace;
    struct selection selection;
    struct tree tree;
    const struct profile *profile = load_run(&trace);
    select_or_fail(&selection, &trace, (struct scope){.trimmed = true, .window = {70, 125}});
    for (enum tree_order order = TREE_IN_TIME; order <= TREE_BY_FIRST; order++) {
        tree = tree_new(selection.subsets.at, order);
        struct tree_row step =
            tree_row(&tree, tree_find(&tree, range_tree_node_for(event_named(profile, "step 1"))));
        require_equal(step.cpu_ns, 100 - 70);
        require_equal(step.work.gpu_ns, 125 - 110);
        tree_free(&tree);
    }
    selection_free(&selection);
    trace_free(&trace);
}

TEST(tree_keeps_the_ancestors_and_the_contents_of_a_match)
{
    struct trace trace;
    struct selection selection;
    load_run(&trace);
    select_or_fail(&selection, &trace, (struct scope){.filter = "forward"});
    assert_adds("thread 100\n  step 1\n    forward\n      gemm\n"
                "  step 12\n    forward\n      relu\n",
                inspect_add_tree, selection.subsets.at, TREE_IN_TIME);
    assert_span(selection_extent(&selection), 10, 240);
    selection_free(&selection);
    trace_free(&trace);
}

TEST(bad_pattern_fails_the_selection)
{
    const struct scope scopes[] = {{.filter = "(", .regex = true},
                                   {.nvtx = LIST(char *, "step", "("), .regex = true}};
    struct trace trace;
    load_run(&trace);
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        struct selection selection;
        struct error error;
        require(!selection_init(&selection, &trace, &scopes[i], 1, &error));
        assert_contains(error.message, "bad pattern '('");
    }
    trace_free(&trace);
}

TEST(scope_outside_the_trace_is_refused_with_what_the_trace_has)
{
    const struct {
        struct scope scope;
        const char *message;
    } cases[] = {
        {{.gpus = LIST(uint32_t, 0, 4)}, "no work on GPU 4; it has GPU 0, 1"},
        {{.ranks = LIST(uint32_t, 2)}, "no rank 2; the ranks are 0-1"},
        {{.trimmed = true, .window = {SECOND_NS, 2 * SECOND_NS}},
         "1s to 2s is outside the profile, which runs from 0s to 0.00000049s"},
    };
    struct trace trace;
    struct error error;
    load_run(&trace);
    require(scope_check(&(struct scope){.gpus = LIST(uint32_t, 1)}, &trace, &error));
    for (size_t i = 0; i < LENGTH(cases); i++) {
        require(!scope_check(&cases[i].scope, &trace, &error));
        require_equal(error.kind, ERROR_USAGE);
        assert_contains(error.message, cases[i].message);
    }
    trace_free(&trace);
}

TEST(copy_of_a_scope_is_equal_and_described_in_one_line)
{
    struct scope scope = {.filter = "gemm",
                          .min_duration_ns = 50000,
                          .nvtx = LIST(char *, "step", "forward"),
                          .gpus = LIST(uint32_t, 0, 2)};
    struct scope copy = {0};
    assert_adds("", scope_describe, &copy);
    scope_copy(&copy, &scope);
    require(scope_equals(&copy, &scope));
    assert_adds("gemm · ≥ 50.0 µs · in step › forward · GPU 0, 2", scope_describe, &copy);
    scope_set_filter(&copy, "  ");
    require(!copy.filter && !scope_equals(&copy, &scope));
    scope_free(&copy);
}
