/*
 * Loading only a window or some GPUs. The tables are read in turn: the GPU work in the part, then
 * the calls in it or that launched that work, then the ranges that reach over any of those.
 */
#pragma once

#include "batch.h"
#include "nsys/load.h"

struct loader;

struct part {
    struct span window;
    struct span with_launches; /* the window, widened to the launches of its work */
    struct interner devices;   /* (process, device) pairs that are left out */
    struct interner processes; /* that are left out */
    struct interner launches;  /* (process, correlation) pairs */
};

/* Learns which devices there are, and so which to leave out. Fails for a GPU that is not there. */
bool part_init(struct part *part, struct loader *loader, const struct load_options *options,
               struct error *error);
void part_free(struct part *part);

/* Many threads may ask at once. */
bool part_keeps(const struct part *part, const struct source_key *key, struct span span,
                uint32_t correlation);

/* Takes in what the batches of one role kept, before those of the next are read. */
void part_learn(struct part *part, const struct batch *batch);
