/* What the stages of loading one export share. */
#pragma once

#include "batch.h"

/* A map from up to four numbers to one. */
typedef MAP(uint32_t) map_u32;

struct lookup_key {
    int64_t parts[4];
};

#define KEY(...) ((struct lookup_key){{__VA_ARGS__}})

static inline void lookup_put(map_u32 *map, struct lookup_key key, uint32_t value)
{
    *map_at(map, &key, sizeof key, NONE) = value;
}

/* NONE for a key that was never put. */
static inline uint32_t lookup_get(const map_u32 *map, struct lookup_key key)
{
    uint32_t id = intern_find(&map->keys, &key, sizeof key);
    return id < map->count ? map->at[id] : NONE;
}

/* One row of the GPU table. The profile's devices are in the same order. */
struct adapter {
    int64_t id;
    int64_t cuda_ordinal;
    bool has_bus;
};

struct loader {
    struct database database;
    struct page_file file;
    struct builder *builder;
    struct profile *profile; /* the builder's */
    VEC(struct open_table) tables;
    vec_batches batches;

    /* The export's strings include the program's output, so only those in use reach the profile. */
    struct interner texts;
    map_u32 text_of_id;
    sqlite3_stmt *string_query; /* in a preview, which fetches each string when it is first used */
    MAP(char *) fetched;        /* by id; NULL for a string that is not there */
    map_u32 names;              /* ids in `texts`, by the keys that enum naming_kind lists */

    struct references references;
    VEC(struct adapter) adapters;
    map_u32 machine_ids;      /* by pid and CUDA ordinal */
    map_u32 unclosed_classes; /* by the class that each is a copy of */
    int64_t raw_start_ns;     /* these two are the ends of the capture, on the raw clock */
    int64_t raw_stop_ns;
};

void read_metadata(struct loader *loader, const struct load_options *options);

/* What a launcher told the recorded process. */
struct launched read_launched(struct database *database);

/* The text of a row of StringIds, or NULL. */
const char *loader_string(struct loader *loader, int64_t id);

/* One of `names`, as a string of the profile; or NONE. */
uint32_t loader_name(struct loader *loader, struct lookup_key key);

/* Opens a table that exists, and notes in the profile's facts how it is read. */
void loader_open_table(struct loader *loader, struct table *table, const char *name,
                       const char *columns, const struct load_options *options);

/* Covers a little of each open table, and sets the facts of a preview. Fails for a declined one. */
bool choose_preview(struct loader *loader, struct error *error);

/* Reads the open tables, into batches in row order. Refuses what would not fit in memory. */
bool read_batches(struct loader *loader, struct part *part, const struct load_options *options,
                  struct error *error);

/* Surveys the GPU work of the open tables for the survey's window, and counts its rows. */
bool read_survey(struct loader *loader, struct survey *survey, const struct load_options *options,
                 struct error *error);

/* The key of the one process that called CUDA. ABSENT where there are none or several. */
int64_t find_only_caller(const vec_batches *batches);

/* Reads records, waits and the styles of streams, after the batches. Fails only if cancelled. */
bool read_stream_tables(struct loader *loader, const struct part *part,
                        const struct load_options *options, struct error *error);

/* Turns the batches' class keys into event classes, and renumbers their rows' items and lengths. */
void resolve_classes(struct loader *loader, int threads);

struct sighting sight_gpu(const struct loader *loader, int64_t process, int64_t ordinal);

/* Hands the batches' rows to the builder, each with its thread or stream. */
void hand_over_rows(struct loader *loader);

/* Hands over, and empties, rows that come from no batch. */
void hand_over_thread_rows(struct loader *loader, enum role role, int64_t global_tid,
                           vec_rows *rows);

/* Hands over each thread's times on a CPU, before builder_join(). Fails only if cancelled. */
bool read_switches(struct loader *loader, const struct load_options *options, struct error *error);

/* Notes the extras that have tables of their own. resolve_classes() notes Python's. */
void read_extras(struct loader *loader);

/* Gives the profile the time and thread of each graph node's site, once the threads are known. */
void resolve_node_sites(struct loader *loader);

/* Leaves out the work whose start was not recorded. */
void drop_unstarted_work(struct loader *loader);

/* The times at which a range may end that never closed; or SPAN_NONE. It reads only a few rows. */
struct span find_raw_times(struct loader *loader);

void close_ranges(struct loader *loader);

/* A table that holds no events, and what takes its rows. */
struct side_table {
    const char *name;
    const char *columns;
    const char *stage; /* for the progress line */
    take_record *take;
    void *context;
};

/* Reads all of such a table, which must exist. */
bool read_side_table(struct loader *loader, const struct side_table *side,
                     const struct load_options *options, struct error *error);

/* Reads all allocations and frees, also for a part, as a level depends on all that came before. */
bool read_memory_usage(struct loader *loader, const struct load_options *options,
                       struct error *error);

/* Reads the samples of the GPUs that did work, once those are known. */
bool read_metrics(struct loader *loader, const struct load_options *options, struct error *error);

/* Sets the facts that say which call stacks the file has, without reading any. */
void note_stack_sources(struct loader *loader);

/* A program's main thread can be recorded under the name that it had before its exec. */
static inline bool thread_name_is_stale(const char *name)
{
    return !strcmp(name, "nsys-launcher");
}

/* Reads what a cut knows of its edges and its steps, once the streams are known. */
void read_cut_record(struct profile *profile, struct database *database);
