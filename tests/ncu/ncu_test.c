#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"
#include "base/process.h"
#include "ncu/writer.h"
#include "support/inspect.h"
#include "support/program.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"

static void finish(struct ncu_writer *writer, const char *path)
{
    struct error error;
    ck_assert(ncu_write_file(writer, path, &error));
}

static void write_kernel(struct ncu_writer *writer, const char *name, double ns, double compute,
                         double memory)
{
    ncu_write_number(writer, "gpu__time_duration.sum", ns);
    ncu_write_number(writer, "sm__throughput" ELAPSED, compute);
    ncu_write_number(writer, "gpu__compute_memory_throughput" ELAPSED, memory);
    ncu_write_launch(
        writer, (struct written_launch){name, NULL, {4, 2}, {128}, .ranges = {"step", "forward"}});
}

static void write_four(const char *path)
{
    struct ncu_writer writer = {0};
    ncu_write_advice(&writer, "Coalesce", "See @url:the guide:https://example.invalid/a@ for more.",
                     25);
    ncu_write_instances(&writer, "sass__inst_executed_per_opcode", WORDS("FFMA", "LDG"),
                        (const double[]){30, 10}, 2);
    ncu_write_text(&writer, "device__attribute_display_name", "G\033[31mPU");
    ncu_write_section(&writer, "Speed", "Duration", "gpu__time_duration.sum");
    write_kernel(&writer, "copy", 2000, 20, 90);
    write_kernel(&writer, "gemm", 8000, 85, 30);
    write_kernel(&writer, "tiny", 1000, 10, 59);
    write_kernel(&writer, "both", 4000, 70, 75);
    finish(&writer, path);
}

static struct buffer content_of(const char *path)
{
    struct buffer content = {0};
    char block[4096];
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    vec_reserve(&content, sizeof block);
    for (size_t count = sizeof block; count == sizeof block;) {
        count = fread(block, 1, sizeof block, file);
        buffer_add_bytes(&content, block, count);
    }
    fclose(file);
    return content;
}

static void write_bytes(const char *path, const char *bytes, size_t count)
{
    struct error error;
    ck_assert(file_write(path, bytes, count, &error));
}

TEST(the_summary_gives_each_launch_a_verdict)
{
    write_four("a.ncu-rep");
    json_t *result = json_of("ncu", "summary", "a.ncu-rep");
    ck_assert_str_eq(column_of(result, "bound"),
                     "memory-bound, compute-bound, latency-bound, balanced");
    ck_assert_int_eq(integer_at(row_at(result, 1), "duration_ns"), 8000);
    ck_assert_double_eq(real_at(row_at(result, 0), "estimated_speedup"), 0.25);
    ck_assert(is_unknown(row_at(result, 1), "estimated_speedup"));
    ck_assert(is_unknown(row_at(result, 0), "occupancy"));
    assert_contains(text_at(row_at(result, 0), "nvtx"), "forward");
    ck_assert_str_eq(column_of(json_of("ncu", "summary", "a.ncu-rep", "--launch", "1-2"), "kernel"),
                     "gemm, tiny");
    ck_assert_str_eq(
        column_of(json_of("ncu", "summary", "a.ncu-rep", "--filter", "GEMM"), "kernel"), "gemm");
    assert_contains(complaint_of(2, "ncu", "summary", "a.ncu-rep", "--launch", "4"), "4");
    ck_assert_str_eq(
        column_of(json_of("ncu", "summary", "a.ncu-rep", "--regex", "--filter", "^(gemm|tiny)$"),
                  "kernel"),
        "gemm, tiny");
}

TEST(metrics_have_units_instances_and_sections)
{
    write_four("a.ncu-rep");
    json_t *row = row_where(json_of("ncu", "metrics", "a.ncu-rep", "--launch", "0"), "Metric",
                            "gpu__time_duration.sum");
    ck_assert_str_eq(text_at(row, "Unit"), "ns");
    ck_assert_int_eq(integer_at(row, "Value"), 2000);
    assert_contains(output_of("ncu", "metrics", "a.ncu-rep", "--metric", "opcode", "--instances",
                              "--format", "csv"),
                    ",10,LDG");
    assert_contains(output_of("ncu", "sections", "a.ncu-rep", "--format", "csv"),
                    "Speed,Duration,gpu__time_duration.sum,ns,2000");
    ck_assert_str_eq(ncu_unit("dram__bytes.sum.per_second").text, "byte/s");
    ck_assert_str_eq(ncu_unit("gpc__cycles_elapsed.avg.per_second").text, "hz");
    ck_assert_str_eq(ncu_unit("A.B.sm__inst_executed_realtime.avg.per_cycle_active").text,
                     "inst/cycle");
}

TEST(details_name_the_flag_for_what_is_missing_and_keep_text_as_text)
{
    write_four("a.ncu-rep");
    const char *page = output_of("ncu", "details", "a.ncu-rep", "--launch", "0");
    assert_contains(page, "--section Occupancy");
    assert_contains(page, "See the guide for more.");
    assert_contains(line_with(page, "FFMA"), "30");
    assert_lacks(page, "\033");
    assert_contains(output_of("ncu", "roofline", "a.ncu-rep", "--launch", "0"), "--section");
}

TEST(a_baseline_may_be_in_another_report)
{
    write_four("a.ncu-rep");
    write_four("b.ncu-rep");
    json_t *row =
        row_where(json_of("ncu", "diff", "a.ncu-rep", "--launch", "0", "--baseline", "b.ncu-rep:1"),
                  "label", "duration");
    ck_assert_double_eq(real_at(row, "baseline"), 8000);
    ck_assert_double_eq(real_at(row, "change"), -0.75);
    ck_assert_uint_eq(rows_in(json_of("ncu", "summary", ".")), 8);
}

TEST(the_roofline_counts_a_fused_operation_twice)
{
    static const struct {
        const char *name;
        double value;
    } metrics[] = {{"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed", 10},
                   {"smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed", 3},
                   {"smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed", 2},
                   {"sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained", 100},
                   {"smsp__cycles_elapsed.avg.per_second", 1e9},
                   {"sm__cycles_elapsed.avg.per_second", 1e9},
                   {"dram__bytes.sum.per_second", 5e9},
                   {"dram__bytes.sum.peak_sustained", 10},
                   {"dram__cycles_elapsed.avg.per_second", 2e9}};
    struct ncu_writer writer = {0};
    for (size_t i = 0; i < LENGTH(metrics); i++)
        ncu_write_number(&writer, metrics[i].name, metrics[i].value);
    write_kernel(&writer, "k", 1000, 1, 1);
    finish(&writer, "a.ncu-rep");
    json_t *row = row_where(json_of("ncu", "roofline", "a.ncu-rep"), "precision", "FP32");
    ck_assert_double_eq(real_at(row, "flops"), 25e9);
    ck_assert_double_eq(real_at(row, "peak_flops"), 200e9);
    ck_assert_double_eq(real_at(row, "intensity"), 5);
    ck_assert_double_eq(real_at(row, "ridge"), 10);
    assert_contains(output_of("ncu", "roofline", "a.ncu-rep"), "◆ FP32");
}

static void write_sampled(const char *path, struct bytes cubin)
{
    struct ncu_writer writer = {0};
    ncu_write_source(&writer, cubin, "k", "/src/k.cu", "first\r\nhot line\r\ncold line\r\n");
    ncu_write_instances(&writer, "smsp__pcsamp_sample_buffer", NULL, (const double[]){1, 2, 7}, 3);
    ncu_write_instances(&writer, "smsp__pcsamp_warps_issue_stalled_barrier", NULL,
                        (const double[]){1, 2, 7}, 3);
    ncu_write_instances(&writer, "inst_executed", NULL, (const double[]){100, 20, 3}, 3);
    write_kernel(&writer, "k", 1000, 1, 1);
    finish(&writer, path);
}

/* The host's assembler stands in for NVIDIA's: a cubin is ELF with DWARF too. */
TEST(samples_are_mapped_to_lines_by_dwarf)
{
    struct buffer said = {0};
    struct error error;
    int status = 1;
    write_text_file("k.s", ".file 1 \"/src/k.cu\"\n.section .text.k,\"ax\"\n.globl k\n"
                           ".type k,%function\nk:\n.loc 1 3\nnop\n.balign 32\n.loc 1 2\nnop\n"
                           ".balign 16\n.size k,.-k\n");
    setenv("PATH", "/usr/bin:/bin", 1);
    ck_assert(process_run_with(
        WORDS(getenv("AS") ? getenv("AS") : "/usr/bin/as", "--gdwarf-2", "k.s", "-o", "k.o"),
        &(struct process_options){0}, NULL, &said, &status, &error));
    ck_assert_msg(status == 0, "%s", buffer_text(&said));
    struct buffer cubin = content_of("k.o");
    write_sampled("a.ncu-rep", (struct bytes){(const uint8_t *)cubin.at, cubin.count});
    json_t *result = json_of("ncu", "source", "a.ncu-rep");
    ck_assert_str_eq(column_of(result, "text"), "hot line, cold line");
    ck_assert_int_eq(integer_at(row_at(result, 0), "line"), 2);
    ck_assert_int_eq(integer_at(row_at(result, 1), "samples"), 3);
    ck_assert_int_eq(integer_at(row_at(result, 1), "executed"), 120);
    ck_assert_str_eq(text_at(row_at(result, 0), "top_stall"), "barrier");
    buffer_free(&cubin);
    buffer_free(&said);
}

TEST(without_lines_the_source_is_listed_by_address)
{
    write_sampled("a.ncu-rep", (struct bytes){(const uint8_t *)"not ELF", 7});
    json_t *result = json_of("ncu", "source", "a.ncu-rep");
    ck_assert_str_eq(column_of(result, "offset"), "32, 16, 0");
    assert_contains(text_of_notes(result), "-lineinfo");
}

TEST(a_compressed_report_reads_like_a_plain_one)
{
    write_four("a.ncu-rep");
    struct buffer plain = content_of("a.ncu-rep");
    char packed[8192];
    size_t size = ZSTD_compress(packed, sizeof packed, plain.at, plain.count, 3);
    ck_assert(!ZSTD_isError(size));
    write_bytes("a.ncu-repz", packed, size);
    ck_assert_str_eq(output_of("ncu", "metrics", "a.ncu-repz"),
                     output_of("ncu", "metrics", "a.ncu-rep"));
    buffer_free(&plain);
}

TEST(a_truncated_report_gives_its_whole_launches)
{
    write_four("a.ncu-rep");
    struct buffer whole = content_of("a.ncu-rep");
    write_bytes("cut.ncu-rep", whole.at, whole.count - 20);
    struct program_outcome run = run_well("ncu", "summary", "cut.ncu-rep", "--format", "json");
    ck_assert_str_eq(column_of(program_json(run), "kernel"), "copy, gemm, tiny");
    assert_contains(run.err, "truncated");
    write_bytes("bad.ncu-rep", "NVR\0\4\0\0\0\377\377\377\377", 12);
    assert_contains(complaint_of(3, "ncu", "summary", "bad.ncu-rep"), "bad.ncu-rep");
    buffer_free(&whole);
}

TEST(a_damaged_report_is_read_or_refused)
{
    struct random random = random_seeded(8);
    int refused = 0;
    write_four("a.ncu-rep");
    for (int turn = 0; turn < 300; turn++) {
        struct buffer content = content_of("a.ncu-rep");
        struct error error = {0};
        content.at[random_between(&random, 0, (int64_t)content.count - 1)] =
            (char)random_between(&random, -128, 127);
        FILE *file = fopen("b.ncu-rep", "wb");
        fwrite(content.at, 1, content.count, file);
        fclose(file);
        struct ncu_report *report = ncu_open("b.ncu-rep", &error);
        require(report || *error.message);
        refused += !report;
        for (size_t i = 0; report && i < report->launches.count; i++)
            ncu_decode(&report->launches.at[i]);
        if (report)
            ncu_close(report);
        buffer_free(&content);
    }
    ck_assert(refused > 0 && refused < 300);
}

TEST(a_timelines_kernels_are_linked_with_reports)
{
    struct ncu_writer writer = {0};
    run_well("demo", "--steps", "3", "-o", "d.sqlite");
    run_well("demo", "--ncu", "-o", "d.ncu-rep");
    json_t *row = row_where(json_of("ncu", "link", "d.sqlite"), "name", "layer_norm_kernel");
    ck_assert(is_unknown(row, "match"));
    assert_contains(text_at(row, "command"), "--kernel-name layer_norm_kernel --launch-skip ");

    write_kernel(&writer, "layer_norm_kernel", 1000, 90, 10);
    finish(&writer, "other.ncu-rep");
    row =
        row_where(json_of("ncu", "link", "d.sqlite", "other.ncu-rep"), "name", "layer_norm_kernel");
    ck_assert_str_eq(text_at(row, "match"), "loose");

    run_well("ncu", "attach", "d.sqlite", "d.ncu-rep");
    row = row_where(json_of("ncu", "link", "d.sqlite"), "name", "layer_norm_kernel");
    ck_assert_str_eq(text_at(row, "match"), "exact");
    ck_assert_str_eq(text_at(row, "bound"), "memory-bound");
    unlink("d.ncu-rep");
    assert_contains(run_well("ncu", "link", "d.sqlite").err, "d.ncu-rep");
    assert_contains(complaint_of(3, "ncu", "summary", "d.sqlite"), "d.ncu-rep");
    assert_contains(complaint_of(3, "ncu", "attach", "d.sqlite", "typo.ncu-rep"), "typo.ncu-rep");
    assert_lacks(complaint_of(3, "ncu", "link", "d.sqlite", "typo.ncu-rep"), "rank");
}

TEST(a_diff_shows_what_mattered_only_in_the_baseline)
{
    static const char *const opcodes[] = {"FFMA", "DFMA"};
    for (size_t after = 0; after < 2; after++) {
        struct ncu_writer writer = {0};
        ncu_write_number(&writer, "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active",
                         after ? 0 : 86);
        ncu_write_instances(&writer, "sass__inst_executed_per_opcode", opcodes,
                            (const double[]){5, 900}, 2 - after);
        write_kernel(&writer, "k", 1000, 1, 1);
        finish(&writer, after ? "after.ncu-rep" : "before.ncu-rep");
    }
    json_t *diff = json_of("ncu", "diff", "before.ncu-rep", "after.ncu-rep");
    ck_assert_double_eq(real_at(row_where(diff, "label", "fp64, cycles"), "baseline"), 86);
    ck_assert_double_eq(real_at(row_where(diff, "label", "DFMA"), "change"), -1);
    assert_lacks(output_of("ncu", "details", "after.ncu-rep"), "fp64");
}

TEST(instructions_get_their_text_from_nvdisasm)
{
    write_sampled("a.ncu-rep", (struct bytes){(const uint8_t *)"code", 4});
    write_text_file("nvdisasm", "#!/bin/sh\necho '.text.other:\n /*0020*/ EXIT ;\n.text.k:\n "
                                "/*0020*/  BAR.SYNC 0x0 ; /* 0x1 */'\n");
    ck_assert_int_eq(chmod("nvdisasm", 0755), 0);
    setenv("PATH", kept(file_full_path(".")), 1);
    const char *page = output_of("ncu", "source", "a.ncu-rep");
    assert_contains(line_with(page, "BAR.SYNC 0x0"), "70%");
    assert_lacks(page, "EXIT");
}

TEST(recommendations_are_rows_and_the_best_comes_first_in_the_details)
{
    struct ncu_writer writer = {0};
    ncu_write_advice(&writer, "Small thing", "Hardly worth it.", 2);
    ncu_write_advice(&writer, "Bank conflicts", "Pad the tile.", 87);
    write_kernel(&writer, "k", 1000, 10, 90);
    finish(&writer, "a.ncu-rep");
    json_t *rules = json_of("ncu", "rules", "a.ncu-rep");
    ck_assert_double_eq(
        real_at(row_where(rules, "headline", "Bank conflicts"), "estimated_speedup"), 0.87);
    assert_contains(line_with(output_of("ncu", "details", "a.ncu-rep"), "could save"),
                    "Bank conflicts");
}
