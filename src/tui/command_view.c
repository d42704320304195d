#include <signal.h>

#include "base/file.h"
#include "command/registry.h"
#include "commands.h"
#include "nsys/format.h"
#include "screens.h"
#include "tui/tui.h"

const struct command *const tui_commands[] = {&view_command, &render_command, &demo_command, NULL};

static bool run_instead(const struct command *command, struct request *request,
                        struct result *result, struct error *error)
{
    request->command = command;
    return request_run(request, result, error);
}

static bool open_and_view(struct screens *screens, struct request *request, struct error *error)
{
    return screen_load(screens, request, error) && screen_view(screens, request, error);
}

/* A profile that does not open leads back to the list, with the reason. */
static void choose_and_view(struct screens *screens, struct request *request,
                            struct result *listing)
{
    struct table_view profiles = {0};
    struct error problem;
    bool failed = false;
    table_view_set(&profiles, listing, request->paths.count ? request->paths.at[0] : "this folder");
    for (const char *path = NULL;
         (path = screen_choose(screens, &profiles, failed ? &problem : NULL));) {
        request_close(request);
        vec_text_free(&request->paths);
        vec_push(&request->paths, memory_text(path));
        if (open_and_view(screens, request, &problem) || terminal_is_ending(screens->terminal))
            break;
        failed = problem.kind != ERROR_CANCELLED;
    }
    table_view_free(&profiles);
}

static bool take_terminal(struct request *request, struct result *listing, struct error *error)
{
    struct screens screens = {0};
    bool viewed = keymap_load(&screens.keymap, request_text(request, "keymap", NULL), error) &&
                  (screens.terminal = terminal_open(request_find(request, "ascii") != NULL, error));
    if (viewed) {
        struct display display = terminal_display(screens.terminal);
        screens.theme = (struct theme){.colours = display.colours, .ascii = display.ascii};
        if (listing)
            choose_and_view(&screens, request, listing);
        else
            viewed = open_and_view(&screens, request, error);
        int ending = terminal_close(screens.terminal);
        if (ending)
            raise(ending);
    }
    keymap_free(&screens.keymap);
    grid_free(&screens.grid);
    vec_free(&screens.typed_ahead);
    return viewed;
}

/* A file that is plainly no profile is reported before the screen is taken. */
static bool check_paths(const struct request *request, struct error *error)
{
    enum nsys_format format = NSYS_EXPORT;
    vec_each (path, &request->paths)
        if (!nsys_identify(*path, &format, error))
            return false;
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    bool is_folder = !request->paths.count ||
                     (request->paths.count == 1 && file_is_folder(request->paths.at[0]));
    if (!terminal_is_there() || request_find(request, "format") || request_find(request, "output"))
        return run_instead(is_folder ? &list_command : &info_command, request, result, error);
    if (!is_folder)
        return check_paths(request, error) && take_terminal(request, NULL, error);
    result->limit = SIZE_MAX;
    return list_command.run(request, result, error) &&
           (!result->row_count || take_terminal(request, result, error));
}

const struct command view_command = {
    .name = "view",
    .summary = "the timeline and the tree; the default command",
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_PATHS,
    .parameters = (const struct parameter[]){KEYMAP_PARAMETER, {0}},
    .run = run,
};
