#include "merged.h"

#include <xxhash.h>

#include "trace/replay.h"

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

static uint32_t child_of(const struct merged *merged, const struct profile *profile,
                         uint32_t parent, uint32_t source_node)
{
    struct path_key key = key_of(profile, parent, source_node);
    return intern_find(&merged->paths, &key, sizeof key);
}

uint32_t merged_find(const struct merged *merged, const struct profile *profile,
                     uint32_t source_node)
{
    vec_u32 ancestors = {0};
    uint32_t id = NONE;
    forest_ancestors(&profile->range_tree.forest, source_node, 0, &ancestors);
    while (ancestors.count)
        id = child_of(merged, profile, id, ancestors.at[--ancestors.count]);
    vec_free(&ancestors);
    uint32_t links[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(range_tree_member(profile, source_node), links);
    for (size_t i = 0; i < count; i++)
        id = child_of(merged, profile, id, range_tree_node_for(replay_range(profile, links[i])));
    return child_of(merged, profile, id, source_node);
}

static uint32_t enter(struct merged *merged, const struct profile *profile, uint32_t parent,
                      uint32_t node)
{
    struct path_key key = key_of(profile, parent, node);
    uint32_t id = intern(&merged->paths, &key, sizeof key);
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
        parent = enter(merged, profile, parent, range_tree_node_for(range));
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
        uint32_t id = enter(merged, profile, parent, node);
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

struct sorting {
    const struct merged *merged;
    const struct profile *profile;
    enum tree_order order;
};

static int sibling_order(const void *a, const void *b, void *context)
{
    const struct sorting *sorting = context;
    const struct merged_node *first = &sorting->merged->nodes.at[*(const uint32_t *)a];
    const struct merged_node *second = &sorting->merged->nodes.at[*(const uint32_t *)b];
    int order = 0;
    if (sorting->order == TREE_BY_CPU)
        order = COMPARE(second->cpu_ns, first->cpu_ns);
    if (sorting->order == TREE_BY_GPU || (sorting->order == TREE_BY_CPU && !order))
        order = COMPARE(second->work.gpu_ns, first->work.gpu_ns);
    if (sorting->order == TREE_BY_COUNT)
        order = COMPARE(second->count, first->count);
    if (sorting->order == TREE_BY_NAME)
        order = strverscmp(profile_string(sorting->profile, first->name),
                           profile_string(sorting->profile, second->name));
    return order ? order : COMPARE(first->first, second->first);
}

/* A parent's id is below its children's, so sizes add up backwards and positions go forwards. */
static void arrange(struct merged *merged, const struct profile *profile, enum tree_order order)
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
    struct sorting sorting = {merged, profile, order};
    if (order != TREE_BY_FIRST)
        qsort_r(sorted, count, sizeof *sorted, sibling_order, &sorting);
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

struct merged *merged_new(const struct subset *subset, enum tree_order order)
{
    struct merged *merged = memory_zeroed(1, sizeof *merged);
    gather(merged, subset);
    arrange(merged, subset->profile, order);
    return merged;
}

void merged_free(struct merged *merged)
{
    if (!merged)
        return;
    intern_free(&merged->paths);
    forest_free(&merged->forest);
    vec_free(&merged->nodes);
    vec_free(&merged->node_at);
    free(merged);
}
