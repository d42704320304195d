/* Negative times, ranges that never closed, the captured span, and the clocks of several files. */
#include "input/formats.h"
#include "input/load.h"
#include "support/inspect.h"

enum { START_END = 60 };

static void open_capture(struct fixture *fixture, int raw_start_ns, int duration_ns)
{
    fixture_open(fixture, "run.sqlite");
    fixture_sql(fixture, "INSERT INTO ANALYSIS_DETAILS VALUES (%d, %d, %d)", duration_ns,
                raw_start_ns, raw_start_ns + duration_ns);
}

TEST(range_from_long_before_the_capture_is_captured_from_time_0)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "main", .start = -351 * SECOND_NS, .end = 900);
    add_launch(&fixture, 100, .name = "gemm", .start = 200, .end = 1000);
    assert_path(event_named(inspect_load(&fixture, &trace), "gemm"), "main");
    assert_span(trace.extent, -351 * SECOND_NS, 1000);
    assert_span(trace.captured, 0, 1000);
    trace_free(&trace);
}

TEST(cut_from_a_long_run_is_captured_without_the_ranges_around_it)
{
    const int64_t cut_ns = 60 * SECOND_NS;
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "epoch", .start = SECOND_NS, .end = 2 * cut_ns);
    add_range(&fixture, .name = "step", .start = cut_ns, .end = cut_ns + 500);
    add_launch(&fixture, cut_ns + 100, .start = cut_ns + 200, .end = cut_ns + 1000);
    fixture_load(&fixture, &trace);
    assert_span(trace.captured, cut_ns, cut_ns + 1000);
    trace_free(&trace);
}

TEST(range_that_reaches_a_little_past_the_work_is_captured_whole)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "main", .start = -50, .end = 1200);
    add_launch(&fixture, 100, .start = 200, .end = 1000);
    fixture_load(&fixture, &trace);
    assert_span(trace.captured, -50, 1200);
    trace_free(&trace);
}

TEST(range_with_no_end_lasts_until_the_last_event)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_range(&fixture, .name = "open", .start = 10);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET end = NULL");
    add_launch(&fixture, 100, .name = "gemm", .start = 200, .end = 5 * SECOND_NS);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_span(event_span(event_named(profile, "open")), 10, 5 * SECOND_NS);
    assert_path(event_named(profile, "gemm"), "open");
    assert_adds("1 NVTX range never closed, and cut where recording ended\n", inspect_add_notes,
                &trace);
    trace_free(&trace);
}

TEST(unclosed_ranges_on_the_raw_clock_are_brought_back)
{
    enum { RAW_NS = 2000000 };
    struct fixture fixture;
    struct trace trace;
    open_capture(&fixture, RAW_NS, 1000);
    add_range(&fixture, .name = "step", .start = 10, .end = 20);
    add_range(&fixture, .name = "step", .start = RAW_NS + 100, .end = RAW_NS + 900);
    add_range(&fixture, .name = "inner", .start = RAW_NS + 200, .end = RAW_NS + 900);
    add_range(&fixture, .name = "started", .start = 50, .end = RAW_NS + 1000, .type = START_END);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_span(event_span(event_named(profile, "inner")), 200, 900);
    assert_span(event_span(event_named(profile, "started")), 50, 1000);
    assert_span(trace.extent, 10, 1000);
    require_equal(profile->facts.unclosed_ranges, 3);
    require_equal(event_class_of(event_named(profile, "inner"))->flags, CLASS_UNCLOSED);
    require_equal(event_class_of(event_named(profile, "step"))->flags, 0);
    trace_free(&trace);
}

TEST(true_times_past_the_raw_start_are_left_alone)
{
    struct fixture fixture;
    struct trace trace;
    open_capture(&fixture, 100, 1000);
    add_range(&fixture, .name = "late", .start = 800, .end = 1000);
    add_range(&fixture, .name = "started", .start = 500, .end = 990, .type = START_END);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_span(event_span(event_named(profile, "late")), 800, 1000);
    assert_span(event_span(event_named(profile, "started")), 500, 990);
    require_equal(profile->facts.unclosed_ranges, 0);
    trace_free(&trace);
}

TEST(range_that_truly_ends_just_after_the_capture_is_left_alone)
{
    struct fixture fixture;
    struct trace trace;
    open_capture(&fixture, 100, 1000);
    add_range(&fixture, .name = "before", .start = 900, .end = 980);
    add_range(&fixture, .name = "last", .start = 990, .end = 1010);
    const struct profile *profile = inspect_load(&fixture, &trace);
    assert_span(event_span(event_named(profile, "last")), 990, 1010);
    require_equal(profile->facts.unclosed_ranges, 0);
    trace_free(&trace);
}

/* The kernel of each file starts at its own time 10. */
static void load_two_ranks(struct trace *trace, int64_t apart_ns)
{
    char *paths[] = {"rank10.sqlite", "rank9.sqlite"};
    struct error error;
    for (size_t i = 0; i < LENGTH(paths); i++) {
        struct fixture fixture;
        fixture_open(&fixture, paths[i]);
        fixture_sql(&fixture, "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (%lld)",
                    (long long)(1700000000 * SECOND_NS) + (i ? apart_ns : 0));
        add_kernel(&fixture, .start = 10, .end = 20);
        fixture_close(&fixture);
    }
    *trace = (struct trace){0};
    struct session session;
    ck_assert(
        session_open(&session, &(vec_text){paths, 2, 0}, NULL, input_identify_capture, &error));
    ck_assert(input_load_job(trace, &session, &(struct load_options){.threads = 1}, &error));
    session_close(&session);
}

TEST(ranks_go_by_natural_order_and_share_the_clock_of_the_first_to_start)
{
    struct trace trace;
    load_two_ranks(&trace, 151);
    ck_assert_str_eq(trace.profiles.at[0]->path, "rank9.sqlite");
    assert_span(event_span(event_in(trace.profiles.at[0], 0)), 161, 171);
    assert_span(event_span(event_in(trace.profiles.at[1], 0)), 10, 20);
    assert_span(trace.extent, 10, 171);
    trace_free(&trace);
}

TEST(files_that_began_a_day_apart_stay_on_their_own_clocks)
{
    struct trace trace;
    load_two_ranks(&trace, 86400 * SECOND_NS);
    assert_span(trace.extent, 10, 20);
    trace_free(&trace);
}
