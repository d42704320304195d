/* Which rows of an export belong to a cut. */
#pragma once

#include "batch.h"
#include "cut_stacks.h"
#include "operations.h"
#include "trace/event.h"

enum keeping {
    KEEP_ALL,
    KEEP_EVENTS,
    KEEP_THREADS,   /* those that kept events name, */
    KEEP_PROCESSES, /* and their processes */
    KEEP_MEMORY,    /* the allocations that are live in the cut */
    KEEP_SETTINGS,
    KEEP_SAMPLES,
    KEEP_NODES,        /* of graphs: those that kept work ran, and their originals */
    KEEP_STREAM_CALLS, /* the records and waits of kept calls */
    KEEP_SWITCHES,     /* the two ends of each kept time on a CPU */
    KEEP_CPU_SAMPLES,
    KEEP_CHAINS, /* of kept samples and calls */
    KEEP_STRINGS,
};

struct safe_table {
    const char *name; /* a pattern for fnmatch() */
    enum keeping keeping;
    enum event_kind kind;
    const char *texts; /* the columns that may hold text, each between spaces */
};

struct cutter {
    struct cut *cut;
    struct database *source;
    struct database *target;
    MAP(uint32_t) events; /* the ids of those that are kept, by struct event_key */
    MAP(uint32_t) calls;  /* the same, by pid, tid and correlation id */
    struct span starts;
    int64_t raw_start_ns;
    struct interner strings;
    struct interner actors; /* threads and processes */
    struct interner memory_rows;
    struct graph_nodes nodes;
    vec_bits kept_nodes;
    struct kept_stacks stacks;
    MAP(struct stream_call) stream_calls; /* of kept calls, by pid and correlation id */
};

enum {
    START,
    END,
    TID,
    PID,
    STREAM,
    DEVICE,
    TYPE,
    ID,
    NAME,
    TIME,
    NODE,
    CORRELATION,
    CUDA_EVENT,
    ADDRESS,
    CHAIN,
    MODULE,
    DOMAIN_ID,
    PAYLOAD,
    VALUE,
    ROLES_OF_COLUMNS
};

struct table_copy {
    struct safe_table table;
    sqlite3_stmt *row;
    sqlite3_stmt *insert;
    int at[ROLES_OF_COLUMNS]; /* -1 for a column that is not there */
    bool *takes_text;
    bool *names_string;
    struct span span;      /* of the row, as it is to be written */
    bool omits_cuda_event; /* from the row */
};

static inline bool is_listed(const char *list, const char *name)
{
    char *word = memory_format(" %s ", name);
    bool listed = strstr(list, word);
    free(word);
    return listed;
}

static inline int64_t number_at(const struct table_copy *copy, int role, int64_t otherwise)
{
    return copy->at[role] < 0 ? otherwise : database_integer(copy->row, copy->at[role], otherwise);
}

static inline bool has_number(const struct interner *numbers, int64_t number)
{
    return intern_find(numbers, &number, sizeof number) != NONE;
}

/* Of a call's row; or INT64_MIN. */
static inline int64_t chain_of_row(const struct cutter *cutter, const struct table_copy *copy)
{
    int64_t id = number_at(copy, CHAIN, INT64_MIN);
    bool is_shifted = id != INT64_MIN && copy->table.kind == EVENT_CALL;
    return is_shifted ? number_add(id, cutter->stacks.cuda_shift) : id;
}

/* Lists what the cut's events need of the source, before any row is judged. */
void cutter_index(struct cutter *cutter);
void cutter_free(struct cutter *cutter);

/* Of the current row. Notes what a kept one refers to, and how it is to be written. */
bool cutter_keeps_row(struct cutter *cutter, struct table_copy *copy);
