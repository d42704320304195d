#include "details.h"

#include "layout.h"
#include "links.h"

enum { MARGIN = 2, TITLE_WIDTH = 12, SHORT_DETAIL_WIDTH = 50 };

/* The first line that shows. It is the state of details_pane, and all panels of details share it.
 */
static int *top_of(const struct viewer *viewer)
{
    return pane_state(viewer, &details_pane);
}

void details_scroll_to_top(struct viewer *viewer)
{
    *top_of(viewer) = 0;
}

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
    vec_details details = pane_at(viewer, PLACE_PANEL)->describe(viewer);
    int lines = lines_of(viewer, width, &details);
    details_free(&details);
    return lines;
}

void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused,
                  const char *title, const char *subject)
{
    vec_details details = pane_at(viewer, PLACE_PANEL)->describe(viewer);
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height});
    int hidden = lines_of(viewer, canvas->area.width, &details) - canvas->area.height;
    int *top = top_of(viewer);
    *top = CLAMP(*top, 0, hidden);

    struct buffer text = {0};
    buffer_add(&text, title);
    if (hidden > *top)
        buffer_format(&text, " · %s below (%s)", number_of(hidden - *top, "line").text,
                      viewer_key_for(viewer, focused ? ACTION_DOWN : ACTION_SWITCH_PANE).text);
    if (subject)
        buffer_format(&text, " · %s", subject);
    canvas_title(canvas, text.at, focused);
    buffer_free(&text);
    draw_details(&body, &details, *top);
    details_free(&details);
}

bool details_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, layout_area(viewer, panel_slot(viewer)).height - 2);
    int *top = top_of(viewer);
    *top = (int)CLAMP((int64_t)*top + rows, 0, INT32_MAX / 2);
    return rows != 0;
}

/* All that is known of the selection. It follows the cursor, which the other pane moves. */
static vec_details details_at_cursor(const struct viewer *viewer)
{
    vec_details details = {0};
    struct event event = view_context(&viewer->view);
    if (event.profile) {
        details_of(&details, viewer->trace, event);
        links_add_detail(viewer, &details, event);
    }
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct event event = view_context(&viewer->view);
    struct buffer name = {0};
    if (event.profile)
        event_add_shown_name(&name, event, false);
    details_draw(viewer, canvas, focused, "details", name.at);
    buffer_free(&name);
}

static void on_cursor(struct viewer *viewer, const struct pane *pane)
{
    (void)pane;
    details_scroll_to_top(viewer);
}

static void restore(struct viewer *viewer, const json_t *stored)
{
    panel_restore(viewer, &details_pane, stored);
}

const struct pane details_pane = {
    DETAILS_PANEL(details_at_cursor),
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
            {ACTION_FOLLOW_LINK, ACTION_NONE, "link"},
            {ACTION_COPY, ACTION_NONE, "copy name"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .seat = SEAT_OPPOSITE,
    .is_tall = true,
    .state_size = sizeof(int),
    .keeps_state = true,
    .draw = draw,
    .on[CHANGE_CURSOR] = on_cursor,
    .stored_as = "details",
    .store = panel_store,
    .restore = restore,
};
