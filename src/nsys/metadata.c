/* The small tables: strings, names, hardware and clocks. */
#include <ctype.h>
#include <xxhash.h>

#include "export_file.h"
#include "loader.h"
#include "nsys/writer.h"
#include "operations.h"

static uint32_t add_text(struct loader *loader, const char *text)
{
    return intern(&loader->texts, text, strnlen(text, LONGEST_NAME));
}

uint32_t loader_keep_text(struct loader *loader, uint32_t text)
{
    return text == NONE ? NONE : builder_string(loader->builder, intern_key(&loader->texts, text));
}

static uint32_t keep_column(struct loader *loader, sqlite3_stmt *row, int column)
{
    return loader_keep_text(loader, add_text(loader, database_text(row, column)));
}

static struct lookup_key key_of(sqlite3_stmt *row, int column)
{
    return (struct lookup_key){{database_integer(row, column, ABSENT)}};
}

static void take_string(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    if (sqlite3_column_type(row, 0) != SQLITE_NULL && sqlite3_column_type(row, 1) != SQLITE_NULL)
        lookup_put(&loader->text_of_id, key_of(row, 0), add_text(loader, database_text(row, 1)));
}

static void take_thread_name(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    uint32_t name = lookup_get(&loader->text_of_id, key_of(row, 1));
    /* A program's main thread can be recorded under the name that it had before its exec. */
    if (name != NONE && strcmp(intern_key(&loader->texts, name), "nsys-launcher") != 0)
        lookup_put(&loader->thread_names, key_of(row, 0), name);
}

static void take_process(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    lookup_put(&loader->process_names,
               (struct lookup_key){{process_key(database_integer(row, 0, ABSENT))}},
               add_text(loader, database_text(row, 1)));
}

/* The row goes on with the columns of struct device, from `first`. */
static void read_figures(struct device *device, sqlite3_stmt *row, int first)
{
    uint32_t *const limits[] = {&device->major, &device->most.warps, &device->most.blocks,
                                &device->most.registers, &device->most.shared_bytes};
    device->multiprocessors = (uint32_t)database_integer(row, first, 0);
    device->memory_bytes = database_integer(row, first + 1, 0);
    for (int i = 0; i < (int)LENGTH(limits); i++)
        *limits[i] = (uint32_t)database_integer(row, first + 2 + i, 0);
}

static void take_adapter(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    vec_push(&loader->adapters,
             (struct adapter){database_integer(row, 0, ABSENT), database_integer(row, 1, ABSENT),
                              *database_text(row, 2) != '\0'});
    vec_push(&loader->profile->devices, (struct device){.name = keep_column(loader, row, 3)});
    read_figures(vec_last(&loader->profile->devices), row, 4);
}

/* The 2020 schema keeps a GPU's figures in a table of their own. */
static void take_old_figures(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    for (size_t i = 0; i < loader->adapters.count; i++) {
        struct device *device = &loader->profile->devices.at[i];
        if (loader->adapters.at[i].id == database_integer(row, 0, ABSENT) &&
            !device->multiprocessors)
            read_figures(device, row, 1);
    }
}

static void take_cuda_device(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    lookup_put(
        &loader->machine_ids,
        (struct lookup_key){{database_integer(row, 0, ABSENT), database_integer(row, 1, ABSENT)}},
        (uint32_t)database_integer(row, 2, NONE));
}

static void take_payload_entry(void *context, sqlite3_stmt *row)
{
    enum { TYPE_UINT64 = 18, TYPE_SIZE = 22, MOST_LAYOUTS = 256 };
    vec_message_layouts *layouts = &((struct loader *)context)->references.layouts;
    int64_t type = database_integer(row, 3, 0);
    struct message_layout layout = {database_integer(row, 0, 0), database_integer(row, 1, 0),
                                    database_integer(row, 4, 0)};
    bool is_wanted = !strcmp(database_text(row, 2), MESSAGE_SIZE_ENTRY) && layout.offset >= 0 &&
                     (type == TYPE_SIZE || type == TYPE_UINT64) && layouts->count < MOST_LAYOUTS;
    /* Each process registers them anew. */
    vec_each (known, layouts)
        is_wanted = is_wanted && (known->domain != layout.domain || known->schema != layout.schema);
    if (is_wanted)
        vec_push(layouts, layout);
}

static int64_t time_in(sqlite3_stmt *row, int column)
{
    int64_t time_ns = database_integer(row, column, 0);
    return time_ns < 0 || time_ns > TIME_LIMIT_NS ? 0 : time_ns;
}

static void take_capture(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    loader->profile->facts.capture_ns = loader->capture.duration_ns = time_in(row, 0);
    loader->capture.start_ns = time_in(row, 1);
    loader->capture.stop_ns = time_in(row, 2);
}

static void take_start_time(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    loader->profile->facts.start_utc_ns = time_in(row, 0);
}

static void take_product(void *context, sqlite3_stmt *row)
{
    bool *is_demo = context;
    if (!strcmp(database_text(row, 0), "EXPORT_PRODUCT_NAME"))
        *is_demo = !strcmp(database_text(row, 1), DEMO_PRODUCT_NAME);
}

/* These tables also hold the environment and the command line. Only the named values are kept. */
static void take_setting(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    struct profile_facts *facts = &loader->profile->facts;
    const char *name = database_text(row, 0);
    if (!strcmp(name, "EXPORT_PRODUCT_VERSION"))
        facts->exporter = keep_column(loader, row, 1);
    else if (!strcmp(name, "EXPORT_SCHEMA_VERSION"))
        facts->schema = keep_column(loader, row, 1);
    else
        take_product(&facts->is_demo, row);
}

/* NAME=3 or NAME="3", up to the end or a semicolon. */
static void read_variable(const char *text, const char *name, uint32_t *value, uint32_t added)
{
    size_t length = strlen(name);
    if (strncmp(text, name, length) != 0 || text[length] != '=' || *value)
        return;
    const char *digits = text + length + 1 + (text[length + 1] == '"');
    char *end = NULL;
    unsigned long number = strtoul(digits, &end, 10);
    if (isdigit((unsigned char)*digits) && strchr("\";", *end) && number < MOST_RANKS)
        *value = (uint32_t)number + added;
}

/* Of the environment, only a launcher's numbers are kept; and of the host's name, only a hash. */
static void take_environment(void *context, sqlite3_stmt *row)
{
    struct launched *launched = context;
    const char *name = database_text(row, 0);
    const char *text = database_text(row, 1);
    bool is_list = !strcmp(name, "DeviceEnvironment");
    if (!strcmp(name, "Hostname") && *text)
        launched->host = XXH3_64bits(text, strlen(text)) | 1;
    if (!is_list && strcmp(name, "PROCESS_0:ENVIRONMENT_VARIABLE") != 0)
        return;
    for (; text; text = is_list && strchr(text, ';') ? strchr(text, ';') + 1 : NULL) {
        for (size_t i = 0; i < LAUNCHERS; i++) {
            read_variable(text, launchers[i].rank, &launched->ranks[i], 1);
            read_variable(text, launchers[i].size, &launched->sizes[i], 0);
        }
    }
}

static bool read_launched(const struct database *database, struct launched *launched,
                          struct error *error)
{
    *launched = (struct launched){0};
    return database_each_row(database, "META_DATA_CAPTURE", "name value", take_environment,
                             launched, error) &&
           database_each_row(database, "TARGET_INFO_SYSTEM_ENV", "name value", take_environment,
                             launched, error);
}

bool export_read_launched(struct export_file *file, struct launched *launched, struct error *error)
{
    return read_launched(&file->database, launched, error);
}

bool nsys_is_demo(const char *path)
{
    struct database database;
    struct error ignored;
    bool is_demo = false;
    if (database_open(&database, path, path, &ignored))
        database_each_row(&database, "META_DATA_EXPORT", "name value", take_product, &is_demo,
                          &ignored);
    database_close(&database);
    return is_demo;
}

bool read_metadata(struct loader *loader, struct error *error)
{
    static const struct {
        const char *table;
        const char *columns;
        row_taker *take;
    } tables[] = {
        {"StringIds", "id! value!", take_string},
        {"ThreadNames", "globalTid nameId", take_thread_name},
        {"PROCESSES", "globalPid name", take_process},
        {"TARGET_INFO_GPU",
         "id|deviceId cuDevice busLocation name smCount totalMemory computeMajor maxWarpsPerSm "
         "maxBlocksPerSm maxRegistersPerSm maxShmemPerSm",
         take_adapter},
        {"TARGET_INFO_CUDA_GPU",
         "deviceId numMultiprocessors globalMemorySize computeCapabilityMajor "
         "maxWarpsPerMultiprocessor maxBlocksPerMultiprocessor maxRegistersPerMultiprocessor "
         "maxSharedMemoryPerMultiprocessor",
         take_old_figures},
        {"NVTX_PAYLOAD_SCHEMA_ENTRIES", "domainId schemaId name type offset", take_payload_entry},
        {"TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", take_cuda_device},
        {"ANALYSIS_DETAILS", "duration startTime stopTime", take_capture},
        {"TARGET_INFO_SESSION_START_TIME", "utcEpochNs", take_start_time},
        {"META_DATA_EXPORT", "name value", take_setting},
        {"EXPORT_META_DATA", "name value", take_setting},
    };
    for (size_t i = 0; i < LENGTH(tables); i++)
        if (!database_each_row(&loader->database, tables[i].table, tables[i].columns,
                               tables[i].take, loader, error))
            return false;
    return read_launched(&loader->database, &loader->profile->facts.launched, error);
}
