#include <unistd.h>

#include "base/text.h"
#include "support/training.h"

static const struct {
    enum fault fault;
    const char *rule;
    const char *words;
    int64_t enough_us;
    int64_t too_little_us;
} cases[] = {
    {FAULT_LOADER, "starved", "in 'data loader'", 400, 220},
    {FAULT_HOST, "starved", "in 'step #'", 400, 220},
    {FAULT_TINY_KERNELS, "launch-bound", "small kernels", 500, 250},
    {FAULT_SYNC, "sync", "cudaStreamSynchronize", 400, 220},
    {FAULT_BLOCKING_COPY, "blocking-copies", "cudaMemcpy", 400, 220},
    {FAULT_PAGEABLE, "pageable-copies", "pageable", 400, 220},
    {FAULT_COPIES, "copies", "Host-to-Device", 400, 220},
    {FAULT_ALLOCATION, "allocation", "cudaMalloc", 400, 220},
    {FAULT_LOADING, "module-loading", "modules", 400, 220},
    {FAULT_PROFILER, "profiler", "data flush", 400, 220},
    {FAULT_NCCL, "exposed-nccl", "communication", 400, 220},
    {FAULT_UNEXPLAINED, "idle", "does not show", 400, 220},
    {FAULT_KERNEL, "dominant-kernel", "forward", 1200, 800},
    {FAULT_IMBALANCE, "imbalance", "GPU 1 has less to compute than GPU 0", 2000, 220},
    {FAULT_OUTLIER, "outliers", "'step 12'", 9000, 1500},
};

TEST(a_healthy_run_is_told_only_what_bounds_it)
{
    write_training("run.sqlite", .noise = 0.05);
    const json_t *result = json_of("diagnose", "run.sqlite");
    ck_assert_str_eq(column_of(result, "rule"), "compute-bound");
    assert_contains(text_at(row_at(result, 0), "title"), "custom kernels");
}

TEST(each_rule_finds_its_fault_and_not_a_near_miss)
{
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *path = kept(memory_format("%zu.sqlite", i));
        write_training(path, .fault = cases[i].fault, .fault_us = cases[i].enough_us);
        const json_t *result = json_of("diagnose", path);
        ck_assert_str_eq(faults_in(result), cases[i].rule);
        const json_t *finding = row_where(result, "rule", cases[i].rule);
        assert_contains(text_at(finding, "title"), cases[i].words);
        ck_assert_int_lt(integer_at(finding, "start_ns"), integer_at(finding, "end_ns"));

        /* The command that it gives for its evidence runs, and has rows. */
        vec_text words = {0};
        ck_assert(text_split(text_at(finding, "command"), &words));
        vec_push(&words, memory_text("--format=json"));
        vec_push(&words, NULL);
        ck_assert_uint_gt(
            rows_in(program_json(program_expect(0, (const char *const *)words.at + 1))), 0);
        vec_text_free(&words);

        path = kept(memory_format("near%zu.sqlite", i));
        write_training(path, .fault = cases[i].fault, .fault_us = cases[i].too_little_us);
        ck_assert_str_eq(faults_in(json_of("diagnose", path)), "");
    }
}

TEST(lateness_outside_any_range_is_host_bound)
{
    for (int64_t us = 220; us <= 400; us += 180) {
        struct fixture fixture;
        const char *path = kept(memory_format("%d.sqlite", (int)us));
        fixture_open(&fixture, path);
        for (int64_t i = 0; i < 20; i++)
            add_launch(&fixture, US(i * (9000 + us)), .name = "only",
                       .start = US(i * (9000 + us) + 1), .end = US(i * (9000 + us) + 9001));
        fixture_close(&fixture);
        ck_assert_str_eq(faults_in(json_of("diagnose", path)), us == 400 ? "host-bound" : "");
    }
}

TEST(a_finding_costs_what_was_planted_and_keeps_its_id_at_another_size)
{
    write_training("a.sqlite", .fault = FAULT_LOADER, .fault_us = 2000);
    write_training("b.sqlite", .fault = FAULT_LOADER, .fault_us = 5000, .steps = 9);
    const json_t *finding = row_at(json_of("diagnose", "a.sqlite"), 0);
    ck_assert_int_eq(integer_at(finding, "cost_ns"), 19 * US(2000));
    ck_assert_int_eq(integer_at(finding, "gpu"), 0);
    ck_assert_str_eq(text_at(finding, "id"), "starved-data-loader-gpu0");
    ck_assert_int_eq(integer_at(finding, "step_cost_ns"), US(2000));
    assert_contains(text_at(finding, "advice"), "next batch");
    ck_assert_str_eq(column_of(json_of("diagnose", "b.sqlite"), "id"), "starved-data-loader-gpu0");
}

TEST(one_step_alone_is_no_outlier)
{
    write_training("a.sqlite", .fault = FAULT_OUTLIER, .fault_us = 9000);
    assert_lacks(column_of(json_of("diagnose", "a.sqlite", "--iteration", "12"), "rule"),
                 "outliers");
}

TEST(findings_that_cannot_be_kept_are_still_given)
{
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 2000);
    write_text_file("run.sqlite.nsyscope/findings.json", "{\"version\": 99, \"mine\": 1}");
    struct program_outcome run = run_well("diagnose", "run.sqlite");
    assert_contains(run.out, "data loader");
    assert_contains(run.err, "not kept");
    assert_contains(text_of_file("run.sqlite.nsyscope/findings.json"), "mine");
}

static const json_t *diagnosis_of(const char *name, const char *least)
{
    return json_of("diagnose", corpus_path(name), "--session", name, "--min-share", least);
}

CORPUS_TEST(real_profiles_get_their_known_findings)
{
    static const char *const firsts[][2] = {
        {"mnist-baseline", "starved-data-loading-gpu0"},
        {"h100-2gpu-copy-bound", "copies-host-to-device"},
        {"lm-train-fp32", "precision-fp32-gpu0"},
        {"lm-eager", "precision-fp32-gpu0"},
        {"lm-compiled-graph", "compute-bound-gpu0"},
        {"tensorrt-inference", "layout-copies-gpu0"},
        {"nccl-2gpu-before", "dominant-kernel-flash-fwd-kernel"}};
    for (size_t i = 0; i < LENGTH(firsts); i++)
        ck_assert_str_eq(text_at(row_at(diagnosis_of(firsts[i][0], "3 %"), 0), "id"), firsts[i][1]);
    /* The corpus's own notes give 121 ms of each step. */
    ck_assert_int_eq(
        (integer_at(row_at(diagnosis_of("lm-train-fp32", "3"), 0), "step_cost_ns") + US(500)) /
            MS(1),
        121);
    assert_contains(text_of_notes(diagnosis_of("nvtx-only-2022", "3")), "not diagnosed");
}

CORPUS_TEST(no_time_is_counted_twice)
{
    for (const char *const *name = corpus_names; *name; name++) {
        const json_t *gpus = json_of("report", "overlap", corpus_path(*name));
        for (size_t g = 0; g < rows_in(gpus); g++) {
            const json_t *gpu = row_at(gpus, g);
            const json_t *findings =
                json_of("diagnose", corpus_path(*name), "--session", *name, "--min-share", "0",
                        "--gpu", number_count(integer_at(gpu, "gpu")).text);
            int64_t costs_ns[2] = {0}; /* of all but kernels, and of those */
            for (size_t i = 0; i < rows_in(findings); i++) {
                const json_t *finding = row_at(findings, i);
                if (!is_unknown(finding, "gpu"))
                    costs_ns[strstr(text_at(finding, "command"), "report kernels") != NULL] +=
                        integer_at(finding, "cost_ns");
            }
            ck_assert_int_le(costs_ns[0],
                             integer_at(gpu, "span_ns") - integer_at(gpu, "compute_ns"));
            ck_assert_int_le(costs_ns[1], integer_at(gpu, "compute_ns"));
        }
    }
}

CORPUS_TEST(the_least_share_changes_what_is_listed_and_no_size)
{
    for (const char *const *name = corpus_names; *name; name++) {
        const json_t *all = diagnosis_of(*name, "0");
        const json_t *large = diagnosis_of(*name, "10");
        size_t found = 0;
        for (size_t i = 0; i < rows_in(all) && found < rows_in(large); i++)
            found += !strcmp(text_at(row_at(all, i), "id"), text_at(row_at(large, found), "id")) &&
                     json_equal(json_object_get(row_at(all, i), "cost_ns"),
                                json_object_get(row_at(large, found), "cost_ns"));
        ck_assert_msg(found == rows_in(large), "%s", *name);
    }
}
