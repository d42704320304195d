/* What the terminal shows in turn: a folder's profiles or digests, progress, and the viewer. */
#pragma once

#include "heat.h"
#include "signals.h"
#include "terminal.h"

struct console {
    struct terminal *terminal;
    struct keymap keymap;
    struct screen screen;
    struct viewport viewport; /* of the timeline on that screen; zeroed where it has none */
    struct theme theme;
    bool is_choosing;    /* a cancelled load leads back to the list */
    bool is_in_map;      /* quitting the viewer leads back to the heat map */
    bool has_quit;       /* the load was cancelled by a key, which is no failure */
    vec_u32 typed_ahead; /* while loading */
    vec_text warnings;   /* for when the screen is gone */
};

/* Blanks the screen at the terminal's size, and draws a header. */
struct canvas console_begin_frame(struct console *console, const char *title);

/* Waits for input, and reads a key as a list does. False where the user leaves. */
bool console_next_action(struct console *console, enum action *action);

/* Lets the user choose a row of the `list` command's result. Returns its path, or NULL to quit. */
const char *console_choose(struct console *console, struct table_view *profiles,
                           const struct error *problem);

void console_digests(struct console *console, const struct request *request, struct job_heat *heat);

/*
 * Ends the program from here, for when a thread that cannot be stopped in time still reads the
 * request. `status` counts unless a signal has asked for the end.
 */
_Noreturn void console_leave(struct console *console, const struct request *request, int status);

/* Opens the request, and the viewer on it, on another thread. Quitting cancels that. */
bool console_load(struct console *console, struct request *request, struct viewer *viewer,
                  struct error *error);

/* Loads the request, and runs the viewer until it is quit. */
bool console_view(struct console *console, struct request *request, struct error *error);
