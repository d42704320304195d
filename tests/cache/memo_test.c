/* The steps and the first screen's sentence of a large run, as the cache keeps them. */
#include <sys/stat.h>
#include <unistd.h>

#include "cache/cache.h"
#include "support/program.h"

#define RUN "run.sqlite"

/* Their paths, in no order. */
static size_t list_memos(const char *paths[], size_t room)
{
    size_t count = 0;
    vec_cache entries = cache_list();
    vec_each (entry, &entries)
        if (!strcmp(entry->kind, "result") && count < room)
            paths[count++] = kept(memory_text(entry->path));
    cache_list_free(&entries);
    return count;
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_ino;
}

TEST(remembered_steps_give_the_same_answers_until_the_marker_or_the_file_changes)
{
    const char *paths[8];
    run_well("demo", "--steps", "70", "-o", RUN);
    const char *screen = run_well("render", RUN, "--keys", "x q }", "--no-cache").out;
    const char *steps = run_well("report", "iterations", RUN, "--format", "json", "--no-cache").out;
    ck_assert_uint_eq(list_memos(paths, LENGTH(paths)), 0);
    run_well("render", RUN);
    ck_assert_uint_eq(list_memos(paths, LENGTH(paths)), 2);
    ino_t written = inode_of(paths[0]);
    ck_assert_str_eq(run_well("render", RUN, "--keys", "x q }").out, screen);
    ck_assert_str_eq(run_well("report", "iterations", RUN, "--format", "json").out, steps);
    ck_assert_uint_eq(inode_of(paths[0]), written);

    assert_contains(run_well("render", RUN, "--marker", "optimizer", "--keys", "i").out,
                    "optimizer");
    ck_assert_uint_eq(list_memos(paths + 2, LENGTH(paths) - 2), 4);
    for (size_t i = 0; i < 2; i++)
        ck_assert_int_eq(truncate(paths[i], 100), 0);
    ck_assert_str_eq(run_well("render", RUN, "--keys", "x q }").out, screen);

    ck_assert_int_eq(unlink(RUN), 0);
    run_well("demo", "--steps", "71", "--tuned", "-o", RUN);
    screen = run_well("render", RUN, "--session", "other").out;
    assert_contains(screen, "71 steps");
    ck_assert_ptr_null(strstr(screen, "slowest, step 12"));
}
