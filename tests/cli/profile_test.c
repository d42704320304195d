#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "cli/training.h"

#define exists(path) (access(path, F_OK) == 0)

static void write_program(const char *body)
{
    write_text_file("train",
                    kept(memory_format("#!/bin/sh\necho ran >>\"$HOME/runs\"\n%s\n", body)));
    ck_assert_int_eq(chmod("train", 0755), 0);
}

static void begin(void)
{
    write_training("slow.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("quick.sqlite", .seed = 1);
    stand_in_for_profiler();
    write_program("cp slow.sqlite captured");
}

TEST(a_dry_run_prints_the_command_and_does_nothing)
{
    const char *line =
        output_of("profile", "--dry-run", "--capture-range", "step 5", "--nsys", "-t cuda,mpi",
                  "-o", "a b", "--", "python", "train.py", "--lr", "1 e", "-o", "--help");
    assert_contains(line, "nsys profile --sample=none");
    assert_contains(line, "'--nvtx-capture=step 5@*'");
    assert_contains(line, " -t cuda,mpi --output ");
    assert_contains(line, "/a b' python train.py --lr '1 e' -o --help\n");
    assert_lacks(line, "--trace");
    ck_assert(!exists("a b.profile.log"));
    assert_contains(complaint_of(3, "profile", "--", "true"), "needs nsys");
    assert_contains(complaint_of(2, "profile", "./train"), "after --");
}

TEST(again_repeats_the_run_in_its_folder_with_its_variables)
{
    begin();
    setenv("OMP_NUM_THREADS", "7", 1);
    ck_assert_str_eq(text_at(program_json(run_well("profile", "-o", "first", "--format", "json",
                                                   "--", "./train", "x")),
                             "profile"),
                     "first.sqlite");
    unsetenv("OMP_NUM_THREADS");
    write_program("echo \"threads $OMP_NUM_THREADS, $1\"; cp quick.sqlite captured");
    ck_assert(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    run_well("review", "../first.sqlite");
    run_well("render", "../first.sqlite", "--keys", ": profile Space --again Enter");
    ck_assert_str_eq(text_of_file("../runs"), "ran\n");

    struct program_outcome run = run_well("profile", "--again", "../first.sqlite");
    assert_contains(run.err, "OMP_NUM_THREADS=7 ");
    assert_contains(run.err, "./train x\nthreads 7, x\n");
    ck_assert(exists("../first-after1.sqlite"));
    setenv("OMP_NUM_THREADS", "8", 1);
    assert_contains(output_of("profile", "--again", "../first.sqlite"),
                    "OMP_NUM_THREADS was 7, and is now 8");
    ck_assert_str_eq(text_at(json_of("diff", "../first.sqlite"), "verdict"), "faster");
}

TEST(no_secret_reaches_the_session)
{
    begin();
    setenv("HF_TOKEN", "planted-in-the-environment", 1);
    setenv("MY_SETTING", "planted-but-harmless", 1);
    struct program_outcome run =
        run_well("profile", "--session", "s", "--", "./train", "--api-key", "planted1",
                 "--password=planted2", "https://me:planted3@example.org/",
                 "planted-in-the-environment", "--max-tokens", "512");
    assert_lacks(run.err, "planted");
    assert_lacks(text_of_file("s/run.json"), "planted");
    assert_contains(text_of_file("s/run.json"), "512");
    assert_lacks(output_of("handoff", "s"), "planted");
    assert_contains(complaint_of(2, "profile", "--again", "s"), "secret");
}

TEST(a_failed_run_keeps_its_log_and_leaves_the_session)
{
    begin();
    run_well("profile", "--", "./train");
    const char *before = output_of("review", "run1.sqlite");
    write_program("echo out of memory; exit 7");
    assert_contains(complaint_of(3, "profile", "--again", "run1.sqlite"), "exit status 7");
    assert_contains(text_of_file("run1-after1.profile.log"), "out of memory");
    ck_assert(!exists("run1-after1.sqlite"));
    ck_assert_str_eq(output_of("review", "run1.sqlite"), before);
    assert_contains(complaint_of(2, "profile", "-o", "slow.sqlite", "--", "./train"),
                    "never writes over");
}

TEST(an_interrupted_run_ends_the_program_and_leaves_no_session)
{
    begin();
    write_program("echo begun; echo $$ >pid.new; mv pid.new pid; exec sleep 60");
    pid_t child = fork();
    if (!child) {
        signal(SIGINT, SIG_DFL);
        ck_assert(freopen("errors", "w", stderr));
        program_exec(WORDS("profile", "--", "./train"));
    }
    while (!exists("pid") || !exists("run1.profile.log") ||
           !strstr(text_of_file("run1.profile.log"), "begun"))
        usleep(10000);
    int status = 0;
    ck_assert(kill(child, SIGINT) == 0 && waitpid(child, &status, 0) == child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    const char *state = kept(memory_format("/proc/%ld/cwd", strtol(text_of_file("pid"), NULL, 10)));
    ck_assert(!exists(state));
    ck_assert(!exists("run1.sqlite") && !exists("run1.sqlite.nsyscope"));
}

static bool is_recalled(const char *argument)
{
    const json_t *result = program_json(
        run_well("profile", "--cached", "--format", "json", "--", "./train", argument));
    return json_is_true(json_object_get(result, "cached"));
}

TEST(a_cached_result_serves_until_anything_changes)
{
    begin();
    write_text_file("config", "1");
    ck_assert(!is_recalled("config"));
    ck_assert(is_recalled("config"));
    ck_assert_str_eq(text_of_file("runs"), "ran\n");
    ck_assert(!is_recalled("other"));
    write_text_file("config", "2");
    ck_assert(!is_recalled("config"));
    setenv("BATCH", "64", 1);
    ck_assert(!is_recalled("config"));
    write_program("cp quick.sqlite captured");
    ck_assert(!is_recalled("config"));
    write_text_file("version", "2031.9");
    ck_assert(!is_recalled("config"));
    ck_assert(is_recalled("config"));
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
    assert_lacks(output_of("profile", "--cached", "--", "./steps"), "nothing was run");
    assert_contains(output_of("profile", "--cached", "--", "./steps"), "nothing was run");
    assert_lacks(column_of(json_of("doctor", "run1.sqlite"), "status"), "error");
    assert_contains(complaint_of(3, "profile", "--", "sh", "-c", "exit 9"), "exit status 9");
}
