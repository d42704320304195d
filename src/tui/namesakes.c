/*
 * Going to the previous or the next event of the same name. A task lists them, and the list serves
 * the keys that follow.
 */
#include "analysis/namesakes.h"

#include "tui/tui.h"
#include "view/follow.h"
#include "viewer.h"

struct namesake_list {
    struct counted *selection; /* that it was made from */
    struct namesakes namesakes;
};

struct namesake_task {
    struct task task;
    struct namesake_list list;
    struct event from;
    bool forward;
    bool is_found;
};

static void release_list(void *state)
{
    struct namesake_list *list = state;
    counted_drop(list->selection);
    namesakes_free(&list->namesakes);
}

/* This pane never opens. It keeps the last list for as long as the viewer runs. */
static const struct pane list_keeper = {.state_size = sizeof(struct namesake_list),
                                        .release = release_list};

/* "17 of 480 on GPU 0". */
static void add_position(struct buffer *out, const struct viewer *viewer,
                         const struct namesakes *namesakes)
{
    struct event event = namesakes_current(namesakes);
    const struct stream *stream = event_stream(event);
    buffer_format(out, "%s of %s on ", number_count(namesakes->index + 1).text,
                  number_count((int64_t)namesakes->all.count).text);
    if (stream)
        buffer_add(out, trace_gpu_name(viewer->trace, event.profile, stream->gpu).text);
    else
        profile_add_thread_name(out, event.profile, event_thread(event));
    if (scope_is_filtered(&viewer->scope))
        buffer_add(out, ", filtered");
}

/* The window stays while the event starts inside it. Else the cursor keeps its column. */
static void go_to_current(struct viewer *viewer, const struct namesakes *namesakes)
{
    struct view *view = &viewer->view;
    struct span window = view->viewport.window;
    struct cursor cursor = view_cursor_on(view, namesakes_current(namesakes));
    int64_t start_ns = window.start_ns;
    if (cursor.time_ns < window.start_ns || cursor.time_ns >= window.end_ns)
        start_ns += cursor.time_ns - view->cursor.time_ns;
    view_place(view, cursor, start_ns);

    struct buffer position = {0};
    add_position(&position, viewer, namesakes);
    viewer_say(viewer, "%s · %s · %s", position.at, duration_text(span_length(cursor.span)).text,
               event_name(cursor.event));
    buffer_free(&position);
}

static void tell_end(struct viewer *viewer, const struct namesakes *namesakes, bool forward)
{
    const char *side = forward ? "later" : "earlier";
    if (!namesakes_current(namesakes).profile) {
        viewer_warn(viewer, "the filter keeps nothing %s of this name", side);
        return;
    }
    struct buffer position = {0};
    add_position(&position, viewer, namesakes);
    viewer_warn(viewer, "nothing %s has this name: it is %s", side, position.at);
    buffer_free(&position);
}

static bool work(void *context, struct error *error)
{
    struct namesake_task *own = context;
    (void)error;
    own->is_found =
        namesakes_find(&own->list.namesakes, own->list.selection->value, own->from, own->forward);
    return true;
}

static void finish(struct viewer *viewer, void *context)
{
    struct namesake_task *own = context;
    struct namesake_list *list = pane_state(viewer, &list_keeper);
    release_list(list);
    *list = own->list;
    own->list = (struct namesake_list){0};
    if (own->is_found)
        go_to_current(viewer, &list->namesakes);
    else
        tell_end(viewer, &list->namesakes, own->forward);
}

static void release(void *context)
{
    release_list(&((struct namesake_task *)context)->list);
}

static const struct task_kind namesake_kind = {TASK_CHANGE, sizeof(struct namesake_task), work,
                                               finish, .release = release};

static bool step_in_list(struct viewer *viewer, bool forward)
{
    struct namesake_list *list = pane_state(viewer, &list_keeper);
    struct namesakes *namesakes = &list->namesakes;
    uint32_t next = forward ? namesakes->index + 1 : namesakes->index - 1;
    if (list->selection != viewer->rows.selection || next >= namesakes->all.count ||
        !event_equals(namesakes_current(namesakes), viewer->view.cursor.event))
        return false;
    namesakes->index = next;
    go_to_current(viewer, namesakes);
    return true;
}

void namesakes_step(struct viewer *viewer, enum action action)
{
    struct view *view = &viewer->view;
    bool forward = action == ACTION_NEXT_NAMESAKE;
    if (!view->cursor.event.profile)
        view_pick(view);
    if (!view->cursor.event.profile) {
        viewer_warn(viewer, "no event is under the cursor; %s selects one",
                    viewer_key_for(viewer, ACTION_NEXT_EVENT).text);
        return;
    }
    if (step_in_list(viewer, forward))
        return;
    struct namesake_task *own = task_new(viewer, &namesake_kind, &view_command, "follow the name");
    own->list.selection = counted_hold(viewer->rows.selection);
    own->from = view->cursor.event;
    own->forward = forward;
    task_start_or_warn(viewer, &own->task);
}
