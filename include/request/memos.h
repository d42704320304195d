/* What the cache keeps of a request's trace beside its indexes. A small trace has none of it. */
#pragma once

#include "cache/memo.h"
#include "request/request.h"

/* `what` names a result that depends on the trace and on the steps of that rule, and no more. */
bool request_recall(const struct request *request, const char *what, struct step_rule rule,
                    struct packer *packer);

/* Keeps the request's steps, and such a result about them. */
void request_remember(const struct request *request, const char *what, const struct packer *packer);

/* False where the cache does not have them. */
bool request_recall_steps(const struct request *request, struct step_rule rule,
                          struct iterations *iterations);
