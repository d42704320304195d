/*
 * The commands as a model's tools. A model is shown the few that it needs most, in brief, and
 * reaches the others through two more: `help` describes any command, and `call` runs it.
 */
#pragma once

#include "request/call.h"

struct toolbox {
    enum front_end front;
    bool has_paths;
    bool lists_all; /* each command in full, and neither `help` nor `call` */
    bool (*offers)(const struct command *command, const void *context);
    const void *context;
};

/* What a tool's name and arguments come to. */
struct tool_use {
    const struct command *command; /* to be run on `arguments`; or NULL, and then: */
    json_t *arguments;
    json_t *answer; /* that of `help`; NULL after a failure */
};

/* Each has `name`, `description` and its schema, and with `annotates` MCP's `annotations`. */
json_t *toolbox_list(const struct toolbox *box, const char *schema_key, bool annotates);

/* False where there is no such tool. The caller releases both of the use's documents. */
bool toolbox_resolve(const struct toolbox *box, const char *name, json_t *arguments,
                     struct tool_use *use, struct error *error);
