#include "graph_nodes.h"

#include "batch.h"

enum { TIME, THREAD, ID, ORIGINAL };

/* Of several rows for one node, that which names an original holds, and else the first. */
static void take_node(struct graph_nodes *nodes, sqlite3_stmt *row)
{
    struct graph_node node = {.global_tid = database_integer(row, THREAD, ABSENT),
                              .time_ns = database_integer(row, TIME, ABSENT),
                              .original_id = database_integer(row, ORIGINAL, 0),
                              .original = NONE,
                              .site = NONE};
    const int64_t key[] = {process_key(node.global_tid), database_integer(row, ID, 0)};
    if (node.global_tid == ABSENT || !key[1] || node.time_ns < -TIME_LIMIT_NS ||
        node.time_ns > TIME_LIMIT_NS)
        return;
    if (node.original_id == key[1])
        node.original_id = 0;
    struct graph_node *known = map_at(&nodes->all, key, sizeof key, node);
    if (!known->original_id)
        known->original_id = node.original_id;
}

/* Each node is walked over once. A walk that meets itself finds no site, and so gives none. */
static void follow_chains(struct graph_nodes *nodes)
{
    struct graph_node *all = nodes->all.at;
    bool *is_seen = memory_zeroed(nodes->all.count, sizeof *is_seen);
    vec_u32 walk = {0};
    for (size_t i = 0; i < nodes->all.count; i++) {
        is_seen[i] = !all[i].original_id;
        if (is_seen[i])
            all[i].site = nodes->sites++;
        else
            all[i].original =
                graph_nodes_find(nodes, process_key(all[i].global_tid), all[i].original_id);
    }
    for (uint32_t i = 0; i < nodes->all.count; i++) {
        uint32_t at = i;
        for (walk.count = 0; at != NONE && !is_seen[at]; at = all[at].original) {
            is_seen[at] = true;
            vec_push(&walk, at);
        }
        uint32_t site = at == NONE ? NONE : all[at].site;
        vec_each (clone, &walk)
            all[*clone].site = site;
    }
    vec_free(&walk);
    free(is_seen);
}

void graph_nodes_read(struct graph_nodes *nodes, struct database *database)
{
    /* Without this column, a clone's instantiation would pass for its capture. */
    if (!database_has_table(database, GRAPH_NODE_TABLE) ||
        !database_has_column(database, GRAPH_NODE_TABLE, "originalGraphNodeId"))
        return;
    sqlite3_stmt *row = database_select(database, GRAPH_NODE_TABLE,
                                        "start globalTid graphNodeId originalGraphNodeId");
    while (database_step(database, row))
        take_node(nodes, row);
    follow_chains(nodes);
}

uint32_t graph_nodes_find(const struct graph_nodes *nodes, int64_t process, int64_t id)
{
    const int64_t key[] = {process, id};
    return intern_find(&nodes->all.keys, key, sizeof key);
}
