#include "graph/trial.h"

#include "base/sort.h"
#include "trace/soundness.h"

/* A replay that starts on an idle GPU has reached its steady pace after this many steps. */
enum { LEAD_IN_STEPS = 2 };

static struct path_goal goal_of(const struct trial *trial, const struct schedule *schedule,
                                size_t place)
{
    const struct graph *graph = &trial->graph;
    if (trial->steps.count)
        return path_goal_of_step(schedule, trial->steps.at[place]);
    return (struct path_goal){graph->end,
                              {graph->nodes.at->time_ns, schedule_time(schedule, graph->end)}};
}

static size_t goal_count(const struct trial *trial)
{
    return MAX(trial->steps.count, 1);
}

static int64_t time_in(const struct trial *trial, const struct schedule *schedule)
{
    int64_t sum_ns = 0;
    for (size_t i = 0; i < goal_count(trial); i++)
        sum_ns = number_add(sum_ns, span_length(goal_of(trial, schedule, i).span));
    return sum_ns;
}

void trial_walk(const struct trial *trial, const struct schedule *schedule,
                struct path_totals *totals)
{
    struct path_walker walker = {schedule, path_totals_take, totals,
                                 .finds_work_ranges = totals->grouping == PATH_BY_RANGE};
    for (size_t i = 0; i < goal_count(trial); i++)
        path_walk(&walker, goal_of(trial, schedule, i));
    path_walker_free(&walker);
}

double trial_error(const struct trial *trial)
{
    if (!trial->graph.launches || trial->recorded_ns <= 0)
        return -1;
    return (double)llabs(trial->replayed_ns - trial->recorded_ns) / (double)trial->recorded_ns;
}

int64_t trial_before_ns(const struct trial *trial)
{
    return trial->recorded_ns / (int64_t)goal_count(trial);
}

int64_t trial_after_ns(const struct trial *trial, const struct schedule *replayed)
{
    int64_t changed_ns = time_in(trial, replayed);
    if (changed_ns == trial->replayed_ns)
        return trial_before_ns(trial);
    return number_rounded((double)trial_before_ns(trial) * (double)changed_ns /
                          (double)MAX(trial->replayed_ns, 1));
}

static uint32_t kind_at(const struct trial *trial, size_t place)
{
    const struct iterations *iterations = trial->graph.request.iterations;
    return (uint32_t)(iteration_kind(iterations, trial->steps.at[place]) - iterations->kinds.at);
}

static int64_t time_of_kind(const struct trial *trial, const struct schedule *schedule,
                            uint32_t kind)
{
    int64_t sum_ns = 0;
    for (size_t i = 0; i < trial->steps.count; i++)
        if (kind_at(trial, i) == kind)
            sum_ns = number_add(sum_ns, span_length(goal_of(trial, schedule, i).span));
    return sum_ns;
}

vec_kind_times trial_times_by_kind(const struct trial *trial, const struct schedule *replayed)
{
    MAP(struct kind_times) kinds = {0};
    struct schedule recorded = {.graph = &trial->graph};
    struct schedule unchanged = recorded;
    for (size_t i = 0; i < trial->steps.count; i++) {
        uint32_t kind = kind_at(trial, i);
        map_at(&kinds, &kind, sizeof kind, (struct kind_times){.kind = kind})->steps++;
    }
    if (kinds.count > 1)
        schedule_replay(&unchanged);
    else
        kinds.count = 0;
    vec_each (each, &kinds) {
        each->before_ns = time_of_kind(trial, &recorded, each->kind) / each->steps;
        each->after_ns = number_rounded(
            (double)each->before_ns * (double)time_of_kind(trial, replayed, each->kind) /
            (double)MAX(time_of_kind(trial, &unchanged, each->kind), 1));
    }
    schedule_free(&unchanged);
    intern_free(&kinds.keys);
    return (vec_kind_times){kinds.at, kinds.count, kinds.capacity};
}

static bool has_lead_in(const struct iterations *iterations, uint32_t step)
{
    return step && iterations->all.at[step - 1].period_ns >= 0;
}

/* The candidates around the typical step, as far as the limit allows. */
static void choose_steps(struct trial *trial, const struct trial_request *request)
{
    const struct iterations *iterations = request->graph.iterations;
    const uint32_t *all = request->candidates->at;
    size_t count = request->candidates->count;
    size_t lowest = count > 2 && !has_lead_in(iterations, *all);
    size_t first = lowest;
    uint32_t typical = iterations->kinds.at[iterations->main_kind].typical;
    bisect(first, count - 1, typical != NONE && all[first] < typical);
    size_t last = first;
    int64_t left = request->most_operations - iterations->all.at[all[first]].work.operations;
    while (first > lowest || last + 1 < count) {
        bool goes_on = last + 1 < count;
        uint32_t from = goes_on ? all[last] + 1 : all[first - 1];
        uint32_t to = goes_on ? all[last + 1] + 1 : all[first];
        for (uint32_t step = from; step < to; step++)
            left -= iterations->all.at[step].work.operations + 1;
        if (left < 0)
            break;
        last += goes_on;
        first -= !goes_on;
    }
    vec_append(&trial->steps, all + first, last + 1 - first);
}

static struct index_range steps_around(const struct trial *trial,
                                       const struct iterations *iterations)
{
    uint32_t first = *trial->steps.at;
    uint32_t last = *vec_last(&trial->steps);
    while (*trial->steps.at - first < LEAD_IN_STEPS && has_lead_in(iterations, first))
        first--;
    const struct iteration *end = &iterations->all.at[last];
    last += end->thread_steps.count > 1 && end->period_ns >= 0 && last + 1 < iterations->all.count;
    return (struct index_range){first, last + 1 - first};
}

static bool replay_unchanged(struct trial *trial, const struct graph_request *request,
                             struct error *error)
{
    struct schedule schedule = {.graph = &trial->graph};
    graph_free(&trial->graph);
    if (!graph_build(&trial->graph, request, error))
        return false;
    trial->recorded_ns = time_in(trial, &schedule);
    schedule_replay(&schedule);
    trial->replayed_ns = time_in(trial, &schedule);
    schedule_free(&schedule);
    return true;
}

static bool is_broken(const struct trace *trace)
{
    vec_each (profile, &trace->profiles)
        if (profile_is_broken(*profile))
            return true;
    return false;
}

static void explain_error(struct trial *trial)
{
    struct schedule recorded = {.graph = &trial->graph};
    struct path_totals path = {0};
    struct buffer *out = &trial->refusal;
    trial_walk(trial, &recorded, &path);
    buffer_format(out, "the unchanged replay takes %s for the recorded %s, which is over %s off.",
                  duration_text(trial->replayed_ns / (int64_t)goal_count(trial)).text,
                  duration_text(trial_before_ns(trial)).text,
                  number_percent(LARGEST_REPLAY_ERROR).text);
    const struct leg *leg = &path.unexplained;
    struct event event = leg->work.profile ? leg->work : leg->cause.call;
    if (event.profile) {
        buffer_format(out,
                      " %s of the critical path is waiting whose cause is not recorded. The "
                      "longest is %s at %s, %s %.60s: ",
                      number_percent((double)path.unexplained_ns / (double)path.ns).text,
                      duration_text(span_length(leg->span)).text,
                      duration_text_in(leg->span.start_ns, SECOND_NS, MICROSECOND_NS).text,
                      leg->work.profile ? "before" : "in", event_name(event));
        if (leg->work.profile && !event_link(event).profile)
            buffer_add(out, "its launch is not in the profile.");
        else
            buffer_add(out, "it may wait for another process on the GPU, for a host function, or "
                            "for work that was not traced.");
    }
    path_totals_free(&path);
}

bool trial_open(struct trial *trial, const struct trial_request *request, struct error *error)
{
    struct graph_request wanted = request->graph;
    *trial = (struct trial){0};
    if (request->candidates->count) {
        choose_steps(trial, request);
        wanted.steps = steps_around(trial, wanted.iterations);
        wanted.starts_idle = wanted.steps.first < *trial->steps.at;
    }
    if ((wanted.steps.count || span_length(wanted.window)) &&
        !replay_unchanged(trial, &wanted, error))
        return false;
    /* These steps may owe their pace to a lead that the host built up long before. */
    if (wanted.starts_idle && trial->replayed_ns > trial->recorded_ns &&
        trial_error(trial) > LARGEST_REPLAY_ERROR / 2) {
        wanted.starts_idle = false;
        if (!replay_unchanged(trial, &wanted, error))
            return false;
    }
    if (trial_error(trial) < 0)
        buffer_add(&trial->refusal, "no GPU work in scope has its launch call in the profile, so "
                                    "nothing shows what waits for what.");
    else if (is_broken(wanted.trace))
        buffer_add(&trial->refusal, "the capture is broken: it has lost GPU work, or its GPU clock "
                                    "is wrong. nsyscope doctor says more.");
    else if (trial_error(trial) > LARGEST_REPLAY_ERROR)
        explain_error(trial);
    return true;
}

void trial_free(struct trial *trial)
{
    graph_free(&trial->graph);
    vec_free(&trial->steps);
    buffer_free(&trial->refusal);
}
