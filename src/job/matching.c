/* Finds the groups of all ranks' strands, and then the sends that did not wait. */
#include "base/sort.h"
#include "matcher.h"

enum { MOST_GROUPS_A_STRAND = 16 };

static bool is_evidence(const struct matcher *matcher, const struct strand *strand,
                        const vec_u32 *members)
{
    if (members->count < 2 || !strand->calls.count)
        return false;
    return !strand->is_left_over || strand->calls.at->communicator ||
           strand->calls.count >= FEWEST_LEFT_OVER ||
           matcher_knows_group(matcher, strand->calls.at, members);
}

static void match_strand(struct matcher *matcher, uint32_t member, const struct digest_call *like)
{
    /* MPI's sends need not end with their receives, and go by their order alone. */
    bool goes_on = !like->is_on_host || like->kind == CALL_COLLECTIVE;
    for (size_t round = 0; goes_on && round < MOST_GROUPS_A_STRAND; round++) {
        struct strand strand = matcher_take_strand(matcher, member, like);
        vec_u32 members = strand.calls.count ? matcher_find_group(matcher, &strand) : (vec_u32){0};
        goes_on = is_evidence(matcher, &strand, &members) &&
                  matcher_add_matches(matcher, &strand, &members, NULL);
        vec_free(&members);
        vec_free(&strand.calls);
    }
}

/* Tries what is left of a strand of sends or receives in each pair that its rank is in. */
static void match_known_pairs(struct matcher *matcher, uint32_t member,
                              const struct digest_call *like)
{
    const struct job *job = matcher->job;
    if (like->kind == CALL_COLLECTIVE || like->is_on_host || like->peer)
        return;
    for (size_t i = 0; i < job->members.at[member].groups.count; i++) {
        struct rank_group group = job->groups.at[job->members.at[member].groups.at[i]];
        if (!group.is_pair || group.is_on_host)
            continue;
        struct strand strand = matcher_take_strand(matcher, member, like);
        matcher_add_matches(matcher, &strand, &group.members, NULL);
        vec_free(&strand.calls);
    }
}

static void match_eager(struct matcher *matcher, uint32_t member, const struct digest_call *like)
{
    if (like->kind == CALL_COLLECTIVE)
        return;
    struct strand strand = matcher_take_strand(matcher, member, like);
    if (strand.calls.count)
        matcher_add_eager(matcher, &strand);
    vec_free(&strand.calls);
}

static void each_strand(struct matcher *matcher,
                        void (*match)(struct matcher *, uint32_t, const struct digest_call *))
{
    const struct job *job = matcher->job;
    for (uint32_t i = 0; i < job->members.count && !progress_cancelled(job->progress); i++) {
        vec_calls strands = matcher_strands_of(matcher, i);
        vec_each (like, &strands)
            match(matcher, i, like);
        vec_free(&strands);
    }
}

void job_match(struct job *job)
{
    struct matcher matcher = {.job = job,
                              .open = memory_zeroed(job->members.count, sizeof *matcher.open),
                              .distances = job_rank_distances(job)};
    for (size_t i = 0; i < job->members.count; i++) {
        size_t calls = job->members.at[i].gpu->calls;
        matcher.open[i] = (struct open_set){bits_new(calls), calls};
        memset(matcher.open[i].calls.at, 0xFF, matcher.open[i].calls.count * sizeof(uint64_t));
    }
    if (job->members.count > 1) {
        each_strand(&matcher, match_strand);
        each_strand(&matcher, match_known_pairs);
        each_strand(&matcher, match_eager);
    }
    for (size_t i = 0; i < job->members.count; i++) {
        job->unmatched += (int64_t)matcher.open[i].count;
        vec_free(&matcher.open[i].calls);
    }
    for (uint32_t i = 0; i < job->matches.count; i++)
        vec_push(&job->by_end, i);
    vec_sort_by(match, &job->by_end, job->matches.at[*match].span.end_ns);
    vec_each (communicator, &matcher.communicators)
        vec_free(&communicator->members);
    map_free(&matcher.communicators);
    intern_free(&matcher.group_keys);
    vec_free(&matcher.distances);
    free(matcher.open);
}
