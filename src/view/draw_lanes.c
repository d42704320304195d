/* The lanes: their names in the gutter, and a strip for each row. */
#include <ctype.h>

#include "view/view.h"

/* What an open head says, where it has a row of its own. */
static void describe_head(struct buffer *out, const struct lanes *lanes, const struct lane *lane)
{
    const struct profile *profile = lane_subset(lanes, lane)->profile;
    if (lane->kind == LANE_GPU) {
        const struct gpu *gpu = &profile->gpus.at[lane->owner];
        const char *model = profile_gpu_model(profile, lane->owner);
        buffer_add(out, model ? model : "");
        buffer_separate(out, " · ");
        buffer_format(out, "%s · %s", number_of(gpu->counts[EVENT_KERNEL], "kernel").text,
                      number_of(gpu->streams.count, "stream").text);
    } else if (lane->kind == LANE_THREAD) {
        const struct thread *thread = &profile->threads.at[lane->owner];
        uint32_t pid = profile->processes.at[thread->process].pid;
        if (pid != NONE)
            buffer_format(out,
                          pid == thread->tid ? "main thread of process %u" : "thread of process %u",
                          pid);
        if (thread->operations) {
            buffer_separate(out, " · ");
            buffer_format(out, "launched %s", number_of(thread->operations, "GPU operation").text);
        }
    }
}

/* A lane's gauge, how many of its levels have no row, or how many of its events run abreast. */
static struct short_text badge_of(const struct view *view, const struct lane_row *row,
                                  const struct lane *named)
{
    struct span window = view->viewport.window;
    struct short_text gauge = lanes_gauge(&view->lanes, named, window).text;
    if (row->is_first && *gauge.text)
        return gauge;
    if (row->levels_above && row->levels_below)
        return short_text_of("↑%u ↓%u", row->levels_above, row->levels_below);
    if (row->levels_above || row->levels_below)
        return short_text_of(row->levels_above ? "↑%u" : "↓%u",
                             row->levels_above + row->levels_below);
    if (named->kind != LANE_STREAM || row->spot.level != NONE)
        return (struct short_text){0};
    struct band band = lanes_band(&view->lanes, row->spot, window);
    uint32_t abreast = 0;
    for (uint32_t level = 0; level < band.tracks.count; level++)
        abreast += band_level_touches(&band, level, window);
    return abreast > 1 ? short_text_of("×%u", abreast) : (struct short_text){0};
}

/* A thread's number tells it from its namesakes, so the name is what is cut. */
static void draw_name(const struct canvas *canvas, int x, int end, struct style style, char *name)
{
    char *number = strrchr(name, ' ');
    if (number && isdigit((unsigned char)number[1]) &&
        text_width(name, canvas->theme->ascii) > end - x && end - x > (int)strlen(number) + 2) {
        end = canvas_print_right(canvas, end, 0, style, number);
        *number = '\0';
    }
    canvas_text(canvas, x, 0, end - x, style, name);
}

/* A row as it shows. One that `is_lone` does not have its group's name above it. */
struct shown_row {
    struct lane_row row;
    bool is_lone;
    bool has_cursor;
};

static void draw_gutter(const struct view *view, struct shown_row shown,
                        const struct canvas *canvas, bool focused)
{
    const struct lanes *lanes = &view->lanes;
    uint32_t head = lanes_head_of(lanes, shown.row.spot.lane);
    bool names_group =
        shown.row.is_title || (shown.is_lone && lane_is_stack(&lanes->all.at[shown.row.spot.lane]));
    uint32_t index = names_group ? head : shown.row.spot.lane;
    const struct lane *named = &lanes->all.at[index];
    struct buffer name = {0};
    int x = 2 + (lanes->all.at[head].leader != NONE);
    if (shown.is_lone && !names_group) {
        lanes_add_lone_name(&name, lanes, index);
    } else if (shown.row.is_first || names_group) {
        lanes_add_name(&name, lanes, index);
        x += 1 + !names_group + (!names_group && named->parent != head);
    }
    if (named->end && !shown.is_lone)
        canvas_print(canvas, x - 2, 0, LOOK_FAINT,
                     lanes_is_open(lanes, index, view->cursor.spot.lane) ? "–" : "+");
    if (named->wish && name.count)
        canvas_print(canvas, 1, 0, LOOK_WARNING, named->wish == WISH_PINNED ? "▪" : "×");

    int end = view->gutter - 1;
    struct short_text badge = badge_of(view, &shown.row, named);
    bool is_gpu = named->kind == LANE_GPU && name.count;
    int needed = text_width(buffer_text(&name), canvas->theme->ascii) + 1 +
                 text_width(badge.text, canvas->theme->ascii);
    if (*badge.text && (is_gpu || named->series || x + needed <= end))
        end =
            canvas_print_right(canvas, end, 0,
                               canvas_look(canvas, is_gpu ? LOOK_STRONG : LOOK_FAINT), badge.text) -
            1;
    enum look look = names_group ? LOOK_STRONG : LOOK_PLAIN;
    if (focused && shown.row.spot.lane == view->cursor.spot.lane)
        look = LOOK_ACCENT;
    if (name.count)
        draw_name(canvas, x, end, canvas_look(canvas, look), name.at);
    if (shown.has_cursor)
        canvas_print(canvas, 0, 0, focused ? LOOK_ACCENT : LOOK_FAINT, "▸");
    buffer_free(&name);
}

static bool has_strip(const struct view *view, uint32_t lane)
{
    return !view->lanes.all.at[lane].end ||
           !lanes_is_open(&view->lanes, lane, view->cursor.spot.lane);
}

static void draw_row(const struct view *view, struct shown_row shown, const struct canvas *canvas,
                     bool focused)
{
    struct canvas strip =
        canvas_part(canvas, (struct area){view->gutter, 0, view->viewport.columns, 1});
    draw_gutter(view, shown, canvas, focused);
    if (has_strip(view, shown.row.spot.lane)) {
        view_draw_strip(view, shown.row.spot, &strip, shown.has_cursor);
        return;
    }
    struct buffer text = {0};
    describe_head(&text, &view->lanes, &view->lanes.all.at[shown.row.spot.lane]);
    int cursor = viewport_column_of(&view->viewport, view->cursor.time_ns);
    if (cursor > canvas_print(&strip, 0, 0, LOOK_FAINT, buffer_text(&text)))
        canvas_print(&strip, cursor, 0, shown.has_cursor ? LOOK_STRONG : LOOK_FAINT,
                     shown.has_cursor ? "┃" : "│");
    buffer_free(&text);
}

/* Where the work of the cursor's GPU is out of sight, the row that shows it even so; else -1. */
static int stand_in_row(const struct view *view, int drawn, int cursor)
{
    const struct lanes *lanes = &view->lanes;
    const struct lane *gpu = view_gpu(view);
    if (!gpu || gpu->wish == WISH_HIDDEN || drawn == (int)lanes->rows.count)
        return -1;
    uint32_t head = (uint32_t)(gpu - lanes->all.at);
    for (int y = 0; y < drawn; y++) {
        uint32_t lane = lanes->rows.at[view_row_at(view, y)].spot.lane;
        if (lane == lanes_main_stream(lanes, head) || (lane == head && has_strip(view, lane)))
            return -1;
    }
    if (lanes->all.at[lanes_main_stream(lanes, head)].wish == WISH_HIDDEN)
        return -1;
    bool is_above = false;
    for (int row = 0; row < view->top + view_fixed_rows(view); row++)
        is_above |= lanes_head_of(lanes, lanes->rows.at[row].spot.lane) == head;
    int y = is_above && view->top ? view_fixed_rows(view) : drawn - 1;
    return view_row_at(view, y) == cursor ? -1 : y;
}

int view_draw_lanes(struct view *view, const struct canvas *canvas, bool focused)
{
    const struct lanes *lanes = &view->lanes;
    int cursor = view_arrange(view);
    int count = (int)lanes->rows.count;
    int drawn = CLAMP(count - view->top, 0, canvas->area.height);
    int stand_in = stand_in_row(view, drawn, cursor);
    uint32_t named_head = NONE;
    for (int y = 0; y < drawn; y++) {
        struct canvas row = canvas_row(canvas, y);
        struct shown_row shown = {lanes->rows.at[view_row_at(view, y)],
                                  .has_cursor = view_row_at(view, y) == cursor};
        if (y == stand_in) {
            uint32_t gpu = (uint32_t)(view_gpu(view) - lanes->all.at);
            shown.row = (struct lane_row){{lanes_main_stream(lanes, gpu), NONE}, .is_first = true};
        }
        uint32_t head = lanes_head_of(lanes, shown.row.spot.lane);
        shown.is_lone = !shown.row.is_title && head != named_head;
        named_head = head;
        draw_row(view, shown, &row, focused);
    }
    int fixed = view_fixed_rows(view);
    if (view->top > 0 && view_row_at(view, fixed) != cursor)
        canvas_print(canvas, 0, fixed, LOOK_FAINT, "↑");
    if (view->top + drawn < count && view->top + drawn - 1 != cursor)
        canvas_print(canvas, 0, drawn - 1, LOOK_FAINT, "↓");
    return drawn;
}
