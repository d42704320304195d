/* One event loop, so a client that is slow to send or to read holds up no other. */
#include <arpa/inet.h>
#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

#include "site.h"
#include "web/web.h"

enum {
    MOST_HEADER_BYTES = 16 << 10,
    MOST_BODY_BYTES = 256 << 10,
    MOST_ANSWER_BYTES = 16 << 20,
    MOST_CALLS = 16, /* at once, */
    FRAME_CALLS = 2, /* of which these are kept for the timeline */
    TICK_US = 200000,
};

static bool make_token(struct site *site, struct error *error)
{
    unsigned char bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != (ssize_t)sizeof bytes)
        return error_failed(error, "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(site->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static int open_listener(struct site *site, int *port, struct error *error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)*port)};
    socklen_t size = sizeof address;
    int on = 1;
    if (inet_pton(AF_INET, site->address, &address.sin_addr) != 1) {
        error_set(error, ERROR_USAGE, "--listen: '%s' is not an IPv4 address", site->address);
        return -1;
    }
    if (ntohl(address.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET)
        gethostname(site->machine, sizeof site->machine - 1);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    error_set(error, ERROR_FAILED, "cannot listen on %s:%d: %s", site->address, *port,
              strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static void announce(const struct site *site, int port)
{
    char machine[256] = "HOST";
    gethostname(machine, sizeof machine - 1);
    printf("http://%s:%d/#token=%s\n", *site->machine ? site->machine : site->address, port,
           site->token);
    if (*site->machine)
        puts("others on the network can reach it, and nothing is encrypted");
    else
        printf("from your own computer, first: ssh -N -L %d:%s:%d %s\n", port, site->address, port,
               machine);
    puts("C-c stops the server");
    fflush(stdout);
}

/* Out of descriptors, it rests until the next tick, where it would spin. */
static void rest(struct evconnlistener *listener, void *context)
{
    (void)context;
    evconnlistener_disable(listener);
}

static void take_ends(int descriptor, short what, void *site)
{
    (void)descriptor;
    (void)what;
    routes_reply(site);
}

static bool serve(struct site *site, int listener, int port, const struct progress *progress,
                  struct error *error)
{
    struct host host = {
        .fixed = site->workspace, .most_bytes = MOST_ANSWER_BYTES, .is_for_people = true};
    struct event_base *base = event_base_new();
    struct evhttp *http = base ? evhttp_new(base) : NULL;
    struct event *on_end =
        pool_open(&site->pool, &host, MOST_CALLS, FRAME_CALLS) && http
            ? event_new(base, site->pool.ended, EV_READ | EV_PERSIST, take_ends, site)
            : NULL;
    bool takes_calls = on_end && event_add(on_end, NULL) == 0;
    struct evhttp_bound_socket *bound =
        takes_calls ? evhttp_accept_socket_with_handle(http, listener) : NULL;
    if (bound) {
        evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_POST);
        evhttp_set_max_headers_size(http, MOST_HEADER_BYTES);
        evhttp_set_max_body_size(http, MOST_BODY_BYTES);
        timing_begin(http);
        evhttp_set_gencb(http, routes_answer, site);
        evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(bound), rest);
        announce(site, port);
    } else {
        close(listener);
    }
    while (bound && !progress_cancelled(progress)) {
        event_base_loopexit(base, &(struct timeval){0, TICK_US});
        event_base_dispatch(base);
        evconnlistener_enable(evhttp_bound_socket_get_listener(bound));
        timing_drop_abandoned(&site->pool);
        routes_reply(site);
    }
    pool_stop(&site->pool);
    routes_reply(site);
    if (on_end)
        event_free(on_end);
    pool_close(&site->pool);
    if (http)
        evhttp_free(http);
    if (base)
        event_base_free(base);
    return bound || error_failed(error, "cannot start the server");
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct site site = {.address = request_text(request, "listen", "127.0.0.1")};
    int port = (int)request_integer(request, "port", 0);
    result->is_written = true;
    request_expand_reports(request);
    signal(SIGPIPE, SIG_IGN);
    int listener = make_token(&site, error) ? open_listener(&site, &port, error) : -1;
    if (listener < 0)
        return false;
    if (!request_open(request, error)) {
        close(listener);
        return false;
    }
    /* All calls start with these steps. */
    request_iterations(request, ERROR_IGNORED);
    site.workspace = request->workspace;
    return serve(&site, listener, port, request->load.progress, error);
}

static const struct parameter parameters[] = {
    {"port", PARAMETER_INTEGER, "N", .help = "the port to listen on (default: any free one)",
     .most = UINT16_MAX},
    {"listen", PARAMETER_TEXT, "ADDRESS", .help = "the address to listen on (default: 127.0.0.1)"},
    {0},
};

const struct command serve_command = {
    .name = "serve",
    .summary = "serve the timeline and the commands to a browser",
    .usage =
        "PROFILE... [REPORT...] [flags]\n"
        "The commands lanes, branches, event and page give what it shows; see nsyscope-web(7).",
    .group = GROUP_SHARE,
    .ignores = COMMON_PRINTING,
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_ANY,
    .takes_reports = true,
    .parameters = parameters,
    .run = run,
};
