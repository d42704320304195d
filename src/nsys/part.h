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
 */
#pragma once

#include "loader.h"

struct part {
    struct span window;
    MAP(struct span) devices;  /* by (process, device): the time in which its work is kept */
    struct interner processes; /* that are left out */
    struct interner launches;  /* (process, block of correlation ids) of the calls to keep */
    struct interner calls;     /* (process, correlation id) of the calls that were kept */
    vec_i64 capture_names;     /* the string ids of those calls */
    vec_i64 moments_ns;        /* sorted; the ranges that are open at any of them are kept */
    struct span raw_times;     /* in which a range ends that was never closed; see unclosed.c */
};

/* The loader has read the metadata and the graph nodes. */
void part_init(struct part *part, struct loader *loader, const struct load_options *options);
void part_free(struct part *part);

/* Many threads may ask at once. */
bool part_keeps(const struct part *part, const struct source_key *key, struct span span,
                uint32_t correlation);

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
