/*
 * The most that mending a finding can gain: a few steps are replayed without what it holds. Taking
 * its cost off the step would be wrong wherever something else then limits that.
 */
#include "base/sort.h"
#include "rules.h"

/* The replays cover about this many operations, so their cost does not grow with the run. */
enum { SAMPLED_OPERATIONS = 20000 };

/* The middle of the time in scope, as much of it as has that many operations. */
static struct span sampled_window(const struct diagnosis *diagnosis)
{
    const struct scope *scope = diagnosis->input.scope;
    struct span window = SPAN_NONE;
    int64_t operations = 0;
    vec_each (on, &diagnosis->input.selection->gpus)
        window = span_union(window, stretch_in_time(*on, scope));
    vec_each (profile, &diagnosis->input.selection->trace->profiles) {
        for (uint32_t gpu = 0; gpu < (*profile)->gpus.count; gpu++) {
            struct track busy = profile_union(*profile, gpu, UNION_ALL);
            busy = track_within(&busy, window);
            operations += busy.end - busy.first;
        }
    }
    if (operations <= SAMPLED_OPERATIONS)
        return window;
    int64_t spare_ns = span_length(window) / operations * (operations - SAMPLED_OPERATIONS);
    return (struct span){window.start_ns + spare_ns / 2, window.end_ns - spare_ns / 2};
}

/* A wait in MPI may be for GPU work, and then a replay that keeps it would bound nothing. */
static bool waits_in_mpi(const struct trial *trial)
{
    struct schedule recorded = {.graph = &trial->graph};
    struct path_totals path = {0};
    trial_walk(trial, &recorded, &path);
    bool waits = path.mpi_ns > path.ns / 20;
    path_totals_free(&path);
    return waits;
}

void gains_open(struct diagnosis *diagnosis)
{
    const struct diagnosis_input *input = &diagnosis->input;
    vec_u32 steps = phases_steady_steps(input);
    steady_drop_stalls(input->iterations, &steps);
    struct trial_request request = {{.trace = input->selection->trace,
                                     .lanes = input->scope,
                                     .iterations = input->iterations,
                                     .window = sampled_window(diagnosis),
                                     .threads = input->threads},
                                    &steps,
                                    SAMPLED_OPERATIONS};
    const struct graph *graph = &diagnosis->trial.graph;
    if (trial_open(&diagnosis->trial, &request, ERROR_IGNORED) && !diagnosis->trial.refusal.count &&
        !waits_in_mpi(&diagnosis->trial))
        diagnosis->sampled =
            (struct span){graph->nodes.at->time_ns, graph->nodes.at[graph->end].time_ns};
    vec_free(&steps);
}

/* One replay in the making. */
struct remedy {
    struct diagnosis *diagnosis;
    struct schedule schedule;
    VEC(vec_spans) host; /* by chain: the time that is taken out */
};

static void remove_host(struct remedy *remedy, const struct profile *profile, uint32_t thread,
                        struct span span)
{
    uint32_t chain = graph_chain_of(remedy->schedule.graph, profile, thread);
    if (chain != NONE)
        vec_push(&remedy->host.at[chain], span);
}

static void remove_wait(struct remedy *remedy, struct event call)
{
    uint32_t node = graph_return_node(remedy->schedule.graph, call);
    if (node != NONE)
        schedule_scale_node(&remedy->schedule, node, 0);
}

/* All ranges of that name on the thread, also where the GPU did not wait for them. */
static void remove_ranges(struct remedy *remedy, struct event example)
{
    const struct profile *profile = example.profile;
    uint32_t thread = event_thread(example);
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_RANGES];
    for (uint32_t number = tracks.first; number < tracks.first + tracks.count; number++) {
        struct track track = profile_track(profile, number);
        struct track part = track_within(&track, remedy->diagnosis->sampled);
        for (struct event range = {profile, part.first}; range.id < part.end; range.id++)
            if (event_class_of(range)->group == event_class_of(example)->group)
                remove_host(remedy, profile, thread, event_span(range));
    }
}

/* `earlier_ns` of the same gap are taken out already. */
static void remove_idleness(struct remedy *remedy, struct gpu_scope on,
                            const struct booking *booking, enum account account, int64_t earlier_ns)
{
    struct gap_walk walk = gap_walk_begin(on.subset->profile, on.gpu, booking->span);
    struct event call = booking->event;
    struct gap gap;
    int64_t start_ns = booking->span.start_ns + earlier_ns;
    if (!gap_walk_next(&walk, &gap) || gap_awaited_thread(&gap) == NONE)
        return;
    uint32_t next = graph_work_node(remedy->schedule.graph, gap.next);
    if (next != NONE && (account == ACCOUNT_TINY_KERNELS || account == ACCOUNT_GRAPH_GAPS))
        schedule_drop_latency(&remedy->schedule, next);
    if (account == ACCOUNT_GRAPH_GAPS)
        return;
    if (call.profile && event_kind(call) == EVENT_CALL)
        remove_wait(remedy, call);
    /* What the host does after a sync stays. Without the wait, the GPU's work covers it. */
    if (account == ACCOUNT_SYNC && call.profile)
        remove_host(remedy, walk.profile, event_thread(call), event_span(call));
    else
        remove_host(remedy, walk.profile, gap_awaited_thread(&gap),
                    (struct span){start_ns, start_ns + booking->ns});
}

/* Fusing kernels does away with their launches too, and with the host's code between those. */
static void remove_launch(struct remedy *remedy, struct event work, const struct booking *previous)
{
    struct event call = event_link(work);
    if (!call.profile)
        return;
    struct span span = event_span(call);
    bool follows = previous && previous->event.profile && previous->event.id + 1 == work.id;
    struct event earlier = follows ? event_link(previous->event) : NO_EVENT;
    if (earlier.profile && event_thread(earlier) == event_thread(call))
        span.start_ns = MIN(span.start_ns, event_span(earlier).end_ns);
    remove_host(remedy, call.profile, event_thread(call), span);
}

static void remove_work(struct remedy *remedy, const struct booking *booking, enum account account,
                        const struct booking *previous)
{
    uint32_t node = graph_work_node(remedy->schedule.graph, booking->event);
    double left = 1 - (double)booking->ns / (double)MAX(span_length(booking->span), 1);
    if (node == NONE)
        return;
    schedule_scale_node(&remedy->schedule, node, account == ACCOUNT_JUMPS ? MAX(left, 0) : 0);
    if (account >= ACCOUNT_ATTENTION && account <= ACCOUNT_ELEMENTWISE) {
        schedule_drop_latency(&remedy->schedule, node);
        remove_launch(remedy, booking->event, previous);
    }
}

/* The graph has no time to take out for the other accounts. */
static bool can_remove(enum account account)
{
    return account != ACCOUNT_UNEXPLAINED && account != ACCOUNT_UNRECORDED &&
           account != ACCOUNT_MIGRATION;
}

static bool is_counted(const struct trial *trial, const struct booking *booking)
{
    return !trial->steps.count || numbers_have(&trial->steps, booking->step);
}

/* Takes out what a finding holds, and returns how much of its cost lies in the trial's steps. */
static int64_t remove_bookings(struct remedy *remedy, const struct time_budget *budget,
                               uint32_t finding)
{
    int64_t counted_ns = 0;
    int64_t earlier_ns = 0;
    const struct booking *previous = NULL;
    vec_each (cost, &budget->costs)
        if (cost->finding == finding && cost->account == ACCOUNT_HOST_RANGE)
            remove_ranges(remedy, cost->event);
    vec_each (booking, &budget->bookings) {
        const struct cost *cost = &budget->costs.at[booking->cost];
        struct event event = booking->event;
        if (cost->finding != finding || !can_remove(cost->account))
            continue;
        if (!previous || previous->span.start_ns != booking->span.start_ns)
            earlier_ns = 0;
        if (cost->account >= ACCOUNT_PAGEABLE && event.profile && event_is_gpu_work(event))
            remove_work(remedy, booking, cost->account, previous);
        else
            remove_idleness(remedy, budget->on, booking, cost->account, earlier_ns);
        counted_ns += is_counted(&remedy->diagnosis->trial, booking) ? booking->ns : 0;
        earlier_ns += booking->ns;
        previous = booking;
    }
    return counted_ns;
}

static void scale_compute(struct remedy *remedy, const struct profile *profile, uint32_t gpu,
                          double factor)
{
    const struct graph *graph = remedy->schedule.graph;
    struct index_range tracks = profile_gpu_tracks(profile, gpu);
    for (uint32_t track = tracks.first; track < tracks.first + tracks.count; track++) {
        const struct track_nodes *run = &graph->runs.at[profile->file_index].at[track];
        for (uint32_t i = 0; i < run->events.count; i++)
            if (event_class_of((struct event){profile, run->events.first + i})->activity !=
                ACTIVITY_NCCL)
                schedule_scale_node(&remedy->schedule, run->first_node + i, factor);
    }
}

static void remove_family(struct remedy *remedy, unsigned family)
{
    const struct graph *graph = remedy->schedule.graph;
    for (uint32_t index = 0; index < graph->nodes.count; index++) {
        const struct graph_node *node = &graph->nodes.at[index];
        if (node->kind == NODE_WORK &&
            class_work_family(event_class_of(graph_event(graph, node))) == family)
            schedule_scale_node(&remedy->schedule, index, 0);
    }
}

/* However a straggler is mended, it can do no better than to take no time at all. */
static void remove_rank(struct remedy *remedy, const struct finding *finding)
{
    const struct graph *graph = remedy->schedule.graph;
    const struct profile *profile = finding->profile;
    scale_compute(remedy, profile, finding->gpu, 0);
    vec_each (chain, &graph->chains)
        if (chain->profile == profile &&
            profile->processes.at[chain_process(chain)].rank_gpu == finding->gpu)
            vec_push(&remedy->host.at[chain - graph->chains.at], remedy->diagnosis->sampled);
}

static void share_evenly(struct remedy *remedy)
{
    const struct diagnosis *diagnosis = remedy->diagnosis;
    double mean_ns = 0;
    vec_each (gpu, &diagnosis->gpus)
        mean_ns +=
            (double)gpu->in[diagnosis->main_phase].parts.compute_ns / (double)diagnosis->gpus.count;
    vec_each (gpu, &diagnosis->gpus) {
        int64_t own_ns = gpu->in[diagnosis->main_phase].parts.compute_ns;
        if ((double)own_ns > mean_ns)
            scale_compute(remedy, gpu->on.subset->profile, gpu->on.gpu, mean_ns / (double)own_ns);
    }
}

/* The share of its time that the trial gains. Frees the remedy. */
static double replay(struct remedy *remedy)
{
    const struct trial *trial = &remedy->diagnosis->trial;
    vec_each (spans, &remedy->host) {
        if (spans->count)
            schedule_scale_host(&remedy->schedule, (uint32_t)(spans - remedy->host.at), spans, 0);
        vec_free(spans);
    }
    schedule_replay(&remedy->schedule);
    int64_t gain_ns = trial_before_ns(trial) - trial_after_ns(trial, &remedy->schedule);
    schedule_free(&remedy->schedule);
    vec_free(&remedy->host);
    return (double)MAX(gain_ns, 0) / (double)MAX(trial_before_ns(trial), 1);
}

static const struct gpu_budgets *budgets_of(const struct diagnosis *diagnosis,
                                            const struct finding *finding)
{
    const struct gpu_budgets *gpu = diagnosis->gpus.at;
    while (gpu->on.subset->profile != finding->profile || gpu->on.gpu != finding->gpu)
        gpu++;
    return gpu;
}

/* How much of a GPU's time the trial stands for. Steps of several threads overlap, so ask the GPU.
 */
static int64_t tried_ns(const struct trial *trial, const struct gpu_budgets *gpu)
{
    int64_t ns = trial->steps.count ? 0 : trial->recorded_ns;
    vec_each (period, &gpu->phases.periods)
        if (numbers_have(&trial->steps, period->step))
            ns += span_length(period->span);
    return ns;
}

/* `alike` are the positions of one finding on all the GPUs that have it, which one change mends. */
static void weigh(struct diagnosis *diagnosis, const struct keyed *alike, size_t count)
{
    const struct trial *trial = &diagnosis->trial;
    struct finding *all = diagnosis->findings->at;
    struct remedy remedy = {.diagnosis = diagnosis, .schedule.graph = &trial->graph};
    enum remedy_kind kind = all[alike->item].is_others_cost ? REMEDY_RANK : all[alike->item].remedy;
    int64_t *counted_ns = memory_zeroed(count, sizeof *counted_ns);
    vec_zeroed(&remedy.host, trial->graph.chains.count);
    for (size_t i = 0; kind == REMEDY_COST && i < count; i++)
        counted_ns[i] = remove_bookings(
            &remedy, &budgets_of(diagnosis, &all[alike[i].item])->in[diagnosis->main_phase],
            alike[i].item + 1);
    if (kind == REMEDY_RANK)
        remove_rank(&remedy, &all[alike->item]);
    else if (kind == REMEDY_BALANCE)
        share_evenly(&remedy);
    else if (kind == REMEDY_FAMILY)
        remove_family(&remedy, all[alike->item].family);
    double share = replay(&remedy);
    for (size_t i = 0; i < count; i++) {
        struct finding *finding = &all[alike[i].item];
        double gain_ns = share * (double)finding->span_ns;
        if (kind == REMEDY_COST && !counted_ns[i])
            continue;
        /* A cost that comes in bursts is not spread as evenly as the time is. */
        if (kind == REMEDY_COST)
            gain_ns = share * (double)tried_ns(trial, budgets_of(diagnosis, finding)) *
                      (double)finding->cost_ns / (double)counted_ns[i];
        finding->gain_ns = MIN(number_rounded(gain_ns), finding->span_ns);
        finding->is_gain_replayed = true;
    }
    free(counted_ns);
}

void gains_find(struct diagnosis *diagnosis)
{
    const struct finding *all = diagnosis->findings->at;
    struct interner ids = {0};
    vec_keyed order = {0};
    for (uint32_t i = 0; span_exists(diagnosis->sampled) && i < diagnosis->findings->count; i++)
        if (all[i].gpu != NONE && all[i].phase == diagnosis->main_phase && all[i].gain_ns)
            vec_push(&order, (struct keyed){intern_text(&ids, all[i].id.at), i});
    sort_keyed(order.at, order.count);
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        bool is_listed = false;
        for (; end < order.count && order.at[end].key == order.at[first].key; end++)
            is_listed = is_listed || !all[order.at[end].item].is_minor;
        if (is_listed)
            weigh(diagnosis, order.at + first, end - first);
    }
    vec_free(&order);
    intern_free(&ids);
}
