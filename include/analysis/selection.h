/*
 * A scope applied to a trace: one bit for each event and node, with the same summaries as the whole
 * has, so that every query costs the same with a filter as without.
 */
#pragma once

#include "analysis/scope.h"
#include "trace/range_tree.h"

struct gpu_subset {
    struct slices unions;
    struct slice_index ranges;
};

/* What is kept of one profile. Read it through the functions below. */
struct subset {
    const struct profile *profile;
    struct span window;
    vec_bits gpus; /* these two say which lanes and rows are in scope at all */
    vec_bits threads;

    bool filtered; /* else all that follows is empty, and the profile's own indexes serve */
    struct slice_index events;
    /* The tree also keeps what lies inside a range whose name matches, and every ancestor. */
    vec_bits nodes;
    /* The links of trace/replay.h whose ranges are in scope by their names, whatever their time. */
    vec_bits capture_links;
    vec_work work_before;
    struct gpu_subset *overlays;
};

/* One GPU in a scope. */
struct gpu_scope {
    const struct subset *subset;
    uint32_t gpu;
};

typedef VEC(struct gpu_scope) vec_gpus;

struct selection {
    const struct trace *trace;
    VEC(struct subset) subsets; /* by file */
    vec_gpus gpus;              /* those in scope, by rank and number */
    int64_t count;              /* of kept events, without the background unless `is_background` */
    bool is_background;         /* nothing but the background is kept */
    vec_text notes;
};

/* O(events) where the scope leaves anything out. Fails only for a bad pattern. */
bool selection_init(struct selection *selection, const struct trace *trace,
                    const struct scope *scope, int threads, struct error *error);
void selection_free(struct selection *selection);

static inline const struct subset *selection_subset(const struct selection *selection,
                                                    const struct profile *profile)
{
    return &selection->subsets.at[profile->file_index];
}

static inline bool subset_has(const struct subset *subset, uint32_t event)
{
    return bits_has(subset->events.kept.at, event);
}

/* The first kept event of a run from `event` on, or NONE. */
static inline uint32_t subset_next(const struct subset *subset, struct index_range events,
                                   uint32_t event)
{
    uint32_t end = events.first + events.count;
    return event < end && subset_has(subset, event)
               ? event
               : bits_first(subset->events.kept.at, event, end);
}

/* Gives `each` the kept events of a run in turn. The run is evaluated many times. */
#define subset_each(each, subset, events)                                                      \
    for (struct event each = {(subset)->profile, subset_next(subset, events, (events).first)}; \
         (each).id != NONE; (each).id = subset_next(subset, events, (each).id + 1))

/* How much of an event lies in the scope's window. */
static inline int64_t subset_time_of(const struct subset *subset, uint32_t event)
{
    return span_overlap(event_span((struct event){subset->profile, event}), subset->window);
}

/* The kept part of a track of events, of a GPU's union, and of its projected ranges. */
struct track subset_track(const struct subset *subset, uint32_t number);
struct track subset_union(const struct subset *subset, uint32_t gpu, enum union_track which);
struct track subset_projection(const struct subset *subset, uint32_t gpu, uint32_t number);

struct tally subset_tally(const struct subset *subset);

/* From the first kept event to the end of the last. */
struct span selection_extent(const struct selection *selection);

/*
 * The kept event that follows or precedes a point, in the order of start, file and event. The point
 * is `from`, or if that is no event, just before all that starts at `time_ns`. O(tracks).
 */
struct event selection_step(const struct selection *selection, struct event from, int64_t time_ns,
                            bool forward);
