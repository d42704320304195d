#include "memory_usage.h"

#include "loader.h"

#define MEMORY_COLUMNS \
    "start globalPid deviceId address bytes memKind memoryOperationType correlationId"
enum { TIME, PROCESS, DEVICE, ADDRESS, BYTES, MEMORY_KIND, OPERATION, CORRELATION };

enum { OPERATION_ALLOCATE, OPERATION_FREE };

/* By CUDA's kind. Pageable memory is the host's own, and has no heap. */
static const enum heap_kind heap_kinds[] = {
    HEAP_KINDS,   /* pageable */
    HEAP_PINNED,  /* pinned */
    HEAP_GPU,     /* device */
    HEAP_GPU,     /* array */
    HEAP_MANAGED, /* managed */
    HEAP_GPU,     /* a module's device variables */
    HEAP_MANAGED, /* a module's managed variables */
};

struct memory_reader {
    struct loader *loader;
    int64_t unsound;
};

static void take_row(void *context, const struct record *record)
{
    struct memory_reader *reader = context;
    int64_t time_ns = record_integer(record, TIME, ABSENT);
    int64_t bytes = record_integer(record, BYTES, -1);
    int64_t kind = record_integer(record, MEMORY_KIND, -1);
    int64_t operation = record_integer(record, OPERATION, -1);
    int64_t device = record_integer(record, DEVICE, 0);
    if (time_ns <= -TIME_LIMIT_NS || time_ns >= TIME_LIMIT_NS || bytes < 0 ||
        (uint64_t)kind >= LENGTH(heap_kinds) || (uint64_t)operation > OPERATION_FREE ||
        (heap_kinds[kind] != HEAP_PINNED && (uint64_t)device >= NONE)) {
        reader->unsound++;
        return;
    }
    if (heap_kinds[kind] == HEAP_KINDS)
        return;
    int64_t process = process_key(record_integer(record, PROCESS, ABSENT));
    int64_t correlation = record_integer(record, CORRELATION, 0);
    vec_push(&reader->loader->builder->memory_events,
             (struct memory_event){
                 .time_ns = time_ns,
                 .bytes = bytes,
                 .address = record_integer(record, ADDRESS, 0),
                 .kind = heap_kinds[kind],
                 .is_free = operation == OPERATION_FREE,
                 .gpu = sight_gpu(reader->loader, process, device),
                 .pid = low_id(process),
                 .tid = NONE,
                 .correlation = correlation > 0 ? (uint32_t)correlation : NONE,
             });
}

bool read_memory_usage(struct loader *loader, const struct load_options *options,
                       struct error *error)
{
    struct memory_reader reader = {.loader = loader};
    if (!database_has_table(&loader->database, MEMORY_TABLE))
        return true;
    const struct side_table table = {MEMORY_TABLE, MEMORY_COLUMNS, "reading allocations", take_row,
                                     &reader};
    bool is_read = read_side_table(loader, &table, options, error);
    if (reader.unsound) {
        char *warning =
            memory_format("the figures of memory leave out %s whose time, size or kind is unknown",
                          number_of(reader.unsound, "row").text);
        vec_push(&loader->profile->warnings, builder_string(loader->builder, warning));
        free(warning);
    }
    return is_read;
}

/* What a cut has events of. */
struct cut_reach {
    struct span span;
    struct interner pids;
    vec_bits gpus;
};

static struct cut_reach reach_of_cut(const struct cut *cut)
{
    const struct profile *profile = cut->profile;
    uint32_t count = (uint32_t)profile->events.item.count;
    struct cut_reach reach = {.span = SPAN_NONE, .gpus = bits_new(profile->gpus.count)};
    for (uint32_t id = 0; (id = bits_first(cut->kept, id, count)) != NONE; id++) {
        struct event event = {profile, id};
        const struct stream *stream = event_stream(event);
        uint32_t process =
            stream ? stream->process : profile->threads.at[event_thread(event)].process;
        intern(&reach.pids, &profile->processes.at[process].pid, sizeof(uint32_t));
        reach.span = span_union(reach.span, slice_span(&profile->events, id));
        if (stream)
            bits_set(reach.gpus.at, stream->gpu);
    }
    reach.span = cut->window.start_ns > -TIME_LIMIT_NS ? cut->window : reach.span;
    return reach;
}

static void add_key(struct interner *keys, const struct allocation *allocation, int64_t time_ns)
{
    struct memory_row_key key = {allocation->pid, time_ns, allocation->address};
    intern(keys, &key, sizeof key);
}

struct interner memory_rows_of_cut(const struct cut *cut)
{
    const struct profile *profile = cut->profile;
    struct interner keys = {0};
    if (!profile->heaps.count)
        return keys;
    struct cut_reach reach = reach_of_cut(cut);
    vec_each (heap, &profile->heaps) {
        bool has_work = heap->gpu != NONE && bits_has(reach.gpus.at, heap->gpu);
        for (uint32_t i = 0; i < heap->allocations.count; i++) {
            const struct allocation *own = &profile->allocations.at[heap->allocations.first + i];
            if (!span_touches(own->life, reach.span) ||
                (!has_work && intern_find(&reach.pids, &own->pid, sizeof own->pid) == NONE))
                continue;
            add_key(&keys, own, own->life.start_ns);
            /* Of what was allocated before the capture, the free is the only row. */
            if (own->life.end_ns <= reach.span.end_ns || own->life.start_ns == BEFORE_CAPTURE_NS)
                add_key(&keys, own, own->life.end_ns);
        }
    }
    intern_free(&reach.pids);
    vec_free(&reach.gpus);
    return keys;
}
