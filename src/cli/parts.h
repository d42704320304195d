/* The pieces of the command-line front end. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "request/request.h"

/* The command that runs where the words name none. */
const struct command *cli_default_command(void);

/* Prints what the last word could become, with a tab before any help. True if a file fits too. */
bool complete_words(size_t count, char *const words[]);

void help_print_overview(void);
void help_print_command(const struct command *command);

/* Prints `lead` and the commands whose first word is `word`. False where there are none. */
bool help_print_variants(const char *word, const char *lead);

/*
 * Turns an interrupt into a cancellation, and ends the program where its command has not stopped
 * half a second later. Work under progress_hold_interrupts() is let finish.
 */
struct watcher {
    struct progress progress;
    atomic_int caught; /* the signal that the program is to die of, or 0 */
    atomic_int_fast64_t caught_ms;
    atomic_bool is_stopping;
    sem_t wake;
    pthread_t thread;
    bool has_thread;
};

void watcher_start(struct watcher *watcher, bool is_headless);

/* False for a closed pipe, which cancels the command too but sets no deadline. */
bool watcher_is_interrupted(const struct watcher *watcher);

/* Whether the watcher that is running, if there is one, is interrupted. */
bool watcher_has_interrupt(void);

/* Returns the signal that the program is to die of, or 0. */
int watcher_stop(struct watcher *watcher);

/* Ends the program as that signal does by default. */
_Noreturn void watcher_die_of(int signal_number);

/* Shows a progress on standard error, if that is a terminal. A zeroed one shows nothing. */
struct progress_line {
    const struct progress *progress;
    pthread_t thread;
    bool is_shown;
    int wake[2];
};

void progress_line_show(struct progress_line *line, const struct progress *progress);

/* Clears the line for good, before anything else is printed. */
void progress_line_hide(struct progress_line *line);
