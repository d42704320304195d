/* The heat map of a folder of digests. A cell opens its rank's profile, if that is in reach. */
#include "console.h"
#include "heat.h"

static bool open_cell(struct console *console, const struct request *outer,
                      const struct heat_map *map, struct error *error)
{
    const struct member *member = &map->job->members.at[map->row];
    struct span span = heat_map_cell(map, map->column, map->row)->span;
    struct request request;
    request_init(&request, outer->command, NULL);
    request.load = outer->load;
    vec_push(&request.paths, memory_text(member->digest->path));
    request.scope.trimmed = true;
    request.scope.window = span_shifted(span, -member_offset_ns(map->job, member));
    bool viewed = console_view(console, &request, error);
    cache_writer_finish(&request.workspace->cache_writer, true);
    request_free(&request);
    return viewed || error->kind == ERROR_CANCELLED;
}

void console_digests(struct console *console, const struct request *request, struct job_heat *heat)
{
    struct error problem;
    bool failed = false;
    console->is_in_map = true;
    while (!terminal_is_ending(console->terminal)) {
        struct canvas canvas = console_begin_frame(console, request->paths.at[0]);
        heat_draw_alone(heat, &canvas, &console->keymap, failed ? problem.message : NULL);
        terminal_show(&console->screen, false);
        enum action action = ACTION_NONE;
        if (!console_next_action(console, &action))
            return;
        failed = action == ACTION_DETAILS ? !open_cell(console, request, &heat->map, &problem)
                                          : failed && !action;
        heat_act(&heat->map, action, console->screen.height - 8);
    }
}
