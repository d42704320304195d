#include "nsys/writer.h"

#include "base/intern.h"
#include "export_draft.h"
#include "stream_tables.h"

struct writer {
    struct export_draft draft;
    sqlite3_stmt *inserts[WRITTEN_TABLES];
    struct interner strings;
};

#define GPU_SCHEMA                                                                    \
    "start INTEGER NOT NULL, end INTEGER NOT NULL, deviceId INTEGER NOT NULL, "       \
    "contextId INTEGER NOT NULL, greenContextId INTEGER, streamId INTEGER NOT NULL, " \
    "correlationId INTEGER, globalPid INTEGER, "
#define GPU_VALUES "?1, ?2, ?3, 1, NULL, ?4, ?5, ?6, "

static const struct {
    const char *name;
    const char *schema;
    const char *values;
} tables[WRITTEN_TABLES] = {
    [WRITE_STRING] = {"StringIds", "id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL",
                      "?1, ?2"},
    [WRITE_NVTX] =
        {"NVTX_EVENTS",
         "start INTEGER NOT NULL, end INTEGER, eventType INTEGER NOT NULL, "
         "rangeId INTEGER, category INTEGER, color INTEGER, text TEXT, globalTid INTEGER, "
         "endGlobalTid INTEGER, textId INTEGER, domainId INTEGER, uint64Value INTEGER, "
         "int64Value INTEGER, doubleValue REAL, uint32Value INTEGER, int32Value INTEGER, "
         "floatValue REAL, jsonTextId INTEGER, jsonText TEXT, binaryData TEXT",
         "?1, ?2, ?3, NULL, NULL, NULL, ?6, ?4, NULL, NULL, ?5, NULL, NULL, NULL, NULL, "
         "NULL, NULL, NULL, ?7, NULL"},
    [WRITE_CALL] = {"CUPTI_ACTIVITY_KIND_RUNTIME",
                    "start INTEGER NOT NULL, end INTEGER NOT NULL, eventClass INTEGER NOT NULL, "
                    "globalTid INTEGER, correlationId INTEGER, nameId INTEGER NOT NULL, "
                    "returnValue INTEGER NOT NULL, callchainId INTEGER",
                    "?1, ?2, 0, ?3, ?4, ?5, 0, NULL"},
    [WRITE_KERNEL] = {"CUPTI_ACTIVITY_KIND_KERNEL",
                      GPU_SCHEMA "demangledName INTEGER NOT NULL, shortName INTEGER NOT NULL, "
                                 "mangledName INTEGER, registersPerThread INTEGER NOT NULL, "
                                 "gridX INTEGER NOT NULL, gridY INTEGER NOT NULL, "
                                 "gridZ INTEGER NOT NULL, blockX INTEGER NOT NULL, "
                                 "blockY INTEGER NOT NULL, blockZ INTEGER NOT NULL, "
                                 "staticSharedMemory INTEGER NOT NULL, "
                                 "dynamicSharedMemory INTEGER NOT NULL, "
                                 "localMemoryPerThread INTEGER NOT NULL, graphNodeId INTEGER",
                      GPU_VALUES "?7, ?8, NULL, ?12, ?9, ?10, 1, ?11, 1, 1, 0, ?13, 0, NULL"},
    [WRITE_COPY] = {"CUPTI_ACTIVITY_KIND_MEMCPY",
                    GPU_SCHEMA
                    "bytes INTEGER NOT NULL, copyKind INTEGER NOT NULL, srcKind INTEGER, "
                    "dstKind INTEGER, srcDeviceId INTEGER, dstDeviceId INTEGER, "
                    "graphNodeId INTEGER",
                    GPU_VALUES "?7, ?8, ?9, ?10, NULL, NULL, NULL"},
    [WRITE_MEMSET] = {"CUPTI_ACTIVITY_KIND_MEMSET",
                      GPU_SCHEMA "value INTEGER NOT NULL, bytes INTEGER NOT NULL, "
                                 "graphNodeId INTEGER, memKind INTEGER",
                      GPU_VALUES "0, ?7, NULL, 2"},
    [WRITE_RECORD] = {RECORD_TABLE,
                      "deviceId INTEGER NOT NULL, contextId INTEGER NOT NULL, "
                      "streamId INTEGER NOT NULL, correlationId INTEGER, globalPid INTEGER, "
                      "eventId INTEGER NOT NULL, eventSyncId INTEGER",
                      "?1, 1, ?2, ?3, ?4, ?5, ?6"},
    [WRITE_WAIT] = {WAIT_TABLE,
                    GPU_SCHEMA "syncType INTEGER NOT NULL, eventId INTEGER NOT NULL, "
                               "eventSyncId INTEGER",
                    GPU_VALUES "?7, ?8, ?9"},
    [WRITE_STREAM] =
        {"TARGET_INFO_CUDA_STREAM",
         "streamId INTEGER NOT NULL, processId INTEGER NOT NULL, "
         "contextId INTEGER NOT NULL, priority INTEGER NOT NULL, flag INTEGER NOT NULL",
         "?2, ?1, 1, 0, ?3"},
    [WRITE_THREAD] = {"ThreadNames", "nameId INTEGER NOT NULL, priority INTEGER, globalTid INTEGER",
                      "?2, 20, ?1"},
    [WRITE_PROCESS] = {"PROCESSES", "globalPid INTEGER, pid INTEGER, name TEXT", "?1, ?2, ?3"},
    [WRITE_GPU] = {"TARGET_INFO_GPU",
                   "id INTEGER NOT NULL, name TEXT, busLocation TEXT, cuDevice INTEGER, "
                   "totalMemory INTEGER, smCount INTEGER, computeMajor INTEGER, computeMinor "
                   "INTEGER, maxWarpsPerSm INTEGER, maxBlocksPerSm INTEGER, maxRegistersPerSm "
                   "INTEGER, maxShmemPerSm INTEGER",
                   "?1, ?2, printf('0000:%02x:00.0', ?1 + 1), ?1, 80000000000, 132, 9, 0, 64, 32, "
                   "65536, 233472"},
    [WRITE_CUDA_DEVICE] = {"TARGET_INFO_CUDA_DEVICE",
                           "gpuId INTEGER, cudaId INTEGER NOT NULL, pid INTEGER NOT NULL",
                           "?3, ?2, ?1"},
    [WRITE_CAPTURE] = {"ANALYSIS_DETAILS",
                       "globalVid INTEGER NOT NULL, duration INTEGER NOT NULL, "
                       "startTime INTEGER NOT NULL, stopTime INTEGER NOT NULL",
                       "1 << 48, ?1, 0, ?1"},
    [WRITE_START_TIME] = {"TARGET_INFO_SESSION_START_TIME",
                          "utcEpochNs INTEGER, utcTime TEXT, localTime TEXT", "?1, NULL, NULL"},
    [WRITE_SYSTEM] = {"TARGET_INFO_SYSTEM_ENV", "name TEXT NOT NULL, value TEXT", "?1, ?2"},
    [WRITE_METADATA] = {"META_DATA_EXPORT", "name TEXT NOT NULL, value TEXT", "?1, ?2"},
};

struct writer *writer_open(const char *path, struct error *error)
{
    struct writer *writer = memory_zeroed(1, sizeof *writer);
    if (!export_draft_open(&writer->draft, path, 0666, error)) {
        free(writer);
        return NULL;
    }
    struct database *database = &writer->draft.database;
    for (size_t i = 0; i < WRITTEN_TABLES; i++) {
        database_run(database, "CREATE TABLE %s (%s)", tables[i].name, tables[i].schema);
        writer->inserts[i] = database_query(database, "INSERT INTO %s VALUES (%s)", tables[i].name,
                                            tables[i].values);
    }
    return writer;
}

void writer_add(struct writer *writer, enum written_table table, const int64_t *numbers,
                size_t count, const char *text, const char *second_text)
{
    sqlite3_stmt *insert = writer->inserts[table];
    struct database *database = &writer->draft.database;
    if (database->outcome != SQLITE_OK)
        return;
    int at = 1;
    for (size_t i = 0; i < count; i++, at++)
        database_note(database, numbers[i] == WRITE_NULL
                                    ? sqlite3_bind_null(insert, at)
                                    : sqlite3_bind_int64(insert, at, numbers[i]));
    if (text)
        database_note(database, sqlite3_bind_text(insert, at++, text, -1, SQLITE_STATIC));
    if (at <= sqlite3_bind_parameter_count(insert))
        database_note(database, sqlite3_bind_text(insert, at, second_text, -1, SQLITE_STATIC));
    database_note(database, sqlite3_step(insert));
    sqlite3_reset(insert);
}

int64_t writer_string(struct writer *writer, const char *text)
{
    uint32_t known = intern_count(&writer->strings);
    uint32_t id = intern_text(&writer->strings, text);
    if (id == known)
        writer_row(writer, WRITE_STRING, text, id);
    return id;
}

bool writer_close(struct writer *writer, bool keep, struct error *error)
{
    for (size_t i = 0; i < WRITTEN_TABLES; i++)
        sqlite3_finalize(writer->inserts[i]);
    intern_free(&writer->strings);
    bool is_kept = export_draft_close(&writer->draft, keep, error);
    free(writer);
    return is_kept;
}
