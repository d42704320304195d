/* The list of reports. One runs over what the user is looking at. */
#include "command/registry.h"
#include "command_line.h"
#include "iterations.h"
#include "timeline.h"

/* The pane's state is the row where the user left it. */
static int *row_of(const struct viewer *viewer)
{
    return pane_state(viewer, &reports_pane);
}

/* The marked range; or else the iterations shown; or else the window, unless that is everything. */
static void take_time(const struct viewer *viewer, struct scope *scope, struct buffer *words)
{
    struct span range = viewer_range(viewer);
    struct span window = viewer->view.viewport.window;
    struct index_range shown = iterations_shown(viewer);
    scope_copy(scope, &viewer->scope);
    if (span_length(range)) {
        buffer_format(words, "the marked %s", duration_text(span_length(range)).text);
    } else if (shown.count) {
        scope->iterations = viewer->iterations;
        scope->picked = shown;
        range = SPAN_NONE;
        iteration_add_name(words, viewer->iterations, shown.first);
        if (shown.count > 1)
            buffer_format(words, " and %u more", shown.count - 1);
    } else if (span_contains(window, viewer->trace->captured) ||
               !span_exists(viewer->trace->captured)) {
        buffer_add(words, "the whole profile");
    } else {
        range = window;
        buffer_format(words, "the window's %s", duration_text(span_length(range)).text);
    }
    scope->trimmed = span_length(range) > 0;
    scope->window = range;
    if (scope_is_filtered(scope))
        buffer_add(words, ", filtered");
}

static void open_list(struct viewer *viewer)
{
    struct result result = RESULT_EMPTY;
    struct error error;
    struct scope scope = {0};
    struct buffer title = buffer_of("reports on ");
    take_time(viewer, &scope, &title);
    if (invocation_run(viewer, (struct invocation){.command = &report_command}, &result, &error)) {
        list_show(viewer, &reports_pane, &result, title.at);
        table_view_go_to_row(&viewer->panes->table, *row_of(viewer));
    }
    result_free(&result);
    scope_free(&scope);
    buffer_free(&title);
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    static char first_word[] = "report";
    *row_of(viewer) = (int)row;
    if (!is_chosen)
        return;
    char *words[] = {first_word,
                     memory_text(result_value(&viewer->panes->table.result, row, "name").text)};
    size_t used = 0;
    struct scope scope = {0};
    struct buffer title = {0};
    struct error error;
    buffer_format(&title, "%s of ", words[1]);
    take_time(viewer, &scope, &title);
    const struct command *command = registry_find(LENGTH(words), words, &used);
    if (!command_line_ask_for_flag(viewer, command) &&
        !listing_run(viewer,
                     (struct invocation){.command = command, .scope = &scope, .title = title.at},
                     &error))
        viewer_fail(viewer, &error);
    free(words[1]);
    scope_free(&scope);
    buffer_free(&title);
}

const struct pane reports_pane = {
    LIST_PANEL,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "move"},
            {ACTION_DETAILS, ACTION_NONE, "run it"},
            {ACTION_SCHEMA, ACTION_NONE, "tables and SQL"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .state_size = sizeof(int),
    .keeps_state = true,
    .open = open_list,
    .act = list_act,
    .visit = visit,
};
