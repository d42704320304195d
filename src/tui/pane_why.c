/* Why the GPU is idle at the cursor, and going from gap to gap by size. */
#include "graph/idleness.h"
#include "iterations.h"
#include "panel.h"
#include "state.h"

/* The gap last gone to for its size, and its place in that order. */
struct gap_by_size {
    struct gap gap;
    int64_t place;
};

/* Warns the user if the scope has no GPU work. */
static bool has_gpu_work(struct viewer *viewer)
{
    if (!viewer->selection.gpus.count)
        viewer_warn(viewer, "there is no GPU work here, and so no gap in it");
    return viewer->selection.gpus.count > 0;
}

static void describe_gap(const struct viewer *viewer, struct description *out)
{
    struct gap gap;
    buffer_add(&out->title, "why idle");
    if (view_gap(&viewer->view, &gap))
        gap_details(&out->details, viewer->trace, &gap);
    else
        details_add_long(out, "no gap",
                         memory_format("the GPU is busy here, or this is before its first "
                                       "work or after its last; %s goes to the largest gap",
                                       viewer_key_for(viewer, ACTION_NEXT_GAP).text));
}

/* Longer first, then earlier, then by rank and event: no two gaps are equal. */
static bool comes_before(const struct gap *a, const struct gap *b)
{
    int order = COMPARE(span_length(b->whole), span_length(a->whole));
    return (order ? order : event_order(a->next, b->next)) < 0;
}

/* The largest after `after` in that order, or of all where that is NULL. */
static bool find_largest(const struct viewer *viewer, const struct gap *after, struct gap *largest)
{
    bool found = false;
    vec_each (on, &viewer->selection.gpus) {
        struct gap_walk walk = gap_walk_begin(on->subset->profile, on->gpu, SPAN_ALL);
        for (struct gap gap; gap_walk_next(&walk, &gap);) {
            if ((!found || comes_before(&gap, largest)) && (!after || comes_before(after, &gap))) {
                *largest = gap;
                found = true;
            }
        }
    }
    return found;
}

void why_go_to_next_gap(struct viewer *viewer, enum action action)
{
    (void)action;
    if (!has_gpu_work(viewer))
        return;
    struct gap_by_size *last = pane_state(viewer, &why_pane);
    struct gap here;
    struct gap next;
    bool goes_on = view_gap(&viewer->view, &here) && event_equals(here.next, last->gap.next) &&
                   event_equals(here.before, last->gap.before);
    goes_on = goes_on && find_largest(viewer, &here, &next);
    if (!goes_on && !find_largest(viewer, NULL, &next)) {
        viewer_warn(viewer, "no GPU in scope is idle between its first work and its last");
        return;
    }
    last->gap = next;
    last->place = goes_on ? last->place + 1 : 1;
    view_go_to_stretch(&viewer->view, next.next.profile->file_index, event_stream(next.next)->gpu,
                       next.whole, true);
    pane_open(viewer, &why_pane);
    viewer_say(viewer, "gap %s by size; %s again for the next", number_count(last->place).text,
               viewer_key_for(viewer, ACTION_NEXT_GAP).text);
}

/* The gap before selected work, or the largest under any other selection. */
static void go_to_meant_gap(struct viewer *viewer)
{
    struct view *view = &viewer->view;
    const struct cursor *cursor = &view->cursor;
    struct span window = view->viewport.window;
    struct span meant = {cursor->time_ns, cursor->time_ns + 1};
    struct gap gap;
    if (cursor->event.profile && iterations_shown(viewer).count)
        meant = window;
    else if (cursor->event.profile)
        meant = span_common(window, (struct span){cursor->span.start_ns - 1, cursor->span.end_ns});
    bool is_there = view_largest_gap(view, meant, &gap);
    if (!is_there && !view_largest_gap(view, window, &gap))
        return;
    if (!is_there)
        viewer_say(viewer,
                   "the GPU is not idle at the cursor, so this is the window's largest gap");
    if (is_there && !cursor->event.profile)
        return;
    jumps_note(viewer);
    view_go_to_stretch(view, gap_neighbour(&gap).profile->file_index,
                       event_stream(gap_neighbour(&gap))->gpu, span_common(gap.whole, window),
                       false);
}

static void open_why(struct viewer *viewer)
{
    if (!has_gpu_work(viewer))
        return;
    if (!pane_is_open(viewer, &why_pane))
        go_to_meant_gap(viewer);
    pane_open(viewer, &why_pane);
}

const struct pane why_pane = {
    DETAILS_PANEL,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_NEXT_GAP, ACTION_NONE, "next largest"},
            HINTS_TO_CLOSE,
        },
    .seat = SEAT_UNFOCUSED,
    .state_size = sizeof(struct gap_by_size),
    .keeps_state = true,
    .open = open_why,
    .describe = describe_gap,
    .stored_as = "why",
};
