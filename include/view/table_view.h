/* A command's result on the screen, as lines to move through: its fields, its rows, its notes. */
#pragma once

#include "result/cells.h"
#include "view/screen.h"

struct table_view {
    struct result result;
    char *title;
    int line;
    int top;
    int meter_column; /* a column whose values are also drawn as bars, or -1 */
    int64_t meter_most;
    int sorted_by; /* a column, or -1 */
    bool descending;
    struct cells cells;
    int wrapped_rows;    /* of the screen, that lines take after their first */
    vec_text note_lines; /* the notes, wrapped to `measured_width` */
    int measured_width;
    bool ascii; /* as it was measured */
};

/* Takes the result over, and leaves it empty. A zeroed view may be given one. */
void table_view_set(struct table_view *table, struct result *result, const char *title);
void table_view_free(struct table_view *table);

/* Draws that column's values as bars too. */
void table_view_meter(struct table_view *table, const char *key);

/* By the next column that people see: figures from the largest, and text from the first. */
void table_view_sort_by_next(struct table_view *table);
void table_view_reverse(struct table_view *table);

void table_view_step(struct table_view *table, int lines);

/* The current line's row in the result, or -1 on a field or a note. */
int table_view_row(const struct table_view *table);
void table_view_go_to_row(struct table_view *table, int row);

/* How many rows of the screen would show all of it. */
int table_view_height(struct table_view *table, int width, bool ascii);

/* To the line that was last drawn at `y`. */
void table_view_point(struct table_view *table, int y);

void table_view_draw(struct table_view *table, const struct canvas *canvas, bool focused);
