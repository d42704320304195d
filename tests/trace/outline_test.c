#include "support/fixture.h"
#include "support/test.h"
#include "trace/outline.h"

TEST(kernel_belongs_to_the_range_open_at_its_launch)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "launching", .start = 0, .end = 100);
    add_range(&fixture, .name = "overlapping", .start = 200, .end = 400);
    add_launch(&fixture, 50, .name = "gemm", .start = 250, .end = 300);
    fixture_load(&fixture, &trace);

    struct buffer path = {0};
    outline_add_path(&path, event_in(trace.profiles.at[0], 0), 10);
    ck_assert_str_eq(buffer_text(&path), "launching");
    buffer_free(&path);
    trace_free(&trace);
}
