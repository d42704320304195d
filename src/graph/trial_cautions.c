/* What a replay does not model, said only where the profile shows that it matters. */
#include "graph/trial.h"

static const double least_share = 0.05;

/* One GPU's work in a graph. */
struct gpu_load {
    struct span span;
    int64_t sum_ns;
    uint32_t first_chain; /* that launches to it */
    bool has_two_chains;
    bool is_scaled;
};

static void add_run(struct gpu_load *load, const struct schedule *schedule,
                    const struct track_nodes *run)
{
    const struct graph *graph = schedule->graph;
    for (uint32_t index = run->first_node; index < run->first_node + run->events.count; index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        load->span =
            span_union(load->span, (struct span){node->time_ns - node->own_ns, node->time_ns});
        load->sum_ns += node->own_ns;
        load->is_scaled = load->is_scaled || schedule_factor(schedule, index) != 1;
        graph_each_edge(edge, graph, node)
        {
            uint32_t chain = graph->nodes.at[edge->from].owner;
            if (edge->kind != EDGE_LAUNCH ||
                event_class_of(graph_event(graph, node))->activity != ACTIVITY_COMPUTE)
                continue;
            load->first_chain = load->first_chain == NONE ? chain : load->first_chain;
            load->has_two_chains = load->has_two_chains || chain != load->first_chain;
        }
    }
}

/* The largest share of a changed GPU's busy time that its work overlaps; and whether any GPU
 * computes for threads that do not take turns. */
static double find_sharing(const struct schedule *schedule, bool *has_rivals)
{
    const struct graph *graph = schedule->graph;
    double overlap = 0;
    vec_each (each, &graph->request.trace->profiles) {
        const struct profile *profile = *each;
        for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++) {
            struct gpu_load load = {.span = SPAN_NONE, .first_chain = NONE};
            struct index_range tracks = profile_gpu_tracks(profile, gpu);
            struct track busy = profile_union(profile, gpu, UNION_ALL);
            for (uint32_t track = tracks.first; track < tracks.first + tracks.count; track++)
                add_run(&load, schedule, &graph->runs.at[profile->file_index].at[track]);
            *has_rivals = *has_rivals || load.has_two_chains;
            int64_t busy_ns = load.is_scaled ? track_coverage(&busy, load.span).covered_ns : 0;
            if (busy_ns)
                overlap = MAX(overlap, 1 - (double)busy_ns / (double)MAX(load.sum_ns, 1));
        }
    }
    return overlap;
}

static void add_caution(vec_text *cautions, double share, const char *before, const char *after)
{
    if (share < least_share)
        return;
    struct buffer text = {0};
    buffer_format(&text, "%s%s%s", before, number_percent(share).text, after);
    vec_push(cautions, buffer_take(&text));
}

static bool scales_unmatched_communication(const struct schedule *schedule)
{
    const struct graph *graph = schedule->graph;
    for (uint32_t index = 0; index < schedule->factors.count; index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        if (schedule_factor(schedule, index) != 1 && node->kind == NODE_WORK && !node->is_matched &&
            event_class_of(graph_event(graph, node))->activity == ACTIVITY_NCCL)
            return true;
    }
    return false;
}

void trial_add_cautions(vec_text *cautions, const struct trial *trial,
                        const struct schedule *replayed, const struct path_totals *path)
{
    double all_ns = (double)MAX(path->ns, 1);
    bool has_rivals = false;
    add_caution(cautions, find_sharing(replayed, &has_rivals), "contention is not modelled: ",
                " of the GPU's work runs beside other work, and each keeps its own duration");
    if (has_rivals)
        vec_push(cautions, memory_text("several threads or processes feed one GPU. The replay "
                                       "keeps their order, which a real change may not"));
    add_caution(cautions, (double)path->blocked_ns / all_ns,
                "other threads and processes are not modelled: for ",
                " of the new path the host waits in the OS or in MPI, as long as it did");
    if (scales_unmatched_communication(replayed))
        vec_push(cautions,
                 memory_text("the peers of some scaled communication are not in the profile, so "
                             "its wait for them is scaled too, which no faster link would do; "
                             "open all ranks together"));
    else
        add_caution(
            cautions, (double)path->unmatched_ns / all_ns, "",
            " of the new path is communication whose peers are not in the profile, so its wait "
            "for them stays as it was");
    add_caution(cautions, (double)path->inferred_ns / all_ns, "",
                " of the new path follows waits that the profile does not record, and that are "
                "inferred from their times");
    if (replayed->factors.count && path->host_ns - path->blocked_ns > path->ns / 5)
        add_caution(cautions, (double)(path->host_ns - path->blocked_ns) / all_ns,
                    "the host's code and calls set ",
                    " of the new path. Its time includes the profiler's, and it still launches all "
                    "that it did");
    if (trial->graph.dropped * 100 > trial->graph.launches) {
        struct buffer text = {0};
        buffer_format(&text, "%s ran backwards in the recorded times, and were left out",
                      number_of(trial->graph.dropped, "dependency").text);
        vec_push(cautions, buffer_take(&text));
    }
}
