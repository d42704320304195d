#include "trace/forest.h"

enum { SMALL = 64, LARGE = SMALL * SMALL };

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

void forest_index(struct forest *forest)
{
    take_minima(&forest->shallowest[0], &forest->depth);
    take_minima(&forest->shallowest[1], &forest->shallowest[0]);
}

void forest_free(struct forest *forest)
{
    vec_free(&forest->depth);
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
    uint32_t depth = forest->depth.at[node];
    return depth ? forest_ancestor(forest, node, depth - 1) : NONE;
}
