/* Other programs, started from an argument vector and never through a shell. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

/* The executable that `name` stands for, by PATH unless it has a slash; to be freed, or NULL. */
char *process_find(const char *name);

struct process_options {
    const char *folder;       /* or NULL, for this one's */
    char *const *environment; /* likewise */
    int grace_ms;             /* how long it has, after SIGINT, before cancelling kills it */
    /* Gets all that it prints, as it comes; or NULL. */
    void (*take)(void *context, const char *bytes, size_t count);
    void *context;
};

/* A `take` whose context is a struct buffer. */
void process_take_all(void *buffer, const char *bytes, size_t count);

/*
 * Runs a program with no input, and keeps the end of what it prints in `output`. `status` is its
 * exit code, or 128 and the signal that ended it. Cancelling ends it and all that it started.
 */
bool process_run(const char *const arguments[], const struct progress *progress,
                 struct buffer *output, int *status, struct error *error);

/* The same, with options. */
bool process_run_with(const char *const arguments[], const struct process_options *options,
                      const struct progress *progress, struct buffer *output, int *status,
                      struct error *error);
