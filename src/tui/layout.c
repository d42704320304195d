/* Which pane is where, and one frame of them all. */
#include "viewer.h"

enum { NARROWEST_SIDE_BY_SIDE = 100 };

void viewer_apply_settings(struct viewer *viewer)
{
    static const int depths[] = {[COLOURS_256] = 256, [COLOURS_8] = 8, [COLOURS_NONE] = 0};
    const int *choice = viewer->settings.choice;
    int colours = viewer->display.colours;
    viewer->theme = (struct theme){
        .colours = choice[SETTING_COLOURS] == COLOURS_AUTO
                       ? colours
                       : MIN(depths[choice[SETTING_COLOURS]], colours),
        .ascii = viewer->display.ascii || choice[SETTING_CHARACTERS] == CHARACTERS_ASCII,
        .colouring = (enum colouring)choice[SETTING_COLOURING],
    };
    struct lanes *lanes = &viewer->view.lanes;
    lanes->hidden[LANE_PROJECTED] = choice[SETTING_GPU_RANGES] == CHOICE_OFF;
    lanes->hidden[LANE_COPIES] = choice[SETTING_COPIES] == CHOICE_OFF;
    lanes->hidden[LANE_RANGES] = choice[SETTING_THREAD_RANGES] == CHOICE_OFF;
    lanes->hidden[LANE_MARKS] = choice[SETTING_MARKS] == CHOICE_OFF;
    lanes->hidden[LANE_CALLS] = choice[SETTING_CALLS] == CHOICE_OFF;
    lanes->hidden[LANE_OS] = choice[SETTING_OS] == CHOICE_OFF;
    lanes->hidden[LANE_MPI] = choice[SETTING_MPI] == CHOICE_OFF;
    lanes->hidden[LANE_OVERHEAD] = choice[SETTING_OVERHEAD] == EXTRA_OFF;
    lanes->hidden[LANE_THREAD] = choice[SETTING_MINOR_THREADS] == EXTRA_OFF;
    for (int metric = 0; metric < METRICS; metric++)
        lanes->hidden[LANE_METRIC + metric] = choice[SETTING_METRICS] == CHOICE_OFF;
    struct spot *spot = &viewer->view.cursor.spot;
    if (spot->lane != NONE && lanes->hidden[lanes->all.at[spot->lane].kind])
        *spot = (struct spot){lanes_head_of(lanes, spot->lane), NONE};
}

const struct pane *viewer_pane(const struct viewer *viewer, enum slot slot)
{
    if (viewer->panel && viewer->panel_slot == slot)
        return viewer->panel;
    return viewer->kernels ? &kernels_pane : slot == SLOT_TREE ? &tree_pane : &timeline_pane;
}

const struct pane *viewer_active_pane(const struct viewer *viewer)
{
    return viewer->overlay   ? viewer->overlay
           : viewer->compare ? &diff_pane
                             : viewer_pane(viewer, viewer->focus);
}

void viewer_open_panel(struct viewer *viewer, const struct pane *panel, enum slot slot)
{
    viewer->panel = panel;
    viewer->panel_slot = slot;
}

void viewer_close_panel(struct viewer *viewer)
{
    viewer->focus = viewer->panel_slot == SLOT_TREE ? SLOT_TIMELINE : SLOT_TREE;
    viewer->panel = NULL;
}

bool viewer_close(struct viewer *viewer)
{
    if (viewer->overlay)
        viewer->overlay = NULL;
    else if (viewer->compare)
        compare_close(viewer);
    else if (viewer->panel)
        viewer_close_panel(viewer);
    else if (viewer->kernels && !viewer->request->is_reports_only)
        kernels_close(viewer);
    else
        return false;
    return true;
}

static int header_height(const struct viewer *viewer)
{
    return viewer->height >= 6;
}

/* The keys; then what is under the cursor, in one line or two; and where there is room, a rule. */
static int foot_height(const struct viewer *viewer)
{
    int height = viewer->height;
    if ((viewer->compare || (viewer->panel && viewer->panel->describe)) && height < 30)
        height = MIN(height, 15); /* it says all that the second line does */
    return height >= 30 ? 4 : height >= 16 ? 3 : height >= 8 ? 2 : height >= 2;
}

struct area viewer_body(const struct viewer *viewer)
{
    int top = header_height(viewer);
    return (struct area){0, top, viewer->width, viewer->height - top - foot_height(viewer)};
}

static int plan_timeline(struct viewer *viewer, int width, int height)
{
    int above = timeline_head_height(viewer, height);
    view_resize(&viewer->view, width, MAX(height - above, 0));
    lanes_plan(&viewer->view.lanes, height - above);
    lanes_arrange(&viewer->view.lanes, viewer->view.viewport.window, viewer->view.cursor.spot);
    return above + (int)viewer->view.lanes.rows.count;
}

static void stack(struct viewer *viewer, struct area body)
{
    static const int tree_percent[] = {[SIZE_MEDIUM] = 36, [SIZE_LARGE] = 58, [SIZE_SMALL] = 22};
    int upper =
        body.height - body.height * tree_percent[viewer->settings.choice[SETTING_TREE_SIZE]] / 100;
    int wanted = plan_timeline(viewer, body.width, upper);
    if (viewer->view.lanes.all.count)
        upper = MIN(upper, wanted);
    if (viewer->panel) {
        int height = viewer->panel->height(viewer, body.width);
        int most = body.height * 3 / 5;
        if (viewer->panel_slot == SLOT_TIMELINE)
            upper = CLAMP(height, MIN(upper, most), most);
        else
            upper = MIN(upper,
                        body.height -
                            MIN(height, viewer->panel == &details_pane ? most : body.height / 2));
    }
    viewer->areas[SLOT_TIMELINE] = (struct area){0, body.y, body.width, upper};
    viewer->areas[SLOT_TREE] = (struct area){0, body.y + upper, body.width, body.height - upper};
    /* A panel takes rows from the lanes, but does not fold them anew. */
    viewer->view.height = MAX(upper - timeline_head_height(viewer, upper), 0);
}

void viewer_lay_out(struct viewer *viewer)
{
    static const int tree_percent[] = {[SIZE_MEDIUM] = 40, [SIZE_LARGE] = 55, [SIZE_SMALL] = 30};
    const int *choice = viewer->settings.choice;
    struct area body = viewer_body(viewer);
    bool alone = viewer->maximised || choice[SETTING_LAYOUT] == LAYOUT_ONE_PANE || body.height < 8;
    if (viewer->kernels) {
        int lower =
            viewer->panel ? MIN(viewer->panel->height(viewer, body.width), body.height / 2) : 0;
        viewer->areas[SLOT_TIMELINE] = (struct area){0, body.y, body.width, body.height - lower};
        viewer->areas[SLOT_TREE] =
            (struct area){0, body.y + body.height - lower, body.width, lower};
    } else if (alone && (!viewer->panel || viewer->panel_slot == viewer->focus)) {
        viewer->areas[SLOT_TIMELINE] = viewer->areas[SLOT_TREE] = (struct area){0};
        viewer->areas[viewer->focus] = body;
        plan_timeline(viewer, body.width, body.height);
    } else if (choice[SETTING_LAYOUT] == LAYOUT_SIDE_BY_SIDE &&
               body.width >= NARROWEST_SIDE_BY_SIDE) {
        int left = body.width - body.width * tree_percent[choice[SETTING_TREE_SIZE]] / 100;
        viewer->areas[SLOT_TIMELINE] = (struct area){0, body.y, left - 1, body.height};
        viewer->areas[SLOT_TREE] = (struct area){left, body.y, body.width - left, body.height};
        plan_timeline(viewer, left - 1, body.height);
    } else {
        stack(viewer, body);
    }
}

void viewer_resize(struct viewer *viewer, int width, int height)
{
    viewer->width = width;
    viewer->height = height;
    viewer_lay_out(viewer);
}

void viewer_draw(struct viewer *viewer, struct screen *screen)
{
    viewer_follow_scope(viewer);
    viewer_lay_out(viewer);
    screen_reset(screen, viewer->width, viewer->height);
    struct canvas whole = canvas_of(screen, &viewer->theme);
    struct area body = viewer_body(viewer);

    struct canvas part = canvas_part(&whole, (struct area){0, 0, body.width, body.y});
    if (!viewer->kernels)
        chrome_draw_header(viewer, &part);
    part = canvas_part(&whole, body);
    if (viewer->compare)
        diff_pane.draw(viewer, &part, !viewer->overlay);
    for (enum slot slot = 0; slot < SLOTS && !viewer->compare; slot++) {
        part = canvas_part(&whole, viewer->areas[slot]);
        if (part.area.height > 0)
            viewer_pane(viewer, slot)
                ->draw(viewer, &part, slot == viewer->focus && !viewer->overlay);
    }
    part = canvas_part(&whole, (struct area){0, 0, body.width, body.y});
    if (viewer->kernels)
        kernels_draw_header(viewer, &part);
    part = canvas_part(&whole,
                       (struct area){0, body.y + body.height, body.width, foot_height(viewer)});
    chrome_draw_foot(viewer, &part);
    part = canvas_part(&whole, body);
    if (viewer->overlay)
        viewer->overlay->draw(viewer, &part, true);
}
