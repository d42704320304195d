#include "task.h"

#include <time.h>

#include "base/date.h"
#include "base/parallel.h"
#include "signals.h"
#include "viewer.h"

/* Without an event loop, whatever cancels the viewer's request cancels the task. */
static struct progress *progress_of(const struct viewer *viewer, struct task *task)
{
    return task->wake ? &task->progress : viewer->request->load.progress;
}

void *task_new(struct viewer *viewer, const struct task_kind *kind, const struct command *command,
               const char *title)
{
    struct task *task = memory_zeroed(1, MAX(kind->size, sizeof *task));
    task->kind = kind;
    task->title = memory_text(title);
    task->can_stop = task->is_awaited = true;
    task->wake = viewer->tasks.wake;
    struct workspace *workspace = workspace_lend(viewer->request->workspace);
    request_init(&task->request, command, workspace);
    workspace_drop(workspace);
    task->request.load.progress = progress_of(viewer, task);
    task->result = RESULT_EMPTY;
    return task;
}

void task_free(struct task *task)
{
    if (task->kind->release)
        task->kind->release(task);
    result_free(&task->result);
    request_free(&task->request);
    free(task->title);
    free(task->line);
    free(task);
}

static void *work(void *context)
{
    struct task *task = context;
    if (task->kind->work)
        task->has_failed = !task->kind->work(task, &task->error);
    else
        task->has_failed = !request_run(&task->request, &task->result, &task->error);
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
    if (progress_cancelled(progress_of(viewer, task)))
        return error_cancelled(error);
    if (!task->has_failed || task->kind->finishes_failure)
        task->kind->finish(viewer, task);
    if (task->has_failed)
        *error = task->error;
    return !task->has_failed;
}

bool task_start(struct viewer *viewer, struct task *task, struct error *error)
{
    struct task *before = task->kind->role == TASK_ANSWER
                              ? tasks_find_role(&viewer->tasks, TASK_ANSWER)
                              : tasks_find_kind(&viewer->tasks, task->kind);
    if (before)
        task_stop(before);
    task->started_ms = date_steady_ms();
    task->has_thread = task->wake && parallel_start(&task->thread, work, task);
    if (!task->has_thread) {
        /* Where the system refuses a thread, C-c still stops the work. */
        if (task->wake)
            signals_cancel_with(&task->progress);
        work(task);
        if (task->wake)
            signals_cancel_with(NULL);
    }
    /* No frame waits for work that nobody asked for. */
    int wait_ms = task->kind->role == TASK_UPKEEP && task->has_thread ? -1 : viewer->tasks.frame_ms;
    if (wait_ms < 0 || !join(task, wait_ms)) {
        vec_push(&viewer->tasks.all, task);
        return true;
    }
    bool finished = finish(viewer, task, error);
    task_free(task);
    return finished;
}

void task_start_or_warn(struct viewer *viewer, struct task *task)
{
    struct error error;
    if (!task_start(viewer, task, &error))
        viewer_fail(viewer, &error);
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

/* An answer takes the focus when it shows, so it waits for an open prompt and for any change. */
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
