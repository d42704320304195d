/*
 * The rows of the timeline. Each GPU and each thread is a group: a head, and the lanes under it. An
 * open group's first row bears its name. Rows go to the lanes and levels that have something in
 * sight, which is the window and what it has lately been panned over, so that rows do not jump.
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
    LANE_PROCESS_COUNTER, /* under one thread of the process */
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

enum lane_wish { WISH_NONE, WISH_PINNED, WISH_HIDDEN };

/* What a stream mostly does. A GPU's streams are in this order. */
enum stream_use { STREAM_COMPUTE, STREAM_NCCL, STREAM_COMMUNICATION, STREAM_COPIES };

/* From a sample of its work. */
enum stream_use stream_use_of(const struct profile *profile, const struct stream *stream);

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
    enum stream_use use;
    bool has_only_minor; /* a thread with only minor kinds of event, */
    bool is_minor;       /* and that beside others with more */
    bool is_bystander;   /* a thread with only CUDA calls, which launches none of the work */
    bool is_helper;      /* a thread that works in another's ranges */

    /* These three are the user's. */
    enum fold fold;
    enum lane_wish wish;
    uint32_t place; /* among its siblings; its own index until a lane is moved */

    bool planned_open;
    bool is_granted; /* a row that was to spare */
    int planned_rows;
    uint32_t levels_in_sight;
    uint32_t sight_number; /* of the sight that those were counted for */
};

/* A lane, or one level of it. */
struct spot {
    uint32_t lane;  /* NONE in a trace without events */
    uint32_t level; /* NONE for all levels in one row */
};

struct lane_row {
    struct spot spot;
    bool is_first;         /* of its lane */
    bool is_title;         /* it bears the name of its group */
    uint32_t levels_above; /* in sight but not shown; on the first and the last row */
    uint32_t levels_below;
};

struct lanes {
    const struct selection *selection;
    VEC(struct lane) all;
    VEC(struct lane_row) rows;
    int pinned_rows;       /* which come first */
    uint32_t quiet_count;  /* lanes without a row, as they are empty, minor or short of room, */
    uint32_t hidden_count; /* and as the user has hidden them */

    bool hidden[LANE_KINDS]; /* LANE_THREAD: the minor ones */
    bool shows_all;          /* also the quiet and the hidden lanes */
    uint32_t leading[2];     /* the GPU and the thread that are opened first; or NONE */
    struct span sight;
    int64_t window_ns;
    uint32_t sight_number;
};

/*
 * The selection must stay at its address. It may be rebuilt there. The threads that run the steps
 * come first; `iterations` may be NULL.
 */
void lanes_init(struct lanes *lanes, const struct selection *selection,
                const struct iterations *iterations);
void lanes_free(struct lanes *lanes);

/* Adds a window to the sight if it was reached by a pan; otherwise it is the new sight. */
void lanes_look_at(struct lanes *lanes, struct span window);
void lanes_set_sight(struct lanes *lanes, struct span sight, struct span window);

/* Decides what to unfold in `height` rows. Returns how many rows that takes. */
int lanes_plan(struct lanes *lanes, int height);

/*
 * A height that is the same at any zoom: up to `most` rows for the lanes that matter, or up to
 * `unwanted`, which nothing else has a use for, for all lanes. It undoes the plan.
 */
int lanes_usual_height(struct lanes *lanes, int most, int unwanted);

/* Fills `rows` for a window. The cursor's spot is among them, unless its lane is out of scope. */
void lanes_arrange(struct lanes *lanes, struct span window, struct spot cursor);

static inline bool lane_is_head(const struct lane *lane)
{
    return lane->parent == NONE;
}

static inline bool lane_is_stack(const struct lane *lane)
{
    return lane->kind == LANE_PROJECTED || lane->kind == LANE_RANGES || lane->kind == LANE_PYTHON;
}

static inline bool lane_is_minor_counter(const struct lane *lane)
{
    return lane->series && lane->series->counter.is_minor;
}

/* A lane's wish until the user changes it. */
static inline enum lane_wish lane_first_wish(const struct lane *lane)
{
    return lane_is_minor_counter(lane) ? WISH_HIDDEN : WISH_NONE;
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
bool lanes_is_pinned(const struct lanes *lanes, uint32_t lane); /* itself, or with its group */
uint32_t lanes_head_of(const struct lanes *lanes, uint32_t lane);

/* The first stream under a GPU's head, which is its busiest that computes. */
static inline uint32_t lanes_main_stream(const struct lanes *lanes, uint32_t head)
{
    return head + 1 + (lanes->all.at[head + 1].kind == LANE_PROJECTED);
}

/* NONE where there is no such lane. */
uint32_t lanes_find(const struct lanes *lanes, enum lane_kind kind, uint32_t file, uint32_t owner);

typedef VEC(struct spot) vec_spots;

/* The page's rows: one for each level of each lane, in scope or not. The caller frees them. */
vec_spots lanes_every_spot(const struct lanes *lanes);

/* Where an event itself is drawn. */
struct spot lanes_home_of(const struct lanes *lanes, struct event event);

/* "GPU 0", "compute 7", "python 4127"; and for a lane away from its head, "GPU0 compute 7". */
void lanes_add_name(struct buffer *out, const struct lanes *lanes, uint32_t lane);
void lanes_add_lone_name(struct buffer *out, const struct lanes *lanes, uint32_t lane);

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
