/* What is recorded so that a run can be repeated: never a secret, and so only a few variables. */
#pragma once

#include "base/document.h"

/* The words as JSON, with RUN_SECRET for each value that looks like one, setting `*has_secret`. */
json_t *run_store_words(const vec_text *words, char *const environment[], bool *has_secret);

/* Those of the NAME=VALUE list that bear on speed and are safe to keep, as an object. */
json_t *run_store_environment(char *const environment[]);

bool run_keeps_variable(const char *name);

#define RUN_SECRET "[secret]"
