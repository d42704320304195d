#include "nsys/capture.h"

#include <signal.h>

#include "base/file.h"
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

char *nsys_find(struct error *error)
{
    const char *chosen = getenv("NSYSCOPE_NSYS");
    char *found = process_find(chosen && *chosen ? chosen : "nsys");
    if (!found && chosen && *chosen)
        error_set(error, ERROR_FAILED, "NSYSCOPE_NSYS (%s) is not a program", chosen);
    else if (!found)
        error_set(error, ERROR_FAILED, "none is on PATH");
    /* It may be run from another folder. A link keeps its own name, which a wrapper may go by. */
    if (found && *found != '/') {
        char *here = file_full_path(".");
        char *full = memory_format("%s/%s", here, found);
        free(here);
        free(found);
        found = full;
    }
    return found;
}

char *nsys_version(const char *nsys, const struct progress *progress, struct error *error)
{
    struct buffer output = {0};
    int status = 0;
    char *version = NULL;
    if (process_run((const char *const[]){nsys, "--version", NULL}, progress, &output, &status,
                    error)) {
        const char *word = strstr(buffer_text(&output), "version ");
        const char *number = word ? word + strlen("version ") : buffer_text(&output);
        if (status == 0 && *number)
            version = memory_text_part(number, MIN(strcspn(number, "\r\n"), 100));
        else
            error_set(error, ERROR_FAILED, "%s --version %s", nsys,
                      status ? "failed" : "printed nothing");
    }
    buffer_free(&output);
    return version;
}

/* Whether the user's options have that one, by its long name or its letter. */
static bool has_option(const struct capture *capture, const char *option, char letter)
{
    size_t length = strcspn(option, "=");
    vec_each (word, &capture->options)
        if ((strcspn(*word, "=") == length && !strncmp(*word, option, length)) ||
            (letter && (*word)[0] == '-' && (*word)[1] == letter))
            return true;
    return false;
}

static void add_output(vec_text *words, const struct capture *capture)
{
    char *report = capture_path(capture->export, "");
    struct buffer pattern = {0};
    for (const char *c = report; *c; c++)
        buffer_add_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
    vec_push(words, memory_text("--output"));
    vec_push(words, buffer_take(&pattern));
    free(report);
}

static void add_default(vec_text *words, const struct capture *capture, const char *option,
                        char letter)
{
    if (!has_option(capture, option, letter))
        vec_push(words, memory_text(option));
}

static void add_defaults(vec_text *words, const struct capture *capture)
{
    /* By itself, nsys takes no backtrace of a call under 80 us, and a stray sync can be shorter. */
    static const char *const options[EXTRAS] = {
        [EXTRA_PYTHON] = "--python-sampling=true",
        [EXTRA_BACKTRACES] = "--cudabacktrace=sync:1000,memory:1000,kernel,other",
        [EXTRA_MEMORY] = "--cuda-memory-usage=true",
        [EXTRA_METRICS] = "--gpu-metrics-devices=cuda-visible"};
    bool traces_gil = capture->extras & EXTRA(EXTRA_GIL);
    add_default(words, capture,
                traces_gil ? "--trace=cuda,nvtx,osrt,python-gil" : "--trace=cuda,nvtx,osrt", 't');
    /* Wherever nsys samples, it records context switches too. */
    if ((capture->extras & EXTRA(EXTRA_SAMPLES)) && !has_option(capture, "--sample", 's')) {
        vec_push(words, memory_text("--sample=process-tree"));
    } else {
        add_default(words, capture, "--sample=none", 's');
        add_default(words, capture, "--cpuctxsw=none", 0);
    }
    add_default(words, capture, "--cuda-graph-trace=node", 0);
    for (enum extra extra = 0; extra < EXTRAS; extra++)
        if (options[extra] && (capture->extras & EXTRA(extra)))
            add_default(words, capture, options[extra], 0);
}

/* Whether the user's own list of what to trace leaves out the GIL, which is asked for. */
static bool loses_gil(const struct capture *capture)
{
    vec_each (word, &capture->options)
        if (strstr(*word, "python-gil"))
            return false;
    return (capture->extras & EXTRA(EXTRA_GIL)) && has_option(capture, "--trace", 't');
}

bool capture_command_line(const struct capture *capture, const char *nsys, vec_text *words,
                          struct error *error)
{
    if (has_option(capture, "--output", 'o'))
        return error_usage(error,
                           "--nsys: nsyscope names the report itself; give -o FILE to nsyscope");
    if (capture->range &&
        (has_option(capture, "--capture-range", 'c') || has_option(capture, "--nvtx-capture", 'p')))
        return error_usage(error, "--capture-range and --nsys both say when the capture starts");
    if (loses_gil(capture))
        return error_usage(error, "--gil: add python-gil to the list of --trace in --nsys");
    vec_push(words, memory_text(nsys));
    vec_push(words, memory_text("profile"));
    add_defaults(words, capture);
    if (capture->range) {
        vec_push(words, memory_text("--capture-range=nvtx"));
        vec_push(words, memory_format("--nvtx-capture=%s%s", capture->range,
                                      strchr(capture->range, '@') ? "" : "@*"));
        if (!has_option(capture, "--capture-range-end", 0))
            vec_push(words, memory_text("--capture-range-end=stop"));
    }
    vec_text_copy(words, &capture->options);
    add_output(words, capture);
    vec_text_copy(words, &capture->command);
    return true;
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

static bool run_profiler(struct run_output *output, const char *nsys,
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
        struct process_options options = {capture->folder, environment.at, take_output, output,
                                          is_shielded};
        ran = process_run_profiler(process_arguments(&words), &options, capture->progress,
                                   capture->echo, &ending, error);
    }
    /* nsys passes on the program's status even where it ended it itself, as after --duration. */
    bool may_end_it = has_option(capture, "--duration", 'd') ||
                      has_option(capture, "--capture-range", 'c') ||
                      has_option(capture, "--capture-range-end", 0);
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

bool capture_run(const struct capture *capture, const char *nsys, struct capture_outcome *outcome,
                 struct error *error)
{
    struct run_output output = {.capture = capture};
    bool ran = run_profiler(&output, nsys, outcome, error);
    bool exported =
        capture_export(capture, nsys, &output.strays, outcome, ran ? error : ERROR_IGNORED);
    if (!exported)
        explain_failure(capture, outcome, error);
    buffer_free(&output.line);
    vec_text_free(&output.strays);
    return exported;
}
