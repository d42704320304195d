/* The stages that build a graph, in their order. */
#pragma once

#include "holds.h"

/* A moment of a thread that needs a node, though no call is made then. */
struct host_mark {
    int64_t time_ns;
    uint32_t thread;
    uint32_t *node; /* is set to it */
};

typedef VEC(struct host_mark) vec_host_marks;

/* What the stages know of one file. */
struct file_draft {
    const struct profile *profile;
    vec_spans windows; /* of each process: when the launches that the graph has are made */
    vec_u32 chains;    /* of each thread; or NONE */
    vec_u32 latest;    /* of each thread: its last node so far; or NONE */
};

/* The nodes of a parent thread at which a chain starts, or at which it has joined its workers. */
struct worker_marks {
    uint32_t starting; /* each is NONE for a chain that has no such part */
    uint32_t joining;
};

struct graph_draft {
    struct graph *graph;
    VEC(struct file_draft) files;
    VEC(vec_host_marks) marks;        /* of each chain */
    VEC(struct worker_marks) workers; /* likewise */
    vec_u32 launches;  /* by the node of the first work of a call: that call's; or NONE */
    uint32_t work_end; /* the nodes of work lie between the origin and this */
};

/* Sets the windows and the chains, and makes the nodes of all work, still without edges. */
void draft_layout(struct graph_draft *draft);

/* Asks for a node at both ends of each step. Until draft_paces(), the paces hold those nodes. */
void draft_step_marks(struct graph_draft *draft);

/* Asks for the nodes at which a thread starts its workers and has joined them. */
void draft_worker_marks(struct graph_draft *draft);

void draft_chain(struct graph_draft *draft, uint32_t index);
void draft_thread_waits(struct graph_draft *draft);
bool draft_work(struct graph_draft *draft, struct error *error);
void draft_paces(struct graph_draft *draft);
void draft_end(struct graph_draft *draft);

/* Gives the edges to work their lags, and puts each node's last edge to arrive first. */
void graph_settle_lags(struct graph *graph);

/* Sets the order. An edge that would close a circle is dropped. */
void graph_sort(struct graph *graph);

/* A node gets its edges all at once: begin, add any number, and finish. */
static inline void graph_begin_edges(struct graph *graph, uint32_t node)
{
    graph->nodes.at[node].edges = (uint32_t)graph->edges.count;
}

/* Adds a node, and begins its edges. */
static inline uint32_t graph_add_node(struct graph *graph, struct graph_node node)
{
    node.edges = (uint32_t)graph->edges.count;
    vec_push(&graph->nodes, node);
    return (uint32_t)graph->nodes.count - 1;
}

/* Adds nothing for a source of NONE. */
static inline void graph_add_edge(struct graph *graph, uint32_t from, enum edge_kind kind,
                                  int64_t lag_ns)
{
    if (from != NONE)
        vec_push(&graph->edges, (struct edge){lag_ns, from, (uint8_t)kind, false, false});
}

/* Adds an edge for each hold whose work is in the graph. */
void graph_add_holds(struct graph *graph, const struct holds *holds);

/* A node that has got no edge gets one from the origin. */
void graph_finish_edges(struct graph *graph, uint32_t node);

/* The same for a join, whose time is that of the last of its sources. */
void graph_finish_join(struct graph *graph, uint32_t node);

/* The thread steps of a request's steps. */
struct index_range graph_thread_steps(const struct graph_request *request);
