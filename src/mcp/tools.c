#include "tools.h"

static json_t *tool_of(const struct command *command)
{
    struct buffer text = {0};
    buffer_format(&text, "nsyscope %s: %s.", command->name, command->summary);
    if (command->advice)
        buffer_format(&text, " %s", command->advice);
    json_t *tool = json_pack("{ss ss so s{sbsbsb}}", "name", command_call_name(command).text,
                             "description", text.at, "inputSchema", command_schema(command, true),
                             "annotations", "readOnlyHint", command->effect == EFFECT_READS,
                             "destructiveHint", command->is_destructive, "openWorldHint", false);
    buffer_free(&text);
    return tool;
}

json_t *tools_list(void)
{
    json_t *tools = json_array();
    for (const struct command *const *each = registry; *each; each++)
        if (command_is_callable(*each) && !((*each)->hidden_from & FRONT_MCP))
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
    if (!answer && error.cause == CAUSE_BARE_NUMBER)
        buffer_add(&text, "; a bare number is seconds, so write nanoseconds as \"1500ns\"");
    if (!answer && error.cause == CAUSE_NOT_FOUND)
        buffer_add(&text, "; the tool list names a folder's profiles");
    json_t *result = json_pack("{s[{ssso}]sbso*}", "content", "type", "text", "text",
                               document_text(buffer_text(&text)), "isError", !answer,
                               "structuredContent", answer);
    buffer_free(&text);
    return result;
}
