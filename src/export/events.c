#include "export/events.h"

static const struct column columns[] = {
    {"kind", "kind", VALUE_TEXT, false},
    {.key = "name", .type = VALUE_TEXT},
    {"short_name", "name", VALUE_TEXT, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"gpu", "GPU", VALUE_ID, false},
    {"stream", "stream", VALUE_ID, false},
    {.key = "nvtx", .type = VALUE_TEXT},
    {"inner_nvtx", "in", VALUE_TEXT, false},
    {.key = "inferred", .type = VALUE_FLAG},
    {.key = "correlation_id", .type = VALUE_ID},
    {"linked_name", "launch or work", VALUE_TEXT, false},
    {.key = "linked_start_ns", .type = VALUE_TIME},
    {.key = "linked_duration_ns", .type = VALUE_DURATION},
    {.key = "pid", .type = VALUE_ID},
    {.key = "tid", .type = VALUE_ID},
    {.key = "rank", .type = VALUE_ID},
    {.key = "end_ns", .type = VALUE_TIME},
    {.key = "bytes", .type = VALUE_BYTES},
    {.key = "grid", .type = VALUE_TEXT},
    {.key = "block", .type = VALUE_TEXT},
    {.key = "domain", .type = VALUE_TEXT},
    {.key = "payload", .type = VALUE_TEXT},
};

enum { DETAIL_END, DETAIL_BYTES, DETAIL_GRID, DETAIL_BLOCK, DETAIL_DOMAIN, DETAIL_PAYLOAD };
enum { DETAIL_COLUMNS = DETAIL_PAYLOAD + 1 };

struct scratch {
    struct buffer name;
    struct buffer path;
    struct buffer payload;
    struct short_text shapes[2];
    vec_u32 ranges;
};

/* `cells` are the last DETAIL_COLUMNS of a row, and start out unknown. */
static void fill_details(struct value *cells, struct event event, struct scratch *scratch)
{
    const struct event_class *event_class = event_class_of(event);
    cells[DETAIL_END] = value_of(event_span(event).end_ns);
    if (event_class->kind == EVENT_KERNEL) {
        cells[DETAIL_GRID] =
            value_of_text(shape_text(&scratch->shapes[0], event_class->kernel.grid));
        cells[DETAIL_BLOCK] =
            value_of_text(shape_text(&scratch->shapes[1], event_class->kernel.block));
    } else if (event_class->kind == EVENT_COPY || event_class->kind == EVENT_MEMSET) {
        cells[DETAIL_BYTES] = value_if(event_class->memory.bytes >= 0, event_class->memory.bytes);
    } else if (event_kinds[event_class->kind].is_call) {
        cells[DETAIL_BYTES] = value_if(event_class->call.bytes >= 0, event_class->call.bytes);
    }
    if (event_class->activity == ACTIVITY_RANGE)
        cells[DETAIL_DOMAIN] =
            value_of_text(profile_string(event.profile, event_class->range.domain));
    buffer_cut(&scratch->payload, 0);
    if (event_add_payload(&scratch->payload, event))
        cells[DETAIL_PAYLOAD] = value_of_text(buffer_text(&scratch->payload));
}

static void add_row(struct result *result, struct event event, struct scratch *scratch)
{
    const struct profile *profile = event.profile;
    struct event link = event_link(event);
    struct event work = event_is_gpu_work(event) ? event : link;
    const struct stream *stream = work.profile ? event_stream(work) : NULL;
    uint32_t thread = event_thread(event);
    uint32_t process = stream ? stream->process : profile->threads.at[thread].process;

    buffer_cut(&scratch->name, 0);
    buffer_cut(&scratch->path, 0);
    event_add_full_name(&scratch->name, event);
    size_t inferred = range_tree_add_plain_path(&scratch->path, event, &scratch->ranges);
    const char *inner = "";
    if (scratch->ranges.count)
        inner = event_name((struct event){profile, *vec_last(&scratch->ranges)});
    struct span span = event_span(event);
    struct span linked = link.profile ? event_span(link) : span;
    struct value row[LENGTH(columns)] = {
        value_of_text(kind_keys[event_kind(event)]),
        value_of_text(buffer_text(&scratch->name)),
        value_of_text(event_name(event)),
        value_of(span.start_ns),
        value_of(span_length(span)),
        stream ? value_of(profile->gpus.at[stream->gpu].number) : UNKNOWN,
        stream ? value_of(stream->id) : UNKNOWN,
        value_of_text(thread == NONE ? NULL : buffer_text(&scratch->path)),
        value_of_text(thread == NONE ? NULL : inner),
        value_of(inferred > 0),
        value_of_id(event_correlation(event)),
        value_of_text(link.profile ? event_name(link) : NULL),
        value_if(link.profile, linked.start_ns),
        value_if(link.profile, span_length(linked)),
        value_of_id(profile->processes.at[process].pid),
        value_of_id(thread == NONE ? NONE : profile->threads.at[thread].tid),
        value_of(event_rank(event)),
    };
    if (result->column_count == LENGTH(columns))
        fill_details(row + LENGTH(columns) - DETAIL_COLUMNS, event, scratch);
    result_add_row(result, row, &(struct place){profile->file_index, event.id, span, NONE});
}

void export_rows(struct result *result, struct search *search, bool with_details)
{
    struct scratch scratch = {0};
    result_set_columns(result, columns, LENGTH(columns) - (with_details ? 0 : DETAIL_COLUMNS));
    result->show_ranks = search->selection->subsets.count > 1;
    for (struct event event; result->row_count < result->limit && !result->stopped &&
                             (event = search_next(search)).profile;)
        add_row(result, event, &scratch);
    result->rows_left_out = (size_t)search->count - result->row_count;
    buffer_free(&scratch.name);
    buffer_free(&scratch.path);
    buffer_free(&scratch.payload);
    vec_free(&scratch.ranges);
}
