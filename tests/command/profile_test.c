#include <fcntl.h>
#include <signal.h>
#include <time.h>

#include "base/child.h"
#include "base/file.h"
#include "base/process.h"
#include "support/capturing.h"

TEST(a_dry_run_prints_the_command_and_does_nothing)
{
    const char *line =
        output_of("profile", "--dry-run", "--capture-range", "step 5", "--nsys", "-t cuda,mpi",
                  "-o", "a b", "--", "python", "train.py", "--lr", "1 e", "-o", "--help");
    assert_contains(line, "nsys profile --sample=process-tree");
    assert_contains(line, "'--nvtx-capture=step 5@*'");
    assert_contains(line, " -t cuda,mpi --output ");
    assert_contains(line, "/a b' python train.py --lr '1 e' -o --help\n");
    assert_lacks(line, "--trace");
    ck_assert(!exists("a b.profile.log"));
    assert_contains(complaint_of(3, "profile", "--", "true"), "needs nsys");
    assert_contains(complaint_of(2, "profile", "./train"), "after --");
}

TEST(each_flag_for_an_extra_becomes_its_option)
{
    assert_lacks(DRY_RUN("--", "./train"), "python");
    assert_contains(DRY_RUN("--", "/opt/bin/python3", "-m", "train"), " --python-sampling=true ");
    assert_contains(DRY_RUN("--no-samples", "--", "train.py"),
                    " --sample=none --cpuctxsw=none --cuda-graph-trace=node --output ");
    assert_lacks(DRY_RUN("--nsys", "-s none", "--", "./train"), "process-tree");
    assert_contains(
        DRY_RUN("--python", "--gil", "--backtraces", "--memory", "--metrics", "--", "./train"),
        " --trace=cuda,nvtx,osrt,python-gil --sample=process-tree --cuda-graph-trace=node "
        "--python-sampling=true --cudabacktrace=sync:1000,memory:1000,kernel,other "
        "--cuda-memory-usage=true --gpu-metrics-devices=cuda-visible ");
    assert_contains(complaint_of(2, "profile", "--no-samples", "--backtraces", "--", "./train"),
                    "need the CPU sampling");
    assert_contains(complaint_of(2, "profile", "--gil", "--nsys", "-t cuda", "--", "./train"),
                    "add python-gil");
}

TEST(a_run_after_records_the_extras_of_the_run_before)
{
    capturing_begin();
    assert_contains(output_of("profile", "--no-samples", "--memory", "--", "./train"),
                    "no memory records, though --memory");
    const char *line = DRY_RUN("--again", "run1.sqlite");
    assert_contains(line, "--sample=none");
    assert_contains(line, "--cuda-memory-usage");
    assert_lacks(DRY_RUN("--again", "run1.sqlite", "--samples"), "--cuda-memory-usage");
    assert_contains(
        complaint_of(2, "profile", "--cached", "-o", "run1", "--samples", "--", "./train"),
        "another choice of what to record");

    json_t *run = json_load_file("run1.sqlite.nsyscope/run.json", 0, NULL);
    ck_assert_int_eq(json_object_del(run, "extras"), 0);
    ck_assert_int_eq(json_dump_file(run, "run1.sqlite.nsyscope/run.json", 0), 0);
    json_decref(run);
    assert_contains(DRY_RUN("--again", "run1.sqlite"), "--sample=none");
}

TEST(doctor_and_diff_say_which_run_has_samples)
{
    write_training("plain.sqlite", .steps = 6);
    copy_file("plain.sqlite", "sampled.sqlite");
    change_export("sampled.sqlite", "CREATE TABLE COMPOSITE_EVENTS AS SELECT 1 AS id");
    assert_contains(
        text_at(row_where(json_of("doctor", "sampled.sqlite"), "check", "extras"), "message"),
        "it has CPU samples; nsyscope profile can add Python samples (--python)");
    assert_contains(text_of_notes(json_of("diff", "plain.sqlite", "sampled.sqlite")),
                    "only the run after has CPU samples");
}

TEST(again_repeats_the_run_in_its_folder_with_its_variables)
{
    capturing_begin();
    setenv("OMP_NUM_THREADS", "7", 1);
    ck_assert_str_eq(text_at(program_json(run_well("profile", "-o", "first", "--format", "json",
                                                   "--", "./train", "x")),
                             "profile"),
                     "first.sqlite");
    unsetenv("OMP_NUM_THREADS");
    capturing_write_program("echo \"threads $OMP_NUM_THREADS, $1\"; cp quick.sqlite captured");
    ck_assert(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    run_well("review", "../first.sqlite");
    run_well("render", "../first.sqlite", "--keys", ": profile Space --again Enter");
    ck_assert_str_eq(text_of_file("../runs"), "ran\n");

    struct program_outcome run = run_well("profile", "--again", "../first.sqlite");
    assert_contains(run.err, "OMP_NUM_THREADS=7 ");
    assert_contains(run.err, "./train '[withheld]'\nthreads 7, x\n");
    ck_assert(exists("../first-after1.sqlite"));
    setenv("OMP_NUM_THREADS", "8", 1);
    assert_contains(output_of("profile", "--again", "../first.sqlite"),
                    "OMP_NUM_THREADS was 7, and is now 8");
    ck_assert_str_eq(text_at(json_of("diff", "../first.sqlite"), "verdict"), "faster");
}

TEST(a_run_without_a_report_keeps_its_log_and_leaves_the_session)
{
    capturing_begin();
    run_well("profile", "--", "./train");
    const char *before = output_of("review", "run1.sqlite");
    capturing_write_program("echo out of memory; exit 7");
    assert_contains(complaint_of(3, "profile", "--again", "run1.sqlite"), "exit status 7");
    assert_contains(text_of_file("run1-after1.profile.log"), "out of memory");
    ck_assert(!exists("run1-after1.sqlite"));
    ck_assert_str_eq(output_of("review", "run1.sqlite"), before);
    assert_contains(complaint_of(2, "profile", "-o", "slow.sqlite", "--", "./train"),
                    "never writes over");
}

TEST(cached_runs_again_unless_the_capture_is_named)
{
    capturing_begin();
    capturing_write_program(". ./imported");
    write_text_file("imported", "cp slow.sqlite captured");
    run_well("profile", "--cached", "--", "./train");
    write_text_file("imported", "cp quick.sqlite captured");
    assert_contains(output_of("profile", "--cached", "--", "./train"), "that -o names");
    ck_assert_str_eq(text_at(json_of("diff", "run1.sqlite", "run2.sqlite"), "verdict"), "faster");
}

#define CACHED "profile", "--cached", "-o", "kept", "--format", "json"

static bool is_reused(void)
{
    const json_t *result = program_json(run_well(CACHED, "--", "./train", "--from=config"));
    return json_is_true(json_object_get(result, "cached"));
}

TEST(cached_reuses_the_named_capture_unless_it_is_known_to_differ)
{
    capturing_begin();
    write_text_file("config", "1");
    ck_assert(!is_reused());
    ck_assert(is_reused());
    assert_contains(complaint_of(2, CACHED, "--", "./train", "--from=other"), "another command");
    assert_contains(complaint_of(2, CACHED, "--nsys", "-t cuda", "--", "./train", "--from=config"),
                    "options");
    setenv("OMP_NUM_THREADS", "3", 1);
    assert_contains(complaint_of(2, CACHED, "--", "./train", "--from=config"), "environment");
    unsetenv("OMP_NUM_THREADS");
    const struct timespec later[2] = {{.tv_sec = time(NULL) + 5}, {.tv_sec = time(NULL) + 5}};
    ck_assert_int_eq(utimensat(AT_FDCWD, "config", later, 0), 0);
    assert_contains(complaint_of(2, CACHED, "--", "./train", "--from=config"),
                    "config has changed");
    ck_assert_str_eq(text_of_file("runs"), "ran\n");
}

TEST(doctor_and_diff_remember_that_a_run_failed)
{
    capturing_begin();
    capturing_write_program("cp slow.sqlite captured; exit 7");
    program_expect(3, WORDS("profile", "-o", "broken", "--", "./train"));
    assert_contains(
        text_at(row_where(json_of("doctor", "broken.sqlite"), "check", "run"), "message"),
        "exit status 7");
    assert_contains(run_well("diff", "quick.sqlite", "broken.sqlite").err,
                    "the run after failed with exit status 7");
}

TEST(cached_never_reuses_a_run_that_failed)
{
    capturing_begin();
    capturing_write_program("cp slow.sqlite captured; exit 7");
    program_expect(3, WORDS(CACHED, "--", "./train"));
    assert_contains(complaint_of(2, CACHED, "--", "./train"), "exit status 7");
}

static void use_real_nsys(void)
{
    const char *path = getenv("NSYSCOPE_REAL_NSYS");
    setenv("NSYSCOPE_NSYS", path ? path : "", 1);
}

static void build_with_nvtx(const char *pause_us)
{
    write_text_file(
        "steps.c",
        "#include <nvtx3/nvToolsExt.h>\n#include <stdio.h>\n#include <unistd.h>\n"
        "int main(void) {\n  nvtxRangePushA(\"set-up\"); usleep(1000); nvtxRangePop();\n  "
        "nvtxRangePushA(\"measured\");\n"
        "  for (int i = 0; i < 12; i++) {\n    char name[16];\n    sprintf(name, \"step %d\", i);\n"
        "    nvtxRangePushA(name); usleep(PAUSE); nvtxRangePop();\n  }\n  nvtxRangePop();\n}\n");
    struct buffer output = {0};
    struct error error;
    int status = 0;
    const char *include =
        kept(memory_format("-I%s/nvtx/include", kept(file_folder(getenv("NSYSCOPE_REAL_NSYS")))));
    ck_assert(process_run(WORDS(kept(process_find("cc")), include,
                                kept(memory_format("-DPAUSE=%s", pause_us)), "steps.c", "-o",
                                "steps", "-ldl"),
                          NULL, &output, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&output));
    buffer_free(&output);
}

TEST_NEEDING(the_real_nsys_captures_a_range_and_runs_again, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    build_with_nvtx("60000");
    run_well("profile", "-o", "50%", "--capture-range", "measured", "--nsys", "-t nvtx", "--",
             "./steps");
    ck_assert_uint_eq(rows_in(json_of("report", "iterations", "50%.sqlite")), 12);
    ck_assert_uint_eq(rows_in(json_of("search", "set-up", "50%.sqlite")), 0);
    build_with_nvtx("2000");
    run_well("profile", "--again", "50%.sqlite");
    /* The program has no GPU work. */
    ck_assert_str_eq(text_at(json_of("diff", "50%.sqlite"), "verdict"), "inconclusive");
    ck_assert_str_eq(text_at(json_of("diff", "50%.sqlite", "--assume-comparable"), "verdict"),
                     "faster");
}

TEST_NEEDING(the_real_nsys_takes_the_defaults_and_reports_a_failure, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    build_with_nvtx("1000");
    assert_lacks(output_of("profile", "--cached", "-o", "run1", "--", "./steps"),
                 "nothing was run");
    assert_contains(output_of("profile", "--cached", "-o", "run1", "--", "./steps"),
                    "nothing was run");
    assert_lacks(column_of(json_of("doctor", "run1.sqlite"), "status"), "error");
    assert_contains(complaint_of(3, "profile", "--", "sh", "-c", "exit 9"), "exit status 9");
}

TEST_NEEDING(the_real_nsys_of_2023_gets_options_that_it_takes, "NSYSCOPE_OLD_NSYS")
{
    const char *path = getenv("NSYSCOPE_OLD_NSYS");
    setenv("NSYSCOPE_NSYS", path ? path : "", 1);
    build_with_nvtx("1000");
    run_well("profile", "--backtraces", "--memory", "--capture-range", "measured", "--", "./steps");
    ck_assert_uint_eq(rows_in(json_of("report", "iterations", "run1.sqlite")), 12);
    assert_contains(complaint_of(2, "profile", "--gil", "--", "./steps"), "too old");
    assert_contains(DRY_RUN("--metrics", "--", "./steps"), " --gpu-metrics-device=all ");
}

TEST_NEEDING(the_real_nsys_captures_each_task_of_mpirun, "NSYSCOPE_REAL_NSYS")
{
    struct buffer output = {0};
    struct error error;
    int status = 0;
    use_real_nsys();
    build_with_nvtx("1000");
    ck_assert(process_run(WORDS(kept(process_find("mpirun")), "--allow-run-as-root",
                                "--oversubscribe", "-n", "3", getenv("NSYSCOPE_PROGRAM"), "profile",
                                "-o", "job", "--", "./steps"),
                          NULL, &output, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&output));
    ck_assert_uint_eq(rows_in(json_of("search", "set-up", "job")), 3);
    ck_assert_uint_eq(rows_in(json_of("search", "set-up", "job", "--rank", "2")), 1);
    buffer_free(&output);
}

TEST_NEEDING(the_real_nsys_takes_the_options_of_the_extras, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    build_with_nvtx("1000");
    run_well("profile", "--python", "--gil", "--backtraces", "--memory", "--", "./steps");
    const json_t *checks = json_of("doctor", "run1.sqlite");
    bool may_sample = strstr(text_at(row_where(checks, "check", "sampling"), "message"), "allows");
    ck_assert_int_eq(integer_at(json_object_get(json_of("info", "run1.sqlite"), "counts"), "cpu") >
                         0,
                     may_sample);
}

TEST_NEEDING(the_real_nsys_writes_its_report_whatever_signal_stops_the_run, "NSYSCOPE_REAL_NSYS")
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1};
    use_real_nsys();
    build_with_nvtx("1000");
    for (size_t i = 0; i < LENGTH(signals); i++) {
        const char *path = kept(memory_format("%d.sqlite", signals[i]));
        pid_t child = capturing_start(
            WORDS("profile", "-o", path, "--", "sh", "-c", "./steps; : >begun; exec sleep 60"), -1);
        capturing_wait_for("begun", "");
        ck_assert(unlink("begun") == 0 && kill(child, signals[i]) == 0);
        ck_assert_int_eq(capturing_finish(child), signals[i] == SIGUSR1 ? 3 : -signals[i]);
        ck_assert_uint_eq(rows_in(json_of("report", "iterations", path)), 12);
    }
}

static void signal_tree(pid_t root, int number)
{
    vec_descendants all = descendants_of(root, &(vec_descendants){0});
    kill(root, number);
    vec_each (process, &all)
        kill(process->id, number);
    vec_free(&all);
}

TEST_NEEDING(the_real_nsys_outlives_a_signal_to_every_process_of_the_job, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    build_with_nvtx("1000");
    static const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < LENGTH(signals); i++) {
        const char *path = kept(memory_format("%d.sqlite", signals[i]));
        pid_t child = capturing_start(
            WORDS("profile", "-o", path, "--", "sh", "-c", "./steps; : >begun; exec sleep 60"), -1);
        capturing_wait_for("begun", "");
        ck_assert_int_eq(unlink("begun"), 0);
        signal_tree(child, signals[i]);
        ck_assert_int_eq(capturing_finish(child), -signals[i]);
        assert_contains(text_of_file("err"), "was interrupted");
        ck_assert_uint_eq(rows_in(json_of("report", "iterations", path)), 12);
    }
}

TEST_NEEDING(the_real_nsys_leaves_no_token_in_a_baseline_or_a_cut, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    build_with_nvtx("1000");
    setenv("SOME_TOKEN", "canary-one", 1);
    setenv("NSYSCOPE_BASELINES", "baselines", 1);
    run_well("profile", "--", "./steps", "--pass", "canary-two");
    ck_assert(has_bytes("run1.sqlite", "canary-one") && has_bytes("run1.sqlite", "canary-two"));
    run_well("baseline", "save", "main", "run1.sqlite");
    ck_assert(!has_bytes("baselines/main/main.0.sqlite", "canary"));
    run_well("export", "sqlite", "run1.sqlite", "-o", "cut.sqlite");
    ck_assert(!has_bytes("cut.sqlite", "canary"));
}

TEST_NEEDING(the_real_nsys_numbers_the_reports_of_a_repeating_range, "NSYSCOPE_REAL_NSYS")
{
    use_real_nsys();
    /* With a repeating range, the agent of nsys 2026.1 crashes in up to one run of ten. */
    enum { MOST_TRIES = 6 };
    struct program_outcome run;
    int tries = 0;
    do {
        ck_assert(mkdir("try", 0777) == 0 && chdir("try") == 0);
        build_with_nvtx("1000");
        run = run_program("profile", "--capture-range", "measured", "--nsys",
                          "--capture-range-end=repeat", "--", "sh", "-c", "./steps; ./steps");
    } while (strstr(run.err, "Connection to Agent lost") && ++tries < MOST_TRIES);
    ck_assert_msg(run.status == 0, "%s", run.err);
    assert_contains(run.out, "run1.2.nsys-rep");
    ck_assert_uint_eq(rows_in(json_of("report", "iterations", "run1.sqlite")), 12);
}
