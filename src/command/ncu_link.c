/* Reports beside a profile: which kernels they explain, and keeping them with its session. */
#include "base/file.h"
#include "command/ncu.h"
#include "command/tuning.h"
#include "ncu/kernel_link.h"
#include "reports.h"

static const struct column columns[] = {
    {"name", "kernel", VALUE_TEXT, false},        {"total_ns", "total", VALUE_DURATION, false},
    {"count", "calls", VALUE_COUNT, false},       {"grid", "grid", VALUE_TEXT, false},
    {.key = "block", .type = VALUE_TEXT},         {"launch", "launch", VALUE_ID, false},
    {"match", "match", VALUE_TEXT, false},        {"bound", "verdict", VALUE_TEXT, false},
    {"command", "profile it", VALUE_CODE, false},
};

void kernel_add_command(struct buffer *out, struct event kernel, const struct rounds *rounds,
                        const struct tool_help *ncu)
{
    const json_t *words = json_object_get(tuning_run(rounds), "command");
    kernel_add_ncu_command(out, kernel, ncu);
    buffer_add(out, words ? " " : " COMMAND");
    tuning_add_run_command(out, tuning_run(rounds));
}

static struct short_text shape_of(const uint32_t sides[3])
{
    return launch_shape((const uint64_t[]){sides[0], sides[1], sides[2]});
}

static void add_key(struct buffer *key, struct event kernel)
{
    event_add_full_name(key, kernel);
    buffer_format(key, " %s %s", shape_of(event_class_of(kernel)->kernel.grid).text,
                  shape_of(event_class_of(kernel)->kernel.block).text);
}

/* Returns whether the row has a command. */
static bool add_row(struct result *result, const struct workspace *workspace,
                    const struct rounds *rounds, const struct group *group, vec_text *obstacles)
{
    const struct launch_set *set = workspace->launches;
    const struct event_class *event_class = event_class_of(group->largest);
    struct kernel_link link = kernel_link_find(set, group->largest);
    struct short_text shapes[] = {shape_of(event_class->kernel.grid),
                                  shape_of(event_class->kernel.block)};
    struct buffer command = {0};
    bool is_linked = link.launch != NONE;
    const char *obstacle = kernel_ncu_obstacle(group->largest);
    if (!is_linked && obstacle)
        vec_text_add_once(obstacles, obstacle, strlen(obstacle));
    if (!obstacle && (!is_linked || link.differs))
        kernel_add_command(&command, group->largest, rounds, &workspace->ncu_help);
    const struct value row[LENGTH(columns)] = {
        value_of_text(event_name(group->largest)),
        value_of(group->total),
        value_of(group->count),
        value_of_text(event_class->kernel.grid[0] == NONE ? NULL : shapes[0].text),
        value_of_text(event_class->kernel.block[0] == NONE ? NULL : shapes[1].text),
        value_of_id(link.launch),
        is_linked ? value_of_text(link.differs ? "loose" : "exact") : UNKNOWN,
        value_of_text(is_linked ? launch_bound(set->launches.at[link.launch]) : NULL),
        value_of_text(command.at)};
    report_add_event_row(result, row, group->largest);
    bool has_command = command.count > 0;
    buffer_free(&command);
    return has_command;
}

static bool run_link(struct request *request, struct result *result, struct error *error)
{
    struct rounds rounds;
    vec_text obstacles = {0};
    bool has_command = false;
    if (!request_launches(request, error))
        return false;
    workspace_ask_ncu(request->workspace);
    rounds_open(&rounds, request->session);
    struct grouping grouping =
        grouping_of_kinds(&request->selection, KIND(EVENT_KERNEL), add_key, MEASURE_TIME);
    vec_keyed order = grouping_by_total(&grouping);
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (each, &order)
        if (result_wants_row(result))
            has_command |= add_row(result, request->workspace, &rounds,
                                   grouping_at(&grouping, each->item), &obstacles);
    if (has_command)
        result_note(result, "a command is for the longest call; " NCU_SKIP_CAVEAT);
    vec_each (obstacle, &obstacles)
        result_note(result, "no command where %s", *obstacle);
    vec_text_free(&obstacles);
    report_explain_no_rows(result, request, KIND(EVENT_KERNEL));
    grouping_free(&grouping);
    rounds_close(&rounds);
    return true;
}

struct attachment {
    const struct session *session;
    struct launch_set given;
    bool clears;
    size_t count; /* of all that are attached afterwards */
};

static void attach(json_t *document, void *context)
{
    struct attachment *attachment = context;
    char *folder = file_full_path(attachment->session->folder);
    json_t *entries = json_array();
    if (!attachment->clears)
        json_array_extend(entries, json_object_get(document, "reports"));
    vec_each (report, &attachment->given.reports) {
        char *absolute = file_full_path((*report)->path);
        char *relative = file_relative_path(folder, absolute);
        for (size_t n = json_array_size(entries); n-- > 0;)
            if (!strcmp(document_get_text(json_array_get(entries, n), "relative_path", ""),
                        relative))
                json_array_remove(entries, n);
        json_array_append_new(entries, json_pack("{soso}", "relative_path", document_text(relative),
                                                 "absolute_path", document_text(absolute)));
        free(relative);
        free(absolute);
    }
    attachment->count = json_array_size(entries);
    json_object_set_new(document, "reports", entries);
    free(folder);
}

static bool run_attach(struct request *request, struct result *result, struct error *error)
{
    struct attachment attachment = {.session = request->session,
                                    .clears = request_find(request, "clear") != NULL};
    if (request->workspace->is_reports_only ||
        (!attachment.clears && !request->workspace->reports.count))
        return error_usage(error,
                           "ncu attach needs a profile and reports, or a profile and --clear");
    bool kept = true;
    vec_each (path, &request->workspace->reports)
        kept = kept && launch_set_add(&attachment.given, *path, error);
    kept = kept && request_check_session(request, error) &&
           session_edit(request->session, REPORTS_FILE, attach, &attachment, error);
    result_note(result, "the session has %s", number_of((int64_t)attachment.count, "report").text);
    launch_set_free(&attachment.given);
    return kept;
}

const struct command ncu_link_command = {
    .name = "ncu link",
    .summary = "match a profile's kernels to their reports",
    .usage = "PROFILE... [REPORT...] [flags]",
    .is_of_reports = true,
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .takes_reports = true,
    .run = run_link,
};

static const struct parameter parameters[] = {
    {"clear", PARAMETER_FLAG, .help = "first drop the reports that are attached"},
    {0},
};

const struct command ncu_attach_command = {
    .name = "ncu attach",
    .summary = "keep reports with a profile's session",
    .usage = "PROFILE... REPORT... [flags]",
    .is_of_reports = true,
    .ignores = COMMON_LOADING | COMMON_LIMIT,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_SESSION,
    .takes_reports = true,
    .parameters = parameters,
    .run = run_attach,
};
