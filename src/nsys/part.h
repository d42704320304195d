/*
 * Loading only a window, or only the processes of some GPUs, so that figures about that part are
 * those of the whole file. That takes a little more than the part itself:
 *
 * - each GPU's last work before the window and its first after it, which bound the outer gaps;
 * - the launch of all that work, with the calls just before it, which may make its stream wait;
 * - the work of each call that is kept, wherever it runs;
 * - the ranges around each call that is kept, and around the capture of each graph node;
 * - the calls that begin and end a graph's capture, as launches between those have no work.
 *
 * So the GPU work is surveyed first, and the tables are then read in turn: calls, work, ranges.
 * Of the work, only the chunks that may hold something to keep are read a second time.
 */
#pragma once

#include "loader.h"
#include "survey.h"

struct part {
    struct span window;
    MAP(struct span) devices;  /* by (process, device): the time in which its work is kept */
    struct interner processes; /* that are left out */
    struct interner launches;  /* (process, block of correlation ids) of the calls to keep */
    VEC(struct pair) calls;    /* sorted (process, correlation id) of the calls that were kept */
    vec_i64 capture_names;     /* the string ids of the calls that begin and end a capture */
    vec_i64 moments_ns;        /* sorted; the ranges that are open at any of them are kept */
    struct span raw_times;     /* in which a range ends that was never closed; see unclosed.c */
};

/* The loader has read the metadata and the graph nodes. */
void part_init(struct part *part, struct loader *loader, const struct survey *survey,
               const struct load_options *options);
void part_free(struct part *part);

/* Many threads may ask these at once, each with its own memo. */
bool part_may_keep_zone(const struct part *part, const struct zone *zone);
bool part_keeps_work(const struct part *part, const struct source_key *key, struct span span,
                     uint32_t correlation);
bool part_has_launch(const struct part *part, int64_t process, uint32_t block);
/* Notes in the memo where else there is no moment. */
bool part_has_moment(const struct part *part, struct part_memo *memo, struct span span);

static inline bool part_keeps_launch(const struct part *part, struct part_memo *memo,
                                     int64_t process, uint32_t correlation)
{
    uint32_t block = correlation / CALLS_PER_BLOCK;
    struct known_block *known = &memo->blocks[(uint64_t)process % LENGTH(memo->blocks)];
    if (correlation == NONE)
        return false;
    if (known->process != process || known->block_plus_one != block + 1)
        *known = (struct known_block){process, block + 1, part_has_launch(part, process, block)};
    return known->is_wanted;
}

/* Inline, since it turns most of a file's rows away. */
static inline __attribute__((always_inline)) bool part_keeps(const struct part *part,
                                                             struct part_memo *memo,
                                                             const struct source_key *key,
                                                             struct span span, uint32_t correlation)
{
    if (key->role == ROLE_WORK)
        return part_keeps_work(part, key, span, correlation);
    int64_t process = process_key(key->owner);
    if (key->role == ROLE_RANGES && span.end_ns >= part->raw_times.start_ns &&
        span.end_ns <= part->raw_times.end_ns)
        return true;
    bool is_wanted = span_touches(span, part->window);
    if (!is_wanted && key->role == ROLE_CALLS)
        is_wanted = part_keeps_launch(part, memo, process, correlation);
    else if (!is_wanted && key->role == ROLE_RANGES)
        is_wanted = (span.start_ns < memo->quiet.start_ns || span.end_ns >= memo->quiet.end_ns) &&
                    part_has_moment(part, memo, span);
    return is_wanted && !pairs_have(&part->processes, process, 0);
}

/* Whether calls of this name are kept wherever they lie. */
static inline bool part_keeps_name(const struct part *part, int64_t name_id)
{
    vec_each (each, &part->capture_names)
        if (*each == name_id)
            return true;
    return false;
}

/* Takes in the calls that were kept, before the work and the ranges are read. */
void part_learn_calls(struct part *part, const vec_batches *batches);

/* After that, false for a call that was not kept. Many threads may ask at once. */
bool part_has_call(const struct part *part, int64_t process, uint32_t correlation);
