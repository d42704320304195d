/* The viewer's scope: the filter as it is typed, the minimum duration, and the matches. */
#include "command/registry.h"
#include "listing.h"
#include "rows.h"
#include "timeline.h"

/* Asks for rows in `scope`, and frees it. `before` and `when_shown` are as in a rows_wish. */
static void ask_for(struct viewer *viewer, struct scope *scope, const struct scope *before,
                    void (*when_shown)(struct viewer *viewer))
{
    rows_ask(viewer, (struct rows_wish){scope, rows_wanted_form(viewer), before, when_shown});
    scope_free(scope);
}

/* The scope that the prompt's line is to change, for the caller to free. */
static struct scope scope_at_prompt(const struct viewer *viewer)
{
    struct scope scope = {0};
    scope_copy(&scope, rows_wanted_scope(viewer));
    scope.regex = viewer->prompt.is_regex;
    return scope;
}

bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error)
{
    struct scope filter = {0};
    if (!scope_check(scope, viewer->trace, error))
        return false;
    scope_copy(&filter, scope);
    scope_drop_time(&filter);
    ask_for(viewer, &filter, rows_wanted_scope(viewer), NULL);
    return rows_follow(viewer, error);
}

void filter_take_regex(struct viewer *viewer)
{
    struct scope scope = scope_at_prompt(viewer);
    ask_for(viewer, &scope, NULL, NULL);
}

static void go_to_match(struct viewer *viewer, struct event from, bool forward)
{
    struct event match =
        selection_step(&viewer->selection, from, viewer->view.cursor.time_ns, forward);
    if (!match.profile) {
        match = selection_step(&viewer->selection, NO_EVENT,
                               forward ? SPAN_ALL.start_ns : SPAN_ALL.end_ns, forward);
        viewer_warn(viewer, !match.profile ? "nothing matches"
                            : forward      ? "went round to the first match"
                                           : "went round to the last match");
    }
    if (match.profile)
        view_select(&viewer->view, match);
}

/* Goes to a match, unless the cursor is on one. */
static void seek_match(struct viewer *viewer)
{
    struct event selected = viewer->view.cursor.event;
    if (selected.profile &&
        subset_has(selection_subset(&viewer->selection, selected.profile), selected.id))
        return;
    go_to_match(viewer, NO_EVENT, true);
    if (!event_equals(selected, viewer->view.cursor.event))
        panes_notify(viewer, CHANGE_CURSOR);
}

static void change_filter(struct viewer *viewer, const char *text)
{
    struct scope scope = scope_at_prompt(viewer);
    scope_set_filter(&scope, text);
    ask_for(viewer, &scope, NULL, NULL);
}

static bool accept_filter(struct viewer *viewer, const char *text, struct error *error)
{
    struct scope scope = scope_at_prompt(viewer);
    scope_set_filter(&scope, text);
    ask_for(viewer, &scope, &viewer->prompt.before, scope.filter ? seek_match : NULL);
    return rows_follow(viewer, error);
}

static void cancel_filter(struct viewer *viewer)
{
    rows_ask(viewer,
             (struct rows_wish){.scope = &viewer->prompt.before, .form = rows_wanted_form(viewer)});
}

static void toggle_regex(struct viewer *viewer)
{
    change_filter(viewer, buffer_text(&viewer->prompt.line));
}

static bool accept_duration(struct viewer *viewer, const char *text, struct error *error)
{
    int64_t ns = 0;
    if (*text_skip_spaces(text) && !duration_parse(text, 0, &ns, error))
        return false;
    if (ns < 0)
        return error_usage(error, "a duration cannot be negative");
    struct scope scope = scope_at_prompt(viewer);
    scope.min_duration_ns = ns;
    ask_for(viewer, &scope, &viewer->prompt.before, NULL);
    return rows_follow(viewer, error);
}

static const struct question filter_question = {
    .label = "filter: ",
    .hint = "part of a name, in any case",
    .accept = accept_filter,
    .change = change_filter,
    .cancel = cancel_filter,
    .toggle_regex = toggle_regex,
};

static const struct question duration_question = {
    .label = "at least: ",
    .hint = "50us, 1.5 ms; nothing shows all",
    .accept = accept_duration,
};

static void go_to_row_at_cursor(struct viewer *viewer)
{
    const struct result *found = &viewer->panes->table.result;
    int row = 0;
    while ((size_t)row + 1 < found->places.count &&
           found->places.at[row].span.start_ns < viewer->view.cursor.time_ns)
        row++;
    table_view_go_to_row(&viewer->panes->table, row);
    list_visit(viewer, false);
}

static bool accept_search(struct viewer *viewer, const char *text, struct error *error)
{
    char *title = memory_format("search: %s", text);
    struct scope scope = scope_at_prompt(viewer);
    struct invocation search = {&search_command, 2,     (const char *[]){"--", text},
                                &scope,          title, .when_done = go_to_row_at_cursor};
    bool ran = listing_run(viewer, search, error);
    scope_free(&scope);
    free(title);
    return ran;
}

static const struct question search_question = {
    .label = "search: ",
    .hint = "part of a name; :search takes --kind, --gpu, --trim and --nvtx too",
    .accept = accept_search,
    .toggle_regex = filter_take_regex,
};

/* Clears the first that there is of: a pane, the range, the name and duration, the scope. */
void filter_clear(struct viewer *viewer, enum action action)
{
    struct scope scope = {0};
    (void)action;
    if (pane_close_top(viewer) || pane_cover(viewer))
        return;
    if (span_exists(viewer_range(viewer))) {
        timeline_set_range(viewer, SPAN_NONE);
        return;
    }
    const struct scope *wanted = rows_wanted_scope(viewer);
    if (wanted->filter || wanted->min_duration_ns) {
        scope_copy(&scope, wanted);
        scope_set_filter(&scope, NULL);
        scope.min_duration_ns = 0;
    }
    ask_for(viewer, &scope, NULL, NULL);
}

void filter_ask(struct viewer *viewer, enum action action)
{
    const struct scope *scope = rows_wanted_scope(viewer);
    int64_t ns = scope->min_duration_ns;
    if (action == ACTION_FILTER)
        prompt_open(viewer, &filter_question, scope->filter ? scope->filter : "");
    else if (action == ACTION_SEARCH)
        prompt_open(viewer, &search_question, "");
    else
        prompt_open(viewer, &duration_question,
                    ns ? duration_text_in(ns, duration_unit(ns), duration_resolution(ns)).text
                       : "");
}

void filter_step(struct viewer *viewer, enum action action)
{
    if (scope_picks_events(&viewer->scope))
        go_to_match(viewer, viewer->view.cursor.event, action == ACTION_NEXT_MATCH);
    else
        viewer_warn(viewer, "there is no filter; %s sets one",
                    viewer_key_for(viewer, ACTION_FILTER).text);
}
