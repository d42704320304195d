/* Which rows of a new tree are open. */
#include "view/tree_view.h"

void tree_view_open_start(struct tree_view *tree)
{
    enum { FEW_CHILDREN = 3, MOST_LEVELS = 4 };
    struct tree_place place = tree->current;
    for (int level = 0;
         level < MOST_LEVELS && place.node != NONE && tree_view_has_children(tree, place);
         level++) {
        const struct tree *own = tree_at(tree, place);
        uint32_t end = forest_end(own->forest, place.node);
        tree_view_set_open(tree, place, true);
        uint32_t largest_size = 0;
        int children = 0;
        for (uint32_t child = place.node + 1;
             (child = bits_first(own->kept, child, end)) != NONE;) {
            if (++children > FEW_CHILDREN)
                return;
            uint32_t size = forest_end(own->forest, child) - child;
            if (size > largest_size) {
                place.node = child;
                largest_size = size;
            }
            child += size;
        }
    }
}

static int64_t excess_ns(const struct tree_row *row)
{
    return row->usual_ns < 0 ? 0 : row->weight_ns - row->usual_ns;
}

/* A step has lost time if it takes a tenth longer than usual. */
static bool is_slow(const struct tree_row *row)
{
    return excess_ns(row) > row->usual_ns / 10 && row->usual_ns >= 0;
}

static struct tree_place end_of_path(const struct tree_view *tree, struct tree_place root)
{
    const struct tree *own = tree_at(tree, root);
    struct tree_row row = tree_row(own, root.node);
    bool follows_loss = is_slow(&row);
    for (uint32_t end; root.node + 1 < (end = forest_end(own->forest, root.node));) {
        uint32_t best = root.node + 1;
        struct tree_row child = tree_row(own, best);
        for (uint32_t node = best; follows_loss && (node = forest_end(own->forest, node)) < end;) {
            struct tree_row other = tree_row(own, node);
            if (excess_ns(&other) > excess_ns(&child)) {
                best = node;
                child = other;
            }
        }
        /* The path ends at a range that keeps the GPU idle by its own code. */
        if (row.depth && row.idle_ns > row.weight_ns / 2 && child.weight_ns < row.weight_ns / 4)
            break;
        root.node = best;
        row = child;
    }
    return root;
}

static bool communicates(const struct tree_row *row)
{
    return row->event.profile && event_is_gpu_work(row->event) &&
           event_class_of(row->event)->activity == ACTIVITY_NCCL;
}

static int64_t communication_ns(const struct tree *own, uint32_t root)
{
    int64_t sum_ns = 0;
    for (uint32_t node = root, end = forest_end(own->forest, root); node < end; node++) {
        struct tree_row row = tree_row(own, node);
        sum_ns += communicates(&row) ? row.weight_ns : 0;
    }
    return sum_ns;
}

/*
 * Ranks take equally long, since they wait for one another in communication. The one that matters
 * waits least; where the ranks do not differ by 5% of the first, it is the first.
 */
struct tree_place tree_view_heaviest(const struct tree_view *tree)
{
    struct tree_place best = NO_PLACE;
    int64_t least_ns = 0;
    for (uint32_t file = 0; file < tree->trees.count; file++) {
        const struct tree *own = &tree->trees.at[file];
        for (uint32_t root = 0; root < forest_size(own->forest);
             root = forest_end(own->forest, root)) {
            struct tree_row row = tree_row(own, root);
            if (best.node != NONE && row.kind != ROW_STEP)
                return end_of_path(tree, best);
            int64_t waits_ns = row.kind == ROW_STEP ? communication_ns(own, root) : 0;
            if (best.node == NONE || (row.work.operations && waits_ns < least_ns)) {
                least_ns = best.node == NONE ? waits_ns - row.weight_ns / 20 : waits_ns;
                best = (struct tree_place){file, root};
            }
        }
    }
    return best.node == NONE ? best : end_of_path(tree, best);
}

/* It counts no further than `most`. */
static int count_children(const struct tree *own, uint32_t node, int most)
{
    int count = 0;
    uint32_t end = forest_end(own->forest, node);
    for (node++; node < end && count <= most; node = forest_end(own->forest, node))
        count++;
    return count;
}

/* Whether its first child, which is its heaviest, has 0.5% of its root. */
static bool has_heavy_child(const struct tree *own, uint32_t node)
{
    return tree_row(own, node + 1).weight_ns >
           tree_row(own, forest_ancestor(own->forest, node, 0)).weight_ns / 200;
}

/* Among the first `height` rows, the heaviest closed one whose children fit. */
static struct tree_place next_to_open(const struct tree_view *tree, int height)
{
    struct tree_place best = NO_PLACE;
    int64_t most_ns = 0;
    int spare = height;
    for (struct tree_place at = tree->top; at.node != NONE && spare >= 0;
         at = tree_view_next(tree, at))
        spare--;
    for (struct tree_place at = tree->top; at.node != NONE && spare > 0;
         at = tree_view_next(tree, at)) {
        struct tree_row row = tree_row(tree_at(tree, at), at.node);
        int children = count_children(tree_at(tree, at), at.node, spare);
        if (row.weight_ns > most_ns && row.kind != ROW_SMALL && children && children <= spare &&
            !tree_view_is_open(tree, at) && has_heavy_child(tree_at(tree, at), at.node)) {
            best = at;
            most_ns = row.weight_ns;
        }
    }
    return best;
}

void tree_view_open_path(struct tree_view *tree, struct tree_place end, int height)
{
    if (end.node == NONE)
        return;
    const struct tree *own = tree_at(tree, end);
    vec_u32 path = {0};
    forest_ancestors(own->forest, end.node, 0, &path);
    tree->current = end;
    tree->current.node = path.count ? *vec_last(&path) : end.node;
    tree->top = tree->current;
    int64_t root_ns = tree_row(own, tree->current.node).weight_ns;
    /* A row with most of the time is worth more than the siblings that it pushes out of sight. */
    for (int rows = 1, depth = 1; path.count && depth + 1 < height; depth++) {
        uint32_t node = path.at[--path.count];
        rows += count_children(own, node, height);
        if (rows > height && tree_row(own, node).weight_ns <= root_ns / 2 && depth > 1)
            break;
        tree_view_set_open(tree, tree->current, true);
        tree->current.node = path.count ? *vec_last(&path) : end.node;
    }
    for (struct tree_place next; (next = next_to_open(tree, height)).node != NONE;)
        tree_view_set_open(tree, next, true);
    vec_free(&path);
}
