/*
 * Gives each span the first row in which it overlaps nothing, or only nests. Spans come in order of
 * start, and each costs O(log rows): the rows are the leaves of an implicit binary tree, whose
 * nodes know when a span next closes below them, and the latest end that some row below them can
 * take.
 */
#pragma once

#include "base/duration.h"
#include "base/vec.h"

struct nesting_node {
    int64_t closes_ns;
    int64_t room_ns;
};

/* Set `nests`, and zero the rest. */
struct nesting {
    bool nests;             /* whether a span may lie inside another */
    VEC(vec_i64) open_ends; /* of each row, the innermost last */
    VEC(struct nesting_node) tree;
};

/* A row that is new has the next number. */
size_t nesting_place(struct nesting *nesting, struct span span);
void nesting_free(struct nesting *nesting);
