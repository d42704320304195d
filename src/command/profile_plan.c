/* What `profile` is to run, and where its export goes. */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "profile.h"
#include "session/run.h"

static void add_words(vec_text *words, const json_t *array)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));
        vec_push(words, memory_text(word ? word : ""));
    }
}

static bool has_secret(const vec_text *words)
{
    vec_each (word, words)
        if (strstr(*word, RUN_SECRET))
            return true;
    return false;
}

/* A variable that is set now comes first: setting it may be the very change that is being tried. */
static bool take_recorded(struct capture *capture, const json_t *run, struct error *error)
{
    const char *name = NULL;
    json_t *value = NULL;
    add_words(&capture->command, json_object_get(run, "command"));
    memory_replace_text(&capture->folder, document_get_text(run, "folder", "."));
    json_object_foreach (json_object_get(run, "environment"), name, value) {
        if (run_keeps_variable(name) && json_is_string(value) && !getenv(name))
            vec_push(&capture->environment, memory_format("%s=%s", name, json_string_value(value)));
    }
    if (!capture->command.count)
        error_set(error, ERROR_USAGE, "the session has no recorded run");
    else if (has_secret(&capture->command) || has_secret(&capture->options))
        error_set(error, ERROR_USAGE,
                  "the recorded run had a secret in its arguments, which was not kept");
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
    if (request_find(request, "capture-range")) {
        free(capture->range);
        capture->range = text_trimmed(request_text(request, "capture-range", ""));
    }
    if (capture->range && !*capture->range)
        memory_replace_text(&capture->range, NULL);
    return true;
}

static bool plan_run(struct profiling *profiling, struct error *error)
{
    struct request *request = profiling->request;
    struct capture *capture = &profiling->capture;
    const char *folder = request_text(request, "session", NULL);
    char *manifest = memory_format("%s/session.json", folder ? folder : ".");
    bool again = request_find(request, "again") != NULL;
    bool is_after = again || request->paths.count || (folder && access(manifest, F_OK) == 0);
    free(manifest);
    if (again == (request->program.count > 0))
        return error_usage(
            error,
            again ? "--again repeats the recorded command; leave it out to run another"
                  : "profile needs a command after --, as in: nsyscope profile -- python train.py");
    if (is_after && !loop_open(&profiling->rounds, request, profiling->result, error))
        return false;
    capture->folder = file_full_path(".");
    vec_each (word, &request->program)
        vec_push(&capture->command, memory_text(*word));
    for (char **variable = environ; *variable; variable++)
        vec_push(&capture->environment, memory_text(*variable));
    /* A run after is traced as the run before was. */
    const json_t *run = loop_run(&profiling->rounds);
    add_words(&capture->options, json_object_get(run, "nsys_options"));
    memory_replace_text(&capture->range, document_get_text(run, "capture_range", NULL));
    return (!again || take_recorded(capture, run, error)) && take_flags(capture, request, error);
}

static bool is_taken(const char *stem)
{
    static const char *const suffixes[] = {".sqlite", ".nsys-rep", ".profile.log",
                                           ".sqlite.nsyscope"};
    bool taken = false;
    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        char *path = memory_format("%s%s", stem, suffixes[i]);
        taken = taken || access(path, F_OK) == 0;
        free(path);
    }
    return taken;
}

static char *without_suffix(const char *path)
{
    bool has = file_has_suffix(path, ".sqlite") || file_has_suffix(path, ".nsys-rep");
    return memory_text_part(path, has ? (size_t)(strrchr(path, '.') - path) : strlen(path));
}

/* run1, run2, ... here; or for a run after, NAME-after1, ... beside the run before. */
static char *free_stem(const struct session *session)
{
    const char *before = session ? session->profiles.at[0].path : "run";
    char *folder = file_folder(before);
    char *base = without_suffix(file_is_writable(folder) ? before : file_name(before));
    char *stem = NULL;
    for (int number = 1; !stem || is_taken(stem); number++) {
        free(stem);
        stem = memory_format("%s%s%d", base, session ? "-after" : "", number);
    }
    free(base);
    free(folder);
    return stem;
}

static bool plan_output(struct profiling *profiling, struct error *error)
{
    const char *chosen = request_text(profiling->request, "output", NULL);
    char *stem = chosen ? without_suffix(chosen) : free_stem(profiling->rounds.session);
    profiling->path = memory_format("%s.sqlite", stem);
    profiling->capture.export = file_full_path(profiling->path);
    char *folder = file_folder(profiling->capture.export);
    bool valid = (*file_name(stem) && !file_is_folder(stem)) ||
                 error_usage(error, "--output: '%s' is not a file's name", stem);
    valid =
        valid && (file_is_folder(folder) || error_failed(error, "there is no folder %s", folder));
    free(folder);
    free(stem);
    return valid;
}

bool profiling_plan(struct profiling *profiling, struct error *error)
{
    return plan_run(profiling, error) && plan_output(profiling, error);
}
