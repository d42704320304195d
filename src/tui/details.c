/* What the panes of details share: laying them out, and scrolling. */
#include "viewer.h"

enum { MARGIN = 2, TITLE_WIDTH = 12, SHORT_DETAIL_WIDTH = 50 };

static int draw_wrapped(const struct canvas *canvas, int x, int y, int width, const char *text)
{
    do {
        size_t length = text_wrapping(text, MAX(width, 1), canvas->theme->ascii);
        if (y >= 0 && y < canvas->area.height) {
            char *line = memory_text_part(text, length - (length > 1 && text[length - 1] == ' '));
            canvas_print(canvas, x, y, LOOK_PLAIN, line);
            free(line);
        }
        text += length;
        y++;
    } while (*text);
    return y;
}

/* Short details stand side by side. Returns how many lines they all take. */
static int draw_details(const struct canvas *canvas, const vec_details *details, int top)
{
    if (!details->count) {
        canvas_print(canvas, MARGIN, 0, LOOK_FAINT, "nothing is selected");
        return 1;
    }
    int width = canvas->area.width - MARGIN;
    int across = CLAMP((width + 24) / SHORT_DETAIL_WIDTH, 1, 3);
    int y = -top;
    int column = 0;
    vec_each (detail, details) {
        bool alone = detail->is_long ||
                     text_width(detail->text, canvas->theme->ascii) >= width / across - TITLE_WIDTH;
        if (column && (alone || column == across)) {
            y++;
            column = 0;
        }
        int x = MARGIN + column * (width / across);
        canvas_print(canvas, x, y, LOOK_FAINT, detail->title);
        int next = draw_wrapped(canvas, x + TITLE_WIDTH, y,
                                canvas->area.width - 1 - x - TITLE_WIDTH, detail->text);
        y = alone ? next : y;
        column += !alone;
    }
    return y + top + (column > 0);
}

static int lines_of(const struct viewer *viewer, int width, const vec_details *details)
{
    struct canvas nowhere = {NULL, &viewer->theme, {0, 0, width, 0}};
    return 1 + draw_details(&nowhere, details, 0);
}

int details_height(struct viewer *viewer, int width)
{
    vec_details details = viewer->panel->describe(viewer);
    int lines = lines_of(viewer, width, &details);
    details_free(&details);
    return lines;
}

void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused,
                  const char *title, const char *subject)
{
    vec_details details = viewer->panel->describe(viewer);
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height});
    int hidden = lines_of(viewer, canvas->area.width, &details) - canvas->area.height;
    viewer->details_top = CLAMP(viewer->details_top, 0, hidden);

    struct buffer text = {0};
    buffer_add(&text, title);
    if (hidden > viewer->details_top)
        buffer_format(&text, " · %s below (%s)",
                      number_of(hidden - viewer->details_top, "line").text,
                      viewer_key_for(viewer, focused ? ACTION_DOWN : ACTION_SWITCH_PANE).text);
    if (subject)
        buffer_format(&text, " · %s", subject);
    canvas_title(canvas, text.at, focused);
    buffer_free(&text);
    draw_details(&body, &details, viewer->details_top);
    details_free(&details);
}

bool details_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, viewer->areas[viewer->panel_slot].height - 2);
    viewer->details_top = (int)CLAMP((int64_t)viewer->details_top + rows, 0, INT32_MAX / 2);
    return rows != 0;
}
