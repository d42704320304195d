/* A screenful of cells, which goes to curses, to `render` and to tests alike. */
#pragma once

#include "base/text.h"
#include "view/theme.h"

struct cell {
    struct glyph glyph; /* of width 0 in the second half of a wide one */
    struct style style;
};

struct screen {
    int width;
    int height;
    struct cell *cells;
};

/* Sets the size, and blanks every cell. */
void screen_reset(struct screen *screen, int width, int height);
void screen_free(struct screen *screen);

/* The screen as lines of text; with SGR sequences if `styled`. */
void screen_add_text(struct buffer *out, const struct screen *screen, bool styled);

struct area {
    int x;
    int y;
    int width;
    int height;
};

static inline bool area_holds(struct area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* A part of a screen to draw in, with its own origin. Whatever falls outside it is dropped. */
struct canvas {
    struct screen *screen;
    const struct theme *theme;
    struct area area;
};

static inline struct canvas canvas_of(struct screen *screen, const struct theme *theme)
{
    return (struct canvas){screen, theme, {0, 0, screen->width, screen->height}};
}

struct canvas canvas_part(const struct canvas *canvas, struct area area);

static inline struct canvas canvas_row(const struct canvas *canvas, int y)
{
    return canvas_part(canvas, (struct area){0, y, canvas->area.width, 1});
}

static inline struct style canvas_look(const struct canvas *canvas, enum look look)
{
    return theme_look(canvas->theme, look);
}

/*
 * The only way that text reaches a screen. Draws at most `width` cells, ending in an ellipsis where
 * the text is cut, and returns how many it drew.
 */
int canvas_text(const struct canvas *canvas, int x, int y, int width, struct style style,
                const char *text);

/* The same, up to the canvas's right edge. Returns the column after it. */
int canvas_print(const struct canvas *canvas, int x, int y, enum look look, const char *text);

/* The same on as many rows of `width` cells as it takes. Returns the row after them. */
int canvas_wrap(const struct canvas *canvas, int x, int y, int width, enum look look,
                const char *text);

/* One row of text that ends just before column `right`. Returns its first column. */
int canvas_print_right(const struct canvas *canvas, int right, int y, struct style style,
                       const char *text);

/* Repeats a character that is one cell wide. */
void canvas_fill(const struct canvas *canvas, int x, int y, int width, struct style style,
                 const char *character);

/* Changes the style of cells, and leaves their text. */
void canvas_restyle(const struct canvas *canvas, int x, int y, int width, struct style style);

/* Makes a cell recede, unless it is selected. Without 256 colours, a block becomes a shaded one. */
void canvas_dim(const struct canvas *canvas, int x, int y);

/* Whether the cell is on the canvas, and nothing has been drawn in it. */
bool canvas_is_blank(const struct canvas *canvas, int x, int y);

/* Marks the canvas's first row as selected, over its first `width` cells. */
void canvas_select_row(const struct canvas *canvas, int width, bool focused);

/* A bar that fills `share` of `width` cells, in eighths of a cell. */
void canvas_meter(const struct canvas *canvas, int x, int y, int width, struct style style,
                  double share);

/* A rule across the canvas's first row, with a title. */
void canvas_title(const struct canvas *canvas, const char *title, bool focused);

/* Clears a framed box in the middle of the canvas, and returns its inside. */
struct canvas canvas_box(const struct canvas *canvas, int width, int height, const char *title);

/* 1 to 8, and "▁" to "█", for a share of a cell's time. Anything at all is at least the lowest. */
int height_eighths(double share);
const char *height_character(double share);
