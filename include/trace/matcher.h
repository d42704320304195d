/* Finds events by their names. Each distinct name is matched once. */
#pragma once

#include "base/bits.h"
#include "base/error.h"
#include "trace/event.h"

/* Sets a bit for each event class that the filter matches. */
bool match_classes(vec_bits *classes, const struct profile *profile, const char *filter, bool regex,
                   struct error *error);

/* For a filter that names PyTorch's counters, adds the ranges whose rebuilt name matches. */
bool match_counters(vec_bits *events, const struct profile *profile, const char *filter, bool regex,
                    struct error *error);

/*
 * The ways in which a text can name something, to be tried in turn. A whole name comes first, so
 * that "Batch 5" is not "Batch 57"; then a name with a counter after it, so that "step" is not
 * "optimizer.step"; then any part. A regular expression is tried once, as the first.
 */
enum match_closeness { MATCH_WHOLE, MATCH_NUMBERED, MATCH_PART, MATCH_CLOSENESSES };

/* Sets a bit for each range that `text` names; or for calls and GPU work, for each event class. */
bool match_role(vec_bits *matches, const struct profile *profile, enum role role, const char *text,
                bool regex, enum match_closeness closeness, struct error *error);

/*
 * Clears the events that are not, or were not launched or captured, inside the nested
 * ranges that `names` lists, outermost first. Sets the bit of each capture link that is the
 * innermost of those, or lies inside it.
 */
bool keep_inside_ranges(vec_bits *events, vec_bits *links, const struct profile *profile,
                        const vec_text *names, bool regex, vec_text *notes, struct error *error);
