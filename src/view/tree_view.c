#include "view/tree_view.h"

#include "graph/step_contrast.h"

/* The first kept node from `place` on, in this file or a later one. */
static struct tree_place first_from(const struct tree_view *tree, struct tree_place place)
{
    for (; place.file_index < tree->trees.count;
         place = (struct tree_place){place.file_index + 1, 0}) {
        const struct tree *own = tree_at(tree, place);
        place.node = bits_first(own->kept, place.node, forest_size(own->forest));
        if (place.node != NONE)
            return place;
    }
    return NO_PLACE;
}

static void drop_rows(struct tree_view *tree)
{
    vec_each (own, &tree->trees)
        tree_free(own);
    vec_free(&tree->trees);
    tree->current = tree->top = NO_PLACE;
}

uint32_t tree_form_step(struct tree_form form, const struct iterations *iterations)
{
    if (!span_exists(form.step))
        return NONE;
    for (uint32_t step = iterations_before(iterations, form.step.start_ns);
         step < iterations->all.count &&
         iterations->all.at[step].span.start_ns == form.step.start_ns;
         step++)
        if (iterations->all.at[step].span.end_ns == form.step.end_ns)
            return step;
    return NONE;
}

void tree_view_build(struct tree_view *tree, const struct selection *selection,
                     const struct iterations *iterations, struct tree_form form)
{
    uint32_t step = tree_form_step(form, iterations);
    bool is_typical = step == NONE || iteration_kind(iterations, step)->typical == step;
    uint32_t against = is_typical ? NONE : step_contrast_partner(iterations, step);
    drop_rows(tree);
    tree->selection = selection;
    tree->form = form;
    tree->form.step = step == NONE ? SPAN_NONE : form.step;
    tree->steps_overlap = step != NONE && iterations->is_threaded;
    tree->has_usual = against != NONE && form.order == TREE_BY_WEIGHT;
    vec_each (subset, &selection->subsets)
        vec_push(&tree->trees, step == NONE
                                   ? tree_new(subset, form.order)
                                   : tree_of_step(subset, form.order, iterations, step, against));
    tree->current = tree->top = first_from(tree, (struct tree_place){0, 0});
}

void tree_view_free(struct tree_view *tree)
{
    drop_rows(tree);
    map_free(&tree->is_open);
}

struct fold_key {
    uint64_t node;
    uint32_t file;
    uint32_t merged;
};

static struct fold_key key_of(const struct tree_view *tree, struct tree_place place)
{
    return (struct fold_key){tree_key(tree_at(tree, place), place.node), place.file_index,
                             tree->form.order != TREE_IN_TIME};
}

void tree_view_set_open(struct tree_view *tree, struct tree_place place, bool open)
{
    struct fold_key key = key_of(tree, place);
    *map_at(&tree->is_open, &key, sizeof key, false) = open;
}

bool tree_view_was_opened(const struct tree_view *tree, struct tree_place place)
{
    struct fold_key key = key_of(tree, place);
    uint32_t id = intern_find(&tree->is_open.keys, &key, sizeof key);
    return id != NONE && tree->is_open.at[id];
}

bool tree_view_is_open(const struct tree_view *tree, struct tree_place place)
{
    return tree_view_was_opened(tree, place) ||
           (place.file_index == tree->current.file_index && place.node < tree->current.node &&
            tree->current.node < forest_end(tree_at(tree, place)->forest, place.node));
}

bool tree_view_has_children(const struct tree_view *tree, struct tree_place place)
{
    const struct tree *own = tree_at(tree, place);
    return bits_first(own->kept, place.node + 1, forest_end(own->forest, place.node)) != NONE;
}

struct tree_place tree_view_next(const struct tree_view *tree, struct tree_place place)
{
    place.node = tree_view_is_open(tree, place)
                     ? place.node + 1
                     : forest_end(tree_at(tree, place)->forest, place.node);
    return first_from(tree, place);
}

/* The row before `place`, which may also be the end of a file. */
static struct tree_place previous(const struct tree_view *tree, struct tree_place place)
{
    const struct tree *own = tree_at(tree, place);
    uint32_t depth = place.node < forest_size(own->forest) ? own->forest->depth.at[place.node] : 0;
    while ((place.node = bits_last(own->kept, 0, MIN(place.node, forest_size(own->forest)))) ==
           NONE) {
        if (place.file_index-- == 0)
            return NO_PLACE;
        own = tree_at(tree, place);
    }
    vec_u32 ancestors = {0};
    forest_ancestors(own->forest, place.node, depth, &ancestors);
    while (ancestors.count) {
        struct tree_place ancestor = {place.file_index, ancestors.at[--ancestors.count]};
        if (!tree_view_is_open(tree, ancestor)) {
            place = ancestor;
            break;
        }
    }
    vec_free(&ancestors);
    return place;
}

void tree_view_reveal(struct tree_view *tree, struct event event)
{
    if (!event.profile)
        return;
    uint32_t file = event.profile->file_index;
    uint32_t node = tree_find(&tree->trees.at[file], range_tree_node_for(event));
    if (node != NONE)
        tree->current = (struct tree_place){file, node};
}

struct event tree_view_event(const struct tree_view *tree)
{
    if (tree->current.node == NONE)
        return NO_EVENT;
    return tree_row(tree_at(tree, tree->current), tree->current.node).event;
}

/* What was open only for the current row stays so when the user moves on from it. */
static bool settle(struct tree_view *tree)
{
    struct tree_place place = tree->current;
    if (place.node == NONE)
        return false;
    while ((place.node = forest_parent(tree_at(tree, place)->forest, place.node)) != NONE)
        tree_view_set_open(tree, place, true);
    return true;
}

static struct tree_place walk(const struct tree_view *tree, struct tree_place place, int rows)
{
    for (int i = 0; i < abs(rows); i++) {
        struct tree_place next = rows > 0 ? tree_view_next(tree, place) : previous(tree, place);
        if (next.node == NONE)
            break;
        place = next;
    }
    return place;
}

void tree_view_step(struct tree_view *tree, int rows)
{
    if (settle(tree))
        tree->current = walk(tree, tree->current, rows);
}

void tree_view_go_to_row(struct tree_view *tree, int row)
{
    if (settle(tree))
        tree->current = walk(tree, tree->top, row);
}

void tree_view_go_to_end(struct tree_view *tree, bool last)
{
    if (settle(tree))
        tree->current =
            last ? previous(tree, (struct tree_place){(uint32_t)tree->trees.count - 1, NONE})
                 : first_from(tree, (struct tree_place){0, 0});
}

void tree_view_fold(struct tree_view *tree)
{
    if (!settle(tree))
        return;
    uint32_t parent = forest_parent(tree_at(tree, tree->current)->forest, tree->current.node);
    if (tree_view_has_children(tree, tree->current) && tree_view_is_open(tree, tree->current))
        tree_view_set_open(tree, tree->current, false);
    else if (parent != NONE)
        tree->current.node = parent;
}

void tree_view_unfold(struct tree_view *tree)
{
    if (!settle(tree) || !tree_view_has_children(tree, tree->current))
        return;
    if (tree_view_is_open(tree, tree->current))
        tree->current = tree_view_next(tree, tree->current);
    else
        tree_view_set_open(tree, tree->current, true);
}

void tree_view_toggle(struct tree_view *tree)
{
    if (settle(tree))
        tree_view_set_open(tree, tree->current, !tree_view_is_open(tree, tree->current));
}

static int place_order(struct tree_place a, struct tree_place b)
{
    return a.file_index != b.file_index ? COMPARE(a.file_index, b.file_index)
                                        : COMPARE(a.node, b.node);
}

void tree_view_scroll(struct tree_view *tree, int height)
{
    if (tree->current.node == NONE || height < 1)
        return;
    /* Counted back from the current row, since the old top may have been folded away. */
    int above = 0;
    struct tree_place place = tree->current;
    while (above <= height && place_order(place, tree->top) > 0 &&
           (place = previous(tree, place)).node != NONE)
        above++;
    bool jumped =
        above > height || (!above && place_order(walk(tree, tree->current, 1), tree->top) < 0);
    int margin = height > 4;
    above = jumped ? height * 2 / 3 : CLAMP(above, margin, height - 1 - margin);

    int below = 0;
    for (place = tree->current;
         above + below < height - 1 && (place = tree_view_next(tree, place)).node != NONE;)
        below++;
    tree->top = walk(tree, tree->current, below + 1 - height);
}
