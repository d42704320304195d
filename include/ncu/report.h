/*
 * An Nsight Compute report. Opening it reads the names and shapes of its launches; the rest of a
 * launch is decoded when it is first asked for. One thread at a time may use a report.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/number.h"

struct bytes {
    const uint8_t *at;
    size_t size;
};

typedef VEC(struct bytes) vec_bytes;

struct ncu_value {
    enum { NCU_NOTHING, NCU_WHOLE, NCU_REAL, NCU_TEXT } type;
    uint64_t whole;
    double real; /* also of a whole number; NAN for anything but a number */
    struct bytes text;
};

struct ncu_metric {
    const char *name;
    struct ncu_value value;
    struct bytes encoded;
};

struct ncu_range {
    char *domain; /* "" for the default one */
    char *name;
};

/* What the report's own rules say. */
struct ncu_advice {
    char *rule;
    char *headline;
    char *text;       /* without its markup */
    const char *type; /* "information", "warning", "error", "optimisation"; or NULL */
    double speedup;   /* in percent; or NAN */
    bool is_global;   /* it is of the kernel's time, and not of one unit */
};

typedef VEC(struct ncu_advice) vec_ncu_advice;

enum ncu_kind { NCU_KERNEL, NCU_RANGE, NCU_LIST, NCU_GRAPH, NCU_KINDS };

struct ncu_launch {
    const struct ncu_report *report;
    enum ncu_kind kind;
    char *name;
    char *function; /* without its scope, template arguments and parameters */
    char *mangled;
    bool has_shape;
    uint64_t grid[3];
    uint64_t block[3];
    uint64_t pid;
    uint64_t source;
    VEC(struct ncu_range) ranges; /* pushed ones outermost first, and then start/end ones */

    struct bytes encoded;
    size_t process;
    size_t place; /* in the file */
    bool is_decoded;
    VEC(struct ncu_metric) metrics; /* by name */
    vec_ncu_advice advice;
};

struct ncu_report {
    char *path;
    struct buffer content;
    vec_text strings;
    vec_bytes sources;
    VEC(struct ncu_launch) launches; /* in the order of ncu's ids */
    bool is_demo;
    vec_text warnings;
};

/* Goes by the file's first bytes, also where the file is compressed. */
bool ncu_is_report(const char *path);

/* Adds the paths of the reports in a folder. */
bool ncu_list_folder(const char *folder, vec_text *paths, struct error *error);

/* NULL on failure. Of a truncated file, it has the launches that are whole, and a warning. */
struct ncu_report *ncu_open(const char *path, struct error *error);
void ncu_close(struct ncu_report *report);

/* Fills in `metrics` and `advice`. The functions below call it. */
void ncu_decode(struct ncu_launch *launch);

/* The index of the first metric whose name is not before `name`; or their count. */
size_t ncu_seek(struct ncu_launch *launch, const char *name);
const struct ncu_metric *ncu_find(struct ncu_launch *launch, const char *name);

/* NAN where it was not collected. */
double ncu_number(struct ncu_launch *launch, const char *name);

/* To be freed; NULL where it was not collected. */
char *ncu_text(struct ncu_launch *launch, const char *name);

void ncu_each_instance(const struct ncu_metric *metric,
                       void (*take)(void *context, struct ncu_value key, struct ncu_value value),
                       void *context);

typedef void ncu_cell_taker(void *context, const char *section, const char *label,
                            const struct ncu_metric *metric);

/* Calls `take` with each figure in the headers of the report's own sections, in their order. */
void ncu_each_cell(struct ncu_launch *launch, ncu_cell_taker *take, void *context);

/* Reports do not store units, so it goes by the name: "byte/s", "%"; "" for none. */
struct short_text ncu_unit(const char *metric);

/* Whether a metric only lists other metrics' names. */
bool ncu_is_list(const struct ncu_metric *metric);
