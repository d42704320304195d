#include "base/folder_lock.h"

#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "support/program.h"

static size_t entries_in(const char *folder)
{
    vec_text names = {0};
    struct error error;
    ck_assert(file_list_all(folder, &names, &error));
    size_t count = names.count;
    vec_text_free(&names);
    return count;
}

static bool count_up(void)
{
    struct folder_lock lock;
    struct buffer text = {0};
    struct error error;
    bool done =
        folder_lock_take(&lock, "shared", &error) && file_read("shared/count", 100, &text, &error);
    char *next = memory_format("%ld", strtol(buffer_text(&text), NULL, 10) + 1);
    done = done && folder_lock_write(&lock, "shared/count", next, false, &error);
    folder_lock_release(&lock);
    buffer_free(&text);
    free(next);
    return done;
}

TEST(writers_that_take_the_lock_lose_no_update_and_leave_nothing_behind)
{
    enum { WRITERS = 6, UPDATES = 20 };
    ck_assert_int_eq(mkdir("shared", 0777), 0);
    write_text_file("shared/count", "0");
    for (int writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < UPDATES; i++)
            if (!count_up())
                _exit(1);
        _exit(0);
    }
    for (int status = 0; wait(&status) > 0;)
        ck_assert_int_eq(status, 0);
    ck_assert_str_eq(text_of_file("shared/count"), "120");
    ck_assert_uint_eq(entries_in("shared"), 1);
}

TEST(a_holder_that_stalls_is_passed_over_and_can_then_change_nothing)
{
    struct folder_lock stalled;
    struct folder_lock next;
    struct error error;
    ck_assert_int_eq(mkdir("shared", 0777), 0);
    ck_assert(folder_lock_take(&stalled, "shared", &error));
    ck_assert(folder_lock_take(&next, "shared", &error));
    ck_assert(folder_lock_write(&next, "shared/note", "next", false, &error));

    ck_assert(!folder_lock_write(&stalled, "shared/note", "stalled", false, &error));
    assert_contains(error.message, "another writer went ahead");
    ck_assert(!folder_lock_remove(&stalled, "shared/note", &error));
    folder_lock_release(&stalled);
    ck_assert_str_eq(text_of_file("shared/note"), "next");

    ck_assert(folder_lock_remove(&next, "shared/note", &error));
    folder_lock_release(&next);
    ck_assert_uint_eq(entries_in("shared"), 0);
}

TEST(whoever_may_write_in_the_folder_may_clear_away_a_lock)
{
    struct folder_lock lock;
    struct error error;
    struct stat status;
    umask(077);
    ck_assert(mkdir("shared", 0700) == 0 && chmod("shared", 0770) == 0);
    ck_assert(folder_lock_take(&lock, "shared", &error));
    ck_assert(stat("shared/.lock", &status) == 0 && (status.st_mode & 0777) == 0770);
    ck_assert(stat(lock.own, &status) == 0 && (status.st_mode & 0777) == 0770);
    folder_lock_release(&lock);
}
