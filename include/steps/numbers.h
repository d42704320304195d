/* What steps are called in flags and on screens, for profiles and for digests alike. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "trace/track.h"

/* The edition of the rules for steps, which stored data that depends on them carries. */
enum { STEP_RULES = 2 };

struct step_name {
    const char *text;  /* borrowed; NULL for a step that is no range */
    int64_t weight_ns; /* decides between families that each have numbers */
    int64_t number;    /* negative where it has none */
    bool is_bare;      /* its number alone picks it */
};

typedef VEC(struct step_name) vec_step_names;

/* Sets each one's number, and returns whether the numbers come from the names. */
bool step_names_number(vec_step_names *names);

/* The range's name, or "iteration 3". */
void step_names_add(struct buffer *out, const vec_step_names *names, uint32_t index);

/* What picks a run of steps in --iteration: "12", "12-14", or by position "@3". */
struct short_text step_names_key(const vec_step_names *names, struct index_range run);

/* Reads those forms, "first", "last" or a name. `names` must not be empty. */
bool step_names_pick(const vec_step_names *names, const char *text, struct index_range *picked,
                     struct error *error);
