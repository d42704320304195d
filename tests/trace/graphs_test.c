/* CUDA graphs that were traced by node: their one launch, and the ranges of their capture. */
#include <inttypes.h>

#include "analysis/details.h"
#include "analysis/tree.h"
#include "support/program.h"
#include "support/sim.h"

static void open_export(struct fixture *fixture)
{
    fixture_open(fixture, "run.sqlite");
    fixture_sql(fixture, "CREATE TABLE CUDA_GRAPH_NODE_EVENTS (start, end, globalTid, nameId, "
                         "graphNodeId, originalGraphNodeId);"
                         "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMCPY ADD graphNodeId;"
                         "ALTER TABLE CUPTI_ACTIVITY_KIND_MEMSET ADD graphNodeId");
}

static void add_node(struct fixture *fixture, int64_t pid, int64_t time_ns, int id, int original)
{
    fixture_sql(fixture,
                "INSERT INTO CUDA_GRAPH_NODE_EVENTS VALUES (%" PRId64 ", %" PRId64 ", %" PRId64
                ", NULL, %d, nullif(%d, 0))",
                time_ns, time_ns, fixture_global_tid(pid, pid), id, original);
}

static void set_last_node(struct fixture *fixture, const char *table, int id)
{
    fixture_sql(fixture,
                "UPDATE CUPTI_ACTIVITY_KIND_%s SET graphNodeId = %d WHERE rowid = "
                "(SELECT max(rowid) FROM CUPTI_ACTIVITY_KIND_%s)",
                table, id, table);
}

/*
 * "block" captures a kernel of 100 µs in "attention", and in "mlp" one of 300 µs, a copy of 20 µs
 * and a memset of 5 µs. What runs are clones of clones. Steps 1 to 4 each replay them with a call
 * of 20 µs, 30 µs before the first starts. Step 0 holds the capture, and "main" holds everything.
 */
static void write_replays(void)
{
    struct fixture fixture;
    open_export(&fixture);
    add_range(&fixture, .name = "main", .start = 0, .end = MS(6));
    add_range(&fixture, .name = "step 0", .start = US(5), .end = US(900));
    add_range(&fixture, .name = "block", .start = US(10), .end = US(100));
    add_range(&fixture, .name = "attention", .start = US(20), .end = US(40));
    add_range(&fixture, .name = "mlp", .start = US(50), .end = US(90));
    add_range(&fixture, .name = "instantiate", .start = US(200), .end = US(400));
    for (int id = 1; id <= 4; id++) {
        add_node(&fixture, FIXTURE_PID, US(300), 20 + id, 10 + id);
        add_node(&fixture, FIXTURE_PID, US(250), 10 + id, 0);
        add_node(&fixture, FIXTURE_PID, US(251), 10 + id, id);
        add_node(&fixture, FIXTURE_PID, id == 1 ? US(30) : US(60 + id), id, 0);
    }
    for (int64_t step = 1; step <= 4; step++) {
        int64_t at = MS(step);
        add_range(&fixture, .name = kept(memory_format("step %" PRId64, step)), .start = at,
                  .end = at + US(900));
        add_call(&fixture, .name = "cudaGraphLaunch_v10000", .start = at + US(10),
                 .end = at + US(30), .correlation = step);
        add_kernel(&fixture, .name = "flash", .start = at + US(60), .end = at + US(160),
                   .correlation = step);
        set_last_node(&fixture, "KERNEL", 21);
        add_kernel(&fixture, .name = "gemm", .start = at + US(160), .end = at + US(460),
                   .correlation = step);
        set_last_node(&fixture, "KERNEL", 22);
        add_copy(&fixture, .start = at + US(460), .end = at + US(480), .correlation = step,
                 .stream = 8);
        set_last_node(&fixture, "MEMCPY", 23);
        add_memset(&fixture, .start = at + US(480), .end = at + US(485), .correlation = step);
        set_last_node(&fixture, "MEMSET", 24);
    }
    fixture_close(&fixture);
}

static int64_t gpu_ns_of(const json_t *result, const char *name)
{
    return integer_at(row_where(result, "name", name), "gpu_ns");
}

TEST(a_graphs_launch_call_counts_once_in_every_grouping)
{
    write_replays();
    const json_t *streams = json_of("report", "launches", "run.sqlite");
    ck_assert_int_eq(integer_at(row_at(streams, 0), "call_total_ns"), 4 * US(15));
    ck_assert_int_eq(integer_at(row_at(streams, 1), "call_total_ns"), 4 * US(5));
    ck_assert_int_eq(sum_of(streams, "without_launch"), 0);
    const json_t *kernels = json_of("report", "launches", "run.sqlite", "--by", "kernel");
    ck_assert_int_eq(sum_of(kernels, "call_total_ns"), 4 * US(20));
    ck_assert_int_eq(
        sum_of(json_of("report", "launches", "run.sqlite", "--filter", "gemm"), "call_total_ns"),
        4 * US(20));
}

TEST(a_node_is_not_delayed_by_the_nodes_before_it)
{
    write_replays();
    const json_t *gemm =
        row_where(json_of("report", "launches", "run.sqlite", "--by", "kernel"), "name", "gemm");
    ck_assert_int_eq(integer_at(gemm, "call_median_ns"), US(20));
    ck_assert_int_eq(integer_at(gemm, "delay_p95_ns"), US(30));
    ck_assert_int_eq(integer_at(gemm, "depth_max"), 0);
}

TEST(replayed_nodes_belong_to_the_ranges_of_their_capture_and_count_once_in_each)
{
    write_replays();
    const json_t *result = json_of("report", "nvtx", "run.sqlite");
    ck_assert_int_eq(gpu_ns_of(result, "attention"), 4 * US(100));
    ck_assert_int_eq(gpu_ns_of(result, "mlp"), 4 * US(325));
    ck_assert_int_eq(integer_at(row_where(result, "name", "mlp"), "kernels"), 4);
    ck_assert_int_eq(gpu_ns_of(result, "block"), 4 * US(425));
    ck_assert_int_eq(gpu_ns_of(result, "step #"), 4 * US(425));
    ck_assert_int_eq(gpu_ns_of(result, "main"), 4 * US(425));
    ck_assert_int_eq(gpu_ns_of(result, "instantiate"), 0);
}

TEST(a_step_has_the_capture_ranges_of_its_replay_without_their_cpu_time)
{
    write_replays();
    static const char *const scopes[][2] = {{"--nvtx", "step 3"}, {"--iteration", "3"}};
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        const json_t *result = json_of("report", "nvtx", "run.sqlite", scopes[i][0], scopes[i][1]);
        ck_assert_int_eq(gpu_ns_of(result, "step #"), US(425));
        ck_assert_int_eq(gpu_ns_of(result, "mlp"), US(325));
        ck_assert_int_eq(integer_at(row_where(result, "name", "mlp"), "count"), 0);
        ck_assert(is_unknown(row_where(result, "name", "mlp"), "max_ns"));
    }
}

TEST(scopes_pick_replayed_nodes_by_their_capture_ranges)
{
    write_replays();
    const json_t *kernels = json_of("report", "kernels", "run.sqlite", "--nvtx", "attention");
    ck_assert_str_eq(column_of(kernels, "name"), "flash");
    ck_assert_int_eq(sum_of(kernels, "total_ns"), 4 * US(100));
    kernels = json_of("report", "kernels", "run.sqlite", "--nvtx", "step 2", "--nvtx", "block",
                      "--nvtx", "mlp");
    ck_assert_int_eq(sum_of(kernels, "total_ns"), US(300));
    ck_assert_int_eq(rows_in(json_of("report", "kernels", "run.sqlite", "--nvtx", "step 0")), 0);
    ck_assert_int_eq(
        rows_in(json_of("report", "kernels", "run.sqlite", "--nvtx", "mlp", "--nvtx", "block")), 0);
    static const char *const flags[] = {"--nvtx", "--filter"};
    for (size_t i = 0; i < LENGTH(flags); i++) {
        const json_t *ranges = json_of("report", "nvtx", "run.sqlite", flags[i], "mlp");
        ck_assert_str_eq(column_of(ranges, "name"), "mlp");
        ck_assert_int_eq(gpu_ns_of(ranges, "mlp"), 4 * US(325));
    }
}

TEST(the_trees_show_capture_ranges_under_the_replay)
{
    write_replays();
    const json_t *merged = json_of("tree", "run.sqlite", "--merge", "--nvtx", "step 2");
    assert_contains(column_of(merged, "name"), "main, step 2, block, attention, flash, mlp, gemm");
    ck_assert_int_eq(integer_at(row_where(merged, "name", "gemm"), "depth"), 5);
    ck_assert_int_eq(integer_at(row_at(merged, 0), "gpu_ns"), US(425));
    const json_t *mlp = row_where(merged, "name", "mlp");
    ck_assert_int_eq(integer_at(mlp, "gpu_ns"), US(325));
    ck_assert_int_eq(integer_at(mlp, "count"), 1);
    ck_assert_int_eq(integer_at(mlp, "start_ns"), MS(2) + US(160));
    ck_assert(is_unknown(mlp, "cpu_ns"));
    const json_t *in_time = json_of("tree", "run.sqlite");
    ck_assert_int_eq(gpu_ns_of(in_time, "step 2"), US(425));
    ck_assert_str_eq(text_at(row_where(in_time, "name", "gemm"), "captured_in"), "block > mlp");
}

TEST(a_replayed_node_has_its_path_and_its_row_in_the_merged_tree)
{
    struct trace trace;
    struct selection selection;
    struct error error;
    vec_details details = {0};
    write_replays();
    load_or_fail(&trace, "run.sqlite", 1);
    struct event flash = {trace.profiles.at[0], 0};
    details_of(&details, &trace, flash);
    ck_assert_str_eq(details.at[details.count - 2].text,
                     "main › step 1 › block › attention  (from block on, at the graph's capture)");
    ck_assert(selection_init(&selection, &trace, &(struct scope){0}, 1, &error));
    struct tree tree = tree_new(&selection.subsets.at[0], TREE_BY_GPU);
    struct tree_row row = tree_row(&tree, tree_find(&tree, range_tree_node_for(flash)));
    ck_assert_str_eq(event_name(row.event), "flash");
    ck_assert_int_eq(row.count, 4);
    tree_free(&tree);
    selection_free(&selection);
    details_free(&details);
    trace_free(&trace);
}

TEST(a_cut_keeps_the_capture_ranges_and_only_the_nodes_of_its_work)
{
    write_replays();
    run_well("export", "sqlite", "run.sqlite", "--iteration", "3", "-o", "step.sqlite");
    ck_assert_int_eq(gpu_ns_of(json_of("report", "nvtx", "step.sqlite"), "mlp"), US(325));
    run_well("export", "sqlite", "run.sqlite", "--filter", "flash", "-o", "flash.sqlite");
    ck_assert_int_eq(gpu_ns_of(json_of("report", "nvtx", "flash.sqlite"), "block"), 4 * US(100));
    ck_assert_int_eq(
        query_integer("flash.sqlite",
                      "SELECT count(DISTINCT graphNodeId) FROM CUDA_GRAPH_NODE_EVENTS"),
        3);
}

TEST(a_chain_of_nodes_that_leads_nowhere_gives_no_owner)
{
    static const char *const faults[] = {
        "UPDATE CUDA_GRAPH_NODE_EVENTS SET originalGraphNodeId = graphNodeId + 20 WHERE "
        "graphNodeId < 10",
        "DELETE FROM CUDA_GRAPH_NODE_EVENTS WHERE graphNodeId < 10",
        "UPDATE CUDA_GRAPH_NODE_EVENTS SET globalTid = NULL WHERE graphNodeId < 10",
        "UPDATE CUDA_GRAPH_NODE_EVENTS SET start = NULL",
        "UPDATE CUDA_GRAPH_NODE_EVENTS SET globalTid = globalTid + (1 << 24) WHERE graphNodeId < "
        "10",
        "ALTER TABLE CUDA_GRAPH_NODE_EVENTS DROP originalGraphNodeId",
        "ALTER TABLE CUDA_GRAPH_NODE_EVENTS DROP graphNodeId",
    };
    for (size_t i = 0; i < LENGTH(faults); i++) {
        write_replays();
        change_export("run.sqlite", "%s", faults[i]);
        const json_t *result = json_of("report", "nvtx", "run.sqlite", "--no-cache");
        ck_assert_int_eq(gpu_ns_of(result, "block"), 0);
        ck_assert_int_eq(gpu_ns_of(result, "instantiate"), 0);
        ck_assert_int_eq(gpu_ns_of(result, "step #"), 4 * US(425));
    }
}

TEST(processes_have_their_own_node_ids_and_a_node_needs_no_launch)
{
    struct fixture fixture;
    open_export(&fixture);
    for (int64_t pid = 1; pid <= 2; pid++) {
        add_range(&fixture, .name = pid == 1 ? "first" : "second", .start = 10, .end = 20,
                  .pid = pid, .tid = pid);
        add_node(&fixture, pid, 15, 1, 0);
        add_kernel(&fixture, .name = "gemm", .start = 100, .end = 100 + 10 * pid, .pid = pid);
        set_last_node(&fixture, "KERNEL", 1);
    }
    fixture_close(&fixture);
    ck_assert_int_eq(
        sum_of(json_of("report", "kernels", "run.sqlite", "--nvtx", "second"), "total_ns"), 20);
}
