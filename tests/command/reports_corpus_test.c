/* The right answers for real exports, which were computed with SQL. */
#include "command/registry.h"
#include "support/program.h"

#include "base/text.h"

static const json_t *report_on(const char *file, const char *report, const char *by)
{
    return by ? json_of("report", report, corpus_path(file), "--by", by)
              : json_of("report", report, corpus_path(file));
}

CORPUS_TEST(span_busy_time_and_the_largest_gap_are_right)
{
    static const struct {
        const char *file, *gpu;
        int64_t span_ns, busy_ns, gap_ns, gap_start_ns;
    } answers[] = {
        {"mnist-baseline", "0", 12445844896, 419596496, 2482066991, 11775146916},
        {"nccl-2gpu-before", "0", 299848812, 273817787, 4492845, 60401707567},
        {"nccl-2gpu-before", "1", 298661551, 267275916, 1099069, 60362302826},
        {"h100-2gpu-copy-bound", "0", 969447605, 962890247, 761862, 156064988229},
        {"tensorrt-inference", "0", 14383075887, 13995913857, 168363454, 1763717432},
        {"cupy-steps", "0", 1790613909, 1132064724, 26819873, 795580809},
        {"cloverleaf-no-nvtx", "0", 342407810, 303795463, 2559289, 539216752},
    };
    for (size_t i = 0; i < LENGTH(answers); i++) {
        const char *path = corpus_path(answers[i].file);
        const json_t *overlap =
            row_at(json_of("report", "overlap", path, "--gpu", answers[i].gpu), 0);
        const json_t *gaps = json_of("report", "gaps", path, "--gpu", answers[i].gpu);
        int64_t idle_ns = answers[i].span_ns - answers[i].busy_ns;
        ck_assert_int_eq(integer_at(overlap, "span_ns"), answers[i].span_ns);
        ck_assert_int_eq(integer_at(overlap, "busy_ns"), answers[i].busy_ns);
        ck_assert_int_eq(integer_at(row_at(gaps, 0), "duration_ns"), answers[i].gap_ns);
        ck_assert_int_eq(integer_at(row_at(gaps, 0), "start_ns"), answers[i].gap_start_ns);
        ck_assert_int_eq(sum_of(gaps, "duration_ns"), idle_ns);
        ck_assert_int_eq(
            sum_of(json_of("report", "gaps", path, "--gpu", answers[i].gpu, "--by", "cause"),
                   "duration_ns"),
            idle_ns);
        ck_assert_int_eq(
            sum_of(json_of("report", "gaps", path, "--gpu", answers[i].gpu, "--by", "range"),
                   "duration_ns"),
            idle_ns);
    }
}

CORPUS_TEST(mnist_waits_for_its_data_loader_between_batches)
{
    const json_t *gaps = json_of("report", "gaps", corpus_path("mnist-baseline"), "--iteration",
                                 "0-57", "--min-duration", "20ms");
    ck_assert_uint_eq(rows_in(gaps), 58);
    for (size_t i = 0; i < rows_in(gaps); i++) {
        ck_assert_str_eq(text_at(row_at(gaps, i), "nvtx"), "Epoch 2 > Train > Data loading");
        ck_assert_str_eq(text_at(row_at(gaps, i), "cause"), "host");
    }
    ck_assert_str_eq(text_at(row_at(report_on("mnist-baseline", "gaps", NULL), 0), "nvtx"),
                     "Epoch 2 > Test");
    ck_assert_str_eq(text_at(row_at(report_on("mnist-baseline", "gaps", "range"), 0), "name"),
                     "Data loading");
    const json_t *ranges = report_on("mnist-baseline", "nvtx", NULL);
    ck_assert_int_eq(integer_at(row_where(ranges, "name", "Data loading"), "count"), 60);
    ck_assert_int_eq(integer_at(row_where(ranges, "name", "Data loading"), "total_ns"),
                     11300391719);
    ck_assert_int_eq(integer_at(row_where(ranges, "name", "Batch #"), "median_ns"), 7823823);
}

CORPUS_TEST(the_h100_is_bound_by_pinned_uploads_and_is_not_idle)
{
    const json_t *summary = row_at(report_on("h100-2gpu-copy-bound", "summary", NULL), 0);
    ck_assert_str_eq(text_at(summary, "bound"), "copies");
    ck_assert_double_eq_tol(real_at(summary, "idle_share"), 0.0068, 0.00005);
    const json_t *copies =
        json_of("report", "copies", corpus_path("h100-2gpu-copy-bound"), "--gpu", "0");
    ck_assert_str_eq(text_at(row_at(copies, 0), "direction"), "Host-to-Device");
    ck_assert_str_eq(text_at(row_at(copies, 0), "memory"), "pinned");
    ck_assert_int_eq(integer_at(row_at(copies, 0), "count"), 223);
    ck_assert_double_eq_tol((double)integer_at(row_at(copies, 0), "total_ns"), 921e6, 0.5e6);
    ck_assert_int_eq(integer_at(row_where(copies, "memory", "pageable"), "count"), 2);
}

CORPUS_TEST(nccl_never_overlaps_compute_and_flash_attention_only_runs_less_often)
{
    static const double nccl_ns[] = {17.17e6, 8.23e6};
    const json_t *overlap = report_on("nccl-2gpu-before", "overlap", NULL);
    const json_t *nccl = report_on("nccl-2gpu-before", "nccl", NULL);
    for (size_t gpu = 0; gpu < 2; gpu++) {
        ck_assert_double_eq_tol((double)integer_at(row_at(overlap, gpu), "nccl_ns"), nccl_ns[gpu],
                                0.005e6);
        ck_assert_int_eq(integer_at(row_at(overlap, gpu), "overlap_ns"), 0);
    }
    ck_assert_int_eq(sum_of(nccl, "count"), 66);
    ck_assert_int_eq(sum_of(nccl, "exposed_ns"), sum_of(overlap, "nccl_ns"));
    ck_assert_str_eq(text_at(row_at(nccl, 0), "collective"), "AllToAll");
    ck_assert_int_eq(
        sum_of(json_of("report", "launches", corpus_path("nccl-2gpu-before"), "--by", "kernel"),
               "without_launch"),
        24);
    for (int after = 0; after < 2; after++) {
        const json_t *flash = json_of("report", "kernels",
                                      corpus_path(after ? "nccl-2gpu-after" : "nccl-2gpu-before"),
                                      "--filter", "flash_fwd");
        ck_assert_int_eq(sum_of(flash, "count"), after ? 60 : 68);
        ck_assert_double_eq_tol((double)sum_of(flash, "total_ns") / (double)sum_of(flash, "count"),
                                4.0e6, 0.05e6);
    }
}

CORPUS_TEST(nested_api_rows_count_once)
{
    ck_assert_int_eq(sum_of(report_on("mpi-nested-api-2022", "cuda_kern_exec_sum", NULL), "Count"),
                     5);
}

static void check_report(const struct request *lender, const struct command *command)
{
    struct request request;
    struct result result = RESULT_EMPTY;
    struct error error;
    request_init(&request, command, lender->workspace);
    ck_assert_msg(request_run(&request, &result, &error), "%s", error.message);
    const char *note = result.notes.count ? result.notes.at[0] : "";
    ck_assert_msg(result.row_count || strstr(note, "capture has no") ||
                      text_starts_with(note, "no iterations: ") || strstr(note, "no call waits") ||
                      strstr(note, "has no gap"),
                  "%s of %s: %s", command->name, lender->paths.at[0], note);
    result_free(&result);
    request_free(&request);
}

CORPUS_TEST(each_report_has_rows_or_says_what_the_capture_lacks)
{
    for (const char *const *name = corpus_names; *name; name++) {
        struct request lender;
        struct error error;
        request_init(&lender, &info_command, NULL);
        lender.load.use_cache = false;
        vec_push(&lender.paths, memory_text(corpus_path(*name)));
        ck_assert(request_open(&lender, &error));
        for (const struct command *const *each = registry; *each; each++)
            if (text_starts_with((*each)->name, "report "))
                check_report(&lender, *each);
        request_free(&lender);
    }
}
