/*
 * Keys while a task runs. A key that comes before the screen says so was meant for the task's
 * result, and waits for it. A later key acts on what the screen shows, unless the task is a change.
 * A key that stops the task or ends the program does not wait for its end.
 */
#include "rows.h"
#include "timeline.h"

/* Starts the rows that earlier keys have made necessary, so that the next key waits for them. */
static void start_rows(struct viewer *viewer)
{
    if (viewer->prompt.question)
        return;
    tree_catch_up(viewer);
    rows_catch_up(viewer);
}

static enum action action_of(const struct viewer *viewer, uint32_t key)
{
    return keymap_action(viewer->keymap, pane_active(viewer)->context, key);
}

/* Whether it does the same before the task's end as after it. */
static bool needs_no_result(const struct task *task, enum action action)
{
    return action_has(action,
                      task->kind->role == TASK_ANSWER ? NEVER_WAITS | IN_TIME : NEVER_WAITS);
}

static bool is_on_panes(const struct viewer *viewer)
{
    return !viewer->prompt.question && !pane_at(viewer, PLACE_OVERLAY);
}

static bool must_wait(const struct viewer *viewer, uint32_t key)
{
    const struct task *task = tasks_front(&viewer->tasks);
    if (!task || !is_on_panes(viewer))
        return false;
    if (task->kind->role == TASK_ANSWER && !task->is_awaited)
        return false;
    return !task->is_shown || !needs_no_result(task, action_of(viewer, key));
}

/* Whether a held Escape is meant for the task. After a key that opens a prompt, it is not. */
static bool holds_stop(const struct viewer *viewer)
{
    vec_each (key, &viewer->tasks.held_keys) {
        enum action action = action_of(viewer, *key);
        if (action == ACTION_CLEAR || action_has(action, ASKS))
            return action == ACTION_CLEAR;
    }
    return false;
}

bool typing_release(struct viewer *viewer)
{
    const struct task *task = tasks_front(&viewer->tasks);
    if (task && task->is_shown && is_on_panes(viewer) && holds_stop(viewer) &&
        typing_stop_task(viewer))
        return true;
    vec_u32 *held = &viewer->tasks.held_keys;
    bool has_released = false;
    while (held->count && !viewer->quit) {
        uint32_t key = held->at[0];
        start_rows(viewer);
        if (!held->count || must_wait(viewer, key))
            break;
        vec_remove(held, 0);
        viewer_take_key(viewer, key);
        has_released = true;
    }
    return has_released;
}

bool typing_may_be_text(const struct keymap *keymap, const vec_u32 *held)
{
    vec_each (key, held)
        if (action_has(keymap_action(keymap, CONTEXT_TIMELINE, *key), ASKS))
            return true;
    return false;
}

bool typing_stop_task(struct viewer *viewer)
{
    struct task *task = tasks_stoppable(&viewer->tasks);
    if (!task)
        return false;
    task_stop(task);
    if (task->kind->undo)
        task->kind->undo(viewer, task);
    viewer->tasks.held_keys.count = 0;
    viewer_say(viewer, "cancelled: %.*s",
               (int)text_fitting(task->title, viewer->display.width - 13, false), task->title);
    return true;
}

void typing_forget(struct viewer *viewer)
{
    viewer->tasks.held_keys.count = 0;
    vec_each (task, &viewer->tasks.all)
        (*task)->is_awaited = false;
}

/* Whether a new key goes ahead of the task and of the keys that wait for it. */
static bool acts_at_once(const struct viewer *viewer, const struct task *task, enum action action)
{
    bool is_first = !viewer->tasks.held_keys.count;
    if (action == ACTION_EXIT && !typing_may_be_text(viewer->keymap, &viewer->tasks.held_keys))
        return true;
    return task->is_shown &&
           (task->kind->role == TASK_ANSWER || (is_first && action == ACTION_QUIT));
}

void typing_add(struct viewer *viewer, uint32_t key)
{
    start_rows(viewer);
    const struct task *task = tasks_front(&viewer->tasks);
    enum action action = action_of(viewer, key);
    bool is_for_task = task && is_on_panes(viewer);
    /* After other keys that wait, Escape may be meant for the result, if that comes soon. */
    if (is_for_task && action == ACTION_CLEAR &&
        (task->is_shown || !viewer->tasks.held_keys.count) && typing_stop_task(viewer))
        return;
    if (is_for_task && acts_at_once(viewer, task, action)) {
        typing_forget(viewer);
        viewer_take_key(viewer, key);
    } else {
        vec_push(&viewer->tasks.held_keys, key);
        typing_release(viewer);
    }
}
