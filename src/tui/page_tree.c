#include "iterations.h"
#include "page_act.h"
#include "rows.h"
#include "timeline.h"

enum { ROWS_BEFORE = 200, MOST_ROWS = 400 };
enum { FORM_STEP, FORM_RUN, FORM_ORDER };

static const struct column columns[] = {
    {.key = "node", .type = VALUE_TEXT},
    {.key = "depth", .type = VALUE_ID},
    {.key = "open", .type = VALUE_FLAG},
    {.key = "current", .type = VALUE_FLAG},
    {.key = "weight", .type = VALUE_SHARE},
    {.key = "idle", .type = VALUE_SHARE},
    {"name", "name", VALUE_TEXT, false},
    {"time_ns", "time", VALUE_DURATION, false},
    {"excess_ns", "vs typical", VALUE_DELTA, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"count", "count", VALUE_COUNT, false},
    {"cpu_ns", "CPU", VALUE_DURATION, false},
    {"gpu_ns", "GPU", VALUE_DURATION, false},
    {"kernels", "kernels", VALUE_COUNT, false},
};

/* "FILE.NODE"; NO_PLACE for a row that the tree lacks. */
static struct tree_place place_named(const struct tree_view *tree, const char *text)
{
    char *rest = NULL;
    size_t file = strtoul(text, &rest, 10);
    size_t node = *rest == '.' ? strtoul(rest + 1, NULL, 10) : SIZE_MAX;
    if (file >= tree->trees.count || node >= forest_size(tree->trees.at[file].forest) ||
        !bits_has(tree->trees.at[file].kept, (uint32_t)node))
        return NO_PLACE;
    return (struct tree_place){(uint32_t)file, (uint32_t)node};
}

bool page_take_tree(struct viewer *viewer, struct error *error)
{
    struct tree_view *tree = &viewer->tree;
    int64_t form = request_integer(viewer->request, "tree", FORM_STEP);
    view_settle(&viewer->view);
    uint32_t step = form == FORM_STEP ? iteration_of_cursor(viewer) : NONE;
    if (form != FORM_ORDER &&
        !rows_set(viewer, &viewer->scope,
                  tree_form_of_step(TREE_BY_WEIGHT, viewer->iterations, step), error))
        return false;
    tree_follow_cursor(viewer);
    vec_each (argument, &viewer->request->arguments) {
        const char *name = argument->parameter->name;
        struct tree_place place = argument->text ? place_named(tree, argument->text) : NO_PLACE;
        if (place.node != NONE && (!strcmp(name, "open") || !strcmp(name, "closed")))
            tree_view_set_open(tree, place, !strcmp(name, "open"));
        else if (place.node != NONE && !strcmp(name, "node"))
            tree->current = place;
    }
    tree_hold_row(viewer);
    return true;
}

static void add_row(struct result *result, const struct viewer *viewer, struct tree_place place)
{
    const struct tree_view *view = &viewer->tree;
    const struct tree *tree = tree_at(view, place);
    struct tree_row row = tree_row(tree, place.node);
    int64_t whole_ns = tree_row(tree, forest_ancestor(tree->forest, place.node, 0)).weight_ns;
    struct short_text node = short_text_of("%u.%u", place.file_index, place.node);
    struct buffer name = {0};
    if (!row.depth && view->trees.count > 1)
        buffer_format(&name, "rank %u · ", tree_rank(tree, place.node));
    tree_add_name(&name, tree, place.node, false);
    const struct value values[LENGTH(columns)] = {
        value_of_text(node.text),
        value_of(row.depth),
        value_if(tree_view_has_children(view, place), tree_view_is_open(view, place)),
        value_of(place.file_index == view->current.file_index && place.node == view->current.node),
        value_of_share(row.weight_ns, whole_ns),
        value_of_share(row.idle_ns, whole_ns),
        value_of_text(buffer_text(&name)),
        value_of(row.weight_ns),
        value_if(tree_row_is_unusual(&row, whole_ns), row.weight_ns - row.usual_ns),
        value_of(row.start_ns),
        value_if(row.kind != ROW_IDLE, row.count),
        value_if(row.cpu_ns >= 0, row.cpu_ns),
        value_if(row.work_known, (int64_t)row.work.gpu_ns),
        value_if(row.work_known, row.work.kernels)};
    result_add_row(result, values, NULL);
    buffer_free(&name);
}

void page_add_tree(struct result *result, struct viewer *viewer)
{
    struct tree_view *tree = &viewer->tree;
    struct tree_place first = tree->top;
    bool is_in_order = tree->form.order == TREE_IN_TIME;
    uint32_t step = tree_form_step(tree->form, viewer->iterations);
    result_set_columns(result, columns, LENGTH(columns));
    result_hide_column(result, is_in_order ? "time_ns" : "start_ns");
    if (!tree->has_usual)
        result_hide_column(result, "excess_ns");
    tree_view_scroll(tree, ROWS_BEFORE);
    struct tree_place place = tree->top;
    for (int i = 0; i < MOST_ROWS && place.node != NONE; i++, place = tree_view_next(tree, place))
        add_row(result, viewer, place);
    page_add_text(result, "tree_step",
                  step == NONE ? NULL : iteration_key(viewer->iterations, step).text);
    result_add_figure(result, "has_later", NULL, VALUE_FLAG, value_of(place.node != NONE));
    result_add_figure(
        result, "has_earlier", NULL, VALUE_FLAG,
        value_of(result->row_count >= ROWS_BEFORE &&
                 (first.file_index != tree->top.file_index || first.node != tree->top.node)));
}
