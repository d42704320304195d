/*
 * Why the last rank came late to a collective. Since the group's previous one, it either worked for
 * longer than the other members, or waited for longer in other groups. In the second case the delay
 * is traced through those waits, to the rank that waited least in that time.
 */
#include "base/sort.h"
#include "stages.h"

enum { MOST_VISITS = 256 };

struct wait {
    struct span span;  /* from the member's arrival to the last one */
    int64_t before_ns; /* the sum of the member's earlier waits */
    struct hop hop;
};

typedef VEC(struct wait) vec_waits;

struct visit {
    struct hop hop;
    uint32_t from; /* the visit before it; or NONE */
};

struct tracer {
    struct job *job;
    vec_waits *waits;  /* of each member, by their ends */
    uint32_t *seen_in; /* for each member, the latest match whose search came to it, plus 1 */
    VEC(struct visit) visits;
};

static vec_waits waits_of(const struct job *job, const struct member *member)
{
    struct digest_records own = digest_take(member->digest, member->gpu, DIGEST_CALLS);
    vec_waits waits = {0};
    for (size_t i = 0; i < own.call_count; i++) {
        uint32_t number = member_match_of(member, i);
        if (number == NONE)
            continue;
        const struct collective_match *match = &job->matches.at[number];
        int64_t ns =
            match_wait_ns(match, span_shifted(own.calls[i].span, member_offset_ns(job, member)));
        if (ns)
            vec_push(&waits, (struct wait){.span = {match->last_ns - ns, match->last_ns},
                                           .hop = {match->group, match->last}});
    }
    /* After its last call, a rank holds up no one that is seen; so that time counts as a wait. */
    if (own.call_count) {
        int64_t end_ns = own.calls[own.call_count - 1].span.end_ns + member_offset_ns(job, member);
        vec_push(&waits, (struct wait){.span = {end_ns, SPAN_ALL.end_ns},
                                       .hop = {NONE, member->gpu->member}});
    }
    digest_put_back(&own);
    vec_sort_by(wait, &waits, wait->span.end_ns);
    for (size_t i = 1; i < waits.count; i++)
        waits.at[i].before_ns =
            number_add(waits.at[i - 1].before_ns, span_length(waits.at[i - 1].span));
    vec_trim(&waits);
    return waits;
}

static size_t first_wait_after(const vec_waits *waits, int64_t time_ns)
{
    size_t at = 0;
    bisect(at, waits->count, waits->at[at].span.end_ns <= time_ns);
    return at;
}

static int64_t waited_until_ns(const vec_waits *waits, int64_t time_ns)
{
    if (!waits->count)
        return 0;
    const struct wait *wait = &waits->at[MIN(first_wait_after(waits, time_ns), waits->count - 1)];
    return number_add(wait->before_ns,
                      CLAMP(time_ns - wait->span.start_ns, 0, span_length(wait->span)));
}

static int64_t waited_ns(const struct tracer *tracer, uint32_t member, struct span interval)
{
    return waited_until_ns(&tracer->waits[member], interval.end_ns) -
           waited_until_ns(&tracer->waits[member], interval.start_ns);
}

/* Whether the last member's waits elsewhere, beyond the others', explain much of its lead. */
static bool was_held_up(const struct tracer *tracer, const struct collective_match *match,
                        struct span interval)
{
    const vec_u32 *members = &tracer->job->groups.at[match->group].members;
    int64_t own_ns = waited_ns(tracer, match->last, interval);
    if (own_ns < match->lead_ns / 3)
        return false;
    double others_ns = -(double)match->wait_ns;
    vec_each (member, members)
        if (*member != match->last)
            others_ns += (double)waited_ns(tracer, *member, interval);
    return (double)own_ns - others_ns / (double)(members->count - 1) >= (double)match->lead_ns / 3;
}

/* Adds the ranks that a visited one waited for. */
static void visit_next(struct tracer *tracer, uint32_t from, struct span interval, uint32_t stamp)
{
    const vec_waits *waits = &tracer->waits[tracer->visits.at[from].hop.member];
    for (size_t i = first_wait_after(waits, interval.start_ns);
         i < waits->count && waits->at[i].span.end_ns <= interval.end_ns; i++) {
        struct hop hop = waits->at[i].hop;
        if (tracer->seen_in[hop.member] == stamp || tracer->visits.count >= MOST_VISITS)
            continue;
        tracer->seen_in[hop.member] = stamp;
        vec_push(&tracer->visits, (struct visit){hop, from});
    }
}

static uint32_t keep_chain(struct tracer *tracer, uint32_t end)
{
    struct hop hops[MOST_VISITS];
    size_t first = MOST_VISITS;
    for (uint32_t at = end; at; at = tracer->visits.at[at].from)
        hops[--first] = tracer->visits.at[at].hop;
    return intern(&tracer->job->chains, hops + first, (MOST_VISITS - first) * sizeof *hops);
}

/* Nearer ranks come first, and a further one must have waited clearly less. */
static void find_origin(struct tracer *tracer, uint32_t number, struct span interval)
{
    struct collective_match *match = &tracer->job->matches.at[number];
    int64_t least_ns = waited_ns(tracer, match->last, interval);
    int64_t margin_ns = match->lead_ns / 8;
    uint32_t origin = 0;
    vec_each (member, &tracer->job->groups.at[match->group].members)
        tracer->seen_in[*member] = number + 1;
    tracer->visits.count = 0;
    vec_push(&tracer->visits, (struct visit){{match->group, match->last}, NONE});
    for (uint32_t at = 0; at < tracer->visits.count && least_ns > margin_ns; at++) {
        int64_t ns = waited_ns(tracer, tracer->visits.at[at].hop.member, interval);
        if (ns < least_ns - margin_ns) {
            least_ns = ns;
            origin = at;
        }
        visit_next(tracer, at, interval, number + 1);
    }
    match->origin = tracer->visits.at[origin].hop.member;
    match->chain = origin ? keep_chain(tracer, origin) : NONE;
}

void job_trace_lateness(struct job *job)
{
    size_t count = job->members.count;
    if (job->groups.count < 2)
        return;
    struct tracer tracer = {.job = job,
                            .waits = memory_zeroed(count, sizeof *tracer.waits),
                            .seen_in = memory_zeroed(count, sizeof *tracer.seen_in)};
    vec_i64 met_ns = {0}; /* for each group, the last arrival at its previous match */
    for (size_t i = 0; i < job->groups.count; i++)
        vec_push(&met_ns, -TIME_LIMIT_NS);
    for (size_t i = 0; i < count && !progress_cancelled(job->progress); i++)
        tracer.waits[i] = waits_of(job, &job->members.at[i]);
    for (size_t i = 0; i < job->by_end.count && !progress_cancelled(job->progress); i++) {
        const struct collective_match *match = &job->matches.at[job->by_end.at[i]];
        struct span interval = {met_ns.at[match->group], match->last_ns};
        if (!match->is_eager)
            met_ns.at[match->group] = match->last_ns;
        if (match->lead_ns > 0 && span_length(interval) && was_held_up(&tracer, match, interval))
            find_origin(&tracer, job->by_end.at[i], interval);
    }
    for (size_t i = 0; i < count; i++)
        vec_free(&tracer.waits[i]);
    free(tracer.waits);
    free(tracer.seen_in);
    vec_free(&tracer.visits);
    vec_free(&met_ns);
}
