/* What steps own in seeded random programs: against SQL, under other names, and in cuts. */
#include "support/program.h"
#include "support/sim.h"

enum { SEEDS = 8, HELPER = FIXTURE_PID + 7 };

#define RUN "run.sqlite"

static void launch_some(struct sim *sim, struct random *random, const char *name, int64_t most)
{
    for (int64_t count = random_between(random, 1, most); count > 0; count--)
        sim_kernel(sim, name, US(random_between(random, 200, 900)));
}

/*
 * Start-up, two epochs with work between them, and an end. Another thread launches the backward
 * pass.
 */
static void write_program(unsigned seed)
{
    struct random random = random_seeded(seed);
    struct sim sim;
    sim_open(&sim, RUN);
    launch_some(&sim, &random, "init", 3);
    for (int epoch = 0, step = 20; epoch < 2; epoch++) {
        sim_push(&sim, "epoch %d", epoch);
        for (int64_t left = random_between(&random, 4, 7); left > 0; left--) {
            sim_push(&sim, "step %d", step++);
            sim_stage(&sim, "forward", "gemm", MS(1));
            sim.tid = HELPER;
            if (seed % 2)
                sim_push(&sim, "gradient");
            launch_some(&sim, &random, "wgrad", 4);
            if (seed % 2)
                sim_pop(&sim);
            sim.tid = 0;
            sim_pop(&sim);
            sim_push(&sim, "between");
            sim_copy(&sim, COPY_HOST_TO_DEVICE, US(30));
            sim.now_ns += US(random_between(&random, 0, seed % 4 < 2 ? 100 : 6000));
            sim_pop(&sim);
        }
        sim_pop(&sim);
        sim_sync(&sim);
        sim.now_ns += MS(30);
        sim_kernel(&sim, "evaluate", US(700));
        sim.now_ns += MS(30);
    }
    add_kernel(&sim.fixture, .name = "orphan", .start = sim.now_ns, .end = sim.now_ns + US(333));
    sim_close(&sim);
}

/* Sums the work of `launched`, which has each operation's length, launch time and epoch. */
static int64_t sum_where(const char *what, const char *condition)
{
    return query_integer(
        RUN,
        kept(memory_format(
            "WITH work AS (SELECT end - start AS ns, 1 AS kernel, correlationId FROM "
            "CUPTI_ACTIVITY_KIND_KERNEL UNION ALL SELECT end - start, 0, correlationId FROM "
            "CUPTI_ACTIVITY_KIND_MEMCPY), launched AS (SELECT ns, kernel, start AS at FROM work "
            "LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME USING (correlationId)), ranges AS (SELECT "
            "text, start, end FROM NVTX_EVENTS) SELECT coalesce(sum(%s), 0) FROM launched WHERE %s",
            what, condition)));
}

static const json_t *steps_of(const char *path)
{
    return json_of("report", "iterations", path, "--limit", "0");
}

TEST(the_parts_add_up_to_the_whole_and_each_is_what_sql_gives)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_program(seed);
        const json_t *result = steps_of(RUN);
        const json_t *parts = json_object_get(result, "gpu_time");
        const char *in_epoch =
            "EXISTS (SELECT 1 FROM ranges WHERE text LIKE 'epoch%' AND at BETWEEN start AND end)";
        ck_assert_int_eq(integer_at(parts, "steps_ns"), sum_where("ns", in_epoch));
        ck_assert_int_eq(sum_of(result, "kernels"), sum_where("kernel", in_epoch));
        ck_assert_int_eq(integer_at(parts, "start_up_ns"),
                         sum_where("ns", "at < (SELECT min(start) FROM ranges)"));
        ck_assert_int_eq(integer_at(parts, "between_loops_ns"), US(700));
        ck_assert_int_eq(integer_at(parts, "after_ns"), US(700));
        ck_assert_int_eq(integer_at(parts, "no_launch_ns"), sum_where("ns", "at IS NULL"));
        ck_assert_double_eq_tol(real_at(result, "coverage"),
                                (double)sum_where("ns", in_epoch) / (double)sum_where("ns", "1"),
                                1e-6);
        int64_t owned =
            sum_where("1", "at >= (SELECT start FROM ranges WHERE text = 'step 21') AND "
                           "at < (SELECT start FROM ranges WHERE text = 'step 22')");
        ck_assert_int_eq((int64_t)rows_in(json_of("search", "", RUN, "--iteration", "21", "--kind",
                                                  "kernel,memcpy")),
                         owned);
    }
}

TEST(renaming_every_range_and_kernel_changes_no_ownership)
{
    static const char *const keys[] = {"start_ns", "period_ns", "kernels", "gpu_busy_ns"};
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        write_program(seed);
        copy_file(RUN, "renamed.sqlite");
        change_export("renamed.sqlite",
                      "UPDATE NVTX_EVENTS SET text = CASE substr(text, 1, 1) WHEN 'e' THEN 'zork' "
                      "WHEN 's' THEN "
                      "'plugh' WHEN 'f' THEN 'quux' WHEN 'g' THEN 'frob' ELSE 'xyzzy' END;"
                      "UPDATE StringIds SET value = 'k' || char(96 + id) WHERE id IN (SELECT "
                      "demangledName FROM "
                      "CUPTI_ACTIVITY_KIND_KERNEL)");
        const json_t *before = steps_of(RUN);
        const json_t *after = steps_of("renamed.sqlite");
        ck_assert_uint_ge(rows_in(before), 8);
        for (size_t i = 0; i < LENGTH(keys); i++)
            ck_assert_str_eq(column_of(after, keys[i]), column_of(before, keys[i]));
        remove("renamed.sqlite");
    }
}

static void assert_cut_is_the_step(const char *path, const char *step, const char *cut)
{
    static const char *const keys[] = {"start_ns",    "duration_ns", "period_ns", "kernels",
                                       "gpu_busy_ns", "latency_ns",  "status"};
    static const char *const figures[] = {"span_ns", "compute_ns"};
    run_well("export", "sqlite", path, "--iteration", step, "-o", cut);
    const json_t *whole = json_of("report", "iterations", path, "--iteration", step);
    const json_t *part = steps_of(cut);
    for (size_t i = 0; i < LENGTH(keys); i++)
        ck_assert_str_eq(column_of(part, keys[i]), column_of(whole, keys[i]));
    whole = json_of("report", "overlap", path, "--iteration", step);
    part = json_of("report", "overlap", cut);
    for (size_t i = 0; i < LENGTH(figures); i++)
        ck_assert_str_eq(column_of(part, figures[i]), column_of(whole, figures[i]));
}

TEST(a_cut_of_a_step_has_the_figures_and_the_number_of_that_step)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        const char *cut = kept(memory_format("%u.sqlite", seed));
        const char *step = seed < SEEDS - 1 ? kept(memory_format("%u", 20 + seed)) : "last";
        write_program(seed);
        assert_cut_is_the_step(RUN, step, cut);
        ck_assert_str_eq(
            column_of(steps_of(cut), "index"),
            column_of(json_of("report", "iterations", RUN, "--iteration", step), "index"));
    }
}

CORPUS_TEST(a_cut_of_a_real_step_has_the_figures_of_that_step)
{
    static const char *const names[] = {"lm-train-fp32", "lm-eager", "cloverleaf-no-nvtx",
                                        "mnist-baseline"};
    for (size_t i = 0; i < LENGTH(names); i++)
        assert_cut_is_the_step(kept(memory_text(corpus_path(names[i]))), "3", names[i]);
}

CORPUS_TEST(a_cut_and_a_bookmark_of_a_stalled_step_lead_to_the_stall)
{
    const char *path = kept(memory_text(corpus_path("mnist-baseline")));
    run_well("export", "sqlite", path, "--iteration", "slowest", "-o", "cut.sqlite", "--session",
             "s");
    run_well("bookmark", "add", "slow", path, "--iteration", "56", "--session", "s");
    const json_t *original =
        row_at(json_of("diagnose", path, "--bookmark", "slow", "--session", "s"), 0);
    const json_t *cut = row_at(json_of("diagnose", "cut.sqlite"), 0);
    assert_contains(text_at(cut, "title"), "Data loading");
    ck_assert_str_eq(text_at(cut, "id"), text_at(original, "id"));
    ck_assert_double_eq_tol(real_at(cut, "share"), real_at(original, "share"), 0.001);
    ck_assert_int_eq(
        integer_at(row_at(json_of("bookmark", "list", path, "--session", "s"), 0), "duration_ns") /
            MS(1),
        193);
}

TEST(a_helpers_bare_launches_lie_under_the_main_threads_ranges_and_its_own_ranges_do_not)
{
    for (unsigned seed = 0; seed < 2; seed++) {
        write_program(seed);
        const json_t *row = row_at(json_of("search", "wgrad", RUN, "--iteration", "21"), 0);
        ck_assert_str_eq(text_at(row, "nvtx"), seed ? "gradient" : "epoch 0 > step 21");
        ck_assert(json_is_true(json_object_get(row, "inferred")) == !seed);
    }
}
