/* The lanes: their names in the gutter, and a strip for each row. */
#include "view/view.h"

/* What an open head says in place of a strip. */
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

/* At the gutter's right: the lane's gauge, or how many levels have no row. */
static struct short_text badge_of(const struct view *view, const struct lane_row *row)
{
    const struct lane *lane = &view->lanes.all.at[row->spot.lane];
    struct span window = view->viewport.window;
    if (row->levels_above && row->levels_below)
        return short_text_of("↑%u ↓%u", row->levels_above, row->levels_below);
    if (row->levels_above || row->levels_below)
        return short_text_of(row->levels_above ? "↑%u" : "↓%u",
                             row->levels_above + row->levels_below);
    if (lane->kind != LANE_STREAM || row->spot.level != NONE)
        return lanes_gauge(&view->lanes, lane, window).text;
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
    if (number && text_width(name, canvas->theme->ascii) > end - x &&
        end - x > (int)strlen(number) + 2) {
        end = canvas_print_right(canvas, end, 0, style, number);
        *number = '\0';
    }
    canvas_text(canvas, x, 0, end - x, style, name);
}

static void draw_gutter(const struct view *view, const struct lane_row *row,
                        const struct canvas *canvas, bool is_open, enum look look)
{
    const struct lane *lane = &view->lanes.all.at[row->spot.lane];
    int x = 1 + (view->lanes.all.at[lanes_head_of(&view->lanes, row->spot.lane)].leader != NONE);
    for (const struct lane *at = lane; !lane_is_head(at); at = &view->lanes.all.at[at->parent])
        x += at == lane && !lane->end ? 3 : 1;
    if (lane->end) {
        canvas_print(canvas, x, 0, LOOK_FAINT, is_open ? "–" : "+");
        x += 2;
    }
    /* An open thread has no strip, so its name may run on. */
    int end = is_open && lane->kind == LANE_THREAD ? canvas->area.width / 2 : view->gutter - 1;
    struct short_text badge = badge_of(view, row);
    struct style style = canvas_look(canvas, lane->kind == LANE_GPU ? LOOK_STRONG : LOOK_FAINT);
    if (badge.text[0])
        end = canvas_print_right(canvas, end, 0, style, badge.text) - 1;
    if (row->is_first) {
        struct buffer name = {0};
        lanes_add_name(&name, &view->lanes, row->spot.lane);
        draw_name(canvas, x, end, canvas_look(canvas, look), name.at);
        buffer_free(&name);
    }
}

static void draw_row(const struct view *view, const struct lane_row *row,
                     const struct canvas *canvas, bool has_cursor, bool focused)
{
    const struct lane *lane = &view->lanes.all.at[row->spot.lane];
    bool is_open = lane->end && lanes_is_open(&view->lanes, row->spot.lane, view->cursor.spot.lane);
    bool is_cursor_lane = row->spot.lane == view->cursor.spot.lane;
    draw_gutter(view, row, canvas, is_open,
                is_cursor_lane && focused ? LOOK_ACCENT
                : lane_is_head(lane)      ? LOOK_STRONG
                                          : LOOK_PLAIN);
    if (has_cursor)
        canvas_print(canvas, 0, 0, focused ? LOOK_ACCENT : LOOK_FAINT, "▸");

    struct canvas strip =
        canvas_part(canvas, (struct area){view->gutter, 0, view->viewport.columns, 1});
    if (!is_open && !row->is_blank) {
        view_draw_strip(view, row->spot, &strip, has_cursor);
        return;
    }
    struct buffer text = {0};
    if (is_open)
        describe_head(&text, &view->lanes, lane);
    int x = canvas->area.width / 2;
    while (x >= view->gutter && canvas_is_blank(canvas, x - 1, 0))
        x--;
    x += 1 - view->gutter;
    int cursor = viewport_column_of(&view->viewport, view->cursor.time_ns);
    if (cursor > x + text_width(buffer_text(&text), canvas->theme->ascii) || !is_open)
        canvas_print(&strip, cursor, 0, has_cursor ? LOOK_STRONG : LOOK_FAINT,
                     has_cursor ? "┃" : "│");
    canvas_print(&strip, x, 0, LOOK_FAINT, buffer_text(&text));
    buffer_free(&text);
}

int view_draw_lanes(struct view *view, const struct canvas *canvas, bool focused)
{
    int cursor = view_arrange(view);
    int count = (int)view->lanes.rows.count;
    int drawn = CLAMP(count - view->top, 0, canvas->area.height);
    for (int y = 0; y < drawn; y++) {
        struct canvas row = canvas_row(canvas, y);
        struct lane_row own = view->lanes.rows.at[view->top + y];
        /* A group that is scrolled partly out of sight keeps its head. */
        if (y == 0 && view->top != cursor)
            own = (struct lane_row){.spot = {lanes_head_of(&view->lanes, own.spot.lane), NONE},
                                    .is_first = true};
        draw_row(view, &own, &row, view->top + y == cursor, focused);
    }
    if (view->top > 0 && view->top != cursor)
        canvas_print(canvas, 0, 0, LOOK_FAINT, "↑");
    if (view->top + drawn < count && view->top + drawn - 1 != cursor)
        canvas_print(canvas, 0, drawn - 1, LOOK_FAINT, "↓");
    return drawn;
}
