/* A capture survives signals, failures and other captures. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/file.h"
#include "support/capturing.h"

#define CAPTURE "cp slow.sqlite captured; "
#define BEGUN "echo $$ >pid; echo begun; "

/* Two interrupts within a second count as one. */
enum { DELIBERATE_US = 1200000 };

static pid_t start_program(const char *body)
{
    capturing_write_program(body);
    unlink("err");
    pid_t child = capturing_start(WORDS("profile", "--format", "json", "--", "./train"), -1);
    capturing_wait_for("err", "begun");
    return child;
}

static json_t *result(void)
{
    return program_json((struct program_outcome){.out = text_of_file("out"), .err = ""});
}

TEST(an_interrupted_capture_is_exported_and_recorded_and_the_command_dies_of_the_signal)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    capturing_begin();
    for (size_t i = 0; i < LENGTH(signals); i++) {
        pid_t child = start_program(CAPTURE BEGUN "exec sleep 60");
        kill(child, signals[i]);
        ck_assert_int_eq(capturing_finish(child), -signals[i]);
        capturing_wait_for_end("pid");
        ck_assert(json_is_true(json_object_get(result(), "interrupted")));
        assert_contains(text_of_file("err"), "was interrupted");
        assert_contains(output_of("review", text_at(result(), "session")), "was interrupted");
    }
}

TEST(an_interrupt_while_nsys_writes_does_not_reach_it_and_is_waited_out)
{
    capturing_begin();
    write_text_file("slow", "");
    pid_t child = start_program(CAPTURE BEGUN "sleep 1");
    capturing_wait_for("writing", "");
    kill(child, SIGINT);
    capturing_wait_for("err", "waiting for nsys");
    usleep(DELIBERATE_US);
    /* Neither a scheduler's next signal nor a lost terminal is a wish to give up. */
    kill(child, SIGTERM);
    kill(child, SIGHUP);
    usleep(DELIBERATE_US);
    unlink("slow");
    ck_assert_int_eq(capturing_finish(child), -SIGINT);
    ck_assert(json_is_false(json_object_get(result(), "interrupted")));
    ck_assert(exists("run1.sqlite.nsyscope/run.json"));
}

TEST(a_signal_to_every_process_of_the_job_does_not_end_nsys)
{
    capturing_begin();
    write_text_file("slow", "");
    pid_t child = start_program(CAPTURE BEGUN);
    capturing_wait_for("writing", "");
    kill((pid_t)strtol(text_of_file("nsys.pid"), NULL, 10), SIGTERM);
    kill(child, SIGTERM);
    capturing_wait_for("err", "waiting for nsys");
    unlink("slow");
    ck_assert_int_eq(capturing_finish(child), -SIGTERM);
    ck_assert(exists("run1.sqlite"));
}

TEST(a_second_interrupt_kills_a_stubborn_program_and_still_keeps_the_capture)
{
    capturing_begin();
    pid_t child = start_program("trap '' INT; " CAPTURE BEGUN "sleep 60");
    kill(child, SIGINT);
    capturing_wait_for("err", "stopping the program");
    usleep(DELIBERATE_US);
    kill(child, SIGINT);
    ck_assert_int_eq(capturing_finish(child), -SIGINT);
    ck_assert_str_eq(text_at(result(), "profile"), "run1.sqlite");
}

TEST(giving_up_on_nsys_ends_all_that_it_started_and_names_what_was_kept)
{
    capturing_begin();
    write_text_file("slow", "");
    pid_t child = start_program(
        "echo half >run1.nsys-rep; (setsid sleep 60 & echo $! >agent); " BEGUN "exec sleep 60");
    kill(child, SIGTERM);
    capturing_wait_for("writing", "");
    usleep(DELIBERATE_US);
    kill(child, SIGTERM);
    ck_assert_int_eq(capturing_finish(child), -SIGTERM);
    capturing_wait_for_end("nsys.pid");
    capturing_wait_for_end("agent");
    assert_contains(text_of_file("err"), "gave up");
    assert_contains(text_of_file("err"), "run1.failed.nsys-rep");
    ck_assert_str_eq(text_of_file("run1.failed.nsys-rep"), "half\n");
}

TEST(a_schedulers_warning_goes_to_the_program_and_the_capture_goes_on)
{
    static const int signals[] = {SIGUSR1, SIGUSR2};
    capturing_begin();
    for (size_t i = 0; i < LENGTH(signals); i++) {
        pid_t child = start_program("trap 'echo checkpoint; " CAPTURE "exit 0' USR1 USR2; " BEGUN
                                    "while :; do sleep 0.05; done");
        kill(child, signals[i]);
        ck_assert_int_eq(capturing_finish(child), 0);
        assert_contains(text_of_file("err"), "checkpoint");
        ck_assert(exists(text_at(result(), "profile")));
    }
}

TEST(a_profiler_that_keeps_its_program_in_its_own_group_is_asked_to_stop)
{
    capturing_begin();
    stand_in_for_nsys("case $1 in\n"
                      "--version) echo version 2031.1 ;;\n"
                      "export) cp slow.sqlite run1.sqlite.partial ;;\n"
                      "*) trap 'cp slow.sqlite run1.nsys-rep; exit 130' INT; ./train ;;\n"
                      "esac");
    pid_t child = start_program(BEGUN "exec sleep 60");
    kill(child, SIGUSR1);
    ck_assert_int_eq(capturing_finish(child), -SIGUSR1);
    capturing_wait_for_end("pid");
    ck_assert_str_eq(text_at(result(), "profile"), "run1.sqlite");
}

TEST(a_closed_pipe_does_not_end_a_capture)
{
    int ends[2];
    capturing_begin();
    capturing_write_program("echo one; sleep 0.3; echo two; " CAPTURE);
    ck_assert(pipe(ends) == 0 && close(ends[0]) == 0);
    pid_t child = capturing_start(WORDS("profile", "--", "./train"), ends[1]);
    ck_assert_int_eq(capturing_finish(child), -SIGPIPE);
    assert_contains(text_of_file("run1.profile.log"), "one\ntwo\n");
    ck_assert(exists("run1.sqlite.nsyscope/run.json"));
}

TEST(a_reader_that_has_stalled_does_not_hold_up_an_interrupted_capture)
{
    int ends[2];
    capturing_begin();
    capturing_write_program(CAPTURE "exec yes");
    ck_assert_int_eq(pipe(ends), 0);
    pid_t child = capturing_start(WORDS("profile", "--", "./train"), ends[1]);
    capturing_wait_for("run1.profile.log", "y\n");
    usleep(200000);
    kill(child, SIGTERM);
    ck_assert_int_eq(capturing_finish(child), -SIGTERM);
    ck_assert(exists("run1.sqlite.nsyscope/run.json"));
}

TEST(the_report_of_a_program_that_failed_is_used_and_the_failure_is_told)
{
    capturing_begin();
    run_well("profile", "--", "./train");
    capturing_write_program("cp quick.sqlite captured; exit 7");
    struct program_outcome run =
        program_expect(3, WORDS("profile", "--again", "run1.sqlite", "--format", "json"));
    ck_assert_int_eq(integer_at(program_json(run), "exit_status"), 7);
    assert_contains(run.err, "exit status 7");
    ck_assert_str_eq(text_at(json_of("diff", "run1.sqlite"), "verdict"), "faster");
    assert_contains(output_of("review", "run1.sqlite"), "exit status 7");
    assert_contains(output_of("handoff", "run1.sqlite"), "exit status 7");
}

TEST(a_second_failure_leaves_the_report_of_the_first)
{
    capturing_begin();
    capturing_write_program("echo \"$1\" >captured; exit 1");
    assert_contains(complaint_of(3, "profile", "-o", "x", "--", "./train", "one"),
                    "x.failed.nsys-rep");
    assert_contains(complaint_of(3, "profile", "-o", "x", "--", "./train", "two"),
                    "x.failed2.nsys-rep");
    ck_assert_str_eq(text_of_file("x.failed.nsys-rep"), "one\n");
    ck_assert_str_eq(text_of_file("x.failed2.nsys-rep"), "two\n");
}

TEST(a_whole_report_that_cannot_be_exported_keeps_its_name)
{
    capturing_begin();
    write_text_file("no-export", "");
    assert_contains(line_with(complaint_of(3, "profile", "-o", "x", "--", "./train"), "kept"),
                    "/x.nsys-rep");
    assert_contains(complaint_of(2, "profile", "-o", "x", "--", "./train"), "never writes over");
    run_well("info", "x.nsys-rep");
}

TEST(captures_at_once_get_names_and_rounds_of_their_own)
{
    pid_t children[4];
    capturing_begin();
    run_well("profile", "--", "./train");
    run_well("diagnose", "run1.sqlite");
    run_well("propose", "1", "run1.sqlite");
    /* All have planned their names before the first gets past the version. */
    stand_in_for_nsys("[ $1 = --version ] && { echo >>planned; echo version 2031.1\n"
                      "  while [ $(wc -l <planned) -lt 4 ]; do sleep 0.02; done; exit; }\n"
                      "[ $1 = profile ] && suffix=.nsys-rep\n"
                      "while [ \"$1\" != --output ]; do shift; done\n"
                      "cp quick.sqlite \"$2$suffix\"");
    for (size_t i = 0; i < LENGTH(children); i++)
        children[i] = capturing_start(WORDS("profile", "--again", "run1.sqlite"), -1);
    for (size_t i = 0; i < LENGTH(children); i++)
        ck_assert_int_eq(capturing_finish(children[i]), 0);
    const char *afters = column_of(json_of("review", "run1.sqlite"), "after");
    for (size_t i = 0; i < LENGTH(children); i++)
        assert_contains(afters, kept(memory_format("run1-after%zu.sqlite", i + 1)));
}

TEST(a_name_is_refused_while_its_capture_runs_and_free_once_that_is_killed)
{
    capturing_begin();
    pid_t child = start_program(BEGUN "exec sleep 60");
    assert_contains(complaint_of(2, "profile", "-o", "run1", "--", "true"), "still running");
    kill(child, SIGKILL);
    capturing_finish(child);
    kill((pid_t)strtol(text_of_file("pid"), NULL, 10), SIGKILL);
    capturing_wait_for_end("nsys.pid");
    run_well("profile", "-o", "run1", "--", "cp", "slow.sqlite", "captured");
}

TEST(the_first_report_of_a_repeating_range_is_exported_and_all_are_named)
{
    capturing_begin();
    capturing_write_program("for n in 2 10; do cp quick.sqlite captured.$n; done; "
                            "cp slow.sqlite captured.1");
    const json_t *made = program_json(run_well("profile", "--format", "json", "--", "./train"));
    const json_t *reports = json_object_get(made, "reports");
    ck_assert_uint_eq(json_array_size(reports), 3);
    assert_contains(text_at(json_array_get(reports, 2), "path"), "/run1.10.nsys-rep");
    assert_contains(text_of_notes(made), "run1.2.nsys-rep");
    ck_assert_str_eq(text_at(json_of("diff", "run1.sqlite", "run1.2.nsys-rep"), "verdict"),
                     "faster");
}

TEST(a_stream_is_named_and_with_an_importer_it_is_finished)
{
    capturing_begin();
    capturing_write_program("cp slow.sqlite captured.qdstrm");
    const char *said = complaint_of(3, "profile", "--", "./train");
    assert_contains(said, "run1.failed.qdstrm");
    assert_contains(said, "QdstrmImporter -i");
    ck_assert(exists("run1.failed.qdstrm"));
    write_text_file("host/QdstrmImporter", "#!/bin/sh\ncp \"$2\" \"$4\"\n");
    ck_assert_int_eq(chmod("host/QdstrmImporter", 0755), 0);
    run_well("profile", "--", "./train");
    ck_assert(exists("run2.sqlite") && exists("run2.nsys-rep"));
}

TEST(an_nsys_of_2020_leaves_an_empty_export_and_its_importer_a_qdrep)
{
    capturing_begin();
    capturing_write_program("cp slow.sqlite captured.qdstrm; : >run.sqlite");
    program_expect(3, WORDS("profile", "-o", "run", "--", "./train"));
    ck_assert(!exists("run.sqlite"));
    write_text_file("host/QdstrmImporter", "#!/bin/sh\ncp \"$2\" \"${4%.*}.qdrep\"\n");
    ck_assert_int_eq(chmod("host/QdstrmImporter", 0755), 0);
    run_well("profile", "-o", "run", "--", "./train");
    ck_assert(exists("run.sqlite") && exists("run.qdrep"));
}

TEST(what_nsys_leaves_in_its_temporary_folder_is_brought_beside_the_log)
{
    capturing_begin();
    capturing_write_program("mkdir -p tmp; cp slow.sqlite tmp/nsys-report-ae0b.$1; "
                            "echo \"Generating '$PWD/tmp/nsys-report-ae0b.$1'\"");
    assert_contains(complaint_of(3, "profile", "--", "./train", "qdstrm"), "run1.failed.qdstrm");
    run_well("profile", "--", "./train", "nsys-rep");
    ck_assert(exists("run1.failed.qdstrm") && exists("run2.nsys-rep") && exists("run2.sqlite"));
}

TEST(an_interrupted_sweep_lets_ncu_finish_and_says_what_it_kept)
{
    run_well("demo", "--ncu", "-o", "made.ncu-rep");
    write_text_file("ncu", "#!/bin/sh\nwhile [ \"$1\" != --export ]; do shift; done\n"
                           "trap 'sleep 1; cp made.ncu-rep \"$2\"; exit 130' INT\n"
                           "[ $4 = 1 ] || { : >begun; while :; do sleep 0.05; done; }\n"
                           "cp made.ncu-rep \"$2\"\n");
    ck_assert_int_eq(chmod("ncu", 0755), 0);
    setenv("NSYSCOPE_NCU", "./ncu", 1);
    pid_t child =
        capturing_start(WORDS("ncu", "bench", "--param", "n=1,2,3", "--", "app", "{n}"), -1);
    capturing_wait_for("begun", "");
    kill(child, SIGTERM);
    ck_assert_int_eq(capturing_finish(child), -SIGTERM);
    assert_contains(text_of_file("err"), "ncu stats ncu-bench1");
    ck_assert(exists("ncu-bench1/2-1.ncu-rep") && !exists("ncu-bench1/3-1.log"));
    ck_assert_uint_eq(capturing_mode_of("ncu-bench1/1-1.log"), 0600);
    assert_contains(run_well("ncu", "stats", "ncu-bench1", "--combine", "sum").err,
                    "n=2 failed: interrupted");
}
