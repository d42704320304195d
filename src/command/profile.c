/* Runs the user's program under nsys, as the first run of a session or as a run after. */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "command/registry.h"
#include "profile.h"

/* Nothing is run whose result could not be recorded. */
static bool check_session(const struct capture_task *task, struct error *error)
{
    const struct session *session = task->rounds.session;
    const char *folder = session ? session->folder : request_text(task->request, "session", NULL);
    return !folder || file_can_make_in(folder) ||
           error_failed(error, "the session %s cannot be written to; give --session DIR", folder);
}

static void add_next(const struct capture_task *task)
{
    if (!task->job_folder) {
        tuning_add_next_field(task->result, &task->rounds);
        return;
    }
    struct buffer next = buffer_of("nsyscope diagnose ");
    buffer_add(&next, *task->job_folder == '-' ? "./" : "");
    buffer_add_shell_word(&next, task->job_folder);
    result_take_figure(task->result, "next", "next", VALUE_CODE, &next);
}

static void add_figures(const struct capture_task *task)
{
    static const struct column report_column = {.key = "path", .type = VALUE_TEXT};
    struct result *result = task->result;
    result_add_figure(result, "profile", "profile", VALUE_CODE, value_of_text(task->path));
    result_add_figure(result, "session", "session", VALUE_CODE,
                      value_of_text(task->rounds.session->folder));
    result_add_figure(result, "nsys_version", "nsys", VALUE_TEXT,
                      tuning_text(task->run, "nsys_version"));
    result_add_figure(result, "cached", NULL, VALUE_FLAG, value_of(task->is_reused));
    result_add_figure(result, "exit_status", NULL, VALUE_ID,
                      tuning_integer(task->run, "exit_status"));
    result_add_figure(result, "interrupted", NULL, VALUE_FLAG, value_of(task->outcome.was_stopped));
    add_next(task);
    result_add_list(result, "reports");
    vec_each (report, &task->outcome.reports) {
        struct value path = value_of_text(*report);
        result_add_item(result, "reports", &report_column, &path, 1);
    }
}

static void add_outcome(const struct capture_task *task)
{
    const struct capture_outcome *outcome = &task->outcome;
    struct result *result = task->result;
    struct buffer text = buffer_of("the run ");
    if (tuning_add_run_fault(&text, task->run)) {
        buffer_format(&text, "; %s has what was captured until then", task->path);
        result_warn(result, text.at);
        result->exit_code = ERROR_FAILED;
    }
    buffer_cut(&text, 0);
    capture_add_paths(&text, &outcome->reports, 1);
    if (text.count)
        result_note(result, "the export is of %s; any command also opens %s",
                    outcome->reports.at[0], text.at);
    buffer_cut(&text, 0);
    capture_add_paths(&text, &outcome->broken, 0);
    if (text.count)
        result_note(result, "kept too, though unfinished: %s", text.at);
    if (task->is_reused)
        result_note(result,
                    "nothing was run: %s is reused, as -o names it; what the program imports or "
                    "reads is not checked",
                    task->path);
    else if (request_find(task->request, "cached") && !request_find(task->request, "output"))
        result_note(result, "--cached reuses only a capture that -o names");
    buffer_free(&text);
}

/* The capture is safe by now, so this is left out after an interrupt. */
static bool check_content(struct capture_task *task, struct error *error)
{
    if (task->capture.progress->interrupt)
        return true;
    if (!request_open(&task->made, error))
        return error_context(error, "%s is captured, but does not open", task->path);
    const int64_t *rows = task->made.trace->profiles.at[0]->facts.rows;
    if (!rows[EVENT_KERNEL] || !rows[EVENT_RANGE])
        result_note(task->result, "it has no %s; nsyscope doctor says what to do",
                    rows[EVENT_KERNEL] ? "NVTX ranges" : "kernels");
    capture_task_note_extras(task, task->made.trace->profiles.at[0]);
    return true;
}

static bool capture_and_record(struct capture_task *task, struct error *error)
{
    if (!capture_task_reserve(task, error))
        return false;
    capture_task_announce(task);
    if (!capture_run(&task->capture, &task->nsys, &task->outcome, error))
        return false;
    if (capture_task_open_capture(task, error) && capture_task_record(task, error))
        return true;
    return error_context(error, "%s is captured, but not recorded", task->path);
}

static bool make_capture(struct capture_task *task, const char *line, struct error *error)
{
    struct progress *progress = task->capture.progress;
    if (!capture_task_agree(task, line, error))
        return false;
    if (!progress_hold_interrupts(progress))
        return error_cancelled(error);
    bool made = capture_and_record(task, error);
    progress_release_interrupts(progress);
    return made;
}

static bool get_capture(struct capture_task *task, const char *line, const struct error *no_nsys,
                        struct error *error)
{
    if (!check_session(task, error))
        return false;
    if (request_find(task->request, "cached") && task->request->load.use_cache &&
        access(task->capture.export, F_OK) == 0)
        return capture_task_reuse(task, error) && capture_task_record(task, error);
    if (task->nsys.program)
        return make_capture(task, line, error);
    error_set(error, ERROR_FAILED, "profile needs nsys, and %s", no_nsys->message);
    return error_hint(error, "load its module, or set NSYSCOPE_NSYS to the program");
}

static void add_dry_run(const struct capture_task *task, const char *line)
{
    char id[ID_TEXT_SIZE];
    text_add_clean(&task->result->page, line, false);
    buffer_add(&task->result->page, "\n");
    capture_task_agreement(id, task);
    if (task->needs_agreement)
        result_note(task->result,
                    "you have no record of your own of the session's run; --agree %s runs this",
                    id);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct error no_nsys;
    struct capture_task task = {
        .request = request,
        .result = result,
        .capture = {.progress = request->load.progress, .echo = result->echo},
        .nsys.program = nsys_find(&no_nsys)};
    struct buffer line = {0};
    request_init(&task.made, request->command, NULL);
    task.made.load = request->load;
    bool done = capture_task_plan(&task, error) && capture_task_name(&task, error) &&
                (!task.nsys.program || nsys_ask(&task.nsys, request->load.progress, error)) &&
                capture_task_fit_extras(&task, error) &&
                capture_add_line(&line, &task.capture, &task.nsys, error);
    if (done && request_find(request, "dry-run")) {
        add_dry_run(&task, buffer_text(&line));
    } else if (done && get_capture(&task, buffer_text(&line), &no_nsys, error)) {
        add_figures(&task);
        add_outcome(&task);
        done = check_content(&task, error);
    } else {
        done = false;
    }
    buffer_free(&line);
    rounds_close(&task.rounds);
    request_free(&task.made);
    capture_free(&task.capture);
    capture_outcome_free(&task.outcome);
    json_decref(task.run);
    free(task.path);
    free(task.job_folder);
    nsys_installation_free(&task.nsys);
    return done;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE",
     .help = "the export to write; under a launcher, the job's folder", .letter = 'o'},
    {"again", PARAMETER_FLAG, .help = "repeat the run that PROFILE's session recorded"},
    {"agree", PARAMETER_TEXT, "ID", .help = "allow another user's command; --dry-run gives the ID"},
    {"capture-range", PARAMETER_TEXT, "NAME",
     .help = "record only the first NVTX range called NAME"},
    {"samples", PARAMETER_FLAG, .help = "sample the CPUs and their switches (default)"},
    {"python", PARAMETER_FLAG, .help = "sample Python's stacks (default for a Python command)"},
    {"no-samples", PARAMETER_FLAG, .help = "drop both defaults, for the least overhead"},
    {"gil", PARAMETER_FLAG, .help = "record who holds Python's GIL, and who waits"},
    {"backtraces", PARAMETER_FLAG, .help = "record where CUDA calls are made"},
    {"memory", PARAMETER_FLAG, .help = "record each allocation of GPU or pinned memory"},
    {"metrics", PARAMETER_FLAG, .help = "sample the GPUs' hardware counters"},
    {"nsys", PARAMETER_TEXT, "'OPTIONS'", .help = "pass these extra options to nsys profile"},
    {"cached", PARAMETER_FLAG, .help = "reuse the export that -o names, if it exists"},
    {"dry-run", PARAMETER_FLAG, .help = "print the nsys command; run nothing"},
    {0},
};

const struct command profile_command = {
    .name = "profile",
    .summary = "run a program under nsys, export it, and record the run",
    .usage = "[flags] -- COMMAND...           capture a first run\n"
             "       nsyscope profile --again PROFILE [flags]         repeat its run\n"
             "       nsyscope profile PROFILE [flags] -- COMMAND...   capture a run to diff\n"
             "Under srun, mpirun or torchrun --no-python, each task captures its rank of the job.",
    .group = GROUP_TUNE,
    .ignores = COMMON_THREADS | COMMON_LIMIT | COMMON_ASCII,
    .effect = EFFECT_RUNS_PROGRAMS,
    .input = INPUT_ANY,
    .parameters = parameters,
    .run = run,
};
