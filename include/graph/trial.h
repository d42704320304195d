/*
 * A part of a run that changes are tried on: some steps, or else a span. Its unchanged replay is
 * held against the recorded times, and only one that comes near them predicts anything.
 */
#pragma once

#include "graph/path_totals.h"

#define LARGEST_REPLAY_ERROR 0.05

struct trial_request {
    struct graph_request graph; /* without steps; its window counts where there are no candidates */
    const vec_u32 *candidates;  /* steps, in order */
    int64_t most_operations;    /* of the steps that are taken, as long as one is */
};

struct trial {
    struct graph graph;
    vec_u32 steps;       /* that count; the graph has a few more */
    int64_t recorded_ns; /* these two are sums over those */
    int64_t replayed_ns;
    struct buffer refusal; /* why it predicts nothing; or empty */
};

/* Fails only if it is cancelled. Free the trial either way, and do not move it. */
bool trial_open(struct trial *trial, const struct trial_request *request, struct error *error);
void trial_free(struct trial *trial);

/* How far the unchanged replay is off, as a share; negative where none could be made. */
double trial_error(const struct trial *trial);

/* The recorded time of one step as a mean, or of the span. */
int64_t trial_before_ns(const struct trial *trial);

/* That time, changed in the proportion in which a replay differs from the unchanged one. */
int64_t trial_after_ns(const struct trial *trial, const struct schedule *replayed);

/* The same two times, for the steps of one kind. */
struct kind_times {
    uint32_t kind;
    int64_t steps;
    int64_t before_ns;
    int64_t after_ns;
};

typedef VEC(struct kind_times) vec_kind_times;

/* None where all steps are of one kind. */
vec_kind_times trial_times_by_kind(const struct trial *trial, const struct schedule *replayed);

/* Gives the paths through the steps or the span to totals, which are not finished. */
void trial_walk(const struct trial *trial, const struct schedule *schedule,
                struct path_totals *totals);

/* Sentences on what a replay leaves out, where that matters to this one. `path` is its path. */
void trial_add_cautions(vec_text *cautions, const struct trial *trial,
                        const struct schedule *replayed, const struct path_totals *path);
