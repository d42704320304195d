/* --iteration and --marker. */
#include "session/folder.h"

#define iterations_with(key, ...) column_of(json_of("report", "iterations", __VA_ARGS__), key)

TEST(an_iteration_is_picked_by_number_run_or_name_and_keeps_its_number)
{
    sample_write(SAMPLE);
    ck_assert_str_eq(iterations_with("index", SAMPLE, "--iteration", "2"), "2");
    ck_assert_str_eq(iterations_with("index", SAMPLE, "--iteration", "1-2"), "1, 2");
    ck_assert_str_eq(iterations_with("index", SAMPLE, "--iteration", " STEP 1 "), "1");
    ck_assert_str_eq(iterations_with("index", SAMPLE, "--trim", "1.21", "1.25"), "2");
    ck_assert_str_eq(iterations_with("gpu_busy_ns", SAMPLE, "--iteration", "1", "--gpu", "1"),
                     "5000000");
}

TEST(an_iteration_that_is_not_there_exits_2_with_those_that_are)
{
    static const char *const wrong[] = {
        "3", "-1", "2-1", "1-3", "1-", "step 7", "99999999999999999999"};
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(wrong); i++)
        assert_contains(complaint_of(2, "tree", SAMPLE, "--iteration", wrong[i]), "0 to 2");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--iteration", "0", "--marker", "nothing"),
                    "no iterations");
}

TEST(a_marker_is_kept_only_on_request_and_until_it_is_dropped)
{
    const char *backward = "1040000000, 1140000000, 1240000000";
    sample_write(SAMPLE);
    ck_assert_str_eq(iterations_with("start_ns", SAMPLE, "--marker", "^back", "--regex"), backward);
    ck_assert_str_eq(iterations_with("name", SAMPLE), "step 0, step 1, step 2");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--keep-marker"), "needs --marker");
    run_well("tree", SAMPLE, "--marker", "^back", "--regex", "--keep-marker");
    ck_assert_str_eq(iterations_with("start_ns", SAMPLE, "--marker", "a typo", "--keep-marker"),
                     "");
    assert_contains(complaint_of(2, "tree", SAMPLE, "--marker", "(", "--regex"), "bad pattern");
    ck_assert_str_eq(iterations_with("start_ns", SESSION), backward);
    ck_assert_str_eq(text_at(json_of("report", "iterations", SAMPLE), "method"), "marker");
    run_well("tree", SAMPLE, "--marker", "", "--keep-marker");
    ck_assert_str_eq(iterations_with("name", SAMPLE), "step 0, step 1, step 2");
}

TEST(a_bookmarked_iteration_keeps_its_time_under_another_marker)
{
    session_write_sample();
    run_well("tree", SAMPLE, "--marker", "forward", "--keep-marker");
    ck_assert_str_eq(
        column_of(json_of("search", "wgrad", SAMPLE, "--bookmark", "slow"), "start_ns"),
        "1150000000");
}
