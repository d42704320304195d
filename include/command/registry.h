/* The commands that every front end has. A new one is a file in src/command and a line here. */
#pragma once

#include "request/request.h"

/* clang-format off */
#define COMMANDS(X) \
    X(info) \
    X(tree) \
    X(search) \
    X(lanes) \
    X(branches) \
    X(event) \
    X(page_overview) \
    X(page_flame) \
    X(page_path) \
    X(page_ranks) \
    X(doctor) \
    X(diagnose) \
    X(findings) \
    X(whatif) \
    X(propose) \
    X(profile) \
    X(diff) \
    X(decide) \
    X(review) \
    X(baseline_save) \
    X(baseline_list) \
    X(baseline_remove) \
    X(report) \
    X(report_summary) \
    X(report_iterations) \
    X(report_step) \
    X(report_critical) \
    X(report_gaps) \
    X(report_overlap) \
    X(report_kernels) \
    X(report_operators) \
    X(report_nvtx) \
    X(report_nccl) \
    X(report_ranks) \
    X(report_copies) \
    X(report_syncs) \
    X(report_launches) \
    X(report_calls) \
    X(report_samples) \
    X(report_metrics) \
    X(report_memory) \
    X(report_mfu) \
    X(report_cuda_gpu_kern_sum) \
    X(report_cuda_api_sum) \
    X(report_cuda_gpu_mem_time_sum) \
    X(report_cuda_gpu_mem_size_sum) \
    X(report_nvtx_sum) \
    X(report_nvtx_gpu_proj_sum) \
    X(report_nvtx_kern_sum) \
    X(report_cuda_kern_exec_sum) \
    X(digest) \
    X(ncu_summary) \
    X(ncu_details) \
    X(ncu_diff) \
    X(ncu_rules) \
    X(ncu_roofline) \
    X(ncu_source) \
    X(ncu_metrics) \
    X(ncu_sections) \
    X(ncu_link) \
    X(ncu_attach) \
    X(ncu_stats) \
    X(ncu_bench) \
    X(export_perfetto) \
    X(export_csv) \
    X(export_json) \
    X(export_folded) \
    X(export_sqlite) \
    X(export_trace) \
    X(export_html) \
    X(schema) \
    X(sql) \
    X(bookmark_add) \
    X(bookmark_list) \
    X(bookmark_note) \
    X(bookmark_rename) \
    X(bookmark_remove) \
    X(bookmark_undo) \
    X(filters_save) \
    X(filters_list) \
    X(filters_remove) \
    X(filters_undo) \
    X(handoff) \
    X(list) \
    X(cache) \
    X(cache_list) \
    X(cache_clear)
/* clang-format on */

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
#undef DECLARE_COMMAND
