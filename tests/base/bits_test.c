#include "base/bits.h"

#include "support/inspect.h"

enum { COUNT = 448 };

static void check_run(const uint64_t *bits, const bool *naive, uint32_t from, uint32_t to)
{
    uint32_t first = NONE;
    uint32_t last = NONE;
    uint32_t count = 0;
    for (uint32_t i = from; i < to; i++) {
        require_equal(bits_has(bits, i), naive[i]);
        if (naive[i]) {
            first = MIN(first, i);
            last = i;
            count++;
        }
    }
    require_equal(bits_first(bits, from, to), first);
    require_equal(bits_last(bits, from, to), last);
    require_equal(bits_count(bits, from, to), count);
}

TEST(bits_agree_with_an_array_of_flags)
{
    for (unsigned seed = 0; seed < 60; seed++) {
        struct random random = random_seeded(seed);
        bool naive[COUNT] = {0};
        vec_bits bits = bits_new(COUNT);
        for (unsigned run = 0; run < seed % 6; run++) {
            uint32_t from = (uint32_t)random_between(&random, 0, COUNT - 1);
            uint32_t length = (uint32_t)random_between(&random, 0, seed % 4 ? 3 : 200);
            uint32_t to = MIN(from + length, COUNT);
            bits_set_run(bits.at, from, to);
            for (uint32_t i = from; i < to; i++)
                naive[i] = true;
        }
        check_run(bits.at, naive, 0, COUNT);
        for (int query = 0; query < 200; query++) {
            uint32_t from = (uint32_t)random_between(&random, 0, COUNT);
            check_run(bits.at, naive, from, (uint32_t)random_between(&random, from, COUNT));
        }
        vec_free(&bits);
    }
}

TEST(no_bits_stand_for_everything)
{
    bool naive[COUNT];
    memset(naive, true, sizeof naive);
    check_run(NULL, naive, 0, COUNT);
    check_run(NULL, naive, 63, 65);
    check_run(NULL, naive, 70, 70);
}
