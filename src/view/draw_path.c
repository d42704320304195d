/* Lights the critical path in a row of the timeline, by dimming all that is not on it. */
#include "view/draw_path.h"
#include "base/sort.h"

enum { GAP = 2 };

const struct cover *path_cover_of_lane(const struct path_cover *path, const struct lanes *lanes,
                                       const struct lane *lane)
{
    enum cover_owner owner = lane_is_on_gpu(lane) ? COVER_GPU : COVER_THREAD;
    return path_cover_of(path, lane_subset(lanes, lane)->profile,
                         lane->kind == LANE_STREAM ? COVER_STREAM : owner, lane->owner);
}

/* A thin event is lit where the path has half of it; any column, where the path has a quarter. */
static bool is_lit(const struct cover *cover, struct span column, double drawn_share)
{
    double share = cover ? (double)cover_ns(cover, column) / (double)span_length(column) : 0;
    return share >= 0.25 || (share > 0 && drawn_share > 0 && share >= drawn_share / 2);
}

/* Whether a lane is where its thread's own time shows, even while no event is open. */
static bool stands_for_thread(const struct lane *lane)
{
    return lane->kind == LANE_THREAD || lane->kind == LANE_CALLS;
}

void view_light_path(const struct view *view, struct spot spot, const vec_segments *segments,
                     const struct canvas *canvas)
{
    const struct lane *lane = &view->lanes.all.at[spot.lane];
    const struct cover *cover = path_cover_of_lane(view->path, &view->lanes, lane);
    size_t next = 0;
    for (int x = 0; !lane->series && x < view->viewport.columns; x++) {
        struct span column = viewport_column(&view->viewport, x);
        while (next < segments->count && segments->at[next].column + segments->at[next].width <= x)
            next++;
        const struct segment *segment =
            next < segments->count && segments->at[next].column <= x ? &segments->at[next] : NULL;
        double drawn_share = segment && segment->shape == SHAPE_HEIGHT ? segment->share : 0;
        if (!span_overlap(column, view->path->span))
            continue;
        if (!is_lit(cover, column, drawn_share))
            canvas_dim(canvas, x, 0);
        else if (stands_for_thread(lane) && canvas_is_blank(canvas, x, 0))
            canvas_fill(canvas, x, 0, 1, canvas_look(canvas, LOOK_ACCENT), "─");
    }
}

vec_text path_legend(const struct path_cover *path, struct span window)
{
    vec_keyed kinds = {0};
    vec_text entries = {0};
    int64_t all_ns = 0;
    vec_each (kind, &path->kinds) {
        int64_t ns = cover_ns(&kind->cover, window);
        vec_push(&kinds, (struct keyed){-ns, (uint32_t)kinds.count});
        all_ns += ns;
    }
    sort_keyed(kinds.at, kinds.count);
    vec_each (kind, &kinds)
        if (-kind->key > all_ns / 200)
            vec_push(
                &entries,
                memory_format("%s %s", path->kinds.at[kind->item].kind,
                              number_percent((double)-kind->key / (double)MAX(all_ns, 1)).text));
    vec_free(&kinds);
    return entries;
}

int view_draw_path_legend(const struct view *view, const struct canvas *canvas)
{
    struct span window = view->viewport.window;
    int x = canvas_print(canvas, 1, 0, LOOK_ACCENT, "critical path") + GAP;
    if (!view->path || !span_contains(view->path->span, window))
        return canvas_print(canvas, x, 0, LOOK_FAINT, "is being found…");
    vec_text entries = path_legend(view->path, window);
    bool is_empty = !entries.count;
    vec_each (entry, &entries)
        if (x + (int)strlen(*entry) <= canvas->area.width)
            x = canvas_print(canvas, x, 0, LOOK_PLAIN, *entry) + GAP;
    vec_text_free(&entries);
    if (is_empty)
        return canvas_print(canvas, x, 0, LOOK_FAINT, "nothing is launched or runs in this window");
    return x + (int)strlen("of this window") > canvas->area.width
               ? x
               : canvas_print(canvas, x - 1, 0, LOOK_FAINT, "of this window");
}
