/* The settings. A change shows at once, and is saved at once. */
#include "viewer.h"

enum { TITLE_WIDTH = 24, CHOICES_WIDTH = 36 };

static int *line_of(const struct viewer *viewer)
{
    return pane_state(viewer, &config_pane);
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    (void)focused;
    struct canvas box = canvas_box(canvas, 2 + TITLE_WIDTH + CHOICES_WIDTH, SETTINGS, "config");
    int top = CLAMP(*line_of(viewer) - box.area.height + 1, 0, SETTINGS);
    for (int i = top; i < SETTINGS; i++) {
        struct setting_entry entry = setting_entry((enum setting)i);
        struct canvas row = canvas_row(&box, i - top);
        canvas_print(&row, 2, 0, LOOK_PLAIN, entry.title);
        if (i == *line_of(viewer))
            canvas_select_row(&row, TITLE_WIDTH, true);
        int x = 1 + TITLE_WIDTH;
        for (int choice = 0; entry.choices[choice]; choice++) {
            bool chosen = choice == viewer->settings.choice[i];
            char *text = memory_format(chosen ? "[%s]" : " %s ", entry.choices[choice]);
            x = canvas_print(&row, x, 0, chosen ? LOOK_ACCENT : LOOK_FAINT, text);
            free(text);
        }
    }
}

static void change(struct viewer *viewer, int direction)
{
    enum setting setting = (enum setting)(*line_of(viewer));
    int count = 1;
    while (setting_entry(setting).choices[count])
        count++;
    int *choice = &viewer->settings.choice[setting];
    *choice = (*choice + count + direction) % count;
    viewer_apply_settings(viewer);
    struct error error;
    if (viewer->display.is_terminal && !settings_save(&viewer->settings, setting, &error)) {
        error_set_context(&error, "not saved");
        viewer_fail(viewer, &error);
    }
}

static bool act(struct viewer *viewer, enum action action)
{
    int rows = viewer_rows_for(action, SETTINGS);
    if (rows)
        *line_of(viewer) = CLAMP(*line_of(viewer) + rows, 0, SETTINGS - 1);
    else if (action == ACTION_PAN_LEFT)
        change(viewer, -1);
    else if (action == ACTION_PAN_RIGHT || action == ACTION_TOGGLE_FOLD || action == ACTION_DETAILS)
        change(viewer, 1);
    else
        return false;
    return true;
}

const struct pane config_pane = {
    .place = PLACE_OVERLAY,
    .admits = OVER_OVERLAY,
    .context = CONTEXT_LIST,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "choose"},
            {ACTION_PAN_LEFT, ACTION_PAN_RIGHT, "change"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .state_size = sizeof(int),
    .draw = draw,
    .act = act,
};
