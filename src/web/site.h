/* What is served, and to whom. */
#pragma once

#include <event2/http.h>

#include "calls.h"

enum { TOKEN_BYTES = 16 };

struct site {
    struct host host; /* for the calls that the event loop answers itself */
    struct calls calls;
    char token[2 * TOKEN_BYTES + 1];
    const char *address; /* that it listens on */
    char machine[256];   /* its name, where the address is not loopback; else empty */
};

/* Whether Host and Origin are this server's, as they are not for another site's page. */
bool guard_knows_host(const struct site *site, struct evhttp_request *exchange);
bool guard_has_token(const struct site *site, struct evhttp_request *exchange);

void routes_answer(struct evhttp_request *exchange, void *site);
void routes_reply(struct queued_call *call);
