/*
 * Only listed tables are copied. Of those, numbers pass, and text only in listed columns. The
 * tables are declared anew, as even the comments of the original's are not ours to pass on.
 */
#include "nsys/cut.h"

#include <strings.h>

#include "batch.h"
#include "cut_record.h"
#include "export_file.h"
#include "nsys/export_draft.h"
#include "nsys/nvtx_types.h"
#include "trace/event.h"

enum keeping {
    KEEP_ALL,
    KEEP_EVENTS,
    KEEP_THREADS,   /* those that kept events name, */
    KEEP_PROCESSES, /* and their processes */
    KEEP_SETTINGS,
    KEEP_SAMPLES,
    KEEP_NODES, /* of graphs: those that kept work ran, and their originals */
    KEEP_STRINGS,
};

struct safe_table {
    const char *name; /* or with a *, its start */
    enum keeping keeping;
    enum event_kind kind;
    const char *texts; /* the columns that may hold text, each between spaces */
};

/* Rows are copied before those that they refer to. */
static const struct safe_table safe_tables[] = {
    {"TARGET_INFO_GPU", KEEP_ALL, 0, " name busLocation chipName "},
    {"TARGET_INFO_CUDA_GPU", KEEP_ALL, 0, " name "},
    {"TARGET_INFO_CUDA_DEVICE", KEEP_ALL, 0, ""},
    {"TARGET_INFO_CUDA_STREAM", KEEP_ALL, 0, ""},
    {"TARGET_INFO_CUDA_CONTEXT_INFO", KEEP_ALL, 0, ""},
    {"TARGET_INFO_GPU_METRICS", KEEP_ALL, 0, " metricName typeName "},
    {"TARGET_INFO_SESSION_START_TIME", KEEP_ALL, 0, " utcTime "},
    {"ANALYSIS_DETAILS", KEEP_ALL, 0, ""},
    {"NVTX_PAYLOAD_SCHEMAS", KEEP_ALL, 0, " name "},
    {"NVTX_PAYLOAD_SCHEMA_ENTRIES", KEEP_ALL, 0, " name "},
    {"ENUM_*", KEEP_ALL, 0, " name label "},
    {"META_DATA_EXPORT", KEEP_SETTINGS, 0, " name value "},
    {"EXPORT_META_DATA", KEEP_SETTINGS, 0, " name value "},
    {"GPU_METRICS", KEEP_SAMPLES, 0, ""},
    {GRAPH_NODE_TABLE, KEEP_NODES, 0, ""},
    {"ThreadNames", KEEP_THREADS, 0, ""},
    {"PROCESSES", KEEP_PROCESSES, 0, ""},
    {"StringIds", KEEP_STRINGS, 0, " value "},
};

static const char string_columns[] =
    " demangledName shortName mangledName name nameId textId jsonTextId ";

struct cutting {
    struct cut *cut;
    struct database *source;
    struct export_draft target;
    struct interner events;
    vec_u32 ids; /* of each of those */
    struct span starts;
    int64_t raw_start_ns;
    struct interner strings;
    struct interner actors; /* threads and processes */
    struct graph_nodes nodes;
    vec_bits kept_nodes;
    vec_text copied;
};

static bool is_listed(const char *list, const char *name)
{
    char *word = memory_format(" %s ", name);
    bool listed = strstr(list, word);
    free(word);
    return listed;
}

/* What a row and its event have in common. A range that was never closed has no end to go by. */
struct event_key {
    int64_t kind;
    int64_t start_ns;
    int64_t end_ns;
    int64_t pid;
    int64_t owner; /* a stream or a thread */
    int64_t device;
};

static int64_t key_of_id(uint32_t id)
{
    return id == NONE ? -1 : (int64_t)id;
}

static void index_events(struct cutting *cutting)
{
    const struct profile *profile = cutting->cut->profile;
    uint32_t count = (uint32_t)profile->events.item.count;
    cutting->starts = SPAN_NONE;
    for (uint32_t id = 0; (id = bits_first(cutting->cut->kept, id, count)) != NONE; id++) {
        struct event event = {profile, id};
        struct span span = slice_span(&profile->events, id);
        const struct stream *stream = event_stream(event);
        const struct thread *thread = stream ? NULL : &profile->threads.at[event_thread(event)];
        enum event_kind kind = event_kind(event);
        bool has_no_end = kind == EVENT_MARK || (event_class_of(event)->flags & CLASS_UNCLOSED);
        struct event_key key = {
            kind == EVENT_MARK ? EVENT_RANGE : kind,
            span.start_ns,
            has_no_end ? INT64_MAX : span.end_ns,
            key_of_id(profile->processes.at[stream ? stream->process : thread->process].pid),
            key_of_id(stream ? stream->id : thread->tid),
            stream ? stream->ordinal : 0};
        if (intern(&cutting->events, &key, sizeof key) == cutting->ids.count)
            vec_push(&cutting->ids, id);
        cutting->starts = span_union(cutting->starts, (struct span){span.start_ns, span.start_ns});
    }
}

enum { START, END, TID, PID, STREAM, DEVICE, TYPE, ID, NAME, TIME, NODE, ROLES_OF_COLUMNS };

struct copying {
    struct safe_table table;
    sqlite3_stmt *row;
    sqlite3_stmt *insert;
    int at[ROLES_OF_COLUMNS]; /* -1 for a column that is not there */
    bool *takes_text;
    bool *names_string;
    struct span span; /* of the row, as it is to be written */
};

static int64_t number_at(const struct copying *copying, int role, int64_t otherwise)
{
    return copying->at[role] < 0 ? otherwise
                                 : database_integer(copying->row, copying->at[role], otherwise);
}

static bool has_number(const struct interner *numbers, int64_t number)
{
    return intern_find(numbers, &number, sizeof number) != NONE;
}

static uint32_t node_of_row(const struct cutting *cutting, const struct copying *copying, int owner)
{
    return graph_nodes_find(&cutting->nodes, process_key(number_at(copying, owner, ABSENT)),
                            number_at(copying, NODE, 0));
}

static void keep_node(struct cutting *cutting, uint32_t node)
{
    for (; node != NONE && !bits_has(cutting->kept_nodes.at, node);
         node = cutting->nodes.all.at[node].original)
        bits_set(cutting->kept_nodes.at, node);
}

static bool keeps_event(struct cutting *cutting, struct copying *copying)
{
    bool is_work = kind_is_gpu_work(copying->table.kind);
    int64_t global = number_at(copying, is_work ? PID : TID, -1);
    int64_t type = number_at(copying, TYPE, 0);
    struct span window = cutting->cut->window;
    struct event_key key = {copying->table.kind,
                            number_at(copying, START, 0),
                            number_at(copying, END, INT64_MAX),
                            global == -1 ? -1 : global >> ID_BITS & ID_MASK,
                            is_work        ? number_at(copying, STREAM, -1)
                            : global == -1 ? -1
                                           : global & ID_MASK,
                            is_work ? number_at(copying, DEVICE, 0) : 0};
    copying->span = (struct span){key.start_ns, key.end_ns};
    if (copying->table.kind == EVENT_RANGE &&
        (type == TYPE_CATEGORY || type == TYPE_TEXT_CATEGORY || type == TYPE_THREAD_NAME ||
         type == TYPE_DOMAIN))
        return true;
    uint32_t found = intern_find(&cutting->events, &key, sizeof key);
    key.end_ns = INT64_MAX;
    found = found == NONE ? intern_find(&cutting->events, &key, sizeof key) : found;
    /* The loader may have found it on the raw clock. */
    key.start_ns = number_add(key.start_ns, -cutting->raw_start_ns);
    found = found == NONE ? intern_find(&cutting->events, &key, sizeof key) : found;
    if (found == NONE)
        return false;
    struct event event = {cutting->cut->profile, cutting->ids.at[found]};
    struct span own = slice_span(&event.profile->events, event.id);
    if (event_kind(event) != EVENT_MARK)
        copying->span = span_touches(own, window) ? span_common(own, window) : own;
    if (bits_has(cutting->cut->whole, event.id))
        copying->span.start_ns = own.start_ns;
    const int64_t actors[] = {global, global & ~(int64_t)ID_MASK};
    for (size_t i = 0; i < LENGTH(actors); i++)
        intern(&cutting->actors, &actors[i], sizeof actors[i]);
    if (is_work)
        keep_node(cutting, node_of_row(cutting, copying, PID));
    cutting->cut->rows++;
    return true;
}

static bool keeps_row(struct cutting *cutting, struct copying *copying)
{
    const char *name = copying->at[NAME] < 0 ? "" : database_text(copying->row, copying->at[NAME]);
    struct span window = span_common(cutting->cut->window, cutting->starts);
    switch (copying->table.keeping) {
    case KEEP_EVENTS:
        return keeps_event(cutting, copying);
    case KEEP_THREADS:
    case KEEP_PROCESSES:
        return has_number(
            &cutting->actors,
            number_at(copying, copying->table.keeping == KEEP_THREADS ? TID : PID, 0));
    case KEEP_SETTINGS:
        return is_listed(" EXPORT_PRODUCT_NAME EXPORT_PRODUCT_VERSION EXPORT_SCHEMA_VERSION "
                         "EXPORT_SCHEMA_VERSION_MAJOR "
                         "EXPORT_SCHEMA_VERSION_MINOR EXPORT_SCHEMA_VERSION_MICRO "
                         "EXPORT_PARAM_TIME_NORMALIZE EXPORT_PARAM_TIME_SHIFT ",
                         name);
    case KEEP_SAMPLES:
        return number_at(copying, TIME, 0) >= window.start_ns &&
               number_at(copying, TIME, 0) <= window.end_ns;
    case KEEP_NODES: {
        uint32_t node = node_of_row(cutting, copying, TID);
        return node != NONE && bits_has(cutting->kept_nodes.at, node);
    }
    case KEEP_STRINGS:
        return has_number(&cutting->strings, number_at(copying, ID, -1));
    default:
        return true;
    }
}

static void copy_row(struct cutting *cutting, const struct copying *copying)
{
    bool is_event = copying->table.keeping == KEEP_EVENTS;
    for (int i = 0; i < sqlite3_column_count(copying->row); i++) {
        int type = sqlite3_column_type(copying->row, i);
        int64_t time_ns = i == copying->at[START] ? copying->span.start_ns : copying->span.end_ns;
        if (is_event && (i == copying->at[START] || i == copying->at[END]) && time_ns != INT64_MAX)
            export_draft_note(&cutting->target,
                              sqlite3_bind_int64(copying->insert, i + 1, time_ns));
        else if (type == SQLITE_INTEGER || type == SQLITE_FLOAT || copying->takes_text[i])
            export_draft_note(
                &cutting->target,
                sqlite3_bind_value(copying->insert, i + 1, sqlite3_column_value(copying->row, i)));
        else
            export_draft_note(&cutting->target, sqlite3_bind_null(copying->insert, i + 1));
        int64_t string = type == SQLITE_INTEGER && copying->names_string[i]
                             ? sqlite3_column_int64(copying->row, i)
                             : -1;
        if (string >= 0)
            intern(&cutting->strings, &string, sizeof string);
    }
    export_draft_note(&cutting->target, sqlite3_step(copying->insert));
    sqlite3_reset(copying->insert);
}

static void declare(struct cutting *cutting, struct copying *copying, const char *name)
{
    static const char *const roles[] = {"start",    "end",       "globalTid",  "globalPid",
                                        "streamId", "deviceId",  "eventType",  "id",
                                        "name",     "timestamp", "graphNodeId"};
    int count = sqlite3_column_count(copying->row);
    sqlite3_str *create = sqlite3_str_new(NULL);
    sqlite3_str *insert = sqlite3_str_new(NULL);
    copying->takes_text = memory_zeroed((size_t)count, sizeof(bool));
    copying->names_string = memory_zeroed((size_t)count, sizeof(bool));
    memset(copying->at, -1, sizeof copying->at);
    sqlite3_str_appendf(create, "CREATE TABLE \"%w\" (", name);
    sqlite3_str_appendf(insert, "INSERT OR IGNORE INTO \"%w\" VALUES (", name);
    for (int i = 0; i < count; i++) {
        const char *column = sqlite3_column_name(copying->row, i);
        const char *declared = sqlite3_column_decltype(copying->row, i);
        bool is_key = copying->table.keeping == KEEP_STRINGS && !strcmp(column, "id");
        for (size_t role = 0; role < LENGTH(roles); role++)
            copying->at[role] = strcasecmp(column, roles[role]) ? copying->at[role] : i;
        copying->takes_text[i] = is_listed(copying->table.texts, column);
        copying->names_string[i] =
            (copying->table.keeping == KEEP_EVENTS || copying->table.keeping == KEEP_THREADS ||
             copying->table.keeping == KEEP_NODES) &&
            is_listed(string_columns, column);
        sqlite3_str_appendf(create, "%s\"%w\" %s%s", i ? ", " : "", column,
                            declared && is_listed(" INTEGER TEXT REAL BLOB ", declared) ? declared
                                                                                        : "",
                            is_key ? " PRIMARY KEY" : "");
        sqlite3_str_appendall(insert, i ? ", ?" : "?");
    }
    sqlite3_str_appendall(create, ")");
    sqlite3_str_appendall(insert, ")");
    export_draft_run(&cutting->target, sqlite3_str_value(create));
    export_draft_note(&cutting->target,
                      sqlite3_prepare_v2(cutting->target.connection, sqlite3_str_value(insert), -1,
                                         &copying->insert, NULL));
    sqlite3_free(sqlite3_str_finish(create));
    sqlite3_free(sqlite3_str_finish(insert));
}

static bool copy_table(struct cutting *cutting, struct safe_table table, const char *name,
                       struct error *error)
{
    struct copying copying = {.table = table};
    /* Most rows are spared a look. Not ranges: some lie on another clock, or name domains. */
    bool is_narrowed = table.keeping == KEEP_EVENTS && table.kind != EVENT_RANGE &&
                       database_has_column(cutting->source, name, "start");
    char *query = sqlite3_mprintf(
        is_narrowed ? "SELECT * FROM \"%w\" WHERE start BETWEEN %lld AND %lld"
                    : "SELECT * FROM \"%w\"",
        name, (long long)cutting->starts.start_ns, (long long)cutting->starts.end_ns);
    int step = sqlite3_prepare_v2(cutting->source->connection, query, -1, &copying.row, NULL);
    if (step == SQLITE_OK) {
        declare(cutting, &copying, name);
        while (cutting->target.outcome == SQLITE_OK &&
               (step = sqlite3_step(copying.row)) == SQLITE_ROW)
            if (keeps_row(cutting, &copying))
                copy_row(cutting, &copying);
    }
    bool copied = step == SQLITE_DONE || cutting->target.outcome != SQLITE_OK ||
                  database_failed(cutting->source, error);
    vec_push(&cutting->copied, memory_text(name));
    sqlite3_finalize(copying.row);
    sqlite3_finalize(copying.insert);
    sqlite3_free(query);
    free(copying.takes_text);
    free(copying.names_string);
    return copied;
}

static void take_raw_start(void *cutting, sqlite3_stmt *row)
{
    ((struct cutting *)cutting)->raw_start_ns =
        CLAMP(database_integer(row, 0, 0), 0, TIME_LIMIT_NS);
}

static bool copy_tables(struct cutting *cutting, const struct schema *schema, struct error *error)
{
    bool copied = database_each_row(cutting->source, "ANALYSIS_DETAILS", "startTime",
                                    take_raw_start, cutting, error);
    for (size_t i = 0; copied && i < event_table_count; i++) {
        const struct event_table *own = &event_tables[i];
        if (database_has_table(cutting->source, own->name))
            copied = copy_table(
                cutting,
                (struct safe_table){own->name, KEEP_EVENTS, own->kind,
                                    own->kind == EVENT_RANGE ? " text jsonText binaryData " : ""},
                own->name, error);
    }
    for (const struct safe_table *safe = safe_tables; safe < safe_tables + LENGTH(safe_tables);
         safe++)
        vec_each (table, &schema->tables)
            if (copied && !strncmp(table->name, safe->name,
                                   strcspn(safe->name, "*") + !strchr(safe->name, '*')))
                copied = copy_table(cutting, *safe, table->name, error);
    vec_each (table, &schema->tables) {
        bool is_copied = cut_record_has_table(table->name);
        vec_each (name, &cutting->copied)
            is_copied = is_copied || !strcasecmp(*name, table->name);
        if (!is_copied)
            vec_push(&cutting->cut->left_out, memory_text(table->name));
    }
    return copied;
}

/*
 * The cuts of a job keep their ranks. Without the job's size, they miss no rank that was left out.
 */
static void add_rank(struct cutting *cutting)
{
    struct launched launched = cutting->cut->profile->facts.launched;
    memset(launched.sizes, 0, sizeof launched.sizes);
    export_draft_add_launched(&cutting->target, &launched);
}

static bool fill(struct cutting *cutting, struct export_file *file, struct error *error)
{
    struct schema schema = {0};
    index_events(cutting);
    if (!graph_nodes_read(&cutting->nodes, cutting->source, error))
        return false;
    bits_init(&cutting->kept_nodes, cutting->nodes.all.count);
    bool filled = schema_read(&schema, file, false, error) && copy_tables(cutting, &schema, error);
    add_rank(cutting);
    cut_record_write(&cutting->target, cutting->cut);
    schema_free(&schema);
    return filled;
}

bool cut_write(struct cut *cut, const char *path, const struct load_options *options,
               struct error *error)
{
    struct export_file *file = export_open(cut->profile->path, options, error);
    struct cutting cutting = {.cut = cut, .source = file ? &file->database : NULL};
    bool written = file && export_draft_open(&cutting.target, path, 0666, error) &&
                   export_draft_close(&cutting.target, fill(&cutting, file, error), error);
    export_close(file);
    intern_free(&cutting.events);
    intern_free(&cutting.strings);
    intern_free(&cutting.actors);
    graph_nodes_free(&cutting.nodes);
    vec_free(&cutting.kept_nodes);
    vec_free(&cutting.ids);
    vec_text_free(&cutting.copied);
    return written;
}
