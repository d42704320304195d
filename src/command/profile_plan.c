/* What `profile` is to run. */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "profile.h"
#include "session/run.h"

/* A variable that is set now comes first: setting it may be the very change that is being tried. */
static bool take_recorded(struct capture *capture, const json_t *run, struct error *error)
{
    run_get_words(&capture->command, run, "command");
    memory_replace_text(&capture->folder, document_get_text(run, "folder", "."));
    document_each_member (name, value, json_object_get(run, "environment")) {
        if (run_keeps_variable(name) && json_is_string(value) && !getenv(name))
            vec_push(&capture->environment, memory_format("%s=%s", name, json_string_value(value)));
    }
    if (!capture->command.count)
        error_set(error, ERROR_USAGE, "the session has no recorded run");
    else if (run_withholds(&capture->command))
        error_set(error, ERROR_USAGE,
                  "the session withholds arguments of its run that could be secret, and you have "
                  "no record of your own of that run");
    else if (!file_is_folder(capture->folder))
        error_set(error, ERROR_FAILED, "the recorded run's folder, %s, is not here",
                  capture->folder);
    else
        return true;
    return error_hint(error, "give the command: nsyscope profile PROFILE -- COMMAND");
}

static bool take_flags(struct capture *capture, const struct request *request, struct error *error)
{
    if (request_find(request, "nsys"))
        vec_text_free(&capture->options);
    vec_each (argument, &request->arguments)
        if (!strcmp(argument->parameter->name, "nsys") &&
            !text_split(argument->text, &capture->options))
            return error_usage(error, "--nsys: a quote is not closed");
    if (request_find(request, "capture-range"))
        memory_replace_text(&capture->range, request_trimmed(request, "capture-range"));
    if (capture->range && !*capture->range)
        memory_replace_text(&capture->range, NULL);
    return true;
}

bool capture_task_plan(struct capture_task *task, struct error *error)
{
    struct request *request = task->request;
    struct capture *capture = &task->capture;
    const char *folder = request_text(request, "session", NULL);
    bool again = request_find(request, "again") != NULL;
    bool is_after = again || request->paths.count || (folder && file_is_in(folder, "session.json"));
    if (again == (request->program.count > 0))
        return error_usage(
            error,
            again ? "--again repeats the recorded command; leave it out to run another"
                  : "profile needs a command after --, as in: nsyscope profile -- python train.py");
    if (!launcher_find_task(&task->place, error) ||
        (is_after && !tuning_open(&task->rounds, request, task->result, error)))
        return false;
    if (is_after && task->rounds.session->profiles.count > 1 && (again || task->place.count > 1)) {
        error_set(error, ERROR_USAGE, "a job's session cannot record the runs of its tasks");
        return error_hint(error, "capture the job anew with -o AFTER, and then run: nsyscope diff "
                                 "BEFORE AFTER");
    }
    capture->folder = file_full_path(".");
    vec_text_copy(&capture->command, &request->program);
    for (char **variable = environ; *variable; variable++)
        vec_push(&capture->environment, memory_text(*variable));
    json_t *own = run_find_own(tuning_run(&task->rounds));
    const json_t *run = own ? own : tuning_run(&task->rounds);
    /* A run after is traced as the run before was. */
    run_get_words(&capture->options, run, "nsys_options");
    memory_replace_text(&capture->range, document_get_text(run, "capture_range", NULL));
    /* Options can name a program to run, as a command does. */
    bool takes_options = capture->options.count && !request_find(request, "nsys");
    task->needs_agreement = !own && (again || takes_options);
    bool planned = (!again || take_recorded(capture, run, error)) &&
                   take_flags(capture, request, error) &&
                   capture_task_choose_extras(task, run, error);
    json_decref(own);
    if (planned && takes_options && run_withholds(&capture->options)) {
        error_set(error, ERROR_USAGE,
                  "the session withholds options of nsys that could be secret, and you have no "
                  "record of your own of its run");
        return error_hint(error, "give the options: --nsys 'OPTIONS'");
    }
    return planned;
}
