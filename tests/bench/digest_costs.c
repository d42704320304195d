/* Merging the digests of 1,024 ranks: those of a demo job of eight, each written 128 times over. */
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "bench.h"
#include "demo/demo.h"
#include "input/load.h"
#include "job/digest.h"

enum { MODELS = 8, RANKS = 1024 };

static void write_copies(const char *folder, uint32_t model)
{
    struct error error;
    struct digest digest;
    char *path = demo_rank_path("job", model);
    struct profile *profile = input_load(path, NULL, &(struct load_options){.threads = 2}, &error);
    if (!profile ||
        !digest_make(&digest, profile, &(struct digest_options){.window = SPAN_ALL, .threads = 1},
                     &error))
        bench_fail(path, error.message);
    for (uint32_t rank = model; rank < RANKS; rank += MODELS) {
        char *file = memory_format("%s/%u" DIGEST_SUFFIX, folder, rank);
        digest.origin.launched.ranks[0] = rank + 1;
        if (!digest_write(&digest, file, &error))
            bench_fail(file, error.message);
        free(file);
    }
    digest_free(&digest);
    profile_free(profile);
    free(path);
}

static void write_digests(const char *program, const char *folder, int64_t steps)
{
    struct error error;
    char *count = memory_format("%lld", (long long)steps);
    RUN(program, "demo", "--ranks", "8", "--steps", count, "-o", "job");
    if (!file_make_folder(folder, 0777, &error))
        bench_fail(folder, error.message);
    for (uint32_t model = 0; model < MODELS; model++)
        write_copies(folder, model);
    file_remove_tree("job");
    free(count);
}

struct cost measure_merge(const char *program, int64_t steps, int repeats)
{
    vec_samples seconds = {0};
    vec_samples bytes = {0};
    int status = 0;
    /* In a process of its own, as a child's peak memory starts from its parent's. */
    pid_t child = fork();
    if (child == 0) {
        write_digests(program, "digests", steps);
        _exit(0);
    }
    if (waitpid(child, &status, 0) != child || status != 0)
        bench_fail("digests", "they could not be made");
    for (int i = 0; i < repeats; i++) {
        struct cost cost = RUN(program, "report", "ranks", "digests", "--format", "csv");
        vec_push(&seconds, cost.seconds);
        vec_push(&bytes, cost.peak_bytes);
    }
    struct cost median = {.seconds = quantile(&seconds, 0.5), .peak_bytes = quantile(&bytes, 0.5)};
    file_remove_tree("digests");
    vec_free(&seconds);
    vec_free(&bytes);
    return median;
}
