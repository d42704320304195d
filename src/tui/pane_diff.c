/* The diff, which takes the whole body: two timelines, and the table of changes. */
#include <unistd.h>

#include "command/diff.h"
#include "command/registry.h"
#include "command_line.h"
#include "iterations.h"
#include "timeline.h"
#include "view/pair.h"

enum { MOST_NAMES = 200, PART_TABLE = SIDES, PARTS };

struct compare {
    struct request sides[SIDES];
    struct diff diff;
    struct view_pair pair;
    struct table_view table;
    int focus; /* a side, or PART_TABLE */
    struct area areas[PARTS];
};

static void compare_free(struct compare *compare)
{
    if (!compare)
        return;
    pair_free(&compare->pair);
    table_view_free(&compare->table);
    comparison_free(&compare->diff.comparison);
    if (compare->sides[AFTER].workspace)
        cache_writer_finish(&compare->sides[AFTER].workspace->cache_writer, true);
    for (size_t side = 0; side < SIDES; side++)
        request_free(&compare->sides[side]);
    free(compare);
}

/* The pane's state is a pointer, since a task makes the comparison and it must not move. */
static struct compare *compare_of(const struct viewer *viewer)
{
    return *(struct compare **)pane_state(viewer, &diff_pane);
}

static void release_state(void *state)
{
    compare_free(*(struct compare **)state);
}

/* The side that has the keys; from the table, the one that has a selection. */
static enum side_name current_side(const struct compare *compare)
{
    const struct view *views = compare->pair.views;
    if (compare->focus != PART_TABLE)
        return (enum side_name)compare->focus;
    return !views[BEFORE].cursor.event.profile && views[AFTER].cursor.event.profile ? AFTER
                                                                                    : BEFORE;
}

/* How far a step's period is from its run's mean. Infinite for a step that does not count. */
static double distance(const struct compare *compare, enum side_name side, uint32_t index)
{
    const struct request *own = &compare->sides[side];
    return index < own->iterations->all.count &&
                   iteration_counts(own->iterations, index, &own->scope)
               ? fabs((double)own->iterations->all.at[index].period_ns -
                      compare->diff.comparison.differences.at[0].ns[side])
               : INFINITY;
}

/* Aligns the runs on the current step, or else on the one that is nearest both runs' means. */
static void align(struct compare *compare, uint32_t current)
{
    const struct comparison *comparison = &compare->diff.comparison;
    int64_t shift = diff_step_shift(&compare->diff);
    int64_t first = MAX(-shift, 0);
    int64_t end = MIN((int64_t)compare->sides[BEFORE].iterations->all.count,
                      (int64_t)compare->sides[AFTER].iterations->all.count - shift);
    bool stays = current >= first && current < end;
    int64_t chosen = stays ? current : first;
    double least = INFINITY;
    for (int64_t i = first; !stays && comparison->has_steps && i < end; i++) {
        double off = distance(compare, BEFORE, (uint32_t)i) +
                     distance(compare, AFTER, (uint32_t)(i + shift));
        chosen = off < least ? i : chosen;
        least = fmin(off, least);
    }
    if (first < end)
        pair_align(&compare->pair,
                   (const uint32_t[]){(uint32_t)chosen, (uint32_t)(chosen + shift)});
}

static void fill_table(struct compare *compare, const struct viewer *viewer)
{
    struct result result = RESULT_EMPTY;
    struct buffer summary = {0};
    struct buffer metric = {0};
    diff_add_summary(&summary, &compare->diff);
    diff_add_metric(&metric, &compare->diff, rounds_current(&viewer->rounds));
    result_note(&result, "%s", summary.at);
    if (metric.count)
        result_note(&result, "%s", metric.at);
    vec_each (caution, &compare->diff.comparison.cautions)
        result_note(&result, "%s", *caution);
    diff_add_rows(&result, &compare->diff,
                  request_find(&compare->sides[BEFORE], "all") ? 0 : MOST_NAMES);
    table_view_set(&compare->table, &result, summary.at);
    buffer_free(&summary);
    buffer_free(&metric);
}

/* Stores the diff. One of the same run, which may have had flags, stays unless `replaces`. */
static void record(struct viewer *viewer, bool replaces)
{
    const struct round *current = rounds_current(&viewer->rounds);
    const json_t *kept = current ? current->stages[STAGE_DIFF] : NULL;
    struct error error;
    if ((replaces || strcmp(document_get_text(kept, "after_id", ""),
                            compare_of(viewer)->sides[AFTER].session->id) != 0) &&
        !diff_record(&viewer->rounds, &compare_of(viewer)->diff, &error)) {
        error_set_context(&error, "the diff is not kept");
        viewer_fail(viewer, &error);
    }
}

/* The sides are the requests that run. The task's own only holds the paths of the run after. */
struct compare_task {
    struct task task;
    struct compare *compare;
    bool has_words;
};

static bool work(void *context, struct error *error)
{
    struct compare_task *own = context;
    struct request *sides = own->compare->sides;
    return request_open(&sides[BEFORE], error) &&
           request_open_alike(&sides[AFTER], &sides[BEFORE], &own->task.request.paths, error) &&
           diff_make(&own->compare->diff, &sides[BEFORE], &sides[AFTER], error);
}

static void finish(struct viewer *viewer, void *context)
{
    struct compare_task *own = context;
    struct compare *compare = own->compare;
    struct request *sides = compare->sides;
    /* The diff outlasts the task, and so must not point to the task's session or progress. */
    own->compare = NULL;
    sides[BEFORE].session = viewer->request->session;
    sides[BEFORE].load.progress = sides[AFTER].load.progress = NULL;
    pair_init(
        &compare->pair,
        (const struct selection *const[]){&sides[BEFORE].selection, &sides[AFTER].selection},
        (const struct iterations *const[]){sides[BEFORE].iterations, sides[AFTER].iterations});
    for (size_t side = 0; side < SIDES; side++)
        memcpy(compare->pair.views[side].lanes.hidden, viewer->view.lanes.hidden,
               sizeof viewer->view.lanes.hidden);
    align(compare, iteration_current(viewer));
    fill_table(compare, viewer);
    compare->focus = PART_TABLE;
    pane_close(viewer, pane_at(viewer, PLACE_PAGES));
    pane_close(viewer, &diff_pane);
    pane_open(viewer, &diff_pane);
    *(struct compare **)pane_state(viewer, &diff_pane) = compare;
    record(viewer, own->has_words);
}

static void release(void *context)
{
    compare_free(((struct compare_task *)context)->compare);
}

static const struct task_kind compare_kind = {TASK_ANSWER, sizeof(struct compare_task), work,
                                              finish, .release = release};

bool compare_open(struct viewer *viewer, struct invocation invocation, struct error *error)
{
    if (viewer->request->workspace->is_reports_only)
        return error_usage(error, "there is no timeline here to compare");
    viewer_poll(viewer);
    struct compare_task *own = task_new(viewer, &compare_kind, &diff_command, diff_command.name);
    own->compare = memory_zeroed(1, sizeof *own->compare);
    own->has_words = invocation.count > 0;
    struct request *before = &own->compare->sides[BEFORE];
    vec_text *after = &own->task.request.paths;
    request_init(before, &diff_command, own->task.request.workspace);
    before->load = own->task.request.load;
    invocation.scope = &viewer->scope;
    bool is_ready = invocation_parse(before, invocation, error);
    vec_each (word, &before->paths)
        is_ready = is_ready && tuning_add_path(after, *word, error);
    if (is_ready && (after->count || tuning_find_after(&viewer->rounds, after, error)))
        return task_start(viewer, &own->task, error);
    task_free(&own->task);
    return false;
}

static bool accept_after(struct viewer *viewer, const char *text, struct error *error)
{
    vec_text words = {0};
    char *path = text_trimmed(text);
    const char *home = getenv("HOME");
    if (home && text_starts_with(path, "~/"))
        vec_push(&words, memory_format("%s%s", home, path + 1));
    else if (access(path, F_OK) == 0)
        vec_push(&words, memory_text(path));
    bool opened =
        words.count || text_split(path, &words) || error_usage(error, "a quote is not closed");
    if (opened && words.count)
        opened = compare_open(
            viewer, (struct invocation){.count = words.count, .words = WORDS_OF(&words)}, error);
    vec_text_free(&words);
    free(path);
    return opened;
}

static const struct question after_question = {
    .label = "compare with: ",
    .hint = "the profile of the run after, or baseline:NAME",
    .accept = accept_after,
};

static void open_or_ask(struct viewer *viewer)
{
    struct error error;
    if (compare_open(viewer, (struct invocation){0}, &error))
        return;
    prompt_open(viewer, &after_question, "");
    if (error.kind != ERROR_USAGE)
        viewer_fail(viewer, &error);
}

static void lay_out(struct compare *compare, struct area body, bool is_alone)
{
    int table = body.height < 12
                    ? body.height / 3
                    : MIN(body.height * 2 / 5, (int)compare->table.result.row_count + 2);
    int each = (body.height - table) / 2;
    compare->areas[BEFORE] = (struct area){0, 0, body.width, each};
    compare->areas[AFTER] = (struct area){0, each, body.width, each};
    compare->areas[PART_TABLE] = (struct area){0, 2 * each, body.width, body.height - 2 * each};
    if (is_alone && compare->focus == PART_TABLE) {
        compare->areas[BEFORE].height = compare->areas[AFTER].height = 0;
        compare->areas[PART_TABLE] = (struct area){0, 0, body.width, body.height};
    } else if (is_alone) {
        compare->areas[BEFORE].height = compare->areas[AFTER].y = body.height / 2;
        compare->areas[AFTER].height = body.height - body.height / 2;
        compare->areas[PART_TABLE].height = 0;
    }
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct compare *compare = compare_of(viewer);
    lay_out(compare, canvas->area, viewer->layout.is_maximised);
    for (int part = 0; part < PARTS; part++) {
        struct canvas own = canvas_part(canvas, compare->areas[part]);
        if (own.area.height > 0 && part == PART_TABLE)
            table_view_draw(&compare->table, &own, focused && compare->focus == part);
        else if (own.area.height > 0)
            pair_draw(&compare->pair, (enum side_name)part, &own,
                      focused && compare->focus == part);
    }
}

/* The place of a row holds the index of its difference, and so survives sorting. */
static void show_row(struct compare *compare)
{
    int row = table_view_row(&compare->table);
    if (row >= 0)
        pair_select_like(&compare->pair, compare->diff.comparison.differences
                                             .at[compare->table.result.places.at[row].event]
                                             .example);
}

static bool act_on_table(struct compare *compare, enum action action)
{
    int rows = viewer_rows_for(action, compare->areas[PART_TABLE].height - 3);
    if (action == ACTION_DETAILS)
        show_row(compare);
    else if (rows && compare->focus == PART_TABLE)
        table_view_step(&compare->table, rows);
    else
        return list_sort(&compare->table, action);
    return true;
}

static bool act(struct viewer *viewer, enum action action)
{
    struct compare *compare = compare_of(viewer);
    enum side_name side = current_side(compare);
    if (action == ACTION_SWITCH_PANE) {
        compare->focus = (compare->focus + 1) % PARTS;
    } else if (action == ACTION_MAXIMISE) {
        layout_maximise(viewer, action);
    } else if (action == ACTION_NEXT_ITERATION || action == ACTION_PREVIOUS_ITERATION) {
        if (!pair_step(&compare->pair, action == ACTION_NEXT_ITERATION))
            viewer_warn(viewer, "there is no such iteration in both runs");
    } else if (!act_on_table(compare, action)) {
        if (!timeline_act_on(viewer, &compare->pair.views[side], action))
            return false;
        pair_follow(&compare->pair, side);
    }
    return true;
}

static void point(struct viewer *viewer, struct pointer pointer)
{
    struct compare *compare = compare_of(viewer);
    if (pointer.kind != POINTER_PRESS)
        return;
    for (int part = 0; part < PARTS; part++)
        if (area_holds(compare->areas[part], pointer.x, pointer.y))
            compare->focus = part;
    int y = pointer.y - compare->areas[compare->focus].y;
    if (compare->focus == PART_TABLE) {
        table_view_point(&compare->table, y);
        return;
    }
    struct view *view = &compare->pair.views[compare->focus];
    if (pointer.x >= view->gutter)
        view_go_to_time(view, viewport_column(&view->viewport, pointer.x - view->gutter).start_ns);
    if (y >= PAIR_HEAD_ROWS)
        view_go_to_row(view, view->top + y - PAIR_HEAD_ROWS);
    view_pick(view);
    pair_follow(&compare->pair, (enum side_name)compare->focus);
}

static void refuse(struct viewer *viewer)
{
    viewer_warn(viewer, "that is not for the diff; %s closes it",
                viewer_key_for(viewer, ACTION_QUIT).text);
}

static const struct view *current_view(const struct viewer *viewer)
{
    const struct compare *compare = compare_of(viewer);
    return &compare->pair.views[current_side(compare)];
}

const struct pane diff_pane = {
    .place = PLACE_BODY,
    .shortens_foot = true,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_ZOOM_IN, ACTION_ZOOM_OUT, "zoom"},
            {ACTION_DETAILS, ACTION_NONE, "show row"},
            {ACTION_ACCEPT_CHANGE, ACTION_NONE, "accept"},
            {ACTION_REJECT_CHANGE, ACTION_NONE, "reject"},
            {ACTION_SWITCH_PANE, ACTION_NONE, "pane"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_SORT, ACTION_REVERSE, "sort"},
            HINTS_TO_CLOSE,
        },
    .state_size = sizeof(struct compare *),
    .release = release_state,
    .open = open_or_ask,
    .draw = draw,
    .act = act,
    .point = point,
    .on[CHANGE_STEPS] = pane_close,
    .admits = OVER_DIFF,
    .refuse = refuse,
    .view = current_view,
};
