#include "nsys/capture.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "convert.h"

enum { GRACE_MS = 10000 };

void capture_free(struct capture *capture)
{
    vec_text_free(&capture->command);
    vec_text_free(&capture->options);
    vec_text_free(&capture->environment);
    free(capture->range);
    free(capture->folder);
    free(capture->export);
    *capture = (struct capture){0};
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

/* The export's path with another suffix. */
static char *beside_export(const struct capture *capture, const char *suffix)
{
    return memory_format("%.*s%s", (int)(strlen(capture->export) - strlen(".sqlite")),
                         capture->export, suffix);
}

static void add_output(vec_text *words, const struct capture *capture)
{
    char *report = beside_export(capture, "");
    struct buffer pattern = {0};
    for (const char *c = report; *c; c++)
        buffer_add_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
    vec_push(words, memory_text("--output"));
    vec_push(words, buffer_take(&pattern));
    free(report);
}

bool capture_command_line(const struct capture *capture, const char *nsys, vec_text *words,
                          struct error *error)
{
    /* Sampling and context switches cost time and need privileges, and nsyscope reads neither. */
    static const struct {
        const char *option;
        char letter;
    } defaults[] = {{"--trace=cuda,nvtx,osrt", 't'},
                    {"--sample=none", 's'},
                    {"--cpuctxsw=none", 0},
                    {"--cuda-graph-trace=node", 0}};
    if (has_option(capture, "--output", 'o'))
        return error_usage(error,
                           "--nsys: nsyscope names the report itself; give -o FILE to nsyscope");
    if (capture->range &&
        (has_option(capture, "--capture-range", 'c') || has_option(capture, "--nvtx-capture", 'p')))
        return error_usage(error, "--capture-range and --nsys both say when the capture starts");
    vec_push(words, memory_text(nsys));
    vec_push(words, memory_text("profile"));
    for (size_t i = 0; i < LENGTH(defaults); i++)
        if (!has_option(capture, defaults[i].option, defaults[i].letter))
            vec_push(words, memory_text(defaults[i].option));
    if (capture->range) {
        vec_push(words, memory_text("--capture-range=nvtx"));
        vec_push(words, memory_format("--nvtx-capture=%s%s", capture->range,
                                      strchr(capture->range, '@') ? "" : "@*"));
        if (!has_option(capture, "--capture-range-end", 0))
            vec_push(words, memory_text("--capture-range-end=stop"));
    }
    vec_each (option, &capture->options)
        vec_push(words, memory_text(*option));
    add_output(words, capture);
    vec_each (word, &capture->command)
        vec_push(words, memory_text(*word));
    return true;
}

struct log {
    FILE *file;
    const struct capture *capture;
};

static void take_output(void *context, const char *bytes, size_t count)
{
    const struct log *log = context;
    fwrite(bytes, 1, count, log->file);
    fflush(log->file);
    if (log->capture->echo)
        log->capture->echo(bytes, count);
}

static bool run_profiler(const struct capture *capture, const char *nsys, FILE *log,
                         struct error *error)
{
    static char any_range[] = CAPTURE_ANY_RANGE;
    vec_text words = {0};
    vec_text environment = {0};
    struct buffer output = {0};
    int status = 0;
    if (capture->range)
        vec_push(&environment, any_range);
    vec_append(&environment, capture->environment.at, capture->environment.count);
    vec_push(&environment, NULL);
    bool ran = capture_command_line(capture, nsys, &words, error);
    vec_push(&words, NULL);
    const char *const *arguments = NULL;
    memcpy(&arguments, &words.at, sizeof arguments);
    struct process_options options = {capture->folder, environment.at, GRACE_MS, take_output,
                                      &(struct log){log, capture}};
    progress_begin(capture->progress, NULL, 0);
    ran = ran && process_run_with(arguments, &options, capture->progress, &output, &status, error);
    /* nsys passes on the program's status even where it ended it itself, as after --duration. */
    bool was_ended = status == 128 + SIGTERM && (has_option(capture, "--duration", 'd') ||
                                                 has_option(capture, "--capture-range", 'c') ||
                                                 has_option(capture, "--capture-range-end", 0));
    ran = ran && (status == 0 || was_ended ||
                  error_failed(error, "the run failed with exit status %d", status));
    buffer_free(&output);
    vec_free(&environment);
    vec_text_free(&words);
    return ran;
}

static bool export_report(const struct capture *capture, const char *nsys, const char *report,
                          struct error *error)
{
    if (access(report, F_OK) != 0)
        return capture->range
                   ? error_failed(error,
                                  "nsys wrote no report; did the program reach the range '%s'?",
                                  capture->range)
                   : error_failed(error, "nsys wrote no report");
    char *partial = beside_export(capture, ".sqlite.partial");
    bool exported = conversion_run(nsys, report, partial, capture->progress, error) &&
                    (rename(partial, capture->export) == 0 ||
                     error_failed(error, "cannot write %s: %s", capture->export, strerror(errno)));
    unlink(partial);
    free(partial);
    return exported;
}

bool capture_run(const struct capture *capture, const char *nsys, struct error *error)
{
    char *report = beside_export(capture, ".nsys-rep");
    char *log_path = beside_export(capture, ".profile.log");
    FILE *log = NULL;
    bool done = false;
    if (access(report, F_OK) == 0)
        error_set(error, ERROR_USAGE,
                  "%s is there already, and nsyscope never writes over a profile; give another -o",
                  report);
    else if (!(log = fopen(log_path, "ae")))
        error_set(error, ERROR_FAILED, "cannot write %s: %s", log_path, strerror(errno));
    else if (!(done = run_profiler(capture, nsys, log, error) &&
                      export_report(capture, nsys, report, error)))
        error_set_hint(error, "its log is %s; the session is as it was", log_path);
    /* What a failed run recorded is kept, out of the next try's way. */
    char *failed = beside_export(capture, ".failed.nsys-rep");
    if (log && !done)
        rename(report, failed);
    if (log)
        fclose(log);
    free(failed);
    free(log_path);
    free(report);
    return done;
}
