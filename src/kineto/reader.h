/* One trace on its way into a builder. Times stay as they are written until all have been seen. */
#pragma once

#include "parser.h"
#include "trace/builder.h"
#include "trace/cut.h"

/* What a launch says of its work. On ROCm only the call may have it. Unknown is NONE, or -1. */
struct work_size {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers;
    uint32_t shared_bytes;
    int64_t bytes;
};

/* What tells the classes of events apart. It is compared as bytes, and so has no padding. */
struct class_key {
    uint16_t kind;
    uint16_t flags;
    uint32_t name;      /* these three are in the reader's `texts`, or NONE */
    uint32_t arguments; /* as in trace/operators.h */
    uint32_t stack;
    uint32_t message; /* in the profile's `messages`, plus 1; or 0 */
    uint32_t size;    /* in the reader's `sizes`, or NONE */
};

/* A stream, or one role of a thread. Each row's item is in the reader's `classes`. */
struct lane_rows {
    struct row_owner owner;
    vec_rows rows;
};

struct reader {
    struct builder *builder;
    struct profile *profile;
    struct interner texts;
    struct interner classes;  /* each key is a struct class_key */
    struct interner sizes;    /* each key is a struct work_size */
    struct interner messages; /* numbers the profile's */
    MAP(struct lane_rows) lanes;
    MAP(uint32_t) call_sizes;   /* in `sizes`, by correlation id */
    MAP(uint32_t) thread_names; /* the profile's strings, by pid and tid */
    MAP(int64_t) pids;          /* how many events of a thread each has */
    MAP(int64_t) unread;        /* how many events each category has that is not read */
    struct stream_rows stream_rows;
    int64_t events; /* that are kept */
    struct buffer text;
};

/* The key of a process's name in `thread_names`. */
#define PROCESS_TID NONE

/* events.c takes the records, with the help of classes.c, which later resolves their classes. */
void reader_take(void *context, const struct record *record);
uint32_t reader_class(struct reader *reader, const struct record *record, enum event_kind kind,
                      uint32_t flags);
void reader_note_call_size(struct reader *reader, const struct record *record);
void reader_resolve_classes(struct reader *reader);

/* hand_over.c gives the builder the rows on the profile's clock, and what the header says. */
bool reader_hand_over(struct reader *reader, const struct parser *parser, int threads,
                      struct error *error);

bool kineto_read(struct builder *builder, const char *path, const struct load_options *options,
                 struct error *error);
bool kineto_write_cut(struct cut *cut, const char *path, const struct load_options *options,
                      struct error *error);
bool kineto_copy_without_secrets(const char *from, const char *to, mode_t mode,
                                 const struct load_options *options, struct error *error);

/* The words of a copy's name, "Memcpy HtoD (Pinned -> Device)", by CUPTI's numbers; then a NULL. */
extern const char *const copy_direction_words[];
extern const char *const memory_kind_words[];
