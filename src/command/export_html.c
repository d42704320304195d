#include "base/file.h"
#include "command/registry.h"
#include "page/page.h"
#include "page_rows.h"
#include "request/bookmark.h"
#include "result/print.h"

enum { MOST_EVENTS = 200000, MOST_MEGABYTES = 64 };

#define SUGGESTION "give a scope, such as --iteration 3, --trim 1s 2s or --gpu 0"

/* Adds the result as a member of the page's data, and empties it for the next. */
static void add_member(FILE *data, const char *key, struct result *result)
{
    struct printer printer = {.stream = data, .format = FORMAT_JSON};
    fprintf(data, ",\"%s\":", key);
    printer_finish(&printer, result);
    result_free(result);
}

static void tabulate_bookmarks(struct result *rows, struct request *request, struct span window,
                               struct result *result)
{
    struct named_store store;
    if (!request_open_store(request, &store, STORE_BOOKMARKS, result, ERROR_IGNORED))
        return;
    struct named_store in_scope = {0};
    vec_each (item, &store.items)
        if (span_touches(bookmark_of(item).span, window))
            vec_push(&in_scope.items, *item);
    bookmarks_tabulate(rows, &in_scope);
    vec_free(&in_scope.items);
    named_store_close(&store);
}

/* A range on a GPU's lane may lie outside a window on the host, so only the window trims lanes. */
static void add_lanes(FILE *data, const struct request *request, struct span window)
{
    struct result rows = RESULT_EMPTY;
    struct interner names = {0};
    struct scope scope = request->scope; /* which lends its parts */
    struct selection untrimmed;
    scope.trimmed = false;
    bool is_selected =
        request->scope.trimmed &&
        selection_init(&untrimmed, request->trace, &scope, request->load.threads, ERROR_IGNORED);
    lanes_tabulate(
        &rows, request, is_selected ? &untrimmed : &request->selection,
        (struct lanes_query){.window = window, .is_for_page = true, .full_names = &names});
    add_member(data, "lanes", &rows);
    struct buffer list = buffer_of(",\"names\":[");
    for (uint32_t i = 0; i < intern_count(&names); i++) {
        buffer_add(&list, i ? "," : "");
        document_add_text(&list, intern_key(&names, i));
    }
    fprintf(data, "%s]", list.at);
    buffer_free(&list);
    intern_free(&names);
    if (is_selected)
        selection_free(&untrimmed);
}

static void write_data(FILE *data, struct request *request, struct span window,
                       struct result *result)
{
    struct buffer title = {0};
    struct buffer quoted = {0};
    struct result rows = RESULT_EMPTY;
    struct error problem;
    page_add_title(&title, &request->workspace->paths, request->trace);
    scope_add_flags(&quoted, &request->scope, true);
    buffer_format(&title, "%s%s", quoted.count ? " ·" : "", buffer_text(&quoted));
    buffer_cut(&quoted, 0);
    document_add_text(&quoted, title.at);
    fprintf(data, "{\"title\":%s,\"start_ns\":%lld,\"end_ns\":%lld", quoted.at,
            (long long)window.start_ns, (long long)window.end_ns);
    buffer_free(&title);
    buffer_free(&quoted);
    overview_tabulate(&rows, request, ERROR_IGNORED);
    add_member(data, "overview", &rows);
    add_lanes(data, request, window);
    branches_tabulate(&rows, &request->selection);
    add_member(data, "branches", &rows);
    tabulate_bookmarks(&rows, request, window, result);
    add_member(data, "bookmarks", &rows);
    json_t *diagnosis = tuning_diagnose(request, &problem);
    findings_tabulate(&rows, json_object_get(diagnosis, "findings"));
    if (diagnosis)
        tuning_add_notes(&rows, diagnosis);
    else
        result_note(&rows, "%s", problem.message);
    add_member(data, "findings", &rows);
    fputs("}", data);
    json_decref(diagnosis);
    result_free(&rows);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct span window = selection_extent(&request->selection);
    if (request_find(request, "format") || request_integer(request, "limit", 0))
        return error_usage(error, "export html takes neither --format nor --limit");
    if (!request->selection.count || !span_exists(window))
        return error_usage(error, "no event is in scope");
    if (request->selection.count > MOST_EVENTS)
        return error_usage(error, "%s are in scope, and a page holds 200,000; " SUGGESTION,
                           number_of(request->selection.count, "event").text);
    if (request->scope.trimmed)
        window = request->scope.window;
    else if (request->scope.picked.count)
        window = iterations_extent(request->scope.iterations, request->scope.picked);
    window.end_ns = MAX(window.end_ns, window.start_ns + 1);

    char *text = NULL;
    size_t size = 0;
    struct buffer page = {0};
    FILE *data = open_memstream(&text, &size);
    if (data)
        write_data(data, request, window, result);
    if (!data || fclose(data)) {
        free(text);
        return error_usage(error, "there is no memory for the page; " SUGGESTION);
    }
    page_add_standalone(&page, text);
    free(text);
    bool fits = page.count <= (size_t)MOST_MEGABYTES * 1000000 ||
                error_usage(error, "the page would take %zu MB, and may take %d; " SUGGESTION,
                            page.count / 1000000, MOST_MEGABYTES);
    if (fits)
        fwrite(page.at, 1, page.count, result->stream);
    result->is_written = fits;
    buffer_free(&page);
    return fits;
}

const struct command export_html_command = {
    .name = "export html",
    .summary = "write one page that works offline",
    .ignores = COMMON_FORMAT | COMMON_LIMIT | COMMON_ASCII,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_PROFILES,
    .run = run,
};
