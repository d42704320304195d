#include "base/number.h"

#include "support/inspect.h"

static void assert_word(struct short_text word, const char *expected)
{
    ck_assert_str_eq(word.text, expected);
}

TEST(count_is_grouped_in_thousands)
{
    assert_word(number_count(999), "999");
    assert_word(number_count(1204), "1,204");
    assert_word(number_count(-100), "-100");
    assert_word(number_count(INT64_MIN), "-9,223,372,036,854,775,808");
}

TEST(bytes_go_in_powers_of_a_thousand)
{
    assert_word(number_bytes(999), "999 B");
    assert_word(number_bytes(4194304), "4.19 MB");
    assert_word(number_bytes(999999), "1.00 MB");
    assert_word(number_bytes(INT64_MAX), "9.22 EB");
}

TEST(percentage_is_0_or_100_only_where_that_is_exact)
{
    assert_word(number_percent(0), "0%");
    assert_word(number_percent(1e-9), "<1%");
    assert_word(number_percent(0.58), "58%");
    assert_word(number_percent(0.9999), ">99%");
    assert_word(number_percent(1), "100%");
    struct short_text half = number_percent(0.005);
    ck_assert_str_ne(half.text, "0%");
}

TEST(noun_agrees_with_its_count)
{
    assert_word(number_of(1, "copy"), "1 copy");
    assert_word(number_of(0, "copy"), "0 copies");
    assert_word(number_of(2, "match"), "2 matches");
    assert_word(number_of(1204, "kernel"), "1,204 kernels");
}

TEST(only_a_whole_decimal_number_is_read)
{
    static const char *const bad[] = {"", " ", "1.5", "1 2", "0x10", "9223372036854775808"};
    int64_t value = 0;
    require(number_parse(" -010 ", &value));
    require_equal(value, -10);
    for (size_t i = 0; i < LENGTH(bad); i++)
        require(!number_parse(bad[i], &value));
}

TEST(sum_stops_at_the_limits)
{
    require_equal(number_add(INT64_MAX, 1), INT64_MAX);
    require_equal(number_add(INT64_MIN, -1), INT64_MIN);
    require_equal(number_add(INT64_MAX, INT64_MIN), -1);
}

TEST(an_amount_is_read_as_people_type_it)
{
    static const char *const same[] = {"7e9", "7B", "7 g", " 7000M ", "0.007T", "7000000000"};
    static const char *const wrong[] = {"", "B", "7 bananas", "nan", "inf", "0x10", "1e999", "7,5"};
    double value = 0;
    for (size_t i = 0; i < LENGTH(same); i++) {
        ck_assert(number_parse_real(same[i], &value));
        ck_assert_double_eq_tol(value, 7e9, 1);
    }
    for (size_t i = 0; i < LENGTH(wrong); i++)
        ck_assert_msg(!number_parse_real(wrong[i], &value), "'%s'", wrong[i]);
}
