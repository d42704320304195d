#include <errno.h>

#include "base/file.h"
#include "base/leftovers.h"
#include "commands.h"
#include "demo/demo.h"
#include "input/formats.h"
#include "input/load.h"
#include "request/output.h"
#include "terminal.h"
#include "trace/cut.h"
#include "trace/ranks.h"

/* An earlier demo may be written over. A real profile never is. */
static bool check_target(const char *path, struct error *error)
{
    struct ncu_report *report = ncu_is_report(path) ? ncu_open(path, error) : NULL;
    bool is_demo = report ? report->is_demo : input_is_demo(path);
    ncu_close(report);
    return (is_demo && file_is_writable(path)) || output_check(path, error);
}

/* A trace has one process, so of the demo's file of two ranks it gets the first. */
static bool write_as_trace(const struct request *request, const char *export, const char *trace,
                           struct error *error)
{
    struct load_options options = request->load;
    options.use_cache = false;
    struct profile *profile = input_load(export, NULL, &options, error);
    if (!profile)
        return false;
    vec_bits kept = bits_new(profile->events.item.count);
    for (struct event event = {profile, 0}; event.id < profile->events.item.count; event.id++)
        if (event_rank(event) == profile->first_rank)
            bits_set(kept.at, event.id);
    struct cut cut = CUT_OF_ALL(profile);
    cut.kept = kept.at;
    bool is_written = input_trace_format()->write_cut(&cut, trace, &options, error);
    vec_free(&kept);
    profile_free(profile);
    return is_written;
}

/* The folder is removed when a signal ends the program, too. NULL on failure. */
static char *make_scratch(struct error *error)
{
    char *folder = memory_format("%s/nsyscope-demo-XXXXXX", file_temporary_folder());
    if (mkdtemp(folder)) {
        leftovers_add_path(folder);
        return folder;
    }
    error_set(error, ERROR_FAILED, "cannot make a folder in %s: %s", file_temporary_folder(),
              strerror(errno));
    free(folder);
    return NULL;
}

static bool write_traces(const struct request *request, struct demo demo, struct error *error)
{
    char *scratch = make_scratch(error);
    char *first = scratch ? demo_rank_path(scratch, 0) : NULL;
    bool is_written =
        scratch && demo_write(demo.ranks ? scratch : first, demo, request->load.progress, error);
    for (size_t rank = 0; is_written && rank < request->paths.count; rank++) {
        char *export = demo_rank_path(scratch, (int64_t)rank);
        is_written = write_as_trace(request, export, request->paths.at[rank], error);
        free(export);
    }
    if (scratch)
        leftovers_remove_path(scratch);
    free(scratch);
    free(first);
    return is_written;
}

static bool wants_trace(const struct request *request, const char *path)
{
    return request_find(request, "trace") || file_has_suffix(path, ".json") ||
           file_has_suffix(path, ".json.gz");
}

static bool write_demo(struct request *request, const char *path, struct demo demo,
                       struct error *error)
{
    bool is_trace = wants_trace(request, path);
    bool is_free = true;
    for (int64_t rank = 0; is_free && rank < MAX(demo.ranks, 1); rank++) {
        vec_push(&request->paths, !demo.ranks ? memory_text(path)
                                  : is_trace
                                      ? memory_format("%s/rank%lld.json.gz", path, (long long)rank)
                                      : demo_rank_path(path, rank));
        is_free = check_target(*vec_last(&request->paths), error);
    }
    return is_free && (!demo.ranks || file_make_folder(path, 0777, error)) &&
           (is_trace ? write_traces(request, demo, error)
                     : demo_write(path, demo, request->load.progress, error));
}

static bool view_in_scratch(struct request *request, struct demo demo, struct result *result,
                            struct error *error)
{
    char *folder = make_scratch(error);
    if (!folder)
        return false;
    char *path = memory_format("%s%s", folder,
                               demo.ranks                       ? ""
                               : request_find(request, "trace") ? "/demo.json.gz"
                                                                : "/demo.sqlite");
    request->load.use_cache = false;
    request->workspace->scratch_folder = folder;
    char *report = memory_format("%s/demo.ncu-rep", folder);
    bool viewed = (request_find(request, "ncu") || write_demo(request, path, demo, error)) &&
                  demo_write_ncu(report, error);
    vec_push(&request->paths, report);
    if ((!terminal_is_there() || request_find(request, "format")) && request->paths.count > 1)
        free(request->paths.at[--request->paths.count]);
    viewed = viewed && view_command.run(request, result, error);
    leftovers_remove_path(folder);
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
                !demo.ranks                  ? ""
                : wants_trace(request, path) ? "/rank*.json.gz"
                                             : "/rank*.sqlite",
                number_of(demo.steps, "step").text);
    return true;
}

static const struct parameter parameters[] = {
    {"output", PARAMETER_TEXT, "FILE", .help = "write the export to FILE instead of opening it",
     .letter = 'o'},
    {"steps", PARAMETER_INTEGER, "N", .help = "the number of training steps (default: 40)",
     .least = 1, .most = 1000000},
    {"tuned", PARAMETER_FLAG, .help = "simulate the run with its slow data loader fixed"},
    {"trace", PARAMETER_FLAG, .help = "write a PyTorch trace, as -o FILE.json.gz does too"},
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
