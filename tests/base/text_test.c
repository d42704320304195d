#include "base/text.h"

#include "support/inspect.h"

TEST(control_characters_and_invalid_bytes_become_escapes)
{
    static const char *const cases[][2] = {
        {"\x1b[2J\a", "\\x1b[2J\\x07"},
        {"a\r\n\tb", "a\\r\\n\\tb"},
        {"\x7f", "\\x7f"},
        {"\xc2\x9b", "\\x9b"},
        {"\xff\xc0\x80", "\\xff\\xc0\\x80"},
        {"\xe6\x97", "\\xe6\\x97"},
        {"\xe2\x80\xa8", "\\u2028"},
        {"\xe2\x80\x8f", "\\u200f"},
        {"日本 é", "日本 é"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        assert_adds(cases[i][1], text_add_clean, cases[i][0], false);
}

TEST(ascii_terminal_gets_stand_ins)
{
    assert_adds("5 us >= 2x? e", text_add_clean, "5 µs ≥ 2×日 e\u0301", true);
}

TEST(width_is_in_cells_as_shown)
{
    require_equal(text_width("", false), 0);
    require_equal(text_width("日本", false), 4);
    require_equal(text_width("日本", true), 2);
    require_equal(text_width("e\u0301", false), 1);
    require_equal(text_width("🚀", false), 2);
    require_equal(text_width("\x1b", false), 4);
}

TEST(text_is_cut_between_clusters)
{
    require_equal(text_fitting("日本語", 5, false), strlen("日本"));
    require_equal(text_fitting("e\u0301x", 1, false), strlen("e\u0301"));
    require_equal(text_fitting("a\x1b", 4, false), 1);
    require_equal(text_fitting("abc", 0, false), 0);
}

TEST(wrapping_ends_at_a_space_and_always_moves_on)
{
    require_equal(text_wrapping("one two three", 9, false), strlen("one two "));
    require_equal(text_wrapping("unbreakable", 4, false), 4);
    require_equal(text_wrapping("日本", 1, false), strlen("日"));
}

static void check_cleaning(const char *text, bool ascii, int width)
{
    struct buffer clean = {0};
    text_add_clean(&clean, text, ascii);
    for (const char *at = buffer_text(&clean); *at;) {
        uint32_t c = text_next_character(&at);
        require((c >= ' ' && c <= '~') || (!ascii && c >= 0xA0 && c != 0xFFFD));
    }
    require_equal(text_width(buffer_text(&clean), ascii), text_width(text, ascii));
    char *cut = memory_text_part(text, text_fitting(text, width, ascii));
    require(text_width(cut, ascii) <= width);
    free(cut);
    buffer_free(&clean);
}

TEST(any_bytes_are_printable_once_cleaned_and_as_wide_as_measured)
{
    static const char *const chunks[] = {"a", "日", "\u0301", "\u200d", "👩", "\ufe0f", "\r\n"};
    struct random random = random_seeded(1);
    for (int round = 0; round < 2000; round++) {
        struct buffer text = {0};
        for (int i = 0; i < 10; i++) {
            size_t chunk = (size_t)random_between(&random, 0, 2 * LENGTH(chunks));
            char byte[2] = {(char)random_between(&random, 1, 255)};
            buffer_add(&text, chunk < LENGTH(chunks) ? chunks[chunk] : byte);
        }
        check_cleaning(buffer_text(&text), round % 2, round % 13);
        buffer_free(&text);
    }
}

TEST(making_text_valid_changes_only_invalid_bytes)
{
    assert_adds("a\n\ufffdé\ufffd", text_add_valid, "a\n\xffé\xc3");
}

TEST(trimming_drops_pasted_spaces_and_a_byte_order_mark)
{
    char *trimmed = text_trimmed("\ufeff\u00a0 a à\t\u00a0\n");
    ck_assert_str_eq(trimmed, "a à");
    free(trimmed);
}

TEST(texts_are_the_same_in_any_case_and_normal_form)
{
    require(text_same("Caf\u00e9", "CAFE\u0301"));
    require(!text_same("caf\u00e9", "cafe"));
}

static void add_split(struct buffer *out, const char *text)
{
    vec_text words = {0};
    bool closed = text_split(text, &words);
    vec_each (word, &words)
        buffer_format(out, "[%s]", *word);
    buffer_add(out, closed ? "" : " open");
    vec_text_free(&words);
}

TEST(words_are_split_as_a_shell_would)
{
    assert_adds("", add_split, "  ");
    assert_adds("[a][b c][d'e][][f g]", add_split, " a 'b c' \"d'e\" '' f\\ g ");
    assert_adds("[step\\d+]", add_split, "step\\d+");
    assert_adds("[a][b] open", add_split, "a 'b");
}

TEST(quoted_word_is_split_back_to_itself)
{
    struct buffer line = {0};
    buffer_add_shell_word(&line, "it's \"$x\" \\ y");
    assert_adds("[it's \"$x\" \\ y]", add_split, buffer_text(&line));
    buffer_free(&line);
}

TEST(first_locale_variable_that_is_set_decides)
{
    setenv("LANG", "xx_XX.utf8", 1);
    setenv("LC_ALL", "", 1);
    require(text_locale_is_utf8());
    setenv("LC_ALL", "C", 1);
    require(!text_locale_is_utf8());
}
