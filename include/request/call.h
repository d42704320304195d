/*
 * Commands for programs: JSON arguments in, a bounded JSON answer out. MCP, the browser and ask all
 * call them through a host, which keeps one profile loaded.
 */
#pragma once

#include "request/request.h"

enum { CALL_USUAL_ROWS = 50, CALL_MOST_ROWS = 10000 };

struct host {
    /* Set these, or leave them zero. */
    const char *root; /* a real path, which no call's files may leave */
    /* An open one, which the host holds. Every call runs on it, and so names no profile. */
    struct workspace *fixed;
    size_t most_bytes;  /* of an answer's rows, and of its text */
    bool is_for_people; /* so answers have a `table`, and pages are drawn */
    bool keeps_nothing; /* as in a request */
    struct progress *progress;

    /* Without a fixed one: the workspace of the last call, and what identifies its files. */
    struct workspace *held;
    char *held_key;
};

void host_free(struct host *host);

/* Whether other programs may call it: it takes a profile, and at most writes the session. */
bool command_is_callable(const struct command *command);

/* Its name with '_' for a space. */
struct short_text command_call_name(const struct command *command);

/* The callable one with that name, or NULL. */
const struct command *command_called(const char *name);

/*
 * The JSON Schema of its arguments: its flags and words, `limit`, `offset`, and maybe `paths`. A
 * brief one has only the usual of the common flags, and allows others.
 */
json_t *command_schema(const struct command *command, bool has_paths, bool is_brief);

/* The arguments that ask for that scope. */
json_t *call_arguments_of_scope(const struct scope *scope);

/* The `name` and `arguments` of a line as for a shell, about that open workspace; or NULL. */
json_t *call_of_line(struct workspace *workspace, const char *line, struct error *error);

/*
 * The answer is that of --format json, with `warnings`; `text` where the command makes a page;
 * `next_offset` where there are more rows; and `command`, the same call for a shell. For people it
 * also has `table` and `places`, as nsyscope-mcp(7) describes. NULL on failure.
 */
json_t *host_call(struct host *host, const struct command *command, json_t *arguments,
                  struct error *error);
