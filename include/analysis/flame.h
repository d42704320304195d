/*
 * Stacks with their times, as a flame graph draws them and as folded stacks list them. A source
 * enters frames and gives them time, and flame_finish() makes of them one tree in preorder, with
 * the heaviest sibling first. Nothing here depends on where the stacks come from.
 */
#pragma once

#include "base/intern.h"
#include "trace/event.h"

enum { FLAME_ROOT = 0 };

/* Where a frame of samples leads on the timeline. */
struct sampled_moment {
    const struct profile *profile; /* NULL for any other frame */
    uint32_t thread;               /* or NONE */
    int64_t time_ns;
};

struct frame {
    uint64_t key;       /* stands for the same stack in any flame, and in any run of the program */
    uint32_t name;      /* in the flame's `names` */
    uint32_t parent;    /* NONE for the root */
    struct event event; /* the longest instance; or no event */
    bool is_group;      /* it has no instances of its own, and `event` is its longest member */
    struct sampled_moment sampled;
    int64_t count;
    /*
     * Its time less that of its children. A source makes it negative where the children overlap.
     * Once the flame is finished, it is the part of `width_ns` that no child has.
     */
    int64_t self_ns;

    /* flame_finish() sets the rest. */
    int64_t total_ns;
    int64_t width_ns;  /* the total, scaled down where siblings together exceed their parent */
    int64_t offset_ns; /* from the root's left edge */
    uint32_t depth;
    uint32_t end;      /* the first frame past its subtree */
    uint32_t previous; /* sibling, or NONE */
    uint32_t later;    /* how many siblings follow it */
};

/* A zeroed flame has no frames, and can only be freed. */
struct flame {
    MAP(struct frame) frames; /* by key, in the order of entry */
    vec_u32 positions;        /* where flame_finish() has moved each; NONE if it was dropped */
    struct interner names;
    bool is_bottom_up;   /* a frame's children are its callers */
    bool counts_samples; /* each is then one of the nanoseconds of a frame */
};

/* "1.20 ms", or "54 samples". */
static inline struct short_text flame_amount(const struct flame *flame, int64_t ns)
{
    return flame->counts_samples ? number_of(ns, "sample") : duration_text(ns);
}

void flame_init(struct flame *flame);
void flame_free(struct flame *flame);

/*
 * The child of `parent` that has `identity`, such as "step #". It shows as `name`, such as
 * "step 12", until it is entered under another name, and then as its identity.
 */
uint32_t flame_enter(struct flame *flame, uint32_t parent, const char *identity, const char *name);

void frame_add_instances(struct frame *frame, int64_t count, struct event longest);

/* Drops the frames without time, but for the root, and renumbers the rest. O(frames). */
void flame_finish(struct flame *flame);

/* The frame with that key in a finished flame, or NONE. */
uint32_t flame_find(const struct flame *flame, uint64_t key);

static inline const char *flame_name(const struct flame *flame, uint32_t frame)
{
    return intern_key(&flame->names, flame->frames.at[frame].name);
}

static inline bool flame_is_leaf(const struct flame *flame, uint32_t frame)
{
    return flame->frames.at[frame].end == frame + 1;
}

/* Whether `inner` is `outer`, or lies below it. */
static inline bool flame_holds(const struct flame *flame, uint32_t outer, uint32_t inner)
{
    return inner >= outer && inner < flame->frames.at[outer].end;
}

/* The frames of one name, wherever they lie in a subtree. */
struct flame_sum {
    uint32_t heaviest;
    int64_t self_ns;
    int64_t count;
};

typedef VEC(struct flame_sum) vec_flame_sums;

/*
 * Replaces `sums` with the names that have self time in a subtree, the heaviest first. Bottom-up,
 * they are the frame's children with all their time.
 */
void flame_rank(const struct flame *flame, uint32_t frame, vec_flame_sums *sums);
