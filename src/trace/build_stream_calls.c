/* Gives each record, stream wait and synchronisation its stream, and each wait its record. */
#include "base/sort.h"
#include "stages.h"
#include "trace/event.h"

/* A record, under the id of its CUDA event or of its recording. */
struct dated_record {
    int64_t start_ns;
    uint32_t id;
    const struct stream_row *row;
};

typedef VEC(struct dated_record) vec_dated_records;

/* The records of one process. */
struct records {
    vec_dated_records by_event; /* these two are sorted by id, start and correlation id */
    vec_dated_records by_recording;
    vec_i64 without_call; /* sorted keys of a CUDA event and a correlation id */
};

struct resolver {
    struct profile *profile;
    const struct stream_facts *facts;
    vec_keyed streams;    /* sorted keys of a process and a stream's id */
    struct interner idle; /* numbers the profile's idle streams */
};

/* A number that sorts as the pair does. */
static int64_t key_of(uint32_t major, uint32_t minor)
{
    return ((int64_t)major + INT32_MIN) * (INT64_C(1) << 32) + minor;
}

static uint32_t style_of(const struct resolver *resolver, uint32_t process, uint32_t context,
                         uint32_t id)
{
    struct stream_key key = {resolver->profile->processes.at[process].pid, context, id};
    uint32_t found = intern_find(&resolver->facts->styles.keys, &key, sizeof key);
    return found == NONE ? STREAM_STYLE_UNKNOWN : resolver->facts->styles.at[found];
}

static uint32_t number_idle_stream(struct resolver *resolver, uint32_t process,
                                   const struct stream_row *row)
{
    struct profile *profile = resolver->profile;
    const uint32_t key[] = {process, row->context, row->stream};
    uint32_t number = intern(&resolver->idle, key, sizeof key);
    if (number == profile->idle_streams.count)
        vec_push(&profile->idle_streams,
                 (struct idle_stream){process, row->context, row->stream,
                                      style_of(resolver, process, row->context, row->stream)});
    return (uint32_t)profile->streams.count + number;
}

/* Exports give device 0 for the waits of every GPU, so the GPU only decides between namesakes. */
static uint32_t find_stream(struct resolver *resolver, uint32_t process,
                            const struct stream_row *row)
{
    if (row->stream == NONE)
        return NONE;
    const struct keyed *streams = resolver->streams.at;
    int64_t key = key_of(process, row->stream);
    uint32_t found = NONE;
    size_t namesakes = 0;
    size_t i = 0;
    bisect(i, resolver->streams.count, streams[i].key < key);
    for (; i < resolver->streams.count && streams[i].key == key; i++) {
        const struct stream *stream = &resolver->profile->streams.at[streams[i].item];
        if (stream->context == row->context && stream->ordinal == row->ordinal)
            return streams[i].item;
        if (stream->context == row->context || stream->context == NONE || row->context == NONE) {
            found = streams[i].item;
            namesakes++;
        }
    }
    if (!namesakes)
        return number_idle_stream(resolver, process, row);
    return namesakes == 1 ? found : NONE;
}

static void sort_records(vec_dated_records *records)
{
    vec_sort_by(each, records, each->row->correlation);
    vec_sort_by(each, records, each->start_ns);
    vec_sort_by(each, records, each->id);
}

static void add_records(struct resolver *resolver, uint32_t process, struct records *records)
{
    struct profile *profile = resolver->profile;
    vec_each (row, &resolver->facts->rows.at[process].records) {
        if (!event_means(event_in(profile, row->call), MEANS_EVENT_RECORD)) {
            vec_push(&records->without_call, key_of(row->event, row->correlation));
            continue;
        }
        vec_push(&profile->stream_calls,
                 (struct stream_call){row->call, STREAM_CALL_RECORD,
                                      find_stream(resolver, process, row), NONE});
        int64_t start_ns = profile->events.start_ns.at[row->call];
        if (row->event != NONE)
            vec_push(&records->by_event, (struct dated_record){start_ns, row->event, row});
        if (row->recording != NONE)
            vec_push(&records->by_recording, (struct dated_record){start_ns, row->recording, row});
    }
    sort_records(&records->by_event);
    sort_records(&records->by_recording);
    sort_numbers(records->without_call.at, records->without_call.count);
}

static bool precedes(const struct dated_record *a, const struct dated_record *b)
{
    if (a->id != b->id)
        return a->id < b->id;
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns;
    return a->row->correlation < b->row->correlation;
}

/* The latest record that has the wait's id and began before it; or NULL. */
static const struct stream_row *latest_before(const vec_dated_records *records,
                                              struct dated_record wait)
{
    size_t i = 0;
    bisect(i, records->count, precedes(&records->at[i], &wait));
    return i && records->at[i - 1].id == wait.id ? records->at[i - 1].row : NULL;
}

/* Whether a call that the profile lacks recorded the CUDA event again before the wait. */
static bool is_superseded(const struct records *records, const struct stream_row *record,
                          const struct stream_row *wait)
{
    const vec_i64 *keys = &records->without_call;
    size_t next = numbers_before(keys->at, keys->count, key_of(wait->event, record->correlation));
    return next < keys->count && keys->at[next] < key_of(wait->event, wait->correlation);
}

static uint32_t find_record(const struct profile *profile, const struct records *records,
                            const struct stream_row *wait)
{
    int64_t start_ns = profile->events.start_ns.at[wait->call];
    const struct stream_row *record = latest_before(
        &records->by_recording, (struct dated_record){start_ns, wait->recording, wait});
    if (record)
        return record->call;
    record = latest_before(&records->by_event, (struct dated_record){start_ns, wait->event, wait});
    if (!record || (record->recording != NONE && wait->recording != NONE) ||
        is_superseded(records, record, wait))
        return NONE;
    return record->call;
}

static void add_wait(struct resolver *resolver, uint32_t process, const struct records *records,
                     const struct stream_row *row)
{
    struct event call = {resolver->profile, row->call};
    struct stream_call entry = {.call = row->call, .stream = NONE, .record = NONE};
    if (event_class_of(call)->call.purpose == PURPOSE_STREAM_WAIT)
        entry.kind = STREAM_CALL_WAIT;
    else if (event_means(call, MEANS_STREAM_SYNC))
        entry.kind = STREAM_CALL_SYNC_STREAM;
    else if (event_means(call, MEANS_EVENT_SYNC))
        entry.kind = STREAM_CALL_SYNC_EVENT;
    else
        return;
    if (entry.kind != STREAM_CALL_SYNC_EVENT)
        entry.stream = find_stream(resolver, process, row);
    if (entry.kind != STREAM_CALL_SYNC_STREAM)
        entry.record = find_record(resolver->profile, records, row);
    vec_push(&resolver->profile->stream_calls, entry);
}

static void add_process(struct resolver *resolver, uint32_t process)
{
    struct stream_rows *rows = &resolver->facts->rows.at[process];
    struct records records = {0};
    add_records(resolver, process, &records);
    vec_each (row, &rows->waits)
        if (row->call != NONE)
            add_wait(resolver, process, &records, row);
    vec_free(&records.by_event);
    vec_free(&records.by_recording);
    vec_free(&records.without_call);
    stream_rows_free(rows);
}

/* Of several rows for one call, the first holds. */
static void sort_by_call(struct profile *profile)
{
    size_t kept = 0;
    vec_sort_by(each, &profile->stream_calls, each->call);
    vec_each (entry, &profile->stream_calls)
        if (!kept || profile->stream_calls.at[kept - 1].call != entry->call)
            profile->stream_calls.at[kept++] = *entry;
    profile->stream_calls.count = kept;
}

static void list_waits(struct profile *profile)
{
    const struct stream_call *calls = profile->stream_calls.at;
    for (uint32_t i = 0; i < profile->stream_calls.count; i++)
        if (calls[i].kind == STREAM_CALL_WAIT && calls[i].stream != NONE)
            vec_push(&profile->stream_waits, i);
    vec_sort_by(each, &profile->stream_waits, profile->events.start_ns.at[calls[*each].call]);
    vec_sort_by(each, &profile->stream_waits, calls[*each].stream);
}

void build_stream_calls(struct build *build)
{
    struct profile *profile = build->profile;
    struct resolver resolver = {.profile = profile, .facts = build->stream_facts};
    for (uint32_t i = 0; i < profile->streams.count; i++) {
        struct stream *stream = &profile->streams.at[i];
        stream->style = style_of(&resolver, stream->process, stream->context, stream->id);
        vec_push(&resolver.streams, (struct keyed){key_of(stream->process, stream->id), i});
    }
    sort_keyed(resolver.streams.at, resolver.streams.count);
    for (uint32_t process = 0; process < profile->processes.count; process++)
        add_process(&resolver, process);
    sort_by_call(profile);
    list_waits(profile);
    vec_free(&resolver.streams);
    intern_free(&resolver.idle);
}
