/* What the viewer shows before a key is pressed, and the tree of the cursor's step after that. */
#include "support/job.h"
#include "support/paced.h"
#include "tui/driver.h"
#include "tui/iterations.h"

enum { STEPS = 12, SLOW = 5 };

static const char *open_paced(struct driver *driver, int slow)
{
    paced_write(STEPS, slow);
    driver_open(driver, WORDS(PACED));
    return driver_screen(driver);
}

static struct span window_of(const struct driver *driver)
{
    return driver->viewer.view.viewport.window;
}

static void assert_fitted_to(const struct driver *driver, struct span span)
{
    ck_assert(span_contains(window_of(driver), span));
    ck_assert_int_le(span_length(window_of(driver)), span_length(span) / 4 * 5);
}

static struct span span_of_step(int step, int slow)
{
    return (struct span){paced_start_ns(step, slow), paced_start_ns(step + 1, slow)};
}

static const char *tree_name(const struct driver *driver, uint32_t node)
{
    const struct tree_view *tree = &driver->viewer.tree;
    struct buffer name = {0};
    tree_add_name(&name, tree_at(tree, tree->current), node, false);
    return kept(buffer_take(&name));
}

static const char *current_row(const struct driver *driver)
{
    return tree_name(driver, driver->viewer.tree.current.node);
}

static const char *selected_name(const struct driver *driver)
{
    struct event event = driver->viewer.view.cursor.event;
    return event.profile ? event_name(event) : "";
}

TEST(an_outlier_opens_with_the_cursor_in_the_gap_that_it_lost_its_time_in)
{
    struct driver driver;
    const char *screen = open_paced(&driver, SLOW);
    assert_fitted_to(&driver, span_of_step(SLOW, SLOW));
    assert_contains(screen, "In the slowest, step 5, the GPU waits 80.0 ms longer for 'load'.");
    assert_contains(line_with(screen, "this step · merged"), "vs typical");
    assert_contains(line_with(screen, "▾ step 5"), "+80.0 ms");
    assert_contains(line_with(strstr(screen, "▾ step 5"), "load (GPU idle)"), "+80.0 ms");
    assert_contains(line_with(strstr(screen, "▾ step 5"), "forward"), " – ");
    ck_assert_str_eq(current_row(&driver), "load");
    /* From the last kernel of the step before, 10.7 ms; and then the load. */
    assert_contains(line_with(screen, "compute 7"), "idle 111 ms");
    assert_contains(screen, "idle for 111 ms");
    driver_close(&driver);
}

TEST(the_count_of_findings_shows_at_any_width)
{
    struct driver driver;
    open_paced(&driver, SLOW);
    for (int width = 80; width <= 220; width += 5) {
        viewer_resize(&driver.viewer, width, 36);
        assert_contains(line_with(driver_screen(&driver), "Compute-bound"), "! 5 findings");
    }
    driver_close(&driver);
}

TEST(a_bookmark_restores_why_the_gpu_is_idle)
{
    struct driver driver;
    open_paced(&driver, SLOW);
    const char *screen = driver_press(&driver, "w B Enter C-l");
    assert_contains(screen, "why idle ─");
    ck_assert_str_eq(driver_press(&driver, "w } . C-l"), screen);
    driver_close(&driver);
}

TEST(an_even_run_opens_on_a_steady_step_with_its_heaviest_kernel_selected)
{
    struct driver driver;
    const char *screen = open_paced(&driver, PACED_EVEN);
    uint32_t step = iteration_current(&driver.viewer);
    ck_assert_uint_lt(step, STEPS - 1);
    ck_assert_int_eq(driver.viewer.iterations->all.at[step].status, ITERATION_STEADY);
    assert_fitted_to(&driver, span_of_step((int)step, PACED_EVEN));
    ck_assert_str_eq(selected_name(&driver), "sgemm");
    ck_assert_str_eq(current_row(&driver), "sgemm");
    assert_lacks(screen, "The slowest");
    driver_press(&driver, "0");
    ck_assert(span_contains(window_of(&driver), driver.viewer.trace->captured));
    driver_close(&driver);
}

TEST(without_steps_the_window_leaves_out_a_long_and_nearly_empty_start)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_range(&fixture, .name = "main", .start = 0, .end = MS(9000));
    add_kernel(&fixture, .name = "init", .start = MS(10), .end = MS(10) + US(5));
    add_kernel(&fixture, .name = "sgemm", .start = MS(5000), .end = MS(5030));
    add_kernel(&fixture, .name = "solve", .start = MS(5040), .end = MS(5100));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE));
    assert_fitted_to(&driver, (struct span){MS(5000), MS(5100)});
    assert_contains(driver_screen(&driver), "whole run · merged");
    ck_assert_str_eq(selected_name(&driver), "solve");
    driver_close(&driver);
}

TEST(a_saved_view_wins_over_the_first_screen_and_a_flag_over_both)
{
    struct driver driver;
    open_paced(&driver, SLOW);
    driver_press(&driver, "{ { { +");
    struct span left = window_of(&driver);
    ck_assert(state_save(&driver.viewer, ERROR_IGNORED));
    driver_close(&driver);

    driver_open(&driver, WORDS(PACED));
    ck_assert_int_eq(window_of(&driver).start_ns, left.start_ns);
    ck_assert_int_eq(window_of(&driver).end_ns, left.end_ns);
    ck_assert_str_eq(tree_name(&driver, 0), "step 2");
    driver_close(&driver);

    driver_open(&driver, WORDS(PACED, "--iteration", "9"));
    assert_fitted_to(&driver, span_of_step(9, SLOW));
    ck_assert_str_eq(tree_name(&driver, 0), "step 9");
    driver_close(&driver);
}

TEST(a_job_opens_on_the_rank_that_the_others_wait_for)
{
    struct driver driver;
    write_job("--straggler", "4");
    driver_open(&driver, WORDS(JOB));
    viewer_resize(&driver.viewer, 80, 24);
    const char *screen = driver_screen(&driver);
    assert_contains(driver_lane(&driver), "r4 GPU");
    assert_contains(screen, "▾ rank 4 · step");
    assert_contains(screen, "– r4 GPU");
    assert_contains(driver_press(&driver, "x"), "what differs on rank 4 GPU");
    driver_close(&driver);
}

TEST(the_first_keys_act_on_the_kernel_under_the_cursor)
{
    struct driver driver;
    open_paced(&driver, PACED_EVEN);
    struct span kernel = event_span(driver.viewer.view.cursor.event);
    assert_contains(driver_press(&driver, "Enter"), "registers");
    driver_press(&driver, "q f");
    assert_fitted_to(&driver, kernel);
    driver_press(&driver, "Right o");
    ck_assert_str_eq(selected_name(&driver), "cudaLaunchKernel");
    ck_assert_int_eq(event_span(driver.viewer.view.cursor.event).start_ns, kernel.start_ns);
    driver_close(&driver);
}

TEST(the_first_keys_act_on_the_gap_under_the_cursor)
{
    struct driver driver;
    open_paced(&driver, SLOW);
    struct span gap = {paced_start_ns(SLOW, SLOW) - US(10700),
                       paced_start_ns(SLOW, SLOW) + MS(20 + PACED_LOSS_MS)};
    const char *screen = driver_press(&driver, "Enter");
    assert_contains(screen, "details · a gap, with the host in load");
    driver_press(&driver, "q f");
    assert_fitted_to(&driver, gap);
    driver_press(&driver, "o");
    ck_assert_str_eq(selected_name(&driver), "cudaLaunchKernel");
    ck_assert_int_eq(event_span(driver.viewer.view.cursor.event).start_ns, gap.end_ns);
    driver_close(&driver);
}

TEST(the_tree_follows_the_cursor_to_another_step_and_another_marker)
{
    struct driver driver;
    open_paced(&driver, SLOW);
    driver_press(&driver, "}");
    ck_assert_str_eq(tree_name(&driver, 0), "step 6");
    driver_press(&driver, "Tab Tab Tab Tab Tab Tab Tab Tab");
    ck_assert_str_eq(tree_name(&driver, 0), "step 7");
    ck_assert_str_eq(current_row(&driver), selected_name(&driver));

    /* From one 'backward' to the next, a step holds the load of the loop's next pass. */
    driver_press(&driver, "{ { { :marker Space backward Enter");
    uint32_t step = iteration_of_cursor(&driver.viewer);
    ck_assert_uint_ne(step, NONE);
    ck_assert_int_eq((driver.viewer.tree.form.step.start_ns - SECOND_NS) % MS(100), MS(50));
    ck_assert_uint_eq(tree_form_step(driver.viewer.tree.form, driver.viewer.iterations), step);
    driver_close(&driver);
}

TEST(the_tree_goes_round_from_the_step_to_the_run_to_the_rows_in_order)
{
    struct driver driver;
    open_paced(&driver, PACED_EVEN);
    const char *root = tree_name(&driver, 0);
    const char *screen = driver_press(&driver, "v");
    assert_contains(line_with(strstr(screen, "whole run · merged"), "sgemm"), "360 ms");
    assert_contains(driver_press(&driver, "v"), "tree · in order");
    screen = driver_press(&driver, "v");
    assert_contains(line_with(strstr(screen, "this step · merged"), "sgemm"), "30.0 ms");
    ck_assert_str_eq(tree_name(&driver, 0), root);
    ck_assert_str_eq(current_row(&driver), "sgemm");
    driver_close(&driver);
}

TEST(a_bookmark_comes_back_to_a_row_that_stands_for_no_event)
{
    static const char *const rows[] = {"step 5", "3 smaller", "(GPU idle, outside any range)"};
    struct driver driver;
    open_paced(&driver, SLOW);
    driver_press(&driver, "t g");
    for (size_t i = 0; i < LENGTH(rows); i++) {
        for (int tries = 0; tries < 20 && strcmp(current_row(&driver), rows[i]) != 0; tries++)
            driver_press(&driver, "Down");
        ck_assert_str_eq(current_row(&driver), rows[i]);
        driver_press(&driver, short_text_of("B mark%zu Enter", i).text);
    }
    driver_close(&driver);
    for (size_t i = 0; i < LENGTH(rows); i++) {
        driver_open(&driver, WORDS(PACED, "--bookmark", short_text_of("mark%zu", i).text));
        ck_assert_str_eq(current_row(&driver), rows[i]);
        driver_close(&driver);
    }
}

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds ON id = demangledName"
#define WORK                                                                                \
    "(SELECT start, end, deviceId FROM CUPTI_ACTIVITY_KIND_KERNEL UNION ALL SELECT start, " \
    "end, deviceId FROM CUPTI_ACTIVITY_KIND_MEMCPY)"
#define EXTENTS \
    "(SELECT sum(ns) FROM (SELECT max(end) - min(start) AS ns FROM " WORK " GROUP BY deviceId))"

CORPUS_TEST(the_first_screen_of_a_real_run_says_what_bounds_it)
{
    /* The queries give thousandths. All but one capture are throughout like a steady step. */
    static const struct {
        const char *name;
        const char *words;
        const char *sql;
    } runs[] = {
        {"mnist-baseline", "Host-bound: GPU idle ",
         "SELECT 1000 - 1000 * sum(end - start) / " EXTENTS " FROM " WORK},
        {"lm-train-fp32", "Compute-bound: gemm ",
         "WITH starts AS (SELECT start AS ns FROM NVTX_EVENTS WHERE text = 'forward'"
         " ORDER BY start DESC LIMIT 9), steady AS (SELECT min(ns) AS a, max(ns) AS b FROM starts)"
         " SELECT 1000 * sum(end - start) / (b - a) FROM steady, " KERNELS
         " WHERE value LIKE '%gemm%' AND start BETWEEN a AND b"},
        {"h100-2gpu-copy-bound", "Copy-bound: copies ",
         "SELECT 1000 * sum(end - start) / " EXTENTS " FROM CUPTI_ACTIVITY_KIND_MEMCPY"},
        {"nccl-2gpu-before", "Compute-bound: attention ",
         "SELECT 1000 * sum(end - start) / " EXTENTS " FROM " KERNELS
         " WHERE value LIKE '%flash_fwd%'"},
    };
    for (size_t i = 0; i < LENGTH(runs); i++) {
        const char *path = corpus_path(runs[i].name);
        const char *screen =
            output_of("render", path, "--session", runs[i].name, "--size", "80x24");
        assert_contains(screen, runs[i].words);
        double percent = strtod(strstr(screen, runs[i].words) + strlen(runs[i].words), NULL);
        ck_assert_double_eq_tol(percent, (double)query_integer(path, runs[i].sql) / 10, 1.5);
        assert_contains(screen, "compute 7");
        assert_contains(screen, " idle ");
    }
}
