#include "base/abbreviate.h"

#include "base/text.h"
#include "support/inspect.h"

#define NAMES(...) (const char *[]){__VA_ARGS__}, LENGTH(((const char *[]){__VA_ARGS__}))

TEST(name_that_fits_stays_whole_and_a_stub_is_left_out)
{
    assert_adds("add", abbreviate, "add", 3, NULL, 0, false);
    assert_adds("", abbreviate, "ncclDevKernel", 3, NULL, 0, false);
    assert_adds("", abbreviate, "FlashAttention", 5, NULL, 0, false);
    assert_adds("Flash…", abbreviate, "FlashAttention", 6, NULL, 0, false);
    assert_adds("", abbreviate, "x", -1, NULL, 0, false);
}

TEST(name_is_cut_where_it_does_not_differ)
{
    assert_adds("ampere…128x64_tn", abbreviate, "ampere_sgemm_128x64_tn", 16,
                NAMES("ampere_sgemm_128x64_nn", "ampere_sgemm_32x32_tn", "ampere_sgemm_128x64_tn"),
                false);
    assert_adds("autograd…MulBackward0", abbreviate,
                "autograd::engine::evaluate_function: MulBackward0", 24,
                NAMES("autograd::engine::evaluate_function: AddBackward0"), false);
    assert_adds("FSDP::pre…block.14…", abbreviate, "FSDP::pre_forward (encoder.block.14.layer)", 20,
                NAMES("FSDP::pre_forward (encoder.block.15.layer)"), false);
}

enum { FAMILY = 8 };

/* Names that share one pattern and differ in up to three of its words. */
static void make_family(struct interner *names, struct random *random, bool is_odd)
{
    static const char *const words[] = {"gemm",
                                        "128x64",
                                        "128x128",
                                        "12",
                                        "tn",
                                        "AddOp",
                                        "AddOne",
                                        "a",
                                        "日本語",
                                        "e\u0301e\u0301",
                                        "\xff\xe2",
                                        "\n",
                                        "🇩🇪👍🏽",
                                        "é"};
    static const char *const joints[] = {"_", "::", ", ", "<", "", " "};
    enum { LONGEST = 24, PLAIN_WORDS = 8 };
    size_t choices = is_odd ? LENGTH(words) : PLAIN_WORDS;
    size_t length = (size_t)random_between(random, 3, LONGEST);
    size_t pattern[LONGEST];
    size_t varied[3];
    for (size_t i = 0; i < length; i++)
        pattern[i] = (size_t)random_between(random, 0, (int64_t)choices - 1);
    for (size_t i = 0; i < LENGTH(varied); i++)
        varied[i] = (size_t)random_between(random, 0, (int64_t)length - 1);
    for (int member = 0; member < FAMILY; member++) {
        struct buffer name = {0};
        for (size_t i = 0; i < LENGTH(varied); i++)
            pattern[varied[i]] = (size_t)random_between(random, 0, (int64_t)choices - 1);
        for (size_t i = 0; i < length; i++)
            buffer_format(&name, "%s%s", i ? joints[i % LENGTH(joints)] : "", words[pattern[i]]);
        intern_text(names, name.at);
        buffer_free(&name);
    }
}

static bool is_cluster_boundary(const char *text, const char *place)
{
    struct cluster cluster;
    while (text < place)
        text_next_cluster(&text, false, &cluster);
    return text == place;
}

/* What lies between the ellipses must be whole clusters of the name, in order. */
static void require_pieces_of(const char *name, const char *shown)
{
    for (const char *from = name; *shown;) {
        const char *gap = strstr(shown, "…");
        size_t length = gap ? (size_t)(gap - shown) : strlen(shown);
        const char *at = from;
        while (*at && (strncmp(at, shown, length) != 0 || !is_cluster_boundary(name, at) ||
                       !is_cluster_boundary(name, at + length)))
            at++;
        ck_assert_msg(*at && (from > name || at == name), "%s in %s", shown, name);
        from = at + length;
        shown += length + (gap ? strlen("…") : 0);
    }
}

TEST(random_names_fit_and_read_differently_where_the_width_allows)
{
    struct random random = random_seeded(1);
    for (int round = 0; round < 400; round++) {
        struct interner names = {0};
        struct interner readings = {0};
        const char *all[FAMILY];
        bool is_odd = round % 2;
        bool ascii = round % 4 == 1;
        int width = (int)random_between(&random, 0, 47);
        make_family(&names, &random, is_odd);
        uint32_t count = intern_count(&names);
        for (uint32_t i = 0; i < count; i++)
            all[i] = intern_key(&names, i);
        for (uint32_t i = 0; i < count; i++) {
            struct buffer shown = {0};
            abbreviate(&shown, all[i], width, all, count, ascii);
            ck_assert_int_le(text_width(buffer_text(&shown), ascii), width);
            require_pieces_of(all[i], buffer_text(&shown));
            intern_text(&readings, buffer_text(&shown));
            buffer_free(&shown);
        }
        /* The start takes 5 cells with its ellipsis, and so does each fork at most. */
        if (!is_odd && width >= 5 * (int)count)
            ck_assert_msg(intern_count(&readings) == count, "%s in %d", all[0], width);
        intern_free(&names);
        intern_free(&readings);
    }
}

TEST(no_two_names_of_a_list_read_the_same_at_any_width)
{
    struct random random = random_seeded(2);
    for (int round = 0; round < 100; round++) {
        struct interner names = {0};
        struct interner readings = {0};
        vec_text shown = {0};
        int width = 8 + round % 25;
        for (int family = 0; family < 4; family++)
            make_family(&names, &random, round % 2);
        abbreviate_all(&shown, &names, width, false);
        vec_each (text, &shown) {
            ck_assert_int_le(text_width(*text, false), width);
            intern_text(&readings, *text);
        }
        require_equal(intern_count(&readings), intern_count(&names));
        vec_text_free(&shown);
        intern_free(&names);
        intern_free(&readings);
    }
}

TEST(signatures_are_reduced_to_the_words_in_which_they_differ)
{
    static const char *const cases[][2] = {
        {"void f<(int)4, float, ns::Op>(T)", "4, float"},
        {"void f<(int)4, c10::Half, ns::Op>(T)", "4, Half"},
        {"void f<(int)2, float, ns::Op>(T)", "2"},
    };
    struct interner names = {0};
    vec_text words = {0};
    for (size_t i = 0; i < LENGTH(cases); i++)
        intern_text(&names, cases[i][0]);
    abbreviate_to_differences(&words, &names);
    for (size_t i = 0; i < LENGTH(cases); i++)
        ck_assert_str_eq(words.at[i], cases[i][1]);
    vec_text_free(&words);
    intern_free(&names);
}
