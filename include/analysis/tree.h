/* One profile's range tree as rows with figures: in order of time, or merged by name. */
#pragma once

#include "analysis/selection.h"

enum tree_order {
    TREE_IN_TIME, /* the rest are merged, with siblings by: */
    TREE_BY_FIRST,
    TREE_BY_CPU,
    TREE_BY_GPU,
    TREE_BY_COUNT,
    TREE_BY_NAME,
    TREE_BY_WEIGHT,
    TREE_ORDERS,
};

struct merged;

/* Nodes are positions in `forest`; those in `kept` are rows, and so are all of their ancestors. */
struct tree {
    const struct subset *subset;
    const struct forest *forest;
    const uint64_t *kept;
    struct merged *merged; /* or NULL */
};

/* O(1) in order of time. Merging is one pass over the kept nodes. */
struct tree tree_new(const struct subset *subset, enum tree_order order);

/*
 * One step, merged, with a root for each thread that runs it; or the whole run for NONE. `against`
 * is the step that gives the usual weights, or NONE. O(those steps).
 */
struct tree tree_of_step(const struct subset *subset, enum tree_order order,
                         const struct iterations *iterations, uint32_t step, uint32_t against);
void tree_free(struct tree *tree);

enum row_kind {
    ROW_NODE, /* of the range tree. The others have no event, and the last two go by weight: */
    ROW_STEP,
    ROW_IDLE,  /* the GPU's idle time that no range of its root covers */
    ROW_SMALL, /* holds `count` siblings that are too light to matter */
};

struct tree_row {
    enum row_kind kind;
    uint32_t depth;
    struct event event; /* the longest of those merged; no event for a heading */
    int64_t count;
    int64_t start_ns; /* of the first */
    int64_t cpu_ns;   /* negative but for ranges, and for capture ranges under a replay */
    struct work work;
    bool work_known; /* not where no launch was recorded at all */
    bool inferred;

    /*
     * Only in TREE_BY_WEIGHT. The weight is the GPU time of the row's work, without communication
     * and copies that other work hides, plus the time that the GPU is idle while the host is in the
     * row. Where a thread feeds no GPU, it is the CPU time.
     */
    int64_t weight_ns;
    int64_t idle_ns;
    int64_t usual_ns; /* its weight in the other step; negative without one */
};

/* Whether its weight differs from the usual one by more than noise does. */
static inline bool tree_row_is_unusual(const struct tree_row *row, int64_t root_ns)
{
    return row->usual_ns >= 0 &&
           llabs(row->weight_ns - row->usual_ns) > MAX(root_ns / 200, row->usual_ns / 50);
}

struct tree_row tree_row(const struct tree *tree, uint32_t node);
void tree_add_name(struct buffer *out, const struct tree *tree, uint32_t node, bool full);

/* The rank of a row's event, or of a heading's thread. */
uint32_t tree_rank(const struct tree *tree, uint32_t node);

/* The row for a node of the range tree, or for its nearest kept ancestor; or NONE. */
uint32_t tree_find(const struct tree *tree, uint32_t source_node);

/* The first node of the range tree that a row stands for. */
uint32_t tree_source_node(const struct tree *tree, uint32_t node);

/* A node for which tree_find() gives that row, or a row near it. */
uint32_t tree_anchor(const struct tree *tree, uint32_t node);

/* A number that stands for the same row whatever the scope and the sort. */
uint64_t tree_key(const struct tree *tree, uint32_t node);
