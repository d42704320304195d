/* What the first screen says of the whole run, in the terminal and in the page. */
#pragma once

#include "analysis/step_bars.h"
#include "diagnose/headline.h"
#include "request/request.h"

/* A zeroed one is empty. */
struct run_summary {
    bool is_asked; /* these two are the viewer's */
    bool is_ready;
    struct headline headline;
    vec_step_bars bars;
};

/* It is about the whole run, whatever the filter. The request has its steps. */
bool run_summary_make(struct run_summary *summary, const struct request *request,
                      struct error *error);
void run_summary_free(struct run_summary *summary);
