/* A request's life: its arguments, running it, and freeing it. */
#include "request/request.h"

void request_init(struct request *request, const struct command *command,
                  struct workspace *workspace)
{
    *request = (struct request){.command = command};
    request_move(request, workspace);
    request->load = request->workspace->load;
}

static void leave_workspace(struct request *request)
{
    counted_drop(request->selected);
    request->selected = NULL;
    request->selection = (struct selection){0};
    request_set_steps(request, NULL);
    workspace_drop(request->workspace);
    request->workspace = NULL;
}

void request_move(struct request *request, struct workspace *workspace)
{
    request->is_guest = workspace != NULL;
    workspace = workspace ? workspace_hold(workspace) : workspace_new();
    leave_workspace(request);
    request->workspace = workspace;
    request->session = workspace->session;
    request->trace = workspace->trace;
    request_set_steps(request, workspace->steps);
}

void request_free(struct request *request)
{
    vec_each (argument, &request->arguments) {
        free(argument->text);
        free(argument->trimmed);
        vec_free(&argument->numbers);
    }
    vec_free(&request->arguments);
    vec_text_free(&request->program);
    vec_text_free(&request->paths);
    scope_free(&request->scope);
    leave_workspace(request);
}

void request_set_steps(struct request *request, struct counted *steps)
{
    struct counted *before = request->steps;
    request->steps = counted_hold(steps);
    request->iterations = steps ? steps->value : NULL;
    counted_drop(before);
}

const struct parameter *request_flag_needing(const struct request *request, enum need need)
{
    vec_each (argument, &request->arguments)
        if (argument->parameter->need >= need)
            return argument->parameter;
    return NULL;
}

bool request_has_profile(const struct request *request)
{
    return request->session || request->paths.count || request_find(request, "session");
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

const char *request_trimmed(const struct request *request, const char *name)
{
    const struct argument *argument = request_find(request, name);
    return argument && argument->trimmed ? argument->trimmed : "";
}

int64_t request_integer(const struct request *request, const char *name, int64_t otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->integer : otherwise;
}

unsigned request_choices(const struct request *request, const char *name)
{
    unsigned bits = 0;
    vec_each (argument, &request->arguments)
        if (!strcmp(argument->parameter->name, name))
            bits |= (unsigned)argument->integer;
    return bits;
}

double request_real(const struct request *request, const char *name, double otherwise)
{
    const struct argument *argument = request_find(request, name);
    return argument ? argument->real : otherwise;
}

void request_set_session(struct request *request, const char *folder)
{
    vec_push(&request->arguments,
             (struct argument){.parameter = session_flags.parameters, .text = memory_text(folder)});
}

bool request_run(struct request *request, struct result *result, struct error *error)
{
    const struct command *command = request->command;
    bool selects = command->input == INPUT_PROFILES;
    if (command->input == INPUT_SESSION && !request_open_session(request, error))
        return false;
    if (selects && !(request_open(request, error) && request_select(request, error)))
        return false;
    if (progress_cancelled(request->load.progress))
        return error_cancelled(error);
    progress_begin(request->load.progress, NULL, 0);
    if (!command->run(request, result, error))
        return false;
    if (selects || command->input == INPUT_SESSION)
        result_warn_each(result, &request->session->warnings);
    if (!selects)
        return true;
    result_warn_each(result, &request->trace->warnings);
    vec_text_copy(&result->notes, &request->selection.notes);
    if (command->effect == EFFECT_READS && !result->page.count)
        trace_add_notes(&result->notes, request->trace, command->reads_work_only);
    return true;
}
