/* A request's job, from its profiles or from a folder of digests. */
#pragma once

#include "job/job.h"
#include "request/request.h"

/* Whether its one path is such a folder. */
bool request_has_digests(const struct request *request);

/* Sets `steps` to those in scope. Free the job either way. */
bool request_open_job(struct request *request, struct job *job, struct index_range *steps,
                      struct error *error);

/* "rank 5. It arrives last at ...", or why there is none. */
void job_add_verdict(struct buffer *out, const struct job *job, const struct verdict *verdict);
