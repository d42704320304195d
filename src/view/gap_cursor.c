/* The cursor and the GPUs' gaps. */
#include "view/view.h"

/* A thread has the first GPU in scope that its process uses, or else any. */
const struct lane *view_gpu(const struct view *view)
{
    const struct lanes *lanes = &view->lanes;
    if (view->cursor.spot.lane == NONE)
        return NULL;
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, view->cursor.spot.lane)];
    const struct profile *profile = lane_subset(lanes, head)->profile;
    uint32_t gpu = NONE;
    if (head->kind == LANE_GPU)
        return head;
    vec_each (stream, &profile->streams) {
        if (!bits_has(lane_subset(lanes, head)->gpus.at, stream->gpu))
            continue;
        bool is_own = stream->process == profile->threads.at[head->owner].process;
        if (is_own || gpu == NONE)
            gpu = stream->gpu;
        if (is_own)
            break;
    }
    return gpu == NONE ? NULL : &lanes->all.at[lanes_find(lanes, LANE_GPU, head->file_index, gpu)];
}

bool view_largest_gap(const struct view *view, struct span span, struct gap *largest)
{
    const struct lane *gpu = view_gpu(view);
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

bool view_is_in_gap(const struct view *view, struct gap *gap)
{
    const struct cursor *cursor = &view->cursor;
    return !cursor->event.profile && cursor->spot.lane != NONE &&
           lane_is_on_gpu(&view->lanes.all.at[cursor->spot.lane]) && view_gap(view, gap);
}

void view_go_to_stretch(struct view *view, uint32_t file, uint32_t gpu, struct span stretch,
                        bool fit)
{
    struct lanes *lanes = &view->lanes;
    uint32_t head = lanes_find(lanes, LANE_GPU, file, gpu);
    if (head != NONE && lanes_is_in_scope(lanes, head))
        view->cursor.spot = (struct spot){
            lanes->all.at[head].fold == FOLD_CLOSED ? head : lanes_main_stream(lanes, head), NONE};
    int64_t margin_ns = span_length(stretch) / 4;
    if (fit)
        view_fit(view, (struct span){stretch.start_ns - margin_ns, stretch.end_ns + margin_ns});
    view_go_to_time(view, stretch.start_ns + span_length(stretch) / 2);
    view->cursor.event = NO_EVENT;
}
