#include "support/fixture.h"
#include "support/program.h"

TEST(a_cut_keeps_every_range_around_a_launch_however_deep)
{
    enum { DEPTH = 600 };
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int64_t level = 1; level <= DEPTH; level++)
        add_range(&fixture, "level", .start = level, .end = 5000 - level);
    add_launch(&fixture, 2000, "gemm", 9000, 9500, .correlation = 1);
    fixture_close(&fixture);
    run_well("export", "sqlite", "run.sqlite", "--trim", "8us", "10us", "-o", "cut.sqlite");
    ck_assert_int_eq(query_integer("cut.sqlite", "SELECT count(*) FROM NVTX_EVENTS"), DEPTH);
}
