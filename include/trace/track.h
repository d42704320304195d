/*
 * The interval index: what lets a frame cost in proportion to the screen, not to the trace.
 *
 * A track is a run of slices that do not overlap, so their starts and their ends are both sorted,
 * and the slices in a window are a run too, found by two binary searches. Many tracks lie end to
 * end in one set of columns. For each block of 64 slices the index keeps
 *
 *   - the time covered by all slices before the block, so the time covered by any run is a
 *     subtraction and at most two part blocks;
 *   - the block's longest slice, as a leaf of an implicit binary tree (node i has the children 2i
 *     and 2i + 1, and holds the longer of theirs), so the longest of any run is O(log n) nodes and
 *     at most two part blocks.
 *
 * That is a quarter of a byte a slice. A filter is a second index over the same columns, with one
 * bit a slice: every query then sees only the slices that are kept.
 *
 * Slices are numbered across all tracks of their columns. Every query below is O(log n), but for
 * stepping past filtered-out slices, which takes one word for every 64.
 */
#pragma once

#include "base/bits.h"
#include "base/duration.h"

enum { SLICES_PER_BLOCK = 64 };

/* A packed length with this bit is an index into `long_ns`. Few slices last over two seconds. */
#define LENGTH_IS_LONG UINT32_C(0x80000000)

struct index_range {
    uint32_t first;
    uint32_t count;
};

typedef VEC(struct index_range) vec_runs;
typedef VEC(struct span) vec_spans;

struct slice_index {
    vec_i64 start_ns; /* of each block, so that a search touches few pages; not under a filter */
    vec_bits kept;    /* empty where all are */
    VEC(uint64_t) covered_ns;
    vec_u32 longest;
};

struct slices {
    vec_i64 start_ns;
    vec_u32 length;
    vec_u32 item; /* what the slice stands for; its owner knows */
    vec_i64 long_ns;
    VEC(struct index_range) tracks;
    struct slice_index index;
};

static inline uint32_t length_pack(vec_i64 *long_ns, int64_t ns)
{
    if (ns < LENGTH_IS_LONG)
        return (uint32_t)ns;
    vec_push(long_ns, ns);
    return LENGTH_IS_LONG | (uint32_t)(long_ns->count - 1);
}

static inline int64_t length_unpack(const vec_i64 *long_ns, uint32_t length)
{
    return length & LENGTH_IS_LONG ? long_ns->at[length & ~LENGTH_IS_LONG] : length;
}

static inline int64_t slice_length(const struct slices *slices, uint32_t slice)
{
    return length_unpack(&slices->long_ns, slices->length.at[slice]);
}

static inline struct span slice_span(const struct slices *slices, uint32_t slice)
{
    int64_t start_ns = slices->start_ns.at[slice];
    return (struct span){start_ns, start_ns + slice_length(slices, slice)};
}

/* The number of the track that holds `slice`. Tracks must be in the order of their slices. */
uint32_t slices_track_of(const struct slices *slices, uint32_t slice);

/* Fills in `index`, for the slices in its `kept`. O(n). */
void slice_index_build(struct slice_index *index, const struct slices *slices);
void slice_index_free(struct slice_index *index);
void slices_free(struct slices *slices);

/* One track, seen through one index, on a clock that is `offset_ns` ahead of its columns. */
struct track {
    const struct slices *slices;
    const struct slice_index *index;
    uint32_t first;
    uint32_t end;
    int64_t offset_ns;
};

static inline struct track track_of(const struct slices *slices, const struct slice_index *index,
                                    uint32_t number, int64_t offset_ns)
{
    struct index_range run = slices->tracks.at[number];
    return (struct track){slices, index, run.first, run.first + run.count, offset_ns};
}

static inline struct span track_span(const struct track *track, uint32_t slice)
{
    struct span span = slice_span(track->slices, slice);
    return (struct span){span.start_ns + track->offset_ns, span.end_ns + track->offset_ns};
}

/* The place of the first sorted time that is not before `wanted_ns`; or `end`. */
uint32_t times_seek(const int64_t *times_ns, uint32_t first, uint32_t end, int64_t wanted_ns);

/* The first slice, kept or not, that starts at `time_ns` or later; or the track's end. */
uint32_t track_seek(const struct track *track, int64_t time_ns);

/* The part of the track that touches `window`. Queries on it give the same, and sooner. */
struct track track_within(const struct track *track, struct span window);

/* Whether any slice, kept or not, touches `window`. */
static inline bool track_touches(const struct track *track, struct span window)
{
    struct track part = track_within(track, window);
    return part.first < part.end;
}

/* The first kept slice from `slice` on, or the last one before it; or NONE. */
uint32_t track_next(const struct track *track, uint32_t slice);
uint32_t track_previous(const struct track *track, uint32_t slice);

/* From the first kept slice to the end of the last; SPAN_NONE without any. */
struct span track_extent(const struct track *track);

/* What a slice must do to be in a span. */
enum inside {
    INSIDE_STARTS,  /* start in it, before its end */
    INSIDE_LIES,    /* start so, and end by its end */
    INSIDE_OR_ENDS, /* the same, or be a moment at its very end */
};

/*
 * Sets the bit of each slice, kept or not, that is in one of the spans. Their starts must rise, and
 * their ends too. It takes O(log n) for each slice or for each span, whichever are fewer.
 */
void track_set_inside(uint64_t *bits, const struct track *track, const vec_spans *spans,
                      enum inside rule);

/* How many of the spans, which are in order of start, have begun by `time_ns`. */
size_t spans_begun(const vec_spans *spans, int64_t time_ns);

struct coverage {
    uint32_t rest; /* no slice before this one reaches past the window */
    int64_t covered_ns;
    uint32_t longest;   /* the slice that covers most, the first of equals; NONE if none touches */
    int64_t longest_ns; /* how much of the window it covers */
};

struct coverage track_coverage(const struct track *track, struct span window);

/* The gap around `time_ns`, open-ended past the first or last slice; SPAN_NONE where it is busy. */
struct span track_gap_at(const struct track *track, int64_t time_ns);
