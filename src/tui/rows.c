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
                    const struct scope *scope, struct tree_form form)
{
    struct rows_task *own = task_new(viewer, kind, &view_command, title);
    own->form = form;
    request_set_steps(&own->task.request, viewer->request->steps);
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
    tree_view_build(&own->tree, request->selected->value, request->iterations, own->form);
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

/* The rows in order, those of the whole run and those of a step each have their own folds. */
static void open_if_new(struct viewer *viewer)
{
    struct tree_view *tree = &viewer->tree;
    bool *has_opened =
        &viewer->rows.has_opened[(tree->form.order != TREE_IN_TIME) + span_exists(tree->form.step)];
    if (!*has_opened && tree->form.order == TREE_BY_WEIGHT)
        tree_view_open_path(tree, tree_view_heaviest(tree),
                            viewer->layout.areas[SLOT_TREE].height - 1);
    else if (!*has_opened)
        tree_view_open_start(tree);
    *has_opened |= tree->current.node != NONE;
}

static void show(struct viewer *viewer, struct rows_task *own)
{
    struct tree_view *tree = &viewer->tree;
    struct shown_rows *shown = &viewer->rows;
    bool is_first = !shown->selection;
    struct event row = is_first ? NO_EVENT : tree_view_event(tree);
    if (!is_first && !tree_form_equals(own->form, tree->form) &&
        view_context(&viewer->view).profile)
        row = view_context(&viewer->view);
    swap_trees(tree, &own->tree);
    tree_view_free(&own->tree);
    own->tree = (struct tree_view){0};
    counted_drop(shown->selection);
    shown->selection = counted_hold(own->task.request.selected);
    viewer->selection = *(struct selection *)shown->selection->value;
    tree->selection = &viewer->selection;
    scope_copy(&viewer->scope, &own->task.request.scope);
    scope_drop_time(&viewer->scope);

    if (tree->form.order != TREE_IN_TIME)
        shown->merged_order = tree->form.order;
    if (!is_first)
        layout_update(viewer);
    open_if_new(viewer);
    tree_view_reveal(tree, row);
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
    rows_ask(viewer, (struct rows_wish){.scope = &own->before, .form = viewer->tree.form});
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

bool rows_are_settled(const struct viewer *viewer)
{
    return !newest_task(viewer) && !tasks_find_role(&viewer->tasks, TASK_CHANGE);
}

const struct scope *rows_wanted_scope(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? &newest->task.request.scope : &viewer->scope;
}

struct tree_form rows_wanted_form(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? newest->form : viewer->tree.form;
}

static bool makes(const struct rows_task *own, const struct scope *scope, struct tree_form form)
{
    return tree_form_equals(own->form, form) && scope_equals(&own->task.request.scope, scope);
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
    if (!running || !makes(running, wish.scope, wish.form)) {
        const char *title = "filter";
        if (!tree_form_equals(wish.form, viewer->tree.form))
            title = "arrange the tree";
        own = rows_task_new(viewer, &rows_kind, title, wish.scope, wish.form);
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
    if (own && makes(own, &viewer->scope, viewer->tree.form)) {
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

bool rows_set(struct viewer *viewer, const struct scope *scope, struct tree_form form,
              struct error *error)
{
    struct rows_task *own = rows_task_new(viewer, &rows_kind, "filter", scope, form);
    bool made = rows_make(own, error);
    if (made)
        rows_take(viewer, own);
    task_free(&own->task);
    return made;
}
