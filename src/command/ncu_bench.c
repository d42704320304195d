/* A sweep under the user's ncu: a process and a report for each run of each configuration. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/expression.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "command/registry.h"
#include "ncu/installation.h"
#include "ncu_stats.h"

struct sweep {
    struct request *request;
    struct result *result;
    struct benchmark benchmark;
    json_t *configurations;
    vec_text start; /* the words of ncu, up to the report's name */
    char *folder;
    int number;       /* in its name, unless --keep gave that */
    json_t *finished; /* the content of BENCH_FILE */
};

/* The metrics that expressions name, apart from the names of parameters. */
struct metric_names {
    vec_text metrics;
    const json_t *parameters;
};

static bool note_name(void *context, const char *name, double *value)
{
    struct metric_names *names = context;
    const char *parameter = document_get_text(names->parameters, name, NULL);
    *value = 1;
    if (!parameter)
        vec_text_add_once(&names->metrics, name, strlen(name));
    return parameter ? number_parse_real(parameter, value) : strchr(name, '_') != NULL;
}

/* The metrics to collect. It evaluates each --derive, to find a mistake before anything runs. */
static char *list_metrics(const struct sweep *sweep, struct error *error)
{
    struct metric_names names = {.parameters = json_array_get(sweep->configurations, 0)};
    struct buffer list = {0};
    bool valid = true;
    double value = 0;
    vec_each (measure, &sweep->benchmark.measures) {
        if (!measure->expression)
            note_name(&names, measure->name, &value);
        else if (valid &&
                 !expression_evaluate(measure->expression, note_name, &names, &value, error))
            valid = error_context(error, "--derive %s", measure->name);
    }
    vec_each (metric, &names.metrics)
        buffer_add_item(&list, ",", *metric);
    vec_text_free(&names.metrics);
    if (!valid)
        buffer_free(&list);
    return valid ? buffer_take(&list) : NULL;
}

/* Each of the user's options replaces the default of its name. */
static bool plan_words(struct sweep *sweep, const char *program, struct error *error)
{
    /* Before 2023.3, ncu would leave out the processes that a launcher or a script starts. */
    static const char *const defaults[][2] = {{"--target-processes", "all"},
                                              {"--cache-control", "all"},
                                              {"--clock-control", "none"},
                                              {"--replay-mode", "kernel"}};
    vec_text own = {0};
    char *metrics = list_metrics(sweep, error);
    bool valid = metrics && (text_split(request_text(sweep->request, "ncu", ""), &own) ||
                             error_usage(error, "--ncu: a quote is not closed"));
    vec_push(&sweep->start, memory_text(program));
    vec_push(&sweep->start, memory_text("--nvtx"));
    vec_push(&sweep->start, memory_text("--metrics"));
    vec_push(&sweep->start, metrics ? metrics : memory_text(""));
    for (size_t i = 0; i < LENGTH(defaults); i++) {
        bool is_replaced = false;
        vec_each (word, &own)
            is_replaced = is_replaced || text_same_option(*word, defaults[i][0]);
        for (size_t n = 0; !is_replaced && n < 2; n++)
            vec_push(&sweep->start, memory_text(defaults[i][n]));
    }
    vec_append(&sweep->start, own.at, own.count);
    vec_push(&sweep->start, memory_text("--export"));
    vec_free(&own);
    return valid;
}

static char *filled_in(const char *word, const json_t *parameters)
{
    struct buffer out = {0};
    for (const char *at = word; *at;) {
        char *name =
            *at == '{' && strchr(at, '}') ? memory_text_part(at + 1, strcspn(at, "}") - 1) : NULL;
        const char *value = name ? document_get_text(parameters, name, NULL) : NULL;
        buffer_add_bytes(&out, value ? value : at, value ? strlen(value) : 1);
        at += value ? strlen(name) + 2 : 1;
        free(name);
    }
    return buffer_take(&out);
}

static vec_text words_for(const struct sweep *sweep, const json_t *parameters, const char *report)
{
    vec_text words = {0};
    struct buffer pattern = {0};
    vec_text_copy(&words, &sweep->start);
    for (const char *c = report; *c; c++)
        buffer_add_bytes(&pattern, *c == '%' ? "%%" : c, *c == '%' ? 2 : 1);
    vec_push(&words, buffer_take(&pattern));
    vec_each (word, &sweep->request->program)
        vec_push(&words, filled_in(*word, parameters));
    return words;
}

static void take_output(void *log, const char *bytes, size_t count)
{
    fwrite(bytes, 1, count, log);
}

static void tell(const struct sweep *sweep, const char *line)
{
    struct buffer text = {0};
    text_add_clean(&text, line, sweep->result->ascii);
    buffer_add(&text, "\n");
    if (sweep->result->echo)
        sweep->result->echo(text.at, text.count);
    buffer_free(&text);
}

/* The log holds whatever the program prints, so it is for its owner alone. */
static FILE *create_log(const char *path, struct error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *log = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!log && errno == EEXIST)
        error_set(error, ERROR_USAGE, "%s belongs to another sweep; give another --keep", path);
    else if (!log)
        error_set(error, ERROR_FAILED, "cannot write %s: %s", path, strerror(errno));
    return log;
}

/* A run that ends badly does not count, as it may lack launches. */
static bool check_run(struct profiler_ending ending, const char *report, const char *log,
                      struct error *error)
{
    bool has_report = ncu_is_report(report);
    struct short_text reason = {"ncu left no report, as when no kernel runs"};
    if (ending.was_stopped)
        reason = (struct short_text){"interrupted"};
    else if (ending.status)
        reason = short_text_of("exit status %d", ending.status);
    else if (has_report)
        return true;
    return error_failed(error, "%s; see %s%s%s", reason.text, log, has_report ? " and " : "",
                        has_report ? report : "");
}

static bool run_once(const struct sweep *sweep, const json_t *parameters, const char *report,
                     struct error *error)
{
    vec_text words = words_for(sweep, parameters, report);
    char *log_path = memory_format("%.*s.log", (int)(strlen(report) - strlen(".ncu-rep")), report);
    FILE *log = create_log(log_path, error);
    struct process_options options = {.take = take_output, .context = log};
    struct profiler_ending ending = {0};
    bool ran =
        log &&
        process_run_profiler(process_arguments(&words), &options, sweep->request->load.progress,
                             sweep->result->echo, &ending, error) &&
        check_run(ending, report, log_path, error);
    if (log)
        fclose(log);
    vec_text_free(&words);
    free(log_path);
    return ran;
}

static bool is_interrupted(const struct sweep *sweep)
{
    return sweep->request->load.progress->interrupt != 0;
}

/* A configuration counts once all its runs are done. False only where the sweep cannot go on. */
static bool run_configuration(struct sweep *sweep, size_t index, struct error *error)
{
    json_t *parameters = json_array_get(sweep->configurations, index);
    int64_t runs = request_integer(sweep->request, "runs", 1);
    json_t *done = json_array();
    struct buffer label = {0};
    bool ran = true;
    configuration_add_label(&label, parameters);
    for (int64_t run = 0; ran && run < runs; run++) {
        if (is_interrupted(sweep)) {
            ran = error_failed(error, "interrupted before run %lld", (long long)run + 1);
            break;
        }
        char *report =
            memory_format("%s/%zu-%lld.ncu-rep", sweep->folder, index + 1, (long long)run + 1);
        char *line =
            memory_format("[%lld/%lld] %s%srun %lld", (long long)index * runs + run + 1,
                          (long long)json_array_size(sweep->configurations) * runs,
                          buffer_text(&label), label.count ? ", " : "", (long long)run + 1);
        tell(sweep, line);
        ran = run_once(sweep, parameters, report, error);
        json_array_append_new(
            done, json_pack("{sssO}", "report", file_name(report), "parameters", parameters));
        free(line);
        free(report);
    }
    char *path = memory_format("%s/" BENCH_FILE, sweep->folder);
    bool goes_on = ran || error->kind == ERROR_FAILED;
    if (ran) {
        json_array_extend(json_object_get(sweep->finished, "runs"), done);
    } else if (goes_on) {
        error_set_context(error, "%s failed", label.count ? label.at : "the run");
        json_array_append_new(json_object_get(sweep->finished, "failures"),
                              document_text(error->message));
    }
    goes_on = goes_on && document_write(path, sweep->finished, error);
    free(path);
    json_decref(done);
    buffer_free(&label);
    return goes_on;
}

static void take_next_folder(struct sweep *sweep)
{
    do {
        free(sweep->folder);
        sweep->folder = memory_format("ncu-bench%d", ++sweep->number);
    } while (access(sweep->folder, F_OK) == 0);
}

static bool choose_folder(struct sweep *sweep, struct error *error)
{
    const char *chosen = request_text(sweep->request, "keep", NULL);
    vec_text names = {0};
    if (!chosen) {
        take_next_folder(sweep);
        return true;
    }
    sweep->folder = memory_text(chosen);
    bool is_free = !file_is_folder(chosen) || file_list(chosen, &names, error);
    if (names.count)
        is_free = error_usage(
            error, "--keep: %s is not empty, and nsyscope never writes over a report", chosen);
    vec_text_free(&names);
    return is_free;
}

/* Of two sweeps that start at once, one makes the folder and the other takes the next name. */
static bool make_folder(struct sweep *sweep, struct error *error)
{
    if (request_find(sweep->request, "keep"))
        return file_make_folder(sweep->folder, 0777, error);
    while (mkdir(sweep->folder, 0777) != 0) {
        if (errno != EEXIST)
            return error_failed(error, "cannot create the folder %s: %s", sweep->folder,
                                strerror(errno));
        take_next_folder(sweep);
    }
    return true;
}

/* Braces may be the program's own, so this is only a warning. */
static void warn_of_unused(const struct sweep *sweep)
{
    document_each_member (name, value, json_array_get(sweep->configurations, 0)) {
        char *placeholder = memory_format("{%s}", name);
        char *line = memory_format(
            "warning: the command has no %s, so --param %s does not change it", placeholder, name);
        bool is_used = false;
        vec_each (word, &sweep->request->program)
            is_used = is_used || strstr(*word, placeholder);
        if (!is_used)
            tell(sweep, line);
        free(line);
        free(placeholder);
    }
}

static void add_dry_run(const struct sweep *sweep)
{
    for (size_t i = 0; i < json_array_size(sweep->configurations); i++) {
        char *report = memory_format("%s/%zu-1.ncu-rep", sweep->folder, i + 1);
        vec_text words = words_for(sweep, json_array_get(sweep->configurations, i), report);
        struct buffer line = {0};
        buffer_add_arguments(&line, &words);
        text_add_clean(&sweep->result->page, buffer_text(&line), false);
        buffer_add(&sweep->result->page, "\n");
        buffer_free(&line);
        vec_text_free(&words);
        free(report);
    }
}

static bool run_configurations(struct sweep *sweep, struct error *error)
{
    size_t count = json_array_size(sweep->configurations);
    bool done = make_folder(sweep, error);
    for (size_t i = 0; done && i < count && !is_interrupted(sweep); i++)
        done = run_configuration(sweep, i, error);
    if (!is_interrupted(sweep))
        return done && json_array_size(json_object_get(sweep->finished, "runs"));
    error_set(error, ERROR_FAILED, "the sweep was interrupted; its reports and logs are in %s",
              sweep->folder);
    if (json_array_size(json_object_get(sweep->finished, "runs")))
        error_set_hint(error, "nsyscope ncu stats %s reads the configurations that were finished",
                       sweep->folder);
    return false;
}

static bool run_all(struct sweep *sweep, struct error *error)
{
    struct progress *progress = sweep->request->load.progress;
    if (!progress_hold_interrupts(progress))
        return error_cancelled(error);
    bool done = run_configurations(sweep, error);
    progress_release_interrupts(progress);
    if (!done)
        return false;
    if (json_array_size(json_object_get(sweep->finished, "failures")))
        sweep->result->exit_code = ERROR_FAILED;
    done = ncu_stats_add_sweep(&sweep->benchmark, sweep->folder, sweep->result, error) &&
           ncu_stats_add_rows(sweep->result, &sweep->benchmark, sweep->request, error);
    result_note(sweep->result, "the reports are in %s, which nsyscope ncu stats reads",
                sweep->folder);
    return done ||
           error_context(error, "the runs are kept for nsyscope ncu stats %s", sweep->folder);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    if (!request->program.count)
        return error_usage(
            error, "ncu bench needs a command after --, as in: --param n=512,1024 -- ./gemm {n}");
    char *program = ncu_find_program();
    struct sweep sweep = {
        request, result,
        .finished = json_pack("{sis[]s[]}", "version", BENCH_VERSION, "runs", "failures")};
    bool done =
        ncu_stats_prepare(&sweep.benchmark, &sweep.configurations, request, METRIC_DURATION, error);
    sweep.configurations = sweep.configurations ? sweep.configurations : json_pack("[{}]");
    done = done && plan_words(&sweep, program ? program : "ncu", error) &&
           choose_folder(&sweep, error);
    if (done)
        warn_of_unused(&sweep);
    if (done && request_find(request, "dry-run"))
        add_dry_run(&sweep);
    else if (done && !program)
        done = error_failed(
            error, "ncu bench needs ncu; put it on PATH, or set NSYSCOPE_NCU to the program");
    else if (done)
        done = run_all(&sweep, error);
    benchmark_free(&sweep.benchmark);
    json_decref(sweep.configurations);
    json_decref(sweep.finished);
    vec_text_free(&sweep.start);
    free(sweep.folder);
    free(program);
    return done;
}

static const struct parameter parameters[] = {
    STATS_PARAMETERS,
    {"keep", PARAMETER_TEXT, "DIR", .help = "the folder for the reports (default: ncu-bench1)"},
    {"ncu", PARAMETER_TEXT, "'OPTIONS'", .help = "pass these extra options to ncu"},
    {"dry-run", PARAMETER_FLAG, .help = "print each configuration's command; run nothing"},
    {0},
};

const struct command ncu_bench_command = {
    .name = "ncu bench",
    .summary = "run a parameter sweep under ncu",
    .usage = "[--runs N] [--param n=512,1024] [flags] -- COMMAND {n}",
    .effect = EFFECT_RUNS_PROGRAMS,
    .input = INPUT_NONE,
    .parameters = parameters,
    .run = run,
};
