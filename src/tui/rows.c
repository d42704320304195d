/*
 * A task makes new rows while the old ones are on the screen. One such task runs at a time and one
 * is queued, so all keys that arrive meanwhile cost one more pass between them.
 */
#include "rows.h"

#include "layout.h"
#include "tui/tui.h"

static void drop_queued(struct shown_rows *shown)
{
    if (shown->queued)
        task_free(&shown->queued->task);
    shown->queued = NULL;
}

void rows_free(struct shown_rows *shown)
{
    drop_queued(shown);
    counted_drop(shown->selection);
}

/* With the viewer's selection in its workspace, a task selects anew only for another filter. */
static void lend_selection(const struct viewer *viewer, struct rows_task *own)
{
    struct workspace *workspace = own->task.request.workspace;
    counted_drop(workspace->selection);
    workspace->selection = counted_hold(viewer->rows.selection);
    scope_copy(&workspace->selected, &viewer->scope);
}

void *rows_task_new(struct viewer *viewer, const struct task_kind *kind, const char *title,
                    const struct scope *scope, enum tree_order order)
{
    struct rows_task *own = task_new(viewer, kind, &view_command, title);
    own->order = order;
    scope_copy(&own->task.request.scope, scope);
    lend_selection(viewer, own);
    return own;
}

void rows_release(void *context)
{
    struct rows_task *own = context;
    tree_view_free(&own->tree);
    scope_free(&own->before);
}

bool rows_make(void *context, struct error *error)
{
    struct rows_task *own = context;
    struct request *request = &own->task.request;
    struct scope filter = {0};
    scope_copy(&filter, &request->scope);
    scope_drop_time(&filter);
    request->selected = workspace_select(request->workspace, &filter, request->load.threads, error);
    scope_free(&filter);
    if (!request->selected)
        return false;
    if (progress_cancelled(request->load.progress))
        return error_cancelled(error);
    tree_view_build(&own->tree, request->selected->value, own->order);
    return true;
}

/* The folds are the user's, and outlast the rows. */
static void swap_trees(struct tree_view *shown, struct tree_view *made)
{
    struct tree_view old = *shown;
    *shown = *made;
    shown->is_open = old.is_open;
    old.is_open = made->is_open;
    *made = old;
}

static void show(struct viewer *viewer, struct rows_task *own)
{
    struct tree_view *tree = &viewer->tree;
    struct shown_rows *shown = &viewer->rows;
    bool is_first = !shown->selection;
    struct event row = is_first ? NO_EVENT : tree_view_event(tree);
    if (own->order != tree->order && viewer->view.cursor.event.profile)
        row = viewer->view.cursor.event;
    swap_trees(tree, &own->tree);
    tree_view_free(&own->tree);
    own->tree = (struct tree_view){0};
    counted_drop(shown->selection);
    shown->selection = counted_hold(own->task.request.selected);
    viewer->selection = *(struct selection *)shown->selection->value;
    tree->selection = &viewer->selection;
    scope_copy(&viewer->scope, &own->task.request.scope);
    scope_drop_time(&viewer->scope);

    if (is_first || (tree->order != TREE_IN_TIME && shown->merged_order == TREE_IN_TIME))
        tree_view_open_start(tree);
    if (tree->order != TREE_IN_TIME)
        shown->merged_order = tree->order;
    if (!is_first) {
        tree_view_reveal(tree, row);
        layout_update(viewer);
    }
}

/* Rows that are no longer wanted show only while a prompt is open, and their failure never does. */
static void finish(struct viewer *viewer, void *context)
{
    struct rows_task *own = context;
    bool is_wanted = !viewer->rows.queued;
    bool is_made = !own->task.has_failed;
    if (is_made && (is_wanted || viewer->prompt.question))
        show(viewer, own);
    if (is_made && is_wanted && own->when_shown)
        own->when_shown(viewer);
    own->task.has_failed = !is_made && is_wanted;
}

static void undo(struct viewer *viewer, const void *context)
{
    const struct rows_task *own = context;
    rows_ask(viewer, (struct rows_wish){.scope = &own->before, .order = viewer->tree.order});
}

static const struct task_kind rows_kind = {.role = TASK_CHANGE,
                                           .size = sizeof(struct rows_task),
                                           .work = rows_make,
                                           .finish = finish,
                                           .finishes_failure = true,
                                           .release = rows_release,
                                           .undo = undo};

static struct rows_task *running_task(const struct viewer *viewer)
{
    return (struct rows_task *)tasks_find_kind(&viewer->tasks, &rows_kind);
}

static const struct rows_task *newest_task(const struct viewer *viewer)
{
    return viewer->rows.queued ? viewer->rows.queued : running_task(viewer);
}

const struct scope *rows_wanted_scope(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? &newest->task.request.scope : &viewer->scope;
}

enum tree_order rows_wanted_order(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? newest->order : viewer->tree.order;
}

static bool makes(const struct rows_task *own, const struct scope *scope, enum tree_order order)
{
    return own->order == order && scope_equals(&own->task.request.scope, scope);
}

static void set_ending(struct rows_task *own, struct rows_wish wish)
{
    own->task.can_stop = wish.before != NULL;
    own->when_shown = wish.when_shown;
    if (wish.before)
        scope_copy(&own->before, wish.before);
}

void rows_ask(struct viewer *viewer, struct rows_wish wish)
{
    struct rows_task *running = running_task(viewer);
    struct rows_task *own = NULL;
    /* The user sees and stops the running task, so it takes the ending of the newest wish. */
    if (running)
        set_ending(running, wish);
    if (!running || !makes(running, wish.scope, wish.order)) {
        const char *title = "filter";
        if (wish.order != viewer->tree.order)
            title = viewer->tree.order == TREE_IN_TIME ? "merge the tree" : "sort the tree";
        own = rows_task_new(viewer, &rows_kind, title, wish.scope, wish.order);
        set_ending(own, wish);
    }
    drop_queued(&viewer->rows); /* only now, since the wish may point into it */
    viewer->rows.queued = own;
}

static void cancel(struct viewer *viewer)
{
    struct rows_task *running = running_task(viewer);
    if (running)
        task_stop(&running->task);
    drop_queued(&viewer->rows);
}

bool rows_follow(struct viewer *viewer, struct error *error)
{
    struct rows_task *own = viewer->rows.queued;
    if (own && makes(own, &viewer->scope, viewer->tree.order)) {
        void (*when_shown)(struct viewer *) = own->when_shown;
        cancel(viewer);
        if (when_shown)
            when_shown(viewer);
        return true;
    }
    if (!own || running_task(viewer))
        return true;
    viewer->rows.queued = NULL;
    lend_selection(viewer, own); /* which may have changed while the task was queued */
    return task_start(viewer, &own->task, error);
}

void rows_catch_up(struct viewer *viewer)
{
    struct error error;
    if (!rows_follow(viewer, &error))
        viewer_fail(viewer, &error);
}

void rows_take(struct viewer *viewer, struct rows_task *own)
{
    show(viewer, own);
    cancel(viewer);
}

bool rows_set(struct viewer *viewer, const struct scope *scope, enum tree_order order,
              struct error *error)
{
    struct rows_task *own = rows_task_new(viewer, &rows_kind, "filter", scope, order);
    bool made = rows_make(own, error);
    if (made)
        rows_take(viewer, own);
    task_free(&own->task);
    return made;
}
