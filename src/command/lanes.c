#include "analysis/shares.h"
#include "base/parallel.h"
#include "command/registry.h"
#include "page_rows.h"

enum { USUAL_COLUMNS = 100, MOST_READ_FOR_LEGEND = 4000 };

/* The page plans for a fixed height, so that a link unfolds the same lanes in any browser. */
enum { PLANNED_ROWS = 15, MOST_OVERLAP_ROWS = 4 };

static const struct column columns[] = {
    {"row", "row", VALUE_ID, false},       {.key = "lane", .type = VALUE_ID},
    {.key = "head", .type = VALUE_ID},     {"name", "name", VALUE_TEXT, false},
    {"level", "level", VALUE_ID, false},   {.key = "file", .type = VALUE_ID},
    {.key = "kind", .type = VALUE_TEXT},   {.key = "minor", .type = VALUE_FLAG},
    {"share", "busy", VALUE_SHARE, false}, {.key = "pieces", .type = VALUE_TEXT},
    {.key = "gauge", .type = VALUE_TEXT},  {.key = "under", .type = VALUE_ID},
    {.key = "open", .type = VALUE_FLAG},   {.key = "folded_levels", .type = VALUE_COUNT},
    {.key = "runs", .type = VALUE_TEXT},
};

enum { PAGE_COLUMNS = 5 }; /* the last ones, which need --page */

static const char *kind_of(const struct lane *lane)
{
    if (lane_is_head(lane) || lane->kind == LANE_PROJECTED)
        return lane_types[lane->kind].words->key;
    return lane->series ? "metric" : "events";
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

struct painted_row {
    uint32_t row;
    struct spot spot;
    struct buffer pieces;
    struct buffer runs;
    struct gauge gauge;
};

/* Rows are painted side by side, as each mostly waits for memory. */
struct painting {
    const struct lanes *lanes;
    struct lanes_query query;
    VEC(struct painted_row) rows;
};

static void paint_row(void *context, size_t index)
{
    const struct painting *painting = context;
    struct lanes_query query = painting->query;
    struct painted_row *own = &painting->rows.at[index];
    const struct lane *lane = &painting->lanes->all.at[own->spot.lane];
    struct band band = lanes_band(painting->lanes, own->spot, query.window);
    band.tracks.count = MIN(band.tracks.count, 1); /* the pieces of a row may not overlap */
    lane_add_pieces(&own->pieces, &band, query);
    if (query.is_for_page && query.columns && lane->kind == LANE_STREAM)
        lane_add_runs(&own->runs, &band, query);
    own->gauge = lanes_gauge(painting->lanes, lane, query.window);
}

static void add_row(struct result *result, const struct lanes *lanes, const struct painted_row *own)
{
    struct spot spot = own->spot;
    const struct lane *lane = &lanes->all.at[spot.lane];
    int64_t folded =
        spot.level ? 0 : (int64_t)lanes_level_count(lanes, spot.lane) - levels_shown(lane);
    struct index_range minor = minor_counters_around(lanes, spot.lane);
    if (minor.count && minor.first == spot.lane)
        folded = minor.count - 1;
    struct buffer name = {0};
    lanes_add_name(&name, lanes, spot.lane);
    const struct value values[LENGTH(columns)] = {
        value_of(own->row),
        value_of(spot.lane),
        value_of(lanes_head_of(lanes, spot.lane)),
        value_of_text(buffer_text(&name)),
        value_of_id(spot.level),
        value_of(lane->file_index),
        value_of_text(kind_of(lane)),
        value_of(lane->is_minor),
        *own->gauge.text.text ? value_of_real(own->gauge.share) : UNKNOWN,
        value_of_text(own->pieces.at),
        value_of_text(own->gauge.text.text),
        value_of_id(folding_lane(lanes, spot)),
        value_if(lane_is_head(lane) || folded > 0, lane->planned_open),
        value_of(MAX(folded, 0)),
        value_of_text(own->runs.at),
    };
    result_add_row(result, values, NULL);
    buffer_free(&name);
}

static void add_time(struct result *result, const char *key, bool known, int64_t ns)
{
    result_add_figure(result, key, NULL, VALUE_TIME, value_if(known, ns));
}

static void add_entry(struct result *result, struct value colour, const char *name,
                      const char *sign, int64_t ns, int64_t whole_ns)
{
    static const struct column own[] = {{.key = "colour", .type = VALUE_ID},
                                        {.key = "text", .type = VALUE_TEXT}};
    struct short_text text = short_text_of("%s %s%s", name, ns > whole_ns / 200 ? sign : "",
                                           number_percent((double)ns / (double)whole_ns).text);
    if (ns > 0)
        result_add_item(result, "legend", own, (struct value[]){colour, value_of_text(text.text)},
                        LENGTH(own));
}

/* Each family's share of the window, on the GPU of a lane; or else on the first in scope. */
static void add_legend(struct result *result, const struct lanes *lanes, uint32_t lane,
                       struct span window)
{
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, lane)];
    struct gpu_scope on = *lanes->selection->gpus.at;
    struct shares shares = {0};
    unsigned ranked[WORK_FAMILIES];
    if (head->kind == LANE_GPU)
        on = (struct gpu_scope){lane_subset(lanes, head), head->owner};
    shares_add(&shares, on, window, MOST_READ_FOR_LEGEND);
    result_add_figure(
        result, "legend_of", NULL, VALUE_TEXT,
        value_of_text(trace_gpu_name(lanes->selection->trace, on.subset->profile, on.gpu).text));
    result_add_list(result, "legend");
    add_entry(result, UNKNOWN, "filtered out", "", shares.left_out_ns, shares.span_ns);
    add_entry(result, UNKNOWN, "idle", "", shares.idle_ns, shares.span_ns);
    for (size_t i = 0, count = shares_rank(&shares, ranked); i < count; i++)
        add_entry(result, value_of(page_colour(theme_family(&page_theme, ranked[i]))),
                  work_family_name(ranked[i]), shares.is_estimate ? "≈" : "",
                  shares.family_ns[ranked[i]], shares.span_ns);
}

void lanes_tabulate(struct result *result, const struct request *request,
                    const struct selection *selection, struct lanes_query query)
{
    const struct scope *scope = &request->scope;
    struct span extent = request->trace->extent;
    struct lanes lanes;
    lanes_init(&lanes, selection, request->iterations);
    lanes.hidden[LANE_THREAD] = true;
    if (query.is_for_page)
        lanes_plan(&lanes, PLANNED_ROWS);
    result_set_columns(result, columns, LENGTH(columns) - (query.is_for_page ? 0 : PAGE_COLUMNS));
    vec_spots spots = lanes_every_spot(&lanes);
    struct painting painting = {&lanes, query, {0}};
    for (uint32_t row = 0; row < spots.count; row++)
        if (lanes_is_in_scope(&lanes, spots.at[row].lane) &&
            (!query.rows || scope_allows(query.rows, row)))
            vec_push(&painting.rows, (struct painted_row){.row = row, .spot = spots.at[row]});
    if (span_exists(query.window))
        parallel_for(query.full_names ? 1 : request->load.threads,
                     MIN(painting.rows.count, result->limit), paint_row, &painting);
    vec_each (own, &painting.rows) {
        if (result_wants_row(result))
            add_row(result, &lanes, own);
        buffer_free(&own->pieces);
        buffer_free(&own->runs);
    }
    vec_free(&painting.rows);
    if (query.legend_row && (size_t)query.legend_row <= spots.count && selection->gpus.count &&
        span_exists(query.window))
        add_legend(result, &lanes, spots.at[query.legend_row - 1].lane, query.window);
    vec_free(&spots);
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
    request_iterations(request, ERROR_IGNORED); /* which only order the threads */
    lanes_tabulate(result, request, &request->selection,
                   (struct lanes_query){window ? window->span : SPAN_NONE,
                                        request_integer(request, "columns", USUAL_COLUMNS),
                                        rows ? &rows->numbers : NULL,
                                        request_find(request, "page") != NULL,
                                        request_integer(request, "legend", -1) + 1, NULL});
    return true;
}

static const struct parameter parameters[] = {
    {"window", PARAMETER_SPAN, "START END",
     .help = "the time to paint (default: only list the rows)"},
    {"columns", PARAMETER_INTEGER, "N", .help = "divide the window into N columns (default: 100)",
     .least = 1, .most = MOST_LANE_COLUMNS},
    {"rows", PARAMETER_NUMBERS, "0,2-3", .help = "paint only these rows"},
    {"page", PARAMETER_FLAG, .help = "add each row's gauge, and how it folds"},
    {"legend", PARAMETER_INTEGER, "ROW", .help = "add the families' shares on this row's GPU",
     .most = INT32_MAX},
    {0},
};

const struct command lanes_command = {
    .name = "lanes",
    .summary = "list the timeline's rows, and what to paint in them",
    .hidden_from = FRONT_MCP | FRONT_ASK,
    .is_of_frame = true,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
