/*
 * Only listed tables are copied. Of those, numbers pass, and text only in listed columns. The
 * tables are declared anew, as even the comments of the original's are not ours to pass on.
 */
#include <fnmatch.h>
#include <strings.h>

#include "cut_record.h"
#include "cut_rows.h"
#include "export_draft.h"
#include "export_file.h"
#include "memory_usage.h"
#include "stream_tables.h"
#include "trace/symbols.h"

/* Rows are copied before those that they refer to. */
static const struct safe_table safe_tables[] = {
    {"TARGET_INFO_GPU", KEEP_ALL, 0, " name busLocation chipName "},
    {"TARGET_INFO_CUDA_GPU", KEEP_ALL, 0, " name "},
    {"TARGET_INFO_CUDA_DEVICE", KEEP_ALL, 0, ""},
    {"TARGET_INFO_CUDA_STREAM", KEEP_ALL, 0, ""},
    {"TARGET_INFO_CUDA_CONTEXT_INFO", KEEP_ALL, 0, ""},
    {"TARGET_INFO_CUDA_NULL_STREAM", KEEP_ALL, 0, ""},
    {"TARGET_INFO_GPU_METRICS", KEEP_ALL, 0, " metricName typeName "},
    {"TARGET_INFO_SESSION_START_TIME", KEEP_ALL, 0, " utcTime "},
    {MEMORY_TABLE, KEEP_MEMORY, 0, ""},
    {"ANALYSIS_DETAILS", KEEP_ALL, 0, ""},
    {"NVTX_PAYLOAD_SCHEMAS", KEEP_ALL, 0, " name "},
    {"NVTX_PAYLOAD_SCHEMA_ENTRIES", KEEP_ALL, 0, " name "},
    {"ENUM_*", KEEP_ALL, 0, " name label "},
    {"META_DATA_EXPORT", KEEP_SETTINGS, 0, " name value "},
    {"EXPORT_META_DATA", KEEP_SETTINGS, 0, " name value "},
    {"GPU_METRICS", KEEP_SAMPLES, 0, ""},
    {GRAPH_NODE_TABLE, KEEP_NODES, 0, ""},
    {RECORD_TABLE, KEEP_STREAM_CALLS, 0, ""},
    {WAIT_TABLE, KEEP_STREAM_CALLS, 0, ""},
    {SWITCH_TABLE, KEEP_SWITCHES, 0, ""},
    {SAMPLE_TABLE, KEEP_CPU_SAMPLES, 0, ""},
    {SAMPLE_CHAIN_TABLE, KEEP_CHAINS, 0, ""},
    {CUDA_CHAIN_TABLE, KEEP_CHAINS, EVENT_CALL, ""},
    {OS_CHAIN_TABLE, KEEP_CHAINS, EVENT_OS, ""},
    {"ThreadNames", KEEP_THREADS, 0, ""},
    {"PROCESSES", KEEP_PROCESSES, 0, ""},
    {"StringIds", KEEP_STRINGS, 0, " value "},
};

static const char string_columns[] =
    " demangledName shortName mangledName name nameId textId jsonTextId symbol module ";

static void copy_row(struct cutter *cutter, const struct table_copy *copy)
{
    bool is_event = copy->table.keeping == KEEP_EVENTS;
    bool is_path = copy->table.keeping == KEEP_STRINGS &&
                   has_number(&cutter->stacks.paths, number_at(copy, ID, -1));
    for (int i = 0; i < sqlite3_column_count(copy->row); i++) {
        bool is_omitted = copy->omits_cuda_event && i == copy->at[CUDA_EVENT];
        int type = is_omitted ? SQLITE_NULL : sqlite3_column_type(copy->row, i);
        int64_t time_ns = i == copy->at[START] ? copy->span.start_ns : copy->span.end_ns;
        int outcome = SQLITE_OK;
        if (is_event && (i == copy->at[START] || i == copy->at[END]) && time_ns != INT64_MAX)
            outcome = sqlite3_bind_int64(copy->insert, i + 1, time_ns);
        else if (is_event && i == copy->at[CHAIN] && type == SQLITE_INTEGER)
            outcome = sqlite3_bind_int64(copy->insert, i + 1, chain_of_row(cutter, copy));
        else if (is_path && i == copy->at[VALUE])
            outcome = sqlite3_bind_text(copy->insert, i + 1,
                                        symbol_shared_path(database_text(copy->row, i)), -1,
                                        SQLITE_TRANSIENT);
        else if (type == SQLITE_INTEGER || type == SQLITE_FLOAT || copy->takes_text[i])
            outcome = sqlite3_bind_value(copy->insert, i + 1, sqlite3_column_value(copy->row, i));
        else
            outcome = sqlite3_bind_null(copy->insert, i + 1);
        database_note(cutter->target, outcome);
        int64_t string = type == SQLITE_INTEGER && copy->names_string[i]
                             ? sqlite3_column_int64(copy->row, i)
                             : -1;
        if (string >= 0)
            intern(&cutter->strings, &string, sizeof string);
    }
    database_note(cutter->target, sqlite3_step(copy->insert));
    sqlite3_reset(copy->insert);
}

static void declare(struct cutter *cutter, struct table_copy *copy, const char *name)
{
    static const char *const roles[] = {"start",    "end",        "globalTid",   "globalPid",
                                        "streamId", "deviceId",   "eventType",   "id",
                                        "name",     "timestamp",  "graphNodeId", "correlationId",
                                        "eventId",  "address",    "callchainId", "module",
                                        "domainId", "binaryData", "value"};
    int count = sqlite3_column_count(copy->row);
    sqlite3_str *create = sqlite3_str_new(NULL);
    sqlite3_str *insert = sqlite3_str_new(NULL);
    copy->takes_text = memory_zeroed((size_t)count, sizeof(bool));
    copy->names_string = memory_zeroed((size_t)count, sizeof(bool));
    memset(copy->at, -1, sizeof copy->at);
    for (int i = 0; i < count; i++) {
        const char *column = sqlite3_column_name(copy->row, i);
        const char *declared = sqlite3_column_decltype(copy->row, i);
        bool is_key = copy->table.keeping == KEEP_STRINGS && !strcmp(column, "id");
        for (size_t role = 0; role < LENGTH(roles); role++)
            copy->at[role] = strcasecmp(column, roles[role]) ? copy->at[role] : i;
        copy->takes_text[i] = is_listed(copy->table.texts, column);
        copy->names_string[i] =
            (copy->table.keeping == KEEP_EVENTS || copy->table.keeping == KEEP_THREADS ||
             copy->table.keeping == KEEP_NODES || copy->table.keeping == KEEP_CHAINS) &&
            is_listed(string_columns, column);
        sqlite3_str_appendf(create, "%s\"%w\" %s%s", i ? ", " : "", column,
                            declared && is_listed(" INTEGER TEXT REAL BLOB ", declared) ? declared
                                                                                        : "",
                            is_key ? " PRIMARY KEY" : "");
        sqlite3_str_appendall(insert, i ? ", ?" : "?");
    }
    database_run(cutter->target, "CREATE TABLE \"%w\" (%z)", name, sqlite3_str_finish(create));
    copy->insert = database_query(cutter->target, "INSERT OR IGNORE INTO \"%w\" VALUES (%z)", name,
                                  sqlite3_str_finish(insert));
}

static void copy_table(struct cutter *cutter, struct safe_table table, const char *name)
{
    /* Most rows are spared a look. Not ranges: some lie on another clock, or name domains. */
    bool is_narrowed = table.keeping == KEEP_EVENTS && table.kind != EVENT_RANGE &&
                       database_has_column(cutter->source, name, "start");
    struct table_copy copy = {.table = table};
    copy.row =
        database_query(cutter->source,
                       is_narrowed ? "SELECT * FROM \"%w\" WHERE start BETWEEN %lld AND %lld"
                                   : "SELECT * FROM \"%w\"",
                       name, (long long)cutter->starts.start_ns, (long long)cutter->starts.end_ns);
    if (!copy.row)
        return;
    declare(cutter, &copy, name);
    while (database_step(cutter->source, copy.row)) {
        if (cutter->target->outcome != SQLITE_OK) {
            sqlite3_finalize(copy.row);
            break;
        }
        if (cutter_keeps_row(cutter, &copy))
            copy_row(cutter, &copy);
    }
    sqlite3_finalize(copy.insert);
    free(copy.takes_text);
    free(copy.names_string);
}

static bool is_left_out(const char *name)
{
    for (size_t i = 0; i < event_table_count; i++)
        if (!strcasecmp(event_tables[i].name, name))
            return false;
    for (size_t i = 0; i < LENGTH(safe_tables); i++)
        if (!fnmatch(safe_tables[i].name, name, 0))
            return false;
    return !cut_record_has_table(name);
}

static void copy_tables(struct cutter *cutter, const struct schema *schema)
{
    for (size_t i = 0; i < event_table_count; i++) {
        const struct event_table *own = &event_tables[i];
        const char *texts = own->kind == EVENT_RANGE ? " text jsonText binaryData " : "";
        if (database_has_table(cutter->source, own->name))
            copy_table(cutter, (struct safe_table){own->name, KEEP_EVENTS, own->kind, texts},
                       own->name);
    }
    for (size_t i = 0; i < LENGTH(safe_tables); i++)
        vec_each (table, &schema->tables)
            if (!fnmatch(safe_tables[i].name, table->name, 0))
                copy_table(cutter, safe_tables[i], table->name);
    vec_each (table, &schema->tables)
        if (is_left_out(table->name))
            vec_push(&cutter->cut->left_out, memory_text(table->name));
}

static bool fill(struct export_draft *draft, struct cut *cut, struct export_file *file,
                 struct error *error)
{
    struct cutter cutter = {.cut = cut, .source = &file->database, .target = &draft->database};
    struct schema schema;
    if (!schema_read(&schema, file, false, error))
        return false;
    cutter_index(&cutter);
    copy_tables(&cutter, &schema);
    /* A cut keeps its rank but not the job's size, so that no rank that was left out is missed. */
    struct launched launched = cut->profile->facts.launched;
    memset(launched.sizes, 0, sizeof launched.sizes);
    export_draft_add_launched(draft, &launched);
    cut_record_write(&draft->database, cut);

    schema_free(&schema);
    cutter_free(&cutter);
    return database_check(&file->database, error);
}

bool nsys_write_cut(struct cut *cut, const char *path, const struct load_options *options,
                    struct error *error)
{
    struct export_file *file = export_open(cut->profile->path, options, error);
    struct export_draft draft;
    bool written = file && export_draft_open(&draft, path, 0666, error) &&
                   export_draft_close(&draft, fill(&draft, cut, file, error), error);
    export_close(file);
    return written;
}
