#include "ncu/launch_set.h"

#include <math.h>

#include "base/duration.h"
#include "base/file.h"

static bool add_report(struct launch_set *set, const char *path, struct error *error)
{
    vec_each (known, &set->reports)
        if (file_is_same((*known)->path, path))
            return true;
    struct ncu_report *report = ncu_open(path, error);
    if (!report)
        return false;
    vec_push(&set->reports, report);
    vec_each (launch, &report->launches)
        vec_push(&set->launches, launch);
    return true;
}

bool launch_set_add(struct launch_set *set, const char *path, struct error *error)
{
    if (!file_is_folder(path))
        return add_report(set, path, error);
    vec_text paths = {0};
    bool added = ncu_list_folder(path, &paths, error) &&
                 (paths.count || error_failed(error, "%s has no Nsight Compute reports", path));
    vec_each (each, &paths)
        added = added && add_report(set, *each, error);
    vec_text_free(&paths);
    return added;
}

void launch_set_free(struct launch_set *set)
{
    vec_each (report, &set->reports)
        ncu_close(*report);
    vec_free(&set->reports);
    vec_free(&set->launches);
}

void launch_add_path(struct buffer *out, const struct ncu_launch *launch, const char *separator)
{
    vec_each (range, &launch->ranges)
        buffer_format(out, "%s%s", range == launch->ranges.at ? "" : separator, range->name);
}

struct short_text launch_shape(const uint64_t sides[3])
{
    return short_text_of("%u×%u×%u", (unsigned)sides[0], (unsigned)sides[1], (unsigned)sides[2]);
}

static struct short_text scaled(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P"};
    size_t power = 0;
    for (; fabs(value) >= 999.5 && power + 1 < LENGTH(prefixes); power++)
        value /= 1000;
    return short_text_of("%.3g %s%s", value, prefixes[power], unit);
}

struct short_text metric_text(double value, const char *unit)
{
    static const char *const scalable[][2] = {
        {"byte", "B"}, {"byte/s", "B/s"}, {"byte/block", "B"}, {"hz", "Hz"}, {"FLOP/s", "FLOP/s"}};
    if (!isfinite(value))
        return (struct short_text){"–"};
    for (size_t i = 0; i < LENGTH(scalable); i++)
        if (!strcmp(unit, scalable[i][0]))
            return scaled(value, scalable[i][1]);
    if (!strcmp(unit, "ns") && fabs(value) < 1e18)
        return duration_text(number_rounded(value));
    if (!strcmp(unit, "%"))
        return short_text_of(fabs(value) < 1e6 ? "%.1f%%" : "%.3g%%", value);
    if (fabs(value) < 1e15 && (value == floor(value) || fabs(value) >= 1000))
        return number_count(number_rounded(value));
    return short_text_of("%.3g", value);
}

const char *launch_bound(struct ncu_launch *launch)
{
    double compute = ncu_number(launch, METRIC_COMPUTE);
    double memory = ncu_number(launch, METRIC_MEMORY);
    if (isnan(compute) || isnan(memory))
        return NULL;
    if (fmax(compute, memory) < 60)
        return "latency-bound";
    if (fmax(compute, memory) < 80 && fabs(compute - memory) < 10)
        return "balanced";
    return memory > compute ? "memory-bound" : "compute-bound";
}

const struct ncu_advice *launch_best_advice(struct ncu_launch *launch)
{
    const struct ncu_advice *best = NULL;
    ncu_decode(launch);
    vec_each (advice, &launch->advice)
        if (isfinite(advice->speedup) &&
            (!best || advice->is_global > best->is_global ||
             (advice->is_global == best->is_global && advice->speedup > best->speedup)))
            best = advice;
    return best;
}

/* Thread instructions a cycle: achieved over the kernel, or the most that the GPU can do. */
static double rate_of(struct ncu_launch *launch, const char *operation, bool is_peak)
{
    char *name = memory_format(
        is_peak ? "sm__sass_thread_inst_executed_op_%s_pred_on.sum.peak_sustained"
                : "smsp__sass_thread_inst_executed_op_%s_pred_on.sum.per_cycle_elapsed",
        operation);
    double rate = ncu_number(launch, name);
    free(name);
    return rate;
}

struct roofline launch_roofline(struct ncu_launch *launch)
{
    /* The first operation is the fused one, whose rate is the peak. */
    static const struct {
        const char *name;
        const char *operations[6];
        double weights[6];
    } precisions[PRECISIONS] = {
        {"FP32", {"ffma", "fadd", "fmul", "ffma2", "fadd2", "fmul2"}, {2, 1, 1, 4, 2, 2}},
        {"FP64", {"dfma", "dadd", "dmul"}, {2, 1, 1}},
        {"FP16", {"hfma", "hadd", "hmul"}, {4, 2, 2}},
    };
    struct roofline roofline = {.peak_bytes =
                                    ncu_number(launch, "dram__bytes.sum.peak_sustained") *
                                    ncu_number(launch, "dram__cycles_elapsed.avg.per_second"),
                                .bytes = ncu_number(launch, "dram__bytes.sum.per_second")};
    for (size_t i = 0; roofline.peak_bytes > 0 && isfinite(roofline.peak_bytes) && i < PRECISIONS;
         i++) {
        double operations =
            precisions[i].weights[0] * rate_of(launch, precisions[i].operations[0], false);
        for (size_t n = 1; n < LENGTH(precisions[i].operations) && precisions[i].operations[n]; n++)
            operations += precisions[i].weights[n] *
                          fmax(rate_of(launch, precisions[i].operations[n], false), 0);
        struct roof roof = {
            precisions[i].name,
            precisions[i].weights[0] * rate_of(launch, precisions[i].operations[0], true) *
                ncu_number(launch, "sm__cycles_elapsed.avg.per_second"),
            operations * ncu_number(launch, "smsp__cycles_elapsed.avg.per_second"), NAN};
        roof.intensity = roofline.bytes > 0 ? roof.flops / roofline.bytes : NAN;
        if (roof.peak_flops > 0 && isfinite(roof.peak_flops) && roof.flops >= 0 &&
            isfinite(roof.flops))
            roofline.roofs[roofline.count++] = roof;
    }
    return roofline;
}
