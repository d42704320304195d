#include "graph/sequence_match.h"
#include "support/test.h"

/* Checks that the pairs are equal and in order, and counts them. */
static size_t count_pairs(const vec_u32 keys[2], int most_edits)
{
    vec_u32 partners = sequence_match(keys, most_edits);
    size_t pairs = 0;
    bool is_sound = partners.count == keys[0].count;
    for (uint32_t i = 0, next = 0; is_sound && i < partners.count; i++) {
        uint32_t partner = partners.at[i];
        if (partner == NONE)
            continue;
        is_sound =
            partner >= next && partner < keys[1].count && keys[0].at[i] == keys[1].at[partner];
        next = partner + 1;
        pairs++;
    }
    ck_assert(is_sound);
    vec_free(&partners);
    return pairs;
}

enum { LONGEST = 40 };

static size_t longest_common_subsequence(const vec_u32 keys[2])
{
    size_t table[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t x = 0; x < keys[0].count; x++)
        for (size_t y = 0; y < keys[1].count; y++)
            table[x + 1][y + 1] = keys[0].at[x] == keys[1].at[y]
                                      ? table[x][y] + 1
                                      : MAX(table[x][y + 1], table[x + 1][y]);
    return table[keys[0].count][keys[1].count];
}

TEST(a_match_is_a_longest_common_subsequence_and_stays_in_order_when_it_is_cut_short)
{
    struct random random = random_seeded(1);
    for (int round = 0; round < 500; round++) {
        vec_u32 keys[2] = {0};
        int64_t largest = random_between(&random, 0, 8);
        for (size_t side = 0; side < 2; side++)
            for (int64_t left = random_between(&random, 0, LONGEST); left > 0; left--)
                vec_push(&keys[side], (uint32_t)random_between(&random, 0, largest));
        ck_assert_uint_eq(count_pairs(keys, 2 * LONGEST), longest_common_subsequence(keys));
        count_pairs(keys, 1 + round % 5);
        vec_free(&keys[0]);
        vec_free(&keys[1]);
    }
}

TEST(long_sequences_stay_matched_through_more_edits_than_one_search_takes)
{
    enum { COUNT = 50000, EVERY = 100 };
    struct random random = random_seeded(2);
    vec_u32 keys[2] = {0};
    for (int i = 0; i < COUNT; i++) {
        uint32_t key = (uint32_t)random_between(&random, 0, 30);
        if (i % EVERY != 0)
            vec_push(&keys[0], key);
        if (i % EVERY != EVERY / 2)
            vec_push(&keys[1], key);
    }
    ck_assert_uint_ge(count_pairs(keys, 32), COUNT - 2 * COUNT / EVERY);
    vec_free(&keys[0]);
    vec_free(&keys[1]);
}
