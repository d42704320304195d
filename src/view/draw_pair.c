/* The picture of a pair: its two timelines, and between them the row that shows the lag. */
#include "analysis/details.h"
#include "base/file.h"
#include "view/pair.h"

/* Where each part of a pair begins. A part that has no room is at -1. */
struct pair_rows {
    int titles[SIDES];
    int ruler;
    int lag;
    int lanes[SIDES];
    int heights[SIDES];
};

static struct pair_rows rows_of(int height)
{
    enum { FRAME_ROWS = 4 };
    if (height < FRAME_ROWS + SIDES)
        return (struct pair_rows){
            {-1, -1}, -1, -1, {0, height / 2}, {height / 2, (height + 1) / 2}};
    int upper = (height - FRAME_ROWS + 1) / 2;
    return (struct pair_rows){.titles = {0, upper + 3},
                              .ruler = 1,
                              .lag = upper + 2,
                              .lanes = {2, upper + FRAME_ROWS},
                              .heights = {upper, height - FRAME_ROWS - upper}};
}

/* Where steps come in bursts, none stands for the run. */
static const char *remark_on(const struct iterations *iterations, uint32_t index)
{
    const struct iteration *step = &iterations->all.at[index];
    if (step->status != ITERATION_STEADY)
        return iteration_status_key(step->status);
    vec_each (kind, &iterations->kinds) {
        uint32_t id = (uint32_t)(kind - iterations->kinds.at);
        if (kind->launches != id && (step->kind == id || step->kind == kind->launches))
            return step->kind == id ? "slow in its cycle" : "quick in its cycle";
    }
    return iteration_kind(iterations, index)->typical == index ? "typical" : NULL;
}

static void draw_title(const struct view_pair *pair, enum side_name side,
                       const struct canvas *canvas, bool focused)
{
    const struct aligned_step *own = &pair->alignment.sides[side];
    const struct iterations *iterations = own->step.iterations;
    const struct trace *trace = own->step.selection->trace;
    uint32_t index = own->step.index;
    struct buffer title = {0};
    if (own->step.selection != pair_step(pair, !side).selection)
        buffer_format(&title, "%s · %s · ", side == BEFORE ? "before" : "after",
                      file_name(trace->profiles.at[0]->path));
    if (index != NONE) {
        iteration_add_title(&title, iterations, index);
        buffer_add(&title, " · ");
    }
    buffer_add(&title, duration_text(span_length(own->span)).text);
    if (index != NONE && remark_on(iterations, index))
        buffer_add_item(&title, " · ", remark_on(iterations, index));
    canvas_title(canvas, title.at, focused);
    buffer_free(&title);
}

/* The rows that matter most, from the most to the least. */
struct key_rows {
    const struct view *view;
    VEC(struct spot) spots;
};

static void add_row(struct key_rows *rows, struct spot spot)
{
    const struct lanes *lanes = &rows->view->lanes;
    if (spot.lane == NONE || (int)rows->spots.count >= rows->view->height ||
        (spot.level != NONE && spot.level >= lanes_level_count(lanes, spot.lane)))
        return;
    vec_each (each, &rows->spots)
        if (each->lane == spot.lane && each->level == spot.level)
            return;
    vec_push(&rows->spots, spot);
}

/* The same, unless the row is hidden, or empty in the window. */
static void add_busy_row(struct key_rows *rows, struct spot spot)
{
    const struct lanes *lanes = &rows->view->lanes;
    struct span window = rows->view->viewport.window;
    if (spot.lane == NONE || lanes->hidden[lanes->all.at[spot.lane].kind])
        return;
    struct band band = lanes_band(lanes, spot, window);
    if (band.tracks.count && band_level_touches(&band, 0, window))
        add_row(rows, spot);
}

/* The first range or call of the step's thread that feeds the GPU; or no event. */
static struct event feeding_event(const struct aligned_step *own)
{
    const struct profile *profile = own->on.subset ? own->on.subset->profile : NULL;
    uint32_t process = NONE;
    if (profile)
        process = profile->streams.at[profile->gpus.at[own->on.gpu].streams.first].process;
    if (own->step.index == NONE) {
        uint32_t thread = profile ? profile->processes.at[process].feeder : NONE;
        if (thread == NONE || !profile->threads.at[thread].tracks[ROLE_CALLS].count)
            return NO_EVENT;
        return event_in(
            profile,
            profile_events_of(profile, profile->threads.at[thread].tracks[ROLE_CALLS]).first);
    }
    const struct iterations *iterations = own->step.iterations;
    struct index_range shares = iterations->all.at[own->step.index].thread_steps;
    for (uint32_t i = shares.first; i < shares.first + shares.count; i++) {
        const struct thread_step *share = &iterations->thread_steps.at[i];
        if (share->profile == profile && share->process == process)
            return event_in(profile, share->event);
    }
    return iteration_event(iterations, own->step.index);
}

/* Whether a step's thread has gone on to later steps by the time that its GPU begins it. */
static bool is_host_ahead(const struct aligned_step *own)
{
    return own->step.index != NONE && own->step.iterations->all.at[own->step.index].until_ns <
                                          own->span.start_ns + span_length(own->span) / 2;
}

/* The rows of the step's own range, on its thread and on the GPU, and of the thread's calls. */
struct step_spots {
    struct spot range;
    struct spot projected;
    struct spot calls;
};

static struct step_spots spots_of(const struct lanes *lanes, const struct aligned_step *own)
{
    struct step_spots spots = {{NONE, 0}, {NONE, 0}, {NONE, NONE}};
    struct event feeding = feeding_event(own);
    uint32_t thread = feeding.profile ? event_thread(feeding) : NONE;
    if (thread == NONE)
        return spots;
    uint32_t file = feeding.profile->file_index;
    spots.range.lane = lanes_find(lanes, LANE_RANGES, file, thread);
    spots.calls.lane = lanes_find(lanes, LANE_CALLS, file, thread);
    if (own->on.subset)
        spots.projected.lane =
            lanes_find(lanes, LANE_PROJECTED, own->on.subset->profile->file_index, own->on.gpu);
    if (event_kind(feeding) == EVENT_RANGE) {
        uint32_t level = details_projection(feeding).track;
        spots.range = lanes_home_of(lanes, feeding);
        spots.projected.level = level == NONE ? 0 : level;
    }
    return spots;
}

static struct spot deeper(struct spot spot, uint32_t levels)
{
    return (struct spot){spot.lane, spot.level + levels};
}

static void add_streams(struct key_rows *rows, struct gpu_scope on)
{
    const struct profile *profile = on.subset->profile;
    struct index_range streams = profile->gpus.at[on.gpu].streams;
    for (uint32_t i = 0; streams.count > 1 && i < MIN(streams.count, (uint32_t)MAJOR_STREAMS); i++)
        add_busy_row(rows, (struct spot){lanes_find(&rows->view->lanes, LANE_STREAM,
                                                    profile->file_index, streams.first + i),
                                         NONE});
}

/* In the order in which they are drawn. */
static struct key_rows key_rows_of(const struct view_pair *pair, enum side_name side)
{
    enum { MOST_LEVELS = 8 };
    const struct aligned_step *sides = pair->alignment.sides;
    const struct view *view = &pair->views[side];
    struct key_rows rows = {.view = view};
    struct gpu_scope on = sides[side].on;
    struct step_spots spots = spots_of(&view->lanes, &sides[side]);
    if (on.subset)
        add_row(&rows, (struct spot){lanes_find(&view->lanes, LANE_GPU,
                                                on.subset->profile->file_index, on.gpu),
                                     NONE});
    if (pair->views[pair->leader].cursor.event.profile)
        add_row(&rows, view->cursor.spot);
    add_busy_row(&rows, deeper(spots.range, 1));
    /* A thread that is ahead would show the name of another step. The GPU's ranges never do. */
    if (is_host_ahead(&sides[BEFORE]) || is_host_ahead(&sides[AFTER])) {
        add_busy_row(&rows, deeper(spots.projected, 1));
        add_busy_row(&rows, spots.calls);
        add_busy_row(&rows, spots.projected);
    }
    add_busy_row(&rows, spots.range);
    add_busy_row(&rows, spots.calls);
    if (on.subset)
        add_streams(&rows, on);
    add_busy_row(&rows, deeper(spots.projected, 1));
    for (uint32_t i = 2; i < MOST_LEVELS; i++)
        add_busy_row(&rows, deeper(spots.range, i));
    vec_sort_by(spot, &rows.spots, (int64_t)spot->lane << 32 | spot->level);
    return rows;
}

/* A group's first row has the name of its GPU or thread, and a lane's first row its own. */
static void draw_key_rows(const struct view_pair *pair, enum side_name side,
                          const struct canvas *canvas)
{
    const struct view *view = &pair->views[side];
    struct key_rows rows = key_rows_of(pair, side);
    struct buffer name = {0};
    for (size_t i = 0; i < rows.spots.count; i++) {
        struct spot spot = rows.spots.at[i];
        uint32_t above = i ? rows.spots.at[i - 1].lane : NONE;
        uint32_t head = lanes_head_of(&view->lanes, spot.lane);
        bool is_first = !i || lanes_head_of(&view->lanes, above) != head;
        int x = is_first ? 1 : 3;
        buffer_cut(&name, 0);
        if (spot.lane != above)
            lanes_add_name(&name, &view->lanes, is_first ? head : spot.lane);
        canvas_text(canvas, x, (int)i, view->gutter - x - 1,
                    canvas_look(canvas, is_first ? LOOK_STRONG : LOOK_PLAIN), buffer_text(&name));
        struct canvas strip =
            canvas_part(canvas, (struct area){view->gutter, (int)i, view->viewport.columns, 1});
        bool has_cursor = i == 0;
        if (pair->views[pair->leader].cursor.event.profile)
            has_cursor =
                spot.lane == view->cursor.spot.lane && spot.level == view->cursor.spot.level;
        view_draw_strip(view, spot, &strip, has_cursor);
    }
    buffer_free(&name);
    vec_free(&rows.spots);
}

/* Where one GPU has too few key rows to fill the room, all of its lanes fit. */
static bool shows_key_rows(const struct view_pair *pair, enum side_name side, int focus)
{
    enum { THREAD_ROWS = 5, GPU_ROWS = 3 };
    const struct view *view = &pair->views[side];
    int gpus = (int)view->selection->gpus.count;
    if (focus != PAIR_TABLE || view->height >= THREAD_ROWS + GPU_ROWS * gpus)
        return false;
    struct key_rows rows = key_rows_of(pair, side);
    bool fills = (int)rows.spots.count == view->height;
    vec_free(&rows.spots);
    return fills || gpus > 1;
}

/* The steps before and after would hide how long this one is. They show once the user goes there.
 */
static void veil_neighbours(const struct view_pair *pair, enum side_name side,
                            const struct canvas *canvas)
{
    const struct view *view = &pair->views[side];
    const struct viewport *viewport = &view->viewport;
    struct span span = pair->alignment.sides[side].span;
    if (pair_step(pair, side).index == NONE || span_length(viewport->window) > pair->fitted_ns ||
        !span_contains(span, (struct span){view->cursor.time_ns, view->cursor.time_ns}))
        return;
    int first = MAX(viewport_column_of(viewport, span.start_ns), 0);
    int end = viewport_column_of(viewport, span.end_ns) + 1;
    struct style style = canvas_look(canvas, LOOK_HIDDEN);
    const char *dot = canvas->theme->ascii ? "'" : "·"; /* whose stand-in would read as a range */
    for (int y = 0; y < canvas->area.height; y++) {
        canvas_fill(canvas, view->gutter, y, first, style, dot);
        canvas_fill(canvas, view->gutter + end, y, viewport->columns - end, style, dot);
    }
    if (pair->alignment.slower == side)
        return;
    int64_t sooner_ns = span_length(pair->alignment.sides[!side].span) - span_length(span);
    struct short_text label = short_text_of(" %s shorter ", duration_text(sooner_ns).text);
    int width = text_width(label.text, canvas->theme->ascii);
    if (width <= viewport->columns - end)
        canvas_print(canvas, view->gutter + end, 0, LOOK_FAINT, label.text);
    else if (width <= first)
        canvas_print(canvas, view->gutter + first - width, 0, LOOK_FAINT, label.text);
}

static void draw_lanes(struct view_pair *pair, enum side_name side, const struct canvas *canvas,
                       int focus, bool focused)
{
    struct view *view = &pair->views[side];
    struct canvas drawn = *canvas;
    if (!view->lanes.all.count || canvas->area.height <= 0)
        return;
    if (shows_key_rows(pair, side, focus))
        draw_key_rows(pair, side, canvas);
    else
        drawn.area.height = view_draw_lanes(view, canvas, focused && focus == (int)side);
    veil_neighbours(pair, side, &drawn);
}

/* Says how much is lost, beside the columns from `first` to `last` or else over them. */
static void label_loss(const struct canvas *canvas, int first, int last, int64_t ns)
{
    struct short_text size = duration_text(ns);
    struct short_text after = short_text_of(" ‹ loses %s here ", size.text);
    int width = text_width(after.text, canvas->theme->ascii);
    if (last + width < canvas->area.width)
        canvas_print(canvas, last + 1, 0, LOOK_WARNING, after.text);
    else if (first >= width)
        canvas_print(canvas, first - width, 0, LOOK_WARNING,
                     short_text_of(" loses %s here › ", size.text).text);
    else
        canvas_print(canvas, MAX(first, 0), 0, LOOK_WARNING,
                     short_text_of("loses %s in this stretch ", size.text).text);
}

/* Says how large the lag is at the cursor's column. */
static void label_lag(const struct canvas *canvas, int x, int64_t ns)
{
    struct short_text label =
        short_text_of(" %s %s ", duration_text(llabs(ns)).text, ns < 0 ? "ahead" : "behind");
    int width = text_width(label.text, canvas->theme->ascii);
    if (ns)
        canvas_print(canvas, x + width < canvas->area.width ? x + 1 : x - width, 0, LOOK_PLAIN,
                     label.text);
}

/* Each column is as high as the slower side is behind at its end. A dash means that it is ahead. */
static void draw_lag(const struct view_pair *pair, const struct canvas *canvas)
{
    enum { LEAST_SCALE_SHARE = 50, MARKED_SHARE = 4 };
    const struct step_alignment *alignment = &pair->alignment;
    const struct view *view = &pair->views[alignment->slower];
    const struct viewport *viewport = &view->viewport;
    struct span span = alignment->sides[alignment->slower].span;
    /* The noise between two like steps must not fill the row. */
    int64_t scale_ns = MAX(alignment->most_lag_ns, span_length(span) / LEAST_SCALE_SHARE + 1);
    bool is_marked = alignment->loss_ns > scale_ns / MARKED_SHARE;
    if (alignment->sides[BEFORE].anchors_ns.count <= 2) {
        canvas_print(canvas, 1, 0, LOOK_FAINT, "the two have no work in common to align them by");
        return;
    }
    canvas_text(canvas, 1, 0, view->gutter - 2, canvas_look(canvas, LOOK_FAINT),
                alignment->slower == BEFORE ? "↑ falls behind" : "↓ falls behind");
    struct canvas strip = canvas_part(canvas, (struct area){view->gutter, 0, viewport->columns, 1});
    for (int x = 0; x < viewport->columns; x++) {
        struct span column = viewport_column(viewport, x);
        if (!span_touches(column, span))
            continue;
        int64_t lag_ns = step_alignment_lag_ns(alignment, column.end_ns);
        bool is_loss = is_marked && span_touches(alignment->loss, column);
        canvas_fill(&strip, x, 0, 1, canvas_look(canvas, is_loss ? LOOK_WARNING : LOOK_HIDDEN),
                    lag_ns < -scale_ns / 8
                        ? "–"
                        : height_character((double)MAX(lag_ns, 1) / (double)scale_ns));
    }
    if (is_marked && span_touches(alignment->loss, viewport->window))
        label_loss(&strip, viewport_column_of(viewport, alignment->loss.start_ns),
                   viewport_column_of(viewport, alignment->loss.end_ns), alignment->loss_ns);
    else if (span_touches((struct span){view->cursor.time_ns, view->cursor.time_ns}, span))
        label_lag(&strip, viewport_column_of(viewport, view->cursor.time_ns),
                  step_alignment_lag_ns(alignment, view->cursor.time_ns));
}

void pair_draw(struct view_pair *pair, const struct canvas *canvas, int focus, bool focused)
{
    struct pair_rows rows = rows_of(canvas->area.height);
    for (enum side_name side = BEFORE; side < SIDES; side++) {
        struct view *view = &pair->views[side];
        view_resize(view, canvas->area.width, rows.heights[side]);
        lanes_plan(&view->lanes, view->height);
        struct canvas lanes = canvas_part(
            canvas, (struct area){0, rows.lanes[side], canvas->area.width, rows.heights[side]});
        draw_lanes(pair, side, &lanes, focus, focused);
    }
    if (rows.lag < 0)
        return;
    struct canvas row = canvas_row(canvas, rows.ruler);
    view_draw_ruler(&pair->views[BEFORE], &row, (struct markers){0});
    row = canvas_row(canvas, rows.lag);
    draw_lag(pair, &row);
    for (enum side_name side = BEFORE; side < SIDES; side++) {
        row = canvas_row(canvas, rows.titles[side]);
        draw_title(pair, side, &row, focused && focus == (int)side);
    }
}

enum side_name pair_point(struct view_pair *pair, int height, int focus, int x, int y)
{
    struct pair_rows rows = rows_of(height);
    enum side_name side = y >= rows.lanes[AFTER] || y == rows.titles[AFTER] ? AFTER : BEFORE;
    if (y == rows.lag)
        side = (enum side_name)pair->alignment.slower;
    struct view *view = &pair->views[side];
    struct cursor before = view->cursor;
    int row = y - rows.lanes[side];
    if (row >= 0 && row < rows.heights[side] && shows_key_rows(pair, side, focus)) {
        struct key_rows shown = key_rows_of(pair, side);
        if ((size_t)row < shown.spots.count)
            view->cursor.spot = shown.spots.at[row];
        vec_free(&shown.spots);
    } else if (row >= 0 && row < rows.heights[side]) {
        view_go_to_row(view, view_row_at(view, row));
    }
    if (x >= view->gutter)
        view_go_to_time(view, viewport_column(&view->viewport, x - view->gutter).start_ns);
    view_pick(view);
    pair_follow(pair, side, &before);
    return side;
}
