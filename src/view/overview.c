/* The whole profile in one row: how busy its GPUs are, and where the window is. */
#include "view/sampler.h"
#include "view/view.h"

/* A cell at either end is left for a bracket. */
static struct viewport whole_of(const struct view *view, int width)
{
    struct span all = span_union(view->selection->trace->captured, view->viewport.window);
    return (struct viewport){all, all, MAX(width - 2, 1)};
}

int64_t view_overview_time(const struct view *view, int width, int x)
{
    struct viewport whole = whole_of(view, width);
    return viewport_column(&whole, CLAMP(x - 1, 0, whole.columns - 1)).start_ns;
}

/* The GPUs' mean share of each column, or without GPUs the busiest thread's. -1 where all idle. */
static void measure(const struct lanes *lanes, const struct viewport *whole, double *shares)
{
    int counted = 0;
    bool has_gpus = lanes->selection->gpus.count > 0;
    for (int x = 0; x < whole->columns; x++)
        shares[x] = -1;
    for (uint32_t lane = 0; lane < lanes->all.count; lane = lanes->all.at[lane].end) {
        if ((has_gpus ? lanes->all.at[lane].kind != LANE_GPU : counted) ||
            !lanes_is_in_scope(lanes, lane))
            continue;
        struct band band = lanes_band(lanes, (struct spot){lane, NONE}, whole->window);
        for (int x = 0; x < whole->columns; x++) {
            struct segment segment = band_sample_column(&band, viewport_column(whole, x), false);
            if (segment.event.profile)
                shares[x] = MAX(shares[x], 0) + segment.share;
        }
        counted++;
    }
    for (int x = 0; counted && x < whole->columns; x++)
        shares[x] /= counted;
}

void view_draw_overview(const struct view *view, const struct canvas *canvas,
                        struct markers markers)
{
    struct viewport whole = whole_of(view, canvas->area.width);
    double *shares = memory_zeroed((size_t)whole.columns, sizeof *shares);
    measure(&view->lanes, &whole, shares);
    int first = viewport_column_of(&whole, view->viewport.window.start_ns);
    int last = viewport_column_of(&whole, view->viewport.window.end_ns - 1);
    struct style inside = theme_activity(canvas->theme, ACTIVITY_COMPUTE);
    for (int x = 0; x < whole.columns; x++)
        if (shares[x] >= 0)
            canvas_fill(canvas, x + 1, 0, 1,
                        x >= first && x <= last ? inside : canvas_look(canvas, LOOK_HIDDEN),
                        height_character(shares[x]));
    int left = first;
    int right = last + 2;
    for (size_t i = 0; i < markers.count; i++) {
        int x = viewport_column_of(&whole, markers.at[i].time_ns);
        marker_draw(&markers.at[i], canvas, x + 1);
        /* A bracket makes way for a marker. */
        left -= x + 1 == left && left > 0;
        right += x + 1 == right && right <= whole.columns;
    }
    canvas_print(canvas, left, 0, LOOK_ACCENT, "[");
    canvas_print(canvas, right, 0, LOOK_ACCENT, "]");
    free(shares);
}
