#include "analysis/details.h"

#include <inttypes.h>

#include "trace/contention.h"
#include "trace/format.h"
#include "trace/operators.h"
#include "trace/replay.h"

void details_take(vec_details *details, const char *title, struct buffer *text, bool is_long)
{
    if (text->count)
        vec_push(details, (struct detail){title, buffer_take(text), is_long});
}

#define add(details, title, ...) \
    vec_push(details, (struct detail){title, memory_format(__VA_ARGS__), false})

static struct short_text exact_time(int64_t time_ns)
{
    return duration_text_in(time_ns, SECOND_NS, 1);
}

static struct short_text known_shape(const uint32_t shape[3])
{
    if (shape[0] == NONE || shape[1] == NONE || shape[2] == NONE)
        return (struct short_text){"unknown"};
    return short_text_of("%u×%u×%u", shape[0], shape[1], shape[2]);
}

static struct short_text known_bytes(int64_t bytes)
{
    return bytes < 0 || bytes == NONE ? (struct short_text){"unknown"} : number_bytes(bytes);
}

/* Adds the stream of GPU work, or the thread of any other event. */
static void add_place(struct buffer *out, const struct trace *trace, struct event event)
{
    const struct stream *stream = event_stream(event);
    if (stream)
        buffer_format(out, "%s stream %u", trace_gpu_name(trace, event.profile, stream->gpu).text,
                      stream->id);
    else
        profile_add_thread_name(out, event.profile, event_thread(event));
}

static struct short_text size_text(struct event work)
{
    int64_t bytes = event_class_of(work)->memory.bytes;
    int64_t length_ns = span_length(event_span(work));
    double rate = length_ns > 0 ? (double)bytes * 1e9 / (double)length_ns : -1;
    if (rate >= 0 && rate < 1e18)
        return short_text_of("%s at %s/s", number_bytes(bytes).text,
                             number_bytes((int64_t)rate).text);
    return bytes < 0 ? (struct short_text){"size unknown"} : number_bytes(bytes);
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

static void describe_kernel(vec_details *details, const struct event_class *event_class)
{
    static const char *const arithmetics[] = {"",
                                              ", in FP64 without tensor cores",
                                              ", in FP32 without tensor cores",
                                              ", in 16 bits without tensor cores",
                                              ", in FP64 on tensor cores",
                                              ", in TF32 on tensor cores",
                                              ", on tensor cores"};
    uint32_t registers = event_class->kernel.registers;
    uint32_t local_bytes = event_class->kernel.local_bytes;
    add(details, "family", "%s%s", family_key(event_class->kernel.class.family),
        arithmetics[event_class->kernel.class.arithmetic]);
    add(details, "grid", "%s", known_shape(event_class->kernel.grid).text);
    add(details, "block", "%s", known_shape(event_class->kernel.block).text);
    if (registers != NONE && local_bytes && local_bytes != NONE)
        add(details, "registers", "%u per thread, %s local", registers,
            number_bytes(local_bytes).text);
    else if (registers != NONE)
        add(details, "registers", "%u per thread", registers);
    if (event_class->flags & CLASS_SHARED_IS_SUM)
        add(details, "shared", "%s", known_bytes(event_class->kernel.dynamic_shared_bytes).text);
    else
        add(details, "shared", "%s static, %s dynamic",
            known_bytes(event_class->kernel.static_shared_bytes).text,
            known_bytes(event_class->kernel.dynamic_shared_bytes).text);
}

static void describe_memory(vec_details *details, struct event work)
{
    const struct event_class *event_class = event_class_of(work);
    const char *source = memory_kind_name(event_class->memory.source);
    const char *target = memory_kind_name(event_class->memory.target);
    add(details, "size", "%s", size_text(work).text);
    if (event_class->kind == EVENT_COPY)
        add(details, "memory", "%s → %s", source ? source : "unknown", target ? target : "unknown");
    else
        add(details, "memory", "%s", target ? target : "unknown");
    if (event_class->memory.value != NONE)
        add(details, "value", "0x%x", event_class->memory.value);
}

static void describe_work(vec_details *details, struct event work)
{
    if (event_kind(work) == EVENT_KERNEL)
        describe_kernel(details, event_class_of(work));
    else if (event_kind(work) != EVENT_GRAPH)
        describe_memory(details, work);

    struct event launch = event_link(work);
    struct buffer text = {0};
    if (launch.profile) {
        buffer_format(&text, "%s on ", event_name(launch));
        profile_add_thread_name(&text, work.profile, event_thread(launch));
        buffer_format(&text, ", %s before it started",
                      duration_text(event_span(work).start_ns - event_span(launch).start_ns).text);
    } else if (event_is_migration(work)) {
        buffer_add(&text, "none: the driver migrated managed memory");
    } else {
        buffer_add(&text, "not in this file");
    }
    details_take(details, "launch", &text, true);
    struct event by = operator_of_work(work);
    if (by.profile && event_class_of(by)->range.payload_kind == PAYLOAD_SHAPES) {
        buffer_format(&text, "%s of ", event_name(by));
        event_add_payload(&text, by);
    }
    details_take(details, "operator", &text, true);
}

static void describe_call(vec_details *details, const struct trace *trace, struct event call)
{
    const struct event_class *event_class = event_class_of(call);
    struct buffer text = {0};
    if (event_class->call.result)
        add(details, "returned", "error %" PRId64, event_class->call.result);
    if (event_class->call.bytes >= 0)
        add(details, "size", "%s", number_bytes(event_class->call.bytes).text);
    if (event_link(call).profile) {
        add_launched(&text, call);
        buffer_add(&text, " on ");
        add_place(&text, trace, event_link(call));
    }
    details_take(details, "launched", &text, true);
    if (event_waits_for_gil(call)) {
        struct rivals rivals = rivals_for_gil(call.profile, event_thread(call), event_span(call));
        if (rivals.threads)
            rivals_describe(&text, call.profile, &rivals, span_length(event_span(call)));
        details_take(details, "held by", &text, true);
    }
}

static void describe_operator(vec_details *details, struct event range)
{
    struct tally tally = tally_all(range.profile);
    struct work work = tally_of(&tally, range_tree_node_for(range));
    double flops = operator_flops(range);
    if (flops >= 0 && work.gpu_ns)
        add(details, "FLOPs", "%.3g G, at %.3g TFLOP/s", flops / 1e9,
            flops / (double)work.gpu_ns / 1e3);
    if ((event_class_of(range)->flags & CLASS_OPERATOR) &&
        (event_class_of(range)->flags & CLASS_HAS_SEQ))
        add(details, "sequence", "%u", range.profile->sides.at[range.id].counters.seq);
}

static void describe_annotation(vec_details *details, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    struct buffer text = buffer_of(profile_string(event.profile, event_class->range.domain));
    details_take(details, "domain", &text, false);
    buffer_add(&text, profile_string(event.profile, event_class->range.category));
    details_take(details, "category", &text, false);
    if (event_class->flags & CLASS_HAS_COLOUR)
        add(details, "colour", "#%06x", event_class->range.colour);
    if (event_class->flags & CLASS_CROSS_THREAD)
        add(details, "ended on", "thread %u", event_class->range.end_tid);
    event_add_payload(&text, event);
    bool has_shapes = event_class->range.payload_kind == PAYLOAD_SHAPES;
    details_take(details, has_shapes ? "shapes" : "payload", &text,
                 has_shapes || event_class->range.payload_kind == PAYLOAD_TEXT);
    if (event_class->kind != EVENT_RANGE)
        return;
    add_work(&text, event);
    struct projected projected = details_projection(event);
    if (projected.track != NONE)
        buffer_format(&text, ", over %s from %s", duration_text(span_length(projected.span)).text,
                      exact_time(projected.span.start_ns).text);
    details_take(details, "work", &text, true);
    describe_operator(details, event);
}

static const char *kind_title(struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    if (event_class->kind == EVENT_RANGE && !event.profile->format->has_nvtx)
        return event_range_role(event) == RANGE_OPERATOR ? "operator" : "annotation";
    if (event_class->flags & CLASS_START_END)
        return "NVTX start/end range";
    return event_class->kind == EVENT_KERNEL && event_class->activity == ACTIVITY_NCCL
               ? "communication kernel"
               : profile_words(event.profile, event_kinds[event_class->kind].title);
}

static void describe_path(vec_details *details, struct event event)
{
    enum { MOST_RANGES = 64 };
    vec_u32 ranges = {0};
    struct buffer text = {0};
    size_t inferred = range_tree_path(event, &ranges);
    range_tree_add_path(&text, event, MOST_RANGES);
    if (inferred)
        buffer_format(&text, "  (inferred down to %s)",
                      event_name((struct event){event.profile, ranges.at[inferred - 1]}));
    uint32_t links[MOST_CAPTURE_RANGES];
    if (replay_chain(event, links))
        buffer_format(&text, "  (from %s on, at the graph's capture)",
                      event_name(replay_range(event.profile, links[0])));
    if (!ranges.count && event_is_gpu_work(event))
        buffer_add(&text, event_link(event).profile ? "outside any range" : "unknown");
    details_take(details, profile_words(event.profile, "NVTX"), &text, true);
    vec_free(&ranges);
}

void details_of(vec_details *details, const struct trace *trace, struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    int64_t length_ns = span_length(event_span(event));
    struct buffer text = {0};
    add(details, "kind", "%s", kind_title(event));
    add(details, "start", "%s", exact_time(event_span(event).start_ns).text);
    if (event_class->flags & CLASS_UNCLOSED)
        add(details, "duration", "≥ %s, never closed", duration_text(length_ns).text);
    else if (event_class->kind != EVENT_MARK)
        add(details, "duration", "%s (%s ns)", duration_text(length_ns).text,
            number_count(length_ns).text);
    if (event_correlation(event) != NONE)
        add(details, "correlation", "%u", event_correlation(event));
    add_place(&text, trace, event);
    details_take(details, "on", &text, false);

    if (event_is_gpu_work(event))
        describe_work(details, event);
    else if (event_kinds[event_class->kind].is_call)
        describe_call(details, trace, event);
    else
        describe_annotation(details, event);
    describe_path(details, event);
    event_add_shown_name(&text, event, true);
    details_take(details, "name", &text, true);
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
        buffer_format(out, "grid %s · block %s", known_shape(event_class->kernel.grid).text,
                      known_shape(event_class->kernel.block).text);
    } else if (event_class->kind == EVENT_COPY || event_class->kind == EVENT_MEMSET) {
        buffer_add(out, size_text(event).text);
    } else if (event_class->kind == EVENT_RANGE) {
        add_work(out, event);
    } else if (event_link(event).profile && event_class->kind == EVENT_CALL) {
        buffer_add(out, "launched ");
        add_launched(out, event);
    } else {
        buffer_add(out, kind_title(event));
    }
    buffer_add(out, " · ");
    add_place(out, trace, event);
    buffer_format(out, " · at %s", duration_text_in(span.start_ns, SECOND_NS, MICROSECOND_NS).text);
}
