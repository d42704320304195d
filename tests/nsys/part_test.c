#include "base/file.h"
#include "base/machine.h"
#include "base/text.h"
#include "command/registry.h"
#include "demo/demo.h"
#include "input/load.h"
#include "support/inspect.h"
#include "support/program.h"
#include "support/sample.h"
#include "support/training.h"

static json_t *figures_of(const char *const words[])
{
    json_t *figures = program_json(program_expect(0, words));
    json_object_del(figures, "notes");
    json_object_del(figures, "warnings");
    return figures;
}

/* `command` and `scope` are words with spaces between them. */
static void assert_same_figures(const char *command, const char *scope)
{
    const char *words[32] = {0};
    size_t count = 0;
    char *line = kept(memory_format("%s %s --format json", command, scope));
    while (line)
        words[count++] = strsep(&line, " ");
    json_t *whole = figures_of(words);
    words[count] = "--partial";
    json_t *part = figures_of(words);
    for (size_t i = 0; i < rows_in(whole) && i < rows_in(part); i++)
        ck_assert_msg(json_equal(row_at(whole, i), row_at(part, i)), "%s %s, row %zu: %.900s",
                      command, scope, i, kept(json_dumps(row_at(part, i), 0)));
    ck_assert_msg(json_equal(whole, part), "%s %s", command, scope);
}

static void assert_all_reports_agree(const char *scope)
{
    for (const struct command *const *each = registry; *each; each++)
        if ((*each)->part == PART_SUFFICES && text_starts_with((*each)->name, "report "))
            assert_same_figures((*each)->name, scope);
    assert_same_figures("tree", scope);
    assert_same_figures("search e", scope);
}

TEST(every_report_gives_the_figures_of_the_whole_from_any_window)
{
    unsigned seed = 16;
    run_well("demo", "--steps", "12", "-o", "demo.sqlite");
    for (int i = 0; i < 2; i++) {
        int start_us = 300000 + rand_r(&seed) % 600000;
        assert_all_reports_agree(
            kept(memory_format("demo.sqlite --trim %dus %dus", start_us,
                               start_us + 1 + rand_r(&seed) % (i ? 90000 : 3000))));
    }
    assert_same_figures("search e", "demo.sqlite --gpu 1");
    assert_same_figures("report overlap", "demo.sqlite --gpu 1");
}

TEST(a_gap_that_crosses_the_window_is_in_the_part_with_its_cause)
{
    write_training("run.sqlite", .fault = FAULT_LOADER, .fault_us = 20000);
    const json_t *gap = row_at(json_of("report", "gaps", "run.sqlite"), 0);
    int64_t start_ns = integer_at(gap, "start_ns") + MS(1);
    const json_t *inside =
        json_of("report", "gaps", "run.sqlite", "--partial", "--trim",
                duration_text_exact(start_ns).text, duration_text_exact(start_ns + MS(5)).text);
    ck_assert_uint_eq(rows_in(inside), 1);
    ck_assert_int_eq(integer_at(row_at(inside, 0), "duration_ns"), MS(5));
    ck_assert_str_eq(text_at(row_at(inside, 0), "nvtx"), text_at(gap, "nvtx"));
    ck_assert_str_eq(text_at(row_at(inside, 0), "next"), text_at(gap, "next"));
}

#define JOB "j/rank0.sqlite j/rank1.sqlite j/rank2.sqlite j/rank3.sqlite"

TEST(the_part_of_a_job_has_its_clocks_its_ranks_and_its_straggler)
{
    run_well("demo", "--ranks", "4", "--steps", "12", "--straggler", "2", "-o", "j");
    assert_same_figures("report overlap", JOB " --trim 0.6 0.7");
    assert_same_figures("report nccl", JOB " --trim 0.6 0.7 --rank 3");
    assert_same_figures("report ranks", JOB " --trim 0.4 0.9");
    assert_same_figures("report ranks", JOB " --gpu 0");
}

TEST(a_command_that_a_part_would_mislead_loads_the_whole_or_is_refused)
{
    run_well("demo", "--steps", "12", "-o", "demo.sqlite");
    assert_same_figures("report iterations", "demo.sqlite --trim 0.5 0.9");
    assert_same_figures("report kernels", "demo.sqlite --gpu 0 --iteration 5");
    assert_contains(run_well("info", "demo.sqlite", "--partial", "--gpu", "0").err,
                    "whole profile was loaded");
    assert_contains(complaint_of(2, "report", "overlap", "--by", "iteration", "demo.sqlite",
                                 "--partial", "--gpu", "0"),
                    "without --partial");
    assert_contains(
        output_of("render", "demo.sqlite", "--partial", "--trim", "0.5", "0.9", "--keys", "!"),
        "needs more of the profile");
}

TEST(a_part_writes_no_index)
{
    sample_write(SAMPLE);
    run_well("report", "kernels", SAMPLE, "--partial", "--gpu", "0");
    ck_assert(!file_is_folder(".cache"));
}

CORPUS_TEST(a_part_of_a_real_profile_agrees_with_the_whole)
{
    static const char *const scopes[][2] = {{"mnist-baseline", "--trim 11.5 11.6"},
                                            {"cupy-steps", "--trim 1319ms 1321ms"},
                                            {"nvtx-edge-cases", "--trim 113ms 115ms"},
                                            {"h100-2gpu-copy-bound", "--trim 155.722 155.723"},
                                            {"nccl-2gpu-before", "--gpu 1"}};
    for (size_t i = 0; i < LENGTH(scopes); i++) {
        const char *scope = kept(memory_format("%s %s", corpus_path(scopes[i][0]), scopes[i][1]));
        assert_same_figures("report gaps", scope);
        assert_same_figures("report syncs", scope);
        assert_same_figures("tree", scope);
    }
}

TEST(a_narrow_part_is_a_small_share_of_the_events)
{
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = 100}, NULL, &error));
    struct load_options options = {.threads = 2};
    struct profile *whole = input_load("demo.sqlite", NULL, &options, &error);
    options.partial = true;
    options.window = (struct span){MS(3000), MS(3010)};
    struct profile *part = input_load("demo.sqlite", NULL, &options, &error);
    ck_assert_int_lt(inspect_count(part), inspect_count(whole) / 20);
    require_equal(part->facts.rows[EVENT_KERNEL], whole->facts.rows[EVENT_KERNEL]);
    profile_free(part);
    profile_free(whole);
}

TEST(a_part_that_is_not_there_gets_what_the_whole_file_has)
{
    sample_write(SAMPLE);
    assert_contains(complaint_of(2, "tree", SAMPLE, "--partial", "--trim", "5", "6"),
                    "1s to 1.29s");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--partial", "--gpu", "4"), "GPU 0, 1");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--partial"), "--trim or --gpu");
}

TEST(a_profile_that_would_not_fit_is_refused_and_a_part_of_it_opens)
{
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = 100}, NULL, &error));
    struct load_options options = {.threads = 2, .memory_bytes = 200000};
    ck_assert_ptr_null(input_load("demo.sqlite", NULL, &options, &error));
    assert_contains(error.message, "estimated");
    assert_contains(error.hint, "--partial");

    options.partial = true;
    options.window = SPAN_ALL;
    ck_assert_ptr_null(input_load("demo.sqlite", NULL, &options, &error));
    assert_contains(error.hint, "narrower");

    options.window = (struct span){SECOND_NS, SECOND_NS + 200 * MILLISECOND_NS};
    struct profile *profile = input_load("demo.sqlite", NULL, &options, &error);
    ck_assert_ptr_nonnull(profile);
    profile_free(profile);
}

TEST(sparse_rowids_are_not_taken_for_rows)
{
    struct fixture fixture;
    struct error error;
    sample_open(&fixture, SAMPLE);
    fixture_sql(&fixture, "UPDATE NVTX_EVENTS SET rowid = rowid * 1000000000");
    fixture_close(&fixture);
    struct profile *profile = input_load(
        SAMPLE, NULL, &(struct load_options){.threads = 2, .memory_bytes = 200000}, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    require_equal(profile->facts.rows[EVENT_RANGE], 3 * SAMPLE_STEPS);
    profile_free(profile);
}

TEST(a_cgroup_leaves_its_limit_less_what_cannot_be_reclaimed)
{
    struct error error;
    ck_assert(file_make_folder("root/job/step", 0777, &error));
    write_text_file("root/job/step/memory.max", "max\n");
    require_equal(cgroup_memory("0::/job/step\n", "root"), INT64_MAX);
    write_text_file("root/job/memory.max", "9000\n");
    write_text_file("root/job/memory.stat", "anon 1000\nfile 7000\n");
    require_equal(cgroup_memory("0::/job/step\n", "root"), 8000);
}

TEST(a_bookmark_made_in_a_part_has_no_iteration_number)
{
    run_well("demo", "-o", "demo.sqlite");
    run_well("render", "demo.sqlite", "--partial", "--trim", "1.2", "1.9", "--keys", "O B Enter");
    json_t *bookmark = row_where(json_of("bookmark", "list", "demo.sqlite"), "name", "step 12");
    ck_assert(json_is_null(json_object_get(bookmark, "iteration")));
}
