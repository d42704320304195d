#include "graph/path.h"

#include "holds.h"
#include "trace/soundness.h"

/* One walk, forwards. Each leg begins where the last one ended. */
struct walk {
    struct path_walker *walker;
    const struct schedule *schedule;
    const struct graph *graph;
    struct span left; /* of the goal's span */
    bool is_inferred; /* the last edge was */
};

const char *leg_kind(const struct leg *leg)
{
    if (!leg->is_running)
        return reason_words(leg->cause.reason)->cause;
    enum activity activity = event_class_of(leg->work)->activity;
    if (activity == ACTIVITY_NCCL)
        return "communication";
    return activity == ACTIVITY_COPY ? "copy" : "compute";
}

static bool reaches(const struct walk *walk, int64_t until_ns)
{
    return MIN(until_ns, walk->left.end_ns) > walk->left.start_ns;
}

static void add_leg(struct walk *walk, struct leg *leg, int64_t until_ns)
{
    if (!reaches(walk, until_ns))
        return;
    leg->span = (struct span){walk->left.start_ns, MIN(until_ns, walk->left.end_ns)};
    leg->is_inferred = walk->is_inferred;
    walk->left.start_ns = leg->span.end_ns;
    walk->walker->take(walk->walker->context, leg);
}

static struct explainer *explainer_for(struct path_walker *walker, const struct profile *profile)
{
    if (!walker->explainers.count)
        vec_zeroed(&walker->explainers, walker->schedule->graph->request.trace->profiles.count);
    struct explainer *explainer = &walker->explainers.at[profile->file_index];
    if (!explainer->profile)
        *explainer = explainer_new(profile);
    return explainer;
}

/* The shortest open range that is the user's own, on the thread or else its main thread; or else
 * the longest of any kind. */
static struct event range_at(struct explainer *explainer, uint32_t thread, int64_t time_ns,
                             int64_t *until_ns)
{
    const struct profile *profile = explainer->profile;
    struct event users = NO_EVENT;
    struct event outermost = NO_EVENT;
    for (; thread != NONE && !users.profile; thread = profile->threads.at[thread].main_thread) {
        const vec_u32 *open = explainer_events_at(
            explainer, profile->threads.at[thread].tracks[ROLE_RANGES], time_ns, until_ns);
        vec_each (id, open) {
            struct event range = {profile, *id};
            int64_t length_ns = slice_length(&profile->events, *id);
            if (event_range_role(range) < RANGE_OPERATOR &&
                (!users.profile || length_ns <= slice_length(&profile->events, users.id)))
                users = range;
            if (event_range_role(range) != RANGE_PROFILER &&
                (!outermost.profile || length_ns > slice_length(&profile->events, outermost.id)))
                outermost = range;
        }
    }
    return users.profile ? users : outermost;
}

static bool is_unrecorded(const struct profile *profile, uint32_t thread, struct span stretch)
{
    return profile->lost_ns.count &&
           process_lost_work_in(profile, profile->threads.at[thread].process, stretch);
}

/* Adds a recorded stretch of a chain's time, which the schedule has from `start_ns` on. */
static void add_host(struct walk *walk, const struct graph_node *node, struct span stretch,
                     int64_t start_ns, bool is_unexplained)
{
    const struct host_chain *chain = &walk->graph->chains.at[node->owner];
    if (!reaches(walk, start_ns + schedule_host_ns(walk->schedule, node->owner, stretch)))
        return;
    struct explainer *explainer = explainer_for(walk->walker, chain->profile);
    struct event call = graph_event(walk->graph, node);
    struct event launch = call.profile && event_link(call).profile ? call : NO_EVENT;
    struct leg leg = {.profile = chain->profile,
                      .work = NO_EVENT,
                      .thread = graph_thread(walk->graph, node),
                      .is_unexplained = is_unexplained};
    bool is_broken = is_unrecorded(chain->profile, leg.thread, stretch);
    for (int64_t at_ns = stretch.start_ns, until_ns = 0;
         at_ns < stretch.end_ns && span_length(walk->left); at_ns = until_ns) {
        until_ns = stretch.end_ns;
        leg.cause = host_cause_at(explainer, leg.thread, launch, at_ns, &until_ns);
        leg.range = range_at(explainer, leg.thread, at_ns, &until_ns);
        if (is_broken)
            leg.cause = (struct cause){REASON_UNRECORDED, NO_EVENT};
        add_leg(walk, &leg,
                start_ns + schedule_host_ns(walk->schedule, node->owner,
                                            (struct span){stretch.start_ns, until_ns}));
    }
}

static struct cause lag_cause(struct event work, const struct edge *edge)
{
    struct event launch = event_link(work);
    if (!launch.profile)
        return (struct cause){event_is_migration(work) ? REASON_MIGRATION : REASON_UNKNOWN,
                              NO_EVENT};
    if (edge->kind == EDGE_STAGING)
        return (struct cause){reason_of_call(launch), launch};
    if (edge->kind == EDGE_ORIGIN && edge->lag_ns > LONGEST_LATENCY_NS)
        return (struct cause){REASON_UNKNOWN, NO_EVENT};
    return (struct cause){edge_reason(edge->kind), edge->kind == EDGE_HANDOVER ? NO_EVENT : launch};
}

static struct cause excess_cause(struct event work)
{
    struct holds holds;
    if (profile_is_broken(work.profile))
        return (struct cause){REASON_UNRECORDED, NO_EVENT};
    if (event_is_migration(work))
        return (struct cause){REASON_MIGRATION, NO_EVENT};
    holds_of_work(&holds, work);
    return holds_excess_cause(&holds);
}

/* When an edge arrives, when its node's own time begins, and when the path leaves the node. */
struct passage {
    int64_t arrival_ns;
    int64_t ready_ns;
    int64_t leaving_ns;
};

static void add_work(struct walk *walk, const struct graph_node *node, const struct edge *edge,
                     struct passage times)
{
    struct event work = graph_event(walk->graph, node);
    struct leg leg = {.profile = work.profile, .work = work, .thread = NONE, .range = NO_EVENT};
    if (!reaches(walk, MAX(times.ready_ns, times.leaving_ns)))
        return;
    if (walk->walker->finds_work_ranges && event_link(work).profile)
        leg.range = range_at(explainer_for(walk->walker, work.profile), event_thread(work),
                             event_launch_ns(work), &(int64_t){INT64_MAX});
    leg.cause = lag_cause(work, edge);
    add_leg(walk, &leg, MIN(times.arrival_ns, times.ready_ns));
    if (reaches(walk, times.ready_ns)) {
        leg.cause = excess_cause(work);
        leg.is_unexplained = true;
        add_leg(walk, &leg, times.ready_ns);
    }
    leg.is_running = true;
    leg.is_unexplained = false;
    leg.is_matched = node->is_matched;
    add_leg(walk, &leg, times.leaving_ns);
}

static void add_unknown(struct walk *walk, int64_t until_ns)
{
    struct leg leg = {
        .work = NO_EVENT, .cause = {REASON_UNKNOWN, NO_EVENT}, .thread = NONE, .range = NO_EVENT};
    add_leg(walk, &leg, until_ns);
}

/* `early_ns` is how long before the node's time the path's next edge leaves it. */
static void pass_node(struct walk *walk, uint32_t index, const struct edge *edge, int64_t early_ns)
{
    const struct schedule *schedule = walk->schedule;
    const struct graph_node *node = &walk->graph->nodes.at[index];
    int64_t from_ns = schedule_time(schedule, edge->from);
    int64_t time_ns = schedule_time(schedule, index);
    struct passage times = {from_ns + schedule_lag_ns(schedule, index, edge),
                            time_ns - schedule_own_ns(schedule, index), time_ns - early_ns};
    walk->is_inferred = edge->is_inferred;
    if (node->kind == NODE_WORK || node->kind == NODE_ARRIVAL) {
        add_work(walk, node, edge, times);
    } else if (node->kind == NODE_RETURN) {
        struct span own = {node->time_ns - node->own_ns, node->time_ns};
        if (times.ready_ns > times.arrival_ns)
            add_host(walk, node, (struct span){times.arrival_ns, times.ready_ns}, times.arrival_ns,
                     true);
        add_host(walk, node, own, times.ready_ns, false);
    } else if (edge->kind == EDGE_HOST) {
        add_host(walk, node, (struct span){node->time_ns - edge->lag_ns, node->time_ns}, from_ns,
                 false);
    } else {
        add_unknown(walk, time_ns);
    }
}

void path_walk(struct path_walker *walker, struct path_goal goal)
{
    const struct schedule *schedule = walker->schedule;
    const struct graph *graph = schedule->graph;
    struct walk walk = {walker, schedule, graph, goal.span, false};
    uint32_t node = goal.node;
    walker->edges.count = 0;
    while (node && schedule_time(schedule, node) > goal.span.start_ns) {
        const struct edge *edge = schedule_last_edge(schedule, node);
        vec_push(&walker->edges, (uint32_t)(edge - graph->edges.at));
        node = edge->from;
    }
    add_unknown(&walk, schedule_time(schedule, node));
    for (size_t i = walker->edges.count; i-- > 0 && span_length(walk.left);) {
        const struct edge *next = i ? &graph->edges.at[walker->edges.at[i - 1]] : NULL;
        int64_t early_ns = 0;
        node = next ? next->from : goal.node;
        if (next && next->lag_ns < 0)
            early_ns = -schedule_lag_ns(schedule, node, next);
        pass_node(&walk, node, &graph->edges.at[walker->edges.at[i]], early_ns);
    }
    add_unknown(&walk, goal.span.end_ns);
}

void path_walker_free(struct path_walker *walker)
{
    vec_each (explainer, &walker->explainers)
        explainer_free(explainer);
    vec_free(&walker->explainers);
    vec_free(&walker->edges);
}
