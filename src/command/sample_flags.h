/* What the commands on samples share. */
#pragma once

#include "analysis/samples.h"
#include "request/request.h"

#define PYTHON_PARAMETER                                                         \
    {                                                                            \
        "python", PARAMETER_FLAG, .help = "take Python samples, not native ones" \
    }
#define IDLE_PARAMETER                                                               \
    {                                                                                \
        "idle", PARAMETER_FLAG, .help = "keep the samples taken while a GPU is idle" \
    }

/* By --python; or Python's, where a trace has no others. */
enum stack_source request_sample_source(const struct request *request);

/* The samples of an open request, with notes on what is left out or lacking. Free them either way.
 */
bool request_samples(struct sample_set *set, struct request *request, struct result *result,
                     struct error *error);
