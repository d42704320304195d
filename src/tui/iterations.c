/* Going from iteration to iteration, and their list. */
#include "iterations.h"

#include "command/registry.h"
#include "panel.h"
#include "request/bookmark.h"
#include "step_place.h"
#include "timeline.h"

enum { MOST_IN_WINDOW = 4 };

struct step_jumps {
    struct index_range shown; /* for as long as the window is `shown_window` */
    struct span shown_window;
    uint32_t slowest_place;     /* 1 after going to the slowest, 2 for the next, and so on */
    struct event slowest_event; /* what that selected; once it is left, the order starts again */

    /*
     * A series of jumps from step to step keeps to the place where it began, as an editor keeps to
     * a column, so a step that lacks the place does not lose it. Any other movement ends it.
     */
    bool has_place;
    struct step_place place;
    uint32_t reached; /* the step that it has come to, with this cursor and window */
    struct cursor reached_cursor;
    struct span reached_window;
};

static struct step_jumps *jumps_of(const struct viewer *viewer)
{
    return pane_state(viewer, &iterations_pane);
}

static bool has_window(const struct viewer *viewer, struct span window)
{
    struct span own = viewer->view.viewport.window;
    return own.start_ns == window.start_ns && own.end_ns == window.end_ns;
}

static bool is_where_reached(const struct viewer *viewer)
{
    const struct step_jumps *own = jumps_of(viewer);
    return own->has_place && cursor_equals(&own->reached_cursor, &viewer->view.cursor) &&
           has_window(viewer, own->reached_window);
}

static bool find_by_marker(void *context, struct error *error)
{
    struct request *request = &((struct task *)context)->request;
    return request_find_iterations(request, session_step_rule(request->session), error);
}

static void take_found(struct viewer *viewer, void *context)
{
    iterations_take(viewer, ((struct task *)context)->request.steps);
}

static const struct task_kind marker_kind = {TASK_UPKEEP, .work = find_by_marker,
                                             .finish = take_found};

void iterations_follow_marker(struct viewer *viewer)
{
    task_start_or_warn(viewer,
                       task_new(viewer, &marker_kind, &report_iterations_command, "iterations"));
}

void iterations_take(struct viewer *viewer, struct counted *steps)
{
    struct task *older = tasks_find_kind(&viewer->tasks, &marker_kind);
    struct task *answer = tasks_find_role(&viewer->tasks, TASK_ANSWER);
    if (older)
        task_stop(older);
    if (answer) {
        task_stop(answer);
        typing_forget(viewer);
        viewer_warn(viewer, "cancelled, as the marker has changed the steps: %s", answer->title);
    }
    panes_notify(viewer, CHANGE_STEPS);
    workspace_set_steps(viewer->request->workspace, steps);
    request_set_steps(viewer->request, steps);
    viewer->iterations = viewer->request->iterations;
}

void iteration_go_to(struct viewer *viewer, struct index_range run)
{
    iterations_show(&viewer->view, viewer->iterations, run);
    iterations_set_shown(viewer, run);
    tree_follow_cursor(viewer);
}

void iterations_set_shown(struct viewer *viewer, struct index_range run)
{
    struct step_jumps *own = jumps_of(viewer);
    own->has_place = false;
    own->shown = run;
    own->shown_window = viewer->view.viewport.window;
}

struct index_range iterations_shown(const struct viewer *viewer)
{
    const struct step_jumps *own = jumps_of(viewer);
    return has_window(viewer, own->shown_window) ? own->shown : (struct index_range){0};
}

/* An event is in the step that owns it. Without one, the lane picks GPU or host times. */
uint32_t iteration_of_cursor(const struct viewer *viewer)
{
    const struct cursor *cursor = &viewer->view.cursor;
    const struct lanes *lanes = &viewer->view.lanes;
    uint32_t owner =
        cursor->event.profile ? iterations_owner(viewer->iterations, cursor->event) : NONE;
    bool on_gpu = cursor->spot.lane != NONE &&
                  lanes->all.at[lanes_head_of(lanes, cursor->spot.lane)].kind == LANE_GPU;
    if (owner != NONE || (cursor->event.profile && event_is_gpu_work(cursor->event) &&
                          event_link(cursor->event).profile))
        return owner;
    return iterations_at(viewer->iterations, cursor->time_ns, on_gpu);
}

uint32_t iteration_current(const struct viewer *viewer)
{
    if (is_where_reached(viewer))
        return jumps_of(viewer)->reached;
    uint32_t index = iteration_of_cursor(viewer);
    if (index == NONE || viewer->view.cursor.event.profile || iterations_shown(viewer).count)
        return index;
    /* A long warm-up must not hide the slowest step from the first view, which starts in it. */
    const struct iteration *iteration = &viewer->iterations->all.at[index];
    int64_t own_ns =
        iteration_time_ns(iteration) / (iteration->status == ITERATION_STEADY ? 1 : MOST_IN_WINDOW);
    int64_t time_ns = MAX(own_ns, iterations_median_ns(viewer->iterations));
    return span_length(viewer->view.viewport.window) / MOST_IN_WINDOW <= time_ns ? index : NONE;
}

static void keep_place(struct viewer *viewer, uint32_t current, uint32_t target)
{
    struct step_jumps *own = jumps_of(viewer);
    struct index_range shown = iterations_shown(viewer);
    if (!is_where_reached(viewer))
        own->place = step_place_of(viewer, current, shown.count == 1 && shown.first == current);
    bool holds = step_place_go_to(viewer, &own->place, target);
    iterations_set_shown(viewer, (struct index_range){target, holds && own->place.is_fitted});
    own->has_place = true;
    own->reached = target;
    own->reached_cursor = viewer->view.cursor;
    own->reached_window = viewer->view.viewport.window;
}

/* A window on the whole capture has no place within a step to keep, whatever is selected. */
static bool shows_everything(const struct viewer *viewer)
{
    return !iterations_shown(viewer).count &&
           span_contains(viewer->view.viewport.window, viewer->trace->captured);
}

static void step(struct viewer *viewer, bool forward)
{
    const struct iterations *iterations = viewer->iterations;
    uint32_t current = iteration_current(viewer);
    uint32_t target = forward ? current + 1 : current - 1;
    if (current == NONE && (target = iteration_of_cursor(viewer)) == NONE)
        target = iterations_before(iterations, viewer->view.cursor.time_ns) - !forward;
    if (target >= iterations->all.count)
        viewer_warn(viewer,
                    forward ? "there is no later iteration" : "there is no earlier iteration");
    else if (current == NONE || shows_everything(viewer))
        iteration_go_to(viewer, (struct index_range){target, 1});
    else
        keep_place(viewer, current, target);
}

static void go_to_slowest(struct viewer *viewer)
{
    const vec_u32 *by_slowness = &viewer->iterations->by_slowness;
    struct index_range shown = iterations_shown(viewer);
    if (!by_slowness->count) {
        viewer_warn(viewer, "every iteration is cut off, so none is the slowest");
        return;
    }
    struct step_jumps *own = jumps_of(viewer);
    bool goes_on = own->slowest_place && shown.count == 1 &&
                   shown.first == by_slowness->at[own->slowest_place - 1] &&
                   event_equals(viewer->view.cursor.event, own->slowest_event);
    own->slowest_place = goes_on ? own->slowest_place % (uint32_t)by_slowness->count + 1 : 1;
    iteration_go_to(viewer, (struct index_range){by_slowness->at[own->slowest_place - 1], 1});
    own->slowest_event = viewer->view.cursor.event;
    viewer_say(viewer, "slowest %u of %s; %s again for the next", own->slowest_place,
               number_count((int64_t)by_slowness->count).text,
               viewer_key_for(viewer, ACTION_SLOWEST).text);
}

/* Says how the steps were found; or where there are none, why. */
static void tell_method(struct viewer *viewer, enum look look)
{
    struct buffer method = {0};
    iterations_describe(&method, viewer->iterations);
    viewer_tell(viewer, look, "%s", method.at);
    buffer_free(&method);
}

static void show_list(struct viewer *viewer, void *context)
{
    struct result *result = &((struct task *)context)->result;
    uint32_t current = iteration_current(viewer);
    if (current == NONE)
        current = iteration_of_cursor(viewer);
    vec_text_free(&result->notes);
    list_show(viewer, &iterations_pane, result, "iterations");
    table_view_meter(&viewer->panes->table, "period_ns");
    table_view_go_to_row(&viewer->panes->table, current == NONE ? 0 : (int)current);
    tell_method(viewer, LOOK_ACCENT);
}

static const struct task_kind list_kind = {TASK_ANSWER, .finish = show_list};

static void open_list(struct viewer *viewer)
{
    if (viewer->iterations->all.count)
        task_start_or_warn(viewer,
                           task_new(viewer, &list_kind, &report_iterations_command, "iterations"));
    else
        tell_method(viewer, LOOK_WARNING);
}

void iteration_jump(struct viewer *viewer, enum action action)
{
    if (!viewer->iterations->all.count)
        tell_method(viewer, LOOK_WARNING);
    else if (action == ACTION_SLOWEST)
        go_to_slowest(viewer);
    else
        step(viewer, action == ACTION_NEXT_ITERATION);
    if (pane_is_open(viewer, &iterations_pane) && iteration_current(viewer) != NONE)
        table_view_go_to_row(&viewer->panes->table, (int)iteration_current(viewer));
}

static void show_row(struct viewer *viewer, size_t row, bool is_chosen)
{
    if (row < viewer->iterations->all.count)
        iteration_go_to(viewer, (struct index_range){(uint32_t)row, 1});
    if (is_chosen)
        pane_close(viewer, &iterations_pane);
}

const struct pane iterations_pane = {
    LIST_PANEL,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "move"},
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_SLOWEST, ACTION_NONE, "slowest"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .state_size = sizeof(struct step_jumps),
    .keeps_state = true,
    .open = open_list,
    .on[CHANGE_STEPS] = pane_discard,
    .act = list_act,
    .visit = show_row,
};
