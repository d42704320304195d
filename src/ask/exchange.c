/* A request and its retries, and what each HTTP status means. Both protocols share these. */
#include <poll.h>

#include "endpoint.h"

enum { MOST_RETRIES = 2, LONGEST_WAIT_S = 20, CANCEL_CHECK_MS = 50 };

static const struct meaning {
    int first;
    int last;
    const char *what;
    const char *hint;
    bool may_pass;
} meanings[] = {
    {300, 399, "redirects, which is not followed", "set NSYSCOPE_ASK_URL to the final address",
     false},
    {401, 401, "does not accept the key", "check NSYSCOPE_ASK_KEY or NSYSCOPE_ASK_KEY_FILE", false},
    {402, 402, "says that the account has no credit", "check its plan and billing", false},
    {403, 403, "does not permit the request", "check what the key may use, and from where", false},
    {404, 404, "has no such path or model", "check NSYSCOPE_ASK_URL and NSYSCOPE_ASK_MODEL", false},
    {408, 408, "timed out", "try again", true},
    {413, 413, "finds the request too large", "ask again with --new", false},
    {429, 429, "limits the rate of requests", "try again later", true},
    {503, 503, "is overloaded or not ready", "try again later", true},
    {529, 529, "is overloaded", "try again later", true},
    {500, 599, "failed", "try again later", true},
    {0, 999, "rejects the request",
     "the model must be able to call tools; --new shortens a long conversation", false},
};

/* Servers put their words under one of these keys, and some put objects or lists between. */
static const char *complaint_in(const json_t *body)
{
    enum { DEEPEST = 6 };
    static const char *const keys[] = {"error", "detail", "message", "msg"};
    for (int depth = 0; body && !json_is_string(body) && depth < DEEPEST; depth++) {
        const json_t *inner = json_array_get(body, 0);
        for (size_t i = 0; (!inner || json_is_null(inner)) && i < LENGTH(keys); i++)
            inner = json_object_get(body, keys[i]);
        body = inner;
    }
    return json_is_string(body) ? json_string_value(body) : "";
}

/* OpenAI gives an empty account the status of a rate limit, and Google gives a bad key a 400. */
static const struct meaning *meaning_of(int status, const json_t *body)
{
    const char *code = document_get_text(json_object_get(body, "error"), "code", "");
    const struct meaning *meaning = meanings;
    if (!strcmp(code, "insufficient_quota"))
        status = 402;
    else if ((status == 400 || status == 403) && strcasestr(complaint_in(body), "API key"))
        status = 401;
    while (meaning < meanings + LENGTH(meanings) - 1 &&
           (status < meaning->first || status > meaning->last))
        meaning++;
    return meaning;
}

static void explain(const struct endpoint *endpoint, const struct response *response,
                    const json_t *body, struct error *error)
{
    const struct meaning *meaning = meaning_of(response->status, body);
    const char *said = complaint_in(body);
    error_set(error, ERROR_FAILED, "%s %s (HTTP %d)%s%.400s", endpoint->host, meaning->what,
              response->status, *said ? ": " : "", said);
    if (meaning->may_pass && response->retry_after_s > 0)
        error_set_hint(error, "it says to try again in %d s", response->retry_after_s);
    else
        error_set_hint(error, "%s", meaning->hint);
}

static bool wait_for(int seconds, struct progress *progress, struct error *error)
{
    progress_begin(progress, "waiting to ask again", 0);
    for (int ms = 0; ms < seconds * 1000 && !progress_cancelled(progress); ms += CANCEL_CHECK_MS)
        poll(NULL, 0, CANCEL_CHECK_MS);
    return !progress_cancelled(progress) || error_cancelled(error);
}

/* Sets `*wait_s` where another try may do better. */
static json_t *try_once(const struct endpoint *endpoint, const char *request,
                        struct progress *progress, int *wait_s, struct error *error)
{
    struct response response;
    progress_begin(progress, "asking the model", 0);
    if (!curl_post(endpoint, request, progress, &response, error)) {
        buffer_free(&response.body);
        return NULL;
    }
    endpoint_hide_key(endpoint, &response.body);
    json_t *body = json_loads(buffer_text(&response.body), 0, NULL);
    const json_t *problem = json_object_get(body, "error");
    buffer_free(&response.body);
    if (response.status != 200 || (problem && !json_is_null(problem))) {
        explain(endpoint, &response, body, error);
        if (meaning_of(response.status, body)->may_pass)
            *wait_s = response.retry_after_s < 0 ? 2 : response.retry_after_s;
    } else if (json_is_object(body)) {
        return body;
    } else {
        error_set(error, ERROR_FAILED, "the reply of %s is malformed: it is no JSON object",
                  endpoint->host);
        error_set_hint(error, "check that NSYSCOPE_ASK_URL is the address of the API");
    }
    json_decref(body);
    return NULL;
}

json_t *exchange(const struct endpoint *endpoint, const json_t *body, struct progress *progress,
                 struct error *error)
{
    struct buffer request = {0};
    json_t *reply = NULL;
    document_add(&request, json_deep_copy(body), JSON_COMPACT);
    for (int retries = 0;; retries++) {
        int wait_s = -1;
        reply = try_once(endpoint, buffer_text(&request), progress, &wait_s, error);
        if (wait_s < 0 || wait_s > LONGEST_WAIT_S || retries == MOST_RETRIES ||
            !wait_for(wait_s, progress, error))
            break;
    }
    buffer_free(&request);
    return reply;
}
