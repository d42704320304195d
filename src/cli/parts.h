/* The pieces of the command-line front end. */
#pragma once

#include <pthread.h>

#include "command/command.h"

/* As registry_find(), among all commands. */
const struct command *cli_find(const struct command *const front_ends[], size_t count,
                               char *const words[], size_t *used);

/* Prints what the last word could become, with a tab before any help. True if a file fits too. */
bool complete_words(size_t count, char *const words[], const struct command *const front_ends[]);

void help_print_overview(const struct command *const front_ends[]);
void help_print_command(const struct command *command);

/* The commands whose first word that is. False where there are none. */
bool help_print_group(const char *word);

/* Shows progress on a terminal's standard error, and turns an interrupt into a cancellation. */
struct watcher {
    struct progress progress;
    pthread_t thread;
    bool shown;
    int wake[2];
};

void watcher_start(struct watcher *watcher, bool is_headless);

/* A closed pipe cancels too, but nobody is in a hurry then. */
bool watcher_is_interrupted(const struct watcher *watcher);

/* Clears the progress line for good, before anything else is printed. */
void watcher_hide(struct watcher *watcher);

/* Returns the signal that cancelled, or 0. */
int watcher_stop(struct watcher *watcher);
