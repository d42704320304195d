/*
 * CUDA_GRAPH_NODE_EVENTS says when and on which thread each node of a CUDA graph was made. What
 * runs is a clone, or a clone of a clone, of the node that the program captured. Ids are a
 * process's own.
 */
#pragma once

#include "base/intern.h"
#include "database.h"

#define GRAPH_NODE_TABLE "CUDA_GRAPH_NODE_EVENTS"

struct graph_node {
    int64_t global_tid;
    int64_t time_ns;
    int64_t original_id; /* 0 for a node that is no clone */
    uint32_t original;   /* the number of that node, or NONE */
    uint32_t site;       /* of the end of its chain; NONE where that breaks off or is a cycle */
};

/* A zeroed one is empty. Sites number the nodes that are no clones, in the order of `all`. */
struct graph_nodes {
    MAP(struct graph_node) all; /* by process key and id */
    uint32_t sites;
};

/* A file without the table, or without its columns, has no nodes. */
void graph_nodes_read(struct graph_nodes *nodes, struct database *database);

/* The number of a node, or NONE. Any thread may ask. */
uint32_t graph_nodes_find(const struct graph_nodes *nodes, int64_t process, int64_t id);
