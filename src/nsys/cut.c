/*
 * Only listed tables are copied. Of those, numbers pass, and text only in listed columns. The
 * tables are declared anew, as even the comments of the original's are not ours to pass on.
 */
#include <fnmatch.h>
#include <strings.h>

#include "batch.h"
#include "cut_record.h"
#include "cut_stacks.h"
#include "export_draft.h"
#include "export_file.h"
#include "memory_usage.h"
#include "nsys/nvtx_types.h"
#include "operations.h"
#include "stream_tables.h"
#include "trace/event.h"
#include "trace/symbols.h"

enum keeping {
    KEEP_ALL,
    KEEP_EVENTS,
    KEEP_THREADS,   /* those that kept events name, */
    KEEP_PROCESSES, /* and their processes */
    KEEP_MEMORY,    /* the allocations that are live in the cut */
    KEEP_SETTINGS,
    KEEP_SAMPLES,
    KEEP_NODES,        /* of graphs: those that kept work ran, and their originals */
    KEEP_STREAM_CALLS, /* the records and waits of kept calls */
    KEEP_SWITCHES,     /* the two ends of each kept time on a CPU */
    KEEP_CPU_SAMPLES,
    KEEP_CHAINS, /* of kept samples and calls */
    KEEP_STRINGS,
};

struct safe_table {
    const char *name; /* a pattern for fnmatch() */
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

struct cutter {
    struct cut *cut;
    struct database *source;
    struct database *target;
    MAP(uint32_t) events; /* the ids of those that are kept, by struct event_key */
    MAP(uint32_t) calls;  /* the same, by pid, tid and correlation id */
    struct span starts;
    int64_t raw_start_ns;
    struct interner strings;
    struct interner actors; /* threads and processes */
    struct interner memory_rows;
    struct graph_nodes nodes;
    vec_bits kept_nodes;
    struct kept_stacks stacks;
    MAP(struct stream_call) stream_calls; /* of kept calls, by pid and correlation id */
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

static void index_events(struct cutter *cutter)
{
    const struct profile *profile = cutter->cut->profile;
    uint32_t count = (uint32_t)profile->events.item.count;
    cutter->starts = SPAN_NONE;
    for (uint32_t id = 0; (id = bits_first(cutter->cut->kept, id, count)) != NONE; id++) {
        struct event event = {profile, id};
        struct span span = slice_span(&profile->events, id);
        const struct stream *stream = event_stream(event);
        const struct thread *thread = stream ? NULL : &profile->threads.at[event_thread(event)];
        enum event_kind kind = event_kind(event);
        bool has_no_end = kind == EVENT_MARK || (event_class_of(event)->flags & CLASS_UNCLOSED);
        struct event_key key = {
            kind == EVENT_MARK || kind == EVENT_GIL ? EVENT_RANGE : kind,
            span.start_ns,
            has_no_end ? INT64_MAX : span.end_ns,
            key_of_id(profile->processes.at[stream ? stream->process : thread->process].pid),
            key_of_id(stream ? stream->id : thread->tid),
            stream ? stream->ordinal : 0};
        if (kind == EVENT_CALL && profile_has_stacks(profile, STACKS_OF_CALLS)) {
            const int64_t call[] = {key.pid, key.owner, event_correlation(event)};
            (void)map_at(&cutter->calls, call, sizeof call, id);
            span.start_ns -= MILLISECOND_NS; /* which takes in the row of its backtrace */
            cutter->starts = span_union(cutter->starts, (struct span){key.start_ns, key.start_ns});
        }
        if (kind == EVENT_CPU) { /* it has a row at each end */
            key.end_ns = span.start_ns;
            (void)map_at(&cutter->events, &key, sizeof key, id);
            key.start_ns = key.end_ns = span.end_ns;
        }
        (void)map_at(&cutter->events, &key, sizeof key, id);
        cutter->starts = span_union(cutter->starts, (struct span){span.start_ns, span.start_ns});
    }
}

static void index_stream_calls(struct cutter *cutter)
{
    const struct profile *profile = cutter->cut->profile;
    vec_each (entry, &profile->stream_calls) {
        if (!bits_has(cutter->cut->kept, entry->call))
            continue;
        struct event call = {profile, entry->call};
        uint32_t process = profile->threads.at[event_thread(call)].process;
        /* The second key serves rows that name no process. */
        const int64_t keys[][2] = {{profile->processes.at[process].pid, event_correlation(call)},
                                   {NONE, event_correlation(call)}};
        for (size_t i = 0; i < LENGTH(keys); i++)
            (void)map_at(&cutter->stream_calls, keys[i], sizeof keys[i], *entry);
    }
}

enum {
    START,
    END,
    TID,
    PID,
    STREAM,
    DEVICE,
    TYPE,
    ID,
    NAME,
    TIME,
    NODE,
    CORRELATION,
    CUDA_EVENT,
    ADDRESS,
    CHAIN,
    MODULE,
    DOMAIN_ID,
    PAYLOAD,
    VALUE,
    ROLES_OF_COLUMNS
};

struct table_copy {
    struct safe_table table;
    sqlite3_stmt *row;
    sqlite3_stmt *insert;
    int at[ROLES_OF_COLUMNS]; /* -1 for a column that is not there */
    bool *takes_text;
    bool *names_string;
    struct span span;      /* of the row, as it is to be written */
    bool omits_cuda_event; /* from the row */
};

static int64_t number_at(const struct table_copy *copy, int role, int64_t otherwise)
{
    return copy->at[role] < 0 ? otherwise : database_integer(copy->row, copy->at[role], otherwise);
}

static bool has_number(const struct interner *numbers, int64_t number)
{
    return intern_find(numbers, &number, sizeof number) != NONE;
}

static uint32_t node_of_row(const struct cutter *cutter, const struct table_copy *copy, int owner)
{
    return graph_nodes_find(&cutter->nodes, process_key(number_at(copy, owner, ABSENT)),
                            number_at(copy, NODE, 0));
}

static void keep_node(struct cutter *cutter, uint32_t node)
{
    for (; node != NONE && !bits_has(cutter->kept_nodes.at, node);
         node = cutter->nodes.all.at[node].original)
        bits_set(cutter->kept_nodes.at, node);
}

static void keep_number(struct interner *numbers, int64_t number)
{
    intern(numbers, &number, sizeof number);
}

static void keep_actor(struct cutter *cutter, int64_t global_id)
{
    keep_number(&cutter->actors, global_id);
    keep_number(&cutter->actors, global_id & ~(int64_t)ID_MASK);
}

static struct interner *chains_of(struct cutter *cutter, enum event_kind kind)
{
    return &cutter->stacks.chains[kind == EVENT_CALL ? CUDA_CHAINS
                                  : kind == EVENT_OS ? OS_CHAINS
                                                     : SAMPLE_CHAINS];
}

/* Of a call's row; or INT64_MIN. */
static int64_t chain_of_row(const struct cutter *cutter, const struct table_copy *copy)
{
    int64_t id = number_at(copy, CHAIN, INT64_MIN);
    bool is_shifted = id != INT64_MIN && copy->table.kind == EVENT_CALL;
    return is_shifted ? number_add(id, cutter->stacks.cuda_shift) : id;
}

/* A sample has no event, and so goes by its time. */
static bool keeps_sample(struct cutter *cutter, const struct table_copy *copy)
{
    int64_t time_ns = number_at(copy, START, INT64_MIN);
    if (time_ns < cutter->cut->sampled.start_ns || time_ns >= cutter->cut->sampled.end_ns)
        return false;
    keep_actor(cutter, number_at(copy, TID, -1));
    if (copy->at[PAYLOAD] >= 0)
        kept_stacks_add_payload(&cutter->stacks, &cutter->strings, copy->row, copy->at[PAYLOAD]);
    else
        keep_number(&cutter->stacks.chains[SAMPLE_CHAINS], number_at(copy, ID, -1));
    return true;
}

static bool keeps_frame(struct cutter *cutter, const struct table_copy *copy)
{
    if (!has_number(chains_of(cutter, copy->table.kind), number_at(copy, ID, INT64_MIN)))
        return false;
    keep_number(&cutter->stacks.paths, number_at(copy, MODULE, -1));
    return true;
}

static struct span clipped(const struct cutter *cutter, struct span span)
{
    return span_touches(span, cutter->cut->window) ? span_common(span, cutter->cut->window) : span;
}

/* A call's backtrace is in a row around it, which is no event. */
static bool keeps_wrapper(struct cutter *cutter, struct table_copy *copy, struct event_key key)
{
    const int64_t call[] = {key.pid, key.owner, number_at(copy, CORRELATION, -1)};
    uint32_t found = intern_find(&cutter->calls.keys, call, sizeof call);
    if (key.kind != EVENT_CALL || found == NONE || chain_of_row(cutter, copy) == INT64_MIN)
        return false;
    copy->span =
        clipped(cutter, slice_span(&cutter->cut->profile->events, cutter->calls.at[found]));
    keep_number(chains_of(cutter, EVENT_CALL), chain_of_row(cutter, copy));
    return true;
}

static bool keeps_event(struct cutter *cutter, struct table_copy *copy)
{
    bool is_work = kind_is_gpu_work(copy->table.kind);
    int64_t global = number_at(copy, is_work ? PID : TID, -1);
    int64_t type = number_at(copy, TYPE, 0);
    struct event_key key = {copy->table.kind,
                            number_at(copy, START, 0),
                            number_at(copy, END, INT64_MAX),
                            global == -1 ? -1 : global >> ID_BITS & ID_MASK,
                            is_work        ? number_at(copy, STREAM, -1)
                            : global == -1 ? -1
                                           : global & ID_MASK,
                            is_work ? number_at(copy, DEVICE, 0) : 0};
    copy->span = (struct span){key.start_ns, key.end_ns};
    if (copy->table.kind == EVENT_RANGE && (type == TYPE_CATEGORY || type == TYPE_TEXT_CATEGORY ||
                                            type == TYPE_THREAD_NAME || type == TYPE_DOMAIN))
        return true;
    if (type == TYPE_MARK &&
        kept_stacks_has_domain(&cutter->stacks, global, number_at(copy, DOMAIN_ID, 0)))
        return keeps_sample(cutter, copy);
    uint32_t found = intern_find(&cutter->events.keys, &key, sizeof key);
    key.end_ns = INT64_MAX;
    found = found == NONE ? intern_find(&cutter->events.keys, &key, sizeof key) : found;
    /* The loader may have found it on the raw clock. */
    key.start_ns = number_add(key.start_ns, -cutter->raw_start_ns);
    found = found == NONE ? intern_find(&cutter->events.keys, &key, sizeof key) : found;
    if (found == NONE)
        return keeps_wrapper(cutter, copy, key);
    struct event event = {cutter->cut->profile, cutter->events.at[found]};
    struct span own = slice_span(&event.profile->events, event.id);
    if (event_kind(event) != EVENT_MARK)
        copy->span = clipped(cutter, own);
    if (bits_has(cutter->cut->whole, event.id))
        copy->span.start_ns = own.start_ns;
    keep_actor(cutter, global);
    if (number_at(copy, CHAIN, INT64_MIN) != INT64_MIN && event_kinds[copy->table.kind].is_call)
        keep_number(chains_of(cutter, copy->table.kind), chain_of_row(cutter, copy));
    if (is_work)
        keep_node(cutter, node_of_row(cutter, copy, PID));
    cutter->cut->rows++;
    return true;
}

/* A wait whose record is not kept names no CUDA event, or it would get an older record. */
static bool keeps_stream_call(const struct cutter *cutter, struct table_copy *copy)
{
    const int64_t key[] = {low_id(process_key(number_at(copy, PID, ABSENT))),
                           number_at(copy, CORRELATION, 0)};
    uint32_t found = intern_find(&cutter->stream_calls.keys, key, sizeof key);
    if (found == NONE)
        return false;
    const struct stream_call *entry = &cutter->stream_calls.at[found];
    copy->omits_cuda_event =
        (entry->kind == STREAM_CALL_WAIT || entry->kind == STREAM_CALL_SYNC_EVENT) &&
        (entry->record == NONE || !bits_has(cutter->cut->kept, entry->record));
    return true;
}

static bool keeps_switch(const struct cutter *cutter, const struct table_copy *copy)
{
    int64_t global = number_at(copy, TID, 0);
    int64_t time_ns = number_at(copy, START, 0);
    struct event_key key = {EVENT_CPU,        time_ns, time_ns, global >> ID_BITS & ID_MASK,
                            global & ID_MASK, 0};
    return intern_find(&cutter->events.keys, &key, sizeof key) != NONE;
}

static bool keeps_row(struct cutter *cutter, struct table_copy *copy)
{
    const char *name = copy->at[NAME] < 0 ? "" : database_text(copy->row, copy->at[NAME]);
    struct span window = span_common(cutter->cut->window, cutter->starts);
    switch (copy->table.keeping) {
    case KEEP_EVENTS:
        return keeps_event(cutter, copy);
    case KEEP_THREADS:
        return has_number(&cutter->actors, number_at(copy, TID, 0));
    case KEEP_PROCESSES:
        return has_number(&cutter->actors, number_at(copy, PID, 0));
    case KEEP_MEMORY: {
        struct memory_row_key key = {low_id(process_key(number_at(copy, PID, ABSENT))),
                                     number_at(copy, START, ABSENT), number_at(copy, ADDRESS, 0)};
        return intern_find(&cutter->memory_rows, &key, sizeof key) != NONE;
    }
    case KEEP_SETTINGS:
        return is_listed(" EXPORT_PRODUCT_NAME EXPORT_PRODUCT_VERSION EXPORT_SCHEMA_VERSION "
                         "EXPORT_SCHEMA_VERSION_MAJOR "
                         "EXPORT_SCHEMA_VERSION_MINOR EXPORT_SCHEMA_VERSION_MICRO "
                         "EXPORT_PARAM_TIME_NORMALIZE EXPORT_PARAM_TIME_SHIFT ",
                         name);
    case KEEP_SAMPLES:
        return number_at(copy, TIME, 0) >= window.start_ns &&
               number_at(copy, TIME, 0) <= window.end_ns;
    case KEEP_NODES: {
        uint32_t node = node_of_row(cutter, copy, TID);
        return node != NONE && bits_has(cutter->kept_nodes.at, node);
    }
    case KEEP_STREAM_CALLS:
        return keeps_stream_call(cutter, copy);
    case KEEP_SWITCHES:
        return keeps_switch(cutter, copy);
    case KEEP_CPU_SAMPLES:
        return keeps_sample(cutter, copy);
    case KEEP_CHAINS:
        return keeps_frame(cutter, copy);
    case KEEP_STRINGS:
        return has_number(&cutter->strings, number_at(copy, ID, -1));
    default:
        return true;
    }
}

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
        if (keeps_row(cutter, &copy))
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
    sqlite3_stmt *row = database_select(cutter->source, "ANALYSIS_DETAILS", "startTime");
    while (database_step(cutter->source, row))
        cutter->raw_start_ns = CLAMP(database_integer(row, 0, 0), 0, TIME_LIMIT_NS);
    index_events(cutter);
    index_stream_calls(cutter);
    cutter->memory_rows = memory_rows_of_cut(cutter->cut);
    kept_stacks_init(&cutter->stacks, cutter->source);
    graph_nodes_read(&cutter->nodes, cutter->source);
    cutter->kept_nodes = bits_new(cutter->nodes.all.count);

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
    copy_tables(&cutter, &schema);
    /* A cut keeps its rank but not the job's size, so that no rank that was left out is missed. */
    struct launched launched = cut->profile->facts.launched;
    memset(launched.sizes, 0, sizeof launched.sizes);
    export_draft_add_launched(draft, &launched);
    cut_record_write(&draft->database, cut);

    schema_free(&schema);
    map_free(&cutter.events);
    map_free(&cutter.calls);
    map_free(&cutter.stream_calls);
    intern_free(&cutter.strings);
    intern_free(&cutter.actors);
    intern_free(&cutter.memory_rows);
    map_free(&cutter.nodes.all);
    vec_free(&cutter.kept_nodes);
    kept_stacks_free(&cutter.stacks);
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
