/* Exports whose tables, columns or rows are not as expected. */
#include "input/load.h"
#include "support/inspect.h"

static void open_with_one_of_each(struct fixture *fixture)
{
    fixture_open(fixture, "run.sqlite");
    add_range(fixture, .name = "step", .start = 0, .end = 100);
    add_launch(fixture, 10, .name = "gemm", .start = 20, .end = 30);
    add_copy(fixture, .start = 30, .end = 40);
    add_memset(fixture, .start = 40, .end = 50);
    add_graph(fixture, .start = 50, .end = 60);
}

static struct error refusal_of(struct fixture *fixture)
{
    struct error error = {0};
    fixture_close(fixture);
    ck_assert_ptr_null(
        input_load(fixture->path, NULL, &(struct load_options){.threads = 1}, &error));
    require_equal(error.kind, ERROR_FAILED);
    return error;
}

TEST(any_table_may_be_missing_or_empty)
{
    static const struct {
        const char *table;
        uint32_t events;
    } cases[] = {
        {"CUPTI_ACTIVITY_KIND_KERNEL", 5},
        {"CUPTI_ACTIVITY_KIND_MEMCPY", 5},
        {"CUPTI_ACTIVITY_KIND_MEMSET", 5},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", 5},
        {"CUPTI_ACTIVITY_KIND_RUNTIME", 5},
        {"NVTX_EVENTS", 5},
        {"StringIds", 6},
        {"ThreadNames", 6},
        {"PROCESSES", 6},
        {"TARGET_INFO_GPU", 6},
        {"TARGET_INFO_CUDA_DEVICE", 6},
        {"TARGET_INFO_SESSION_START_TIME", 6},
        {"ANALYSIS_DETAILS", 6},
    };
    for (size_t i = 0; i < 2 * LENGTH(cases); i++) {
        struct fixture fixture;
        struct trace trace;
        open_with_one_of_each(&fixture);
        fixture_sql(&fixture, "%s %s", i % 2 ? "DROP TABLE" : "DELETE FROM", cases[i / 2].table);
        require_equal(inspect_count(inspect_load(&fixture, &trace)), cases[i / 2].events);
        trace_free(&trace);
    }
}

TEST(columns_are_picked_by_name_and_unknown_ones_ignored)
{
    struct fixture fixture;
    struct trace trace;
    open_with_one_of_each(&fixture);
    fixture_sql(&fixture, "CREATE TABLE other_tool AS SELECT 9 AS extra, gridY, demangledName,"
                          " globalPid, end, streamId, gridX, correlationId, start, deviceId"
                          " FROM CUPTI_ACTIVITY_KIND_KERNEL;"
                          "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;"
                          "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT * FROM other_tool;"
                          "CREATE INDEX by_end ON CUPTI_ACTIVITY_KIND_KERNEL (end)");
    struct event gemm = event_named(inspect_load(&fixture, &trace), "gemm");
    assert_span(event_span(gemm), 20, 30);
    assert_path(gemm, "step");
    require_equal(event_class_of(gemm)->kernel.grid[0], 64);
    require_equal(event_class_of(gemm)->kernel.grid[1], 2);
    require_equal(event_class_of(gemm)->kernel.grid[2], NONE);
    trace_free(&trace);
}

TEST(table_without_a_needed_column_is_refused_by_name)
{
    struct fixture fixture;
    open_with_one_of_each(&fixture);
    fixture_sql(&fixture, "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL DROP COLUMN streamId");
    struct error error = refusal_of(&fixture);
    assert_contains(error.message, "CUPTI_ACTIVITY_KIND_KERNEL has no column 'streamId'");
}

TEST(table_without_rowids_is_read_whole)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    fixture_sql(&fixture, "DROP TABLE NVTX_EVENTS;"
                          "CREATE TABLE NVTX_EVENTS (start PRIMARY KEY, end, eventType, text,"
                          " globalTid, domainId) WITHOUT ROWID");
    add_range(&fixture, .name = "step", .start = 3, .end = 8);
    struct event step = event_named(inspect_load(&fixture, &trace), "step");
    assert_span(event_span(step), 3, 8);
    trace_free(&trace);
}

TEST(view_in_place_of_a_table_is_not_run)
{
    struct fixture fixture;
    struct trace trace;
    open_with_one_of_each(&fixture);
    fixture_sql(&fixture, "ALTER TABLE NVTX_EVENTS RENAME TO stored;"
                          "CREATE VIEW NVTX_EVENTS AS SELECT * FROM stored");
    const struct profile *profile = inspect_load(&fixture, &trace);
    require_equal(profile->facts.rows[EVENT_RANGE], 0);
    require_equal(profile->facts.rows[EVENT_KERNEL], 1);
    trace_free(&trace);
}

TEST(metadata_table_has_two_names)
{
    static const char *const tables[] = {"META_DATA_EXPORT", "EXPORT_META_DATA"};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        struct fixture fixture;
        struct trace trace;
        fixture_open(&fixture, "run.sqlite");
        fixture_sql(&fixture,
                    "CREATE TABLE %s AS SELECT 'EXPORT_SCHEMA_VERSION' AS name, '2.9.1' AS value",
                    tables[i]);
        const struct profile *profile = inspect_load(&fixture, &trace);
        ck_assert_str_eq(profile_string(profile, profile->facts.schema), "2.9.1");
        trace_free(&trace);
    }
}

TEST(strings_that_no_event_uses_do_not_reach_the_profile)
{
    struct fixture fixture;
    struct trace trace;
    open_with_one_of_each(&fixture);
    fixture_string(&fixture, "private output");
    fixture_sql(&fixture, "INSERT INTO PROCESSES VALUES (%lld, 7, 'private process')",
                (long long)fixture_global_tid(7, 0));
    const struct profile *profile = inspect_load(&fixture, &trace);
    require(intern_count(&profile->strings) > 0);
    for (uint32_t id = 0; id < intern_count(&profile->strings); id++)
        assert_lacks(profile_string(profile, id), "private");
    trace_free(&trace);
}

TEST(export_with_no_events_opens_and_says_so)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    require_equal(inspect_count(inspect_load(&fixture, &trace)), 0);
    require(!span_exists(trace.extent) && !span_exists(trace.captured));
    assert_adds("no events: record them with nsys profile -t cuda,nvtx\n", inspect_add_notes,
                &trace);
    assert_adds("", inspect_add_range_tree, &trace);
    trace_free(&trace);
}

TEST(rows_that_make_no_sense_are_counted_and_reported)
{
    static const struct {
        const char *change;
        const char *note;
        enum oddity oddity;
        uint32_t events;
    } cases[] = {
        {"KERNEL SET start = NULL", "1 row left out for a start", ODD_NO_TIME, 5},
        {"MEMCPY SET end = 'soon'", "1 row left out for a start", ODD_NO_TIME, 5},
        {"MEMSET SET end = 9223372036854775807", "1 row left out for a start", ODD_NO_TIME, 5},
        {"RUNTIME SET end = start - 1", "1 row left out for an end before", ODD_BACKWARDS, 5},
        {"KERNEL SET demangledName = 999", "1 row with a name", ODD_MISSING_STRING, 6},
        {"RUNTIME SET globalTid = NULL", "1 row with no thread", ODD_NO_THREAD, 6},
        {"KERNEL SET streamId = NULL", "1 row left out for a missing device", ODD_NO_STREAM, 5},
        {"KERNEL SET correlationId = correlationId + (1 << 32)", "1 row not linked",
         ODD_CORRELATION, 6},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct fixture fixture;
        struct trace trace;
        struct buffer notes = {0};
        open_with_one_of_each(&fixture);
        fixture_sql(&fixture, "UPDATE CUPTI_ACTIVITY_KIND_%s", cases[i].change);
        const struct profile *profile = inspect_load(&fixture, &trace);
        for (enum oddity oddity = ODD_NO_TIME; oddity < ODDITIES; oddity++)
            require_equal(profile->facts.odd[oddity], oddity == cases[i].oddity);
        require_equal(inspect_count(profile), cases[i].events);
        inspect_add_notes(&notes, &trace);
        assert_contains(buffer_text(&notes), cases[i].note);
        buffer_free(&notes);
        trace_free(&trace);
    }
}

TEST(path_may_hold_the_characters_of_a_uri)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "a b?mode=rw#%41 é.sqlite");
    add_kernel(&fixture, .start = 1, .end = 2);
    require_equal(inspect_count(inspect_load(&fixture, &trace)), 1);
    trace_free(&trace);
}
