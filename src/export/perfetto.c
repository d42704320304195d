#include "export/perfetto.h"

#include "base/document.h"
#include "base/file.h"
#include "nesting.h"
#include "trace/merge.h"

/* The export's own ids have 24 bits, so those that are made up here lie above them. */
enum { FIRST_MADE_ID = 1 << 24, FLUSH_BYTES = 1 << 16 };

struct writing {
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

static void add_number(struct writing *writing, const char *key, int64_t number, int decimals)
{
    buffer_add(&writing->out, key);
    buffer_add_decimal(&writing->out, number, decimals);
}

static void add_text(struct writing *writing, const char *key, const char *text)
{
    buffer_add(&writing->out, key);
    document_add_text(&writing->out, text);
}

static void begin_record(struct writing *writing, const char *phase, int64_t pid, int64_t tid)
{
    if (writing->out.count >= FLUSH_BYTES) {
        fwrite(writing->out.at, 1, writing->out.count, writing->stream);
        buffer_cut(&writing->out, 0);
    }
    add_text(writing, writing->has_begun ? ",\n{\"ph\":" : "\n{\"ph\":", phase);
    add_number(writing, ",\"pid\":", pid, 0);
    add_number(writing, ",\"tid\":", tid, 0);
    writing->has_begun = true;
}

/* Microseconds with three decimals, written from the integer so that no nanosecond is lost. */
static void add_start(struct writing *writing, int64_t time_ns)
{
    add_number(writing, ",\"ts\":", time_ns - writing->export->origin_ns, 3);
}

static void add_naming(struct writing *writing, const char *what, int64_t pid, int64_t tid,
                       const char *name)
{
    begin_record(writing, "M", pid, tid);
    add_text(writing, ",\"name\":", what);
    add_text(writing, ",\"args\":{\"name\":", name);
    buffer_add(&writing->out, "}}");
}

/* The slices of one of Perfetto's threads must nest. Those that would not go to a further one. */
static int64_t place(struct writing *writing, struct origin *origin, struct span span)
{
    size_t row = nesting_place(&origin->nesting, span);
    if (row < origin->tids.count)
        return origin->tids.at[row];
    int64_t tid = !row && origin->first_tid >= 0 ? origin->first_tid : writing->next_id++;
    char *name = row ? memory_format("%s (%zu)", origin->name, row + 1) : memory_text(origin->name);
    add_naming(writing, "thread_name", origin->pid, tid, name);
    free(name);
    vec_push(&origin->tids, tid);
    return tid;
}

static void origin_free(struct origin *origin)
{
    nesting_free(&origin->nesting);
    vec_free(&origin->tids);
}

/* Leaves its "args" open. Returns its thread. */
static int64_t begin_slice(struct writing *writing, struct origin *origin, const char *category,
                           const char *name, struct span span, bool is_instant)
{
    int64_t tid = place(writing, origin, span);
    begin_record(writing, is_instant ? "i" : "X", origin->pid, tid);
    add_start(writing, span.start_ns);
    if (is_instant)
        buffer_add(&writing->out, ",\"s\":\"t\"");
    else
        add_number(writing, ",\"dur\":", span_length(span), 3);
    add_text(writing, ",\"cat\":", category);
    add_text(writing, ",\"name\":", name);
    add_number(writing, ",\"args\":{\"start_ns\":", span.start_ns, 0);
    return tid;
}

static void add_shape(struct writing *writing, const char *key, const uint32_t shape[3])
{
    if (shape[0] == NONE || shape[1] == NONE || shape[2] == NONE)
        return;
    buffer_add(&writing->out, key);
    for (size_t axis = 0; axis < 3; axis++)
        add_number(writing, axis ? "," : "[", shape[axis], 0);
    buffer_add(&writing->out, "]");
}

static void add_arguments(struct writing *writing, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    if (event_correlation(event) != NONE)
        add_number(writing, ",\"correlation_id\":", event_correlation(event), 0);
    if (event_class->kind == EVENT_KERNEL) {
        add_shape(writing, ",\"grid\":", event_class->kernel.grid);
        add_shape(writing, ",\"block\":", event_class->kernel.block);
    } else if ((event_class->kind == EVENT_COPY || event_class->kind == EVENT_MEMSET) &&
               event_class->memory.bytes >= 0) {
        add_number(writing, ",\"bytes\":", event_class->memory.bytes, 0);
    } else if (event_class->activity == ACTIVITY_RANGE && event_class->range.domain != NONE) {
        add_text(writing, ",\"domain\":", profile_string(event.profile, event_class->range.domain));
    }
    buffer_cut(&writing->text, 0);
    if (event_add_payload(&writing->text, event))
        add_text(writing, ",\"payload\":", buffer_text(&writing->text));
    if (event_class->flags & CLASS_UNCLOSED)
        buffer_add(&writing->out, ",\"unclosed\":true");
}

/* One end of the flow to a piece of work, at the start of the slice that it binds to. */
static void add_flow(struct writing *writing, struct event at, struct event work, int64_t pid,
                     int64_t tid)
{
    bool is_end = at.id == work.id;
    begin_record(writing, is_end ? "f" : "s", pid, tid);
    add_start(writing, event_span(at).start_ns);
    add_number(writing, ",\"id\":", (int64_t)work.profile->file_index << 32 | work.id, 0);
    buffer_add(&writing->out, is_end ? ",\"bp\":\"e\"" : "");
    buffer_add(&writing->out, ",\"cat\":\"launch\",\"name\":\"launch\"}");
}

static void add_event(struct writing *writing, struct origin *origin, const struct subset *subset,
                      struct event event)
{
    const struct range_tree *range_tree = &event.profile->range_tree;
    buffer_cut(&writing->text, 0);
    event_add_shown_name(&writing->text, event, true);
    int64_t tid = begin_slice(writing, origin, kind_keys[event_kind(event)], writing->text.at,
                              event_span(event), event_kind(event) == EVENT_MARK);
    add_arguments(writing, event);
    buffer_add(&writing->out, "}}");
    writing->export->events++;

    struct event link = event_link(event);
    if (!link.profile)
        return;
    if (event_is_gpu_work(event)) {
        if (subset_has(subset, link.id))
            add_flow(writing, event, event, origin->pid, tid);
        return;
    }
    /* All that one call launched lies together in the range tree. */
    for (uint32_t node = range_tree->node.at[link.id]; node < range_tree->event.count; node++) {
        struct event work = range_tree_member(event.profile, node);
        if (!event_is_gpu_work(work) || event_link(work).id != event.id)
            break;
        if (subset_has(subset, work.id))
            add_flow(writing, event, work, origin->pid, tid);
    }
}

/* Empties the merge, and frees it and the origin. */
static void add_events(struct writing *writing, struct origin *origin, const struct subset *subset,
                       struct merge *merge)
{
    struct progress *progress = writing->export->progress;
    for (uint32_t id = 0, track = 0; !ferror(writing->stream) && !progress_cancelled(progress) &&
                                     merge_next(merge, &id, &track);) {
        add_event(writing, origin, subset, (struct event){subset->profile, id});
        progress_advance(progress, 1);
    }
    merge_free(merge);
    origin_free(origin);
}

static void add_gpu(struct writing *writing, const struct subset *subset, uint32_t gpu)
{
    const struct profile *profile = subset->profile;
    const char *model = profile_gpu_model(profile, gpu);
    struct index_range streams = profile->gpus.at[gpu].streams;
    int64_t pid = writing->next_id++;
    char *name = memory_format("%s%s%s",
                               trace_gpu_name(writing->export->selection->trace, profile, gpu).text,
                               model ? " " : "", model ? model : "");
    add_naming(writing, "process_name", pid, 0, name);
    free(name);
    for (uint32_t i = streams.first; i < streams.first + streams.count; i++) {
        struct merge merge = {0};
        name = memory_format("stream %u", profile->streams.at[i].id);
        merge_add_tracks(&merge, profile, profile->streams.at[i].tracks, SPAN_ALL,
                         subset->events.kept.at);
        add_events(writing, &(struct origin){.pid = pid, .first_tid = -1, .name = name}, subset,
                   &merge);
        free(name);
    }
}

/* Ranks on different machines may share their ids. */
static void add_threads(struct writing *writing, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    bool is_alone = writing->export->selection->subsets.count == 1;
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
            pid = is_alone && process->pid != NONE ? process->pid : writing->next_id++;
            buffer_cut(&name, 0);
            if (!is_alone)
                buffer_format(&name, "rank %u ", profile_process_rank(profile, thread->process));
            buffer_add(&name, *own ? own : "process");
            add_naming(writing, "process_name", pid, 0, name.at);
        }
        buffer_cut(&name, 0);
        profile_add_thread_name(&name, profile, i);
        struct origin origin = {.pid = pid,
                                .first_tid =
                                    is_alone && thread->tid != NONE ? (int64_t)thread->tid : -1,
                                .name = name.at,
                                .nesting.nests = true};
        add_events(writing, &origin, subset, &merge);
    }
    buffer_free(&name);
}

static void add_bookmarks(struct writing *writing)
{
    const struct perfetto_export *export = writing->export;
    struct origin origin = {
        .pid = writing->next_id++, .first_tid = -1, .name = "bookmarks", .nesting.nests = true};
    if (export->bookmark_count)
        add_naming(writing, "process_name", origin.pid, 0, "bookmarks");
    for (size_t i = 0; i < export->bookmark_count; i++) {
        const struct annotation *bookmark = &export->bookmarks[i];
        begin_slice(writing, &origin, "bookmark", bookmark->name, bookmark->span,
                    !span_length(bookmark->span));
        add_text(writing, ",\"note\":", bookmark->note);
        buffer_add(&writing->out, "}}");
    }
    origin_free(&origin);
}

/* The profile's own, unless times are negative, or so large that doubles would round them. */
static int64_t choose_origin(const struct perfetto_export *export)
{
    int64_t first_ns = export->bookmark_count ? export->bookmarks->span.start_ns : INT64_MAX;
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
    struct writing writing = {.stream = stream, .export = export, .next_id = FIRST_MADE_ID};
    export->origin_ns = choose_origin(export);
    add_number(&writing,
               "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":", export->origin_ns, 0);
    buffer_add(&writing.out, "},\"traceEvents\":[");
    add_bookmarks(&writing);
    vec_each (subset, &export->selection->subsets) {
        for (uint32_t gpu = 0; gpu < subset->profile->gpus.count; gpu++)
            if (bits_has(subset->gpus.at, gpu))
                add_gpu(&writing, subset, gpu);
        add_threads(&writing, subset);
    }
    buffer_add(&writing.out, "\n]}\n");
    fwrite(writing.out.at, 1, writing.out.count, stream);
    buffer_free(&writing.out);
    buffer_free(&writing.text);
}
