#include "analysis/details.h"

#include <inttypes.h>

#include "trace/replay.h"

struct details {
    vec_details *lines;
    struct buffer text;
};

/* Makes a detail of the text so far, if there is any. */
static void finish(struct details *details, const char *title, bool is_long)
{
    if (details->text.count)
        vec_push(details->lines, (struct detail){title, buffer_take(&details->text), is_long});
}

static void add(struct details *details, const char *title, const char *text)
{
    buffer_add(&details->text, text);
    finish(details, title, false);
}

static struct short_text exact_time(int64_t time_ns)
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

static struct short_text known_bytes(int64_t bytes)
{
    return bytes < 0 || bytes == NONE ? (struct short_text){"unknown"} : number_bytes(bytes);
}

static void add_stream(struct buffer *out, const struct trace *trace, struct event work)
{
    const struct stream *stream = event_stream(work);
    buffer_format(out, "%s stream %u", trace_gpu_name(trace, work.profile, stream->gpu).text,
                  stream->id);
}

static void add_size(struct buffer *out, struct event work)
{
    int64_t bytes = event_class_of(work)->memory.bytes;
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
    struct work work = tally_of(&tally, range_tree_node_for(range));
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
    uint32_t first = tally_first(&tally, range_tree_node_for(range));
    struct projected found = {.track = NONE, .first = NO_EVENT};
    if (first == NONE)
        return found;
    found.first = range_tree_member(profile, first);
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

/* A graph's launch starts many kernels. They are neighbours in the range tree. */
static void add_launched(struct buffer *out, struct event call)
{
    const struct profile *profile = call.profile;
    uint32_t first = range_tree_node_for(call);
    uint32_t end = first;
    while (end < profile->range_tree.event.count &&
           profile->range_tree.event.at[end] < profile->facts.role_end[ROLE_WORK] &&
           event_link(range_tree_member(profile, end)).id == call.id)
        end++;
    if (end - first > 1)
        buffer_format(out, "%s, first ", number_of(end - first, "GPU operation").text);
    buffer_format(out, "%.60s", event_name(range_tree_member(profile, first)));
}

static void describe_kernel(struct details *details, const struct event_class *event_class)
{
    static const char *const arithmetics[] = {"",
                                              ", in FP64 without tensor cores",
                                              ", in FP32 without tensor cores",
                                              ", in 16 bits without tensor cores",
                                              ", in FP64 on tensor cores",
                                              ", in TF32 on tensor cores",
                                              ", on tensor cores"};
    buffer_format(&details->text, "%s%s", family_key(event_class->kernel.class.family),
                  arithmetics[event_class->kernel.class.arithmetic]);
    finish(details, "family", false);
    add_shape(&details->text, event_class->kernel.grid);
    finish(details, "grid", false);
    add_shape(&details->text, event_class->kernel.block);
    finish(details, "block", false);
    if (event_class->kernel.registers != NONE)
        buffer_format(&details->text, "%u per thread", event_class->kernel.registers);
    if (event_class->kernel.registers != NONE && event_class->kernel.local_bytes &&
        event_class->kernel.local_bytes != NONE)
        buffer_format(&details->text, ", %s local",
                      number_bytes(event_class->kernel.local_bytes).text);
    finish(details, "registers", false);
    buffer_format(&details->text, "%s static, %s dynamic",
                  known_bytes(event_class->kernel.static_shared_bytes).text,
                  known_bytes(event_class->kernel.dynamic_shared_bytes).text);
    finish(details, "shared", false);
}

static void describe_memory(struct details *details, struct event work)
{
    const struct event_class *event_class = event_class_of(work);
    const char *source = memory_kind_name(event_class->memory.source);
    const char *target = memory_kind_name(event_class->memory.target);
    add_size(&details->text, work);
    finish(details, "size", false);
    if (event_class->kind == EVENT_COPY)
        buffer_format(&details->text, "%s → ", source ? source : "unknown");
    add(details, "memory", target ? target : "unknown");
    if (event_class->memory.value != NONE)
        buffer_format(&details->text, "0x%x", event_class->memory.value);
    finish(details, "value", false);
}

static void describe_work(struct details *details, const struct trace *trace, struct event work)
{
    add_stream(&details->text, trace, work);
    finish(details, "on", false);
    if (event_kind(work) == EVENT_KERNEL)
        describe_kernel(details, event_class_of(work));
    else if (event_kind(work) != EVENT_GRAPH)
        describe_memory(details, work);

    struct event launch = event_link(work);
    if (launch.profile) {
        buffer_format(&details->text, "%s on ", event_name(launch));
        profile_add_thread_name(&details->text, work.profile, event_thread(launch));
        buffer_format(&details->text, ", %s before it started",
                      duration_text(event_span(work).start_ns - event_span(launch).start_ns).text);
    } else if (event_is_migration(work)) {
        buffer_add(&details->text, "none: the driver migrated managed memory");
    } else {
        buffer_add(&details->text, "not in this file");
    }
    finish(details, "launch", true);
}

static void describe_call(struct details *details, const struct trace *trace, struct event call)
{
    int64_t result = event_class_of(call)->call.result;
    if (result)
        buffer_format(&details->text, "error %" PRId64, result);
    finish(details, "returned", false);
    if (event_class_of(call)->call.bytes >= 0)
        add(details, "size", number_bytes(event_class_of(call)->call.bytes).text);
    struct event work = event_link(call);
    if (work.profile) {
        add_launched(&details->text, call);
        buffer_add(&details->text, " on ");
        add_stream(&details->text, trace, work);
    }
    finish(details, "launched", true);
}

static void describe_annotation(struct details *details, struct event event)
{
    const struct profile *profile = event.profile;
    const struct event_class *event_class = event_class_of(event);
    add(details, "domain", profile_string(profile, event_class->range.domain));
    add(details, "category", profile_string(profile, event_class->range.category));
    if (event_class->flags & CLASS_HAS_COLOUR)
        buffer_format(&details->text, "#%06x", event_class->range.colour);
    finish(details, "colour", false);
    if (event_class->flags & CLASS_CROSS_THREAD)
        buffer_format(&details->text, "thread %u", event_class->range.end_tid);
    finish(details, "ended on", false);
    event_add_payload(&details->text, event);
    finish(details, "payload", event_class->range.payload_kind == PAYLOAD_TEXT);
    if (event_class->kind != EVENT_RANGE)
        return;
    add_work(&details->text, event);
    struct projected projected = details_projection(event);
    if (projected.track != NONE)
        buffer_format(&details->text, ", over %s from %s",
                      duration_text(span_length(projected.span)).text,
                      exact_time(projected.span.start_ns).text);
    finish(details, "work", true);
}

static const char *kind_title(const struct event_class *event_class)
{
    if (event_class->flags & CLASS_START_END)
        return "NVTX start/end range";
    return event_class->kind == EVENT_KERNEL && event_class->activity == ACTIVITY_NCCL
               ? "communication kernel"
               : event_kinds[event_class->kind].title;
}

static void describe_path(struct details *details, struct event event)
{
    enum { MOST_RANGES = 64 };
    vec_u32 ranges = {0};
    size_t inferred = range_tree_path(event, &ranges);
    range_tree_add_path(&details->text, event, MOST_RANGES);
    if (inferred)
        buffer_format(&details->text, "  (inferred down to %s)",
                      event_name((struct event){event.profile, ranges.at[inferred - 1]}));
    uint32_t links[MOST_CAPTURE_RANGES];
    if (replay_chain(event, links))
        buffer_format(&details->text, "  (from %s on, at the graph's capture)",
                      event_name(replay_range(event.profile, links[0])));
    if (!ranges.count && event_is_gpu_work(event))
        buffer_add(&details->text, event_link(event).profile ? "outside any range" : "unknown");
    finish(details, "NVTX", true);
    vec_free(&ranges);
}

void details_of(vec_details *lines, const struct trace *trace, struct event event)
{
    struct details details = {.lines = lines};
    const struct event_class *event_class = event_class_of(event);
    struct span span = event_span(event);
    add(&details, "kind", kind_title(event_class));
    add(&details, "start", exact_time(span.start_ns).text);
    if (event_class->flags & CLASS_UNCLOSED)
        buffer_format(&details.text, "≥ %s, never closed", duration_text(span_length(span)).text);
    else if (event_class->kind != EVENT_MARK)
        buffer_format(&details.text, "%s (%s ns)", duration_text(span_length(span)).text,
                      number_count(span_length(span)).text);
    finish(&details, "duration", false);
    if (event_correlation(event) != NONE)
        buffer_format(&details.text, "%u", event_correlation(event));
    finish(&details, "correlation", false);
    if (!event_is_gpu_work(event))
        profile_add_thread_name(&details.text, event.profile, event_thread(event));
    finish(&details, "on", false);

    if (event_is_gpu_work(event))
        describe_work(&details, trace, event);
    else if (event_kinds[event_class->kind].is_call)
        describe_call(&details, trace, event);
    else
        describe_annotation(&details, event);
    describe_path(&details, event);
    event_add_shown_name(&details.text, event, true);
    finish(&details, "name", true);
}

void details_free(vec_details *details)
{
    vec_each (detail, details)
        free(detail->text);
    vec_free(details);
}

void details_add_summary(struct buffer *out, const struct trace *trace, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    struct span span = event_span(event);
    if (event_class->kind != EVENT_MARK)
        buffer_format(out, event_class->flags & CLASS_UNCLOSED ? "≥ %s, never closed · " : "%s · ",
                      duration_text(span_length(span)).text);
    if (event_class->kind == EVENT_KERNEL) {
        buffer_add(out, "grid ");
        add_shape(out, event_class->kernel.grid);
        buffer_add(out, " · block ");
        add_shape(out, event_class->kernel.block);
    } else if (event_class->kind == EVENT_COPY || event_class->kind == EVENT_MEMSET) {
        add_size(out, event);
    } else if (event_class->kind == EVENT_RANGE) {
        add_work(out, event);
    } else if (event_link(event).profile && event_class->kind == EVENT_CALL) {
        buffer_add(out, "launched ");
        add_launched(out, event);
    } else {
        buffer_add(out, kind_title(event_class));
    }
    buffer_add(out, " · ");
    if (event_is_gpu_work(event))
        add_stream(out, trace, event);
    else
        profile_add_thread_name(out, event.profile, event_thread(event));
    buffer_format(out, " · at %s", duration_text_in(span.start_ns, SECOND_NS, MICROSECOND_NS).text);
}
