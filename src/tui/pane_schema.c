/* The export's tables. One opens to its columns, a link leads to its table, an example runs. */
#include "command/registry.h"
#include "command_line.h"

struct schema_list {
    struct listing listing;
    int table_row; /* where the user left the list of tables */
};

static struct schema_list *list_of(const struct viewer *viewer)
{
    return pane_state(viewer, &schema_pane);
}

bool schema_run(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    invocation.pane = &schema_pane;
    return listing_run(viewer, invocation, error);
}

/* Completes the invocation with its one word, which may be NULL. */
static void run_on(struct viewer *viewer, struct invocation invocation, const char *word)
{
    const char *name = invocation.command->name;
    char *title = word ? memory_format("%s %s", name, word) : memory_text(name);
    struct error error;
    invocation.count = word != NULL;
    invocation.words = &word;
    invocation.scope = &viewer->scope;
    invocation.title = title;
    if (!listing_run(viewer, invocation, &error))
        viewer_fail(viewer, &error);
    free(title);
}

static void go_to_last_table(struct viewer *viewer)
{
    vec_text_free(&viewer->panes->table.result.notes); /* they are about flags */
    table_view_go_to_row(&viewer->panes->table, list_of(viewer)->table_row);
}

static void open_tables(struct viewer *viewer)
{
    run_on(viewer,
           (struct invocation){
               .command = &schema_command, .pane = &schema_pane, .when_done = go_to_last_table},
           NULL);
}

static bool act(struct viewer *viewer, enum action action)
{
    bool is_back = action == ACTION_QUIT || action == ACTION_CLEAR || action == ACTION_SCHEMA;
    if (!is_back || !list_of(viewer)->listing.words.count)
        return listing_act(viewer, action);
    open_tables(viewer);
    return true;
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    const struct result *result = &viewer->panes->table.result;
    struct value query = result_value(result, row, "query");
    struct value description = result_value(result, row, "description");
    bool is_table = result_value(result, row, "rows").known;
    struct value table = result_value(result, row, is_table ? "table" : "references");
    if (is_table && viewer->panes->table.sorted_by < 0)
        list_of(viewer)->table_row = (int)row;
    if (is_chosen && query.known)
        run_on(viewer, (struct invocation){.command = &sql_command}, query.text);
    else if (is_chosen && table.known)
        run_on(viewer, (struct invocation){.command = &schema_command, .pane = &schema_pane},
               table.text);
    else if (query.known || description.known)
        viewer_say(viewer, "%s", query.known ? query.text : description.text);
}

const struct pane schema_pane = {
    LIST_PANEL,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_DETAILS, ACTION_NONE, "open"},
            {ACTION_TREE_MODE, ACTION_NONE, "columns, links, examples"},
            {ACTION_COMMAND, ACTION_NONE, "sql SELECT …"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "back"},
            {0},
        },
    .state_size = sizeof(struct schema_list),
    .keeps_state = true,
    .release = listing_free,
    .open = open_tables,
    .act = act,
    .visit = visit,
};
