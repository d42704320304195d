/* The outline with siblings of one name made one node, so that 10,000 steps are one row. */
#pragma once

#include "analysis/tree.h"

struct merged_node {
    uint32_t parent;
    uint32_t first; /* these two are nodes of the outline */
    uint32_t longest;
    uint32_t name;
    bool names_differ;
    int64_t longest_ns;
    int64_t count;
    int64_t cpu_ns;
    struct work work;
    struct work crossed; /* owned past its subtree, and so counted by other nodes too */
    uint64_t key;
    uint32_t position; /* in the forest */
};

struct merged {
    struct interner paths; /* numbers the nodes, by parent and name */
    VEC(struct merged_node) nodes;
    struct forest forest;
    vec_u32 node_at; /* each position */
};

struct merged *merged_new(const struct subset *subset, enum tree_order order);
void merged_free(struct merged *merged);

/* The child of `parent` (NONE for the roots) that a node of the outline is merged into, or NONE. */
uint32_t merged_child(const struct merged *merged, const struct profile *profile, uint32_t parent,
                      uint32_t outline_node);
