/* Running the user's program under their nsys, and exporting the report. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/progress.h"

struct capture {
    vec_text command;
    vec_text options;     /* for `nsys profile`; each replaces the default of its name */
    char *range;          /* the NVTX range that starts the capture, or NULL */
    char *folder;         /* to run in */
    vec_text environment; /* NAME=VALUE, all of it */
    char *export; /* an absolute path that ends in ".sqlite"; the report and the log go beside it */

    struct progress *progress;
    void (*echo)(const char *bytes, size_t count); /* what the run prints; or NULL */
};

/* Without this in its environment, only a registered string can start a capture. */
#define CAPTURE_ANY_RANGE "NSYS_NVTX_PROFILER_REGISTER_ONLY=0"

void capture_free(struct capture *capture);

/* The user's nsys, to be freed. NULL, with the reason, where there is none. */
char *nsys_find(struct error *error);

/* "2026.1.0.0", to be freed. */
char *nsys_version(const char *nsys, const struct progress *progress, struct error *error);

/* The words of the `nsys profile` command. Fails for an option that moves the report. */
bool capture_command_line(const struct capture *capture, const char *nsys, vec_text *words,
                          struct error *error);

/* The export appears only if all went well; the log stays anyway. Nothing is written over. */
bool capture_run(const struct capture *capture, const char *nsys, struct error *error);

/*
 * A name for all that decides a run's result: the version, options, folder and environment, and the
 * contents of the program, its libraries and the arguments that are files. To be freed; NULL on
 * failure.
 */
char *capture_key(const struct capture *capture, const char *version, struct error *error);

/* Copies the export that was kept under that key into place, if there is one. */
bool capture_recall(const struct capture *capture, const char *key);
void capture_keep(const struct capture *capture, const char *key);
