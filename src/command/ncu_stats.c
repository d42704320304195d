#include "ncu_stats.h"

#include "base/file.h"
#include "base/text.h"
#include "command/registry.h"
#include "input/formats.h"

enum { BAR_WIDTH = 20 };

static const struct column columns[] = {
    {"annotation", "annotation", VALUE_TEXT, false},
    {"configuration", "configuration", VALUE_TEXT, false},
    {"metric", "metric", VALUE_TEXT, false},
    {.key = "unit", .type = VALUE_TEXT},
    {.key = "mean", .type = VALUE_REAL},
    {NULL, "mean", VALUE_CHART, false},
    {NULL, "", VALUE_CHART, false},
    {"runs", "runs", VALUE_COUNT, false},
    {.key = "stddev", .type = VALUE_REAL},
    {.key = "min", .type = VALUE_REAL},
    {.key = "max", .type = VALUE_REAL},
    {.key = "ci95_low", .type = VALUE_REAL},
    {.key = "ci95_high", .type = VALUE_REAL},
    {.key = "relative_stddev_percent", .type = VALUE_REAL},
    {NULL, "σ", VALUE_CHART, false},
    {.key = "stable", .type = VALUE_FLAG},
    {NULL, "stable", VALUE_CHART, false},
    {.key = "geomean", .type = VALUE_REAL},
    {NULL, "95% interval", VALUE_TEXT, false},
    {NULL, "min to max", VALUE_TEXT, false},
    {NULL, "geomean", VALUE_TEXT, false},
};

static void add_list(vec_text *items, const char *text)
{
    char *copy = memory_text(text);
    char *rest = copy;
    for (const char *item = NULL; (item = strsep(&rest, ","));)
        if (*text_skip_spaces(item))
            vec_push(items, text_trimmed(item));
    free(copy);
}

/* Replaces each configuration by one for each value of "NAME=VALUE,VALUE". */
static bool multiply(json_t **configurations, const char *text, struct error *error)
{
    char *start = memory_text_part(text, strcspn(text, "="));
    char *name = text_trimmed(start);
    vec_text values = {0};
    add_list(&values, strchr(text, '=') ? strchr(text, '=') + 1 : "");
    json_t *before = *configurations ? *configurations : json_pack("[{}]");
    bool valid = *name && values.count && !json_object_get(json_array_get(before, 0), name) &&
                 text_is_plain(name, strlen(name), ' ', '{');
    if (!valid)
        error_set(error, ERROR_USAGE, "--param: '%s' is not a new NAME=VALUE,VALUE", text);
    valid = valid &&
            (json_array_size(before) * values.count <= MOST_CONFIGURATIONS ||
             error_usage(error, "--param: the limit is %d configurations", MOST_CONFIGURATIONS));
    *configurations = json_array();
    for (size_t i = 0; valid && i < json_array_size(before); i++) {
        vec_each (value, &values) {
            json_t *own = json_copy(json_array_get(before, i));
            json_object_set_new(own, name, document_text(*value));
            json_array_append_new(*configurations, own);
        }
    }
    json_decref(before);
    vec_text_free(&values);
    free(name);
    free(start);
    return valid;
}

static bool add_derived(struct benchmark *benchmark, const char *text, struct error *error)
{
    const char *equals = strchr(text, '=');
    size_t length = strcspn(text, "[=");
    char *name = memory_text_part(text, length);
    bool valid = equals && *text_skip_spaces(name);
    if (valid)
        vec_push(&benchmark->measures,
                 (struct measure_name){
                     text_trimmed(name),
                     text[length] == '['
                         ? memory_text_part(text + length + 1, strcspn(text + length + 1, "]="))
                         : memory_text(""),
                     memory_text(equals + 1)});
    free(name);
    return valid || error_usage(error, "--derive: '%s' is not NAME=EXPRESSION", text);
}

bool ncu_stats_prepare(struct benchmark *benchmark, json_t **configurations,
                       const struct request *request, const char *usual_metrics,
                       struct error *error)
{
    vec_text metrics = {0};
    bool valid = true;
    benchmark->combining = (enum combining)(request_integer(request, "combine", -1) + 1);
    vec_each (argument, &request->arguments) {
        const char *flag = argument->parameter->name;
        if (!strcmp(flag, "metric"))
            add_list(&metrics, argument->text);
        else if (!strcmp(flag, "ignore"))
            vec_push(&benchmark->ignored, memory_text(argument->trimmed));
        else if (!strcmp(flag, "annotation"))
            vec_push(&benchmark->chosen, memory_text(argument->trimmed));
        else if (!strcmp(flag, "param"))
            valid = valid && multiply(configurations, argument->text, error);
    }
    if (!metrics.count)
        add_list(&metrics, usual_metrics);
    vec_each (metric, &metrics) {
        bool is_of_timeline = !strcmp(*metric, "gpu_ns") || !strcmp(*metric, "cpu_ns");
        char *unit = memory_text(is_of_timeline ? "ns" : ncu_unit(*metric).text);
        vec_push(&benchmark->measures, (struct measure_name){*metric, unit, NULL});
    }
    vec_free(&metrics);
    vec_each (argument, &request->arguments)
        valid = valid && (strcmp(argument->parameter->name, "derive") != 0 ||
                          add_derived(benchmark, argument->text, error));
    return valid;
}

static bool add_reports(struct benchmark *benchmark, const char *path, struct layout layout,
                        struct result *result, struct error *error)
{
    struct launch_set set = {0};
    bool added = launch_set_add(&set, path, error);
    vec_each (report, &set.reports) {
        added = added && benchmark_add_report(benchmark, *report, layout, error);
        result_warn_each(result, &(*report)->warnings);
    }
    launch_set_free(&set);
    return added;
}

bool ncu_stats_add_sweep(struct benchmark *benchmark, const char *folder, struct result *result,
                         struct error *error)
{
    char *path = memory_format("%s/" BENCH_FILE, folder);
    json_t *sweep = NULL;
    bool added = document_read(path, BENCH_VERSION, &sweep, error) == DOCUMENT_READ;
    const json_t *runs = json_object_get(sweep, "runs");
    document_each (failure, json_object_get(sweep, "failures"))
        if (json_is_string(failure))
            result_warn(result, json_string_value(failure));
    for (size_t i = 0; added && i < json_array_size(runs); i++) {
        json_t *only = json_pack("[O?]", json_object_get(json_array_get(runs, i), "parameters"));
        char *report = memory_format(
            "%s/%s", folder, file_name(document_get_text(json_array_get(runs, i), "report", "")));
        added = add_reports(benchmark, report, (struct layout){only, 1}, result, error);
        json_decref(only);
        free(report);
    }
    json_decref(sweep);
    free(path);
    return added;
}

struct measure_table {
    const struct benchmark *benchmark;
    uint32_t against; /* an annotation, or NONE */
    size_t measure;
    double *means;      /* of each trial, as they are shown */
    double *logarithms; /* these two are sums for each annotation */
    int64_t *counts;
    double most;
};

static void take_means(struct measure_table *table)
{
    const struct benchmark *benchmark = table->benchmark;
    for (size_t i = 0; i < benchmark->trials.count; i++) {
        const struct trial *trial = &benchmark->trials.at[i];
        double mean = trial_figures(benchmark, trial, table->measure).mean;
        if (table->against != NONE) {
            const struct trial *base =
                benchmark_find(benchmark, table->against, trial->configuration);
            mean /= base ? trial_figures(benchmark, base, table->measure).mean : NAN;
        }
        table->means[i] = isfinite(mean) ? mean : NAN;
        table->most = fmax(table->most, table->means[i]);
        table->logarithms[trial->annotation] += isfinite(mean) ? log(mean) : 0;
        table->counts[trial->annotation] += isfinite(mean) != 0;
    }
}

static void add_row(struct result *result, const struct measure_table *table, size_t index)
{
    const struct benchmark *benchmark = table->benchmark;
    const struct trial *trial = &benchmark->trials.at[index];
    const struct measure_name *measure = &benchmark->measures.at[table->measure];
    struct trial_figures figures = trial_figures(benchmark, trial, table->measure);
    double geomean =
        table->counts[trial->annotation]
            ? exp(table->logarithms[trial->annotation] / (double)table->counts[trial->annotation])
            : NAN;
    const char *unit = table->against == NONE ? measure->unit : "";
    struct short_text words[] = {metric_text(figures.relative, "%"), metric_text(geomean, unit)};
    struct buffer texts[4] = {0};
    bool is_stable = figures.relative < 2 - 1e-9;
    buffer_format(&texts[0], "%s%s", metric_text(table->means[index], unit).text,
                  table->against != NONE && !isnan(table->means[index]) ? "×" : "");
    if (measure->expression && *unit && strcmp(unit, "%") != 0 && !strchr(texts[0].at, ' '))
        buffer_format(&texts[0], " %s", unit);
    for (int64_t i = 0; table->means[index] > 0 &&
                        i < MAX(number_rounded(BAR_WIDTH * table->means[index] / table->most), 1);
         i++)
        buffer_add(&texts[1], "█");
    if (figures.runs > 1) {
        buffer_format(&texts[2], "%s to %s", metric_text(figures.low, measure->unit).text,
                      metric_text(figures.high, measure->unit).text);
        buffer_format(&texts[3], "%s to %s", metric_text(figures.least, measure->unit).text,
                      metric_text(figures.most, measure->unit).text);
    }
    const struct value row[LENGTH(columns)] = {
        value_of_text(intern_key(&benchmark->annotations, trial->annotation)),
        value_of_text(intern_key(&benchmark->labels, trial->configuration)),
        value_of_text(measure->name),
        value_of_text(measure->unit),
        value_of_real(table->means[index]),
        value_of_text(texts[0].at),
        value_of_text(buffer_text(&texts[1])),
        value_of(figures.runs),
        value_of_real(figures.deviation),
        value_of_real(figures.least),
        value_of_real(figures.most),
        value_of_real(figures.low),
        value_of_real(figures.high),
        value_of_real(figures.relative),
        value_of_text(words[0].text),
        value_if(!isnan(figures.relative), is_stable),
        isnan(figures.relative) ? UNKNOWN : value_of_text(is_stable ? "yes" : "no"),
        value_of_real(geomean),
        value_of_text(texts[2].at),
        value_of_text(texts[3].at),
        value_of_text(words[1].text)};
    result_add_row(result, row, NULL);
    for (size_t i = 0; i < LENGTH(texts); i++)
        buffer_free(&texts[i]);
}

static bool find_annotation(const struct benchmark *benchmark, const char *name, uint32_t *found,
                            struct error *error)
{
    struct buffer all = {0};
    *found = intern_find(&benchmark->annotations, name, strlen(name));
    for (uint32_t i = 0; *found == NONE && i < intern_count(&benchmark->annotations); i++) {
        *found = text_same(intern_key(&benchmark->annotations, i), name) ? i : NONE;
        buffer_format(&all, "%s'%s'", i ? ", " : "", intern_key(&benchmark->annotations, i));
    }
    if (*found == NONE)
        error_set(error, ERROR_USAGE, "--normalize: there is no annotation '%s'; there are %s",
                  name, all.count ? all.at : "none");
    buffer_free(&all);
    return *found != NONE;
}

bool ncu_stats_add_rows(struct result *result, const struct benchmark *benchmark,
                        const struct request *request, struct error *error)
{
    uint32_t against = NONE;
    size_t annotations = intern_count(&benchmark->annotations);
    if (request_find(request, "normalize") &&
        !find_annotation(benchmark, request_trimmed(request, "normalize"), &against, error))
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    if (benchmark->measures.count == 1)
        result_hide_column(result, "metric");
    if (intern_count(&benchmark->labels) == 1 && !*intern_key(&benchmark->labels, 0))
        result_hide_column(result, "configuration");
    result_add_figure(
        result, "normalized_against", NULL, VALUE_TEXT,
        value_of_text(against == NONE ? NULL : intern_key(&benchmark->annotations, against)));
    for (size_t measure = 0; measure < benchmark->measures.count; measure++) {
        struct measure_table table = {benchmark,
                                      against,
                                      measure,
                                      .means =
                                          memory_zeroed(benchmark->trials.count, sizeof(double)),
                                      .logarithms = memory_zeroed(annotations, sizeof(double)),
                                      .counts = memory_zeroed(annotations, sizeof(int64_t))};
        take_means(&table);
        for (size_t i = 0; i < benchmark->trials.count; i++)
            add_row(result, &table, i);
        free(table.means);
        free(table.logarithms);
        free(table.counts);
    }
    if (benchmark->measures.count == 1 && benchmark->trials.count)
        result_note(result, "the metric is %s", benchmark->measures.at[0].name);
    if (against != NONE)
        result_note(
            result,
            "means and geomeans are ratios to those of '%s'; the other figures are not scaled",
            intern_key(&benchmark->annotations, against));
    if (benchmark->guessed)
        result_note(result, "a report does not record configurations, so they are told apart by "
                            "grid and block; --param and --runs name them");
    if (benchmark->dropped)
        result_note(result, "%s outside any annotation left out",
                    number_of(benchmark->dropped, "kernel").text);
    if (!benchmark->trials.count)
        result_note(result, "nothing to measure: there is no such NVTX range, or no kernel in one");
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const vec_text *paths = request->session ? &request->workspace->paths : &request->paths;
    const char *first = paths->count ? paths->at[0] : "";
    bool is_timeline = (request->trace && !request->workspace->is_reports_only) || !paths->count ||
                       (input_is_profile(first) && !ncu_is_report(first)) ||
                       (session_is_folder(first) && !request->workspace->is_reports_only);
    struct benchmark benchmark = {0};
    json_t *configurations = NULL;
    bool done = ncu_stats_prepare(&benchmark, &configurations, request,
                                  is_timeline ? "gpu_ns,cpu_ns" : METRIC_DURATION, error);
    struct layout layout = {configurations, request_integer(request, "runs", 0)};
    if (is_timeline)
        done = done && request_open(request, error) && request_select(request, error) &&
               benchmark_add_ranges(&benchmark, &request->selection, layout, error);
    else if (scope_is_filtered(&request->scope) || request->scope.trimmed)
        done = error_usage(error, "the scope flags are for timelines; of a report, --annotation "
                                  "and --ignore pick launches");
    for (size_t i = 0; done && !is_timeline && i < paths->count; i++)
        done = file_is_in(paths->at[i], BENCH_FILE)
                   ? ncu_stats_add_sweep(&benchmark, paths->at[i], result, error)
                   : add_reports(&benchmark, paths->at[i], layout, result, error);
    done = done && ncu_stats_add_rows(result, &benchmark, request, error);
    json_decref(configurations);
    benchmark_free(&benchmark);
    return done;
}

const struct command ncu_stats_command = {
    .name = "ncu stats",
    .summary = "give statistics over repeated runs",
    .usage = "REPORT... | FOLDER | PROFILE... [flags]",
    .is_of_reports = true,
    .effect = EFFECT_READS,
    .input = INPUT_PATHS,
    .parameters = (const struct parameter[]){STATS_PARAMETERS, {0}},
    .run = run,
};
