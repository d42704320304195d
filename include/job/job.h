/*
 * The ranks of a job side by side: on one clock, in their groups, with their collectives matched.
 * It works through the digests one at a time, so memory goes by the number of matches, plus a few
 * bits for each call. nsyscope-ranks(7) has the rules.
 */
#pragma once

#include "base/progress.h"
#include "job/digest.h"

/* A member's part in a run of matches: its nth call that is in `calls` has the nth of them. */
struct participation {
    uint32_t first_match;
    vec_bits calls;
    vec_u32 before; /* how many of them precede each word of `calls` */
};

/* A rank: one GPU of one file. */
struct member {
    struct digest *digest;
    const struct digest_gpu *gpu;
    uint32_t file; /* the digest's index, which in a trace is the profile's */
    uint32_t rank;
    VEC(struct participation) participations;
    vec_u32 groups;
};

/* Ranks that have collectives together, or two that send to each other. */
struct rank_group {
    vec_u32 members; /* ascending */
    bool is_pair;    /* of sends and receives */
    bool is_on_host; /* of MPI's calls */
    bool is_named;   /* by a communicator's id; else it is inferred */
};

struct file_clock {
    int64_t refinement_ns;
    int64_t uncertainty_ns; /* negative where it is unknown */
    bool is_fitted;         /* to the ends of collectives; else it goes by the wall clock */
};

/* An iteration of the job. */
struct job_step {
    struct span span;
    enum iteration_status status;
    char name[DIGEST_NAME_BYTES];
};

/* One collective on all members of its group, or a send and its receive. On the job's clock. */
struct collective_match {
    struct span span; /* on one member; on the receiver, where a send does not wait for it */
    int64_t first_ns; /* arrival */
    int64_t last_ns;
    int64_t lead_ns; /* of the last, over the mean of the others; 0 where it is eager */
    int64_t wait_ns; /* these two are sums over the members */
    int64_t transfer_ns;
    uint32_t last; /* the member */
    uint32_t last_event;
    uint32_t group;
    uint32_t origin; /* the member that the lead is traced to */
    uint32_t chain;  /* from `last` to `origin`, in the job's `chains`; NONE where they are one */
    bool is_eager;   /* the send ended before the receive began, so neither waited */
};

/* A member waits until the last has arrived. The rest of its call is transfer. */
static inline int64_t match_wait_ns(const struct collective_match *match, struct span call)
{
    return match->is_eager ? 0 : CLAMP(match->last_ns - call.start_ns, 0, span_length(call));
}

/* One link of a chain: the rank before it waited in `group` for `member`. */
struct hop {
    uint32_t group;
    uint32_t member;
};

typedef VEC(struct digest) vec_digests;

struct job {
    vec_digests digests;
    struct file_clock *clocks; /* of each */
    bool has_given_clocks;     /* those of a trace, which says nothing of how good they are */
    struct settlement settlement;
    VEC(struct member) members; /* by rank */
    size_t reference;           /* the member with most collectives */
    VEC(struct job_step) steps; /* where there are no iterations, one for the whole capture */
    vec_step_names names;       /* of those, where there are iterations */
    bool has_iterations;
    struct span window; /* collectives that end outside it do not count */

    VEC(struct rank_group) groups;
    VEC(struct collective_match) matches;
    vec_u32 by_end;         /* the matches, in that order */
    struct interner chains; /* each key is a run of hops */
    int64_t unmatched;      /* calls, in the time that their peers captured too */
    vec_text warnings;
    struct progress *progress;
};

/*
 * The options' iterations are the trace's, and serve only where it has one file. With `calls_only`
 * and a window, the job keeps the trace's clocks, and infers groups from the calls in the window.
 * Fails only for a bad marker. Free the job either way.
 */
bool job_of_trace(struct job *job, const struct trace *trace,
                  const struct digest_options *digest_options, struct error *error);

/* Takes over the digests, which are in the natural order of their paths. */
void job_of_digests(struct job *job, vec_digests digests);

/* Digests that cannot be read become warnings. Fails if none can be read. */
bool job_of_folder(struct job *job, const char *folder, struct progress *progress,
                   struct error *error);
void job_free(struct job *job);

/* Moves the files of a trace by the ends of their collectives. */
void job_refine_clocks(struct trace *trace);

static inline int64_t member_offset_ns(const struct job *job, const struct member *member)
{
    return member->digest->origin.offset_ns + job->clocks[member->file].refinement_ns;
}

/* Sentences: how the clocks were aligned, and how well; and how many collectives match. */
void job_describe_clocks(struct buffer *out, const struct job *job);
void job_describe_matching(struct buffer *out, const struct job *job);

/* The largest uncertainty of any file's clock; negative where any is unknown. */
int64_t job_uncertainty_ns(const struct job *job);

/* The part of `by_end` that ends in (window.start_ns, window.end_ns]. */
struct index_range job_matches_in(const struct job *job, struct span window);

/* The match that a communication kernel is a part of. The job must be of the kernel's trace. */
bool job_find_match(const struct job *job, struct event kernel, struct collective_match *match);

/* A group's ranks, as "0-3, 8" or "0, 8, ..., 56". */
void job_add_group_ranks(struct buffer *out, const struct job *job, uint32_t group);

/* The steps that touch the job's window, and are among a scope's iterations. */
struct index_range job_steps_in(const struct job *job, const struct scope *scope);

/* One rank in one step, or in several. */
struct rank_cell {
    int64_t steps;          /* 0 where it did not capture it */
    struct digest_step own; /* with its span on the job's clock */
    int64_t span_ns;
    bool has_matches; /* else all that follows is unknown */
    int64_t matches;
    int64_t wait_ns;
    int64_t transfer_ns;
    int64_t host_wait_ns; /* the part of its waits that is in MPI */
    int64_t times_last;
    int64_t lead_ns;          /* the sum of its leads */
    int64_t passed_on_ns;     /* the part of that which is traced to other ranks */
    int64_t late_ns;          /* the sum of all leads that are traced to it */
    uint32_t worst;           /* the match with the largest of its own leads; or NONE */
    uint32_t worst_passed_on; /* the same, of those that it passed on */
};

#define RANK_CELL_EMPTY ((struct rank_cell){.worst = NONE, .worst_passed_on = NONE})

typedef bool take_cells(void *context, uint32_t step, const struct rank_cell *cells);

/* Calls `take` for each step of a run, with a cell for each member, until it returns false. */
void job_each_step(const struct job *job, struct index_range steps, take_cells *take,
                   void *context);

/* If a member was late enough to matter in a step: what it did more of, or who held it up. */
void cell_add_cause(struct buffer *out, const struct job *job, const struct rank_cell *cells,
                    size_t member);

/* One group in the steps that count. */
struct group_total {
    int64_t matches;
    int64_t wait_ns; /* these two are sums over its members */
    int64_t transfer_ns;
    int64_t late_ns;    /* the sum of the leads */
    uint32_t last;      /* the member with the largest sum of those; or NONE */
    uint32_t straggler; /* the member of the job that holds it up; or NONE */
    uint32_t worst;     /* the match with the largest lead; or NONE */
};

struct verdict {
    struct rank_cell *totals; /* of each member, over the steps that count */
    struct group_total *groups;
    int64_t steps;
    size_t straggler;  /* or SIZE_MAX */
    size_t usual;      /* the member that the straggler is compared with */
    int64_t lost_ns;   /* by the mean of its peers, in exposed waiting */
    uint32_t furthest; /* a match in another rank's group that its delay spread to; or NONE */
    struct buffer cause;
    bool is_host_bound; /* the straggler's GPU is idle for longer, and does not work for longer */
};

/* Over the steady steps of a run that all ranks captured; or without any, over all of it. */
void job_judge(struct verdict *verdict, const struct job *job, struct index_range steps);
void verdict_free(struct verdict *verdict);

/* "It arrives last at 230 of 234 collectives, ..." */
void verdict_add_evidence(struct buffer *out, const struct job *job, const struct verdict *verdict);
