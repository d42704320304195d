/*
 * The shape of a forest, as the depth of each node in preorder. A node is its position, and its
 * subtree is the run of deeper nodes after it. Parents, siblings and the ends of subtrees are all
 * "the nearest node at most this deep", which two levels of minima answer in a few hundred steps,
 * however many children lie between.
 */
#pragma once

#include "base/bits.h"

struct forest {
    vec_u32 depth;
    vec_u32 shallowest[2]; /* of each 64 nodes, and of each 4,096 */
    vec_u32 parent;        /* only in a deep forest, where walks up are long; else empty */
};

/* Call once `depth` is complete. */
void forest_index(struct forest *forest);
void forest_free(struct forest *forest);

static inline uint32_t forest_size(const struct forest *forest)
{
    return (uint32_t)forest->depth.count;
}

/* The first position past the node's subtree. */
uint32_t forest_end(const struct forest *forest, uint32_t node);

/* NONE for a root. */
uint32_t forest_parent(const struct forest *forest, uint32_t node);

/* Fills `ancestors` with the node's, from its parent up to the one at `depth`. */
void forest_ancestors(const struct forest *forest, uint32_t node, uint32_t depth,
                      vec_u32 *ancestors);

/* The ancestor at `depth`, or the node itself where it is no deeper. */
uint32_t forest_ancestor(const struct forest *forest, uint32_t node, uint32_t depth);
