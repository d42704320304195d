/*
 * Loops in a sequence of tokens. An anchor is a run of one, two or four tokens. It marks a loop if
 * the pieces between its occurrences are alike and hold much of the weight. The outermost loop is
 * the one whose anchor occurs least often.
 */
#pragma once

#include "trace/track.h"

/* The token for a wait. It is no work, and so no anchor begins with it. */
enum { PAUSE = 0 };

struct sequence {
    vec_u32 tokens;
    vec_i64 before; /* the weight before each token, and then all of it */
    uint32_t kinds; /* tokens are below this */
};

static inline int64_t sequence_weight(const struct sequence *sequence, struct index_range part)
{
    return sequence->before.at[part.first + part.count] - sequence->before.at[part.first];
}

/* The place of one of an anchor's occurrences, and its length. A length of 0 is no anchor. */
typedef struct index_range anchor;

/*
 * The outermost loop that has `fewest` repeats or more and holds that share of a part's weight.
 * Only the middle of a very long part is looked at, so this takes bounded time.
 */
anchor repeats_find(const struct sequence *sequence, struct index_range part, uint32_t fewest,
                    double share);

/* The repeats of a loop, in order; none for no anchor. They need not cover the part. O(part). */
vec_runs repeats_cut(const struct sequence *sequence, struct index_range part, anchor mark);

/* The repeat of median length. */
struct index_range repeats_typical(const vec_runs *repeats);

/* Whether a length is within a quarter of the usual one. */
static inline bool is_near(uint64_t length, uint64_t usual)
{
    return 4 * length >= 3 * usual && 4 * length <= 5 * usual;
}
