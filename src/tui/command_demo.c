#include <errno.h>

#include "base/file.h"
#include "commands.h"
#include "nsys/demo.h"
#include "nsys/format.h"

/* An earlier demo may be written over. A real profile never is. */
static bool check_target(const char *path, struct error *error)
{
    return !nsys_is_profile(path) || nsys_is_demo(path) ||
           error_usage(error, "--output: %s is a profile, and nsyscope never writes to one", path);
}

static bool view_in_scratch(struct request *request, struct demo demo, struct result *result,
                            struct error *error)
{
    char *folder = memory_format("%s/nsyscope-demo-XXXXXX", file_temporary_folder());
    if (!mkdtemp(folder)) {
        error_set(error, ERROR_FAILED, "cannot make a folder in %s: %s", file_temporary_folder(),
                  strerror(errno));
        free(folder);
        return false;
    }
    vec_push(&request->paths, memory_format("%s/demo.sqlite", folder));
    request->load.use_cache = false;
    request->is_scratch = true;
    bool viewed = demo_write(request->paths.at[0], demo, request->load.progress, error) &&
                  view_command.run(request, result, error);
    file_remove_tree(folder);
    free(folder);
    return viewed;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *path = request_text(request, "output", NULL);
    struct demo demo = {.steps = request_integer(request, "steps", DEMO_STEPS),
                        .is_tuned = request_find(request, "tuned") != NULL};
    if (!path)
        return view_in_scratch(request, demo, result, error);
    if (!check_target(path, error) || !demo_write(path, demo, request->load.progress, error))
        return false;
    result_note(result, "wrote %s, a simulated run of %s", path,
                number_of(demo.steps, "step").text);
    return true;
}

const struct command demo_command = {
    .name = "demo",
    .summary = "open a simulated two-GPU training run",
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_NONE,
    .parameters =
        (const struct parameter[]){
            {.name = "output",
             .type = PARAMETER_TEXT,
             .placeholder = "FILE",
             .help = "only write the export",
             .letter = 'o'},
            {.name = "steps",
             .type = PARAMETER_INTEGER,
             .placeholder = "N",
             .help = "how many training steps; 40 unless told",
             .least = 1,
             .most = 1000000},
            {.name = "tuned",
             .type = PARAMETER_FLAG,
             .help = "the same run, with its data loader mended"},
            KEYMAP_PARAMETER,
            {0},
        },
    .run = run,
};
