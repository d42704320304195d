/* Flattens a GPU's streams into single tracks, for its folded row, its busy share and its gaps. */
#include "trace/build.h"

/* The next event of one track, in a heap that keeps the earliest on top. */
struct head {
    int64_t start_ns;
    uint32_t event;
    uint32_t end;
    bool is_minor;
};

static bool is_earlier(const struct head *a, const struct head *b)
{
    return a->start_ns != b->start_ns ? a->start_ns < b->start_ns : a->event < b->event;
}

static void sift_down(struct head *heap, size_t count, size_t at)
{
    for (size_t child = 0; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
        if (!is_earlier(&heap[child], &heap[at]))
            break;
        struct head parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

struct flat {
    struct slices *slices;
    vec_i64 *long_ns;
    int64_t covered_until_ns;
};

static void add_visible_part(struct flat *flat, uint32_t event, struct span span)
{
    if (span.start_ns < flat->covered_until_ns && span.end_ns <= flat->covered_until_ns)
        return;
    span.start_ns = MAX(span.start_ns, flat->covered_until_ns);
    flat->covered_until_ns = span.end_ns;
    vec_push(&flat->slices->start_ns, span.start_ns);
    vec_push(&flat->slices->length, length_pack(flat->long_ns, span_length(span)));
    vec_push(&flat->slices->item, event);
}

void unions_build(struct slices *unions, const struct profile *profile, uint32_t gpu,
                  const uint64_t *kept)
{
    const struct slices *events = &profile->events;
    struct run streams = profile->gpus.at[gpu].streams;
    VEC(struct head) heap = {0};
    for (uint32_t i = 0; i < streams.count; i++) {
        struct run tracks = profile->streams.at[streams.first + i].tracks;
        for (uint32_t n = 0; n < tracks.count; n++) {
            struct track track = profile_track(profile, tracks.first + n);
            uint32_t event = bits_first(kept, track.first, track.end);
            if (event != NONE)
                vec_push(&heap, (struct head){events->start_ns.at[event], event, track.end,
                                              i >= MAJOR_STREAMS});
        }
    }
    for (size_t at = heap.count; at-- > 0;)
        sift_down(heap.at, heap.count, at);

    /* The first track is written in place; the others are small, and are appended to it. */
    struct slices others[UNION_TRACKS] = {0};
    struct flat flats[UNION_TRACKS];
    for (size_t i = 0; i < UNION_TRACKS; i++)
        flats[i] = (struct flat){i ? &others[i] : unions, &unions->long_ns, INT64_MIN};
    while (heap.count) {
        struct head *top = heap.at;
        struct span span = slice_span(events, top->event);
        add_visible_part(&flats[UNION_ALL], top->event, span);
        if (profile->labels.at[events->item.at[top->event]].kind == EVENT_COPY)
            add_visible_part(&flats[UNION_COPIES], top->event, span);
        if (top->is_minor)
            add_visible_part(&flats[UNION_MINOR_STREAMS], top->event, span);
        top->event = bits_first(kept, top->event + 1, top->end);
        if (top->event == NONE)
            *top = heap.at[--heap.count];
        else
            top->start_ns = events->start_ns.at[top->event];
        sift_down(heap.at, heap.count, 0);
    }
    vec_free(&heap);

    vec_push(&unions->tracks, (struct run){0, (uint32_t)unions->item.count});
    for (size_t i = 1; i < UNION_TRACKS; i++) {
        size_t count = others[i].item.count;
        vec_push(&unions->tracks, (struct run){(uint32_t)unions->item.count, (uint32_t)count});
        vec_append(&unions->start_ns, others[i].start_ns.at, count);
        vec_append(&unions->length, others[i].length.at, count);
        vec_append(&unions->item, others[i].item.at, count);
        slices_free(&others[i]);
    }
    slice_index_build(&unions->index, unions);
}
