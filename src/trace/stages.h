/* The stages of profile_build(), in the order that they run. */
#pragma once

#include "trace/build.h"

/* A thread's events of each role, in order of their starts across all of its tracks. */
struct thread_order {
    vec_u32 events[ROLES];
    uint32_t lender; /* the thread whose ranges hold its bare launches; or NONE */
};

struct build {
    struct profile *profile;
    struct stream_facts *stream_facts;
    int threads;
    struct thread_order *orders; /* one for each thread */
    vec_u32 next_work;           /* for GPU work, the next of the same launch, or NONE */
};

void build_tracks(struct build *build, vec_sources *sources);
void build_links(struct build *build);
void build_stream_calls(struct build *build);
void build_soundness(struct build *build);
void build_helper_threads(struct build *build);
void build_range_tree(struct build *build);
void build_projection(struct slices *ranges, const struct profile *profile, uint32_t gpu);
void build_extent(struct profile *profile);
void build_ranks(struct build *build);
void build_pileups(struct build *build);
void build_replays(struct build *build);

/* Notes the cores that each process ran on. */
void build_cores(struct build *build);
