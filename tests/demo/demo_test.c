/* The simulated run, and what takes a large export to show. */
#include "demo/demo.h"

#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "input/formats.h"
#include "input/load.h"
#include "support/inspect.h"

static void write_demo(const char *path, int64_t steps)
{
    struct error error;
    ck_assert_msg(demo_write(path, (struct demo){.steps = steps}, NULL, &error), "%s",
                  error.message);
}

static struct identity identity_of(const char *path)
{
    struct identity identity = {0};
    struct error error;
    ck_assert(identity_read(&identity, path, &error));
    return identity;
}

TEST(demo_is_a_sound_and_labelled_export_of_two_gpus)
{
    struct trace trace;
    write_demo("demo.sqlite", 3);
    load_or_fail(&trace, "demo.sqlite", 2);
    const struct profile *profile = trace.profiles.at[0];
    require(input_is_demo("demo.sqlite") && profile->facts.is_demo);
    assert_adds("2 × Simulated GPU", trace_add_hardware, &trace);
    assert_adds("", inspect_add_notes, &trace);
    for (struct event work = {profile, 0}; event_is_gpu_work(work); work.id++)
        require(event_span(event_link(work)).end_ns <= event_span(work).start_ns);
    vec_each (stream, &profile->streams)
        require_equal(stream->tracks.count, 1);
    int64_t kernels =
        query_integer("demo.sqlite", "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL");
    require_equal(work_of_range(profile, "step 1").kernels, kernels / 3 / 2);
    trace_free(&trace);
}

TEST(other_exports_are_no_demo)
{
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    fixture_close(&fixture);
    require(!input_is_demo("run.sqlite") && !input_is_demo("missing.sqlite"));
}

TEST(demo_is_the_same_each_time)
{
    write_demo("a.sqlite", 2);
    write_demo("b.sqlite", 2);
    struct identity a = identity_of("a.sqlite");
    struct identity b = identity_of("b.sqlite");
    ck_assert_str_eq(a.content, b.content);
}

TEST(demo_has_one_step_that_waits_for_its_data)
{
    write_demo("demo.sqlite", DEMO_STEPS);
    require_equal(query_integer("demo.sqlite",
                                "SELECT substr(step.text, 6) FROM NVTX_EVENTS step, (SELECT * FROM"
                                " NVTX_EVENTS WHERE text = 'next batch' ORDER BY start - end"
                                " LIMIT 1) AS wait WHERE step.text LIKE 'step %' AND"
                                " step.globalTid = wait.globalTid AND"
                                " wait.start BETWEEN step.start AND step.end"),
                  DEMO_STALLED_STEP);
}

TEST(cancelled_demo_leaves_no_file)
{
    struct progress progress = {.cancelled = true};
    struct error error;
    ck_assert(!demo_write("demo.sqlite", (struct demo){.steps = 2}, &progress, &error));
    require_equal(error.kind, ERROR_CANCELLED);
    char *folder = realpath(".", NULL);
    ck_assert_int_eq(rmdir(folder), 0);
    free(folder);
}

TEST(cancelled_load_fails_as_cancelled)
{
    struct progress progress = {.cancelled = true};
    struct load_options options = {.threads = 2, .progress = &progress};
    struct error error;
    write_demo("demo.sqlite", 2);
    ck_assert_ptr_null(input_load("demo.sqlite", NULL, &options, &error));
    require_equal(error.kind, ERROR_CANCELLED);
}

TEST(loading_leaves_the_export_and_its_folder_as_they_were)
{
    struct trace trace;
    struct error error;
    vec_text names = {0};
    write_demo("demo.sqlite", 2);
    struct identity before = identity_of("demo.sqlite");
    load_or_fail(&trace, "demo.sqlite", 2);
    require_equal(identity_of("demo.sqlite").changed_ns, before.changed_ns);
    ck_assert(file_list(".", &names, &error));
    require_equal(names.count, 1);
    vec_text_free(&names);
    trace_free(&trace);
}

TEST(one_thread_and_four_load_the_same_profile)
{
    struct trace traces[2];
    write_demo("demo.sqlite", 250);
    /* A table is split from 40,000 rows on. The long rows land in different parts. */
    require(query_integer("demo.sqlite", "SELECT count(*) FROM CUPTI_ACTIVITY_KIND_KERNEL") >
            60000);
    struct fixture fixture = {.path = "demo.sqlite"};
    sqlite3_open(fixture.path, &fixture.database);
    fixture_sql(&fixture, "BEGIN; UPDATE CUPTI_ACTIVITY_KIND_KERNEL"
                          " SET end = end + 3000000000 + rowid WHERE rowid %% 9000 = 0");
    fixture_close(&fixture);
    load_or_fail(&traces[0], "demo.sqlite", 1);
    load_or_fail(&traces[1], "demo.sqlite", 4);

    const struct profile *one = traces[0].profiles.at[0];
    const struct profile *four = traces[1].profiles.at[0];
    require_equal(inspect_count(four), inspect_count(one));
    for (uint32_t id = 0; id < inspect_count(one); id++) {
        struct event a = {one, id};
        struct event b = {four, id};
        assert_span(event_span(b), event_span(a).start_ns, event_span(a).end_ns);
        require(!strcmp(event_name(b), event_name(a)));
        require_equal(event_link(b).id, event_link(a).id);
        require_equal(range_tree_node_for(b), range_tree_node_for(a));
    }
    trace_free(&traces[0]);
    trace_free(&traces[1]);
}
