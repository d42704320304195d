/* Three of the reports beside `nsys stats`, where that is installed. */
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "bench.h"

void print_comparison(const char *name, vec_samples *theirs, vec_samples *ours, double target)
{
    double times = quantile(theirs, 0.5) / quantile(ours, 0.5);
    printf("%-24s %8.2f s %8.3f s %6.1f times as fast, at least %g%s\n", name,
           quantile(theirs, 0.5), quantile(ours, 0.5), times, target,
           times >= target ? "" : "  MISSED");
    vec_free(theirs);
    vec_free(ours);
}

void measure_stats(const char *program, const char *profile, int repeats)
{
    static const struct {
        const char *name;
        double target;
    } reports[] = {{"cuda_gpu_kern_sum", 8}, {"nvtx_kern_sum", 40}, {"nvtx_gpu_proj_sum", 40}};
    static const char copy[] = "for-nsys.sqlite"; /* since some versions write to the export */
    char *nsys = process_find(getenv("NSYSCOPE_NSYS") ? getenv("NSYSCOPE_NSYS") : "nsys");
    if (!nsys) {
        puts("\nnsys stats: not compared, as there is no nsys on PATH or in NSYSCOPE_NSYS");
        return;
    }
    RUN("cp", profile, copy);
    printf("\n%-24s %10s %10s\n", file_name(profile), "nsys stats", "nsyscope");
    for (size_t i = 0; i < LENGTH(reports); i++) {
        vec_samples theirs = {0};
        vec_samples ours = {0};
        for (int turn = 0; turn < repeats; turn++) {
            vec_push(&theirs,
                     RUN(nsys, "stats", "-q", "-r", reports[i].name, "-f", "csv", copy).seconds);
            vec_push(&ours, RUN(program, "report", reports[i].name, profile, "--session", "session",
                                "--no-cache", "--format", "csv")
                                .seconds);
        }
        print_comparison(reports[i].name, &theirs, &ours, reports[i].target);
    }
    unlink(copy);
    free(nsys);
}
