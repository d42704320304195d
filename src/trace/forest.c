#include "trace/forest.h"

enum { SMALL = 64, LARGE = SMALL * SMALL, DEEP = 32 };

static void take_minima(vec_u32 *minima, const vec_u32 *values)
{
    vec_zeroed(minima, values->count / SMALL);
    for (size_t block = 0; block < minima->count; block++) {
        uint32_t least = NONE;
        for (size_t i = 0; i < SMALL; i++)
            least = MIN(least, values->at[block * SMALL + i]);
        minima->at[block] = least;
    }
}

static void list_parents(struct forest *forest)
{
    vec_resize(&forest->parent, forest->depth.count);
    for (uint32_t node = 0; node < forest_size(forest); node++) {
        uint32_t parent = node ? node - 1 : NONE;
        while (parent != NONE && forest->depth.at[parent] >= forest->depth.at[node])
            parent = forest->parent.at[parent];
        forest->parent.at[node] = parent;
    }
}

void forest_index(struct forest *forest)
{
    for (size_t node = 0; node < forest->depth.count && !forest->parent.count; node++)
        if (forest->depth.at[node] > DEEP)
            list_parents(forest);
    take_minima(&forest->shallowest[0], &forest->depth);
    take_minima(&forest->shallowest[1], &forest->shallowest[0]);
}

void forest_free(struct forest *forest)
{
    vec_free(&forest->depth);
    vec_free(&forest->parent);
    vec_free(&forest->shallowest[0]);
    vec_free(&forest->shallowest[1]);
}

/* Whether a whole block of `size` nodes starts at `first`, all of them deeper than `depth`. */
static bool all_deeper(const struct forest *forest, uint32_t first, uint32_t size, uint32_t depth)
{
    const vec_u32 *minima = &forest->shallowest[size == LARGE];
    return first % size == 0 && first / size < minima->count && minima->at[first / size] > depth;
}

uint32_t forest_end(const struct forest *forest, uint32_t node)
{
    uint32_t depth = forest->depth.at[node];
    uint32_t at = node + 1;
    while (at < forest_size(forest) && forest->depth.at[at] > depth)
        at += all_deeper(forest, at, LARGE, depth)   ? LARGE
              : all_deeper(forest, at, SMALL, depth) ? SMALL
                                                     : 1;
    return at;
}

uint32_t forest_ancestor(const struct forest *forest, uint32_t node, uint32_t depth)
{
    uint32_t past = node + 1;
    while (past > 0 && forest->depth.at[past - 1] > depth)
        past -= past >= LARGE && all_deeper(forest, past - LARGE, LARGE, depth)   ? LARGE
                : past >= SMALL && all_deeper(forest, past - SMALL, SMALL, depth) ? SMALL
                                                                                  : 1;
    return past - 1;
}

uint32_t forest_parent(const struct forest *forest, uint32_t node)
{
    if (forest->parent.count)
        return forest->parent.at[node];
    uint32_t depth = forest->depth.at[node];
    return depth ? forest_ancestor(forest, node, depth - 1) : NONE;
}

void forest_ancestors(const struct forest *forest, uint32_t node, uint32_t depth,
                      vec_u32 *ancestors)
{
    ancestors->count = 0;
    while (forest->depth.at[node] > depth) {
        node = forest_parent(forest, node);
        vec_push(ancestors, node);
    }
}
