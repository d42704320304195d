/* Verdicts on programs with real habits, and why one step differs from another. */
#include "support/program.h"
#include "support/sim.h"

struct program {
    double scale; /* of the kernels; 1 if it is 0 */
    int prefill_every;
    int pause_ms;     /* in step 9 */
    int kernels;      /* that a step's time is divided among; 1 if it is 0 */
    const char *name; /* of those */
    bool runs_ahead;
    bool has_wrapper;
};

static void write_program(const char *path, struct program program)
{
    struct sim sim;
    int kernels = MAX(program.kernels, 1);
    sim_open(&sim, path);
    for (int step = 0; step < 40; step++) {
        bool is_prefill = program.prefill_every && step % program.prefill_every == 2;
        double ns = (program.scale > 0 ? program.scale : 1) * (is_prefill ? 40e6 : 4e6) +
                    1000 * (step * step % 7);
        if (program.has_wrapper)
            sim_push(&sim, "outer iteration");
        sim_push(&sim, "step %d", step);
        for (int i = 0; i < kernels; i++)
            sim_kernel(&sim,
                       is_prefill     ? "prefill"
                       : program.name ? program.name
                                      : "gemm",
                       (int64_t)ns / kernels);
        sim_stage(&sim, "optimizer", "adam", US(10));
        if (!program.runs_ahead)
            sim_sync(&sim);
        sim_push(&sim, "checkpoint");
        sim.now_ns += step == 9 ? MS(program.pause_ms) : 0;
        sim_pop(&sim);
        sim_pop(&sim);
        if (program.has_wrapper)
            sim_pop(&sim);
    }
    sim_close(&sim);
}

static const json_t *gate(struct program before, struct program after)
{
    write_program("a.sqlite", before);
    write_program("b.sqlite", after);
    struct program_outcome run =
        run_program("diff", "a.sqlite", "b.sqlite", "--gate", "3", "--format", "json");
    const json_t *result = program_json(run);
    ck_assert_int_eq(run.status, !json_is_true(json_object_get(result, "gate_passed")));
    return result;
}

#define PROGRAM(...) ((struct program){__VA_ARGS__})

static void assert_verdict(const json_t *result, const char *verdict, double change)
{
    ck_assert_str_eq(text_at(result, "verdict"), verdict);
    ck_assert_double_eq_tol(real_at(result, "change"), change, 0.02);
}

TEST(a_slower_gpu_is_slower_though_the_host_runs_ahead)
{
    assert_verdict(gate(PROGRAM(.runs_ahead = true), PROGRAM(.runs_ahead = true, .scale = 1.5)),
                   "slower", 0.5);
}

TEST(like_kinds_are_compared_at_the_mix_before)
{
    const json_t *result =
        gate(PROGRAM(.prefill_every = 4), PROGRAM(.prefill_every = 12, .scale = 1.1));
    assert_verdict(result, "slower", 0.1);
    assert_contains(text_of_notes(result), "the mix of steps changed");
    result = gate(PROGRAM(.prefill_every = 12), PROGRAM(.prefill_every = 4));
    assert_verdict(result, "inconclusive", 0);
    assert_contains(text_at(result, "reason"), "as they ran");
    assert_contains(text_at(gate(PROGRAM(.prefill_every = 4), PROGRAM(0)), "reason"),
                    "no counterpart");
}

TEST(other_kernels_in_the_same_steps_are_a_caution)
{
    const json_t *result =
        gate(PROGRAM(.prefill_every = 5),
             PROGRAM(.prefill_every = 5, .scale = 0.25, .kernels = 7, .name = "bf16"));
    assert_verdict(result, "faster", -0.75);
    assert_contains(text_of_notes(result), "the work differs");
}

TEST(a_pause_of_both_runs_hides_nothing_and_a_new_one_does_not_pass)
{
    assert_verdict(gate(PROGRAM(.pause_ms = 2000), PROGRAM(.pause_ms = 1900, .scale = 1.1)),
                   "slower", 0.1);
    assert_verdict(gate(PROGRAM(.pause_ms = 2000), PROGRAM(.pause_ms = 2100)), "same", 0);
    ck_assert_str_eq(text_at(gate(PROGRAM(0), PROGRAM(.pause_ms = 100)), "verdict"),
                     "inconclusive");
    ck_assert_str_eq(text_at(gate(PROGRAM(.pause_ms = 100), PROGRAM(.pause_ms = 200)), "verdict"),
                     "inconclusive");
}

TEST(both_runs_are_cut_by_the_rule_of_the_run_before_and_looking_changes_nothing)
{
    const json_t *result = gate(PROGRAM(0), PROGRAM(.scale = 1.2, .has_wrapper = true));
    assert_verdict(result, "slower", 0.2);
    assert_contains(text_at(result, "step_rule"), "'step #'");
    run_well("report", "iterations", "a.sqlite", "--marker", "optimizer");
    run_well("report", "iterations", "b.sqlite", "--marker", "checkpoint", "--keep-marker");
    ck_assert(json_equal(json_object_get(json_of("diff", "a.sqlite", "b.sqlite"), "rows"),
                         json_object_get(result, "rows")));
    assert_contains(text_at(json_of("diff", "b.sqlite", "a.sqlite"), "step_rule"),
                    "the marker 'checkpoint'");
}

TEST(runs_without_gpu_work_or_that_doctor_fails_are_inconclusive)
{
    write_program("a.sqlite", PROGRAM(0));
    copy_file("a.sqlite", "calls.sqlite");
    copy_file("a.sqlite", "dropped.sqlite");
    change_export("calls.sqlite", "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL");
    change_export("dropped.sqlite",
                  "CREATE TABLE DIAGNOSTIC_EVENT (timestamp, severity, source, text);"
                  "INSERT INTO DIAGNOSTIC_EVENT VALUES (0, 2, 1, '12 CUDA events were dropped')");
    assert_contains(
        program_expect(1, WORDS("diff", "calls.sqlite", "calls.sqlite", "--gate", "3")).out,
        "no GPU work was measured");
    assert_contains(
        program_expect(1, WORDS("diff", "a.sqlite", "dropped.sqlite", "--gate", "3")).out,
        "is not sound");
}

static void write_odd_steps(void)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 16; step++) {
        sim_push(&sim, "step %d", step);
        sim_push(&sim, "load");
        sim.now_ns += MS(step == 6 ? 30 : 1);
        sim_pop(&sim);
        sim_copy(&sim, COPY_HOST_TO_DEVICE, MS(step == 7 ? 20 : 1));
        sim_kernel(&sim, "gemm", MS(step == 8 ? 15 : 4));
        sim_sync(&sim);
        if (step == 9)
            sim_call(&sim, "cudaMalloc", MS(9));
        sim_pop(&sim);
    }
    sim_close(&sim);
}

TEST(report_step_names_what_took_the_extra_time_and_its_rows_add_up)
{
    static const struct {
        const char *step, *kind, *name;
        int64_t ms;
    } odd[] = {{"6", "range", "load", 29},
               {"7", "copy", "memcpy Host-to-Device", 19},
               {"8", "kernel", "gemm", 11},
               {"9", "wait", "cudaMalloc", 9}};
    write_odd_steps();
    for (size_t i = 0; i < LENGTH(odd); i++) {
        const json_t *result = json_of("report", "step", "run.sqlite", "--iteration", odd[i].step);
        const json_t *steps =
            json_of("report", "iterations", "run.sqlite", "--iteration", odd[i].step);
        ck_assert_str_eq(text_at(row_at(result, 0), "kind"), odd[i].kind);
        ck_assert_str_eq(text_at(row_at(result, 0), "name"), odd[i].name);
        ck_assert_int_eq(integer_at(row_at(result, 0), "delta_ns"), MS(odd[i].ms));
        ck_assert_int_eq(sum_of(result, "ns"), integer_at(row_at(steps, 0), "period_ns"));
        assert_contains(text_at(result, "summary"), odd[i].name);
    }
    const json_t *result =
        json_of("report", "step", "run.sqlite", "--iteration", "8", "--against", "6");
    ck_assert_int_eq(integer_at(row_at(result, 0), "delta_ns"), -MS(29));
    assert_contains(output_of("report", "step", "run.sqlite"), "step 6 takes");
    assert_contains(complaint_of(2, "report", "step", "run.sqlite", "--against", "2-4"),
                    "one step");
    assert_contains(output_of("ask", "why is step 8 slow?", "run.sqlite"), "more in gemm");
}

TEST(report_step_goes_by_the_hosts_ranges_where_no_gpu_work_was_traced)
{
    write_odd_steps();
    change_export("run.sqlite",
                  "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL; DELETE FROM CUPTI_ACTIVITY_KIND_MEMCPY");
    const json_t *row = row_at(json_of("report", "step", "run.sqlite", "--iteration", "6"), 0);
    ck_assert_str_eq(text_at(row, "name"), "load");
    ck_assert_int_eq(integer_at(row, "delta_ns"), MS(29));
}

TEST(the_period_of_steps_in_bursts_is_that_of_neither_part)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int step = 0; step < 40; step++) {
        sim_stage(&sim, kept(memory_format("step %d", step)), "solve", MS(1));
        sim.now_ns += step % 2 ? MS(190) : MS(10);
    }
    sim_close(&sim);
    const json_t *result = json_of("report", "iterations", "run.sqlite");
    ck_assert_double_eq_tol((double)integer_at(result, "median_period_ns"), 100e6, 5e6);
}
