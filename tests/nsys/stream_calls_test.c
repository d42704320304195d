/* Event records, waits and the styles of streams. */
#include <stdio.h>

#include "input/load.h"
#include "nsys/writer.h"
#include "support/inspect.h"
#include "support/program.h"
#include "trace/stream_calls.h"

#define RECORDS "CUPTI_ACTIVITY_KIND_CUDA_EVENT"
#define WAITS "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION"

/* A stream that ran work is described as an idle one is. */
static struct idle_stream stream_at(const struct profile *profile, uint32_t number)
{
    if (number >= profile->streams.count) {
        require(number - profile->streams.count < profile->idle_streams.count);
        return profile->idle_streams.at[number - profile->streams.count];
    }
    const struct stream *stream = &profile->streams.at[number];
    return (struct idle_stream){stream->process, stream->context, stream->id, stream->style};
}

static long long start_of(const struct profile *profile, uint32_t id)
{
    return profile->events.start_ns.at[id];
}

/* "30 wait 8 for 10; ": the call's start, its kind, its stream's id and its record's start. */
static void add_entries(struct buffer *out, const struct profile *profile)
{
    static const char *const kinds[] = {"record", "wait", "stream sync", "event sync"};
    for (uint32_t id = 0; id < inspect_count(profile); id++) {
        const struct stream_call *entry = stream_call_of((struct event){profile, id});
        if (!entry)
            continue;
        buffer_format(out, "%lld %s", start_of(profile, id), kinds[entry->kind]);
        if (entry->stream != NONE)
            buffer_format(out, " %s%u", entry->stream < profile->streams.count ? "" : "idle ",
                          stream_at(profile, entry->stream).id);
        if (entry->record != NONE)
            buffer_format(out, " for %lld", start_of(profile, entry->record));
        buffer_add(out, "; ");
    }
}

static struct profile *load_with(const char *path, struct load_options options)
{
    struct error error;
    options.threads = 3;
    struct profile *profile = input_load(path, NULL, &options, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    return profile;
}

static void assert_entries(const char *path, const char *expected, struct load_options options)
{
    struct profile *profile = load_with(path, options);
    assert_adds(expected, add_entries, profile);
    profile_free(profile);
}

#define WHOLE ((struct load_options){0})

static void write_run(void)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 1, .start = 2, .end = 9);
    add_record(&fixture, .start = 10, .end = 11, .event = 1);
    add_record(&fixture, .start = 20, .end = 21, .event = 1, .stream = 8,
               .name = "cuEventRecordWithFlags_ptsz");
    add_stream_wait(&fixture, .start = 30, .end = 31, .event = 1, .name = "cuStreamWaitEvent_ptsz");
    add_event_sync(&fixture, .start = 40, .end = 41, .event = 2, .name = "cuEventSynchronize");
    add_record(&fixture, .start = 50, .end = 51, .event = 2);
    add_event_sync(&fixture, .start = 60, .end = 61, .event = 2);
    add_stream_sync(&fixture, .start = 70, .end = 71, .stream = 8);
    add_event_sync(&fixture, .start = 80, .end = 81, .event = 2, .name = "cudaEventQuery_v3020");
    add_stream_sync(&fixture, .start = 82, .end = 83, .name = "cudaStreamQuery_v3020");
    add_stream_sync(&fixture, .start = 84, .end = 85, .name = "cudaDeviceSynchronize_v3020");
    add_stream_wait(&fixture, .start = 90, .end = 91, .event = 1, .pid = FIXTURE_PID + 1);
    add_stream_style(&fixture, STREAM_LEGACY, .stream = 7);
    add_stream_style(&fixture, STREAM_BLOCKING, .stream = 8);
    fixture_close(&fixture);
}

#define FIRST_PROCESS                                                                        \
    "10 record 7; 20 record idle 8; 30 wait 7 for 20; 40 event sync; 50 record 7; 60 event " \
    "sync for 50; 70 stream sync idle 8; "
#define RUN FIRST_PROCESS "90 wait idle 7; "

TEST(a_wait_means_the_latest_earlier_record_of_its_event_in_its_process)
{
    write_run();
    assert_entries("run.sqlite", RUN, WHOLE);
    assert_entries("run.sqlite", RUN, (struct load_options){.forces_library = true});
}

TEST(the_cache_holds_the_entries_and_the_styles_of_streams)
{
    write_run();
    run_well("info", "run.sqlite");
    struct profile *profile = load_with("run.sqlite", (struct load_options){.use_cache = true});
    require(profile->mapping != NULL);
    assert_adds(RUN, add_entries, profile);
    require_equal(profile->streams.at[0].style, STREAM_LEGACY);
    require_equal(profile->idle_streams.count, 2);
    require_equal(profile->idle_streams.at[0].style, STREAM_BLOCKING);
    require_equal(profile->idle_streams.at[1].style, STREAM_STYLE_UNKNOWN);
    profile_free(profile);
}

TEST(a_wait_with_a_sync_id_means_only_the_record_that_has_it)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_record(&fixture, .start = 10, .end = 11, .event = 1, .sync_id = 1);
    add_record(&fixture, .start = 20, .end = 21, .event = 1, .sync_id = 2);
    add_event_sync(&fixture, .start = 30, .end = 31, .event = 1, .sync_id = 1);
    add_event_sync(&fixture, .start = 40, .end = 41, .event = 1, .sync_id = 3);
    fixture_close(&fixture);
    assert_entries("run.sqlite",
                   "10 record idle 7; 20 record idle 7; 30 event sync for 10; 40 event sync; ",
                   WHOLE);
}

TEST(a_part_and_a_cut_never_give_a_wait_an_older_record)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 1, .start = 2, .end = 3, .correlation = 1);
    add_record(&fixture, .start = 10, .end = 2000, .event = 1, .correlation = 1000, .tid = 99);
    add_record(&fixture, .start = 20, .end = 21, .event = 1, .correlation = 2000);
    add_stream_sync(&fixture, .start = 30, .end = 31, .correlation = 3000);
    add_launch(&fixture, 1010, .start = 1020, .end = 1030, .correlation = 4000);
    add_stream_wait(&fixture, .start = 1040, .end = 1041, .event = 1, .correlation = 4001);
    add_record(&fixture, .start = 1050, .end = 1051, .event = 1, .correlation = 4002);
    add_event_sync(&fixture, .start = 1060, .end = 1061, .event = 1, .correlation = 4003);
    add_stream_style(&fixture, STREAM_NON_BLOCKING, .stream = 7);
    fixture_close(&fixture);
    assert_entries("run.sqlite",
                   "10 record 7; 1040 wait 7; 1050 record 7; 1060 event sync for 1050; ",
                   (struct load_options){.partial = true, .window = {1000, 3000}});
    run_well("export", "sqlite", "run.sqlite", "--trim", "1us", "3us", "-o", "cut.sqlite");
    struct profile *cut = load_with("cut.sqlite", WHOLE);
    assert_adds("1000 record 7; 1040 wait 7; 1050 record 7; 1060 event sync for 1050; ",
                add_entries, cut);
    require_equal(cut->streams.at[0].style, STREAM_NON_BLOCKING);
    require_equal(query_integer("cut.sqlite", "SELECT count(*) FROM " WAITS), 2);
    profile_free(cut);
}

TEST(a_preview_and_a_load_of_the_work_skip_the_stream_tables)
{
    const struct load_options ways[] = {{.preview = true}, {.work_suffices = true}};
    write_run();
    for (size_t i = 0; i < LENGTH(ways); i++) {
        struct profile *profile = load_with("run.sqlite", ways[i]);
        require_equal(profile->stream_calls.count, 0);
        require_equal(profile->streams.at[0].style, STREAM_STYLE_UNKNOWN);
        profile_free(profile);
    }
}

TEST(stream_tables_that_make_no_sense_never_fail_a_load)
{
    static const char *const cases[][2] = {
        {"INSERT INTO " WAITS " SELECT * FROM " WAITS "; INSERT INTO " RECORDS
         " SELECT * FROM " RECORDS "; ALTER TABLE " WAITS " DROP contextId; ALTER TABLE " RECORDS
         " DROP eventSyncId",
         RUN},
        {"DELETE FROM CUPTI_ACTIVITY_KIND_RUNTIME WHERE start = 90; UPDATE " WAITS
         " SET globalPid = NULL",
         FIRST_PROCESS},
        {"DROP TABLE " RECORDS "; UPDATE " WAITS " SET streamId = 'x', eventId = -1e300;"
         "UPDATE TARGET_INFO_CUDA_STREAM SET flag = 1 << 40",
         "30 wait; 40 event sync; 60 event sync; 70 stream sync; 90 wait; "},
        {"DELETE FROM " WAITS "; UPDATE " RECORDS " SET correlationId = x'00'", ""},
        {"DROP TABLE " WAITS "; CREATE TABLE " WAITS " AS SELECT 1 AS other; UPDATE " RECORDS
         " SET globalPid = 5",
         ""},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_run();
        change_export("run.sqlite", "%s", cases[i][0]);
        assert_entries("run.sqlite", cases[i][1], WHOLE);
        assert_entries("run.sqlite", cases[i][1], (struct load_options){.forces_library = true});
    }
}

TEST(a_damaged_stream_table_is_left_out_with_a_warning)
{
    write_run();
    int64_t offset = query_integer("run.sqlite", "SELECT (rootpage - 1) * page_size FROM "
                                                 "sqlite_master, pragma_page_size "
                                                 "WHERE name = '" WAITS "'");
    FILE *file = fopen("run.sqlite", "r+b");
    ck_assert(file && !fseek(file, offset, SEEK_SET) && fputs("damage", file) >= 0);
    fclose(file);
    struct profile *profile = load_with("run.sqlite", WHOLE);
    assert_adds("10 record 7; 20 record idle 8; 50 record 7; ", add_entries, profile);
    require_equal(profile->warnings.count, 1);
    assert_contains(profile_string(profile, profile->warnings.at[0]), WAITS " is damaged");
    profile_free(profile);
}

TEST(written_records_and_waits_are_read_by_several_threads)
{
    enum { PAIRS = 30000 };
    const int64_t pid = fixture_global_tid(FIXTURE_PID, 0);
    struct error error;
    struct writer *writer = writer_open("run.sqlite", &error);
    int64_t record = writer_string(writer, "cudaEventRecord_v3020");
    int64_t wait = writer_string(writer, "cudaStreamWaitEvent_v3020");
    for (int64_t at = 2; at <= 2 * (int64_t)PAIRS; at += 2) {
        writer_row(writer, WRITE_CALL, NULL, at, at + 1, pid + 1, at, record);
        writer_row(writer, WRITE_RECORD, NULL, 0, 7, at, pid, 1, at);
        writer_row(writer, WRITE_CALL, NULL, at + 1, at + 2, pid + 1, at + 1, wait);
        writer_row(writer, WRITE_WAIT, NULL, at + 1, at + 2, 0, 8, at + 1, pid,
                   SYNC_TYPE_STREAM_WAIT, 1, at);
    }
    writer_row(writer, WRITE_STREAM, NULL, FIXTURE_PID, 8, STREAM_FLAG_NON_BLOCKING);
    ck_assert(writer_close(writer, true, &error));
    struct profile *profile = load_with("run.sqlite", WHOLE);
    require_equal(profile->stream_calls.count, 2 * PAIRS);
    vec_each (entry, &profile->stream_calls) {
        bool is_wait = start_of(profile, entry->call) % 2;
        require_equal(entry->record, is_wait ? entry->call - 1 : NONE);
        require_equal(stream_at(profile, entry->stream).style,
                      is_wait ? STREAM_NON_BLOCKING : STREAM_STYLE_UNKNOWN);
    }
    profile_free(profile);
}

/* The rows of `table` with their calls. */
static void add_joined(struct buffer *sql, const char *name, const char *table)
{
    buffer_format(sql,
                  "CREATE TEMP TABLE %s AS SELECT t.*, c.start AS time, s.value AS call, "
                  "(t.globalPid, t.contextId, t.streamId) IN work AS is_busy FROM %s t JOIN "
                  "CUPTI_ACTIVITY_KIND_RUNTIME c ON c.correlationId = t.correlationId AND "
                  "c.globalTid >> 24 = t.globalPid >> 24 AND c.eventClass != 67 JOIN StringIds s "
                  "ON s.id = c.nameId;",
                  name, table);
}

static int add_line(void *out, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    buffer_format(out, "%s", values[0]);
    return 0;
}

/* What add_entries() should give, in any order. */
static char *entries_by_sql(const char *path, const char *matching_column)
{
    struct buffer sql = {0};
    struct buffer out = {0};
    buffer_add(&sql, "CREATE TEMP TABLE work (globalPid, contextId, streamId);");
    buffer_add(&sql, "CREATE TEMP TABLE no_records AS SELECT * FROM " WAITS " WHERE 0;");
    const char *const tables[] = {"KERNEL", "MEMCPY", "MEMSET", "GRAPH_TRACE"};
    sqlite3 *database = NULL;
    ck_assert_int_eq(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    for (size_t i = 0; i < LENGTH(tables); i++) {
        const char *table = kept(memory_format("CUPTI_ACTIVITY_KIND_%s", tables[i]));
        if (!sqlite3_table_column_metadata(database, NULL, table, NULL, 0, 0, 0, 0, 0))
            buffer_format(
                &sql, "INSERT INTO work SELECT DISTINCT globalPid, contextId, streamId FROM %s;",
                table);
    }
    bool has_records = !sqlite3_table_column_metadata(database, NULL, RECORDS, NULL, 0, 0, 0, 0, 0);
    add_joined(&sql, "records", has_records ? RECORDS : "no_records");
    add_joined(&sql, "waits", WAITS);
    buffer_format(
        &sql,
        "CREATE INDEX temp.by_id ON records (%s, time);"
        "WITH named AS (SELECT time, call, iif(is_busy, ' ', ' idle ') || streamId AS stream, "
        "coalesce(' for ' || (SELECT max(r.time) FROM records r WHERE r.%s = w.%s AND r.globalPid "
        "= w.globalPid AND r.time < w.time), '') AS record FROM waits w) "
        "SELECT time || text || '; ' FROM ("
        "SELECT time, ' record' || iif(is_busy, ' ', ' idle ') || streamId AS text FROM records "
        "UNION ALL SELECT time, ' wait' || stream || record FROM named WHERE call LIKE "
        "'%%StreamWaitEvent%%' "
        "UNION ALL SELECT time, ' stream sync' || stream FROM named WHERE call LIKE "
        "'%%StreamSync%%' "
        "UNION ALL SELECT time, ' event sync' || record FROM named WHERE call LIKE "
        "'%%EventSync%%')",
        matching_column, matching_column, matching_column);
    ck_assert_msg(!sqlite3_exec(database, kept(buffer_take(&sql)), add_line, &out, NULL), "%s",
                  sqlite3_errmsg(database));
    sqlite3_close(database);
    return kept(buffer_take(&out));
}

static struct interner lines_of(char *text)
{
    struct interner lines = {0};
    for (char *end = NULL; (end = strstr(text, "; ")); text = end + strlen("; "))
        intern(&lines, text, (size_t)(end - text));
    return lines;
}

static void check_styles(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->streams.count + profile->idle_streams.count; i++) {
        static const enum stream_style styles[] = {STREAM_STYLE_UNKNOWN, STREAM_BLOCKING,
                                                   STREAM_NON_BLOCKING, STREAM_LEGACY};
        struct idle_stream stream = stream_at(profile, i);
        char *sql = kept(memory_format("SELECT coalesce(max(flag), 0) FROM TARGET_INFO_CUDA_STREAM "
                                       "WHERE (processId, contextId, streamId) = (%u, %u, %u)",
                                       profile->processes.at[stream.process].pid, stream.context,
                                       stream.id));
        require_equal(stream.style, styles[query_integer(profile->path, sql)]);
    }
}

CORPUS_TEST(records_and_waits_are_those_that_sql_finds)
{
    static const char *const files[][2] = {
        {"gb200-graph-pdl", "eventSyncId"}, {"tensorrt-inference", "eventId"},
        {"mamba-decode-graph", "eventId"},  {"memory-usage", "eventId"},
        {"nccl-2gpu-before", "eventId"},    {"a100-schema-2020", "eventId"}};
    for (size_t i = 0; i < LENGTH(files); i++) {
        struct profile *profile = load_with(corpus_path(files[i][0]), WHOLE);
        struct buffer entries = {0};
        add_entries(&entries, profile);
        struct interner found = lines_of(kept(buffer_take(&entries)));
        struct interner expected = lines_of(entries_by_sql(profile->path, files[i][1]));
        require_equal(profile->stream_calls.count, intern_count(&expected));
        for (uint32_t id = 0; id < intern_count(&expected); id++)
            if (intern_find(&found, intern_key(&expected, id), intern_size(&expected, id)) == NONE)
                ck_abort_msg("%s lacks %s", files[i][0], intern_key(&expected, id));
        check_styles(profile);
        intern_free(&found);
        intern_free(&expected);
        profile_free(profile);
    }
}

TEST(a_context_names_its_null_stream)
{
    static const char *const tables[] = {"CONTEXT_INFO AS SELECT 7 AS nullStreamId",
                                         "NULL_STREAM AS SELECT 7 AS streamId"};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        write_run();
        change_export("run.sqlite",
                      "DROP TABLE TARGET_INFO_CUDA_STREAM; CREATE TABLE TARGET_INFO_CUDA_%s, %d AS "
                      "processId, 1 AS contextId",
                      tables[i], FIXTURE_PID);
        struct profile *profile = load_with("run.sqlite", WHOLE);
        require_equal(profile->streams.at[0].style, STREAM_LEGACY);
        profile_free(profile);
    }
}
