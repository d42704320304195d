/* A model's server, as the environment names it, and the two protocols that one may speak. */
#pragma once

#include "base/document.h"
#include "base/progress.h"

/* What a model said, in either protocol. */
struct reply {
    struct buffer text;
    json_t *message; /* to be sent back as it is */
    json_t *calls;   /* each an `id`, a `name` and `arguments`, which are null if unreadable */
};

struct protocol {
    const char *name;
    const char *path;       /* after the /v1 */
    const char *key_header; /* up to the key */
    const char *header;     /* another; or NULL */
    /* `tools` have a name, a description and a schema, under `schema_key`. */
    const char *schema_key;
    json_t *(*body)(const char *model, const char *instructions, json_t *messages, json_t *tools,
                    bool may_call);
    bool (*read)(json_t *body, struct reply *reply, struct error *error);
    /* Each of `calls` has gained its `result`, as text, and `failed`. */
    void (*add_results)(json_t *messages, const json_t *calls);
};

extern const struct protocol openai_protocol;
extern const struct protocol anthropic_protocol;

struct endpoint {
    const struct protocol *protocol;
    char *url;
    char *host; /* all of the URL that messages show */
    char *key;  /* or NULL */
    const char *model;
    int64_t timeout_s;
    bool is_loopback;
};

/* The caller frees it, also on failure. */
bool endpoint_from_environment(struct endpoint *endpoint, struct error *error);
void endpoint_free(struct endpoint *endpoint);

/* Takes the key out of `text`, in case a server or a profile repeats it. */
void endpoint_hide_key(const struct endpoint *endpoint, struct buffer *text);

/* exchange.c: the server's JSON, after waiting out a brief overload. NULL on failure. */
json_t *exchange(const struct endpoint *endpoint, const json_t *body, struct progress *progress,
                 struct error *error);

/* curl.c: one POST. */
struct response {
    int status;
    int retry_after_s; /* or -1 */
    struct buffer body;
};

bool curl_post(const struct endpoint *endpoint, const char *body, struct progress *progress,
               struct response *response, struct error *error);
