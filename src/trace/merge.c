#include "trace/merge.h"

static bool is_earlier(const struct merge_head *a, const struct merge_head *b)
{
    if (a->start_ns != b->start_ns)
        return a->start_ns < b->start_ns;
    return a->tag != b->tag ? a->tag < b->tag : a->slice < b->slice;
}

static void swap(struct merge_head *a, struct merge_head *b)
{
    struct merge_head first = *a;
    *a = *b;
    *b = first;
}

/* Moves to the first kept slice from `slice` on. */
static bool seek(struct merge_head *head, uint32_t slice)
{
    head->slice = slice < head->end && bits_has(head->kept, slice)
                      ? slice
                      : bits_first(head->kept, slice, head->end);
    if (head->slice != NONE)
        head->start_ns = head->starts[head->slice] + head->offset_ns;
    return head->slice != NONE;
}

void merge_add(struct merge *merge, const struct track *track, const uint64_t *kept, uint32_t tag)
{
    struct merge_head head = {.tag = tag,
                              .end = track->end,
                              .starts = track->slices->start_ns.at,
                              .kept = kept,
                              .offset_ns = track->offset_ns};
    if (!seek(&head, track->first))
        return;
    vec_push(&merge->heap, head);
    struct merge_head *heap = merge->heap.at;
    for (size_t at = merge->heap.count - 1; at && is_earlier(&heap[at], &heap[(at - 1) / 2]);
         at = (at - 1) / 2)
        swap(&heap[at], &heap[(at - 1) / 2]);
}

void merge_add_tracks(struct merge *merge, const struct profile *profile, struct index_range tracks,
                      struct span window, const uint64_t *kept)
{
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track whole = profile_track(profile, number);
        struct track part = track_within(&whole, window);
        merge_add(merge, &part, kept, number);
    }
}

bool merge_next(struct merge *merge, uint32_t *slice, uint32_t *tag)
{
    struct merge_head *heap = merge->heap.at;
    if (!merge->heap.count)
        return false;
    *slice = heap->slice;
    *tag = heap->tag;
    if (!seek(heap, heap->slice + 1))
        *heap = heap[--merge->heap.count];
    for (size_t at = 0, child = 0; (child = 2 * at + 1) < merge->heap.count; at = child) {
        child += child + 1 < merge->heap.count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &heap[at]))
            break;
        swap(&heap[at], &heap[child]);
    }
    return true;
}

void merge_free(struct merge *merge)
{
    vec_free(&merge->heap);
}
