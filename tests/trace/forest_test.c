#include "trace/forest.h"

#include "support/inspect.h"

/* Checks every node against a stack of the nodes that are open. */
static void check_forest(const struct forest *forest, struct random *random)
{
    vec_u32 open = {0};
    vec_u32 ancestors = {0};
    uint32_t size = forest_size(forest);
    for (uint32_t node = 0; node <= size; node++) {
        uint32_t depth = node < size ? forest->depth.at[node] : 0;
        while (open.count > depth)
            require_equal(forest_end(forest, open.at[--open.count]), node);
        if (node == size)
            break;
        require_equal(forest_parent(forest, node), open.count ? *vec_last(&open) : NONE);
        vec_push(&open, node);
        uint32_t wanted = (uint32_t)random_between(random, 0, depth + 1);
        require_equal(forest_ancestor(forest, node, wanted), open.at[MIN(wanted, depth)]);
        wanted = MAX(wanted, depth - MIN(depth, 5));
        forest_ancestors(forest, node, wanted, &ancestors);
        require_equal(ancestors.count, depth - MIN(wanted, depth));
        for (size_t i = 0; i < ancestors.count; i++)
            require_equal(ancestors.at[i], open.at[depth - 1 - i]);
    }
    vec_free(&open);
    vec_free(&ancestors);
}

/* Nodes shallower than `floor` are rare, so their subtrees span many blocks. */
static void check_random_forests(int64_t floor, int64_t most_climbed)
{
    static const uint32_t sizes[] = {1, 2, 63, 64, 65, 4095, 4096, 4097, 8192, 20000};
    for (unsigned seed = 0; seed < LENGTH(sizes); seed++) {
        struct random random = random_seeded(seed);
        struct forest forest = {0};
        int64_t depth = 0;
        for (uint32_t node = 0; node < sizes[seed]; node++) {
            vec_push(&forest.depth, (uint32_t)depth);
            int64_t next = depth + 1 - random_between(&random, 0, most_climbed);
            next = random_between(&random, 0, 5000) ? MAX(next, floor)
                                                    : random_between(&random, 0, floor);
            depth = MIN(next, depth + 1);
        }
        forest_index(&forest);
        check_forest(&forest, &random);
        forest_free(&forest);
    }
}

TEST(forest_of_many_small_trees_knows_parents_ancestors_and_ends)
{
    check_random_forests(0, 3);
}

TEST(forest_finds_a_parent_thousands_of_nodes_away)
{
    check_random_forests(2, 4);
}

TEST(forest_may_be_thousands_of_nodes_deep)
{
    check_random_forests(0, 1);
}
