#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "cli/job.h"
#include "support/pty.h"

#define statuses_of(...) column_of(json_of("digest", JOB, "-o", "d", __VA_ARGS__), "status")

static const char *digest_of(size_t rank)
{
    return text_at(row_at(json_of("digest", JOB, "-o", "d"), rank), "digest");
}

TEST(digests_give_the_figures_of_the_full_files)
{
    static const char *const kinds[] = {"iteration", "rank", "collective"};
    write_job("--straggler", "4");
    run_well("digest", JOB, "-o", "d");
    for (size_t i = 0; i < 2 * LENGTH(kinds); i++) {
        const char *steps = i % 2 ? "3-7" : "0-11";
        json_t *full = json_of("report", "ranks", JOB, "--by", kinds[i / 2], "--iteration", steps);
        json_t *merged =
            json_of("report", "ranks", "d", "--by", kinds[i / 2], "--iteration", steps);
        for (size_t row = 0; row < rows_in(full); row++) {
            json_object_del(row_at(full, row), "profile");
            json_object_del(row_at(merged, row), "profile");
        }
        ck_assert(json_equal(full, merged));
        ck_assert_int_eq(integer_at(merged, "straggler"), 4);
    }
    file_remove_tree("j");
    assert_contains(text_at(json_of("report", "ranks", "d"), "cause"), "next batch");
    assert_contains(output_of("render", "d"), "rank 4 · step");
    assert_contains(output_of("render", "d", "--keys", "Up v"), "rank 3 · step");
    assert_contains(output_of("render", "d", "--keys", "Up", "--keys", "Up"), "rank 2 · step");
    assert_contains(complaint_of(2, "report", "ranks", "d", "--trim", "1", "2"),
                    "needs the profiles");
}

TEST(a_balanced_job_has_no_straggler_in_its_digests)
{
    write_job("--balanced");
    run_well("digest", JOB, "-o", "d");
    ck_assert(is_unknown(json_of("report", "ranks", "d"), "straggler"));
}

TEST(a_rerun_does_only_what_is_missing_damaged_or_stale)
{
    write_job("--balanced");
    ck_assert_str_eq(statuses_of("--all"), "made, made, made, made, made, made");
    const char *paths[] = {digest_of(1), digest_of(3)};
    unlink(paths[0]);
    int descriptor = open(paths[1], O_WRONLY);
    ck_assert(pwrite(descriptor, "?", 1, 3000) == 1 && close(descriptor) == 0);
    struct program_outcome run = run_well("report", "ranks", "d");
    assert_contains(run.err, "is damaged");
    assert_contains(run.err, "ranks 1, 3 are missing");
    change_export("j/rank5.sqlite", "DELETE FROM CUPTI_ACTIVITY_KIND_MEMSET");
    ck_assert_str_eq(statuses_of("--all"), "kept, made, kept, made, kept, made");
    assert_lacks(statuses_of("--marker", "forward"), "kept");

    write_text_file("d/later.digest", "{\"format\": \"nsyscope digest\", \"version\": 2}\n");
    assert_contains(run_well("report", "ranks", "d").err, "version 2");
    write_text_file("j/rank0.sqlite", "broken");
    assert_contains(complaint_of(3, "digest", JOB, "-o", "e"), "rank0.sqlite");
    ck_assert_uint_eq(rows_in(json_of("report", "ranks", "e", "--by", "rank")), 5);
}

TEST(each_task_of_slurm_takes_its_share_but_a_batch_script_all)
{
    write_job("--balanced");
    setenv("SLURM_PROCID", "1", 1);
    setenv("SLURM_NTASKS", "4", 1);
    setenv("SLURM_JOB_ID", "77", 1);
    setenv("SLURM_STEP_ID", "0", 1);
    ck_assert_str_eq(column_of(json_of("digest", JOB, "-o", "d"), "profile"),
                     "j/rank1.sqlite, j/rank5.sqlite");
    unsetenv("SLURM_STEP_ID");
    ck_assert_str_eq(statuses_of("--no-cache"), "made, kept, made, made, made, kept");
    setenv("RANK", "4", 1);
    setenv("WORLD_SIZE", "4", 1);
    assert_contains(complaint_of(2, "digest", JOB, "-o", "d"), "RANK=4");
}

TEST(the_tasks_of_open_mpi_share_the_files)
{
    struct buffer output = {0};
    struct error error;
    int status = 0;
    const char *mpirun = kept(process_find("mpirun"));
    ck_assert_msg(mpirun, "mpirun is missing: run make deps");
    write_job("--straggler", "4");
    ck_assert(process_run(WORDS(mpirun, "--allow-run-as-root", "--oversubscribe", "-n", "4",
                                getenv("NSYSCOPE_PROGRAM"), "digest", JOB, "-o", "d"),
                          NULL, &output, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&output));
    assert_contains(output.at, "task 1 of 4, by OMPI_COMM_WORLD_RANK, has 2 of the 6 files");
    assert_contains(output.at, "task 3 of 4, by OMPI_COMM_WORLD_RANK, has 1 of the 6 files");
    assert_lacks(output.at, "kept");
    assert_lacks(statuses_of("--all"), "made");
    ck_assert_int_eq(integer_at(json_of("report", "ranks", "d"), "straggler"), 4);
    buffer_free(&output);
}

CORPUS_TEST(a_real_file_and_its_digest_agree)
{
    for (const char *const *name = corpus_names; *name; name++) {
        run_well("digest", corpus_path(*name), "-o", *name);
        ck_assert_str_eq(output_of("report", "ranks", *name, "--format", "json"),
                         output_of("report", "ranks", corpus_path(*name), "--format", "json"));
    }
}

TEST(a_folder_of_digests_opens_as_a_heat_map)
{
    write_job("--straggler", "4");
    run_well("digest", JOB, "-o", "d");
    struct pty *pty = start_on_pty("d");
    pty_wait_for(pty, "▸rank 4");
    pty_press(pty, "Up v");
    pty_wait_for(pty, "▸rank 3");
    pty_wait_until_gone(pty, "─ late in all");
    pty_quit(pty);
}
