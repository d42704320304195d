/*
 * A run of one event table's rows, as one thread reads it. A batch numbers its own event classes
 * and sources by their raw keys, so that threads share nothing and each distinct key is resolved
 * once.
 */
#pragma once

#include <pthread.h>

#include "base/bits.h"
#include "graph_nodes.h"
#include "table.h"
#include "trace/builder.h"

/* In a key, for a NULL. */
#define ABSENT INT64_MIN

#define SWITCH_TABLE "SCHED_EVENTS"

/* globalTid and globalPid: a thread in the low 24 bits, below a process and its machine. */
enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

static inline int64_t process_key(int64_t global_id)
{
    return global_id == ABSENT ? ABSENT : (int64_t)((uint64_t)global_id >> ID_BITS);
}

/* The pid of a process key, or the tid of a globalTid. */
static inline uint32_t low_id(int64_t key)
{
    return key == ABSENT ? NONE : (uint32_t)(key & ID_MASK);
}

struct source_key {
    int64_t role;
    int64_t owner; /* a process key for GPU work, else a globalTid */
    int64_t device;
    int64_t context;
    int64_t stream;
};

/* The values of an event class's key, for each table, in the order of its columns. */
enum { KERNEL_DEMANGLED, KERNEL_SHORT, KERNEL_SHAPE, KERNEL_VALUES = KERNEL_SHAPE + 10 };
enum { MEMORY_BYTES, MEMORY_DIRECTION, MEMORY_SOURCE, MEMORY_TARGET, MEMORY_VALUE, MEMORY_VALUES };
enum { GRAPH_ID, GRAPH_VALUES };
/* An event of the background has its communicator as CALL_CLASS, and its size as CALL_RESULT. */
enum { CALL_NAME, CALL_CLASS, CALL_RESULT, CALL_VALUES };
enum { BACKGROUND_PEER = CALL_VALUES, BACKGROUND_VALUES };

/* An NVTX key is this, then the inline name, and then a NUL and any inline JSON payload. */
struct nvtx_key {
    int64_t text_id;
    int64_t json_id;
    int64_t process; /* domains and categories are named for each process */
    uint32_t domain;
    uint32_t category;
    uint32_t colour;
    uint32_t end_tid;
    uint32_t counters_at;
    struct message_route route;
    uint16_t flags;
    uint8_t kind;
    uint8_t payload_kind;
};

/* The key of a name is one of these, and then what stands beside it. */
enum naming_kind {
    NAMES_PROCESS,  /* a process key */
    NAMES_THREAD,   /* a globalTid */
    NAMES_DOMAIN,   /* a process key and a domain */
    NAMES_CATEGORY, /* those two and a category */
};

/* An NVTX row that names something. */
struct naming {
    enum naming_kind kind;
    int64_t global_tid;
    uint32_t domain;
    uint32_t category;
    int64_t text_id;
    char *text;
};

enum message_entry { ENTRY_SIZE, ENTRY_COMMUNICATOR, ENTRY_PEER, MESSAGE_ENTRIES };

/* Where the binary payloads of one schema hold one entry of a message. */
struct message_layout {
    int64_t domain;
    int64_t schema;
    int64_t offset;
    enum message_entry entry;
};

typedef VEC(struct message_layout) vec_message_layouts;

/* What rows refer to in other tables. It is read first, and all threads share it. */
struct references {
    vec_message_layouts layouts;
    struct graph_nodes nodes;
};

struct part;
struct survey;

struct event_table {
    const char *name;
    enum event_kind kind;
    const char *columns; /* for database_add_columns() */
    take_record *take;   /* with a batch as its context */
};

/* What one chunk of a table holds of one device's work. */
struct zone {
    int64_t process;
    int64_t device;
    struct span span;
    uint32_t least_correlation;
    uint32_t most_correlation;
};

typedef VEC(struct zone) vec_zones;

/* An event table that the export has. */
struct open_table {
    const struct event_table *events;
    struct table table;
    vec_zones *zones; /* of each chunk, once it has been surveyed for a part; else NULL */
};

/* An NVTX class without attributes, which its rows find again without making its key. */
struct plain_class {
    int64_t process;
    int64_t text_id;
    uint64_t traits; /* its domain, the length of its inline name, and its flags */
    enum event_kind kind;
    uint32_t id_plus_one;
};

/* A part's answers for the latest rows. They mostly hold for the next ones too. */
struct part_memo {
    struct span quiet; /* holds none of the part's moments */
    struct known_block {
        int64_t process;
        uint32_t block_plus_one;
        bool is_wanted;
    } blocks[16];
};

enum { RECENT_SOURCE_BITS = 6, RECENT_CLASS_BITS = 11, PLAIN_CLASS_BITS = 10 };

struct batch {
    const struct event_table *table;
    struct open_table *open;
    size_t first_chunk;
    size_t next_chunk;
    size_t end_chunk;
    bool is_claimed;
    const struct part *part; /* or NULL, for all rows */
    struct survey *survey;   /* takes the rows in place of the batch; or NULL */
    const struct references *references;
    struct reading *reading;

    struct interner class_keys;
    struct interner source_keys;
    VEC(vec_rows) rows; /* of each source key */
    vec_i64 long_ns;
    VEC(struct naming) namings;
    int64_t counts[EVENT_KINDS];
    int64_t odd[ODDITIES];
    struct span left_out; /* the extent of the rows that a part turned away */
    int64_t latest_ns;
    int64_t kept; /* rows, since the last report of progress */

    /* Rows of a few sources alternate, and this spares most of them a hash. */
    struct {
        struct source_key key;
        uint32_t id_plus_one;
    } recent[1 << RECENT_SOURCE_BITS];
    struct plain_class plain_classes[1 << PLAIN_CLASS_BITS]; /* by a cheap hash */
    uint32_t recent_classes[1 << RECENT_CLASS_BITS];         /* of other rows; each is an id + 1 */
    struct part_memo memo;
    struct buffer key;

    bool has_failed;
    struct error failure;

    /* resolve_classes() renumbers the rows with these, and then frees them. */
    vec_u32 classes;     /* of each class key */
    vec_bits missing;    /* the class keys that name a string which is not there */
    uint32_t first_long; /* where its long lengths begin among the profile's */
};

typedef VEC(struct batch) vec_batches;

/* What the threads that read one export share. */
struct reading {
    vec_batches *batches; /* it has room for all that there will be, so none moves */
    const struct references *references;
    struct part *part;                /* or NULL */
    const struct span *survey_window; /* makes each batch a survey; or NULL */
    struct progress *progress;
    enum role role; /* of the tables whose turn it is, or ROLES for all */
    int64_t most_rows;
    atomic_int_fast64_t kept_rows;
    atomic_bool has_failed;
    pthread_mutex_t lock; /* of the batches' count, and of their chunks */
};

static inline bool reading_goes_on(const struct reading *reading)
{
    return !progress_cancelled(reading->progress) && !reading->has_failed &&
           reading->kept_rows <= reading->most_rows;
}

static inline struct source_key batch_source_key(const struct batch *batch, uint32_t id)
{
    struct source_key key;
    memcpy(&key, intern_key(&batch->source_keys, id), sizeof key);
    return key;
}

extern const struct event_table event_tables[];
extern const size_t event_table_count;

void batch_read(struct batch *batch);

/* Adds the rows that it has seen, and the odd ones, to the facts. */
void batch_count_rows(const struct batch *batch, struct profile_facts *facts);
void batches_free(vec_batches *batches);
