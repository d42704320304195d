/* What the files of a job's analysis share. */
#pragma once

#include "job/job.h"

/* How many calls on each side of a moment are searched for a collective's partner. */
enum { NEIGHBOURS = 8 };

/* The first call that ends after `time_ns`. */
size_t calls_after(const struct digest_records *records, int64_t time_ns);

/* The call of that signature that ends nearest `end_ns`, among the few around `near`; or NULL. */
const struct digest_call *calls_nearest(const struct digest_records *records, size_t near,
                                        uint32_t signature, int64_t end_ns);

/* The same, around `end_ns`. `near` is a call that is not past it, and moves up to it. */
static inline const struct digest_call *calls_next_nearest(const struct digest_records *records,
                                                           size_t *near, uint32_t signature,
                                                           int64_t end_ns)
{
    while (*near < records->call_count && records->calls[*near].span.end_ns <= end_ns)
        ++*near;
    return calls_nearest(records, *near, signature, end_ns);
}

/* How far apart two ranks' ends of one collective may be. */
static inline int64_t call_tolerance_ns(struct span a, struct span b)
{
    return 250 * MICROSECOND_NS + MIN(span_length(a), span_length(b)) / 10;
}

static inline int64_t step_middle_ns(const struct digest_step *step)
{
    return step->span.start_ns + span_length(step->span) / 2;
}

/* Sets the clocks, and which members are matched. */
void job_align(struct job *job);

/* Sets the matches, and whether they are enough. */
void job_match(struct job *job);
