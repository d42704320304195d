/* From a kernel on the timeline to a launch in an Nsight Compute report. */
#pragma once

#include "base/tool_help.h"
#include "ncu/launch_set.h"
#include "trace/event.h"

struct kernel_link {
    uint32_t launch;     /* or NONE */
    const char *differs; /* "grid or block", "template arguments" or both; NULL if it is exact */
};

struct kernel_link kernel_link_find(const struct launch_set *set, struct event kernel);

/* "memory-bound, by launch 2 of run.ncu-rep (a loose match: its grid or block differs)". */
void kernel_link_describe(struct buffer *out, const struct launch_set *set,
                          struct kernel_link link);

/* Why no command is given for a kernel, to follow "no command where"; or NULL. */
const char *kernel_ncu_obstacle(struct event kernel);

/*
 * The command that profiles that very launch under the ncu whose help this is, up to the program's
 * own words. O(GPU work).
 */
void kernel_add_ncu_command(struct buffer *out, struct event kernel, const struct tool_help *ncu);
