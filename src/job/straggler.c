/* Some rank is always last. It is a straggler only if it is so habitually, at a cost to others. */
#include "base/sort.h"
#include "stages.h"

static const double least_ratio = 3;

struct cell_totals {
    const struct job *job;
    struct verdict *verdict;
    bool takes_any;
    vec_bits counted;      /* steps */
    int64_t *most_idle_ns; /* of each member, in one step */
};

static bool add_step(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct cell_totals *sums = context;
    const struct job *job = sums->job;
    bool counts = job->steps.at[step].status == ITERATION_STEADY;
    for (size_t i = 0; i < job->members.count; i++)
        counts = counts && cells[i].steps && cells[i].own.status == ITERATION_STEADY;
    if (!counts && !sums->takes_any)
        return true;
    sums->verdict->steps++;
    bits_set(sums->counted.at, step);
    for (size_t i = 0; i < job->members.count; i++) {
        struct rank_cell *total = &sums->verdict->totals[i];
        const struct rank_cell *cell = &cells[i];
        if (cell->steps)
            total->own.span =
                total->steps ? span_union(total->own.span, cell->own.span) : cell->own.span;
        total->steps += cell->steps;
        total->matches += cell->matches;
        total->times_last += cell->times_last;
        total->span_ns = number_add(total->span_ns, cell->span_ns);
        total->wait_ns = number_add(total->wait_ns, cell->wait_ns);
        total->transfer_ns = number_add(total->transfer_ns, cell->transfer_ns);
        total->host_wait_ns = number_add(total->host_wait_ns, cell->host_wait_ns);
        total->lead_ns = number_add(total->lead_ns, cell->lead_ns);
        total->passed_on_ns = number_add(total->passed_on_ns, cell->passed_on_ns);
        total->late_ns = number_add(total->late_ns, cell->late_ns);
        for (size_t use = 0; use < USES; use++)
            total->own.ns[use] = number_add(total->own.ns[use], cell->own.ns[use]);
        if (cell->own.ns[USE_IDLE] > sums->most_idle_ns[i]) {
            sums->most_idle_ns[i] = cell->own.ns[USE_IDLE];
            memcpy(total->own.idle_in, cell->own.idle_in, sizeof total->own.idle_in);
        }
        total->has_matches |= cell->has_matches;
        total->worst = job_worse_match(job, total->worst, cell->worst);
        total->worst_passed_on =
            job_worse_match(job, total->worst_passed_on, cell->worst_passed_on);
    }
    return true;
}

/* The name whose time in `own` exceeds its time in `usual` by the most; or NULL. */
static const char *largest_excess(json_t *own, const json_t *usual, int64_t *excess_ns)
{
    const char *largest = NULL;
    *excess_ns = 0;
    document_each_member (name, ns, own) {
        int64_t more_ns = MAX(json_integer_value(ns), 0) -
                          MAX(json_integer_value(json_object_get(usual, name)), 0);
        largest = more_ns > *excess_ns ? name : largest;
        *excess_ns = MAX(more_ns, *excess_ns);
    }
    return largest;
}

/* Words the cause, by what the straggler does more of than a usual rank. */
static void explain(struct verdict *verdict, const struct job *job)
{
    size_t usual = verdict->usual;
    const struct digest_gpu *gpus[] = {job->members.at[verdict->straggler].gpu,
                                       job->members.at[usual].gpu};
    const char *each = job->has_iterations ? " a step" : "";
    int64_t more_ns[USES];
    int64_t named_ns = 0;
    for (size_t use = 0; use < USES; use++)
        more_ns[use] =
            (verdict->totals[verdict->straggler].own.ns[use] - verdict->totals[usual].own.ns[use]) /
            verdict->steps;
    /* A GPU idles while its host waits in MPI, which is no work of its own. */
    more_ns[USE_IDLE] +=
        (verdict->totals[usual].host_wait_ns - verdict->totals[verdict->straggler].host_wait_ns) /
        verdict->steps;
    int64_t most_ns = MAX(MAX(more_ns[USE_IDLE], more_ns[USE_COMPUTE]), more_ns[USE_COPY]);
    verdict->is_host_bound = most_ns == more_ns[USE_IDLE];
    const char *name = verdict->is_host_bound
                           ? largest_excess(gpus[0]->idle_ns, gpus[1]->idle_ns, &named_ns)
                           : largest_excess(gpus[0]->kernel_ns, gpus[1]->kernel_ns, &named_ns);
    name = named_ns >= most_ns / 2 ? name : NULL;
    /* The times by name are means of the whole capture, which hide a stall in a few steps. */
    const char *stalled_in = verdict->totals[verdict->straggler].own.idle_in;
    if (!name && verdict->is_host_bound && *stalled_in)
        name = stalled_in;
    int64_t begun_ns = member_offset_ns(job, &job->members.at[verdict->straggler]) -
                       member_offset_ns(job, &job->members.at[usual]);
    bool is_unexplained = most_ns <= verdict->lost_ns / verdict->steps / 4;
    if (is_unexplained && verdict->steps == 1 && begun_ns > verdict->lost_ns / 4) {
        buffer_format(&verdict->cause,
                      "its capture began %s later, so the others may only have waited for its "
                      "profiler to start",
                      duration_text(begun_ns).text);
    } else if (is_unexplained) {
        buffer_add(&verdict->cause, "its own figures do not show why");
    } else if (verdict->is_host_bound) {
        buffer_format(&verdict->cause, "its GPU is idle for %s more%s", duration_text(most_ns).text,
                      each);
        buffer_format(&verdict->cause, name ? ", while the host is in '%s'" : ", in no one range%s",
                      name ? name : "");
    } else if (most_ns == more_ns[USE_COMPUTE]) {
        buffer_format(&verdict->cause, "it computes for %s more%s", duration_text(most_ns).text,
                      each);
        buffer_format(&verdict->cause, name ? ", mostly in %s" : ", spread over its kernels%s",
                      name ? name : "");
    } else {
        buffer_format(&verdict->cause, "it copies for %s more%s", duration_text(most_ns).text,
                      each);
    }
}

/* The stages of a pipeline begin and end at different times, which is not to count as waiting. */
static double exposed_ns(const struct rank_cell *total, bool has_bubbles)
{
    return (double)total->own.ns[USE_NCCL] + (double)total->host_wait_ns -
           (has_bubbles ? (double)total->span_ns : 0);
}

/* Ranks that should take equally long between collectives. */
struct peers {
    vec_keyed by_lateness;
    double exposed_ns; /* their sum */
};

/* What the delays of one rank cost, measured against the peers that they cost most. */
struct suspect {
    int64_t lost_ns;
    size_t usual;
};

/* The peer with the median lateness, leaving one out. */
static size_t usual_peer(const struct peers *peers, size_t without)
{
    size_t middle = (peers->by_lateness.count - 2) / 2;
    return peers->by_lateness.at[middle + (middle >= without)].item;
}

/* In a pipeline all ranks are late by their bubbles, so only the time that is lost tells. */
static void compare_peers(struct suspect *suspects, const struct rank_cell *totals,
                          const vec_u32 *members, bool has_bubbles)
{
    struct peers peers = {0};
    vec_each (member, members) {
        if (!totals[*member].has_matches)
            continue;
        vec_push(&peers.by_lateness, (struct keyed){totals[*member].late_ns, *member});
        peers.exposed_ns += exposed_ns(&totals[*member], has_bubbles);
    }
    size_t count = peers.by_lateness.count;
    sort_keyed(peers.by_lateness.at, count);
    for (size_t i = 0; count >= 2 && i < count; i++) {
        uint32_t member = peers.by_lateness.at[i].item;
        const struct rank_cell *own = &totals[member];
        size_t usual = usual_peer(&peers, i);
        double own_ns = exposed_ns(own, has_bubbles);
        double others_ns = (peers.exposed_ns - own_ns) / (double)(count - 1);
        int64_t lost_ns = MIN(number_rounded(others_ns - own_ns), own->late_ns);
        if (lost_ns > suspects[member].lost_ns &&
            (double)lost_ns >= LEAST_LOSS * (double)own->span_ns &&
            (has_bubbles || (double)own->late_ns >= least_ratio * (double)totals[usual].late_ns))
            suspects[member] = (struct suspect){lost_ns, usual};
    }
    vec_free(&peers.by_lateness);
}

/* Whether a group has two ranks that send to each other, and so are stages of a pipeline. */
static bool spans_stages(const struct job *job, const struct rank_group *group)
{
    vec_each (number, &job->members.at[group->members.at[0]].groups) {
        const struct rank_group *pair = &job->groups.at[*number];
        if (pair->is_pair && numbers_have(&group->members, pair->members.at[0]) &&
            numbers_have(&group->members, pair->members.at[1]))
            return true;
    }
    return false;
}

/* A rank's peers are those of each of its groups. The stages of a bare pipeline have only each
 * other. */
static struct suspect *find_suspects(const struct job *job, const struct rank_cell *totals)
{
    struct suspect *suspects = memory_zeroed(job->members.count, sizeof *suspects);
    vec_bits has_peers = bits_new(job->members.count);
    vec_u32 stages = {0};
    bool has_bubbles = false;
    vec_each (group, &job->groups)
        has_bubbles = has_bubbles || (group->is_pair && job->groups.count > 1);
    vec_each (group, &job->groups) {
        if (spans_stages(job, group))
            continue;
        compare_peers(suspects, totals, &group->members, has_bubbles);
        vec_each (member, &group->members)
            bits_set(has_peers.at, *member);
    }
    for (uint32_t i = 0; i < job->members.count; i++)
        if (!bits_has(has_peers.at, i))
            vec_push(&stages, i);
    compare_peers(suspects, totals, &stages, has_bubbles || job->has_iterations);
    vec_free(&stages);
    vec_free(&has_peers);
    return suspects;
}

static void find_stragglers(struct verdict *verdict, const struct job *job, const vec_bits *counted)
{
    struct suspect *suspects = find_suspects(job, verdict->totals);
    vec_bits stragglers = bits_new(job->members.count);
    for (size_t i = 0; i < job->members.count; i++) {
        if (suspects[i].lost_ns > 0)
            bits_set(stragglers.at, i);
        if (suspects[i].lost_ns > verdict->lost_ns) {
            verdict->straggler = i;
            verdict->usual = suspects[i].usual;
            verdict->lost_ns = suspects[i].lost_ns;
        }
    }
    if (verdict->straggler != SIZE_MAX)
        explain(verdict, job);
    job_judge_groups(verdict, job, counted, &stragglers);
    vec_free(&stragglers);
    free(suspects);
}

void job_judge(struct verdict *verdict, const struct job *job, struct index_range steps)
{
    struct cell_totals sums = {job, verdict, false, bits_new(job->steps.count),
                               memory_zeroed(job->members.count, sizeof(int64_t))};
    *verdict =
        (struct verdict){.totals = memory_zeroed(job->members.count, sizeof *verdict->totals),
                         .straggler = SIZE_MAX,
                         .furthest = NONE};
    for (size_t i = 0; i < job->members.count; i++)
        verdict->totals[i] = RANK_CELL_EMPTY;
    vec_u32 step_of_match = {0};
    for (size_t i = 0; i < job->matches.count; i++)
        vec_push(&step_of_match, NONE);
    job_walk_steps(job, steps, add_step, &sums, &step_of_match);
    sums.takes_any = true;
    if (!verdict->steps)
        job_each_step(job, steps, add_step, &sums);
    /* One step's range stands for all only where that step has most of the idle time. */
    for (size_t i = 0; i < job->members.count; i++)
        if (sums.most_idle_ns[i] <= verdict->totals[i].own.ns[USE_IDLE] / 2)
            verdict->totals[i].own.idle_in[0] = '\0';
    free(sums.most_idle_ns);
    vec_bits matches = bits_new(step_of_match.count);
    for (size_t i = 0; i < step_of_match.count; i++)
        if (step_of_match.at[i] != NONE && bits_has(sums.counted.at, step_of_match.at[i]))
            bits_set(matches.at, i);
    find_stragglers(verdict, job, &matches);
    vec_free(&matches);
    vec_free(&step_of_match);
    vec_free(&sums.counted);
}

void verdict_free(struct verdict *verdict)
{
    free(verdict->totals);
    free(verdict->groups);
    buffer_free(&verdict->cause);
}

static void add_chain(struct buffer *out, const struct job *job,
                      const struct collective_match *match)
{
    enum { MOST_HOPS = 4 };
    size_t count = intern_size(&job->chains, match->chain) / sizeof(struct hop);
    const vec_u32 *members = &job->groups.at[match->group].members;
    if (members->count == 2) {
        buffer_format(out, " The delay spreads: rank %u",
                      job->members.at[members->at[members->at[0] == match->last]].rank);
    } else {
        buffer_add(out, " The delay spreads: the group of ranks ");
        job_add_group_ranks(out, job, match->group);
    }
    buffer_format(out, " waits for rank %u", job->members.at[match->last].rank);
    for (size_t i = 0; i < count; i++) {
        struct hop hop;
        memcpy(&hop, intern_key(&job->chains, match->chain) + i * sizeof hop, sizeof hop);
        if (i + 1 == MOST_HOPS && count > MOST_HOPS) {
            buffer_format(out, ", and so on to rank %u", job->members.at[match->origin].rank);
            break;
        }
        buffer_format(out, ", which waited for rank %u", job->members.at[hop.member].rank);
        if (job->groups.at[hop.group].is_pair)
            continue;
        buffer_add(out, " in the group of ranks ");
        job_add_group_ranks(out, job, hop.group);
    }
    buffer_add(out, ".");
}

void verdict_add_evidence(struct buffer *out, const struct job *job, const struct verdict *verdict)
{
    const struct rank_cell *own = &verdict->totals[verdict->straggler];
    buffer_format(
        out, "It arrives last at %s of %s, by %s on average. The others lose %s (%s) to that; %s.",
        number_count(own->times_last).text, number_of(own->matches, "collective").text,
        duration_text(own->lead_ns / MAX(own->times_last, 1)).text,
        duration_text(verdict->lost_ns).text,
        number_percent((double)verdict->lost_ns / (double)MAX(own->span_ns, 1)).text,
        verdict->cause.at);
    if (verdict->furthest != NONE)
        add_chain(out, job, &job->matches.at[verdict->furthest]);
}
