/* The words and signs in single rows: runs of kernels, the legend, the ruler, the strip of steps.
 */
#include "support/inspect.h"
#include "support/paced.h"
#include "tui/driver.h"
#include "tui/iterations.h"
#include "view/sampler.h"

enum { STRIP_ROW = 3 }; /* under the header and two rows of the sentence */

/* The column of a row's first cell with that character, or -1. */
static int column_with(const struct driver *driver, const char *line, const char *character)
{
    const char *found = strstr(line, character);
    if (!found)
        return -1;
    char *before = kept(memory_format("%.*s", (int)(found - line), line));
    return text_width(before, driver->viewer.theme.ascii);
}

static void add_kernels(struct fixture *fixture, const char *name, int64_t start_ns, int count,
                        int64_t each_ns)
{
    for (int64_t ns = start_ns; ns < start_ns + count * each_ns; ns += each_ns)
        add_kernel(fixture, .name = name, .start = ns, .end = ns + each_ns);
}

/* Shows the first 100 ms in 100 columns, with the cursor out of the way. Returns the stream's row.
 */
static const char *show_columns(struct driver *driver, struct fixture *fixture)
{
    add_range(fixture, .name = "main", .start = 0, .end = MS(100));
    fixture_close(fixture);
    driver_open(driver, WORDS(SAMPLE));
    struct view *view = &driver->viewer.view;
    view_show(view, (struct span){0, MS(100)});
    view_go_to_time(view, MS(99));
    view_pick(view);
    ck_assert_int_eq(view->viewport.columns, 100);
    return line_with(driver_screen(driver), "– GPU 0");
}

TEST(a_column_has_the_family_with_most_time_in_it_and_not_that_of_its_longest_kernel)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernels(&fixture, "flash_fwd_kernel", 0, 1, US(300));
    add_kernels(&fixture, "sgemm", US(300), 10, US(45));
    add_kernels(&fixture, "flash_fwd_kernel", MS(1), 1, US(300));
    add_kernels(&fixture, "sgemm", US(1300), 10, US(20));
    add_kernels(&fixture, "flash_fwd_kernel", MS(2), 1, US(300));
    add_kernels(&fixture, "sgemm", US(2300), 250, US(2));
    show_columns(&driver, &fixture);
    const struct view *view = &driver.viewer.view;
    struct band band = lanes_band(&view->lanes, view->cursor.spot, view->viewport.window);
    static const struct {
        const char *name;
        double share;
    } columns[] = {{"sgemm", 0.75}, {"flash_fwd_kernel", 0.5}, {"sgemm", 0.8}};
    for (int x = 0; x < (int)LENGTH(columns); x++) {
        struct segment own = band_sample_column(&band, viewport_column(&view->viewport, x), true);
        ck_assert_str_eq(event_name(own.event), columns[x].name);
        ck_assert_double_eq_tol(own.share, columns[x].share, 1e-9);
    }
    driver_close(&driver);
}

TEST(a_run_of_narrow_kernels_is_labelled_with_its_count_and_the_legend_has_its_share)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernels(&fixture, "sgemm_nn", 0, 20, US(500));
    add_kernels(&fixture, "sgemm_nt", MS(10), 40, US(250));
    add_kernels(&fixture, "flash_fwd_kernel", MS(20), 75, US(400));
    add_kernels(&fixture, "sgemm_nn", MS(80), 1, MS(15));
    const char *row = show_columns(&driver, &fixture);
    ck_assert_int_eq(column_with(&driver, row, "▏gemm ×60█"), driver.viewer.view.gutter);
    ck_assert_int_eq(column_with(&driver, row, "▏flash_fwd_kernel ×75█"),
                     driver.viewer.view.gutter + 20);
    assert_contains(row, " idle 30.0 ms ");
    assert_contains(driver_screen(&driver), "■ gemm 35%  ■ attention 30%  □ idle 35%");
    assert_contains(driver_press(&driver, "/flash Enter 0"),
                    "■ attention 30%  ░ filtered out 35%  □ idle 35%");
    driver_close(&driver);
}

TEST(a_bar_without_room_for_a_telling_part_of_its_name_has_no_stub)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernels(&fixture, "FlashAttention", 0, 1, MS(4));
    add_kernels(&fixture, "normalise", MS(10), 1, MS(3));
    add_kernels(&fixture, "sum", MS(20), 1, MS(4));
    add_kernels(&fixture, "FlashAttention", MS(30), 1, MS(60));
    const char *row = show_columns(&driver, &fixture);
    assert_contains(row, "▏sum");
    ck_assert_int_eq(column_with(&driver, row, "▏F"), driver.viewer.view.gutter + 30);
    assert_lacks(row, "▏n");
    driver_close(&driver);
}

TEST(the_launch_of_the_selected_kernel_is_marked_in_its_own_lane)
{
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_launch(&fixture, US(12500), .name = "relu", .start = MS(20), .end = MS(30));
    add_launch(&fixture, US(25500), .name = "sgemm", .start = MS(40), .end = MS(60));
    show_columns(&driver, &fixture);
    assert_lacks(driver_screen(&driver), "▲");
    const char *row = line_with(driver_press(&driver, "BTab"), "CUDA API");
    ck_assert_int_eq(column_with(&driver, row, "▲"), driver.viewer.view.gutter + 25);
    row = line_with(driver_press(&driver, "o"), "▲");
    ck_assert_int_eq(column_with(&driver, row, "▲"), driver.viewer.view.gutter + 40);
    driver_close(&driver);
}

static const char *ruler_with(struct driver *driver, int64_t first_ms, int64_t second_ms)
{
    const struct marker markers[] = {{MARKER_FINDING, MS(first_ms), NONE, 1},
                                     {MARKER_FINDING, MS(second_ms), NONE, 2}};
    struct buffer text = {0};
    screen_reset(&driver->screen, 120, 1);
    struct canvas canvas = canvas_of(&driver->screen, &driver->viewer.theme);
    view_draw_ruler(&driver->viewer.view, &canvas, (struct markers){markers, LENGTH(markers)});
    screen_add_text(&text, &driver->screen, false);
    return kept(buffer_take(&text));
}

TEST(two_findings_can_both_be_read_however_near_they_lie)
{
    static const int64_t places_ms[] = {0, 9, 50, 85, 93};
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, SAMPLE);
    add_kernels(&fixture, "sgemm", 0, 1, MS(50));
    show_columns(&driver, &fixture);
    for (size_t i = 0; i < LENGTH(places_ms); i++) {
        for (int64_t ms = places_ms[i]; ms <= places_ms[i] + 6; ms++) {
            const char *ruler = ruler_with(&driver, places_ms[i], ms);
            const char *second = strstr(ruler, "!1,2") ? strstr(ruler, ",2") : strstr(ruler, "!2");
            if (!second || strchr("0123456789", second[2]) ||
                !(strstr(ruler, "!1,2") || strstr(ruler, "!1 ")))
                ck_abort_msg("at %d and %d ms:\n%s", (int)places_ms[i], (int)ms, ruler);
        }
    }
    driver_close(&driver);
}

static const char *strip_row(struct driver *driver)
{
    return line_with(driver_screen(driver), " steps  ");
}

/* The strip's bars, brackets and bookmarks, without the spaces and the findings between them. */
static const char *strip_of(struct driver *driver)
{
    struct buffer signs = {0};
    const char *at = strstr(strip_row(driver), "steps") + 5;
    for (; *at && *at != '\n'; at++)
        if (*at != ' ' && *at != '!')
            buffer_format(&signs, "%c", *at);
    return kept(buffer_take(&signs));
}

static void click(struct driver *driver, const char *character)
{
    int x = column_with(driver, strip_row(driver), character);
    viewer_point(&driver->viewer, (struct pointer){POINTER_PRESS, x, STRIP_ROW});
    viewer_point(&driver->viewer, (struct pointer){POINTER_RELEASE, x, STRIP_ROW});
}

TEST(the_strip_has_a_bar_as_high_as_each_period_and_brackets_round_the_steps_in_view)
{
    struct driver driver;
    paced_write(20, 5);
    driver_open(&driver, WORDS(PACED, "--iteration", "2"));
    viewer_resize(&driver.viewer, 80, 24);
    /* A full bar is twice a typical step, so 180 ms is seven eighths. */
    ck_assert_str_eq(strip_of(&driver), "▄▄[▄]▄▄▇▄▄▄▄▄▄▄▄▄▄▄▄▄▄");
    driver_press(&driver, "B here Enter");
    click(&driver, "▇");
    ck_assert_uint_eq(iteration_current(&driver.viewer), 5);
    ck_assert_str_eq(strip_of(&driver), "▄▄▄◆▄▄[▇]▄▄▄▄▄▄▄▄▄▄▄▄▄▄");
    driver_press(&driver, "0");
    ck_assert_str_eq(strip_of(&driver), "[▄▄▄◆▄▄▇▄▄▄▄▄▄▄▄▄▄▄▄▄▄]");
    driver_close(&driver);
}

TEST(with_more_steps_than_columns_the_slow_one_still_shows_and_a_click_finds_it)
{
    enum { STEPS = 400, SLOW = 301 };
    struct fixture fixture;
    struct driver driver;
    fixture_open(&fixture, PACED);
    for (int step = 0; step < STEPS; step++)
        add_range(&fixture, .name = short_text_of("step %d", step).text,
                  .start = paced_start_ns(step, SLOW), .end = paced_start_ns(step + 1, SLOW));
    fixture_close(&fixture);
    driver_open(&driver, WORDS(PACED, "--iteration", "399"));
    viewer_resize(&driver.viewer, 80, 24);
    const char *row = strip_row(&driver);
    int gutter = driver.viewer.view.gutter;
    ck_assert_int_eq(column_with(&driver, row, "[▄]"), 77);
    ck_assert_int_eq(column_with(&driver, row, "▇"), gutter + (80 - gutter - 2) * SLOW / STEPS);
    click(&driver, "▇");
    ck_assert_uint_eq(iteration_current(&driver.viewer), SLOW);
    assert_contains(strip_of(&driver), "▄[▇]▄");
    driver_close(&driver);
}

TEST(a_steps_bar_has_the_colour_of_what_bounds_that_step)
{
    struct driver driver;
    paced_write(20, 5);
    driver_open(&driver, WORDS(PACED, "--iteration", "2"));
    const char *row = strip_row(&driver);
    const struct cell *cells = &driver.screen.cells[(ptrdiff_t)STRIP_ROW * driver.screen.width];
    const struct theme *theme = &driver.viewer.theme;
    ck_assert_uint_eq(cells[column_with(&driver, row, "[") + 1].style.foreground,
                      theme_family(theme, FAMILY_GEMM).foreground);
    ck_assert_uint_eq(cells[column_with(&driver, row, "▇")].style.foreground,
                      theme_activity(theme, ACTIVITY_SYNC).foreground);
    driver_close(&driver);
}
