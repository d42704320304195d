#include <stdlib.h>
#include <sys/stat.h>

#include "ncu/writer.h"
#include "support/program.h"

static void add_run(struct ncu_writer *writer, const char *range, const char *kernel, double ns)
{
    ncu_write_number(writer, "gpu__time_duration.sum", ns);
    ncu_write_launch(writer, (struct written_launch){kernel,
                                                     NULL,
                                                     {1},
                                                     {32},
                                                     .domain = "nsight-python",
                                                     .ranges = {range},
                                                     .is_start_end = true});
}

static void finish(struct ncu_writer *writer, const char *path)
{
    struct error error;
    ck_assert(ncu_write_file(writer, path, &error));
}

static void write_example(void)
{
    static const double base[] = {100, 102, 98, 400, 404, 396};
    static const double opt[] = {50, 50.5, 49.5, 40, 50, 60};
    struct ncu_writer writer = {0};
    for (size_t i = 0; i < LENGTH(base); i++) {
        add_run(&writer, "base", "naive", base[i]);
        add_run(&writer, "opt", "tiled", opt[i]);
    }
    finish(&writer, "a.ncu-rep");
}

#define EXAMPLE "ncu", "stats", "a.ncu-rep", "--param", "n=1, 2", "--runs", "3"

TEST(statistics_are_those_of_nsight_python)
{
    static const char *const keys[] = {"mean",      "stddev",  "ci95_low",
                                       "ci95_high", "geomean", "relative_stddev_percent"};
    static const double expected[][6] = {{100, 2, 97.7368, 102.2632, 200, 2},
                                         {400, 4, 395.4736, 404.5264, 200, 1},
                                         {50, 0.5, 49.4342, 50.5658, 50, 1},
                                         {50, 10, 38.6839, 61.3161, 50, 20}};
    static const double ratios[][2] = {{1, 1}, {1, 1}, {0.5, 0.25}, {0.125, 0.25}};
    write_example();
    json_t *plain = json_of(EXAMPLE);
    json_t *normalized = json_of(EXAMPLE, "--normalize", " Base");
    ck_assert_str_eq(column_of(plain, "configuration"), "n=1, n=2, n=1, n=2");
    for (size_t row = 0; row < LENGTH(expected); row++) {
        for (size_t i = 0; i < LENGTH(keys); i++)
            ck_assert_double_eq_tol(real_at(row_at(plain, row), keys[i]), expected[row][i], 1e-4);
        json_t *stable = json_object_get(row_at(plain, row), "stable");
        ck_assert_int_eq(json_is_true(stable), row == 1 || row == 2);
        ck_assert_double_eq_tol(real_at(row_at(normalized, row), "mean"), ratios[row][0], 1e-9);
        ck_assert_double_eq_tol(real_at(row_at(normalized, row), "geomean"), ratios[row][1], 1e-9);
    }
    assert_contains(complaint_of(2, EXAMPLE, "--normalize", "best"), "'base', 'opt'");
}

TEST(derived_metrics_use_metrics_and_parameters)
{
    write_example();
    json_t *result = json_of(EXAMPLE, "--derive", "each[ns]=gpu__time_duration.sum / n^2");
    ck_assert_str_eq(text_at(row_at(result, 5), "metric"), "each");
    ck_assert_double_eq_tol(real_at(row_at(result, 5), "mean"), 100, 1e-9);
    assert_contains(complaint_of(2, EXAMPLE, "--derive", "x=m*2"), "--derive x");
    assert_contains(complaint_of(2, EXAMPLE, "--metric", "dram__bytes.sum"), "--metrics");
    assert_contains(complaint_of(2, "ncu", "stats", "a.ncu-rep", "--runs", "4"), "6 launches");
}

TEST(several_kernels_in_a_run_need_a_way_to_combine)
{
    struct ncu_writer writer = {0};
    add_run(&writer, "pair", "fill", 10);
    add_run(&writer, "pair", "gemm", 30);
    finish(&writer, "a.ncu-rep");
    assert_contains(complaint_of(2, "ncu", "stats", "a.ncu-rep"), "--combine");
    json_t *row = row_at(json_of("ncu", "stats", "a.ncu-rep", "--combine", "sum"), 0);
    ck_assert_double_eq(real_at(row, "mean"), 40);
    ck_assert(is_unknown(row, "stddev") && is_unknown(row, "ci95_low") &&
              is_unknown(row, "stable"));
    row = row_at(json_of("ncu", "stats", "a.ncu-rep", "--ignore", "fill"), 0);
    ck_assert_double_eq(real_at(row, "mean"), 30);
}

TEST(a_timelines_ranges_are_runs)
{
    run_well("demo", "--steps", "4", "-o", "d.sqlite");
    json_t *row = row_where(json_of("ncu", "stats", "d.sqlite", "--annotation", "optimizer"),
                            "metric", "gpu_ns");
    json_t *same = row_where(json_of("report", "nvtx", "d.sqlite"), "name", "optimizer");
    ck_assert_int_eq(integer_at(row, "runs"), 8);
    ck_assert_double_eq_tol(8 * real_at(row, "mean"), (double)integer_at(same, "gpu_ns"), 10);
}

/* It copies the report that the program's argument names. */
static void stand_in_for_ncu(void)
{
    for (int n = 1; n <= 3; n += 2) {
        struct ncu_writer writer = {0};
        add_run(&writer, "gemm", "k", 100 * n);
        finish(&writer, n == 1 ? "1.made" : "3.made");
    }
    write_text_file("ncu", "#!/bin/sh\necho \"$@\" >>calls\n"
                           "while [ \"$1\" != --export ]; do shift; done\n/bin/cp \"$4\" \"$2\"\n");
    chmod("ncu", 0755);
    setenv("NSYSCOPE_NCU", "./ncu", 1);
}

TEST(a_sweep_keeps_what_finished_when_a_configuration_fails)
{
    stand_in_for_ncu();
    struct program_outcome run =
        program_expect(3, WORDS("ncu", "bench", "--runs", "2", "--param", "n=1,2,3", "--format",
                                "json", "--ncu", "--clock-control base", "--", "app", "{n}.made"));
    assert_contains(run.err, "[5/6] n=3, run 1");
    assert_contains(run.err, "n=2 failed");
    ck_assert_str_eq(column_of(program_json(run), "configuration"), "n=1, n=3");
    assert_contains(text_of_file("calls"), "--clock-control base");
    assert_lacks(text_of_file("calls"), "--clock-control none");
    json_t *row = row_at(json_of("ncu", "stats", "ncu-bench1"), 1);
    ck_assert_double_eq(real_at(row, "mean"), 300);
    ck_assert_int_eq(integer_at(row, "runs"), 2);
    assert_contains(run_well("ncu", "stats", "ncu-bench1").err, "n=2 failed");
    assert_lacks(run.err, "has no {n}");
    assert_contains(run_well("ncu", "bench", "--param", "n=1", "--", "app", "1.made").err,
                    "has no {n}");
    assert_contains(output_of("ncu", "stats", "ncu-bench1"), "████████████████████");
    assert_contains(complaint_of(2, "ncu", "bench", "--keep", "ncu-bench1", "--", "app", "1.made"),
                    "not empty");
}

TEST(a_sweep_checks_its_expressions_before_it_runs)
{
    stand_in_for_ncu();
    assert_contains(complaint_of(2, "ncu", "bench", "--derive", "x=1+", "--", "app"), "--derive");
    assert_contains(
        output_of("ncu", "bench", "--derive", "x=dram__bytes.sum/2", "--dry-run", "--", "app"),
        "gpu__time_duration.sum,dram__bytes.sum");
    ck_assert_int_ne(stat("calls", &(struct stat){0}), 0);
}
