/* Each group over the steps that count, and the rank that holds it up. */
#include "stages.h"

/* The leads in one group that one member arrived with, or that are traced to it. */
struct share {
    struct hop of;
    int64_t lead_ns;
    int64_t late_ns;
};

typedef MAP(struct share) share_map;

static struct share *share_of(share_map *shares, uint32_t group, uint32_t member)
{
    struct hop key = {group, member};
    return map_at(shares, &key, sizeof key, (struct share){.of = key});
}

static void add_match(struct verdict *verdict, const struct job *job, share_map *shares,
                      uint32_t number)
{
    const struct collective_match *match = &job->matches.at[number];
    struct group_total *total = &verdict->groups[match->group];
    total->matches++;
    total->wait_ns = number_add(total->wait_ns, match->wait_ns);
    total->transfer_ns = number_add(total->transfer_ns, match->transfer_ns);
    if (match->lead_ns <= 0)
        return;
    total->late_ns = number_add(total->late_ns, match->lead_ns);
    total->worst = job_worse_match(job, total->worst, number);
    struct share *share = share_of(shares, match->group, match->last);
    share->lead_ns = number_add(share->lead_ns, match->lead_ns);
    share = share_of(shares, match->group, match->origin);
    share->late_ns = number_add(share->late_ns, match->lead_ns);
    if (match->origin == verdict->straggler && match->chain != NONE)
        verdict->furthest = job_worse_match(job, verdict->furthest, number);
}

void job_judge_groups(struct verdict *verdict, const struct job *job, const vec_bits *counted,
                      const vec_bits *stragglers)
{
    struct share *most = memory_zeroed(job->groups.count, sizeof *most);
    share_map shares = {0};
    verdict->groups = memory_zeroed(job->groups.count, sizeof *verdict->groups);
    for (size_t i = 0; i < job->groups.count; i++)
        verdict->groups[i] = (struct group_total){.last = NONE, .straggler = NONE, .worst = NONE};
    for (uint32_t i = 0; i < job->matches.count; i++)
        if (bits_has(counted->at, i))
            add_match(verdict, job, &shares, i);
    vec_each (share, &shares) {
        struct group_total *total = &verdict->groups[share->of.group];
        struct share *best = &most[share->of.group];
        double least_ns = LEAST_LOSS / 2 * (double)verdict->totals[share->of.member].span_ns;
        if (share->lead_ns > best->lead_ns) {
            best->lead_ns = share->lead_ns;
            total->last = share->of.member;
        }
        if (bits_has(stragglers->at, share->of.member) && share->late_ns > best->late_ns &&
            (double)share->late_ns >= least_ns) {
            best->late_ns = share->late_ns;
            total->straggler = share->of.member;
        }
    }
    map_free(&shares);
    free(most);
}
