#include "pair_pane.h"

#include "panel.h"
#include "request/bookmark.h"
#include "timeline.h"
#include "trace/stored.h"

static const char *const part_keys[PAIR_PARTS] = {"upper", "lower", "table"};

static struct pair_pane *shown_in(const struct viewer *viewer)
{
    return pane_state(viewer, pane_at(viewer, PLACE_BODY));
}

void pair_pane_open(struct viewer *viewer, const struct pane *pane,
                    const struct pair_subject *subject,
                    const struct selection *const selections[SIDES])
{
    pane_close(viewer, pane_at(viewer, PLACE_PAGES));
    pane_close(viewer, pane);
    pane_open(viewer, pane);
    struct pair_pane *shown = shown_in(viewer);
    shown->subject = subject;
    shown->focus = PAIR_TABLE;
    pair_init(&shown->pair, selections, &viewer->view);
}

void pair_pane_free(struct pair_pane *shown)
{
    pair_free(&shown->pair);
    buffer_free(&shown->sentence);
    table_view_free(&shown->table);
}

enum side_name pair_pane_side(const struct pair_pane *shown)
{
    return shown->focus == PAIR_TABLE ? shown->pair.leader : (enum side_name)shown->focus;
}

const struct view *pair_pane_view(const struct viewer *viewer)
{
    const struct pair_pane *shown = shown_in(viewer);
    return &shown->pair.views[pair_pane_side(shown)];
}

void pair_pane_init_caption(const struct viewer *viewer, struct caption *caption)
{
    const struct pair_pane *shown = shown_in(viewer);
    pair_init_caption(caption, &shown->pair, pair_pane_side(shown));
}

/* Steps are stored by their time, as a marker changes their numbers. */
json_t *pair_pane_store(const struct viewer *viewer)
{
    const struct pair_pane *shown = shown_in(viewer);
    int row = table_view_row(&shown->table);
    json_t *stored = json_pack(
        "{sssssI}", "focus", part_keys[shown->focus], "leader", part_keys[shown->pair.leader],
        "row", (json_int_t)(row < 0 ? 0 : shown->table.result.places.at[row].event));
    for (enum side_name side = BEFORE; side < SIDES; side++) {
        json_t *object = document_member(stored, part_keys[side]);
        struct run_step step = pair_step(&shown->pair, side);
        struct index_range run = {step.index, 1};
        if (step.index != NONE)
            store_span(object, bookmark_of_iterations(step.iterations, run).span);
        view_store(&shown->pair.views[side], object);
    }
    return stored;
}

uint32_t pair_pane_stored_step(const json_t *stored, enum side_name side,
                               const struct iterations *iterations)
{
    struct bookmark step = {.kind = BOOKMARK_ITERATION, .span = SPAN_NONE};
    if (!restore_span(json_object_get(stored, part_keys[side]), &step.span))
        return NONE;
    struct index_range run = bookmark_find_iterations(&step, iterations);
    return run.count == 1 ? run.first : NONE;
}

static int stored_part(const json_t *stored, const char *key, int otherwise)
{
    for (int part = 0; part < otherwise; part++)
        if (text_same(document_get_text(stored, key, ""), part_keys[part]))
            return part;
    return otherwise;
}

void pair_pane_restore(struct viewer *viewer, const json_t *stored)
{
    struct pair_pane *shown = shown_in(viewer);
    enum side_name leader = (enum side_name)stored_part(stored, "leader", AFTER);
    int64_t row = 0;
    document_get_integer(stored, "row", &row);
    shown->focus = stored_part(stored, "focus", PAIR_TABLE);
    vec_each (place, &shown->table.result.places)
        if (place->event == row)
            table_view_go_to_row(&shown->table, (int)(place - shown->table.result.places.at));
    shown->subject->show_row(viewer, false);
    pair_restore(&shown->pair, leader,
                 (const json_t *const[]){json_object_get(stored, part_keys[BEFORE]),
                                         json_object_get(stored, part_keys[AFTER])});
}

static int sentence_height(const struct pair_pane *shown, int width, bool ascii)
{
    int lines = 0;
    for (const char *rest = buffer_text(&shown->sentence); *rest; lines++)
        rest += text_wrapping(rest, MAX(width, 1), ascii);
    return lines;
}

/* The height does not go by the number of rows, or the timelines would jump from step to step. */
static int lower_height(const struct pair_pane *shown, int height, bool is_alone)
{
    enum { LOWEST_FULL = 12, MOST_ROWS = 14 };
    if (is_alone)
        return shown->focus == PAIR_TABLE ? height : 0;
    if (height < LOWEST_FULL)
        return height / 3;
    int rest = height - MIN(height * 2 / 5 + 1, MOST_ROWS);
    return height - rest - rest % 2; /* both sides get equally many lanes */
}

/* The sentence goes between the table's title and its rows. */
static void draw_table(struct pair_pane *shown, const struct canvas *canvas, bool focused)
{
    enum { MARGIN = 2, FEWEST_TABLE_ROWS = 3 };
    int width = canvas->area.width;
    int lines = sentence_height(shown, width - MARGIN - 1, canvas->theme->ascii);
    lines = CLAMP(lines, 0, canvas->area.height - FEWEST_TABLE_ROWS);
    shown->table_y = shown->pair_height + lines;
    shown->table_height = canvas->area.height - lines;
    struct canvas part = canvas_part(canvas, (struct area){0, lines, width, shown->table_height});
    table_view_draw(&shown->table, &part, focused);
    if (!lines)
        return;
    canvas_fill(canvas, 0, lines, width, (struct style){0}, " ");
    canvas_title(canvas, shown->table.title, focused);
    part = canvas_part(canvas, (struct area){0, 1, width, lines});
    canvas_wrap(&part, MARGIN, 0, MAX(width - MARGIN - 1, 1), LOOK_STRONG, shown->sentence.at);
}

void pair_pane_draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct pair_pane *shown = shown_in(viewer);
    int width = canvas->area.width;
    int lower = lower_height(shown, canvas->area.height, viewer->layout.is_maximised);
    shown->pair_height = canvas->area.height - lower;
    struct canvas part = canvas_part(canvas, (struct area){0, 0, width, shown->pair_height});
    if (shown->pair_height > 0)
        pair_draw(&shown->pair, &part, shown->focus, focused);
    part = canvas_part(canvas, (struct area){0, shown->pair_height, width, lower});
    if (lower > 0)
        draw_table(shown, &part, focused && shown->focus == PAIR_TABLE);
}

void pair_pane_point(struct viewer *viewer, struct pointer pointer)
{
    struct pair_pane *shown = shown_in(viewer);
    if (pointer.kind != POINTER_PRESS || pointer.y < 0)
        return;
    if (pointer.y < shown->pair_height) {
        shown->focus =
            (int)pair_point(&shown->pair, shown->pair_height, shown->focus, pointer.x, pointer.y);
        return;
    }
    shown->focus = PAIR_TABLE;
    table_view_point(&shown->table, pointer.y - shown->table_y);
    shown->subject->show_row(viewer, false);
}

/* The side whose step the keys change. */
static enum side_name stepping_side(const struct pair_pane *shown)
{
    return shown->focus == AFTER ? AFTER : BEFORE;
}

static void set_step(struct viewer *viewer, uint32_t index)
{
    const struct pair_pane *shown = shown_in(viewer);
    uint32_t steps[SIDES] = {pair_step(&shown->pair, BEFORE).index,
                             pair_step(&shown->pair, AFTER).index};
    steps[stepping_side(shown)] = index;
    shown->subject->set_steps(viewer, steps);
}

static bool accept_step(struct viewer *viewer, const char *text, struct error *error)
{
    const struct pane *pane = pane_at(viewer, PLACE_BODY);
    struct index_range picked = {0};
    /* A change of marker may have closed the pane under the prompt. */
    if (!pane || pane->draw != pair_pane_draw || !*text_skip_spaces(text))
        return true;
    const struct pair_pane *shown = shown_in(viewer);
    if (!iterations_pick(pair_step(&shown->pair, stepping_side(shown)).iterations, text, &picked,
                         error))
        return false;
    if (picked.count != 1)
        return error_usage(error, "a side shows one step, and '%s' is %u", text, picked.count);
    set_step(viewer, picked.first);
    return true;
}

#define STEP_HINT "a number or a name, slowest, or typical"

static const struct question step_questions[SIDES] = {
    {.label = "upper step: ", .hint = STEP_HINT, .accept = accept_step},
    {.label = "lower step: ", .hint = STEP_HINT, .accept = accept_step},
};

/* The slowest steady step; or after a steady one that is slower than typical, the next slowest. */
static uint32_t next_slowest(struct run_step step)
{
    const vec_u32 *order = &step.iterations->by_slowness;
    for (size_t i = 0; i + 1 < order->count / 2; i++)
        if (order->at[i] == step.index)
            return order->at[i + 1];
    return order->count ? order->at[0] : NONE;
}

static void change_step(struct viewer *viewer, enum action action)
{
    const struct pair_pane *shown = shown_in(viewer);
    enum side_name side = stepping_side(shown);
    struct run_step step = pair_step(&shown->pair, side);
    bool forward = action == ACTION_NEXT_ITERATION;
    uint32_t index = action == ACTION_SLOWEST ? next_slowest(step)
                                              : pair_step_beside(&shown->pair, side, forward);
    if (step.index == NONE)
        viewer_warn(viewer, "the runs are shown whole, as they do not both have steps");
    else if (action == ACTION_ITERATIONS)
        prompt_open(viewer, &step_questions[side], "");
    else if (index != NONE)
        set_step(viewer, index);
    else if (action == ACTION_SLOWEST)
        viewer_warn(viewer, "no step is steady, so none is the slowest");
    else
        viewer_warn(viewer, "there is no %s step", forward ? "later" : "earlier");
}

static bool act_on_table(struct viewer *viewer, enum action action)
{
    struct pair_pane *shown = shown_in(viewer);
    int rows = viewer_rows_for(action, shown->table_height - 3);
    if (rows && shown->focus == PAIR_TABLE)
        table_view_step(&shown->table, rows);
    else if (action != ACTION_DETAILS && !list_sort(&shown->table, action))
        return false;
    shown->subject->show_row(viewer, action == ACTION_DETAILS);
    return true;
}

static bool act_on_side(struct viewer *viewer, enum action action)
{
    struct pair_pane *shown = shown_in(viewer);
    enum side_name side = pair_pane_side(shown);
    struct cursor before = shown->pair.views[side].cursor;
    if (!timeline_act_on(viewer, &shown->pair.views[side], action))
        return false;
    pair_follow(&shown->pair, side, &before);
    return true;
}

bool pair_pane_act(struct viewer *viewer, enum action action)
{
    struct pair_pane *shown = shown_in(viewer);
    switch (action) {
    case ACTION_SWITCH_PANE:
        shown->focus = (shown->focus + 1) % PAIR_PARTS;
        return true;
    case ACTION_MAXIMISE:
        layout_maximise(viewer, action);
        return true;
    case ACTION_FULL_NAMES:
        for (size_t side = 0; side < SIDES; side++)
            shown->pair.views[side].full_names = !shown->pair.views[side].full_names;
        return true;
    case ACTION_NEXT_ITERATION:
    case ACTION_PREVIOUS_ITERATION:
    case ACTION_SLOWEST:
    case ACTION_ITERATIONS:
        change_step(viewer, action);
        return true;
    default:
        return act_on_table(viewer, action) || act_on_side(viewer, action);
    }
}
