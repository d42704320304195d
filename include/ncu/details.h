/* What Nsight Compute says of one launch, as lines to show. nsyscope-ncu(7) has the rules. */
#pragma once

#include "ncu/launch_set.h"

/* A lead is text that stands out, and a lack says what was not collected. */
enum line_kind { LINE_HEADING, LINE_FIGURE, LINE_TEXT, LINE_LEAD, LINE_LACK };

struct ncu_details_line {
    enum line_kind kind;
    const char *panel;
    char *label;
    char *metric; /* or NULL */
    char *text;   /* of the last three kinds, or a figure that is no number */
    double value;
    struct short_text unit;
    double bar;     /* a share; or NAN for none */
    bool is_marked; /* the busiest, or a limit that binds */
    bool is_ranked;
    bool is_minor;   /* of those that are ranked: too small to show */
    double baseline; /* or NAN */
    char *baseline_text;
};

typedef VEC(struct ncu_details_line) vec_ncu_details;

/* `baseline` may be NULL. */
void ncu_details_add_launch(vec_ncu_details *details, struct ncu_launch *launch,
                            struct ncu_launch *baseline);
void ncu_details_add_advice(vec_ncu_details *details, struct ncu_launch *launch);
void ncu_details_free(vec_ncu_details *details);
