/* The user's nsys: where it is, and what it can do. */
#pragma once

#include "base/error.h"
#include "base/tool_help.h"
#include "trace/extras.h"

struct nsys_installation {
    char *program;         /* NULL where there is none */
    char *version;         /* "2026.1.0.0"; NULL until it is asked */
    struct tool_help help; /* of `nsys profile` */
    bool drops_payloads;   /* from an export, and with them the stacks of Python samples */
};

/* The program, to be freed. NULL, with the reason, where there is none. */
char *nsys_find(struct error *error);

/* Asks `program` for its version and its options. */
bool nsys_ask(struct nsys_installation *nsys, const struct progress *progress, struct error *error);

void nsys_installation_free(struct nsys_installation *nsys);

/* The option of `nsys profile` that records an extra, as this nsys spells it; NULL if it has none.
 */
const char *nsys_option_for(const struct nsys_installation *nsys, enum extra extra);
