#include "view/screen.h"

#include <math.h>

static const struct glyph blank = {.base = ' ', .width = 1};

void screen_reset(struct screen *screen, int width, int height)
{
    size_t count = (size_t)width * (size_t)height;
    *screen =
        (struct screen){width, height, memory_resize(screen->cells, count, sizeof *screen->cells)};
    for (size_t i = 0; i < count; i++)
        screen->cells[i] = (struct cell){.glyph = blank};
}

void screen_free(struct screen *screen)
{
    free(screen->cells);
    *screen = (struct screen){0};
}

static bool same_style(struct style a, struct style b)
{
    return a.foreground == b.foreground && a.background == b.background &&
           a.attributes == b.attributes;
}

static void add_colour(struct buffer *out, int layer, int colour)
{
    if (colour > 8)
        buffer_format(out, ";%d8;5;%d", layer, colour - 1);
    else if (colour)
        buffer_format(out, ";%d%d", layer, colour - 1);
}

static void add_style(struct buffer *out, struct style style)
{
    buffer_format(out, "\033[0%s%s%s", style.attributes & ATTRIBUTE_BOLD ? ";1" : "",
                  style.attributes & ATTRIBUTE_UNDERLINE ? ";4" : "",
                  style.attributes & ATTRIBUTE_REVERSE ? ";7" : "");
    add_colour(out, 3, style.foreground);
    add_colour(out, 4, style.background);
    buffer_add(out, "m");
}

void screen_add_text(struct buffer *out, const struct screen *screen, bool styled)
{
    static const struct style plain;
    for (int y = 0; y < screen->height; y++) {
        const struct cell *row = &screen->cells[(size_t)y * (size_t)screen->width];
        int end = screen->width;
        while (end && row[end - 1].glyph.base == ' ' &&
               (!styled || same_style(row[end - 1].style, plain)))
            end--;
        struct style current = plain;
        for (int x = 0; x < end; x++) {
            if (styled && !same_style(row[x].style, current))
                add_style(out, current = row[x].style);
            if (row[x].glyph.width)
                text_add_glyph(out, &row[x].glyph);
        }
        buffer_add(out, same_style(current, plain) ? "\n" : "\033[0m\n");
    }
}

struct canvas canvas_part(const struct canvas *canvas, struct area area)
{
    struct canvas part = *canvas;
    area.x = CLAMP(area.x, 0, canvas->area.width);
    area.y = CLAMP(area.y, 0, canvas->area.height);
    part.area = (struct area){canvas->area.x + area.x, canvas->area.y + area.y,
                              CLAMP(area.width, 0, canvas->area.width - area.x),
                              CLAMP(area.height, 0, canvas->area.height - area.y)};
    return part;
}

static struct cell *cell_at(const struct canvas *canvas, int x, int y)
{
    if (x < 0 || y < 0 || x >= canvas->area.width || y >= canvas->area.height)
        return NULL;
    const struct screen *screen = canvas->screen;
    return &screen->cells[(size_t)(canvas->area.y + y) * (size_t)screen->width +
                          (size_t)(canvas->area.x + x)];
}

static void put(const struct canvas *canvas, int x, int y, struct glyph glyph, struct style style)
{
    struct cell *first = cell_at(canvas, x, y);
    struct cell *last = cell_at(canvas, x + glyph.width - 1, y);
    if (!first || !last)
        return;
    /* Half of a wide character cannot stay. */
    if (first->glyph.width == 0)
        first[-1].glyph = blank;
    if (last->glyph.width == 2)
        last[1].glyph = blank;
    *last = (struct cell){.style = style};
    *first = (struct cell){glyph, style};
}

int canvas_text(const struct canvas *canvas, int x, int y, int width, struct style style,
                const char *text)
{
    bool ascii = canvas->theme->ascii;
    width = MIN(width, canvas->area.width - x);
    if (width <= 0 || y < 0 || y >= canvas->area.height)
        return 0;
    const char *end = text + text_fitting(text, width, ascii);
    bool marks_cut = *end && width > 4; /* in fewer cells, every letter counts */
    if (marks_cut)
        end = text + text_fitting(text, width - 1, ascii);
    int drawn = 0;
    for (struct cluster cluster; text < end && text_next_cluster(&text, ascii, &cluster);) {
        for (int i = 0; i < cluster.count; i++) {
            put(canvas, x + drawn, y, cluster.glyphs[i], style);
            drawn += cluster.glyphs[i].width;
        }
    }
    if (marks_cut)
        canvas_fill(canvas, x + drawn++, y, 1, style, "…");
    return drawn;
}

int canvas_print(const struct canvas *canvas, int x, int y, enum look look, const char *text)
{
    return x + canvas_text(canvas, x, y, canvas->area.width, canvas_look(canvas, look), text);
}

int canvas_wrap(const struct canvas *canvas, int x, int y, int width, enum look look,
                const char *text)
{
    do {
        size_t length = text_wrapping(text, MAX(width, 1), canvas->theme->ascii);
        if (y >= 0 && y < canvas->area.height) {
            char *line = memory_text_part(text, length - (length > 1 && text[length - 1] == ' '));
            canvas_print(canvas, x, y, look, line);
            free(line);
        }
        text += length;
        y++;
    } while (*text);
    return y;
}

int canvas_print_right(const struct canvas *canvas, int right, int y, struct style style,
                       const char *text)
{
    int width = text_width(text, canvas->theme->ascii);
    int x = MAX(right - width, 0);
    canvas_text(canvas, x, y, right - x, style, text);
    return x;
}

void canvas_fill(const struct canvas *canvas, int x, int y, int width, struct style style,
                 const char *character)
{
    struct cluster cluster;
    if (!text_next_cluster(&character, canvas->theme->ascii, &cluster))
        return;
    for (int i = 0; i < width; i++)
        put(canvas, x + i, y, cluster.glyphs[0], style);
}

bool canvas_is_blank(const struct canvas *canvas, int x, int y)
{
    const struct cell *cell = cell_at(canvas, x, y);
    return cell && cell->glyph.base == ' ' && same_style(cell->style, (struct style){0});
}

void canvas_dim(const struct canvas *canvas, int x, int y)
{
    struct cell *cell = cell_at(canvas, x, y);
    struct style selected = canvas_look(canvas, LOOK_SELECTED);
    if (!cell || canvas_is_blank(canvas, x, y) ||
        (cell->style.background == selected.background &&
         cell->style.attributes == selected.attributes))
        return;
    uint32_t base = cell->glyph.base;
    bool is_block = canvas->theme->ascii ? base == '#' : base >= U'▁' && base <= U'█';
    cell->style = canvas_look(canvas, cell->style.background ? LOOK_DIM_BAR : LOOK_DIM);
    if (is_block && canvas->theme->colours < 256)
        canvas_fill(canvas, x, y, 1, cell->style, "░");
}

void canvas_restyle(const struct canvas *canvas, int x, int y, int width, struct style style)
{
    for (int i = 0; i < width; i++) {
        struct cell *cell = cell_at(canvas, x + i, y);
        if (cell)
            cell->style = style;
    }
}

void canvas_select_row(const struct canvas *canvas, int width, bool focused)
{
    struct style style = canvas_look(canvas, focused ? LOOK_SELECTED : LOOK_SELECTED_ELSEWHERE);
    canvas_fill(canvas, 0, 0, 1, style, "›");
    canvas_restyle(canvas, 0, 0, width, style);
}

void canvas_meter(const struct canvas *canvas, int x, int y, int width, struct style style,
                  double share)
{
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int eighths = (int)lround(CLAMP(share, 0.0, 1.0) * 8 * width);
    eighths = MAX(eighths, share > 0 && width > 0);
    canvas_fill(canvas, x, y, eighths / 8, style, "█");
    canvas_fill(canvas, x + eighths / 8, y, 1, style, parts[eighths % 8]);
}

void canvas_title(const struct canvas *canvas, const char *title, bool focused)
{
    canvas_fill(canvas, 0, 0, canvas->area.width, canvas_look(canvas, LOOK_FAINT), "─");
    if (!*title)
        return;
    canvas_print(canvas, 1, 0, LOOK_PLAIN, " ");
    int x = 2 + canvas_text(canvas, 2, 0, canvas->area.width - 4,
                            canvas_look(canvas, focused ? LOOK_ACCENT : LOOK_FAINT), title);
    canvas_print(canvas, x, 0, LOOK_PLAIN, " ");
}

struct canvas canvas_box(const struct canvas *canvas, int width, int height, const char *title)
{
    /* A sliver of what lies behind would only be noise. */
    width = width + 12 > canvas->area.width ? canvas->area.width : width + 4;
    height = MIN(height + 2, canvas->area.height);
    struct canvas box =
        canvas_part(canvas, (struct area){(canvas->area.width - width) / 2,
                                          (canvas->area.height - height) / 2, width, height});
    struct style frame = canvas_look(canvas, LOOK_FAINT);
    for (int y = 1; y < height; y++)
        canvas_fill(&box, 0, y, width, y + 1 < height ? (struct style){0} : frame,
                    y + 1 < height ? " " : "─");
    canvas_title(&box, title, true);
    for (int y = 0; y < height; y++) {
        canvas_fill(&box, 0, y, 1, frame, y == 0 ? "┌" : y + 1 < height ? "│" : "└");
        canvas_fill(&box, width - 1, y, 1, frame, y == 0 ? "┐" : y + 1 < height ? "│" : "┘");
    }
    return canvas_part(&box, (struct area){2, 1, width - 4, height - 2});
}

int height_eighths(double share)
{
    long eighths = lround(share * 8);
    return (int)CLAMP(eighths, 1, 8);
}

const char *height_character(double share)
{
    static const char *const heights[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    return heights[height_eighths(share) - 1];
}
