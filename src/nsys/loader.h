/* What the stages of loading one export share. */
#pragma once

#include "batch.h"

/* Numbers to numbers: `values` is indexed by a key's id. */
struct lookup {
    struct interner keys;
    vec_u32 values;
};

struct lookup_key {
    int64_t parts[4];
};

void lookup_put(struct lookup *lookup, struct lookup_key key, uint32_t value);
uint32_t lookup_get(const struct lookup *lookup, struct lookup_key key); /* or NONE */
void lookup_free(struct lookup *lookup);

/* One row of the GPU table. The profile's devices are in the same order. */
struct adapter {
    int64_t id;
    int64_t cuda_ordinal;
    bool has_bus;
};

struct loader {
    struct database database;
    struct builder *builder;
    struct profile *profile; /* the builder's */
    vec_batches batches;

    /* The export's strings include the program's output, so only those in use reach the profile. */
    struct interner texts;
    struct lookup text_of_id;

    /* These give ids in `texts`. */
    struct lookup thread_names;   /* by globalTid */
    struct lookup process_names;  /* by process key */
    struct lookup domain_names;   /* by process key and domain */
    struct lookup category_names; /* by those and the category */

    struct references references;
    VEC(struct adapter) adapters;
    struct lookup machine_ids; /* by pid and CUDA ordinal */
    struct {
        int64_t duration_ns;
        int64_t start_ns; /* these two are on the raw clock */
        int64_t stop_ns;
    } capture;
};

bool read_metadata(struct loader *loader, struct error *error);

/* An id in `texts` as a string of the profile. NONE stays NONE. */
uint32_t loader_keep_text(struct loader *loader, uint32_t text);

/* Turns the batches' class keys into event classes, and renumbers their rows' items and lengths. */
void resolve_classes(struct loader *loader, int threads);

struct sighting sight_gpu(const struct loader *loader, int64_t process, int64_t ordinal);

/* Hands the batches' rows to the builder, each with its thread or stream. */
void hand_over_rows(struct loader *loader);

/* Gives the profile the time and thread of each graph node's site, once the threads are known. */
void resolve_node_sites(struct loader *loader);

/* Leaves out the work whose start was not recorded. */
void drop_unstarted_work(struct loader *loader);

void close_ranges(struct loader *loader);

/* Reads the samples of the GPUs that did work, once those are known. */
bool read_metrics(struct loader *loader, const struct load_options *options, struct error *error);

/* Reads what a cut knows of its edges and its steps, once the streams are known. */
bool read_cut_record(struct loader *loader, struct error *error);
