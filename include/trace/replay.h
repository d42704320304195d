/*
 * The second set of owners that a replayed node of a CUDA graph has: the ranges that were open when
 * it was captured. The range tree keeps the node under the ranges around the graph's launch, so its
 * sums count the node once. Beside it, each node has a chain of links to its capture ranges, which
 * all its replays share. A chain leaves out a range that has the merged name and domain of one
 * around the launch, so no total by name gets the node from both sides.
 */
#pragma once

#include "trace/event.h"

/* A chain has the innermost of the ranges that were open, up to this many. */
enum { MOST_CAPTURE_RANGES = INNERMOST_TAKEN };

static inline bool profile_has_replays(const struct profile *profile)
{
    return profile->replays.links.count > 0;
}

/* The innermost link of an event's chain. NONE for all but replayed work, and for the id NONE. */
static inline uint32_t replay_link(const struct profile *profile, uint32_t event)
{
    return event < profile->replays.innermost.count ? profile->replays.innermost.at[event] : NONE;
}

static inline struct event replay_range(const struct profile *profile, uint32_t link)
{
    return (struct event){profile, profile->replays.links.at[link].range};
}

/* Fills in an event's links, outermost first, and returns how many there are. */
size_t replay_chain(struct event event, uint32_t links[MOST_CAPTURE_RANGES]);

/* Adds the names of an event's capture ranges as scripts get them, "block > attention". */
void replay_add_path(struct buffer *out, struct event event);

/* The replays of what was captured in a range. O(links). */
struct work replay_work_of(struct event range);
