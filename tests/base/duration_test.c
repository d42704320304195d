#include "base/duration.h"

#include "support/inspect.h"

static void assert_word(struct short_text word, const char *expected)
{
    ck_assert_str_eq(word.text, expected);
}

static int64_t parsed(const char *text, int64_t bare_unit_ns)
{
    struct error error;
    int64_t ns = -1;
    ck_assert_msg(duration_parse(text, bare_unit_ns, &ns, &error), "%s", error.message);
    return ns;
}

TEST(duration_is_read_as_people_type_it)
{
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {
        {"50us", 50000},       {"50µs", 50000},       {"50μs", 50000},
        {" 1.5 ms ", 1500000}, {"2e-3 S", 2000000},   {".5s", 500000000},
        {"-2s", -2000000000},  {"1min", 60000000000}, {"0", 0},
        {"7\u00a0ns", 7},      {"0.6ns", 1},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        require_equal(parsed(cases[i].text, 0), cases[i].ns);
    require_equal(parsed("1.5", SECOND_NS), 1500000000);
}

TEST(duration_that_cannot_be_read_says_why)
{
    static const char *const cases[][2] = {
        {"", "not a time"},    {"soon", "not a time"},     {"nan s", "not a time"},
        {"inf", "not a time"}, {"0x10ms", "not a time"},   {"50", "needs a unit"},
        {"1,5ms", "comma"},    {"5 days", "unknown unit"}, {"1e30s", "longer than"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct error error;
        int64_t ns = 0;
        ck_assert_msg(!duration_parse(cases[i][0], 0, &ns, &error), "read '%s'", cases[i][0]);
        require_equal(error.kind, ERROR_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(duration_has_three_digits_also_where_it_rounds_up)
{
    assert_word(duration_text(0), "0");
    assert_word(duration_text(999), "999 ns");
    assert_word(duration_text(1000), "1.00 µs");
    assert_word(duration_text(9999), "10.0 µs");
    assert_word(duration_text(999600), "1.00 ms");
    assert_word(duration_text(71234567), "71.2 ms");
    assert_word(duration_text(-1500000000), "-1.50 s");
    assert_word(duration_text(2124 * SECOND_NS), "2124 s");
}

TEST(time_has_the_decimals_that_its_step_needs)
{
    assert_word(duration_text_in(1482600000, SECOND_NS, MILLISECOND_NS), "1.483 s");
    assert_word(duration_text_in(-2500, MICROSECOND_NS, 500), "-2.5 µs");
    assert_word(duration_text_in(-1, SECOND_NS, MILLISECOND_NS), "0.000 s");
    assert_word(duration_text_in(1700000000123456789, SECOND_NS, 1), "1700000000.123456789 s");
    assert_word(duration_text_exact(1482003000), "1.482003s");
}

TEST(exact_time_reads_back_as_it_was)
{
    struct random random = random_seeded(1);
    for (int i = 0; i < 500; i++) {
        int64_t ns = random_between(&random, -TIME_LIMIT_NS / 2, TIME_LIMIT_NS / 2) >> (i % 60);
        require_equal(parsed(duration_text_exact(ns).text, 0), ns);
    }
}

TEST(event_of_no_length_touches_the_window_that_holds_its_start)
{
    struct span window = {10, 20};
    require(span_touches((struct span){10, 10}, window));
    require(!span_touches((struct span){20, 20}, window));
    require(!span_touches((struct span){5, 10}, window));
    require(span_touches((struct span){5, 11}, window));
}
