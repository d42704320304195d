#include "base/file.h"
#include "base/machine.h"
#include "cli/sample.h"
#include "nsys/demo.h"
#include "nsys/load.h"
#include "support/inspect.h"
#include "support/program.h"

static void assert_same_rows(const char *path, const char *first, const char *second,
                             const char *third)
{
    json_t *whole = json_of("search", "", path, "--kind", "kernel,memcpy,memset", "--no-cache",
                            first, second, third);
    json_t *part = json_of("search", "", path, "--kind", "kernel,memcpy,memset", "--partial", first,
                           second, third);
    ck_assert_uint_gt(rows_in(whole), 0);
    ck_assert_uint_eq(rows_in(part), rows_in(whole));
    for (size_t i = 0; i < rows_in(whole); i++)
        ck_assert_msg(json_equal(row_at(whole, i), row_at(part, i)), "row %zu, %s", i,
                      text_at(row_at(whole, i), "name"));
}

TEST(a_part_has_its_work_with_the_same_launches_and_ranges_as_the_whole)
{
    run_well("demo", "-o", "demo.sqlite");
    assert_same_rows("demo.sqlite", "--trim", "1.75s", "1.76s");
    assert_same_rows("demo.sqlite", "--gpu", "1", "--regex");
    ck_assert(!file_is_folder(".cache"));
}

CORPUS_TEST(a_part_of_a_real_profile_agrees_with_the_whole)
{
    assert_same_rows(corpus_path("mnist-baseline"), "--trim", "3.606s", "3.609s");
    assert_same_rows(corpus_path("nccl-2gpu-before"), "--gpu", "1", "--regex");
}

TEST(a_part_loads_nothing_that_it_does_not_need)
{
    struct error error;
    sample_write(SAMPLE);
    struct load_options options = {
        .threads = 1, .partial = true, .window = {SAMPLE_NS(160), SAMPLE_NS(165)}};
    struct profile *profile = nsys_load(SAMPLE, &options, &error);
    /* wgrad, its launch, "backward" and the step. */
    require_equal(profile->facts.role_end[ROLE_WORK], 1);
    require_equal(inspect_count(profile), 4);
    require_equal(profile->facts.rows[EVENT_KERNEL], 4 * SAMPLE_STEPS);
    profile_free(profile);
}

TEST(a_part_that_is_not_there_gets_what_the_whole_file_has)
{
    sample_write(SAMPLE);
    assert_contains(complaint_of(2, "info", SAMPLE, "--partial", "--trim", "5", "6"),
                    "1s to 1.29s");
    assert_contains(complaint_of(2, "info", SAMPLE, "--partial", "--gpu", "4"), "GPU 0, 1");
    assert_contains(complaint_of(2, "info", SAMPLE, "--partial"), "--trim or --gpu");
}

TEST(a_profile_that_would_not_fit_is_refused_and_a_part_of_it_opens)
{
    struct error error;
    ck_assert(demo_write("demo.sqlite", (struct demo){.steps = 100}, NULL, &error));
    struct load_options options = {.threads = 2, .memory_bytes = 200000};
    ck_assert_ptr_null(nsys_load("demo.sqlite", &options, &error));
    assert_contains(error.message, "estimated");
    assert_contains(error.hint, "--partial");

    options.partial = true;
    options.window = SPAN_ALL;
    ck_assert_ptr_null(nsys_load("demo.sqlite", &options, &error));
    assert_contains(error.hint, "narrower");

    options.window = (struct span){SECOND_NS, SECOND_NS + 200 * MILLISECOND_NS};
    struct profile *profile = nsys_load("demo.sqlite", &options, &error);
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
    struct profile *profile =
        nsys_load(SAMPLE, &(struct load_options){.threads = 2, .memory_bytes = 200000}, &error);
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
