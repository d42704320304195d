#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "support/job.h"

static bool holds(const char *path, const char *text)
{
    struct buffer bytes = {0};
    struct error error;
    ck_assert(file_read(path, SIZE_MAX / 2, &bytes, &error));
    bool found = memmem(bytes.at, bytes.count, text, strlen(text));
    buffer_free(&bytes);
    return found;
}

static void assert_same_report(const char *name, const char *cut, const char *const scope[])
{
    const char *words[16] = {"report", name, "--format", "csv"};
    for (size_t i = 0; scope[i]; i++)
        words[4 + i] = scope[i];
    ck_assert_str_eq(output_of("report", name, cut, "--format", "csv"),
                     program_expect(0, words).out);
}

TEST(a_planted_secret_is_nowhere_in_a_cut)
{
    run_well("demo", "--steps", "4", "-o", "run.sqlite");
    change_export(
        "run.sqlite",
        "INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', 'SECRET'), ('DeviceEnvironment', "
        "'RANK=2;TOKEN=SECRET');"
        "INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_USER', 'SECRET');"
        "INSERT INTO StringIds VALUES (9000, 'SECRET on stdout'), (9001, 'SECRET thread');"
        "INSERT INTO ThreadNames VALUES (9001, 0, 5);"
        "UPDATE PROCESSES SET name = 'python --key SECRET';"
        "CREATE TABLE META_DATA_CAPTURE (name, value); INSERT INTO META_DATA_CAPTURE VALUES "
        "('PROCESS_0:COMMAND', 'SECRET');"
        "CREATE TABLE ENUM_NEW (id, /* SECRET */ other DEFAULT 'SECRET'); INSERT INTO ENUM_NEW "
        "(id) VALUES (1);"
        "CREATE VIEW hidden AS SELECT 'SECRET';"
        "ALTER TABLE TARGET_INFO_GPU ADD uuid TEXT; UPDATE TARGET_INFO_GPU SET uuid = 'SECRET';"
        "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD future TEXT; UPDATE CUPTI_ACTIVITY_KIND_KERNEL "
        "SET future = 'SECRET';"
        "UPDATE NVTX_EVENTS SET text = 'SECRET out of scope' WHERE text = 'next batch' AND start < "
        "50e6");
    assert_contains(
        output_of("export", "sqlite", "run.sqlite", "--iteration", "2", "-o", "cut.sqlite"),
        "META_DATA_CAPTURE");
    ck_assert(holds("run.sqlite", "SECRET") && holds("cut.sqlite", "flash_fwd_kernel"));
    ck_assert(!holds("cut.sqlite", "SECRET"));
    assert_contains(complaint_of(2, "export", "sqlite", "run.sqlite", "-o", "run.sqlite"),
                    "never writes to one");
    assert_contains(complaint_of(2, "export", "sqlite", "run.sqlite"), "-o FILE");
}

TEST(a_cut_has_the_figures_and_the_bookmarks_of_its_scope)
{
    static const char *const reports[] = {"cuda_gpu_kern_sum", "cuda_gpu_mem_time_sum",
                                          "cuda_api_sum",      "nvtx_sum",
                                          "nvtx_kern_sum",     "nvtx_gpu_proj_sum"};
    run_well("demo", "--steps", "6", "-o", "run.sqlite");
    run_well("bookmark", "add", "third", "run.sqlite", "--iteration", "3", "--note", "look");
    run_well("bookmark", "add", "first", "run.sqlite", "--iteration", "1");
    run_well("export", "sqlite", "run.sqlite", "--bookmark", "third", "-o", "cut.sqlite");
    for (size_t i = 0; i < LENGTH(reports); i++)
        assert_same_report(reports[i], "cut.sqlite", WORDS("run.sqlite", "--bookmark", "third"));
    ck_assert_str_eq(column_of(json_of("bookmark", "list", "cut.sqlite"), "note"), "look");
    assert_contains(output_of("render", "cut.sqlite.nsyscope", "--bookmark", "third"), "step 3");

    run_well("export", "sqlite", "run.sqlite", "--trim", "0.33", "0.36", "--gpu", "1", "-o",
             "window.sqlite");
    assert_same_report("cuda_gpu_kern_sum", "window.sqlite",
                       WORDS("run.sqlite", "--trim", "0.33", "0.36", "--gpu", "1"));
    ck_assert_str_eq(column_of(json_of("search", "", "window.sqlite", "--kind", "kernel"), "nvtx"),
                     column_of(json_of("search", "", "run.sqlite", "--kind", "kernel", "--trim",
                                       "0.33", "0.36", "--gpu", "1"),
                               "nvtx"));
}

TEST(a_cut_keeps_the_names_of_categories_also_from_a_text_file)
{
    run_well("demo", "--steps", "4", "-o", "run.sqlite");
    change_export("run.sqlite", "INSERT INTO NVTX_EVENTS (start, eventType, category, text) VALUES "
                                "(0, 33, 1, 'named by a call'), (0, 64, 2, 'named in NVTXT')");
    run_well("export", "sqlite", "run.sqlite", "--iteration", "2", "-o", "cut.sqlite");
    ck_assert(holds("cut.sqlite", "named by a call"));
    ck_assert(holds("cut.sqlite", "named in NVTXT"));
}

TEST(the_cuts_of_a_job_keep_their_ranks)
{
    write_job("--straggler", "4");
    run_well("bookmark", "add", "some", JOB, "--iteration", "3-8");
    run_well("export", "sqlite", JOB, "--bookmark", "some", "--rank", "2,4", "-o", "cut.sqlite");
    ck_assert_int_eq(
        integer_at(json_of("report", "ranks", "cut.rank2.sqlite", "cut.rank4.sqlite"), "straggler"),
        4);
    ck_assert_uint_eq(rows_in(json_of("bookmark", "list", "cut.rank2.sqlite", "cut.rank4.sqlite")),
                      1);
}

CORPUS_TEST(a_cut_of_all_of_a_real_file_has_all_its_events)
{
    for (const char *const *name = corpus_names; *name; name++) {
        run_well("export", "sqlite", corpus_path(*name), "-o", *name);
        ck_assert_str_eq(output_of("export", "csv", *name),
                         output_of("export", "csv", corpus_path(*name)));
    }
}

TEST_NEEDING(the_real_nsys_reads_a_cut, "NSYSCOPE_REAL_NSYS")
{
    struct buffer output = {0};
    struct error error;
    int status = 0;
    run_well("demo", "--steps", "4", "-o", "run.sqlite");
    run_well("export", "sqlite", "run.sqlite", "--trim", "0.2", "0.21", "-o", "cut.sqlite");
    ck_assert(process_run(WORDS(getenv("NSYSCOPE_REAL_NSYS"), "stats", "-q", "-r",
                                "cuda_gpu_kern_sum", "-f", "csv", "cut.sqlite"),
                          NULL, &output, &status, &error));
    const json_t *own =
        json_of("report", "cuda_gpu_kern_sum", "run.sqlite", "--trim", "0.2", "0.21");
    ck_assert_uint_gt(rows_in(own), 3);
    for (size_t i = 0; i < rows_in(own); i++)
        assert_contains(buffer_text(&output),
                        kept(memory_format(",%lld,%lld,",
                                           (long long)integer_at(row_at(own, i), "Total Time (ns)"),
                                           (long long)integer_at(row_at(own, i), "Instances"))));
    buffer_free(&output);
}

TEST(a_cut_keeps_the_wait_before_its_first_work)
{
    run_well("demo", "--ranks", "2", "--straggler", "1", "--steps", "14", "-o", "job");
    run_well("export", "sqlite", "job/rank0.sqlite", "job/rank1.sqlite", "--iteration", "12", "-o",
             "cut.sqlite");
    assert_contains(output_of("report", "ranks", "cut.rank0.sqlite", "cut.rank1.sqlite"),
                    "host in 'next batch'");
}
