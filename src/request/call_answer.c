/* One page of a result, as JSON. */
#include "call_parts.h"
#include "result/print.h"

static const char *look_of(const struct result *result, size_t column)
{
    enum value_type type = result->columns[column].type;
    return value_type_is_long(type)             ? "below"
           : type == VALUE_CHART                ? "chart"
           : result_aligns_left(result, column) ? "text"
                                                : "number";
}

static json_t *facts_of(const struct result *result)
{
    json_t *facts = json_array();
    vec_each (field, &result->fields) {
        struct buffer text = {0};
        value_add_readable(&text, field->column.type, field->value);
        if (field->column.title)
            json_array_append_new(facts, json_pack("[oo]", document_text(field->column.title),
                                                   document_text(buffer_text(&text))));
        buffer_free(&text);
    }
    return facts;
}

/* What a cell is sorted by, unless that is its text. */
static json_t *number_of_cell(const struct result *result, size_t row, size_t column)
{
    struct value value = result_row(result, row)[column];
    enum value_type type = value_type_of(result->columns[column].type, value);
    if (!value.known || value_type_is_text(type))
        return json_null();
    return value_type_is_real(type) ? json_real(isfinite(value.real) ? value.real : 0)
                                    : json_integer(value.integer);
}

/* The rows in the words and units of the terminal's table. */
static json_t *table_of(const struct result *result, size_t first, size_t count)
{
    json_t *columns = json_array();
    struct buffer text = {0};
    for (size_t i = 0; i < result->column_count; i++) {
        bool is_long = value_type_is_long(result->columns[i].type);
        const char *title = is_long ? result->columns[i].title : result_title(result, i);
        json_t *cells = title ? json_array() : NULL;
        json_t *values = title ? json_array() : NULL;
        for (size_t row = first; title && row < first + count; row++) {
            buffer_cut(&text, 0);
            if (!is_long || result_row(result, row)[i].known)
                result_add_readable(&text, result, result_row(result, row), i);
            json_array_append_new(cells, document_text(buffer_text(&text)));
            json_array_append_new(values, number_of_cell(result, row, i));
        }
        if (title)
            json_array_append_new(columns,
                                  json_pack("{sosssoso}", "title", document_text(title), "look",
                                            look_of(result, i), "cells", cells, "values", values));
    }
    buffer_free(&text);
    return json_pack("{soso}", "facts", facts_of(result), "columns", columns);
}

static json_t *places_of(const struct result *result, size_t first, size_t count)
{
    json_t *places = json_array();
    for (size_t i = first; i < MIN(first + count, result->places.count); i++) {
        const struct place *place = &result->places.at[i];
        bool is_somewhere =
            span_exists(place->span) && (place->span.start_ns || place->span.end_ns);
        json_array_append_new(
            places,
            !is_somewhere
                ? json_null()
                : json_pack("{sIsososIsI}", "file", (json_int_t)place->file_index, "gpu",
                            place->gpu == NONE ? json_null() : json_integer(place->gpu), "event",
                            place->event == NONE ? json_null() : json_integer(place->event),
                            "start_ns", (json_int_t)place->span.start_ns, "end_ns",
                            (json_int_t)place->span.end_ns));
    }
    return places;
}

static json_t *rows_of(const struct result *result, struct page_of_rows page)
{
    json_t *rows = json_array();
    size_t bytes = 0;
    for (size_t i = page.offset; i < MIN(page.offset + page.limit, result->row_count); i++) {
        json_t *row = result_row_to_json(result, i);
        bytes += json_dumpb(row, NULL, 0, JSON_REAL_PRECISION(15)) + strlen(",\n");
        if (bytes > page.most_bytes) {
            json_decref(row);
            break;
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *call_answer(const struct result *result, struct page_of_rows page, struct error *error)
{
    json_t *answer = result_to_json(result, rows_of(result, page));
    size_t count = json_array_size(json_object_get(answer, "rows"));
    bool has_more = page.offset + count < result->row_count;
    if (has_more && !count) {
        error_set(error, ERROR_FAILED, "row %zu is larger than an answer may be, %s", page.offset,
                  number_bytes((int64_t)MIN(page.most_bytes, (size_t)INT64_MAX)).text);
        json_decref(answer);
        return NULL;
    }
    json_t *warnings = document_texts(&result->warnings);
    if (result->page.count) {
        char *text = memory_text_part(result->page.at, MIN(result->page.count, page.most_bytes));
        json_object_set_new(answer, "text", document_text(text));
        if (result->page.count > page.most_bytes)
            json_array_append_new(warnings, json_string("the text is cut short; narrow the scope"));
        free(text);
    }
    json_object_set_new(answer, "warnings", warnings);
    if (page.is_for_people)
        json_object_set_new(answer, "table", table_of(result, page.offset, count));
    if (page.is_for_people && result->places.count)
        json_object_set_new(answer, "places", places_of(result, page.offset, count));
    if (has_more)
        json_object_set_new(answer, "next_offset",
                            json_integer((json_int_t)page.offset + (json_int_t)count));
    return answer;
}
