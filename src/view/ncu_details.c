#include <math.h>

#include "view/kernel_pages.h"

enum { MARGIN = 2, VALUE_WIDTH = 13, CHANGE_WIDTH = 10, WIDEST_BAR = 30, WIDEST_TEXT = 110 };

struct columns {
    int label;
    int value;
    int baseline; /* its width with the change's, or 0 */
};

static int draw_wrapped(const struct canvas *canvas, int x, int y, enum look look, const char *text)
{
    int width = MAX(MIN(canvas->area.width - 1, WIDEST_TEXT) - x, 8);
    return canvas_wrap(canvas, x, y, width, look, text);
}

static void draw_number(const struct ncu_details_line *line, const struct canvas *canvas,
                        struct columns columns)
{
    static const char *const spelled[][2] = {{"block", "blocks an SM: the limit"},
                                             {"cycle/inst", "cycles an instruction"},
                                             {"sample", "samples"}};
    int x = MARGIN + columns.label + columns.value;
    canvas_print_right(canvas, x, 0,
                       canvas_look(canvas, line->is_marked ? LOOK_WARNING : LOOK_STRONG),
                       metric_text(line->value, line->unit.text).text);
    if (!isnan(line->baseline)) {
        canvas_print_right(canvas, x + columns.value, 0, canvas_look(canvas, LOOK_FAINT),
                           metric_text(line->baseline, line->unit.text).text);
        double change = (line->value - line->baseline) / fabs(line->baseline);
        if (line->value != line->baseline)
            canvas_print_right(canvas, x + columns.baseline, 0,
                               canvas_look(canvas, fabs(change) < 0.05 ? LOOK_FAINT : LOOK_ACCENT),
                               isfinite(change) ? number_change(change).text : "new");
    }
    x += columns.baseline + 2;
    int width = MIN(canvas->area.width - x - 2, WIDEST_BAR);
    if (!isnan(line->bar) && width > 0) {
        canvas_fill(canvas, x, 0, width, canvas_look(canvas, LOOK_HIDDEN), "·");
        canvas_meter(
            canvas, x, 0, width,
            theme_activity(canvas->theme, line->is_marked ? ACTIVITY_COPY : ACTIVITY_COMPUTE),
            line->bar);
        x += width + 2;
    }
    for (size_t i = 0; i < LENGTH(spelled); i++)
        if (line->is_marked && !strcmp(line->unit.text, spelled[i][0]))
            canvas_print(canvas, x, 0, LOOK_FAINT, spelled[i][1]);
}

static void draw_heading(const char *title, const struct canvas *row, struct columns columns)
{
    canvas_title(row, "", false);
    canvas_print(row, 1, 0, LOOK_PLAIN, " ");
    canvas_print(row, canvas_print(row, 2, 0, LOOK_STRONG, title), 0, LOOK_PLAIN, " ");
    if (!columns.baseline || !strcmp(title, "Recommendations"))
        return;
    int x = MARGIN + columns.label + columns.value + 1;
    struct style faint = canvas_look(row, LOOK_FAINT);
    canvas_print_right(row, x, 0, faint, " this ");
    canvas_print_right(row, x + columns.value, 0, faint, " baseline ");
    canvas_print_right(row, x + columns.baseline, 0, faint, " change ");
}

/* Returns the row after the line. */
static int draw_line(const struct ncu_details_line *line, const struct canvas *canvas, int y,
                     struct columns columns)
{
    static const enum look looks[] = {[LINE_FIGURE] = LOOK_STRONG,
                                      [LINE_TEXT] = LOOK_PLAIN,
                                      [LINE_LEAD] = LOOK_ACCENT,
                                      [LINE_LACK] = LOOK_FAINT};
    struct canvas row = canvas_row(canvas, y);
    bool shows = y >= 0 && y < canvas->area.height;
    int x = MARGIN;
    int indent = 0;
    if (line->kind == LINE_HEADING) {
        if (shows)
            draw_heading(line->label, &row, columns);
        return y + 1;
    }
    if (line->kind == LINE_FIGURE) {
        canvas_text(canvas, x, y, columns.label - 1, canvas_look(canvas, LOOK_PLAIN), line->label);
        if (!line->text && shows)
            draw_number(line, &row, columns);
        if (!line->text)
            return y + 1;
        x += columns.label;
        indent = MAX(columns.value - text_width(line->text, canvas->theme->ascii), 0);
    }
    y = draw_wrapped(canvas, x + indent, y, looks[line->kind], line->text);
    if (line->baseline_text && strcmp(line->text, line->baseline_text) != 0) {
        char *text = memory_format("baseline: %s", line->baseline_text);
        y = draw_wrapped(canvas, x, y, LOOK_FAINT, text);
        free(text);
    }
    return y;
}

int ncu_details_draw(const vec_ncu_details *details, const struct canvas *canvas, int top)
{
    struct columns columns = {.value = VALUE_WIDTH};
    bool has_baseline = false;
    int y = -top;
    vec_each (line, details) {
        has_baseline = has_baseline || !isnan(line->baseline);
        if (line->kind != LINE_FIGURE)
            continue;
        columns.label = MAX(columns.label, text_width(line->label, canvas->theme->ascii) + 1);
        if (line->text)
            continue;
        struct short_text widest = metric_text(fmax(line->value, line->baseline), line->unit.text);
        columns.value = MAX(columns.value, 1 + text_width(widest.text, false));
    }
    columns.baseline = has_baseline ? columns.value + CHANGE_WIDTH : 0;
    columns.label = MIN(columns.label,
                        CLAMP(canvas->area.width - columns.baseline - 2 * VALUE_WIDTH - 4, 16, 38));
    vec_each (line, details) {
        y += line > details->at && (line->kind == LINE_HEADING ||
                                    (line->kind == LINE_LEAD && line[-1].kind == LINE_TEXT));
        y = draw_line(line, canvas, y, columns);
    }
    return y + top;
}
