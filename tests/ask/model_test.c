/* Questions with a model, which is a mock. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/process.h"
#include "mock.h"
#include "support/pty.h"
#include "support/sample.h"

TEST(an_openai_model_gets_results_and_its_inventions_are_flagged)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_CALLS("report_kernels", "{\\'gpu\\':\\'0\\'}"),
               OPENAI_SAYS("wgrad takes 60 ms, or 0.06 s, and would take 41 ms on an H100."));
    json_t *answer = json_of("ask", "what is slow?", SAMPLE);
    ck_assert_str_eq(text_at(answer, "flagged"), "41 ms");
    ck_assert_str_eq(text_at(answer, "model"), "mock");
    ck_assert_str_eq(column_of(answer, "command"), "nsyscope report kernels run.sqlite --gpu 0");
    assert_contains(text_at(answer, "text"), "Not in the evidence");
    assert_contains(mock_head(0), "POST /v1/chat/completions ");
    assert_contains(mock_head(0), "Authorization: Bearer " MOCK_KEY);
    assert_contains(mock_body(0), " sql ");
    assert_lacks(mock_body(0), "bookmark_add");
    assert_contains(mock_body(1), "\"tool_call_id\":\"c1\"");
    assert_contains(mock_body(1), "60000000");
}

TEST(an_anthropic_model_gets_its_results_as_blocks)
{
    sample_write(SAMPLE);
    mock_serve(
        "anthropic",
        {200,
         "{'stop_reason':'tool_use','content':[{'type':'thinking','signature':'sig'},"
         "{'type':'tool_use','id':'t1','name':'report_kernels','input':{}}]}",
         NULL},
        {200, "{'stop_reason':'end_turn','content':[{'type':'text','text':'60 ms.'}]}", NULL});
    json_t *answer = json_of("ask", "what is slow?", SAMPLE);
    ck_assert_str_eq(text_at(answer, "answer"), "60 ms.");
    ck_assert_str_eq(text_at(answer, "flagged"), "");
    assert_contains(mock_head(0), "POST /v1/messages ");
    assert_contains(mock_head(0), "x-api-key: " MOCK_KEY);
    assert_contains(mock_head(0), "anthropic-version: 2023-06-01");
    assert_contains(mock_body(0), "\"input_schema\"");
    assert_contains(mock_body(1), "\"signature\":\"sig\"");
    assert_contains(mock_body(1), "\"tool_use_id\":\"t1\"");
}

TEST(a_follow_up_sends_the_conversation_and_a_flagged_figure_stays_flagged)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_CALLS("report_kernels", ""), OPENAI_SAYS("60 ms, not 41 ms."));
    run_well("ask", "first question", SAMPLE);
    ck_assert_str_eq(text_at(json_of("ask", "second", SAMPLE), "flagged"), "41 ms");
    assert_contains(mock_body(2), "first question");
    assert_contains(mock_body(2), "60 ms, not 41 ms.");
    ck_assert_str_eq(text_at(json_of("ask", "third", SAMPLE, "--new"), "flagged"), "60 ms; 41 ms");
    assert_lacks(mock_body(3), "first question");
}

TEST(wrong_calls_are_told_to_the_model_and_its_steps_are_bounded)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_CALLS("bookmark_add", "{\\'name\\':\\'x\\'}"),
               OPENAI_CALLS("info", "{"), OPENAI_CALLS("info", "{\\'output\\':\\'out\\'}"));
    assert_contains(complaint_of(3, "ask", "q", SAMPLE), "did not answer in 8 steps");
    ck_assert_int_eq(mock_count(), 8);
    assert_contains(mock_body(1), "there is no tool 'bookmark_add'");
    assert_contains(mock_body(2), "must be a JSON object");
    assert_contains(mock_body(3), "no argument 'output'");
    assert_contains(mock_body(7), "\"tool_choice\":\"none\"");
    ck_assert_int_ne(access(SAMPLE ".nsyscope", F_OK), 0);
}

TEST(requests_start_small_and_stay_bounded_and_call_reaches_the_other_commands)
{
    run_well("demo", "--steps", "6", "-o", "run.sqlite");
    mock_serve(
        "openai", OPENAI_CALLS("help", "{\\'command\\':\\'search\\'}"),
        OPENAI_CALLS("call",
                     "{\\'command\\':\\'search\\',\\'arguments\\':{\\'pattern\\':\\'gemm\\'}}"));
    assert_contains(complaint_of(3, "ask", "q", "run.sqlite"), "did not answer");
    ck_assert_uint_le(strlen(mock_body(0)), 10000);
    assert_contains(mock_body(1), "min-duration");
    assert_contains(mock_body(2), "sm90_gemm");
    assert_contains(mock_body(7), "dropped for room");
    ck_assert_uint_le(strlen(mock_body(7)), 26000);
}

TEST(each_failure_of_a_server_has_its_own_message)
{
    static const struct {
        const char *api;
        struct mock_reply reply;
        int requests;
        const char *message;
    } cases[] = {
        {"openai",
         {401, "{'error':{'message':'bad key " MOCK_KEY "'}}", NULL},
         1,
         "does not accept the key (HTTP 401): bad key [key]"},
        {"openai",
         {400, "[{'error':{'message':'API key not valid.'}}]", NULL},
         1,
         "does not accept the key (HTTP 400): API key not valid."},
        {"openai", {401, "{'detail':'Unauthorized'}", NULL}, 1, "(HTTP 401): Unauthorized"},
        {"openai",
         {422, "{'detail':[{'msg':'no tools'}]}", NULL},
         1,
         "request (HTTP 422): no tools"},
        {"openai", {429, "{}", "Retry-After: 0"}, 3, "limits the rate"},
        {"openai", {429, "{}", "retry-after: 90"}, 1, "try again in 90 s"},
        {"openai", {429, "{'error':{'code':'insufficient_quota'}}", NULL}, 1, "no credit"},
        {"openai", {307, "", "Location: /elsewhere"}, 1, "redirects"},
        {"openai", {200, "<html>", NULL}, 1, "malformed"},
        {"openai", {200, "{'choices':[]}", NULL}, 1, "malformed"},
        {"openai", {200, "{'choices':[{'message':{'tool_calls':[7]}}]}", NULL}, 1, "malformed"},
        {"openai", {200, "{'choices':[{'message':{'refusal':'No.'}}]}", NULL}, 1, "refused: No."},
        {"openai", {200, "{'choices':[{'finish_reason':'content_filter'}]}", NULL}, 1, "filter"},
        {"openai", {200, "{'choices':[{'finish_reason':'length'}]}", NULL}, 1, "cut off"},
        {"openai", {0, "", NULL}, 1, "did not answer in time"},
        {"anthropic",
         {529, "{'type':'error','error':{'type':'overloaded_error'}}", "retry-after: 0"},
         3,
         "overloaded"},
        {"anthropic", {200, "{'stop_reason':'refusal','content':[]}", NULL}, 1, "refused"},
        {"anthropic", {200, "{'stop_reason':'max_tokens','content':[]}", NULL}, 1, "cut off"},
        {"anthropic", {200, "{'stop_reason':'end_turn','content':[]}", NULL}, 1, "empty"},
        {"anthropic", {200, "{'content':'text'}", NULL}, 1, "malformed"},
    };
    sample_write(SAMPLE);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        mock_serve(cases[i].api, cases[i].reply);
        setenv("NSYSCOPE_ASK_TIMEOUT", cases[i].reply.status ? "60" : "2", 1);
        assert_contains(complaint_of(3, "ask", "q", SAMPLE), cases[i].message);
        ck_assert_int_eq(mock_count(), cases[i].requests);
    }
}

TEST(a_brief_rate_limit_is_waited_out)
{
    sample_write(SAMPLE);
    mock_serve("openai", {429, "{}", "Retry-After: 1"}, OPENAI_SAYS("Fine."));
    assert_contains(output_of("ask", "q", SAMPLE), "Fine.");
    ck_assert_int_eq(mock_count(), 2);
}

TEST(the_key_is_in_no_argument_list_session_or_output)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_SAYS("It is " MOCK_KEY " \\u001b[2J"));
    write_text_file("key", "\xef\xbb\xbf" MOCK_KEY " \r\n");
    write_text_file(".curlrc", "trace-ascii = trace\n");
    write_text_file("curl",
                    kept(memory_format("#!/bin/sh\necho \"$@\" >arguments\nexec %s \"$@\"\n",
                                       kept(process_find("curl")))));
    ck_assert_int_eq(chmod("curl", 0700), 0);
    setenv("PATH", kept(memory_format(".:%s", getenv("PATH"))), 1);
    setenv("NSYSCOPE_ASK_KEY_FILE", "key", 1);
    unsetenv("NSYSCOPE_ASK_KEY");
    assert_contains(output_of("ask", "q", SAMPLE), "It is [key] \\x1b[2J");
    assert_contains(mock_head(0), MOCK_KEY);
    assert_contains(text_of_file("arguments"), "--config");
    assert_lacks(text_of_file("arguments"), MOCK_KEY);
    assert_lacks(text_of_file(SAMPLE ".nsyscope/ask/1.json"), MOCK_KEY);
    ck_assert_int_ne(access("trace", F_OK), 0);
}

TEST(a_local_server_is_not_reached_through_a_proxy)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_SAYS("From the proxy."));
    setenv("http_proxy", kept(memory_format("%s", getenv("NSYSCOPE_ASK_URL"))), 1);
    unsetenv("no_proxy");
    unsetenv("NO_PROXY");
    mock_serve("openai", OPENAI_SAYS("From the server."));
    assert_contains(output_of("ask", "q", SAMPLE), "From the server.");
}

TEST(nothing_is_sent_without_an_address_or_with_a_wrong_setting)
{
    sample_write(SAMPLE);
    mock_serve("openai", OPENAI_SAYS("Hello."));
    assert_contains(output_of("ask", "kernels", SAMPLE, "--no-model"), "wgrad");
    setenv("NSYSCOPE_ASK_KEY", "two\nlines", 1);
    assert_contains(complaint_of(2, "ask", "q", SAMPLE), "one word");
    setenv("NSYSCOPE_ASK_URL", "file:///key", 1);
    assert_contains(complaint_of(2, "ask", "q", SAMPLE), "http:// or https://");
    unsetenv("NSYSCOPE_ASK_URL");
    assert_contains(output_of("ask", "kernels", SAMPLE), "wgrad");
    ck_assert_int_eq(mock_count(), 0);
}

TEST(the_viewer_cancels_a_question_and_shows_the_next_answer)
{
    sample_write(SAMPLE);
    mock_serve("openai", {0, "", NULL}, OPENAI_CALLS("report_kernels", ""),
               OPENAI_SAYS("Mostly wgrad, by 41 ms."));
    struct pty *pty = start_on_pty(SAMPLE);
    pty_wait_for(pty, "GPU 0");
    pty_send(pty, ":ask what's slow?\r");
    pty_wait_for_line(pty, "running: ask what's slow?", "asking the model");
    pty_wait_for_file(pty, "mock-1-0.head");
    pty_press(pty, "C-c");
    pty_wait_for(pty, "cancelled");
    pty_press(pty, ": Up Enter");
    pty_wait_for(pty, "Mostly wgrad");
    pty_wait_for(pty, "not in the evidence: 41 ms");
    pty_wait_for_line(pty, "evidence  ", "nsyscope report kernels run.sqlite");
    pty_press(pty, "q");
    pty_wait_until_gone(pty, "Mostly wgrad");
    pty_quit(pty);
}
