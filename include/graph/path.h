/*
 * The critical path: from a node back along whichever edge arrived last. It is given as legs that
 * follow one another without a hole, so they add up to the span that was asked for.
 */
#pragma once

#include "graph/replay.h"

struct leg {
    struct span span;              /* in the schedule's times */
    const struct profile *profile; /* NULL where it is of no file */
    struct event work; /* that runs, or is about to start; no event for the host's time */
    bool is_running;   /* the work is; else the leg has a cause */
    struct cause cause;
    uint32_t thread; /* of the host's time; else NONE */
    struct event
        range;        /* the user's, that the thread is in or that launched the work; or no event */
    bool is_matched;  /* a collective's transfer, without the wait for its peers */
    bool is_inferred; /* the path comes to it by an edge that the profile does not record */
    bool is_unexplained; /* waiting that no edge accounts for, which a replay lacks */
};

/* Where a path ends, and the time that it covers. */
struct path_goal {
    uint32_t node;
    struct span span;
};

/* Zero it, and set the first three. One walker serves any number of paths through its schedule. */
struct path_walker {
    const struct schedule *schedule;
    void (*take)(void *context, const struct leg *leg);
    void *context;
    bool finds_work_ranges;           /* else only the host's legs have a range, which is quicker */
    VEC(struct explainer) explainers; /* by file */
    vec_u32 edges;
};

void path_walk(struct path_walker *walker, struct path_goal goal);
void path_walker_free(struct path_walker *walker);

/* A step's period in a schedule. The step is one of the graph's. */
struct path_goal path_goal_of_step(const struct schedule *schedule, uint32_t index);

/*
 * Builds the graph for the path through a scope's steps and window, or else through the run. The
 * goal's span does not exist where there is nothing in scope. The request lacks steps and window.
 */
bool path_open(struct graph *graph, struct path_goal *goal, struct graph_request request,
               const struct scope *scope, struct error *error);

/* "compute", "communication", "copy", or the cause's word: "host", "launch", "unknown". */
const char *leg_kind(const struct leg *leg);
