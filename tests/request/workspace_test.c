#include "base/file.h"
#include "command/registry.h"
#include "request/call.h"
#include "session/folder.h"
#include "support/training.h"

/* The answer to a call on run.sqlite. Takes over `arguments`. */
static json_t *call(struct host *host, const struct command *command, json_t *arguments)
{
    struct error error;
    json_object_set_new(arguments, "paths", json_string("run.sqlite"));
    json_t *answer = host_call(host, command, arguments, &error);
    ck_assert_msg(answer, "%s", error.message);
    json_decref(arguments);
    return answer;
}

TEST(a_warning_about_one_call_is_not_repeated_to_the_next)
{
    struct host host = {0};
    write_training("run.sqlite", .steps = 3);
    json_t *first = call(&host, &report_iterations_command,
                         json_pack("{sssb}", "marker", "no such range", "keep-marker", true));
    json_t *second = call(&host, &report_iterations_command, json_object());
    ck_assert_uint_eq(json_array_size(json_object_get(first, "warnings")), 1);
    ck_assert_uint_eq(json_array_size(json_object_get(second, "warnings")), 0);
    json_decref(first);
    json_decref(second);
    host_free(&host);
}

TEST(a_diff_names_the_profile_of_a_session_that_stands_for_the_run_before)
{
    write_training("run.sqlite", .steps = 3);
    write_training("after.sqlite", .steps = 4);
    run_well("bookmark", "add", "here", "run.sqlite");
    const json_t *diff = json_of("diff", "run.sqlite.nsyscope", "after.sqlite");
    ck_assert_str_eq(file_name(text_at(json_object_get(diff, "before"), "path")), "run.sqlite");
}

TEST(a_diff_on_an_open_workspace_takes_that_as_the_run_before)
{
    struct request request;
    struct error error;
    write_training("open.sqlite", .steps = 3);
    write_training("run.sqlite", .steps = 4);
    request_init(&request, &info_command, NULL);
    vec_push(&request.paths, memory_text("open.sqlite"));
    ck_assert(request_open(&request, &error));
    struct host host = {.fixed = workspace_hold(request.workspace)};
    json_t *diff = call(&host, &diff_command, json_object());
    ck_assert_str_eq(text_at(json_object_get(diff, "before"), "path"), "open.sqlite");
    ck_assert_str_eq(text_at(json_object_get(diff, "after"), "path"), "run.sqlite");
    json_decref(diff);
    host_free(&host);
    request_free(&request);
}
