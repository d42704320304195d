/* An event's slack: how much longer it could have taken without delaying the run. */
#pragma once

#include "analysis/details.h"
#include "graph/graph.h"

/* The slack of all events in a window. A zeroed one knows none. It may be moved. */
struct slacks {
    struct span window;
    struct graph graph; /* which goes on for a while after that */
    vec_i64 ns;         /* of each node */
    bool ends_run;      /* the graph does */
};

/* The window for an event's slack; SPAN_NONE for one that has none, or that is too long. */
struct span slack_window(struct event event);

/* The request has a window, and no steps. Fails only if it is cancelled; free them either way. */
bool slacks_make(struct slacks *slacks, struct graph_request request, struct error *error);
void slacks_free(struct slacks *slacks);

/* For a range or a call, the least slack of the host's time in it. Negative where it is unknown. */
int64_t slack_of(const struct slacks *slacks, struct event event, bool *is_lower_bound);

/* Adds the event's slack in words, if it is known. */
void slack_add_detail(vec_details *details, const struct slacks *slacks, struct event event);
