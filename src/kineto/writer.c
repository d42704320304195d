/*
 * Writes a profile's events as a trace. Nothing is copied from the original file, so what is not
 * named here cannot get into a cut.
 */
#include <unistd.h>
#include <zlib.h>

#include "base/document.h"
#include "base/file.h"
#include "base/sort.h"
#include "kineto/format.h"
#include "reader.h"
#include "trace/frame_stacks.h"
#include "trace/stream_calls.h"

enum { FLUSH_BYTES = 1 << 16 };

struct writer {
    struct cut *cut;
    const struct profile *profile;
    gzFile file;
    struct buffer out;
    struct buffer text;
    bool has_events;
    bool has_failed;
};

static void flush(struct writer *writer)
{
    if (writer->out.count && !gzwrite(writer->file, writer->out.at, (unsigned)writer->out.count))
        writer->has_failed = true;
    buffer_cut(&writer->out, 0);
}

static void add_key(struct writer *writer, const char *key)
{
    buffer_add(&writer->out, *vec_last(&writer->out) == '{' ? "\"" : ", \"");
    buffer_add(&writer->out, key);
    buffer_add(&writer->out, "\": ");
}

static void add_text(struct writer *writer, enum field field, const char *text)
{
    add_key(writer, field_keys[field]);
    document_add_text(&writer->out, text);
}

/* Leaves out what is unknown. */
static void add_number(struct writer *writer, enum field field, int64_t number)
{
    if (number == NONE || (number < 0 && field != FIELD_CHANGE))
        return;
    add_key(writer, field_keys[field]);
    buffer_add_decimal(&writer->out, number, 0);
}

static void add_time(struct writer *writer, enum field field, int64_t ns)
{
    add_key(writer, field_keys[field]);
    buffer_add_decimal(&writer->out, ns, 3);
}

/* Where an event is shown: a process and a thread, or a GPU and a stream. */
struct track_ids {
    uint32_t pid;
    uint32_t tid;
};

static void begin_record(struct writer *writer, const char *phase, const char *category,
                         const char *name, struct track_ids ids, struct span span)
{
    if (writer->out.count > FLUSH_BYTES)
        flush(writer);
    buffer_add(&writer->out, writer->has_events ? ",\n  {" : "\n  {");
    writer->has_events = true;
    add_text(writer, FIELD_PHASE, phase);
    if (category)
        add_text(writer, FIELD_CATEGORY, category);
    add_text(writer, FIELD_NAME, name);
    add_number(writer, FIELD_PID, ids.pid);
    add_number(writer, FIELD_TID, ids.tid);
    add_time(writer, FIELD_START, span.start_ns);
    if (*phase == 'X')
        add_time(writer, FIELD_DURATION, span_length(span));
}

static void begin_arguments(struct writer *writer)
{
    add_key(writer, field_keys[FIELD_ARGUMENTS]);
    buffer_add(&writer->out, "{");
}

static struct track_ids ids_of_thread(const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    return (struct track_ids){profile->processes.at[own->process].pid, own->tid};
}

static struct track_ids ids_of(struct event event)
{
    const struct stream *stream = event_stream(event);
    return stream ? (struct track_ids){event.profile->gpus.at[stream->gpu].number, stream->id}
                  : ids_of_thread(event.profile, event_thread(event));
}

static struct span span_in_cut(const struct cut *cut, struct event event)
{
    struct span own = slice_span(&event.profile->events, event.id);
    struct span span = span_touches(own, cut->window) ? span_common(own, cut->window) : own;
    span.start_ns = cut->whole && bits_has(cut->whole, event.id) ? own.start_ns : span.start_ns;
    return span;
}

static void add_shape(struct writer *writer, enum field field, const uint32_t shape[3])
{
    if (shape[0] == NONE || shape[1] == NONE || shape[2] == NONE)
        return;
    add_key(writer, field_keys[field]);
    buffer_format(&writer->out, "[%u, %u, %u]", shape[0], shape[1], shape[2]);
}

/* A group goes by a number, as its name may say something of the job. */
static void add_message(struct writer *writer, struct message message)
{
    if (!message.operation)
        return;
    add_text(writer, FIELD_COLLECTIVE, collective_type_name(message.operation));
    add_text(writer, FIELD_ELEMENT_TYPE, "Byte");
    add_number(writer, FIELD_ELEMENTS_IN, message.bytes);
    add_number(writer, FIELD_ELEMENTS_OUT, message.bytes);
    if (message.route.communicator)
        add_text(writer, FIELD_GROUP_NAME, short_text_of("%u", message.route.communicator).text);
    if (message.route.peer)
        add_number(writer,
                   message.operation == COLLECTIVE_SEND ? FIELD_TARGET_RANK : FIELD_SOURCE_RANK,
                   message.route.peer - 1);
}

static const char *word_of(const char *const *words, uint32_t number)
{
    for (uint32_t i = 0; words[i]; i++)
        if (i == number && *words[i])
            return words[i];
    return "Unknown";
}

static void add_work_name(struct buffer *out, struct event work)
{
    const struct event_class *own = event_class_of(work);
    if (own->kind == EVENT_COPY)
        buffer_format(out, "Memcpy %s (%s -> %s)",
                      word_of(copy_direction_words, own->memory.direction),
                      word_of(memory_kind_words, own->memory.source),
                      word_of(memory_kind_words, own->memory.target));
    else if (own->kind == EVENT_MEMSET)
        buffer_format(out, "Memset (%s)", word_of(memory_kind_words, own->memory.target));
    else
        buffer_add(out, profile_string(work.profile, own->full_name));
}

static void add_work_arguments(struct writer *writer, struct event work)
{
    const struct event_class *own = event_class_of(work);
    add_number(writer, FIELD_DEVICE, ids_of(work).pid);
    add_number(writer, FIELD_CONTEXT, event_stream(work)->context);
    add_number(writer, FIELD_STREAM, event_stream(work)->id);
    add_number(writer, FIELD_CORRELATION, event_correlation(work));
    if (own->kind == EVENT_COPY || own->kind == EVENT_MEMSET)
        add_number(writer, FIELD_BYTES, own->memory.bytes);
    if (own->kind != EVENT_KERNEL)
        return;
    add_number(writer, FIELD_REGISTERS, own->kernel.registers);
    add_number(writer, FIELD_SHARED, kernel_shared_bytes(own));
    add_shape(writer, FIELD_GRID, own->kernel.grid);
    add_shape(writer, FIELD_BLOCK, own->kernel.block);
    add_message(writer, event_message(work));
}

static void add_range_arguments(struct writer *writer, struct event range)
{
    static const enum field lists[] = {FIELD_DIMENSIONS, FIELD_TYPES, FIELD_VALUES};
    const struct event_class *own = event_class_of(range);
    const char *stack = profile_string(range.profile, own->range.stack);
    json_t *inputs = own->range.arguments == NONE
                         ? NULL
                         : json_loads(profile_string(range.profile, own->range.arguments), 0, NULL);
    if (own->flags & CLASS_HAS_SEQ)
        add_number(writer, FIELD_SEQUENCE, range.profile->sides.at[range.id].counters.seq);
    for (size_t i = 0; i < LENGTH(lists); i++) {
        char *list = json_array_size(json_array_get(inputs, i))
                         ? json_dumps(json_array_get(inputs, i), 0)
                         : NULL;
        if (list) {
            add_key(writer, field_keys[lists[i]]);
            buffer_add(&writer->out, list);
        }
        free(list);
    }
    json_decref(inputs);
    buffer_cut(&writer->text, 0);
    for (size_t length = 0; *stack; stack += length + (stack[length] != '\0')) {
        length = strcspn(stack, ";");
        buffer_separate(&writer->text, ";");
        frame_name_add_shared(&writer->text, stack, length);
    }
    if (writer->text.count)
        add_text(writer, FIELD_STACK, writer->text.at);
    add_message(writer, event_message(range));
}

/* NULL for a kind that a trace does not have. */
static const char *category_of(struct event event)
{
    static const char *const categories[EVENT_KINDS] = {
        [EVENT_KERNEL] = "kernel",         [EVENT_GRAPH] = "kernel",
        [EVENT_COPY] = "gpu_memcpy",       [EVENT_MEMSET] = "gpu_memset",
        [EVENT_RANGE] = "user_annotation", [EVENT_MARK] = "cpu_instant_event",
        [EVENT_CALL] = "cuda_runtime",     [EVENT_OVERHEAD] = "overhead",
        [EVENT_PYTHON] = "python_function"};
    bool is_operator =
        (event_class_of(event)->flags & CLASS_OPERATOR) || event_means(event, MEANS_ATEN);
    return is_operator ? "cpu_op" : categories[event_kind(event)];
}

/* The arrow from a launch to its work, for other viewers. */
static void add_flow(struct writer *writer, struct event event, struct span span)
{
    if (!event_link(event).profile || !bits_has(writer->cut->kept, event_link(event).id))
        return;
    begin_record(writer, event_is_gpu_work(event) ? "f" : "s", "ac2g", "ac2g", ids_of(event), span);
    buffer_format(&writer->out, ", \"id\": %u%s}", event_correlation(event),
                  event_is_gpu_work(event) ? ", \"bp\": \"e\"" : "");
}

static uint32_t stream_id(const struct profile *profile, uint32_t stream)
{
    if (stream == NONE)
        return NONE;
    return stream < profile->streams.count
               ? profile->streams.at[stream].id
               : profile->idle_streams.at[stream - profile->streams.count].id;
}

static void add_sync(struct writer *writer, struct event call, struct span span)
{
    static const char *const names[] = {[STREAM_CALL_WAIT] = "Stream Wait Event",
                                        [STREAM_CALL_SYNC_STREAM] = "Stream Sync",
                                        [STREAM_CALL_SYNC_EVENT] = "Event Sync"};
    const struct profile *profile = call.profile;
    const struct stream_call *wait = stream_call_of(call);
    if (!wait || wait->kind == STREAM_CALL_RECORD)
        return;
    struct event record = event_in(profile, wait->record);
    uint32_t stream = stream_id(profile, wait->stream);
    begin_record(writer, "X", "cuda_sync", names[wait->kind],
                 (struct track_ids){profile->gpus.count ? profile->gpus.at->number : 0,
                                    stream == NONE ? 0 : stream},
                 span);
    begin_arguments(writer);
    add_number(writer, FIELD_STREAM, stream);
    add_number(writer, FIELD_CORRELATION, event_correlation(call));
    if (record.profile && stream_call_of(record)) {
        add_number(writer, FIELD_AWAITED_STREAM,
                   stream_id(profile, stream_call_of(record)->stream));
        add_number(writer, FIELD_AWAITED_RECORD, event_correlation(record));
    }
    buffer_add(&writer->out, "}}");
}

/* A word that is an absolute path keeps only its last part. */
static void add_without_folders(struct buffer *out, const char *name)
{
    static const char breaks[] = " \t\"'=:,([";
    while (*name) {
        size_t length = strcspn(name, breaks);
        length += name[length] != '\0';
        const char *last = *name == '/' ? memrchr(name, '/', length) : NULL;
        const char *kept = last && last > name ? last + 1 : name;
        buffer_add_bytes(out, kept, length - (size_t)(kept - name));
        name += length;
    }
}

static void add_event(struct writer *writer, struct event event)
{
    enum event_kind kind = event_kind(event);
    struct span span = span_in_cut(writer->cut, event);
    buffer_cut(&writer->text, 0);
    if (kind == EVENT_PYTHON)
        frame_name_add_shared(&writer->text, event_name(event), strlen(event_name(event)));
    else if (event_is_gpu_work(event))
        add_work_name(&writer->text, event);
    else
        add_without_folders(&writer->text, event_name(event));
    begin_record(writer, kind == EVENT_MARK ? "i" : "X", category_of(event),
                 buffer_text(&writer->text), ids_of(event), span);
    begin_arguments(writer);
    if (event_is_gpu_work(event))
        add_work_arguments(writer, event);
    else if (kind == EVENT_RANGE)
        add_range_arguments(writer, event);
    else if (kind == EVENT_CALL)
        add_number(writer, FIELD_CORRELATION, event_correlation(event));
    buffer_add(&writer->out, "}}");
    if (event_is_gpu_work(event) || kind == EVENT_CALL)
        add_flow(writer, event, span);
    if (kind == EVENT_CALL)
        add_sync(writer, event, span);
    writer->cut->rows++;
}

/* An allocation's place in its heap stands for its address. */
static void add_heap(struct writer *writer, const struct heap *heap)
{
    const struct allocation *all = writer->profile->allocations.at + heap->allocations.first;
    struct span window =
        span_common(writer->cut->sampled, (struct span){1 - TIME_LIMIT_NS, TIME_LIMIT_NS});
    vec_keyed changes = {0}; /* twice the place, plus 1 for an allocation */
    int64_t live_bytes = 0;
    for (uint32_t i = 0; i < heap->allocations.count; i++) {
        struct span life = all[i].life;
        if (life.start_ns >= window.start_ns && life.start_ns < window.end_ns)
            vec_push(&changes, (struct keyed){life.start_ns, 2 * i + 1});
        else if (life.start_ns < window.start_ns && life.end_ns >= window.start_ns)
            live_bytes = number_add(live_bytes, all[i].bytes);
        if (life.end_ns >= window.start_ns && life.end_ns < window.end_ns)
            vec_push(&changes, (struct keyed){life.end_ns, 2 * i});
    }
    sort_keyed(changes.at, changes.count);
    vec_each (change, &changes) {
        const struct allocation *own = &all[change->item / 2];
        int64_t bytes = change->item % 2 ? own->bytes : -own->bytes;
        live_bytes = number_add(live_bytes, bytes);
        begin_record(writer, "i", "cpu_instant_event", "[memory]",
                     own->thread == NONE ? (struct track_ids){own->pid, own->pid}
                                         : ids_of_thread(writer->profile, own->thread),
                     (struct span){change->key, change->key});
        begin_arguments(writer);
        add_number(writer, FIELD_DEVICE_TYPE, 1);
        add_number(writer, FIELD_DEVICE_ID, heap->gpu_number);
        add_number(writer, FIELD_ADDRESS, change->item / 2 + 1);
        add_number(writer, FIELD_CHANGE, bytes);
        add_number(writer, FIELD_ALLOCATED, live_bytes);
        buffer_add(&writer->out, "}}");
    }
    vec_free(&changes);
}

static void add_thread_names(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        if (!*profile_string(profile, profile->threads.at[i].name))
            continue;
        begin_record(writer, "M", NULL, "thread_name", ids_of_thread(profile, i), (struct span){0});
        begin_arguments(writer);
        add_text(writer, FIELD_OWN_NAME, profile_string(profile, profile->threads.at[i].name));
        buffer_add(&writer->out, "}}");
    }
}

static json_t *device_entry(const struct profile *profile, const struct gpu *gpu)
{
    const struct device *device = &profile->devices.at[gpu->device];
    return json_pack("{sIsosIsIsIsIsIsIsIsI}", "id", (json_int_t)gpu->number, "name",
                     document_text(profile_string(profile, device->name)), "totalGlobalMem",
                     (json_int_t)device->memory_bytes, "computeMajor", (json_int_t)device->major,
                     "numSms", (json_int_t)device->multiprocessors, "warpSize",
                     (json_int_t)(device->most.warps ? 32 : 0), "maxThreadsPerMultiprocessor",
                     (json_int_t)device->most.warps * 32, "regsPerMultiprocessor",
                     (json_int_t)device->most.registers, "sharedMemPerMultiprocessor",
                     (json_int_t)device->most.shared_bytes, "maxBlocksPerMultiprocessor",
                     (json_int_t)device->most.blocks);
}

/* A cut keeps its rank but not the job's size, so that no rank that was left out is missed. */
static void add_header(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    const struct cut *cut = writer->cut;
    const struct launched *launched = &profile->facts.launched;
    json_t *devices = json_array();
    json_t *known = cut->known ? json_array() : NULL;
    json_t *job =
        launched->ranks[0] ? json_pack("{sI}", "rank", (json_int_t)launched->ranks[0] - 1) : NULL;
    if (job && !cut->known && launched->sizes[0])
        json_object_set_new(job, "world_size", json_integer(launched->sizes[0]));
    vec_each (gpu, &profile->gpus) {
        struct span span = cut->known ? cut->known[gpu - profile->gpus.at] : SPAN_NONE;
        if (gpu->device != NONE)
            json_array_append_new(devices, device_entry(profile, gpu));
        if (span_exists(span))
            json_array_append_new(known, json_pack("{sIsIsI}", "device", (json_int_t)gpu->number,
                                                   "start_ns", (json_int_t)span.start_ns, "end_ns",
                                                   (json_int_t)span.end_ns));
    }
    json_t *header = json_pack(
        "{sis{sbsbso*ss*}sosIso*}", "schemaVersion", 1, header_keys[HEADER_OURS], "demo",
        profile->facts.is_demo, "truncated", profile->facts.is_truncated, "gpus", known, "steps",
        cut->steps, header_keys[HEADER_DEVICES], devices, header_keys[HEADER_BASE_TIME],
        (json_int_t)profile->facts.start_utc_ns, header_keys[HEADER_JOB], job);
    char *text = json_dumps(header, JSON_EMBED);
    buffer_format(&writer->out, "{%s,\n\"%s\": [", text, header_keys[HEADER_EVENTS]);
    free(text);
    json_decref(header);
}

static bool write_trace(struct cut *cut, const char *path, mode_t mode, bool is_packed,
                        const struct load_options *options, struct error *error)
{
    const struct profile *profile = cut->profile;
    struct draft draft = {0};
    if (!draft_open(&draft, path, mode, error))
        return false;
    struct writer writer = {cut, profile,
                            .file = gzdopen(dup(fileno(draft.stream)), is_packed ? "wb" : "wbT")};
    add_header(&writer);
    add_thread_names(&writer);
    for (struct event event = {profile, 0};
         event.id < profile->events.item.count && !progress_cancelled(options->progress);
         event.id++)
        if (bits_has(cut->kept, event.id) && category_of(event))
            add_event(&writer, event);
    vec_each (heap, &profile->heaps)
        if (heap->kind == HEAP_GPU)
            add_heap(&writer, heap);
    buffer_add(&writer.out, "\n]}\n");
    flush(&writer);
    buffer_free(&writer.out);
    buffer_free(&writer.text);
    bool is_written =
        (gzclose(writer.file) == Z_OK && !writer.has_failed) || file_failed(error, "write", path);
    if (is_written && (!progress_cancelled(options->progress) || error_cancelled(error)))
        return draft_commit(&draft, error);
    draft_discard(&draft);
    return false;
}

bool kineto_write_cut(struct cut *cut, const char *path, const struct load_options *options,
                      struct error *error)
{
    return write_trace(cut, path, 0666, file_has_suffix(path, ".gz"), options, error);
}

bool kineto_copy_without_secrets(const char *from, const char *to, mode_t mode,
                                 const struct load_options *options, struct error *error)
{
    struct builder builder;
    struct profile *profile = NULL;
    struct family_rules none = {0};
    builder_init(&builder, &kineto_format, from, &none);
    if (kineto_read(&builder, from, options, error))
        profile = builder_finish(&builder, options, error);
    builder_free(&builder);
    struct cut all = CUT_OF_ALL(profile);
    bool is_copied = profile && write_trace(&all, to, mode, true, options, error);
    profile_free(profile);
    return is_copied;
}
