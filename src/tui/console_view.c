/* The viewer's event loop. Idle, it sleeps; and it takes all pending input before it draws. */
#include <math.h>

#include "base/date.h"
#include "clipboard.h"
#include "console.h"
#include "rows.h"
#include "state.h"
#include "timeline.h"

enum { POLL_MS = 1000, SETTLE_MS = 500, TICK_MS = 100, LAST_WAIT_MS = 300 };
/* A task that ends between these two shows no sign of running, which would only flicker. */
enum { FRAME_MS = 40, SLOW_MS = 200 };

static void fit_terminal(struct console *console, struct viewer *viewer)
{
    struct display display = terminal_display(console->terminal);
    viewer_resize(viewer, display.width, display.height);
}

static void handle(struct console *console, struct viewer *viewer, struct input_event event)
{
    if (event.kind == GOT_KEY)
        viewer_press(viewer, event.key);
    else if (event.kind == GOT_POINTER)
        viewer_point(viewer, event.pointer);
    else if (event.kind == GOT_RESIZE)
        fit_terminal(console, viewer);
    else if (event.kind == GOT_INTERRUPT && viewer->prompt.question)
        prompt_act(viewer, ACTION_CANCEL);
    else if (event.kind == GOT_INTERRUPT)
        viewer->quit = !typing_stop_task(viewer);
    else if (event.kind == GOT_END)
        viewer->quit = true;
}

/* After a short pan, most of the ruler and the lanes is on the terminal already. */
static void slide(struct console *console, const struct viewer *viewer)
{
    const struct view *view = &viewer->view;
    struct viewport before = console->viewport;
    struct span window = view->viewport.window;
    struct area area = viewer->layout.areas[SLOT_TIMELINE];
    int top = area.y + viewer->layout.parts.sentence + viewer->layout.parts.strip;
    bool is_shown = pane_active(viewer)->place < PLACE_BODY &&
                    pane_in(viewer, SLOT_TIMELINE) == &timeline_pane && area.height > 0;
    console->viewport = is_shown ? view->viewport : (struct viewport){0};
    if (!is_shown || before.columns != view->viewport.columns ||
        span_length(before.window) != span_length(window))
        return;
    double columns = (double)(window.start_ns - before.window.start_ns) /
                     (double)span_length(window) * before.columns;
    if (fabs(columns) >= 0.5 && fabs(columns) < before.columns / 2.0)
        terminal_slide(&console->screen,
                       (struct area){view->gutter, top, before.columns,
                                     viewer->layout.parts.ruler + view->height},
                       (int)lround(columns));
}

static void show(struct console *console, struct viewer *viewer)
{
    slide(console, viewer);
    viewer_draw(viewer, &console->screen);
    if (viewer->clipboard) {
        clipboard_set(viewer->clipboard);
        /* Where the far side is GNU screen after all, it shows a word of what was meant for tmux.
         */
        viewer->repaint |= *viewer->clipboard_condition != '\0';
    }
    terminal_show(&console->screen, viewer->repaint);
    terminal_use_mouse(console->terminal, viewer->settings.choice[SETTING_MOUSE] == CHOICE_ON);
    memory_replace_text(&viewer->clipboard, NULL);
    viewer->repaint = false;
}

/* When to look for what others have saved, and when to save the view; 0 for nothing to save. */
struct chores {
    int64_t poll_ms;
    int64_t save_ms;
    bool has_failed;
};

/* Returns whether the screen has changed. A failure to save the view is reported once. */
static bool do_chores(struct chores *chores, struct viewer *viewer)
{
    struct error error;
    bool changed = false;
    if (chores->save_ms && date_steady_ms() >= chores->save_ms) {
        bool failed = !state_save(viewer, &error);
        changed = failed && !chores->has_failed;
        if (changed)
            viewer_fail(viewer, &error);
        chores->has_failed = failed;
        chores->save_ms = 0;
    }
    if (date_steady_ms() >= chores->poll_ms) {
        changed |= viewer_poll(viewer);
        chores->poll_ms = date_steady_ms() + POLL_MS;
    }
    return changed;
}

/* Returns whether there was any input. */
static bool take_input(struct console *console, struct viewer *viewer, struct chores *chores)
{
    int64_t due_ms = chores->save_ms ? MIN(chores->save_ms, chores->poll_ms) : chores->poll_ms;
    if (tasks_front(&viewer->tasks))
        due_ms = MIN(due_ms, date_steady_ms() + TICK_MS);
    struct input_event event =
        terminal_next(console->terminal, (int)MAX(due_ms - date_steady_ms(), 0));
    if (event.kind == GOT_NOTHING)
        return false;
    for (; event.kind != GOT_NOTHING && !viewer->quit; event = terminal_next(console->terminal, 0))
        handle(console, viewer, event);
    return true;
}

/* A filter is on disk before the header shows it. The rest of the view can wait for a pause. */
static void save_new_filter(struct viewer *viewer, struct chores *chores, struct scope *saved)
{
    if (viewer->prompt.question || scope_equals(rows_wanted_scope(viewer), saved))
        return;
    scope_copy(saved, rows_wanted_scope(viewer));
    chores->save_ms = date_steady_ms();
    do_chores(chores, viewer);
}

/* Returns false where the user would rather end the program than go back to the heat map. */
static bool keep_waiting(struct console *console, struct viewer *viewer)
{
    if (!console->is_in_map || terminal_is_ending(console->terminal))
        return false;
    viewer_warn(viewer, "waiting for cancelled work to end; C-c quits");
    show(console, viewer);
    struct input_event event;
    do
        event = terminal_next(console->terminal, 0);
    while (event.kind != GOT_NOTHING && event.kind != GOT_INTERRUPT && event.kind != GOT_END);
    return event.kind == GOT_NOTHING;
}

/* The threads of stopped tasks read the trace, so it cannot be freed before they have ended. */
static void end_tasks(struct console *console, struct viewer *viewer)
{
    while (!tasks_end(&viewer->tasks, LAST_WAIT_MS)) {
        if (!keep_waiting(console, viewer)) {
            cache_writer_finish(&viewer->request->workspace->cache_writer, true);
            console_leave(console, viewer->request, 0);
        }
    }
}

bool console_view(struct console *console, struct request *request, struct error *error)
{
    struct viewer viewer;
    if (!console_load(console, request, &viewer, error))
        return false;
    struct scope saved = {0};
    struct chores chores = {.poll_ms = date_steady_ms() + POLL_MS};
    viewer.tasks = (struct tasks){.wake = signals_wake, .frame_ms = FRAME_MS, .slow_ms = SLOW_MS};
    viewer.clipboard_condition = clipboard_condition();
    fit_terminal(console, &viewer);
    scope_copy(&saved, &viewer.scope);
    vec_each (key, &console->typed_ahead)
        if (!viewer.quit)
            viewer_press(&viewer, *key);
    for (bool has_input = true; !viewer.quit; has_input = take_input(console, &viewer, &chores)) {
        bool changed = do_chores(&chores, &viewer);
        if (viewer_catch_up(&viewer) || has_input) {
            changed = true;
            chores.save_ms = date_steady_ms() + SETTLE_MS;
        }
        save_new_filter(&viewer, &chores, &saved);
        if (viewer.quit)
            break;
        if (changed || tasks_shown(&viewer.tasks)) /* a running task's time goes on */
            show(console, &viewer);
    }
    struct error problem;
    if (!state_save(&viewer, &problem) && !chores.has_failed)
        vec_push(&console->warnings, memory_text(problem.message));
    scope_free(&saved);
    if (viewer.clipboard)
        clipboard_set(viewer.clipboard);
    end_tasks(console, &viewer);
    viewer_free(&viewer);
    return true;
}
