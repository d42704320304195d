#include "sequence_match.h"

enum { UNREACHED = -1 };

/*
 * A point (x, y) has used x keys of the first sequence and y of the second, counted from `first`.
 * It lies on the diagonal x - y.
 */
struct match_search {
    vec_u32 keys[2];   /* those that both sequences have */
    vec_u32 places[2]; /* of those, in the sequences as they were given */
    int first[2];      /* what is still to be matched */
    int count[2];
    VEC(int) furthest; /* the greatest x, for each number of edits and each of its diagonals */
    vec_u32 partners;
};

static void keep_shared_keys(struct match_search *search, const vec_u32 keys[2])
{
    enum { IN_BOTH = 3 };
    uint32_t largest = 0;
    for (size_t side = 0; side < 2; side++)
        vec_each (key, &keys[side])
            largest = MAX(largest, *key);
    uint8_t *sides = memory_zeroed((size_t)largest + 1, 1);
    for (size_t side = 0; side < 2; side++)
        vec_each (key, &keys[side])
            sides[*key] |= (uint8_t)(1 << side);
    for (size_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < keys[side].count; i++) {
            if (sides[keys[side].at[i]] != IN_BOTH)
                continue;
            vec_push(&search->keys[side], keys[side].at[i]);
            vec_push(&search->places[side], i);
        }
        search->count[side] = (int)search->keys[side].count;
    }
    free(sides);
}

static bool are_equal(const struct match_search *search, int x, int y)
{
    return x >= 0 && y >= 0 && x < search->count[0] && y < search->count[1] &&
           search->keys[0].at[search->first[0] + x] == search->keys[1].at[search->first[1] + y];
}

static void join(struct match_search *search, int x, int y)
{
    search->partners.at[search->places[0].at[search->first[0] + x]] =
        search->places[1].at[search->first[1] + y];
}

static void advance(struct match_search *search, int x, int y)
{
    search->first[0] += x;
    search->first[1] += y;
    search->count[0] -= x;
    search->count[1] -= y;
}

static int furthest_at(const struct match_search *search, int edits, int diagonal)
{
    if (abs(diagonal) > edits)
        return UNREACHED;
    return search->furthest.at[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

/* The x at which the last of `edits` enters a diagonal, and the diagonal that it comes `from`. */
static int entry_of(const struct match_search *search, int edits, int diagonal, int *from)
{
    if (!edits)
        return 0;
    int removed = furthest_at(search, edits - 1, diagonal - 1);
    int inserted = furthest_at(search, edits - 1, diagonal + 1);
    removed = removed == UNREACHED || removed == search->count[0] ? UNREACHED : removed + 1;
    if (inserted - diagonal > search->count[1])
        inserted = UNREACHED;
    *from = removed > inserted ? diagonal - 1 : diagonal + 1;
    return MAX(removed, inserted);
}

/* Extends all paths by one edit. Returns the diagonal of the one that has used most keys. */
static int extend(struct match_search *search, int edits)
{
    int goal = search->count[0] - search->count[1];
    int best = 0;
    int most = -1;
    for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
        int from = 0;
        int x = entry_of(search, edits, diagonal, &from);
        while (are_equal(search, x, x - diagonal))
            x++;
        vec_push(&search->furthest, x);
        int used = 2 * x - diagonal;
        if (x != UNREACHED &&
            (used > most || (used == most && abs(diagonal - goal) < abs(best - goal)))) {
            best = diagonal;
            most = used;
        }
    }
    return best;
}

static void match_ahead(struct match_search *search, int most_edits)
{
    int edits = 0;
    search->furthest.count = 0;
    int diagonal = extend(search, edits);
    while (edits < most_edits && 2 * furthest_at(search, edits, diagonal) - diagonal <
                                     search->count[0] + search->count[1])
        diagonal = extend(search, ++edits);
    int end_x = furthest_at(search, edits, diagonal);
    int end_y = end_x - diagonal;
    for (int from = 0; edits >= 0; edits--, diagonal = from)
        for (int x = entry_of(search, edits, diagonal, &from);
             x < furthest_at(search, edits, diagonal); x++)
            join(search, x, x - diagonal);
    advance(search, end_x, end_y);
}

vec_u32 sequence_match(const vec_u32 keys[2], int most_edits)
{
    struct match_search search = {0};
    for (size_t i = 0; i < keys[0].count; i++)
        vec_push(&search.partners, NONE);
    keep_shared_keys(&search, keys);
    /* With the common start and end set aside, one inserted block may have any length. */
    for (; are_equal(&search, 0, 0); advance(&search, 1, 1))
        join(&search, 0, 0);
    while (are_equal(&search, search.count[0] - 1, search.count[1] - 1))
        join(&search, --search.count[0], --search.count[1]);
    while (search.count[0] && search.count[1])
        match_ahead(&search, MAX(most_edits, 1));
    for (size_t side = 0; side < 2; side++) {
        vec_free(&search.keys[side]);
        vec_free(&search.places[side]);
    }
    vec_free(&search.furthest);
    return search.partners;
}
