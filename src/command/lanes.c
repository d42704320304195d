#include "command/registry.h"
#include "page_rows.h"
#include "view/sampler.h"
#include "view/screen.h"

enum { USUAL_COLUMNS = 100, MOST_COLUMNS = 8192, NARROWEST_NAMED = 6, LONGEST_NAME = 200 };

/* The page plans for a fixed height, so that a link unfolds the same lanes in any browser. */
enum { PLANNED_ROWS = 44, MOST_OVERLAP_ROWS = 4 };

/* An exported page holds all rows, and a GPU has dozens of minor counters. */
enum { MINOR_COUNTER_COLUMNS = 512 };

static const struct column columns[] = {
    {"row", "row", VALUE_ID, false},       {.key = "lane", .type = VALUE_ID},
    {.key = "head", .type = VALUE_ID},     {"name", "name", VALUE_TEXT, false},
    {"level", "level", VALUE_ID, false},   {.key = "file", .type = VALUE_ID},
    {.key = "kind", .type = VALUE_TEXT},   {.key = "minor", .type = VALUE_FLAG},
    {"share", "busy", VALUE_SHARE, false}, {.key = "pieces", .type = VALUE_TEXT},
    {.key = "gauge", .type = VALUE_TEXT},  {.key = "under", .type = VALUE_ID},
    {.key = "open", .type = VALUE_FLAG},   {.key = "folded_levels", .type = VALUE_COUNT},
};

enum { PAGE_COLUMNS = 4 }; /* the last ones, which need --page */

static const char *kind_of(const struct lane *lane)
{
    if (lane_is_head(lane) || lane->kind == LANE_PROJECTED)
        return lane_types[lane->kind].words->key;
    return lane->series ? "metric" : "events";
}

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
    return segment_ink(&(struct theme){.colours = 256}, segment).foreground - 1;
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

static void add_piece(struct buffer *out, const struct segment *segment, struct span span,
                      bool is_named)
{
    const int64_t numbers[] = {
        span.start_ns, span_length(span), segment->event.profile ? (int64_t)segment->event.id : -1,
        colour_of(segment), segment->is_crowd ? height_eighths(segment->share) : 0};
    buffer_add(out, out->count > 1 ? "," : "");
    for (size_t i = 0; i < LENGTH(numbers); i++) {
        buffer_add(out, i ? "," : "[");
        buffer_add_decimal(out, numbers[i], 0);
    }
    if (is_named) {
        struct buffer name = {0};
        const char *label = segment_label(&name, segment, INT32_MAX, false); /* the page fits it */
        buffer_cut(&name, MIN(name.count, LONGEST_NAME));
        buffer_add(out, ",");
        document_add_text(out, label);
        buffer_free(&name);
    }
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
        add_piece(out, &rest, span_shifted(span, -origin_ns), false);
}

/* A canvas is finer than its columns, so a single event is written with its exact times. */
static void add_pieces(struct buffer *out, const struct band *band, struct lanes_query query)
{
    int64_t most =
        band->series && band->series->counter.is_minor ? MINOR_COUNTER_COLUMNS : MOST_COLUMNS;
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
                  !segment->is_crowd && span_length(span) / NARROWEST_NAMED >= column_ns);
        if (is_shared)
            add_remainder(out, band, (struct span){span.end_ns, own.end_ns}, origin_ns);
        reached_ns = is_shared ? MAX(span.end_ns, own.end_ns) : span.end_ns;
    }
    buffer_add(out, "]");
    vec_free(&segments);
}

/* The page has no row for all levels together, so a lane of overlapping events shows a few. */
static uint32_t levels_shown(const struct lane *lane)
{
    return lane_is_stack(lane) ? (uint32_t)lane->planned_rows : MOST_OVERLAP_ROWS;
}

/* The run of minor counters that a lane is in. On the page, the first folds the others. */
static struct index_range minor_counters_around(const struct lanes *lanes, uint32_t lane)
{
    uint32_t first = lane;
    uint32_t end = lane;
    while (end < lanes->all.count && lane_is_minor_counter(&lanes->all.at[end]))
        end++;
    while (end > lane && lane_is_minor_counter(&lanes->all.at[first - 1]))
        first--;
    return (struct index_range){first, end - first};
}

/* The lane that must be open for a row to show, or NONE. */
static uint32_t folding_lane(const struct lanes *lanes, struct spot spot)
{
    const struct lane *lane = &lanes->all.at[spot.lane];
    if (lane_is_head(lane))
        return lane->leader != NONE && lanes_is_in_scope(lanes, lane->leader) ? lane->leader : NONE;
    struct index_range minor = minor_counters_around(lanes, spot.lane);
    if (minor.first < spot.lane)
        return minor.first;
    return spot.level != NONE && spot.level >= levels_shown(lane) ? spot.lane
                                                                  : lanes_head_of(lanes, spot.lane);
}

static void add_row(struct result *result, const struct lanes *lanes, uint32_t row,
                    struct spot spot, struct lanes_query query)
{
    const struct lane *lane = &lanes->all.at[spot.lane];
    int64_t folded =
        spot.level ? 0 : (int64_t)lanes_level_count(lanes, spot.lane) - levels_shown(lane);
    struct index_range minor = minor_counters_around(lanes, spot.lane);
    if (minor.count && minor.first == spot.lane)
        folded = minor.count - 1;
    struct buffer name = {0};
    struct buffer pieces = {0};
    struct gauge gauge = {0};
    if (span_exists(query.window)) {
        struct band band = lanes_band(lanes, spot, query.window);
        band.tracks.count = MIN(band.tracks.count, 1); /* the pieces of a row may not overlap */
        add_pieces(&pieces, &band, query);
        gauge = lanes_gauge(lanes, lane, query.window);
    }
    lanes_add_name(&name, lanes, spot.lane);
    const struct value values[LENGTH(columns)] = {
        value_of(row),
        value_of(spot.lane),
        value_of(lanes_head_of(lanes, spot.lane)),
        value_of_text(buffer_text(&name)),
        value_of_id(spot.level),
        value_of(lane->file_index),
        value_of_text(kind_of(lane)),
        value_of(lane->is_minor),
        *gauge.text.text ? value_of_real(gauge.share) : UNKNOWN,
        value_of_text(pieces.at),
        value_of_text(gauge.text.text),
        value_of_id(folding_lane(lanes, spot)),
        value_if(lane_is_head(lane) || folded > 0, lane->planned_open),
        value_of(MAX(folded, 0)),
    };
    result_add_row(result, values, NULL);
    buffer_free(&name);
    buffer_free(&pieces);
}

static void add_time(struct result *result, const char *key, bool known, int64_t ns)
{
    result_add_figure(result, key, NULL, VALUE_TIME, value_if(known, ns));
}

void lanes_tabulate(struct result *result, const struct request *request, struct lanes_query query)
{
    const struct scope *scope = &request->scope;
    struct span extent = request->trace->extent;
    struct lanes lanes;
    uint32_t row = 0;
    lanes_init(&lanes, &request->selection, NULL);
    lanes.hidden[LANE_THREAD] = true;
    if (query.is_for_page)
        lanes_plan(&lanes, PLANNED_ROWS);
    result_set_columns(result, columns, LENGTH(columns) - (query.is_for_page ? 0 : PAGE_COLUMNS));
    for (uint32_t i = 0; i < lanes.all.count; i++) {
        const struct lane *lane = &lanes.all.at[i];
        if (lane->kind == LANE_MORE_STREAMS)
            continue;
        bool is_one = lane_is_head(lane) || lane->series;
        uint32_t levels = is_one ? 1 : lanes_level_count(&lanes, i);
        for (uint32_t level = 0; level < levels; level++, row++)
            if (lanes_is_in_scope(&lanes, i) && (!query.rows || scope_allows(query.rows, row)) &&
                result_wants_row(result))
                add_row(result, &lanes, row, (struct spot){i, is_one ? NONE : level}, query);
    }
    add_time(result, "start_ns", span_exists(extent), extent.start_ns);
    add_time(result, "end_ns", span_exists(extent), extent.end_ns);
    add_time(result, "origin_ns", span_exists(query.window), query.window.start_ns);
    add_time(result, "scope_start_ns", scope->trimmed, scope->window.start_ns);
    add_time(result, "scope_end_ns", scope->trimmed, scope->window.end_ns);
    result_add_figure(result, "filter", NULL, VALUE_TEXT, value_of_text(scope->filter));
    result_add_figure(result, "regex", NULL, VALUE_FLAG, value_of(scope->regex));
    lanes_free(&lanes);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct argument *window = request_find(request, "window");
    const struct argument *rows = request_find(request, "rows");
    if (window && span_length(window->span) <= 0)
        return error_usage(error, "--window: its end must be after its start");
    lanes_tabulate(result, request,
                   (struct lanes_query){window ? window->span : SPAN_NONE,
                                        request_integer(request, "columns", USUAL_COLUMNS),
                                        rows ? &rows->numbers : NULL,
                                        request_find(request, "page") != NULL});
    return true;
}

static const struct parameter parameters[] = {
    {"window", PARAMETER_SPAN, "START END",
     .help = "the time to paint (default: only list the rows)"},
    {"columns", PARAMETER_INTEGER, "N", .help = "divide the window into N columns (default: 100)",
     .least = 1, .most = MOST_COLUMNS},
    {"rows", PARAMETER_NUMBERS, "0,2-3", .help = "paint only these rows"},
    {"page", PARAMETER_FLAG, .help = "add each row's gauge, and how it folds"},
    {0},
};

const struct command lanes_command = {
    .name = "lanes",
    .summary = "list the timeline's rows, and what to paint in them",
    .hidden_from = FRONT_MCP,
    .is_of_frame = true,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
