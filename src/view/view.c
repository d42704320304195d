/* The window and the rows. What the cursor selects is in cursor.c. */
#include "view/view.h"

static uint32_t first_lane(const struct lanes *lanes)
{
    uint32_t head = 0;
    while (head < lanes->all.count && !lanes_is_in_scope(lanes, head))
        head = lanes->all.at[head].end;
    if (head == lanes->all.count)
        return NONE;
    return lanes->all.at[head].kind == LANE_GPU ? lanes_main_stream(lanes, head) : head + 1;
}

static void go_to_lane(struct view *view, uint32_t lane)
{
    bool is_stack = lane != NONE && lane_is_stack(&view->lanes.all.at[lane]);
    view->cursor.spot = (struct spot){lane, is_stack ? 0 : NONE};
    view->cursor.event = NO_EVENT;
}

/* A span that holds its last nanosecond too, and is never empty. */
static struct span closed(struct span span)
{
    return span_exists(span) ? (struct span){span.start_ns, span.end_ns + 1} : (struct span){0, 1};
}

void view_init(struct view *view, const struct selection *selection,
               const struct iterations *iterations)
{
    *view = (struct view){
        .selection = selection,
        .viewport = {.bounds = closed(selection->trace->extent), .columns = 1},
    };
    lanes_init(&view->lanes, selection, iterations);
    go_to_lane(view, first_lane(&view->lanes));
    view->cursor.time_ns = view->viewport.bounds.start_ns;
    if (view->cursor.spot.lane != NONE) {
        struct band band = lanes_band(&view->lanes, view->cursor.spot, SPAN_ALL);
        struct track track = band_track(&band, 0, false);
        view->cursor.time_ns = track_span(&track, track.first).start_ns;
    }
    view_fit_all(view);
}

void view_free(struct view *view)
{
    lanes_free(&view->lanes);
}

void view_lead_with_cursor(struct view *view)
{
    struct lanes *lanes = &view->lanes;
    const struct lane *gpu = view_gpu(view);
    uint32_t head = lanes_head_of(lanes, view->cursor.spot.lane);
    const struct profile *profile = lane_subset(lanes, &lanes->all.at[head])->profile;
    uint32_t thread = view_thread(view);
    /* A GPU's ranges are those of the main thread, also where a helper launches its work. */
    if (thread != NONE && lanes->all.at[head].kind == LANE_GPU &&
        profile->threads.at[thread].main_thread != NONE)
        thread = profile->threads.at[thread].main_thread;
    lanes->leading[0] = gpu ? (uint32_t)(gpu - lanes->all.at) : NONE;
    lanes->leading[1] = lanes_find(lanes, LANE_THREAD, lanes->all.at[head].file_index, thread);
}

/* A size takes more room than a share, and the names of minor counters differ at their ends. */
static int gutter_for_counters(const struct lanes *lanes)
{
    enum { FOR_SIZES = 20, FOR_LONG_NAMES = 36 };
    int wanted = 0;
    vec_each (lane, &lanes->all) {
        if (!lane->series || lanes->hidden[lane->kind] ||
            (lane->wish == WISH_HIDDEN && !lanes->shows_all))
            continue;
        if (lane_is_minor_counter(lane))
            return FOR_LONG_NAMES;
        if (lane->series->counter.unit == COUNTER_BYTES)
            wanted = FOR_SIZES;
    }
    return wanted;
}

void view_resize(struct view *view, int width, int height)
{
    struct lanes *lanes = &view->lanes;
    view->gutter = width >= 140 ? 24 : width >= 100 ? 20 : width >= 72 ? 18 : width / 4;
    int wanted = gutter_for_counters(lanes);
    view->gutter = CLAMP(wanted, view->gutter, width / 3);
    view->viewport.columns = MAX(width - view->gutter, 1);
    view->height = height;
    if (view->cursor.spot.lane == NONE || !lanes_is_in_scope(lanes, view->cursor.spot.lane))
        go_to_lane(view, first_lane(lanes));
    lanes_look_at(lanes, view->viewport.window);
    uint32_t lane = view->cursor.spot.lane;
    if (lane != NONE && !lane_is_head(&lanes->all.at[lane]) &&
        !lanes_is_open(lanes, lanes_head_of(lanes, lane), NONE))
        view_lead_with_cursor(view);
}

void view_keep_planned_folds(struct view *view)
{
    uint32_t lane = view->cursor.spot.lane;
    if (lane != NONE && !lanes_is_open(&view->lanes, lanes_head_of(&view->lanes, lane), NONE))
        go_to_lane(view, lanes_head_of(&view->lanes, lane));
}

int view_fixed_rows(const struct view *view)
{
    return MIN(view->lanes.pinned_rows, view->height / 2);
}

/* The cursor's row. A head that has none passes the cursor on to the row that bears its name. */
static int find_row(const struct lanes *lanes, struct spot spot)
{
    int found = -1;
    for (int i = 0; i < (int)lanes->rows.count; i++) {
        const struct lane_row *row = &lanes->rows.at[i];
        if (row->spot.lane == spot.lane && (found < 0 || row->spot.level == spot.level))
            found = i;
        else if (found < 0 && row->is_title && lanes_head_of(lanes, row->spot.lane) == spot.lane)
            return i;
    }
    return found;
}

int view_arrange(struct view *view)
{
    lanes_arrange(&view->lanes, view->viewport.window, view->cursor.spot);
    int found = find_row(&view->lanes, view->cursor.spot);
    if (found < 0)
        return -1;
    view->cursor.spot = view->lanes.rows.at[found].spot;

    /* A row of margin shows that there is more, and leaves room for the GPU's lane. */
    int fixed = view_fixed_rows(view);
    int height = view->height - fixed;
    if (found >= fixed)
        view->top = CLAMP(view->top, found + (height > 3) - view->height + 1,
                          found - fixed - (height > 1) - (height > 5));
    view->top = CLAMP(view->top, 0, (int)view->lanes.rows.count - view->height);
    return found;
}

static void keep_cursor_in_window(struct view *view)
{
    struct span window = view->viewport.window;
    struct cursor *cursor = &view->cursor;
    int64_t time_ns = CLAMP(cursor->time_ns, window.start_ns, window.end_ns - 1);
    if (time_ns != cursor->time_ns && cursor->event.profile && !span_touches(cursor->span, window))
        cursor->event = NO_EVENT;
    cursor->time_ns = time_ns;
}

void view_show(struct view *view, struct span window)
{
    viewport_show(&view->viewport, window);
    keep_cursor_in_window(view);
}

void view_fit(struct view *view, struct span span)
{
    viewport_fit(&view->viewport, span);
    if (view->cursor.time_ns < span.start_ns || view->cursor.time_ns > span.end_ns)
        view->cursor.time_ns = span.start_ns;
    keep_cursor_in_window(view);
}

void view_fit_all(struct view *view)
{
    view_show(view, closed(view->selection->trace->captured));
}

void view_zoom(struct view *view, double factor)
{
    viewport_zoom(&view->viewport, view->cursor.time_ns, factor);
    keep_cursor_in_window(view);
}

static void go_to_column(struct view *view, int column)
{
    struct span span =
        viewport_column(&view->viewport, CLAMP(column, 0, view->viewport.columns - 1));
    view->cursor.time_ns = span.start_ns + span_length(span) / 2;
    view_pick(view);
}

void view_pan(struct view *view, int columns)
{
    int column = viewport_column_of(&view->viewport, view->cursor.time_ns);
    int64_t before_ns = view->viewport.window.start_ns;
    viewport_pan(&view->viewport, columns);
    /* At an end of the profile, the cursor goes on alone. */
    go_to_column(view, view->viewport.window.start_ns == before_ns ? column + columns : column);
}

void view_step_columns(struct view *view, int columns)
{
    struct viewport *viewport = &view->viewport;
    /* Enough to reach the next nanosecond. */
    int least = (int)(viewport->columns / (span_length(viewport->window) + 1)) + 1;
    columns = columns < 0 ? MIN(columns, -least) : MAX(columns, least);
    int column = viewport_column_of(viewport, view->cursor.time_ns) + columns;
    int margin = viewport->columns / 8;
    if (columns < 0 ? column < margin : column >= viewport->columns - margin)
        view_pan(view, columns);
    else
        go_to_column(view, column);
}

void view_go_to_time(struct view *view, int64_t time_ns)
{
    struct viewport *viewport = &view->viewport;
    time_ns = CLAMP(time_ns, viewport->bounds.start_ns, viewport->bounds.end_ns - 1);
    if (time_ns < viewport->window.start_ns || time_ns >= viewport->window.end_ns)
        viewport_centre(viewport, time_ns);
    view->cursor.time_ns = time_ns;
}

void view_go_to_thread(struct view *view, uint32_t file, uint32_t thread, int64_t time_ns)
{
    uint32_t head = lanes_find(&view->lanes, LANE_THREAD, file, thread);
    if (head != NONE && lanes_is_in_scope(&view->lanes, head))
        view->cursor.spot = (struct spot){head, NONE};
    view_go_to_time(view, time_ns);
    view_pick(view);
}

/* What the cursor has unfolded stays so once it moves by rows, or the rows would jump under it. */
static void settle_folds(struct view *view)
{
    struct lanes *lanes = &view->lanes;
    for (uint32_t lane = lanes->all.at[view->cursor.spot.lane].parent; lane != NONE;
         lane = lanes->all.at[lane].parent)
        if (!lanes_is_open(lanes, lane, NONE))
            lanes->all.at[lane].fold = FOLD_OPEN;
}

void view_go_to_row(struct view *view, int row)
{
    if (row < 0 || row >= (int)view->lanes.rows.count)
        return;
    settle_folds(view);
    view->cursor.spot = view->lanes.rows.at[row].spot;
    view_pick(view);
}

/* The nearest level that has no row: above, any in the window; below, one under the cursor. */
static bool step_to_hidden_level(struct view *view, const struct lane_row *row, int direction)
{
    if (!(direction < 0 ? row->levels_above : row->levels_below))
        return false;
    struct span where = direction < 0 ? view->viewport.window : view_cursor_column(view);
    struct band band = lanes_band(&view->lanes, (struct spot){row->spot.lane, NONE}, where);
    for (uint32_t level = row->spot.level; (level += (uint32_t)direction) < band.tracks.count;) {
        if (band_level_touches(&band, level, where)) {
            view->cursor.spot.level = level;
            view_pick(view);
            return true;
        }
    }
    return false;
}

void view_step_rows(struct view *view, int rows)
{
    int row = view_arrange(view);
    int count = (int)view->lanes.rows.count;
    if (row < 0 || (abs(rows) == 1 && step_to_hidden_level(view, &view->lanes.rows.at[row], rows)))
        return;
    int target = CLAMP(row + rows, 0, count - 1);
    if (target != row)
        view_go_to_row(view, target);
}
