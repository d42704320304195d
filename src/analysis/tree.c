/*
 * A merged tree makes siblings of one name one node, so that 10,000 steps are one row. In it a
 * replayed graph node hangs below its capture ranges, and those below the ranges around the replay.
 */
#include "analysis/tree.h"

#include <xxhash.h>

#include "trace/replay.h"

struct merged_node {
    uint32_t parent;
    uint32_t first; /* these two are nodes of the range tree */
    uint32_t longest;
    uint32_t name;
    uint32_t first_replayed; /* the node that starts it, where a replay does; else NONE */
    bool names_differ;
    bool has_cpu_time; /* not if it only stands for capture ranges under replays */
    int64_t longest_ns;
    int64_t count;
    int64_t cpu_ns;
    struct work work;
    struct work crossed; /* owned past its subtree, and so counted by other nodes too */
    uint64_t key;
    uint32_t position; /* in the forest */
};

struct merged {
    const struct profile *profile;
    enum tree_order order;
    MAP(struct merged_node) nodes; /* by struct path_key */
    struct forest forest;
    vec_u32 node_at; /* each position */
};

struct path_key {
    uint32_t parent;
    uint32_t kind; /* EVENT_KINDS for a heading */
    uint32_t group;
    uint32_t domain;
};

static struct path_key key_of(const struct profile *profile, uint32_t parent, uint32_t node)
{
    struct event event = range_tree_event(profile, node);
    if (!event.profile)
        return (struct path_key){parent, EVENT_KINDS, node, NONE};
    const struct event_class *event_class = event_class_of(event);
    return (struct path_key){parent, event_class->kind, event_class->group,
                             kind_is_gpu_work(event_class->kind) ? NONE
                                                                 : event_class->range.domain};
}

static uint32_t child_of(const struct merged *merged, uint32_t parent, uint32_t source_node)
{
    struct path_key key = key_of(merged->profile, parent, source_node);
    return intern_find(&merged->nodes.keys, &key, sizeof key);
}

/* The node that a kept node of the range tree is merged into. */
static uint32_t merged_find(const struct merged *merged, uint32_t source_node)
{
    const struct profile *profile = merged->profile;
    vec_u32 ancestors = {0};
    uint32_t id = NONE;
    forest_ancestors(&profile->range_tree.forest, source_node, 0, &ancestors);
    while (ancestors.count)
        id = child_of(merged, id, ancestors.at[--ancestors.count]);
    vec_free(&ancestors);
    uint32_t links[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(range_tree_member(profile, source_node), links);
    for (size_t i = 0; i < count; i++)
        id = child_of(merged, id, range_tree_node_for(replay_range(profile, links[i])));
    return child_of(merged, id, source_node);
}

static uint32_t enter(struct merged *merged, uint32_t parent, uint32_t node)
{
    const struct profile *profile = merged->profile;
    struct path_key key = key_of(profile, parent, node);
    uint32_t id = intern(&merged->nodes.keys, &key, sizeof key);
    if (id == merged->nodes.count) {
        struct event event = range_tree_event(profile, node);
        key.parent = 0;
        uint64_t seed = parent == NONE ? 0 : merged->nodes.at[parent].key;
        vec_push(&merged->nodes, (struct merged_node){
                                     .parent = parent,
                                     .first = node,
                                     .longest = node,
                                     .first_replayed = NONE,
                                     .name = event.profile ? event_class_of(event)->name : NONE,
                                     .key = XXH3_64bits_withSeed(&key, sizeof key, seed),
                                 });
    }
    return id;
}

static void add_instance(struct merged_node *into, const struct tally *tally, uint32_t node)
{
    struct event event = range_tree_event(tally->profile, node);
    into->count++;
    if (!event.profile)
        return;
    int64_t length_ns = span_overlap(event_span(event), tally->window);
    if (event_is_gpu_work(event))
        work_add(&into->work, tally_leaf(tally, event.id));
    else
        into->cpu_ns = number_add(into->cpu_ns, length_ns);
    into->has_cpu_time = true;
    into->names_differ |= event_class_of(event)->name != into->name;
    if (length_ns > into->longest_ns) {
        into->longest = node;
        into->longest_ns = length_ns;
    }
}

/*
 * Enters the capture ranges of replayed work below `parent`, and returns the innermost. A range
 * counts once for each replay; `last_launches` has the launch, plus 2, that each link last had.
 */
static uint32_t enter_capture_ranges(struct merged *merged, const struct profile *profile,
                                     uint32_t parent, uint32_t node, uint32_t *last_launches)
{
    struct event work = range_tree_member(profile, node);
    uint32_t launch = event_link(work).id + 2;
    uint32_t links[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(work, links);
    for (size_t i = 0; i < count; i++) {
        struct event range = replay_range(profile, links[i]);
        size_t known = merged->nodes.count;
        parent = enter(merged, parent, range_tree_node_for(range));
        struct merged_node *own = &merged->nodes.at[parent];
        if (parent == known)
            own->first_replayed = node;
        own->count += last_launches[links[i]] != launch;
        own->names_differ |= event_class_of(range)->name != own->name;
        last_launches[links[i]] = launch;
    }
    return parent;
}

static void gather(struct merged *merged, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    const struct range_tree *range_tree = &profile->range_tree;
    struct tally tally = subset_tally(subset);
    uint32_t end = forest_size(&range_tree->forest);
    size_t reach = 0;
    vec_u32 path = {0};
    uint32_t *last_launches = memory_zeroed(profile->replays.links.count, sizeof *last_launches);
    vec_push(&path, NONE); /* the roots' parent */
    for (uint32_t node = 0; node < end; node++) {
        if (!bits_has(tally.kept, node) && (node = bits_first(tally.kept, node, end)) == NONE)
            break;
        path.count = range_tree->forest.depth.at[node] + 1;
        uint32_t parent = *vec_last(&path);
        if (replay_link(profile, range_tree->event.at[node]) != NONE)
            parent = enter_capture_ranges(merged, profile, parent, node, last_launches);
        uint32_t id = enter(merged, parent, node);
        vec_push(&path, id);
        add_instance(&merged->nodes.at[id], &tally, node);
        while (reach < range_tree->reaches.count && range_tree->reaches.at[reach].node < node)
            reach++;
        if (reach < range_tree->reaches.count && range_tree->reaches.at[reach].node == node)
            work_add(&merged->nodes.at[id].crossed,
                     tally_between(&tally, forest_end(&range_tree->forest, node),
                                   range_tree->reaches.at[reach].end));
    }
    vec_free(&path);
    free(last_launches);

    for (size_t id = merged->nodes.count; id-- > 0;) {
        struct merged_node *own = &merged->nodes.at[id];
        if (own->parent != NONE)
            work_add(&merged->nodes.at[own->parent].work, own->work);
        work_add(&own->work, own->crossed);
    }
}

static int sibling_order(const void *a, const void *b, void *context)
{
    const struct merged *merged = context;
    const struct merged_node *first = &merged->nodes.at[*(const uint32_t *)a];
    const struct merged_node *second = &merged->nodes.at[*(const uint32_t *)b];
    int order = 0;
    if (merged->order == TREE_BY_CPU)
        order = COMPARE(second->cpu_ns, first->cpu_ns);
    if (merged->order == TREE_BY_GPU || (merged->order == TREE_BY_CPU && !order))
        order = COMPARE(second->work.gpu_ns, first->work.gpu_ns);
    if (merged->order == TREE_BY_COUNT)
        order = COMPARE(second->count, first->count);
    if (merged->order == TREE_BY_NAME)
        order = strverscmp(profile_string(merged->profile, first->name),
                           profile_string(merged->profile, second->name));
    return order ? order : COMPARE(first->first, second->first);
}

/* A parent's id is below its children's, so sizes add up backwards and positions go forwards. */
static void arrange(struct merged *merged)
{
    size_t count = merged->nodes.count;
    struct merged_node *nodes = merged->nodes.at;
    uint32_t *sizes = memory_zeroed(count, sizeof *sizes);
    uint32_t *sorted = memory_zeroed(count, sizeof *sorted);
    /* The positions that each node's children have taken, and last those that the roots have. */
    uint32_t *taken = memory_zeroed(count + 1, sizeof *taken);
    for (size_t id = count; id-- > 0;) {
        sorted[id] = (uint32_t)id;
        sizes[id]++;
        if (nodes[id].parent != NONE)
            sizes[nodes[id].parent] += sizes[id];
    }
    if (merged->order != TREE_BY_FIRST)
        qsort_r(sorted, count, sizeof *sorted, sibling_order, merged);
    for (size_t i = 0; i < count; i++) {
        struct merged_node *own = &nodes[sorted[i]];
        uint32_t *before = &taken[MIN(own->parent, count)];
        own->position = *before;
        *before += sizes[sorted[i]];
    }

    vec_zeroed(&merged->forest.depth, count);
    vec_zeroed(&merged->node_at, count);
    for (uint32_t id = 0; id < count; id++) {
        uint32_t *depth = merged->forest.depth.at;
        if (nodes[id].parent != NONE) {
            uint32_t above = nodes[nodes[id].parent].position;
            nodes[id].position += above + 1;
            depth[nodes[id].position] = depth[above] + 1;
        }
        merged->node_at.at[nodes[id].position] = id;
    }
    forest_index(&merged->forest);
    free(sizes);
    free(sorted);
    free(taken);
}

struct tree tree_new(const struct subset *subset, enum tree_order order)
{
    struct tree tree = {subset, &subset->profile->range_tree.forest, subset->nodes.at, NULL};
    if (order != TREE_IN_TIME) {
        tree.merged = memory_zeroed(1, sizeof *tree.merged);
        *tree.merged = (struct merged){.profile = subset->profile, .order = order};
        gather(tree.merged, subset);
        arrange(tree.merged);
        tree.forest = &tree.merged->forest;
        tree.kept = NULL;
    }
    return tree;
}

void tree_free(struct tree *tree)
{
    if (tree->merged) {
        map_free(&tree->merged->nodes);
        forest_free(&tree->merged->forest);
        vec_free(&tree->merged->node_at);
        free(tree->merged);
    }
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
    const struct forest *forest = &tree->subset->profile->range_tree.forest;
    while (source_node != NONE && !bits_has(tree->subset->nodes.at, source_node))
        source_node = forest_parent(forest, source_node);
    if (!tree->merged || source_node == NONE)
        return source_node;
    return tree->merged->nodes.at[merged_find(tree->merged, source_node)].position;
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
