/*
 * The ranks of a job side by side: on one clock, with their collectives matched. It works through
 * the digests one at a time, so memory goes by the number of ranks plus the length of one digest,
 * and not by their product. nsyscope-ranks(7) has the rules.
 */
#pragma once

#include "base/progress.h"
#include "job/digest.h"

/* A rank: one GPU of one file. */
struct member {
    struct digest *digest;
    const struct digest_gpu *gpu;
    uint32_t file; /* the digest's index, which in a trace is the profile's */
    uint32_t rank;
    bool is_matched; /* its collectives end with the reference's */
};

struct file_clock {
    int64_t refinement_ns;
    int64_t uncertainty_ns; /* negative where it is unknown */
};

/* An iteration of the job. */
struct job_step {
    struct span span;
    enum iteration_status status;
    char name[DIGEST_NAME_BYTES];
};

/* One collective, on all matched members. Times are on the job's clock. */
struct collective_match {
    struct span span; /* on the reference */
    int64_t first_ns; /* arrival */
    int64_t last_ns;
    int64_t lead_ns; /* of the last, over the mean of the others */
    size_t last;     /* the member */
    uint32_t last_event;
    uint32_t signature;
};

typedef VEC(struct digest) vec_digests;

struct job {
    vec_digests digests;
    struct file_clock *clocks; /* of each */
    struct settlement settlement;
    VEC(struct member) members; /* by rank */
    size_t reference;           /* the member with most collectives */
    VEC(struct job_step) steps; /* where there are no iterations, one for the whole capture */
    vec_step_names names;       /* of those, where there are iterations */
    bool has_iterations;
    struct span window; /* collectives that end outside it do not count */

    size_t matched_members;
    int64_t comparable; /* the reference's collectives in the time that all those captured */
    VEC(struct collective_match) matches; /* by their ends */
    bool is_confident;
    vec_text warnings;
    struct progress *progress;
};

/*
 * The options' iterations are the trace's, and serve only where it has one file. Fails only for a
 * bad marker. Free the job either way.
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

/* The matches that end, on the reference, in (window.start_ns, window.end_ns]. */
struct index_range job_matches_in(const struct job *job, struct span window);

/* The match that an NCCL kernel is a part of. The job must be of the kernel's trace. */
bool job_find_match(const struct job *job, struct event kernel, struct collective_match *match);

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
    int64_t times_last;
    int64_t late_ns;               /* the sum of its leads */
    struct collective_match worst; /* of those in which it was last */
};

/* Calls `take` for each step of a run, with a cell for each member, until it returns false. */
void job_each_step(const struct job *job, struct index_range steps,
                   bool (*take)(void *context, uint32_t step, const struct rank_cell *cells),
                   void *context);

/* What a member did more of than the others in a step, if it was late enough to matter. */
void cell_add_cause(struct buffer *out, const struct job *job, const struct rank_cell *cells,
                    size_t member);

struct verdict {
    struct rank_cell *totals; /* of each member, over the steps that count */
    int64_t steps;
    size_t straggler; /* or SIZE_MAX */
    int64_t lost_ns;  /* by the mean of the others, in exposed waiting */
    struct buffer cause;
    bool is_host_bound; /* the straggler's GPU is idle for longer, and does not work for longer */
};

/* Over the steady steps of a run that all ranks captured; or without any, over all of it. */
void job_judge(struct verdict *verdict, const struct job *job, struct index_range steps);
void verdict_free(struct verdict *verdict);

/* "It arrives last at 230 of 234 collectives, ..." */
void verdict_add_evidence(struct buffer *out, const struct verdict *verdict);
