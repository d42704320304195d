#include "analysis/tree.h"

#include "merged.h"

void tree_init(struct tree *tree, const struct subset *subset, enum tree_order order)
{
    *tree = (struct tree){subset, &subset->profile->range_tree.forest, subset->nodes.at, NULL};
    if (order != TREE_IN_TIME) {
        tree->merged = merged_new(subset, order);
        tree->forest = &tree->merged->forest;
        tree->kept = NULL;
    }
}

void tree_free(struct tree *tree)
{
    merged_free(tree->merged);
    *tree = (struct tree){0};
}

static const struct merged_node *merged_at(const struct tree *tree, uint32_t node)
{
    return &tree->merged->nodes.at[tree->merged->node_at.at[node]];
}

/* A heading starts with the first thing under it. */
static int64_t start_of(const struct subset *subset, uint32_t node)
{
    const struct profile *profile = subset->profile;
    while (!range_tree_event(profile, node).profile)
        node = bits_first(subset->nodes.at, node + 1, forest_size(&profile->range_tree.forest));
    return event_span(range_tree_member(profile, node)).start_ns;
}

struct tree_row tree_row(const struct tree *tree, uint32_t node)
{
    const struct subset *subset = tree->subset;
    const struct profile *profile = subset->profile;
    const struct merged_node *merged = tree->merged ? merged_at(tree, node) : NULL;
    uint32_t first = merged ? merged->first : node;
    uint32_t earliest = merged && merged->first_replayed != NONE ? merged->first_replayed : first;
    struct tally tally = subset_tally(subset);
    struct tree_row row = {
        .depth = tree->forest->depth.at[node],
        .event = range_tree_event(profile, merged ? merged->longest : node),
        .count = merged ? merged->count : 1,
        .start_ns = start_of(subset, earliest),
        .cpu_ns = -1,
        .work = merged ? merged->work : tally_of(&tally, node),
        .inferred = range_tree_is_inferred(profile, first),
    };
    row.work_known = profile->facts.rows[EVENT_CALL] > 0 || row.work.operations > 0;
    if (row.event.profile && event_kind(row.event) == EVENT_RANGE &&
        (!merged || merged->has_cpu_time))
        row.cpu_ns = merged ? merged->cpu_ns : span_overlap(event_span(row.event), subset->window);
    return row;
}

void tree_add_name(struct buffer *out, const struct tree *tree, uint32_t node, bool full)
{
    const struct profile *profile = tree->subset->profile;
    const struct merged_node *merged = tree->merged ? merged_at(tree, node) : NULL;
    struct event event = range_tree_event(profile, merged ? merged->first : node);
    if (!merged || !event.profile || event_is_gpu_work(event))
        range_tree_add_name(out, profile, merged ? merged->first : node, full);
    else if (merged->names_differ)
        buffer_add(out, event_merged_name(event));
    else
        event_add_shown_name(out, event, false);
}

uint32_t tree_find(const struct tree *tree, uint32_t source_node)
{
    const struct profile *profile = tree->subset->profile;
    const struct forest *forest = &profile->range_tree.forest;
    while (source_node != NONE && !bits_has(tree->subset->nodes.at, source_node))
        source_node = forest_parent(forest, source_node);
    if (!tree->merged || source_node == NONE)
        return source_node;
    return tree->merged->nodes.at[merged_find(tree->merged, profile, source_node)].position;
}

uint32_t tree_source_node(const struct tree *tree, uint32_t node)
{
    return tree->merged ? merged_at(tree, node)->first : node;
}

uint64_t tree_key(const struct tree *tree, uint32_t node)
{
    return tree->merged ? merged_at(tree, node)->key : node;
}

uint32_t tree_rank(const struct tree *tree, uint32_t node)
{
    const struct profile *profile = tree->subset->profile;
    uint32_t first = tree_source_node(tree, node);
    struct event event = range_tree_event(profile, first);
    if (event.profile)
        return event_rank(event);
    uint32_t thread = range_tree_heading(profile, first)->thread;
    return thread == NONE ? profile->first_rank
                          : profile_process_rank(profile, profile->threads.at[thread].process);
}
