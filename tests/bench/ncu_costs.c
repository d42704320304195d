/* `ncu metrics` beside ncu's own raw page, where that is installed. */
#include <stdio.h>

#include "base/file.h"
#include "base/process.h"
#include "bench.h"

void measure_ncu(const char *program, int repeats)
{
    char *ncu = process_find(getenv("NSYSCOPE_NCU") ? getenv("NSYSCOPE_NCU") : "ncu");
    const char *report = getenv("NCU_REPORT");
    vec_samples theirs = {0};
    vec_samples ours = {0};
    if (!ncu || !report) {
        puts("\nncu: not compared; that needs ncu on PATH or in NSYSCOPE_NCU, and NCU_REPORT");
        free(ncu);
        return;
    }
    for (int turn = 0; turn < repeats; turn++) {
        vec_push(&theirs, RUN(ncu, "--import", report, "--page", "raw", "--csv").seconds);
        vec_push(&ours, RUN(program, "ncu", "metrics", report, "--format", "csv").seconds);
    }
    printf("\n%-24s %10s %10s\n", file_name(report), "ncu", "nsyscope");
    print_comparison("every metric, as CSV", &theirs, &ours, 5);
    free(ncu);
}
