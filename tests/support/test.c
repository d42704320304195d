/* The runner: run-tests [TEXT] runs the tests whose file or name contains TEXT. */
#include "support/test.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"

enum { TIMEOUT_SECONDS = 120, MOST_TESTS = 2000, LONGEST_MESSAGE = 64 * 1024 };

static struct entry {
    const char *file;
    const TTest *test;
    const char *needs;
} entries[MOST_TESTS];
static size_t entry_count;
static char root[4096];

void test_register(const char *file, const TTest *test, const char *needs)
{
    if (entry_count == MOST_TESTS)
        abort();
    entries[entry_count++] = (struct entry){file, test, needs};
}

const char *corpus_path(const char *name)
{
    static char path[4096];
    snprintf(path, sizeof path, "%s/nsys/%s.sqlite", getenv("NSYSCOPE_CORPUS"), name);
    return path;
}

void test_assert_contains(const char *file, int line, const char *text, const char *part,
                          bool wanted)
{
    ck_assert_msg(text && (strstr(text, part) != NULL) == wanted,
                  "%s:%d: expected %s\"%s\" in:\n%.20000s", file, line, wanted ? "" : "no ", part,
                  text ? text : "(null)");
}

struct random random_seeded(unsigned seed)
{
    return (struct random){{0x330E, (unsigned short)seed, (unsigned short)(seed >> 16)}};
}

int64_t random_between(struct random *random, int64_t low, int64_t high)
{
    uint64_t bits = (uint64_t)nrand48(random->state) << 31;
    bits |= (uint64_t)nrand48(random->state);
    return low + (int64_t)(bits % ((uint64_t)(high - low) + 1));
}

static void enter_own_folder(void)
{
    static const char *const unset[] = {"XDG_CONFIG_HOME",
                                        "XDG_CACHE_HOME",
                                        "XDG_STATE_HOME",
                                        "LC_ALL",
                                        "LC_CTYPE",
                                        "NO_COLOR",
                                        "LINES",
                                        "COLUMNS",
                                        "TMUX",
                                        "STY",
                                        "NSYSCOPE_ASK_URL",
                                        "NSYSCOPE_ASK_API",
                                        "NSYSCOPE_ASK_KEY",
                                        "NSYSCOPE_ASK_KEY_FILE"};
    char folder[sizeof root + 16];
    snprintf(folder, sizeof folder, "%s/XXXXXX", root);
    ck_assert(mkdtemp(folder) && chmod(folder, 0755) == 0 && chdir(folder) == 0);
    for (size_t i = 0; i < LENGTH(unset); i++)
        unsetenv(unset[i]);
    setenv("HOME", folder, 1);
    setenv("TMPDIR", folder, 1);
    setenv("LANG", "C.UTF-8", 1);
    setenv("NSYSCOPE_NSYS", "/nonexistent/nsys", 1);
    umask(022);
}

/* Tests change their working folder, so the corpus needs its full path. */
static bool resolve_corpus(void)
{
    const char *given = getenv("NSYSCOPE_CORPUS");
    char *path = given && *given ? realpath(given, NULL) : NULL;
    if (path)
        setenv("NSYSCOPE_CORPUS", path, 1);
    else if (given && *given)
        fprintf(stderr, "NSYSCOPE_CORPUS names %s, which is not there\n", given);
    bool resolved = path || !given || !*given;
    free(path);
    return resolved;
}

int main(int count, char *words[])
{
    snprintf(root, sizeof root, "%s/nsyscope-tests-XXXXXX", file_temporary_folder());
    if (!resolve_corpus() || !mkdtemp(root) || chmod(root, 0755) != 0)
        return EXIT_FAILURE;
    check_set_max_msg_size(LONGEST_MESSAGE);

    Suite *suite = suite_create("nsyscope");
    int skipped = 0;
    for (const struct entry *entry = entries; entry < entries + entry_count; entry++) {
        if (count > 1 && !strstr(entry->file, words[1]) && !strstr(entry->test->name, words[1]))
            continue;
        const char *given = entry->needs ? getenv(entry->needs) : "nothing needed";
        if (!given || !*given) {
            printf("skipped, as %s is not set: %s\n", entry->needs, entry->test->name);
            skipped++;
            continue;
        }
        TCase *own = tcase_create(entry->test->name);
        tcase_set_timeout(own, TIMEOUT_SECONDS);
        tcase_add_checked_fixture(own, enter_own_folder, NULL);
        tcase_add_test(own, entry->test);
        suite_add_tcase(suite, own);
    }
    fflush(stdout);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    file_remove_tree(root);
    printf("%d passed, %d failed, %d skipped\n", run - failed, failed, skipped);
    return failed || !(run + skipped) ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *const corpus_names[] = {
    "a100-schema-2020",
    "api-only",
    "cloverleaf-no-nvtx",
    "cupy-steps",
    "h100-2gpu-copy-bound",
    "mnist-baseline",
    "mnist-optimised",
    "mpi-nested-api-2022",
    "nccl-2gpu-after",
    "nccl-2gpu-before",
    "nvtx-edge-cases",
    "nvtx-only-2022",
    "tensorrt-inference",
    "windows-streams-2022",
    "cuda-backtraces",
    "gb200-graph-pdl",
    "lm-compiled-graph",
    "lm-cpu-samples",
    "lm-eager",
    "lm-train-fp32",
    "mamba-decode-graph",
    "memory-usage",
    "python-sampling",
    "stencil-4proc-mpi",
    NULL,
};
