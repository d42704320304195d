/*
 * The selection and the tree's rows, which follow the scope and the order that the user wants. A
 * task makes new ones while the old ones are on the screen. One such task runs at a time, so keys
 * that arrive meanwhile cost one more pass between them.
 */
#include "viewer.h"

static void free_selection(void *selection)
{
    selection_free(selection);
}

void rows_init(struct rows *rows, const struct viewer *viewer, enum tree_order order)
{
    *rows = (struct rows){.order = order,
                          .kept = counted_hold(viewer->shared_selection),
                          .made = counted_new(sizeof(struct selection), free_selection)};
    scope_copy(&rows->scope, &viewer->applied);
}

void rows_free(struct rows *rows)
{
    tree_view_free(&rows->tree);
    counted_drop(rows->kept);
    counted_drop(rows->made);
    scope_free(&rows->scope);
}

bool rows_make(struct rows *rows, const struct request *request, const struct scope *scope,
               struct error *error)
{
    struct scope filter = {0};
    scope_copy(&filter, scope);
    scope_drop_time(&filter);
    rows->is_selected_anew = !rows->kept || !scope_equals(&filter, &rows->scope);
    scope_free(&rows->scope);
    rows->scope = filter;
    struct selection *selection = (rows->is_selected_anew ? rows->made : rows->kept)->value;
    if (rows->is_selected_anew &&
        !selection_init(selection, request->trace, &rows->scope, request->load.threads, error))
        return false;
    if (progress_cancelled(request->load.progress))
        return error_cancelled(error);
    tree_view_build(&rows->tree, selection, rows->order);
    return true;
}

/* The folds are the user's, and outlast the rows. */
static void swap_trees(struct tree_view *shown, struct tree_view *made)
{
    struct tree_view old = *shown;
    *shown = *made;
    shown->folds = old.folds;
    shown->is_open = old.is_open;
    old.folds = made->folds;
    old.is_open = made->is_open;
    *made = old;
}

static void show(struct viewer *viewer, struct rows *rows)
{
    struct tree_view *tree = &viewer->tree;
    bool is_first = !viewer->shared_selection;
    bool is_reordered = rows->order != tree->order;
    struct event row = is_first ? NO_EVENT : tree_view_event(tree);
    if (is_reordered && viewer->view.cursor.event.profile)
        row = viewer->view.cursor.event;
    swap_trees(tree, &rows->tree);
    tree_view_free(&rows->tree);
    rows->tree = (struct tree_view){0};
    counted_drop(viewer->shared_selection);
    viewer->shared_selection = counted_hold(rows->is_selected_anew ? rows->made : rows->kept);
    viewer->selection = *(struct selection *)viewer->shared_selection->value;
    tree->selection = &viewer->selection;
    scope_copy(&viewer->applied, &rows->scope);

    if (is_first || (tree->order != TREE_IN_TIME && !viewer->has_merged))
        tree_view_open_start(tree);
    if (tree->order != TREE_IN_TIME) {
        viewer->merged_order = tree->order;
        viewer->has_merged = true;
    }
    if (!is_first) {
        tree_view_reveal(tree, row);
        viewer_lay_out(viewer);
    }
}

struct following {
    struct task task;
    struct scope scope;
    struct rows rows;
    bool is_made;
};

static bool work(void *own, struct error *error)
{
    struct following *following = own;
    following->is_made =
        rows_make(&following->rows, &following->task.loan.lender, &following->scope, error);
    return true; /* a failure counts only if this scope is still wanted at the end */
}

static bool finish(struct viewer *viewer, void *own, struct error *error)
{
    struct following *following = own;
    bool is_wanted = scope_equals(&following->scope, &viewer->scope) &&
                     following->rows.order == viewer->wanted_order;
    if (following->is_made && (is_wanted || viewer->prompt.question))
        show(viewer, &following->rows);
    viewer->scope_changed = !is_wanted;
    if (!is_wanted)
        return true;
    viewer->wanted_order = viewer->tree.order;
    if (following->is_made)
        return true;
    viewer->seeks_match = false;
    *error = following->task.error;
    return false;
}

static void release(void *own)
{
    struct following *following = own;
    scope_free(&following->scope);
    rows_free(&following->rows);
}

static void undo(struct viewer *viewer)
{
    scope_copy(&viewer->scope, &viewer->before_change);
    viewer->scope_changed = true;
    viewer->wanted_order = viewer->tree.order;
    viewer->can_undo_change = viewer->seeks_match = false;
}

static const struct task_kind following_kind = {TASK_CHANGE, work, finish, release, undo};

static bool is_up_to_date(const struct viewer *viewer)
{
    return viewer->wanted_order == viewer->tree.order &&
           scope_equals(&viewer->scope, &viewer->applied);
}

static bool start(struct viewer *viewer, struct error *error)
{
    const char *title = "filter";
    if (viewer->wanted_order != viewer->tree.order)
        title = viewer->tree.order == TREE_IN_TIME ? "merge the tree" : "sort the tree";
    struct following *following = task_new(viewer, &following_kind, sizeof *following, title);
    scope_copy(&following->scope, &viewer->scope);
    rows_init(&following->rows, viewer, viewer->wanted_order);
    following->task.can_stop = viewer->can_undo_change;
    viewer->scope_changed = false;
    return task_start(viewer, &following->task, error);
}

bool rows_follow(struct viewer *viewer, struct error *error)
{
    struct task *running = tasks_find_kind(&viewer->tasks, &following_kind);
    bool is_asked = viewer->scope_changed || viewer->wanted_order != viewer->tree.order;
    if (running)
        running->can_stop = viewer->can_undo_change;
    else if (!is_asked && !viewer->prompt.question && !is_up_to_date(viewer))
        scope_copy(&viewer->scope, &viewer->applied); /* it has failed */
    if (!running && is_asked && !is_up_to_date(viewer) && !start(viewer, error))
        return false;
    if (!is_up_to_date(viewer))
        return true;
    if (running)
        task_stop(running);
    viewer->scope_changed = viewer->can_undo_change = false;
    if (viewer->seeks_match)
        filter_seek_match(viewer);
    viewer->seeks_match = false;
    return true;
}

void viewer_follow_scope(struct viewer *viewer)
{
    struct error error;
    if (!rows_follow(viewer, &error))
        viewer_fail(viewer, &error);
}

void rows_take(struct viewer *viewer, struct rows *rows)
{
    show(viewer, rows);
    scope_copy(&viewer->scope, &viewer->applied);
    viewer->wanted_order = viewer->tree.order;
    viewer->seeks_match = false;
}

bool rows_set(struct viewer *viewer, const struct scope *scope, enum tree_order order,
              struct error *error)
{
    struct rows rows;
    rows_init(&rows, viewer, order);
    bool made = rows_make(&rows, viewer->request, scope, error);
    if (made)
        rows_take(viewer, &rows);
    rows_free(&rows);
    return made;
}
