/* The kept events of many tracks, in order of start, at O(log tracks) each. Zeroed, it is empty. */
#pragma once

#include "trace/profile.h"

struct merge_head {
    int64_t start_ns;
    uint32_t tag;
    uint32_t slice;
    uint32_t end;
    const int64_t *starts;
    const uint64_t *kept;
    int64_t offset_ns;
};

struct merge {
    VEC(struct merge_head) heap;
};

/* `kept` stands in for the track's own filter. Equal starts go by `tag`, and then by slice. */
void merge_add(struct merge *merge, const struct track *track, const uint64_t *kept, uint32_t tag);

/* The events of a run of tracks that touch a window. Each one's tag is its track's number. */
void merge_add_tracks(struct merge *merge, const struct profile *profile, struct index_range tracks,
                      struct span window, const uint64_t *kept);

/* When the next event starts; INT64_MAX at the end. */
static inline int64_t merge_next_ns(const struct merge *merge)
{
    return merge->heap.count ? merge->heap.at->start_ns : INT64_MAX;
}

/* False at the end. */
bool merge_next(struct merge *merge, uint32_t *slice, uint32_t *tag);
void merge_free(struct merge *merge);
