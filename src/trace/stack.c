#include "stack.h"

/* How far insertion moves a row before it is cheaper to start a new run. */
enum { MOST_MOVES = 32 };

static inline bool goes_before(const struct row *a, const struct row *b, const vec_i64 *long_ns)
{
    return a->start_ns != b->start_ns ? a->start_ns < b->start_ns
                                      : row_end(a, long_ns) > row_end(b, long_ns);
}

/* Merges from the back, so that only the second run is copied aside. */
static void merge(struct row *rows, size_t middle, size_t count, const vec_i64 *long_ns,
                  vec_rows *spare)
{
    while (count > middle && !goes_before(&rows[count - 1], &rows[middle - 1], long_ns))
        count--;
    spare->count = 0;
    vec_append(spare, rows + middle, count - middle);
    for (size_t left = middle, right = spare->count; right > 0;) {
        bool from_left = left > 0 && goes_before(&spare->at[right - 1], &rows[left - 1], long_ns);
        rows[--count] = from_left ? rows[--left] : spare->at[--right];
    }
}

void rows_sort(vec_rows *rows, const vec_i64 *long_ns)
{
    struct row *at = rows->at;
    VEC(size_t) starts = {0};
    vec_push(&starts, 0);
    for (size_t i = 1, first = 0; i < rows->count; i++) {
        if (at[i].start_ns > at[i - 1].start_ns || !goes_before(&at[i], &at[i - 1], long_ns))
            continue;
        if (i - first > MOST_MOVES && goes_before(&at[i], &at[i - MOST_MOVES], long_ns)) {
            first = i;
            vec_push(&starts, i);
            continue;
        }
        struct row moved = at[i];
        size_t to = i;
        for (; to > first && goes_before(&moved, &at[to - 1], long_ns); to--)
            at[to] = at[to - 1];
        at[to] = moved;
    }

    vec_rows spare = {0};
    size_t runs = starts.count;
    vec_push(&starts, rows->count);
    for (size_t width = 1; width < runs; width *= 2) {
        for (size_t run = 0; run + width < runs; run += 2 * width) {
            size_t first = starts.at[run];
            merge(at + first, starts.at[run + width] - first,
                  starts.at[MIN(run + 2 * width, runs)] - first, long_ns, &spare);
        }
    }
    vec_free(&spare);
    vec_free(&starts);
}

/*
 * When each track becomes free, as the leaves of an implicit tree. An inner node is a lower bound
 * on its leaves. Those only rise, so placing a row touches one leaf, and only a search that a stale
 * bound has misled pays to correct it.
 */
struct vacancies {
    vec_i64 free_at;
    size_t leaves;
};

static void vacancies_grow(struct vacancies *vacancies)
{
    size_t old = vacancies->leaves;
    vacancies->leaves = MAX(2 * old, 8);
    vec_resize(&vacancies->free_at, 2 * vacancies->leaves);
    int64_t *tree = vacancies->free_at.at;
    for (size_t leaf = 0; leaf < vacancies->leaves; leaf++)
        tree[vacancies->leaves + leaf] = leaf < old ? tree[old + leaf] : INT64_MIN;
    for (size_t node = 0; node < vacancies->leaves; node++)
        tree[node] = INT64_MIN;
}

/* The first leaf from `level` on that is free at `time_ns`. The last leaf always is. */
static size_t vacancies_find(struct vacancies *vacancies, size_t level, int64_t time_ns)
{
    int64_t *tree = vacancies->free_at.at;
    size_t node = vacancies->leaves + level;
    for (;;) {
        if (tree[node] <= time_ns) {
            if (node >= vacancies->leaves)
                return node - vacancies->leaves;
            node *= 2;
            continue;
        }
        for (; node % 2; node /= 2)
            tree[node / 2] = MIN(tree[node - 1], tree[node]);
        node++;
    }
}

struct open_row {
    int64_t end_ns;
    uint32_t level;
};

void rows_stack(const vec_rows *rows, const vec_i64 *long_ns, bool nest, uint32_t *levels,
                vec_u32 *counts)
{
    struct vacancies vacancies = {0};
    VEC(struct open_row) open = {0};
    vacancies_grow(&vacancies);
    for (size_t i = 0; i < rows->count; i++) {
        int64_t end_ns = row_end(&rows->at[i], long_ns);
        while (open.count && vec_last(&open)->end_ns < end_ns)
            open.count--;
        size_t lowest = open.count ? vec_last(&open)->level + 1 : 0;
        uint32_t level = (uint32_t)vacancies_find(&vacancies, lowest, rows->at[i].start_ns);
        vacancies.free_at.at[vacancies.leaves + level] = end_ns;
        if (level >= counts->count)
            vec_push(counts, 0);
        if (counts->count + 1 >= vacancies.leaves)
            vacancies_grow(&vacancies);
        if (nest && end_ns > rows->at[i].start_ns)
            vec_push(&open, (struct open_row){end_ns, level});
        counts->at[level]++;
        levels[i] = level;
    }
    vec_free(&vacancies.free_at);
    vec_free(&open);
}
