/*
 * Work that may outlast a frame. A task's `work` runs on a thread of its own while the viewer takes
 * keys, and its `finish` runs on the viewer's thread afterwards. A task that is stopped is never
 * finished, so whatever it shows or stores belongs in `finish`. Nobody waits for its thread.
 *
 * `work` never sees the viewer. It may use:
 * - its own struct, where the viewer's thread changes nothing that the work uses until it has
 *   ended, and reads nothing that the work changes;
 * - the trace, which never changes;
 * - requests on the task's workspace, which change nothing that the viewer reads;
 * - a `struct counted` that it holds, which nobody changes, and which the viewer may replace.
 * SQLite connections are opened by the command that uses them, and so are never shared.
 */
#pragma once

#include <pthread.h>

#include "request/request.h"

struct viewer;
struct keymap;
struct question;

enum task_role {
    /* The viewer takes keys meanwhile. The next answer stops it, and an open prompt delays it. */
    TASK_ANSWER,
    /* It changes what later keys act on, so they wait for it. */
    TASK_CHANGE,
    /* Nobody asked for it: it does not show, and only the next of its kind stops it. */
    TASK_UPKEEP,
};

/* Each `own` is a task, or a struct of `size` bytes that begins with one. */
struct task_kind {
    enum task_role role;
    size_t size;                                      /* 0 for a plain task */
    bool (*work)(void *own, struct error *error);     /* NULL runs the task's request */
    void (*finish)(struct viewer *viewer, void *own); /* it may set or clear `has_failed` */

    /* The rest may be left out. */
    void (*release)(void *own); /* frees the parts beyond the task, however it has ended */
    void (*undo)(struct viewer *viewer, const void *own); /* when the user stops it */
    bool finishes_failure; /* `finish` is called also when the work has failed */
};

struct task {
    const struct task_kind *kind;
    struct request request; /* on a workspace of its own, from workspace_lend() */
    struct result result;
    struct progress progress;
    struct error error;
    bool has_failed;
    atomic_bool has_ended;
    void (*wake)(void);

    /* The rest is for the viewer's thread. */
    pthread_t thread;
    bool has_thread;
    char *title;
    int64_t started_ms;
    bool can_stop;   /* by the user */
    bool is_shown;   /* as running */
    bool is_awaited; /* the user has not turned to anything else since it began */
    /* The prompt that started it, which a failure opens again while the task is awaited. */
    const struct question *question;
    char *line;
};

struct tasks {
    VEC(struct task *) all; /* the oldest first, with the stopped ones whose threads go on */
    /* Ends the event loop's wait, from any thread. While it is NULL, starting a task waits. */
    void (*wake)(void);
    int frame_ms; /* how long starting a task waits for its end; if negative, it does not look */
    int slow_ms;  /* from when the screen says that it runs */
    vec_u32 held_keys; /* which wait for a task; see typing.c */
};

/* Its request is for `command`, on what the viewer has open. Start the task, or free it. */
void *task_new(struct viewer *viewer, const struct task_kind *kind, const struct command *command,
               const char *title);
void task_free(struct task *task);

/*
 * Takes the task over, and waits for about a frame. Work that has ended by then is finished here,
 * and its failure is returned. A later failure is shown by tasks_collect().
 */
bool task_start(struct viewer *viewer, struct task *task, struct error *error);
void task_start_or_warn(struct viewer *viewer, struct task *task);

/* Returns without waiting for the thread. */
void task_stop(struct task *task);

/* These two find the newest that is neither stopped nor finished; or NULL. */
struct task *tasks_find_kind(const struct tasks *tasks, const struct task_kind *kind);
struct task *tasks_find_role(const struct tasks *tasks, enum task_role role);

/* The task that the user waits for, that shows as running, and that Escape would stop; or NULL. */
struct task *tasks_front(const struct tasks *tasks);
const struct task *tasks_shown(const struct tasks *tasks);
struct task *tasks_stoppable(const struct tasks *tasks);

/* Finishes or frees the tasks whose work has ended. Returns whether it finished any. */
bool tasks_collect(struct viewer *viewer);

/* Stops all, and frees those that end within `wait_ms`. Returns whether that is all of them. */
bool tasks_end(struct tasks *tasks, int wait_ms);

/* typing.c: gives the key to viewer_take_key(), now or once a task has ended. */
void typing_add(struct viewer *viewer, uint32_t key);
bool typing_release(struct viewer *viewer);   /* whether any held key has acted */
void typing_forget(struct viewer *viewer);    /* the user has turned to something else */
bool typing_stop_task(struct viewer *viewer); /* false if the user can stop none */

/* Whether the key after those that are held may be typed into a prompt. */
bool typing_may_be_text(const struct keymap *keymap, const vec_u32 *held);
