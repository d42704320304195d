/* Gathers the nodes of a merged tree, from the whole range tree or from one step's part of it. */
#include <xxhash.h>

#include "merged.h"
#include "trace/replay.h"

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
    struct path_key key = key_of(merged->subset->profile, parent, source_node);
    return intern_find(&merged->nodes.keys, &key, sizeof key);
}

static uint32_t find_member(const vec_keyed *members, uint32_t source_node)
{
    size_t at = 0;
    bisect(at, members->count, members->at[at].key < source_node);
    return at < members->count && members->at[at].key == source_node ? members->at[at].item : NONE;
}

uint32_t merged_find(const struct merged *merged, uint32_t source_node)
{
    if (merged->step_name)
        return find_member(&merged->members, source_node);
    const struct profile *profile = merged->subset->profile;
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

static uint32_t enter_key(struct merged *merged, struct path_key key, uint32_t node)
{
    uint32_t id = intern(&merged->nodes.keys, &key, sizeof key);
    if (id < merged->nodes.count)
        return id;
    struct event event = range_tree_event(merged->subset->profile, node);
    struct merged_node own = {
        .kind = key.kind > EVENT_KINDS ? key.kind - EVENT_KINDS : ROW_NODE,
        .parent = key.parent,
        .first = node,
        .longest = node,
        .name = event.profile ? event_class_of(event)->name : NONE,
        .first_replayed = NONE,
        .thread = NONE,
        .usual_ns = -1,
    };
    uint64_t seed = own.parent == NONE ? 0 : merged->nodes.at[own.parent].key;
    key.parent = 0;
    own.key = XXH3_64bits_withSeed(&key, sizeof key, seed);
    own.is_aside = own.parent != NONE && merged->nodes.at[own.parent].is_aside;
    vec_push(&merged->nodes, own);
    return id;
}

static uint32_t enter(struct merged *merged, uint32_t parent, uint32_t node)
{
    return enter_key(merged, key_of(merged->subset->profile, parent, node), node);
}

uint32_t merged_enter_own(struct merged *merged, uint32_t parent, enum row_kind kind, uint32_t node)
{
    return enter_key(merged, (struct path_key){parent, EVENT_KINDS + kind, NONE, NONE}, node);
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
static uint32_t enter_capture_ranges(struct merged *merged, uint32_t parent, uint32_t node,
                                     uint32_t *last_launches)
{
    const struct profile *profile = merged->subset->profile;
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

enum { RECENT_BITS = 11 };

/* What a walk through the range tree carries from node to node. */
struct node_walk {
    struct merged *merged;
    struct tally tally;
    uint32_t *last_launches;
    struct idle_clock clock;
    vec_hidden_work hidden;
    size_t reach; /* the first of the range tree's that is not behind the walk */
    /* By a cheap hash of a parent and an event class, which spares most nodes the look-up. */
    struct recent_child {
        uint32_t parent;
        uint32_t item;
        uint32_t id_plus_one;
    } * recent;
};

static struct node_walk walk_begin(struct merged *merged, struct span work)
{
    size_t links = merged->subset->profile->replays.links.count;
    struct node_walk walk = {merged, subset_tally(merged->subset),
                             memory_zeroed(links, sizeof(uint32_t)), .clock.limits = SPAN_NONE};
    walk.recent = memory_zeroed(1 << RECENT_BITS, sizeof *walk.recent);
    if (merged->order == TREE_BY_WEIGHT)
        walk.hidden = hidden_work_of(merged->subset, work);
    return walk;
}

static uint32_t walk_enter(struct node_walk *walk, uint32_t parent, uint32_t node,
                           struct event event)
{
    if (!event.profile)
        return enter(walk->merged, parent, node);
    uint32_t item = event.profile->events.item.at[event.id];
    struct recent_child *recent =
        &walk->recent[((uint64_t)parent << 32 | item) * HASH_MIXER >> (64 - RECENT_BITS)];
    if (!recent->id_plus_one || recent->parent != parent || recent->item != item)
        *recent = (struct recent_child){parent, item, enter(walk->merged, parent, node) + 1};
    return recent->id_plus_one - 1;
}

/* Merges a node into a child of `parent`, and returns that child. */
static uint32_t walk_take(struct node_walk *walk, uint32_t parent, uint32_t node)
{
    struct merged *merged = walk->merged;
    const struct profile *profile = merged->subset->profile;
    const struct range_tree *range_tree = &profile->range_tree;
    struct event event = range_tree_event(profile, node);
    if (replay_link(profile, event.id) != NONE)
        parent = enter_capture_ranges(merged, parent, node, walk->last_launches);
    uint32_t id = walk_enter(walk, parent, node, event);
    struct merged_node *own = &merged->nodes.at[id];
    add_instance(own, &walk->tally, node);
    if (span_exists(walk->clock.limits) && event.profile && !event_is_gpu_work(event) &&
        subset_has(merged->subset, event.id))
        own->idle_ns = number_add(own->idle_ns, idle_clock_read(&walk->clock, event_span(event)));
    if (walk->hidden.count && event.profile && event_is_gpu_work(event) &&
        event_class_of(event)->activity != ACTIVITY_COMPUTE) {
        const struct hidden_work *hidden =
            bsearch(&event.id, walk->hidden.at, walk->hidden.count, sizeof *hidden, number_order);
        own->hidden_ns += hidden ? hidden->ns : 0;
    }
    bisect(walk->reach, range_tree->reaches.count, range_tree->reaches.at[walk->reach].node < node);
    if (walk->reach < range_tree->reaches.count && range_tree->reaches.at[walk->reach].node == node)
        work_add(&own->crossed, tally_between(&walk->tally, forest_end(&range_tree->forest, node),
                                              range_tree->reaches.at[walk->reach].end));
    return id;
}

/* A parent's id is below its children's, so sums go backwards. */
static void walk_end(struct node_walk *walk)
{
    struct merged_node *nodes = walk->merged->nodes.at;
    for (size_t id = walk->merged->nodes.count; id-- > 0;) {
        if (nodes[id].parent != NONE)
            work_add(&nodes[nodes[id].parent].work, nodes[id].work);
        work_add(&nodes[id].work, nodes[id].crossed);
    }
    free(walk->last_launches);
    free(walk->recent);
    vec_free(&walk->hidden);
}

/* A GPU's idle time belongs to the thread that feeds it most, unless a filter leaves work out. */
static void begin_thread(struct node_walk *walk, struct merged_node *root)
{
    const struct subset *subset = walk->merged->subset;
    const struct profile *profile = subset->profile;
    uint32_t thread = range_tree_heading(profile, root->first)->thread;
    if (thread == NONE)
        return;
    walk->clock = idle_clock_of(subset, thread);
    root->is_aside = !span_exists(walk->clock.limits);
    if (!subset->filtered &&
        profile->processes.at[profile->threads.at[thread].process].feeder == thread)
        root->idle_ns = idle_clock_read(&walk->clock, SPAN_ALL);
}

void merged_gather(struct merged *merged)
{
    const struct forest *forest = &merged->subset->profile->range_tree.forest;
    struct node_walk walk = walk_begin(merged, SPAN_ALL);
    const uint64_t *kept = walk.tally.kept;
    uint32_t end = forest_size(forest);
    vec_u32 path = {0};
    vec_push(&path, NONE); /* the roots' parent */
    for (uint32_t node = 0; node < end; node++) {
        if (!bits_has(kept, node) && (node = bits_first(kept, node, end)) == NONE)
            break;
        path.count = forest->depth.at[node] + 1;
        uint32_t id = walk_take(&walk, *vec_last(&path), node);
        if (path.count == 1 && merged->order == TREE_BY_WEIGHT)
            begin_thread(&walk, &merged->nodes.at[id]);
        vec_push(&path, id);
    }
    vec_free(&path);
    walk_end(&walk);
}

/* Adds the nodes of a thread's ranges and marks that begin in `span`. */
static void add_annotations(vec_i64 *nodes, const struct profile *profile, uint32_t thread,
                            struct span span)
{
    for (enum role role = ROLE_RANGES; role <= ROLE_MARKS; role++) {
        struct index_range tracks = profile->threads.at[thread].tracks[role];
        for (uint32_t i = 0; i < tracks.count; i++) {
            struct track track = profile_track(profile, tracks.first + i);
            uint32_t end = track_seek(&track, span.end_ns);
            for (uint32_t id = track_seek(&track, span.start_ns); id < end; id++)
                vec_push(nodes, profile->range_tree.node.at[id]);
        }
    }
}

/* The work that a thread's step owns, and the ranges of that thread and of its helpers. Sorted. */
static vec_i64 nodes_of_step(const struct iterations *iterations, const struct thread_step *step)
{
    const struct profile *profile = step->profile;
    struct span span = {step->span.start_ns, MAX(step->until_ns, step->span.start_ns + 1)};
    vec_i64 nodes = {0};
    for (uint32_t n = 0; n < step->launches.count; n++) {
        struct index_range launches = iterations->launches.at[step->launches.first + n];
        for (uint32_t i = launches.first; i < launches.first + launches.count; i++)
            vec_push(&nodes, profile->range_tree.node.at[profile->launched.at[i]]);
    }
    if (step->thread != NONE) {
        add_annotations(&nodes, profile, step->thread, span);
        for (uint32_t helper = profile->threads.at[step->thread].first_helper; helper != NONE;
             helper = profile->threads.at[helper].next_helper)
            add_annotations(&nodes, profile, helper, span);
    }
    sort_numbers(nodes.at, nodes.count);
    return nodes;
}

static uint32_t enter_step(struct node_walk *walk, const struct iterations *iterations,
                           const struct thread_step *step, uint32_t node)
{
    struct merged *merged = walk->merged;
    struct path_key key = {NONE, EVENT_KINDS + ROW_STEP, step->process,
                           iterations->is_threaded ? step->thread : NONE};
    uint32_t id = enter_key(merged, key, node);
    struct merged_node *root = &merged->nodes.at[id];
    root->thread = step->thread;
    root->count = 1;
    /* The last step owns a usual period, which may reach past the end of the profile. */
    root->cpu_ns = span_overlap((struct span){step->span.start_ns, step->until_ns},
                                profile_shift(step->profile, step->profile->facts.extent));
    root->weight_ns = iteration_time_ns(&iterations->all.at[step->iteration]);
    if (merged->order != TREE_BY_WEIGHT)
        return id;
    struct span period = {step->period_start_ns, step->period_start_ns + root->weight_ns};
    walk->clock = idle_clock_of(merged->subset, step->thread);
    root->is_aside = !span_exists(walk->clock.limits);
    if (!merged->subset->filtered)
        root->idle_ns = idle_clock_read(&walk->clock, period);
    if (!root->is_aside)
        walk->clock.limits = span_common(walk->clock.limits, period);
    return id;
}

static void gather_thread_step(struct node_walk *walk, const struct iterations *iterations,
                               const struct thread_step *step)
{
    const struct forest *forest = &step->profile->range_tree.forest;
    struct event begins = {step->profile, step->event};
    bool is_one_range =
        event_kind(begins) == EVENT_RANGE && span_contains(event_span(begins), step->span);
    vec_i64 nodes = nodes_of_step(iterations, step);
    VEC(struct keyed) path = {0}; /* each open node's end, and its merged node */
    uint32_t root = NONE;
    walk->reach = 0;
    vec_each (each, &nodes) {
        uint32_t node = (uint32_t)*each;
        if (!bits_has(walk->tally.kept, node))
            continue;
        root = root == NONE ? enter_step(walk, iterations, step, node) : root;
        while (path.count && vec_last(&path)->key <= node)
            path.count--;
        uint32_t id = root;
        if (!is_one_range || node != range_tree_node_for(begins))
            id = walk_take(walk, path.count ? vec_last(&path)->item : root, node);
        vec_push(&walk->merged->members, (struct keyed){node, id});
        if (node + 1 < forest_size(forest) && forest->depth.at[node + 1] > forest->depth.at[node])
            vec_push(&path, (struct keyed){forest_end(forest, node), id});
    }
    vec_free(&path);
    vec_free(&nodes);
}

void merged_gather_step(struct merged *merged, const struct iterations *iterations, uint32_t index)
{
    struct index_range steps = iterations->all.at[index].thread_steps;
    struct node_walk walk = walk_begin(merged, iterations->all.at[index].work.span);
    struct buffer name = {0};
    iteration_add_title(&name, iterations, index);
    merged->step_name = buffer_take(&name);
    merged->has_period = iterations->all.at[index].period_ns >= 0;
    merged->has_threads = steps.count > 1;
    for (uint32_t at = steps.first; at < steps.first + steps.count; at++)
        if (iterations->thread_steps.at[at].profile == merged->subset->profile)
            gather_thread_step(&walk, iterations, &iterations->thread_steps.at[at]);
    sort_keyed(merged->members.at, merged->members.count);
    walk_end(&walk);
}
