#include "trace/stack.h"

#include "support/inspect.h"

enum { SEEDS = 40, MOST_ROWS = 900 };

/* Each row starts up to `disorder_ns` from its place. Its item is where it stood. */
static vec_rows random_rows(unsigned seed, vec_i64 *long_ns)
{
    static const int64_t disorders_ns[] = {0, 3, 60, 5000};
    struct random random = random_seeded(seed);
    vec_rows rows = {0};
    vec_reserve(long_ns, MOST_ROWS);
    uint32_t count = seed < 3 ? seed : (uint32_t)random_between(&random, 3, MOST_ROWS);
    for (uint32_t i = 0; i < count; i++) {
        int64_t start_ns = i / 2 - random_between(&random, 0, disorders_ns[seed % 4]);
        int64_t length_ns = random_between(&random, 0, seed % 3 ? 4 : 200);
        length_ns += random_between(&random, 0, 99) ? 0 : 3 * SECOND_NS;
        vec_push(&rows, (struct row){.start_ns = seed % 5 ? start_ns : -start_ns,
                                     .length = length_pack(long_ns, length_ns),
                                     .item = i});
    }
    return rows;
}

static int naive_order(const void *a, const void *b, void *long_ns)
{
    const struct row *first = a;
    const struct row *second = b;
    int order = COMPARE(first->start_ns, second->start_ns);
    order = order ? order : COMPARE(row_end(second, long_ns), row_end(first, long_ns));
    return order ? order : COMPARE(first->item, second->item);
}

TEST(rows_sort_by_start_then_longest_first_and_else_stay_as_they_were)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        vec_i64 long_ns = {0};
        vec_rows rows = random_rows(seed, &long_ns);
        struct row naive[MOST_ROWS] = {0};
        for (size_t i = 0; i < rows.count; i++)
            naive[i] = rows.at[i];
        qsort_r(naive, rows.count, sizeof *naive, naive_order, &long_ns);
        rows_sort(&rows, &long_ns);
        for (size_t i = 0; i < rows.count; i++)
            require_equal(rows.at[i].item, naive[i].item);
        vec_free(&rows);
        vec_free(&long_ns);
    }
}

/* The last row before `child` that has a length and contains it; or NONE. */
static uint32_t naive_parent(const vec_rows *rows, const vec_i64 *long_ns, uint32_t child)
{
    for (uint32_t i = child; i-- > 0;)
        if (rows->at[i].length &&
            row_end(&rows->at[i], long_ns) >= row_end(&rows->at[child], long_ns))
            return i;
    return NONE;
}

static void check_stacking(unsigned seed, bool nest)
{
    vec_i64 long_ns = {0};
    vec_rows rows = random_rows(seed, &long_ns);
    vec_u32 counts = {0};
    uint32_t levels[MOST_ROWS];
    rows_sort(&rows, &long_ns);
    rows_stack(&rows, &long_ns, nest, levels, &counts);

    int64_t free_at_ns[MOST_ROWS + 1] = {0};
    uint32_t naive_counts[MOST_ROWS + 1] = {0};
    for (uint32_t i = 0; i < rows.count; i++) {
        uint32_t parent = nest ? naive_parent(&rows, &long_ns, i) : NONE;
        uint32_t level = parent == NONE ? 0 : levels[parent] + 1;
        while (naive_counts[level] && free_at_ns[level] > rows.at[i].start_ns)
            level++;
        require_equal(levels[i], level);
        free_at_ns[level] = row_end(&rows.at[i], &long_ns);
        naive_counts[level]++;
    }
    for (size_t level = 0; level < counts.count; level++)
        require_equal(counts.at[level], naive_counts[level]);
    require_equal(naive_counts[counts.count], 0);
    vec_free(&counts);
    vec_free(&rows);
    vec_free(&long_ns);
}

TEST(row_takes_the_first_track_that_is_free)
{
    for (unsigned seed = 0; seed < SEEDS; seed++)
        check_stacking(seed, false);
}

TEST(nested_row_takes_the_first_free_track_below_its_parent)
{
    for (unsigned seed = 0; seed < SEEDS; seed++)
        check_stacking(seed, true);
}
