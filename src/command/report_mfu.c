/* Model FLOPs utilisation. A trace holds no FLOPs, so they are the user's. */

#include "analysis/breakdown.h"
#include "analysis/hardware.h"
#include "reports.h"

enum { PER_ITERATION, PER_SCOPE };
enum { ELAPSED, KERNEL_UNION, KERNEL_SUM, BASES };

static const struct column columns[] = {
    {"basis", "basis", VALUE_TEXT, false},          {"time_ns", "time", VALUE_DURATION, false},
    {"tflops", "TFLOP/s a GPU", VALUE_REAL, false}, {"mfu", "MFU", VALUE_SHARE, false},
    {NULL, "time in which", VALUE_TEXT, false},
};

/* Summed over GPUs. */
struct times {
    double ns[BASES];
    int64_t repeats; /* how often the FLOPs were done */
    int64_t gpus;
};

static void add_kernel(void *context, struct event work, int64_t ns)
{
    struct times *times = context;
    (void)work;
    times->ns[KERNEL_SUM] += (double)ns;
}

/*
 * Returns how many of the stretches have work. Where names pick the work, time elapses only from
 * the first of it to the last.
 */
static int64_t add_stretches(struct times *times, struct gpu_scope on, const vec_spans *stretches,
                             bool by_name)
{
    struct track kept = subset_union(on.subset, on.gpu, UNION_ALL);
    struct breakdown_sweep sweep = {.on = on};
    int64_t count = 0;
    vec_each (stretch, stretches) {
        struct track inside = track_within(&kept, *stretch);
        struct span work = span_common(track_extent(&inside), *stretch);
        times->ns[ELAPSED] += (double)span_length(by_name ? work : *stretch);
        times->ns[KERNEL_UNION] += (double)breakdown_next(&sweep, *stretch).compute_ns;
        count += span_exists(work);
    }
    breakdown_sweep_free(&sweep);
    stretches_each_compute(on, stretches, add_kernel, times);
    return count;
}

/* Only whole, steady iterations that have a period, unless the user picked them. */
static void add_iterations(struct times *times, struct gpu_scope on, const struct scope *scope,
                           const struct iterations *iterations, struct index_range run)
{
    vec_spans stretches = stretches_of_steps(iterations, run, on.subset->profile, on.gpu);
    vec_spans chosen = {0};
    for (uint32_t i = 0; i < run.count; i++) {
        const struct iteration *iteration = &iterations->all.at[run.first + i];
        struct span stretch = stretches.at[i];
        bool is_steady = iteration->status == ITERATION_STEADY && iteration->period_ns >= 0;
        if ((is_steady || scope->picked.count) && span_length(stretch) &&
            span_contains(on.subset->window, stretch))
            vec_push(&chosen, stretch);
    }
    int64_t repeats = add_stretches(times, on, &chosen, scope_picks_events(scope));
    vec_free(&chosen);
    times->repeats = MAX(times->repeats, repeats);
    times->gpus += repeats > 0;
    vec_free(&stretches);
}

static double peak_of(const struct request *request, const vec_gpus *gpus)
{
    double peak = request_real(request, "peak-tflops", 0) * 1e12;
    for (size_t i = 0; !request_find(request, "peak-tflops") && i < gpus->count; i++) {
        double own =
            hardware_peak_flops(profile_gpu_model(gpus->at[i].subset->profile, gpus->at[i].gpu));
        peak = !i || own == peak ? own : 0;
    }
    return peak;
}

static void add_rows(struct result *result, const struct times *times, double flops, double peak)
{
    static const char *const bases[BASES][2] = {
        {"elapsed", "the GPUs had this to do"},
        {"kernel_union", "a compute kernel ran"},
        {"kernel_sum", "each compute kernel ran, added up"}};
    bool is_impossible = false;
    for (size_t i = 0; i < BASES; i++) {
        double rate = times->ns[i] > 0 ? flops * (double)times->repeats * 1e9 / times->ns[i] : NAN;
        is_impossible = is_impossible || (peak > 0 && rate > peak);
        const struct value row[LENGTH(columns)] = {
            value_of_text(bases[i][0]),
            value_of(number_rounded(times->ns[i] / (double)times->repeats / (double)times->gpus)),
            value_of_real(rate / 1e12),
            peak > 0 && rate <= peak ? value_of_real(rate / peak) : UNKNOWN,
            value_of_text(bases[i][1]),
        };
        result_add_row(result, row, NULL);
    }
    if (peak > 0)
        result_note(
            result,
            "MFU is of a peak of %.4g TFLOP/s for each GPU; the built-in ones are for dense BF16",
            peak / 1e12);
    else
        result_note(
            result,
            "this GPU's peak is not known, and so nor is the MFU; give it with --peak-tflops");
    if (is_impossible)
        result_note(result, "an MFU above 100%% is impossible, and is left unknown: check the "
                            "FLOPs, --per and the peak");
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    double estimate =
        6 * request_real(request, "parameters", 0) * request_real(request, "tokens", 0);
    double flops = request_real(request, "flops", estimate);
    const struct iterations *iterations = request_iterations(request, error);
    struct index_range picked = {0};
    if (!iterations)
        return false;
    if (!request_find(request, "parameters") != !request_find(request, "tokens") ||
        (estimate > 0 && request_find(request, "flops")))
        return error_usage(error, "give either --flops, or both --parameters and --tokens");
    report_begin(result, request, columns);
    if (flops <= 0) {
        result_note(result, "the capture has no count of the model's FLOPs: give those of one "
                            "iteration with --flops "
                            "1.2e15, or --parameters 7B --tokens 65536");
        return true;
    }
    bool per_iteration =
        request_integer(request, "per", iterations->all.count ? PER_ITERATION : PER_SCOPE) ==
        PER_ITERATION;
    if (per_iteration && !report_iterations_in_scope(request, result, &picked, error))
        return false;
    struct times times = {.repeats = !per_iteration};
    vec_each (on, &request->selection.gpus) {
        struct span stretch = stretch_in_scope(*on, &request->scope);
        if (per_iteration)
            add_iterations(&times, *on, &request->scope, iterations, picked);
        else if (span_exists(stretch))
            times.gpus += add_stretches(&times, *on, &(vec_spans){&stretch, 1, 0}, false);
    }
    if (times.gpus) {
        result_note(result, "%s%.4g FLOPs for %s, on %s together",
                    estimate > 0 ? "an estimated 6 × parameters × tokens = " : "", flops,
                    per_iteration ? "each iteration" : "all the work in scope",
                    number_of(times.gpus, "GPU").text);
        if (per_iteration)
            result_note(result, "a time is the mean of %s",
                        number_of(times.repeats, "iteration").text);
        add_rows(result, &times, flops, peak_of(request, &request->selection.gpus));
    }
    report_explain_no_rows(result, request, GPU_WORK);
    return true;
}

static const struct parameter parameters[] = {
    {"flops", PARAMETER_AMOUNT, "1.2e15",
     .help = "the FLOPs of all GPUs in scope together; or 1200T"},
    {"parameters", PARAMETER_AMOUNT, "7B",
     .help = "model size; FLOPs are estimated as 6 x this x tokens"},
    {"tokens", PARAMETER_AMOUNT, "65536",
     .help = "the tokens that all GPUs in scope train on together"},
    {"per", PARAMETER_CHOICE, .choices = CHOICES("iteration", "scope"),
     .help = "whether the FLOPs are for one step or the whole scope"},
    {"peak-tflops", PARAMETER_AMOUNT, "989",
     .help = "one GPU's peak (default: its dense BF16, if known)"},
    {0},
};

const struct command report_mfu_command =
    REPORT("mfu", "model FLOPs utilisation, from FLOPs that you supply", .parameters = parameters,
           .run = run);
