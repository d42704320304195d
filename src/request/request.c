/* A request's life: its arguments, running it, and freeing it. */
#include "base/machine.h"
#include "request/command.h"

void request_init(struct request *request, const struct command *command)
{
    *request = (struct request){
        .command = command,
        .load = {.threads = machine_threads(), .use_cache = true, .may_run_nsys = true},
    };
}

void request_borrow(struct request *request, const struct command *command,
                    const struct request *lender)
{
    *request = (struct request){
        .command = command,
        .load = lender->load,
        .root = lender->root,
        .session = lender->session,
        .trace = lender->trace,
        .iterations = lender->iterations,
        .launches = lender->launches,
        .lent_launches = lender->lent_launches,
        .is_reports_only = lender->is_reports_only,
    };
    request->load.progress = NULL;
}

void request_free(struct request *request)
{
    vec_each (argument, &request->arguments) {
        free(argument->text);
        vec_free(&argument->numbers);
    }
    vec_free(&request->arguments);
    vec_text_free(&request->program);
    vec_text_free(&request->paths);
    scope_free(&request->scope);
    request_close(request);
}

void request_close(struct request *request)
{
    cache_writer_finish(&request->cache_writer, false);
    selection_free(&request->selection);
    iterations_free(&request->own_iterations);
    counted_drop(request->shared_iterations);
    request->shared_iterations = NULL;
    trace_free(&request->own_trace);
    launch_set_free(&request->own_launches);
    vec_text_free(&request->reports);
    request->launches = NULL;
    session_close(&request->own_session);
    request->session = NULL;
    request->trace = NULL;
    request->iterations = NULL;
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
             (struct argument){.parameter = session_parameters, .text = memory_text(folder)});
}

bool request_run(struct request *request, struct result *result, struct error *error)
{
    const struct command *command = request->command;
    bool selects = command->input == INPUT_PROFILES;
    if (command->input == INPUT_SESSION && !request_open_session(request, NULL, error))
        return false;
    if (selects && !(request_open(request, error) &&
                     (request->selection.subsets.count || request_select(request, error))))
        return false;
    if (progress_cancelled(request->load.progress))
        return error_cancelled(error);
    progress_begin(request->load.progress, NULL, 0);
    if (!command->run(request, result, error))
        return false;
    if (selects || command->input == INPUT_SESSION)
        vec_each (warning, &request->session->warnings)
            result_warn(result, *warning);
    for (size_t i = 0; selects && i < request->trace->warnings.count; i++)
        result_warn(result, request->trace->warnings.at[i]);
    vec_each (note, &request->selection.notes)
        if (selects)
            result_note(result, "%s", *note);
    if (selects && command->effect == EFFECT_READS && !result->page.count)
        trace_add_notes(&result->notes, request->trace, command->reads_work_only);
    return true;
}
