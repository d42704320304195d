/*
 * A merged tree makes siblings of one name one node, so that 10,000 steps are one row. In it a
 * replayed graph node hangs below its capture ranges, and those below the ranges around the replay.
 */
#pragma once

#include "analysis/tree.h"
#include "base/sort.h"

struct merged_node {
    enum row_kind kind;
    uint32_t parent; /* the node that it shows under */
    uint32_t first;  /* these two are nodes of the range tree */
    uint32_t longest;
    uint32_t name;
    uint32_t first_replayed; /* the node that starts it, where a replay does; else NONE */
    uint32_t thread;         /* of a step's root, or NONE */
    uint32_t position;       /* in the forest */
    bool names_differ;
    bool has_cpu_time; /* not if it only stands for capture ranges under replays */
    bool is_aside;     /* under a thread that feeds no GPU */
    int64_t longest_ns;
    int64_t count;
    int64_t cpu_ns;
    int64_t hidden_ns; /* of its communication and copies, behind other work */
    int64_t idle_ns;   /* of the GPU; these are only known in TREE_BY_WEIGHT */
    int64_t weight_ns;
    int64_t usual_ns; /* its weight in the typical step; negative without such a step */
    struct work work;
    struct work crossed; /* owned past its subtree, and so counted by other nodes too */
    uint64_t key;
};

struct path_key {
    uint32_t parent;
    uint32_t kind; /* an event's; or EVENT_KINDS plus a row_kind */
    uint32_t group;
    uint32_t domain;
};

struct merged {
    const struct subset *subset;
    enum tree_order order;
    MAP(struct merged_node) nodes; /* by struct path_key */
    struct forest forest;
    vec_u32 node_at; /* each position */

    char *step_name;   /* NULL for the whole run */
    bool has_period;   /* else the step's length is only a least one */
    bool has_threads;  /* the step runs on several, so its roots name theirs */
    vec_keyed members; /* the step's nodes of the range tree, in order, each with its merged one */
};

/* tree_merge.c. Each of these two fills an empty tree. */
void merged_gather(struct merged *merged);
void merged_gather_step(struct merged *merged, const struct iterations *iterations, uint32_t index);

/* The node that a kept node of the range tree is merged into; NONE if it is not in the step. */
uint32_t merged_find(const struct merged *merged, uint32_t source_node);

/* The child of `parent` that stands for no event, and starts with the range tree's `node`. */
uint32_t merged_enter_own(struct merged *merged, uint32_t parent, enum row_kind kind,
                          uint32_t node);

/* tree_weigh.c: how long the GPU that a thread feeds is idle, in spans that mostly move forward. */
struct idle_clock {
    struct track work;
    uint32_t slice;
    struct span limits; /* SPAN_NONE for a thread that feeds no GPU */
};

struct idle_clock idle_clock_of(const struct subset *subset, uint32_t thread);
int64_t idle_clock_read(struct idle_clock *clock, struct span span);

/* For each communication or copy in `span` that other work hides: its id, and the time hidden. */
struct hidden_work {
    uint32_t id;
    int64_t ns;
};

typedef VEC(struct hidden_work) vec_hidden_work;

/* In the order of their ids. The caller frees them. */
vec_hidden_work hidden_work_of(const struct subset *subset, struct span span);

/* These three finish a gathered tree in TREE_BY_WEIGHT, in this order. `usual` is weighed. */
void merged_weigh(struct merged *merged);
void merged_set_against(struct merged *merged, const struct merged *usual);
void merged_fold_small(struct merged *merged);
