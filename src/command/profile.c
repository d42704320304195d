/* Runs the user's program under nsys, as the first run of a session or as a run after. */
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "command/registry.h"
#include "profile.h"
#include "session/run.h"

/* Nothing is run whose result could not be recorded. */
static bool check_session(const struct profiling *profiling, struct error *error)
{
    const struct session *session = profiling->rounds.session;
    const char *folder =
        session ? session->folder : request_text(profiling->request, "session", NULL);
    return !folder || file_can_make_in(folder) ||
           error_failed(error, "the session %s cannot be written to; give --session DIR", folder);
}

/* The words are shown as they are recorded, without secrets. */
static bool add_command_line(struct buffer *out, const struct profiling *profiling,
                             struct error *error)
{
    vec_text words = {0};
    bool is_redacted = false;
    bool made = capture_command_line(&profiling->capture,
                                     profiling->nsys ? profiling->nsys : "nsys", &words, error);
    json_t *safe = run_store_words(&words, environ, &is_redacted);
    char *here = file_full_path(".");
    size_t own = 0;
    while (environ[own])
        own++;
    if (strcmp(here, profiling->capture.folder) != 0) {
        buffer_add(out, "cd ");
        buffer_add_shell_word(out, profiling->capture.folder);
        buffer_add(out, " && ");
    }
    for (size_t i = own; i < profiling->capture.environment.count; i++) {
        const char *variable = profiling->capture.environment.at[i];
        buffer_add_bytes(out, variable, strcspn(variable, "=") + 1);
        buffer_add_shell_word(out, strchr(variable, '=') + 1);
        buffer_add(out, " ");
    }
    buffer_add(out, profiling->capture.range ? CAPTURE_ANY_RANGE " " : "");
    loop_add_words(out, safe);
    free(here);
    json_decref(safe);
    vec_text_free(&words);
    return made;
}

static void announce(const struct profiling *profiling, const char *line)
{
    const json_t *run =
        request_find(profiling->request, "again") ? loop_run(&profiling->rounds) : NULL;
    struct buffer text = {0};
    char *lines[] = {run ? memory_format("repeating the run that %s recorded at %s",
                                         document_get_text(run, "author", "someone"),
                                         document_get_text(run, "created", "an unknown time"))
                         : NULL,
                     memory_text(line)};
    for (size_t i = !run; i < LENGTH(lines); i++) {
        buffer_add(&text, "nsyscope: ");
        text_add_clean(&text, lines[i], !text_locale_is_utf8());
        buffer_add(&text, "\n");
        free(lines[i]);
    }
    if (profiling->result->echo)
        profiling->result->echo(text.at, text.count);
    buffer_free(&text);
}

static bool capture(struct profiling *profiling, const char *line, struct error *error)
{
    const struct capture *own = &profiling->capture;
    bool caches = request_find(profiling->request, "cached") && profiling->request->load.use_cache;
    char *key = caches ? capture_key(own, profiling->version, error) : NULL;
    if (caches && !key)
        return false;
    profiling->is_recalled = key && capture_recall(own, key);
    bool done =
        profiling->is_recalled || access(own->export, F_OK) != 0 ||
        error_usage(
            error, "%s is there already, and nsyscope never writes over a profile; give another -o",
            profiling->path);
    if (done && !profiling->is_recalled) {
        announce(profiling, line);
        done = capture_run(own, profiling->nsys, error);
    }
    if (done && key && !profiling->is_recalled)
        capture_keep(own, key);
    free(key);
    return done;
}

static json_t *store_run(struct profiling *profiling)
{
    struct capture *own = &profiling->capture;
    bool is_redacted = false;
    json_t *run = session_signature();
    vec_push(&own->environment, NULL);
    json_object_update_new(run, json_pack("{so so so so so so}", "command",
                                          run_store_words(&own->command, environ, &is_redacted),
                                          "folder", document_text(own->folder), "nsys_version",
                                          document_text(profiling->version), "nsys_options",
                                          run_store_words(&own->options, environ, &is_redacted),
                                          "capture_range", document_text(own->range), "environment",
                                          run_store_environment(own->environment.at)));
    own->environment.count--;
    if (is_redacted)
        result_note(profiling->result,
                    "an argument looks like a secret and is not recorded, so --again cannot repeat "
                    "this run; pass it in the environment");
    return run;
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

/* A run after gets a session of its own too, so that the loop can go on from it. */
static bool record(struct profiling *profiling, struct request *made, struct error *error)
{
    struct rounds *rounds = &profiling->rounds;
    json_t *run = store_run(profiling);
    struct error problem;
    bool recorded = request_check_session(made, &problem) &&
                    session_write(made->session, RUN_FILE, run, true, &problem);
    if (rounds->session) {
        note_variables(profiling->result, json_object_get(loop_run(rounds), "environment"),
                       json_object_get(run, "environment"));
        json_t *after = json_pack("{sssO}", "after_id", made->session->id, "run", run);
        recorded = session_prepare(rounds->session, error);
        if (recorded)
            session_record_profiles(rounds->session, made->session, after);
        recorded = recorded && rounds_add(rounds, STAGE_AFTER, after, error);
        json_decref(after);
    } else if (recorded) {
        rounds_open(rounds, made->session);
    } else {
        *error = problem;
    }
    json_decref(run);
    return recorded || error_context(error, "%s is captured, but not recorded", profiling->path);
}

static bool open_and_record(struct profiling *profiling, struct error *error)
{
    struct result *result = profiling->result;
    const char *folder = request_text(profiling->request, "session", NULL);
    struct request made;
    request_init(&made, &profile_command);
    made.load = profiling->request->load;
    vec_push(&made.paths, memory_text(profiling->path));
    if (folder && !profiling->rounds.session)
        request_set_session(&made, folder);
    bool recorded = request_open(&made, error) && record(profiling, &made, error);
    if (recorded) {
        result_add_figure(result, "profile", "profile", VALUE_CODE, value_of_text(profiling->path));
        result_add_figure(result, "session", "session", VALUE_CODE,
                          value_of_text(profiling->rounds.session->folder));
        result_add_figure(result, "nsys_version", "nsys", VALUE_TEXT,
                          value_of_text(profiling->version));
        result_add_figure(result, "cached", NULL, VALUE_FLAG, value_of(profiling->is_recalled));
        loop_add_next_field(result, &profiling->rounds);
        const int64_t *rows = made.trace->profiles.at[0]->facts.rows;
        if (!rows[EVENT_KERNEL] || !rows[EVENT_RANGE])
            result_note(result, "it has no %s; nsyscope doctor says what to do",
                        rows[EVENT_KERNEL] ? "NVTX ranges" : "kernels");
    }
    if (profiling->is_recalled)
        result_note(result, "nothing has changed, so nothing was run: this is the cached result");
    rounds_close(&profiling->rounds);
    request_free(&made);
    return recorded;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct error missing;
    struct profiling profiling = {
        .request = request,
        .result = result,
        .capture = {.progress = request->load.progress, .echo = result->echo},
        .nsys = nsys_find(&missing)};
    struct buffer line = {0};
    bool done = profiling_plan(&profiling, error) && add_command_line(&line, &profiling, error);
    if (done && request_find(request, "dry-run")) {
        text_add_clean(&result->page, buffer_text(&line), false);
        buffer_add(&result->page, "\n");
    } else if (done && !profiling.nsys) {
        error_set(error, ERROR_FAILED, "profile needs nsys, and %s", missing.message);
        done = error_hint(error, "load its module, or set NSYSCOPE_NSYS to the program");
    } else if (done) {
        done = check_session(&profiling, error) &&
               (profiling.version = nsys_version(profiling.nsys, request->load.progress, error)) &&
               capture(&profiling, buffer_text(&line), error) && open_and_record(&profiling, error);
    }
    buffer_free(&line);
    rounds_close(&profiling.rounds);
    capture_free(&profiling.capture);
    free(profiling.path);
    free(profiling.nsys);
    free(profiling.version);
    return done;
}

const struct command profile_command = {
    .name = "profile",
    .summary = "run a program under nsys, export it, and record the run",
    .usage =
        "[flags] -- COMMAND...           start a session\n"
        "       nsyscope profile --again PROFILE [flags]         repeat its run, as the run after\n"
        "       nsyscope profile PROFILE [flags] -- COMMAND...   another command as that",
    .effect = EFFECT_RUNS_PROGRAMS,
    .input = INPUT_ANY,
    .parameters =
        (const struct parameter[]){
            {.name = "output",
             .type = PARAMETER_TEXT,
             .placeholder = "FILE",
             .help = "the export; its report and log go beside it",
             .letter = 'o'},
            {.name = "again",
             .type = PARAMETER_FLAG,
             .help = "show the recorded run, and repeat it"},
            {.name = "capture-range",
             .type = PARAMETER_TEXT,
             .placeholder = "NAME",
             .help = "record only the first NVTX range of that name"},
            {.name = "nsys",
             .type = PARAMETER_TEXT,
             .placeholder = "'OPTIONS'",
             .help = "more options for nsys profile"},
            {.name = "cached",
             .type = PARAMETER_FLAG,
             .help = "reuse the result of an identical run"},
            {.name = "dry-run", .type = PARAMETER_FLAG, .help = "only print the nsys command"},
            {0},
        },
    .run = run,
};
