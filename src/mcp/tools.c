#include "tools.h"

#include "command/registry.h"

/* What a model needs to know beyond a command's summary. */
static const char *const advice[][2] = {
    {"list", "Call this first if you do not know the profile's path."},
    {"info", "Start here: it says what was traced, and the span to choose windows from."},
    {"diagnose",
     "Use it for 'why is this slow'. Each finding has an id for propose, and evidence."},
    {"propose", "Needs diagnose first. It records the proposal, and changes no code."},
    {"diff", "paths is [before, after], or for jobs [before..., \"vs\", after...]. The user "
             "captures the run after."},
    {"decide",
     "Needs a diff first. paths is the run before. A decision is final, so ask the user."},
    {"report iterations", "Use it to find a slow step, and give its iteration to other tools."},
    {"report step", "Use it for 'why is this step slow'."},
    {"report gaps", "Use it for 'why is the GPU idle'."},
    {"search", "Use it to find single events and their times."},
    {"tree", "Set merge and a small depth for an overview."},
    {"render",
     "Here it takes no keys: use it to see the timeline of a window (trim) or an iteration."},
    {"sql", "Read-only SQLite. Call schema first, and prefer a report where one fits."},
    {"bookmark add", "The user sees it at once in the terminal and the browser."},
    {"ncu summary", "Start here for a .ncu-rep; its launch numbers are for the other ncu tools."},
};

static json_t *tool_of(const struct command *command)
{
    char *name = command_call_name(command);
    struct buffer text = {0};
    buffer_format(&text, "nsyscope %s: %s.", command->name, command->summary);
    for (size_t i = 0; i < LENGTH(advice); i++)
        if (!strcmp(advice[i][0], command->name))
            buffer_format(&text, " %s", advice[i][1]);
    json_t *tool = json_pack("{ss ss so s{sbsbsb}}", "name", name, "description", text.at,
                             "inputSchema", command_schema(command, true), "annotations",
                             "readOnlyHint", command->effect == EFFECT_READS, "destructiveHint",
                             strstr(name, "_remove") != NULL, "openWorldHint", false);
    buffer_free(&text);
    free(name);
    return tool;
}

/* Without those that only a canvas has a use for. */
json_t *tools_list(const struct command *const more[])
{
    const struct command *const *lists[] = {registry, more};
    json_t *tools = json_array();
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const struct command *const *each = lists[i]; *each; each++)
            if (command_is_callable(*each) && *each != &lanes_command &&
                *each != &branches_command && *each != &event_command)
                json_array_append_new(tools, tool_of(*each));
    return tools;
}

json_t *tools_call(struct host *host, const struct command *command, json_t *arguments)
{
    struct error error = {0};
    struct buffer text = {0};
    json_t *answer = host_call(host, command, arguments, &error);
    if (json_is_string(json_object_get(answer, "text")) &&
        !json_array_size(json_object_get(answer, "rows")))
        buffer_add(&text, document_get_text(answer, "text", ""));
    else if (answer)
        document_add(&text, json_incref(answer), JSON_COMPACT | JSON_REAL_PRECISION(15));
    else
        buffer_format(&text, "%s%s%s", error.message, *error.hint ? "; " : "", error.hint);
    if (!answer && strstr(error.message, "longer than any profile"))
        buffer_add(&text, "; a bare number is seconds, so write nanoseconds as \"1500ns\"");
    if (!answer && strstr(error.message, "No such file"))
        buffer_add(&text, "; the tool list names a folder's profiles");
    json_t *result = json_pack("{s[{ssso}]sbso*}", "content", "type", "text", "text",
                               document_text(buffer_text(&text)), "isError", !answer,
                               "structuredContent", answer);
    buffer_free(&text);
    return result;
}
