#include "command/registry.h"
#include "page_rows.h"
#include "trace/metric.h"
#include "view/pieces.h"

enum { USUAL_COLUMNS = 100, MOST_COLUMNS = 8192, NARROWEST_NAMED = 6, LONGEST_NAME = 200 };

static const struct column columns[] = {
    {"row", "row", VALUE_ID, false},       {.key = "lane", .type = VALUE_ID},
    {.key = "head", .type = VALUE_ID},     {"name", "name", VALUE_TEXT, false},
    {"level", "level", VALUE_ID, false},   {.key = "file", .type = VALUE_ID},
    {.key = "kind", .type = VALUE_TEXT},   {.key = "minor", .type = VALUE_FLAG},
    {"share", "busy", VALUE_SHARE, false}, {.key = "pieces", .type = VALUE_TEXT},
};

static const char *kind_of(const struct lane *lane)
{
    if (lane_is_head(lane))
        return lane->kind == LANE_GPU ? "gpu" : "thread";
    return lane_metric(lane) != METRICS   ? "metric"
           : lane->kind == LANE_PROJECTED ? "gpu_nvtx"
                                          : "events";
}

static void add_pieces(struct buffer *out, const vec_pieces *pieces, int64_t origin_ns,
                       int64_t column_ns)
{
    struct buffer name = {0};
    buffer_add(out, "[");
    vec_each (piece, pieces) {
        const int64_t numbers[] = {piece->span.start_ns - origin_ns, span_length(piece->span),
                                   piece->event.profile ? (int64_t)piece->event.id : -1,
                                   piece->colour, piece->is_crowd ? piece->eighths : 0};
        buffer_add(out, piece == pieces->at ? "" : ",");
        for (size_t i = 0; i < LENGTH(numbers); i++) {
            buffer_add(out, i ? "," : "[");
            buffer_add_decimal(out, numbers[i], 0);
        }
        if (!piece->is_crowd && span_length(piece->span) / NARROWEST_NAMED >= column_ns) {
            buffer_cut(&name, 0);
            event_add_shown_name(&name, piece->event, false);
            buffer_cut(&name, MIN(name.count, LONGEST_NAME));
            buffer_add(out, ",");
            document_add_text(out, buffer_text(&name));
        }
        buffer_add(out, "]");
    }
    buffer_add(out, "]");
    buffer_free(&name);
}

/* Adds the row's pieces, and returns a GPU's busy share or a metric's mean, whatever the filter. */
static struct value fill(struct buffer *out, const struct lanes *lanes, struct spot spot,
                         struct lanes_query query)
{
    const struct lane *lane = &lanes->all.at[spot.lane];
    const struct profile *profile = lane_subset(lanes, lane)->profile;
    int64_t length_ns = span_length(query.window);
    int64_t column_ns = query.columns ? length_ns / query.columns : 0;
    struct band band = lanes_band(lanes, spot, query.window);
    struct value share = UNKNOWN;
    vec_pieces pieces = {0};
    if (lane_metric(lane) != METRICS) {
        struct metric_mean mean =
            metric_mean(profile, lane->owner, lane_metric(lane), query.window);
        pieces_of_metric(&pieces, lanes, lane, query.window,
                         MAX(column_ns, length_ns / MOST_COLUMNS + 1));
        share = mean.samples ? value_of_real(mean.share) : UNKNOWN;
    } else if (band.tracks.count) {
        pieces_of_band(&pieces, &band, query.window, column_ns);
    }
    if (lane->kind == LANE_GPU) {
        struct track work = profile_union(profile, lane->owner, UNION_ALL);
        share = value_of_share(track_coverage(&work, query.window).covered_ns, length_ns);
    }
    add_pieces(out, &pieces, query.window.start_ns, column_ns);
    vec_free(&pieces);
    return share;
}

static void add_row(struct result *result, const struct lanes *lanes, uint32_t row,
                    struct spot spot, struct lanes_query query)
{
    const struct lane *lane = &lanes->all.at[spot.lane];
    struct buffer name = {0};
    struct buffer pieces = {0};
    struct value share = span_exists(query.window) ? fill(&pieces, lanes, spot, query) : UNKNOWN;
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
        share,
        value_of_text(pieces.at),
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
    lanes_init(&lanes, &request->selection);
    result_set_columns(result, columns, LENGTH(columns));
    for (uint32_t i = 0; i < lanes.all.count; i++) {
        const struct lane *lane = &lanes.all.at[i];
        if (lane->kind == LANE_MORE_STREAMS)
            continue;
        bool is_one = lane_is_head(lane) || lane_metric(lane) != METRICS;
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
                                        rows ? &rows->numbers : NULL});
    return true;
}

const struct command lanes_command = {
    .name = "lanes",
    .summary = "list the timeline's rows, and what to paint in them",
    .hidden_from = FRONT_MCP,
    .is_of_frame = true,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters =
        (const struct parameter[]){
            {.name = "window",
             .type = PARAMETER_SPAN,
             .placeholder = "START END",
             .help = "the time to paint (default: only list the rows)"},
            {.name = "columns",
             .type = PARAMETER_INTEGER,
             .placeholder = "N",
             .help = "divide the window into N columns (default: 100)",
             .least = 1,
             .most = MOST_COLUMNS},
            {.name = "rows",
             .type = PARAMETER_NUMBERS,
             .placeholder = "0,2-3",
             .help = "paint only these rows"},
            {0},
        },
    .run = run,
};
