/* Other programs, started from an argument vector and never through a shell. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

/* The executable that `name` stands for, by PATH unless it has a slash; to be freed, or NULL. */
char *process_find(const char *name);

struct process_options {
    /* Or NULL, for this one's. While the program starts, no other thread may use a relative path.
     */
    const char *folder;
    char *const *environment; /* or NULL, for this one's */
    /* Gets all that it prints, as it comes; or NULL. */
    void (*take)(void *context, const char *bytes, size_t count);
    void *context;
    const char *input; /* what it reads; or NULL, for nothing */
    bool is_shielded;  /* the signals that a scheduler sends to a whole job are blocked in it */
};

/*
 * Makes the command in the last `count` words, which a shielded program will run in `folder`, get
 * those signals again. False where that cannot be done, and the program must not be shielded.
 */
bool process_unshield(vec_text *words, size_t count, const char *folder);

/* A `take` whose context is a struct buffer. */
void process_take_all(void *buffer, const char *bytes, size_t count);

/*
 * Runs a program, and keeps the end of what it prints in `output`. `status` is its
 * exit code, or 128 and the signal that ended it. Cancelling ends it and all that it started.
 */
bool process_run(const char *const arguments[], const struct progress *progress,
                 struct buffer *output, int *status, struct error *error);

/* The same, with options. */
bool process_run_with(const char *const arguments[], const struct process_options *options,
                      const struct progress *progress, struct buffer *output, int *status,
                      struct error *error);

struct profiler_ending {
    int status;       /* as from process_run() */
    bool was_stopped; /* by an interrupt, while its program still ran */
};

/*
 * Runs nsys or ncu, under progress_hold_interrupts(), and lets it write its report however long
 * that takes. An interrupt or a warning goes to the program under it, and a repeated interrupt
 * kills that program. One more gives up on the profiler, which fails as cancelled. `tell`, unless
 * NULL, gets a line about each. No other thread may wait for a child meanwhile.
 */
bool process_run_profiler(const char *const arguments[], const struct process_options *options,
                          struct progress *progress, void (*tell)(const char *bytes, size_t count),
                          struct profiler_ending *ending, struct error *error);

/* The words of a vector as an argument list, which is valid until the vector changes. */
const char *const *process_arguments(vec_text *words);

/*
 * Whether a variable that is set has come down from a shell on a terminal, and was not set by a
 * program between that shell and this process.
 */
bool process_has_from_prompt(const char *variable);
