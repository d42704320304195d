/*
 * Which ranges own which GPU work. Each piece of work is one leaf, under the ranges that were open
 * on the launching thread for the whole of its launch call, whenever the GPU ran it. Work that
 * another thread launches outside ranges of its own hangs, by inference, under those that the main
 * thread was in. So do the ranges of an autograd thread.
 */
#pragma once

#include "trace/event.h"

/* No event for a heading. */
static inline struct event range_tree_event(const struct profile *profile, uint32_t node)
{
    return event_in(profile, profile->range_tree.event.at[node]);
}

/* For a node that is known to be no heading. */
static inline struct event range_tree_member(const struct profile *profile, uint32_t node)
{
    return (struct event){profile, profile->range_tree.event.at[node]};
}

/* The range that a node is in, or NONE. It spares the long way back to a thread's heading. */
static inline uint32_t range_tree_parent(const struct profile *profile, uint32_t node)
{
    const struct range_tree *range_tree = &profile->range_tree;
    uint32_t parent =
        range_tree->forest.depth.at[node] > 1 ? forest_parent(&range_tree->forest, node) : NONE;
    return parent == NONE || range_tree->event.at[parent] == NONE ? NONE : parent;
}

/* NULL for any other node. */
const struct heading *range_tree_heading(const struct profile *profile, uint32_t node);

/* A node's name as the tree shows it. */
void range_tree_add_name(struct buffer *out, const struct profile *profile, uint32_t node,
                         bool full);

/*
 * The event's node. A call has none, and gives that of the work that it launched, or else of the
 * innermost range around it; or NONE.
 */
uint32_t range_tree_node_for(struct event event);

/* The end of all that a node owns: of its subtree, or later if another range crosses it. */
uint32_t range_tree_reach(const struct profile *profile, uint32_t node);

/* Whether the node belongs to its parent by inference, and not by thread and time. */
bool range_tree_is_inferred(const struct profile *profile, uint32_t node);

/*
 * The ranges around an event, outermost first, within the limit on depth; for a replayed node, its
 * capture ranges follow. Returns how many lead that are inferred owners.
 */
size_t range_tree_path(struct event event, vec_u32 *ranges);

/*
 * The innermost of those that is no PyTorch operator, or else the outermost; or no event. It is
 * never a capture range.
 */
struct event range_tree_users_range(struct event event);

/* The last `most` of those, as "step 12 › forward". */
void range_tree_add_path(struct buffer *out, struct event event, size_t most);

/*
 * All of them as scripts get them, "step 12 > forward", after "... > " where the limit on depth
 * leaves some out. Does what range_tree_path() does too.
 */
size_t range_tree_add_plain_path(struct buffer *out, struct event event, vec_u32 *ranges);

/* The same for a range, with its own name last. */
void range_tree_add_path_to(struct buffer *out, struct event range);

/*
 * Sets the bit of each call inside one of the spans, on a thread and on its helpers. The spans'
 * starts must rise, and their ends too.
 */
void range_tree_add_calls(vec_bits *events, const struct profile *profile, uint32_t main_thread,
                          const vec_spans *spans);

/* The innermost range that a thread is in for all of `span`. */
struct event range_tree_range_around(const struct profile *profile, uint32_t thread,
                                     struct span span);

/* The node of that range; or else of the main thread's, for a helper; or NONE. */
uint32_t range_tree_node_around(const struct profile *profile, uint32_t thread, struct span span);

/* A way of counting GPU work: the nodes that count, their running sums, and a window to clip to. */
struct tally {
    const struct profile *profile;
    const uint64_t *kept;
    const vec_work *before;
    struct span window;
};

static inline struct tally tally_all(const struct profile *profile)
{
    return (struct tally){profile, NULL, &profile->range_tree.work_before, SPAN_ALL};
}

/* Making the running sums: measure all nodes, on any threads, in runs from multiples of 64. */
void tally_begin(const struct profile *profile, vec_work *before);
void tally_measure(const struct tally *tally, vec_work *before, uint32_t from, uint32_t to);
void tally_finish(vec_work *before);

/* The work of one leaf, whether or not it counts. */
struct work tally_leaf(const struct tally *tally, uint32_t event);

/* The work of the nodes from `from` up to, and without, `to`. */
struct work tally_between(const struct tally *tally, uint32_t from, uint32_t to);

/* The work that a node owns, or is. */
struct work tally_of(const struct tally *tally, uint32_t node);

/* The node of the first of it to be launched, or NONE. */
uint32_t tally_first(const struct tally *tally, uint32_t node);

static inline void work_add(struct work *sum, struct work part)
{
    sum->gpu_ns += part.gpu_ns;
    sum->kernels += part.kernels;
    sum->operations += part.operations;
}

/*
 * Sets the bit of every range around an event, however deep, but not of its capture ranges. It
 * stops at a range that is set already, so nothing else may set a range's bit in `ranges`.
 */
void range_tree_set_around(vec_bits *ranges, struct event event);
