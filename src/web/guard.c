#include <strings.h>

#include "base/text.h"
#include "site.h"

static const char *header_of(struct evhttp_request *exchange, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(exchange), name);
}

/* With any port, since a tunnel may have another at its near end. */
static bool names(const char *host, const char *name)
{
    size_t length = strlen(name);
    if (!length || strncasecmp(host, name, length) != 0)
        return false;
    const char *rest = host + length;
    return !*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

bool guard_knows_host(const struct site *site, struct evhttp_request *exchange)
{
    const char *host = header_of(exchange, "Host");
    const char *origin = header_of(exchange, "Origin");
    const char *const known[] = {"localhost", "127.0.0.1", "[::1]", site->address, site->machine};
    bool is_known = false;
    for (size_t i = 0; host && i < LENGTH(known); i++)
        is_known = is_known || names(host, known[i]);
    return is_known && (!origin || (text_starts_with(origin, "http://") &&
                                    !strcasecmp(origin + strlen("http://"), host)));
}

/* In a time that does not tell how much of it was right. */
bool guard_has_token(const struct site *site, struct evhttp_request *exchange)
{
    static const char scheme[] = "Bearer ";
    const char *given = header_of(exchange, "Authorization");
    unsigned difference = 0;
    if (!given || strncasecmp(given, scheme, strlen(scheme)) != 0 ||
        strlen(given) != strlen(scheme) + strlen(site->token))
        return false;
    for (size_t i = 0; site->token[i]; i++)
        difference |= (unsigned char)(given[strlen(scheme) + i] ^ site->token[i]);
    return !difference;
}
