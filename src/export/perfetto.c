#include "export/perfetto.h"

#include "base/document.h"
#include "base/file.h"
#include "nesting.h"
#include "trace/merge.h"

/* The export's own ids have 24 bits, so those that are made up here lie above them. */
enum { FIRST_MADE_ID = 1 << 24, FLUSH_BYTES = 1 << 16 };

struct writer {
    FILE *stream;
    struct perfetto_export *export;
    struct buffer out;
    struct buffer text;
    bool has_begun;
    int64_t next_id;
};

/* A thread or a stream. */
struct origin {
    int64_t pid;
    int64_t first_tid; /* or negative, for one that is made up */
    const char *name;
    struct nesting nesting;
    vec_i64 tids; /* of each row of the nesting */
};

static void add_number(struct writer *writer, const char *key, int64_t number, int decimals)
{
    buffer_add(&writer->out, key);
    buffer_add_decimal(&writer->out, number, decimals);
}

static void add_text(struct writer *writer, const char *key, const char *text)
{
    buffer_add(&writer->out, key);
    document_add_text(&writer->out, text);
}

static void begin_record(struct writer *writer, const char *phase, int64_t pid, int64_t tid)
{
    if (writer->out.count >= FLUSH_BYTES) {
        fwrite(writer->out.at, 1, writer->out.count, writer->stream);
        buffer_cut(&writer->out, 0);
    }
    add_text(writer, writer->has_begun ? ",\n{\"ph\":" : "\n{\"ph\":", phase);
    add_number(writer, ",\"pid\":", pid, 0);
    add_number(writer, ",\"tid\":", tid, 0);
    writer->has_begun = true;
}

/* Microseconds with three decimals, written from the integer so that no nanosecond is lost. */
static void add_start(struct writer *writer, int64_t time_ns)
{
    add_number(writer, ",\"ts\":", time_ns - writer->export->origin_ns, 3);
}

static void add_naming(struct writer *writer, const char *what, int64_t pid, int64_t tid,
                       const char *name)
{
    begin_record(writer, "M", pid, tid);
    add_text(writer, ",\"name\":", what);
    add_text(writer, ",\"args\":{\"name\":", name);
    buffer_add(&writer->out, "}}");
}

/* The slices of one of Perfetto's threads must nest. Those that would not go to a further one. */
static int64_t place(struct writer *writer, struct origin *origin, struct span span)
{
    size_t row = nesting_place(&origin->nesting, span);
    if (row < origin->tids.count)
        return origin->tids.at[row];
    int64_t tid = !row && origin->first_tid >= 0 ? origin->first_tid : writer->next_id++;
    char *name = row ? memory_format("%s (%zu)", origin->name, row + 1) : memory_text(origin->name);
    add_naming(writer, "thread_name", origin->pid, tid, name);
    free(name);
    vec_push(&origin->tids, tid);
    return tid;
}

static void origin_free(struct origin *origin)
{
    nesting_free(&origin->nesting);
    vec_free(&origin->tids);
}

/* Leaves the slice's "args" open. Returns its thread. */
static int64_t begin_slice(struct writer *writer, struct origin *origin, const char *category,
                           const char *name, struct span span, bool is_instant)
{
    int64_t tid = place(writer, origin, span);
    begin_record(writer, is_instant ? "i" : "X", origin->pid, tid);
    add_start(writer, span.start_ns);
    if (is_instant)
        buffer_add(&writer->out, ",\"s\":\"t\"");
    else
        add_number(writer, ",\"dur\":", span_length(span), 3);
    add_text(writer, ",\"cat\":", category);
    add_text(writer, ",\"name\":", name);
    add_number(writer, ",\"args\":{\"start_ns\":", span.start_ns, 0);
    return tid;
}

static void add_shape(struct writer *writer, const char *key, const uint32_t shape[3])
{
    if (shape[0] == NONE || shape[1] == NONE || shape[2] == NONE)
        return;
    buffer_add(&writer->out, key);
    for (size_t axis = 0; axis < 3; axis++)
        add_number(writer, axis ? "," : "[", shape[axis], 0);
    buffer_add(&writer->out, "]");
}

static void add_arguments(struct writer *writer, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    if (event_correlation(event) != NONE)
        add_number(writer, ",\"correlation_id\":", event_correlation(event), 0);
    if (event_class->kind == EVENT_KERNEL) {
        add_shape(writer, ",\"grid\":", event_class->kernel.grid);
        add_shape(writer, ",\"block\":", event_class->kernel.block);
    } else if ((event_class->kind == EVENT_COPY || event_class->kind == EVENT_MEMSET) &&
               event_class->memory.bytes >= 0) {
        add_number(writer, ",\"bytes\":", event_class->memory.bytes, 0);
    } else if (event_class->activity == ACTIVITY_RANGE && event_class->range.domain != NONE) {
        add_text(writer, ",\"domain\":", profile_string(event.profile, event_class->range.domain));
    }
    buffer_cut(&writer->text, 0);
    if (event_add_payload(&writer->text, event))
        add_text(writer, ",\"payload\":", buffer_text(&writer->text));
    if (event_class->flags & CLASS_UNCLOSED)
        buffer_add(&writer->out, ",\"unclosed\":true");
}

/* One end of the flow to a piece of work, at the start of the slice that it binds to. */
static void add_flow(struct writer *writer, struct event at, struct event work, int64_t pid,
                     int64_t tid)
{
    bool is_end = at.id == work.id;
    begin_record(writer, is_end ? "f" : "s", pid, tid);
    add_start(writer, event_span(at).start_ns);
    add_number(writer, ",\"id\":", (int64_t)work.profile->file_index << 32 | work.id, 0);
    buffer_add(&writer->out, is_end ? ",\"bp\":\"e\"" : "");
    buffer_add(&writer->out, ",\"cat\":\"launch\",\"name\":\"launch\"}");
}

static void add_event(struct writer *writer, struct origin *origin, const struct subset *subset,
                      struct event event)
{
    const struct range_tree *range_tree = &event.profile->range_tree;
    buffer_cut(&writer->text, 0);
    event_add_shown_name(&writer->text, event, true);
    int64_t tid = begin_slice(writer, origin, kind_keys[event_kind(event)], writer->text.at,
                              event_span(event), event_kind(event) == EVENT_MARK);
    add_arguments(writer, event);
    buffer_add(&writer->out, "}}");
    writer->export->events++;

    struct event link = event_link(event);
    if (!link.profile)
        return;
    if (event_is_gpu_work(event)) {
        if (subset_has(subset, link.id))
            add_flow(writer, event, event, origin->pid, tid);
        return;
    }
    /* All that one call launched lies together in the range tree. */
    for (uint32_t node = range_tree->node.at[link.id]; node < range_tree->event.count; node++) {
        struct event work = range_tree_member(event.profile, node);
        if (!event_is_gpu_work(work) || event_link(work).id != event.id)
            break;
        if (subset_has(subset, work.id))
            add_flow(writer, event, work, origin->pid, tid);
    }
}

/* Empties the merge, and frees it and the origin. */
static void add_events(struct writer *writer, struct origin *origin, const struct subset *subset,
                       struct merge *merge)
{
    struct progress *progress = writer->export->progress;
    for (uint32_t id = 0, track = 0; !ferror(writer->stream) && !progress_cancelled(progress) &&
                                     merge_next(merge, &id, &track);) {
        add_event(writer, origin, subset, (struct event){subset->profile, id});
        progress_advance(progress, 1);
    }
    merge_free(merge);
    origin_free(origin);
}

static void add_gpu(struct writer *writer, const struct subset *subset, uint32_t gpu)
{
    const struct profile *profile = subset->profile;
    const char *model = profile_gpu_model(profile, gpu);
    struct index_range streams = profile->gpus.at[gpu].streams;
    int64_t pid = writer->next_id++;
    char *name =
        memory_format("%s%s%s", trace_gpu_name(writer->export->selection->trace, profile, gpu).text,
                      model ? " " : "", model ? model : "");
    add_naming(writer, "process_name", pid, 0, name);
    free(name);
    for (uint32_t i = streams.first; i < streams.first + streams.count; i++) {
        struct merge merge = {0};
        struct short_text stream = short_text_of("stream %u", profile->streams.at[i].id);
        struct origin origin = {.pid = pid, .first_tid = -1, .name = stream.text};
        merge_add_tracks(&merge, profile, profile->streams.at[i].tracks, SPAN_ALL,
                         subset->events.kept.at);
        add_events(writer, &origin, subset, &merge);
    }
}

/* Ranks on different machines may share their ids. */
static void add_threads(struct writer *writer, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    bool is_alone = writer->export->selection->subsets.count == 1;
    struct buffer name = {0};
    int64_t pid = 0;
    for (uint32_t i = 0, named = NONE; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.at[i];
        const struct process *process = &profile->processes.at[thread->process];
        struct merge merge = {0};
        for (enum role role = 0; role < ROLES; role++)
            merge_add_tracks(&merge, profile, thread->tracks[role], SPAN_ALL,
                             subset->events.kept.at);
        if (merge.heap.count && named != thread->process) {
            const char *own = file_name(profile_string(profile, process->name));
            named = thread->process;
            pid = is_alone && process->pid != NONE ? process->pid : writer->next_id++;
            buffer_cut(&name, 0);
            if (!is_alone)
                buffer_format(&name, "rank %u ", profile_process_rank(profile, thread->process));
            buffer_add(&name, *own ? own : "process");
            add_naming(writer, "process_name", pid, 0, name.at);
        }
        buffer_cut(&name, 0);
        profile_add_thread_name(&name, profile, i);
        int64_t tid = is_alone && thread->tid != NONE ? (int64_t)thread->tid : -1;
        struct origin origin = {pid, tid, name.at, .nesting.nests = true};
        add_events(writer, &origin, subset, &merge);
    }
    buffer_free(&name);
}

static void add_bookmarks(struct writer *writer)
{
    const struct perfetto_export *export = writer->export;
    struct origin origin = {
        .pid = writer->next_id++, .first_tid = -1, .name = "bookmarks", .nesting.nests = true};
    if (export->bookmarks.count)
        add_naming(writer, "process_name", origin.pid, 0, "bookmarks");
    vec_each (bookmark, &export->bookmarks) {
        begin_slice(writer, &origin, "bookmark", bookmark->name, bookmark->span,
                    !span_length(bookmark->span));
        add_text(writer, ",\"note\":", bookmark->note);
        buffer_add(&writer->out, "}}");
    }
    origin_free(&origin);
}

/* Time 0 is the profile's own, unless times are negative, or so large that doubles round them. */
static int64_t choose_origin(const struct perfetto_export *export)
{
    int64_t first_ns = export->bookmarks.count ? export->bookmarks.at->span.start_ns : INT64_MAX;
    vec_each (subset, &export->selection->subsets) {
        for (uint32_t i = 0; i < subset->profile->events.tracks.count; i++) {
            struct track track = subset_track(subset, i);
            struct span extent = track_extent(&track);
            first_ns = span_exists(extent) ? MIN(first_ns, extent.start_ns) : first_ns;
        }
    }
    return first_ns != INT64_MAX && (first_ns < 0 || first_ns > 1000000 * SECOND_NS) ? first_ns : 0;
}

void perfetto_write(FILE *stream, struct perfetto_export *export)
{
    struct writer writer = {.stream = stream, .export = export, .next_id = FIRST_MADE_ID};
    export->origin_ns = choose_origin(export);
    add_number(&writer,
               "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":", export->origin_ns, 0);
    buffer_add(&writer.out, "},\"traceEvents\":[");
    add_bookmarks(&writer);
    vec_each (subset, &export->selection->subsets) {
        for (uint32_t gpu = 0; gpu < subset->profile->gpus.count; gpu++)
            if (bits_has(subset->gpus.at, gpu))
                add_gpu(&writer, subset, gpu);
        add_threads(&writer, subset);
    }
    buffer_add(&writer.out, "\n]}\n");
    fwrite(writer.out.at, 1, writer.out.count, stream);
    buffer_free(&writer.out);
    buffer_free(&writer.text);
}
