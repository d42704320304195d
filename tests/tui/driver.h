/* The viewer in this process, driven by keys as `render` drives it, with its state open to view. */
#pragma once

#include "support/program.h"
#include "support/sample.h"
#include "tui/state.h"
#include "tui/timeline.h"

/* It must not move. */
struct driver {
    struct request request;
    struct keymap keymap;
    struct viewer viewer;
    struct screen screen;
};

/* `words` are paths and flags. The screen is 120 by 36, and settings are saved as on a terminal. */
void driver_open(struct driver *driver, const char *const words[]);

/* Writes the sample, opens it, and presses `keys`. */
void driver_open_sample(struct driver *driver, const char *keys);

/* The same, from the whole capture, with the cursor at its start and the tree's rows in order. */
void driver_open_whole_sample(struct driver *driver, const char *keys);
void driver_close(struct driver *driver);

/* Key names, and other words typed. Returns the screen, which is kept until the test ends. */
const char *driver_press(struct driver *driver, const char *keys);
const char *driver_screen(struct driver *driver);

/* As in "GPU 0 compute 7", or "GPU 0" on the head of a folded group. */
const char *driver_lane(const struct driver *driver);

/* A short name and the milliseconds of its start in the sample: "gemm 120". "" for no event. */
const char *driver_describe(struct event event);

#define assert_selected(driver, what) \
    ck_assert_str_eq(driver_describe((driver)->viewer.view.cursor.event), what)
#define assert_tree_row(driver, what) \
    ck_assert_str_eq(driver_describe(tree_view_event(&(driver)->viewer.tree)), what)
