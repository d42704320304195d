/* The viewer's event loop. Idle, it sleeps; and it takes all pending input before it draws. */
#include "screens.h"

static void fit_terminal(struct screens *screens, struct viewer *viewer)
{
    int width = 0;
    int height = 0;
    terminal_size(screens->terminal, &width, &height);
    viewer_resize(viewer, width, height);
}

static void handle(struct screens *screens, struct viewer *viewer, struct input_event event)
{
    if (event.kind == GOT_KEY)
        viewer_press(viewer, event.key);
    else if (event.kind == GOT_POINTER)
        viewer_point(viewer, event.pointer);
    else if (event.kind == GOT_RESIZE)
        fit_terminal(screens, viewer);
    else if (event.kind == GOT_INTERRUPT && viewer->prompt.question)
        prompt_act(viewer, ACTION_CANCEL);
    else if (event.kind == GOT_INTERRUPT || event.kind == GOT_END)
        viewer->quit = true;
}

static void show(struct screens *screens, struct viewer *viewer)
{
    viewer_draw(viewer, &screens->grid);
    terminal_show(screens->terminal, &screens->grid, viewer->repaint);
    terminal_use_mouse(screens->terminal, viewer->settings.choice[SETTING_MOUSE] == CHOICE_ON);
    if (viewer->clipboard)
        terminal_copy(screens->terminal, viewer->clipboard);
    memory_replace_text(&viewer->clipboard, NULL);
    viewer->repaint = false;
}

bool screen_view(struct screens *screens, struct request *request, struct error *error)
{
    struct viewer viewer;
    if (!viewer_init(&viewer, request, &screens->keymap, terminal_display(screens->terminal),
                     error))
        return false;
    fit_terminal(screens, &viewer);
    vec_each (key, &screens->typed_ahead)
        if (!viewer.quit)
            viewer_press(&viewer, *key);
    while (!viewer.quit) {
        show(screens, &viewer);
        for (struct input_event event = terminal_next(screens->terminal, -1);
             event.kind != GOT_NOTHING; event = terminal_next(screens->terminal, 0)) {
            handle(screens, &viewer, event);
            if (viewer.quit)
                break;
        }
    }
    if (viewer.clipboard)
        terminal_copy(screens->terminal, viewer.clipboard);
    viewer_free(&viewer);
    return true;
}
