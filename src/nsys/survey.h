/*
 * What a part must know of all GPU work before it can choose its rows. Each batch takes its own
 * survey, and those are merged in row order, so the outcome is the same for any number of threads.
 */
#pragma once

#include "batch.h"

/* A process numbers its calls in order, so the calls just before a launch are in nearby blocks. */
enum { CALLS_PER_BLOCK = 64 };

/* A number that is its owner's own. The owner is a process key unless a comment says otherwise. */
struct pair {
    int64_t owner;
    int64_t id;
};

static inline uint32_t pairs_add(struct interner *set, int64_t owner, int64_t id)
{
    return intern(set, &(struct pair){owner, id}, sizeof(struct pair));
}

static inline bool pairs_have(const struct interner *set, int64_t owner, int64_t id)
{
    return intern_find(set, &(struct pair){owner, id}, sizeof(struct pair)) != NONE;
}

static inline struct pair pairs_at(const struct interner *set, uint32_t index)
{
    struct pair pair;
    memcpy(&pair, intern_key(set, index), sizeof pair);
    return pair;
}

void pairs_add_all(struct interner *set, const struct interner *more);

/* Adds the blocks of a launch and of the calls just before it. `correlation` may be NONE. */
void launches_add(struct interner *launches, int64_t process, uint32_t correlation);

/* The work of one device that lies nearest to one side of the window. */
struct neighbour {
    int64_t time_ns; /* its end or its start, whichever is nearer; else the window's edge */
    uint32_t correlation;
    bool exists;
};

struct device_survey {
    struct pair id; /* its process and its ordinal there */
    struct neighbour before;
    struct neighbour after;
    struct span any; /* of its first work whose start was recorded; or SPAN_NONE */
    int64_t busy_ns;

    const vec_zones *zones; /* of the chunk that has its latest row */
    size_t zone;            /* its own among those */
    uint32_t last_block;    /* of the latest launch that was added for it */
};

struct launch_sample {
    struct pair launch;
    uint64_t hash;
};

struct survey {
    struct span window;
    vec_zones *zones; /* of the chunk that is being read */
    MAP(struct device_survey) devices;
    struct interner kernels;  /* (index of a device, string id of a name) */
    struct interner launches; /* (process, block of correlation ids) of the window's work */

    VEC(struct launch_sample) samples; /* all whose hash is at most `sample_limit` */
    uint64_t sample_limit;

    /* These two spare most rows a look-up. Each item is an index plus one. */
    uint32_t recent_devices[16];
    uint32_t recent_kernels[256];
};

struct survey *survey_new(struct span window);
void survey_free(struct survey *survey);

/* `name_id` is ABSENT for all but kernels. */
void survey_add(struct survey *survey, const struct source_key *source, struct span span,
                uint32_t correlation, int64_t name_id);

/* Takes in the survey of later rows, but for devices with no recorded start. */
void survey_merge(struct survey *survey, const struct survey *later);
