/*
 * What waits for what, in one part of a run. A node is a moment: a thread hands work to a GPU, a
 * call returns, some work ends. It comes when the last of its edges has arrived and its own time
 * has passed:
 *
 *     time = max(time of an edge's source + that edge's lag) + own time
 *
 * Lags and own times hold no waiting, so the recorded times need not meet that equation. What they
 * exceed it by is waiting that the graph does not explain. nsyscope-path(7) has the rules.
 *
 * Building takes O(n log n) for the n calls and operations in scope, and about 100 bytes for each
 * operation.
 */
#pragma once

#include "analysis/scope.h"
#include "base/progress.h"
#include "graph/reasons.h"

enum edge_kind {
    EDGE_ORDER,    /* takes no time */
    EDGE_ORIGIN,   /* to a node that the graph has no cause for, and so keeps at its time */
    EDGE_HOST,     /* a thread's own time since its last node */
    EDGE_LAUNCH,   /* from a call to its work */
    EDGE_STREAM,   /* from work to the next of its stream */
    EDGE_HANDOVER, /* from work to that of another stream, which waits for it */
    EDGE_GRAPH,    /* between two nodes of one CUDA graph */
    EDGE_STAGING,  /* to a copy that the host prepares while its call blocks */
    EDGE_RETURN,   /* from work to the return of a call that waits for it, or for a full queue */
    EDGE_KINDS,
};

struct edge {
    int64_t lag_ns; /* negative where the edge leaves its source before that has ended */
    uint32_t from;
    uint8_t kind; /* enum edge_kind */
    bool is_inferred;
    bool is_last; /* of its node */
};

enum node_kind {
    NODE_ORIGIN,
    NODE_HOST,    /* a thread launches, begins to wait, or begins or ends a step */
    NODE_RETURN,  /* of a call that waits; its own time is the call's after the wait */
    NODE_ARRIVAL, /* a collective's kernel starts */
    NODE_WORK,    /* ends; a matched collective's own time is its transfer */
    NODE_JOIN,    /* the last of several things has happened */
};

struct graph_node {
    int64_t time_ns; /* as recorded */
    int64_t own_ns;
    uint32_t event;  /* a call or GPU work; or NONE */
    uint32_t edges;  /* its first, which is the one that arrived last as recorded */
    uint32_t owner;  /* the chain of a host's node or a return; the file of work */
    uint8_t kind;    /* enum node_kind */
    bool is_matched; /* the work is a collective whose peers are in the graph */
};

/* A thread, with the threads that take turns with it, as autograd's does. */
struct host_chain {
    const struct profile *profile;
    vec_u32 threads; /* the one that leads comes first */
    struct span span;
    struct index_range nodes;
};

static inline uint32_t chain_process(const struct host_chain *chain)
{
    return chain->profile->threads.at[*chain->threads.at].process;
}

/* The nodes between which a thread step's period runs. */
struct pace {
    uint32_t start;
    uint32_t end;
};

/* A run of the events of a track of GPU work. Their nodes are a run too. */
struct track_nodes {
    struct index_range events;
    uint32_t first_node;
};

/* The graph has what is launched in a run of steps; or without any, in the window. */
struct graph_request {
    const struct trace *trace;
    const struct scope *lanes; /* its GPUs and ranks say where paths end; all are in the graph */
    const struct iterations *iterations;
    struct index_range steps;
    struct span window;
    bool starts_idle; /* leaves out the work that was launched earlier and is still to run */
    int threads;
    struct progress *progress;
};

struct graph {
    struct graph_request request;
    VEC(struct graph_node) nodes; /* the origin comes first */
    VEC(struct edge) edges;
    vec_u32 order; /* each node comes after the sources of its edges */
    VEC(struct host_chain) chains;
    VEC(VEC(struct track_nodes)) runs; /* by file, of each track of work */
    VEC(struct pace) paces;            /* of the steps' thread steps, in their order */
    uint32_t end;                      /* the node at which all is done */
    int64_t launches;                  /* operations whose launch is in the graph */
    int64_t dropped;                   /* edges that run backwards in the recorded times */
};

/* Fails only if it is cancelled. Free the graph either way. */
bool graph_build(struct graph *graph, const struct graph_request *request, struct error *error);
void graph_free(struct graph *graph);

/* From the first call, range or work that a graph would have, to the last; or SPAN_NONE. */
struct span graph_extent(const struct trace *trace);

/* Points `edge` at each of a node's edges in turn. The origin has none. */
#define graph_each_edge(edge, graph, node)                                           \
    for (const struct edge *edge =                                                   \
             (node)->kind == NODE_ORIGIN ? NULL : &(graph)->edges.at[(node)->edges]; \
         edge; (edge) = (edge)->is_last ? NULL : (edge) + 1)

static inline bool node_is_of_host(const struct graph_node *node)
{
    return node->kind == NODE_HOST || node->kind == NODE_RETURN;
}

/* A node's call or work; or no event. */
struct event graph_event(const struct graph *graph, const struct graph_node *node);

/* The thread of a host's node: that of its call, or else the one that leads its chain. */
uint32_t graph_thread(const struct graph *graph, const struct graph_node *node);

/* The node of a call's return; NONE where the call does not wait, or the graph lacks it. */
uint32_t graph_return_node(const struct graph *graph, struct event call);

/* The node of the end of GPU work; NONE where the graph lacks it. */
uint32_t graph_work_node(const struct graph *graph, struct event work);

/* Whether a thread step belongs to the GPUs and ranks that paths end at. */
bool graph_has_lanes_of(const struct graph *graph, const struct thread_step *step);

/* The chain that a thread is in; or NONE. O(threads). */
uint32_t graph_chain_of(const struct graph *graph, const struct profile *profile, uint32_t thread);

/* The first node of a chain that is at `time_ns` or later as recorded; or else its last. */
uint32_t graph_host_node(const struct graph *graph, uint32_t chain, int64_t time_ns);
