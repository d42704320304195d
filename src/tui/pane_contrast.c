/* One step above another of the same run, with what makes the difference ranked below. */
#include "command/registry.h"
#include "iterations.h"
#include "pair_pane.h"

struct contrast_state {
    struct pair_pane shown;
    struct step_contrast contrast;
    struct counted *selection; /* that the contrast and the alignment point into */
    bool keeps_lower;          /* the user chose it, so it does not follow the upper step's kind */
};

struct contrast_task {
    struct task task;
    struct counted *selection;
    struct counted *steps;
    uint32_t indexes[SIDES];
    bool keeps_lower;
    json_t *stored; /* the view to restore, or NULL */
    struct step_contrast contrast;
    struct step_alignment alignment;
};

static struct contrast_state *state_of(const struct viewer *viewer)
{
    return pane_state(viewer, &contrast_pane);
}

static void release_state(void *state)
{
    struct contrast_state *own = state;
    pair_pane_free(&own->shown);
    step_contrast_free(&own->contrast);
    counted_drop(own->selection);
}

static int64_t delta_of(const struct step_part *part)
{
    return part->ns[BEFORE] - part->ns[AFTER];
}

/* The place of a row holds the index of its part, and so survives sorting. */
static void fill_table(struct contrast_state *own, const struct viewer *viewer)
{
    enum { MOST_ROWS = 200 };
    static const struct column columns[] = {
        {"name", "what", VALUE_TEXT, false},
        {"ns", "upper", VALUE_DURATION, false},
        {"against_ns", "lower", VALUE_DURATION, false},
        {"delta_ns", "difference", VALUE_DELTA, false},
    };
    static const char *const forms[] = {
        [PART_KERNEL] = "", [PART_COPY] = "", [PART_RANGE] = "idle in ", [PART_WAIT] = "idle: "};
    const struct step_contrast *contrast = &own->contrast;
    struct result result = RESULT_EMPTY;
    struct buffer name = {0};
    result_set_columns(&result, columns, LENGTH(columns));
    for (uint32_t i = 0; i < MIN(contrast->parts.count, (size_t)MOST_ROWS); i++) {
        const struct step_part *part = &contrast->parts.at[i];
        buffer_cut(&name, 0);
        buffer_format(&name, "%s%s", contrast->on.subset ? forms[part->kind] : "", part->name);
        const struct value row[LENGTH(columns)] = {
            value_of_text(name.at), value_of(part->ns[BEFORE]), value_of(part->ns[AFTER]),
            value_of(delta_of(part))};
        result_add_row(&result, row, &(struct place){0, i, SPAN_NONE, NONE});
    }
    if (contrast->parts.count > MOST_ROWS)
        result_note(&result, "%s with less difference left out; report step has all",
                    number_of((int64_t)contrast->parts.count - MOST_ROWS, "row").text);
    struct short_text where = {"the host"};
    if (contrast->on.subset)
        where = trace_gpu_name(viewer->trace, contrast->on.subset->profile, contrast->on.gpu);
    buffer_cut(&name, 0);
    buffer_format(&name, "what differs on %s", where.text);
    table_view_set(&own->shown.table, &result, name.at);
    table_view_meter(&own->shown.table, "delta_ns");
    buffer_cut(&own->shown.sentence, 0);
    step_contrast_describe(&own->shown.sentence, contrast, viewer->trace);
    buffer_free(&name);
}

/* The index of the part in the table's current row, or NONE. */
static uint32_t current_part(const struct contrast_state *own)
{
    int row = table_view_row(&own->shown.table);
    return row < 0 ? NONE : own->shown.table.result.places.at[row].event;
}

/* A row is shown on the side that spends more time on it. */
static void show_row(struct viewer *viewer, bool is_chosen)
{
    struct contrast_state *own = state_of(viewer);
    struct view_pair *pair = &own->shown.pair;
    (void)is_chosen;
    if (current_part(own) == NONE)
        return;
    const struct step_part *part = &own->contrast.parts.at[current_part(own)];
    enum side_name side = delta_of(part) < 0 ? AFTER : BEFORE;
    struct part_instance longest = part->longest[side];
    struct event work = NO_EVENT;
    if (part->kind == PART_KERNEL || part->kind == PART_COPY)
        work = step_alignment_most_changed(&pair->alignment, side, longest.event);
    if (work.profile)
        pair_show(pair, side, work, event_span(work).start_ns);
    else if (longest.event.profile)
        pair_show(pair, side, longest.event,
                  MAX(longest.start_ns, event_span(longest.event).start_ns));
    else
        pair_show(pair, side, NO_EVENT, longest.start_ns);
}

static json_t *store(const struct viewer *viewer)
{
    json_t *stored = pair_pane_store(viewer);
    json_object_set_new(stored, "keeps_lower", json_boolean(state_of(viewer)->keeps_lower));
    return stored;
}

static bool work(void *context, struct error *error)
{
    struct contrast_task *own = context;
    const struct selection *selection = own->selection->value;
    const struct iterations *iterations = own->steps->value;
    const struct run_step steps[SIDES] = {{selection, iterations, own->indexes[BEFORE]},
                                          {selection, iterations, own->indexes[AFTER]}};
    (void)error;
    step_contrast_make(&own->contrast, selection, iterations, own->indexes[BEFORE],
                       own->indexes[AFTER]);
    step_alignment_make(&own->alignment, steps, step_contrast_gpu(steps));
    return true;
}

static void set_steps(struct viewer *viewer, const uint32_t steps[SIDES]);

static const struct pair_subject subject = {show_row, set_steps};

/* The timeline under the pane goes to the upper step, so that closing and bookmarks lead there. */
static void finish(struct viewer *viewer, void *context)
{
    struct contrast_task *task = context;
    struct contrast_state *own = state_of(viewer);
    if (task->steps->value != viewer->iterations) {
        viewer_warn(viewer, "cancelled, as the marker has changed the steps: %s", task->task.title);
        return;
    }
    if (!pane_is_open(viewer, &contrast_pane))
        pair_pane_open(viewer, &contrast_pane, &subject,
                       (const struct selection *const[]){&viewer->selection, &viewer->selection});
    step_contrast_free(&own->contrast);
    own->contrast = task->contrast;
    task->contrast = (struct step_contrast){0};
    pair_take(&own->shown.pair, &task->alignment);
    counted_drop(own->selection);
    own->selection = counted_hold(task->selection);
    own->keeps_lower = task->keeps_lower;
    fill_table(own, viewer);
    if (task->stored) {
        pair_pane_restore(viewer, task->stored);
        return;
    }
    show_row(viewer, false);
    if (iteration_current(viewer) != task->indexes[BEFORE])
        iteration_go_to(viewer, (struct index_range){task->indexes[BEFORE], 1});
}

static void release(void *context)
{
    struct contrast_task *own = context;
    step_contrast_free(&own->contrast);
    step_alignment_free(&own->alignment);
    counted_drop(own->selection);
    counted_drop(own->steps);
    json_decref(own->stored);
}

static const struct task_kind contrast_kind = {TASK_CHANGE, sizeof(struct contrast_task), work,
                                               finish, .release = release};

static void start(struct viewer *viewer, const uint32_t steps[SIDES], bool keeps_lower,
                  const json_t *stored)
{
    struct contrast_task *own =
        task_new(viewer, &contrast_kind, &report_step_command, "align the steps");
    own->selection = counted_hold(viewer->rows.selection);
    own->steps = counted_hold(viewer->request->steps);
    memcpy(own->indexes, steps, sizeof own->indexes);
    own->keeps_lower = keeps_lower;
    own->stored = json_deep_copy(stored);
    task_start_or_warn(viewer, &own->task);
}

/* Where no other step is steady, a neighbour serves. There are at least two steps. */
static uint32_t partner_of(const struct iterations *iterations, uint32_t index)
{
    uint32_t partner = step_contrast_partner(iterations, index);
    if (partner != NONE)
        return partner;
    return index + 1 < iterations->all.count ? index + 1 : index - 1;
}

static void set_steps(struct viewer *viewer, const uint32_t steps[SIDES])
{
    const struct contrast_state *own = state_of(viewer);
    bool keeps_lower = own->keeps_lower || own->shown.focus == AFTER;
    uint32_t lower = keeps_lower ? steps[AFTER] : partner_of(viewer->iterations, steps[BEFORE]);
    start(viewer, (const uint32_t[]){steps[BEFORE], lower}, keeps_lower, NULL);
}

static void open_contrast(struct viewer *viewer)
{
    const struct iterations *iterations = viewer->iterations;
    struct buffer why = {0};
    if (iterations->all.count == 1)
        buffer_add(&why, "there is only one step; capture more of them, or name a shorter range "
                         "with :marker");
    else if (!iterations->all.count)
        iterations_describe(&why, iterations);
    if (why.count) {
        viewer_warn(viewer, "%s", why.at);
        buffer_free(&why);
        return;
    }
    uint32_t index = iteration_current(viewer);
    if (index == NONE)
        index = iterations->by_slowness.count ? iterations->by_slowness.at[0] : 0;
    start(viewer, (const uint32_t[]){index, partner_of(iterations, index)}, false, NULL);
}

static void restore(struct viewer *viewer, const json_t *stored)
{
    uint32_t steps[SIDES];
    pane_close(viewer, &contrast_pane);
    if (!json_is_object(stored))
        return;
    for (enum side_name side = BEFORE; side < SIDES; side++) {
        if ((steps[side] = pair_pane_stored_step(stored, side, viewer->iterations)) == NONE) {
            viewer_warn(viewer, "the two steps that were compared are not steps under this marker");
            return;
        }
    }
    start(viewer, steps, json_is_true(json_object_get(stored, "keeps_lower")), stored);
}

/* Closes the pane, with the timeline at the cursor of the side that has the keys. */
static void go_to_timeline(struct viewer *viewer)
{
    const struct pair_pane *shown = &state_of(viewer)->shown;
    const struct view *from = pair_pane_view(viewer);
    struct gpu_scope on = shown->pair.alignment.sides[pair_pane_side(shown)].on;
    struct view *view = &viewer->view;
    int64_t time_ns = from->cursor.time_ns;
    view_show(view, from->viewport.window);
    view->cursor.event = NO_EVENT;
    if (from->cursor.event.profile)
        view_select_in_scope(view, from->cursor.event);
    else if (on.subset)
        view_go_to_stretch(view, on.subset->profile->file_index, on.gpu,
                           (struct span){time_ns, time_ns}, false);
    view_go_to_time(view, time_ns);
    pane_close(viewer, &contrast_pane);
}

static bool act(struct viewer *viewer, enum action action)
{
    switch (action) {
    case ACTION_DETAILS:
        go_to_timeline(viewer);
        return true;
    case ACTION_WHY_IDLE:
        go_to_timeline(viewer);
        viewer_act(viewer, action);
        return true;
    case ACTION_COMMAND:
    case ACTION_BOOKMARKS:
        /* What these two show would lie under this pane. */
        pane_close(viewer, &contrast_pane);
        viewer_act(viewer, action);
        return true;
    default:
        return pair_pane_act(viewer, action);
    }
}

static void refuse(struct viewer *viewer)
{
    viewer_warn(viewer, "that is not for two steps; %s goes back to the timeline",
                viewer_key_for(viewer, ACTION_QUIT).text);
}

static void add_bookmark_name(struct buffer *out, const struct viewer *viewer)
{
    const uint32_t *steps = state_of(viewer)->contrast.steps;
    iteration_add_title(out, viewer->iterations, steps[BEFORE]);
    buffer_add(out, " against ");
    iteration_add_title(out, viewer->iterations, steps[AFTER]);
}

static const char *name_to_copy(const struct viewer *viewer)
{
    const struct contrast_state *own = state_of(viewer);
    struct event event = pair_pane_view(viewer)->cursor.event;
    if (event.profile)
        return profile_string(event.profile, event_class_of(event)->full_name);
    return own->shown.sentence.at;
}

const struct pane contrast_pane = {
    PAIR_PANE,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "row"},
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_SWITCH_PANE, ACTION_NONE, "pane"},
            {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
            {ACTION_DETAILS, ACTION_NONE, "go there"},
            {ACTION_BOOKMARK, ACTION_NONE, "bookmark"},
            {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
            {ACTION_FIT_SELECTION, ACTION_NONE, "fit"},
            {ACTION_ITERATIONS, ACTION_NONE, "choose a step"},
            {ACTION_SLOWEST, ACTION_NONE, "slowest"},
            {ACTION_WHY_IDLE, ACTION_NONE, "why idle"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .help_title = "Two steps",
    .state_size = sizeof(struct contrast_state),
    .release = release_state,
    .open = open_contrast,
    .act = act,
    .on[CHANGE_STEPS] = pane_close,
    .admits = OVER_CONTRAST,
    .refuse = refuse,
    .add_bookmark_name = add_bookmark_name,
    .name_to_copy = name_to_copy,
    .stored_as = "contrast",
    .store = store,
    .restore = restore,
};
