/* A row's segments as the page paints them; nsyscope-web(7) has the form. */
#include "page_rows.h"
#include "trace/frame_stacks.h"
#include "view/screen.h"

enum { NARROWEST_NAMED = 6, LONGEST_LABEL = 200, COLUMNS_A_LETTER = 4, LETTERS_OF_A_NAME = 4 };

/* An exported page holds all rows, and a GPU has dozens of minor counters. */
enum { MINOR_COUNTER_COLUMNS = 512 };

/* Columns are counted from time 0, so that panning does not make them flicker. */
static struct viewport steady_viewport(struct span window, int64_t count)
{
    int64_t column_ns = CLAMP(span_length(window) / count, 1, TIME_LIMIT_NS / 4);
    window.start_ns -= (window.start_ns % column_ns + column_ns) % column_ns;
    count = MAX((span_length(window) + column_ns - 1) / column_ns, 1);
    window.end_ns = window.start_ns + count * column_ns;
    return (struct viewport){window, window, (int)count};
}

static int colour_of(const struct segment *segment)
{
    return segment_ink(&page_theme, segment).foreground - 1;
}

/* Whether one piece can stand for both segments. */
static bool continues(const struct segment *before, const struct segment *segment)
{
    if (!before->is_crowd || !segment->is_crowd)
        return event_equals(before->event, segment->event) &&
               before->span.start_ns == segment->span.start_ns;
    return before->column + before->width == segment->column &&
           height_eighths(before->share) == height_eighths(segment->share) &&
           colour_of(before) == colour_of(segment);
}

/* A file that is handed on has no folders in the names of Python's frames. */
static void add_names(struct buffer *out, const struct segment *segment,
                      struct interner *full_names)
{
    struct buffer name = {0};
    const char *own = event_name(segment->event);
    bool is_frame = event_kind(segment->event) == EVENT_PYTHON;
    const char *label = NULL;
    if (full_names && is_frame)
        frame_name_add_shared(&name, own, strlen(own));
    else
        label = segment_label(&name, segment, INT32_MAX, false); /* the page fits it */
    char *shown = memory_text_part(label ? label : buffer_text(&name), LONGEST_LABEL);
    buffer_add(out, ",");
    document_add_text(out, shown);
    if (full_names && !is_frame) {
        buffer_cut(&name, 0);
        event_add_shown_name(&name, segment->event, true);
    }
    if (full_names)
        buffer_format(out, ",%u", intern_text(full_names, buffer_text(&name)));
    free(shown);
    buffer_free(&name);
}

static void add_piece(struct buffer *out, const struct segment *segment, struct span span,
                      bool is_named, struct interner *full_names)
{
    const int64_t numbers[] = {
        span.start_ns, span_length(span), segment->event.profile ? (int64_t)segment->event.id : -1,
        colour_of(segment), segment->is_crowd ? height_eighths(segment->share) : 0};
    buffer_add(out, out->count > 1 ? "," : "");
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        buffer_add(out, i ? "," : "[");
        buffer_add_decimal(out, numbers[i], 0);
    }
    if (is_named && segment->event.profile)
        add_names(out, segment, full_names);
    buffer_add(out, "]");
}

/* What lies beside a single event in its columns. Without it, that time would look idle. */
static void add_remainder(struct buffer *out, const struct band *band, struct span span,
                          int64_t origin_ns)
{
    struct segment rest =
        span_length(span) ? band_sample_column(band, span, true) : (struct segment){0};
    rest.is_crowd = true;
    if (rest.event.profile)
        add_piece(out, &rest, span_shifted(span, -origin_ns), false, NULL);
}

/* A canvas is finer than its columns, so a single event is written with its exact times. */
void lane_add_pieces(struct buffer *out, const struct band *band, struct lanes_query query)
{
    int64_t most =
        band->series && band->series->counter.is_minor ? MINOR_COUNTER_COLUMNS : MOST_LANE_COLUMNS;
    struct viewport viewport = steady_viewport(query.window, query.columns ? query.columns : most);
    int64_t column_ns = query.columns ? viewport_column_ns(&viewport) : 0;
    int64_t origin_ns = query.window.start_ns;
    int64_t reached_ns = viewport.window.start_ns;
    vec_segments segments = query.columns || band->series ? band_sample(band, &viewport, false)
                                                          : band_list_events(band, query.window);
    buffer_add(out, "[");
    for (size_t first = 0, end = 0; first < segments.count; first = end) {
        const struct segment *segment = &segments.at[first];
        bool is_shared = segment->is_shared;
        for (end = first + 1;
             end < segments.count && continues(&segments.at[end - 1], &segments.at[end]); end++)
            is_shared |= segments.at[end].is_shared;
        int end_column = segments.at[end - 1].column + segments.at[end - 1].width;
        struct span own = span_union(viewport_column(&viewport, segment->column),
                                     viewport_column(&viewport, end_column - 1));
        struct span span = segment->is_crowd ? own : segment->span;
        if (end < segments.count && segments.at[end].column == end_column &&
            !segments.at[end].is_crowd)
            own.end_ns = segments.at[end].span.start_ns;
        is_shared = is_shared && !segment->is_crowd;
        if (is_shared)
            add_remainder(out, band, (struct span){MAX(own.start_ns, reached_ns), span.start_ns},
                          origin_ns);
        add_piece(out, segment, span_shifted(span, -origin_ns),
                  !segment->is_crowd && span_length(span) / NARROWEST_NAMED >= column_ns,
                  query.full_names);
        if (is_shared)
            add_remainder(out, band, (struct span){span.end_ns, own.end_ns}, origin_ns);
        reached_ns = is_shared ? MAX(span.end_ns, own.end_ns) : span.end_ns;
    }
    buffer_add(out, "]");
    vec_free(&segments);
}

void lane_add_runs(struct buffer *out, const struct band *band, struct lanes_query query)
{
    struct viewport viewport =
        steady_viewport(query.window, MAX(query.columns / COLUMNS_A_LETTER, 1));
    vec_segments segments = band_sample(band, &viewport, false);
    bool *is_labelled = memory_zeroed(segments.count + 1, sizeof *is_labelled);
    vec_each (segment, &segments)
        is_labelled[segment - segments.at] =
            segment->shape == SHAPE_BAR && segment->width >= LETTERS_OF_A_NAME;
    vec_work_runs runs = band_find_runs(band, &viewport, &segments, is_labelled, false);
    buffer_add(out, "[");
    vec_each (run, &runs) {
        if (run->is_beside)
            continue;
        struct span span = span_union(viewport_column(&viewport, run->column),
                                      viewport_column(&viewport, run->column + run->width - 1));
        buffer_format(out, "%s[%lld,%lld,", out->count > 1 ? "," : "",
                      (long long)(span.start_ns - query.window.start_ns),
                      (long long)span_length(span));
        document_add_text(out, run->label);
        buffer_add(out, "]");
    }
    buffer_add(out, "]");
    vec_free(&runs);
    vec_free(&segments);
    free(is_labelled);
}
