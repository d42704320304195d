/* The rows of the lanes that show: their order, and which levels they have. */
#include "lane_sight.h"

enum { MOST_ABOVE = 4 }; /* a rank's GPU, a head, the less busy streams, and the lane itself */

bool lanes_is_pinned(const struct lanes *lanes, uint32_t lane)
{
    return lanes->all.at[lane].wish == WISH_PINNED ||
           lanes->all.at[lanes_head_of(lanes, lane)].wish == WISH_PINNED;
}

/* The places of the lane and of those above it, the outermost last. Returns how many there are. */
static size_t places_of(const struct lanes *lanes, uint32_t lane, uint32_t places[MOST_ABOVE])
{
    size_t count = 0;
    for (; lane != NONE && count < MOST_ABOVE; count++) {
        const struct lane *own = &lanes->all.at[lane];
        places[count] = own->place;
        lane = lane_is_head(own) ? own->leader : own->parent;
    }
    return count;
}

static int place_order(const void *a, const void *b, void *context)
{
    const struct lanes *lanes = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    uint32_t places[2][MOST_ABOVE];
    size_t counts[] = {places_of(lanes, first, places[0]), places_of(lanes, second, places[1])};
    int order = COMPARE(lanes_is_pinned(lanes, second), lanes_is_pinned(lanes, first));
    while (!order && counts[0] && counts[1]) {
        counts[0]--;
        counts[1]--;
        order = COMPARE(places[0][counts[0]], places[1][counts[1]]);
    }
    order = order ? order : COMPARE(counts[0], counts[1]);
    return order ? order : COMPARE(first, second);
}

/* The caller frees them. */
static vec_u32 shown_lanes(struct lanes *lanes, uint32_t cursor)
{
    vec_u32 shown = {0};
    bool is_reordered = false;
    lanes->quiet_count = lanes->hidden_count = 0;
    for (uint32_t lane = 0; lane < lanes->all.count; lane++) {
        const struct lane *own = &lanes->all.at[lane];
        enum presence presence = lane_presence(lanes, lane, cursor);
        if (presence == PRESENCE_SHOWN)
            vec_push(&shown, lane);
        else if (presence == PRESENCE_HIDDEN)
            lanes->hidden_count++;
        else if (presence != PRESENCE_NONE)
            lanes->quiet_count++;
        is_reordered |= own->place != lane || own->wish == WISH_PINNED;
    }
    if (is_reordered && shown.count)
        qsort_r(shown.at, shown.count, sizeof *shown.at, place_order, lanes);
    return shown;
}

/* A GPU's step says little that the thread's does not, so its phases take a row that is alone. */
static bool gives_way(const struct band *band, const uint32_t *level, uint32_t rows,
                      struct span window)
{
    if (band->source == BAND_PROJECTED && rows == 1) {
        struct track own = band_track(band, level[0], false);
        struct track next = band_track(band, level[1], false);
        struct coverage outer = track_coverage(&own, window);
        struct coverage inner = track_coverage(&next, window);
        if (outer.longest_ns >= span_length(window) / 3 &&
            inner.covered_ns >= outer.covered_ns / 2 &&
            inner.longest_ns >= span_length(window) / 12)
            return true;
    }
    /* A thread with rows to spare keeps one range that fills the window, to say where it is. */
    bool keeps_context = band->source == BAND_EVENTS && rows > 2;
    return band_level_is_backdrop(band, level[0], window) &&
           band_level_is_backdrop(band, level[keeps_context], window);
}

static uint32_t first_to_show(const struct band *band, const vec_u32 *levels, uint32_t rows,
                              struct span window, uint32_t wanted)
{
    uint32_t first = 0;
    while (levels->count - first > rows && gives_way(band, &levels->at[first], rows, window))
        first++;
    for (uint32_t i = 0; i < levels->count; i++)
        if (levels->at[i] == wanted)
            first = CLAMP(first, i - MIN(i, rows - 1), i);
    return first;
}

static void add_levels(struct lanes *lanes, uint32_t lane, struct span window, uint32_t wanted)
{
    struct band band = lanes_band(lanes, (struct spot){lane, NONE}, window);
    vec_u32 levels = {0};
    for (uint32_t level = 0; level < band.tracks.count; level++)
        if (level == wanted || band_level_touches(&band, level, lanes->sight))
            vec_push(&levels, level);
    if (!levels.count)
        vec_push(&levels, 0);
    uint32_t count = (uint32_t)levels.count;
    uint32_t rows = MIN((uint32_t)lane_row_count(lanes, lane), count);
    /* The plan counts only the levels in sight, so an empty one with the cursor comes on top. */
    rows += rows + 1 == count && lane_levels(lanes, lane) == rows;
    uint32_t first = first_to_show(&band, &levels, rows, window, wanted);
    for (uint32_t i = first; i < first + rows; i++)
        vec_push(&lanes->rows, (struct lane_row){
                                   .spot = {lane, levels.at[i]},
                                   .is_first = i == first,
                                   .levels_above = i == first ? first : 0,
                                   .levels_below = i + 1 == first + rows ? count - i - 1 : 0,
                               });
    vec_free(&levels);
}

/* Whether the lane after `head` among those shown stands in for it. */
static bool has_title(const struct lanes *lanes, const uint32_t *head, const uint32_t *end)
{
    size_t count = 0;
    while (head + count + 1 < end && lanes_head_of(lanes, head[count + 1]) == *head)
        count++;
    return count && lane_is_title(lanes, head[1], count);
}

void lanes_arrange(struct lanes *lanes, struct span window, struct spot cursor)
{
    lanes_look_at(lanes, window);
    vec_u32 shown = shown_lanes(lanes, cursor.lane);
    bool is_title = false;
    lanes->rows.count = 0;
    lanes->pinned_rows = 0;
    vec_each (lane, &shown) {
        const struct lane *own = &lanes->all.at[*lane];
        size_t first = lanes->rows.count;
        if (lane_is_head(own) && has_title(lanes, lane, shown.at + shown.count)) {
            is_title = true;
            continue;
        }
        if (lane_is_stack(own) || (!own->end && own->fold == FOLD_OPEN))
            add_levels(lanes, *lane, window, *lane == cursor.lane ? cursor.level : NONE);
        else
            vec_push(&lanes->rows, (struct lane_row){.spot = {*lane, NONE}, .is_first = true});
        lanes->rows.at[first].is_title = is_title || lane_is_head(own);
        if (lanes_is_pinned(lanes, *lane))
            lanes->pinned_rows = (int)lanes->rows.count;
        is_title = false;
    }
    vec_free(&shown);
}
