/* Going to a stored view: back from a jump, or to a bookmark. A task makes its rows first. */
#include "rows.h"
#include "state.h"
#include "trace/stored.h"
#include "view/view_state.h"

enum { MOST_JUMPS = 100 };

struct jump_task {
    struct task task;
    struct scope scope;
    struct rows rows;
    bool has_rows;
    json_t *state;
    /* A copy, as the store may be read again. It is zeroed for jumping back. */
    struct stored_item bookmark;
};

/* Restoring the view says why a filter cannot be used, and goes on without it. */
static bool work(void *context, struct error *error)
{
    struct jump_task *own = context;
    const struct request *request = &own->task.lent;
    own->has_rows = scope_check(&own->scope, request->trace, error) &&
                    rows_make(&own->rows, request, &own->scope, error);
    return true;
}

static bool finish(struct viewer *viewer, void *context, struct error *error)
{
    struct jump_task *own = context;
    (void)error;
    if (own->has_rows)
        rows_take(viewer, &own->rows);
    if (own->bookmark.name) {
        state_restore_bookmark(viewer, &own->bookmark, true);
    } else {
        state_restore(viewer, own->state);
        json_array_remove(viewer->jumps, json_array_size(viewer->jumps) - 1);
    }
    return true;
}

static void release(void *context)
{
    struct jump_task *own = context;
    scope_free(&own->scope);
    rows_free(&own->rows);
    json_decref(own->state);
    json_decref(own->bookmark.document);
    free(own->bookmark.name);
}

static const struct task_kind jump_kind = {TASK_CHANGE, work, finish, release, NULL};

static void jump(struct viewer *viewer, json_t *state, const struct stored_item *item)
{
    const json_t *tree = json_object_get(state, "tree");
    struct jump_task *own =
        task_new(viewer, &jump_kind, sizeof *own, item ? "go to the bookmark" : "jump back");
    own->state = json_incref(state);
    if (item)
        own->bookmark = (struct stored_item){.name = memory_text(item->name),
                                             .document = json_incref(item->document)};
    restore_filter(json_object_get(state, "filter"), viewer->trace, &own->scope);
    enum tree_order order = tree ? tree_order_stored(tree) : viewer->tree.order;
    rows_init(&own->rows, viewer, order);

    struct error error;
    if (order == viewer->tree.order && scope_equals(&own->scope, &viewer->scope)) {
        finish(viewer, own, &error);
        task_free(&own->task);
    } else if (!task_start(viewer, &own->task, &error)) {
        viewer_fail(viewer, &error);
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
    /* A jump that went nowhere is none. */
    while (count && json_equal(json_array_get(viewer->jumps, count - 1), now))
        json_array_remove(viewer->jumps, --count);
    json_decref(now);
    if (count)
        jump(viewer, json_array_get(viewer->jumps, count - 1), NULL);
    else
        viewer_warn(viewer, "there is nowhere to jump back to");
}
