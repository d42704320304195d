/* How wide each column of a table is. */
#include "base/text.h"
#include "texts.h"

enum { NARROWEST_TEXT = 12, NAME_WORTH_A_COLUMN = 24 };

bool result_aligns_left(const struct result *result, size_t column)
{
    enum value_type type = result->columns[column].type;
    for (size_t row = 0; type == VALUE_ANY && row < result->row_count; row++)
        if (result_row(result, row)[column].known)
            type = value_type_of(type, result_row(result, row)[column]);
    return value_type_is_text(type);
}

/* 0 for a column that has nothing to say. */
static int natural_width(const struct column_texts *texts, const struct result *result,
                         size_t column, bool ascii)
{
    const char *title = result_title(result, column);
    if (!title)
        return 0;
    struct buffer text = {0};
    int width = 0;
    vec_each (whole, &texts->whole) {
        int own = text_width(*whole, ascii);
        width = MAX(width, own);
    }
    for (size_t row = 0; !texts->whole.count && row < result->row_count; row++) {
        buffer_cut(&text, 0);
        result_add_readable(&text, result, result_row(result, row), column);
        int own = text_width(buffer_text(&text), ascii);
        width = MAX(width, own);
    }
    buffer_free(&text);
    return width || result->columns[column].type == VALUE_ANY ? MAX(width, text_width(title, ascii))
                                                              : 0;
}

/* Names tell the rows apart, so they keep more of their width than other text. */
static bool is_name(const struct result *result, size_t column)
{
    const char *title = result_title(result, column);
    return !strcmp(title, "name") || !strcmp(title, "kernel name");
}

static bool can_narrow(const struct result *result, size_t column)
{
    return result->columns[column].type != VALUE_CHART && result_aligns_left(result, column);
}

static void drop_columns(const struct result *result, int width, int *widths)
{
    int *least = memory_zeroed(result->column_count, sizeof *least);
    int total = -COLUMN_GAP;
    size_t first = result->column_count;
    for (size_t i = result->column_count; i-- > 0;) {
        if (!widths[i])
            continue;
        least[i] = !can_narrow(result, i) ? widths[i]
                                          : MIN(widths[i], is_name(result, i) ? NAME_WORTH_A_COLUMN
                                                                              : NARROWEST_TEXT + 4);
        total += least[i] + COLUMN_GAP;
        first = i;
    }
    for (size_t i = result->column_count; total > width && i-- > first + 1;) {
        if (widths[i] && !is_name(result, i)) {
            total -= least[i] + COLUMN_GAP;
            widths[i] = DROPPED;
        }
    }
    free(least);
}

static void narrow_text(const struct result *result, int width, int *widths)
{
    int *weights = memory_zeroed(result->column_count, sizeof *weights);
    int64_t total = -COLUMN_GAP;
    for (size_t i = 0; i < result->column_count; i++) {
        if (widths[i] <= 0)
            continue;
        weights[i] = !can_narrow(result, i) ? 0 : is_name(result, i) ? 1 : 2;
        widths[i] = weights[i] ? MIN(widths[i], MAX(width, NARROWEST_TEXT)) : widths[i];
        total += widths[i] + COLUMN_GAP;
    }
    for (; total > width; total--) {
        int *widest = NULL;
        int most = 0;
        for (size_t i = 0; i < result->column_count; i++) {
            if (widths[i] > NARROWEST_TEXT && widths[i] * weights[i] > most) {
                widest = &widths[i];
                most = widths[i] * weights[i];
            }
        }
        if (!widest)
            break;
        --*widest;
    }
    free(weights);
}

static void gather(struct cells *cells, const struct result *result)
{
    cells->widths = memory_zeroed(result->column_count, sizeof *cells->widths);
    vec_zeroed(&cells->columns, result->column_count);
    for (size_t i = 0; i < result->column_count; i++)
        if (result_title(result, i) && can_narrow(result, i))
            column_texts_gather(&cells->columns.at[i], result, i);
}

void cells_measure(struct cells *cells, const struct result *result, int width, bool ascii,
                   bool may_drop)
{
    if (!cells->widths)
        gather(cells, result);
    int *natural = memory_zeroed(result->column_count, sizeof *natural);
    for (size_t i = 0; i < result->column_count; i++)
        cells->widths[i] = natural[i] = natural_width(&cells->columns.at[i], result, i, ascii);
    if (may_drop)
        drop_columns(result, width, cells->widths);
    narrow_text(result, width, cells->widths);
    for (size_t i = 0; i < result->column_count; i++) {
        vec_text_free(&cells->columns.at[i].cut);
        if (cells->widths[i] > 0 && cells->widths[i] < natural[i])
            column_texts_cut(&cells->columns.at[i], result, i, cells->widths[i], ascii);
    }
    free(natural);
}

size_t cells_wrapped_column(const struct cells *cells, const struct result *result)
{
    for (size_t i = result->column_count; result->wraps_last && i-- > 0;)
        if (cells->widths[i] > 0)
            return i;
    return result->column_count;
}
