/*
 * A server's calls, each on a thread of its own and with a progress of its own, so that none holds
 * up the server's loop and any can be cancelled. Only the loop's thread uses these functions.
 */
#pragma once

#include <pthread.h>

#include "request/call.h"

struct pooled_call {
    void *client; /* whatever the server needs for its reply */
    const struct command *command;
    json_t *arguments;
    struct progress progress;
    int64_t added_ms;

    /* Once it has ended. */
    json_t *answer; /* NULL after a failure */
    struct error error;

    struct host *host; /* NULL while it waits */
    int ended;
    atomic_bool has_ended;
    bool has_thread;
    pthread_t thread;
};

struct call_pool {
    struct host model;
    VEC(struct host) hosts;          /* a call runs on one that no other call has */
    size_t frame_hosts;              /* the first ones, which only calls of a frame may take */
    VEC(struct pooled_call *) calls; /* in the order of their arrival */
    int ended;                       /* a descriptor, readable when a call may have ended */
};

/*
 * Up to `hosts` calls run at once, so with one they run in order. Each runs as on `model`, whose
 * fixed workspace, if it has one, the pool only borrows from. Close the pool either way.
 */
bool pool_open(struct call_pool *pool, const struct host *model, size_t hosts, size_t frame_hosts);

/* Cancels all calls and waits for them. pool_take_ended() then gives each, and pool_close() ends.
 */
void pool_stop(struct call_pool *pool);
void pool_close(struct call_pool *pool);

/* Takes over the arguments. */
void pool_add(struct call_pool *pool, const struct command *command, json_t *arguments,
              void *client);

/* Starts what waits, and returns a call that has ended, for the caller to free; or NULL. */
struct pooled_call *pool_take_ended(struct call_pool *pool);
void pooled_call_free(struct pooled_call *call);

/* What it is doing: "reading events, 40%". */
struct short_text pooled_call_stage(const struct pooled_call *call);
