#include "cut_rows.h"

#include "memory_usage.h"
#include "nsys/nvtx_types.h"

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

void cutter_index(struct cutter *cutter)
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
}

void cutter_free(struct cutter *cutter)
{
    map_free(&cutter->events);
    map_free(&cutter->calls);
    map_free(&cutter->stream_calls);
    intern_free(&cutter->strings);
    intern_free(&cutter->actors);
    intern_free(&cutter->memory_rows);
    map_free(&cutter->nodes.all);
    vec_free(&cutter->kept_nodes);
    kept_stacks_free(&cutter->stacks);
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

bool cutter_keeps_row(struct cutter *cutter, struct table_copy *copy)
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
