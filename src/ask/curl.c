/* One POST through the host's curl. The key and the body reach it in files that have no name. */
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/number.h"
#include "base/process.h"
#include "base/text.h"
#include "endpoint.h"

enum { MOST_REPLY_BYTES = 4 << 20, MOST_HEADER_BYTES = 1 << 15, CONNECT_TIMEOUT_S = 20 };
enum { CURL_TIMED_OUT = 28, CURL_TOO_LARGE = 63 };
enum { FILE_CONFIG, FILE_BODY, FILE_HEADERS, FILE_COUNT };

static void add_option(struct buffer *config, const char *name, const char *prefix,
                       const char *value)
{
    buffer_format(config, "%s = \"%s", name, prefix);
    for (; *value; value++)
        buffer_format(config, "%s%c", *value == '"' || *value == '\\' ? "\\" : "", *value);
    buffer_add(config, "\"\n");
}

/* Redirects are not followed, since they would take the profile's data to another host. */
static char *config_of(const struct endpoint *endpoint, const int files[])
{
    struct buffer config = {0};
    buffer_format(&config,
                  "silent\nshow-error\ngloboff\nproto = \"=http,https\"\nmax-time = %lld\n"
                  "connect-timeout = %d\nmax-filesize = %d\ndata-binary = \"@/proc/self/fd/%d\"\n"
                  "dump-header = \"/proc/self/fd/%d\"\n",
                  (long long)endpoint->timeout_s, CONNECT_TIMEOUT_S, MOST_REPLY_BYTES,
                  files[FILE_BODY], files[FILE_HEADERS]);
    add_option(&config, "url", "", endpoint->url);
    add_option(&config, "header", "", "Content-Type: application/json");
    add_option(&config, "header", "", "Expect:");
    if (endpoint->protocol->header)
        add_option(&config, "header", "", endpoint->protocol->header);
    if (endpoint->key)
        add_option(&config, "header", endpoint->protocol->key_header, endpoint->key);
    if (endpoint->is_loopback)
        add_option(&config, "noproxy", "", "*");
    return buffer_take(&config);
}

static bool write_text(int file, const char *text)
{
    return dprintf(file, "%s", text) >= 0;
}

static void take_body(void *context, const char *bytes, size_t count)
{
    struct buffer *body = context;
    if (body->count <= MOST_REPLY_BYTES)
        buffer_add_bytes(body, bytes, count);
}

/* A proxy's headers may come before the server's. */
static void read_headers(int file, struct response *response)
{
    char headers[MOST_HEADER_BYTES] = "";
    int64_t seconds = 0;
    if (pread(file, headers, sizeof headers - 1, 0) <= 0)
        return;
    for (char *rest = headers, *line = NULL; (line = strsep(&rest, "\r\n"));) {
        if (text_starts_with(line, "HTTP/"))
            response->status = (int)strtol(line + strcspn(line, " "), NULL, 10);
        else if (!strncasecmp(line, "retry-after:", strlen("retry-after:")) &&
                 number_parse(line + strlen("retry-after:"), &seconds))
            response->retry_after_s = (int)CLAMP(seconds, 0, INT32_MAX);
    }
}

static bool check_exit(const struct endpoint *endpoint, int code, const struct response *response,
                       struct buffer *output, struct error *error)
{
    if (code == CURL_TOO_LARGE || response->body.count > MOST_REPLY_BYTES)
        return error_failed(error, "the reply of %s is larger than %s", endpoint->host,
                            number_bytes(MOST_REPLY_BYTES).text);
    if (code == CURL_TIMED_OUT) {
        error_set(error, ERROR_FAILED, "%s did not answer in time", endpoint->host);
        return error_hint(error, "NSYSCOPE_ASK_TIMEOUT gives it %lld s for each reply",
                          (long long)endpoint->timeout_s);
    }
    if (!code)
        return true;
    endpoint_hide_key(endpoint, output);
    const char *said = strstr(buffer_text(output), "curl: ");
    said = said ? said : "curl failed";
    error_set(error, ERROR_FAILED, "no whole reply from %s: %.*s", endpoint->host,
              (int)strcspn(said, "\n"), said);
    return error_hint(error, "check NSYSCOPE_ASK_URL, or ask with --no-model");
}

bool curl_post(const struct endpoint *endpoint, const char *body, struct progress *progress,
               struct response *response, struct error *error)
{
    char *curl = process_find("curl");
    *response = (struct response){.retry_after_s = -1};
    if (!curl) {
        error_set(error, ERROR_FAILED, "a model is reached through curl, and none is on PATH");
        return error_hint(error, "install curl, or ask with --no-model");
    }
    int files[FILE_COUNT];
    bool done = true;
    for (size_t i = 0; i < FILE_COUNT; i++)
        done = (files[i] = memfd_create("ask", 0)) >= 0 && done;
    char *config = config_of(endpoint, files);
    char *path = memory_format("/proc/self/fd/%d", files[FILE_CONFIG]);
    if (!done || !write_text(files[FILE_CONFIG], config) || !write_text(files[FILE_BODY], body))
        done = error_failed(error, "cannot prepare the request for curl: %s", strerror(errno));

    struct process_options options = {.take = take_body, .context = &response->body};
    struct buffer output = {0};
    int code = 0;
    done = done &&
           process_run_with((const char *const[]){curl, "-q", "--config", path, NULL}, &options,
                            progress, &output, &code, error) &&
           check_exit(endpoint, code, response, &output, error);
    if (done)
        read_headers(files[FILE_HEADERS], response);
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (files[i] >= 0)
            close(files[i]);
    buffer_free(&output);
    free(path);
    free(config);
    free(curl);
    return done;
}
