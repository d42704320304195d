/*
 * The rows of the timeline. Each GPU and each thread is a group: a head, and the lanes under it. A
 * lane of nested ranges has more levels than rows, and shows those that say most about the window.
 */
#pragma once

#include "analysis/selection.h"

#define LANE_ENUMERATOR(event, role, ...) LANE_##role,

enum lane_kind {
    LANE_GPU,
    LANE_PROJECTED,
    LANE_STREAM,
    LANE_MORE_STREAMS, /* stands for the less busy streams, and unfolds them */
    LANE_COPIES,
    LANE_GPU_COUNTER,
    LANE_THREAD,
    LANE_PROCESS_COUNTER, /* under the process's first thread */
    THREAD_KINDS(LANE_ENUMERATOR) LANE_KINDS,
};

enum lane_owner { OWNER_THREAD, OWNER_GPU, OWNER_STREAM, LANE_OWNERS };
enum band_source { BAND_EVENTS, BAND_UNION, BAND_PROJECTED, BAND_COUNTER };

struct lane_type {
    const struct lane_words *words;
    enum lane_owner owner;
    enum band_source source;
    uint32_t tracks; /* the role of a thread's events, or the union_track of a GPU */
};

extern const struct lane_type lane_types[LANE_KINDS];

/* Open means that a head shows its lanes, and that any other lane has a row for each level. */
enum fold { FOLD_AS_PLANNED, FOLD_OPEN, FOLD_CLOSED };

struct lane {
    enum lane_kind kind;
    uint32_t file_index;
    uint32_t owner;                      /* the index of its thread, GPU or stream */
    const struct counter_series *series; /* NULL for a lane that draws events */
    uint32_t parent;                     /* the lane that folds it away, or NONE for a head */
    uint32_t end;                        /* of a head's group */
    uint32_t leader; /* for a head in a job: the GPU's head that folds its whole rank; else NONE */
    uint32_t rank_end; /* of a leader: the end of its rank's lanes */
    uint32_t twin;     /* of a stream: the last other one of its GPU with the same id; or NONE */
    enum fold fold;
    bool is_minor; /* a thread with only minor kinds of event, beside others with more */
    bool planned_open;
    int planned_rows;
};

/* A lane, or one level of it. */
struct spot {
    uint32_t lane;  /* NONE in a trace without events */
    uint32_t level; /* NONE for all levels in one row */
};

struct lane_row {
    struct spot spot;
    bool is_first;         /* of its lane */
    bool is_blank;         /* a spare row of a lane with few levels in the window */
    uint32_t levels_above; /* in the window but not shown; on the first and the last row */
    uint32_t levels_below;
};

struct lanes {
    const struct selection *selection;
    VEC(struct lane) all;
    VEC(struct lane_row) rows;
    bool hidden[LANE_KINDS]; /* LANE_THREAD: the minor ones */
};

/* The selection must stay at its address. It may be rebuilt there. */
void lanes_init(struct lanes *lanes, const struct selection *selection);
void lanes_free(struct lanes *lanes);

/* Decides what to unfold in `height` rows, busy lanes first. Returns how many rows that takes. */
int lanes_plan(struct lanes *lanes, int height);

/* Fills `rows` for a window. The cursor's spot is among them, unless its lane is out of scope. */
void lanes_arrange(struct lanes *lanes, struct span window, struct spot cursor);

static inline bool lane_is_head(const struct lane *lane)
{
    return lane->parent == NONE;
}

static inline bool lane_is_stack(const struct lane *lane)
{
    return lane->kind == LANE_PROJECTED || lane->kind == LANE_RANGES;
}

static inline bool lane_is_on_gpu(const struct lane *lane)
{
    return lane_types[lane->kind].owner != OWNER_THREAD;
}

static inline const struct subset *lane_subset(const struct lanes *lanes, const struct lane *lane)
{
    return &lanes->selection->subsets.at[lane->file_index];
}

/* A lane with the cursor inside it is open, however it was folded. */
bool lanes_is_open(const struct lanes *lanes, uint32_t lane, uint32_t cursor_lane);
bool lanes_is_in_scope(const struct lanes *lanes, uint32_t lane);
uint32_t lanes_head_of(const struct lanes *lanes, uint32_t lane);

/* NONE where there is no such lane. */
uint32_t lanes_find(const struct lanes *lanes, enum lane_kind kind, uint32_t file, uint32_t owner);

/* Where an event itself is drawn. */
struct spot lanes_home_of(const struct lanes *lanes, struct event event);

/* "GPU 0", "stream 7", "python 4127". */
void lanes_add_name(struct buffer *out, const struct lanes *lanes, uint32_t lane);

/* A GPU's busy share or a counter's reading, whatever the filter. Other lanes have no text. */
struct gauge {
    double share;
    struct short_text text;
};

struct gauge lanes_gauge(const struct lanes *lanes, const struct lane *lane, struct span window);

/* What one row draws: some tracks, or a counter. */
struct band {
    const struct subset *subset;
    enum band_source source;
    const struct counter_series *series;
    uint32_t gpu;
    struct index_range tracks;
};

/* A folded thread shows the level of its ranges that says most about `window`. */
struct band lanes_band(const struct lanes *lanes, struct spot spot, struct span window);

static inline uint32_t lanes_level_count(const struct lanes *lanes, uint32_t lane)
{
    return lanes_band(lanes, (struct spot){lane, NONE}, SPAN_ALL).tracks.count;
}

/* One of a band's tracks: all of it, or what the filter keeps. */
struct track band_track(const struct band *band, uint32_t index, bool kept);

static inline bool band_level_touches(const struct band *band, uint32_t level, struct span window)
{
    struct track track = band_track(band, level, false);
    return track_touches(&track, window);
}

/* Whether one slice of that track fills the window, and so says little about it. */
bool band_level_is_backdrop(const struct band *band, uint32_t level, struct span window);

static inline struct event band_event(const struct band *band, const struct track *track,
                                      uint32_t slice)
{
    return (struct event){band->subset->profile,
                          band->source == BAND_EVENTS ? slice : track->slices->item.at[slice]};
}
