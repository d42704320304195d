#include "base/pattern.h"

#include "support/inspect.h"

static bool matches(enum pattern_kind kind, const char *text, const char *name)
{
    struct error error;
    struct pattern *pattern = pattern_new(text, kind, &error);
    ck_assert_msg(pattern != NULL, "%s", error.message);
    bool matched = pattern_matches(pattern, name);
    ck_assert_msg(pattern_finished(pattern, &error), "%s", error.message);
    pattern_free(pattern);
    return matched;
}

TEST(substring_matches_literally_in_any_case)
{
    require(matches(PATTERN_SUBSTRING, "GEMM<(", "sgemm<(int)4>"));
    require(matches(PATTERN_SUBSTRING, "ÉTAPE (", "une étape (1)"));
    require(!matches(PATTERN_SUBSTRING, "g.mm", "gemm"));
}

TEST(whole_name_must_match_from_end_to_end)
{
    require(matches(PATTERN_WHOLE, "batch 5", "Batch 5"));
    require(!matches(PATTERN_WHOLE, "Batch 5", "Batch 57"));
    require(!matches(PATTERN_WHOLE, "Batch 5", "A Batch 5"));
}

TEST(regex_matches_in_any_case_and_around_invalid_utf8)
{
    require(matches(PATTERN_REGEX, "^(gemm|conv)\\d+$", "Conv12"));
    require(!matches(PATTERN_REGEX, "^conv$", "conv2"));
    require(matches(PATTERN_REGEX, "st.p", "\xff\xfe step"));
}

TEST(bad_regex_is_a_usage_error_that_quotes_it)
{
    struct error error;
    ck_assert_ptr_null(pattern_new("(gemm", PATTERN_REGEX, &error));
    require_equal(error.kind, ERROR_USAGE);
    assert_contains(error.message, "bad pattern '(gemm'");
}

TEST(regex_may_backtrack_over_a_long_name)
{
    char name[5001] = {0};
    memset(name, 'a', sizeof name - 1);
    name[10] = 'c';
    require(matches(PATTERN_REGEX, "^(a|c)*ca", name));
}

TEST(regex_that_would_never_finish_gives_up_and_says_so)
{
    struct error error;
    struct pattern *pattern = pattern_new("^(a+)+$", PATTERN_REGEX, &error);
    require(
        !pattern_matches(pattern, "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"));
    require(!pattern_matches(pattern, "a"));
    require(!pattern_finished(pattern, &error));
    assert_contains(error.message, "takes too long");
    pattern_free(pattern);
}
