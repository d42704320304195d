/* Questions without a model. */
#include "base/memory.h"
#include "support/program.h"
#include "support/sample.h"

TEST(a_slow_step_is_explained_by_commands_that_run_again)
{
    run_well("demo", "-o", "demo.sqlite");
    json_t *answer = json_of("ask", "Why is step 12 slow?", "demo.sqlite");
    assert_contains(text_at(answer, "answer"), "GPU 0 waits for the host in 'next batch'");
    ck_assert(is_unknown(answer, "model"));
    ck_assert_str_eq(column_of(answer, "command"),
                     "nsyscope report step demo.sqlite --iteration 12, "
                     "nsyscope report iterations demo.sqlite --iteration 12, "
                     "nsyscope diagnose demo.sqlite --iteration 12");
    assert_contains(output_of("diagnose", "demo.sqlite", "--iteration", "12"), "'next batch'");
}

TEST(every_suggested_question_has_an_answer_with_all_its_figures)
{
    run_well("demo", "-o", "demo.sqlite");
    json_t *refusal = json_of("ask", "what is the meaning of life?", "demo.sqlite");
    char *rest = kept(memory_text(text_at(refusal, "answer")));
    int asked = 0;
    ck_assert(json_is_false(json_object_get(refusal, "answered")));
    assert_contains(strsep(&rest, "\n"), "cannot tell");
    for (const char *line = NULL; (line = strsep(&rest, "\n")); asked++) {
        json_t *answer = json_of("ask", line + 2, "demo.sqlite", "--new");
        ck_assert_uint_ge(rows_in(answer), 1);
        assert_lacks(text_at(answer, "answer"), "unknown");
    }
    ck_assert_int_ge(asked, 10);
}

TEST(the_scope_of_a_question_is_that_of_its_evidence)
{
    sample_write(SAMPLE);
    const char *out = output_of("ask", "which kernels?", SAMPLE, "--gpu", "1");
    assert_contains(out, "scatter takes 15.0 ms");
    assert_lacks(out, "wgrad");
    assert_contains(out, "nsyscope report kernels run.sqlite --gpu 1");
    assert_contains(complaint_of(2, "ask", "why is step 9 slow?", SAMPLE), "no iteration 9");
    assert_contains(complaint_of(2, "ask", " ", SAMPLE), "empty");
}

TEST(a_follow_up_keeps_the_step_or_the_subject)
{
    sample_write(SAMPLE);
    run_well("ask", "why is step 1 slow?", SAMPLE);
    json_t *answer = json_of("ask", "which kernels ran in it?", SAMPLE);
    ck_assert_int_eq(integer_at(answer, "follows"), 1);
    assert_contains(column_of(answer, "command"), "kernels run.sqlite --iteration 1");
    assert_contains(output_of("ask", "and step 2?", SAMPLE), "kernels run.sqlite --iteration 2");
    answer = json_of("ask", "which kernels ran in it?", SAMPLE, "--new");
    ck_assert(is_unknown(answer, "follows"));
    assert_lacks(column_of(answer, "command"), "--iteration");
}

TEST(a_damaged_turn_is_left_and_another_authors_is_not_followed)
{
    sample_write(SAMPLE);
    run_well("ask", "kernels", SAMPLE);
    write_text_file(SAMPLE ".nsyscope/ask/2.json", "{");
    write_text_file(
        SAMPLE ".nsyscope/ask/3.json",
        "{\"version\":1,\"author\":\"someone else\",\"question\":\"q\",\"answer\":\"a\"}");
    json_t *answer = json_of("ask", "copies", SAMPLE);
    ck_assert_int_eq(integer_at(answer, "follows"), 1);
    assert_contains(text_of_notes(answer), "2.json");
    ck_assert_str_eq(text_of_file(SAMPLE ".nsyscope/ask/2.json"), "{");
    assert_contains(text_of_file(SAMPLE ".nsyscope/ask/4.json"), "\"question\": \"copies\"");
}

CORPUS_TEST(a_starved_gpu_is_blamed_on_data_loading)
{
    copy_file(corpus_path("mnist-baseline"), "mnist.sqlite");
    assert_contains(output_of("ask", "why is the GPU idle?", "mnist.sqlite"), "'Data loading'");
}

TEST(a_question_leaves_the_sessions_findings_as_they_are)
{
    run_well("demo", "-o", "demo.sqlite");
    run_well("diagnose", "demo.sqlite");
    const char *before = text_of_file("demo.sqlite.nsyscope/findings.json");
    run_well("ask", "why is step 12 slow?", "demo.sqlite");
    ck_assert_str_eq(text_of_file("demo.sqlite.nsyscope/findings.json"), before);
}

TEST(a_question_is_about_what_it_names)
{
    static const char *const cases[][3] = {
        {"how long is the Backward pass?", "'backward' takes 120 ms on the host; count 3",
         "forward"},
        {"how many times does wgrad run?", "count 3", "gemm"},
        {"which kernels run on GPU 1?", "scatter", "wgrad"},
        {"how many kernels are there?", "has 12 kernels", "unknown"},
        {"what GPU is this?", "Model T", "cannot tell"},
        {"why is step 1 slow?", "--iteration 1", "cannot tell"},
        {"and 2?", "--iteration 2", "cannot tell"},
        {"why?", "diagnose run.sqlite --iteration 2", "cannot tell"},
        {"is the second run faster?", "nsyscope diff", "Evidence"},
    };
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        const char *answer = output_of("ask", cases[i][0], SAMPLE);
        assert_contains(answer, cases[i][1]);
        assert_lacks(answer, cases[i][2]);
    }
    assert_contains(
        output_of(
            "render", SAMPLE, "--size=120x70", "--keys",
            "} } :ask Space which Space kernels Space are Space in Space this Space step? Enter"),
        "--iteration 2");
}

TEST(a_window_and_nested_ranges_reach_the_evidence)
{
    sample_write(SAMPLE);
    const char *out = output_of("ask", "which kernels?", SAMPLE, "--trim", "1.1", "1.2", "--nvtx",
                                "step", "--nvtx", "back.*", "--regex");
    assert_contains(out, "wgrad takes 20.0 ms");
    assert_lacks(out, "gemm");
}
