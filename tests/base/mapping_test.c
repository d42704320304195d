#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/mapping.h"
#include "support/program.h"

/* The exit status of a child that maps "index", lets it be truncated or not, and reads it. */
static int status_after(bool is_truncated)
{
    write_text_file("index", "columns");
    pid_t child = fork();
    if (child == 0) {
        struct mapping *mapping = mapping_open("index");
        mapping->checksum = XXH3_64bits("columns", 7);
        signal(SIGSEGV, SIG_DFL);
        mapping_guard(mapping);
        if (!freopen("stderr", "w", stderr) || (is_truncated && truncate("index", 0) != 0))
            _exit(99);
        volatile char *bytes = mapping->bytes;
        if (bytes[0] == 'c')
            bytes[0] = 'C'; /* a fault of the program's own, since the mapping is read-only */
        _exit(98);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

TEST(a_fault_that_a_damaged_cache_causes_removes_it_and_is_an_ordinary_failure)
{
    int status = status_after(true);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == ERROR_FAILED);
    assert_contains(text_of_file("stderr"), "cache was damaged");
    ck_assert_int_ne(access("index", F_OK), 0);
}

TEST(a_fault_beside_an_intact_cache_is_not_blamed_on_it)
{
    int status = status_after(false);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    ck_assert_int_eq(access("index", F_OK), 0);
}
