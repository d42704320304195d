#include "analysis/range_flame.h"
#include "base/text.h"
#include "command/registry.h"
#include "export/events.h"
#include "export/folded.h"
#include "export/perfetto.h"
#include "request/bookmark.h"
#include "result/print.h"
#include "sample_flags.h"

static bool check_request(const struct request *request, const char *format, struct error *error)
{
    const char *given = request_text(request, "format", format);
    return text_same(given, format) ||
           error_usage(error, "%s cannot write --format %s", request->command->name, given);
}

static bool check_no_limit(const struct request *request, struct error *error)
{
    return !request_integer(request, "limit", 0) ||
           error_usage(error,
                       "%s has no rows to --limit; give a scope, such as --iteration or --trim",
                       request->command->name);
}

static bool print_row(void *context, const struct result *result, const struct value *row)
{
    struct printer *printer = context;
    progress_advance(printer->progress, 1);
    return printer_add_row(printer, result, row);
}

static bool write_rows(struct request *request, struct result *result, enum format format,
                       struct error *error)
{
    struct progress *progress = request->load.progress;
    struct printer printer = {result->stream, format, .batch_bytes = PRINTER_BATCH_BYTES,
                              .progress = progress};
    unsigned kinds = request_choices(request, "kind");
    struct search search;
    if (!check_request(request, format == FORMAT_CSV ? "csv" : "json", error) ||
        !search_init(&search, &request->selection, "", false, kinds ? kinds : ~0U, error))
        return false;
    int64_t limit = request_integer(request, "limit", 0);
    struct result rows = {
        .limit = limit ? (size_t)limit : SIZE_MAX, .sink = print_row, .sink_context = &printer};
    if (request_find(request, "output"))
        progress_begin(progress, "writing", search.count);
    export_rows(&rows, &search, true);
    trace_add_notes(&rows.notes, request->trace, false);
    printer_finish(&printer, &rows);
    result->is_written = true;
    result->rows_left_out = rows.rows_left_out;
    if (!search.count)
        result_note(result, "no event is in scope");
    result_free(&rows);
    search_free(&search);
    return true;
}

static bool run_csv(struct request *request, struct result *result, struct error *error)
{
    return write_rows(request, result, FORMAT_CSV, error);
}

static bool run_json(struct request *request, struct result *result, struct error *error)
{
    return write_rows(request, result, FORMAT_JSON, error);
}

static bool run_perfetto(struct request *request, struct result *result, struct error *error)
{
    const struct scope *scope = &request->scope;
    struct named_store store = {0};
    struct perfetto_export export = {&request->selection, .progress = request->load.progress};
    if (!check_no_limit(request, error) || !check_request(request, "json", error))
        return false;
    struct span window = scope->trimmed        ? scope->window
                         : scope->picked.count ? selection_extent(&request->selection)
                                               : SPAN_ALL;
    request_open_store(request, &store, STORE_BOOKMARKS, result, ERROR_IGNORED);
    vec_each (item, &store.items) {
        struct span span = bookmark_of(item).span;
        if (span_touches(span, window))
            vec_push(&export.bookmarks,
                     (struct annotation){item->name, stored_item_note(item), span});
    }
    if (request_find(request, "output"))
        progress_begin(export.progress, "writing", request->selection.count);
    perfetto_write(result->stream, &export);
    result->is_written = true;
    if (!export.events)
        result_note(result, "no event is in scope");
    if (export.origin_ns)
        result_note(result,
                    "time 0 in the file is %s of the profile, as Perfetto cannot hold such times; "
                    "each event has its own start_ns",
                    duration_text_exact(export.origin_ns).text);
    vec_free(&export.bookmarks);
    named_store_close(&store);
    return true;
}

static bool write_samples(struct request *request, struct result *result, struct error *error)
{
    struct sample_set set;
    struct flame flame = {0};
    bool is_made = request_samples(&set, request, result, error);
    if (is_made) {
        flame_of_samples(&flame, &set, false);
        folded_write(result->stream, &flame);
        result->is_written = true;
    }
    flame_free(&flame);
    sample_set_free(&set);
    return is_made;
}

static bool run_folded(struct request *request, struct result *result, struct error *error)
{
    struct flame_recipe recipe = {request_find(request, "cpu") ? MEASURE_CPU : MEASURE_GPU,
                                  .full_names = request_find(request, "full-names") != NULL};
    struct flame flame;
    if (!check_no_limit(request, error) || !check_request(request, "folded", error))
        return false;
    if (request_find(request, "samples") || request_find(request, "python") ||
        request_find(request, "idle"))
        return recipe.measure == MEASURE_CPU
                   ? error_usage(error,
                                 "--cpu writes the time of ranges, and cannot go with samples")
                   : write_samples(request, result, error);
    flame_of_ranges(&flame, &request->selection, recipe);
    struct folded_counts counts = folded_write(result->stream, &flame);
    flame_free(&flame);
    result->is_written = true;
    if (!counts.lines && recipe.measure == MEASURE_CPU)
        result_note(result, "no NVTX range is in scope");
    else if (!counts.lines)
        result_note(result, "no GPU work is in scope; --cpu writes the CPU time of ranges");
    if (counts.narrowed)
        result_note(result, "ranges overlap, so the time of %s is scaled down to fit the parent",
                    number_of(counts.narrowed, "stack").text);
    if (counts.too_deep)
        result_note(result, "stacks are cut to %d frames, which leaves out %s; the sum is the same",
                    FOLDED_DEEPEST, number_of(counts.too_deep, "range").text);
    return true;
}

static const struct parameter folded_parameters[] = {
    {"cpu", PARAMETER_FLAG, .help = "write the ranges' CPU time, and not their GPU time"},
    {"full-names", PARAMETER_FLAG, .help = "write demangled kernel names"},
    {"samples", PARAMETER_FLAG, .help = "write the stacks of CPU samples, with their counts"},
    PYTHON_PARAMETER,
    IDLE_PARAMETER,
    {0},
};

static const struct parameter row_parameters[] = {
    {"kind", PARAMETER_CHOICES, .choices = kind_keys,
     .help = "keep only these kinds of event; separate with commas"},
    {0},
};

#define EXPORT(word, ...)                                                               \
    {                                                                                   \
        .name = "export " word, .effect = EFFECT_WRITES_FILES, .input = INPUT_PROFILES, \
        .part = PART_SUFFICES, .summary = __VA_ARGS__                                   \
    }

const struct command export_perfetto_command =
    EXPORT("perfetto", "write Chrome trace JSON, for Perfetto",
           .ignores = COMMON_FORMAT | COMMON_LIMIT | COMMON_ASCII, .run = run_perfetto);

const struct command export_csv_command =
    EXPORT("csv", "write a CSV row for each event", .ignores = COMMON_FORMAT | COMMON_ASCII,
           .parameters = row_parameters, .run = run_csv);

const struct command export_json_command =
    EXPORT("json", "write a JSON object for each event", .ignores = COMMON_FORMAT | COMMON_ASCII,
           .parameters = row_parameters, .run = run_json);

const struct command export_folded_command =
    EXPORT("folded", "write folded stacks of GPU time, for flame graphs",
           .ignores = COMMON_FORMAT | COMMON_LIMIT | COMMON_ASCII, .parameters = folded_parameters,
           .run = run_folded);
