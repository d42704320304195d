/*
 * Loops in a sequence of tokens. An anchor is a run of one, two or four tokens. It marks a loop if
 * the pieces between its occurrences are alike and hold much of the weight. The outermost loop is
 * the one whose anchor occurs least often.
 */
#pragma once

#include "trace/track.h"

struct sequence {
    vec_u32 tokens;
    vec_i64 before; /* the weight before each token, and then all of it */
    uint32_t kinds; /* tokens are below this */
    uint32_t pause; /* the token that stands for no work, and so marks and begins nothing */
};

static inline int64_t sequence_weight(const struct sequence *sequence, struct index_range part)
{
    return sequence->before.at[part.first + part.count] - sequence->before.at[part.first];
}

/* The place of one of its occurrences, and its length; which is 0 for no anchor. */
typedef struct index_range anchor;

/*
 * The outermost loop that has `fewest` repeats or more and holds that share of a part's weight.
 * Only the middle of a very long part is looked at, so this takes bounded time.
 */
anchor repeats_find(const struct sequence *sequence, struct index_range part, uint32_t fewest,
                    double share);

/* The repeats of a loop, in order. What is no part of it lies outside them. O(the part). */
vec_runs repeats_cut(const struct sequence *sequence, struct index_range part, anchor mark);

/* The one of median length. There is one. */
struct index_range repeats_typical(const vec_runs *repeats);
