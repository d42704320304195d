/* What a step, or a span, would take after a change. */
#pragma once

#include "graph/change.h"
#include "graph/trial.h"

struct prediction_request {
    struct graph_request graph; /* without steps and window */
    const struct scope *scope;
    bool is_of_span; /* even where the scope has steady steps */
    enum path_grouping grouping;
};

struct prediction {
    struct trial trial;
    int64_t before_ns;       /* negative where there is nothing in scope */
    int64_t after_ns;        /* negative where the trial refuses */
    struct path_totals path; /* after the change; it adds up to `after_ns` */
    vec_kind_times kinds;
    vec_text cautions;
};

/* Fails only if it is cancelled. Free the prediction either way, and do not move it. */
bool prediction_make(struct prediction *prediction, const struct prediction_request *request,
                     vec_scalings *scalings, struct error *error);
void prediction_free(struct prediction *prediction);

/* What its times are of: "the mean of steps 1-8", "step 12", "the span from 1.2 s to 3.4 s". */
void prediction_add_basis(struct buffer *out, const struct prediction *prediction);
