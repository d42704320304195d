#include "merged.h"

static int sibling_order(const void *a, const void *b, void *context)
{
    const struct merged *merged = context;
    const struct profile *profile = merged->subset->profile;
    const struct merged_node *first = &merged->nodes.at[*(const uint32_t *)a];
    const struct merged_node *second = &merged->nodes.at[*(const uint32_t *)b];
    int order = COMPARE(first->parent, second->parent);
    if (!order && merged->order == TREE_BY_WEIGHT) {
        order = COMPARE(first->kind == ROW_SMALL, second->kind == ROW_SMALL);
        order = order ? order : COMPARE(first->is_aside, second->is_aside);
        order = order ? order : COMPARE(second->weight_ns, first->weight_ns);
    }
    if (!order && merged->order == TREE_BY_CPU)
        order = COMPARE(second->cpu_ns, first->cpu_ns);
    if (!order && (merged->order == TREE_BY_GPU || merged->order == TREE_BY_CPU))
        order = COMPARE(second->work.gpu_ns, first->work.gpu_ns);
    if (!order && merged->order == TREE_BY_COUNT)
        order = COMPARE(second->count, first->count);
    if (!order && merged->order == TREE_BY_NAME)
        order =
            strverscmp(profile_string(profile, first->name), profile_string(profile, second->name));
    if (!order && merged->order != TREE_BY_FIRST)
        order = COMPARE(first->first, second->first);
    return order ? order : number_order(a, b);
}

/* Lays the nodes out in preorder. Sorting puts each node's children side by side. */
static void arrange(struct merged *merged)
{
    uint32_t count = (uint32_t)merged->nodes.count;
    struct merged_node *nodes = merged->nodes.at;
    uint32_t *sorted = memory_zeroed(count, sizeof *sorted);
    /* Where in `sorted` each node's children begin, and last where the roots do. */
    uint32_t *children = memory_zeroed((size_t)count + 1, sizeof *children);
    for (uint32_t id = 0; id < count; id++)
        sorted[id] = id;
    qsort_r(sorted, count, sizeof *sorted, sibling_order, merged);
    for (uint32_t at = count; at-- > 0;)
        children[MIN(nodes[sorted[at]].parent, count)] = at;

    uint32_t depth = 0;
    for (uint32_t parent = NONE; merged->node_at.count < count;) {
        uint32_t *next = &children[MIN(parent, count)];
        if (*next < count && nodes[sorted[*next]].parent == parent) {
            parent = sorted[(*next)++];
            nodes[parent].position = (uint32_t)merged->node_at.count;
            vec_push(&merged->node_at, parent);
            vec_push(&merged->forest.depth, depth++);
        } else {
            parent = nodes[parent].parent;
            depth--;
        }
    }
    forest_index(&merged->forest);
    free(sorted);
    free(children);
}

static void merged_free(struct merged *merged)
{
    map_free(&merged->nodes);
    forest_free(&merged->forest);
    vec_free(&merged->node_at);
    vec_free(&merged->members);
    free(merged->step_name);
}

static void gather(struct merged *merged, const struct iterations *iterations, uint32_t step)
{
    if (step == NONE)
        merged_gather(merged);
    else
        merged_gather_step(merged, iterations, step);
    if (merged->order == TREE_BY_WEIGHT)
        merged_weigh(merged);
}

struct tree tree_of_step(const struct subset *subset, enum tree_order order,
                         const struct iterations *iterations, uint32_t step, uint32_t against)
{
    struct merged *merged = memory_zeroed(1, sizeof *merged);
    *merged = (struct merged){.subset = subset, .order = order};
    gather(merged, iterations, step);
    if (order == TREE_BY_WEIGHT && against != NONE) {
        struct merged usual = {.subset = subset, .order = order};
        gather(&usual, iterations, against);
        merged_set_against(merged, &usual);
        merged_free(&usual);
    }
    if (order == TREE_BY_WEIGHT)
        merged_fold_small(merged);
    arrange(merged);
    return (struct tree){subset, &merged->forest, NULL, merged};
}

struct tree tree_new(const struct subset *subset, enum tree_order order)
{
    if (order != TREE_IN_TIME)
        return tree_of_step(subset, order, NULL, NONE, NONE);
    return (struct tree){subset, &subset->profile->range_tree.forest, subset->nodes.at, NULL};
}

void tree_free(struct tree *tree)
{
    if (tree->merged)
        merged_free(tree->merged);
    free(tree->merged);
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

static struct tree_row merged_row(const struct tree *tree, uint32_t node)
{
    const struct profile *profile = tree->subset->profile;
    const struct merged_node *merged = merged_at(tree, node);
    bool is_own = merged->kind != ROW_NODE;
    return (struct tree_row){
        .kind = merged->kind,
        .event = is_own ? NO_EVENT : range_tree_event(profile, merged->longest),
        .count = merged->count,
        .start_ns = start_of(tree->subset, tree_anchor(tree, node)),
        .cpu_ns = merged->has_cpu_time || merged->kind == ROW_STEP ? merged->cpu_ns : -1,
        .work = merged->work,
        .weight_ns = merged->weight_ns,
        .idle_ns = merged->idle_ns,
        .usual_ns = merged->usual_ns,
        .inferred = !is_own && range_tree_is_inferred(profile, merged->first),
    };
}

struct tree_row tree_row(const struct tree *tree, uint32_t node)
{
    const struct subset *subset = tree->subset;
    const struct profile *profile = subset->profile;
    struct tally tally = subset_tally(subset);
    struct tree_row row;
    if (tree->merged) {
        row = merged_row(tree, node);
    } else {
        row = (struct tree_row){.event = range_tree_event(profile, node),
                                .count = 1,
                                .start_ns = start_of(subset, node),
                                .work = tally_of(&tally, node),
                                .usual_ns = -1,
                                .inferred = range_tree_is_inferred(profile, node)};
        row.cpu_ns = row.event.profile ? span_overlap(event_span(row.event), subset->window) : -1;
    }
    if (row.event.profile && event_kind(row.event) != EVENT_RANGE)
        row.cpu_ns = -1;
    row.depth = tree->forest->depth.at[node];
    row.work_known = profile->facts.rows[EVENT_CALL] > 0 || row.work.operations > 0;
    return row;
}

static void add_own_name(struct buffer *out, const struct merged *merged,
                         const struct merged_node *own)
{
    if (own->kind == ROW_SMALL) {
        buffer_format(out, "%s smaller", number_count(own->count).text);
    } else if (own->kind == ROW_IDLE) {
        buffer_add(out, "(GPU idle, outside any range)");
    } else {
        buffer_add(out, merged->step_name);
        if (merged->has_threads && own->thread != NONE) {
            buffer_add(out, " · ");
            profile_add_thread_name(out, merged->subset->profile, own->thread);
        }
    }
}

void tree_add_name(struct buffer *out, const struct tree *tree, uint32_t node, bool full)
{
    const struct profile *profile = tree->subset->profile;
    const struct merged_node *merged = tree->merged ? merged_at(tree, node) : NULL;
    struct event event = range_tree_event(profile, merged ? merged->first : node);
    if (merged && merged->kind != ROW_NODE)
        add_own_name(out, tree->merged, merged);
    else if (!merged || !event.profile || event_is_gpu_work(event))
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
    uint32_t id = merged_find(tree->merged, source_node);
    return id == NONE ? NONE : tree->merged->nodes.at[id].position;
}

uint32_t tree_source_node(const struct tree *tree, uint32_t node)
{
    return tree->merged ? merged_at(tree, node)->first : node;
}

uint32_t tree_anchor(const struct tree *tree, uint32_t node)
{
    uint32_t replayed = tree->merged ? merged_at(tree, node)->first_replayed : NONE;
    return replayed == NONE ? tree_source_node(tree, node) : replayed;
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
