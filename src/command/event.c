#include "analysis/host_code.h"
#include "command/registry.h"
#include "graph/slack.h"
#include "page_rows.h"
#include "path_rows.h"

static const struct column columns[] = {
    {"title", "what", VALUE_TEXT, false},
    {"text", "value", VALUE_TEXT, false},
};

static void add_slack(vec_details *details, struct result *result, const struct request *request,
                      struct event event)
{
    struct graph_request wanted = graph_request_of(request);
    struct slacks slacks = {0};
    bool is_lower_bound = false;
    wanted.window = slack_window(event);
    if (span_exists(wanted.window))
        slacks_make(&slacks, wanted, ERROR_IGNORED);
    int64_t slack_ns = slack_of(&slacks, event, &is_lower_bound);
    slack_add_detail(details, &slacks, event);
    result_add_figure(result, "slack_ns", NULL, VALUE_DURATION, value_if(slack_ns >= 0, slack_ns));
    slacks_free(&slacks);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const struct subset *subset = request_file(request, error);
    int64_t id = request_integer(request, "id", -1);
    if (!subset)
        return false;
    if (id < 0 || (size_t)id >= subset->profile->events.start_ns.count)
        return error_usage(error, "--id must be an event's number, from lanes or branches");
    struct event event = {subset->profile, (uint32_t)id};
    struct event link = event_link(event);
    struct buffer name = {0};
    vec_details details = {0};
    details_of(&details, request->trace, event);
    add_slack(&details, result, request, event);
    host_code_read(event.profile, &request->load);
    host_code_add_event(&details, event);
    result_set_columns(result, columns, LENGTH(columns));
    result->wraps_last = true;
    vec_each (detail, &details)
        result_add_row(result,
                       (struct value[]){value_of_text(detail->title), value_of_text(detail->text)},
                       NULL);
    event_add_shown_name(&name, event, false);
    result_add_figure(result, "name", NULL, VALUE_TEXT, value_of_text(buffer_text(&name)));
    result_add_figure(result, "start_ns", NULL, VALUE_TIME, value_of(event_span(event).start_ns));
    result_add_figure(result, "end_ns", NULL, VALUE_TIME, value_of(event_span(event).end_ns));
    result_add_figure(result, "link", NULL, VALUE_ID, value_if(link.profile, link.id));
    buffer_free(&name);
    details_free(&details);
    return true;
}

static const struct parameter parameters[] = {
    {"id", PARAMETER_INTEGER, "N", .help = "the event's number, from lanes or branches",
     .most = UINT32_MAX},
    FILE_PARAMETER,
    {0},
};

const struct command event_command = {
    .name = "event",
    .summary = "show the details of one event",
    .hidden_from = FRONT_MCP | FRONT_ASK,
    .ignores = COMMON_SCOPE,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
