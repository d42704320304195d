#include "analysis/range_flame.h"

#include "analysis/tree.h"
#include "base/sort.h"
#include "trace/names.h"

/* Fewer kernels than this say enough by their own names. */
enum { FEWEST_BY_FAMILY = 8 };

/* A node on the way from a tree's root to the node at hand. */
struct level {
    uint32_t frame;
    bool has_cpu_time; /* it is in scope, and not just around something that is */
    uint32_t kernels;  /* among its children so far */
    uint32_t families; /* of those, a bit for each */
};

/* GPU work waits for all trees, as any of them may put a frame's kernels into families. */
struct leaf {
    uint32_t parent;
    struct event first;
    struct event longest;
    int64_t count;
    int64_t gpu_ns;
};

struct flame_builder {
    struct flame *flame;
    struct flame_recipe recipe;
    bool has_ranks;
    VEC(struct level) path;
    VEC(struct leaf) leaves;
    vec_u32 by_family; /* frames */
    struct buffer name;
    struct buffer identity;
};

static enum kernel_family family_of(struct event kernel)
{
    return event_class_of(kernel)->kernel.class.family;
}

static uint32_t enter_named(struct flame *flame, uint32_t parent, const char *name)
{
    return flame_enter(flame, parent, name, name);
}

/* "MPI Rank 2 1789131" gives "MPI Rank #". */
static void add_thread_identity(struct buffer *out, const char *name)
{
    const char *tid = strrchr(name, ' ');
    char *rest = memory_text_part(name, tid ? (size_t)(tid - name) : strlen(name));
    name_group(out, rest);
    free(rest);
}

static uint32_t enter_heading(struct flame_builder *builder, const struct tree *tree, uint32_t node,
                              uint32_t parent)
{
    const struct profile *profile = tree->subset->profile;
    const struct heading *heading = range_tree_heading(profile, tree_source_node(tree, node));
    const char *name = buffer_text(&builder->name);
    bool is_grouped = builder->recipe.is_grouped;
    if (heading->kind == HEADING_OUTSIDE && !profile->facts.rows[EVENT_RANGE])
        return parent;
    if (parent == FLAME_ROOT && builder->has_ranks && !is_grouped)
        parent = enter_named(builder->flame, parent,
                             short_text_of("rank %u", tree_rank(tree, node)).text);
    if (heading->kind != HEADING_THREAD)
        return enter_named(builder->flame, parent, name);

    buffer_cut(&builder->identity, 0);
    if (is_grouped && profile->threads.at[heading->thread].tid != NONE)
        add_thread_identity(&builder->identity, name);
    else
        buffer_add(&builder->identity, name);
    return flame_enter(builder->flame, parent, buffer_text(&builder->identity), name);
}

static struct level enter_range(struct flame_builder *builder, const struct subset *subset,
                                const struct tree_row *row, struct level above)
{
    const char *name = buffer_text(&builder->name);
    const char *identity = event_merged_name(row->event);
    if (!builder->recipe.is_grouped || !*identity)
        identity = name;
    struct level level = {.frame = flame_enter(builder->flame, above.frame, identity, name)};
    struct frame *frames = builder->flame->frames.at;
    frame_add_instances(&frames[level.frame], row->count, row->event);
    level.has_cpu_time = builder->recipe.measure == MEASURE_CPU &&
                         (above.has_cpu_time || subset_has(subset, row->event.id));
    if (level.has_cpu_time)
        frames[level.frame].self_ns = number_add(frames[level.frame].self_ns, row->cpu_ns);
    if (above.has_cpu_time)
        frames[above.frame].self_ns = number_add(frames[above.frame].self_ns, -row->cpu_ns);
    return level;
}

static void keep_leaf(struct flame_builder *builder, struct event first, const struct tree_row *row,
                      struct level *above)
{
    int64_t gpu_ns = (int64_t)MIN(row->work.gpu_ns, (uint64_t)INT64_MAX);
    vec_push(&builder->leaves, (struct leaf){above->frame, first, row->event, row->count, gpu_ns});
    if (!builder->recipe.is_grouped || event_kind(first) != EVENT_KERNEL)
        return;
    above->families |= 1U << family_of(first);
    if (++above->kernels >= FEWEST_BY_FAMILY && __builtin_popcount(above->families) > 1)
        vec_push(&builder->by_family, above->frame);
}

static bool has_time(const struct tree_row *row, enum flame_measure measure)
{
    if (measure == MEASURE_GPU)
        return row->work.gpu_ns > 0;
    return !row->event.profile || row->cpu_ns > 0;
}

static void add_tree(struct flame_builder *builder, const struct subset *subset)
{
    struct tree tree = tree_new(subset, TREE_BY_FIRST);
    for (uint32_t node = 0, next = 0; node < forest_size(tree.forest); node = next) {
        struct tree_row row = tree_row(&tree, node);
        next = node + 1;
        if (!has_time(&row, builder->recipe.measure)) {
            next = forest_end(tree.forest, node);
            continue;
        }
        builder->path.count = row.depth + 1;
        struct level *above = vec_last(&builder->path);
        if (row.event.profile && event_is_gpu_work(row.event)) {
            struct event first = range_tree_member(subset->profile, tree_source_node(&tree, node));
            keep_leaf(builder, first, &row, above);
            continue;
        }
        struct level level = {0};
        buffer_cut(&builder->name, 0);
        tree_add_name(&builder->name, &tree, node, false);
        if (row.event.profile) {
            level = enter_range(builder, subset, &row, *above);
        } else {
            level.frame = enter_heading(builder, &tree, node, above->frame);
            builder->flame->frames.at[level.frame].count += level.frame != above->frame;
        }
        vec_push(&builder->path, level);
    }
    tree_free(&tree);
}

static uint32_t enter_family(struct flame *flame, const struct leaf *leaf)
{
    enum kernel_family family = family_of(leaf->first);
    const char *name = family == FAMILY_OTHER ? family_phrase(family) : family_key(family);
    /* The identity keeps it apart from a range that is named "attention" too. */
    uint32_t id = flame_enter(flame, leaf->parent, short_text_of("\n%s", name).text, name);
    flame->frames.at[id].is_group = true;
    frame_add_instances(&flame->frames.at[id], leaf->count, leaf->longest);
    return id;
}

static void add_leaves(struct flame_builder *builder)
{
    struct flame *flame = builder->flame;
    vec_sort(&builder->by_family, number_order);
    vec_each (leaf, &builder->leaves) {
        uint32_t parent = leaf->parent;
        if (event_kind(leaf->first) == EVENT_KERNEL && numbers_have(&builder->by_family, parent))
            parent = enter_family(flame, leaf);
        buffer_cut(&builder->name, 0);
        event_add_shown_name(&builder->name, leaf->first, builder->recipe.full_names);
        uint32_t id = enter_named(flame, parent, builder->name.at);
        struct frame *frame = &flame->frames.at[id];
        frame_add_instances(frame, leaf->count, leaf->longest);
        frame->self_ns = number_add(frame->self_ns, leaf->gpu_ns);
    }
}

void flame_of_ranges(struct flame *flame, const struct selection *selection,
                     struct flame_recipe recipe)
{
    struct flame_builder builder = {flame, recipe, .has_ranks = selection->subsets.count > 1};
    flame_init(flame);
    vec_push(&builder.path, (struct level){.frame = FLAME_ROOT});
    vec_each (subset, &selection->subsets)
        add_tree(&builder, subset);
    add_leaves(&builder);
    flame_finish(flame);
    vec_free(&builder.path);
    vec_free(&builder.leaves);
    vec_free(&builder.by_family);
    buffer_free(&builder.name);
    buffer_free(&builder.identity);
}
