/* The page's files for anyone, as they hold no data; and the commands for the token's holder. */
#include <event2/buffer.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/date.h"
#include "base/file.h"
#include "base/text.h"
#include "page/page.h"
#include "site.h"

enum { UNAUTHORIZED = 401, FORBIDDEN = 403, UNPROCESSABLE = 422 };

static void send_text(struct evhttp_request *exchange, int status, const char *type,
                      const char *text)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
         "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cache-Control", "no-store"}};
    for (size_t i = 0; i < LENGTH(headers); i++)
        evhttp_add_header(evhttp_request_get_output_headers(exchange), headers[i][0],
                          headers[i][1]);
    evbuffer_add(evhttp_request_get_output_buffer(exchange), text, strlen(text));
    evhttp_send_reply(exchange, status, NULL, NULL);
}

/* Takes over `body`. */
static void send_json(struct evhttp_request *exchange, int status, json_t *body)
{
    struct buffer text = {0};
    document_add(&text, body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    send_text(exchange, status, "application/json", buffer_text(&text));
    buffer_free(&text);
}

static void refuse(struct evhttp_request *exchange, int status, const char *message,
                   const char *hint)
{
    send_json(exchange, status,
              json_pack("{soso}", "error", document_text(message), "hint", document_text(hint)));
}

static void send_file(struct evhttp_request *exchange, const char *name)
{
    char *text = page_file(*name ? name : "index.html");
    if (!text)
        refuse(exchange, HTTP_NOTFOUND, "there is no such page", "");
    else
        send_text(exchange, HTTP_OK,
                  file_has_suffix(name, ".js")    ? "text/javascript; charset=utf-8"
                  : file_has_suffix(name, ".css") ? "text/css; charset=utf-8"
                                                  : "text/html; charset=utf-8",
                  text);
    free(text);
}

static json_t *list_commands(void)
{
    json_t *commands = json_array();
    for (const struct command *const *each = registry; *each; each++)
        if (command_is_callable(*each) && (*each)->input != INPUT_FOLDER)
            json_array_append_new(
                commands, json_pack("{sssssbso}", "name", command_call_name(*each).text, "summary",
                                    (*each)->summary, "writes", (*each)->effect != EFFECT_READS,
                                    "schema", command_schema(*each, false, false)));
    return json_pack("{so}", "commands", commands);
}

/* Files are replaced and never changed, so each change shows in an inode number or a time. */
/* NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it */
static void add_states(struct buffer *out, const char *folder, int depth)
{
    vec_text paths = {0};
    file_list_paths(folder, &paths, ERROR_IGNORED);
    vec_each (path, &paths) {
        struct stat status = {0};
        bool is_there = strcmp(file_name(*path), "view.json") != 0 && stat(*path, &status) == 0;
        if (is_there && S_ISDIR(status.st_mode) && depth)
            add_states(out, *path, depth - 1);
        else if (is_there)
            buffer_format(out, "%s %llu %lld.%ld\n", *path, (unsigned long long)status.st_ino,
                          (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    vec_text_free(&paths);
}

/* By the number that a client has given its call in the header Call-Id. */
static json_t *stages_of(const struct call_pool *pool)
{
    json_t *stages = json_object();
    vec_each (call, &pool->calls) {
        const char *id =
            evhttp_find_header(evhttp_request_get_input_headers((*call)->client), "Call-Id");
        if (id)
            json_object_set_new(
                stages, id,
                json_sprintf("%s, for %lld s", pooled_call_stage(*call).text,
                             (long long)(date_steady_ms() - (*call)->added_ms) / 1000));
    }
    return stages;
}

static json_t *stamp_of(const struct site *site)
{
    const struct workspace *workspace = site->workspace;
    struct buffer states = {0};
    struct buffer title = {0};
    if (workspace->session->folder)
        add_states(&states, workspace->session->folder, 1);
    page_add_title(&title, &workspace->paths, workspace->trace);
    json_t *stamp = json_pack(
        "{sososbsoso}", "stamp",
        json_sprintf("%016llx",
                     (unsigned long long)XXH3_64bits(buffer_text(&states), states.count)),
        "title", document_text(title.at), "has_timeline", !workspace->is_reports_only, "marker",
        document_text(workspace->session->marker), "calls", stages_of(&site->pool));
    buffer_free(&states);
    buffer_free(&title);
    return stamp;
}

/* Takes over the answer, which is NULL after a failure. */
static void send_answer(struct evhttp_request *exchange, json_t *answer, const struct error *error)
{
    if (answer)
        send_json(exchange, HTTP_OK, answer);
    else
        refuse(exchange, error->kind == ERROR_USAGE ? HTTP_BADREQUEST : UNPROCESSABLE,
               error->message, error->hint);
}

void routes_reply(struct site *site)
{
    for (struct pooled_call *call = NULL; (call = pool_take_ended(&site->pool));) {
        send_answer(call->client, json_incref(call->answer), &call->error);
        pooled_call_free(call);
    }
}

/* Without a command, the body has a line to be read as one. */
static void take_post(struct site *site, struct evhttp_request *exchange,
                      const struct command *command)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(exchange);
    size_t size = evbuffer_get_length(body);
    json_error_t problem;
    struct error error;
    json_t *arguments = size
                            ? json_loadb((const char *)evbuffer_pullup(body, -1), size, 0, &problem)
                            : json_object();
    if (!arguments) {
        refuse(exchange, HTTP_BADREQUEST, "the body is not a JSON object", problem.text);
    } else if (command) {
        timing_be_patient(exchange);
        pool_add(&site->pool, command, arguments, exchange);
    } else {
        send_answer(exchange,
                    call_of_line(site->workspace, document_get_text(arguments, "line", ""), &error),
                    &error);
        json_decref(arguments);
    }
}

static void answer_call(struct site *site, struct evhttp_request *exchange, const char *name)
{
    const struct command *command = command_called(name);
    if (!strcmp(name, "stamp")) {
        workspace_refresh(site->workspace);
        send_json(exchange, HTTP_OK, stamp_of(site));
    } else if (!strcmp(name, "commands")) {
        send_json(exchange, HTTP_OK, list_commands());
    } else if (!command && strcmp(name, "line") != 0) {
        refuse(exchange, HTTP_NOTFOUND, "there is no such command", "/api/commands lists them");
    } else if (evhttp_request_get_command(exchange) != EVHTTP_REQ_POST) {
        refuse(exchange, HTTP_BADMETHOD, "a command needs POST", "");
    } else {
        take_post(site, exchange, command);
    }
}

void routes_answer(struct evhttp_request *exchange, void *site)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(exchange));
    if (!guard_knows_host(site, exchange))
        refuse(exchange, FORBIDDEN, "the Host or the Origin is not this server's", "");
    else if (!path || !text_starts_with(path, "/api/"))
        send_file(exchange, path && *path ? path + 1 : "");
    else if (!guard_has_token(site, exchange))
        refuse(exchange, UNAUTHORIZED, "the token is missing or wrong",
               "open the address that nsyscope serve printed");
    else
        answer_call(site, exchange, path + strlen("/api/"));
}
