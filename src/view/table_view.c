#include "view/table_view.h"

enum { MARGIN = 2, METER_WIDTH = 24, SPILL_LINES = 2 };

void table_view_set(struct table_view *table, struct result *result, const char *title)
{
    char *own_title = memory_text(title);
    table_view_free(table);
    *table = (struct table_view){
        .result = *result, .title = own_title, .meter_column = -1, .sorted_by = -1};
    *result = RESULT_EMPTY;
    result = &table->result;
    size_t kept = 0;
    vec_each (field, &result->fields)
        if (field->column.title)
            result->fields.at[kept++] = *field;
    result->fields.count = kept;
    vec_each (warning, &result->warnings)
        result_note(result, "%s", *warning);
    /* A page of text is shown line by line, like notes. */
    char *rest = result->page.at;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) && rest;)
        result_note(result, "%s", line);
}

void table_view_free(struct table_view *table)
{
    result_free(&table->result);
    free(table->title);
    cells_free(&table->cells);
    vec_text_free(&table->note_lines);
    *table = (struct table_view){0};
}

/* Column titles have a line of their own after any fields. Without fields they stay at the top. */
static int first_row_line(const struct table_view *table)
{
    const struct result *result = &table->result;
    return (int)result->fields.count + (result->fields.count && result->row_count);
}

static int line_count(const struct table_view *table)
{
    return first_row_line(table) +
           (int)(table->result.row_count +
                 (table->cells.widths ? table->note_lines.count : table->result.notes.count));
}

static int fixed_lines(const struct table_view *table)
{
    return 1 + (!table->result.fields.count && table->result.row_count);
}

void table_view_meter(struct table_view *table, const char *key)
{
    const struct result *result = &table->result;
    for (size_t i = 0; i < result->column_count; i++)
        if (result->columns[i].key && !strcmp(result->columns[i].key, key))
            table->meter_column = (int)i;
    for (size_t row = 0; row < result->row_count; row++)
        table->meter_most = MAX(table->meter_most, llabs(result_value(result, row, key).integer));
}

static void sort_rows(struct table_view *table)
{
    result_sort(&table->result, (size_t)table->sorted_by, table->descending);
    table_view_go_to_row(table, 0);
}

void table_view_sort_by_next(struct table_view *table)
{
    const struct result *result = &table->result;
    for (size_t step = 1; step <= result->column_count && result->row_count; step++) {
        size_t i = ((size_t)table->sorted_by + step) % result->column_count;
        if (result_title(result, i) && result->columns[i].type != VALUE_CHART &&
            (!table->cells.widths || table->cells.widths[i])) {
            enum value_type type = result->columns[i].type;
            table->sorted_by = (int)i;
            table->descending =
                !result_aligns_left(result, i) && type != VALUE_ID && type != VALUE_TIME;
            sort_rows(table);
            return;
        }
    }
}

void table_view_reverse(struct table_view *table)
{
    if (table->sorted_by < 0) {
        table_view_sort_by_next(table);
        return;
    }
    table->descending = !table->descending;
    sort_rows(table);
}

void table_view_step(struct table_view *table, int lines)
{
    table->line = (int)CLAMP((int64_t)table->line + lines, 0, line_count(table) - 1);
}

int table_view_row(const struct table_view *table)
{
    int row = table->line - first_row_line(table);
    return row >= 0 && (size_t)row < table->result.row_count ? row : -1;
}

void table_view_go_to_row(struct table_view *table, int row)
{
    table_view_step(table, first_row_line(table) + row - table->line);
}

/* How many rows of the screen a line takes. */
static int height_of(const struct table_view *table, int line)
{
    const struct result *result = &table->result;
    int row = line - first_row_line(table);
    if (!table->cells.widths || row < 0 || (size_t)row >= result->row_count)
        return 1;
    size_t column = cells_wrapped_column(&table->cells, result);
    if (column == result->column_count)
        return 1;
    struct buffer text = {0};
    cells_add_whole(&text, &table->cells, result, result_row(result, (size_t)row), column);
    int height = 0;
    for (const char *rest = buffer_text(&text); *rest; height++)
        rest += text_wrapping(rest, table->cells.widths[column], table->ascii);
    buffer_free(&text);
    return MAX(height, 1);
}

void table_view_point(struct table_view *table, int y)
{
    int line = table->top;
    for (y -= fixed_lines(table); y >= height_of(table, line); line++)
        y -= height_of(table, line);
    table_view_step(table, line + MIN(y, 0) - table->line);
}

/* The last row of the canvas takes all that is left, and so shows that it is cut. */
static void draw_wrapped(const struct canvas *canvas, int x, int width, struct style style,
                         const char *text)
{
    for (int y = 0; *text && y < canvas->area.height; y++) {
        size_t length = y + 1 < canvas->area.height
                            ? text_wrapping(text, width, canvas->theme->ascii)
                            : strlen(text);
        char *part = memory_text_part(text, length - (length > 1 && text[length - 1] == ' '));
        canvas_text(canvas, x, y, width, style, part);
        free(part);
        text += length;
    }
}

/* Draws the titles where `row` is NULL. Returns the column after the last cell. */
static int draw_cells(const struct table_view *table, const struct canvas *canvas,
                      const struct value *row)
{
    const struct result *result = &table->result;
    struct buffer text = {0};
    size_t wrapped = cells_wrapped_column(&table->cells, result);
    int x = MARGIN;
    for (size_t i = 0; i < result->column_count; i++) {
        if (table->cells.widths[i] <= 0)
            continue;
        buffer_cut(&text, 0);
        if (row && i == wrapped)
            cells_add_whole(&text, &table->cells, result, row, i);
        else if (row)
            cells_add_fitted(&text, &table->cells, result, row, i);
        else
            buffer_add(&text, result_title(result, i));
        struct style style = canvas_look(canvas, row && row[i].known                  ? LOOK_PLAIN
                                                 : !row && (int)i == table->sorted_by ? LOOK_ACCENT
                                                                                      : LOOK_FAINT);
        if (row && result->columns[i].type == VALUE_CHART)
            style = theme_activity(canvas->theme, ACTIVITY_COMPUTE);
        if (row && i == wrapped && result_aligns_left(result, i))
            draw_wrapped(canvas, x, table->cells.widths[i], style, buffer_text(&text));
        else if (result_aligns_left(result, i))
            canvas_text(canvas, x, 0, table->cells.widths[i], style, buffer_text(&text));
        else
            canvas_print_right(canvas, x + table->cells.widths[i], 0, style, buffer_text(&text));
        x += table->cells.widths[i] + COLUMN_GAP;
    }
    buffer_free(&text);
    return x;
}

static void draw_titles(const struct table_view *table, const struct canvas *canvas)
{
    int x = draw_cells(table, canvas, NULL);
    if (table->meter_column >= 0 && (size_t)table->meter_column + 1 < table->result.column_count)
        canvas_print(canvas, x, 0, LOOK_FAINT,
                     result_title(&table->result, (size_t)table->meter_column));
}

static void draw_field(const struct result *result, const struct canvas *canvas,
                       const struct field *field)
{
    int width = 0;
    vec_each (each, &result->fields)
        width = MAX(width, (int)strlen(each->column.title));
    struct buffer text = {0};
    value_add_readable(&text, field->column.type, field->value);
    canvas_print(canvas, MARGIN, 0, LOOK_FAINT, field->column.title);
    canvas_print(canvas, MARGIN + width + COLUMN_GAP, 0, LOOK_PLAIN,
                 field->value.known ? buffer_text(&text) : "unknown");
    buffer_free(&text);
}

static void draw_meter(const struct table_view *table, const struct canvas *canvas, int x,
                       int64_t value)
{
    struct style style = value < 0 ? canvas_look(canvas, LOOK_FAINT)
                                   : theme_activity(canvas->theme, ACTIVITY_COMPUTE);
    canvas_meter(canvas, x, 0, canvas->area.width - 1 - x, style,
                 (double)llabs(value) / (double)table->meter_most);
}

/* Returns how much of the line a selection may cover. */
static int draw_line(const struct table_view *table, const struct canvas *canvas, int line)
{
    const struct result *result = &table->result;
    int row = line - first_row_line(table);
    if ((size_t)line < result->fields.count) {
        draw_field(result, canvas, &result->fields.at[line]);
    } else if (row < 0) {
        draw_titles(table, canvas);
    } else if ((size_t)row >= result->row_count) {
        canvas_print(canvas, MARGIN, 0, result->page.count ? LOOK_PLAIN : LOOK_WARNING,
                     table->note_lines.at[(size_t)row - result->row_count]);
    } else {
        const struct value *values = result_row(result, (size_t)row);
        int x = draw_cells(table, canvas, values);
        if (table->meter_column >= 0 && values[table->meter_column].known && table->meter_most > 0)
            draw_meter(table, canvas, x, values[table->meter_column].integer);
        return table->meter_column >= 0 ? x - 1 : canvas->area.width;
    }
    return canvas->area.width;
}

/* Where there is still no room for the bars, the figures after theirs go, from the right. */
static void make_room_for_meter(struct table_view *table, int room)
{
    const struct result *result = &table->result;
    for (size_t i = 0; i < result->column_count; i++)
        room -= table->cells.widths[i] ? table->cells.widths[i] + COLUMN_GAP : 0;
    for (int i = (int)result->column_count - 1; i > table->meter_column && room < -COLUMN_GAP;
         i--) {
        if (table->cells.widths[i] && result->columns[i].type != VALUE_TEXT) {
            room += table->cells.widths[i] + COLUMN_GAP;
            table->cells.widths[i] = 0;
        }
    }
}

/* The lines of a page stay as they are. */
static void wrap_notes(struct table_view *table, int width, bool ascii)
{
    vec_text_free(&table->note_lines);
    vec_each (note, &table->result.notes) {
        const char *rest = *note;
        do {
            size_t length =
                table->result.page.count ? strlen(rest) : text_wrapping(rest, MAX(width, 1), ascii);
            vec_push(&table->note_lines, memory_text_part(rest, length));
            rest += length;
        } while (*rest);
    }
    table_view_step(table, 0);
}

static void measure(struct table_view *table, int width, bool ascii)
{
    const struct result *result = &table->result;
    bool has_meter = table->meter_column >= 0;
    if (table->measured_width == width && table->ascii == ascii && table->cells.widths)
        return;
    table->measured_width = width;
    table->ascii = ascii;
    int room = width - 2 * MARGIN - (has_meter ? MIN(METER_WIDTH, width / 8) : 0);
    cells_measure(&table->cells, result, room, ascii, !has_meter);
    if (has_meter)
        make_room_for_meter(table, room);
    wrap_notes(table, width - MARGIN - 1, ascii);
    table->wrapped_rows = 0;
    for (int line = 0; result->wraps_last && line < line_count(table); line++)
        table->wrapped_rows += height_of(table, line) - 1;
}

static bool has_dropped(const struct table_view *table)
{
    for (size_t i = 0; i < table->result.column_count; i++)
        if (table->cells.widths[i] == DROPPED)
            return true;
    return false;
}

int table_view_height(struct table_view *table, int width, bool ascii)
{
    measure(table, width, ascii);
    return fixed_lines(table) + MAX(line_count(table), 1) + table->wrapped_rows +
           (has_dropped(table) ? SPILL_LINES : 0);
}

/* What the current row has in the columns that did not fit. */
static void draw_spill(const struct table_view *table, const struct canvas *canvas)
{
    const struct result *result = &table->result;
    int row = table_view_row(table);
    struct buffer text = {0};
    int x = MARGIN;
    int y = 0;
    for (size_t i = 0; row >= 0 && i < result->column_count; i++) {
        const struct value *values = result_row(result, (size_t)row);
        if (table->cells.widths[i] != DROPPED || !values[i].known)
            continue;
        buffer_cut(&text, 0);
        cells_add_whole(&text, &table->cells, result, values, i);
        const char *title = result_title(result, i);
        int width = (int)strlen(title) + text_width(buffer_text(&text), canvas->theme->ascii);
        if (x > MARGIN && x + width + 1 >= canvas->area.width && y + 1 < canvas->area.height) {
            x = MARGIN;
            y++;
        }
        if (!text.count)
            continue;
        x = canvas_print(canvas, x, y, (int)i == table->sorted_by ? LOOK_ACCENT : LOOK_FAINT,
                         title);
        x = canvas_print(canvas, x + 1, y, LOOK_PLAIN, text.at) + COLUMN_GAP;
    }
    buffer_free(&text);
}

/* The highest line from which all up to `last` fits that many rows; at worst `last` itself. */
static int highest_top(const struct table_view *table, int last, int height)
{
    int top = last;
    for (height -= height_of(table, last); top > 0; top--) {
        height -= height_of(table, top - 1);
        if (height < 0)
            break;
    }
    return top;
}

static void scroll_to_line(struct table_view *table, int height)
{
    if (table->line < table->top - 1 || table->line > table->top + height)
        table->top = table->line - height / 2;
    int least = highest_top(table, table->line, height);
    int most = highest_top(table, line_count(table) - 1, height);
    table->top = CLAMP(table->top, least, table->line);
    table->top = CLAMP(table->top, 0, most);
}

/* The spill goes between the rows and the notes. */
static void draw_lines(const struct table_view *table, const struct canvas *canvas, int spill,
                       bool focused)
{
    int width = canvas->area.width;
    int height = canvas->area.height - spill;
    int first_note = first_row_line(table) + (int)table->result.row_count;
    int spill_y = 0;
    for (int y = 0, line = table->top; y < height && line < line_count(table); line++) {
        int rows = height_of(table, line);
        rows = MIN(rows, height - y);
        struct canvas part =
            canvas_part(canvas, (struct area){0, y + (line < first_note ? 0 : spill), width, rows});
        int selectable = draw_line(table, &part, line);
        if (line == table->line)
            canvas_select_row(&part, selectable, focused);
        y += rows;
        spill_y = line < first_note ? y : spill_y;
    }
    struct canvas below = canvas_part(canvas, (struct area){0, spill_y, width, spill});
    draw_spill(table, &below);
}

void table_view_draw(struct table_view *table, const struct canvas *canvas, bool focused)
{
    const struct result *result = &table->result;
    measure(table, canvas->area.width, canvas->theme->ascii);
    struct buffer title = buffer_of(table->title);
    if (table->sorted_by >= 0)
        buffer_format(&title, " · %s %s", result_title(result, (size_t)table->sorted_by),
                      table->descending ? "↓" : "↑");
    if (table_view_row(table) >= 0 && !result->fields.count)
        buffer_format(&title, " · %s of %s", number_count(table_view_row(table) + 1).text,
                      number_count((int64_t)(result->row_count + result->rows_left_out)).text);
    canvas_title(canvas, buffer_text(&title), focused);
    buffer_free(&title);

    int fixed = fixed_lines(table);
    int spill = has_dropped(table) ? CLAMP(canvas->area.height - fixed - 3, 0, SPILL_LINES) : 0;
    int height = canvas->area.height - fixed - spill;
    struct canvas titles = canvas_row(canvas, 1);
    if (fixed > 1)
        draw_titles(table, &titles);
    if (!line_count(table))
        canvas_print(&titles, MARGIN, 0, LOOK_FAINT, "no rows");
    scroll_to_line(table, height);
    struct canvas body =
        canvas_part(canvas, (struct area){0, fixed, canvas->area.width, height + spill});
    draw_lines(table, &body, spill, focused);
}
