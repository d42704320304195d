/* From a finding to a decision in one session, by commands and by keys. */
#include <sys/stat.h>

#include "command/tuning.h"
#include "support/training.h"
#include "tui/driver.h"

#define assert_state(state) \
    ck_assert_str_eq(text_at(json_of("review", "run1.sqlite"), "state"), state)

static void write_runs(void)
{
    write_training("run1.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("quick.sqlite", .seed = 1);
}

TEST(the_whole_loop_goes_through_one_session)
{
    struct driver driver;
    write_training("slow.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("worse.sqlite", .fault = FAULT_LOADER, .fault_us = 5000);
    write_training("quick.sqlite", .seed = 1);
    copy_file("slow.sqlite", "next");
    stand_in_for_profiler();
    setenv("NSYSCOPE_AUTHOR", "tester", 1);
    run_well("profile", "--", "cp", "next", "captured");
    assert_state("new");
    driver_open(&driver, WORDS("run1.sqlite"));
    ck_assert_ptr_null(driver.viewer.rounds.findings);

    run_well("diagnose", "run1.sqlite");
    ck_assert(viewer_poll(&driver.viewer));
    ck_assert_ptr_nonnull(driver.viewer.rounds.findings);
    assert_contains(line_with(driver_press(&driver, "0"), "▼"), "!1");
    assert_contains(driver_press(&driver, "!"), "waits for the host in 'data loader'");
    assert_contains(driver_press(&driver, "Enter"), "Have the next batch ready");
    ck_assert_int_lt(span_length(driver.viewer.view.viewport.window), US(9000));
    assert_contains(driver_press(&driver, "Y"), "rests on a diff");
    assert_contains(driver_press(&driver, "p --fewer Space workers Enter"), "round 1 · proposed");
    assert_contains(text_at(json_of("review", "run1.sqlite"), "next"), "profile --again");

    copy_file("worse.sqlite", "next");
    run_well("profile", "--again", "run1.sqlite.nsyscope");
    assert_state("profiled");
    assert_contains(complaint_of(2, "decide", "accept", "run1.sqlite", "--reason", "hope"),
                    "rests on a diff");
    assert_contains(driver_press(&driver, "c"),
                    "slower: a step takes 12.0 ms before, 14.0 ms after");
    assert_contains(driver_press(&driver, "X Enter"), "needs --reason");
    assert_contains(driver_press(&driver, "it Space starves Enter"), "round 1 · rejected");

    const json_t *proposal = row_at(json_of("propose", "Starved", "run1.sqlite"), 0);
    ck_assert_int_eq(integer_at(proposal, "round"), 2);
    ck_assert_int_eq(integer_at(proposal, "step_gain_ns"), US(3000));
    ck_assert_str_eq(text_at(proposal, "run"), "cp '[withheld]' '[withheld]'");
    ck_assert_int_eq(integer_at(row_at(json_of("propose", "1", "run1.sqlite"), 0), "round"), 2);
    assert_contains(complaint_of(2, "diff", "run1.sqlite"), "this round has no run after");
    copy_file("quick.sqlite", "next");
    run_well("profile", "--again", "--session", "run1.sqlite.nsyscope");
    assert_contains(output_of("diff", "run1.sqlite", "--gate", "3"), "GPU idle fell, as proposed");
    run_well("decide", " Accept", "run1.sqlite", "--reason", "a quarter *faster*");
    viewer_poll(&driver.viewer);
    assert_contains(driver_screen(&driver), "round 2 · accepted");
    driver_close(&driver);

    /* Looking at the diff again changes nothing, and nor does a second decision. */
    run_well("diff", "run1.sqlite");
    assert_contains(complaint_of(2, "decide", "reject", "run1.sqlite", "--reason", "no"),
                    "accepted already");
    const json_t *review = json_of("review", "run1.sqlite");
    ck_assert_str_eq(column_of(review, "state"), "rejected, accepted");
    ck_assert_str_eq(column_of(review, "verdict"), "slower, faster");
    ck_assert_str_eq(column_of(review, "author"), "tester, tester");
    assert_contains(text_at(review, "next"), "run1-after2.sqlite");
    const char *note = output_of("handoff", "run1.sqlite");
    static const char *const parts[] = {
        "**Run**: cp ", "## Finding 1",         "## Round 1: rejected",   "--fewer workers",
        "it starves",   "## Round 2: accepted", "a quarter \\*faster\\*", "faster: a step"};
    for (size_t i = 0; i < LENGTH(parts); i++)
        assert_contains(note, parts[i]);
}

TEST(the_loop_goes_on_after_its_folder_has_moved)
{
    ck_assert(mkdir("here", 0777) == 0);
    write_training("here/a.sqlite", .fault = FAULT_LOADER, .fault_us = 3000);
    write_training("here/b.sqlite", .seed = 1);
    assert_contains(complaint_of(2, "propose", "7", "here/a.sqlite"), "1 starved-data-loader-gpu0");
    run_well("propose", "starved-data-loader-gpu0", "here/a.sqlite");
    run_well("diff", "here/a.sqlite", "here/b.sqlite");
    ck_assert(rename("here", "there") == 0);
    ck_assert_str_eq(text_at(json_of("diff", "there/a.sqlite.nsyscope"), "verdict"), "faster");
    write_training("there/b.sqlite", .slowdown = 1);
    assert_contains(complaint_of(3, "diff", "there/a.sqlite"), "written over");
}

TEST(a_decision_shows_the_scope_of_its_diff_and_is_never_misread)
{
    write_runs();
    run_well("diff", "run1.sqlite", "quick.sqlite", "--iteration", "3-5");
    assert_contains(text_at(json_of("decide", "reject", "run1.sqlite", "--reason", "no"), "diff"),
                    "--iteration 3-5");
    write_text_file("run1.sqlite.nsyscope/rounds/1-decision.json",
                    "\xef\xbb\xbf{\"version\": 1,\r\n\"decision\": \" Accepted\"}");
    assert_state("accepted");
    write_text_file("run1.sqlite.nsyscope/rounds/1-decision.json",
                    "{\"version\": 1, \"decision\": \"maybe\"}");
    assert_contains(run_well("review", "run1.sqlite").err, "neither accept nor reject");
}

TEST(a_damaged_round_is_named_and_never_written_over)
{
    write_runs();
    run_well("propose", "1", "run1.sqlite");
    write_text_file("run1.sqlite.nsyscope/rounds/1-proposal.json", "{\"half");
    assert_contains(run_well("review", "run1.sqlite").err, "1-proposal.json");
    ck_assert_int_eq(integer_at(row_at(json_of("propose", "1", "run1.sqlite"), 0), "round"), 2);
    ck_assert_str_eq(text_of_file("run1.sqlite.nsyscope/rounds/1-proposal.json"), "{\"half");
}

TEST(the_two_timelines_are_aligned_on_an_iteration_and_move_together)
{
    struct driver driver;
    write_runs();
    driver_open(&driver, WORDS("run1.sqlite"));
    assert_contains(driver_press(&driver, ":iteration Space 4 Enter c"), "compare with:");
    assert_contains(driver_press(&driver, "absent.sqlite Enter"), "absent.sqlite");
    const char *screen = driver_press(&driver, "C-u quick.sqlite Enter }");
    assert_contains(screen, "before · run1.sqlite · step 5 · 12.0 ms");
    assert_contains(screen, "after · quick.sqlite · step 5 · 9.01 ms");
    static const char *const moves[] = {"t", "+ +", "PgDn S-Right", "Tab", "0", "G"};
    for (size_t i = 0; i < LENGTH(moves); i++) {
        driver_press(&driver, moves[i]);
        struct span before = viewer_shown_view(&driver.viewer)->viewport.window;
        int64_t before_ns = viewer_shown_view(&driver.viewer)->cursor.time_ns;
        driver_press(&driver, "t");
        struct span after = viewer_shown_view(&driver.viewer)->viewport.window;
        ck_assert_int_eq(before_ns - before.start_ns,
                         viewer_shown_view(&driver.viewer)->cursor.time_ns - after.start_ns);
        ck_assert_int_eq(span_length(before), span_length(after));
        driver_press(&driver, "t t");
    }
    assert_lacks(driver_press(&driver, "q"), "after ·");
    driver_close(&driver);
    assert_state("compared");
}

TEST(findings_are_shown_where_the_session_cannot_keep_them)
{
    struct driver driver;
    write_runs();
    write_text_file("run1.sqlite.nsyscope/session.json", "{\"version\": 99}");
    driver_open(&driver, WORDS("run1.sqlite"));
    assert_contains(driver_press(&driver, "!"), "not kept");
    viewer_poll(&driver.viewer);
    assert_contains(driver_press(&driver, "Enter"), "Have the next batch ready");
    driver_close(&driver);
}

TEST(a_round_is_about_its_kernel_whatever_the_short_name_in_the_id)
{
    const char *const ids[] = {"dominant-kernel-scan", "dominant-kernel-plus-scan", "other"};
    const char *const names[] = {"scan<plus>(T)", "scan<plus>(T)", "scan<max>(T)"};
    json_t *findings[LENGTH(ids)];
    for (size_t i = 0; i < LENGTH(ids); i++)
        findings[i] = json_pack("{ssssssss}", "id", ids[i], "rule", "dominant-kernel", "phase",
                                "steady", "metric_name", names[i]);
    struct round round = {.stages[STAGE_PROPOSAL] = json_pack("{so}", "finding", findings[0])};
    ck_assert(tuning_round_is_about(&round, findings[1]));
    ck_assert(!tuning_round_is_about(&round, findings[2]));
    json_decref(round.stages[STAGE_PROPOSAL]);
    json_decref(findings[1]);
    json_decref(findings[2]);
}

TEST(a_row_of_the_diff_selects_its_range_in_both_runs)
{
    struct driver driver;
    run_well("demo", "-o", "a.sqlite");
    run_well("demo", "--tuned", "-o", "b.sqlite");
    driver_open(&driver, WORDS("a.sqlite", "--compare", "b.sqlite"));
    const char *first = line_with(driver_screen(&driver), "after · b.sqlite");
    ck_assert_str_ne(line_with(driver_press(&driver, "}"), "after · b.sqlite"), first);
    assert_contains(
        line_with(driver_press(&driver, "{ Down Down Down Down Down Down Down Down"), "› "),
        "next batch");
    assert_contains(line_with(driver_press(&driver, "Enter"), "next batch · "), "ms");
    driver_close(&driver);
}
