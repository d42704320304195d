/* The samples and call stacks that a cut keeps. Their modules and files lose their folders. */
#pragma once

#include "database.h"
#include "nsys/python_payload.h"
#include "stack_reader.h"

enum chain_table { SAMPLE_CHAINS, CUDA_CHAINS, OS_CHAINS, CHAIN_TABLES };

/* All are sets of numbers. A zeroed one keeps nothing. */
struct kept_stacks {
    struct interner chains[CHAIN_TABLES];
    struct interner paths;   /* string ids */
    struct interner domains; /* of Python samples, by process and id */
    int64_t cuda_shift;      /* a cut's calls get the ids of their chains */
    struct python_payload payload;
};

/* Finds the domains. */
void kept_stacks_init(struct kept_stacks *kept, struct database *source);
void kept_stacks_free(struct kept_stacks *kept);

bool kept_stacks_has_domain(const struct kept_stacks *kept, int64_t global_tid, int64_t domain);

/* Notes the strings that a Python sample names: all in `strings`, and its files as paths too. */
void kept_stacks_add_payload(struct kept_stacks *kept, struct interner *strings, sqlite3_stmt *row,
                             int column);
