#include "support/sim.h"
#include "tui/driver.h"

static void open_step(struct driver *driver, const char *step)
{
    sample_write(SAMPLE);
    driver_open(driver, WORDS(SAMPLE, "--iteration", step));
    viewer_resize(&driver->viewer, 80, 24);
    driver_press(driver, "b");
}

static const char *click(struct driver *driver, const char *label)
{
    const char *screen = driver_screen(driver);
    const char *found = strstr(screen, label);
    struct pointer pointer = {POINTER_PRESS, 1, 0};
    ck_assert_msg(found, "no %s in\n%s", label, screen);
    while (screen < found) {
        bool ends_line = text_next_character(&screen) == '\n';
        pointer.x = ends_line ? 1 : pointer.x + 1;
        pointer.y += ends_line;
    }
    viewer_point(&driver->viewer, pointer);
    return driver_screen(driver);
}

TEST(the_flame_graph_changes_its_measure_its_part_and_its_step)
{
    struct driver driver;
    open_step(&driver, "1");
    const char *screen = driver_press(&driver, "Down Down Right Down");
    assert_contains(screen, "GPU time of step 1 · 37.0 ms on 2 GPUs");
    assert_contains(screen, "▏backward · 68% · 25.0 ms");
    assert_contains(screen, "gemm · 10.0 ms · 27% of all · 83% of parent · ×1");
    assert_contains(screen, "in trainer 100 › step 1 › forward");
    assert_contains(driver_press(&driver, "}"), "in trainer 100 › step 2 › forward");
    assert_contains(driver_press(&driver, "}"), "no later iteration");
    driver_press(&driver, "y");
    ck_assert_str_eq(driver.viewer.clipboard, SAMPLE_GEMM);

    screen = driver_press(&driver, "s");
    assert_contains(screen, "CPU time of step 2 · 90.0 ms");
    assert_contains(screen, "forward · 20.0 ms · 22% of all");
    view_show(&driver.viewer.view, (struct span){SAMPLE_NS(25), SAMPLE_NS(60)});
    assert_contains(driver_press(&driver, "s v"), "GPU time of the 35.0 ms window · 17.0 ms");
    assert_contains(driver_press(&driver, "v"), "GPU time of the run · 116 ms");
    assert_contains(driver_press(&driver, "/ relu Enter"), "GPU time of the run · 6.00 ms");
    assert_contains(driver_press(&driver, "s"), "no NVTX range here passes the filter");
    assert_lacks(driver_press(&driver, "b"), "flame ·");
    driver_close(&driver);
}

TEST(enter_fits_the_longest_instance_and_jump_back_returns_to_the_frame)
{
    struct fixture fixture;
    struct driver driver;
    sample_open(&fixture, SAMPLE);
    add_launch(&fixture, SAMPLE_NS(45), .name = "tail", .start = SAMPLE_NS(80),
               .end = SAMPLE_NS(81));
    add_launch(&fixture, SAMPLE_NS(145), .name = "tail", .start = SAMPLE_NS(180),
               .end = SAMPLE_NS(188));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(SAMPLE, "--iteration", "0"));
    driver_press(&driver, "b v v");
    click(&driver, "▏backward");
    assert_contains(click(&driver, "▸backward"), "zoomed to 67%");
    const char *before = click(&driver, "▏tail");
    assert_contains(before, "tail · 9.00 ms");

    assert_lacks(driver_press(&driver, "Enter"), "flame ·");
    assert_selected(&driver, "tail 180");
    ck_assert_int_lt(span_length(driver.viewer.view.viewport.window), MS(16));
    ck_assert_str_eq(driver_press(&driver, "`"), before);
    assert_contains(driver_press(&driver, "-"), "zoomed to 99%");
    driver_close(&driver);
}

TEST(a_bookmark_and_resuming_restore_the_flame_graph)
{
    struct driver driver;
    open_step(&driver, "0");
    driver_press(&driver, "} s Down Down Right + B Enter");
    driver_press(&driver, "Left y");
    ck_assert_str_eq(driver.viewer.clipboard, "backward");
    ck_assert(state_save(&driver.viewer, &(struct error){0}));
    driver_close(&driver);

    driver_open(&driver, WORDS(SAMPLE));
    assert_contains(driver_screen(&driver), "backward · 40.0 ms · 44% of all");
    driver_close(&driver);
    driver_open(&driver, WORDS(SAMPLE, "--bookmark", "CPU time of step 1"));
    assert_contains(line_with(driver_screen(&driver), "CPU time of step 1 · 90.0 ms"),
                    "zoomed to 22%");
    assert_contains(driver_screen(&driver), "▸forward");
    driver_close(&driver);
}

TEST(narrow_frames_are_gathered_and_can_be_reached)
{
    struct sim sim;
    struct driver driver;
    sim_open(&sim, "run.sqlite");
    sim_stage(&sim, "wide", "main_kernel", MS(90));
    sim_stage(&sim, "ncclish_neighbour", "other_kernel", MS(6));
    for (int i = 0; i < 4; i++)
        sim_stage(&sim, short_text_of("tiny_%c", 'a' + i).text, "speck", US(1300) - US(200) * i);
    sim_close(&sim);
    driver_open(&driver, WORDS("run.sqlite"));
    viewer_resize(&driver.viewer, 80, 24);
    const char *row = line_with(driver_press(&driver, "0 b"), "▏wide");
    assert_contains(row, "░+4");
    assert_lacks(row, "nc");
    const char *screen = driver_press(&driver, "Down Right Right Right Right Right Right");
    assert_contains(screen, "tiny_d · 700 µs");
    assert_contains(screen, "▸+4");
    assert_contains(driver_press(&driver, "Down"), "▸speck");
    screen = driver_press(&driver, "0");
    assert_lacks(screen, "zoomed");
    assert_contains(screen, "tiny_d · 700 µs");
    driver_close(&driver);
}

TEST(many_kernels_go_by_family_and_ranks_share_their_frames)
{
    struct driver driver;
    for (int rank = 0; rank < 2; rank++) {
        struct sim sim;
        sim_open(&sim, rank ? "b.sqlite" : "a.sqlite");
        for (int i = 0; i < 4; i++) {
            sim_kernel(&sim, short_text_of("ampere_sgemm_128x64_%cn", 'a' + i).text, MS(3));
            sim_kernel(&sim, short_text_of("solve_%c", 'a' + i).text, MS(1));
        }
        sim_close(&sim);
    }
    driver_open(&driver, WORDS("a.sqlite", "b.sqlite"));
    const char *screen = driver_press(&driver, "0 b");
    assert_contains(screen, "▏gemm ×8 · 75% · 24.0 ms");
    assert_contains(screen, "▏custom kernels");
    assert_contains(screen, "▏…sgemm_128x64_dn");
    assert_contains(line_with(screen, "×2 solve_a"), "2.00 ms    6%");
    driver_close(&driver);
}

TEST(a_deep_graph_without_gpu_work_opens_on_cpu_time_and_scrolls)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, "run.sqlite");
    for (int i = 0; i < 52; i++)
        add_range(&fixture, .name = short_text_of("%c_%c", 'a' + i / 26, 'a' + i % 26).text,
                  .start = 1000 + i, .end = 9000 - i);
    fixture_close(&fixture);
    driver_open(&driver, WORDS("run.sqlite"));
    const char *screen = driver_press(&driver, "0 b");
    assert_contains(line_with(screen, "CPU time of"), "↓ more");
    assert_lacks(screen, "b_z");
    screen = driver_press(&driver, "G");
    assert_contains(screen, "▸b_z");
    assert_lacks(screen, "▏a_a");
    for (int size = 1; size < 12; size++) {
        viewer_resize(&driver.viewer, size, size);
        driver_press(&driver, "g Down + Right Tab G - 0");
    }
    driver_close(&driver);
}

TEST(new_steps_replace_the_flame_graphs_step)
{
    struct driver driver;
    open_step(&driver, "2");
    run_well("report", "iterations", SAMPLE, "--marker", "step 2", "--keep-marker");
    ck_assert(viewer_poll(&driver.viewer));
    ck_assert_uint_eq(driver.viewer.iterations->all.count, 1);
    assert_contains(line_with(driver_screen(&driver), "GPU time of step"), "37.0 ms");
    assert_contains(driver_press(&driver, "{"), "no earlier iteration");
    driver_close(&driver);
}

static void wake(void)
{
}

TEST(keys_wait_for_the_flame_graph_that_a_thread_makes)
{
    struct driver driver;
    struct viewer *viewer = &driver.viewer;
    open_step(&driver, "0");
    viewer->tasks.wake = wake;
    viewer->tasks.frame_ms = -1;
    viewer->tasks.slow_ms = INT32_MAX;
    assert_contains(driver_press(&driver, "} s Down Down"), "GPU time of step 0");
    while (viewer->tasks.all.count)
        viewer_catch_up(viewer);
    assert_contains(driver_screen(&driver), "CPU time of step 1");
    assert_contains(driver_screen(&driver), "▸backward");
    assert_lacks(driver_press(&driver, "s Escape"), "flame ·");
    driver_close(&driver);
}
