/* What the commands on the dependency graph share. */
#pragma once

#include "graph/prediction.h"
#include "request/request.h"

#define PATH_BY_PARAMETER                                                           \
    {                                                                               \
        .name = "by", .type = PARAMETER_CHOICE, .choices = CHOICES(PATH_GROUPINGS), \
        .help = "what a row of the path stands for"                                 \
    }

#define SCALE_PARAMETER(required, what)                                                       \
    {                                                                                         \
        "scale", PARAMETER_TEXT, "PATTERN=FACTOR", .help = (what), .is_required = (required), \
                                                   .repeats = true                            \
    }

/* For an open request. It has no steps or window yet. */
struct graph_request graph_request_of(const struct request *request);

/*
 * Sets the columns, and adds a row for each total. With `is_recorded`, a row's place is its longest
 * leg; a replay's legs are not on the timeline, so theirs is the event.
 */
void path_add_rows(struct result *result, const struct path_totals *totals, bool is_recorded);

/* Reads each --scale of `flags` against the profiles of `open`, and predicts. Free both either way.
 */
bool request_predict(struct prediction *prediction, vec_scalings *scalings, struct request *open,
                     const struct request *flags, enum path_grouping grouping, struct error *error);
