/*
 * Names in too little room. A name keeps its start and the words at which it first differs from
 * each of its neighbours, and "…" stands for the rest: "ampere…128x64_tn" beside
 * "ampere…128x64_nn" and "ampere…32x32_tn". The results are not yet cleaned for a terminal.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/intern.h"

/*
 * Adds `name` as it shows in `width` cells, or nothing where less than five cells of it would be
 * left. The neighbours may include the name itself, and repeats. It costs one comparison with each.
 */
void abbreviate(struct buffer *out, const char *name, int width, const char *const *neighbours,
                size_t count, bool ascii);

/*
 * Adds to `out` a text for each of the names, by its id, with all the others as its neighbours.
 * Names that would still read the same end in "#1", "#2" and so on. It costs one sort.
 */
void abbreviate_all(vec_text *out, const struct interner *names, int width, bool ascii);

/*
 * Adds to `out`, for each of some C++ signatures, just the words at which it differs from the
 * others: "4, float" for "f<4, float, Op>" beside "f<4, int, Op>" and "f<2, int, Op>".
 */
void abbreviate_to_differences(vec_text *out, const struct interner *names);

/* Puts such a difference into a short name: after its first word, as a launcher's is cut first. */
void abbreviate_insert_difference(char **name, const char *difference);
