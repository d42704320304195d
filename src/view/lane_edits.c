/* What the user does to the lanes: folding, pinning, hiding and moving them. */
#include "view/view.h"

/* The lane that the cursor's row is named after; NONE without lanes. */
static uint32_t named_lane(struct view *view)
{
    int row = view_arrange(view);
    if (row < 0)
        return NONE;
    uint32_t lane = view->cursor.spot.lane;
    return view->lanes.rows.at[row].is_title ? lanes_head_of(&view->lanes, lane) : lane;
}

static bool has_levels_left_out(const struct lanes *lanes, uint32_t lane)
{
    vec_each (row, &lanes->rows)
        if (row->spot.lane == lane && row->spot.level != NONE &&
            (row->levels_above || row->levels_below))
            return true;
    return !lane_is_stack(&lanes->all.at[lane]) && lanes_level_count(lanes, lane) > 1;
}

static void close_group(struct view *view, uint32_t lane)
{
    view->lanes.all.at[lane].fold = FOLD_CLOSED;
    view->cursor.spot = (struct spot){lane, NONE};
}

void view_toggle_fold(struct view *view)
{
    struct lanes *lanes = &view->lanes;
    uint32_t named = named_lane(view);
    uint32_t index = view->cursor.spot.lane;
    if (named == NONE)
        return;
    struct lane *lane = &lanes->all.at[index];
    if (lane->end) {
        lane->fold = lanes_is_open(lanes, index, NONE) ? FOLD_CLOSED : FOLD_OPEN;
    } else if (named != index) {
        close_group(view, named);
    } else if (lane->fold == FOLD_OPEN || has_levels_left_out(lanes, index)) {
        lane->fold = lane->fold == FOLD_OPEN ? FOLD_AS_PLANNED : FOLD_OPEN;
        if (view->cursor.event.profile && lane->kind != LANE_PROJECTED)
            view->cursor.spot = lanes_home_of(lanes, view->cursor.event);
    } else {
        close_group(view, lane->parent);
    }
}

uint32_t view_toggle_wish(struct view *view, enum lane_wish wish)
{
    struct lanes *lanes = &view->lanes;
    uint32_t named = named_lane(view);
    if (named == NONE)
        return NONE;
    struct lane *lane = &lanes->all.at[named];
    enum lane_wish wanted = lane->wish == wish ? WISH_NONE : wish;
    if (wanted != WISH_HIDDEN || lanes->shows_all) {
        lane->wish = wanted;
        return named;
    }
    /* The cursor holds its lane in sight, so it leaves for the nearest row that stays. */
    int here = view_arrange(view);
    uint32_t end = MAX(MAX(lane->end, lane->rank_end), named + 1);
    for (int distance = 1; distance < (int)lanes->rows.count; distance++) {
        for (int row = here + distance; row >= here - distance; row -= 2 * distance) {
            uint32_t other =
                (size_t)row < lanes->rows.count ? lanes->rows.at[row].spot.lane : named;
            if (other >= named && other < end)
                continue;
            view_go_to_row(view, row);
            lane->wish = wanted;
            return named;
        }
    }
    return NONE;
}

static bool can_swap(const struct lanes *lanes, uint32_t lane, uint32_t other)
{
    const struct lane *own = &lanes->all.at[lane];
    const struct lane *second = &lanes->all.at[other];
    return lane != other && own->parent == second->parent && own->leader == second->leader &&
           !lane_is_stack(own) && !lane_is_stack(second) &&
           lanes_is_pinned(lanes, lane) == lanes_is_pinned(lanes, other);
}

bool view_move_lane(struct view *view, bool down)
{
    struct lanes *lanes = &view->lanes;
    uint32_t named = named_lane(view);
    if (named != NONE && lane_is_stack(&lanes->all.at[named]))
        named = lanes_head_of(lanes, named);
    for (int row = view_arrange(view); named != NONE && (size_t)row < lanes->rows.count;
         row += down ? 1 : -1) {
        uint32_t other = lanes->rows.at[row].spot.lane;
        if (lane_is_head(&lanes->all.at[named]))
            other = lanes_head_of(lanes, other);
        if (can_swap(lanes, named, other)) {
            uint32_t place = lanes->all.at[named].place;
            lanes->all.at[named].place = lanes->all.at[other].place;
            lanes->all.at[other].place = place;
            return true;
        }
    }
    return false;
}
