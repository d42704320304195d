/* Flattens a GPU's streams into single tracks, for its folded row, its busy share and its gaps. */
#include "trace/build.h"
#include "trace/merge.h"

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
    struct index_range tracks = profile_gpu_tracks(profile, gpu);
    struct merge merge = {0};
    for (uint32_t i = tracks.first; i < tracks.first + tracks.count; i++) {
        struct track track = profile_track(profile, i);
        merge_add(&merge, &track, kept,
                  profile->owners.at[i].owner - profile->gpus.at[gpu].streams.first);
    }

    /* The first track is written in place; the others are small, and are appended to it. */
    struct slices others[UNION_TRACKS] = {0};
    struct flat flats[UNION_TRACKS];
    for (size_t i = 0; i < UNION_TRACKS; i++)
        flats[i] = (struct flat){i ? &others[i] : unions, &unions->long_ns, INT64_MIN};
    for (uint32_t event = 0, stream = 0; merge_next(&merge, &event, &stream);) {
        struct span span = slice_span(events, event);
        add_visible_part(&flats[UNION_ALL], event, span);
        if (profile->classes.at[events->item.at[event]].kind == EVENT_COPY)
            add_visible_part(&flats[UNION_COPIES], event, span);
        if (stream >= MAJOR_STREAMS)
            add_visible_part(&flats[UNION_MINOR_STREAMS], event, span);
    }
    merge_free(&merge);

    vec_push(&unions->tracks, (struct index_range){0, (uint32_t)unions->item.count});
    for (size_t i = 1; i < UNION_TRACKS; i++) {
        size_t count = others[i].item.count;
        vec_push(&unions->tracks,
                 (struct index_range){(uint32_t)unions->item.count, (uint32_t)count});
        vec_append(&unions->start_ns, others[i].start_ns.at, count);
        vec_append(&unions->length, others[i].length.at, count);
        vec_append(&unions->item, others[i].item.at, count);
        slices_free(&others[i]);
    }
    slice_index_build(&unions->index, unions);
}
