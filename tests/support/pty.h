/*
 * The real program on a terminal: a pty, read by libvterm, under a small job-control shell. A frame
 * can arrive in pieces, so wait for what should show; do not assert on the screen straight after a
 * key. A wait that runs out fails the test, and prints the screen.
 */
#pragma once

#include "support/program.h"

struct pty;

/* What is left out is 120 by 36 and xterm-256color. The environment is the test's own. */
struct pty_options {
    int width;
    int height;
    const char *term;
};

struct pty *pty_start(struct pty_options options, const char *const words[]);

#define start_on_pty(...) pty_start((struct pty_options){0}, WORDS(__VA_ARGS__))

/* Kills the program if it still runs. */
void pty_free(struct pty *pty);

/*
 * Key names as in tmux, and other words typed: "Tab + /gemm Enter". A key straight after Escape is
 * Meta and that key, so wait for what Escape does.
 */
void pty_press(struct pty *pty, const char *keys);
void pty_send(struct pty *pty, const char *bytes);

/*
 * Buttons 1 to 3 are pressed and released; 4 and 5 are the wheel, up and down. Cells count from 0.
 */
void pty_click(struct pty *pty, int button, int x, int y);
void pty_resize(struct pty *pty, int width, int height);
void pty_signal(struct pty *pty, int number);
void pty_hang_up(struct pty *pty);

void pty_wait_for(struct pty *pty, const char *text);
void pty_wait_until_gone(struct pty *pty, const char *text);
void pty_wait_for_line(struct pty *pty, const char *text, const char *on_the_same_line);
void pty_wait_for_bytes(struct pty *pty, const char *bytes);
void pty_wait_for_file(struct pty *pty, const char *path);

/* Until the program sleeps, with all that it wrote read: the end of a frame that has begun. */
void pty_wait_for_rest(struct pty *pty);

/* Returns the exit code, or 128 and the signal that ended the program. */
int pty_wait_for_exit(struct pty *pty);

/* After Ctrl-Z. pty_resume() is the shell's `fg`. */
void pty_wait_for_stop(struct pty *pty);
void pty_resume(struct pty *pty);

/* Reads for that long. Only to show that something does not happen. */
void pty_listen(struct pty *pty, int milliseconds);

/* A line of text for each row. These two are valid until the next call on the pty. */
const char *pty_screen(struct pty *pty);
const char *pty_received(const struct pty *pty);
size_t pty_received_count(const struct pty *pty);

/* The cell at which some text starts, once it shows. */
void pty_locate(struct pty *pty, const char *text, int *x, int *y);

/* How many palette entries the cells need: 0 without colour, and at most 8 for the basic ones. */
int pty_palette_size(const struct pty *pty);

struct pty_modes {
    bool alternate_screen;
    bool cursor_hidden;
    bool mouse;
    bool termios_changed;
};

struct pty_modes pty_modes(const struct pty *pty);

/* Those modes, the pen and the cursor keys are as the program found them. */
void pty_assert_restored(struct pty *pty);

/* Quits by key, and checks that the program exits with 0 and restores the terminal. Frees it. */
void pty_quit(struct pty *pty);
