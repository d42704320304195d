/* What info, tree, render, demo and list give, and what stands in for the viewer in a pipe. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "demo/demo.h"
#include "support/program.h"
#include "support/sample.h"

TEST(info_counts_the_rows_of_each_kind)
{
    sample_write(SAMPLE);
    const json_t *counts = json_object_get(json_of("info", SAMPLE), "counts");
    ck_assert_int_eq(integer_at(counts, "kernel"), 12);
    ck_assert_int_eq(integer_at(counts, "memcpy"), 1);
    ck_assert_int_eq(integer_at(counts, "memset"), 1);
    ck_assert_int_eq(integer_at(counts, "api"), 13);
    ck_assert_int_eq(integer_at(counts, "nvtx_range"), 9);
    ck_assert_int_eq(integer_at(counts, "nvtx_mark"), 1);
}

TEST(info_gives_the_span_and_how_busy_each_gpu_was)
{
    sample_write(SAMPLE);
    const json_t *info = json_of("info", SAMPLE);
    ck_assert_int_eq(integer_at(info, "span_ns"), 290 * MILLISECOND_NS);
    ck_assert_uint_eq(rows_in(info), 2);
    ck_assert_str_eq(text_at(row_at(info, 0), "name"), "Model T");
    ck_assert_int_eq(integer_at(row_at(info, 0), "span_ns"), (270 - 2) * MILLISECOND_NS);
    ck_assert_int_eq(integer_at(row_at(info, 0), "busy_ns"), (3 * 32 + 4 + 1) * MILLISECOND_NS);
    ck_assert_int_eq(integer_at(row_at(info, 1), "busy_ns"), 15 * MILLISECOND_NS);
}

TEST(what_was_not_measured_is_null_and_not_zero)
{
    sample_write(SAMPLE);
    ck_assert(json_is_null(json_object_get(row_at(json_of("info", SAMPLE), 0), "memory_bytes")));
    const json_t *kernel = row_where(json_of("tree", SAMPLE), "name", "gemm");
    ck_assert(json_is_null(json_object_get(kernel, "cpu_ns")));
}

CORPUS_TEST(info_gives_the_known_figures_of_a_real_profile)
{
    copy_file(corpus_path("nccl-2gpu-before"), SAMPLE);
    const json_t *info = json_of("info", SAMPLE);
    ck_assert_int_eq(integer_at(json_object_get(info, "counts"), "kernel"),
                     query_integer(SAMPLE, "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL"));
    ck_assert_int_eq(integer_at(row_at(info, 0), "busy_ns"), 273817787);
    ck_assert_int_eq(integer_at(row_at(info, 1), "busy_ns"), 267275916);
}

TEST(tree_gives_each_range_with_the_work_that_it_launched)
{
    sample_write(SAMPLE);
    const json_t *tree = json_of("tree", SAMPLE);
    const json_t *step = row_where(tree, "name", "step 1");
    ck_assert_int_eq(integer_at(step, "count"), 1);
    ck_assert_int_eq(integer_at(step, "start_ns"), SAMPLE_NS(100));
    ck_assert_int_eq(integer_at(step, "cpu_ns"), 90 * MILLISECOND_NS);
    ck_assert_int_eq(integer_at(step, "gpu_ns"), (10 + 2 + 20 + 5) * MILLISECOND_NS);
    ck_assert_int_eq(integer_at(step, "kernels"), 4);
    ck_assert_int_eq(integer_at(row_where(tree, "name", "relu"), "depth"),
                     integer_at(step, "depth") + 2);
}

TEST(merged_tree_adds_up_the_ranges_of_one_name)
{
    sample_write(SAMPLE);
    const json_t *forward = row_where(json_of("tree", SAMPLE, "--merge"), "name", "forward");
    ck_assert_int_eq(integer_at(forward, "count"), SAMPLE_STEPS);
    ck_assert_int_eq(integer_at(forward, "cpu_ns"), 20 * MILLISECOND_NS * SAMPLE_STEPS);
    ck_assert_int_eq(integer_at(forward, "gpu_ns"), 12 * MILLISECOND_NS * SAMPLE_STEPS);
    ck_assert_int_eq(integer_at(forward, "kernels"), 6);
}

TEST(tree_stops_at_the_depth_given)
{
    sample_write(SAMPLE);
    const char *tree = output_of("tree", SAMPLE, "--depth", "2");
    assert_contains(tree, "forward");
    assert_lacks(tree, "gemm");
}

TEST(render_fills_the_size_given)
{
    sample_write(SAMPLE);
    char *rest = kept(memory_text(output_of("render", SAMPLE, "--size", "91x27")));
    int lines = 0;
    int widest = 0;
    for (; *rest; lines++) {
        int width = text_width(strsep(&rest, "\n"), false);
        widest = MAX(widest, width);
        ck_assert_ptr_nonnull(rest);
    }
    ck_assert_int_eq(lines, 27);
    ck_assert_int_eq(widest, 91);
}

TEST(render_presses_named_keys_and_types_other_words)
{
    sample_write(SAMPLE);
    /* The viewer opens on step 1, so the next wgrad is that of step 2. */
    const char *screen = output_of("render", SAMPLE, "--keys", "/wgrad Enter Tab");
    assert_contains(line_with(screen, "grid 64×2×1"), "wgrad");
    assert_contains(line_with(screen, "grid 64×2×1"), "1.250");
}

TEST(render_has_colour_only_when_asked)
{
    sample_write(SAMPLE);
    assert_lacks(output_of("render", SAMPLE), "\033");
    assert_contains(output_of("render", SAMPLE, "--color"), "38;5;");
}

TEST(render_saves_nothing)
{
    struct stat status;
    sample_write(SAMPLE);
    run_well("render", SAMPLE, "--keys", "Tab + C Right q q");
    ck_assert_int_ne(stat(".config", &status), 0);
    ck_assert_int_ne(stat(SAMPLE ".nsyscope", &status), 0);
}

TEST(demo_writes_a_labelled_export_of_two_gpus)
{
    assert_contains(output_of("demo", "-o", "demo.sqlite"), "simulated");
    const json_t *info = json_of("info", "demo.sqlite");
    ck_assert(json_is_true(json_object_get(info, "demo")));
    ck_assert_uint_eq(rows_in(info), 2);
    ck_assert_int_eq(
        integer_at(json_object_get(info, "counts"), "kernel"),
        query_integer("demo.sqlite", "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL"));
}

TEST(demo_has_one_stalled_step_a_host_that_runs_ahead_and_a_nameless_autograd_thread)
{
    run_well("demo", "-o", "demo.sqlite");
    const json_t *steps = json_of("report", "iterations", "demo.sqlite", "--limit", "0");
    for (size_t step = 0; step < DEMO_STEPS; step++)
        ck_assert(json_is_true(json_object_get(row_at(steps, step), "outlier")) ==
                  (step == DEMO_STALLED_STEP));
    ck_assert_int_gt(integer_at(row_at(steps, 7), "latency_ns"),
                     2 * integer_at(row_at(steps, 7), "period_ns"));
    ck_assert_int_eq(
        query_integer("demo.sqlite",
                      "SELECT count(DISTINCT globalTid) FROM CUPTI_ACTIVITY_KIND_RUNTIME "
                      "WHERE globalTid NOT IN (SELECT globalTid FROM ThreadNames)"),
        2);
}

TEST(list_knows_profiles_by_their_content)
{
    sample_write("no-suffix");
    sample_write_report("run.nsys-rep");
    write_text_file("broken.sqlite", "no database");
    write_text_file("notes.txt", "no profile");
    const json_t *list = json_of("list");
    ck_assert_uint_eq(rows_in(list), 3);
    ck_assert_str_eq(text_at(row_where(list, "name", "no-suffix"), "kind"), "export");
    ck_assert_str_eq(text_at(row_where(list, "name", "run.nsys-rep"), "kind"), "report");
    ck_assert_str_eq(text_at(row_where(list, "name", "broken.sqlite"), "kind"), "unreadable");
}

TEST(a_folder_without_profiles_points_to_the_demo)
{
    assert_contains(output_of("list"), "nsyscope demo");
    ck_assert_uint_eq(rows_in(json_of("list")), 0);
}

TEST(without_a_terminal_a_profile_prints_what_info_prints)
{
    sample_write(SAMPLE);
    ck_assert_str_eq(output_of(SAMPLE), output_of("info", SAMPLE));
    ck_assert(json_equal(json_of(SAMPLE, "--gpu", "1"), json_of("info", SAMPLE, "--gpu", "1")));
}

TEST(without_a_terminal_a_folder_prints_its_list)
{
    ck_assert_int_eq(mkdir("runs", 0755), 0);
    sample_write("runs/first.sqlite");
    sample_write(SAMPLE);
    ck_assert_str_eq(output_of("runs"), output_of("list", "runs"));
    assert_contains(output_of("runs"), "first.sqlite");
    assert_contains(output_of(NULL), SAMPLE);
}

TEST(without_a_terminal_the_demo_prints_its_info_and_leaves_nothing)
{
    assert_contains(output_of("demo", "--steps", "2"), "simulated");
    vec_text names = {0};
    struct error error;
    ck_assert(file_list(getenv("TMPDIR"), &names, &error));
    ck_assert_uint_eq(names.count, 0);
    vec_text_free(&names);
}
