/* How many rows each lane gets, and which of its levels they show. */
#include "view/lanes.h"

enum { MOST_PROJECTED_ROWS = 3, MOST_RANGE_ROWS = 8, MOST_OPEN_ROWS = 64 };

static int rows_of(const struct lanes *lanes, uint32_t lane)
{
    const struct lane *own = &lanes->all.at[lane];
    if (own->end || own->fold != FOLD_OPEN)
        return own->planned_rows;
    uint32_t levels = lanes_level_count(lanes, lane);
    return (int)MIN(levels, (uint32_t)MOST_OPEN_ROWS);
}

static bool head_shows(const struct lanes *lanes, uint32_t head, uint32_t cursor)
{
    const struct lane *own = &lanes->all.at[head];
    bool is_folded = own->leader != NONE && !lanes_is_open(lanes, own->leader, cursor) &&
                     lanes_is_in_scope(lanes, own->leader);
    return !is_folded && lanes_is_in_scope(lanes, head) &&
           (!own->is_minor || !lanes->hidden[LANE_THREAD] || (cursor >= head && cursor < own->end));
}

/* The lane that shows below a shown `lane`; the first one for NONE. */
static uint32_t next_shown(const struct lanes *lanes, uint32_t lane, uint32_t cursor)
{
    if (lane != NONE && lanes->all.at[lane].end && !lanes_is_open(lanes, lane, cursor))
        lane = lanes->all.at[lane].end - 1;
    for (lane++; lane < lanes->all.count; lane++) {
        const struct lane *own = &lanes->all.at[lane];
        if (lane_is_head(own) && !head_shows(lanes, lane, cursor))
            lane = own->end - 1;
        else if (lane_is_head(own) || !lanes->hidden[own->kind] || lane == cursor)
            return lane;
    }
    return NONE;
}

static int rows_between(const struct lanes *lanes, uint32_t first, uint32_t end)
{
    int rows = 0;
    for (uint32_t lane = first; lane < end; lane = next_shown(lanes, lane, NONE))
        rows += rows_of(lanes, lane);
    return rows;
}

static void try_opening(struct lanes *lanes, uint32_t lane, int *spare)
{
    struct lane *own = &lanes->all.at[lane];
    if (own->fold != FOLD_AS_PLANNED || own->planned_open)
        return;
    own->planned_open = true;
    int added = rows_between(lanes, lane, MAX(own->end, own->rank_end)) - 1;
    own->planned_open = added <= *spare;
    *spare -= own->planned_open ? added : 0;
}

/* Opens up to `most` heads of one kind. Threads that do not fit may be below the screen's edge. */
static void open_heads(struct lanes *lanes, enum lane_kind kind, int most, int *spare)
{
    for (uint32_t lane = 0; most > 0 && *spare > 0 && lane < lanes->all.count;
         lane = lanes->all.at[lane].end) {
        if (lanes->all.at[lane].kind == kind && head_shows(lanes, lane, NONE)) {
            try_opening(lanes, lane, spare);
            /* A lesser thread is not opened in place of a busier one. */
            bool is_refused =
                lanes->all.at[lane].fold == FOLD_AS_PLANNED && !lanes->all.at[lane].planned_open;
            most = is_refused && kind == LANE_THREAD ? 0 : most - 1;
        }
    }
}

/* GPUs are there to be compared, so all of them get the row or none does. */
static void deepen(struct lanes *lanes, enum lane_kind kind, int rows, int most_lanes, int *spare)
{
    int wanted = 0;
    if (*spare <= 0)
        return;
    for (uint32_t lane = next_shown(lanes, NONE, NONE); lane != NONE && kind == LANE_PROJECTED;
         lane = next_shown(lanes, lane, NONE))
        wanted += lanes->all.at[lane].kind == kind && lanes->all.at[lane].planned_rows < rows;
    if (wanted > *spare)
        return;
    for (uint32_t lane = next_shown(lanes, NONE, NONE);
         lane != NONE && *spare > 0 && most_lanes > 0; lane = next_shown(lanes, lane, NONE)) {
        struct lane *own = &lanes->all.at[lane];
        most_lanes -= own->kind == kind;
        if (own->kind == kind && own->fold != FOLD_OPEN && own->planned_rows < rows &&
            (uint32_t)own->planned_rows < lanes_level_count(lanes, lane)) {
            own->planned_rows++;
            --*spare;
        }
    }
}

int lanes_plan(struct lanes *lanes, int height)
{
    enum { ALL = INT32_MAX, THREADS_IN_SIGHT = 4 };
    vec_each (lane, &lanes->all) {
        lane->planned_open = false;
        lane->planned_rows = 1;
    }
    int spare = height;
    int threads = 0;
    for (uint32_t lane = 0; lane < lanes->all.count; lane = lanes->all.at[lane].end)
        if (head_shows(lanes, lane, NONE) &&
            (lanes->all.at[lane].kind == LANE_GPU || threads++ < MIN(THREADS_IN_SIGHT, height / 5)))
            spare -= rows_between(lanes, lane, lanes->all.at[lane].end);

    open_heads(lanes, LANE_GPU, 1, &spare);
    open_heads(lanes, LANE_THREAD, 1, &spare);
    deepen(lanes, LANE_RANGES, 2, 1, &spare);
    open_heads(lanes, LANE_GPU, 2, &spare);
    deepen(lanes, LANE_RANGES, 3, 1, &spare);
    open_heads(lanes, LANE_GPU, ALL, &spare);
    deepen(lanes, LANE_PROJECTED, 2, ALL, &spare);
    open_heads(lanes, LANE_THREAD, THREADS_IN_SIGHT, &spare);
    for (int rows = 2; rows <= MOST_RANGE_ROWS; rows++) {
        deepen(lanes, LANE_PROJECTED, MIN(rows, MOST_PROJECTED_ROWS), ALL, &spare);
        deepen(lanes, LANE_RANGES, rows, ALL, &spare);
        if (rows == 4) {
            spare -= MAX(threads - MIN(THREADS_IN_SIGHT, height / 5), 0);
            open_heads(lanes, LANE_THREAD, ALL, &spare);
        }
    }
    return rows_between(lanes, next_shown(lanes, NONE, NONE), NONE);
}

/* Outer levels that one range fills say little, and give way to deeper ones where rows are few. */
static uint32_t first_to_show(const struct band *band, const vec_u32 *levels, uint32_t rows,
                              struct span window, uint32_t wanted)
{
    uint32_t first = 0;
    uint32_t context = band->source == BAND_EVENTS && rows > 1;
    while (levels->count - first > rows &&
           band_level_is_backdrop(band, levels->at[first], window) &&
           band_level_is_backdrop(band, levels->at[first + context], window))
        first++;
    for (uint32_t i = 0; i < levels->count; i++)
        if (levels->at[i] == wanted)
            first = CLAMP(first, i - MIN(i, rows - 1), i);
    return first;
}

static void add_levels(struct lanes *lanes, uint32_t lane, struct span window, uint32_t wanted)
{
    struct band band = lanes_band(lanes, (struct spot){lane, NONE}, window);
    uint32_t rows = (uint32_t)rows_of(lanes, lane);
    vec_u32 levels = {0};
    for (uint32_t level = 0; level < band.tracks.count; level++)
        if (band.tracks.count <= rows || level == wanted ||
            band_level_touches(&band, level, window))
            vec_push(&levels, level);
    if (!levels.count)
        vec_push(&levels, 0);
    uint32_t first = first_to_show(&band, &levels, rows, window, wanted);
    uint32_t count = (uint32_t)levels.count;
    for (uint32_t i = first; i < first + rows; i++)
        vec_push(&lanes->rows,
                 (struct lane_row){
                     .spot = {lane, i < count ? levels.at[i] : NONE},
                     .is_first = i == first,
                     .is_blank = i >= count,
                     .levels_above = i == first ? first : 0,
                     .levels_below = i + 1 == first + rows && i < count ? count - i - 1 : 0,
                 });
    vec_free(&levels);
}

void lanes_arrange(struct lanes *lanes, struct span window, struct spot cursor)
{
    lanes->rows.count = 0;
    for (uint32_t lane = next_shown(lanes, NONE, cursor.lane); lane != NONE;
         lane = next_shown(lanes, lane, cursor.lane)) {
        const struct lane *own = &lanes->all.at[lane];
        if (lane_is_stack(own) || (!own->end && own->fold == FOLD_OPEN))
            add_levels(lanes, lane, window, lane == cursor.lane ? cursor.level : NONE);
        else
            vec_push(&lanes->rows, (struct lane_row){.spot = {lane, NONE}, .is_first = true});
    }
}
