/* The pages of Nsight Compute reports. The tables are those of the ncu commands. */
#include "base/file.h"
#include "base/pattern.h"
#include "command/registry.h"
#include "links.h"
#include "listing.h"
#include "rows.h"
#include "view/kernel_pages.h"

/* A page with a command is that command's table. */
static const struct {
    const char *name;
    const struct command *command;
    const char *filter_flag;
    const char *title;
} pages[PAGES] = {
    [PAGE_SUMMARY] = {"summary", &ncu_summary_command, "--filter", "launches"},
    [PAGE_DETAILS] = {.name = "details"},
    [PAGE_ROOFLINE] = {.name = "roofline"},
    [PAGE_SOURCE] = {"source", &ncu_source_command, "--text", "hottest first"},
    [PAGE_METRICS] = {"metrics", &ncu_metrics_command, "--metric", "in base units"},
};

struct kernel_view {
    enum kernel_page page;
    uint32_t launch; /* these two may be NONE */
    uint32_t baseline;
    char *filters[PAGES]; /* each may be NULL */
    char *before_prompt;
    bool by_address;
    const char *loose; /* how the launch differs from the kernel that led here; or NULL */

    bool is_stale; /* the table and the details are made again before they are used */
    struct table_view table;
    vec_ncu_details details;
    int top; /* of the details page */
};

static const struct launch_set *launch_set_of(const struct viewer *viewer)
{
    return viewer->request->workspace->launches;
}

static struct ncu_launch *launch_at(const struct viewer *viewer, uint32_t number)
{
    return number == NONE ? NULL : launch_set_of(viewer)->launches.at[number];
}

static struct kernel_view *pages_of(const struct viewer *viewer)
{
    return pane_state(viewer, &kernels_pane);
}

static void release(void *state)
{
    struct kernel_view *own = state;
    for (size_t page = 0; page < PAGES; page++)
        free(own->filters[page]);
    free(own->before_prompt);
    table_view_free(&own->table);
    ncu_details_free(&own->details);
}

void kernels_open(struct viewer *viewer, uint32_t launch, enum kernel_page page, const char *loose)
{
    size_t count = launch_set_of(viewer)->launches.count;
    if (launch >= count)
        launch = count ? 0 : NONE;
    pane_close(viewer, pane_at(viewer, PLACE_PANEL));
    pane_close(viewer, &kernels_pane);
    pane_open(viewer, &kernels_pane);
    viewer->panes->focus = SLOT_TIMELINE;
    *pages_of(viewer) = (struct kernel_view){
        .page = page, .launch = launch, .baseline = NONE, .loose = loose, .is_stale = true};
}

/* Without a timeline there is nothing to go back to. */
static bool must_stay(const struct viewer *viewer)
{
    return viewer->request->workspace->is_reports_only;
}

static void refuse(struct viewer *viewer)
{
    viewer_warn(viewer, "that is not for this page");
}

/* An open prompt's choice counts before the viewer's scope has it. */
static bool is_regex(const struct viewer *viewer)
{
    return viewer->prompt.question ? viewer->prompt.is_regex : rows_wanted_scope(viewer)->regex;
}

static void add_flag(vec_text *words, const char *flag, char *value)
{
    vec_push(words, memory_text(flag));
    vec_push(words, value);
}

static void fill_table(struct viewer *viewer)
{
    struct kernel_view *own = pages_of(viewer);
    enum kernel_page page = own->page;
    struct result result = RESULT_EMPTY;
    struct error error;
    vec_text words = {0};
    if (page != PAGE_SUMMARY && own->launch != NONE)
        add_flag(&words, "--launch", memory_format("%u", own->launch));
    if (page != PAGE_SOURCE && own->baseline != NONE)
        add_flag(&words, "--baseline", memory_format("%u", own->baseline));
    if (page == PAGE_SOURCE && own->by_address)
        add_flag(&words, "--by", memory_text("address"));
    if (own->filters[page])
        add_flag(&words, pages[page].filter_flag, memory_text(own->filters[page]));
    struct invocation invocation = {pages[page].command, words.count, WORDS_OF(&words),
                                    &(struct scope){.regex = is_regex(viewer)}, .can_stop = true};
    result.is_for_people = true;
    if (!invocation_run(viewer, invocation, &result, &error))
        viewer_fail(viewer, &error);
    table_view_set(&own->table, &result, pages[page].title);
    for (size_t row = 0; page == PAGE_SUMMARY && row < own->table.result.places.count; row++)
        if (!row || own->table.result.places.at[row].event == own->launch)
            table_view_go_to_row(&own->table, (int)row);
    vec_text_free(&words);
}

/* A heading stays if anything under it does. */
static void filter_details(struct viewer *viewer)
{
    struct kernel_view *own = pages_of(viewer);
    struct pattern *pattern =
        pattern_new(own->filters[PAGE_DETAILS],
                    is_regex(viewer) ? PATTERN_REGEX : PATTERN_SUBSTRING, ERROR_IGNORED);
    vec_ncu_details all = own->details;
    vec_ncu_details dropped = {0};
    own->details = (vec_ncu_details){0};
    vec_each (line, &all) {
        bool stays = !pattern || line->kind == LINE_HEADING ||
                     pattern_matches(pattern, line->panel) ||
                     pattern_matches(pattern, line->label) ||
                     (line->metric && pattern_matches(pattern, line->metric)) ||
                     (line->text && pattern_matches(pattern, line->text));
        if (line->kind == LINE_HEADING && own->details.count &&
            vec_last(&own->details)->kind == LINE_HEADING)
            vec_push(&dropped, own->details.at[--own->details.count]);
        vec_push(stays ? &own->details : &dropped, *line);
    }
    if (own->details.count && vec_last(&own->details)->kind == LINE_HEADING)
        vec_push(&dropped, own->details.at[--own->details.count]);
    vec_free(&all);
    ncu_details_free(&dropped);
    pattern_free(pattern);
}

static void take_row(struct kernel_view *own)
{
    int row = table_view_row(&own->table);
    if (own->page == PAGE_SUMMARY && row >= 0 &&
        own->table.result.places.at[row].event != own->launch) {
        own->launch = own->table.result.places.at[row].event;
        own->loose = NULL;
    }
}

static void refresh(struct viewer *viewer)
{
    struct kernel_view *own = pages_of(viewer);
    if (!own->is_stale)
        return;
    own->is_stale = false;
    ncu_details_free(&own->details);
    if (pages[own->page].command) {
        fill_table(viewer);
        take_row(own);
    } else if (own->page == PAGE_DETAILS && own->launch != NONE) {
        ncu_details_add_launch(&own->details, launch_at(viewer, own->launch),
                               launch_at(viewer, own->baseline));
        if (own->filters[PAGE_DETAILS])
            filter_details(viewer);
    }
}

static void draw_tabs(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct kernel_view *own = pages_of(viewer);
    struct buffer text = {0};
    int x = 1;
    for (enum kernel_page page = 0; page < PAGES; page++) {
        buffer_cut(&text, 0);
        buffer_format(&text, page == own->page && !canvas->theme->colours ? "[%s]" : " %s ",
                      pages[page].name);
        x = canvas_print(canvas, x, 0, page == own->page ? LOOK_SELECTED : LOOK_FAINT, text.at);
    }
    buffer_cut(&text, 0);
    if (own->filters[own->page])
        buffer_format(&text, "  filter: %s", own->filters[own->page]);
    if (own->baseline != NONE)
        buffer_format(&text, "  baseline: launch %u", own->baseline);
    canvas_print(canvas, x, 0, LOOK_WARNING, buffer_text(&text));
    buffer_free(&text);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct kernel_view *own = pages_of(viewer);
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height});
    refresh(viewer);
    draw_tabs(viewer, canvas);
    if (pages[own->page].command) {
        table_view_draw(&own->table, &body, focused);
    } else if (own->page == PAGE_DETAILS) {
        int hidden =
            ncu_details_draw(&own->details,
                             &(struct canvas){NULL, canvas->theme, {0, 0, body.area.width, 0}}, 0) -
            body.area.height;
        own->top = CLAMP(own->top, 0, hidden);
        ncu_details_draw(&own->details, &body, own->top);
        if (hidden > own->top)
            canvas_print_right(canvas, canvas->area.width - 1, 0, canvas_look(canvas, LOOK_FAINT),
                               " ↓ more");
    } else if (own->launch != NONE) {
        struct roofline rooflines[] = {launch_roofline(launch_at(viewer, own->launch)),
                                       own->baseline == NONE
                                           ? (struct roofline){0}
                                           : launch_roofline(launch_at(viewer, own->baseline))};
        body = canvas_part(&body, (struct area){0, 1, body.area.width, body.area.height});
        roofline_draw(&rooflines[0], &rooflines[1], &body);
    }
}

static void set_filter(struct viewer *viewer, const char *text)
{
    struct kernel_view *own = pages_of(viewer);
    char *trimmed = text_trimmed(text ? text : "");
    memory_replace_text(&own->filters[own->page], *trimmed ? trimmed : NULL);
    own->is_stale = true;
    own->top = 0;
    free(trimmed);
}

static bool accept_filter(struct viewer *viewer, const char *text, struct error *error)
{
    struct pattern *pattern =
        pattern_new(text, viewer->prompt.is_regex ? PATTERN_REGEX : PATTERN_SUBSTRING, error);
    bool is_valid = pattern != NULL;
    set_filter(viewer, text);
    pattern_free(pattern);
    return is_valid;
}

static void cancel_filter(struct viewer *viewer)
{
    set_filter(viewer, pages_of(viewer)->before_prompt);
}

static void toggle_regex(struct viewer *viewer)
{
    filter_take_regex(viewer);
    pages_of(viewer)->is_stale = true;
}

static const struct question filter_question = {.label = "filter: ",
                                                .hint = "a part of a name",
                                                .accept = accept_filter,
                                                .change = set_filter,
                                                .cancel = cancel_filter,
                                                .toggle_regex = toggle_regex};

static bool move(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = pages_of(viewer);
    int rows = viewer_rows_for(action, viewer->layout.areas[SLOT_TIMELINE].height - 4);
    int turns = (action == ACTION_NEXT_EVENT || action == ACTION_PAN_RIGHT) -
                (action == ACTION_PREVIOUS_EVENT || action == ACTION_PAN_LEFT);
    int launches = (action == ACTION_NEXT_ITERATION) - (action == ACTION_PREVIOUS_ITERATION);
    if (rows && pages[own->page].command) {
        table_view_step(&own->table, rows);
        take_row(own);
    } else if (rows) {
        own->top = (int)CLAMP((int64_t)own->top + rows, 0, INT32_MAX / 2);
    } else if (turns || (action == ACTION_DETAILS && own->page == PAGE_SUMMARY)) {
        own->page = (enum kernel_page)(((int)own->page + PAGES + (turns ? turns : 1)) % PAGES);
        own->is_stale = true;
    } else if (launches && own->launch != NONE) {
        own->launch = (uint32_t)CLAMP((int64_t)own->launch + launches, 0,
                                      (int64_t)launch_set_of(viewer)->launches.count - 1);
        own->loose = NULL;
        own->is_stale = true;
    } else {
        return false;
    }
    return true;
}

static bool change(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = pages_of(viewer);
    if (action == ACTION_COMPARE) {
        own->baseline = own->baseline == own->launch ? NONE : own->launch;
        viewer_say(viewer,
                   own->baseline == NONE
                       ? "there is no baseline now"
                       : "this launch is the baseline; go to another to see the differences");
    } else if (action == ACTION_TREE_MODE && own->page == PAGE_SOURCE) {
        own->by_address = !own->by_address;
    } else if (action == ACTION_CLEAR && own->filters[own->page] && !pane_at(viewer, PLACE_PANEL)) {
        set_filter(viewer, NULL);
    } else if ((action == ACTION_CLEAR || action == ACTION_QUIT) && own->page != PAGE_SUMMARY &&
               viewer->request->workspace->is_reports_only && !pane_at(viewer, PLACE_PANEL)) {
        own->page = PAGE_SUMMARY;
    } else {
        return false;
    }
    own->is_stale = true;
    return true;
}

static bool act(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = pages_of(viewer);
    refresh(viewer);
    if (pages[own->page].command && list_sort(&own->table, action)) {
        take_row(own);
    } else if (action == ACTION_FILTER || action == ACTION_SEARCH) {
        memory_replace_text(&own->before_prompt, own->filters[own->page]);
        prompt_open(viewer, &filter_question, own->before_prompt ? own->before_prompt : "");
    } else if (action == ACTION_SWITCH_PANE && !pane_at(viewer, PLACE_PANEL)) {
        refuse(viewer);
    } else {
        return move(viewer, action) || change(viewer, action);
    }
    return true;
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct kernel_view *own = pages_of(viewer);
    refresh(viewer);
    if (pointer.kind == POINTER_PRESS && pointer.y && pages[own->page].command) {
        table_view_point(&own->table, pointer.y - 1);
        take_row(own);
    }
    int x = 1;
    for (enum kernel_page page = 0; pointer.kind == POINTER_PRESS && !pointer.y && page < PAGES;
         x += (int)strlen(pages[page++].name) + 2) {
        own->page = pointer.x >= x ? page : own->page;
        own->is_stale = true;
    }
}

static void describe_launch(struct caption *caption, struct ncu_launch *launch, uint32_t number,
                            const char *loose)
{
    const char *bound = launch_bound(launch);
    buffer_add(&caption->name, launch->function);
    buffer_format(&caption->facts, "launch %u · %s%s%s", number,
                  metric_text(ncu_number(launch, METRIC_DURATION), "ns").text, bound ? " · " : "",
                  bound ? bound : "");
    if (launch->has_shape)
        buffer_format(&caption->facts, " · grid %s · block %s", launch_shape(launch->grid).text,
                      launch_shape(launch->block).text);
    if (loose) {
        buffer_format(&caption->path, "a loose match: the kernel on the timeline differs in its %s",
                      loose);
    } else {
        buffer_add(&caption->path, launch->ranges.count ? "in " : "");
        launch_add_path(&caption->path, launch, " › ");
    }
}

static void init_caption(const struct viewer *viewer, struct caption *caption)
{
    const struct kernel_view *own = pages_of(viewer);
    *caption = (struct caption){0};
    if (own->launch != NONE)
        describe_launch(caption, launch_at(viewer, own->launch), own->launch, own->loose);
    int row = own->page == PAGE_METRICS && !own->is_stale ? table_view_row(&own->table) : -1;
    if (row >= 0) { /* the table may have cut the metric's name */
        buffer_cut(&caption->path, 0);
        buffer_add(&caption->path, result_value(&own->table.result, (size_t)row, "Metric").text);
    }
}

static void draw_header(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct launch_set *set = launch_set_of(viewer);
    struct ncu_launch *launch = launch_at(viewer, pages_of(viewer)->launch);
    const struct ncu_report *report = launch ? launch->report : set->reports.at[0];
    char *gpu = launch ? ncu_text(launch, "device__attribute_display_name") : NULL;
    struct buffer text = {0};
    canvas_fill(canvas, 0, 0, canvas->area.width, canvas_look(canvas, LOOK_BAR), " ");
    int x = canvas_print(canvas, 1, 0, LOOK_BAR_ALERT, report->is_demo ? "DEMO " : "");
    x = canvas_print(canvas, x, 0, LOOK_BAR_STRONG, file_name(report->path));
    if (set->reports.count > 1)
        buffer_format(&text, " +%zu", set->reports.count - 1);
    if (gpu)
        buffer_format(&text, " · %s", gpu);
    if (launch && !isnan(ncu_number(launch, "device__attribute_multiprocessor_count")))
        buffer_format(&text, " · CC %.0f.%.0f · %.0f SMs",
                      fmax(ncu_number(launch, "device__attribute_compute_capability_major"), 0),
                      fmax(ncu_number(launch, "device__attribute_compute_capability_minor"), 0),
                      ncu_number(launch, "device__attribute_multiprocessor_count"));
    buffer_format(&text, " · %zu launch%s", set->launches.count,
                  set->launches.count == 1 ? "" : "es");
    canvas_print(canvas, x, 0, LOOK_BAR, text.at);
    buffer_free(&text);
    free(gpu);
}

static void add_bookmark_name(struct buffer *out, const struct viewer *viewer)
{
    const struct ncu_launch *launch = launch_at(viewer, pages_of(viewer)->launch);
    buffer_format(out, "%.40s, %s", launch ? launch->function : "launches",
                  pages[pages_of(viewer)->page].name);
}

static const char *name_to_copy(const struct viewer *viewer)
{
    const struct ncu_launch *launch = launch_at(viewer, pages_of(viewer)->launch);
    return launch ? launch->name : NULL;
}

/* By its report's name and its place there, so that other reports may come and go. */
static json_t *store_launch(const struct ncu_launch *launch)
{
    return launch ? json_pack("{sosI}", "report", document_text(file_name(launch->report->path)),
                              "launch", (json_int_t)(launch - launch->report->launches.at))
                  : json_null();
}

static uint32_t restore_launch(const struct viewer *viewer, const json_t *stored)
{
    const struct launch_set *set = launch_set_of(viewer);
    int64_t place = -1;
    document_get_integer(stored, "launch", &place);
    for (uint32_t i = 0; i < set->launches.count; i++) {
        const struct ncu_launch *launch = set->launches.at[i];
        if (launch - launch->report->launches.at == place &&
            (!strcmp(file_name(launch->report->path), document_get_text(stored, "report", "")) ||
             (set->reports.count == 1 && viewer->request->workspace->is_reports_only)))
            return i;
    }
    return NONE;
}

static json_t *store(const struct viewer *viewer)
{
    const struct kernel_view *own = pages_of(viewer);
    return json_pack("{ss so so so sb si}", "page", pages[own->page].name, "launch",
                     store_launch(launch_at(viewer, own->launch)), "baseline",
                     store_launch(launch_at(viewer, own->baseline)), "filter",
                     document_text(own->filters[own->page]), "by_address", own->by_address, "line",
                     pages[own->page].command ? 0 : own->top);
}

/* With nothing stored, the pages close; or without a timeline, the first one opens. */
static void restore(struct viewer *viewer, const json_t *stored)
{
    uint32_t launch = restore_launch(viewer, json_object_get(stored, "launch"));
    enum kernel_page page = PAGES - 1;
    int64_t line = 0;
    while (page && !text_same(document_get_text(stored, "page", ""), pages[page].name))
        page--;
    pane_close(viewer, &kernels_pane);
    bool has_timeline = !viewer->request->workspace->is_reports_only;
    if (launch == NONE && json_is_object(stored) &&
        (has_timeline || launch_set_of(viewer)->launches.count))
        viewer_warn(viewer,
                    "its Nsight Compute report is not open; name it too, or use ncu attach");
    if (launch == NONE && has_timeline)
        return;
    kernels_open(viewer, launch, page, NULL);
    struct kernel_view *own = pages_of(viewer);
    document_get_integer(stored, "line", &line);
    own->baseline = restore_launch(viewer, json_object_get(stored, "baseline"));
    own->by_address = json_is_true(json_object_get(stored, "by_address"));
    own->top = (int)CLAMP(line, 0, INT32_MAX / 2);
    memory_replace_text(&own->filters[page], document_get_text(stored, "filter", NULL));
}

const struct pane kernels_pane = {
    .place = PLACE_PAGES,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_PAN_LEFT, ACTION_PAN_RIGHT, "page"},
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "launch"},
            {ACTION_FILTER, ACTION_NONE, "filter"},
            {ACTION_COMPARE, ACTION_NONE, "baseline"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            {ACTION_TREE_MODE, ACTION_NONE, "lines or SASS"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            {ACTION_BOOKMARKS, ACTION_NONE, "bookmarks"},
            {ACTION_QUIT, ACTION_NONE, "back"},
            {ACTION_HELP, ACTION_NONE, "help"},
            {0},
        },
    .help_title = "In an Nsight Compute report",
    .state_size = sizeof(struct kernel_view),
    .release = release,
    .open = links_open_report,
    .must_stay = must_stay,
    .draw = draw,
    .act = act,
    .point = point,
    .admits = OVER_REPORT,
    .refuse = refuse,
    .draw_header = draw_header,
    .init_caption = init_caption,
    .add_bookmark_name = add_bookmark_name,
    .name_to_copy = name_to_copy,
    .stored_as = "ncu",
    .store = store,
    .restore = restore,
};
