/* From launches or ranges to runs, and from runs to figures. */
#include "analysis/benchmark.h"

#include <math.h>

#include "base/expression.h"
#include "base/sort.h"

#define PYTHON_DOMAIN "nsight-python"

void configuration_add_label(struct buffer *out, json_t *configuration)
{
    document_each_member (name, value, configuration) {
        buffer_format(out, "%s%s=%s", out->count ? " " : "", name,
                      json_is_string(value) ? json_string_value(value) : "?");
    }
}

/* One launch, or one range. */
struct item {
    struct ncu_launch *launch;
    struct event range;
    const struct subset *subset;
};

typedef VEC(struct item) vec_items;

typedef MAP(vec_items) items_by_annotation;

static bool has_text(const vec_text *texts, const char *text)
{
    vec_each (each, texts)
        if (!strcmp(*each, text))
            return true;
    return false;
}

static void gather(items_by_annotation *all, const struct benchmark *benchmark,
                   const char *annotation, struct item item)
{
    if (benchmark->chosen.count && !has_text(&benchmark->chosen, annotation))
        return;
    vec_items *items = map_at(all, annotation, strlen(annotation), (vec_items){0});
    vec_push(items, item);
}

/* Nsight Python launches this kernel in place of a run that has failed. */
static bool is_failure(struct item item)
{
    return item.launch && strstr(item.launch->name, "dummy_kernel_failure");
}

/* False for a name that the item does not have. */
static bool measure(struct item item, const char *name, double *value)
{
    if (item.launch) {
        bool has_failed = is_failure(item);
        *value = has_failed ? NAN : ncu_number(item.launch, name);
        return has_failed || ncu_find(item.launch, name);
    }
    struct tally tally = subset_tally(item.subset);
    struct work work = tally_of(&tally, range_tree_node_for(item.range));
    bool is_traced = item.range.profile->facts.rows[EVENT_CALL];
    bool is_cpu = !strcmp(name, "cpu_ns");
    bool is_gpu = !strcmp(name, "gpu_ns");
    *value = is_cpu       ? (double)span_length(event_span(item.range))
             : !is_traced ? NAN
             : is_gpu     ? (double)work.gpu_ns
                          : work.kernels;
    return is_cpu || is_gpu || !strcmp(name, "kernels");
}

struct run_items {
    const struct benchmark *benchmark;
    const struct item *items;
    size_t count;
    const json_t *parameters;
};

static bool measure_run(void *context, const char *name, double *value)
{
    const struct run_items *run = context;
    enum combining how = run->benchmark->combining;
    const char *parameter = document_get_text(run->parameters, name, NULL);
    if (parameter)
        return number_parse_real(parameter, value);
    for (size_t i = 0; i < run->count; i++) {
        double own = NAN;
        if (!measure(run->items[i], name, &own))
            return false;
        *value = !i                    ? own
                 : isnan(*value + own) ? NAN
                 : how == COMBINE_MAX  ? fmax(*value, own)
                 : how == COMBINE_MIN  ? fmin(*value, own)
                                       : *value + own;
    }
    *value /= how == COMBINE_MEAN ? (double)run->count : 1;
    return true;
}

static struct trial *trial_for(struct benchmark *benchmark, uint32_t annotation, const char *label,
                               json_t *parameters)
{
    uint32_t configuration = intern_text(&benchmark->labels, label);
    benchmark->parameters = benchmark->parameters ? benchmark->parameters : json_array();
    if (configuration == json_array_size(benchmark->parameters))
        json_array_append_new(benchmark->parameters,
                              parameters ? json_incref(parameters) : json_object());
    const uint32_t key[] = {annotation, configuration};
    return map_at(&benchmark->trials, key, sizeof key,
                  (struct trial){.annotation = annotation, .configuration = configuration});
}

static bool add_run(struct trial *trial, struct run_items *run, struct error *error)
{
    vec_each (each, &run->benchmark->measures) {
        double value = NAN;
        if (each->expression &&
            !expression_evaluate(each->expression, measure_run, run, &value, error))
            return error_context(error, "--derive %s", each->name);
        if (!each->expression && !measure_run(run, each->name, &value))
            return run->items->launch
                       ? error_usage(error, "there is no metric %s; ncu --metrics collects it",
                                     each->name)
                       : error_usage(error, "a range has cpu_ns, gpu_ns and kernels, and no %s",
                                     each->name);
        vec_push(&trial->values, value);
    }
    return true;
}

static bool are_one_kernel(struct item a, struct item b)
{
    return !strcmp(a.launch->name, b.launch->name) || is_failure(a) || is_failure(b);
}

/* A run is the shortest sequence of kernels that repeats; or where all differ, all of them. */
static size_t guess_run_length(const struct item *items, size_t count)
{
    enum { LONGEST_RUN = 64 };
    bool has_twins = !items->launch;
    for (size_t length = 1; items->launch && length < MIN(count, (size_t)LONGEST_RUN); length++) {
        bool repeats = count % length == 0;
        for (size_t i = length; repeats && i < count; i++)
            repeats = are_one_kernel(items[i], items[i - length]);
        if (repeats)
            return length;
    }
    for (size_t i = 1; !has_twins && i < count; i++)
        has_twins = are_one_kernel(items[i], items[i - 1]);
    return has_twins ? 1 : count;
}

/* Where the configurations are not known, the shapes of a run's launches stand for them. */
static void add_guessed_label(struct buffer *out, const struct item *items, size_t count)
{
    for (size_t i = 0; i < MIN(count, (size_t)2) && items[i].launch && items[i].launch->has_shape;
         i++)
        buffer_format(out, "%sgrid %s block %s", i ? ", " : "",
                      launch_shape(items[i].launch->grid).text,
                      launch_shape(items[i].launch->block).text);
}

static bool add_annotation(struct benchmark *benchmark, const char *name, const vec_items *items,
                           struct layout layout, struct error *error)
{
    uint32_t annotation = intern_text(&benchmark->annotations, name);
    size_t known = json_array_size(layout.configurations);
    size_t runs = (size_t)layout.runs;
    size_t length = known && runs ? items->count / (known * runs)
                                  : guess_run_length(items->at, items->count / MAX(known, 1));
    if (!length || items->count % (MAX(known, 1) * MAX(runs, 1) * length) ||
        (!items->at->launch && length > 1))
        return error_usage(
            error, "'%s' has %zu %s, which do not make %s of %zu each; check --param and --runs",
            name, items->count, items->at->launch ? "launches in this file" : "ranges",
            number_of((int64_t)MAX(known, 1), "configuration").text, MAX(runs, 1));
    if (length > 1 && benchmark->combining == COMBINE_NEVER) {
        error_set(error, ERROR_USAGE, "'%s' launches %zu kernels in a run, %s first", name, length,
                  items->at->launch->function);
        return error_hint(
            error,
            "say how they combine with --combine sum, or leave some out with --ignore KERNEL");
    }
    runs = known ? items->count / known / length : runs;
    struct buffer label = {0};
    bool added = true;
    for (size_t first = 0; added && first < items->count; first += length) {
        size_t place = runs ? first / length / runs : 0;
        json_t *parameters = json_array_get(layout.configurations, place);
        bool has_failed = is_failure(items->at[first]);
        if (runs || !has_failed)
            buffer_cut(&label, 0);
        if (known)
            configuration_add_label(&label, parameters);
        else if (runs)
            buffer_format(&label, "#%zu", place + 1);
        else if (!has_failed)
            add_guessed_label(&label, items->at + first, length);
        benchmark->guessed |= !runs && label.count;
        added =
            add_run(trial_for(benchmark, annotation, buffer_text(&label), parameters),
                    &(struct run_items){benchmark, items->at + first, length, parameters}, error);
    }
    buffer_free(&label);
    return added;
}

/* Frees `all`. */
static bool add_annotations(struct benchmark *benchmark, items_by_annotation *all,
                            struct layout layout, struct error *error)
{
    bool added = true;
    for (uint32_t i = 0; i < all->count; i++) {
        added = added &&
                add_annotation(benchmark, intern_key(&all->keys, i), &all->at[i], layout, error);
        vec_free(&all->at[i]);
    }
    map_free(all);
    return added;
}

static const char *python_annotation(const struct ncu_launch *launch)
{
    vec_each (range, &launch->ranges)
        if (!strcmp(range->domain, PYTHON_DOMAIN))
            return range->name;
    return NULL;
}

/* One that was asked for, or else the innermost. */
static const char *own_annotation(const struct benchmark *benchmark,
                                  const struct ncu_launch *launch)
{
    vec_each (range, &launch->ranges)
        if (has_text(&benchmark->chosen, range->name))
            return range->name;
    return launch->ranges.count ? vec_last(&launch->ranges)->name : NULL;
}

bool benchmark_add_report(struct benchmark *benchmark, struct ncu_report *report,
                          struct layout layout, struct error *error)
{
    items_by_annotation all = {0};
    bool is_pythons = false;
    bool has_ranges = false;
    vec_each (launch, &report->launches) {
        is_pythons = is_pythons || python_annotation(launch);
        has_ranges = has_ranges || launch->ranges.count;
    }
    vec_each (launch, &report->launches) {
        const char *annotation = is_pythons   ? python_annotation(launch)
                                 : has_ranges ? own_annotation(benchmark, launch)
                                 : has_text(&benchmark->chosen, launch->function) ? launch->function
                                                                                  : launch->name;
        benchmark->dropped += !annotation;
        if (annotation && !has_text(&benchmark->ignored, launch->function) &&
            !has_text(&benchmark->ignored, launch->name))
            gather(&all, benchmark, annotation, (struct item){.launch = launch});
    }
    return add_annotations(benchmark, &all, layout, error) ||
           error_context(error, "%s", report->path);
}

bool benchmark_add_ranges(struct benchmark *benchmark, const struct selection *selection,
                          struct layout layout, struct error *error)
{
    bool added = true;
    vec_each (subset, &selection->subsets) {
        items_by_annotation all = {0};
        struct index_range ranges = profile_role_events(subset->profile, ROLE_RANGES);
        vec_keyed order = {0};
        subset_each (range, subset, ranges)
            vec_push(&order, (struct keyed){event_span(range).start_ns, range.id});
        sort_keyed(order.at, order.count);
        vec_each (each, &order) {
            struct event range = {subset->profile, each->item};
            if (!(event_class_of(range)->flags & CLASS_UNCLOSED))
                gather(&all, benchmark,
                       has_text(&benchmark->chosen, event_name(range)) ? event_name(range)
                                                                       : event_merged_name(range),
                       (struct item){NULL, range, subset});
        }
        vec_free(&order);
        added = add_annotations(benchmark, &all, layout, error) && added;
    }
    return added;
}

void benchmark_free(struct benchmark *benchmark)
{
    vec_each (each, &benchmark->measures) {
        free(each->name);
        free(each->unit);
        free(each->expression);
    }
    vec_each (trial, &benchmark->trials)
        vec_free(&trial->values);
    vec_free(&benchmark->measures);
    map_free(&benchmark->trials);
    vec_text_free(&benchmark->ignored);
    vec_text_free(&benchmark->chosen);
    intern_free(&benchmark->annotations);
    intern_free(&benchmark->labels);
    json_decref(benchmark->parameters);
}

struct trial_figures trial_figures(const struct benchmark *benchmark, const struct trial *trial,
                                   size_t measure)
{
    struct trial_figures figures = {0, 0, NAN, NAN, NAN, NAN, NAN, NAN};
    double squares = 0;
    for (size_t i = measure; i < trial->values.count; i += benchmark->measures.count) {
        double value = trial->values.at[i];
        if (isnan(value))
            continue;
        double step = value - figures.mean;
        figures.mean += step / (double)++figures.runs;
        squares += step * (value - figures.mean);
        figures.least = fmin(figures.least, value);
        figures.most = fmax(figures.most, value);
    }
    figures.mean = figures.runs ? figures.mean : NAN;
    if (figures.runs < 2)
        return figures;
    figures.deviation = sqrt(squares / (double)(figures.runs - 1));
    figures.low = figures.mean - 1.96 * figures.deviation / sqrt((double)figures.runs);
    figures.high = 2 * figures.mean - figures.low;
    figures.relative = figures.mean == 0 ? NAN : 100 * figures.deviation / fabs(figures.mean);
    return figures;
}

const struct trial *benchmark_find(const struct benchmark *benchmark, uint32_t annotation,
                                   uint32_t configuration)
{
    const uint32_t key[] = {annotation, configuration};
    uint32_t index = intern_find(&benchmark->trials.keys, key, sizeof key);
    return index == NONE ? NULL : &benchmark->trials.at[index];
}
