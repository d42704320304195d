/*
 * The runner: run-tests [TEXT...] runs the tests whose file or name contains one of the texts.
 * NSYSCOPE_TEST_JOBS of them run at once. CK_VERBOSITY=verbose lists each with its seconds.
 */
#include "support/test.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "trace/launchers.h"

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
    for (size_t i = 0; i < LAUNCHERS; i++) /* the tests may run in a cluster's job */
        unsetenv(launchers[i].rank);
    unsetenv("SLURM_JOB_ID");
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

/* Shared by the workers, which are processes. */
struct tally {
    atomic_size_t next_entry;
    atomic_int passed;
};

static bool is_asked_for(const struct entry *entry, char *const texts[])
{
    for (char *const *text = texts; *text; text++)
        if (strstr(entry->file, *text) || strstr(entry->test->name, *text))
            return true;
    return !*texts;
}

/* Leaves the tests to run in `entries`, and returns how many lack what they need. */
static int choose_entries(char *const texts[])
{
    int skipped = 0;
    size_t chosen = 0;
    for (const struct entry *entry = entries; entry < entries + entry_count; entry++) {
        if (!is_asked_for(entry, texts))
            continue;
        const char *given = entry->needs ? getenv(entry->needs) : "nothing needed";
        if (given && *given) {
            entries[chosen++] = *entry;
        } else {
            printf("skipped, as %s is not set: %s\n", entry->needs, entry->test->name);
            skipped++;
        }
    }
    entry_count = chosen;
    return skipped;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool run_entry(const struct entry *entry)
{
    TCase *own = tcase_create(entry->test->name);
    tcase_set_timeout(own, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(own, enter_own_folder, NULL);
    tcase_add_test(own, entry->test);
    Suite *suite = suite_create("nsyscope");
    suite_add_tcase(suite, own);

    SRunner *runner = srunner_create(suite);
    double start = seconds_now();
    srunner_run_all(runner, CK_SILENT);
    bool passed = srunner_ntests_run(runner) == 1 && srunner_ntests_failed(runner) == 0;
    const char *verbosity = getenv("CK_VERBOSITY");
    if (verbosity && strcmp(verbosity, "verbose") == 0)
        printf("%6.2f s  %s  %s\n", seconds_now() - start, entry->file, entry->test->name);
    TestResult **failures = srunner_failures(runner);
    for (int i = 0; i < srunner_ntests_failed(runner); i++)
        printf("FAILED %s at %s:%d: %s\n", entry->test->name, tr_lfile(failures[i]),
               tr_lno(failures[i]), tr_msg(failures[i]));
    fflush(stdout);
    free(failures);
    srunner_free(runner);
    return passed;
}

static void run_in_workers(struct tally *tally)
{
    const char *given = getenv("NSYSCOPE_TEST_JOBS");
    /* Many tests wait for a program or a terminal, so there are more workers than cores. */
    long workers = given ? strtol(given, NULL, 10) : 2L * get_nprocs();
    fflush(stdout);
    for (long i = 0; i < workers; i++) {
        if (fork() != 0)
            continue;
        for (size_t next; (next = tally->next_entry++) < entry_count;)
            if (run_entry(&entries[next]))
                tally->passed++;
        _exit(EXIT_SUCCESS);
    }
    while (wait(NULL) > 0)
        continue;
}

int main(int count, char *words[])
{
    (void)count;
    snprintf(root, sizeof root, "%s/nsyscope-tests-XXXXXX", file_temporary_folder());
    struct tally *tally =
        mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tally == MAP_FAILED || !resolve_corpus() || !mkdtemp(root) || chmod(root, 0755) != 0)
        return EXIT_FAILURE;
    check_set_max_msg_size(LONGEST_MESSAGE);

    int skipped = choose_entries(words + 1);
    run_in_workers(tally);
    file_remove_tree(root);
    int failed = (int)entry_count - tally->passed;
    printf("%d passed, %d failed, %d skipped\n", tally->passed, failed, skipped);
    return failed || !(entry_count || skipped) ? EXIT_FAILURE : EXIT_SUCCESS;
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
