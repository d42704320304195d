/*
 * A task makes new rows while the old ones are on the screen. One such task runs at a time and one
 * is queued, so all keys that arrive meanwhile cost one more pass between them.
 */
#include "rows.h"

#include "layout.h"

struct rows_task {
    struct task task;
    struct scope wanted; /* this and the order stay as they are once the task has started */
    enum tree_order order;
    struct rows rows;
    bool is_made;

    /* These are for the viewer's thread. */
    struct scope before;
    void (*when_shown)(struct viewer *viewer);
};

struct shown_rows {
    struct counted *selection;
    enum tree_order merged_order;
    bool has_merged;
    struct rows_task *queued; /* or NULL */
};

struct shown_rows *shown_rows_new(void)
{
    struct shown_rows *shown = memory_zeroed(1, sizeof *shown);
    shown->merged_order = TREE_BY_FIRST;
    return shown;
}

static void drop_queued(struct shown_rows *shown)
{
    if (shown->queued)
        task_free(&shown->queued->task);
    shown->queued = NULL;
}

void shown_rows_free(struct shown_rows *shown)
{
    drop_queued(shown);
    counted_drop(shown->selection);
    free(shown);
}

static void free_selection(void *selection)
{
    selection_free(selection);
}

void rows_init(struct rows *rows, const struct viewer *viewer, enum tree_order order)
{
    *rows = (struct rows){.order = order,
                          .kept = counted_hold(viewer->rows->selection),
                          .made = counted_new(sizeof(struct selection), free_selection)};
    scope_copy(&rows->scope, &viewer->scope);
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
    struct selection *selection = (rows->is_selected_anew ? rows->made : rows->kept)->value;
    scope_free(&rows->scope);
    rows->scope = filter;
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
    bool is_first = !viewer->rows->selection;
    bool is_reordered = rows->order != tree->order;
    struct event row = is_first ? NO_EVENT : tree_view_event(tree);
    if (is_reordered && viewer->view.cursor.event.profile)
        row = viewer->view.cursor.event;
    swap_trees(tree, &rows->tree);
    tree_view_free(&rows->tree);
    rows->tree = (struct tree_view){0};
    counted_drop(viewer->rows->selection);
    viewer->rows->selection = counted_hold(rows->is_selected_anew ? rows->made : rows->kept);
    viewer->selection = *(struct selection *)viewer->rows->selection->value;
    tree->selection = &viewer->selection;
    scope_copy(&viewer->scope, &rows->scope);

    if (is_first || (tree->order != TREE_IN_TIME && !viewer->rows->has_merged))
        tree_view_open_start(tree);
    if (tree->order != TREE_IN_TIME) {
        viewer->rows->merged_order = tree->order;
        viewer->rows->has_merged = true;
    }
    if (!is_first) {
        tree_view_reveal(tree, row);
        layout_update(viewer);
    }
}

static bool work(void *context, struct error *error)
{
    struct rows_task *own = context;
    own->is_made = rows_make(&own->rows, &own->task.lent, &own->wanted, error);
    return true; /* a failure counts only if this scope is still wanted at the end */
}

/* Rows that are no longer wanted still show while the user types the next filter. */
static bool finish(struct viewer *viewer, void *context, struct error *error)
{
    struct rows_task *own = context;
    bool is_wanted = !viewer->rows->queued;
    if (own->is_made && (is_wanted || viewer->prompt.question))
        show(viewer, &own->rows);
    if (own->is_made && is_wanted && own->when_shown)
        own->when_shown(viewer);
    if (own->is_made || !is_wanted)
        return true;
    *error = own->task.error;
    return false;
}

static void release(void *context)
{
    struct rows_task *own = context;
    scope_free(&own->wanted);
    scope_free(&own->before);
    rows_free(&own->rows);
}

static void undo(struct viewer *viewer, const void *context)
{
    const struct rows_task *own = context;
    rows_ask(viewer, (struct rows_wish){.scope = &own->before, .order = viewer->tree.order});
}

static const struct task_kind rows_kind = {TASK_CHANGE, work, finish, release, undo};

static struct rows_task *running_task(const struct viewer *viewer)
{
    return (struct rows_task *)tasks_find_kind(&viewer->tasks, &rows_kind);
}

static const struct rows_task *newest_task(const struct viewer *viewer)
{
    return viewer->rows->queued ? viewer->rows->queued : running_task(viewer);
}

const struct scope *rows_wanted_scope(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? &newest->wanted : &viewer->scope;
}

enum tree_order rows_wanted_order(const struct viewer *viewer)
{
    const struct rows_task *newest = newest_task(viewer);
    return newest ? newest->order : viewer->tree.order;
}

enum tree_order rows_merged_order(const struct viewer *viewer)
{
    return viewer->rows->merged_order;
}

static bool makes(const struct rows_task *own, const struct scope *scope, enum tree_order order)
{
    return own->order == order && scope_equals(&own->wanted, scope);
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
    /* The task that runs is the one that the user sees, and stops, also for a later wish. */
    if (running)
        set_ending(running, wish);
    if (!running || !makes(running, wish.scope, wish.order)) {
        const char *title = "filter";
        if (wish.order != viewer->tree.order)
            title = viewer->tree.order == TREE_IN_TIME ? "merge the tree" : "sort the tree";
        own = task_new(viewer, &rows_kind, sizeof *own, title);
        own->order = wish.order;
        scope_copy(&own->wanted, wish.scope);
        set_ending(own, wish);
    }
    drop_queued(viewer->rows); /* only now, since the wish may point into it */
    viewer->rows->queued = own;
}

static void cancel(struct viewer *viewer)
{
    struct rows_task *running = running_task(viewer);
    if (running)
        task_stop(&running->task);
    drop_queued(viewer->rows);
}

bool rows_follow(struct viewer *viewer, struct error *error)
{
    struct rows_task *own = viewer->rows->queued;
    if (own && makes(own, &viewer->scope, viewer->tree.order)) {
        void (*when_shown)(struct viewer *) = own->when_shown;
        cancel(viewer);
        if (when_shown)
            when_shown(viewer);
        return true;
    }
    if (!own || running_task(viewer))
        return true;
    viewer->rows->queued = NULL;
    rows_init(&own->rows, viewer, own->order);
    return task_start(viewer, &own->task, error);
}

void rows_catch_up(struct viewer *viewer)
{
    struct error error;
    if (!rows_follow(viewer, &error))
        viewer_fail(viewer, &error);
}

void rows_take(struct viewer *viewer, struct rows *rows)
{
    show(viewer, rows);
    cancel(viewer);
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
