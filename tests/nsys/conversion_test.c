/* Reports, converted by a shell script that stands in for nsys. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "support/pty.h"
#include "support/sample.h"

#define REPORT "run.nsys-rep"

/* Notes each run in "runs", writes the sample to its --output, and then does `afterwards`. */
static void prepare(const char *afterwards)
{
    sample_write("converted");
    sample_write_report(REPORT);
    write_text_file("runs", "");
    stand_in_for_nsys(kept(memory_format("printf x >>runs\n"
                                         "while [ \"$1\" != --output ]; do shift || exit; done\n"
                                         "cp converted \"$2\"\n%s",
                                         afterwards)));
}

static void prepare_to_block(void)
{
    prepare("echo $$ >pid.new; mv pid.new pid; exec sleep 100");
}

static size_t runs_of_nsys(void)
{
    return strlen(text_of_file("runs"));
}

static size_t matches_of(const char *pattern)
{
    glob_t found = {0};
    size_t count = glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void assert_nothing_is_kept(void)
{
    ck_assert_uint_eq(matches_of(".cache/nsyscope/exports/{*,.[!.]*}"), 0);
    ck_assert_uint_eq(matches_of(".nsyscope-*"), 0);
}

static void assert_nsys_has_ended(void)
{
    pid_t nsys = (pid_t)strtol(text_of_file("pid"), NULL, 10);
    ck_assert(nsys > 0 && kill(nsys, 0) != 0 && errno == ESRCH);
}

TEST(a_report_is_converted_once_and_then_read_from_the_cache)
{
    prepare("");
    assert_contains(output_of("info", REPORT), "Model T");
    assert_contains(output_of("tree", REPORT), "gemm");
    ck_assert_uint_eq(runs_of_nsys(), 1);
    ck_assert_uint_eq(matches_of(".cache/nsyscope/exports/*"), 1);
    ck_assert_uint_eq(matches_of("*.sqlite"), 0);
}

TEST(payloads_are_asked_for_unless_nsys_is_too_old_for_that)
{
    prepare("case $3 in --include-blobs*) echo \"unrecognised option '$3'\"; exit 1; esac");
    run_well("info", REPORT);
    ck_assert_uint_eq(runs_of_nsys(), 2);
}

TEST(a_report_that_has_changed_is_converted_again)
{
    prepare("");
    run_well("info", REPORT);
    write_text_file(REPORT, "NVIDIA Tegra Profiler Report 2025\nother events\n[END]\n");
    run_well("info", REPORT);
    ck_assert_uint_eq(runs_of_nsys(), 2);
}

TEST(a_damaged_export_in_the_cache_is_converted_again)
{
    glob_t found = {0};
    prepare("");
    run_well("info", REPORT);
    ck_assert(glob(".cache/nsyscope/exports/*", 0, NULL, &found) == 0 && found.gl_pathv[0] &&
              truncate(found.gl_pathv[0], 5000) == 0);
    globfree(&found);
    /* With its index at hand, the export is not read at all. */
    file_remove_tree(".cache/nsyscope/indexes");
    assert_contains(output_of("info", REPORT), "Model T");
    ck_assert_uint_eq(runs_of_nsys(), 2);
}

TEST(no_cache_neither_writes_nor_reads_the_cache)
{
    prepare("");
    assert_contains(output_of("info", REPORT, "--no-cache"), "Model T");
    assert_nothing_is_kept();
    run_well("info", REPORT);
    run_well("info", REPORT, "--no-cache");
    ck_assert_uint_eq(runs_of_nsys(), 3);
}

TEST(nsys_is_found_on_the_path)
{
    prepare("");
    unsetenv("NSYSCOPE_NSYS");
    setenv("PATH", kept(memory_format("%s/bin:%s", getenv("HOME"), getenv("PATH"))), 1);
    run_well("info", REPORT);
    ck_assert_uint_eq(runs_of_nsys(), 1);
}

TEST(a_failed_conversion_passes_on_the_complaint_and_keeps_nothing)
{
    prepare("echo 'the report is too new' >&2; exit 1");
    const char *complaint = complaint_of(3, "info", REPORT);
    assert_contains(complaint, REPORT);
    assert_contains(complaint, "the report is too new");
    assert_nothing_is_kept();
}

TEST(half_an_export_is_a_failure_even_where_nsys_exits_0)
{
    prepare("head -c 5000 converted >\"$2\"");
    assert_contains(complaint_of(3, "info", REPORT), "could not convert");
    assert_nothing_is_kept();
}

TEST(without_nsys_the_message_gives_the_command_to_run_elsewhere)
{
    sample_write_report("my run.nsys-rep");
    unsetenv("NSYSCOPE_NSYS");
    setenv("PATH", "/nonexistent", 1);
    const char *complaint = complaint_of(3, "info", "my run.nsys-rep");
    assert_contains(complaint, "none is on PATH");
    assert_contains(complaint, "nsys export --type sqlite 'my run.nsys-rep'");
}

TEST(render_runs_no_program_but_reads_an_earlier_conversion)
{
    prepare("");
    assert_contains(complaint_of(3, "render", REPORT), "runs no program");
    ck_assert_uint_eq(runs_of_nsys(), 0);
    run_well("info", REPORT);
    assert_contains(output_of("render", REPORT), "compute 7");
    ck_assert_uint_eq(runs_of_nsys(), 1);
}

TEST(a_signal_during_a_conversion_ends_nsys_and_keeps_nothing)
{
    static const int signals[] = {SIGINT, SIGTERM};
    prepare_to_block();
    for (size_t i = 0; i < LENGTH(signals); i++) {
        unlink("pid");
        struct pty *pty = start_on_pty("info", REPORT);
        pty_wait_for_file(pty, "pid");
        pty_signal(pty, signals[i]);
        ck_assert_int_eq(pty_wait_for_exit(pty), 128 + signals[i]);
        assert_nsys_has_ended();
        assert_nothing_is_kept();
        pty_free(pty);
    }
}

TEST(the_viewer_shows_its_progress_and_a_key_cancels_the_load)
{
    static const char *const keys[] = {"q", "Escape", "C-c"};
    prepare_to_block();
    for (size_t i = 0; i < LENGTH(keys); i++) {
        unlink("pid");
        struct pty *pty = start_on_pty(REPORT);
        pty_wait_for_file(pty, "pid");
        pty_wait_for(pty, "converting");
        pty_press(pty, keys[i]);
        ck_assert_int_eq(pty_wait_for_exit(pty), strcmp(keys[i], "C-c") ? 0 : 130);
        pty_assert_restored(pty);
        assert_nsys_has_ended();
        assert_nothing_is_kept();
        pty_free(pty);
    }
}

TEST(keys_typed_during_the_load_reach_the_viewer)
{
    prepare("until [ -e go ] || [ ! -e runs ]; do sleep 0.02; done");
    struct pty *pty = start_on_pty(REPORT);
    pty_wait_for(pty, "converting");
    pty_press(pty, "/wgrad Enter");
    write_text_file("go", "");
    pty_wait_for_line(pty, "wgrad", "grid");
    pty_quit(pty);
}
