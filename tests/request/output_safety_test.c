/* What --output writes through, and what it leaves alone. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/digest.h"
#include "support/training.h"

TEST(a_descriptor_is_written_where_it_stands)
{
    write_training("run.sqlite", .steps = 3);
    /*
     * NOLINTNEXTLINE(cert-env33-c,concurrency-mt-unsafe): the shell's redirections are what is
     * tested
     */
    ck_assert_int_eq(system("echo earlier > log; exec 3>>log; (\"$NSYSCOPE_PROGRAM\" info "
                            "run.sqlite -o /dev/stdout; echo between; "
                            "\"$NSYSCOPE_PROGRAM\" report kernels run.sqlite -o /dev/fd/3) >> log"),
                     0);
    const char *log = text_of_file("log");
    ck_assert(!strncmp(log, "earlier\n", strlen("earlier\n")));
    assert_contains(strstr(log, "run.sqlite"), "between");
    assert_contains(strstr(log, "between"), "backward");
}

TEST(a_dangling_link_is_followed_and_a_loop_is_refused)
{
    struct stat status;
    write_training("run.sqlite", .steps = 3);
    write_text_file("out/keep", "");
    ck_assert(symlink("new.txt", "out/link") == 0 && symlink("loop", "loop") == 0);
    run_well("info", "run.sqlite", "-o", "out/link");
    ck_assert(lstat("out/link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_contains(text_of_file("out/new.txt"), "run.sqlite");
    assert_contains(complaint_of(3, "info", "run.sqlite", "-o", "loop"), "symbolic links");
}

TEST(profiles_in_other_forms_stored_data_and_read_only_files_are_not_replaced)
{
    static const char *const cases[][2] = {{"a.qdstrm", "is a profile"},
                                           {"a.sqlite.gz", "may hold a profile"},
                                           {"a.tgz", "may hold a profile"},
                                           {"b.sqlite-wal", "part of a profile"},
                                           {".local/state/nsyscope/runs/a.json", "keeps your runs"},
                                           {"a.nsys-rep.zst", "may hold a profile"},
                                           {"a" DIGEST_SUFFIX, "is a digest"},
                                           {"run.sqlite.nsyscope/bookmarks/a.json", "in a session"},
                                           {"run.sqlite.nsyscope/findings.json", "in a session"},
                                           {"locked.txt", "read-only"}};
    write_training("run.sqlite", .steps = 3);
    copy_file("run.sqlite", "b.sqlite");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text_file(cases[i][0], "mine");
        ck_assert_int_eq(chmod(cases[i][0], strstr(cases[i][0], "locked") ? 0444 : 0644), 0);
        assert_contains(complaint_of(2, "info", "run.sqlite", "-o", cases[i][0]), cases[i][1]);
        assert_contains(complaint_of(2, "export", "sqlite", "run.sqlite", "-o", cases[i][0]),
                        cases[i][1]);
        assert_contains(complaint_of(2, "demo", "-o", cases[i][0]), cases[i][1]);
        ck_assert_str_eq(text_of_file(cases[i][0]), "mine");
    }
    run_well("info", "run.sqlite", "-o", "run.sqlite.nsyscope/info.txt");
}
