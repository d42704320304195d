/* The whole profile in one row: how busy its GPUs are, and where the window is. */
#include "view/sampler.h"
#include "view/view.h"

/* It lies beside the gutter. A cell at either end is left for a bracket. */
static struct viewport whole_of(const struct view *view)
{
    struct span all = span_union(view->selection->trace->captured, view->viewport.window);
    return (struct viewport){all, all, MAX(view->viewport.columns - 2, 1)};
}

int64_t view_overview_time(const struct view *view, int x)
{
    struct viewport whole = whole_of(view);
    return viewport_column(&whole, CLAMP(x - view->gutter - 1, 0, whole.columns - 1)).start_ns;
}

/* The GPUs' mean share of each column, or without GPUs the busiest thread's, with any one's event.
 */
static void measure(const struct lanes *lanes, const struct viewport *whole, struct segment *sums)
{
    int counted = 0;
    bool has_gpus = lanes->selection->gpus.count > 0;
    for (uint32_t lane = 0; lane < lanes->all.count; lane = lanes->all.at[lane].end) {
        if ((has_gpus ? lanes->all.at[lane].kind != LANE_GPU : counted) ||
            !lanes_is_in_scope(lanes, lane))
            continue;
        struct band band = lanes_band(lanes, (struct spot){lane, NONE}, whole->window);
        for (int x = 0; x < whole->columns; x++) {
            struct segment segment = band_sample_column(&band, viewport_column(whole, x), false);
            sums[x].share += segment.share;
            if (!sums[x].event.profile)
                sums[x].event = segment.event;
        }
        counted++;
    }
    for (int x = 0; counted && x < whole->columns; x++)
        sums[x].share /= counted;
}

void view_draw_overview(const struct view *view, const struct canvas *canvas,
                        struct markers markers)
{
    struct viewport whole = whole_of(view);
    struct canvas row =
        canvas_part(canvas, (struct area){view->gutter, 0, view->viewport.columns, 1});
    struct segment *sums = memory_zeroed((size_t)whole.columns, sizeof *sums);
    measure(&view->lanes, &whole, sums);
    int first = viewport_column_of(&whole, view->viewport.window.start_ns);
    int last = viewport_column_of(&whole, view->viewport.window.end_ns - 1);
    canvas_text(canvas, 1, 0, view->gutter - 2, canvas_look(canvas, LOOK_FAINT), "whole run");
    for (int x = 0; x < whole.columns; x++)
        if (sums[x].event.profile)
            canvas_fill(&row, x + 1, 0, 1,
                        x >= first && x <= last ? segment_ink(canvas->theme, &sums[x])
                                                : canvas_look(canvas, LOOK_HIDDEN),
                        height_character(sums[x].share));
    int left = first;
    int right = last + 2;
    for (size_t i = 0; i < markers.count; i++) {
        int x = viewport_column_of(&whole, markers.at[i].time_ns);
        marker_draw(&markers.at[i], &row, x + 1);
        /* A bracket makes way for a marker. */
        left -= x + 1 == left && left > 0;
        right += x + 1 == right && right <= whole.columns;
    }
    canvas_print(&row, left, 0, LOOK_ACCENT, "[");
    canvas_print(&row, right, 0, LOOK_ACCENT, "]");
    free(sums);
}
