/* From JSON arguments to a request that runs on the host's profile. */
#include "call_parts.h"

#include <sys/stat.h>

#include "base/file.h"
#include "request/confine.h"

/* A client may never cancel a query that does not end. */
enum { MOST_OFFSET = 1000000, QUERY_SECONDS = 30, PAGE_WIDTH = 110 };

struct call {
    struct host *host;
    const struct command *command;
    struct request request;
    vec_text flags; /* as a shell would pass them */
    vec_text paths;
    struct page_of_rows page;
};

static char *text_of(const json_t *value)
{
    if (json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value))
        return memory_text(json_string_value(value));
    if (json_is_integer(value))
        return memory_format("%lld", (long long)json_integer_value(value));
    return json_is_real(value) ? memory_format("%.15g", json_real_value(value)) : NULL;
}

/* One value stands for an array of one. */
static bool take_texts(vec_text *texts, const char *key, const json_t *value, struct error *error)
{
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        char *text = text_of(json_is_array(value) ? json_array_get(value, i) : value);
        if (!text)
            return error_usage(error, "%s must be text or a number", key);
        vec_push(texts, text);
    }
    return true;
}

static bool take_count(size_t *count, const char *key, const json_t *value, size_t least,
                       size_t most, struct error *error)
{
    *count = (size_t)json_integer_value(value);
    return (json_is_integer(value) && *count >= least && *count <= most) ||
           error_usage(error, "%s must be a whole number from %zu to %zu", key, least, most);
}

static bool take_parameter(struct call *call, const struct parameter *parameter,
                           const json_t *value, struct error *error)
{
    const char *name = parameter->name;
    if (parameter->type == PARAMETER_FLAG) {
        if (json_is_true(value))
            vec_push(&call->flags, memory_format("--%s", name));
        return json_is_boolean(value) || error_usage(error, "%s must be true or false", name);
    }
    vec_text texts = {0};
    bool is_span = parameter->type == PARAMETER_SPAN;
    bool valid =
        take_texts(&texts, name, value, error) &&
        (!is_span || texts.count == 2 || error_usage(error, "%s must be [start, end]", name));
    for (size_t i = 0; valid && i < texts.count; i++) {
        if (parameter_is_flag(parameter) && !(is_span && i))
            vec_push(&call->flags, memory_format("--%s", name));
        if (parameter_is_flag(parameter))
            vec_push(&call->flags, memory_text(texts.at[i]));
        else
            vec_push(&call->request.arguments,
                     (struct argument){.parameter = parameter, .text = memory_text(texts.at[i])});
    }
    vec_text_free(&texts);
    return valid;
}

static bool take_argument(struct call *call, const char *key, const json_t *value,
                          struct error *error)
{
    bool has_paths = !call->host->fixed;
    const struct parameter *parameter = call_parameter(call->command, has_paths, key);
    if (json_is_null(value))
        return true;
    if (!strcmp(key, "limit"))
        return take_count(&call->page.limit, key, value, 1, CALL_MOST_ROWS, error);
    if (!strcmp(key, "offset"))
        return take_count(&call->page.offset, key, value, 0, MOST_OFFSET, error);
    if (!strcmp(key, "paths") && (has_paths || call->command->takes_other_run))
        return take_texts(&call->paths, key, value, error);
    if (parameter)
        return take_parameter(call, parameter, value, error);
    struct buffer keys = {0};
    json_t *schema = command_schema(call->command, has_paths, false);
    document_each_member (known, property, json_object_get(schema, "properties"))
        buffer_add_item(&keys, ", ", known);
    error_set(error, ERROR_USAGE, "%s has no argument '%s'", call->command->name, key);
    error_set_hint(error, "it has: %s", keys.at);
    json_decref(schema);
    buffer_free(&keys);
    return false;
}

void host_free(struct host *host)
{
    workspace_drop(host->fixed);
    workspace_drop(host->held);
    free(host->held_key);
    host->fixed = host->held = NULL;
    host->held_key = NULL;
}

static void add_state(struct buffer *key, const char *path)
{
    struct stat status = {0};
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        buffer_format(key, "%lld %lld.%ld ", (long long)status.st_size,
                      (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    buffer_format(key, "%s\n", path);
}

static char *key_of(const struct host *host, const struct request *request)
{
    struct buffer key = {0};
    add_state(&key, request_text(request, "session", ""));
    vec_each (path, &request->paths)
        add_state(&key, *path);
    /* A session directory stands for these. */
    for (size_t i = 0; host->held && i < host->held->paths.count; i++)
        add_state(&key, host->held->paths.at[i]);
    return buffer_take(&key);
}

/* Moves the request to the held workspace; or where that has other files, holds the request's. */
static bool hold(struct host *host, struct request *request, struct error *error)
{
    char *key = key_of(host, request);
    bool is_held = host->held_key && !strcmp(key, host->held_key);
    free(key);
    if (is_held) {
        workspace_refresh(host->held);
        workspace_drop_warnings(host->held);
        request_move(request, host->held);
        return confine_session(host->held, host->held->session, error);
    }
    host_free(host);
    request->is_guest = true;
    if (!request_open_session(request, error))
        return false;
    host->held = workspace_hold(request->workspace);
    host->held_key = key_of(host, request);
    return true;
}

static bool check_kind_of_files(const struct request *request, struct error *error)
{
    const struct command *command = request->command;
    if (!request->workspace->is_reports_only || command->is_of_reports || command->takes_reports ||
        command->input == INPUT_SESSION)
        return true;
    return error_usage(error,
                       "%s takes Nsight Systems profiles, and %s is an Nsight Compute report",
                       command->name, request->workspace->paths.at[0]);
}

/* Gives the request its paths and its workspace. */
static bool place_call(struct call *call, struct error *error)
{
    struct request *request = &call->request;
    struct host *host = call->host;
    const struct command *command = call->command;
    const vec_text *paths = &call->paths;
    vec_text_copy(&request->paths, paths);
    if (host->fixed && command->input == INPUT_FOLDER)
        return error_usage(error, "%s is not about a profile", command->name);
    if (host->fixed)
        return check_kind_of_files(request, error);

    request->workspace->root = host->root;
    vec_each (path, paths)
        if (!confine_path(request->workspace, *path, command->input != INPUT_FOLDER, error))
            return false;
    if (!confine_path(request->workspace, request_text(request, "session", "."), 0, error))
        return false;
    bool is_alone = !paths->count || command->takes_other_run || command->input == INPUT_FOLDER ||
                    (file_is_folder(paths->at[0]) && !session_is_folder(paths->at[0]));
    return is_alone || (hold(host, request, error) && check_kind_of_files(request, error));
}

static void add_words(struct buffer *line, const struct call *call, enum parameter_type type)
{
    for (const struct parameter *each = call->command->parameters; each && each->name; each++)
        vec_each (word, &call->request.arguments)
            if (word->parameter == each && each->type == type)
                buffer_add_argument(line, word->text);
}

static void add_fixed_paths(struct buffer *line, const struct call *call)
{
    const struct workspace *fixed = call->host->fixed;
    vec_text paths = fixed->paths;
    /* Without "vs", a second path would be read as the other run. */
    if (call->command->takes_other_run && !call->paths.count)
        paths.count = 1;
    buffer_add_arguments(line, &paths);
    if (call->paths.count)
        buffer_add(line, " vs");
    if (call->command->is_of_reports)
        buffer_add_arguments(line, &fixed->reports);
}

/* The same call for a shell. */
static json_t *command_line(const struct call *call)
{
    const struct workspace *fixed = call->host->fixed;
    struct buffer line = {0};
    buffer_format(&line, "nsyscope %s", call->command->name);
    add_words(&line, call, PARAMETER_WORD);
    if (fixed)
        add_fixed_paths(&line, call);
    buffer_add_arguments(&line, &call->paths);
    add_words(&line, call, PARAMETER_LAST_WORD);
    if (fixed && fixed->session_flag) {
        buffer_add_argument(&line, "--session");
        buffer_add_argument(&line, fixed->session_flag);
    }
    buffer_add_arguments(&line, &call->flags);
    json_t *text = document_text(line.at);
    buffer_free(&line);
    return text;
}

static json_t *run_call(struct call *call, struct error *error)
{
    struct request *request = &call->request;
    struct result result = RESULT_EMPTY;
    result.page_width = call->host->is_for_people ? PAGE_WIDTH : 0;
    result.limit = call->page.offset + call->page.limit + 1;
    request->keeps_nothing = call->host->keeps_nothing;
    request->load.progress = call->host->progress;
    request->load.query_seconds = QUERY_SECONDS;
    request->load.withholds_secrets = true;
    json_t *answer = NULL;
    if (request_parse(request, call->flags.count, call->flags.at, error) &&
        place_call(call, error) && request_run(request, &result, error))
        answer = call_answer(&result, call->page, error);
    if (answer)
        json_object_set_new(answer, "command", command_line(call));
    result_free(&result);
    return answer;
}

json_t *host_call(struct host *host, const struct command *command, json_t *arguments,
                  struct error *error)
{
    struct call call = {host, command,
                        .page = {0, CALL_USUAL_ROWS, host->most_bytes ? host->most_bytes : SIZE_MAX,
                                 host->is_for_people}};
    bool valid = !arguments || json_is_object(arguments) ||
                 error_usage(error, "the arguments must be an object");
    request_init(&call.request, command, host->fixed);
    document_each_member (key, value, arguments)
        valid = valid && take_argument(&call, key, value, error);
    json_t *answer = valid ? run_call(&call, error) : NULL;
    request_free(&call.request);
    vec_text_free(&call.flags);
    vec_text_free(&call.paths);
    return answer;
}
