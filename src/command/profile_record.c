/* A capture in its session: recording the run, and knowing a recorded one again. */
#include <sys/stat.h>

#include "profile.h"
#include "session/run.h"

static json_t *describe_run(const struct capture_task *task)
{
    const struct capture *capture = &task->capture;
    json_t *run = session_signature();
    run_set_words(run, "command", &capture->command);
    json_object_set_new(run, "folder", document_text(capture->folder));
    json_object_set_new(run, "nsys_version", document_text(task->nsys.version));
    run_set_words(run, "nsys_options", &capture->options);
    json_object_set_new(run, "extras", capture_store_extras(capture->extras));
    json_object_set_new(run, "capture_range", document_text(capture->range));
    json_object_set_new(run, "environment", run_store_environment(&capture->environment));
    json_object_set_new(run, "exit_status", json_integer(task->outcome.status));
    json_object_set_new(run, "interrupted", json_boolean(task->outcome.was_stopped));
    return run;
}

bool capture_task_open_capture(struct capture_task *task, struct error *error)
{
    const char *folder = request_text(task->request, "session", NULL);
    vec_push(&task->made.paths, memory_text(task->path));
    if (folder && !task->rounds.session)
        request_set_session(&task->made, folder);
    return request_open_session(&task->made, error);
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

/* Names the first thing in which the recorded run differs from the planned one; or NULL. */
static const char *find_difference(const struct capture_task *task, const json_t *recorded)
{
    static const char *const members[][2] = {{"command", "command"},
                                             {"folder", "folder"},
                                             {"nsys_options", "set of options for nsys"},
                                             {"capture_range", "capture range"},
                                             {"environment", "environment"}};
    json_t *planned = describe_run(task);
    const char *difference = NULL;
    for (size_t i = 0; !difference && i < LENGTH(members); i++)
        if (!json_equal(json_object_get(planned, members[i][0]),
                        json_object_get(recorded, members[i][0])))
            difference = members[i][1];
    json_decref(planned);
    if (!difference && capture_task_names_extras(task) &&
        capture_extras_of(recorded) != task->capture.extras)
        return "choice of what to record";
    return difference;
}

bool capture_task_reuse(struct capture_task *task, struct error *error)
{
    struct buffer fault = {0};
    if (!capture_task_open_capture(task, error))
        return false;
    task->run = session_read(task->made.session, RUN_FILE, &task->made.session->warnings);
    json_t *own = run_find_own(task->run);
    const json_t *recorded = own ? own : task->run;
    const char *difference = find_difference(task, recorded);
    const char *newer = find_newer_file(&task->capture);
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
        task->is_reused = true;
    buffer_free(&fault);
    json_decref(own);
    if (task->is_reused)
        return true;
    error_set_context(error, "--cached cannot reuse %s", task->path);
    return error_hint(error, "nsyscope never writes over a profile; give another -o");
}

static void note_variables(struct result *result, json_t *before, json_t *after)
{
    json_t *merged = json_object();
    json_object_update(merged, before);
    json_object_update(merged, after);
    document_each_member (name, value, merged) {
        if (before && !json_equal(json_object_get(before, name), json_object_get(after, name)))
            result_note(result, "%s was %s, and is now %s", name,
                        document_get_text(before, name, "not set"),
                        document_get_text(after, name, "not set"));
    }
    json_decref(merged);
}

static bool record_own(struct capture_task *task, struct error *error)
{
    json_t *whole = describe_run(task);
    struct error problem;
    task->run = run_share(whole);
    if (!run_keep_own(task->run, whole, &problem))
        result_note(task->result, "the whole command could not be kept for --again: %s",
                    problem.message);
    json_decref(whole);
    return request_check_session(&task->made, error) &&
           session_write(task->made.session, RUN_FILE, task->run, true, error);
}

static bool record_after(struct capture_task *task, struct error *error)
{
    struct rounds *rounds = &task->rounds;
    const struct session *made = task->made.session;
    note_variables(task->result, json_object_get(tuning_run(rounds), "environment"),
                   json_object_get(task->run, "environment"));
    if (!session_prepare(rounds->session, error))
        return false;
    json_t *after = json_pack("{sssO}", "after_id", made->id, "run", task->run);
    session_record_profiles(rounds->session, made, after);
    /* Where another capture has taken the round meanwhile, the second try starts the next one. */
    bool added = rounds_add(rounds, STAGE_AFTER, after, error);
    if (!added)
        added = rounds_add(rounds, STAGE_AFTER, after, error);
    json_decref(after);
    return added;
}

/* A run after gets a session of its own too, so that the loop can go on from it. */
bool capture_task_record(struct capture_task *task, struct error *error)
{
    bool recorded = task->is_reused || record_own(task, error);
    if (task->rounds.session)
        return record_after(task, error);
    if (recorded)
        rounds_open(&task->rounds, task->made.session);
    return recorded;
}
