/* Going to a stored view: back from a jump, or to a bookmark. A task makes its rows first. */
#include "rows.h"
#include "state.h"
#include "view/view_state.h"

enum { MOST_JUMPS = 100 };

struct jump_task {
    struct rows_task rows;
    json_t *state;
    /* A copy, as the store may be read again. It is zeroed for jumping back. */
    struct stored_item bookmark;
};

static bool work(void *context, struct error *error)
{
    const struct request *request = &((struct task *)context)->request;
    return scope_check(&request->scope, request->trace, error) && rows_make(context, error);
}

static void finish(struct viewer *viewer, void *context)
{
    struct jump_task *own = context;
    if (own->rows.task.request.selected && !own->rows.task.has_failed)
        rows_take(viewer, &own->rows);
    /* Restoring the view says why a filter cannot be used, and goes on without it. */
    own->rows.task.has_failed = false;
    if (own->bookmark.name) {
        state_restore_bookmark(viewer, &own->bookmark, true);
    } else {
        state_restore(viewer, own->state);
        json_array_remove(viewer->jumps, json_array_size(viewer->jumps) - 1);
    }
}

static void release(void *context)
{
    struct jump_task *own = context;
    rows_release(own);
    json_decref(own->state);
    json_decref(own->bookmark.document);
    free(own->bookmark.name);
}

static const struct task_kind jump_kind = {TASK_CHANGE, sizeof(struct jump_task), work, finish,
                                           release,     .finishes_failure = true};

static void jump(struct viewer *viewer, json_t *state, const struct stored_item *item)
{
    const json_t *tree = json_object_get(state, "tree");
    struct tree_form form = tree ? tree_form_stored(tree) : viewer->tree.form;
    struct jump_task *own = rows_task_new(
        viewer, &jump_kind, item ? "go to the bookmark" : "jump back", &(struct scope){0}, form);
    struct task *task = &own->rows.task;
    own->state = json_incref(state);
    if (item)
        own->bookmark = (struct stored_item){.name = memory_text(item->name),
                                             .document = json_incref(item->document)};
    restore_filter(json_object_get(state, "filter"), viewer->trace, &task->request.scope);
    if (tree_form_equals(form, viewer->tree.form) &&
        scope_equals(&task->request.scope, &viewer->scope)) {
        finish(viewer, own);
        task_free(task);
    } else {
        task_start_or_warn(viewer, task);
    }
}

void jumps_to_bookmark(struct viewer *viewer, const struct stored_item *item)
{
    jump(viewer, json_object_get(item->document, "view"), item);
}

void jumps_note(struct viewer *viewer)
{
    json_t *state = state_store(viewer);
    size_t count = json_array_size(viewer->jumps);
    if (count && json_equal(state, json_array_get(viewer->jumps, count - 1)))
        json_decref(state);
    else
        json_array_append_new(viewer->jumps, state);
    if (count >= MOST_JUMPS)
        json_array_remove(viewer->jumps, 0);
}

void jumps_go_back(struct viewer *viewer, enum action action)
{
    (void)action;
    json_t *now = state_store(viewer);
    size_t count = json_array_size(viewer->jumps);
    /* Skips the jumps that ended where they began. */
    while (count && json_equal(json_array_get(viewer->jumps, count - 1), now))
        json_array_remove(viewer->jumps, --count);
    json_decref(now);
    if (count)
        jump(viewer, json_array_get(viewer->jumps, count - 1), NULL);
    else
        viewer_warn(viewer, "there is nowhere to jump back to");
}
