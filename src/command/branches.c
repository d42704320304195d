#include "command/registry.h"
#include "page_rows.h"
#include "tree_rows.h"

static const struct column columns[] = {
    {"node", "node", VALUE_ID, false},     {.key = "parent", .type = VALUE_ID},
    {.key = "file", .type = VALUE_ID},     {.key = "event", .type = VALUE_ID},
    {"name", "name", VALUE_TEXT, false},   TREE_COLUMNS,
    {"opens", "opens", VALUE_FLAG, false}, {.key = "rank", .type = VALUE_ID},
};

static void add_row(struct result *result, const struct tree *tree, uint32_t node)
{
    if (!result_wants_row(result))
        return;
    struct tree_row row = tree_row(tree, node);
    struct buffer name = {0};
    tree_add_name(&name, tree, node, false);
    const struct value values[LENGTH(columns)] = {
        value_of(node),
        value_of_id(forest_parent(tree->forest, node)),
        value_of(tree->subset->profile->file_index),
        value_if(row.event.profile, row.event.id),
        value_of_text(buffer_text(&name)),
        TREE_VALUES(row),
        value_of(bits_first(tree->kept, node + 1, forest_end(tree->forest, node)) != NONE),
        value_of(tree_rank(tree, node)),
    };
    result_add_row(result, values, NULL);
    buffer_free(&name);
}

static void add_siblings(struct result *result, const struct tree *tree, uint32_t node,
                         uint32_t end)
{
    for (; !result->stopped && (node = bits_first(tree->kept, node, end)) != NONE;
         node = forest_end(tree->forest, node))
        add_row(result, tree, node);
}

void branches_tabulate(struct result *result, const struct selection *selection)
{
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (subset, &selection->subsets) {
        struct tree tree = tree_new(subset, TREE_IN_TIME);
        uint32_t end = forest_size(tree.forest);
        for (uint32_t node = 0; (node = bits_first(tree.kept, node, end)) != NONE; node++)
            add_row(result, &tree, node);
        tree_free(&tree);
    }
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct subset *chosen = request_file(request, error);
    int64_t node = request_integer(request, "node", -1);
    bool found = chosen != NULL;
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (subset, &request->selection.subsets) {
        if (!found || (node >= 0 && subset != chosen))
            continue;
        struct tree tree =
            tree_new(subset, request_find(request, "merge") ? TREE_BY_FIRST : TREE_IN_TIME);
        if (node < 0)
            add_siblings(result, &tree, 0, forest_size(tree.forest));
        else if (node < forest_size(tree.forest))
            add_siblings(result, &tree, (uint32_t)node + 1,
                         forest_end(tree.forest, (uint32_t)node));
        else
            found = error_usage(error, "--node: the tree has no node %lld", (long long)node);
        tree_free(&tree);
    }
    return found;
}

static const struct parameter parameters[] = {
    {"node", PARAMETER_INTEGER, "N", .help = "list the children of this node", .most = UINT32_MAX},
    FILE_PARAMETER,
    {"merge", PARAMETER_FLAG, .help = "merge siblings that share a name into one row"},
    {0},
};

const struct command branches_command = {
    .name = "branches",
    .summary = "list the tree's roots, or one node's children",
    .hidden_from = FRONT_MCP | FRONT_ASK,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
