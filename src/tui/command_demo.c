#include <errno.h>

#include "base/file.h"
#include "commands.h"
#include "demo/demo.h"
#include "input/formats.h"
#include "request/output.h"
#include "terminal.h"

/* An earlier demo may be written over. A real profile never is. */
static bool check_target(const char *path, struct error *error)
{
    struct ncu_report *report = ncu_is_report(path) ? ncu_open(path, error) : NULL;
    bool is_demo = report ? report->is_demo : input_is_demo(path);
    ncu_close(report);
    return (is_demo && file_is_writable(path)) || output_check(path, error);
}

static bool write_demo(struct request *request, const char *path, struct demo demo,
                       struct error *error)
{
    bool is_free = true;
    for (int64_t rank = 0; is_free && rank < MAX(demo.ranks, 1); rank++) {
        vec_push(&request->paths, demo.ranks ? demo_rank_path(path, rank) : memory_text(path));
        is_free = check_target(*vec_last(&request->paths), error);
    }
    return is_free && (!demo.ranks || file_make_folder(path, 0777, error)) &&
           demo_write(path, demo, request->load.progress, error);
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
    char *path = memory_format(demo.ranks ? "%s" : "%s/demo.sqlite", folder);
    request->load.use_cache = false;
    request->workspace->scratch_folder = folder;
    char *report = memory_format("%s/demo.ncu-rep", folder);
    bool viewed = (request_find(request, "ncu") || write_demo(request, path, demo, error)) &&
                  demo_write_ncu(report, error);
    vec_push(&request->paths, report);
    if ((!terminal_is_there() || request_find(request, "format")) && request->paths.count > 1)
        free(request->paths.at[--request->paths.count]);
    viewed = viewed && view_command.run(request, result, error);
    file_remove_tree(folder);
    free(path);
    free(folder);
    return viewed;
}

/* Without --ranks, there are two replicas of the model. */
static bool check_shape(struct demo *demo, struct error *error)
{
    int64_t replica = demo->tensor * demo->pipeline;
    if (!demo->ranks)
        demo->ranks = 2 * replica;
    if (demo->ranks % replica)
        return error_usage(error,
                           "--ranks must be a multiple of --tensor times --pipeline, which is %lld",
                           (long long)replica);
    return true;
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *path = request_text(request, "output", NULL);
    struct demo demo = {.steps = request_integer(request, "steps", DEMO_STEPS),
                        .is_tuned = request_find(request, "tuned") != NULL,
                        .ranks = request_integer(request, "ranks", 0),
                        .tensor = request_integer(request, "tensor", 1),
                        .pipeline = request_integer(request, "pipeline", 1)};
    if (demo_splits_model(&demo) && !check_shape(&demo, error))
        return false;
    demo.straggler = request_find(request, "balanced")
                         ? -1
                         : request_integer(request, "straggler", demo.ranks * 2 / 3);
    if (!demo.ranks && (request_find(request, "straggler") || request_find(request, "balanced")))
        return error_usage(error, "--straggler and --balanced are for a job; give --ranks N too");
    if (demo.ranks && demo.straggler >= demo.ranks)
        return error_usage(error, "--straggler: the ranks are 0 to %lld",
                           (long long)demo.ranks - 1);
    if (!path)
        return view_in_scratch(request, demo, result, error);
    if (request_find(request, "ncu")) {
        result_note(result, "wrote %s, a simulated Nsight Compute report", path);
        return check_target(path, error) && demo_write_ncu(path, error);
    }
    if (!write_demo(request, path, demo, error))
        return false;
    result_note(result, "wrote %s%s, a simulated run of %s", path,
                demo.ranks ? "/rank*.sqlite" : "", number_of(demo.steps, "step").text);
    return true;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", .help = "write the export to FILE instead of opening it",
     .letter = 'o'},
    {"steps", PARAMETER_INTEGER, "N", .help = "the number of training steps (default: 40)",
     .least = 1, .most = 1000000},
    {"tuned", PARAMETER_FLAG, .help = "simulate the run with its slow data loader fixed"},
    {"ncu", PARAMETER_FLAG, .help = "simulate only the run's Nsight Compute report"},
    {"ranks", PARAMETER_INTEGER, "N", .help = "simulate a job of N files; -o then names a folder",
     .least = 2, .most = DEMO_MOST_RANKS},
    {"tensor", PARAMETER_INTEGER, "N", .help = "split each layer over N ranks of a job", .least = 1,
     .most = 8},
    {"pipeline", PARAMETER_INTEGER, "N", .help = "spread the layers over N stages of a job",
     .least = 1, .most = 16},
    {"straggler", PARAMETER_INTEGER, "RANK", .help = "the rank that is slow (default: 2N/3)",
     .most = DEMO_MOST_RANKS},
    {"balanced", PARAMETER_FLAG, .help = "simulate a job without a straggler"},
    KEYMAP_PARAMETER,
    {0},
};

const struct command demo_command = {
    .name = "demo",
    .summary = "open a simulated two-GPU training run",
    .group = GROUP_SET_UP,
    .ignores = COMMON_LIMIT,
    .effect = EFFECT_TAKES_TERMINAL,
    .input = INPUT_NONE,
    .takes_reports = true,
    .parameters = parameters,
    .run = run,
};
