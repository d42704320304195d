#include "view/pair.h"

#include "base/file.h"

/* Each view may go as far as the other, so that the two never slip. */
static void share_bounds(struct view_pair *pair)
{
    struct span both = {0, 1};
    for (size_t side = 0; side < SIDES; side++) {
        struct span extent = pair->views[side].selection->trace->extent;
        if (span_exists(extent))
            both = span_union(both, span_shifted((struct span){extent.start_ns, extent.end_ns + 1},
                                                 -pair->origin_ns[side]));
    }
    for (size_t side = 0; side < SIDES; side++)
        pair->views[side].viewport.bounds = span_shifted(both, pair->origin_ns[side]);
}

static void show_from_origins(struct view_pair *pair, int64_t length_ns)
{
    struct view *before = &pair->views[BEFORE];
    share_bounds(pair);
    view_show(before, span_shifted((struct span){0, MAX(length_ns, 1)}, pair->origin_ns[BEFORE]));
    view_go_to_time(before, pair->origin_ns[BEFORE]);
    before->cursor.event = pair->views[AFTER].cursor.event = NO_EVENT;
    pair_follow(pair, BEFORE);
}

static struct span work_of(const struct trace *trace)
{
    struct span work = SPAN_NONE;
    vec_each (profile, &trace->profiles)
        vec_each (gpu, &(*profile)->gpus)
            work = span_union(work, profile_shift(*profile, gpu->span));
    return span_exists(work)              ? work
           : span_exists(trace->captured) ? trace->captured
                                          : (struct span){0, 1};
}

void pair_init(struct view_pair *pair, const struct selection *const selections[SIDES],
               const struct iterations *const iterations[SIDES])
{
    int64_t length_ns = 0;
    for (size_t side = 0; side < SIDES; side++) {
        struct span work = work_of(selections[side]->trace);
        view_init(&pair->views[side], selections[side], iterations[side]);
        pair->iterations[side] = iterations[side];
        pair->aligned[side] = NONE;
        pair->origin_ns[side] = work.start_ns;
        pair->views[side].relative_time = true;
        length_ns = MAX(length_ns, span_length(work));
    }
    show_from_origins(pair, length_ns);
}

void pair_free(struct view_pair *pair)
{
    for (size_t side = 0; side < SIDES; side++)
        view_free(&pair->views[side]);
}

/* A side's aligned iteration; without one, what is in view. */
static struct span aligned_window(const struct view_pair *pair, size_t side)
{
    if (pair->aligned[side] == NONE)
        return pair->views[side].viewport.window;
    return iterations_window(pair->iterations[side], (struct index_range){pair->aligned[side], 1});
}

void pair_align(struct view_pair *pair, const uint32_t iterations[SIDES])
{
    int64_t length_ns = 0;
    for (size_t side = 0; side < SIDES; side++) {
        pair->aligned[side] = iterations[side];
        struct span window = aligned_window(pair, side);
        pair->origin_ns[side] = window.start_ns;
        length_ns = MAX(length_ns, span_length(window));
    }
    show_from_origins(pair, length_ns + length_ns / 50);
}

bool pair_step(struct view_pair *pair, bool forward)
{
    uint32_t next[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        next[side] = forward ? pair->aligned[side] + 1 : pair->aligned[side] - 1;
        if (next[side] >= pair->iterations[side]->all.count)
            return false;
    }
    pair_align(pair, next);
    return true;
}

void pair_follow(struct view_pair *pair, enum side_name leader)
{
    const struct view *first = &pair->views[leader];
    struct view *other = &pair->views[!leader];
    int64_t offset_ns = pair->origin_ns[!leader] - pair->origin_ns[leader];
    other->viewport.window = span_shifted(first->viewport.window, offset_ns);
    other->cursor.time_ns = first->cursor.time_ns + offset_ns;
    other->cursor.event = NO_EVENT;
}

/* A bounded search: where the iteration is long, the example itself serves. */
static struct event first_like(const struct view *view, struct event example, struct span window)
{
    enum { MOST_STEPS = 20000 };
    struct event event = NO_EVENT;
    for (int i = 0; i < MOST_STEPS; i++) {
        event = selection_step(view->selection, event, window.start_ns, true);
        if (!event.profile || event_span(event).start_ns >= window.end_ns)
            break;
        if (event.profile == example.profile && event_kind(event) == event_kind(example) &&
            (event_is_gpu_work(event)
                 ? event_class_of(event)->full_name == event_class_of(example)->full_name
                 : event_class_of(event)->group == event_class_of(example)->group))
            return event;
    }
    return example;
}

void pair_select_like(struct view_pair *pair, const struct event examples[SIDES])
{
    struct event found[SIDES] = {NO_EVENT, NO_EVENT};
    enum side_name leader = examples[BEFORE].profile ? BEFORE : AFTER;
    for (size_t side = 0; side < SIDES; side++)
        if (examples[side].profile)
            found[side] =
                first_like(&pair->views[side], examples[side], aligned_window(pair, side));
    if (!found[leader].profile || !view_select_in_scope(&pair->views[leader], found[leader]))
        return;
    pair_follow(pair, leader);
    if (leader == BEFORE && found[AFTER].profile &&
        span_touches(event_span(found[AFTER]), pair->views[AFTER].viewport.window)) {
        struct span window = pair->views[AFTER].viewport.window;
        view_select_in_scope(&pair->views[AFTER], found[AFTER]);
        view_show(&pair->views[AFTER], window);
    }
}

void pair_draw(struct view_pair *pair, enum side_name side, const struct canvas *canvas,
               bool focused)
{
    struct view *view = &pair->views[side];
    const struct trace *trace = view->selection->trace;
    uint32_t aligned = pair->aligned[side];
    int head = MIN(PAIR_HEAD_ROWS, canvas->area.height - 1);
    struct buffer title = {0};
    buffer_format(&title, "%s · %s", side == BEFORE ? "before" : "after",
                  file_name(trace->profiles.at[0]->path));
    if (aligned != NONE) {
        int64_t time_ns = iteration_time_ns(&pair->iterations[side]->all.at[aligned]);
        buffer_add(&title, " · ");
        iteration_add_name(&title, pair->iterations[side], aligned);
        buffer_format(&title, " · %s", duration_text(time_ns).text);
    }
    if (head > 0)
        canvas_title(canvas, title.at, focused);
    buffer_free(&title);
    view_resize(view, canvas->area.width, MAX(canvas->area.height - head, 0));
    lanes_plan(&view->lanes, view->height);
    if (!focused && !view->cursor.event.profile)
        view_keep_planned_folds(view);
    struct canvas part = canvas_row(canvas, 1);
    if (head > 1)
        view_draw_ruler(view, &part, (struct markers){0});
    part = canvas_part(canvas, (struct area){0, head, canvas->area.width, view->height});
    if (view->lanes.all.count)
        view_draw_lanes(view, &part, focused);
}
