/* A capture in its session: recording the run, and knowing a recorded one again. */
#include <sys/stat.h>

#include "base/file.h"
#include "command/registry.h"
#include "profile.h"
#include "session/run.h"

static json_t *describe_run(const struct profiling *profiling)
{
    const struct capture *capture = &profiling->capture;
    json_t *run = session_signature();
    run_set_words(run, "command", &capture->command);
    json_object_set_new(run, "folder", document_text(capture->folder));
    json_object_set_new(run, "nsys_version", document_text(profiling->version));
    run_set_words(run, "nsys_options", &capture->options);
    json_object_set_new(run, "capture_range", document_text(capture->range));
    json_object_set_new(run, "environment", run_store_environment(&capture->environment));
    json_object_set_new(run, "exit_status", json_integer(profiling->outcome.status));
    json_object_set_new(run, "interrupted", json_boolean(profiling->outcome.was_stopped));
    return run;
}

bool profiling_open_capture(struct profiling *profiling, struct error *error)
{
    const char *folder = request_text(profiling->request, "session", NULL);
    vec_push(&profiling->made.paths, memory_text(profiling->path));
    if (folder && !profiling->rounds.session)
        request_set_session(&profiling->made, folder);
    return request_open_session(&profiling->made, NULL, error);
}

static bool is_newer(const struct capture *capture, const char *word, const struct stat *export)
{
    char *path = *word == '/' ? memory_text(word) : memory_format("%s/%s", capture->folder, word);
    struct stat status;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    free(path);
    if (is_file && status.st_mtim.tv_sec == export->st_mtim.tv_sec)
        return status.st_mtim.tv_nsec > export->st_mtim.tv_nsec;
    return is_file && status.st_mtim.tv_sec > export->st_mtim.tv_sec;
}

/* The first word of the command that names a file which is newer than the export; or NULL. */
static const char *find_newer_file(const struct capture *capture)
{
    struct stat export;
    if (stat(capture->export, &export) != 0)
        return NULL;
    vec_each (word, &capture->command) {
        const char *equals = strchr(*word, '=');
        if (is_newer(capture, *word, &export))
            return *word;
        if (equals && is_newer(capture, equals + 1, &export))
            return equals + 1;
    }
    return NULL;
}

/* What the recorded run has another of; or NULL. */
static const char *find_difference(const struct profiling *profiling, const json_t *recorded)
{
    static const char *const members[][2] = {{"command", "command"},
                                             {"folder", "folder"},
                                             {"nsys_options", "set of options for nsys"},
                                             {"capture_range", "capture range"},
                                             {"environment", "environment"}};
    json_t *planned = describe_run(profiling);
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < LENGTH(members); i++)
        if (!json_equal(json_object_get(planned, members[i][0]),
                        json_object_get(recorded, members[i][0])))
            difference = members[i][1];
    json_decref(planned);
    return difference;
}

bool profiling_reuse(struct profiling *profiling, struct error *error)
{
    struct buffer fault = {0};
    if (!profiling_open_capture(profiling, error))
        return false;
    profiling->run =
        session_read(profiling->made.session, RUN_FILE, &profiling->made.session->warnings);
    json_t *own = run_find_own(profiling->run);
    const json_t *recorded = own ? own : profiling->run;
    const char *difference = find_difference(profiling, recorded);
    const char *newer = find_newer_file(&profiling->capture);
    if (!recorded)
        error_set(error, ERROR_USAGE, "its run is not recorded");
    else if (tuning_add_run_fault(&fault, recorded))
        error_set(error, ERROR_USAGE, "its run %s", fault.at);
    else if (difference && !own)
        error_set(error, ERROR_USAGE, "its session does not show that it has this %s", difference);
    else if (difference)
        error_set(error, ERROR_USAGE, "it is recorded with another %s", difference);
    else if (newer)
        error_set(error, ERROR_USAGE, "%s has changed since", newer);
    else
        profiling->is_reused = true;
    buffer_free(&fault);
    json_decref(own);
    if (profiling->is_reused)
        return true;
    error_set_context(error, "--cached cannot reuse %s", profiling->path);
    return error_hint(error, "nsyscope never writes over a profile; give another -o");
}

static void note_variables(struct result *result, json_t *before, json_t *after)
{
    json_t *merged = json_object();
    const char *name = NULL;
    json_t *value = NULL;
    json_object_update(merged, before);
    json_object_update(merged, after);
    json_object_foreach (merged, name, value) {
        if (before && !json_equal(json_object_get(before, name), json_object_get(after, name)))
            result_note(result, "%s was %s, and is now %s", name,
                        document_get_text(before, name, "not set"),
                        document_get_text(after, name, "not set"));
    }
    json_decref(merged);
}

static bool record_own(struct profiling *profiling, struct error *error)
{
    json_t *whole = describe_run(profiling);
    struct error problem;
    profiling->run = run_share(whole);
    if (!run_keep_own(profiling->run, whole, &problem))
        result_note(profiling->result, "the whole command could not be kept for --again: %s",
                    problem.message);
    json_decref(whole);
    return request_check_session(&profiling->made, error) &&
           session_write(profiling->made.session, RUN_FILE, profiling->run, true, error);
}

static bool record_after(struct profiling *profiling, struct error *error)
{
    struct rounds *rounds = &profiling->rounds;
    const struct session *made = profiling->made.session;
    note_variables(profiling->result, json_object_get(tuning_run(rounds), "environment"),
                   json_object_get(profiling->run, "environment"));
    if (!session_prepare(rounds->session, error))
        return false;
    json_t *after = json_pack("{sssO}", "after_id", made->id, "run", profiling->run);
    session_record_profiles(rounds->session, made, after);
    /* Where another capture has taken the round meanwhile, the second try starts the next one. */
    bool added = rounds_add(rounds, STAGE_AFTER, after, error);
    if (!added)
        added = rounds_add(rounds, STAGE_AFTER, after, error);
    json_decref(after);
    return added;
}

/* A run after gets a session of its own too, so that the loop can go on from it. */
bool profiling_record(struct profiling *profiling, struct error *error)
{
    bool recorded = profiling->is_reused || record_own(profiling, error);
    if (profiling->rounds.session)
        return record_after(profiling, error);
    if (recorded)
        rounds_open(&profiling->rounds, profiling->made.session);
    return recorded;
}
