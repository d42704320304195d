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
