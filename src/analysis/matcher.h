/* The parts of a scope that go by name. Each distinct name is matched once. */
#pragma once

#include "analysis/scope.h"

/* Sets a bit for each label that the scope's filter matches. */
bool match_labels(vec_bits *labels, const struct profile *profile, const struct scope *scope,
                  struct error *error);

/* For a filter that names PyTorch's counters, adds the ranges whose rebuilt name matches. */
bool match_counters(vec_bits *events, const struct profile *profile, const struct scope *scope,
                    struct error *error);

/*
 * Sets a bit for each range that `text` names. A whole name comes first, so that "Batch 5" is not
 * "Batch 57"; then a name with a counter after it, so that "step" is not "optimizer.step"; then any
 * part.
 */
bool match_ranges(vec_bits *ranges, const struct profile *profile, const char *text, bool regex,
                  struct error *error);

/* Clears the events that are not, or were not launched, inside the scope's nested ranges. */
bool keep_inside_ranges(vec_bits *events, const struct profile *profile, const struct scope *scope,
                        vec_text *notes, struct error *error);
