/* The sentence on what bounds a run, and the step that it points at. */
#include "diagnose/headline.h"

#include "support/inspect.h"
#include "support/paced.h"
#include "support/training.h"

#define RUN "run.sqlite"

/* Its texts are kept until the test ends. */
struct said {
    const char *bound;
    const char *stall;
    const char *finding;
    bool is_of_all;
    uint32_t step;
};

static struct said said_of(const char *path)
{
    struct trace trace;
    struct selection selection;
    struct iterations iterations;
    struct headline headline;
    load_or_fail(&trace, path, 1);
    select_or_fail(&selection, &trace, (struct scope){0});
    ck_assert(iterations_find(&iterations, &trace, (struct step_rule){0}, 1, ERROR_IGNORED));
    headline_make(&headline, &selection, &iterations, &(struct load_options){.threads = 1});
    struct said said = {kept(memory_text(buffer_text(&headline.bound))),
                        kept(memory_text(buffer_text(&headline.stall))),
                        kept(memory_text(buffer_text(&headline.finding))), headline.is_of_all,
                        headline_step(&iterations)};
    headline_free(&headline);
    iterations_free(&iterations);
    selection_free(&selection);
    trace_free(&trace);
    return said;
}

TEST(the_sentence_names_what_bounds_a_step_and_its_largest_parts)
{
    /* Each step has 9 ms of kernels, and then the fault. */
    static const struct {
        enum fault fault;
        int64_t ms;
        const char *bound;
    } cases[] = {
        {FAULT_NONE, 0, "Compute-bound: custom kernels >99% of a step."},
        {FAULT_LOADER, 21, "Host-bound: GPU idle 70% and custom kernels 30% of a step."},
        {FAULT_COPIES, 21, "Copy-bound: copies 70% and custom kernels 30% of a step."},
        {FAULT_NCCL, 21,
         "Communication-bound: communication 70% and custom kernels 30% of a step."},
        {FAULT_NCCL, 11, "No one bound: communication 55% and custom kernels 45% of a step."},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_training(RUN, .fault = cases[i].fault, .fault_us = 1000 * cases[i].ms, .steps = 8);
        struct said said = said_of(RUN);
        ck_assert_str_eq(said.bound, cases[i].bound);
        ck_assert_str_eq(said.stall, "");
    }
}

TEST(the_finding_is_the_first_that_diagnose_gives)
{
    write_training(RUN, .fault = FAULT_LOADER, .fault_us = 21000, .steps = 8);
    struct said said = said_of(RUN);
    const char *title = text_at(row_at(json_of("diagnose", RUN), 0), "title");
    ck_assert(said.is_of_all);
    ck_assert_str_eq(said.finding, kept(memory_format("%s.", title)));
}

TEST(an_outlier_is_explained_and_has_no_part_in_the_shares)
{
    struct fixture fixture;
    paced_open(&fixture, 12, 5);
    /* A GPU's time counts from its first work on. */
    add_copy(&fixture, .start = SECOND_NS - US(2), .end = SECOND_NS - US(1));
    fixture_close(&fixture);
    struct said said = said_of(PACED);
    assert_contains(said.bound, "gemm 30%");
    assert_contains(said.bound, "GPU idle 31%");
    ck_assert_str_eq(said.stall,
                     "In the slowest, step 5, the GPU waits 80.0 ms longer for 'load'.");
    ck_assert_uint_eq(said.step, 5);

    write_training(RUN, .fault = FAULT_OUTLIER, .fault_us = 20000);
    ck_assert_str_eq(said_of(RUN).stall, "The slowest, step 12, spends 20.0 ms longer in extra.");
}

TEST(without_kernels_the_bound_is_unknown)
{
    struct fixture fixture;
    paced_open(&fixture, 8, PACED_EVEN);
    fixture_sql(&fixture, "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL");
    add_copy(&fixture, .start = SECOND_NS, .end = SECOND_NS + MS(1));
    fixture_close(&fixture);
    ck_assert_str_eq(said_of(PACED).bound,
                     "What bounds this run is unknown, because no kernel was recorded.");
}

TEST(a_capture_that_lost_its_kernels_is_not_called_idle)
{
    struct fixture fixture;
    paced_open(&fixture, 20, PACED_EVEN);
    fixture_sql(&fixture, "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL"
                          " WHERE correlationId BETWEEN 20 AND 180");
    fixture_close(&fixture);
    ck_assert_str_eq(said_of(PACED).bound,
                     "What bounds this run is unknown, because the capture is broken.");
}

TEST(without_steps_the_shares_are_of_the_time_in_which_the_gpu_works)
{
    struct fixture fixture;
    fixture_open(&fixture, RUN);
    add_range(&fixture, .name = "main", .start = 0, .end = MS(1000));
    add_launch(&fixture, MS(899), .name = "sgemm", .start = MS(900), .end = MS(975));
    add_copy(&fixture, .start = MS(975), .end = MS(1000));
    fixture_close(&fixture);
    struct said said = said_of(RUN);
    ck_assert_str_eq(said.bound, "Compute-bound: gemm 75% and copies 25% of the GPU's 100 ms.");
    ck_assert_uint_eq(said.step, NONE);
}

static void play_step(struct sim *sim, const char *name, int number, int64_t host_ns,
                      const char *kernel, int64_t kernel_ns)
{
    sim_push(sim, "%s %d", name, number);
    sim->now_ns += host_ns;
    sim_kernel(sim, kernel, kernel_ns);
    sim_sync(sim);
    sim_pop(sim);
}

TEST(two_kinds_of_step_with_different_bounds_are_both_named)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < 12; step++)
        play_step(&sim, "train", step, MS(1), "sgemm", MS(19));
    for (int step = 0; step < 8; step++)
        play_step(&sim, "eval", step, MS(14), "flash_fwd_kernel", MS(6));
    sim_close(&sim);
    struct said said = said_of(RUN);
    ck_assert_str_eq(said.bound,
                     "Compute-bound: gemm 95% of a 'train #' step; 'eval #' is host-bound.");
    ck_assert_uint_lt(said.step, 12);
}

TEST(of_steps_in_bursts_the_one_that_matters_is_among_those_that_take_most_time)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int step = 0; step < 40; step++)
        play_step(&sim, "step", step, step % 4 ? MS(1) : MS(60), "sgemm", MS(5));
    sim_close(&sim);
    struct said said = said_of(RUN);
    ck_assert_uint_eq(said.step % 4, 0);
    ck_assert_str_eq(said.stall, "");
    assert_contains(said.bound, "Host-bound: GPU idle 7");
}
