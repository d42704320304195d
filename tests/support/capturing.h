/* `profile` on a program ./train, under the stand-in for nsys; and commands in the background. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "support/training.h"

#define exists(path) (access(path, F_OK) == 0)
#define DRY_RUN(...) output_of("profile", "--dry-run", __VA_ARGS__)

/* Writes slow.sqlite and quick.sqlite, and a ./train whose capture is the first. */
void capturing_begin(void);

/* ./train adds a line to the file "runs", and then runs `body`. */
void capturing_write_program(const char *body);

/* Both outputs go to that descriptor; for -1, to the files "out" and "err". */
pid_t capturing_start(const char *const words[], int output);

/* Returns the exit code, or the signal that ended the program as a negative number. */
int capturing_finish(pid_t child);

/* Until the file exists and holds `text`. */
void capturing_wait_for(const char *path, const char *text);

/* Until the process whose id is in that file has ended. */
void capturing_wait_for_end(const char *path);

unsigned capturing_mode_of(const char *path);
