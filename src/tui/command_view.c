#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "command/registry.h"
#include "commands.h"
#include "console.h"

static bool run_instead(const struct command *command, struct request *request,
                        struct result *result, struct error *error)
{
    request->command = command;
    return request_run(request, result, error);
}

/* A profile that does not open leads back to the list, with the reason. */
static void choose_and_view(struct console *console, struct request *request,
                            struct result *listing)
{
    struct table_view profiles = {0};
    struct error problem;
    bool failed = false;
    table_view_set(&profiles, listing, request->paths.count ? request->paths.at[0] : "this folder");
    for (const char *path = NULL;
         (path = console_choose(console, &profiles, failed ? &problem : NULL));) {
        request_move(request, NULL);
        vec_text_free(&request->paths);
        vec_push(&request->paths, memory_text(path));
        if (console_view(console, request, &problem) || terminal_is_ending(console->terminal))
            break;
        failed = problem.kind != ERROR_CANCELLED;
    }
    table_view_free(&profiles);
}

static bool take_terminal(struct request *request, struct result *result, bool is_listing,
                          struct job_heat *heat, struct error *error)
{
    struct console console = {.is_choosing = is_listing};
    bool viewed = keymap_load(&console.keymap, request_text(request, "keymap", NULL), error) &&
                  (console.terminal = terminal_open(request_find(request, "ascii") != NULL, error));
    if (viewed) {
        struct display display = terminal_display(console.terminal);
        console.theme = (struct theme){.colours = display.colours, .ascii = display.ascii};
        if (heat)
            console_digests(&console, request, heat);
        else if (is_listing)
            choose_and_view(&console, request, result);
        else
            viewed = console_view(&console, request, error) || console.has_quit;
        int ending = terminal_close(console.terminal);
        if (ending) /* the command line cleans up, and then passes it on */
            raise(ending);
    }
    result_warn_each(result, &console.warnings);
    vec_text_free(&console.warnings);
    keymap_free(&console.keymap);
    screen_free(&console.screen);
    vec_free(&console.typed_ahead);
    return viewed;
}

/* Asks on the plain terminal, before the screen is taken. False where the user gives up. */
static bool ask_for_profile(struct request *request, const char *folder, const struct error *error)
{
    text_complain("nsyscope: ", error->message);
    fputs("Where is it now? (Enter gives up) ", stderr);

    char *line = NULL;
    size_t size = 0;
    vec_text words = {0};
    char *typed = text_trimmed(getline(&line, &size, stdin) > 0 ? line : "");
    const char *home = getenv("HOME");
    /* As a shell would take it: with ~, and quoted or not. */
    if (*typed && access(typed, F_OK) != 0 && text_split(typed, &words) && words.count == 1)
        memory_replace_text(&typed, words.at[0]);
    vec_text_free(&request->paths);
    if (*typed)
        vec_push(&request->paths, home && text_starts_with(typed, "~/")
                                      ? memory_format("%s%s", home, typed + 1)
                                      : memory_text(typed));
    request_set_session(request, folder);
    vec_text_free(&words);
    free(typed);
    free(line);
    return request->paths.count > 0;
}

/* A file that is plainly no profile is reported before the screen is taken. */
static bool open_session(struct request *request, struct error *error)
{
    char *folder = memory_text(
        request_text(request, "session", request->paths.count ? request->paths.at[0] : ""));
    bool opened = request_open_session(request, error);
    struct error lost = opened ? (struct error){0} : *error;
    bool is_lost = lost.cause == CAUSE_LOST_PROFILE;
    while (is_lost && !opened && ask_for_profile(request, folder, error)) {
        if ((opened = request_open_session(request, error)))
            session_prepare(request->session,
                            ERROR_IGNORED); /* so that it is found the next time */
    }
    if (is_lost && !opened)
        *error = lost;
    free(folder);
    return opened;
}

static const struct command *printer_for(const vec_text *paths)
{
    size_t reports = 0;
    vec_each (path, paths)
        reports += ncu_is_report(*path);
    if (!reports)
        return &info_command;
    return reports == paths->count ? &ncu_summary_command : &ncu_link_command;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    request_expand_reports(request);
    request_expand_job(request);
    const char *first = request->paths.count ? request->paths.at[0] : ".";
    bool is_folder = request->paths.count ? request->paths.count == 1 && file_is_folder(first)
                                          : !request_find(request, "session");
    if (is_folder && session_is_folder(first)) {
        is_folder = false;
        if (!request->paths.count)
            vec_push(&request->paths, memory_text("."));
    }
    bool prints =
        !terminal_is_there() || request_find(request, "format") || request_find(request, "output");
    bool is_digests = is_folder && request_has_digests(request);
    if (is_digests && prints)
        return run_instead(&report_ranks_command, request, result, error);
    if (is_digests) {
        struct job_heat *heat = heat_open(request, error);
        bool viewed = heat && take_terminal(request, result, true, heat, error);
        heat_free(heat);
        return viewed;
    }
    if (prints)
        return run_instead(is_folder ? &list_command : printer_for(&request->paths), request,
                           result, error);
    if (!is_folder)
        return open_session(request, error) && take_terminal(request, result, false, NULL, error);
    result->limit = SIZE_MAX;
    return list_command.run(request, result, error) &&
           (!result->row_count || take_terminal(request, result, true, NULL, error));
}

static const struct parameter parameters[] = {
    COMPARE_PARAMETER,
    KEYMAP_PARAMETER,
    {0},
};

const struct command view_command = {
    .name = "view",
    .summary = "open the timeline and the tree (the default command)",
    .group = GROUP_LOOK,
    .is_default = true,
    .ignores = COMMON_LIMIT,
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_PATHS,
    .takes_reports = true,
    .parameters = parameters,
    .part = PART_IS_SHOWN,
    .run = run,
};
