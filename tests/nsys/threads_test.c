/* What runs on several threads. `make test-threads` runs this file under ThreadSanitizer. */
#include "cache/cache.h"
#include "demo/demo.h"
#include "input/load.h"
#include "support/inspect.h"
#include "support/program.h"
#include "trace/columns.h"

/* Enough for each table to be split, and for a filter to be made in several pieces. */
enum { STEPS = 600 };

static void write_demo(void)
{
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = STEPS}, NULL, &error));
}

TEST(every_column_is_the_same_for_any_number_of_threads)
{
    struct trace one;
    struct trace many;
    write_demo();
    load_or_fail(&one, "demo.sqlite", 1);
    load_or_fail(&many, "demo.sqlite", 5);
    vec_columns first = profile_columns(one.profiles.at[0]);
    vec_columns second = profile_columns(many.profiles.at[0]);
    require_equal(first.count, second.count);
    for (size_t i = 0; i < first.count; i++) {
        struct any_vec a = column_get(first.at[i]);
        struct any_vec b = column_get(second.at[i]);
        require_equal(a.count, b.count);
        ck_assert_msg(!a.count || !memcmp(a.at, b.at, a.count * first.at[i].item_size),
                      "column %zu", i);
    }
    vec_free(&first);
    vec_free(&second);
    trace_free(&one);
    trace_free(&many);
}

/* Whether the node, or any range around it, has `text` in its name. */
static bool is_in_match(const struct profile *profile, uint32_t node, const char *text)
{
    for (; node != NONE; node = forest_parent(&profile->range_tree.forest, node))
        if (range_tree_event(profile, node).profile &&
            strstr(event_name(range_tree_member(profile, node)), text))
            return true;
    return false;
}

TEST(a_filter_made_in_pieces_keeps_each_match_with_its_contents_and_its_ancestors)
{
    struct trace trace;
    struct selection selection;
    struct error error;
    char text[] = "backward";
    write_demo();
    load_or_fail(&trace, "demo.sqlite", 4);
    ck_assert(selection_init(&selection, &trace, &(struct scope){.filter = text}, 4, &error));

    const struct profile *profile = trace.profiles.at[0];
    const struct forest *forest = &profile->range_tree.forest;
    const uint64_t *kept_nodes = selection.subsets.at[0].nodes.at;
    ck_assert_uint_gt(forest_size(forest), 1 << 18);
    for (uint32_t node = 0; node < forest_size(forest); node++) {
        bool is_step_or_thread = forest->depth.at[node] < 2;
        require_equal(bits_has(kept_nodes, node),
                      is_step_or_thread || is_in_match(profile, node, text));
    }
    /* A layer's backward pass is eight kernels and an all-reduce, and there are six layers. */
    struct tally tally = subset_tally(&selection.subsets.at[0]);
    require_equal(tally_of(&tally, 0).kernels, STEPS * 6 * 9);
    selection_free(&selection);
    trace_free(&trace);
}

TEST(the_index_is_written_while_the_trace_is_read_and_a_part_is_read_in_turns)
{
    write_demo();
    const char *first =
        output_of("tree", "demo.sqlite", "--merge", "--filter", "gemm", "--format", "csv");
    ck_assert_uint_eq(rows_in(json_of("cache")), 1);
    ck_assert_str_eq(output_of("tree", "demo.sqlite", "--merge", "--filter", "gemm", "--format",
                               "csv", "--threads", "1"),
                     first);
    assert_contains(output_of("tree", "demo.sqlite", "--partial", "--trim", "1.4", "1.5"),
                    "step 12");
}

TEST(operators_keep_their_counters_and_their_attributes_in_a_table_of_any_size)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "large.sqlite");
    add_range(&fixture, .name = "aten::mm, seq = 3, op_id = 4", .start = 0, .end = 10);
    add_range(&fixture, .name = "aten::add, op_id = 5", .start = 20, .end = 30);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET rowid = 9000000, int64Value = -5, color = 255"
                          " WHERE start = 20");
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_adds("aten::mm, seq = 3, op_id = 4", event_add_full_name,
                event_named(profile, "aten::mm"));
    struct event add = event_named(profile, "aten::add");
    assert_adds("aten::add, op_id = 5", event_add_full_name, add);
    assert_adds("-5", event_add_payload, add);
    require_equal(event_class_of(add)->range.colour, 255);
    trace_free(&trace);
}
