/*
 * A simulated program for a fixture: a host thread with a clock, and a stream that runs work in
 * order.
 */
#pragma once

#include "support/fixture.h"

#define US(us) (MICROSECOND_NS * (us))
#define MS(ms) (MILLISECOND_NS * (ms))

struct sim {
    struct fixture fixture;
    int64_t now_ns;
    int64_t free_ns; /* when the stream is */
    int64_t tid;     /* of the thread that runs; 0 for the main one */
    int64_t correlation;
    struct {
        char name[96];
        int64_t start_ns;
    } open[8];
    size_t depth;
};

void sim_open(struct sim *sim, const char *path);
void sim_close(struct sim *sim);

void sim_push(struct sim *sim, const char *format, ...) PRINTF(2);
void sim_pop(struct sim *sim);

/* A call that takes that long, and launches nothing. */
void sim_call(struct sim *sim, const char *name, int64_t ns);

/* Each is launched now, and runs when the stream is free. */
void sim_kernel(struct sim *sim, const char *name, int64_t ns);
void sim_copy(struct sim *sim, int direction, int64_t ns);
void sim_graph(struct sim *sim, int64_t ns);

/* A range around one kernel. */
void sim_stage(struct sim *sim, const char *range, const char *kernel, int64_t ns);

void sim_sync(struct sim *sim);
