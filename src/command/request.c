#include "base/parallel.h"
#include "command/command.h"

void request_init(struct request *request, const struct command *command)
{
    *request = (struct request){
        .command = command,
        .load = {.threads = parallel_allowed(), .use_cache = true, .may_run_nsys = true},
    };
}

void request_free(struct request *request)
{
    vec_each (argument, &request->arguments) {
        free(argument->text);
        vec_free(&argument->numbers);
    }
    vec_free(&request->arguments);
    vec_text_free(&request->paths);
    scope_free(&request->scope);
    request_close(request);
}

void request_close(struct request *request)
{
    selection_free(&request->selection);
    trace_free(&request->loaded);
    request->trace = NULL;
}

const struct argument *request_find(const struct request *request, const char *name)
{
    for (size_t i = request->arguments.count; i-- > 0;)
        if (!strcmp(request->arguments.at[i].parameter->name, name))
            return &request->arguments.at[i];
    return NULL;
}

const char *request_text(const struct request *request, const char *name, const char *otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->text : otherwise;
}

int64_t request_integer(const struct request *request, const char *name, int64_t otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->integer : otherwise;
}

bool request_open(struct request *request, struct error *error)
{
    if (!request->trace) {
        if (!request->paths.count)
            return error_usage(error, "%s needs a profile", request->command->name);
        if (!nsys_load_trace(&request->loaded, &request->paths, &request->load, error))
            return false;
        request->trace = &request->loaded;
    }
    return scope_check(&request->scope, request->trace, error);
}

bool request_run(struct request *request, struct result *result, struct error *error)
{
    bool selects = request->command->input == INPUT_PROFILES;
    if (selects && !(request_open(request, error) &&
                     selection_init(&request->selection, request->trace, &request->scope,
                                    request->load.threads, error)))
        return false;
    progress_begin(request->load.progress, NULL, 0);
    if (!request->command->run(request, result, error))
        return false;
    if (selects) {
        vec_each (note, &request->selection.notes)
            result_note(result, "%s", *note);
        trace_add_notes(&result->notes, request->trace);
    }
    return true;
}
