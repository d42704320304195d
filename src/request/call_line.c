/* From a command as a shell or a hint has it, and from a scope, to the arguments of a call. */
#include "base/file.h"
#include "base/text.h"
#include "call_parts.h"

static json_t *value_of_argument(const struct argument *argument)
{
    if (argument->parameter->type == PARAMETER_FLAG)
        return json_true();
    if (argument->parameter->type == PARAMETER_SPAN)
        return json_pack("[oo]", json_sprintf("%lldns", (long long)argument->span.start_ns),
                         json_sprintf("%lldns", (long long)argument->span.end_ns));
    return document_text(argument->text);
}

static json_t *arguments_of(const struct request *request)
{
    json_t *arguments = json_object();
    vec_each (argument, &request->arguments) {
        const struct parameter *parameter = argument->parameter;
        if (!call_parameter(request->command, false, parameter->name))
            continue;
        if (parameter->repeats && !json_object_get(arguments, parameter->name))
            json_object_set_new(arguments, parameter->name, json_array());
        if (parameter->repeats)
            json_array_append_new(json_object_get(arguments, parameter->name),
                                  value_of_argument(argument));
        else
            json_object_set_new(arguments, parameter->name, value_of_argument(argument));
    }
    return arguments;
}

json_t *call_arguments_of_scope(const struct scope *scope)
{
    static const struct command scoped = {.name = "scope", .input = INPUT_PROFILES};
    struct buffer flags = {0};
    vec_text words = {0};
    struct request request;
    scope_add_flags(&flags, scope, true);
    text_split(buffer_text(&flags), &words);
    request_init(&request, &scoped, NULL);
    request_parse(&request, words.count, words.at, ERROR_IGNORED);
    json_t *arguments = arguments_of(&request);
    request_free(&request);
    vec_text_free(&words);
    buffer_free(&flags);
    return arguments;
}

static bool is_open_file(const struct workspace *workspace, const char *path)
{
    bool is_open = file_is_folder(path);
    vec_each (own, &workspace->paths)
        is_open = is_open || !strcmp(file_name(*own), file_name(path));
    vec_each (own, &workspace->reports)
        is_open = is_open || !strcmp(file_name(*own), file_name(path));
    return is_open || !strcmp(path, "vs");
}

static json_t *call_of_words(struct workspace *workspace, size_t count, char *const words[],
                             struct error *error)
{
    size_t used = 0;
    const struct command *command = count ? registry_find(count, words, &used) : NULL;
    struct request request;
    json_t *call = NULL;
    if (!command || !command_is_callable(command)) {
        error_set(error, ERROR_USAGE,
                  command ? "'%s' needs a shell, or a second word" : "there is no command '%s'",
                  command ? command->name
                  : count ? words[0]
                          : "");
        return NULL;
    }
    request_init(&request, command, workspace);
    if (request_parse(&request, count - used, words + used, error)) {
        json_t *arguments = arguments_of(&request);
        json_t *others = json_array();
        vec_each (path, &request.paths)
            if (!is_open_file(workspace, *path))
                json_array_append_new(others, document_text(*path));
        if (json_array_size(others))
            json_object_set(arguments, "paths", others);
        json_decref(others);
        call = json_pack("{ssso}", "name", command_call_name(command).text, "arguments", arguments);
    }
    request_free(&request);
    return call;
}

json_t *call_of_line(struct workspace *workspace, const char *line, struct error *error)
{
    vec_text words = {0};
    json_t *call = NULL;
    if (text_split(line, &words) || error_usage(error, "a quote is not closed")) {
        size_t first = words.count && !strcmp(words.at[0], "nsyscope");
        call = call_of_words(workspace, words.count - first, words.count ? words.at + first : NULL,
                             error);
    }
    vec_text_free(&words);
    return call;
}
