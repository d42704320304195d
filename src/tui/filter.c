/* The viewer's scope: the filter as it is typed, the minimum duration, and the matches. */
#include "command/registry.h"
#include "viewer.h"

bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error)
{
    if (!scope_check(scope, viewer->trace, error))
        return false;
    scope_copy(&viewer->before_change, &viewer->scope);
    scope_copy(&viewer->scope, scope);
    scope_drop_time(&viewer->scope);
    viewer->scope_changed = viewer->can_undo_change = true;
    return rows_follow(viewer, error);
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

static void change_filter(struct viewer *viewer, const char *text)
{
    scope_set_filter(&viewer->scope, text);
    viewer->scope_changed = true;
}

void filter_seek_match(struct viewer *viewer)
{
    struct event selected = viewer->view.cursor.event;
    if (selected.profile &&
        subset_has(selection_subset(&viewer->selection, selected.profile), selected.id))
        return;
    go_to_match(viewer, NO_EVENT, true);
    if (!event_equals(selected, viewer->view.cursor.event)) {
        viewer->details_top = 0;
        tree_follow_cursor(viewer);
    }
}

static bool accept_filter(struct viewer *viewer, const char *text, struct error *error)
{
    change_filter(viewer, text);
    viewer->can_undo_change = true;
    viewer->seeks_match = viewer->scope.filter != NULL;
    return rows_follow(viewer, error);
}

static void cancel_filter(struct viewer *viewer)
{
    scope_copy(&viewer->scope, &viewer->before_change);
    viewer->scope_changed = true;
    viewer->can_undo_change = false;
}

static void toggle_regex(struct viewer *viewer)
{
    viewer->scope.regex = !viewer->scope.regex;
    viewer->scope_changed = true;
}

static bool accept_duration(struct viewer *viewer, const char *text, struct error *error)
{
    int64_t ns = 0;
    if (*text_skip_spaces(text) && !duration_parse(text, 0, &ns, error))
        return false;
    if (ns < 0)
        return error_usage(error, "a duration cannot be negative");
    scope_copy(&viewer->before_change, &viewer->scope);
    viewer->scope.min_duration_ns = ns;
    viewer->scope_changed = viewer->can_undo_change = true;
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
    const struct result *found = &viewer->results.result;
    int row = 0;
    while ((size_t)row + 1 < found->places.count &&
           found->places.at[row].span.start_ns < viewer->view.cursor.time_ns)
        row++;
    table_view_go_to_row(&viewer->results, row);
    list_visit(viewer, false);
}

static bool accept_search(struct viewer *viewer, const char *text, struct error *error)
{
    char *words[] = {memory_text("--"), memory_text(text)};
    char *title = memory_format("search: %s", text);
    bool ran = listing_run_then(viewer, &search_command, LENGTH(words), words, &viewer->scope,
                                title, go_to_row_at_cursor, error);
    free(words[0]);
    free(words[1]);
    free(title);
    return ran;
}

static const struct question search_question = {
    .label = "search: ",
    .hint = "part of a name; :search takes --kind, --gpu, --trim and --nvtx too",
    .accept = accept_search,
    .toggle_regex = toggle_regex,
};

/* One at a time: the range; the name and the duration; the rest of the scope. */
static void clear(struct viewer *viewer)
{
    struct scope *scope = &viewer->scope;
    if (span_exists(viewer_range(viewer))) {
        viewer_set_range(viewer, SPAN_NONE);
    } else if (scope->filter || scope->min_duration_ns) {
        scope_set_filter(scope, NULL);
        scope->min_duration_ns = 0;
    } else {
        scope_free(scope);
    }
    viewer->scope_changed = !scope_equals(scope, &viewer->applied);
}

bool filter_act(struct viewer *viewer, enum action action)
{
    const struct scope *scope = &viewer->scope;
    switch (action) {
    case ACTION_FILTER:
        scope_copy(&viewer->before_change, scope);
        prompt_open(&viewer->prompt, &filter_question, scope->filter ? scope->filter : "");
        return true;
    case ACTION_SEARCH:
        prompt_open(&viewer->prompt, &search_question, "");
        return true;
    case ACTION_MIN_DURATION:
        prompt_open(&viewer->prompt, &duration_question,
                    scope->min_duration_ns
                        ? duration_text_in(scope->min_duration_ns,
                                           duration_unit(scope->min_duration_ns),
                                           duration_resolution(scope->min_duration_ns))
                              .text
                        : "");
        return true;
    case ACTION_NEXT_MATCH:
    case ACTION_PREVIOUS_MATCH:
        if (scope_picks_events(scope))
            go_to_match(viewer, viewer->view.cursor.event, action == ACTION_NEXT_MATCH);
        else
            viewer_warn(viewer, "there is no filter; %s sets one",
                        viewer_key_for(viewer, ACTION_FILTER).text);
        return true;
    case ACTION_CLEAR:
        clear(viewer);
        return true;
    default:
        return false;
    }
}
