/* The flame graph of some part of the run. A task makes it anew when what is wanted changes. */
#include <inttypes.h>

#include "analysis/samples.h"
#include "command/flame_subject.h"
#include "iterations.h"
#include "request/bookmark.h"
#include "state.h"
#include "timeline.h"
#include "trace/stored.h"
#include "tui/tui.h"
#include "view/flame_view.h"

enum flame_part { FLAME_OF_STEP, FLAME_OF_WINDOW, FLAME_OF_RUN, FLAME_OF_SELECTION, FLAME_PARTS };

static const char *const part_keys[FLAME_PARTS] = {"iteration", "window", "run", "selection"};

struct flame_state {
    enum flame_subject subject;
    bool is_bottom_up; /* where it shows samples */
    enum flame_part part;
    uint32_t step; /* NONE until it is taken from the cursor */

    /* What the newest task was started for. */
    bool has_asked;
    enum flame_subject asked_subject;
    bool asked_bottom_up;
    struct scope asked;

    /* What shows, which is the last graph until that task ends. */
    struct flame_view view;
    enum flame_subject shown_subject;
    char *title; /* NULL before the first graph */

    /* The frames of a stored view, until its graph is made. */
    uint64_t stored_current;
    uint64_t stored_zoom;

    struct buffer copied;
};

struct flame_task {
    struct task task;
    enum flame_subject subject;
    bool is_bottom_up;
    struct buffer title;
    struct flame flame;
};

static struct flame_state *state_of(const struct viewer *viewer)
{
    return pane_state(viewer, &flame_pane);
}

static void release_state(void *state)
{
    struct flame_state *own = state;
    scope_free(&own->asked);
    flame_view_free(&own->view);
    buffer_free(&own->copied);
    free(own->title);
}

static bool has_frames(const struct flame_state *own)
{
    return own->view.flame.frames.count > 1;
}

static bool make_flame(void *context, struct error *error)
{
    struct flame_task *own = context;
    return subject_make_flame(&own->flame, &own->task.request, own->subject, own->is_bottom_up,
                              error);
}

static void show_flame(struct viewer *viewer, void *context)
{
    struct flame_task *made = context;
    struct flame_state *own = state_of(viewer);
    struct flame_view *view = &own->view;
    if (!pane_is_open(viewer, &flame_pane))
        return;
    bool is_first = !own->title;
    flame_view_set(view, &made->flame);
    if (is_first) {
        flame_view_zoom_to(view, flame_find(&view->flame, own->stored_zoom));
        flame_view_go_to(view, flame_find(&view->flame, own->stored_current));
    }
    if (has_frames(own))
        buffer_format(&made->title, " · %s",
                      flame_amount(&view->flame, view->flame.frames.at[FLAME_ROOT].total_ns).text);
    if (made->is_bottom_up)
        buffer_add(&made->title, " · bottom up");
    if (has_frames(own) && made->subject == SUBJECT_GPU && viewer->selection.gpus.count > 1)
        buffer_format(&made->title, " on %zu GPUs", viewer->selection.gpus.count);
    own->shown_subject = made->subject;
    memory_replace_text(&own->title, made->title.at);
}

static void release_task(void *context)
{
    struct flame_task *own = context;
    buffer_free(&own->title);
    flame_free(&own->flame);
}

static void give_up(struct viewer *viewer, const void *context)
{
    (void)context;
    pane_close(viewer, &flame_pane);
}

static const struct task_kind flame_kind = {.role = TASK_CHANGE,
                                            .size = sizeof(struct flame_task),
                                            .work = make_flame,
                                            .finish = show_flame,
                                            .release = release_task,
                                            .undo = give_up};

static void stop_task(const struct viewer *viewer)
{
    struct task *task = tasks_find_kind(&viewer->tasks, &flame_kind);
    if (task)
        task_stop(task);
}

static void close_flame(struct viewer *viewer)
{
    stop_task(viewer);
    pane_close(viewer, &flame_pane);
}

/* That of the cursor, or else the next one or the last. There must be steps. */
static uint32_t step_near_cursor(const struct viewer *viewer)
{
    uint32_t step = iteration_current(viewer);
    if (step == NONE)
        step = iterations_before(viewer->iterations, viewer->view.cursor.time_ns);
    return MIN(step, (uint32_t)viewer->iterations->all.count - 1);
}

/* The marked range, or else the selected event. It has no length where there is neither. */
static struct span selected_span(const struct viewer *viewer)
{
    if (span_length(viewer_range(viewer)) > 0)
        return viewer_range(viewer);
    return viewer->view.cursor.event.profile ? viewer->view.cursor.span : (struct span){0, 0};
}

static bool has_part(const struct viewer *viewer, enum flame_part part)
{
    if (part == FLAME_OF_SELECTION)
        return subject_is_sampled(state_of(viewer)->subject) &&
               span_length(selected_span(viewer)) > 0;
    return part != FLAME_OF_STEP || viewer->iterations->all.count;
}

static void add_title(struct buffer *out, const struct viewer *viewer)
{
    const struct flame_state *own = state_of(viewer);
    buffer_format(out, "%s of ", subject_words[own->subject].title);
    if (own->part == FLAME_OF_STEP && own->step != NONE)
        buffer_format(out, "step %s", iteration_key(viewer->iterations, own->step).text);
    else if (own->part == FLAME_OF_WINDOW)
        buffer_format(out, "the %s window",
                      duration_text(span_length(viewer->view.viewport.window)).text);
    else if (own->part == FLAME_OF_SELECTION)
        buffer_format(out, "the %s selection",
                      duration_text(span_length(selected_span(viewer))).text);
    else
        buffer_add(out, "the run");
}

/* Starts a task, unless the newest one is for what is wanted now. */
static void refresh(struct viewer *viewer)
{
    struct flame_state *own = state_of(viewer);
    struct scope scope = viewer->scope; /* which lends its parts */
    scope_drop_time(&scope);
    bool is_bottom_up = own->is_bottom_up && subject_is_sampled(own->subject);
    if (!has_part(viewer, own->part))
        own->part = own->part == FLAME_OF_STEP ? FLAME_OF_RUN : FLAME_OF_WINDOW;
    if (own->part == FLAME_OF_STEP) {
        if (own->step == NONE)
            own->step = step_near_cursor(viewer);
        scope.iterations = viewer->iterations;
        scope.picked = (struct index_range){own->step, 1};
    } else if (own->part != FLAME_OF_RUN) {
        scope.trimmed = true;
        scope.window =
            own->part == FLAME_OF_WINDOW ? viewer->view.viewport.window : selected_span(viewer);
    }
    if (own->has_asked && own->asked_subject == own->subject &&
        own->asked_bottom_up == is_bottom_up && scope_equals(&own->asked, &scope))
        return;
    own->has_asked = true;
    own->asked_subject = own->subject;
    own->asked_bottom_up = is_bottom_up;
    scope_copy(&own->asked, &scope);

    struct flame_task *task = task_new(viewer, &flame_kind, &view_command, "flame graph");
    task->subject = own->subject;
    task->is_bottom_up = is_bottom_up;
    scope_copy(&task->task.request.scope, &scope);
    buffer_add(&task->title, "flame · ");
    add_title(&task->title, viewer);
    task_start_or_warn(viewer, &task->task);
}

static void forget_steps(struct viewer *viewer, const struct pane *pane)
{
    struct flame_state *own = pane_state(viewer, pane);
    stop_task(viewer);
    scope_free(&own->asked);
    own->has_asked = false;
    own->step = NONE;
}

/* The cursor stays while the graph moves, so `copy` would go on giving a bookmark's command. */
static void leave_bookmark(struct viewer *viewer)
{
    stores_stand_on(viewer, NULL);
}

static void open_flame(struct viewer *viewer)
{
    struct flame_state *own = state_of(viewer);
    pane_close(viewer, pane_at(viewer, PLACE_PANEL));
    pane_open(viewer, &flame_pane);
    leave_bookmark(viewer);
    own->step = iteration_current(viewer);
    own->subject = subject_telling(viewer->trace, viewer->iterations, own->step);
    if (own->step != NONE)
        own->part = FLAME_OF_STEP;
    else if (span_contains(viewer->view.viewport.window, viewer->trace->captured))
        own->part = FLAME_OF_RUN;
    else
        own->part = FLAME_OF_WINDOW;
    refresh(viewer);
}

/* The timeline comes along, so that closing the graph leaves the user on that step. */
static void change_step(struct viewer *viewer, enum action action)
{
    struct flame_state *own = state_of(viewer);
    size_t count = viewer->iterations->all.count;
    if (!count || action == ACTION_SLOWEST) {
        iteration_jump(viewer, action);
        own->step = NONE;
    } else {
        bool forward = action == ACTION_NEXT_ITERATION;
        uint32_t from = own->step == NONE ? step_near_cursor(viewer) : own->step;
        uint32_t to = forward ? from + 1 : from - 1;
        if (to >= count) {
            viewer_warn(viewer, "there is no %s iteration", forward ? "later" : "earlier");
            return;
        }
        own->step = to;
        iteration_go_to(viewer, (struct index_range){to, 1});
    }
    if (count)
        own->part = FLAME_OF_STEP;
}

/* The actions that ask for another graph. */
static bool change(struct viewer *viewer, enum action action)
{
    struct flame_state *own = state_of(viewer);
    if (action == ACTION_SORT) {
        own->subject = subject_after(viewer->trace, own->subject);
    } else if (action == ACTION_REVERSE) {
        if (subject_is_sampled(own->subject))
            own->is_bottom_up = !own->is_bottom_up;
        else if (!trace_has_stacks(viewer->trace, STACKS_NATIVE) &&
                 !trace_has_stacks(viewer->trace, STACKS_PYTHON))
            viewer_warn(viewer, "that turns samples bottom-up, and there are none; %s",
                        profile_advice(trace_first(viewer->trace))->native_samples);
        else
            viewer_warn(viewer, "only samples can be shown from the bottom up");
    } else if (action == ACTION_TREE_MODE) {
        do
            own->part = (own->part + 1) % FLAME_PARTS;
        while (!has_part(viewer, own->part));
    } else if (action == ACTION_PREVIOUS_ITERATION || action == ACTION_NEXT_ITERATION ||
               action == ACTION_SLOWEST) {
        change_step(viewer, action);
    } else {
        return false;
    }
    return true;
}

static void go_to_sample(struct viewer *viewer, struct sampled_moment sample)
{
    jumps_note(viewer);
    view_go_to_thread(&viewer->view, sample.profile->file_index, sample.thread, sample.time_ns);
    close_flame(viewer);
    viewer->panes->focus = SLOT_TIMELINE;
    viewer_say(viewer, "its first sample; %s returns to the flame graph",
               viewer_key_for(viewer, ACTION_JUMP_BACK).text);
}

/* A thread has no instances, and so leads to its heaviest child that has. */
static void go_to_timeline(struct viewer *viewer)
{
    const struct flame_view *view = &state_of(viewer)->view;
    uint32_t frame = view->current;
    if (view->flame.counts_samples) {
        go_to_sample(viewer, view->flame.frames.at[MAX(frame, FLAME_ROOT + 1U)].sampled);
        return;
    }
    while (!view->flame.frames.at[frame].event.profile && !flame_is_leaf(&view->flame, frame))
        frame++;
    struct frame chosen = view->flame.frames.at[frame];
    jumps_note(viewer);
    if (!chosen.event.profile || !view_select_in_scope(&viewer->view, chosen.event)) {
        viewer_warn(viewer, "the timeline has no lane for it");
        return;
    }
    view_fit(&viewer->view, event_span(chosen.event));
    close_flame(viewer);
    viewer->panes->focus = SLOT_TIMELINE;
    if (chosen.count > 1)
        viewer_say(viewer, "the longest of %s; %s returns to the flame graph",
                   number_count(chosen.count).text, viewer_key_for(viewer, ACTION_JUMP_BACK).text);
}

static bool move(struct viewer *viewer, enum action action)
{
    struct flame_view *view = &state_of(viewer)->view;
    struct area area = viewer->layout.areas[SLOT_TIMELINE];
    int height = MAX(area.height - 1, 1);
    int rows = viewer_rows_for(action, height - 1);
    flame_view_arrange(view, area.width, height);
    switch (action) {
    case ACTION_PAN_LEFT:
    case ACTION_PAN_RIGHT:
        flame_view_step_frame(view, action == ACTION_PAN_RIGHT);
        return true;
    case ACTION_PAGE_LEFT:
    case ACTION_PREVIOUS_EVENT:
        flame_view_step_box(view, false);
        return true;
    case ACTION_PAGE_RIGHT:
    case ACTION_NEXT_EVENT:
        flame_view_step_box(view, true);
        return true;
    case ACTION_ZOOM_IN:
    case ACTION_FIT_SELECTION:
        flame_view_zoom_to(view, view->current);
        return true;
    case ACTION_ZOOM_OUT:
        flame_view_zoom_out(view, false, area.width);
        return true;
    case ACTION_FIT_ALL:
        flame_view_zoom_out(view, true, area.width);
        return true;
    case ACTION_DETAILS:
        go_to_timeline(viewer);
        return true;
    default:
        if (rows)
            flame_view_step_rows(view, rows);
        return rows != 0;
    }
}

static void refuse(struct viewer *viewer)
{
    viewer_warn(viewer, "that does nothing in the flame graph; %s closes it",
                viewer_key_for(viewer, ACTION_QUIT).text);
}

static bool change_or_move(struct viewer *viewer, enum action action)
{
    bool has_changed = change(viewer, action);
    refresh(viewer);
    return has_changed || (has_frames(state_of(viewer)) && move(viewer, action));
}

static bool act(struct viewer *viewer, enum action action)
{
    if (action == ACTION_FLAME || action == ACTION_QUIT)
        close_flame(viewer);
    else if (action == ACTION_FILTER || action == ACTION_MIN_DURATION)
        filter_ask(viewer, action);
    else if (action == ACTION_FULL_NAMES)
        timeline_toggle(viewer, action);
    else if (action == ACTION_FOLLOW_LINK) /* it would act on a cursor that is out of sight */
        refuse(viewer);
    else if (change_or_move(viewer, action))
        leave_bookmark(viewer);
    else
        return false;
    return true;
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct flame_state *own = state_of(viewer);
    if (pointer.kind == POINTER_PRESS && has_frames(own)) {
        flame_view_point(&own->view, pointer.x, pointer.y);
        leave_bookmark(viewer);
    }
}

static void draw_lack(const struct viewer *viewer, const struct canvas *canvas)
{
    const struct flame_state *own = state_of(viewer);
    enum flame_subject other = subject_after(viewer->trace, own->shown_subject);
    char *text =
        memory_format("%s %s; %s shows %s, and %s another part of the run",
                      subject_words[own->shown_subject].lack,
                      scope_is_filtered(&viewer->scope) ? "here passes the filter" : "is here",
                      viewer_key_for(viewer, ACTION_SORT).text, subject_words[other].title,
                      viewer_key_for(viewer, ACTION_TREE_MODE).text);
    int y = canvas_wrap(canvas, 2, 2, canvas->area.width - 4, LOOK_PLAIN, text);
    vec_text notes = {0};
    trace_add_notes(&notes, viewer->trace, false);
    vec_each (note, &notes)
        y = canvas_wrap(canvas, 2, y + 1, canvas->area.width - 4, LOOK_FAINT, *note);
    vec_text_free(&notes);
    free(text);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct flame_state *own = state_of(viewer);
    refresh(viewer);
    /* The graph stands in for both slots, so either may be the one that has the keys. */
    focused = pane_active(viewer) == &flame_pane;
    if (has_frames(own)) {
        struct flame_titles titles = {own->title, subject_words[own->shown_subject].ranking};
        flame_view_draw(&own->view, canvas, titles, focused);
        return;
    }
    canvas_title(canvas, own->title ? own->title : "flame", focused);
    if (own->title)
        draw_lack(viewer, canvas);
}

static void init_caption(const struct viewer *viewer, struct caption *caption)
{
    const struct flame_state *own = state_of(viewer);
    *caption = (struct caption){0};
    if (has_frames(own))
        flame_view_init_caption(&own->view, caption, viewer->view.full_names);
}

static const char *name_to_copy(const struct viewer *viewer)
{
    struct flame_state *own = state_of(viewer);
    if (!has_frames(own))
        return NULL;
    buffer_cut(&own->copied, 0);
    flame_view_add_name(&own->copied, &own->view, true);
    return own->copied.at;
}

static json_t *store_key(uint64_t key)
{
    return json_string(short_text_of("%016" PRIx64, key).text);
}

static uint64_t restore_key(const json_t *stored, const char *name)
{
    return strtoull(document_get_text(stored, name, ""), NULL, 16);
}

/* The step is stored by its time, as a marker changes the steps' numbers. */
static json_t *store(const struct viewer *viewer)
{
    const struct flame_state *own = state_of(viewer);
    const struct frame *frames = own->view.flame.frames.at;
    uint64_t current = own->title ? frames[own->view.current].key : own->stored_current;
    uint64_t zoom = own->title ? frames[own->view.zoom].key : own->stored_zoom;
    json_t *stored =
        json_pack("{ss ss so so}", "measure", subject_words[own->subject].key, "part",
                  part_keys[own->part], "current", store_key(current), "zoom", store_key(zoom));
    if (own->is_bottom_up)
        json_object_set_new(stored, "bottom_up", json_true());
    if (own->part == FLAME_OF_STEP && own->step != NONE) {
        struct index_range step = {own->step, 1};
        store_span(stored, bookmark_of_iterations(viewer->iterations, step).span);
    }
    return stored;
}

static void restore(struct viewer *viewer, const json_t *stored)
{
    close_flame(viewer);
    if (!json_is_object(stored) || viewer->request->workspace->is_reports_only)
        return;
    pane_open(viewer, &flame_pane);
    struct flame_state *own = state_of(viewer);
    for (enum flame_subject subject = 0; subject < FLAME_SUBJECTS; subject++)
        if (text_same(document_get_text(stored, "measure", ""), subject_words[subject].key))
            own->subject = subject;
    for (enum flame_part part = 0; part < FLAME_PARTS; part++)
        if (text_same(document_get_text(stored, "part", ""), part_keys[part]))
            own->part = part;
    own->is_bottom_up = json_is_true(json_object_get(stored, "bottom_up"));
    struct bookmark step = {.kind = BOOKMARK_ITERATION};
    struct index_range found = {0};
    if (restore_span(stored, &step.span))
        found = bookmark_find_iterations(&step, viewer->iterations);
    own->step = found.count ? found.first : NONE;
    own->stored_current = restore_key(stored, "current");
    own->stored_zoom = restore_key(stored, "zoom");
    /* Before the event loop runs, a task would hold up the first frame, which starts it instead. */
    if (viewer->tasks.wake)
        refresh(viewer);
}

const struct pane flame_pane = {
    .place = PLACE_PAGES,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
            {ACTION_DETAILS, ACTION_NONE, "timeline"},
            {ACTION_SORT, ACTION_NONE, "measure"},
            {ACTION_TREE_MODE, ACTION_NONE, "step/window/run"},
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_UP, ACTION_DOWN, "parent, child"},
            {ACTION_PAN_LEFT, ACTION_PAN_RIGHT, "neighbour"},
            {ACTION_REVERSE, ACTION_NONE, "bottom up"},
            {ACTION_FILTER, ACTION_NONE, "filter"},
            {ACTION_COPY, ACTION_NONE, "copy name"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            HINTS_TO_CLOSE,
        },
    .help_title = "In the flame graph",
    .state_size = sizeof(struct flame_state),
    .release = release_state,
    .open = open_flame,
    .draw = draw,
    .act = act,
    .point = point,
    .on[CHANGE_STEPS] = forget_steps,
    .admits = OVER_REPORT,
    .refuse = refuse,
    .init_caption = init_caption,
    .add_bookmark_name = add_title,
    .name_to_copy = name_to_copy,
    .stored_as = "flame",
    .store = store,
    .restore = restore,
};
