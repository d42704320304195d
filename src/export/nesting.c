#include "nesting.h"

#include "base/number.h"

static const struct nesting_node empty = {INT64_MAX, INT64_MAX};

/* Brings a row's leaf up to date, and the nodes above it. */
static void refresh(struct nesting *nesting, size_t row)
{
    struct nesting_node *tree = nesting->tree.at;
    const vec_i64 *ends = &nesting->open_ends.at[row];
    size_t node = nesting->tree.count / 2 + row;
    tree[node] = empty;
    if (ends->count)
        tree[node] =
            (struct nesting_node){*vec_last(ends), nesting->nests ? *vec_last(ends) : INT64_MIN};
    for (; node > 1; node /= 2)
        tree[node / 2] = (struct nesting_node){MIN(tree[node].closes_ns, tree[node ^ 1].closes_ns),
                                               MAX(tree[node].room_ns, tree[node ^ 1].room_ns)};
}

/* Keeps a leaf for a row that is not there yet, so that every span finds room. */
static void grow(struct nesting *nesting)
{
    size_t rows = nesting->open_ends.count;
    if (rows < nesting->tree.count / 2)
        return;
    vec_resize(&nesting->tree, MAX(4 * rows, 2));
    vec_each (node, &nesting->tree)
        *node = empty;
    for (size_t row = 0; row < rows; row++)
        refresh(nesting, row);
}

size_t nesting_place(struct nesting *nesting, struct span span)
{
    grow(nesting);
    const struct nesting_node *tree = nesting->tree.at;
    size_t leaves = nesting->tree.count / 2;
    while (nesting->open_ends.count && tree[1].closes_ns <= span.start_ns) {
        size_t node = 1;
        while (node < leaves)
            node = 2 * node + (tree[2 * node].closes_ns > span.start_ns);
        nesting->open_ends.at[node - leaves].count--;
        refresh(nesting, node - leaves);
    }
    size_t node = 1;
    while (node < leaves)
        node = 2 * node + (tree[2 * node].room_ns < span.end_ns);
    size_t row = node - leaves;
    if (row >= nesting->open_ends.count)
        vec_push(&nesting->open_ends, (vec_i64){0});
    vec_push(&nesting->open_ends.at[row], span.end_ns);
    refresh(nesting, row);
    return row;
}

void nesting_free(struct nesting *nesting)
{
    vec_each (ends, &nesting->open_ends)
        vec_free(ends);
    vec_free(&nesting->open_ends);
    vec_free(&nesting->tree);
}
