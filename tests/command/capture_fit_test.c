/* Commands and advice for tools that are years old. Their help is modelled on the real layout. */
#include "support/capturing.h"

#define HELP_OF_2020                                              \
    "\t-s, --sample=\n\t   One of 'cpu' or 'none'.\n\n"           \
    "\t--cpuctxsw=\n\t   One of 'process-tree' or 'none'.\n\n"    \
    "\t-t, --trace=\n\t   Some of 'cuda', 'nvtx' and 'osrt'.\n\n" \
    "\t--cudabacktrace=\n\t   One of 'true' or 'false'.\n\n"      \
    "\t--cuda-memory-usage=\n\t   One of 'true' or 'false'.\n\n"  \
    "\t-c, --capture-range=\n\t   Later versions have a\n"        \
    "\t   --capture-range-end option.\n"

#define HELP_OF_2023                                              \
    "\t-s, --sample=\n\t   One of 'process-tree' or 'none'.\n\n"  \
    "\t-t, --trace=\n\t   Some of 'cuda', 'nvtx' and 'osrt'.\n\n" \
    "\t--cuda-graph-trace=\n\n\t--gpu-metrics-device=\n\n\t--python-sampling=\n"

static void stand_in_for_old_nsys(const char *help)
{
    capturing_begin();
    write_text_file("profile.help", help);
    write_text_file("export.help", "\t-o, --output=\n\n\t-t, --type=\n");
}

TEST(an_nsys_of_2020_gets_its_own_options)
{
    stand_in_for_old_nsys(HELP_OF_2020);
    assert_contains(DRY_RUN("--backtraces", "--capture-range", "r", "--", "python", "train.py"),
                    " --trace=cuda,nvtx,osrt --sample=cpu --cudabacktrace=true "
                    "--capture-range=nvtx '--nvtx-capture=r@*' --kill=none --output ");
    assert_contains(complaint_of(2, "profile", "--metrics", "--", "./train"),
                    "too old to record GPU metrics");
    ck_assert(!exists("runs"));
    const json_t *checks = json_of("doctor", "slow.sqlite");
    assert_contains(text_at(row_where(checks, "check", "nsys"), "message"),
                    "too old to record Python samples, GIL ranges, GPU metrics");
    assert_lacks(text_at(row_where(checks, "check", "extras"), "message"), "--gil");
}

TEST(python_samples_are_no_default_where_nsys_cannot_export_them)
{
    stand_in_for_old_nsys(HELP_OF_2023);
    assert_contains(DRY_RUN("--metrics", "--", "python", "train.py"),
                    " --sample=process-tree --cuda-graph-trace=node --gpu-metrics-device=all ");
    assert_contains(DRY_RUN("--python", "--", "./train"), "--python-sampling=true");
    assert_contains(complaint_of(2, "profile", "--gil", "--", "./train"), "too old");
}

static void set_exporter(const char *path, const char *version)
{
    change_export(path,
                  "DROP TABLE IF EXISTS META_DATA_EXPORT; CREATE TABLE META_DATA_EXPORT AS SELECT "
                  "'EXPORT_PRODUCT_VERSION' AS name, '%s' AS value; DELETE FROM NVTX_EVENTS",
                  version);
}

TEST(advice_names_only_options_of_the_nsys_that_made_the_profile)
{
    write_training("run.sqlite", .steps = 3);
    set_exporter("run.sqlite", "2025.1.1.0");
    assert_lacks(text_of_notes(json_of("report", "metrics", "run.sqlite")), "--gpu-metrics");
    assert_contains(text_of_notes(json_of("info", "run.sqlite")), "emit_nvtx");
    set_exporter("run.sqlite", "2025.10.1.0");
    assert_contains(text_of_notes(json_of("report", "metrics", "run.sqlite")), "--gpu-metrics");
    assert_contains(text_of_notes(json_of("info", "run.sqlite")), "--pytorch");
}

TEST(the_command_for_a_kernel_fits_the_users_ncu)
{
    run_well("demo", "--steps", "3", "-o", "d.sqlite");
    write_text_file("ncu",
                    "#!/bin/sh\necho asked >>asked\n"
                    "printf '  --metrics arg\\n  -k [ --kernel-regex ] arg  A pattern\\n'\n");
    ck_assert_int_eq(chmod("ncu", 0755), 0);
    setenv("NSYSCOPE_NCU", "./ncu", 1);
    const json_t *row = row_where(json_of("ncu", "link", "d.sqlite"), "name", "layer_norm_kernel");
    assert_contains(text_at(row, "command"), "ncu --target-processes all --set full --nvtx "
                                             "--kernel-regex '^layer_norm_kernel$' --launch-skip ");
    ck_assert_str_eq(text_of_file("asked"), "asked\n");
    assert_contains(output_of("ncu", "bench", "--dry-run", "--", "app"), "--target-processes all");
}
