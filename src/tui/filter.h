/* The filter, as the user changes it. */
#pragma once

#include "viewer.h"

/* Asks for `scope` as the viewer's, or fails and leaves the old one. */
bool filter_set_scope(struct viewer *viewer, const struct scope *scope, struct error *error);

/* Whether patterns are regular expressions. An open prompt's choice counts before it shows. */
bool filter_is_regex(const struct viewer *viewer);

/* A question's `toggle_regex`: the prompt's choice becomes that of the viewer's scope. */
void filter_take_regex(struct viewer *viewer);
