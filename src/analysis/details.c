#include "analysis/details.h"

#include <inttypes.h>

#include "trace/replay.h"

struct sheet {
    vec_details *details;
    struct buffer text;
};

/* Makes a detail of the text so far, if there is any. */
static void finish(struct sheet *sheet, const char *title, bool is_long)
{
    if (sheet->text.count)
        vec_push(sheet->details, (struct detail){title, buffer_take(&sheet->text), is_long});
}

static void add(struct sheet *sheet, const char *title, const char *text)
{
    buffer_add(&sheet->text, text);
    finish(sheet, title, false);
}

static struct word exact_time(int64_t time_ns)
{
    return duration_text_in(time_ns, SECOND_NS, 1);
}

static void add_shape(struct buffer *out, const uint32_t shape[3])
{
    if (shape[0] == NONE || shape[1] == NONE || shape[2] == NONE)
        buffer_add(out, "unknown");
    else
        buffer_format(out, "%u×%u×%u", shape[0], shape[1], shape[2]);
}

static struct word known_bytes(int64_t bytes)
{
    return bytes < 0 || bytes == NONE ? (struct word){"unknown"} : number_bytes(bytes);
}

static void add_stream(struct buffer *out, const struct trace *trace, struct event work)
{
    const struct stream *stream = event_stream(work);
    buffer_format(out, "%s stream %u", trace_gpu_name(trace, work.profile, stream->gpu).text,
                  stream->id);
}

static void add_size(struct buffer *out, struct event work)
{
    int64_t bytes = event_label(work)->memory.bytes;
    int64_t length_ns = span_length(event_span(work));
    buffer_add(out, bytes < 0 ? "size unknown" : number_bytes(bytes).text);
    double rate = length_ns > 0 ? (double)bytes * 1e9 / (double)length_ns : -1;
    if (rate >= 0 && rate < 1e18)
        buffer_format(out, " at %s/s", number_bytes((int64_t)rate).text);
}

static void add_amount(struct buffer *out, struct work work)
{
    buffer_format(out, "%s on the GPU in %s", duration_text((int64_t)work.gpu_ns).text,
                  number_of(work.kernels, "kernel").text);
    if (work.operations > work.kernels)
        buffer_format(out, " and %s", number_of(work.operations - work.kernels, "other op").text);
}

static void add_work(struct buffer *out, struct event range)
{
    struct tally tally = tally_all(range.profile);
    struct work work = tally_of(&tally, outline_node_for(range));
    struct work replayed = replay_work_of(range);
    if (replayed.operations) {
        buffer_add(out, "captured graph nodes that ran for ");
        add_amount(out, replayed);
        buffer_add(out, work.operations ? "; launched " : "");
    }
    if (work.operations)
        add_amount(out, work);
    else if (!replayed.operations)
        buffer_add(out, range.profile->facts.rows[EVENT_CALL] ? "launched no GPU work"
                                                              : "GPU work was not traced");
}

struct projected details_projection(struct event range)
{
    const struct profile *profile = range.profile;
    struct tally tally = tally_all(profile);
    uint32_t first = tally_first(&tally, outline_node_for(range));
    struct projected found = {.track = NONE, .first = NO_EVENT};
    if (first == NONE)
        return found;
    found.first = outline_member(profile, first);
    found.gpu = event_stream(found.first)->gpu;
    int64_t time_ns = event_span(found.first).start_ns;
    const struct slices *ranges = &profile->overlays[found.gpu].ranges;
    for (uint32_t i = 0; i < ranges->tracks.count && found.track == NONE; i++) {
        struct track track = profile_projection(profile, found.gpu, i);
        uint32_t slice = track_previous(&track, track_seek(&track, time_ns + 1));
        if (slice != NONE && ranges->item.at[slice] == range.id) {
            found.track = i;
            found.span = track_span(&track, slice);
        }
    }
    return found;
}

/* A graph's launch starts many kernels. They are neighbours in the outline. */
static void add_launched(struct buffer *out, struct event call)
{
    const struct profile *profile = call.profile;
    uint32_t first = outline_node_for(call);
    uint32_t end = first;
    while (end < profile->outline.event.count &&
           profile->outline.event.at[end] < profile->facts.role_end[ROLE_WORK] &&
           event_link(outline_member(profile, end)).id == call.id)
        end++;
    if (end - first > 1)
        buffer_format(out, "%s, first ", number_of(end - first, "GPU operation").text);
    buffer_format(out, "%.60s", event_name(outline_member(profile, first)));
}

static void describe_kernel(struct sheet *sheet, const struct label *label)
{
    static const char *const arithmetics[] = {"",
                                              ", in FP64 without tensor cores",
                                              ", in FP32 without tensor cores",
                                              ", in 16 bits without tensor cores",
                                              ", in FP64 on tensor cores",
                                              ", in TF32 on tensor cores",
                                              ", on tensor cores"};
    buffer_format(&sheet->text, "%s%s", family_key(label->kernel.class.family),
                  arithmetics[label->kernel.class.arithmetic]);
    finish(sheet, "family", false);
    add_shape(&sheet->text, label->kernel.grid);
    finish(sheet, "grid", false);
    add_shape(&sheet->text, label->kernel.block);
    finish(sheet, "block", false);
    if (label->kernel.registers != NONE)
        buffer_format(&sheet->text, "%u per thread", label->kernel.registers);
    if (label->kernel.registers != NONE && label->kernel.local_bytes &&
        label->kernel.local_bytes != NONE)
        buffer_format(&sheet->text, ", %s local", number_bytes(label->kernel.local_bytes).text);
    finish(sheet, "registers", false);
    buffer_format(&sheet->text, "%s static, %s dynamic",
                  known_bytes(label->kernel.static_shared_bytes).text,
                  known_bytes(label->kernel.dynamic_shared_bytes).text);
    finish(sheet, "shared", false);
}

static void describe_memory(struct sheet *sheet, struct event work)
{
    const struct label *label = event_label(work);
    const char *source = memory_kind_name(label->memory.source);
    const char *target = memory_kind_name(label->memory.target);
    add_size(&sheet->text, work);
    finish(sheet, "size", false);
    if (label->kind == EVENT_COPY)
        buffer_format(&sheet->text, "%s → ", source ? source : "unknown");
    add(sheet, "memory", target ? target : "unknown");
    if (label->memory.value != NONE)
        buffer_format(&sheet->text, "0x%x", label->memory.value);
    finish(sheet, "value", false);
}

static void describe_work(struct sheet *sheet, const struct trace *trace, struct event work)
{
    add_stream(&sheet->text, trace, work);
    finish(sheet, "on", false);
    if (event_kind(work) == EVENT_KERNEL)
        describe_kernel(sheet, event_label(work));
    else if (event_kind(work) != EVENT_GRAPH)
        describe_memory(sheet, work);

    struct event launch = event_link(work);
    if (launch.profile) {
        buffer_format(&sheet->text, "%s on ", event_name(launch));
        profile_add_thread_name(&sheet->text, work.profile, event_thread(launch));
        buffer_format(&sheet->text, ", %s before it started",
                      duration_text(event_span(work).start_ns - event_span(launch).start_ns).text);
    } else if (event_is_migration(work)) {
        buffer_add(&sheet->text, "none: the driver migrated managed memory");
    } else {
        buffer_add(&sheet->text, "not in this file");
    }
    finish(sheet, "launch", true);
}

static void describe_call(struct sheet *sheet, const struct trace *trace, struct event call)
{
    int64_t result = event_label(call)->call.result;
    if (result)
        buffer_format(&sheet->text, "error %" PRId64, result);
    finish(sheet, "returned", false);
    if (event_label(call)->call.bytes >= 0)
        add(sheet, "size", number_bytes(event_label(call)->call.bytes).text);
    struct event work = event_link(call);
    if (work.profile) {
        add_launched(&sheet->text, call);
        buffer_add(&sheet->text, " on ");
        add_stream(&sheet->text, trace, work);
    }
    finish(sheet, "launched", true);
}

static void describe_annotation(struct sheet *sheet, struct event event)
{
    const struct profile *profile = event.profile;
    const struct label *label = event_label(event);
    add(sheet, "domain", profile_string(profile, label->range.domain));
    add(sheet, "category", profile_string(profile, label->range.category));
    if (label->flags & LABEL_HAS_COLOUR)
        buffer_format(&sheet->text, "#%06x", label->range.colour);
    finish(sheet, "colour", false);
    if (label->flags & LABEL_CROSS_THREAD)
        buffer_format(&sheet->text, "thread %u", label->range.end_tid);
    finish(sheet, "ended on", false);
    event_add_payload(&sheet->text, event);
    finish(sheet, "payload", label->range.payload_kind == PAYLOAD_TEXT);
    if (label->kind != EVENT_RANGE)
        return;
    add_work(&sheet->text, event);
    struct projected projected = details_projection(event);
    if (projected.track != NONE)
        buffer_format(&sheet->text, ", over %s from %s",
                      duration_text(span_length(projected.span)).text,
                      exact_time(projected.span.start_ns).text);
    finish(sheet, "work", true);
}

static const char *kind_title(const struct label *label)
{
    static const char *const titles[] = {
        [EVENT_KERNEL] = "kernel",      [EVENT_COPY] = "copy",
        [EVENT_MEMSET] = "memset",      [EVENT_GRAPH] = "CUDA graph, traced whole",
        [EVENT_MARK] = "NVTX mark",     [EVENT_RANGE] = "NVTX push/pop range",
        [EVENT_CALL] = "CUDA API call", [EVENT_OS] = "OS runtime call",
        [EVENT_MPI] = "MPI call",       [EVENT_OVERHEAD] = "profiler or driver overhead",
    };
    if (label->flags & LABEL_START_END)
        return "NVTX start/end range";
    return label->kind == EVENT_KERNEL && label->activity == ACTIVITY_NCCL ? "communication kernel"
                                                                           : titles[label->kind];
}

static void describe_path(struct sheet *sheet, struct event event)
{
    enum { MOST_RANGES = 64 };
    vec_u32 ranges = {0};
    size_t inferred = outline_path(event, &ranges);
    outline_add_path(&sheet->text, event, MOST_RANGES);
    if (inferred)
        buffer_format(&sheet->text, "  (inferred down to %s)",
                      event_name((struct event){event.profile, ranges.at[inferred - 1]}));
    uint32_t links[MOST_CAPTURE_RANGES];
    if (replay_chain(event, links))
        buffer_format(&sheet->text, "  (from %s on, at the graph's capture)",
                      event_name(replay_range(event.profile, links[0])));
    if (!ranges.count && event_is_gpu_work(event))
        buffer_add(&sheet->text, event_link(event).profile ? "outside any range" : "unknown");
    finish(sheet, "NVTX", true);
    vec_free(&ranges);
}

void details_of(vec_details *details, const struct trace *trace, struct event event)
{
    struct sheet sheet = {.details = details};
    const struct label *label = event_label(event);
    struct span span = event_span(event);
    add(&sheet, "kind", kind_title(label));
    add(&sheet, "start", exact_time(span.start_ns).text);
    if (label->flags & LABEL_UNCLOSED)
        buffer_format(&sheet.text, "≥ %s, never closed", duration_text(span_length(span)).text);
    else if (label->kind != EVENT_MARK)
        buffer_format(&sheet.text, "%s (%s ns)", duration_text(span_length(span)).text,
                      number_count(span_length(span)).text);
    finish(&sheet, "duration", false);
    if (event_correlation(event) != NONE)
        buffer_format(&sheet.text, "%u", event_correlation(event));
    finish(&sheet, "correlation", false);
    if (!event_is_gpu_work(event))
        profile_add_thread_name(&sheet.text, event.profile, event_thread(event));
    finish(&sheet, "on", false);

    if (event_is_gpu_work(event))
        describe_work(&sheet, trace, event);
    else if (label->kind >= EVENT_CALL)
        describe_call(&sheet, trace, event);
    else
        describe_annotation(&sheet, event);
    describe_path(&sheet, event);
    event_add_shown_name(&sheet.text, event, true);
    finish(&sheet, "name", true);
}

void details_free(vec_details *details)
{
    vec_each (detail, details)
        free(detail->text);
    vec_free(details);
}

void details_add_summary(struct buffer *out, const struct trace *trace, struct event event)
{
    const struct label *label = event_label(event);
    struct span span = event_span(event);
    if (label->kind != EVENT_MARK)
        buffer_format(out, label->flags & LABEL_UNCLOSED ? "≥ %s, never closed · " : "%s · ",
                      duration_text(span_length(span)).text);
    if (label->kind == EVENT_KERNEL) {
        buffer_add(out, "grid ");
        add_shape(out, label->kernel.grid);
        buffer_add(out, " · block ");
        add_shape(out, label->kernel.block);
    } else if (label->kind == EVENT_COPY || label->kind == EVENT_MEMSET) {
        add_size(out, event);
    } else if (label->kind == EVENT_RANGE) {
        add_work(out, event);
    } else if (event_link(event).profile && label->kind == EVENT_CALL) {
        buffer_add(out, "launched ");
        add_launched(out, event);
    } else {
        buffer_add(out, kind_title(label));
    }
    buffer_add(out, " · ");
    if (event_is_gpu_work(event))
        add_stream(out, trace, event);
    else
        profile_add_thread_name(out, event.profile, event_thread(event));
    buffer_format(out, " · at %s", duration_text_in(span.start_ns, SECOND_NS, MICROSECOND_NS).text);
}
