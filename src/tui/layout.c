#include "layout.h"

#include "rows.h"
#include "timeline.h"

enum { NARROWEST_SIDE_BY_SIDE = 100, WHEEL_ROWS = 3 };

struct theme layout_theme(const struct settings *settings, struct display display)
{
    static const int depths[] = {[COLOURS_256] = 256, [COLOURS_8] = 8, [COLOURS_NONE] = 0};
    const int *choice = settings->choice;
    return (struct theme){
        .colours = choice[SETTING_COLOURS] == COLOURS_AUTO
                       ? display.colours
                       : MIN(depths[choice[SETTING_COLOURS]], display.colours),
        .ascii = display.ascii || choice[SETTING_CHARACTERS] == CHARACTERS_ASCII,
        .colouring = (enum colouring)choice[SETTING_COLOURING],
    };
}

void viewer_apply_settings(struct viewer *viewer)
{
    viewer->theme = layout_theme(&viewer->settings, viewer->display);
    struct lanes *lanes = &viewer->view.lanes;
    settings_hide_lanes(&viewer->settings, lanes);
    struct spot *spot = &viewer->view.cursor.spot;
    if (spot->lane != NONE && lanes->hidden[lanes->all.at[spot->lane].kind])
        *spot = (struct spot){lanes_head_of(lanes, spot->lane), NONE};
}

void layout_maximise(struct viewer *viewer, enum action action)
{
    (void)action;
    viewer->layout.is_maximised = !viewer->layout.is_maximised;
}

static int header_height(const struct viewer *viewer)
{
    return viewer->display.height >= 6;
}

/* The keys; then what is under the cursor, in one line or two; and where there is room, a rule. */
static int foot_height(const struct viewer *viewer)
{
    int height = viewer->display.height;
    for (enum place_on_stack place = 0; place < PLACES && height < 30; place++)
        if (pane_at(viewer, place) && pane_at(viewer, place)->shortens_foot)
            height = MIN(height, 15);
    return height >= 30 ? 4 : height >= 16 ? 3 : height >= 8 ? 2 : height >= 2;
}

static struct area body_area(const struct viewer *viewer)
{
    int top = header_height(viewer);
    return (struct area){0, top, viewer->display.width,
                         viewer->display.height - top - foot_height(viewer)};
}

/* Gives the lanes the rows that the timeline's other parts leave. */
static void size_timeline(struct viewer *viewer, int width, int height, struct timeline_parts parts)
{
    viewer->layout.parts = parts;
    view_resize(&viewer->view, width, MAX(height - timeline_head_height(parts) - parts.legend, 0));
}

static void plan_lanes(struct view *view)
{
    lanes_plan(&view->lanes, view->height);
    lanes_arrange(&view->lanes, view->viewport.window, view->cursor.spot);
}

static void plan_timeline(struct viewer *viewer, int width, int height)
{
    size_timeline(viewer, width, height, timeline_parts_for(viewer, width, height));
    plan_lanes(&viewer->view);
}

/* With all of its rows open, and its title. */
static int tree_height(const struct tree_view *tree, int most)
{
    size_t rows = 1;
    vec_each (own, &tree->trees)
        rows += forest_size(own->forest);
    return (int)CLAMP(rows, (size_t)2, (size_t)most);
}

static void put_tree_below(struct viewer *viewer, struct area body)
{
    static const int tree_percent[] = {[SIZE_MEDIUM] = 40, [SIZE_LARGE] = 58, [SIZE_SMALL] = 22};
    const struct pane *panel = pane_at(viewer, PLACE_PANEL);
    struct area *areas = viewer->layout.areas;
    struct view *view = &viewer->view;
    int upper =
        body.height - body.height * tree_percent[viewer->settings.choice[SETTING_TREE_SIZE]] / 100;
    size_timeline(viewer, body.width, upper, timeline_parts_for(viewer, body.width, upper));
    int around = upper - view->height;
    if (view->lanes.all.count)
        view->height =
            lanes_usual_height(&view->lanes, view->height,
                               body.height - around - tree_height(&viewer->tree, body.height));
    int planned = upper = around + view->height;
    if (panel) {
        int height = panel->height(viewer, body.width);
        int most = body.height * 3 / 5;
        if (viewer->panes->panel_slot == SLOT_TIMELINE)
            upper = CLAMP(height, MIN(upper, most), most);
        else
            upper = MIN(upper, body.height - MIN(height, panel->is_tall ? most : body.height / 2));
    }
    areas[SLOT_TIMELINE] = (struct area){0, body.y, body.width, upper};
    areas[SLOT_TREE] = (struct area){0, body.y + upper, body.width, body.height - upper};
    /* A panel takes the sentence's rows before the lanes'. */
    struct timeline_parts parts = timeline_parts_for(viewer, body.width, upper);
    parts.sentence = 0;
    if (upper < planned)
        size_timeline(viewer, body.width, upper, parts);
    plan_lanes(view);
}

void layout_update(struct viewer *viewer)
{
    static const int tree_percent[] = {[SIZE_MEDIUM] = 40, [SIZE_LARGE] = 55, [SIZE_SMALL] = 30};
    const struct pane *panel = pane_at(viewer, PLACE_PANEL);
    struct area *areas = viewer->layout.areas;
    const int *choice = viewer->settings.choice;
    struct area body = body_area(viewer);
    bool alone =
        viewer->layout.is_maximised || choice[SETTING_LAYOUT] == LAYOUT_ONE_PANE || body.height < 8;
    if (pane_at(viewer, PLACE_PAGES)) {
        int lower = panel ? MIN(panel->height(viewer, body.width), body.height / 2) : 0;
        areas[SLOT_TIMELINE] = (struct area){0, body.y, body.width, body.height - lower};
        areas[SLOT_TREE] = (struct area){0, body.y + body.height - lower, body.width, lower};
    } else if (alone && (!panel || viewer->panes->panel_slot == viewer->panes->focus)) {
        areas[SLOT_TIMELINE] = areas[SLOT_TREE] = (struct area){0};
        areas[viewer->panes->focus] = body;
        plan_timeline(viewer, body.width, body.height);
    } else if (choice[SETTING_LAYOUT] == LAYOUT_SIDE_BY_SIDE &&
               body.width >= NARROWEST_SIDE_BY_SIDE) {
        int left = body.width - body.width * tree_percent[choice[SETTING_TREE_SIZE]] / 100;
        areas[SLOT_TIMELINE] = (struct area){0, body.y, left - 1, body.height};
        areas[SLOT_TREE] = (struct area){left, body.y, body.width - left, body.height};
        plan_timeline(viewer, left - 1, body.height);
    } else {
        put_tree_below(viewer, body);
    }
}

void viewer_resize(struct viewer *viewer, int width, int height)
{
    viewer->display.width = width;
    viewer->display.height = height;
    layout_update(viewer);
}

void viewer_draw(struct viewer *viewer, struct screen *screen)
{
    view_settle(&viewer->view);
    tree_catch_up(viewer);
    rows_catch_up(viewer);
    layout_update(viewer);
    screen_reset(screen, viewer->display.width, viewer->display.height);
    struct canvas whole = canvas_of(screen, &viewer->theme);
    struct area body = body_area(viewer);
    const struct pane *whole_body = pane_at(viewer, PLACE_BODY);
    const struct pane *overlay = pane_at(viewer, PLACE_OVERLAY);
    const struct pane *cover = pane_cover(viewer);

    struct canvas part = canvas_part(&whole, body);
    if (whole_body)
        whole_body->draw(viewer, &part, !overlay);
    for (enum slot slot = 0; slot < SLOTS && !whole_body; slot++) {
        part = canvas_part(&whole, viewer->layout.areas[slot]);
        if (part.area.height > 0)
            pane_in(viewer, slot)->draw(viewer, &part, slot == viewer->panes->focus && !overlay);
    }
    /* The header and the foot come after the panes, which bring themselves up to date to draw. */
    part = canvas_part(&whole, (struct area){0, 0, body.width, body.y});
    (cover && cover->draw_header ? cover->draw_header : chrome_draw_header)(viewer, &part);
    part = canvas_part(&whole,
                       (struct area){0, body.y + body.height, body.width, foot_height(viewer)});
    chrome_draw_foot(viewer, &part);
    part = canvas_part(&whole, body);
    if (overlay)
        overlay->draw(viewer, &part, true);
    part = canvas_part(&whole, (struct area){0, 0, body.width, MAX(viewer->display.height - 1, 1)});
    if (viewer->message.is_whole)
        chrome_draw_whole_message(viewer, &part);
}

static void point_in(struct viewer *viewer, const struct pane *pane, struct area area,
                     struct pointer pointer)
{
    bool is_wheel = pointer.kind == POINTER_WHEEL_UP || pointer.kind == POINTER_WHEEL_DOWN;
    if (is_wheel && !pane->takes_wheel)
        for (int i = 0; i < WHEEL_ROWS && pane->act; i++)
            pane->act(viewer, pointer.kind == POINTER_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    else if (pane->point)
        pane->point(viewer, (struct pointer){pointer.kind, pointer.x - area.x, pointer.y - area.y});
}

void layout_point(struct viewer *viewer, struct pointer pointer)
{
    bool is_grabbed = viewer->layout.has_grab && pointer.kind != POINTER_PRESS;
    bool has_slots = pane_active(viewer)->place < PLACE_BODY;
    if (!has_slots)
        point_in(viewer, pane_active(viewer), body_area(viewer), pointer);
    for (enum slot slot = 0; slot < SLOTS && has_slots; slot++) {
        struct area area = viewer->layout.areas[slot];
        if (is_grabbed ? slot != SLOT_TIMELINE : !area_holds(area, pointer.x, pointer.y))
            continue;
        if (pointer.kind == POINTER_PRESS)
            viewer->panes->focus = slot;
        point_in(viewer, pane_in(viewer, slot), area, pointer);
    }
    if (pointer.kind == POINTER_RELEASE)
        viewer->layout.has_grab = false;
}
