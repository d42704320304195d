/*
 * What a reader fills to make a profile, whatever the file's format. The reader adds an event class
 * for each distinct kind of row, hands over its rows in bulk, and calls builder_join(). The builder
 * spells the names, decides what they mean, and makes the processes, threads, streams and GPUs.
 *
 * The reader writes the profile's facts, devices, warnings, counters and long lengths
 * itself. One thread at a time may use a builder, and nothing here is called for each row.
 */
#pragma once

#include "trace/build.h"
#include "trace/format.h"
#include "trace/ranks.h"

/* A reader cuts longer names. */
enum { LONGEST_NAME = 65535 };

/* A GPU as one process sees it, and as the machine does. */
struct sighting {
    uint32_t ordinal;
    uint32_t machine_id;
    uint32_t device; /* in the profile's devices, or NONE */
};

typedef VEC(struct sighting) vec_sightings;

/* The number that users see for each sighting's GPU, given all of a file's sightings. */
vec_u32 sightings_number(const vec_sightings *sightings);

/* The stream or the thread that rows belong to. Names are strings; what is unknown is NONE. */
struct row_owner {
    enum role role;
    int64_t process; /* any number that tells the processes apart, and gives their order */
    uint32_t pid;
    uint32_t process_name;

    uint32_t tid; /* these two are read for all roles but ROLE_WORK */
    uint32_t thread_name;

    struct sighting gpu; /* these three are read for ROLE_WORK */
    uint32_t context;
    uint32_t stream;
};

/* An allocation or a free; see trace/allocations.h. What is unknown is NONE. */
struct memory_event {
    int64_t time_ns; /* within TIME_LIMIT_NS of 0 */
    int64_t bytes;   /* not negative */
    int64_t address; /* or 0 */
    enum heap_kind kind;
    bool is_free;
    struct sighting gpu; /* not read for HEAP_PINNED */
    uint32_t pid;
    uint32_t tid;
    uint32_t correlation; /* of its call */

    bool has_totals; /* an allocator's own, after this event */
    int64_t total_bytes;
    int64_t reserved_bytes; /* negative where unknown */
};

struct styled_stream {
    struct stream_key key;
    enum stream_style style;
};

/* What a builder remembers while it names event classes. */
struct class_namer {
    struct event_class draft;
    struct interner classes; /* by their bytes */
    vec_u32 first_kernels;   /* for each string, the first kernel class of that name; or NONE */
    MAP(struct meaning) meanings; /* of all other classes, by their masked names */
    struct buffer text;
};

struct builder {
    struct profile *profile;
    struct classifier *classifier;
    vec_sources sources;     /* made by builder_join(); the reader may then mend their rows */
    vec_gpu_uses whole_uses; /* filled by the reader of a part: the whole file's uses of GPUs */
    VEC(struct memory_event) memory_events; /* filled by the reader, in any order */

    struct class_namer namer;
    VEC(struct owned_rows) added;
    MAP(struct stream_rows) added_stream_rows; /* by process */
    struct stream_facts stream_facts;
};

/* The rules must outlive the builder. */
void builder_init(struct builder *builder, const struct input_format *format, const char *path,
                  const struct family_rules *rules);

/* Indexes the profile and gives it away. NULL if that is cancelled. */
struct profile *builder_finish(struct builder *builder, const struct load_options *options,
                               struct error *error);
void builder_free(struct builder *builder);

/* A part of builder_finish(): turns the memory events into heaps, once the events are indexed. */
void builder_make_heaps(struct builder *builder);

/* A text as one of the profile's strings. */
static inline uint32_t builder_string(struct builder *builder, const char *text)
{
    return intern_text(&builder->profile->strings, text);
}

/* A class in which nothing is recorded yet. The reader sets its details and recorded flags. */
struct event_class *builder_begin_class(struct builder *builder, enum event_kind kind);

/*
 * Names the class that was begun, and returns its number for a row's `item`. `name` is as it was
 * recorded, and is NULL for copies, memsets and graphs. Equal classes get the same number.
 */
uint32_t builder_end_class(struct builder *builder, const char *name);

/* Takes the rows over. An owner's rows may come in any order, and in any number of calls. */
void builder_add_rows(struct builder *builder, const struct row_owner *owner, vec_rows *rows);

/* Takes the rows over, before builder_join(). A process's rows may come in any number of calls. */
void builder_add_stream_rows(struct builder *builder, struct stream_rows *rows);

/* The stream need not have run any work. A later style replaces an earlier one. */
void builder_add_stream_style(struct builder *builder, struct styled_stream styled);

/* Makes the processes, threads, streams, GPUs and sources. Fails where there are too many rows. */
bool builder_join(struct builder *builder, int threads, struct error *error);
