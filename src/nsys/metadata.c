/* The small tables: strings, names, hardware and clocks. */
#include "loader.h"
#include "nsys/demo.h"
#include "writer.h"

static uint32_t add_text(struct loader *loader, const char *text)
{
    return intern(&loader->texts, text, strnlen(text, LONGEST_NAME));
}

uint32_t loader_keep_text(struct loader *loader, uint32_t text)
{
    return text == NONE ? NONE
                        : intern_text(&loader->profile->strings, intern_key(&loader->texts, text));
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

static void take_adapter(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    vec_push(&loader->adapters,
             (struct adapter){database_integer(row, 0, ABSENT), database_integer(row, 1, ABSENT),
                              *database_text(row, 2) != '\0'});
    vec_push(&loader->profile->devices,
             (struct device){keep_column(loader, row, 3), (uint32_t)database_integer(row, 4, 0),
                             database_integer(row, 5, 0)});
}

/* The 2020 schema keeps a GPU's figures in a table of their own. */
static void take_old_figures(void *context, sqlite3_stmt *row)
{
    struct loader *loader = context;
    for (size_t i = 0; i < loader->adapters.count; i++) {
        struct device *device = &loader->profile->devices.at[i];
        if (loader->adapters.at[i].id == database_integer(row, 0, ABSENT) &&
            !device->multiprocessors) {
            device->multiprocessors = (uint32_t)database_integer(row, 1, 0);
            device->memory_bytes = database_integer(row, 2, 0);
        }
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
    else if (!strcmp(name, "EXPORT_PRODUCT_NAME"))
        facts->is_demo = !strcmp(database_text(row, 1), DEMO_PRODUCT_NAME);
}

bool nsys_is_demo(const char *path)
{
    struct loader loader = {.profile = profile_new()};
    struct error ignored;
    bool is_demo = database_open(&loader.database, path, path, &ignored) &&
                   database_each_row(&loader.database, "META_DATA_EXPORT", "name value",
                                     take_setting, &loader, &ignored) &&
                   loader.profile->facts.is_demo;
    database_close(&loader.database);
    intern_free(&loader.texts);
    profile_free(loader.profile);
    return is_demo;
}

bool read_metadata(struct loader *loader, struct error *error)
{
    static const struct {
        const char *table;
        const char *columns;
        void (*take)(void *context, sqlite3_stmt *row);
    } tables[] = {
        {"StringIds", "id! value!", take_string},
        {"ThreadNames", "globalTid nameId", take_thread_name},
        {"PROCESSES", "globalPid name", take_process},
        {"TARGET_INFO_GPU", "id|deviceId cuDevice busLocation name smCount totalMemory",
         take_adapter},
        {"TARGET_INFO_CUDA_GPU", "deviceId numMultiprocessors globalMemorySize", take_old_figures},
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
    return true;
}
