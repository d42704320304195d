/* Putting rows in order, and onto tracks where they do not overlap. */
#pragma once

#include "trace/build.h"

/* By start, the longer first, and else as they were. Close to O(n) for rows that are almost so. */
void rows_sort(vec_rows *rows, const vec_i64 *long_ns);

/*
 * Gives each sorted row the first track that is free for it, and counts the rows of each track.
 * Where rows `nest`, that is the first free one below the track of the row's parent.
 */
void rows_stack(const vec_rows *rows, const vec_i64 *long_ns, bool nest, uint32_t *levels,
                vec_u32 *counts);
