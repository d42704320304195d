/* Moving through the pages of a report. The tables are those of the ncu commands. */

#include "base/pattern.h"
#include "command/registry.h"
#include "kernels.h"
#include "signals.h"
#include "view/kernel_pages.h"

const char *const page_names[PAGES] = {"summary", "details", "roofline", "source", "metrics"};

static void add_flag(vec_text *words, const char *flag, char *value)
{
    vec_push(words, memory_text(flag));
    vec_push(words, value);
}

static void fill_table(struct viewer *viewer)
{
    struct kernel_view *own = viewer->kernels;
    enum kernel_page page = own->page;
    struct progress progress = {.cancelled = false};
    struct request request;
    struct result result;
    struct error error;
    vec_text words = {0};
    if (page != PAGE_SUMMARY && own->launch != NONE)
        add_flag(&words, "--launch", memory_format("%u", own->launch));
    if (page != PAGE_SOURCE && own->baseline != NONE)
        add_flag(&words, "--baseline", memory_format("%u", own->baseline));
    if (page == PAGE_SOURCE && own->by_address)
        add_flag(&words, "--by", memory_text("address"));
    if (own->filters[page])
        add_flag(&words,
                 page == PAGE_SUMMARY  ? "--filter"
                 : page == PAGE_SOURCE ? "--text"
                                       : "--metric",
                 memory_text(own->filters[page]));
    request_borrow(&request,
                   page == PAGE_SUMMARY  ? &ncu_summary_command
                   : page == PAGE_SOURCE ? &ncu_source_command
                                         : &ncu_metrics_command,
                   viewer->request);
    request.load.progress = &progress;
    request.scope.regex = viewer->scope.regex;
    result_init(&result);
    result.is_for_people = true;
    signals_cancel_with(&progress);
    if (!request_parse(&request, words.count, words.at, &error) ||
        !request_run(&request, &result, &error))
        viewer_fail(viewer, &error);
    signals_cancel_with(NULL);
    table_view_set(&own->table, &result,
                   page == PAGE_SUMMARY  ? "launches"
                   : page == PAGE_SOURCE ? "hottest first"
                                         : "in base units");
    for (size_t row = 0; page == PAGE_SUMMARY && row < own->table.result.places.count; row++)
        if (!row || own->table.result.places.at[row].event == own->launch)
            table_view_go_to_row(&own->table, (int)row);
    request_free(&request);
    vec_text_free(&words);
}

/* A heading stays if anything under it does. */
static void filter_details(struct viewer *viewer)
{
    struct kernel_view *own = viewer->kernels;
    struct error error;
    struct pattern *pattern =
        pattern_new(own->filters[PAGE_DETAILS],
                    viewer->scope.regex ? PATTERN_REGEX : PATTERN_SUBSTRING, &error);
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
    struct kernel_view *own = viewer->kernels;
    if (!own->is_stale)
        return;
    own->is_stale = false;
    ncu_details_free(&own->details);
    if (page_is_table(own->page)) {
        fill_table(viewer);
        take_row(own);
    } else if (own->page == PAGE_DETAILS && own->launch != NONE) {
        ncu_details_add_launch(&own->details, kernels_launch(viewer, own->launch),
                               kernels_launch(viewer, own->baseline));
        if (own->filters[PAGE_DETAILS])
            filter_details(viewer);
    }
}

static void draw_tabs(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct kernel_view *own = viewer->kernels;
    struct buffer text = {0};
    int x = 1;
    for (enum kernel_page page = 0; page < PAGES; page++) {
        buffer_cut(&text, 0);
        buffer_format(&text, page == own->page && !canvas->theme->colours ? "[%s]" : " %s ",
                      page_names[page]);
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
    struct kernel_view *own = viewer->kernels;
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height});
    refresh(viewer);
    draw_tabs(viewer, canvas);
    if (page_is_table(own->page)) {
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
        struct roofline rooflines[] = {
            launch_roofline(kernels_launch(viewer, own->launch)),
            own->baseline == NONE ? (struct roofline){0}
                                  : launch_roofline(kernels_launch(viewer, own->baseline))};
        body = canvas_part(&body, (struct area){0, 1, body.area.width, body.area.height});
        roofline_draw(&rooflines[0], &rooflines[1], &body);
    }
}

static void set_filter(struct viewer *viewer, const char *text)
{
    struct kernel_view *own = viewer->kernels;
    char *trimmed = text_trimmed(text ? text : "");
    memory_replace_text(&own->filters[own->page], *trimmed ? trimmed : NULL);
    own->is_stale = true;
    own->top = 0;
    free(trimmed);
}

static bool accept_filter(struct viewer *viewer, const char *text, struct error *error)
{
    struct pattern *pattern =
        pattern_new(text, viewer->scope.regex ? PATTERN_REGEX : PATTERN_SUBSTRING, error);
    bool is_valid = pattern != NULL;
    set_filter(viewer, text);
    pattern_free(pattern);
    return is_valid;
}

static void cancel_filter(struct viewer *viewer)
{
    set_filter(viewer, viewer->kernels->before_prompt);
}

static void toggle_regex(struct viewer *viewer)
{
    viewer->scope.regex = !viewer->scope.regex;
    viewer->scope_changed = viewer->kernels->is_stale = true;
}

static const struct question filter_question = {.label = "filter: ",
                                                .hint = "a part of a name",
                                                .accept = accept_filter,
                                                .change = set_filter,
                                                .cancel = cancel_filter,
                                                .toggle_regex = toggle_regex};

static bool move(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = viewer->kernels;
    int rows = viewer_rows_for(action, viewer->areas[SLOT_TIMELINE].height - 4);
    int pages = (action == ACTION_NEXT_EVENT || action == ACTION_PAN_RIGHT) -
                (action == ACTION_PREVIOUS_EVENT || action == ACTION_PAN_LEFT);
    int launches = (action == ACTION_NEXT_ITERATION) - (action == ACTION_PREVIOUS_ITERATION);
    if (rows && page_is_table(own->page)) {
        table_view_step(&own->table, rows);
        take_row(own);
    } else if (rows) {
        own->top = (int)CLAMP((int64_t)own->top + rows, 0, INT32_MAX / 2);
    } else if (pages || (action == ACTION_DETAILS && own->page == PAGE_SUMMARY)) {
        own->page = (enum kernel_page)(((int)own->page + PAGES + (pages ? pages : 1)) % PAGES);
        own->is_stale = true;
    } else if (launches && own->launch != NONE) {
        own->launch = (uint32_t)CLAMP((int64_t)own->launch + launches, 0,
                                      (int64_t)viewer->launches->launches.count - 1);
        own->loose = NULL;
        own->is_stale = true;
    } else {
        return false;
    }
    return true;
}

static bool change(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = viewer->kernels;
    if (action == ACTION_COMPARE) {
        own->baseline = own->baseline == own->launch ? NONE : own->launch;
        viewer_say(viewer,
                   own->baseline == NONE
                       ? "there is no baseline now"
                       : "this launch is the baseline; go to another to see the differences");
    } else if (action == ACTION_TREE_MODE && own->page == PAGE_SOURCE) {
        own->by_address = !own->by_address;
    } else if (action == ACTION_CLEAR && own->filters[own->page] && !viewer->panel) {
        set_filter(viewer, NULL);
    } else if ((action == ACTION_CLEAR || action == ACTION_QUIT) && own->page != PAGE_SUMMARY &&
               viewer->request->is_reports_only && !viewer->panel) {
        own->page = PAGE_SUMMARY;
    } else {
        return false;
    }
    own->is_stale = true;
    return true;
}

static bool act(struct viewer *viewer, enum action action)
{
    struct kernel_view *own = viewer->kernels;
    refresh(viewer);
    if ((action == ACTION_SORT || action == ACTION_REVERSE) && page_is_table(own->page)) {
        (action == ACTION_SORT ? table_view_sort_by_next : table_view_reverse)(&own->table);
        take_row(own);
    } else if (action == ACTION_FILTER || action == ACTION_SEARCH) {
        memory_replace_text(&own->before_prompt, own->filters[own->page]);
        prompt_open(&viewer->prompt, &filter_question,
                    own->before_prompt ? own->before_prompt : "");
    } else {
        return move(viewer, action) || change(viewer, action);
    }
    return true;
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct kernel_view *own = viewer->kernels;
    refresh(viewer);
    if (pointer.kind == POINTER_PRESS && pointer.y && page_is_table(own->page)) {
        table_view_point(&own->table, pointer.y - 1);
        take_row(own);
    }
    int x = 1;
    for (enum kernel_page page = 0; pointer.kind == POINTER_PRESS && !pointer.y && page < PAGES;
         x += (int)strlen(page_names[page++]) + 2) {
        own->page = pointer.x >= x ? page : own->page;
        own->is_stale = true;
    }
}

const struct pane kernels_pane = {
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
    .draw = draw,
    .act = act,
    .point = point,
};
