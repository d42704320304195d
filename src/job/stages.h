/* What the files of a job's analysis share. */
#pragma once

#include "job/job.h"

/* How many calls on each side of a moment are searched for a collective's partner. */
enum { NEIGHBOURS = 8 };

/* Each rank is compared with all that are this near to it by number. */
enum { NEAR_RANKS = 16 };

/* The first call that ends after `time_ns`. */
size_t calls_after(const struct digest_records *records, int64_t time_ns);

/* How far apart two ranks' ends of one collective may be. */
static inline int64_t call_tolerance_ns(struct span a, struct span b)
{
    return 250 * MICROSECOND_NS + MIN(span_length(a), span_length(b)) / 10;
}

static inline int64_t step_middle_ns(const struct digest_step *step)
{
    return step->span.start_ns + span_length(step->span) / 2;
}

/*
 * The differences between the numbers of ranks that may share a group, ascending. Groups are the
 * rows, columns and corners of a grid of ranks, so a few differences lead to all of any group.
 */
vec_u32 job_rank_distances(const struct job *job);

/* Adds the members at those distances from one, nearest first. */
void job_add_neighbours(vec_u32 *members, const struct job *job, const vec_u32 *distances,
                        uint32_t member);

/* Sets the clocks. */
void job_align(struct job *job);

/* Sets the groups, the matches and the members' participations. */
void job_match(struct job *job);

/* Sets the origin and the chain of each match. */
void job_trace_lateness(struct job *job);

/* Completes a participation that has its calls. */
void participation_count_calls(struct participation *participation);
void participation_free(struct participation *participation);

/* The match of a member's nth call; or NONE. */
uint32_t member_match_of(const struct member *member, size_t call);

/* job_each_step(), which also notes the step of each match that it sees, if the vector has room. */
void job_walk_steps(const struct job *job, struct index_range steps, take_cells *take,
                    void *context, vec_u32 *step_of_match);

/* Fills the verdict's groups and `furthest`. `counted` has matches, and `stragglers` members. */
void job_judge_groups(struct verdict *verdict, const struct job *job, const vec_bits *counted,
                      const vec_bits *stragglers);

/* The share of the time below which a delay makes no straggler. */
#define LEAST_LOSS 0.02

/* Of two matches, which may be NONE, the one with the larger lead. */
static inline uint32_t job_worse_match(const struct job *job, uint32_t a, uint32_t b)
{
    if (a == NONE || b == NONE)
        return MIN(a, b);
    return job->matches.at[b].lead_ns > job->matches.at[a].lead_ns ? b : a;
}
