#include "task.h"

#include <time.h>

#include "base/date.h"
#include "base/parallel.h"
#include "signals.h"
#include "viewer.h"

void *task_new(struct viewer *viewer, const struct task_kind *kind, size_t size, const char *title)
{
    struct task *task = memory_zeroed(1, size);
    task->kind = kind;
    task->title = memory_text(title);
    task->can_stop = task->is_awaited = true;
    task->wake = viewer->tasks.wake;
    struct workspace *workspace = workspace_lend(viewer->request->workspace);
    request_init(&task->lent, viewer->request->command, workspace);
    workspace_drop(workspace);
    /* Without an event loop, whatever cancels the viewer's request cancels the task. */
    task->lent.load.progress = task->wake ? &task->progress : viewer->request->load.progress;
    return task;
}

void task_free(struct task *task)
{
    task->kind->release(task);
    request_free(&task->lent);
    free(task->title);
    free(task->line);
    free(task);
}

void task_lend(struct task *task, struct request *request, const struct command *command)
{
    request_init(request, command, task->lent.workspace);
    request->load.progress = task->lent.load.progress;
}

void *command_task_new(struct viewer *viewer, const struct task_kind *kind, size_t size,
                       const struct command *command, const char *title)
{
    struct command_task *own = task_new(viewer, kind, size, title);
    task_lend(&own->task, &own->request, command);
    result_init(&own->result);
    return own;
}

bool command_task_run(void *context, struct error *error)
{
    struct command_task *own = context;
    return request_run(&own->request, &own->result, error);
}

void command_task_release(void *context)
{
    struct command_task *own = context;
    result_free(&own->result);
    request_free(&own->request);
}

static void *work(void *context)
{
    struct task *task = context;
    task->has_worked = task->kind->work(task, &task->error);
    task->has_ended = true;
    if (task->wake)
        task->wake();
    return NULL;
}

/* Returns whether its thread is gone. */
static bool join(struct task *task, int64_t wait_ms)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    int64_t ns = end.tv_nsec + MAX(wait_ms, 0) * MILLISECOND_NS;
    end = (struct timespec){end.tv_sec + ns / SECOND_NS, ns % SECOND_NS};
    if (task->has_thread && task->has_ended)
        task->has_thread = pthread_join(task->thread, NULL) != 0;
    else if (task->has_thread)
        task->has_thread = pthread_timedjoin_np(task->thread, NULL, &end) != 0;
    return !task->has_thread;
}

static bool finish(struct viewer *viewer, struct task *task, struct error *error)
{
    if (progress_cancelled(task->lent.load.progress))
        return error_cancelled(error);
    if (task->has_worked)
        return task->kind->finish(viewer, task, error);
    *error = task->error;
    return false;
}

static void stop_the_one_before(struct tasks *tasks, const struct task_kind *kind)
{
    struct task *before = kind->role == TASK_ANSWER ? tasks_find_role(tasks, TASK_ANSWER)
                                                    : tasks_find_kind(tasks, kind);
    if (before)
        task_stop(before);
}

bool task_start(struct viewer *viewer, struct task *task, struct error *error)
{
    stop_the_one_before(&viewer->tasks, task->kind);
    task->started_ms = date_steady_ms();
    task->has_thread = task->wake && parallel_start(&task->thread, work, task);
    if (!task->has_thread) {
        /* Where the system refuses a thread, C-c still stops the work. */
        signals_cancel_with(task->wake ? &task->progress : NULL);
        work(task);
        signals_cancel_with(NULL);
    }
    if (viewer->tasks.frame_ms < 0 || !join(task, viewer->tasks.frame_ms)) {
        vec_push(&viewer->tasks.all, task);
        return true;
    }
    bool finished = finish(viewer, task, error);
    task_free(task);
    return finished;
}

void task_stop(struct task *task)
{
    task->progress.cancelled = true;
}

struct task *tasks_find_kind(const struct tasks *tasks, const struct task_kind *kind)
{
    for (size_t i = tasks->all.count; i-- > 0;)
        if (tasks->all.at[i]->kind == kind && !tasks->all.at[i]->progress.cancelled)
            return tasks->all.at[i];
    return NULL;
}

struct task *tasks_find_role(const struct tasks *tasks, enum task_role role)
{
    for (size_t i = tasks->all.count; i-- > 0;)
        if (tasks->all.at[i]->kind->role == role && !tasks->all.at[i]->progress.cancelled)
            return tasks->all.at[i];
    return NULL;
}

struct task *tasks_front(const struct tasks *tasks)
{
    struct task *change = tasks_find_role(tasks, TASK_CHANGE);
    return change ? change : tasks_find_role(tasks, TASK_ANSWER);
}

const struct task *tasks_shown(const struct tasks *tasks)
{
    const struct task *task = tasks_front(tasks);
    if (task && !task->is_shown)
        task = tasks_find_role(tasks, TASK_ANSWER);
    return task && task->is_shown ? task : NULL;
}

struct task *tasks_stoppable(const struct tasks *tasks)
{
    struct task *task = tasks_front(tasks);
    return task && task->can_stop ? task : NULL;
}

/*
 * An answer takes the keys when it shows, and so lets a line be typed and a change be made first.
 */
static bool must_wait(const struct viewer *viewer, const struct task *task)
{
    return task->kind->role == TASK_ANSWER && !task->progress.cancelled &&
           (viewer->prompt.question || tasks_find_role(&viewer->tasks, TASK_CHANGE));
}

static void show_failure(struct viewer *viewer, const struct task *task, const struct error *error)
{
    if (task->is_awaited && task->kind->role != TASK_UPKEEP)
        viewer->tasks.held_keys.count = 0;
    if (task->is_awaited && task->question && !viewer->prompt.question)
        prompt_reopen(&viewer->prompt, task->question, task->line);
    viewer_fail(viewer, error);
}

bool tasks_collect(struct viewer *viewer)
{
    struct tasks *tasks = &viewer->tasks;
    bool has_finished = false;
    for (size_t i = 0; i < tasks->all.count;) {
        struct task *task = tasks->all.at[i];
        if (!task->has_ended || must_wait(viewer, task) || !join(task, 0)) {
            i++;
            continue;
        }
        vec_remove(&tasks->all, i);
        struct error error;
        if (!task->progress.cancelled) {
            has_finished = true;
            if (!finish(viewer, task, &error))
                show_failure(viewer, task, &error);
        }
        task_free(task);
        i = 0; /* an earlier one may have waited for this one */
    }
    return has_finished;
}

bool tasks_end(struct tasks *tasks, int wait_ms)
{
    int64_t end_ms = date_steady_ms() + wait_ms;
    vec_each (task, &tasks->all)
        task_stop(*task);
    while (tasks->all.count && join(*vec_last(&tasks->all), end_ms - date_steady_ms()))
        task_free(tasks->all.at[--tasks->all.count]);
    if (tasks->all.count)
        return false;
    vec_free(&tasks->all);
    return true;
}
