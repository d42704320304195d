/* Which ranks are worth comparing with one, so that a large job does not compare all with all. */
#include "base/sort.h"
#include "stages.h"

vec_u32 job_rank_distances(const struct job *job)
{
    enum { MOST_DISTANCES = 96 };
    vec_u32 distances = {0};
    if (!job->members.count)
        return distances;
    uint32_t size = MAX(vec_last(&job->members)->rank + 1,
                        job->settlement.size * job->settlement.ranks_per_file);
    size = MIN(size, (uint32_t)MOST_RANKS);
    for (uint32_t distance = 1; distance < size && distances.count < MOST_DISTANCES; distance++) {
        bool is_power_of_two = !(distance & (distance - 1));
        if (distance <= NEAR_RANKS || is_power_of_two || size % distance == 0 ||
            size % (size - distance) == 0)
            vec_push(&distances, distance);
    }
    return distances;
}

static void add_rank(vec_u32 *members, const struct job *job, int64_t rank)
{
    uint32_t at = 0;
    bisect(at, (uint32_t)job->members.count, job->members.at[at].rank < rank);
    if (at < job->members.count && job->members.at[at].rank == rank)
        vec_push(members, at);
}

void job_add_neighbours(vec_u32 *members, const struct job *job, const vec_u32 *distances,
                        uint32_t member)
{
    /* A few files of a large job may have any numbers. */
    if (job->members.count <= NEAR_RANKS) {
        for (uint32_t distance = 1; distance < job->members.count; distance++) {
            if (distance <= member)
                vec_push(members, member - distance);
            if (member + distance < job->members.count)
                vec_push(members, member + distance);
        }
        return;
    }
    int64_t rank = job->members.at[member].rank;
    vec_each (distance, distances) {
        add_rank(members, job, rank - *distance);
        add_rank(members, job, rank + *distance);
    }
}
