/* The export's tables. One opens to its columns, a link leads to its table, an example runs. */
#include "command/registry.h"
#include "viewer.h"

static void run_on(struct viewer *viewer, const struct command *command, const char *word,
                   void (*when_done)(struct viewer *viewer))
{
    struct error error;
    char *own = word ? memory_text(word) : NULL;
    char *title = word ? memory_format("%s %s", command->name, word) : memory_text(command->name);
    if (!listing_run_then(viewer, command, word != NULL, &own, &viewer->applied, title, when_done,
                          &error))
        viewer_fail(viewer, &error);
    free(own);
    free(title);
}

static void go_to_last_table(struct viewer *viewer)
{
    vec_text_free(&viewer->results.result.notes); /* they are about flags */
    table_view_go_to_row(&viewer->results, viewer->schema_row);
}

void schema_show(struct viewer *viewer, const char *table)
{
    run_on(viewer, &schema_command, table, table ? NULL : go_to_last_table);
}

static bool act(struct viewer *viewer, enum action action)
{
    bool is_back = action == ACTION_QUIT || action == ACTION_CLEAR || action == ACTION_SCHEMA;
    if (!is_back || !viewer->listing.words.count)
        return list_act_on_rows(viewer, action);
    schema_show(viewer, NULL);
    return true;
}

static void visit(struct viewer *viewer, size_t row, bool is_chosen)
{
    const struct result *result = &viewer->results.result;
    struct value query = result_value(result, row, "query");
    struct value description = result_value(result, row, "description");
    bool is_table = result_value(result, row, "rows").known;
    struct value table = result_value(result, row, is_table ? "table" : "references");
    if (is_table && viewer->results.sorted_by < 0)
        viewer->schema_row = (int)row;
    if (is_chosen && query.known)
        run_on(viewer, &sql_command, query.text, NULL);
    else if (is_chosen && table.known)
        schema_show(viewer, table.text);
    else if (query.known || description.known)
        viewer_say(viewer, "%s", query.known ? query.text : description.text);
}

const struct pane schema_pane = {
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
    LIST_OPERATIONS(act),
    .visit = visit,
};
