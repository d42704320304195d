/* `profile` as a task of a launcher. */
#include "base/process.h"
#include "support/capturing.h"
#include "support/job.h"

static void become_slurm_task(int rank, int local_rank)
{
    setenv("SLURM_JOB_ID", "77", 1);
    setenv("SLURM_STEP_ID", "0", 1);
    setenv("SLURM_NTASKS", "6", 1);
    setenv("SLURM_PROCID", short_text_of("%d", rank).text, 1);
    setenv("SLURM_LOCALID", short_text_of("%d", local_rank).text, 1);
}

TEST(the_patterns_of_nsys_are_filled_into_the_name)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    become_slurm_task(3, 3);
    assert_contains(DRY_RUN("-o", "rank%q{SLURM_PROCID}", "--", "./train"), "/rank3 ./train");
    assert_contains(DRY_RUN("-o", "new/%h.%q{SLURM_PROCID}.sqlite", "--", "./train"),
                    kept(memory_format("/new/%s.3 ./train", host)));
    assert_contains(DRY_RUN("-o", "5%_%%h_%q{SLURM_PROCID}", "--", "./train"), "/5%%_%%h_3");
    assert_contains(complaint_of(2, "profile", "-o", "r%q{NO_SUCH}", "--", "./train"),
                    "NO_SUCH is not set");
    assert_contains(complaint_of(2, "profile", "-o", "r%q{RANK", "--", "./train"), "not closed");
    ck_assert(!exists("new"));
}

TEST(a_task_without_a_name_of_its_own_writes_its_rank_into_the_jobs_folder)
{
    become_slurm_task(2, 2);
    assert_contains(DRY_RUN("-o", "run2", "--", "./train"), "/run2/rank2 ./train");
    assert_contains(DRY_RUN("-o", "out/", "--", "./train"), "/out/rank2 ./train");
    assert_contains(DRY_RUN("--", "./train"), "/job77/rank2 ./train");
    assert_contains(DRY_RUN("-o", "lora_rank2", "--", "./train"), "/lora_rank2/rank2 ./train");
    assert_contains(DRY_RUN("-o", "r%q{SLURM_JOB_ID}", "--", "./train"), "/r77/rank2 ./train");
    assert_lacks(DRY_RUN("-o", "rank2", "--", "./train"), "rank2/");

    /* mpirun, and then torchrun under it. */
    setenv("OMPI_COMM_WORLD_RANK", "5", 1);
    setenv("OMPI_COMM_WORLD_SIZE", "8", 1);
    assert_contains(DRY_RUN("-o", "j", "--", "./train"), "/j/rank5 ./train");
    setenv("RANK", "41", 1);
    setenv("WORLD_SIZE", "64", 1);
    assert_contains(DRY_RUN("-o", "j", "--", "./train"), "/j/rank5 ./train");
    setenv("TORCHELASTIC_RUN_ID", "none", 1);
    assert_contains(DRY_RUN("-o", "j", "--", "./train"), "/j/rank41 ./train");
}

TEST(a_batch_script_and_a_lone_task_write_one_file)
{
    become_slurm_task(0, 0);
    setenv("SLURM_STEP_NUM_TASKS", "1", 1);
    assert_contains(DRY_RUN("-o", "run", "--", "./train"), "/run ./train");
    unsetenv("SLURM_STEP_NUM_TASKS");
    unsetenv("SLURM_STEP_ID");
    assert_contains(DRY_RUN("-o", "run", "--", "./train"), "/run ./train");
}

TEST(only_the_first_task_of_a_machine_records_gpu_metrics)
{
    become_slurm_task(4, 0);
    assert_contains(DRY_RUN("--metrics", "--", "./train"), "--gpu-metrics-devices");
    become_slurm_task(5, 1);
    assert_lacks(DRY_RUN("--metrics", "--", "./train"), "--gpu-metrics-devices");
}

TEST(one_command_under_mpirun_captures_a_job_that_opens_as_one)
{
    struct buffer output = {0};
    struct error error;
    int status = 0;
    write_job("--straggler", "4");
    /* Each task runs in a folder of its own, as the stand-in takes its capture from there. */
    stand_in_for_profiler();
    write_text_file("task", "mkdir $OMPI_COMM_WORLD_RANK; cd $OMPI_COMM_WORLD_RANK\n"
                            "exec \"$NSYSCOPE_PROGRAM\" profile -o ../job -- "
                            "cp ../j/rank$OMPI_COMM_WORLD_RANK.sqlite captured\n");
    ck_assert(process_run(WORDS(kept(process_find("mpirun")), "--allow-run-as-root",
                                "--oversubscribe", "-n", "6", "sh", "task"),
                          NULL, &output, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&output));
    assert_contains(output.at, "nsyscope diagnose ../job\n");
    ck_assert(exists("job/rank5.nsys-rep"));
    ck_assert_int_eq(integer_at(json_of("report", "ranks", "job"), "straggler"), 4);
    ck_assert_str_eq(column_of(json_of("info", "job"), "rank"), "0, 1, 2, 3, 4, 5");
    buffer_free(&output);
}

TEST(a_folder_of_ranks_is_a_job_and_its_reports_count_only_where_there_is_no_export)
{
    static const char report[] = "NVIDIA Tegra Profiler Report 1";
    write_job("--balanced");
    write_text_file("j/rank1.nsys-rep", report);
    ck_assert_str_eq(run_well("info", "j").err, "");
    ck_assert_int_eq(unlink("j/rank1.sqlite"), 0);
    assert_contains(run_well("info", "j").err, "rank1.nsys-rep is a truncated");
    copy_file("j/rank0.sqlite", "j/another.sqlite");
    assert_contains(output_of("j"), "another.sqlite");
}

TEST(tasks_do_not_each_add_a_round_to_a_jobs_session)
{
    write_job("--balanced");
    become_slurm_task(1, 1);
    assert_contains(complaint_of(2, "profile", "j", "--", "./train"), "capture the job anew");
    assert_contains(complaint_of(2, "profile", "--again", "j"), "capture the job anew");
    run_well("diagnose", "j");
    run_well("propose", "1", "j");
    assert_contains(output_of("review", "j"), " NEW_JOB");
}

TEST(ranks_are_those_of_mpirun_also_inside_slurm)
{
    static const char *const environments[] = {"SLURM_PROCID=1;OMPI_COMM_WORLD_RANK=0",
                                               "SLURM_PROCID=0;OMPI_COMM_WORLD_RANK=1"};
    write_job("--balanced");
    for (int i = 0; i < 2; i++)
        change_export(short_text_of("j/rank%d.sqlite", i).text,
                      "UPDATE TARGET_INFO_SYSTEM_ENV SET value = '%s' WHERE name != 'Hostname'",
                      environments[i]);
    const json_t *checks = json_of("info", "j/rank0.sqlite", "j/rank1.sqlite");
    ck_assert_str_eq(column_of(checks, "rank"), "0, 1");
}
