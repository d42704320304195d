/* Gaps between the nodes of a graph's replay, in which the host has no part. */
#include "rules.h"

void rule_graph_gaps(struct finding *finding, struct time_budget *budget, struct cost cost)
{
    buffer_add(&finding->title, "is idle between the nodes inside its CUDA graphs");
    finding_add_idle_by(&finding->evidence, budget, REASON_GRAPH);
    buffer_format(&finding->evidence, " They last %s on average. Recording each node widens them.",
                  duration_text(cost.ns / cost.count).text);
    buffer_format(
        &finding->advice,
        "The work already is a graph, so only fewer nodes help: fuse the small kernels. First time "
        "the run with %s, to see how much of this the tracing adds.",
        profile_advice(finding->profile)->whole_graphs_option);
}
