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

/* What a file says of the stream and the CUDA event of one call. What it does not say is NONE. */
struct stream_row {
    uint32_t correlation;
    uint32_t ordinal; /* of the GPU */
    uint32_t context;
    uint32_t stream;
    uint32_t event;     /* the id of the CUDA event, which may be recorded many times */
    uint32_t recording; /* an id that one record shares with the waits for it */
    uint32_t call;      /* is filled in by profile_build() */
};

typedef VEC(struct stream_row) vec_stream_rows;

/* Rows of one process, in any order. A call's name decides its kind, or that it gets no entry. */
struct stream_rows {
    int64_t process; /* as in struct row_owner */
    vec_stream_rows records;
    vec_stream_rows waits; /* of streams and of the host */
};

void stream_rows_free(struct stream_rows *rows);

struct stream_key {
    uint32_t pid;
    uint32_t context;
    uint32_t id;
};

struct stream_facts {
    VEC(struct stream_rows) rows; /* one for each of the profile's processes */
    MAP(uint32_t) styles;         /* enum stream_style, by struct stream_key */
};

/*
 * Builds the tracks, links, range tree and overlays of a profile whose strings, classes, processes,
 * threads, streams and GPUs are filled in. Frees the sources as it goes. False if it is cancelled.
 */
bool profile_build(struct profile *profile, vec_sources *sources, struct stream_facts *stream_facts,
                   int threads, struct progress *progress);

void sources_free(vec_sources *sources);

/* The union tracks of one GPU, over the events in `kept`. */
void unions_build(struct slices *unions, const struct profile *profile, uint32_t gpu,
                  const uint64_t *kept);
