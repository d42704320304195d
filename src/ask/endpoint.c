/* Reads NSYSCOPE_ASK_*. No other variable, such as a vendor's key, makes anything leave. */
#include "endpoint.h"

#include <arpa/inet.h>
#include <errno.h>
#include <strings.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

enum { USUAL_TIMEOUT_S = 120, MOST_TIMEOUT_S = 3600, MOST_KEY_BYTES = 8192, SHORTEST_SECRET = 8 };

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && *text_skip_spaces(value) ? text_skip_spaces(value) : NULL;
}

static bool is_one_word(const char *text)
{
    return text_is_plain(text, strlen(text), ' ', '\\');
}

static bool is_loopback(const char *host)
{
    char *name = memory_text_part(host, strcspn(host, ":"));
    struct in_addr address;
    bool is = text_starts_with(host, "[::1]") || !strcasecmp(name, "localhost") ||
              (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
    free(name);
    return is;
}

static bool take_protocol(struct endpoint *endpoint, const char *url, struct error *error)
{
    const char *name = setting("NSYSCOPE_ASK_API");
    bool looks_anthropic =
        !strcasecmp(endpoint->host, "api.anthropic.com") || file_has_suffix(url, "/messages");
    if (name ? !strcasecmp(name, anthropic_protocol.name) : looks_anthropic)
        endpoint->protocol = &anthropic_protocol;
    else if (!name || !strcasecmp(name, openai_protocol.name))
        endpoint->protocol = &openai_protocol;
    return endpoint->protocol || error_usage(error, "NSYSCOPE_ASK_API must be openai or anthropic");
}

/* No message repeats the URL, which may hold a secret. */
static bool take_url(struct endpoint *endpoint, const char *url, struct error *error)
{
    if (!url || !is_one_word(url) ||
        !(text_starts_with(url, "http://") || text_starts_with(url, "https://")))
        return error_usage(error, "NSYSCOPE_ASK_URL must be an http:// or https:// address");
    const char *host = strstr(url, "//") + 2;
    endpoint->host = memory_text_part(host, strcspn(host, "/?#"));
    if (!*endpoint->host || strchr(endpoint->host, '@'))
        return error_usage(error, "NSYSCOPE_ASK_URL must have a host, and no user or password");
    endpoint->is_loopback = is_loopback(endpoint->host);

    const char *query = url + strcspn(url, "?#");
    struct buffer whole = {0};
    buffer_add_bytes(&whole, url, (size_t)(query - url));
    while (file_has_suffix(buffer_text(&whole), "/"))
        buffer_cut(&whole, whole.count - 1);
    bool taken = take_protocol(endpoint, buffer_text(&whole), error);
    if (whole.count == (size_t)(host - url) + strlen(endpoint->host))
        buffer_add(&whole, "/v1");
    if (taken && !file_has_suffix(buffer_text(&whole), endpoint->protocol->path))
        buffer_add(&whole, endpoint->protocol->path);
    buffer_add(&whole, query);
    endpoint->url = buffer_take(&whole);
    return taken;
}

static bool take_key(struct endpoint *endpoint, struct error *error)
{
    const char *path = setting("NSYSCOPE_ASK_KEY_FILE");
    const char *key = setting("NSYSCOPE_ASK_KEY");
    struct buffer text = {0};
    if (path && !file_read_text(path, MOST_KEY_BYTES, &text, error)) {
        buffer_free(&text);
        /* Not its path, which may be the key in the wrong variable. */
        return error_failed(error, "cannot read NSYSCOPE_ASK_KEY_FILE: %s", strerror(errno));
    }
    buffer_cut(&text, strcspn(buffer_text(&text), "\n"));
    endpoint->key = path || key ? text_trimmed(path ? buffer_text(&text) : key) : NULL;
    buffer_free(&text);
    return !endpoint->key || (*endpoint->key && is_one_word(endpoint->key)) ||
           error_usage(error, "the key in NSYSCOPE_ASK_KEY%s must be one word of ASCII",
                       path ? "_FILE" : "");
}

bool endpoint_from_environment(struct endpoint *endpoint, struct error *error)
{
    const char *timeout = setting("NSYSCOPE_ASK_TIMEOUT");
    *endpoint =
        (struct endpoint){.model = setting("NSYSCOPE_ASK_MODEL"), .timeout_s = USUAL_TIMEOUT_S};
    if (!endpoint->model)
        return error_usage(error,
                           "NSYSCOPE_ASK_URL is set, so NSYSCOPE_ASK_MODEL must name a model");
    if (timeout && (!number_parse(timeout, &endpoint->timeout_s) || endpoint->timeout_s < 1 ||
                    endpoint->timeout_s > MOST_TIMEOUT_S))
        return error_usage(error, "NSYSCOPE_ASK_TIMEOUT must be from 1 to %d seconds",
                           MOST_TIMEOUT_S);
    return take_url(endpoint, setting("NSYSCOPE_ASK_URL"), error) && take_key(endpoint, error);
}

void endpoint_free(struct endpoint *endpoint)
{
    free(endpoint->url);
    free(endpoint->host);
    free(endpoint->key);
}

/* Local servers take keys such as "none", which are words of any answer. */
void endpoint_hide_key(const struct endpoint *endpoint, struct buffer *text)
{
    if (!endpoint->key || strlen(endpoint->key) < SHORTEST_SECRET)
        return;
    char *whole = buffer_take(text);
    const char *rest = whole;
    for (const char *at = NULL; (at = strstr(rest, endpoint->key));
         rest = at + strlen(endpoint->key)) {
        buffer_add_bytes(text, rest, (size_t)(at - rest));
        buffer_add(text, "[key]");
    }
    buffer_add(text, rest);
    free(whole);
}
