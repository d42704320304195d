/* What the files of a job's analysis share. */
#pragma once

#include "job/job.h"

/* The first call that ends after `time_ns`. */
size_t calls_after(const struct digest_records *records, int64_t time_ns);

/* The call of that signature that ends nearest `end_ns`, among the few around `near`; or NULL. */
const struct digest_call *calls_nearest(const struct digest_records *records, size_t near,
                                        uint32_t signature, int64_t end_ns);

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

/* Sets how many collectives match, and whether that is enough. */
void job_count_matches(struct job *job);
