#include "console.h"
#include "layout.h"

static const struct hint hints[] = {
    {ACTION_UP, ACTION_DOWN, "choose"},
    {ACTION_DETAILS, ACTION_NONE, "open"},
    {ACTION_QUIT, ACTION_NONE, "quit"},
    {0},
};

static void draw(struct console *console, struct table_view *profiles, const struct error *problem)
{
    struct canvas canvas = console_begin_frame(console, "choose a profile");
    int height = canvas.area.height;
    struct canvas part = canvas_part(&canvas, (struct area){0, 1, canvas.area.width, height - 4});
    table_view_draw(profiles, &part, true);
    if (problem) {
        canvas_print(&canvas, 1, height - 3, LOOK_ERROR, problem->message);
        canvas_print(&canvas, 1, height - 2, LOOK_PLAIN, problem->hint);
    }
    part = canvas_row(&canvas, height - 1);
    chrome_draw_hints(&part, &console->keymap, CONTEXT_LIST, hints);
    terminal_show(&console->screen, false);
}

const char *console_choose(struct console *console, struct table_view *profiles,
                           const struct error *problem)
{
    for (;;) {
        draw(console, profiles, problem);
        enum action action = ACTION_NONE;
        if (!console_next_action(console, &action))
            return NULL;
        if (action == ACTION_DETAILS && table_view_row(profiles) >= 0)
            return result_value(&profiles->result, (size_t)table_view_row(profiles), "path").text;
        table_view_step(profiles, viewer_rows_for(action, console->screen.height - 6));
        problem = action ? NULL : problem;
    }
}
