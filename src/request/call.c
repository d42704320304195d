/* From JSON arguments to a request that runs on the host's profile. */
#include "call_parts.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "command/registry.h"
#include "request/confine.h"

/* Nobody can press C-c on a call, and the next one waits for it. */
enum { MOST_OFFSET = 1000000, QUERY_SECONDS = 30, PAGE_WIDTH = 110 };

struct call {
    struct host *host;
    const struct command *command;
    vec_text flags;
    VEC(struct argument) words;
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
            vec_push(&call->words,
                     (struct argument){.parameter = parameter, .text = memory_text(texts.at[i])});
    }
    vec_text_free(&texts);
    return valid;
}

static bool take_argument(struct call *call, const char *key, const json_t *value,
                          struct error *error)
{
    bool has_paths = !call->host->lender;
    const struct parameter *parameter = call_parameter(call->command, has_paths, key);
    if (json_is_null(value))
        return true;
    if (!strcmp(key, "limit"))
        return take_count(&call->page.limit, key, value, 1, CALL_MOST_ROWS, error);
    if (!strcmp(key, "offset"))
        return take_count(&call->page.offset, key, value, 0, MOST_OFFSET, error);
    if (!strcmp(key, "paths") && (has_paths || call->command == &diff_command))
        return take_texts(&call->paths, key, value, error);
    if (parameter)
        return take_parameter(call, parameter, value, error);
    struct buffer keys = {0};
    call_add_keys(&keys, call->command, has_paths);
    error_set(error, ERROR_USAGE, "%s has no argument '%s'", call->command->name, key);
    error_set_hint(error, "it has: %s", keys.at);
    buffer_free(&keys);
    return false;
}

static void copy_texts(vec_text *to, const vec_text *from)
{
    vec_each (text, from)
        vec_push(to, memory_text(*text));
}

void host_free(struct host *host)
{
    request_free(&host->held);
    free(host->held_key);
    host->held = (struct request){0};
    host->held_key = NULL;
    selection_free(&host->drawn);
    scope_free(&host->drawn_scope);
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
    vec_each (path, &host->held.paths) /* which a session directory stands for */
        add_state(&key, *path);
    return buffer_take(&key);
}

static bool hold(struct host *host, const struct request *request, struct error *error)
{
    static const struct command holder = {
        .name = "it", .input = INPUT_PATHS, .takes_reports = true};
    char *key = key_of(host, request);
    bool is_held = host->held_key && !strcmp(key, host->held_key);
    free(key);
    if (is_held) {
        request_refresh(&host->held);
        return confine_session(&host->held, host->held.session, error);
    }
    host_free(host);
    request_init(&host->held, &holder);
    host->held.root = host->root;
    host->held.load.progress = host->progress;
    copy_texts(&host->held.paths, &request->paths);
    if (request_find(request, "session"))
        request_set_session(&host->held, request_text(request, "session", ""));
    if (!request_open_session(&host->held, NULL, error))
        return false;
    host->held_key = key_of(host, request);
    return true;
}

/* Gives the request what `lender` has open, and has that open what the command will need. */
static bool lend(struct request *lender, struct request *request, struct error *error)
{
    const struct command *command = request->command;
    bool is_ncu = text_starts_with(command->name, "ncu ");
    bool needs_trace = command->input == INPUT_PROFILES || command->input == INPUT_PATHS;
    struct error ignored;
    if (lender->is_reports_only && !is_ncu && !command->takes_reports &&
        command->input != INPUT_SESSION)
        return error_usage(error,
                           "%s takes Nsight Systems profiles, and %s is an Nsight Compute report",
                           command->name, lender->paths.at[0]);
    if (needs_trace && !lender->trace && !request_open(lender, error))
        return false;
    request->session = lender->session;
    request->trace = lender->trace;
    request->iterations = needs_trace ? request_iterations(lender, &ignored) : lender->iterations;
    request->is_reports_only = lender->is_reports_only;
    request->launches = lender->launches;
    request->lent_launches = lender->lent_launches;
    vec_text_free(&request->paths);
    copy_texts(&request->paths, &lender->paths);
    copy_texts(&request->reports, &lender->reports);
    /* Those that are attached to a profile may change, so they are read each time. */
    return !(is_ncu && lender->is_reports_only) ||
           (request->launches = request_launches(lender, error));
}

static bool place_call(struct call *call, struct request *request, struct error *error)
{
    struct host *host = call->host;
    const vec_text *paths = &call->paths;
    if (host->lender) {
        if (request->command->input == INPUT_FOLDER)
            return error_usage(error, "%s is not about a profile", request->command->name);
        if (!lend(host->lender, request, error))
            return false;
        if (paths->count)
            vec_push(&request->paths, memory_text("vs"));
        while (!paths->count && request->command == &diff_command && request->paths.count > 1)
            free(request->paths.at[--request->paths.count]);
        copy_texts(&request->paths, paths);
        return true;
    }
    copy_texts(&request->paths, paths);
    vec_each (path, paths)
        if (!confine_path(request, *path, request->command->input != INPUT_FOLDER, error))
            return false;
    if (!confine_path(request, request_text(request, "session", "."), 0, error))
        return false;
    bool is_own = !paths->count || request->command == &diff_command ||
                  request->command->input == INPUT_FOLDER ||
                  (file_is_folder(paths->at[0]) && !session_is_folder(paths->at[0]));
    return is_own || (hold(host, request, error) && lend(&host->held, request, error));
}

static void add_words(struct buffer *line, const struct call *call, enum parameter_type type)
{
    for (const struct parameter *each = call->command->parameters; each && each->name; each++) {
        vec_each (word, &call->words) {
            if (word->parameter == each && each->type == type) {
                buffer_add(line, " ");
                buffer_add_shell_word(line, word->text);
            }
        }
    }
}

static void add_shell_words(struct buffer *line, const vec_text *words)
{
    vec_each (word, words) {
        buffer_add(line, " ");
        buffer_add_shell_word(line, *word);
    }
}

static json_t *command_line(const struct call *call, const struct request *request)
{
    const struct request *lender = call->host->lender;
    struct buffer line = {0};
    buffer_format(&line, "nsyscope %s", call->command->name);
    add_words(&line, call, PARAMETER_WORD);
    add_shell_words(&line, lender ? &request->paths : &call->paths);
    if (lender && text_starts_with(call->command->name, "ncu "))
        add_shell_words(&line, &lender->reports);
    add_words(&line, call, PARAMETER_LAST_WORD);
    if (lender && request_find(lender, "session")) {
        buffer_add(&line, " --session ");
        buffer_add_shell_word(&line, request_text(lender, "session", ""));
    }
    add_shell_words(&line, &call->flags);
    json_t *text = document_text(line.at);
    buffer_free(&line);
    return text;
}

/* A canvas asks for each frame under one filter, and selecting takes a pass over all events. */
static bool run_request(struct host *host, struct request *request, struct result *result,
                        struct error *error)
{
    if (request->command != &lanes_command || !host->lender || request_find(request, "iteration") ||
        request_find(request, "bookmark") || request_find(request, "named-filter") ||
        !request->scope.filter)
        return request_run(request, result, error);
    if (scope_equals(&host->drawn_scope, &request->scope))
        request->selection = host->drawn;
    else
        selection_free(&host->drawn);
    scope_free(&host->drawn_scope);
    bool ran = request_run(request, result, error);
    host->drawn = request->selection;
    request->selection = (struct selection){0};
    if (ran)
        scope_copy(&host->drawn_scope, &request->scope);
    return ran;
}

static json_t *run_call(struct call *call, struct error *error)
{
    struct host *host = call->host;
    struct request request;
    struct result result;
    request_init(&request, call->command);
    result_init(&result);
    request.root = host->root;
    request.keeps_nothing = host->keeps_nothing;
    result.page_width = host->is_for_people ? PAGE_WIDTH : 0;
    request.load = host->lender ? host->lender->load : request.load;
    request.load.progress = host->progress;
    request.load.query_seconds = QUERY_SECONDS;
    request.load.withholds_secrets = true;
    result.limit = call->page.offset + call->page.limit + 1;
    vec_each (word, &call->words)
        vec_push(&request.arguments,
                 (struct argument){.parameter = word->parameter, .text = memory_text(word->text)});
    bool ready = request_parse(&request, call->flags.count, call->flags.at, error) &&
                 place_call(call, &request, error);
    json_t *line = command_line(call, &request);
    json_t *answer = ready && run_request(host, &request, &result, error)
                         ? call_answer(&result, call->page, error)
                         : NULL;
    json_object_set_new(answer, "command", line);
    struct request *keeper = host->lender ? host->lender : &host->held;
    if (request_find(&request, "keep-marker") && !request.keeps_nothing && request.trace &&
        request.trace == keeper->trace)
        request_find_iterations(keeper, session_step_rule(request.session), &(struct error){0});
    result_free(&result);
    request_free(&request);
    return answer;
}

json_t *host_call(struct host *host, const struct command *command, json_t *arguments,
                  struct error *error)
{
    struct call call = {host, command,
                        .page = {0, CALL_USUAL_ROWS, host->most_bytes ? host->most_bytes : SIZE_MAX,
                                 host->is_for_people}};
    const char *key = NULL;
    json_t *value = NULL;
    bool valid = !arguments || json_is_object(arguments) ||
                 error_usage(error, "the arguments must be an object");
    json_object_foreach (arguments, key, value) {
        valid = valid && take_argument(&call, key, value, error);
    }
    json_t *answer = valid ? run_call(&call, error) : NULL;
    vec_each (word, &call.words)
        free(word->text);
    vec_free(&call.words);
    vec_text_free(&call.flags);
    vec_text_free(&call.paths);
    return answer;
}
