#include "view/view_state.h"

#include "trace/stored.h"

enum { MOST_ROWS_KEPT = 100, MOST_OPEN_KEPT = 200 };

static const char *const tree_orders[TREE_ORDERS] = {"time",  "first", "cpu",   "gpu",
                                                     "count", "name",  "weight"};
static const char *const wishes[] = {[WISH_PINNED] = "pinned", [WISH_HIDDEN] = "hidden"};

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

/* The lanes that the user has pinned, hidden or moved, and what the plan of the rows goes by. */
static json_t *store_arrangement(const struct lanes *lanes)
{
    json_t *changed = json_array();
    json_t *leading = json_array();
    json_t *sight = json_object();
    for (uint32_t i = 0; i < lanes->all.count; i++) {
        const struct lane *lane = &lanes->all.at[i];
        if (i == lanes->leading[0] || i == lanes->leading[1])
            json_array_append_new(leading, store_lane(lanes, lane));
        if (lane->wish == lane_first_wish(lane) && lane->place == i)
            continue;
        json_t *own = store_lane(lanes, lane);
        if (lane->wish)
            json_object_set_new(own, wishes[lane->wish], json_true());
        if (lane->place != i)
            json_object_set_new(own, "in_place_of", store_lane(lanes, &lanes->all.at[lane->place]));
        json_array_append_new(changed, own);
    }
    store_span(sight, lanes->sight);
    return json_pack("{sosososb}", "changed", changed, "leading", leading, "sight", sight, "all",
                     lanes->shows_all);
}

/* Whichever lane has that place gets this one's, so that no two ever have the same. */
static void take_place(struct lanes *lanes, uint32_t lane, uint32_t place)
{
    vec_each (other, &lanes->all)
        if (other->place == place)
            other->place = lanes->all.at[lane].place;
    lanes->all.at[lane].place = place;
}

void view_restore_lanes(struct view *view, const json_t *state)
{
    struct lanes *lanes = &view->lanes;
    const json_t *stored = json_object_get(state, "lanes");
    for (uint32_t i = 0; stored && i < lanes->all.count; i++) {
        lanes->all.at[i].wish = lane_first_wish(&lanes->all.at[i]);
        lanes->all.at[i].place = i;
    }
    document_each (own, json_object_get(stored, "changed")) {
        uint32_t lane = restore_lane(lanes, own);
        uint32_t place = restore_lane(lanes, json_object_get(own, "in_place_of"));
        if (lane != NONE)
            lanes->all.at[lane].wish = WISH_NONE;
        for (enum lane_wish wish = WISH_PINNED; lane != NONE && wish <= WISH_HIDDEN; wish++)
            if (json_is_true(json_object_get(own, wishes[wish])))
                lanes->all.at[lane].wish = wish;
        if (lane != NONE && place != NONE)
            take_place(lanes, lane, place);
    }
}

static void restore_plan(struct view *view, const json_t *stored)
{
    struct lanes *lanes = &view->lanes;
    struct span window = view->viewport.window;
    /* The plan that is still in force must not make the cursor's group lead. */
    if (stored && view->cursor.spot.lane != NONE)
        lanes->all.at[lanes_head_of(lanes, view->cursor.spot.lane)].planned_open = true;
    lanes->leading[0] = lanes->leading[1] = NONE;
    document_each (own, json_object_get(stored, "leading")) {
        uint32_t head = restore_lane(lanes, own);
        if (head != NONE && lane_is_head(&lanes->all.at[head]))
            lanes->leading[lanes->all.at[head].kind == LANE_THREAD] = head;
    }
    struct span sight = window;
    restore_span(json_object_get(stored, "sight"), &sight);
    lanes_set_sight(lanes, span_contains(sight, window) ? sight : window, window);
    lanes->shows_all = json_is_true(json_object_get(stored, "all"));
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
    json_object_set_new(state, "lanes", store_arrangement(&view->lanes));
    document_extend(state, json_pack("{sIsososisosbsb}", "cursor_ns", (json_int_t)cursor->time_ns,
                                     "lane", lane, "selection", store_event(cursor->event),
                                     "top_row", view->top, "folds", folds, "full_names",
                                     view->full_names, "relative_time", view->relative_time));
    json_object_set_new(state, "critical_path", json_boolean(view->lights_path));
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
    view_restore_lanes(view, state);
    restore_plan(view, json_object_get(state, "lanes"));

    int64_t top = 0;
    document_get_integer(state, "top_row", &top);
    view->top = (int)CLAMP(top, 0, INT32_MAX / 2);
    view->full_names = json_is_true(json_object_get(state, "full_names"));
    view->relative_time = json_is_true(json_object_get(state, "relative_time"));
    view->lights_path = json_is_true(json_object_get(state, "critical_path"));
}

static json_t *store_place(const struct tree_view *tree, struct tree_place place)
{
    if (place.node == NONE)
        return json_null();
    const struct tree *own = tree_at(tree, place);
    uint32_t anchor = tree_anchor(own, place.node);
    uint32_t found = tree_find(own, anchor);
    json_t *object = store_node(own->subset->profile, anchor);
    /* A row that stands for no event is known by one near it, and by what kind of row it is. */
    if (found != place.node)
        document_extend(object,
                        json_pack("{sIsb}", "depth", (json_int_t)own->forest->depth.at[place.node],
                                  "idle", tree_row(own, place.node).kind == ROW_IDLE));
    return object;
}

/* The child of a root that has its idle time; or else the root. */
static uint32_t idle_row(const struct tree *own, uint32_t root)
{
    for (uint32_t node = root + 1; node < forest_end(own->forest, root);
         node = forest_end(own->forest, node))
        if (tree_row(own, node).kind == ROW_IDLE)
            return node;
    return root;
}

static struct tree_place restore_place(const struct tree_view *tree, const json_t *object)
{
    const struct profile *profile = restore_profile(object, tree->selection->trace);
    uint32_t node = restore_node(object, tree->selection->trace);
    int64_t depth = 0;
    if (node == NONE)
        return NO_PLACE;
    const struct tree *own = &tree->trees.at[profile->file_index];
    node = tree_find(own, node);
    if (node != NONE && json_is_true(json_object_get(object, "idle")))
        node = idle_row(own, forest_ancestor(own->forest, node, 0));
    else if (node != NONE && document_get_integer(object, "depth", &depth))
        node = forest_ancestor(own->forest, node, (uint32_t)CLAMP(depth, 0, INT32_MAX));
    return (struct tree_place){profile->file_index, node};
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
    json_t *step = span_exists(tree->form.step) ? json_object() : json_null();
    store_span(step, tree->form.step);
    return json_pack("{sssbsosososo}", "order", tree_orders[tree->form.order], "by_step",
                     tree->form.by_step, "step", step, "current", store_place(tree, tree->current),
                     "top", store_place(tree, tree->top), "open", open);
}

struct tree_form tree_form_stored(const json_t *state)
{
    struct tree_form form = {TREE_IN_TIME, false, SPAN_NONE};
    for (enum tree_order order = 0; order < TREE_ORDERS; order++)
        if (text_same(document_get_text(state, "order", ""), tree_orders[order]))
            form.order = order;
    form.by_step = form.order != TREE_IN_TIME && json_is_true(json_object_get(state, "by_step"));
    if (!form.by_step || !restore_span(json_object_get(state, "step"), &form.step))
        form.step = SPAN_NONE;
    return form;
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
