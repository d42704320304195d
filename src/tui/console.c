/* What the screens outside the viewer share. */
#include "console.h"

#include <signal.h>
#include <unistd.h>

#include "base/file.h"

struct canvas console_begin_frame(struct console *console, const char *title)
{
    struct display display = terminal_display(console->terminal);
    screen_reset(&console->screen, display.width, display.height);
    struct canvas canvas = canvas_of(&console->screen, &console->theme);
    canvas_fill(&canvas, 0, 0, display.width, canvas_look(&canvas, LOOK_BAR), " ");
    int x = canvas_print(&canvas, 1, 0, LOOK_BAR_STRONG, "nsyscope");
    canvas_print(&canvas, canvas_print(&canvas, x, 0, LOOK_BAR, " · "), 0, LOOK_BAR, title);
    return canvas;
}

_Noreturn void console_leave(struct console *console, const struct request *request, int status)
{
    int ending = terminal_close(console->terminal);
    vec_each (warning, &console->warnings)
        text_complain("nsyscope: warning: ", *warning);
    if (request->workspace->scratch_folder)
        file_remove_tree(request->workspace->scratch_folder);
    if (ending) {
        signal(ending, SIG_DFL);
        raise(ending);
    }
    _exit(status);
}

bool console_next_action(struct console *console, enum action *action)
{
    struct input_event event = terminal_next(console->terminal, -1);
    *action = event.kind == GOT_KEY ? keymap_action(&console->keymap, CONTEXT_LIST, event.key)
                                    : ACTION_NONE;
    return event.kind != GOT_INTERRUPT && event.kind != GOT_END && *action != ACTION_QUIT &&
           *action != ACTION_EXIT;
}
