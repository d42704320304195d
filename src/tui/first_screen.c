/* Where the viewer starts when neither a flag nor a saved view says: on what matters most. */
#include "diagnose/headline.h"
#include "iterations.h"
#include "rows.h"
#include "state.h"
#include "timeline.h"

/* From the GPUs' first work to their last, without a start that is long and nearly empty. */
static struct span gpu_work_of(const struct selection *selection)
{
    enum { SLIGHT_PARTS = 100, ROUNDS = 20 };
    struct span all = SPAN_NONE;
    int64_t begins_ns = INT64_MAX;
    vec_each (on, &selection->gpus) {
        struct track work = subset_union(on->subset, on->gpu, UNION_ALL);
        struct span own = track_extent(&work);
        if (!span_exists(own))
            continue;
        all = span_union(all, own);
        int64_t slight_ns = track_coverage(&work, own).covered_ns / SLIGHT_PARTS;
        struct span start = own; /* narrows to where the slight part of the work has been done */
        for (int round = 0; round < ROUNDS; round++) {
            int64_t middle_ns = start.start_ns + span_length(start) / 2;
            if (track_coverage(&work, (struct span){own.start_ns, middle_ns}).covered_ns >
                slight_ns)
                start.end_ns = middle_ns;
            else
                start.start_ns = middle_ns;
        }
        begins_ns = MIN(begins_ns, start.start_ns);
    }
    if (span_exists(all) && begins_ns - all.start_ns > span_length(all) / 3)
        all.start_ns = MAX(begins_ns - (all.end_ns - begins_ns) / 16, all.start_ns);
    return all;
}

/* To the longest of a row's kernels; or for a row in which the GPU waits, to its largest gap. */
static void point_at(struct viewer *viewer, struct tree_place place, struct span period)
{
    struct view *view = &viewer->view;
    const struct tree *tree = tree_at(&viewer->tree, place);
    struct tree_row row = tree_row(tree, place.node);
    struct span window = view->viewport.window;
    uint32_t node = tree_anchor(tree, place.node);
    while (!range_tree_event(tree->subset->profile, node).profile)
        node++;
    struct event event =
        row.event.profile ? row.event : range_tree_member(tree->subset->profile, node);
    if ((row.event.profile && !span_touches(event_span(event), window)) ||
        !view_select_in_scope(view, event))
        return;
    struct span meant = row.event.profile ? span_common(event_span(event), period) : period;
    struct gap gap;
    if (row.idle_ns > row.weight_ns / 2 && view_largest_gap(view, meant, &gap)) {
        /* Off its middle, which leaves room for its label. */
        gap.span.start_ns += span_length(gap.span) / 2;
        view_go_to_stretch(view, tree->subset->profile->file_index,
                           event_stream(gap_neighbour(&gap))->gpu, gap.span, false);
    }
    view_show(view, window);
}

void first_screen_open(struct viewer *viewer)
{
    struct view *view = &viewer->view;
    uint32_t step = headline_step(viewer->iterations);
    struct index_range run = {step, step != NONE};
    if (view->cursor.spot.lane == NONE)
        return;
    /* What a filter keeps may lie anywhere. */
    if (scope_picks_events(&viewer->scope)) {
        tree_begin(viewer, NONE);
        return;
    }
    struct span work = gpu_work_of(&viewer->selection);
    if (run.count)
        iteration_go_to(viewer, run);
    else if (span_length(work) && headline_has_work(&viewer->selection))
        view_show(view, work);
    struct tree_place heaviest = tree_begin(viewer, step);
    struct span period = view->viewport.window;
    if (run.count) {
        const struct iteration *own = &viewer->iterations->all.at[step];
        period = (struct span){own->period_start_ns, own->period_start_ns + iteration_time_ns(own)};
    }
    if (heaviest.node != NONE)
        point_at(viewer, heaviest, period);
    view_lead_with_cursor(view);
    tree_open_to(viewer, heaviest);
    iterations_set_shown(viewer, run);
}
