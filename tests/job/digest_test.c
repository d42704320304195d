#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/process.h"
#include "job/digest.h"
#include "support/job.h"
#include "support/pty.h"
#include "support/sim.h"

#define statuses_of(...) column_of(json_of("digest", JOB, "-o", "d", __VA_ARGS__), "status")

static const char *digest_of(size_t rank)
{
    return text_at(row_at(json_of("digest", JOB, "-o", "d"), rank), "digest");
}

TEST(digests_give_the_figures_of_the_full_files)
{
    static const char *const kinds[] = {"iteration", "rank", "collective", "group"};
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

#define steps_in(...) column_of(json_of("report", "ranks", __VA_ARGS__), "iteration")

/* Two ranks run the steps 100 to 105, and each is as many milliseconds long as its number. */
static void write_resumed_job(void)
{
    for (int rank = 0; rank < 2; rank++) {
        struct sim sim;
        sim_open(&sim, kept(memory_format("%d.sqlite", rank)));
        sim.now_ns += US(rank);
        for (int step = 100; step < 106; step++) {
            sim_push(&sim, "step %d", step);
            sim_kernel(&sim, "gemm", MS(step));
            sim_kernel(&sim, "ncclDevKernel_AllReduce_Sum_f32_RING_LL", MS(1));
            sim_sync(&sim);
            sim_pop(&sim);
        }
        sim_close(&sim);
    }
}

TEST(steps_have_their_own_numbers_in_the_ranks_report_of_files_and_of_digests)
{
    static const char *const picks[] = {"102", "@2", "step 102"};
    write_resumed_job();
    run_well("digest", "0.sqlite", "1.sqlite", "-o", "d");
    for (size_t i = 0; i < LENGTH(picks); i++) {
        const json_t *results[] = {
            json_of("report", "ranks", "0.sqlite", "1.sqlite", "--iteration", picks[i]),
            json_of("report", "ranks", "d", "--iteration", picks[i])};
        for (size_t source = 0; source < LENGTH(results); source++) {
            ck_assert_str_eq(column_of(results[source], "iteration"), "102, 102");
            ck_assert_int_eq(sum_of(results[source], "compute_ns"), 2 * MS(102));
        }
    }
    ck_assert_str_eq(steps_in("d", "--iteration", "103-104"), "103, 103, 104, 104");
    assert_contains(complaint_of(2, "report", "ranks", "d", "--iteration", "2"), "100 to 105");
    assert_contains(output_of("render", "d"), " · step 10");
}

/* Format 1, byte by byte: five steps of 10 ms, in which rank 1 computes 3 ms longer. */
static void write_first_format(int rank, const char *path, json_t *source)
{
    enum { STEPS = 5, CALL_BYTES = 24 };
    struct buffer bytes = {0};
    document_add(&bytes,
                 json_pack("{ss si ss sO? si si sI s[{si si si si si s{} s{}}]}", "format",
                           "nsyscope digest", "version", 1, "path", rank ? "1.sqlite" : "0.sqlite",
                           "source", source, "place", rank, "files", 2, "start_utc_ns",
                           (json_int_t)SECOND_NS, "gpus", "gpu", 0, "calls_at", 0, "calls", STEPS,
                           "steps_at", STEPS * CALL_BYTES, "steps", 1 + STEPS, "idle_ns",
                           "kernel_ns"),
                 JSON_COMPACT);
    while (bytes.count % 8 != 7)
        buffer_add(&bytes, " ");
    buffer_add(&bytes, "\n");
    int64_t compute_ns = MS(5 + 3 * rank);
    for (int64_t step = 0; step < STEPS; step++) {
        /* A hash of the name in the low half, and an event's number in the high one. */
        const int64_t call[] = {MS(10) * step + compute_ns, MS(10) * (step + 1),
                                77 + ((step + 1000 * (int64_t)rank) << 32)};
        buffer_add_bytes(&bytes, (const char *)call, CALL_BYTES);
    }
    for (int64_t step = -1; step < STEPS; step++) {
        int64_t record[21] = {MS(10) * MAX(step, 0), MS(10) * (step < 0 ? STEPS : step + 1),
                              compute_ns, MS(10) - compute_ns};
        snprintf((char *)&record[7], 56, "step %d", (int)step);
        buffer_add_bytes(&bytes, (const char *)record, sizeof record);
    }
    uint64_t checksum = XXH3_64bits(bytes.at, bytes.count);
    FILE *file = fopen(path, "we");
    ck_assert(file && fwrite(bytes.at, bytes.count, 1, file) && fwrite(&checksum, 8, 1, file));
    ck_assert_int_eq(fclose(file), 0);
    buffer_free(&bytes);
}

TEST(digests_of_the_first_format_open_and_are_made_again_on_request)
{
    write_resumed_job();
    const json_t *made = json_of("digest", "0.sqlite", "1.sqlite", "-o", "d");
    for (int rank = 0; rank < 2; rank++) {
        struct digest digest;
        const char *path = text_at(row_at(made, (size_t)rank), "digest");
        ck_assert(digest_read(&digest, path, ERROR_IGNORED));
        write_first_format(rank, path, digest.source);
        digest_free(&digest);
    }
    const json_t *result = json_of("report", "ranks", "d", "--by", "group");
    ck_assert_str_eq(column_of(result, "ranks"), "0-1");
    ck_assert_str_eq(column_of(result, "straggler"), "1");
    ck_assert_int_eq(sum_of(result, "wait_ns"), 5 * MS(3));
    ck_assert_int_eq(sum_of(result, "transfer_ns"), 5 * MS(2 + 2));
    ck_assert_int_eq(sum_of(json_of("report", "ranks", "d", "--iteration", "3"), "wait_ns"), MS(3));
    ck_assert_str_eq(column_of(json_of("digest", "0.sqlite", "1.sqlite", "-o", "d"), "status"),
                     "made, made");
}

TEST(the_marker_of_a_digest_may_be_a_regular_expression)
{
    write_resumed_job();
    run_well("digest", "0.sqlite", "1.sqlite", "-o", "d", "--marker", "^st.p", "--regex");
    const json_t *full = json_of("report", "ranks", "0.sqlite", "1.sqlite");
    ck_assert_str_eq(column_of(json_of("report", "ranks", "d"), "name"), column_of(full, "name"));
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

    write_text_file("d/later.digest", "{\"format\": \"nsyscope digest\", \"version\": 3}\n");
    assert_contains(run_well("report", "ranks", "d").err, "version 3");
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
    setenv("TORCHELASTIC_RUN_ID", "none", 1);
    assert_contains(complaint_of(2, "digest", JOB, "-o", "d"), "RANK=4");
}

TEST(variables_that_no_launcher_set_for_this_command_leave_no_file_out)
{
    write_job("--balanced");
    setenv("RANK", "0", 1);
    setenv("WORLD_SIZE", "4", 1);
    setenv("SLURM_PROCID", "0", 1);
    setenv("SLURM_NTASKS", "4", 1);
    ck_assert_uint_eq(rows_in(json_of("digest", JOB, "-o", "d")), 6);

    /* The shell of srun --pty. */
    setenv("SLURM_STEP_ID", "0", 1);
    struct pty *pty = start_on_pty("digest", JOB, "-o", "e");
    ck_assert_int_eq(pty_wait_for_exit(pty), 0);
    pty_free(pty);
    ck_assert_uint_eq(rows_in(json_of("report", "ranks", "e", "--by", "rank")), 6);

    setenv("TORCHELASTIC_RUN_ID", "none", 1);
    ck_assert_uint_eq(rows_in(json_of("digest", JOB, "-o", "d")), 2);
}

TEST(a_command_that_is_typed_with_its_input_redirected_takes_every_file)
{
    write_job("--balanced");
    write_text_file("typed",
                    kept(memory_format(
                        "export PMI_RANK=0 PMI_SIZE=4\ntimeout 60 '%s' \"$@\" </dev/null\nexit\n",
                        getenv("NSYSCOPE_PROGRAM"))));
    const char *program = kept(memory_text(getenv("NSYSCOPE_PROGRAM")));
    setenv("NSYSCOPE_PROGRAM", "/bin/bash", 1);
    struct pty *pty = start_on_pty("typed", "digest", JOB, "-o", "d");
    ck_assert_int_eq(pty_wait_for_exit(pty), 0);
    pty_free(pty);
    setenv("NSYSCOPE_PROGRAM", program, 1);
    ck_assert_uint_eq(rows_in(json_of("report", "ranks", "d", "--by", "rank")), 6);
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
