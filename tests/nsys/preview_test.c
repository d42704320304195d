/* A rough part from the middle of a run, for the first frame. */
#include <fcntl.h>
#include <unistd.h>

#include "input/load.h"
#include "support/inspect.h"
#include "support/sample.h"

#define PATH "run.sqlite"

/* Launch i is at i µs in a range of its own, and its kernel runs LAG µs later. */
enum { LAUNCHES = 50000, LAG = 700 };

/* `call_row` is SQL that maps i to the rowid of its call. Two threads take turns. */
static void write_run(const char *call_row)
{
    struct fixture fixture;
    fixture_open(&fixture, PATH);
    fixture_sql(
        &fixture,
        "INSERT INTO StringIds VALUES (1, 'gemm'), (2, 'cudaLaunchKernel'), (3, 'trainer');"
        "INSERT INTO ThreadNames VALUES (3, 0, 1 << 24);"
        "INSERT INTO NVTX_EVENTS (start, eventType, text, globalTid, domainId)"
        " VALUES (0, 75, 'model', 1 << 24, 1);"
        "CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS"
        " (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i, i * 1000 AS t FROM n;"
        "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId)"
        " SELECT t, t + 900, 59, 'layer', 1 << 24 | i %% 2, 1 FROM n;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (rowid, start, end, globalTid, correlationId,"
        " nameId) SELECT %s, t + 1, t + 9, 1 << 24 | i %% 2, i, 2 FROM n;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId,"
        " globalPid, demangledName) SELECT t + %d000, t + %d500, 0, 7, i, 1 << 24, 1 FROM n",
        LAUNCHES, call_row, LAG, LAG);
    /* With so many rowids elsewhere, each table's share is small enough to be searched for. */
    fixture_sql(&fixture, "INSERT INTO OSRT_API (rowid, start) VALUES (1, 0), (200000, 0)");
    fixture_close(&fixture);
}

static struct profile *load_preview(const char *path)
{
    struct error error;
    struct load_options options = {.threads = 2, .use_cache = true, .preview = true};
    struct profile *profile = input_load(path, NULL, &options, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    require(profile->facts.is_preview && !profile->wants_caching);
    return profile;
}

static void assert_dense_preview(void)
{
    struct profile *profile = load_preview(PATH);
    struct span stretch = profile->facts.previewed;
    require(inspect_count(profile) >= 30000 && inspect_count(profile) <= 60000);
    require(stretch.start_ns > LAUNCHES * INT64_C(450) &&
            stretch.start_ns < LAUNCHES * INT64_C(550));
    int64_t counts[EVENT_KINDS] = {0};
    for (uint32_t id = 0; id < inspect_count(profile); id++) {
        struct event event = {profile, id};
        counts[event_kind(event)] += span_touches(event_span(event), stretch);
    }
    const enum event_kind kinds[] = {EVENT_KERNEL, EVENT_CALL, EVENT_RANGE};
    for (size_t i = 0; i < LENGTH(kinds); i++)
        require(llabs(counts[kinds[i]] - span_length(stretch) / 1000) <= 1);
    require(profile->facts.rows[EVENT_RANGE] < LAUNCHES);
    require_equal(profile->facts.without_launch, 0);
    struct event gemm = event_named(profile, "gemm");
    assert_path(gemm, "layer");
    ck_assert_str_eq(
        profile_string(profile, event_class_of(event_named(profile, "layer"))->range.domain),
        "model");
    ck_assert_str_eq(profile_string(profile, profile->threads.at[0].name), "trainer");
    profile_free(profile);
}

TEST(a_preview_has_all_of_one_stretch_where_the_calls_lie_thread_by_thread)
{
    write_run("1 + i / 2 + i % 2 * 25001");
    assert_dense_preview();
}

TEST(a_preview_has_all_of_one_stretch_where_the_calls_are_shuffled_close_up)
{
    write_run("i / 4096 * 4096 + i * 1001 % 4096");
    assert_dense_preview();
}

TEST(a_preview_of_a_small_export_has_all_of_it_and_reads_only_the_strings_in_use)
{
    struct trace whole;
    struct error error;
    sample_write(SAMPLE);
    load_or_fail(&whole, SAMPLE, 1);
    change_export(SAMPLE, "CREATE TABLE plain (id INTEGER PRIMARY KEY, value);"
                          "INSERT INTO plain SELECT * FROM StringIds; DROP TABLE StringIds;"
                          "ALTER TABLE plain RENAME TO StringIds; VACUUM;"
                          "INSERT INTO StringIds VALUES (9999, printf('%%.*c', 20000, 'x'))");
    /* The unused string's overflow pages end the file. One of them now points outside it. */
    int descriptor = open(SAMPLE, O_WRONLY | O_CLOEXEC);
    off_t page = query_integer(SAMPLE, "PRAGMA page_size");
    require_equal(pwrite(descriptor, "\x7f", 1, lseek(descriptor, -2 * page, SEEK_END)), 1);
    close(descriptor);
    require(!input_load(SAMPLE, NULL, &(struct load_options){0}, &error));

    struct profile *preview = load_preview(SAMPLE);
    require_equal(preview->facts.previewed.start_ns, SPAN_ALL.start_ns);
    require_equal(inspect_count(preview), inspect_count(whole.profiles.at[0]));
    for (uint32_t id = 0; id < inspect_count(preview); id++)
        require(!strcmp(event_name((struct event){preview, id}),
                        event_name((struct event){whole.profiles.at[0], id})));
    profile_free(preview);
    trace_free(&whole);
}

TEST(a_preview_fails_where_the_page_reader_declines)
{
    struct error error;
    sample_write(SAMPLE);
    change_export(SAMPLE, "ALTER TABLE NVTX_EVENTS ADD COLUMN twice AS (2 * start)");
    require(!input_load(SAMPLE, NULL, &(struct load_options){.preview = true}, &error));
    assert_contains(error.message, "no preview: NVTX_EVENTS has a generated column");
}
