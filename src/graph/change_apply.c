/* Finds the nodes and the stretches of the host's time that a what-if scales. */
#include "base/sort.h"
#include "graph/change.h"
#include "trace/ranks.h"

static bool is_picked(const struct scaling *scaling, struct event event)
{
    const struct profile *profile = event.profile;
    if (scaling->rank != NONE && event_rank(event) != scaling->rank)
        return false;
    return bits_has(scaling->classes.at[profile->file_index].at,
                    profile->events.item.at[event.id]) ||
           (scaling->events.count && event.id < profile->facts.role_end[ROLE_MARKS] &&
            bits_has(scaling->events.at[profile->file_index].at, event.id));
}

static void add_spans(vec_spans *spans, struct scaling *scaling, const struct host_chain *chain,
                      struct index_range tracks)
{
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track track = profile_track(chain->profile, number);
        struct track part = track_within(&track, chain->span);
        for (struct event event = {chain->profile, part.first}; event.id < part.end; event.id++) {
            if (!is_picked(scaling, event))
                continue;
            vec_push(spans, event_span(event));
            scaling->counts[event_kind(event)] += !scaling->is_of_launched;
        }
    }
}

/* A helper's background is left out, as it waits in that while another thread has its turn. */
static vec_spans spans_in(struct scaling *scaling, const struct host_chain *chain)
{
    vec_spans spans = {0};
    vec_each (thread, &chain->threads) {
        for (enum role role = ROLE_RANGES; span_exists(chain->span) && role < ROLES; role++) {
            bool is_left_out = role == ROLE_MARKS || role == ROLE_CPU ||
                               (scaling->is_of_launched && role != ROLE_RANGES) ||
                               (role_kinds[role]->is_background && thread != chain->threads.at);
            if (!is_left_out)
                add_spans(&spans, scaling, chain, chain->profile->threads.at[*thread].tracks[role]);
        }
    }
    return spans;
}

static void scale_work(struct scaling *scaling, struct schedule *schedule, struct event work)
{
    uint32_t node = graph_work_node(schedule->graph, work);
    if (node == NONE)
        return;
    schedule_scale_node(schedule, node, scaling->factor);
    scaling->counts[event_kind(work)]++;
}

static void scale_launched(struct scaling *scaling, struct schedule *schedule,
                           const struct host_chain *chain, vec_spans *spans)
{
    const struct profile *profile = chain->profile;
    vec_sort_by(span, spans, span->start_ns);
    vec_each (thread, &chain->threads) {
        struct index_range left = thread_launched(&profile->threads.at[*thread]);
        uint32_t end = left.first + left.count;
        vec_each (span, spans) {
            uint32_t next = launched_seek(profile, left, span->start_ns);
            for (; next < end; next++) {
                struct event work = {profile, profile->launched.at[next]};
                if (event_launch_ns(work) >= span->end_ns)
                    break;
                scale_work(scaling, schedule, work);
            }
            left = (struct index_range){next, end - next};
        }
    }
}

static void apply(struct scaling *scaling, struct schedule *schedule)
{
    const struct graph *graph = schedule->graph;
    memset(scaling->counts, 0, sizeof scaling->counts);
    for (uint32_t chain = 0; chain < graph->chains.count; chain++) {
        vec_spans spans = spans_in(scaling, &graph->chains.at[chain]);
        if (scaling->is_of_launched)
            scale_launched(scaling, schedule, &graph->chains.at[chain], &spans);
        else if (spans.count)
            schedule_scale_host(schedule, chain, &spans, scaling->factor);
        vec_free(&spans);
    }
    for (uint32_t index = 0; !scaling->is_of_launched && index < graph->nodes.count; index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        if ((node->kind != NODE_WORK && node->kind != NODE_RETURN) ||
            !is_picked(scaling, graph_event(graph, node)))
            continue;
        schedule_scale_node(schedule, index, scaling->factor);
        scaling->counts[event_kind(graph_event(graph, node))] += node->kind == NODE_WORK;
    }
}

void scalings_apply(vec_scalings *scalings, struct schedule *schedule)
{
    vec_each (scaling, scalings)
        apply(scaling, schedule);
}
