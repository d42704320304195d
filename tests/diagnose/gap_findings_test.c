/* Whom idle time is charged to, in which phase, and on how many GPUs. */
#include "support/training.h"

static void add_steps(struct sim *sim, const char *range, int64_t host_ns)
{
    for (int step = 0; step < 11; step++) {
        sim_push(sim, "step %d", step);
        sim_push(sim, "%s", range);
        sim->now_ns += host_ns;
        sim_pop(sim);
        sim_kernel(sim, "void at::native::solve(int)", MS(10));
        sim_sync(sim);
        sim_pop(sim);
    }
}

TEST(start_up_comes_after_the_steady_steps_however_large_it_is)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    sim_kernel(&sim, "init", US(10));
    sim_call(&sim, "cuModuleLoadData", MS(900));
    add_steps(&sim, "DataLoader", MS(1));
    sim_close(&sim);
    const json_t *result = json_of("diagnose", "run.sqlite");
    ck_assert_str_eq(column_of(result, "rule"), "starved, compute-bound, module-loading");
    ck_assert_str_eq(column_of(result, "phase"), "steady, steady, start-up");
    ck_assert_double_eq_tol(real_at(row_at(result, 0), "share"), 1.0 / 11, 0.003);
    assert_contains(text_at(row_at(result, 0), "advice"), "num_workers");
    assert_contains(text_at(row_at(result, 2), "title"), "At start-up");
    ck_assert(is_unknown(row_at(result, 2), "step_cost_ns"));
}

TEST(one_stall_is_no_cost_of_the_steady_step_and_many_are)
{
    for (int stalls = 1; stalls <= 4; stalls += 3) {
        struct sim sim;
        const char *path = kept(memory_format("%d.sqlite", stalls));
        sim_open(&sim, path);
        for (int step = 0; step < 31; step++) {
            sim_push(&sim, "step %d", step);
            sim_kernel(&sim, "solve", MS(10));
            sim_sync(&sim);
            if (step == 12 || (stalls > 1 && (step == 15 || step == 23 || step == 28))) {
                sim_push(&sim, "save");
                sim.now_ns += MS(300);
                sim_pop(&sim);
            }
            sim_pop(&sim);
        }
        sim_close(&sim);
        const json_t *result = json_of("diagnose", path);
        const json_t *finding = row_where(result, "rule", "starved");
        ck_assert_str_eq(faults_in(result), "starved");
        ck_assert_str_eq(text_at(finding, "phase"), stalls == 1 ? "one-off" : "steady");
        assert_contains(text_at(finding, "title"),
                        stalls == 1 ? "In step 12, GPU 0 waits" : "GPU 0 waits");
        ck_assert_int_eq(integer_at(finding, "cost_ns") / MS(1), 300 * (int64_t)stalls);
    }
}

TEST(a_range_that_only_sounds_like_a_loader_gets_no_advice_on_loaders)
{
    static const char *const names[] = {"input_layernorm", "DataParallel.forward", "prefetch",
                                        "weight_loader"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct sim sim;
        const char *path = kept(memory_format("%zu.sqlite", i));
        sim_open(&sim, path);
        add_steps(&sim, names[i], MS(5));
        sim_close(&sim);
        const json_t *finding = row_at(json_of("diagnose", path), 0);
        assert_contains(text_at(finding, "title"), names[i]);
        assert_contains(text_at(finding, "evidence"), "the capture has no OS calls");
        assert_contains(text_at(finding, "advice"), "osrt");
        assert_lacks(text_at(finding, "advice"), "batch");
    }
}

TEST(a_late_host_is_said_to_be_in_its_blocking_call)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 11; step++) {
        sim_stage(&sim, "step", "solve", MS(2));
        add_os(&sim.fixture, .name = "fwrite", .start = sim.now_ns, .end = sim.now_ns + MS(6));
        sim.now_ns += MS(6);
    }
    sim_close(&sim);
    const json_t *finding = row_at(json_of("diagnose", "run.sqlite"), 0);
    assert_contains(text_at(finding, "title"), "held up in fwrite");
    assert_contains(text_at(finding, "advice"), "file");
}

TEST(the_same_finding_on_two_gpus_is_one_and_answers_to_the_id_of_either)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t i = 0; i < 22; i++)
        add_launch(&fixture, MS(1 + i / 2 * 10) + i % 2, .name = "only", .device = i % 2,
                   .start = MS(1 + i / 2 * 10) + US(5), .end = MS(5 + i / 2 * 10));
    fixture_close(&fixture);
    const json_t *result = json_of("diagnose", "run.sqlite");
    ck_assert_str_eq(column_of(result, "id"), "host-bound");
    ck_assert_int_eq(integer_at(row_at(result, 0), "gpus"), 2);
    assert_contains(text_at(row_at(result, 0), "title"), "Each GPU");
    ck_assert_str_eq(column_of(json_of("propose", "host-bound-gpu1", "run.sqlite"), "finding"),
                     "host-bound");
}

static const json_t *diagnosis_of_small_kernels(bool as_graph)
{
    struct sim sim;
    const char *path = as_graph ? "graph.sqlite" : "plain.sqlite";
    sim_open(&sim, path);
    for (int step = 0; step < 6; step++) {
        sim_push(&sim, "step %d", step);
        if (as_graph)
            sim_call(&sim, "cudaGraphLaunch", US(4));
        for (int64_t i = 0; i < 50; i++) {
            if (as_graph)
                add_kernel(&sim.fixture, .name = "small", .start = sim.now_ns + i * US(5),
                           .end = sim.free_ns = sim.now_ns + i * US(5) + US(2),
                           .correlation = sim.correlation);
            else
                sim_kernel(&sim, "small", US(2));
        }
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    return json_of("diagnose", path);
}

TEST(gaps_inside_a_graph_are_said_to_be_there)
{
    const json_t *finding = row_at(diagnosis_of_small_kernels(true), 0);
    ck_assert_str_eq(text_at(finding, "rule"), "graph-gaps");
    ck_assert_int_eq(integer_at(finding, "step_cost_ns"), 49 * US(3));
    assert_contains(text_at(finding, "advice"), "already is a graph");
    const json_t *plain = diagnosis_of_small_kernels(false);
    ck_assert_str_eq(text_at(row_at(plain, 0), "rule"), "launch-bound");
    assert_lacks(faults_in(plain), "graph");
}

static const json_t *diagnosis_of_migrations(int64_t bytes)
{
    struct sim sim;
    const char *path = kept(memory_format("%d.sqlite", (int)bytes));
    sim_open(&sim, path);
    for (int step = 0; step < 6; step++) {
        sim_push(&sim, "step %d", step);
        sim_kernel(&sim, "solve", MS(4));
        for (int64_t i = 0; i < 10; i++)
            add_copy(&sim.fixture, .type = 11, .bytes = bytes, .stream = 30,
                     .start = sim.now_ns + US(10 + 100 * i), .end = sim.now_ns + US(110 + 100 * i));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    return json_of("diagnose", path);
}

TEST(page_faults_stall_a_kernel_and_a_prefetch_beside_it_does_not)
{
    const json_t *finding = row_at(diagnosis_of_migrations(65536), 0);
    ck_assert_str_eq(text_at(finding, "rule"), "page-migration");
    ck_assert_int_eq(integer_at(finding, "step_cost_ns"), MS(1));
    ck_assert_str_eq(faults_in(diagnosis_of_migrations(2 << 20)), "");
}

static const json_t *diagnosis_after(const char *damage)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    add_steps(&sim, "prepare", 0);
    sim_close(&sim);
    change_export("run.sqlite", "%s", damage);
    return json_of("diagnose", "run.sqlite");
}

TEST(lost_kernels_come_first_and_their_holes_are_not_the_programs)
{
    const json_t *result =
        diagnosis_after("DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid BETWEEN 4 AND 8");
    ck_assert_str_eq(faults_in(result), "broken-capture");
    assert_contains(text_at(row_at(result, 0), "title"), "5 of 11 launches");
    ck_assert_int_eq(integer_at(row_at(result, 0), "cost_ns") / MS(1), 50);
}

TEST(a_late_clock_comes_first_and_no_gap_is_explained)
{
    const json_t *result = diagnosis_after(
        "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET start = start + 8e8, end = end + 8e8");
    ck_assert_str_eq(faults_in(result), "broken-capture");
    assert_contains(text_at(row_at(result, 0), "title"), "800 ms late");
    ck_assert_str_eq(column_of(json_of("report", "gaps", "run.sqlite", "--by", "cause"), "cause"),
                     "unknown");
}

TEST(a_hole_in_an_outlier_is_charged_to_the_broken_capture)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 20; step++) {
        sim_push(&sim, "step %d", step);
        sim_kernel(&sim, "solve", MS(10));
        for (int i = 0; step == 10 && i < 20; i++)
            sim_kernel(&sim, "lost", MS(10));
        sim_kernel(&sim, "solve", MS(10));
        sim_sync(&sim);
        sim_pop(&sim);
    }
    sim_close(&sim);
    change_export("run.sqlite",
                  "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid BETWEEN 22 AND 41");
    const json_t *result = json_of("diagnose", "run.sqlite");
    ck_assert_str_eq(text_at(row_at(result, 0), "rule"), "broken-capture");
    ck_assert_int_eq(integer_at(row_at(result, 0), "cost_ns") / MS(1), 200);
}
