#include "support/sim.h"
#include "tui/driver.h"
#include "tui/pair_pane.h"

enum { STEPS = 12, ODD_STEP = 7, NEVER = 100 };

/*
 * A step is `load` for 1 ms, and then three kernels of `kernel_ms`. An odd step loads for 20 ms
 * more. With other kernels, it also runs `extra` for 2 ms, and its last kernel has another name.
 */
static void write_run(const char *path, int steps, int odd_every, int64_t kernel_ms,
                      bool has_other_kernels)
{
    struct sim sim;
    sim_open(&sim, path);
    for (int step = 0; step < steps; step++) {
        bool is_odd = step % odd_every == odd_every - 1;
        bool differs = is_odd && has_other_kernels;
        int64_t end_ns = sim.now_ns + MS(1 + 3 * kernel_ms + (is_odd ? 20 : 0) + (differs ? 2 : 0));
        sim_push(&sim, "step %d", step);
        sim_push(&sim, "load");
        sim.now_ns += is_odd ? MS(21) : MS(1);
        sim_pop(&sim);
        sim_stage(&sim, "forward", "first", MS(kernel_ms));
        if (differs)
            sim_stage(&sim, "forward", "extra", MS(2));
        sim_stage(&sim, "backward", "second", MS(kernel_ms));
        sim_stage(&sim, "update", differs ? "renamed" : "third", MS(kernel_ms) - US(100));
        sim_sync(&sim);
        sim.now_ns = end_ns;
        sim_pop(&sim);
    }
    sim_close(&sim);
}

static const char *open_odd_step(struct driver *driver)
{
    write_run("run.sqlite", STEPS, ODD_STEP + 1, 3, true);
    driver_open(driver, WORDS("run.sqlite", "--iteration", "7"));
    viewer_resize(&driver->viewer, 80, 24);
    return driver_press(driver, "x");
}

static const struct view_pair *pair_of(const struct driver *driver)
{
    const struct pair_pane *shown = pane_state(&driver->viewer, pane_cover(&driver->viewer));
    return &shown->pair;
}

static void assert_steps(const struct driver *driver, uint32_t upper, uint32_t lower)
{
    ck_assert_uint_eq(pair_step(pair_of(driver), BEFORE).index, upper);
    ck_assert_uint_eq(pair_step(pair_of(driver), AFTER).index, lower);
}

static void assert_in_one_column(const struct driver *driver, const char *upper, const char *lower)
{
    const struct view *views = pair_of(driver)->views;
    ck_assert_str_eq(event_name(views[BEFORE].cursor.event), upper);
    ck_assert_str_eq(event_name(views[AFTER].cursor.event), lower);
    ck_assert_int_eq(views[BEFORE].cursor.span.start_ns - views[BEFORE].viewport.window.start_ns,
                     views[AFTER].cursor.span.start_ns - views[AFTER].viewport.window.start_ns);
    ck_assert_int_eq(span_length(views[BEFORE].viewport.window),
                     span_length(views[AFTER].viewport.window));
}

TEST(the_first_picture_of_two_steps_says_where_the_time_is_lost)
{
    struct driver driver;
    const char *screen = open_odd_step(&driver);
    assert_contains(screen, "step 7 takes 32.0 ms, 22.0 ms more than");
    assert_contains(line_with(screen, "↑ falls behind"), "loses 20.0 ms ");
    assert_contains(line_with(screen, "› "), "idle in load");
    assert_contains(line_with(screen, "› "), "+20.0 ms  █");
    assert_contains(screen, "load · 20.0 ms longer than below");
    assert_contains(screen, "22.0 ms shorter");
    for (int size = 0; size < 14; size++) {
        viewer_resize(&driver.viewer, 3 * size, size);
        driver_press(&driver, "t Down +");
    }
    driver_close(&driver);
}

TEST(a_kernel_meets_its_partner_past_inserted_and_renamed_ones)
{
    struct driver driver;
    open_odd_step(&driver);
    assert_contains(driver_press(&driver, "Down Down Down"), "extra · no partner below");
    ck_assert_ptr_null(pair_of(&driver)->views[AFTER].cursor.event.profile);
    driver_press(&driver, "t Tab");
    assert_in_one_column(&driver, "second", "second");
    assert_contains(driver_press(&driver, "+ + + Tab"), "renamed · as long as third below");
    assert_in_one_column(&driver, "renamed", "third");
    driver_press(&driver, "t BTab BTab");
    assert_in_one_column(&driver, "first", "first");
    driver_press(&driver, "o");
    assert_in_one_column(&driver, "cudaLaunchKernel", "cudaLaunchKernel");
    driver_close(&driver);
}

TEST(any_two_steps_can_be_chosen_and_closing_leads_to_the_upper_one)
{
    struct driver driver;
    open_odd_step(&driver);
    uint32_t typical = iteration_kind(driver.viewer.iterations, 8)->typical;
    driver_press(&driver, "t t i 2 Enter {");
    assert_steps(&driver, ODD_STEP, 1);
    driver_press(&driver, "t } }");
    assert_steps(&driver, 9, 1);
    assert_contains(driver_press(&driver, "i 2-3 Enter"), "one step");
    assert_contains(driver_press(&driver, "Escape q"), "step 9");
    ck_assert_ptr_null(pane_cover(&driver.viewer));
    driver_press(&driver, "x i typical Enter");
    ck_assert_uint_eq(pair_step(pair_of(&driver), BEFORE).index, typical);
    ck_assert_uint_ne(pair_step(pair_of(&driver), AFTER).index, typical);
    driver_close(&driver);
}

TEST(a_bookmark_and_a_resumed_view_restore_both_steps_until_the_marker_changes)
{
    struct driver driver;
    open_odd_step(&driver);
    assert_contains(driver_press(&driver, "t t i 2 Enter t Down + + B"), "step 7 against step 2");
    const char *screen = driver_press(&driver, "Enter C-l");
    ck_assert_str_eq(driver_press(&driver, "q } . C-l"), screen);
    ck_assert(state_save(&driver.viewer, ERROR_IGNORED));
    driver_close(&driver);

    driver_open(&driver, WORDS("run.sqlite"));
    viewer_resize(&driver.viewer, 80, 24);
    ck_assert_str_eq(driver_press(&driver, "C-l"), screen);
    run_well("report", "iterations", "run.sqlite", "--marker", "backward", "--keep-marker");
    viewer_poll(&driver.viewer);
    ck_assert_ptr_null(pane_cover(&driver.viewer));
    assert_contains(driver_press(&driver, "."), "not steps under this marker");
    driver_close(&driver);
}

TEST(a_run_without_two_steps_says_what_to_do)
{
    struct driver driver;
    write_run("one.sqlite", 1, NEVER, 3, false);
    driver_open(&driver, WORDS("one.sqlite", "--marker", "step"));
    assert_contains(driver_press(&driver, "x"), "only one step");
    driver_close(&driver);
    struct sim sim;
    sim_open(&sim, "none.sqlite");
    sim_kernel(&sim, "only", MS(1));
    sim_close(&sim);
    driver_open(&driver, WORDS("none.sqlite"));
    assert_contains(driver_press(&driver, "x"), "no iterations");
    ck_assert_ptr_null(pane_cover(&driver.viewer));
    driver_close(&driver);
}

TEST(the_diff_opens_on_a_stall_only_where_the_change_is_in_stalls)
{
    struct driver driver;
    write_run("stalled.sqlite", 5 * STEPS, ODD_STEP + 1, 3, false);
    write_run("even.sqlite", 5 * STEPS, NEVER, 3, false);
    write_run("quick.sqlite", 5 * STEPS, NEVER, 1, false);
    driver_open(&driver, WORDS("stalled.sqlite", "--iteration", "3"));
    assert_contains(driver_press(&driver, "c even.sqlite Enter"), "loses 20.0 ms ");
    assert_steps(&driver, ODD_STEP, ODD_STEP);
    driver_press(&driver, "} t t } }");
    assert_steps(&driver, ODD_STEP + 1, ODD_STEP + 3);
    const char *screen =
        driver_press(&driver, "q :iteration Space 7 Enter :diff Space quick.sqlite Enter");
    const struct view_pair *pair = pair_of(&driver);
    uint32_t chosen = pair_step(pair, BEFORE).index;
    assert_contains(screen, "after · quick.sqlite");
    ck_assert_uint_ne(chosen % (ODD_STEP + 1), ODD_STEP);
    assert_steps(&driver, chosen, chosen);
    driver_close(&driver);
}

TEST(a_bookmark_restores_the_diff_while_that_is_the_last_one_and_a_saved_view_does_not)
{
    struct driver driver;
    write_run("even.sqlite", STEPS, NEVER, 3, false);
    write_run("quick.sqlite", STEPS, NEVER, 1, false);
    write_run("other.sqlite", STEPS, NEVER, 2, false);
    driver_open(&driver, WORDS("even.sqlite"));
    driver_press(&driver, "c quick.sqlite Enter Down Down t i 2 Enter t i 9 Enter + +");
    const char *screen = driver_press(&driver, "B Enter C-l");
    assert_contains(screen, "faster: a step takes 10.0 ms before, 4.00 ms after");
    ck_assert(state_save(&driver.viewer, ERROR_IGNORED));
    driver_close(&driver);

    driver_open(&driver, WORDS("even.sqlite", "--bookmark", "against quick.sqlite"));
    assert_steps(&driver, 2, 9);
    ck_assert_str_eq(driver_press(&driver, "C-l"), screen);
    driver_close(&driver);
    driver_open(&driver, WORDS("even.sqlite"));
    ck_assert_ptr_null(pane_cover(&driver.viewer));
    assert_contains(driver_press(&driver, ":diff Space other.sqlite Enter q ."),
                    ":diff quick.sqlite opens that");
    driver_close(&driver);
}
