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
void tree_free(struct tree *tree);

struct tree_row {
    uint32_t depth;
    struct event event; /* the longest of those merged; no event for a heading */
    int64_t count;
    int64_t start_ns; /* of the first */
    int64_t cpu_ns;   /* negative but for ranges, and for capture ranges under a replay */
    struct work work;
    bool work_known; /* not where no launch was recorded at all */
    bool inferred;
};

struct tree_row tree_row(const struct tree *tree, uint32_t node);
void tree_add_name(struct buffer *out, const struct tree *tree, uint32_t node, bool full);

/* The rank of a row's event, or of a heading's thread. */
uint32_t tree_rank(const struct tree *tree, uint32_t node);

/* The row for a node of the range tree, or for its nearest ancestor that has one; or NONE. */
uint32_t tree_find(const struct tree *tree, uint32_t source_node);

/* The first node of the range tree that a row stands for. */
uint32_t tree_source_node(const struct tree *tree, uint32_t node);

/* A number that stands for the same row whatever the scope and the sort. */
uint64_t tree_key(const struct tree *tree, uint32_t node);
