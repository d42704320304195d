/* What to do with the invalid JSON that PyTorch has really written. */
#pragma once

#include "base/buffer.h"

/*
 * Adds the first value of a text as valid JSON, as far as its faults are known ones: bare quotes,
 * backslashes and control characters in strings, bare words, missing values, and commas at an end.
 * Returns where the rest of the text begins.
 */
const char *json_add_mended(struct buffer *out, const char *text, const char *end);

/* The brace of the next event, or the bracket that ends their list; or NULL. `text` ends in a NUL.
 */
const char *json_next_event(const char *text, const char *end);

/* The opening quote of the first of the keys that the text has; or NULL. */
const char *json_next_key(const char *text, const char *end, const char *const *keys, size_t count);
