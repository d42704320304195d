/* Which lanes have something in sight, and which of them therefore have a row. */
#include "lane_sight.h"

/* The sight grows with each pan until it is this many windows long, and then starts again. */
enum { MOST_WINDOWS = 3 };

void lanes_set_sight(struct lanes *lanes, struct span sight, struct span window)
{
    if (!span_contains(sight, lanes->sight) || !span_contains(lanes->sight, sight))
        lanes->sight_number++;
    lanes->sight = sight;
    lanes->window_ns = span_length(window);
}

void lanes_look_at(struct lanes *lanes, struct span window)
{
    struct span both = span_union(lanes->sight, window);
    bool is_pan = span_length(window) == lanes->window_ns && span_touches(window, lanes->sight) &&
                  span_length(both) / MOST_WINDOWS <= lanes->window_ns;
    lanes_set_sight(lanes, is_pan ? both : window, window);
}

static uint32_t count_levels(struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    if (own->series)
        return 1;
    struct band band = lanes_band(lanes, (struct spot){lane, NONE}, lanes->sight);
    if (span_contains(lanes->sight, SPAN_ALL))
        return band.tracks.count;
    uint32_t levels = 0;
    for (uint32_t level = 0; level < band.tracks.count; level++)
        levels += band_level_touches(&band, level, lanes->sight);
    return levels;
}

static uint32_t own_levels(struct lanes *lanes, uint32_t lane)
{
    struct lane *own = &lanes->all.at[lane];
    if (span_contains(lanes->sight, SPAN_ALL))
        return count_levels(lanes, lane); /* which is quick, and leaves the window's counts alone */
    if (own->sight_number != lanes->sight_number) {
        own->levels_in_sight = count_levels(lanes, lane);
        own->sight_number = lanes->sight_number;
    }
    return own->levels_in_sight;
}

uint32_t lane_levels(struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    if (own->kind != LANE_THREAD)
        return own_levels(lanes, lane);
    for (uint32_t child = lane + 1; child < own->end; child++)
        if (!lane_is_minor(lanes, child) && own_levels(lanes, child))
            return 1;
    return 0;
}

bool lane_is_minor(const struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    const struct lane_type *type = &lane_types[own->kind];
    return !lane_is_head(own) && type->owner == OWNER_THREAD && type->source == BAND_EVENTS &&
           role_kinds[type->tracks]->is_minor && !lanes->all.at[own->parent].has_only_minor;
}

int lane_row_count(struct lanes *lanes, uint32_t lane)
{
    enum { MOST_OPEN_ROWS = 64 };
    const struct lane *own = &lanes->all.at[lane];
    int most = own->end || own->fold != FOLD_OPEN ? own->planned_rows : MOST_OPEN_ROWS;
    return most == 1 ? 1 : (int)CLAMP(lane_levels(lanes, lane), 1U, (uint32_t)most);
}

/* Whether the cursor or a pin gives it a row. */
static bool is_held(const struct lanes *lanes, uint32_t lane, uint32_t cursor)
{
    const struct lane *own = &lanes->all.at[lane];
    return cursor == lane || (cursor > lane && cursor < own->end) || own->wish == WISH_PINNED;
}

/* Whether the lanes above it are open and not hidden. */
static bool is_uncovered(const struct lanes *lanes, uint32_t lane, uint32_t cursor)
{
    for (const struct lane *own = &lanes->all.at[lane];;) {
        uint32_t above = lane_is_head(own) ? own->leader : own->parent;
        if (above == NONE || (lane_is_head(own) && !lanes_is_in_scope(lanes, above)))
            return true;
        own = &lanes->all.at[above];
        bool has_cursor = cursor >= above && cursor < MAX(own->end, own->rank_end);
        if (!lanes_is_open(lanes, above, cursor) ||
            (own->wish == WISH_HIDDEN && !lanes->shows_all && !has_cursor))
            return false;
        if (own->wish == WISH_PINNED)
            return true;
    }
}

static enum presence own_presence(struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, lane)];
    if (lanes->hidden[own->kind] && (!lane_is_head(own) || own->is_minor))
        return PRESENCE_NONE;
    if (lanes->shows_all)
        return PRESENCE_SHOWN;
    if (own->wish == WISH_HIDDEN)
        return PRESENCE_HIDDEN;
    if (own->kind == LANE_GPU || own->is_granted || own->fold == FOLD_OPEN ||
        (head->kind == LANE_GPU && lane == lanes_main_stream(lanes, lanes_head_of(lanes, lane))))
        return PRESENCE_SHOWN;
    if (!lane_levels(lanes, lane))
        return PRESENCE_QUIET;
    bool is_sampled = own->series && own->series->counter.summing == SUMMING_MEAN;
    bool is_extra = is_sampled || own->is_bystander || lane_is_minor(lanes, lane);
    return is_extra && head->fold != FOLD_OPEN ? PRESENCE_EXTRA : PRESENCE_SHOWN;
}

/* As far as it does not depend on whether its head shows. */
static enum presence presence_alone(struct lanes *lanes, uint32_t lane, uint32_t cursor)
{
    if (!lanes_is_in_scope(lanes, lane))
        return PRESENCE_NONE;
    if (is_held(lanes, lane, cursor))
        return PRESENCE_SHOWN;
    return is_uncovered(lanes, lane, cursor) ? own_presence(lanes, lane) : PRESENCE_NONE;
}

enum presence lane_presence(struct lanes *lanes, uint32_t lane, uint32_t cursor)
{
    uint32_t head = lanes_head_of(lanes, lane);
    if (head != lane && !is_held(lanes, lane, cursor) &&
        (!is_uncovered(lanes, lane, cursor) ||
         presence_alone(lanes, head, cursor) != PRESENCE_SHOWN))
        return PRESENCE_NONE;
    return presence_alone(lanes, lane, cursor);
}

bool lane_is_title(const struct lanes *lanes, uint32_t first, size_t count)
{
    const struct lane *own = &lanes->all.at[first];
    return !own->end && (lane_is_stack(own) || count == 1 || !lane_is_on_gpu(own));
}
