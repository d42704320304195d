/* A rank is the same GPU to every command, however many of them a file has. */
#include "support/fixture.h"
#include "support/program.h"

/*
 * A node of two processes, which work on GPUs 1 and 2. Only the second ever syncs. Both also touch
 * GPU 0 early on, for longer than they work, but nothing communicates there.
 */
static void write_node(const char *path, const char *kernel)
{
    struct fixture fixture;
    fixture_open(&fixture, path);
    for (int64_t gpu = 1; gpu <= 2; gpu++) {
        int64_t pid = 100 * gpu;
        add_launch(&fixture, 1000, "warm", 2000, 90000, .pid = pid, .tid = pid, .correlation = 1);
        add_launch(&fixture, 100000, "ncclDevKernel_AllReduce", 101000, 105000, .pid = pid,
                   .tid = pid, .device = gpu, .correlation = 2);
        add_launch(&fixture, 110000, "fill", 111000, 112000, .pid = pid, .tid = pid, .device = gpu,
                   .correlation = 3);
        add_range(&fixture, "late", .start = 199000, .end = 220000, .pid = pid, .tid = pid);
        add_launch(&fixture, 200000, kernel, 201000, 201000 + 1000 * gpu, .pid = pid, .tid = pid,
                   .device = gpu, .correlation = 4);
    }
    add_call(&fixture, "cudaDeviceSynchronize", 201000, 210000, .pid = 200, .tid = 200);
    fixture_close(&fixture);
}

#define NODES "a.sqlite", "b.sqlite"

static void write_nodes(void)
{
    write_node("a.sqlite", "first");
    write_node("b.sqlite", "second");
}

TEST(the_gpus_of_one_file_are_the_same_ranks_to_every_report)
{
    write_node("a.sqlite", "gemm");
    ck_assert_str_eq(column_of(json_of("report", "ranks", "a.sqlite", "--by", "rank"), "gpu"),
                     "1, 2");
    ck_assert_str_eq(column_of(json_of("report", "summary", "a.sqlite"), "rank"), "0, 0, 1");
    ck_assert_str_eq(column_of(json_of("report", "syncs", "a.sqlite"), "rank"), "1");
    const json_t *kernels = json_of("report", "kernels", "a.sqlite", "--rank", "1");
    ck_assert_int_eq(integer_at(row_where(kernels, "name", "gemm"), "total_ns"), 2000);
    ck_assert_str_eq(column_of(json_of("search", "late", "a.sqlite"), "rank"), "0, 1");
    ck_assert_str_eq(column_of(json_of("search", "late", "a.sqlite", "--rank", "1"), "pid"), "200");
    assert_contains(complaint_of(2, "report", "kernels", "a.sqlite", "--rank", "2"),
                    "the ranks are 0-1");
}

TEST(the_ranks_of_a_second_node_follow_those_of_the_first)
{
    write_nodes();
    ck_assert_str_eq(column_of(json_of("report", "ranks", NODES, "--by", "rank"), "rank"),
                     "0, 1, 2, 3");
    const json_t *found = json_of("search", "second", NODES, "--rank", "3");
    ck_assert_str_eq(column_of(found, "gpu"), "2");
    ck_assert_str_eq(column_of(found, "rank"), "3");
    const char *query = "SELECT value FROM StringIds WHERE value IN ('first', 'second')";
    ck_assert_str_eq(column_of(json_of("sql", NODES, query, "--rank", "1"), "value"), "first");
    ck_assert_str_eq(column_of(json_of("sql", NODES, query, "--rank", "3"), "value"), "second");
}

TEST(a_part_without_collectives_has_the_ranks_of_the_whole)
{
    write_node("a.sqlite", "gemm");
    const json_t *found =
        json_of("search", "gemm", "a.sqlite", "--trim", "190us", "230us", "--partial");
    ck_assert_str_eq(column_of(found, "rank"), "0, 1");
    found = json_of("search", "late", "a.sqlite", "--gpu", "2", "--partial");
    ck_assert_str_eq(column_of(found, "rank"), "1");
}

TEST(a_file_by_itself_has_the_rank_that_it_recorded)
{
    run_well("demo", "--ranks", "3", "--steps", "3", "-o", "job");
    ck_assert_str_eq(column_of(json_of("info", "job/rank2.sqlite", "--rank", "2"), "rank"), "2");
    assert_contains(complaint_of(2, "info", "job/rank2.sqlite", "--rank", "0"),
                    "the only rank is 2");
}

static const char *ranks_kept_by(const char *stored)
{
    write_text_file(
        "s/filters/old.json",
        kept(memory_format("{\"version\": 1, \"name\": \"old\", \"filter\": %s}", stored)));
    const json_t *found =
        json_of("search", "late", NODES, "--session", "s", "--named-filter", "old");
    return column_of(found, "rank");
}

TEST(a_filter_of_version_0_1_keeps_the_files_that_it_kept)
{
    write_nodes();
    ck_assert_str_eq(ranks_kept_by("{\"ranks\": [1], \"ranks_as_shown\": true}"), "2, 3");
    ck_assert_str_eq(ranks_kept_by("{\"ranks\": [1]}"), "2, 3");
    ck_assert_str_eq(ranks_kept_by("{\"ranks\": [1], \"ranks_are_gpus\": true}"), "1");
}
