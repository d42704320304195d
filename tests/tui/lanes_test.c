/* Which lanes have a row, in which order, and what the user can do to them. */
#include "base/config.h"
#include "base/file.h"
#include "support/inspect.h"
#include "support/paced.h"
#include "tui/driver.h"

enum { STEPS = 6, FIRST_WORKER = 200 };

/*
 * The paced loop, with a stream of copies that is busier than any other, and workers. Worker n has
 * ranges 1 + n % 4 deep during step n % STEPS alone.
 */
static void write_with_workers(int workers)
{
    struct fixture fixture;
    paced_open(&fixture, STEPS, PACED_EVEN);
    for (int step = 0; step < STEPS; step++)
        add_copy(&fixture, .start = paced_start_ns(step, PACED_EVEN), .stream = 3,
                 .end = paced_start_ns(step, PACED_EVEN) + MS(95), .type = COPY_HOST_TO_DEVICE);
    for (int n = 0; n < workers; n++) {
        int64_t start_ns = paced_start_ns(n % STEPS, PACED_EVEN) + MS(20);
        for (int64_t depth = 0; depth <= n % 4; depth++)
            add_range(&fixture, .name = "decode", .start = start_ns + MS(depth),
                      .end = start_ns + MS(60 - depth), .tid = FIRST_WORKER + n);
        add_call(&fixture, .name = "cudaHostAlloc", .start = start_ns, .end = start_ns + MS(5),
                 .tid = FIRST_WORKER + n);
    }
    fixture_close(&fixture);
}

static void open_step(struct driver *driver, const char *step)
{
    driver_open(driver, WORDS(PACED, "--iteration", step));
}

static void open_on_compute(struct driver *driver)
{
    write_with_workers(0);
    driver_open(driver, WORDS(PACED));
    ck_assert_str_eq(driver_lane(driver), "GPU 0 compute 7");
}

/* The names of the lanes that have rows, from the top: all, or those of one kind. */
static const char *lanes_shown(const struct driver *driver, enum lane_kind kind)
{
    const struct lanes *lanes = &driver->viewer.view.lanes;
    struct buffer names = {0};
    vec_each (row, &lanes->rows) {
        if (kind == LANE_KINDS || lanes->all.at[row->spot.lane].kind == kind) {
            buffer_separate(&names, ", ");
            lanes_add_name(&names, lanes, row->spot.lane);
        }
    }
    return kept(buffer_take(&names));
}

#define assert_streams(driver, names) ck_assert_str_eq(lanes_shown(driver, LANE_STREAM), names)

TEST(streams_are_named_by_their_use_and_in_that_order_however_busy)
{
    struct driver driver;
    write_with_workers(0);
    open_step(&driver, "2");
    assert_streams(&driver, "compute 7, NCCL 21, copies 3");
    assert_lacks(driver_screen(&driver), "all copies");
    driver_close(&driver);
}

TEST(a_config_that_colours_by_name_and_shows_all_copies_still_does)
{
    struct driver driver;
    write_with_workers(0);
    open_step(&driver, "2");
    const struct profile *profile = driver.viewer.trace->profiles.at[0];
    ck_assert_uint_eq(
        theme_ink(&driver.viewer.theme, event_named(profile, "tiny_a"), SHADE_USUAL).foreground,
        theme_ink(&driver.viewer.theme, event_named(profile, "tiny_b"), SHADE_USUAL).foreground);
    driver_close(&driver);

    ck_assert(file_make_folder(".config/nsyscope", 0700, ERROR_IGNORED));
    write_text_file(".config/nsyscope/config.json",
                    "{\"version\": 1, \"colour_by\": \"name\", \"copies\": \"on\"}");
    open_step(&driver, "2");
    profile = driver.viewer.trace->profiles.at[0];
    assert_contains(driver_screen(&driver), "all copies");
    ck_assert_uint_ne(
        theme_ink(&driver.viewer.theme, event_named(profile, "tiny_a"), SHADE_USUAL).foreground,
        theme_ink(&driver.viewer.theme, event_named(profile, "tiny_b"), SHADE_USUAL).foreground);
    driver_close(&driver);
}

TEST(the_thread_with_the_steps_comes_first_and_so_do_its_ranges_on_the_gpu)
{
    struct fixture fixture;
    struct driver driver;
    paced_open(&fixture, STEPS, PACED_EVEN);
    /* This one has a lower id, begins earlier, and has far more events. */
    add_range(&fixture, .name = "prefetch", .start = MS(900), .end = MS(1700), .tid = 50);
    for (int64_t i = 0; i < 8; i++)
        add_launch(&fixture, MS(901 + 100 * i), .name = "unpack", .start = MS(902 + 100 * i),
                   .end = MS(903 + 100 * i), .tid = 50, .stream = 9, .correlation = 1000 + i);
    for (int64_t i = 0; i < 150; i++)
        add_mark(&fixture, .name = "tick", .start = MS(901 + i), .tid = 50);
    fixture_close(&fixture);
    open_step(&driver, "2");
    const struct lanes *lanes = &driver.viewer.view.lanes;
    const struct profile *profile = driver.viewer.trace->profiles.at[0];
    const struct lane *first = &lanes->all.at[lanes->all.at[0].end];
    ck_assert_uint_eq(profile->threads.at[first->owner].tid, FIXTURE_PID);

    struct spot top = {lanes_find(lanes, LANE_PROJECTED, 0, 0), 0};
    struct band band = lanes_band(lanes, top, SPAN_ALL);
    struct track track = band_track(&band, 0, false);
    ck_assert_str_eq(event_name(band_event(&band, &track, track.first)), "step 0");
    driver_close(&driver);
}

TEST(the_gpu_stays_in_sight_on_the_way_through_many_threads)
{
    struct driver driver;
    write_with_workers(16);
    open_step(&driver, "2");
    viewer_resize(&driver.viewer, 80, 24);
    driver_press(&driver, "0");
    for (int i = 0; i < 50; i++) {
        const char *screen = driver_press(&driver, i < 25 ? "Down" : "Up");
        assert_contains(screen, "compute 7");
        if (i == 24)
            ck_assert_int_gt(driver.viewer.view.top, 10);
    }
    driver_close(&driver);
}

static bool has_row(const struct lanes *lanes, uint32_t lane, uint32_t level)
{
    vec_each (row, &lanes->rows)
        if (row->spot.lane == lane && (row->spot.level == level || row->spot.level == NONE))
            return true;
    return false;
}

/* The name of a lane that has something in the window but no row for it; or NULL. */
static const char *left_out(const struct view *view)
{
    const struct lanes *lanes = &view->lanes;
    for (uint32_t lane = 0; lane < lanes->all.count; lane++) {
        if (lanes->all.at[lane].end || lanes->hidden[lanes->all.at[lane].kind])
            continue;
        struct band band = lanes_band(lanes, (struct spot){lane, NONE}, view->viewport.window);
        for (uint32_t level = 0; level < band.tracks.count; level++) {
            if (band_level_touches(&band, level, view->viewport.window) &&
                !has_row(lanes, lane, level)) {
                struct buffer name = {0};
                lanes_add_lone_name(&name, lanes, lane);
                return kept(buffer_take(&name));
            }
        }
    }
    return NULL;
}

/* Whether a row is unused, or has a lane with nothing in the window other than a GPU's first. */
static bool has_blank_row(const struct view *view)
{
    const struct lanes *lanes = &view->lanes;
    vec_each (row, &lanes->rows) {
        uint32_t head = lanes_head_of(lanes, row->spot.lane);
        struct band band = lanes_band(lanes, row->spot, view->viewport.window);
        bool is_blank =
            lanes->all.at[head].kind != LANE_GPU ||
            (row->spot.lane != head && row->spot.lane != lanes_main_stream(lanes, head));
        for (uint32_t level = 0; level < band.tracks.count; level++)
            is_blank &= !band_level_touches(&band, level, view->viewport.window);
        if (is_blank && row->spot.lane != view->cursor.spot.lane)
            return true;
    }
    return (int)lanes->rows.count < view->height;
}

TEST(no_row_is_blank_while_something_in_the_window_has_none)
{
    struct random random = random_seeded(1);
    struct driver driver;
    int full = 0;
    write_with_workers(10);
    open_step(&driver, "2");
    struct view *view = &driver.viewer.view;
    for (int round = 0; round < 150; round++) {
        int64_t start_ns = SECOND_NS + US(random_between(&random, 0, 500000));
        view_show(view, (struct span){start_ns, start_ns + MS(1 << (round % 10))});
        viewer_resize(&driver.viewer, 80, (int)random_between(&random, 16, 70));
        viewer_draw(&driver.viewer, &driver.screen);
        full += left_out(view) != NULL;
        if (left_out(view) && has_blank_row(view))
            ck_abort_msg("%s has no row:\n%s", left_out(view), driver_screen(&driver));
    }
    ck_assert_int_gt(full, 20);
    driver_close(&driver);
}

TEST(rows_stay_as_they_are_while_the_window_is_panned_to_and_fro)
{
    struct driver driver;
    write_with_workers(10);
    open_step(&driver, "2");
    viewer_resize(&driver.viewer, 80, 24);
    const char *before = lanes_shown(&driver, LANE_KINDS);
    driver_press(&driver, "S-Right");
    const char *after = lanes_shown(&driver, LANE_KINDS);
    ck_assert_str_ne(after, before);
    for (int i = 0; i < 4; i++) {
        driver_press(&driver, i % 2 ? "S-Right" : "S-Left");
        ck_assert_str_eq(lanes_shown(&driver, LANE_KINDS), after);
    }
    driver_close(&driver);
}

TEST(a_lane_is_pinned_hidden_and_moved_and_each_is_undone)
{
    struct driver driver;
    open_on_compute(&driver);
    assert_contains(driver_press(&driver, "("), "no further up");
    driver_press(&driver, ")");
    assert_streams(&driver, "NCCL 21, compute 7, copies 3");
    assert_contains(driver_press(&driver, "( Down Down P"), "copies 3 is pinned");
    assert_streams(&driver, "copies 3, compute 7, NCCL 21");
    ck_assert_uint_eq(driver.viewer.view.lanes.rows.at[0].spot.lane,
                      driver.viewer.view.cursor.spot.lane);
    assert_contains(driver_press(&driver, "P Up H"), "1 hidden (U)");
    assert_streams(&driver, "compute 7, copies 3");
    assert_contains(line_with(driver_press(&driver, "U"), "NCCL 21"), "×");
    assert_contains(driver_press(&driver, "Up H"), "NCCL 21 is no longer hidden");
    driver_press(&driver, "U");
    assert_streams(&driver, "compute 7, NCCL 21, copies 3");
    driver_close(&driver);
}

TEST(the_session_and_a_bookmark_keep_what_was_done_to_the_lanes)
{
    struct driver driver;
    open_on_compute(&driver);
    driver_press(&driver, "B plain Enter ) B moved Enter Up H Down P");
    assert_streams(&driver, "copies 3, compute 7");
    ck_assert(state_save(&driver.viewer, ERROR_IGNORED));
    driver_close(&driver);

    const struct {
        const char *const *words;
        const char *streams;
    } starts[] = {
        {WORDS(PACED), "copies 3, compute 7"},
        {WORDS(PACED, "--iteration", "4"), "copies 3, compute 7"},
        {WORDS(PACED, "--bookmark", "plain"), "compute 7, NCCL 21, copies 3"},
        {WORDS(PACED, "--bookmark", "moved"), "NCCL 21, compute 7, copies 3"},
    };
    for (size_t i = 0; i < LENGTH(starts); i++) {
        driver_open(&driver, starts[i].words);
        assert_streams(&driver, starts[i].streams);
        driver_close(&driver);
    }
}

TEST(a_hidden_lane_stays_hidden_at_the_next_start_even_if_it_is_the_gpus_first)
{
    struct driver driver;
    open_on_compute(&driver);
    driver_press(&driver, "H");
    assert_streams(&driver, "NCCL 21, copies 3");
    ck_assert(state_save(&driver.viewer, ERROR_IGNORED));
    driver_close(&driver);
    open_step(&driver, "4");
    assert_streams(&driver, "NCCL 21, copies 3");
    driver_close(&driver);
}

TEST(the_cursor_on_an_empty_level_takes_no_row_from_a_level_that_has_something)
{
    struct driver driver;
    write_with_workers(0);
    open_step(&driver, "2");
    struct view *view = &driver.viewer.view;
    driver_press(&driver, "Down");
    ck_assert_uint_eq(view->cursor.spot.level, 1);
    /* After 'optimizer', only the step's own range is open. */
    int64_t start_ns = paced_start_ns(2, PACED_EVEN);
    view_show(view, (struct span){start_ns + MS(92), start_ns + MS(96)});
    assert_contains(line_with(driver_screen(&driver), "– thread 100"), "step 2");
    ck_assert_pstr_eq(left_out(view), NULL);
    driver_close(&driver);
}

TEST(a_folded_thread_without_a_range_in_the_window_shows_its_calls)
{
    struct driver driver;
    write_with_workers(1);
    change_export(PACED, "UPDATE NVTX_EVENTS SET start = 0, end = 1 WHERE text = 'decode'");
    open_step(&driver, "0");
    driver_press(&driver, "S-Down Space");
    assert_contains(line_with(driver_screen(&driver), "+ thread 200"), "▏");
    driver_close(&driver);
}
