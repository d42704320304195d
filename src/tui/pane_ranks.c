/* The heat map of ranks, and going from a collective to the rank that it waited for. */
#include "command/registry.h"
#include "heat.h"
#include "layout.h"
#include "links.h"
#include "state.h"

static const struct hint hints[] = {
    {ACTION_DETAILS, ACTION_NONE, "go there"}, {ACTION_PAN_LEFT, ACTION_PAN_RIGHT, "step"},
    {ACTION_UP, ACTION_DOWN, "rank"},          {ACTION_TREE_MODE, ACTION_NONE, "other figure"},
    {ACTION_SLOWEST, ACTION_NONE, "worst"},    HINTS_TO_CLOSE,
};

struct job_heat *heat_open(struct request *request, struct error *error)
{
    struct job_heat *heat = memory_zeroed(1, sizeof *heat);
    struct index_range steps;
    struct verdict verdict;
    struct buffer text = {0};
    bool opened = request_open_job(request, &heat->job, &steps, error);
    if (opened && (!heat->job.members.count || !steps.count))
        opened = error_usage(error, "there is no GPU work, and so no rank to show");
    if (!opened) {
        heat_free(heat);
        return NULL;
    }
    job_judge(&verdict, &heat->job, steps);
    job_add_verdict(&text, &heat->job, &verdict);
    heat_map_init(&heat->map, &heat->job, steps, text.at);
    heat->job.progress = NULL;
    verdict_free(&verdict);
    buffer_free(&text);
    return heat;
}

void heat_free(struct job_heat *heat)
{
    if (!heat)
        return;
    heat_map_free(&heat->map);
    job_free(&heat->job);
    free(heat);
}

bool heat_act(struct heat_map *map, enum action action, int page)
{
    enum { PAGE_OF_STEPS = 20 };
    static const int columns[ACTION_COUNT] = {[ACTION_PAN_LEFT] = -1,
                                              [ACTION_PAN_RIGHT] = 1,
                                              [ACTION_PREVIOUS_ITERATION] = -1,
                                              [ACTION_NEXT_ITERATION] = 1,
                                              [ACTION_PAGE_LEFT] = -PAGE_OF_STEPS,
                                              [ACTION_PAGE_RIGHT] = PAGE_OF_STEPS};
    int rows = viewer_rows_for(action, page);
    if (action == ACTION_TREE_MODE)
        map->heat = (map->heat + 1) % HEATS;
    else if (action == ACTION_SLOWEST)
        heat_map_go_to_worst(map);
    else if (rows || columns[action])
        heat_map_move(map, columns[action], rows);
    else
        return false;
    return true;
}

void heat_draw_alone(struct job_heat *heat, const struct canvas *canvas,
                     const struct keymap *keymap, const char *problem)
{
    int height = canvas->area.height;
    struct canvas part = canvas_part(canvas, (struct area){0, 1, canvas->area.width, height - 4});
    struct buffer clocks = {0};
    heat_map_draw(&heat->map, &part, true);
    job_describe_clocks(&clocks, &heat->job);
    canvas_print(canvas, canvas_print(canvas, 1, height - 3, LOOK_FAINT, "clocks: "), height - 3,
                 LOOK_FAINT, clocks.at);
    if (problem || heat->job.warnings.count)
        canvas_print(canvas, 1, height - 2, LOOK_WARNING,
                     problem ? problem : heat->job.warnings.at[0]);
    part = canvas_row(canvas, height - 1);
    chrome_draw_hints(&part, keymap, CONTEXT_LIST, hints);
    buffer_free(&clocks);
}

/* The pane's state is a pointer to the map, which is NULL until a task has made it. */
static struct job_heat *heat_of(const struct viewer *viewer)
{
    return *(struct job_heat **)pane_state(viewer, &ranks_pane);
}

static void release_state(void *state)
{
    heat_free(*(struct job_heat **)state);
}

static void go_to_cell(struct viewer *viewer)
{
    const struct heat_map *map = &heat_of(viewer)->map;
    const struct member *member = &map->job->members.at[map->row];
    const struct heat_cell *cell = heat_map_cell(map, map->column, map->row);
    struct event late = event_in(viewer->trace->profiles.at[member->file], cell->event);
    view_go_to_stretch(&viewer->view, member->file, member->gpu->index, cell->span, false);
    view_fit(&viewer->view, span_common(cell->span, viewer->view.viewport.bounds));
    if (late.profile && map->heat == HEAT_LATE)
        view_select_in_scope(&viewer->view, late);
}

/* False on the rank that was last, where the link leads to the launch as for any kernel. */
static bool go_to_last_rank(struct viewer *viewer)
{
    struct event kernel = viewer->view.cursor.event;
    struct collective_match match;
    if (!heat_of(viewer) || !kernel.profile ||
        !job_find_match(&heat_of(viewer)->job, kernel, &match) || match.is_eager)
        return false;
    const struct member *member = &heat_of(viewer)->job.members.at[match.last];
    struct event last = {viewer->trace->profiles.at[member->file], match.last_event};
    if (event_equals(last, kernel) || !view_select_in_scope(&viewer->view, last))
        return false;
    viewer_say(viewer, "rank %u arrived last, %s later; %s again goes to its launch", member->rank,
               duration_text(match.last_ns - event_span(kernel).start_ns).text,
               viewer_key_for(viewer, ACTION_FOLLOW_LINK).text);
    return true;
}

struct heat_task {
    struct task task;
    struct job_heat *heat;
};

static bool make_heat(void *context, struct error *error)
{
    struct heat_task *own = context;
    own->heat = heat_open(&own->task.request, error);
    return own->heat != NULL;
}

static void take_heat(struct viewer *viewer, struct heat_task *own)
{
    if (!heat_of(viewer)) {
        *(struct job_heat **)pane_state(viewer, &ranks_pane) = own->heat;
        own->heat = NULL;
    }
}

static void open_map(struct viewer *viewer)
{
    jumps_note(viewer);
    pane_open(viewer, &ranks_pane);
}

static void finish_map(struct viewer *viewer, void *own)
{
    take_heat(viewer, own);
    open_map(viewer);
}

static void finish_link(struct viewer *viewer, void *context)
{
    struct heat_task *own = context;
    own->task.has_failed = false; /* without a map, the link still leads to the launch */
    if (own->task.request.iterations == viewer->iterations)
        take_heat(viewer, own);
    if (!go_to_last_rank(viewer))
        timeline_act(viewer, ACTION_FOLLOW_LINK);
}

static void release(void *context)
{
    heat_free(((struct heat_task *)context)->heat);
}

static const struct task_kind map_kind = {TASK_ANSWER, sizeof(struct heat_task), make_heat,
                                          finish_map, .release = release};
static const struct task_kind link_kind = {TASK_CHANGE, sizeof(struct heat_task),
                                           make_heat,   finish_link,
                                           release,     .finishes_failure = true};

static void start(struct viewer *viewer, const struct task_kind *kind)
{
    task_start_or_warn(viewer, task_new(viewer, kind, &report_ranks_command, "match the ranks"));
}

bool ranks_follow_link(struct viewer *viewer)
{
    struct event kernel = viewer->view.cursor.event;
    if (!kernel.profile || !event_is_gpu_work(kernel) ||
        event_class_of(kernel)->activity != ACTIVITY_NCCL)
        return false;
    if (heat_of(viewer))
        return go_to_last_rank(viewer);
    start(viewer, &link_kind);
    return true;
}

static void open_or_make_map(struct viewer *viewer)
{
    if (heat_of(viewer))
        open_map(viewer);
    else if (!tasks_find_kind(&viewer->tasks, &map_kind))
        start(viewer, &map_kind);
}

static bool act(struct viewer *viewer, enum action action)
{
    if (action != ACTION_DETAILS)
        return heat_act(&heat_of(viewer)->map, action, viewer->layout.areas[SLOT_TREE].height - 4);
    go_to_cell(viewer);
    pane_close(viewer, &ranks_pane);
    return true;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    heat_map_draw(&heat_of(viewer)->map, canvas, focused);
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    if (pointer.kind == POINTER_PRESS)
        heat_map_point(&heat_of(viewer)->map, pointer.x, pointer.y);
}

static int height(struct viewer *viewer, int width)
{
    (void)width;
    return heat_map_height(&heat_of(viewer)->map);
}

const struct pane ranks_pane = {
    .place = PLACE_PANEL,
    .context = CONTEXT_LIST,
    .hints = hints,
    .state_size = sizeof(struct job_heat *),
    .keeps_state = true,
    .release = release_state,
    .open = open_or_make_map,
    .draw = draw,
    .height = height,
    .act = act,
    .point = point,
    .on[CHANGE_STEPS] = pane_discard,
};
