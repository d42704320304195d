/* What is served, and to whom. */
#pragma once

#include <event2/http.h>

#include "request/pool.h"

enum { TOKEN_BYTES = 16 };

struct site {
    struct workspace *workspace; /* the event loop's own */
    struct call_pool pool;       /* each call's client is its request */
    char token[2 * TOKEN_BYTES + 1];
    const char *address; /* that it listens on */
    char machine[256];   /* its name, where the address is not loopback; else empty */
};

/* Whether Host and Origin are this server's, as they are not for another site's page. */
bool guard_knows_host(const struct site *site, struct evhttp_request *exchange);
bool guard_has_token(const struct site *site, struct evhttp_request *exchange);

void routes_answer(struct evhttp_request *exchange, void *site);

/* Answers the calls that have ended. */
void routes_reply(struct site *site);

/* timing.c: a request's connection may be silent for as long as its call and its reply take. */
void timing_begin(struct evhttp *http);
void timing_be_patient(struct evhttp_request *exchange);

/* Cancels the calls whose clients have hung up. */
void timing_drop_abandoned(struct call_pool *pool);
