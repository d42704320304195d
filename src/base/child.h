/* A program that has been started, with its output in a pipe; and the processes below this one. */
#pragma once

#include <sys/types.h>

#include "base/process.h"

enum { CHILD_CHECK_MS = 50 };

struct child {
    pid_t id; /* also of its process group */
    int pipe;
    bool is_silent; /* nothing has the pipe's other end any more */
    const struct process_options *options;
    struct buffer *output; /* the end of what it printed; or NULL */
};

bool child_start(struct child *child, const char *const arguments[],
                 const struct process_options *options, struct buffer *output, struct error *error);

/* Waits up to `wait_ms` for output, and says whether any came. */
bool child_collect(struct child *child, int wait_ms);

/* Takes the rest of the output of a child that has ended. */
void child_close(struct child *child);

/* The exit code, or 128 and the signal, from what waitpid() gave. */
int child_status(int outcome);

struct descendant {
    pid_t id;
    pid_t parent;
    pid_t group;
    char name[16];
};

typedef VEC(struct descendant) vec_descendants;

/* The living processes below `root`, parents first, less those in `spared` and all below them. */
vec_descendants descendants_of(pid_t root, const vec_descendants *spared);

/* NULL where it is not among them. */
const struct descendant *descendants_find(const vec_descendants *descendants, pid_t id);
