#include "command/registry.h"
#include "trace/replay.h"
#include "tree_rows.h"

static const struct column columns[] = {
    {.key = "depth", .type = VALUE_ID, .indents = true},
    {"name", "name", VALUE_TEXT, false},
    TREE_COLUMNS,
    {.key = "kind", .type = VALUE_TEXT},
    {"inferred", "inferred", VALUE_FLAG, false},
    {.key = "rank", .type = VALUE_ID},
    {"captured_in", "captured in", VALUE_TEXT, false},
};

static void add_rows(struct result *result, const struct tree *tree, int64_t deepest, bool full)
{
    struct buffer name = {0};
    struct buffer captured = {0};
    uint32_t file_index = tree->subset->profile->file_index;
    uint32_t end = forest_size(tree->forest);
    for (uint32_t node = 0; !result->stopped && (node = bits_first(tree->kept, node, end)) != NONE;
         node = tree->forest->depth.at[node] < deepest ? node + 1
                                                       : forest_end(tree->forest, node)) {
        if (!result_wants_row(result))
            continue;
        struct tree_row row = tree_row(tree, node);
        buffer_cut(&name, 0);
        tree_add_name(&name, tree, node, full);
        buffer_cut(&captured, 0);
        if (row.event.profile)
            replay_add_path(&captured, row.event);
        const struct value values[LENGTH(columns)] = {
            value_of(row.depth),
            value_of_text(buffer_text(&name)),
            TREE_VALUES(row),
            value_of_text(row.event.profile ? kind_keys[event_kind(row.event)] : "group"),
            value_of(row.inferred),
            value_of(tree_rank(tree, node)),
            value_of_text(captured.count ? captured.at : NULL),
        };
        result_add_row(
            result, values,
            &(struct place){file_index, row.event.id, {row.start_ns, row.start_ns}, NONE});
    }
    buffer_free(&name);
    buffer_free(&captured);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    enum tree_order order = request_find(request, "merge") || request_find(request, "sort")
                                ? TREE_BY_FIRST + (int)request_integer(request, "sort", 0)
                                : TREE_IN_TIME;
    /* The merged tree has rows for capture ranges, so only that in time needs the last column. */
    bool names_captures = false;
    vec_each (subset, &request->selection.subsets)
        names_captures |= order == TREE_IN_TIME && profile_has_replays(subset->profile);
    result_set_columns(result, columns, LENGTH(columns) - !names_captures);
    result->show_ranks = request->trace->profiles.count > 1;
    vec_each (subset, &request->selection.subsets) {
        struct tree tree = tree_new(subset, order);
        add_rows(result, &tree, request_integer(request, "depth", NONE),
                 request_find(request, "full-names") != NULL);
        tree_free(&tree);
    }
    return true;
}

static const struct parameter parameters[] = {
    {"merge", PARAMETER_FLAG, .help = "merge siblings that share a name into one row"},
    {"depth", PARAMETER_INTEGER, "N", .help = "stop N levels below the threads", .most = INT32_MAX},
    {"sort", PARAMETER_CHOICE, .choices = CHOICES("first", "cpu", "gpu", "count", "name"),
     .help = "merge siblings, and sort them by this"},
    {"full-names", PARAMETER_FLAG, .help = "show demangled kernel names and PyTorch's counters"},
    {0},
};

const struct command tree_command = {
    .name = "tree",
    .summary = "list NVTX ranges, with the GPU work that they launched",
    .group = GROUP_LOOK,
    .advice = "Set merge and a small depth for an overview.",
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .part = PART_SUFFICES,
    .run = run,
};
