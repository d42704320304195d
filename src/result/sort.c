#include "result/result.h"

struct ordering {
    const struct result *result;
    size_t column;
    int direction;
};

static double number_in(enum value_type type, struct value value)
{
    return value_type_is_real(type) ? value.real : (double)value.integer;
}

static int in_order(const void *a, const void *b, void *context)
{
    const struct ordering *ordering = context;
    size_t rows[] = {*(const size_t *)a, *(const size_t *)b};
    struct value first = result_row(ordering->result, rows[0])[ordering->column];
    struct value second = result_row(ordering->result, rows[1])[ordering->column];
    enum value_type type = ordering->result->columns[ordering->column].type;
    enum value_type types[] = {value_type_of(type, first), value_type_of(type, second)};
    int order = COMPARE(second.known, first.known);
    if (first.known && second.known) {
        order = COMPARE(value_type_is_text(types[0]), value_type_is_text(types[1]));
        if (!order && value_type_is_text(types[0]))
            order = strverscmp(first.text, second.text);
        else if (!order)
            order = COMPARE(number_in(types[0], first), number_in(types[1], second));
        order = COMPARE(order, 0) * ordering->direction;
    }
    return order ? order : COMPARE(rows[0], rows[1]);
}

void result_sort(struct result *result, size_t column, bool descending)
{
    if (!result->cells.count)
        return;
    size_t *rows = memory_zeroed(result->row_count, sizeof *rows);
    for (size_t row = 0; row < result->row_count; row++)
        rows[row] = row;
    qsort_r(rows, result->row_count, sizeof *rows, in_order,
            &(struct ordering){result, column, descending ? -1 : 1});
    struct result sorted = {0};
    for (size_t i = 0; i < result->row_count; i++) {
        vec_append(&sorted.cells, result_row(result, rows[i]), result->column_count);
        if (result->places.count)
            vec_push(&sorted.places, result->places.at[rows[i]]);
    }
    vec_free(&result->cells);
    vec_free(&result->places);
    result->cells = sorted.cells;
    result->places = sorted.places;
    free(rows);
}
