/* Why the GPU is idle at the cursor, and going from gap to gap by size. */
#include "viewer.h"

static const struct pane why_pane;

static vec_details explanation(const struct viewer *viewer)
{
    vec_details details = {0};
    struct gap gap;
    if (view_gap(&viewer->view, &gap))
        gap_details(&details, viewer->trace, &gap);
    else
        vec_push(&details,
                 (struct detail){"no gap",
                                 memory_format("the GPU is busy here, or this is before its first "
                                               "work or after its last; %s goes to the largest gap",
                                               viewer_key_for(viewer, ACTION_NEXT_GAP).text),
                                 true});
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    details_draw(viewer, canvas, focused, "why idle", NULL);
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
    vec_gpus gpus = selection_gpus(&viewer->selection);
    bool found = false;
    vec_each (on, &gpus) {
        struct gap_walk walk = gap_walk_begin(on->subset->profile, on->gpu, SPAN_ALL);
        for (struct gap gap; gap_walk_next(&walk, &gap);) {
            if ((!found || comes_before(&gap, largest)) && (!after || comes_before(after, &gap))) {
                *largest = gap;
                found = true;
            }
        }
    }
    vec_free(&gpus);
    return found;
}

static void go_to_next_largest(struct viewer *viewer)
{
    struct gap here;
    struct gap next;
    bool goes_on = view_gap(&viewer->view, &here) &&
                   event_equals(here.next, viewer->shown_gap.next) &&
                   event_equals(here.before, viewer->shown_gap.before);
    goes_on = goes_on && find_largest(viewer, &here, &next);
    if (!goes_on && !find_largest(viewer, NULL, &next)) {
        viewer_warn(viewer, "no GPU in scope is idle between its first work and its last");
        return;
    }
    viewer->shown_gap = next;
    viewer->shown_gap_place = goes_on ? viewer->shown_gap_place + 1 : 1;
    view_go_to_stretch(&viewer->view, next.next.profile->file_index, event_stream(next.next)->gpu,
                       next.whole, true);
    viewer_open_panel(viewer, &why_pane, SLOT_TREE);
    viewer->focus = SLOT_TIMELINE;
    viewer_say(viewer, "gap %s by size; %s again for the next",
               number_count(viewer->shown_gap_place).text,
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
    state_note_jump(viewer);
    view_go_to_stretch(view, gap_neighbour(&gap).profile->file_index,
                       event_stream(gap_neighbour(&gap))->gpu, span_common(gap.whole, window),
                       false);
}

bool gaps_act(struct viewer *viewer, enum action action)
{
    if (action != ACTION_WHY_IDLE && action != ACTION_NEXT_GAP)
        return false;
    vec_gpus gpus = selection_gpus(&viewer->selection);
    if (!gpus.count) {
        viewer_warn(viewer, "there is no GPU work here, and so no gap in it");
    } else if (action == ACTION_NEXT_GAP) {
        go_to_next_largest(viewer);
    } else if (viewer->panel == &why_pane) {
        viewer_close(viewer);
    } else {
        go_to_meant_gap(viewer);
        viewer_open_panel(viewer, &why_pane, SLOT_TREE);
        viewer->focus = SLOT_TIMELINE;
    }
    vec_free(&gpus);
    return true;
}

static const struct pane why_pane = {
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_NEXT_GAP, ACTION_NONE, "next largest"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .draw = draw,
    DETAILS_OPERATIONS(explanation),
};
