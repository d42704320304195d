/*
 * Commands for the page, one at a time and in order, on a thread beside the event loop. So a long
 * one holds up neither the timeline nor other connections.
 */
#pragma once

#include <event2/http.h>
#include <pthread.h>

#include "request/call.h"

struct queued_call {
    struct evhttp_request *exchange;
    const struct command *command;
    json_t *arguments;
    json_t *answer; /* NULL after a failure */
    struct error error;
};

/* It must not move. While a call runs, its thread alone uses `host` and `running`. */
struct calls {
    struct host host;
    struct queued_call running;
    VEC(struct queued_call) waiting;
    void (*reply)(struct queued_call *call); /* on the loop's thread; takes over the answer */
    bool is_running;
    bool has_thread;
    pthread_t thread;
    int ended; /* an eventfd */
    struct event *on_end;
};

/* The calls run as on `model`, whose workspace is open. Close them either way. */
bool calls_open(struct calls *calls, struct event_base *base, const struct host *model,
                void (*reply)(struct queued_call *call));

/* Waits for the one that runs, and answers the others as cancelled. */
void calls_close(struct calls *calls);

/* Takes over the arguments. */
void calls_add(struct calls *calls, struct queued_call call);
