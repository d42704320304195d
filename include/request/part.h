/* --partial: loading no more of a request's profiles than its answer needs. */
#pragma once

#include "job/job.h"
#include "request/request.h"

/*
 * The ranks and clocks of the request's files, with one file's GPU work in memory at a time. A file
 * that cannot be read has a digest without GPUs. Free the job either way.
 */
bool request_survey(const struct request *request, struct job *job, struct error *error);

/* Checks the flag, and sets the load options if the command's answer is the same from a part. */
bool request_choose_part(struct request *request, struct error *error);

/* Loads the part, with the clocks and the ranks of the whole files. */
bool request_load_part(struct request *request, struct trace *trace, struct error *error);

/* For a request on a part that another loaded: narrows its scope to that, or fails. */
bool request_keep_to_part(struct request *request, struct error *error);

/* Fails where the request has only a part, whose steps are not those of the whole. */
bool request_check_steps(const struct request *request, struct error *error);
