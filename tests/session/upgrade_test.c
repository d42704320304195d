/* What release 0.1.0 stored. It counted steps from 0, and ended a step with its range. */
#include <inttypes.h>

#include "base/identity.h"
#include "session/folder.h"
#include "support/sim.h"

#define RUN "run.sqlite"

enum { FIRST_STEP = 10, STEPS = 16 };

static struct span ranges[STEPS];

/* The steps 10 to 25. After each range comes a kernel of its own, and then a pause. */
static void write_run(void)
{
    struct sim sim;
    sim_open(&sim, RUN);
    for (int i = 0; i < STEPS; i++) {
        ranges[i].start_ns = sim.now_ns;
        sim_push(&sim, "step %d", FIRST_STEP + i);
        sim_kernel(&sim, "gemm", MS(5));
        sim_sync(&sim);
        ranges[i].end_ns = sim.now_ns + US(1);
        sim_pop(&sim);
        sim_stage(&sim, "log", "norm", US(10));
        sim.now_ns += MS(2);
    }
    sim_close(&sim);
}

/* `keys` is the JSON between the braces, without the keys that every file of a session has. */
static void store(const char *name, const char *keys)
{
    struct identity identity;
    struct error error;
    ck_assert(identity_read(&identity, RUN, &error));
    write_text_file(
        kept(memory_format(SESSION "/%s", name)),
        kept(memory_format("{\"version\": 1, \"profile_id\": \"%s\", \"author\": \"ada\", "
                           "\"created\": \"2026-12-25T09:51:21Z\", %s}",
                           identity.content, keys)));
}

static void write_session(const char *marker)
{
    struct identity identity;
    struct error error;
    write_run();
    ck_assert(identity_read(&identity, RUN, &error));
    make_folder(SESSION);
    make_folder(SESSION "/bookmarks");
    make_folder(SESSION "/rounds");
    write_text_file(
        MANIFEST, kept(memory_format("{\"version\": 1, \"profiles\": [{\"content_id\": \"%s\", "
                                     "\"bytes\": %" PRId64 ", \"relative_path\": \"../" RUN "\"}], "
                                     "\"marker\": %s, \"marker_is_regex\": false}",
                                     identity.content, (int64_t)identity.size, marker)));
}

static void store_bookmark(struct span span, int first, int last)
{
    store("bookmarks/old.json",
          kept(memory_format("\"name\": \"old\", \"kind\": \"iteration\", \"start_ns\": %" PRId64
                             ", \"end_ns\": %" PRId64 ", \"iteration\": %d, "
                             "\"last_iteration\": %d, \"view\": {}",
                             span.start_ns, span.end_ns, first, last)));
}

#define bookmarked(...) json_of(__VA_ARGS__, RUN, "--bookmark", "old")

TEST(an_old_bookmark_opens_the_steps_at_its_times_and_not_those_of_its_numbers)
{
    write_session("null");
    store_bookmark(span_union(ranges[12], ranges[13]), 12, 13);
    const json_t *row = row_at(json_of("bookmark", "list", RUN), 0);
    ck_assert_int_eq(integer_at(row, "start_ns"), ranges[12].start_ns);
    ck_assert_int_eq(integer_at(row, "end_ns"), ranges[13].end_ns);
    ck_assert_str_eq(column_of(bookmarked("report", "iterations"), "name"), "step 22, step 23");
    ck_assert_uint_eq(rows_in(bookmarked("search", "norm")), 2);
    assert_contains(line_with(output_of("render", RUN, "--bookmark", "old"), RUN), "step 22");
}

TEST(an_old_bookmark_of_what_is_no_longer_a_step_keeps_its_times)
{
    write_session("null");
    struct span between = {ranges[3].end_ns, ranges[4].start_ns - MS(1)};
    store_bookmark(between, 40, 40);
    const json_t *found = bookmarked("search", "", "--kind", "kernel");
    ck_assert_str_eq(column_of(found, "name"), "norm");
    ck_assert_int_gt(integer_at(row_at(found, 0), "start_ns"), between.start_ns);
    ck_assert_int_lt(integer_at(row_at(found, 0), "start_ns"), between.end_ns);
}

TEST(an_old_marker_still_holds_until_it_is_dropped)
{
    write_session("\"log\"");
    ck_assert_str_eq(text_at(row_at(json_of("report", "iterations", RUN), 0), "name"), "log");
    run_well("baseline", "save", "main", RUN);
    assert_contains(text_at(json_of("diff", "baseline:main", RUN), "step_rule"), "'log'");
    run_well("tree", RUN, "--marker", "", "--keep-marker");
    ck_assert_str_eq(text_at(row_at(json_of("report", "iterations", RUN), 0), "name"), "step 10");
}

static const char old_finding[] =
    "{\"id\": \"starved-gpu0\", \"rule\": \"starved\", \"title\": \"GPU 0 waits\", "
    "\"cost_ns\": 2000000, \"span_ns\": 7000000, \"gain_ns\": 2000000, \"step_gain_ns\": 2000000, "
    "\"step_ns\": 7000000, \"rank\": 0, \"gpu\": 0, \"evidence\": \"It is idle.\", "
    "\"advice\": \"Feed it.\", \"report\": [\"gaps\", \"--gpu\", \"0\", \"--iteration\", "
    "\"12-12\"], \"metric\": \"idle\", \"metric_name\": null, \"start_ns\": 90000000, "
    "\"end_ns\": 92000000, \"scope\": \"--iteration 12-12\"}";

TEST(an_old_finding_names_its_steps_by_position_and_its_round_goes_on)
{
    write_session("null");
    store("findings.json",
          kept(memory_format("\"scope\": \"--iteration 12-12\", \"findings\": [%s], \"notes\": []",
                             old_finding)));
    store("rounds/1-proposal.json",
          kept(memory_format("\"change\": \"More workers.\", \"finding\": %s", old_finding)));
    assert_contains(output_of("render", RUN, "--keys", "! Enter", "--size", "160x40"),
                    "report gaps --gpu 0 --iteration @12-12");
    ck_assert_str_eq(
        column_of(json_of("report", "iterations", RUN, "--iteration", "@12-12"), "name"),
        "step 22");

    const json_t *round = row_at(json_of("review", RUN), 0);
    ck_assert_str_eq(text_at(round, "finding"), "starved-gpu0");
    ck_assert_str_eq(text_at(round, "change"), "More workers.");
    run_well("diff", RUN, RUN);
    ck_assert_int_eq(integer_at(json_of("decide", "reject", RUN, "--reason", "no change"), "round"),
                     1);
}

TEST(new_findings_keep_their_step_numbers_when_they_are_read)
{
    write_session("null");
    run_well("diagnose", RUN, "--iteration", "12");
    assert_contains(output_of("render", RUN, "--keys", "! Enter", "--size", "160x40"),
                    "within --iteration 12");
}
