/* Matching names, in any case: a substring, or a PCRE2 pattern. One thread uses each pattern. */
#pragma once

#include "base/error.h"

enum pattern_kind {
    PATTERN_SUBSTRING,
    PATTERN_WHOLE,
    PATTERN_NUMBERED, /* the start of a name that goes on with a number: "step" for "step 12" */
    PATTERN_REGEX,
};

struct pattern;

/* NULL, with an error, for a pattern that is not valid. */
struct pattern *pattern_new(const char *text, enum pattern_kind kind, struct error *error);
void pattern_free(struct pattern *pattern);

bool pattern_matches(struct pattern *pattern, const char *name);

/*
 * A regular expression gets a bounded amount of backtracking, for each name and for all together.
 * Past that it matches nothing more, and this fails.
 */
bool pattern_finished(const struct pattern *pattern, struct error *error);
