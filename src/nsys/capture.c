#include "nsys/capture.h"

#include <signal.h>

#include "base/number.h"
#include "base/process.h"
#include "capture_files.h"

void capture_free(struct capture *capture)
{
    vec_text_free(&capture->command);
    vec_text_free(&capture->options);
    vec_text_free(&capture->environment);
    free(capture->range);
    free(capture->folder);
    free(capture->export);
    if (capture->log)
        fclose(capture->log);
    *capture = (struct capture){0};
}

void capture_outcome_free(struct capture_outcome *outcome)
{
    vec_text_free(&outcome->reports);
    vec_text_free(&outcome->broken);
}

struct run_output {
    const struct capture *capture;
    struct buffer line;
    vec_text strays; /* the files in its temporary folder that nsys has spoken of */
};

/* As in "Generating '/tmp/nsys-report-ae0b.qdstrm'". */
static void note_stray(struct run_output *output)
{
    const char *line = buffer_text(&output->line);
    const char *name = strstr(line, "/nsys-report-");
    const char *path = strchr(line, '/');
    if (name)
        vec_push(&output->strays,
                 memory_text_part(path, (size_t)(name - path) + strcspn(name, "'\" ")));
}

static void take_output(void *context, const char *bytes, size_t count)
{
    enum { LONGEST_LINE = 8192 };
    struct run_output *output = context;
    fwrite(bytes, 1, count, output->capture->log);
    fflush(output->capture->log);
    if (output->capture->echo)
        output->capture->echo(bytes, count);
    for (const char *c = bytes; c < bytes + count; c++) {
        if (*c == '\n' || *c == '\r') {
            note_stray(output);
            buffer_cut(&output->line, 0);
        } else if (output->line.count < LONGEST_LINE) {
            buffer_add_bytes(&output->line, c, 1);
        }
    }
}

static bool run_profiler(struct run_output *output, const struct nsys_installation *nsys,
                         struct capture_outcome *outcome, struct error *error)
{
    static char any_range[] = CAPTURE_ANY_RANGE;
    const struct capture *capture = output->capture;
    vec_text words = {0};
    vec_text environment = {0};
    struct profiler_ending ending = {0};
    if (capture->range)
        vec_push(&environment, any_range);
    vec_append(&environment, capture->environment.at, capture->environment.count);
    vec_push(&environment, NULL);
    progress_begin(capture->progress, NULL, 0);
    bool ran = capture_command_line(capture, nsys, &words, error);
    if (ran) {
        /* Slurm signals every process of a job, and the agent of nsys dies with all it recorded. */
        bool is_shielded = process_unshield(&words, capture->command.count, capture->folder);
        struct process_options options = {.folder = capture->folder,
                                          .environment = environment.at,
                                          .take = take_output,
                                          .context = output,
                                          .is_shielded = is_shielded};
        ran = process_run_profiler(process_arguments(&words), &options, capture->progress,
                                   capture->echo, &ending, error);
    }
    /* nsys passes on the program's status even where it ended it itself, as after --duration. */
    bool may_end_it = capture_has_option(capture, "--duration", 'd') ||
                      capture_has_option(capture, "--capture-range", 'c') ||
                      capture_has_option(capture, "--capture-range-end", 0);
    if (may_end_it && ending.status == 128 + SIGTERM && !ending.was_stopped)
        ending.status = 0;
    outcome->status = ending.status;
    outcome->was_stopped = ending.was_stopped;
    vec_free(&environment);
    vec_text_free(&words);
    return ran;
}

void capture_add_paths(struct buffer *out, const vec_text *paths, size_t first)
{
    enum { MOST_NAMED = 4 };
    size_t end = MIN(paths->count, first + MOST_NAMED);
    for (size_t i = first; i < end; i++)
        buffer_format(out, "%s%s", i > first ? ", " : "", paths->at[i]);
    if (end < paths->count)
        buffer_format(out, " and %zu more", paths->count - end);
}

static void explain_failure(const struct capture *capture, const struct capture_outcome *outcome,
                            struct error *error)
{
    struct buffer hint = {0};
    char *log = capture_path(capture->export, CAPTURE_LOG);
    if (error->kind == ERROR_CANCELLED)
        error_set(error, ERROR_FAILED, "gave up on nsys before there was an export");
    else if (outcome->was_stopped)
        error_set_context(error, "the run was interrupted");
    else if (outcome->status)
        error_set_context(error, "the run failed with exit status %d", outcome->status);
    if (outcome->reports.count) {
        buffer_add(&hint, "kept, for any command to open: ");
        capture_add_paths(&hint, &outcome->reports, 0);
        buffer_add(&hint, "; ");
    }
    if (outcome->broken.count) {
        buffer_add(&hint, "kept, though unfinished: ");
        capture_add_paths(&hint, &outcome->broken, 0);
        buffer_add(&hint, "; ");
    }
    error_set_hint(error, "%sits log is %s; the session is as it was", buffer_text(&hint), log);
    buffer_free(&hint);
    free(log);
}

bool capture_run(const struct capture *capture, const struct nsys_installation *nsys,
                 struct capture_outcome *outcome, struct error *error)
{
    struct run_output output = {.capture = capture};
    bool ran = run_profiler(&output, nsys, outcome, error);
    bool exported = capture_export(capture, nsys->program, &output.strays, outcome,
                                   ran ? error : ERROR_IGNORED);
    if (!exported)
        explain_failure(capture, outcome, error);
    buffer_free(&output.line);
    vec_text_free(&output.strays);
    return exported;
}
