#include "support/fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "input/load.h"
#include "nsys/writer.h"
#include "support/test.h"

#define GPU_COLUMNS \
    "start INTEGER, end INTEGER, deviceId, contextId, streamId, correlationId, globalPid, "

static const char schema[] =
    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
    "CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT UNIQUE);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (" GPU_COLUMNS
    " demangledName, shortName, gridX DEFAULT 64, gridY DEFAULT 2, gridZ DEFAULT 1, blockX DEFAULT "
    "128,"
    " blockY DEFAULT 1, blockZ DEFAULT 1, registersPerThread DEFAULT 32, staticSharedMemory "
    "DEFAULT 0,"
    " dynamicSharedMemory DEFAULT 0, localMemoryPerThread DEFAULT 0, graphNodeId);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (" GPU_COLUMNS
    " bytes, copyKind, srcKind DEFAULT 1, dstKind DEFAULT 2);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET (" GPU_COLUMNS " bytes, value, memKind DEFAULT 2);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (" GPU_COLUMNS " graphId, graphExecId);"
    "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, eventClass DEFAULT 0, "
    "globalTid,"
    " correlationId, nameId, returnValue DEFAULT 0);"
    "CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, eventType, rangeId, category, color, "
    "text, globalTid,"
    " endGlobalTid, textId, domainId, uint64Value, int64Value, doubleValue, uint32Value, "
    "int32Value,"
    " floatValue, jsonTextId, jsonText, binaryData);"
    "CREATE TABLE OSRT_API (start, end, globalTid, nameId);"
    "CREATE TABLE PROFILER_OVERHEAD (start, end, globalTid, nameId);"
    "CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId, size);"
    "CREATE TABLE ThreadNames (nameId, priority, globalTid);"
    "CREATE TABLE PROCESSES (globalPid, pid, name);"
    "CREATE TABLE TARGET_INFO_GPU (id, name, busLocation, cuDevice, totalMemory, smCount);"
    "CREATE TABLE TARGET_INFO_CUDA_DEVICE (gpuId, cudaId, pid);"
    "CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);"
    "CREATE TABLE ANALYSIS_DETAILS (duration, startTime, stopTime);";

void fixture_sql(struct fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = memory_vformat(format, arguments);
    va_end(arguments);
    if (sqlite3_exec(fixture->database, sql, NULL, NULL, NULL) != SQLITE_OK)
        ck_abort_msg("%s: %.500s", sqlite3_errmsg(fixture->database), sql);
    free(sql);
}

void fixture_open(struct fixture *fixture, const char *path)
{
    snprintf(fixture->path, sizeof fixture->path, "%s", path);
    unlink(path);
    ck_assert_int_eq(sqlite3_open(path, &fixture->database), SQLITE_OK);
    fixture_sql(fixture, "%s", schema);
}

void fixture_close(struct fixture *fixture)
{
    fixture_sql(fixture, "COMMIT");
    ck_assert_int_eq(sqlite3_close(fixture->database), SQLITE_OK);
}

void load_or_fail(struct trace *trace, const char *path, int threads)
{
    struct error error;
    struct profile *profile =
        input_load(path, NULL, &(struct load_options){.threads = threads}, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    *trace = (struct trace){0};
    trace_add(trace, profile);
}

void fixture_load(struct fixture *fixture, struct trace *trace)
{
    fixture_close(fixture);
    load_or_fail(trace, fixture->path, 2);
}

static int64_t first_integer(sqlite3 *database, const char *sql, const char *text)
{
    sqlite3_stmt *query = NULL;
    sqlite3_prepare_v2(database, sql, -1, &query, NULL);
    if (text)
        sqlite3_bind_text(query, 1, text, -1, SQLITE_STATIC);
    if (sqlite3_step(query) != SQLITE_ROW)
        ck_abort_msg("%s: %.500s", sqlite3_errmsg(database), sql);
    int64_t value = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return value;
}

int64_t query_integer(const char *path, const char *sql)
{
    sqlite3 *database = NULL;
    ck_assert_int_eq(sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL), SQLITE_OK);
    int64_t value = first_integer(database, sql, NULL);
    sqlite3_close(database);
    return value;
}

int64_t fixture_string(struct fixture *fixture, const char *text)
{
    return first_integer(fixture->database,
                         "INSERT INTO StringIds (value) VALUES (?1) ON CONFLICT DO UPDATE SET "
                         "value = value RETURNING id",
                         text);
}

int64_t fixture_global_tid(int64_t pid, int64_t tid)
{
    return INT64_C(1) << 48 | pid << 24 | tid;
}

static void add_work(struct fixture *fixture, const char *table, const char *columns, int64_t first,
                     int64_t second, const struct fixture_row *row)
{
    fixture_sql(fixture,
                "INSERT INTO CUPTI_ACTIVITY_KIND_%s (start, end, deviceId, contextId, streamId, "
                "correlationId,"
                " globalPid, %s) VALUES (%" PRId64 ", %" PRId64 ", %" PRId64 ", 1, %" PRId64
                ", nullif(%" PRId64 ", 0), %" PRId64 ", %" PRId64 ", %" PRId64 ")",
                table, columns, row->start, row->end, row->device, row->stream ? row->stream : 7,
                row->correlation, fixture_global_tid(row->pid, 0), first, second);
}

static void add_nvtx(struct fixture *fixture, int64_t type, const struct fixture_row *row)
{
    char *name = sqlite3_mprintf("%Q", row->name);
    fixture_sql(fixture,
                "INSERT INTO NVTX_EVENTS (start, end, eventType, text, globalTid, domainId) VALUES "
                "(%" PRId64 ", iif(%" PRId64 " IN (59, 60, 70, 71), %" PRId64 ", NULL), %" PRId64
                ", %s, %" PRId64 ", %" PRId64 ")",
                row->start, type, row->end, type, name, fixture_global_tid(row->pid, row->tid),
                row->domain);
    sqlite3_free(name);
}

void fixture_add(struct fixture *fixture, enum event_kind kind, struct fixture_row row)
{
    row.pid = row.pid ? row.pid : FIXTURE_PID;
    row.tid = row.tid ? row.tid : row.pid;
    int64_t name = kind == EVENT_KERNEL || event_kinds[kind].is_call
                       ? fixture_string(fixture, row.name ? row.name : "unnamed")
                       : 0;
    if (kind == EVENT_KERNEL)
        add_work(fixture, "KERNEL", "demangledName, shortName", name, name, &row);
    else if (kind == EVENT_COPY)
        add_work(fixture, "MEMCPY", "bytes, copyKind", row.bytes,
                 row.type ? row.type : COPY_HOST_TO_DEVICE, &row);
    else if (kind == EVENT_MEMSET)
        add_work(fixture, "MEMSET", "bytes, value", row.bytes, 0, &row);
    else if (kind == EVENT_GRAPH)
        add_work(fixture, "GRAPH_TRACE", "graphId, graphExecId", 1, 1, &row);
    else if (kind == EVENT_CALL)
        fixture_sql(
            fixture,
            "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId)"
            " VALUES (%" PRId64 ", %" PRId64 ", %" PRId64 ", nullif(%" PRId64 ", 0), %" PRId64 ")",
            row.start, row.end, fixture_global_tid(row.pid, row.tid), row.correlation, name);
    else if (event_kinds[kind].is_background)
        fixture_sql(fixture,
                    "INSERT INTO %s VALUES (%" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRId64 "%s)",
                    kind == EVENT_OS    ? "OSRT_API"
                    : kind == EVENT_MPI ? "MPI_COLLECTIVES_EVENTS"
                                        : "PROFILER_OVERHEAD",
                    row.start, row.end, fixture_global_tid(row.pid, row.tid), name,
                    kind == EVENT_MPI ? ", 4096" : "");
    else
        add_nvtx(fixture, row.type ? row.type : kind == EVENT_MARK ? 34 : 59, &row);
}

static int64_t next_correlation(struct fixture *fixture)
{
    return first_integer(
        fixture->database,
        "SELECT coalesce(max(rowid), 0) + 1000000 FROM CUPTI_ACTIVITY_KIND_RUNTIME", NULL);
}

void fixture_launch(struct fixture *fixture, int64_t launch_ns, struct fixture_row row)
{
    if (!row.correlation)
        row.correlation = next_correlation(fixture);
    add_call(fixture, .name = "cudaLaunchKernel_v7000", .start = launch_ns, .end = launch_ns + 1,
             .correlation = row.correlation, .pid = row.pid, .tid = row.tid);
    fixture_add(fixture, EVENT_KERNEL, row);
}

void fixture_stream_call(struct fixture *fixture, enum stream_call_kind kind,
                         struct fixture_row row)
{
    static const char *const names[] = {[STREAM_CALL_RECORD] = "cudaEventRecord_v3020",
                                        [STREAM_CALL_WAIT] = "cudaStreamWaitEvent_v3020",
                                        [STREAM_CALL_SYNC_STREAM] = "cudaStreamSynchronize_v3020",
                                        [STREAM_CALL_SYNC_EVENT] = "cudaEventSynchronize_v3020"};
    const char *table = kind == STREAM_CALL_RECORD ? "CUDA_EVENT" : "SYNCHRONIZATION";
    row.name = row.name ? row.name : names[kind];
    row.pid = row.pid ? row.pid : FIXTURE_PID;
    row.stream = row.stream ? row.stream : 7;
    row.correlation = row.correlation ? row.correlation : next_correlation(fixture);
    if (kind == STREAM_CALL_SYNC_EVENT)
        row.stream = WRITE_NO_ID;
    if (kind == STREAM_CALL_SYNC_STREAM)
        row.event = WRITE_NO_ID;
    fixture_add(fixture, EVENT_CALL, row);
    fixture_sql(fixture,
                "CREATE TABLE IF NOT EXISTS CUPTI_ACTIVITY_KIND_%s (deviceId, contextId, streamId,"
                " correlationId, globalPid, eventId, eventSyncId);"
                "INSERT INTO CUPTI_ACTIVITY_KIND_%s VALUES (%" PRId64 ", 1, %" PRId64 ", %" PRId64
                ", %" PRId64 ", %" PRId64 ", nullif(%" PRId64 ", 0))",
                table, table, row.device, row.stream, row.correlation,
                fixture_global_tid(row.pid, 0), row.event, row.sync_id);
}

void fixture_stream_style(struct fixture *fixture, enum stream_style style, struct fixture_row row)
{
    static const int flags[] = {[STREAM_NON_BLOCKING] = STREAM_FLAG_NON_BLOCKING,
                                [STREAM_BLOCKING] = STREAM_FLAG_BLOCKING,
                                [STREAM_LEGACY] = STREAM_FLAG_NULL};
    fixture_sql(fixture,
                "CREATE TABLE IF NOT EXISTS TARGET_INFO_CUDA_STREAM (streamId, processId, "
                "contextId, flag);"
                "INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (%" PRId64 ", %" PRId64 ", 1, %d)",
                row.stream ? row.stream : 7, row.pid ? row.pid : FIXTURE_PID, flags[style]);
}

void change_export(const char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = memory_vformat(format, arguments);
    va_end(arguments);
    sqlite3 *database = NULL;
    ck_assert_int_eq(sqlite3_open(path, &database), SQLITE_OK);
    ck_assert_msg(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK, "%s",
                  sqlite3_errmsg(database));
    sqlite3_close(database);
    free(sql);
}
