/* Seeded runs of random keys, actions, pointer events and resizes, for the sanitizers to watch. */
#include "base/file.h"
#include "demo/demo.h"
#include "tui/driver.h"

static void answer_prompt(struct viewer *viewer, struct random *random)
{
    static const char *const answers[] = {"e",    "gemm",     "(",      "50us",         "1.2",
                                          "+3ms", "info",     "gpu 0",  "tree --merge", "nvtx a",
                                          "行",   "trim 0 2", "rank 0", "regex",        ""};
    const char *text = answers[random_between(random, 0, LENGTH(answers) - 1)];
    while (*text)
        viewer_press(viewer, text_next_character(&text));
    if (random_between(random, 0, 2) == 0)
        prompt_act(viewer, (enum action)random_between(random, ACTION_COMPLETE, ACTION_COUNT - 1));
    viewer_press(viewer, random_between(random, 0, 3) ? KEYCODE_ENTER : KEYCODE_ESCAPE);
}

/* Half are keys that rearrange the lanes, cover them or follow a name: their effects add up. */
static uint32_t random_key(struct random *random)
{
    static const char favourites[] = "PH()Uxb<>";
    int64_t choice = random_between(random, 0, 7);
    if (choice < 4)
        return (uint32_t)favourites[random_between(random, 0, LENGTH(favourites) - 2)];
    if (choice < 7)
        return (uint32_t)random_between(random, 1, 127);
    return (uint32_t)random_between(random, KEYCODE_UP, KEYCODE_F12);
}

static void take_step(struct viewer *viewer, struct random *random)
{
    int64_t choice = random_between(random, 0, 99);
    if (choice < 5) {
        static const int longest_sides[] = {6, 6, 20, 130, 130};
        int most = longest_sides[choice];
        int width = (int)random_between(random, 1, most);
        viewer_resize(viewer, width, (int)random_between(random, 1, MIN(most, 40)));
    } else if (viewer->prompt.question) {
        answer_prompt(viewer, random);
    } else if (choice < 20) {
        struct pointer pointer = {.kind = random_between(random, 0, POINTER_WHEEL_DOWN)};
        pointer.x = (int)random_between(random, 0, viewer->display.width + 1);
        pointer.y = (int)random_between(random, 0, viewer->display.height + 1);
        viewer_point(viewer, pointer);
    } else if (choice < 40) {
        viewer_press(viewer, random_key(random));
    } else if (choice < 57 && pane_at(viewer, PLACE_OVERLAY)) {
        viewer_act(viewer, ACTION_QUIT);
    } else {
        viewer_act(viewer, (enum action)random_between(random, 1, ACTION_ACCEPT - 1));
    }
    viewer->quit = false;
}

/* NULL while all is well. */
static const char *fault_of(const struct driver *driver)
{
    const struct view *view = &driver->viewer.view;
    struct span window = view->viewport.window;
    if (!span_length(window) || span_overlap(window, view->viewport.bounds) != span_length(window))
        return "the window is empty, or out of bounds";
    if (view->cursor.time_ns < window.start_ns || view->cursor.time_ns >= window.end_ns)
        return "the cursor is outside the window";
    const struct cell *cell = driver->screen.cells;
    for (int y = 0; y < driver->screen.height; y++) {
        int width = 0;
        for (int x = 0; x < driver->screen.width; x++, cell++) {
            width += cell->glyph.width;
            if (cell->glyph.width && (cell->glyph.base < ' ' || cell->glyph.base == 0x7F))
                return "a cell holds a control character";
        }
        if (width != driver->screen.width)
            return "a line is not as wide as the screen";
    }
    return NULL;
}

static void wander(const char *const words[], unsigned seed, int steps)
{
    struct random random = random_seeded(seed);
    struct driver driver;
    driver_open(&driver, words);
    driver.viewer.display.is_terminal = false;
    for (int step = 0; step < steps; step++) {
        take_step(&driver.viewer, &random);
        viewer_draw(&driver.viewer, &driver.screen);
        if (fault_of(&driver))
            ck_abort_msg("%s, seed %u, step %d: %s:\n%s", words[0], seed, step, fault_of(&driver),
                         driver_screen(&driver));
    }
    driver_close(&driver);
}

TEST(random_use_of_the_demo_keeps_the_view_sound)
{
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = 5}, NULL, &error));
    wander(WORDS("demo.sqlite"), 1, 3000);
}

TEST(random_use_of_two_ranks_in_ascii_keeps_the_view_sound)
{
    sample_write("a.sqlite");
    sample_write("b.sqlite");
    wander(WORDS("a.sqlite", "b.sqlite", "--ascii"), 2, 2000);
}

TEST(random_use_of_an_empty_export_and_of_one_instant_keeps_the_view_sound)
{
    struct fixture fixture;
    fixture_open(&fixture, "empty.sqlite");
    fixture_close(&fixture);
    wander(WORDS("empty.sqlite"), 3, 1000);
    fixture_open(&fixture, "instant.sqlite");
    add_mark(&fixture, .name = "only", .start = 5);
    fixture_close(&fixture);
    wander(WORDS("instant.sqlite"), 4, 1000);
}

CORPUS_TEST(random_use_of_each_real_profile_keeps_the_view_sound)
{
    const char *folder = kept(file_folder(corpus_path("any")));
    vec_text names = {0};
    struct error error;
    ck_assert(file_list(folder, &names, &error) && names.count);
    vec_each (name, &names) {
        if (!file_has_suffix(*name, ".sqlite"))
            continue;
        copy_file(kept(memory_format("%s/%s", folder, *name)), *name);
        wander(WORDS(*name), (unsigned)(name - names.at), 2000);
    }
    vec_text_free(&names);
}
