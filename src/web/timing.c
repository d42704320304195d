/* How long a connection may be silent, and whether its client still waits. */
#include <event2/bufferevent.h>
#include <poll.h>

#include "site.h"

static const struct timeval quiet = {10, 0};
static const struct timeval stalled_download = {120, 0};

static struct bufferevent *channel_of(struct evhttp_request *exchange)
{
    struct evhttp_connection *connection = evhttp_request_get_connection(exchange);
    return connection ? evhttp_connection_get_bufferevent(connection) : NULL;
}

void timing_begin(struct evhttp *http)
{
    evhttp_set_timeout_tv(http, &quiet);
}

static void end_patience(struct evhttp_request *exchange, void *context)
{
    (void)context;
    if (channel_of(exchange))
        bufferevent_set_timeouts(channel_of(exchange), &quiet, &quiet);
}

/* libevent goes on reading meanwhile, and would take the client's silence for a time-out. */
void timing_be_patient(struct evhttp_request *exchange)
{
    bufferevent_set_timeouts(channel_of(exchange), NULL, &stalled_download);
    evhttp_request_set_on_complete_cb(exchange, end_patience, NULL);
}

void timing_drop_abandoned(struct call_pool *pool)
{
    vec_each (call, &pool->calls) {
        struct bufferevent *channel = channel_of((*call)->client);
        if (!channel || poll(&(struct pollfd){bufferevent_getfd(channel), POLLRDHUP, 0}, 1, 0) > 0)
            (*call)->progress.cancelled = true;
    }
}
