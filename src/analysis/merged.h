/*
 * The range tree with siblings of one name made one node, so that 10,000 steps are one row. A
 * replayed node of a graph hangs below its capture ranges, and those below the ranges around the
 * replay.
 */
#pragma once

#include "analysis/tree.h"

struct merged_node {
    uint32_t parent;
    uint32_t first; /* these two are nodes of the range tree */
    uint32_t longest;
    uint32_t name;
    uint32_t first_replayed; /* the node that starts it, where a replay does; else NONE */
    bool names_differ;
    bool has_cpu_time; /* not if it only stands for capture ranges under replays */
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

/* The node that a kept node of the range tree is merged into. */
uint32_t merged_find(const struct merged *merged, const struct profile *profile,
                     uint32_t source_node);
