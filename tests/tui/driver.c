#include "tui/driver.h"

#include <inttypes.h>

#include "tui/commands.h"

void driver_open(struct driver *driver, const char *const words[])
{
    vec_text copies = {0};
    struct error error;
    for (; *words; words++)
        vec_push(&copies, memory_text(*words));
    *driver = (struct driver){0};
    request_init(&driver->request, &view_command, NULL);
    bool opened =
        request_parse(&driver->request, copies.count, copies.at, &error) &&
        keymap_load(&driver->keymap, request_text(&driver->request, "keymap", NULL), &error) &&
        request_open(&driver->request, &error) &&
        viewer_init(&driver->viewer, &driver->request, &driver->keymap,
                    (struct display){.width = 120,
                                     .height = 36,
                                     .colours = 256,
                                     .ascii = request_find(&driver->request, "ascii") != NULL,
                                     .is_terminal = true},
                    &error);
    ck_assert_msg(opened, "%s", error.message);
    vec_text_free(&copies);
    viewer_resize(&driver->viewer, 120, 36);
    viewer_draw(&driver->viewer, &driver->screen);
}

void driver_open_sample(struct driver *driver, const char *keys)
{
    sample_write(SAMPLE);
    driver_open(driver, WORDS(SAMPLE));
    driver_press(driver, keys);
}

void driver_open_whole_sample(struct driver *driver, const char *keys)
{
    driver_open_sample(driver, "0 g v v");
    driver_press(driver, keys);
}

void driver_close(struct driver *driver)
{
    screen_free(&driver->screen);
    viewer_free(&driver->viewer);
    keymap_free(&driver->keymap);
    request_free(&driver->request);
}

const char *driver_screen(struct driver *driver)
{
    struct buffer text = {0};
    viewer_draw(&driver->viewer, &driver->screen);
    screen_add_text(&text, &driver->screen, false);
    return kept(buffer_take(&text));
}

const char *driver_press(struct driver *driver, const char *keys)
{
    char *rest = kept(memory_text(keys));
    for (const char *word = NULL; (word = strsep(&rest, " "));) {
        uint32_t key = 0;
        if (key_parse(word, &key))
            viewer_press(&driver->viewer, key);
        else
            while (*word)
                viewer_press(&driver->viewer, text_next_character(&word));
        viewer_draw(&driver->viewer, &driver->screen);
    }
    return driver_screen(driver);
}

const char *driver_lane(const struct driver *driver)
{
    const struct view *view = &driver->viewer.view;
    uint32_t head = lanes_head_of(&view->lanes, view->cursor.spot.lane);
    struct buffer name = {0};
    lanes_add_name(&name, &view->lanes, head);
    if (head != view->cursor.spot.lane) {
        buffer_add(&name, " ");
        lanes_add_name(&name, &view->lanes, view->cursor.spot.lane);
    }
    return kept(buffer_take(&name));
}

const char *driver_describe(struct event event)
{
    if (!event.profile)
        return "";
    struct buffer text = {0};
    event_add_shown_name(&text, event, false);
    buffer_format(&text, " %" PRId64, (event_span(event).start_ns - SAMPLE_NS(0)) / MILLISECOND_NS);
    return kept(buffer_take(&text));
}
