#include "command/registry.h"
#include "page_rows.h"
#include "path_rows.h"
#include "view/draw_path.h"

enum { COLUMNS = 1000 };

static const struct column columns[] = {{"lane", "lane", VALUE_ID, false},
                                        {"lit", "lit", VALUE_TEXT, false}};

/* The runs of columns in which the path has a part that would show. */
static void add_lit(struct buffer *out, const struct cover *cover, struct span window)
{
    struct viewport viewport = {window, window, (int)CLAMP(span_length(window), 1, COLUMNS)};
    buffer_add(out, "[");
    for (int first = 0, end = 0; cover && first < viewport.columns; first = end + 1) {
        struct span lit = SPAN_NONE;
        for (end = first; end < viewport.columns; end++) {
            struct span column = viewport_column(&viewport, end);
            if (cover_ns(cover, column) * 10 < span_length(column))
                break;
            lit = span_union(lit, column);
        }
        if (span_exists(lit))
            buffer_format(out, "%s[%lld,%lld]", out->count > 1 ? "," : "", (long long)lit.start_ns,
                          (long long)lit.end_ns);
    }
    buffer_add(out, "]");
}

static void add_lanes(struct result *result, const struct request *request,
                      const struct path_cover *path)
{
    struct lanes lanes;
    lanes_init(&lanes, &request->selection, request->iterations);
    for (uint32_t i = 0; i < lanes.all.count; i++) {
        struct buffer lit = {0};
        if (lanes.all.at[i].series || !result_wants_row(result))
            continue;
        add_lit(&lit, path_cover_of_lane(path, &lanes, &lanes.all.at[i]), path->span);
        result_add_row(result, (struct value[]){value_of(i), value_of_text(lit.at)}, NULL);
        buffer_free(&lit);
    }
    lanes_free(&lanes);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct path_cover path = {0};
    struct buffer legend = {0};
    if (!request_iterations(request, error))
        return false;
    if (!span_exists(graph_extent(request->trace)))
        return error_usage(error, "there is no GPU work, and so no critical path");
    struct graph_request wanted = graph_request_of(request);
    const struct argument *window = request_find(request, "window");
    wanted.lanes = NULL;
    wanted.window = window ? window->span : graph_extent(request->trace);
    if (span_length(wanted.window) <= 0)
        return error_usage(error, "--window: its end must be after its start");
    bool is_made = path_cover_make(&path, &wanted, error);
    vec_text entries = path_legend(&path, wanted.window);
    vec_each (entry, &entries)
        buffer_add_item(&legend, " · ", *entry);
    result_take_figure(result, "legend", "path", VALUE_TEXT, &legend);
    result_set_columns(result, columns, LENGTH(columns));
    if (is_made)
        add_lanes(result, request, &path);
    vec_text_free(&entries);
    path_cover_free(&path);
    return is_made;
}

static const struct parameter parameters[] = {
    {"window", PARAMETER_SPAN, "START END", .help = "the time to look at (default: all GPU work)"},
    {0},
};

const struct command page_path_command = {
    .name = "page path",
    .summary = "list when the critical path is in each lane",
    .hidden_from = ONLY_FOR_PAGE,
    .ignores = COMMON_SCOPE,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
