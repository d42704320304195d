/*
 * A run of one event table's rows, as one thread reads it. A batch numbers its own event classes
 * and sources by their raw keys, so that threads share nothing and each distinct key is resolved
 * once.
 */
#pragma once

#include <pthread.h>

#include "base/bits.h"
#include "graph_nodes.h"
#include "trace/builder.h"

/* In a key, for a NULL. */
#define ABSENT INT64_MIN

/* Longer names are cut. */
enum { LONGEST_NAME = 65535 };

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
/* An event of the background has its size as CALL_RESULT. */
enum { CALL_NAME, CALL_CLASS, CALL_RESULT, CALL_VALUES };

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

/* Where the binary payloads of one schema hold the size of a message. */
struct message_layout {
    int64_t domain;
    int64_t schema;
    int64_t offset;
};

typedef VEC(struct message_layout) vec_message_layouts;

/* What rows refer to in other tables. It is read first, and all threads share it. */
struct references {
    vec_message_layouts layouts;
    struct graph_nodes nodes;
};

struct batch;
struct part;

struct event_table {
    const char *name;
    enum event_kind kind;
    const char *columns; /* for database_add_columns() */
    void (*take)(struct batch *batch, sqlite3_value **values);
    const char *more_columns; /* fetched only for a row whose `take` sets `wants_more`; or NULL */
    void (*take_more)(struct batch *batch, sqlite3_value **values);
};

/* An NVTX row between its two steps. */
struct pending {
    bool wants_more;
    bool is_naming;
    struct source_key source;
    struct row row;
};

struct batch {
    const struct event_table *table;
    int64_t first_rowid;
    int64_t next_rowid;
    int64_t last_rowid;
    int64_t stride; /* how many rowids are read at a time; 0 for a table that is read in one go */
    bool is_claimed;
    bool is_large;           /* of the table, so that it is the same however that is split */
    const struct part *part; /* or NULL, for all rows */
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
    int64_t kept;   /* rows, since the last report of progress */
    int unreported; /* rows that were read since then */

    /* Rows of a few sources alternate, and this spares most of them a hash. */
    struct {
        struct source_key key;
        uint32_t id_plus_one;
    } recent[16];
    /* The classes of operator ranges, by a cheap hash of their names. Most rows hit it. */
    struct known_operator {
        uint32_t id_plus_one;
        uint32_t flags;
    } operators[1024];
    struct buffer key;
    struct pending pending;

    struct database database; /* its own connection, which keeps its failure once it is closed */

    /* resolve_classes() renumbers the rows with these, and then frees them. */
    vec_u32 classes;     /* of each class key */
    vec_bits missing;    /* the class keys that name a string which is not there */
    uint32_t first_long; /* where its long lengths begin among the profile's */
};

typedef VEC(struct batch) vec_batches;

/* What the threads that read one export share. */
struct reading {
    vec_batches *batches; /* it has room for all that there will be, so none moves */
    const char *path;
    const char *name;
    const struct references *references;
    struct part *part; /* or NULL */
    struct progress *progress;
    enum role role; /* of the tables whose turn it is, or ROLES for all */
    int64_t most_rows;
    atomic_int_fast64_t kept_rows;
    pthread_mutex_t lock; /* of the batches' count, and of their rowids */
};

static inline struct source_key batch_source_key(const struct batch *batch, uint32_t id)
{
    struct source_key key;
    memcpy(&key, intern_key(&batch->source_keys, id), sizeof key);
    return key;
}

/* Whether its rows have graphNodeId after their table's columns. Other files are spared it. */
static inline bool batch_reads_nodes(const struct batch *batch)
{
    return batch->references->nodes.sites && kind_is_gpu_work(batch->table->kind) &&
           batch->table->kind != EVENT_GRAPH;
}

extern const struct event_table event_tables[];
extern const size_t event_table_count;

void batch_read(struct batch *batch);
void batches_free(vec_batches *batches);
