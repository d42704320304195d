/* The small tables: strings, names, hardware and clocks. */
#include <ctype.h>
#include <xxhash.h>

#include "loader.h"
#include "nsys/writer.h"
#include "operations.h"

static uint32_t add_text(struct loader *loader, const char *text)
{
    return intern(&loader->texts, text, strnlen(text, LONGEST_NAME));
}

static char *fetch_string(struct loader *loader, int64_t id)
{
    sqlite3_stmt *query = loader->string_query;
    char *text = NULL;
    sqlite3_bind_int64(query, 1, id);
    int outcome = sqlite3_step(query);
    if (outcome != SQLITE_ROW)
        database_note(&loader->database, outcome);
    else if (sqlite3_column_type(query, 0) != SQLITE_NULL)
        text = memory_text_part(database_text(query, 0), LONGEST_NAME);
    sqlite3_reset(query);
    return text;
}

const char *loader_string(struct loader *loader, int64_t id)
{
    if (loader->string_query)
        return *map_at(&loader->fetched, &id, sizeof id, fetch_string(loader, id));
    uint32_t text = lookup_get(&loader->text_of_id, KEY(id));
    return text == NONE ? NULL : intern_key(&loader->texts, text);
}

uint32_t loader_name(struct loader *loader, struct lookup_key key)
{
    uint32_t text = lookup_get(&loader->names, key);
    return text == NONE ? NONE : builder_string(loader->builder, intern_key(&loader->texts, text));
}

static uint32_t keep_column(struct loader *loader, sqlite3_stmt *row, int column)
{
    const char *text = database_text(row, column);
    return intern(&loader->profile->strings, text, strnlen(text, LONGEST_NAME));
}

static int64_t id_in(sqlite3_stmt *row, int column)
{
    return database_integer(row, column, ABSENT);
}

/* NULL where finding one string would take a scan of all. */
static sqlite3_stmt *prepare_string_query(struct database *database)
{
    if (!database_has_table(database, "StringIds") ||
        !database_has_column(database, "StringIds", "value"))
        return NULL;
    char *key = database_rowid_column(database, "StringIds");
    bool is_keyed = name_is_among(key, (const char *const[]){"id", NULL});
    free(key);
    return is_keyed ? database_query(database, "SELECT value FROM StringIds WHERE id = ?1") : NULL;
}

static void read_strings(struct loader *loader, struct database *database)
{
    sqlite3_stmt *row = database_select(database, "StringIds", "id! value!");
    while (database_step(database, row))
        if (sqlite3_column_type(row, 0) != SQLITE_NULL &&
            sqlite3_column_type(row, 1) != SQLITE_NULL)
            lookup_put(&loader->text_of_id, KEY(id_in(row, 0)),
                       add_text(loader, database_text(row, 1)));
}

static void read_names(struct loader *loader, struct database *database)
{
    sqlite3_stmt *row = database_select(database, "ThreadNames", "globalTid nameId");
    while (database_step(database, row)) {
        const char *name = loader_string(loader, id_in(row, 1));
        if (name && !thread_name_is_stale(name))
            lookup_put(&loader->names, KEY(NAMES_THREAD, id_in(row, 0)), add_text(loader, name));
    }

    row = database_select(database, "PROCESSES", "globalPid name");
    while (database_step(database, row))
        lookup_put(&loader->names, KEY(NAMES_PROCESS, process_key(id_in(row, 0))),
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

static void read_gpus(struct loader *loader, struct database *database)
{
    struct profile *profile = loader->profile;
    sqlite3_stmt *row = database_select(
        database, "TARGET_INFO_GPU",
        "id|deviceId cuDevice busLocation name smCount totalMemory computeMajor maxWarpsPerSm "
        "maxBlocksPerSm maxRegistersPerSm maxShmemPerSm");
    while (database_step(database, row)) {
        vec_push(&loader->adapters,
                 (struct adapter){id_in(row, 0), id_in(row, 1), *database_text(row, 2) != '\0'});
        vec_push(&profile->devices, (struct device){.name = keep_column(loader, row, 3)});
        read_figures(vec_last(&profile->devices), row, 4);
    }

    /* The 2020 schema keeps a GPU's figures in a table of their own. */
    row = database_select(
        database, "TARGET_INFO_CUDA_GPU",
        "deviceId numMultiprocessors globalMemorySize computeCapabilityMajor "
        "maxWarpsPerMultiprocessor maxBlocksPerMultiprocessor maxRegistersPerMultiprocessor "
        "maxSharedMemoryPerMultiprocessor");
    while (database_step(database, row))
        for (size_t i = 0; i < loader->adapters.count; i++)
            if (loader->adapters.at[i].id == id_in(row, 0) &&
                !profile->devices.at[i].multiprocessors)
                read_figures(&profile->devices.at[i], row, 1);

    row = database_select(database, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId");
    while (database_step(database, row))
        lookup_put(&loader->machine_ids, KEY(id_in(row, 0), id_in(row, 1)),
                   (uint32_t)database_integer(row, 2, NONE));
}

/* MESSAGE_ENTRIES for any other entry of a payload's schema. The types are NVTX's numbers. */
static enum message_entry entry_named(const char *name, int64_t type)
{
    enum { TYPE_INT = 5, TYPE_INT32 = 15, TYPE_UINT64 = 18, TYPE_SIZE = 22 };
    bool is_wide = type == TYPE_SIZE || type == TYPE_UINT64;
    if (is_wide && !strcmp(name, MESSAGE_SIZE_ENTRY))
        return ENTRY_SIZE;
    if (is_wide && !strcmp(name, COMMUNICATOR_ENTRY))
        return ENTRY_COMMUNICATOR;
    if ((type == TYPE_INT || type == TYPE_INT32) && !strcmp(name, PEER_ENTRY))
        return ENTRY_PEER;
    return MESSAGE_ENTRIES;
}

static void read_message_layouts(vec_message_layouts *layouts, struct database *database)
{
    enum { MOST_LAYOUTS = 256 };
    sqlite3_stmt *row = database_select(database, "NVTX_PAYLOAD_SCHEMA_ENTRIES",
                                        "domainId schemaId name type offset");
    while (database_step(database, row)) {
        struct message_layout layout = {
            database_integer(row, 0, 0), database_integer(row, 1, 0), database_integer(row, 4, 0),
            entry_named(database_text(row, 2), database_integer(row, 3, 0))};
        bool is_wanted =
            layout.entry != MESSAGE_ENTRIES && layout.offset >= 0 && layouts->count < MOST_LAYOUTS;
        /* Each process registers the schemas anew. */
        vec_each (known, layouts)
            is_wanted =
                is_wanted && (known->domain != layout.domain || known->schema != layout.schema ||
                              known->entry != layout.entry);
        if (is_wanted)
            vec_push(layouts, layout);
    }
}

static int64_t time_in(sqlite3_stmt *row, int column)
{
    int64_t time_ns = database_integer(row, column, 0);
    return time_ns < 0 || time_ns > TIME_LIMIT_NS ? 0 : time_ns;
}

static void read_clocks(struct loader *loader, struct database *database)
{
    sqlite3_stmt *row =
        database_select(database, "ANALYSIS_DETAILS", "duration startTime stopTime");
    while (database_step(database, row)) {
        loader->profile->facts.capture_ns = time_in(row, 0);
        loader->raw_start_ns = time_in(row, 1);
        loader->raw_stop_ns = time_in(row, 2);
    }
    row = database_select(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs");
    while (database_step(database, row))
        loader->profile->facts.start_utc_ns = time_in(row, 0);
}

/* The table also holds the environment and the command line. Only the named values are kept. */
static void read_settings(struct loader *loader, const char *table)
{
    struct profile_facts *facts = &loader->profile->facts;
    sqlite3_stmt *row = database_select(&loader->database, table, "name value");
    while (database_step(&loader->database, row)) {
        const char *name = database_text(row, 0);
        if (!strcmp(name, "EXPORT_PRODUCT_VERSION"))
            facts->exporter = keep_column(loader, row, 1);
        else if (!strcmp(name, "EXPORT_SCHEMA_VERSION"))
            facts->schema = keep_column(loader, row, 1);
        else if (!strcmp(name, "CpuCores"))
            facts->cores = (uint32_t)CLAMP(strtol(database_text(row, 1), NULL, 10), 0, INT32_MAX);
        else if (!strcmp(name, "EXPORT_PRODUCT_NAME"))
            facts->is_demo = !strcmp(database_text(row, 1), DEMO_PRODUCT_NAME);
    }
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
static void take_environment(struct launched *launched, const char *name, const char *text)
{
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

struct launched read_launched(struct database *database)
{
    static const char *const tables[] = {"META_DATA_CAPTURE", "TARGET_INFO_SYSTEM_ENV"};
    struct launched launched = {0};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        sqlite3_stmt *row = database_select(database, tables[i], "name value");
        while (database_step(database, row))
            take_environment(&launched, database_text(row, 0), database_text(row, 1));
    }
    return launched;
}

bool nsys_is_demo(const char *path)
{
    struct database database;
    bool is_demo = false;
    database_open(&database, path, path, ERROR_IGNORED);
    sqlite3_stmt *row = database_select(&database, "META_DATA_EXPORT", "name value");
    while (database_step(&database, row))
        if (!strcmp(database_text(row, 0), "EXPORT_PRODUCT_NAME"))
            is_demo = !strcmp(database_text(row, 1), DEMO_PRODUCT_NAME);
    database_close(&database);
    return is_demo;
}

void read_metadata(struct loader *loader, const struct load_options *options)
{
    struct database *database = &loader->database;
    if (options->preview)
        loader->string_query = prepare_string_query(database);
    if (!loader->string_query)
        read_strings(loader, database);
    read_names(loader, database);
    read_gpus(loader, database);
    read_message_layouts(&loader->references.layouts, database);
    read_clocks(loader, database);
    read_extras(loader);
    read_settings(loader, "META_DATA_EXPORT");
    read_settings(loader, "EXPORT_META_DATA");
    read_settings(loader, "TARGET_INFO_SYSTEM_ENV");
    loader->profile->facts.launched = read_launched(database);
}
