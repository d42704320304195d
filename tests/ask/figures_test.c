#include "ask/inquiry.h"
#include "support/test.h"

TEST(a_figure_is_flagged_unless_a_value_of_its_kind_rounds_to_it)
{
    static const struct {
        const char *answer;
        const char *flagged;
    } cases[] = {
        {"69.8 ms, 70ms, 0.07 s, 69,823 us or 69823246", ""},
        {"71 ms, 69.9 ms, 70 s, 70%, 71 ms", "71 ms;69.9 ms;70 s;70%"},
        {"40% or 39.6 percent, not 41%", "41%"},
        {"2.02 GB or 1.88 GiB, not 2.02 GiB", "2.02 GiB"},
        {"9,760 kernels, not 9,761", "9,761"},
        {"1.6x, not 2.5x", "2.5x"},
        {"1. Step 12 runs sm90_gemm_128x64 in FP16.\n2. That is all.", ""},
        {"70-90 ms", "90 ms"},
        {"Yes, 500 ms.", "500 ms"},
    };
    json_t *evidence =
        json_pack("[{s[{sisfsisi}]s[s]}]", "rows", "cost_ns", 69823246, "share", 0.3959, "bytes",
                  2015887360, "kernels", 9760, "notes", "slow: 1.6\u00d7 median");
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct inquiry inquiry = {.question = "is step 12 500 ms long?", .evidence = evidence};
        struct buffer flagged = {0};
        buffer_add(&inquiry.answer, cases[i].answer);
        figures_check(&inquiry);
        vec_each (figure, &inquiry.flagged) {
            buffer_separate(&flagged, ";");
            buffer_add(&flagged, *figure);
        }
        ck_assert_str_eq(buffer_text(&flagged), cases[i].flagged);
        buffer_free(&flagged);
        buffer_free(&inquiry.answer);
        vec_text_free(&inquiry.flagged);
    }
    json_decref(evidence);
}
