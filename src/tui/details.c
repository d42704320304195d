/* Panels of details, and the one that is about the selection. */
#include "analysis/host_code.h"
#include "critical.h"
#include "graph/idleness.h"
#include "links.h"
#include "panel.h"
#include "stacks.h"
#include "timeline.h"
#include "trend_chart.h"

enum { MARGIN = 2, TITLE_WIDTH = 12, SHORT_DETAIL_WIDTH = 50 };

void details_add_long(struct description *out, const char *title, char *text)
{
    vec_push(&out->details, (struct detail){.title = title, .is_long = true});
    vec_last(&out->details)->text = text;
}

struct description details_describe(struct viewer *viewer)
{
    struct description description = {0};
    if (pane_is_open(viewer, &details_pane))
        critical_ask_slack(viewer, view_context(&viewer->view));
    bool shows_stacks = pane_is_open(viewer, &details_pane) || pane_is_open(viewer, &why_pane);
    const struct lanes *lanes = &viewer->view.lanes;
    if (shows_stacks && lanes->all.count)
        stacks_ask(viewer,
                   lane_subset(lanes, &lanes->all.at[viewer->view.cursor.spot.lane])->profile);
    pane_at(viewer, PLACE_PANEL)->describe(viewer, &description);
    if (shows_stacks && description.details.count)
        stacks_add_progress(viewer, &description.details);
    return description;
}

void description_free(struct description *description)
{
    buffer_free(&description->title);
    buffer_free(&description->subject);
    details_free(&description->details);
}

int details_draw_lines(const struct canvas *canvas, const vec_details *details, int top)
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
        int next = canvas_wrap(canvas, x + TITLE_WIDTH, y, canvas->area.width - 1 - x - TITLE_WIDTH,
                               LOOK_PLAIN, detail->text);
        y = alone ? next : y;
        column += !alone;
    }
    return y + top + (column > 0);
}

/* Only the details of the selection begin with a chart. */
static int chart_height(const struct viewer *viewer)
{
    if (!pane_is_open(viewer, &details_pane))
        return 0;
    return trend_chart_height(viewer, view_context(&viewer->view));
}

static int lines_of(const struct viewer *viewer, int width, const vec_details *details)
{
    struct canvas nowhere = {NULL, &viewer->theme, {0, 0, width, 0}};
    return 1 + chart_height(viewer) + details_draw_lines(&nowhere, details, 0);
}

int details_height(struct viewer *viewer, int width)
{
    struct description shown = details_describe(viewer);
    int lines = lines_of(viewer, width, &shown.details);
    description_free(&shown);
    return lines;
}

void details_draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    struct description shown = details_describe(viewer);
    struct canvas body =
        canvas_part(canvas, (struct area){0, 1, canvas->area.width, canvas->area.height});
    int hidden = lines_of(viewer, canvas->area.width, &shown.details) - canvas->area.height;
    int *top = &viewer->panes->details_top;
    *top = CLAMP(*top, 0, hidden);
    if (hidden > *top)
        buffer_format(&shown.title, " · %s below (%s)", number_of(hidden - *top, "line").text,
                      viewer_key_for(viewer, focused ? ACTION_DOWN : ACTION_SWITCH_PANE).text);
    if (shown.subject.count)
        buffer_format(&shown.title, " · %s", shown.subject.at);
    canvas_title(canvas, buffer_text(&shown.title), focused);
    struct canvas chart =
        canvas_part(&body, (struct area){MARGIN, 0, body.area.width, body.area.height});
    if (chart_height(viewer))
        trend_chart_draw(viewer, view_context(&viewer->view), &chart, TITLE_WIDTH, -*top);
    details_draw_lines(&body, &shown.details, *top - chart_height(viewer));
    description_free(&shown);
}

bool details_act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, viewer->layout.areas[viewer->panes->panel_slot].height - 2);
    int *top = &viewer->panes->details_top;
    *top = (int)CLAMP((int64_t)*top + rows, 0, INT32_MAX / 2);
    return rows != 0;
}

/* All that is known of the selection. It follows the cursor, which the other pane moves. */
static void describe_selection(const struct viewer *viewer, struct description *out)
{
    struct event event = view_context(&viewer->view);
    struct gap gap;
    buffer_add(&out->title, "details");
    if (view_is_in_gap(&viewer->view, &gap)) {
        buffer_add(&out->subject, event.profile ? "a gap, with the host in " : "a gap");
        if (event.profile)
            event_add_shown_name(&out->subject, event, false);
        gap_details(&out->details, viewer->trace, &gap);
    } else if (event.profile) {
        event_add_shown_name(&out->subject, event, false);
        details_of(&out->details, viewer->trace, event);
        slack_add_detail(&out->details, &timeline_critical(viewer)->slacks, event);
        links_add_detail(viewer, &out->details, event);
        host_code_add_event(&out->details, event);
    }
}

const struct pane details_pane = {
    DETAILS_PANEL,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_NEXT_EVENT, ACTION_NONE, "next"},
            {ACTION_PREVIOUS_ITERATION, ACTION_NEXT_ITERATION, "step"},
            {ACTION_FOLLOW_LINK, ACTION_NONE, "link"},
            {ACTION_COPY, ACTION_NONE, "copy name"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .seat = SEAT_OPPOSITE,
    .is_tall = true,
    .state_size = sizeof(struct trend_chart),
    .keeps_state = true,
    .release = trend_chart_release,
    .on[CHANGE_STEPS] = trend_chart_forget,
    .describe = describe_selection,
    .stored_as = "details",
};
