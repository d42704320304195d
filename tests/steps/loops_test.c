/* Steps in programs of many shapes: which they are, their kinds, numbers and pace. */
#include "support/program.h"
#include "support/sim.h"

#define RUN "run.sqlite"

static const json_t *steps_of(struct sim *sim)
{
    sim_close(sim);
    return json_of("report", "iterations", RUN, "--limit", "0");
}

static size_t count_where(const json_t *result, const char *key, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < rows_in(result); i++)
        count += !strcmp(text_at(row_at(result, i), key), text);
    return count;
}

static size_t kinds_in(const json_t *result)
{
    return json_array_size(json_object_get(result, "kinds"));
}

static void assert_steady(const json_t *result, size_t steps, size_t kinds)
{
    ck_assert_uint_eq(rows_in(result), steps);
    ck_assert_uint_eq(kinds_in(result), kinds);
    assert_lacks(column_of(result, "outlier"), "true");
}

/* `range` is put around each layer, unless it is NULL. */
static void add_pass(struct sim *sim, int layers, const char *range)
{
    sim_kernel(sim, "embedding", US(50));
    for (int layer = 0; layer < layers; layer++) {
        if (range)
            sim_push(sim, "%s", range);
        sim_kernel(sim, "gemm", US(200));
        sim_kernel(sim, "attention", US(100));
        sim_kernel(sim, "norm", US(20));
        if (range)
            sim_pop(sim);
    }
    sim_kernel(sim, "gemm", US(500));
}

TEST(passes_are_the_steps_and_not_their_layers_whatever_those_are_called)
{
    static const char *const ranges[] = {NULL, "Torch-Compiled Region: 0/0", "DecoderLayer",
                                         "xyzzy"};
    for (size_t i = 0; i < 2 * LENGTH(ranges); i++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int pass = 0; pass < 6; pass++) {
            add_pass(&sim, 12, ranges[i / 2]);
            if (i % 2)
                sim_sync(&sim);
        }
        const json_t *result = steps_of(&sim);
        ck_assert_str_eq(column_of(result, "kernels"), "38, 38, 38, 38, 38, 38");
        ck_assert_str_eq(text_at(result, "marker"), "embedding");
        assert_contains(text_of_notes(result), "inner loop of 12");
    }
}

TEST(one_pass_has_no_steps_and_two_passes_are_two)
{
    for (int passes = 1; passes <= 2; passes++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int pass = 0; pass < passes; pass++)
            add_pass(&sim, 12, NULL);
        const json_t *result = steps_of(&sim);
        ck_assert_uint_eq(rows_in(result), passes == 2 ? 2 : 0);
        assert_contains(text_of_notes(result), passes == 2 ? "inner loop" : "--marker");
    }
}

TEST(a_chore_every_tenth_pass_makes_no_outer_loop)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int pass = 0; pass < 40; pass++) {
        add_pass(&sim, 4, NULL);
        if (pass % 10 == 9) {
            sim_copy(&sim, COPY_DEVICE_TO_HOST, US(2));
            sim_sync(&sim);
        }
    }
    ck_assert_uint_eq(rows_in(steps_of(&sim)), 40);
}

TEST(a_solver_that_checks_its_residual_every_twentieth_step_has_all_its_steps)
{
    struct sim sim;
    sim_open(&sim, RUN);
    sim_kernel(&sim, "init", MS(1));
    for (int step = 0; step < 200; step++) {
        sim_kernel(&sim, "jacobi", US(200));
        sim_kernel(&sim, "halo", US(10));
        if (step % 20 == 19) {
            sim_kernel(&sim, "norm", US(20));
            sim_copy(&sim, COPY_DEVICE_TO_HOST, US(2));
            sim_sync(&sim);
        }
    }
    const json_t *result = steps_of(&sim);
    assert_steady(result, 200, 1);
    for (size_t step = 0; step < 200; step++)
        ck_assert_int_eq(integer_at(row_at(result, step), "kernels"), step % 20 == 19 ? 3 : 2);
    ck_assert_int_eq(integer_at(json_object_get(result, "gpu_time"), "start_up_ns"), MS(1));
}

TEST(passes_whose_kernels_change_with_the_inputs_shape_are_one_kind_of_step)
{
    enum { PASSES = 30, LAYERS = 6 };
    for (unsigned seed = 0; seed < 12; seed++) {
        struct random random = random_seeded(seed);
        struct sim sim;
        sim_open(&sim, RUN);
        for (int pass = 0; pass < PASSES; pass++) {
            int64_t tokens = random_between(&random, 50, 200);
            const char *gemm = kept(memory_format("gemm_%d", 16 << random_between(&random, 0, 4)));
            sim_kernel(&sim, "embedding", US(tokens) / 2);
            for (int layer = 0; layer < LAYERS; layer++) {
                sim_kernel(&sim, "norm", US(tokens) / 5);
                sim_kernel(&sim, gemm, US(2 * tokens));
                sim_kernel(&sim, "attention", US(tokens));
            }
            sim_kernel(&sim, "head", US(3 * tokens));
            sim_sync(&sim);
        }
        const json_t *result = steps_of(&sim);
        ck_assert_uint_eq(rows_in(result), PASSES);
        ck_assert_uint_eq(kinds_in(result), 1);
        for (size_t pass = 0; pass < PASSES; pass++)
            ck_assert_int_eq(integer_at(row_at(result, pass), "kernels"), 3 * LAYERS + 2);
    }
}

TEST(a_loader_threads_numbered_batches_are_no_steps_and_its_copies_belong_to_the_steps)
{
    enum { STEPS = 20, LOADER = FIXTURE_PID + 1 };
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < STEPS; step++) {
        sim_stage(&sim, "forward", "gemm", MS(2));
        sim.tid = LOADER;
        sim_push(&sim, "batch %d", step + 2);
        sim_copy(&sim, COPY_HOST_TO_DEVICE, MS(3));
        sim_pop(&sim);
        sim.tid = 0;
        sim_stage(&sim, "backward", "wgrad", MS(3));
        sim_sync(&sim);
    }
    const json_t *result = steps_of(&sim);
    assert_steady(result, STEPS, 1);
    ck_assert_uint_eq(count_where(result, "name", "forward"), STEPS);
    ck_assert_int_eq(sum_of(result, "gpu_busy_ns"), STEPS * MS(8));
    ck_assert_double_eq(real_at(result, "coverage"), 1);
}

TEST(time_steps_are_the_steps_though_their_solver_takes_more_or_fewer_turns)
{
    struct random random = random_seeded(3);
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < 12; step++) {
        sim_kernel(&sim, "assemble", US(900));
        for (int64_t turn = random_between(&random, 8, 20); turn > 0; turn--) {
            sim_kernel(&sim, "spmv", US(200));
            sim_kernel(&sim, "dot", US(20));
            sim_sync(&sim);
        }
        sim_kernel(&sim, "update", US(300));
    }
    const json_t *result = steps_of(&sim);
    ck_assert_uint_eq(rows_in(result), 12);
    ck_assert_double_eq(real_at(result, "coverage"), 1);
}

TEST(a_loop_of_kernels_and_then_one_of_graphs_are_two_kinds)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int i = 0; i < 30; i++) {
        sim_kernel(&sim, "a", US(30));
        sim_kernel(&sim, "b", US(30));
    }
    sim_sync(&sim);
    for (int i = 0; i < 30; i++)
        sim_graph(&sim, US(40));
    const json_t *result = steps_of(&sim);
    assert_steady(result, 60, 2);
    ck_assert_uint_eq(count_where(result, "kind", "loop 2"), 30);
    ck_assert_uint_eq(rows_in(json_of("report", "iterations", RUN, "--marker", "cudaGraphLaunch",
                                      "--limit", "0")),
                      30);
    ck_assert_uint_eq(
        rows_in(json_of("report", "iterations", RUN, "--marker", "B", "--limit", "0")), 30);
}

TEST(a_range_that_only_wraps_a_loop_is_its_parent_also_where_it_repeats)
{
    static const char *const names[][2] = {{"epoch", "batch"},
                                           {"trial", "forward"},
                                           {"foo", "bar"},
                                           {"request", "decode"},
                                           {"iteration", "step"}};
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int round = 0; round < 4; round++) {
            sim_push(&sim, "%s", names[i][0]);
            for (int step = 0; step < 9; step++)
                sim_stage(&sim, names[i][1], "gemm", MS(1));
            sim_sync(&sim);
            sim_pop(&sim);
            sim.now_ns += MS(50);
        }
        const json_t *result = steps_of(&sim);
        assert_steady(result, 36, 1);
        ck_assert(is_unknown(row_at(result, 8), "period_ns"));
    }
}

TEST(a_step_that_holds_microbatches_and_an_update_is_the_step)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < 5; step++) {
        sim_push(&sim, "step %d", step);
        for (int i = 0; i < 4; i++)
            sim_stage(&sim, "batch", "gemm", MS(2));
        sim_kernel(&sim, "adam", US(100));
        sim_pop(&sim);
    }
    ck_assert_str_eq(column_of(steps_of(&sim), "kernels"), "5, 5, 5, 5, 5");
}

TEST(variants_under_their_own_parents_are_kinds_also_with_equal_kernels)
{
    static const int lengths[] = {1, 6, 2};
    struct sim sim;
    sim_open(&sim, RUN);
    for (size_t variant = 0; variant < LENGTH(lengths); variant++) {
        sim_push(&sim, "size %d", 128 << variant);
        for (int step = 0; step < 10; step++) {
            sim_stage(&sim, "step", "stencil", MS(lengths[variant]));
            sim_sync(&sim);
        }
        sim_pop(&sim);
    }
    const json_t *result = steps_of(&sim);
    assert_steady(result, 30, 3);
    const json_t *kind =
        row_where(json_of("report", "iterations", RUN, "--by", "kind"), "kind", "step in size 256");
    ck_assert_int_eq(integer_at(kind, "period_p99_ns") / MS(1), 6);
    ck_assert_int_eq(integer_at(kind, "latency_p50_ns") / MS(1), 6);
}

TEST(steps_that_launch_other_kernels_are_a_kind_from_three_on_and_else_outliers)
{
    for (int prefills = 2; prefills <= 3; prefills++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int step = 0; step < 30; step++) {
            bool is_prefill = step == 4 || step == 11 || (step == 23 && prefills == 3);
            sim_push(&sim, "execute_%d(%d)", is_prefill, 8 + step / 7);
            sim_kernel(&sim, is_prefill ? "big" : "small", MS(is_prefill ? 40 : 4));
            sim_sync(&sim);
            sim_pop(&sim);
        }
        const json_t *result = steps_of(&sim);
        ck_assert_uint_eq(rows_in(result), 30);
        ck_assert_uint_eq(kinds_in(result), prefills == 3 ? 2 : 1);
        ck_assert(json_is_true(json_object_get(row_at(result, 11), "outlier")) == (prefills == 2));
    }
}

TEST(a_fixed_cycle_of_one_name_has_no_outliers_and_a_stall_in_it_is_one)
{
    static const int cycle[] = {1, 6, 2, 1};
    for (int stalls = 0; stalls < 2; stalls++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int step = 0; step < 32; step++) {
            sim_stage(&sim, "step", "gemm", MS(cycle[step % 4]));
            sim_sync(&sim);
            sim.now_ns += stalls && step == 19 ? MS(30) : 0;
        }
        const json_t *result = steps_of(&sim);
        for (size_t i = 0; i < rows_in(result); i++)
            ck_assert(json_is_true(json_object_get(row_at(result, i), "outlier")) ==
                      (stalls && i == 19));
    }
}

TEST(a_few_numbered_phases_that_differ_are_no_steps)
{
    struct sim sim;
    sim_open(&sim, RUN);
    sim_stage(&sim, "phase 1", "load", MS(1));
    sim_stage(&sim, "phase 2", "solve", MS(9));
    sim_stage(&sim, "phase 3", "store", MS(3));
    ck_assert_uint_eq(rows_in(steps_of(&sim)), 0);
}

TEST(the_profilers_ranges_and_a_librarys_are_no_steps)
{
    static const char *const names[] = {"Holding GIL", "ncclGroupEnd", "[DALI][Executor] RunGPU"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct sim sim;
        sim_open(&sim, RUN);
        for (int step = 0; step < 40; step++) {
            sim_push(&sim, "%s", names[i]);
            sim.now_ns += MS(1);
            sim_pop(&sim);
        }
        ck_assert_uint_eq(rows_in(steps_of(&sim)), 0);
    }
}

#define picked(text) column_of(json_of("report", "iterations", RUN, "--iteration", text), "name")

TEST(a_bare_number_is_the_heaviest_familys_own)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 10; step < 16; step++) {
        sim_stage(&sim, kept(memory_format("train_step %d", step)), "gemm",
                  MS(step == 13 ? 12 : 5));
        sim_stage(&sim, kept(memory_format("val_step %d", step)), "gemm", MS(2));
        sim_sync(&sim);
    }
    const json_t *result = steps_of(&sim);
    ck_assert_str_eq(column_of(result, "iteration"),
                     "10, @1, 11, @3, 12, @5, 13, @7, 14, @9, 15, @11");
    ck_assert_str_eq(picked("12"), "train_step 12");
    ck_assert_str_eq(picked("11-12"), "train_step 11, val_step 11, train_step 12");
    ck_assert_str_eq(picked("Val_Step 12"), "val_step 12");
    ck_assert_str_eq(picked("@1-2"), "val_step 10, train_step 11");
    ck_assert_str_eq(picked("first"), "train_step 10");
    ck_assert_str_eq(picked(" LAST"), "val_step 15");
    ck_assert_str_eq(picked("slowest"), "train_step 13");
    assert_contains(picked("typical"), "train_step");
    assert_contains(complaint_of(2, "tree", RUN, "--iteration", "2"), "10 to 15");
}

TEST(the_period_is_the_gpus_where_the_host_runs_ahead)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < 8; step++)
        sim_stage(&sim, "step", "gemm", MS(20));
    const json_t *result = steps_of(&sim);
    ck_assert_int_eq(integer_at(result, "median_period_ns"), MS(20));
    ck_assert_int_lt(integer_at(row_at(result, 7), "start_ns"), MS(2));
    ck_assert_int_eq(integer_at(row_at(result, 7), "latency_ns") / MS(1), 159);
    const char *screen = output_of("render", RUN, "--iteration", "5", "--keys", "} } {");
    assert_contains(line_with(screen, RUN), "step 6 · 20.0 ms");
}
