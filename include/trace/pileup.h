/*
 * The index for a thread that has very many events of one role open at once, as when it pushes
 * ranges and never pops them. Each open event takes a track, so a question that asks every track
 * would cost as much as the whole profile. Such a run of tracks is a pileup. Its events are also
 * listed in order of start, under an implicit binary tree of their latest ends. Finding the last
 * event to start that is still open at some time then takes O(log n).
 *
 * The functions take all the tracks of one role of one thread, which must be a pileup.
 */
#pragma once

#include "trace/profile.h"

static inline bool tracks_pile_up(struct index_range tracks)
{
    return tracks.count > DEPTH_LIMIT;
}

/* The last event to start among those that contain `span`; or NONE. */
uint32_t pileup_around(const struct profile *profile, struct index_range tracks, struct span span);

/*
 * Fills `events`, in order of start, with all that start in the window, and before those the last
 * INNERMOST_TAKEN to start of those that reach into it. Returns the first start from the window's
 * end on, or INT64_MAX.
 */
int64_t pileup_touching(const struct profile *profile, struct index_range tracks,
                        struct span window, vec_u32 *events);
