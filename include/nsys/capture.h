/* Running the user's program under their nsys, and exporting the report. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"
#include "nsys/installation.h"

struct capture {
    vec_text command;
    vec_text options;     /* for `nsys profile`; each replaces the default of its name */
    unsigned extras;      /* a set of enum extra */
    char *range;          /* the NVTX range that starts the capture, or NULL */
    char *folder;         /* to run in */
    vec_text environment; /* NAME=VALUE, all of it */
    char *export; /* an absolute path that ends in ".sqlite"; the report and the log go beside it */

    struct progress *progress;
    void (*echo)(const char *bytes, size_t count); /* what the run prints; or NULL */
    FILE *log;                                     /* once the name is reserved */
};

struct capture_outcome {
    int status;       /* of the program; 0 where nsys ended it as its options ask */
    bool was_stopped; /* an interrupt ended the program early */
    vec_text reports; /* the one that was exported comes first */
    vec_text broken;  /* what else nsys wrote, under names that the next try does not need */
};

/* Without this in its environment, only a registered string can start a capture. */
#define CAPTURE_ANY_RANGE "NSYS_NVTX_PROFILER_REGISTER_ONLY=0"

/* Also gives up the name that was reserved. */
void capture_free(struct capture *capture);
void capture_outcome_free(struct capture_outcome *outcome);

/* The words of the `nsys profile` command. Fails for an option that moves the report. */
bool capture_command_line(const struct capture *capture, const struct nsys_installation *nsys,
                          vec_text *words, struct error *error);

/* Whether any file of a capture is there, even only its log or its session. */
bool capture_name_is_used(const char *export);

/*
 * Makes the export's name this process's alone, by opening the log. Unless the name `must_be_new`,
 * it may have the log of an earlier try. Fails with errno EEXIST where the name is taken.
 */
bool capture_reserve(struct capture *capture, bool must_be_new, struct error *error);

/*
 * Runs a reserved capture, under progress_hold_interrupts(). It succeeds where a report could be
 * exported, however the program ended. The error of a failure names all that was kept.
 */
bool capture_run(const struct capture *capture, const struct nsys_installation *nsys,
                 struct capture_outcome *outcome, struct error *error);

/* "a, b and 3 more", from the path at `first` on. */
void capture_add_paths(struct buffer *out, const vec_text *paths, size_t first);
