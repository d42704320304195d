/*
 * What an export's tables and columns mean. An export describes them in comments in its CREATE
 * statements, which SQLite keeps. Where it is silent, the descriptions here stand in.
 */
#include <ctype.h>
#include <strings.h>

#include "base/text.h"
#include "export_file.h"
#include "stream_tables.h"

#define KERNELS "CUPTI_ACTIVITY_KIND_KERNEL"
#define CALLS "CUPTI_ACTIVITY_KIND_RUNTIME"
#define COPIES "CUPTI_ACTIVITY_KIND_MEMCPY"

/* For exports that do not describe themselves. NULL where there is none. */
static const char *table_description(const char *table)
{
    /* Each is the start of a name. */
    static const char *const descriptions[][2] = {
        {KERNELS, "Each kernel that ran, with its stream and launch configuration."},
        {CALLS, "Each CUDA runtime or driver call, on its thread."},
        {COPIES, "Each copy that a GPU made."},
        {"CUPTI_ACTIVITY_KIND_MEMSET", "Each memset that a GPU made."},
        {WAIT_TABLE, "Waits for a stream, an event or a context. These are not GPU work."},
        {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "CUDA graphs that were traced whole."},
        {"CUPTI_ACTIVITY_KIND_OVERHEAD", "Time in the driver or in CUPTI, such as lazy loading."},
        {RECORD_TABLE, "CUDA events that were recorded."},
        {"NVTX_EVENTS", "NVTX ranges and marks, and the rows that name domains."},
        {"StringIds", "The text of every name that other tables give by number."},
        {"OSRT_API", "Calls into the C library and pthreads."},
        {"PROFILER_OVERHEAD", "What the profiler itself did, by thread."},
        {"ThreadNames", "The names of threads."},
        {"PROCESSES", "The machine's processes."},
        {"TARGET_INFO_GPU_METRICS", "The names of the sampled GPU counters."},
        {"TARGET_INFO_GPU", "The machine's GPUs, used or not."},
        {"TARGET_INFO_CUDA_DEVICE", "Which GPU each process means by each device number."},
        {"TARGET_INFO_SESSION_START_TIME", "The wall clock at time 0."},
        {"TARGET_INFO_SYSTEM_ENV", "The machine. May hold its name and environment variables."},
        {"TARGET_INFO_", "Facts about the machine or its CUDA contexts."},
        {"GPU_METRICS", "Samples of the GPUs' hardware counters."},
        {"CUDA_GPU_MEMORY_USAGE_EVENTS", "Allocations and frees of GPU and pinned memory."},
        {"MPI_", "MPI calls, ranks or communicators."},
        {"ANALYSIS_DETAILS", "How long the capture lasted."},
        {"DIAGNOSTIC_EVENT", "The profiler's own messages and warnings."},
        {"META_DATA_CAPTURE", "The capture's options. May hold the command line and environment."},
        {"META_DATA_EXPORT", "The exporter and its options."},
        {"EXPORT_META_DATA", "The exporter and its options."},
        {"ENUM_", "Names for the numbers in another table's column."},
    };
    for (size_t i = 0; i < LENGTH(descriptions); i++)
        if (text_starts_with(table, descriptions[i][0]))
            return descriptions[i][1];
    return NULL;
}

static const struct known_column {
    const char *name;
    const char *description;
    const char *table; /* that it refers to, or NULL */
    const char *column;
} known_columns[] = {
    {"start", "When it began, in nanoseconds from the start of the capture.", NULL, NULL},
    {"end", "When it ended, on the same clock.", NULL, NULL},
    {"globalTid", "The thread in the low 24 bits, and its process in the next 24.", "ThreadNames",
     "globalTid"},
    {"globalPid", "The process, shifted left by 24 bits.", "PROCESSES", "globalPid"},
    {"correlationId", "Joins GPU work to its launch call, within one process only.", CALLS,
     "correlationId"},
    {"deviceId", "The GPU, as its process numbers it.", "TARGET_INFO_CUDA_DEVICE", "cudaId"},
    {"gpuId", "The GPU, as the machine numbers it.", "TARGET_INFO_GPU", "id"},
    {"contextId", "The CUDA context, within its process.", NULL, NULL},
    {"streamId", "The CUDA stream, within its process.", NULL, NULL},
    {"nameId", "Its name.", "StringIds", "id"},
    {"textId", "Its name, where that is a registered string.", "StringIds", "id"},
    {"text", "Its text.", NULL, NULL},
    {"demangledName", "The kernel's name with its templates and parameters.", "StringIds", "id"},
    {"shortName", "The kernel's name alone.", "StringIds", "id"},
    {"mangledName", "The kernel's symbol.", "StringIds", "id"},
    {"eventType", "For NVTX: 59 push/pop range, 60 start/end range, 34 mark, 75 domain.", NULL,
     NULL},
    {"domainId", "The NVTX domain, within its process; 0 is the default.", NULL, NULL},
    {"bytes", "The size.", NULL, NULL},
    {"copyKind", "1 host to device, 2 device to host, 8 device to device, 10 peer to peer.", NULL,
     NULL},
    {"srcKind", "The source: 0 pageable, 1 pinned, 2 device, 4 managed.", NULL, NULL},
    {"dstKind", "The target: 0 pageable, 1 pinned, 2 device, 4 managed.", NULL, NULL},
    {"returnValue", "What the call returned.", NULL, NULL},
    {"registersPerThread", "The registers that each thread uses.", NULL, NULL},
    {"staticSharedMemory", "Bytes of shared memory that the kernel declares.", NULL, NULL},
    {"dynamicSharedMemory", "Bytes of shared memory that the launch asks for.", NULL, NULL},
    {"gridX", "Blocks along x.", NULL, NULL},
    {"gridY", "Blocks along y.", NULL, NULL},
    {"gridZ", "Blocks along z.", NULL, NULL},
    {"blockX", "A block's threads along x.", NULL, NULL},
    {"blockY", "A block's threads along y.", NULL, NULL},
    {"blockZ", "A block's threads along z.", NULL, NULL},
};

#define TIME_BY_NAME(table, name)                                                             \
    "SELECT s.value AS name, count(*) AS count, sum(e.end - e.start) AS total_ns FROM " table \
    " e JOIN StringIds s ON s.id = e." name " GROUP BY 1 ORDER BY total_ns DESC LIMIT 20"

static const struct schema_example examples[] = {
    {"the kernels that take most time", KERNELS, TIME_BY_NAME(KERNELS, "shortName")},
    {"each stream's kernels", KERNELS,
     "SELECT (globalPid >> 24) & 0xFFFFFF AS pid, deviceId, streamId, count(*) AS kernels, sum(end "
     "- start) AS total_ns FROM " KERNELS " GROUP BY 1, 2, 3 ORDER BY total_ns DESC"},
    {"the longest kernels, with their launch calls", KERNELS,
     "SELECT s.value AS name, k.start, k.end - k.start AS duration_ns, r.start AS launched FROM "
     "(SELECT * FROM " KERNELS " ORDER BY end - start DESC LIMIT 20) k JOIN StringIds s ON s.id = "
     "k.shortName LEFT JOIN " CALLS
     " r ON r.correlationId = k.correlationId AND r.globalTid >> 24 = k.globalPid >> 24"},
    {"the CUDA calls that take most time", CALLS, TIME_BY_NAME(CALLS, "nameId")},
    {"copies by direction and kind of memory", COPIES,
     "SELECT copyKind, srcKind, dstKind, count(*) AS copies, sum(bytes) AS bytes, sum(end - start) "
     "AS total_ns FROM " COPIES " GROUP BY 1, 2, 3"},
    {"the longest NVTX ranges", "NVTX_EVENTS",
     "SELECT coalesce(s.value, e.text) AS name, e.start, e.end - e.start AS duration_ns FROM "
     "NVTX_EVENTS e LEFT JOIN StringIds s "
     "ON s.id = e.textId WHERE e.eventType IN (59, 60) ORDER BY duration_ns DESC LIMIT 20"},
    {"the OS calls that take most time", "OSRT_API", TIME_BY_NAME("OSRT_API", "nameId")},
    {"what the profiler cost", "PROFILER_OVERHEAD", TIME_BY_NAME("PROFILER_OVERHEAD", "nameId")},
    {"the profiler's warnings", "DIAGNOSTIC_EVENT",
     "SELECT severity, text FROM DIAGNOSTIC_EVENT WHERE severity IN (2, 3)"},
    {"the machine's GPUs", "TARGET_INFO_GPU",
     "SELECT name, count(*) AS count FROM TARGET_INFO_GPU GROUP BY name"},
};

/* The comment on the line that starts with `word`; or for "", the first on a line of its own. */
static char *comment_for(const char *create, const char *word)
{
    size_t length = strlen(word);
    for (const char *line = strchr(create, '\n'); line; line = strchr(line + 1, '\n')) {
        const char *start = line + 1 + strspn(line + 1, " \t");
        size_t room = strcspn(start, "\n");
        const char *comment = memmem(start, room, "--", 2);
        bool is_its = length
                          ? !strncmp(start, word, length) && isspace((unsigned char)start[length])
                          : comment == start;
        if (is_its && comment)
            return memory_text_part(comment + 2, (size_t)(start + room - comment) - 2);
        if (!length && room)
            break;
    }
    return NULL;
}

static char *description_or(const char *own, const char *otherwise)
{
    char *trimmed = text_trimmed(own ? own : "");
    if (!*trimmed)
        memory_replace_text(&trimmed, otherwise);
    return trimmed;
}

/* "REFERENCES StringIds(id) -- Kernel function name". Returns what follows the reference. */
static const char *read_reference(struct schema_column *column, const char *comment)
{
    const char *word = comment ? strstr(comment, "REFERENCES ") : NULL;
    const char *table = word ? word + strlen("REFERENCES ") : NULL;
    const char *open = table ? strchr(table, '(') : NULL;
    const char *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return comment;
    column->table = memory_text_part(table, (size_t)(open - table));
    column->column = memory_text_part(open + 1, (size_t)(close - open) - 1);
    const char *rest = strstr(close, "--");
    return rest ? rest + 2 : word == text_skip_spaces(comment) ? NULL : comment;
}

static void add_column(struct schema_table *table, const struct database *database,
                       const char *create, const char *name, const char *type)
{
    struct known_column known = {0};
    for (size_t i = 0; i < LENGTH(known_columns); i++)
        if (!strcasecmp(known_columns[i].name, name))
            known = known_columns[i];
    struct schema_column column = {.name = memory_text(name), .type = memory_text(type)};
    char *comment = comment_for(create, name);
    column.description = description_or(read_reference(&column, comment), known.description);
    free(comment);
    if (!column.table && known.table && strcasecmp(known.table, table->name) != 0) {
        column.table = memory_text(known.table);
        column.column = memory_text(known.column);
    }
    if (column.table && !database_has_column(database, column.table, column.column)) {
        memory_replace_text(&column.table, NULL);
        memory_replace_text(&column.column, NULL);
    }
    vec_push(&table->columns, column);
}

static void add_table(struct schema *schema, struct database *database, const char *name,
                      const char *create)
{
    char *comment = comment_for(create, "");
    struct schema_table table = {.name = memory_text(name),
                                 .description = description_or(comment, table_description(name)),
                                 .rows = -1};
    sqlite3_stmt *columns =
        database_query(database, "SELECT name, type FROM pragma_table_info(%Q)", name);
    while (database_step(database, columns))
        add_column(&table, database, create, database_text(columns, 0), database_text(columns, 1));
    vec_push(&schema->tables, table);
    free(comment);
}

bool schema_read(struct schema *schema, struct export_file *file, bool count_rows,
                 struct error *error)
{
    struct database *database = &file->database;
    *schema = (struct schema){0};
    sqlite3_stmt *query = database_query(
        database, "SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
                  "ORDER BY name COLLATE NOCASE");
    while (database_step(database, query))
        add_table(schema, database, database_text(query, 0), database_text(query, 1));
    for (size_t i = 0; count_rows && i < schema->tables.count; i++)
        schema->tables.at[i].rows = database_count_rows(database, schema->tables.at[i].name);
    bool read = database_check(database, error);
    for (size_t i = 0; read && i < LENGTH(examples); i++) {
        if (sqlite3_prepare_v2(database->connection, examples[i].sql, -1, &query, NULL) ==
            SQLITE_OK)
            vec_push(&schema->examples, examples[i]);
        sqlite3_finalize(query);
    }
    read = read && (!progress_cancelled(database->progress) || error_cancelled(error));
    if (!read)
        schema_free(schema);
    return read;
}

void schema_free(struct schema *schema)
{
    vec_each (table, &schema->tables) {
        vec_each (column, &table->columns) {
            free(column->name);
            free(column->type);
            free(column->description);
            free(column->table);
            free(column->column);
        }
        vec_free(&table->columns);
        free(table->name);
        free(table->description);
    }
    vec_free(&schema->tables);
    vec_free(&schema->examples);
}
