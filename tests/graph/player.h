/*
 * Plays a CUDA program into a fixture, by CUDA's rules and with fixed latencies. It knows nothing
 * of the graph, so a program played again with other durations tells what a prediction should be.
 */
#pragma once

#include "graph/prediction.h"
#include "graph/slack.h"
#include "support/inspect.h"
#include "support/sim.h"

#define CALL_NS US(4)
#define LAUNCH_LAG_NS US(6)
#define STREAM_LAG_NS US(1)
#define RETURN_NS US(3)

enum { PLAYED_STREAMS = 3, PLAYED_EVENTS = 4 };

/* One process on a GPU of its own. Streams count from 0. */
struct player {
    struct fixture *fixture;
    int64_t rank;
    int64_t tid; /* 0 for the main thread */
    int64_t now_ns;
    int64_t calls;
    int64_t ready_ns[PLAYED_STREAMS]; /* when all is done that each has been given, waits too */
    int64_t event_ns[PLAYED_EVENTS];
    int64_t last_stream;
    bool hides_streams;  /* it writes no table of records and waits */
    size_t depth;        /* of its queue; 0 for one that never fills */
    int64_t ends_ns[64]; /* of the last work in that */
    size_t launches;

    const char *scaled; /* all of that name takes `factor` times as long; or NULL */
    double factor;
};

struct player player_new(struct fixture *fixture, int64_t rank);

/* The host's own time, in a range of that name. */
void play_host(struct player *player, const char *name, int64_t ns);
void play_kernel(struct player *player, const char *name, int stream, int64_t ns);
void play_record(struct player *player, int stream, int event);
void play_wait(struct player *player, int stream, int event);
void play_stream_sync(struct player *player, int stream);
void play_event_sync(struct player *player, int event);

/* A call of that name that waits for all streams. */
void play_device_wait(struct player *player, const char *call);

/* cudaMemcpy to the host, which returns when the copy has ended. */
void play_download(struct player *player, int stream, int64_t ns);

/* It ends on all at once, `ns` after the last has begun. */
void play_collective(struct player *players, size_t count, int stream, int64_t ns);

/* Closes the range "step N", which began at `start_ns`. */
void play_step_end(struct player *player, int number, int64_t start_ns);

/* A loaded fixture, and the last answer about it. */
struct played {
    struct trace trace;
    struct iterations iterations;
    struct prediction prediction;
    vec_scalings scalings;
};

void played_load(struct played *played, struct fixture *fixture);
void played_free(struct played *played);

/* The time after "PATTERN=FACTOR", or with no change for NULL: of a step, or else of the run. */
int64_t played_predict(struct played *played, const char *scaling, bool is_of_span);

/* The time that a row of the last prediction's path has; 0 without that row. */
int64_t played_row_ns(const struct played *played, const char *kind, const char *name);
