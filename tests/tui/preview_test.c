/* The first look at a profile that is still loading. */
#include "support/job.h"
#include "support/paced.h"
#include "tui/commands.h"
#include "tui/driver.h"
#include "tui/preview.h"

enum { STEPS = 12, SLOW = 5 };

struct glance {
    struct request request;
    struct keymap keymap;
    struct preview preview;
    vec_u32 held;
};

static bool look_open(struct glance *look, int64_t least_bytes, const char *const words[])
{
    vec_text copies = {0};
    struct error error;
    for (; *words; words++)
        vec_push(&copies, memory_text(*words));
    *look = (struct glance){0};
    request_init(&look->request, &view_command, NULL);
    bool is_ready = request_parse(&look->request, copies.count, copies.at, &error) &&
                    keymap_load(&look->keymap, "default", &error) &&
                    request_open_session(&look->request, &error);
    ck_assert_msg(is_ready, "%s", error.message);
    vec_text_free(&copies);
    return preview_open(&look->preview, &look->request, least_bytes);
}

static void look_close(struct glance *look, bool has_preview)
{
    if (has_preview)
        preview_free(&look->preview);
    vec_free(&look->held);
    keymap_free(&look->keymap);
    request_free(&look->request);
}

static bool has_preview(int64_t least_bytes, const char *const words[])
{
    struct glance look;
    bool has_one = look_open(&look, least_bytes, words);
    look_close(&look, has_one);
    return has_one;
}

static const char *look_screen(struct glance *look)
{
    struct screen screen = {0};
    struct buffer text = {0};
    struct theme theme = {.colours = 256};
    screen_reset(&screen, 120, 30);
    struct canvas canvas = canvas_of(&screen, &theme);
    preview_draw(&look->preview, &canvas, &look->keymap, &look->held);
    screen_add_text(&text, &screen, false);
    screen_free(&screen);
    return kept(buffer_take(&text));
}

static const char *look_press(struct glance *look, const char *keys)
{
    char *rest = kept(memory_text(keys));
    for (const char *word = NULL; (word = strsep(&rest, " "));) {
        uint32_t key = 0;
        ck_assert(key_parse(word, &key));
        look_screen(look);
        if (!preview_take_key(&look->preview, &look->keymap, &look->held, key))
            vec_push(&look->held, key);
    }
    return look_screen(look);
}

TEST(only_a_large_file_without_an_index_or_a_place_to_go_has_a_preview)
{
    paced_write(STEPS, SLOW);
    ck_assert(has_preview(0, WORDS(PACED)));
    ck_assert(!has_preview(INT32_MAX, WORDS(PACED)));
    ck_assert(!has_preview(0, WORDS(PACED, "--iteration", "3")));
    ck_assert(!has_preview(0, WORDS(PACED, "--filter", "adam")));
    run_well("info", PACED);
    ck_assert(!has_preview(0, WORDS(PACED)));
    ck_assert(has_preview(0, WORDS(PACED, "--no-cache")));
}

TEST(a_preview_says_what_it_is_and_keeps_other_keys_in_order_for_the_whole)
{
    struct glance look;
    paced_write(STEPS, SLOW);
    ck_assert(look_open(&look, 0, WORDS(PACED)));
    const char *screen = look_screen(&look);
    assert_contains(screen, "while it loads. Events may be missing.");
    assert_contains(line_with(screen, "compute 7"), "sgemm");
    int64_t length_ns = span_length(look.preview.view.viewport.window);
    assert_contains(look_press(&look, "x +"), "waiting for the whole profile (Esc drops it): x +");
    ck_assert_int_eq(span_length(look.preview.view.viewport.window), length_ns);
    look_press(&look, "Escape +");
    ck_assert_uint_eq(look.held.count, 0);
    ck_assert_int_le(llabs(span_length(look.preview.view.viewport.window) - length_ns / 2), 1);
    look_close(&look, true);
}

TEST(the_whole_keeps_the_view_of_a_preview_only_if_that_was_moved)
{
    struct glance look;
    struct driver driver;
    const struct view *whole = &driver.viewer.view;
    paced_write(STEPS, SLOW);
    ck_assert(look_open(&look, 0, WORDS(PACED)));
    driver_open(&driver, WORDS(PACED));
    const char *first = driver_press(&driver, "Down P Up C-l");
    preview_hand_over(&look.preview, &driver.viewer);
    ck_assert_str_eq(driver_screen(&driver), first);

    look_press(&look, "+ + Tab Tab Tab Tab Tab Tab Tab Tab");
    const struct view *rough = &look.preview.view;
    preview_hand_over(&look.preview, &driver.viewer);
    ck_assert_mem_eq(&whole->viewport.window, &rough->viewport.window, sizeof(struct span));
    ck_assert_str_eq(driver_describe(whole->cursor.event), driver_describe(rough->cursor.event));
    ck_assert_ptr_nonnull(whole->cursor.event.profile);
    driver_screen(&driver);
    ck_assert_int_gt(whole->lanes.pinned_rows, 0);
    driver_close(&driver);
    look_close(&look, true);
}

TEST(a_jobs_preview_is_of_its_first_file_and_is_handed_over_on_the_jobs_clock)
{
    struct glance look;
    struct driver driver;
    write_job("--straggler", "4");
    ck_assert(look_open(&look, 0, WORDS(JOB)));
    look_press(&look, "+ + Tab");
    uint32_t id = look.preview.view.cursor.event.id;
    driver_open(&driver, WORDS(JOB));
    preview_hand_over(&look.preview, &driver.viewer);
    const struct cursor *cursor = &driver.viewer.view.cursor;
    ck_assert(event_equals(cursor->event, (struct event){driver.viewer.trace->profiles.at[0], id}));
    ck_assert_int_eq(cursor->time_ns, event_span(cursor->event).start_ns);
    driver_close(&driver);
    look_close(&look, true);
}
