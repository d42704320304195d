/*
 * Tasks on their threads, without a terminal. A test decides when the viewer takes in their ends,
 * so each interleaving is exact.
 */
#include <poll.h>
#include <unistd.h>

#include "base/file.h"
#include "demo/demo.h"
#include "support/queries.h"
#include "support/sim.h"
#include "support/training.h"
#include "tui/driver.h"
#include "tui/iterations.h"
#include "tui/rows.h"
#include "tui/summary.h"

#define FINDINGS "run.sqlite.nsyscope/findings.json"
#define NO_SENTENCE "Looking for what bounds this run"

enum { NEVER_MS = INT32_MAX };

static void wake(void)
{
}

static void use_threads(struct driver *driver, int slow_ms)
{
    driver->viewer.tasks = (struct tasks){.wake = wake, .frame_ms = -1, .slow_ms = slow_ms};
}

static void open_training(struct driver *driver, int slow_ms)
{
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    driver_open(driver, WORDS("run.sqlite"));
    use_threads(driver, slow_ms);
}

static void wait_for_work(const struct driver *driver)
{
    vec_each (task, &driver->viewer.tasks.all)
        while (!(*task)->has_ended)
            poll(NULL, 0, 1);
}

/* As if the screen had said that the task runs, before its end is taken in. */
static void show_running(struct driver *driver)
{
    tasks_front(&driver->viewer.tasks)->is_shown = true;
}

/* Runs the event loop until only answers are left that wait for a prompt. */
static const char *settle(struct driver *driver)
{
    struct viewer *viewer = &driver->viewer;
    const char *screen = NULL;
    do {
        wait_for_work(driver);
        viewer_catch_up(viewer);
        screen = driver_screen(driver); /* a frame may start tasks too */
    } while (tasks_find_role(&viewer->tasks, TASK_CHANGE) ||
             (viewer->tasks.all.count && !viewer->prompt.question));
    return screen;
}

/* As keys that arrive together: no frame is drawn between them, or after them. */
static void type_at_once(struct driver *driver, const char *text)
{
    for (; *text; text++)
        viewer_press(&driver->viewer, (uint32_t)*text);
}

static void start_endless_query(struct driver *driver)
{
    type_at_once(driver, ":sql " ENDLESS_QUERY);
    driver_press(driver, "Enter");
}

TEST(a_diagnosis_is_stored_when_it_shows_and_not_when_it_is_stopped)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, "!");
    wait_for_work(&driver);
    assert_contains(driver_press(&driver, "Escape"), "cancelled: diagnose");
    assert_lacks(settle(&driver), "─ findings");
    ck_assert_int_ne(access(FINDINGS, F_OK), 0);

    driver_press(&driver, "!");
    const char *pane = strstr(settle(&driver), "─ findings");
    ck_assert_ptr_nonnull(pane);
    assert_contains(pane, "waits for the host in 'data loader'");
    ck_assert_int_eq(access(FINDINGS, F_OK), 0);
    driver_close(&driver);
}

TEST(escape_behind_keys_typed_ahead_stops_a_task_that_turns_out_slow)
{
    struct driver driver;
    open_training(&driver, 0);
    start_endless_query(&driver);
    driver_press(&driver, "Down Escape");
    viewer_catch_up(&driver.viewer);
    assert_contains(driver_screen(&driver), "cancelled: sql");
    ck_assert_uint_eq(driver.viewer.tasks.held_keys.count, 0);
    driver_close(&driver);
}

TEST(a_command_replaces_the_one_that_runs)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, "!");
    show_running(&driver);
    driver_press(&driver, ":sql Space SELECT Space 4242 Enter");
    assert_contains(settle(&driver), "─ sql SELECT 4242");
    ck_assert_int_ne(access(FINDINGS, F_OK), 0);
    driver_close(&driver);
}

TEST(a_proposal_that_must_diagnose_first_runs_beside_the_viewer)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, ":propose Space 1 Enter");
    show_running(&driver);
    assert_contains(line_with(driver_screen(&driver), "propose 1"), "Esc stops it");
    assert_contains(settle(&driver), "round 1 · proposed");
    driver_close(&driver);
}

TEST(a_marker_that_is_stopped_is_not_kept)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    const struct iterations *before = driver.viewer.iterations;
    driver_press(&driver, ":marker Space forward Enter");
    wait_for_work(&driver);
    driver_press(&driver, "Escape");
    settle(&driver);
    ck_assert(!viewer_poll(&driver.viewer));
    ck_assert_ptr_eq(driver.viewer.iterations, before);
    ck_assert_ptr_null(driver.request.session->marker);
    driver_close(&driver);
}

TEST(a_new_marker_cancels_what_runs_on_the_old_steps)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, "!");
    show_running(&driver);
    driver_press(&driver, ":marker Space forward Enter");
    assert_contains(settle(&driver), "cancelled, as the marker has changed the steps: diagnose");
    ck_assert_str_eq(driver.request.session->marker, "forward");
    ck_assert_int_ne(access(FINDINGS, F_OK), 0);
    driver_close(&driver);
}

TEST(a_result_waits_for_a_line_that_is_being_typed)
{
    struct driver driver;
    open_training(&driver, 0);
    driver_press(&driver, "!");
    show_running(&driver);
    driver_press(&driver, "B half");
    const char *screen = settle(&driver);
    assert_contains(screen, "ready: diagnose");
    assert_contains(screen, "bookmark: half");
    assert_lacks(screen, "─ findings");
    driver_press(&driver, "-typed Enter");
    screen = settle(&driver);
    assert_contains(screen, "saved 'half-typed'");
    assert_contains(screen, "─ findings");
    driver_close(&driver);
}

TEST(a_late_failure_gives_the_line_back_unless_the_user_has_moved_on)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, ":sql Space SELECT Space absent Enter Down");
    assert_contains(settle(&driver), "no such column");
    ck_assert_str_eq(driver.viewer.prompt.line.at, "sql SELECT absent");

    driver_press(&driver, "2 Enter");
    show_running(&driver);
    driver_press(&driver, "+");
    assert_contains(settle(&driver), "no such column: absent2");
    ck_assert_ptr_null(driver.viewer.prompt.question);
    driver_close(&driver);
}

TEST(escape_takes_back_a_filter_or_a_merge_that_does_not_show_yet)
{
    struct driver driver;
    open_training(&driver, NEVER_MS);
    driver_press(&driver, "/e Enter");
    settle(&driver);
    const char *filtered = driver_press(&driver, "C-l");
    static const char *const changes[] = {"/relu Enter", "m 1s Enter", "v", ":gpu Space 0 Enter"};
    for (size_t i = 0; i < LENGTH(changes); i++) {
        assert_contains(driver_press(&driver, changes[i]), "filter: e ");
        assert_contains(driver_press(&driver, "Escape"), "cancelled: ");
        settle(&driver);
        ck_assert_str_eq(driver_press(&driver, "C-l"), filtered);
    }
    driver_close(&driver);
}

TEST(a_key_waits_for_a_filter_but_not_for_the_command_beside_it)
{
    struct driver driver;
    open_training(&driver, 0);
    start_endless_query(&driver);
    show_running(&driver);
    driver_press(&driver, "/gemm Enter d");
    ck_assert(!driver.viewer.view.full_names);
    while (driver.viewer.tasks.held_keys.count)
        viewer_catch_up(&driver.viewer);
    ck_assert(driver.viewer.view.full_names);
    assert_contains(driver_screen(&driver), "running: sql");
    driver_close(&driver);
}

/*
 * Six steps of gemm, and then four passes of attention that only a marker makes the steps. Returns
 * the first frame of a viewer that waits for each task that a frame may wait for, however long.
 */
static const char *open_before_the_sentence(struct driver *driver)
{
    struct sim sim;
    sim_open(&sim, "run.sqlite");
    for (int i = 0; i < 10; i++)
        sim_stage(&sim, i < 6 ? "train" : "score", i < 6 ? "gemm" : "flash_fwd_kernel", MS(20));
    sim_close(&sim);
    driver_open(driver, WORDS("run.sqlite", "--marker", "train"));
    summary_forget(&driver->viewer, NULL); /* the driver has drawn a frame without threads */
    use_threads(driver, 0);
    driver->viewer.tasks.frame_ms = NEVER_MS;
    return driver_screen(driver);
}

TEST(the_first_frame_takes_keys_before_its_sentence_which_then_comes_without_one)
{
    struct driver driver;
    const char *screen = open_before_the_sentence(&driver);
    assert_contains(screen, NO_SENTENCE);
    assert_contains(line_with(screen, "compute 7"), "gemm");
    uint32_t step = iteration_of_cursor(&driver.viewer);
    assert_contains(driver_press(&driver, "}"), NO_SENTENCE);
    ck_assert_uint_eq(iteration_of_cursor(&driver.viewer), step + 1);

    wait_for_work(&driver);
    ck_assert_msg(viewer_catch_up(&driver.viewer), "the event loop would draw no frame");
    screen = driver_screen(&driver);
    assert_contains(screen, "Compute-bound: gemm 100% of a step.");
    assert_lacks(screen, NO_SENTENCE);
    ck_assert_uint_eq(driver.viewer.tasks.all.count, 0);
    driver_close(&driver);
}

TEST(a_marker_that_changes_before_the_sentence_shows_gives_that_of_the_new_steps)
{
    struct driver driver;
    assert_contains(open_before_the_sentence(&driver), NO_SENTENCE);
    type_at_once(&driver, ":marker score\r");
    wait_for_work(&driver);
    viewer_catch_up(&driver.viewer);
    assert_contains(driver_screen(&driver), NO_SENTENCE);
    assert_contains(settle(&driver), "Compute-bound: attention 100% of a step.");
    driver_close(&driver);
}

/* Each list of keys is typed at once into a viewer with threads, and slowly into one without. */
TEST(keys_typed_ahead_do_what_they_do_when_each_waits_for_its_frame)
{
    static const char *const runs[] = {
        "! Down Enter",
        "/gemm Enter n n f",
        "/g e m BSpace BSpace Escape Tab",
        "t v Down Down s /e Enter Down Right",
        "t /e Enter } Down Down",
        "/e Enter { t Down Right Down",
        "/e Enter } v",
        "m 50us Enter Tab Tab",
        "m 50us Enter /x Escape Tab",
        "r Down Enter v Down s",
        "R Down Enter Down q Down",
        "i Down Down Enter }",
        "M Right Enter",
        "/gemm Enter t v B here Enter Escape v G . Down",
        "/gemm Enter G Escape v ` Tab",
        "/gemm Enter * Enter Escape & Enter n",
        "/nccl Enter o o",
        "F gemm Enter Down Enter",
        ":marker Space forward Enter i Down",
        ":nvtx Space backward Enter :report Space kernels Enter Down",
        ":iteration Space 2 Enter B here Enter :bookmark Space list Enter",
        ":bookmark Space add Space there Enter ' Enter",
        ":ask Space --new Space what Space is Space slow? Enter Down",
        ":diff Space run.sqlite Enter } Down Enter",
    };
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = 5}, NULL, &error));
    copy_file("demo.sqlite", "run.sqlite");
    for (size_t i = 0; i < LENGTH(runs); i++) {
        struct driver driver;
        file_remove_tree("demo.sqlite.nsyscope");
        driver_open(&driver, WORDS("demo.sqlite"));
        const char *expected = driver_press(&driver, runs[i]);
        driver_close(&driver);

        file_remove_tree("demo.sqlite.nsyscope");
        driver_open(&driver, WORDS("demo.sqlite"));
        use_threads(&driver, NEVER_MS);
        driver_press(&driver, runs[i]);
        const char *screen = settle(&driver);
        ck_assert_msg(!strcmp(screen, expected), "%s gives\n%s\nand not\n%s", runs[i], screen,
                      expected);
        driver_close(&driver);
    }
}

/* For the sanitizers: the viewer replaces all that it can, while stopped tasks still read. */
TEST(random_keys_beside_running_tasks_leave_none_behind)
{
    static const char *const keys[] = {
        "!",
        ":diagnose Enter",
        "M",
        "i",
        "R",
        "r Enter",
        "F e Enter",
        "v",
        "s",
        "/e Enter",
        "/gemm Enter",
        "m 9us Enter",
        ":marker Space forward Enter",
        ":marker Enter",
        ":gpu Space 0 Enter",
        ":ask Space why Space slow? Enter",
        ":diff Space run.sqlite Enter",
        ":ncu Space link Enter",
        ":report Space step Space --iteration Space 2 Enter",
        ":tree Space --merge Enter",
        ":doctor Enter",
        ":report Space launches Enter",
        "K",
        "Enter",
        "Tab",
        "}",
        "o",
        "`",
        "+",
        "w",
        "d",
        "Escape",
        "Escape",
        "Escape",
        "Escape",
        "Down",
    };
    struct random random = random_seeded(7);
    struct driver driver;
    run_well("demo", "--steps", "5", "-o", "demo.sqlite");
    run_well("demo", "--ncu", "-o", "demo.ncu-rep");
    copy_file("demo.sqlite", "run.sqlite");
    driver_open(&driver, WORDS("demo.sqlite", "demo.ncu-rep"));
    use_threads(&driver, 0);
    for (int step = 0; step < 600; step++) {
        driver_press(&driver, keys[random_between(&random, 0, LENGTH(keys) - 1)]);
        if (driver.viewer.prompt.question)
            prompt_act(&driver.viewer, ACTION_CANCEL);
        if (driver.viewer.tasks.held_keys.count || random_between(&random, 0, 3) == 0)
            wait_for_work(&driver);
        viewer_catch_up(&driver.viewer);
        driver.viewer.quit = false;
    }
    if (driver.viewer.prompt.question)
        prompt_act(&driver.viewer, ACTION_CANCEL);
    settle(&driver);
    ck_assert_uint_eq(driver.viewer.tasks.held_keys.count, 0);
    ck_assert(scope_equals(rows_wanted_scope(&driver.viewer), &driver.viewer.scope));
    driver_close(&driver);
}
