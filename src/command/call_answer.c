/* One page of a result, as JSON. */
#include "call_parts.h"
#include "result/print.h"

static const char *const type_names[] = {[VALUE_TEXT] = "text",
                                         [VALUE_ID] = "id",
                                         [VALUE_COUNT] = "count",
                                         [VALUE_DURATION] = "duration",
                                         [VALUE_TIME] = "time",
                                         [VALUE_BYTES] = "bytes",
                                         [VALUE_SHARE] = "share",
                                         [VALUE_FLAG] = "flag",
                                         [VALUE_RATE] = "rate",
                                         [VALUE_REAL] = "real",
                                         [VALUE_CHART] = "text",
                                         [VALUE_DELTA] = "duration",
                                         [VALUE_CHANGE] = "change",
                                         [VALUE_PROSE] = "prose",
                                         [VALUE_CODE] = "code",
                                         [VALUE_TENTHS] = "real",
                                         [VALUE_MEAN_DURATION] = "duration",
                                         [VALUE_MEGABYTES] = "real",
                                         [VALUE_ANY] = "any"};

static json_t *columns_of(const struct result *result)
{
    json_t *columns = json_array();
    for (size_t i = 0; i < result->column_count; i++) {
        const struct column *column = &result->columns[i];
        const char *title =
            value_type_is_long(column->type) ? column->title : result_title(result, i);
        if (column->key)
            json_array_append_new(columns,
                                  json_pack("{sososs}", "key", document_text(column->key), "title",
                                            title ? document_text(title) : json_null(), "type",
                                            type_names[column->type]));
    }
    return columns;
}

static json_t *places_of(const struct result *result, size_t first, size_t count)
{
    json_t *places = json_array();
    for (size_t i = first; i < MIN(first + count, result->places.count); i++) {
        const struct place *place = &result->places.at[i];
        json_array_append_new(places, span_exists(place->span) &&
                                              (place->span.start_ns || place->span.end_ns)
                                          ? json_pack("{sIsIsI}", "rank", (json_int_t)place->rank,
                                                      "start_ns", (json_int_t)place->span.start_ns,
                                                      "end_ns", (json_int_t)place->span.end_ns)
                                          : json_null());
    }
    return places;
}

/* Through the printer, so that programs get the very keys and numbers of --format json. */
static json_t *print_rows(const struct result *result, struct page_of_rows page, size_t *count)
{
    char *text = NULL;
    size_t size = 0;
    struct result rest = *result;
    struct printer printer = {
        .stream = open_memstream(&text, &size), .format = FORMAT_JSON, .batch_bytes = SIZE_MAX};
    if (!printer.stream)
        return NULL;
    for (*count = 0; *count < page.limit && page.offset + *count < result->row_count; ++*count) {
        size_t before = printer.line.count;
        printer_add_row(&printer, result, result_row(result, page.offset + *count));
        if (printer.line.count > page.most_bytes) {
            buffer_cut(&printer.line, before);
            printer.begun = *count > 0;
            break;
        }
    }
    rest.cells.count = rest.warnings.count = rest.page.count = 0;
    printer_finish(&printer, &rest);
    fclose(printer.stream);
    json_t *answer = json_loadb(text, size, JSON_ALLOW_NUL, NULL);
    free(text);
    return answer;
}

json_t *call_answer(const struct result *result, struct page_of_rows page, struct error *error)
{
    size_t count = 0;
    json_t *answer = print_rows(result, page, &count);
    bool has_more = page.offset + count < result->row_count;
    if (!answer || (has_more && !count)) {
        error_set(error, ERROR_FAILED, "row %zu is larger than an answer may be, %s", page.offset,
                  number_bytes((int64_t)MIN(page.most_bytes, (size_t)INT64_MAX)).text);
        json_decref(answer);
        return NULL;
    }
    json_t *warnings = json_array();
    vec_each (warning, &result->warnings)
        json_array_append_new(warnings, document_text(*warning));
    if (result->page.count) {
        char *text = memory_text_part(result->page.at, MIN(result->page.count, page.most_bytes));
        json_object_set_new(answer, "text", document_text(text));
        if (result->page.count > page.most_bytes)
            json_array_append_new(warnings, json_string("the text is cut short; narrow the scope"));
        free(text);
    }
    json_object_set_new(answer, "warnings", warnings);
    json_object_set_new(answer, "columns", columns_of(result));
    if (result->places.count)
        json_object_set_new(answer, "places", places_of(result, page.offset, count));
    if (has_more)
        json_object_set_new(answer, "next_offset",
                            json_integer((json_int_t)page.offset + (json_int_t)count));
    return answer;
}
