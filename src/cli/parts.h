/* The pieces of the command-line front end. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "request/command.h"

/* As registry_find(), among all commands. */
const struct command *cli_find(const struct command *const front_ends[], size_t count,
                               char *const words[], size_t *used);

/* Prints what the last word could become, with a tab before any help. True if a file fits too. */
bool complete_words(size_t count, char *const words[], const struct command *const front_ends[]);

void help_print_overview(const struct command *const front_ends[]);
void help_print_command(const struct command *command);

/* The commands whose first word that is. False where there are none. */
bool help_print_group(const char *word);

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

/* A closed pipe cancels too, but nobody is in a hurry then. */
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
