/* What a command returns: typed rows, named figures and notes. It knows no output format. */
#pragma once

#include <math.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/duration.h"

enum value_type {
    VALUE_TEXT,
    VALUE_ID, /* a number that names something */
    VALUE_COUNT,
    VALUE_DURATION, /* nanoseconds, like VALUE_TIME */
    VALUE_TIME,
    VALUE_BYTES,
    VALUE_SHARE, /* a real from 0 to 1 */
    VALUE_FLAG,
    VALUE_RATE,  /* bytes a second */
    VALUE_LARGE, /* a count that people see as "3.27 G" */
    VALUE_REAL,
    VALUE_CHART, /* a few characters that draw something, and are never cut */
    VALUE_DELTA, /* a duration and a share that people see with their signs */
    VALUE_CHANGE,
    VALUE_PROSE, /* text that a table wraps, on lines of its own below the row */
    VALUE_CODE,  /* the same, unwrapped, so that it can be copied to a shell */
    /* Reals with the decimals that `nsys stats` gives them. */
    VALUE_TENTHS,
    VALUE_MEAN_DURATION,
    VALUE_MEGABYTES,
    VALUE_ANY, /* each value says which type it has */
};

/* A zeroed value is unknown. */
struct value {
    bool known;
    uint8_t type; /* only under VALUE_ANY */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

#define UNKNOWN ((struct value){0})

static inline struct value value_if(bool known, int64_t integer)
{
    return (struct value){.known = known, .integer = integer};
}

static inline struct value value_of(int64_t integer)
{
    return value_if(true, integer);
}

/* Unknown for NONE. */
static inline struct value value_of_id(uint32_t id)
{
    return value_if(id != NONE, id);
}

/* Unknown for NULL. */
static inline struct value value_of_text(const char *text)
{
    return (struct value){.known = text != NULL, .text = text};
}

static inline struct value value_of_share(int64_t part, int64_t whole)
{
    return (struct value){.known = whole > 0, .real = whole > 0 ? (double)part / (double)whole : 0};
}

static inline struct value value_of_real(double real)
{
    return (struct value){.known = isfinite(real), .real = real};
}

/* Bytes a second. Unknown without either. */
static inline struct value value_of_rate(int64_t bytes, int64_t ns)
{
    double rate = ns > 0 ? (double)bytes * 1e9 / (double)ns : -1;
    return rate >= 0 && rate < 1e18 ? value_of((int64_t)rate) : UNKNOWN;
}

static inline enum value_type value_type_of(enum value_type type, struct value value)
{
    return type == VALUE_ANY ? (enum value_type)value.type : type;
}

static inline bool value_type_is_long(enum value_type type)
{
    return type == VALUE_PROSE || type == VALUE_CODE;
}

static inline bool value_type_is_text(enum value_type type)
{
    return type == VALUE_TEXT || type == VALUE_CHART || value_type_is_long(type);
}

static inline bool value_type_is_real(enum value_type type)
{
    return type == VALUE_SHARE || type == VALUE_REAL || type == VALUE_CHANGE ||
           type == VALUE_TENTHS || type == VALUE_MEAN_DURATION || type == VALUE_MEGABYTES;
}

struct column {
    const char *key;   /* in JSON and CSV; NULL leaves the column out of those */
    const char *title; /* for people; NULL leaves the column out of their formats */
    enum value_type type;
    bool indents; /* its value is how far people see the first text column indented */
};

/* A figure about the whole, not about a row. */
struct field {
    const char *group; /* the JSON object that holds it, or NULL for the top level */
    struct column column;
    struct value value;
    enum {
        FIELD_MEMBER,
        FIELD_LIST,
        FIELD_ITEM
    } place; /* those two make `group` a list of objects */
};

/* Where a row is on the timeline, for the viewer to go to. */
struct place {
    uint32_t file_index;
    uint32_t event; /* or NONE */
    struct span span;
    uint32_t gpu; /* for a stretch of one GPU's time, its index in the file; else NONE */
};

struct result {
    const struct column *columns;
    size_t column_count;
    VEC(struct value) cells;
    VEC(struct place) places; /* one for each row, or none */
    size_t row_count;
    size_t rows_left_out;
    VEC(struct field) fields;
    vec_text notes;
    vec_text warnings;  /* notes about something wrong, which go to standard error */
    bool wraps_last;    /* a table wraps its last column, where it would cut it */
    bool show_ranks;    /* people see the column "rank", which one file has no use for */
    struct buffer page; /* finished text, which stands in for all of the above */
    vec_text owned;
    VEC(struct column) own_columns; /* where they are not known until the command runs */
    bool is_written; /* the command has written to `stream` itself, and has only notes to add */

    int exit_code; /* 1 for a failed gate or a check that found an error; 3 where a part failed */

    /* Set by the front end before the command runs. */
    int page_width; /* for a command that draws a page in place of a table; else 0 */
    bool ascii;
    bool is_for_people; /* so rows that hardly matter may be left out, with a note */
    void (*echo)(const char *bytes, size_t count); /* what another program prints; or NULL */
    bool (*confirm)(const char *question); /* asks the user for a yes; NULL where nobody is there */
    size_t limit;
    FILE *stream; /* for a command that writes a file format of its own; or NULL */
    /* Takes each row in place of `cells`, so that none is held. False stops the command. */
    bool (*sink)(void *context, const struct result *result, const struct value *row);
    void *sink_context;
    struct printer *printer; /* that the sink feeds, where rows may go to it directly; or NULL */
    bool stopped;
};

#define RESULT_EMPTY ((struct result){.limit = SIZE_MAX})

/* Leaves it empty. */
void result_free(struct result *result);

/* The columns must outlive the result. */
void result_set_columns(struct result *result, const struct column *columns, size_t count);

/* Adds one of the result's own, called `name` for all. A name that is taken gets a number. */
void result_add_column(struct result *result, const char *name, enum value_type type);

/* From people, before any row is added. */
void result_hide_column(struct result *result, const char *key);

/* Whether the next row would be kept. If not, it counts as left out and need not be made. */
bool result_wants_row(struct result *result);

/* Copies one value for each column. `place` may be NULL. */
void result_add_row(struct result *result, const struct value *row, const struct place *place);

/*
 * Has `make` add the rows of each of a number of pieces, which follow one another. Where all rows
 * are being streamed, several pieces are made and formatted at once, each into a result of its own.
 */
void result_add_chunks(struct result *result, int threads, size_t count,
                       void (*make)(void *context, size_t chunk, struct result *result),
                       void *context);

void result_add_field(struct result *result, const char *group, struct column column,
                      struct value value);
/* At the top level. One without a key is only for people, and one without a title for programs. */
static inline void result_add_figure(struct result *result, const char *key, const char *title,
                                     enum value_type type, struct value value)
{
    result_add_field(result, NULL, (struct column){key, title, type, false}, value);
}

/*
 * A top-level list for programs, and then each object in it. The columns must outlive the result.
 */
void result_add_list(struct result *result, const char *key);
void result_add_item(struct result *result, const char *list, const struct column *columns,
                     const struct value *values, size_t count);

void result_note(struct result *result, const char *format, ...) PRINTF(2);
void result_warn(struct result *result, const char *warning);

static inline void result_warn_each(struct result *result, const vec_text *warnings)
{
    vec_each (warning, warnings)
        result_warn(result, *warning);
}

/* Frees `text`. Where it is empty, the figure is unknown to programs and hidden from people. */
static inline void result_take_figure(struct result *result, const char *key, const char *title,
                                      enum value_type type, struct buffer *text)
{
    result_add_figure(result, key, text->count ? title : NULL, type,
                      value_of_text(text->count ? text->at : NULL));
    buffer_free(text);
}

static inline const struct value *result_row(const struct result *result, size_t row)
{
    return &result->cells.at[row * result->column_count];
}

/* Unknown where there is no column with that key. */
struct value result_value(const struct result *result, size_t row, const char *key);

/* NULL for a column that people do not see as one. */
const char *result_title(const struct result *result, size_t column);

/* A value as people read it, not yet cleaned for a terminal. */
void value_add_readable(struct buffer *out, enum value_type type, struct value value);

/* The same for one cell of a row, with its indent. */
void result_add_readable(struct buffer *out, const struct result *result, const struct value *row,
                         size_t column);

/* By one column, with unknown values last. Rows that are equal there stay in their order. */
void result_sort(struct result *result, size_t column, bool descending);

/* Text is aligned left, and all else right. */
bool result_aligns_left(const struct result *result, size_t column);
