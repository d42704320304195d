/* Going from iteration to iteration, and their list. */
#include "command/registry.h"
#include "request/bookmark.h"
#include "viewer.h"

enum { MOST_IN_WINDOW = 4 };

static const struct pane iterations_pane;

struct iterations_task {
    struct task task;
    struct request request;
    struct result result;
};

static void release(void *context)
{
    struct iterations_task *own = context;
    result_free(&own->result);
    request_free(&own->request);
}

static struct task *task_for(struct viewer *viewer, const struct task_kind *kind)
{
    struct iterations_task *own = task_new(viewer, kind, sizeof *own, "iterations");
    task_lend(&own->task, &own->request, &report_iterations_command);
    result_init(&own->result);
    return &own->task;
}

static bool find_by_marker(void *context, struct error *error)
{
    struct request *request = &((struct iterations_task *)context)->request;
    return request_find_iterations(request, session_step_rule(request->session), error);
}

static bool take_found(struct viewer *viewer, void *context, struct error *error)
{
    (void)error;
    iterations_take(viewer, &((struct iterations_task *)context)->request.own_iterations);
    return true;
}

static const struct task_kind marker_kind = {TASK_UPKEEP, find_by_marker, take_found, release,
                                             NULL};

void iterations_follow_marker(struct viewer *viewer)
{
    struct error error;
    if (!task_start(viewer, task_for(viewer, &marker_kind), &error))
        viewer_fail(viewer, &error);
}

void iterations_take(struct viewer *viewer, struct iterations *found)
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
    compare_close(viewer); /* these two hold their indexes */
    ranks_forget(viewer);
    request_share_iterations(viewer->request, found);
    viewer->iterations = viewer->request->iterations;
    viewer->shown_iterations = (struct index_range){0};
    if (viewer->panel == &iterations_pane)
        viewer_close_panel(viewer);
}

void iteration_go_to(struct viewer *viewer, struct index_range run)
{
    iterations_show(&viewer->view, viewer->iterations, run);
    viewer->shown_iterations = run;
    viewer->shown_window = viewer->view.viewport.window;
    tree_follow_cursor(viewer);
}

struct index_range iterations_shown(const struct viewer *viewer)
{
    struct span window = viewer->view.viewport.window;
    bool stays = window.start_ns == viewer->shown_window.start_ns &&
                 window.end_ns == viewer->shown_window.end_ns;
    return stays ? viewer->shown_iterations : (struct index_range){0};
}

/*
 * An event is in the step that owns it, whenever it ran. Else the cursor's lane says whose clock
 * counts.
 */
static uint32_t iteration_of_cursor(const struct viewer *viewer)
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

static void step(struct viewer *viewer, bool forward)
{
    const struct iterations *iterations = viewer->iterations;
    uint32_t current = iteration_current(viewer);
    uint32_t target = forward ? current + 1 : current - 1;
    if (current == NONE && (target = iteration_of_cursor(viewer)) == NONE)
        target = iterations_before(iterations, viewer->view.cursor.time_ns) - !forward;
    if (target < iterations->all.count)
        iteration_go_to(viewer, (struct index_range){target, 1});
    else
        viewer_warn(viewer,
                    forward ? "there is no later iteration" : "there is no earlier iteration");
}

static void go_to_slowest(struct viewer *viewer)
{
    const vec_u32 *by_slowness = &viewer->iterations->by_slowness;
    struct index_range shown = iterations_shown(viewer);
    if (!by_slowness->count) {
        viewer_warn(viewer, "every iteration is cut off, so none is the slowest");
        return;
    }
    bool goes_on = viewer->slowest_shown < by_slowness->count && shown.count == 1 &&
                   shown.first == by_slowness->at[viewer->slowest_shown] &&
                   event_equals(viewer->view.cursor.event, viewer->slowest_event);
    viewer->slowest_shown =
        goes_on ? (viewer->slowest_shown + 1) % (uint32_t)by_slowness->count : 0;
    iteration_go_to(viewer, (struct index_range){by_slowness->at[viewer->slowest_shown], 1});
    viewer->slowest_event = viewer->view.cursor.event;
    viewer_say(viewer, "slowest %u of %s; %s again for the next", viewer->slowest_shown + 1,
               number_count((int64_t)by_slowness->count).text,
               viewer_key_for(viewer, ACTION_SLOWEST).text);
}

static bool tabulate(void *context, struct error *error)
{
    struct iterations_task *own = context;
    return request_run(&own->request, &own->result, error);
}

static bool show_list(struct viewer *viewer, void *context, struct error *error)
{
    struct result *result = &((struct iterations_task *)context)->result;
    uint32_t current = iteration_of_cursor(viewer);
    struct buffer method = {0};
    (void)error;
    vec_text_free(&result->notes);
    results_show(viewer, &iterations_pane, result, "iterations");
    table_view_meter(&viewer->results, "period_ns");
    table_view_go_to_row(&viewer->results, current == NONE ? 0 : (int)current);
    iterations_describe(&method, viewer->iterations);
    viewer_say(viewer, "%s", method.at);
    buffer_free(&method);
    return true;
}

static const struct task_kind list_kind = {TASK_ANSWER, tabulate, show_list, release, NULL};

static void open_list(struct viewer *viewer)
{
    struct error error;
    if (!task_start(viewer, task_for(viewer, &list_kind), &error))
        viewer_fail(viewer, &error);
}

bool iterations_act(struct viewer *viewer, enum action action)
{
    if (action < ACTION_PREVIOUS_ITERATION || action > ACTION_ITERATIONS)
        return false;
    if (!viewer->iterations->all.count) {
        struct buffer reason = {0};
        iterations_describe(&reason, viewer->iterations);
        viewer_warn(viewer, "%s", reason.at);
        buffer_free(&reason);
    } else if (action == ACTION_ITERATIONS && viewer->panel == &iterations_pane) {
        viewer_close(viewer);
    } else if (action == ACTION_ITERATIONS) {
        open_list(viewer);
    } else if (action == ACTION_SLOWEST) {
        go_to_slowest(viewer);
    } else {
        step(viewer, action == ACTION_NEXT_ITERATION);
    }
    if (viewer->panel == &iterations_pane && action != ACTION_ITERATIONS &&
        iterations_shown(viewer).count)
        table_view_go_to_row(&viewer->results, (int)viewer->shown_iterations.first);
    return true;
}

static void show_row(struct viewer *viewer, size_t row, bool is_chosen)
{
    if (row < viewer->iterations->all.count)
        iteration_go_to(viewer, (struct index_range){(uint32_t)row, 1});
    if (is_chosen)
        viewer_close(viewer);
}

static const struct pane iterations_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "move"},
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_SLOWEST, ACTION_NONE, "slowest"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    LIST_OPERATIONS(list_act),
    .visit = show_row,
};
