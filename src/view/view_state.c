#include "view/view_state.h"

#include "trace/stored.h"

enum { MOST_ROWS_KEPT = 100, MOST_OPEN_KEPT = 200 };

static const char *const tree_orders[TREE_ORDERS] = {"time", "first", "cpu",
                                                     "gpu",  "count", "name"};

static const char *lane_key(const struct lane *lane)
{
    return lane->series ? lane->series->counter.key : lane_types[lane->kind].words->key;
}

static json_t *store_lane(const struct lanes *lanes, const struct lane *lane)
{
    const struct profile *profile = lane_subset(lanes, lane)->profile;
    json_t *object =
        json_pack("{sssI}", "kind", lane_key(lane), "rank", (json_int_t)lane->file_index);
    if (lane->kind == LANE_STREAM)
        store_stream(object, profile, lane->owner);
    else if (lane_is_on_gpu(lane))
        json_object_set_new(object, "gpu", json_integer(profile->gpus.at[lane->owner].number));
    else
        store_thread(object, profile, lane->owner);
    return object;
}

static uint32_t restore_lane(const struct lanes *lanes, const json_t *object)
{
    const struct profile *profile = restore_profile(object, lanes->selection->trace);
    const char *key = document_get_text(object, "kind", "");
    if (!profile)
        return NONE;
    const uint32_t owners[LANE_OWNERS] = {[OWNER_THREAD] = restore_thread(object, profile),
                                          [OWNER_GPU] = restore_gpu(object, profile),
                                          [OWNER_STREAM] = restore_stream(object, profile)};
    vec_each (lane, &lanes->all)
        if (lane->file_index == profile->file_index &&
            lane->owner == owners[lane_types[lane->kind].owner] && text_same(key, lane_key(lane)))
            return (uint32_t)(lane - lanes->all.at);
    return NONE;
}

void view_store(const struct view *view, json_t *state)
{
    const struct cursor *cursor = &view->cursor;
    json_t *lane = json_null();
    if (cursor->spot.lane != NONE) {
        lane = store_lane(&view->lanes, &view->lanes.all.at[cursor->spot.lane]);
        json_object_set_new(lane, "level",
                            cursor->spot.level == NONE ? json_null()
                                                       : json_integer(cursor->spot.level));
    }
    json_t *folds = json_array();
    vec_each (each, &view->lanes.all) {
        if (each->fold == FOLD_AS_PLANNED)
            continue;
        json_t *fold = store_lane(&view->lanes, each);
        json_object_set_new(fold, "open", json_boolean(each->fold == FOLD_OPEN));
        json_array_append_new(folds, fold);
    }
    store_span(document_member(state, "window"), view->viewport.window);
    json_object_update_new(state,
                           json_pack("{sIsososisosbsb}", "cursor_ns", (json_int_t)cursor->time_ns,
                                     "lane", lane, "selection", store_event(cursor->event),
                                     "top_row", view->top, "folds", folds, "full_names",
                                     view->full_names, "relative_time", view->relative_time));
}

/* A projected range, or a part of a union, is drawn over another span than its event's. */
static struct span span_as_drawn(const struct view *view, struct event event)
{
    struct band band = lanes_band(&view->lanes, view->cursor.spot, view->viewport.window);
    if (band.source == BAND_EVENTS)
        return event_span(event);
    struct track whole = band_track(&band, 0, true);
    struct track track = track_within(&whole, view_cursor_column(view));
    for (uint32_t slice = track.first; slice < track.end; slice++)
        if (event_equals(band_event(&band, &track, slice), event))
            return track_span(&track, slice);
    return event_span(event);
}

static void restore_cursor(struct view *view, const json_t *state)
{
    struct cursor *cursor = &view->cursor;
    const json_t *stored_lane = json_object_get(state, "lane");
    uint32_t lane = restore_lane(&view->lanes, stored_lane);
    int64_t level = -1;
    document_get_integer(stored_lane, "level", &level);
    cursor->event = NO_EVENT;
    if (lane == NONE || !lanes_is_in_scope(&view->lanes, lane))
        return;
    uint32_t levels = lanes_level_count(&view->lanes, lane);
    cursor->spot = (struct spot){lane, level >= 0 && level < levels ? (uint32_t)level : NONE};
    cursor->event = restore_event(json_object_get(state, "selection"), view->selection->trace);
    if (cursor->event.profile)
        cursor->span = span_as_drawn(view, cursor->event);
}

void view_restore(struct view *view, const json_t *state)
{
    struct span window = view->viewport.window;
    vec_each (lane, &view->lanes.all)
        lane->fold = FOLD_AS_PLANNED;
    document_each (fold, json_object_get(state, "folds")) {
        uint32_t lane = restore_lane(&view->lanes, fold);
        if (lane != NONE)
            view->lanes.all.at[lane].fold =
                json_is_true(json_object_get(fold, "open")) ? FOLD_OPEN : FOLD_CLOSED;
    }
    if (!restore_span(json_object_get(state, "window"), &window))
        window = view->viewport.window;
    restore_time(state, "cursor_ns", &view->cursor.time_ns);
    view_show(view, window);
    restore_cursor(view, state);

    int64_t top = 0;
    document_get_integer(state, "top_row", &top);
    view->top = (int)CLAMP(top, 0, INT32_MAX / 2);
    view->full_names = json_is_true(json_object_get(state, "full_names"));
    view->relative_time = json_is_true(json_object_get(state, "relative_time"));
}

static json_t *store_place(const struct tree_view *tree, struct tree_place place)
{
    if (place.node == NONE)
        return json_null();
    const struct tree *own = tree_at(tree, place);
    return store_node(own->subset->profile, tree_source_node(own, place.node));
}

static struct tree_place restore_place(const struct tree_view *tree, const json_t *object)
{
    const struct profile *profile = restore_profile(object, tree->selection->trace);
    uint32_t node = restore_node(object, tree->selection->trace);
    if (node == NONE)
        return NO_PLACE;
    uint32_t file = profile->file_index;
    return (struct tree_place){file, tree_find(&tree->trees.at[file], node)};
}

static void add_if_opened(json_t *open, const struct tree_view *tree, struct tree_place place)
{
    if (tree_view_was_opened(tree, place) && json_array_size(open) < MOST_OPEN_KEPT)
        json_array_append_new(open, store_place(tree, place));
}

json_t *tree_view_store(const struct tree_view *tree)
{
    json_t *open = json_array();
    struct tree_place place = tree->top;
    while (place.node != NONE &&
           (place.node = forest_parent(tree_at(tree, place)->forest, place.node)) != NONE)
        add_if_opened(open, tree, place);
    place = tree->top;
    for (int row = 0; row < MOST_ROWS_KEPT && place.node != NONE;
         row++, place = tree_view_next(tree, place))
        add_if_opened(open, tree, place);
    return json_pack("{sssososo}", "order", tree_orders[tree->order], "current",
                     store_place(tree, tree->current), "top", store_place(tree, tree->top), "open",
                     open);
}

enum tree_order tree_order_stored(const json_t *state)
{
    for (enum tree_order order = 0; order < TREE_ORDERS; order++)
        if (text_same(document_get_text(state, "order", ""), tree_orders[order]))
            return order;
    return TREE_IN_TIME;
}

bool tree_view_restore(struct tree_view *tree, const json_t *state)
{
    struct tree_place current = restore_place(tree, json_object_get(state, "current"));
    struct tree_place top = restore_place(tree, json_object_get(state, "top"));
    if (current.node == NONE)
        return false;
    vec_each (open, &tree->is_open)
        *open = false;
    document_each (item, json_object_get(state, "open")) {
        struct tree_place place = restore_place(tree, item);
        if (place.node != NONE)
            tree_view_set_open(tree, place, true);
    }
    tree->current = current;
    tree->top = top.node == NONE ? current : top;
    return true;
}
