#include "step_place.h"

#include "view/follow.h"

enum { LONGEST_NAME = 24 };

/* A step as the GPU or as the host has it. The two lie apart where the host runs ahead. */
static struct span step_span(const struct iterations *iterations, uint32_t index, bool on_gpu)
{
    const struct iteration *step = &iterations->all.at[index];
    if (on_gpu)
        return (struct span){step->period_start_ns,
                             step->period_start_ns + iteration_time_ns(step)};
    return (struct span){step->span.start_ns, MAX(step->until_ns, step->span.end_ns)};
}

static bool holds_about_all(const struct viewport *viewport, struct span step)
{
    int64_t length_ns = span_overlap(step, viewport->bounds);
    return span_overlap(step, viewport->window) >= length_ns - length_ns / 10;
}

/* A step's own range on the thread of `like`; or else on its first thread; or no event. */
static struct event range_of_step(const struct iterations *iterations, uint32_t index,
                                  struct event like)
{
    struct index_range steps = iterations->all.at[index].thread_steps;
    struct event range = iteration_event(iterations, index);
    for (uint32_t at = steps.first; like.profile && at < steps.first + steps.count; at++) {
        const struct thread_step *step = &iterations->thread_steps.at[at];
        if (step->profile == like.profile && step->thread == event_thread(like))
            range = (struct event){step->profile, step->event};
    }
    return event_kind(range) == EVENT_RANGE ? range : NO_EVENT;
}

static bool is_on_step_range(const struct viewer *viewer, uint32_t step)
{
    struct event event = viewer->view.cursor.event;
    return event.profile && event_equals(event, range_of_step(viewer->iterations, step, event));
}

static void anchor_in_gap(struct step_place *place, const struct viewer *viewer, uint32_t step)
{
    struct gap gap;
    if (!view_gap(&viewer->view, &gap) || !gap.next.profile ||
        !occurrence_of(&place->occurrence, viewer->iterations, gap.next) ||
        place->occurrence.step - step > 1)
        return;
    place->anchor = ANCHOR_GAP;
    place->steps_ahead = place->occurrence.step - step;
    place->into_gap =
        (double)(viewer->view.cursor.time_ns - gap.whole.start_ns) / (double)span_length(gap.whole);
}

struct step_place step_place_of(const struct viewer *viewer, uint32_t step, bool is_fitted)
{
    const struct view *view = &viewer->view;
    const struct cursor *cursor = &view->cursor;
    bool on_gpu =
        cursor->spot.lane != NONE && lane_is_on_gpu(&view->lanes.all.at[cursor->spot.lane]);
    struct span span = step_span(viewer->iterations, step, on_gpu);
    struct step_place place = {
        .spot = cursor->spot,
        .on_gpu = on_gpu,
        .cursor_ns = cursor->time_ns - span.start_ns,
        .window_ns = view->viewport.window.start_ns - span.start_ns,
        .has_whole_step = is_fitted || holds_about_all(&view->viewport, span),
        .is_fitted = is_fitted,
        .is_step_range = is_on_step_range(viewer, step),
    };
    if (!cursor->event.profile) {
        if (on_gpu)
            anchor_in_gap(&place, viewer, step);
    } else if (occurrence_of(&place.occurrence, viewer->iterations, cursor->event)) {
        place.anchor = ANCHOR_EVENT;
        place.into_event_ns = cursor->time_ns - cursor->span.start_ns;
    }
    return place;
}

static struct event find_anchor(const struct viewer *viewer, const struct step_place *place,
                                uint32_t step)
{
    const struct iterations *iterations = viewer->iterations;
    const struct lanes *lanes = &viewer->view.lanes;
    if (place->anchor == ANCHOR_TIME || step + place->steps_ahead >= iterations->all.count)
        return NO_EVENT;
    if (!place->is_step_range)
        return occurrence_in(&place->occurrence, iterations, step + place->steps_ahead);
    /* A step of another kind has another name, and may run on another thread. */
    struct event range = range_of_step(iterations, step, place->occurrence.example);
    bool shows = range.profile && lanes_is_in_scope(lanes, lanes_home_of(lanes, range).lane);
    return shows ? range : NO_EVENT;
}

static int64_t time_within(struct span span, int64_t offset_ns)
{
    return span.start_ns + CLAMP(offset_ns, 0, span_length(span) - 1);
}

/* "'gemm'" for the first in a step, and "'gemm' no. 3" for the third. */
static void add_anchor_name(struct buffer *out, const struct step_place *place)
{
    struct event event = place->occurrence.example;
    const char *name = event_is_gpu_work(event) ? event_name(event) : event_merged_name(event);
    size_t length = text_fitting(name, LONGEST_NAME, false);
    buffer_format(out, "'%.*s%s'", (int)length, name, name[length] ? "…" : "");
    if (place->occurrence.index)
        buffer_format(out, " no. %s", number_count(place->occurrence.index + 1).text);
}

/* Adds to `lack` what the step does not have. */
static struct cursor find_cursor(const struct viewer *viewer, const struct step_place *place,
                                 uint32_t step, struct buffer *lack)
{
    struct span span = step_span(viewer->iterations, step, place->on_gpu);
    struct event event = find_anchor(viewer, place, step);
    struct cursor cursor = {time_within(span, place->cursor_ns), place->spot, .event = NO_EVENT};
    if (!event.profile) {
        if (place->anchor != ANCHOR_TIME) {
            buffer_add(lack, place->anchor == ANCHOR_GAP ? "has no gap before " : "has no ");
            add_anchor_name(lack, place);
            buffer_format(lack, "; this is %s into it",
                          duration_text(cursor.time_ns - span.start_ns).text);
        }
        return cursor;
    }
    if (place->anchor == ANCHOR_GAP) {
        int64_t start_ns = event_span(event).start_ns;
        struct gap_walk walk = gap_walk_begin(event.profile, event_stream(event)->gpu,
                                              (struct span){start_ns - 1, start_ns});
        struct gap gap;
        if (gap_walk_next(&walk, &gap)) {
            cursor.time_ns = time_within(
                gap.whole, number_rounded(place->into_gap * (double)span_length(gap.whole)));
            return cursor;
        }
        buffer_add(lack, "has no gap before ");
        add_anchor_name(lack, place);
    }
    cursor = view_cursor_on(&viewer->view, event);
    cursor.time_ns = time_within(cursor.span, place->into_event_ns);
    return cursor;
}

static void add_how_to_fit(struct buffer *out, const struct viewer *viewer, uint32_t step)
{
    const vec_u32 *by_slowness = &viewer->iterations->by_slowness;
    if (by_slowness->count && by_slowness->at[0] == step)
        buffer_add(out, viewer_key_for(viewer, ACTION_SLOWEST).text);
    else if (is_on_step_range(viewer, step))
        buffer_add(out, viewer_key_for(viewer, ACTION_FIT_SELECTION).text);
    else
        buffer_format(out, "%s %s", viewer_key_for(viewer, ACTION_ITERATIONS).text,
                      viewer_key_for(viewer, ACTION_DETAILS).text);
    buffer_add(out, " fits it");
}

bool step_place_go_to(struct viewer *viewer, const struct step_place *place, uint32_t step)
{
    struct view *view = &viewer->view;
    struct span span = step_span(viewer->iterations, step, place->on_gpu);
    struct buffer remark = {0};
    view->cursor.spot = place->spot;
    struct cursor cursor = find_cursor(viewer, place, step, &remark);
    int64_t origin_ns = place->has_whole_step ? span.start_ns : cursor.time_ns - place->cursor_ns;
    view_place(view, cursor, origin_ns + place->window_ns);

    bool holds = holds_about_all(&view->viewport, span);
    if (place->has_whole_step && !holds) {
        buffer_separate(&remark, "; it ");
        buffer_format(&remark, "takes %s, more than the window shows; ",
                      duration_text(span_length(span)).text);
        add_how_to_fit(&remark, viewer, step);
    }
    if (remark.count) {
        struct buffer label = {0};
        iteration_add_title(&label, viewer->iterations, step);
        viewer_warn(viewer, "%s %s", label.at, remark.at);
        buffer_free(&label);
    }
    buffer_free(&remark);
    return holds;
}
