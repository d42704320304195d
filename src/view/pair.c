/* How the two views of a pair keep in step. Their picture is in draw_pair.c. */
#include "view/pair.h"

void pair_init(struct view_pair *pair, const struct selection *const selections[SIDES],
               const struct view *model)
{
    json_t *state = json_object();
    view_store(model, state);
    *pair = (struct view_pair){0};
    for (size_t side = 0; side < SIDES; side++) {
        struct view *view = &pair->views[side];
        view_init(view, selections[side], NULL);
        view_restore_lanes(view, state);
        memcpy(view->lanes.hidden, model->lanes.hidden, sizeof view->lanes.hidden);
        view->full_names = model->full_names;
        view->relative_time = true;
        view_resize(view, model->gutter + model->viewport.columns, model->height);
    }
    json_decref(state);
}

void pair_free(struct view_pair *pair)
{
    for (size_t side = 0; side < SIDES; side++)
        view_free(&pair->views[side]);
    step_alignment_free(&pair->alignment);
}

/* How far the other side's clock is ahead of the leader's, in any one column. */
static int64_t offset_of(const struct view_pair *pair)
{
    return pair->views[!pair->leader].cursor.time_ns - pair->views[pair->leader].cursor.time_ns;
}

/* Gives both sides the leader's `window`. Each may go as far as the other, so they never slip. */
static void share_window(struct view_pair *pair, struct span window)
{
    struct span bounds = window;
    int64_t offsets_ns[SIDES] = {0};
    offsets_ns[!pair->leader] = offset_of(pair);
    for (size_t side = 0; side < SIDES; side++) {
        struct span extent = pair->views[side].selection->trace->extent;
        if (span_exists(extent))
            bounds =
                span_union(bounds, span_shifted((struct span){extent.start_ns, extent.end_ns + 1},
                                                -offsets_ns[side]));
    }
    for (size_t side = 0; side < SIDES; side++) {
        pair->views[side].viewport.bounds = span_shifted(bounds, offsets_ns[side]);
        pair->views[side].viewport.window = span_shifted(window, offsets_ns[side]);
    }
}

static void fit_steps(struct view_pair *pair)
{
    const struct aligned_step *sides = pair->alignment.sides;
    int64_t cursor_ns = pair->views[pair->leader].cursor.time_ns;
    struct span both = span_union(sides[pair->leader].span,
                                  span_shifted(sides[!pair->leader].span, -offset_of(pair)));
    both = span_union(both, (struct span){cursor_ns, cursor_ns + 1});
    share_window(pair, both);
    pair->fitted_ns = span_length(both);
}

/* Two runs of one program mostly have the same lanes; where they do not, the other side stays. */
static void follow_lane(const struct view *leader, struct view *other)
{
    struct spot spot = leader->cursor.spot;
    if (spot.lane < other->lanes.all.count &&
        other->lanes.all.at[spot.lane].kind == leader->lanes.all.at[spot.lane].kind &&
        lanes_is_in_scope(&other->lanes, spot.lane) &&
        (spot.level == NONE || spot.level < lanes_level_count(&other->lanes, spot.lane)))
        other->cursor.spot = spot;
}

/* With `meets_partner`, the other cursor goes into the partner, and not to the GPU's same place. */
static void follow_cursor(struct view_pair *pair, bool meets_partner)
{
    const struct view *leader = &pair->views[pair->leader];
    const struct cursor *cursor = &leader->cursor;
    struct view *other = &pair->views[!pair->leader];
    struct event partner = step_alignment_partner(&pair->alignment, pair->leader, cursor->event);
    int64_t time_ns = step_alignment_time(&pair->alignment, pair->leader, cursor->time_ns);
    /* A range that is drawn over its GPU work is not at its own time. */
    bool is_projected = cursor->event.profile && !event_is_gpu_work(cursor->event) &&
                        lane_is_on_gpu(&leader->lanes.all.at[cursor->spot.lane]);
    other->cursor.event = NO_EVENT;
    follow_lane(leader, other);
    if (partner.profile && !is_projected && view_select_in_scope(other, partner) && meets_partner) {
        struct span span = event_span(partner);
        int64_t into_ns = cursor->time_ns - event_span(cursor->event).start_ns;
        time_ns = span.start_ns + CLAMP(into_ns, 0, span_length(span) - 1);
    }
    other->cursor.time_ns = time_ns;
}

void pair_follow(struct view_pair *pair, enum side_name leader, const struct cursor *before)
{
    const struct view *view = &pair->views[leader];
    pair->leader = leader;
    if (!cursor_equals(before, &view->cursor))
        follow_cursor(pair, true);
    share_window(pair, view->viewport.window);
}

void pair_show(struct view_pair *pair, enum side_name side, struct event event, int64_t time_ns)
{
    struct view *view = &pair->views[side];
    struct gpu_scope on = pair->alignment.sides[side].on;
    bool is_fitted = span_length(view->viewport.window) == pair->fitted_ns;
    bool is_in_step =
        !event.profile ||
        span_touches((struct span){time_ns, time_ns}, pair->alignment.sides[side].span) ||
        step_alignment_has(&pair->alignment, side, event);
    view->cursor.event = NO_EVENT;
    if ((!event.profile || !view_select_in_scope(view, event)) && on.subset)
        view_go_to_stretch(view, on.subset->profile->file_index, on.gpu,
                           (struct span){time_ns, time_ns}, false);
    view_go_to_time(view, time_ns);
    pair->leader = side;
    /* The host may be far ahead of its GPU, so partners there would pull the GPUs' lanes apart. */
    follow_cursor(pair, !on.subset || (event.profile && event_is_gpu_work(event)));
    if (is_fitted && is_in_step)
        fit_steps(pair);
    else
        share_window(pair, view->viewport.window);
}

void pair_show_loss(struct view_pair *pair)
{
    pair_show(pair, (enum side_name)pair->alignment.slower, NO_EVENT,
              pair->alignment.loss.start_ns);
}

void pair_take(struct view_pair *pair, struct step_alignment *alignment)
{
    step_alignment_free(&pair->alignment);
    pair->alignment = *alignment;
    *alignment = (struct step_alignment){0};
    for (size_t side = 0; side < SIDES; side++) {
        pair->views[side].cursor.time_ns = pair->alignment.sides[side].span.start_ns;
        pair->views[side].cursor.event = NO_EVENT;
    }
    fit_steps(pair);
}

void pair_restore(struct view_pair *pair, enum side_name leader, const json_t *const states[SIDES])
{
    for (size_t side = 0; side < SIDES; side++) {
        /* A window may reach past its own profile, by as much as the other side's is long. */
        struct viewport *viewport = &pair->views[side].viewport;
        int64_t margin_ns = MIN(span_length(viewport->bounds), TIME_LIMIT_NS / 4);
        viewport->bounds = (struct span){viewport->bounds.start_ns - margin_ns,
                                         viewport->bounds.end_ns + margin_ns};
        view_restore(&pair->views[side], states[side]);
    }
    pair->leader = leader;
    share_window(pair, pair->views[leader].viewport.window);
}

uint32_t pair_step_beside(const struct view_pair *pair, enum side_name side, bool forward)
{
    struct run_step step = pair_step(pair, side);
    uint32_t index = forward ? step.index + 1 : step.index - 1;
    return step.index != NONE && index < step.iterations->all.count ? index : NONE;
}

static void add_partner(struct buffer *out, const struct view_pair *pair, enum side_name side)
{
    struct event event = pair->views[side].cursor.event;
    struct event partner = step_alignment_partner(&pair->alignment, side, event);
    const char *where = side == BEFORE ? "below" : "above";
    if (!partner.profile) {
        if (step_alignment_has(&pair->alignment, side, event))
            buffer_format(out, pair->alignment.is_partial ? "no partner found %s" : "no partner %s",
                          where);
        return;
    }
    int64_t more_ns = span_length(event_span(event)) - span_length(event_span(partner));
    if (more_ns)
        buffer_format(out, "%s %s than ", duration_text(llabs(more_ns)).text,
                      more_ns > 0 ? "longer" : "shorter");
    else
        buffer_add(out, "as long as ");
    if (strcmp(event_merged_name(event), event_merged_name(partner)) != 0)
        buffer_format(out, "%s ", event_name(partner));
    buffer_add(out, where);
    if (!event_is_gpu_work(event))
        buffer_add(out, ", on the host");
}

void pair_init_caption(struct caption *caption, const struct view_pair *pair, enum side_name side)
{
    struct buffer facts = {0};
    caption_init(caption, &pair->views[side]);
    add_partner(&facts, pair, side);
    if (caption->facts.count)
        buffer_add_item(&facts, " · ", caption->facts.at);
    buffer_free(&caption->facts);
    caption->facts = facts;
}
