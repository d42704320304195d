#include "graph/idleness.h"
#include "view/view.h"

enum { MOST_RANGES = 32 };

static void describe_counter(struct buffer *out, const struct view *view, const struct lane *lane)
{
    const struct profile *profile = lane_subset(&view->lanes, lane)->profile;
    const struct counter *counter = &lane->series->counter;
    struct counter_reading reading = counter_read(profile, lane->series, view_cursor_column(view));
    if (!reading.points) {
        buffer_add(out, "not sampled here");
    } else if (counter->summing == SUMMING_MEAN) {
        buffer_format(out, "%s in %s", counter_text(counter, reading).text,
                      number_of(reading.points, "sample").text);
    } else {
        struct span moment = {view->cursor.time_ns, view->cursor.time_ns};
        struct counter_reading level = counter_read(profile, lane->series, moment);
        buffer_format(out, "%s allocated", counter_text(counter, level).text);
        if (reading.value > level.value)
            buffer_format(out, ", up to %s in this column", counter_text(counter, reading).text);
        if (counter->is_lower_bound)
            buffer_add(out, " · more may date from before the capture");
    }
}

/* Where all of the GPU is idle, and not just the lane. */
static void add_cause(struct buffer *out, const struct view *view, struct span lane_gap)
{
    struct gap gap;
    if (!view_gap(view, &gap))
        return;
    struct gap_account account;
    struct explainer explainer = explainer_new(gap_neighbour(&gap).profile);
    gap_explain(&explainer, &gap, &account);
    explainer_free(&explainer);
    if (span_length(gap.whole) != span_length(lane_gap))
        buffer_format(out, ", the GPU for %s", duration_text(span_length(gap.whole)).text);
    buffer_add(out, " · ");
    gap_add_summary(out, &account);
}

static void describe_gap(struct caption *caption, const struct view *view)
{
    const struct cursor *cursor = &view->cursor;
    const struct lanes *lanes = &view->lanes;
    uint32_t head = lanes_head_of(lanes, cursor->spot.lane);
    struct band band = lanes_band(lanes, cursor->spot, view->viewport.window);
    struct span gap = SPAN_ALL;
    for (uint32_t i = 0; i < band.tracks.count; i++) {
        struct track track = band_track(&band, i, false);
        gap = span_common(gap, track_gap_at(&track, cursor->time_ns));
    }

    lanes_add_name(&caption->name, lanes, head);
    if (head != cursor->spot.lane) {
        buffer_add(&caption->name, " ");
        lanes_add_name(&caption->name, lanes, cursor->spot.lane);
    }
    const struct lane *lane = &lanes->all.at[cursor->spot.lane];
    const char *word = lane_is_on_gpu(lane) && !lane_is_stack(lane) ? "idle" : "nothing";
    if (lane->series)
        describe_counter(&caption->facts, view, lane);
    else if (!span_exists(gap))
        buffer_add(&caption->facts, band.subset->filtered ? "left out by the filter" : "busy");
    else if (gap.start_ns == SPAN_ALL.start_ns)
        buffer_format(&caption->facts, "%s so far", word);
    else if (gap.end_ns == SPAN_ALL.end_ns)
        buffer_format(&caption->facts, "%s from here on", word);
    else
        buffer_format(&caption->facts, "%s for %s", word, duration_text(span_length(gap)).text);
    if (lane_is_on_gpu(lane) && (!lane->series || series_is_metric(lane->series)))
        add_cause(&caption->facts, view, gap);
    buffer_format(&caption->facts, " · at %s",
                  duration_text_in(cursor->time_ns, SECOND_NS, MICROSECOND_NS).text);

    struct event range = view_context(view);
    if (!range.profile)
        return;
    profile_add_thread_name(&caption->path, range.profile, event_thread(range));
    buffer_add(&caption->path, " is in ");
    size_t before = caption->path.count;
    range_tree_add_path(&caption->path, range, MOST_RANGES);
    buffer_add(&caption->path, caption->path.count > before ? " › " : "");
    event_add_shown_name(&caption->path, range, false);
}

void caption_init(struct caption *caption, const struct view *view)
{
    struct event event = view->cursor.event;
    *caption = (struct caption){0};
    if (!event.profile) {
        if (view->cursor.spot.lane != NONE)
            describe_gap(caption, view);
        return;
    }
    event_add_shown_name(&caption->name, event, view->full_names);
    if (view->lanes.all.at[view->cursor.spot.lane].kind == LANE_PROJECTED)
        buffer_format(&caption->facts, "spans %s of this GPU · CPU ",
                      duration_text(span_length(view->cursor.span)).text);
    details_add_summary(&caption->facts, view->selection->trace, event);

    vec_u32 ranges = {0};
    size_t inferred = range_tree_path(event, &ranges);
    if (ranges.count)
        buffer_add(&caption->path, "in ");
    else if (event_is_migration(event))
        buffer_add(&caption->path, "a migration of managed memory");
    else if (event_is_gpu_work(event))
        buffer_add(&caption->path, event_link(event).profile ? "launched outside any range"
                                                             : "its launch is not in this file");
    range_tree_add_path(&caption->path, event, MOST_RANGES);
    buffer_add(&caption->path, inferred ? "  (inferred)" : "");
    vec_free(&ranges);
}

void caption_free(struct caption *caption)
{
    buffer_free(&caption->name);
    buffer_free(&caption->facts);
    buffer_free(&caption->path);
}
