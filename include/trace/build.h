/* From rows as they were read to an indexed profile. Readers use trace/builder.h. */
#pragma once

#include "base/progress.h"
#include "trace/profile.h"

/* The progress stage of profile_build(). */
#define STAGE_INDEXING "indexing"

struct row {
    int64_t start_ns;
    uint32_t length; /* packed against the profile's `events.long_ns` */
    uint32_t item;
    union side side; /* the link of GPU work is one of the profile's node sites, or NONE */
};

typedef VEC(struct row) vec_rows;

static inline int64_t row_end(const struct row *row, const vec_i64 *long_ns)
{
    return row->start_ns + length_unpack(long_ns, row->length);
}

/* All rows of one stream, or of one role on one thread, in any order. */
struct source {
    enum role role;
    uint32_t owner;
    vec_rows rows;
};

typedef VEC(struct source) vec_sources;

/*
 * Builds the tracks, links, range tree and overlays of a profile whose strings, classes, processes,
 * threads, streams and GPUs are filled in. Frees the sources as it goes. False if it is cancelled.
 */
bool profile_build(struct profile *profile, vec_sources *sources, int threads,
                   struct progress *progress);

void sources_free(vec_sources *sources);

/* The union tracks of one GPU, over the events in `kept`. */
void unions_build(struct slices *unions, const struct profile *profile, uint32_t gpu,
                  const uint64_t *kept);
