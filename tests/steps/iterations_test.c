/* Which ranges or kernels are the loop, and what is said of each turn. Times are milliseconds. */
#include "support/inspect.h"
#include "support/program.h"
#include "support/sim.h"

#define NAMED(...) kept(memory_format(__VA_ARGS__))

/* A range, and a kernel of 1 ms that it launches. `row` gives the thread and the range's type. */
static void add_turn(struct fixture *fixture, const char *name, int start, int end,
                     struct fixture_row row)
{
    add_range(fixture, .name = name, .start = MS(start), .end = MS(end), .pid = row.pid,
              .tid = row.tid, .type = row.type);
    add_launch(fixture, MS(start) + 1000, .name = "work", .start = MS(start + 1),
               .end = MS(start + 2), .pid = row.pid, .tid = row.tid, .device = row.device);
}

#define turn(fixture, name, start, end) add_turn(fixture, name, start, end, (struct fixture_row){0})

static const json_t *report(struct fixture *fixture)
{
    fixture_close(fixture);
    return json_of("report", "iterations", fixture->path);
}

static const char *milliseconds(const json_t *result, const char *key)
{
    struct buffer text = {0};
    for (size_t i = 0; i < rows_in(result); i++) {
        const json_t *value = json_object_get(row_at(result, i), key);
        buffer_add(&text, i ? " " : "");
        buffer_add(&text, json_is_null(value) ? "-" : NAMED("%g", json_number_value(value) / 1e6));
    }
    return kept(buffer_take(&text));
}

static void assert_four_steps(const char *const names[4], int64_t type, const char *method)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int i = 0; i < 4; i++)
        add_turn(&fixture, names[i], 100 + i * 50, 130 + i * 50,
                 (struct fixture_row){.type = type});
    const json_t *result = report(&fixture);
    ck_assert_str_eq(column_of(result, "name"),
                     NAMED("%s, %s, %s, %s", names[0], names[1], names[2], names[3]));
    ck_assert_str_eq(text_at(result, "method"), method);
    ck_assert_str_eq(milliseconds(result, "duration_ns"), "30 30 30 30");
    ck_assert_str_eq(milliseconds(result, "period_ns"), "50 50 50 -");
    ck_assert_str_eq(milliseconds(result, "gpu_busy_ns"), "1 1 1 1");
}

TEST(steps_are_found_under_each_naming_pushed_or_started)
{
    static const char *const numbered[][4] = {
        {"step 54", "step 55", "step 56", "step 57"},
        {"Batch 8", "Batch 9", "Batch 10", "Batch 11"},
        {"ProfilerStep#3", "ProfilerStep#4", "ProfilerStep#5", "ProfilerStep#6"},
        {"Step 190 to 200", "Step 200 to 210", "Step 210 to 220", "Step 220 to 230"},
        {"iter_0", "iter_1", "iter_2", "iter_3"},
        {"iteration1", "iteration2", "iteration3", "iteration4"},
    };
    const char *enqueue = "ExecutionContext::enqueue";
    for (int64_t type = 59; type <= 60; type++) {
        for (size_t i = 0; i < LENGTH(numbered); i++)
            assert_four_steps(numbered[i], type, "numbered_nvtx");
        assert_four_steps(WORDS(enqueue, enqueue, enqueue, enqueue), type, "repeating_nvtx");
    }
}

TEST(ranges_that_take_turns_are_one_iteration)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int at = 100; at < 400; at += 100) {
        turn(&fixture, "forward", at, at + 20);
        turn(&fixture, "backward", at + 30, at + 70);
        turn(&fixture, "update", at + 80, at + 90);
    }
    const json_t *result = report(&fixture);
    ck_assert_str_eq(milliseconds(result, "duration_ns"), "90 90 90");
    ck_assert_str_eq(column_of(result, "kernels"), "3, 3, 3");
}

TEST(a_step_of_several_processes_is_one_row_from_first_start_to_last_end)
{
    for (int numbered = 0; numbered < 2; numbered++) {
        struct fixture fixture;
        fixture_open(&fixture, "run.sqlite");
        for (int i = 1; i <= 4; i++) {
            const char *name = numbered ? NAMED("step %d", i) : "train_step";
            turn(&fixture, name, i * 100, i * 100 + 60);
            add_turn(&fixture, name, i * 100 + 5, i * 100 + 70 + i,
                     (struct fixture_row){.pid = 200, .device = 1});
        }
        const json_t *result = report(&fixture);
        ck_assert_str_eq(milliseconds(result, "start_ns"), "100 200 300 400");
        ck_assert_str_eq(milliseconds(result, "duration_ns"), "71 72 73 74");
        ck_assert_str_eq(column_of(result, "kernels"), "2, 2, 2, 2");
    }
}

static void add_epochs(struct fixture *fixture, int epochs, int batches)
{
    for (int epoch = 0; epoch < epochs; epoch++) {
        int at = 100 + epoch * batches * 10;
        add_range(fixture, .name = NAMED("Epoch %d", epoch), .start = MS(at) - 1,
                  .end = MS(at + batches * 10 - 1));
        for (int i = 0; i < batches; i++)
            turn(fixture, NAMED("Batch %d", i), at + i * 10, at + i * 10 + 8);
    }
}

TEST(batches_are_the_steps_where_epochs_repeat_their_numbers)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_epochs(&fixture, 3, 2);
    const json_t *result = report(&fixture);
    ck_assert_str_eq(column_of(result, "name"),
                     "Batch 0, Batch 1, Batch 0, Batch 1, Batch 0, Batch 1");
    ck_assert_str_eq(milliseconds(result, "period_ns"), "10 10 10 10 10 -");
    assert_contains(complaint_of(2, "tree", fixture.path, "--iteration", "Batch 1"),
                    "3 iterations are named");
}

TEST(what_repeats_inside_a_step_is_not_the_step)
{
    static const char *const inner[] = {"aten::mm", "layer", "decoder", "expert"};
    for (size_t kind = 0; kind < LENGTH(inner); kind++) {
        struct fixture fixture;
        fixture_open(&fixture, "run.sqlite");
        for (int i = 1; i <= 2; i++) {
            add_range(&fixture, .name = NAMED("step %d", i), .start = MS(i * 100 - 1),
                      .end = MS(i * 100 + 90));
            for (int n = 0; n < 8; n++)
                turn(&fixture, kind % 2 ? NAMED("%s %d", inner[kind], n) : inner[kind],
                     i * 100 + n * 10, i * 100 + n * 10 + 9);
        }
        ck_assert_str_eq(column_of(report(&fixture), "name"), "step 1, step 2");
    }
}

TEST(operators_and_layers_that_repeat_without_a_step_give_no_iterations)
{
    static const char *const names[] = {"aten::mm",     "Layer",       "ncclAllReduce",
                                        "model.layers", "cublasSgemm", "TransformerBlock",
                                        "DecoderLayer"};
    for (size_t kind = 0; kind < 2 * LENGTH(names); kind++) {
        struct fixture fixture;
        fixture_open(&fixture, "run.sqlite");
        const char *name = names[kind / 2];
        for (int n = 1; n <= 8; n++)
            turn(&fixture, kind % 2 ? NAMED("%s %d", name, n) : name, n * 10, n * 10 + 9);
        const json_t *result = report(&fixture);
        ck_assert_str_eq(column_of(result, "name"), "");
        assert_contains(text_of_notes(result), "--marker");
    }
}

static void add_kernel_loop(struct fixture *fixture)
{
    static const char *const names[] = {"advect", "halo", "halo", "solve"};
    add_kernel(fixture, .name = "init", .start = MS(50), .end = MS(51));
    for (int i = 0; i < 20; i++)
        add_kernel(fixture, .name = names[i % 4], .start = MS(100 + i * 5), .end = MS(103 + i * 5));
}

TEST(a_kernel_sequence_is_the_loop_where_no_range_is_a_step)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_kernel_loop(&fixture);
    const json_t *result = report(&fixture);
    ck_assert_str_eq(text_at(result, "method"), "kernel_sequence");
    ck_assert_str_eq(milliseconds(result, "start_ns"), "100 120 140 160 180");
    ck_assert_str_eq(milliseconds(result, "gpu_busy_ns"), "12 12 12 12 12");
    ck_assert_str_eq(column_of(json_of("search", "", fixture.path, "--iteration", "1"), "name"),
                     "advect, halo, halo, solve");

    fixture_open(&fixture, "ranged.sqlite");
    add_kernel_loop(&fixture);
    add_range(&fixture, .name = "setup", .start = MS(1), .end = MS(2));
    ck_assert_uint_eq(rows_in(report(&fixture)), 5);
}

TEST(kernels_in_no_order_give_no_iterations)
{
    for (unsigned seed = 1; seed < 12; seed++) {
        struct random random = random_seeded(seed);
        struct fixture fixture;
        fixture_open(&fixture, "run.sqlite");
        for (int i = 0; i < 200; i++)
            add_kernel(&fixture, .name = NAMED("kernel%d", (int)random_between(&random, 0, seed)),
                       .start = MS(i + 1), .end = MS(i + 2));
        ck_assert_msg(!rows_in(report(&fixture)), "with %u names", seed + 1);
    }
}

/* Each range is 10 ms long, but for the third, which is 19. */
static void add_timed_steps(struct fixture *fixture, const int periods[], int count)
{
    for (int i = 0, at = 100; i < count; at += periods[i++])
        turn(fixture, NAMED("step %d", i), at, at + (i == 2 ? 19 : 10));
}

TEST(outliers_go_by_the_period_and_warm_up_is_left_out)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_timed_steps(&fixture, (const int[]){500, 20, 21, 22, 34, 23, 0}, 7);
    const json_t *result = report(&fixture);
    ck_assert_str_eq(column_of(result, "status"),
                     "warm-up, steady, steady, steady, steady, steady, steady");
    ck_assert_str_eq(column_of(result, "outlier"),
                     "false, false, false, false, true, false, false");
    ck_assert_int_eq(integer_at(result, "median_period_ns"), MS(22));
    assert_contains(text_of_notes(result), "the slowest is step 4");
}

TEST(steps_that_the_capture_cuts_are_labelled_and_left_out)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "step 99", .start = MS(-900), .end = MS(90));
    add_timed_steps(&fixture, (const int[]){20, 20, 20, 0}, 4);
    turn(&fixture, "step 4", 180, 0);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET end = NULL WHERE end = 0");
    add_kernel(&fixture, .name = "late", .start = MS(800), .end = MS(900));
    const json_t *result = report(&fixture);
    ck_assert_str_eq(column_of(result, "status"),
                     "cut-off, steady, steady, steady, steady, cut-off");
    assert_lacks(column_of(result, "outlier"), "true");
    ck_assert_int_eq(integer_at(result, "median_period_ns"), MS(20));
    ck_assert_int_eq(integer_at(result, "median_duration_ns"), MS(10));
}

TEST(a_step_owns_the_work_that_it_launched_also_where_that_runs_later)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int i = 0; i < 3; i++) {
        add_range(&fixture, .name = NAMED("step %d", i), .start = MS(10 + i * 10),
                  .end = MS(19 + i * 10));
        add_launch(&fixture, MS(11 + i * 10), .name = NAMED("late%d", i), .start = MS(25 + i * 30),
                   .end = MS(45 + i * 31));
    }
    add_launch(&fixture, MS(22), .name = "beside", .start = MS(70), .end = MS(80), .stream = 8);
    ck_assert_str_eq(milliseconds(report(&fixture), "gpu_busy_ns"), "20 25 22");
    ck_assert_str_eq(
        column_of(json_of("search", "", fixture.path, "--kind", "kernel", "--iteration", "1"),
                  "name"),
        "late1, beside");
}

TEST(a_step_that_never_closed_is_cut_off_and_does_not_swallow_the_later_ones)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t i = 0; i < 6; i++) {
        add_range(&fixture, .name = kept(memory_format("step %d", (int)i)), .start = 100 * i,
                  .end = 100 * i + 90);
        add_launch(&fixture, 100 * i + 10, .name = "gemm", .start = 100 * i + 20,
                   .end = 100 * i + 50);
    }
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET end = NULL WHERE text = 'step 2'");
    fixture_close(&fixture);
    json_t *report = json_of("report", "iterations", "run.sqlite");
    ck_assert_uint_eq(rows_in(report), 6);
    ck_assert_str_eq(text_at(row_at(report, 2), "status"), "cut-off");
    for (size_t i = 0; i < 5; i++) {
        ck_assert_int_eq(integer_at(row_at(report, i), "period_ns"), 100);
        ck_assert_int_eq(integer_at(row_at(report, i), "kernels"), 1);
    }
}

TEST(ranges_whose_names_are_missing_are_no_steps)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t i = 0; i < 6; i++)
        add_range(&fixture, .start = 100 * i, .end = 100 * i + 90);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET textId = 50 + rowid %% 2");
    fixture_close(&fixture);
    ck_assert_uint_eq(rows_in(json_of("report", "iterations", "run.sqlite")), 0);
}
