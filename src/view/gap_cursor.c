/* The cursor and the GPUs' gaps. */
#include "view/view.h"

/* The cursor's own GPU; or for a thread, the first in scope that its process uses, or else any. */
static const struct lane *gpu_at_cursor(const struct view *view)
{
    const struct lanes *lanes = &view->lanes;
    if (view->cursor.spot.lane == NONE)
        return NULL;
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, view->cursor.spot.lane)];
    const struct profile *profile = lane_subset(lanes, head)->profile;
    const struct lane *any = NULL;
    if (head->kind == LANE_GPU)
        return head;
    vec_each (stream, &profile->streams) {
        if (!bits_has(lane_subset(lanes, head)->gpus.at, stream->gpu))
            continue;
        bool is_own = stream->process == profile->threads.at[head->owner].process;
        if (is_own || !any)
            any = &lanes->all.at[lanes_find(lanes, LANE_GPU, head->file_index, stream->gpu)];
        if (is_own)
            break;
    }
    return any;
}

bool view_largest_gap(const struct view *view, struct span span, struct gap *largest)
{
    const struct lane *gpu = gpu_at_cursor(view);
    bool found = false;
    if (!gpu)
        return false;
    struct gap_walk walk =
        gap_walk_begin(lane_subset(&view->lanes, gpu)->profile, gpu->owner, span);
    for (struct gap gap; gap_walk_next(&walk, &gap); found = true)
        if (!found || span_length(gap.span) > span_length(largest->span))
            *largest = gap;
    return found;
}

bool view_gap(const struct view *view, struct gap *gap)
{
    if (!view_largest_gap(view, (struct span){view->cursor.time_ns, view->cursor.time_ns + 1}, gap))
        return false;
    gap->span = gap->whole;
    return true;
}

void view_go_to_stretch(struct view *view, uint32_t file, uint32_t gpu, struct span stretch,
                        bool fit)
{
    struct lanes *lanes = &view->lanes;
    uint32_t head = lanes_find(lanes, LANE_GPU, file, gpu);
    const struct profile *profile = view->selection->trace->profiles.at[file];
    if (head != NONE && lanes_is_in_scope(lanes, head))
        view->cursor.spot = (struct spot){
            lanes_is_open(lanes, head, view->cursor.spot.lane)
                ? lanes_find(lanes, LANE_STREAM, file, profile->gpus.at[gpu].streams.first)
                : head,
            NONE};
    int64_t margin_ns = span_length(stretch) / 4;
    if (fit)
        view_fit(view, (struct span){stretch.start_ns - margin_ns, stretch.end_ns + margin_ns});
    view_go_to_time(view, stretch.start_ns + span_length(stretch) / 2);
    view->cursor.event = NO_EVENT;
}
