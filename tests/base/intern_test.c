#include "base/intern.h"

#include "support/inspect.h"

TEST(keys_are_numbered_once_in_the_order_that_they_come)
{
    struct interner interner = {0};
    require_equal(intern_find(&interner, "", 0), NONE);
    for (uint32_t i = 0; i < 10000; i++) {
        uint32_t key = i % 5000;
        require_equal(intern(&interner, &key, sizeof key), key);
    }
    require_equal(intern_text(&interner, ""), 5000);
    require_equal(intern_text(&interner, "gemm"), 5001);
    require_equal(intern_find(&interner, "gem", 3), NONE);
    intern_freeze(&interner);
    require_equal(intern_size(&interner, 5000), 0);
    ck_assert_str_eq(intern_key(&interner, 5001), "gemm");
    intern_free(&interner);
}

TEST(a_map_gives_a_new_key_its_first_value_and_keeps_it)
{
    MAP(int) counts = {0};
    *map_at(&counts, "b", 1, 10) += 1;
    *map_at(&counts, "a", 1, 20) += 1;
    *map_at(&counts, "b", 1, 30) += 1;
    require_equal(counts.id, 0);
    require_equal(counts.count, 2);
    require_equal(counts.at[0], 12);
    require_equal(counts.at[1], 21);
    map_free(&counts);
}
