#include "request/toolbox.h"

static bool is_listed(const struct toolbox *box, const struct command *command)
{
    return box->offers(command, box->context) && !(command->hidden_from & box->front);
}

static json_t *description_of(const struct command *command)
{
    return json_sprintf("%s.%s%s", command->summary, command->advice ? " " : "",
                        command->advice ? command->advice : "");
}

static json_t *annotations(bool only_reads, bool is_destructive, bool reaches_out)
{
    return json_pack("{sbsbsb}", "readOnlyHint", only_reads, "destructiveHint", is_destructive,
                     "openWorldHint", reaches_out);
}

static void add_tool(json_t *tools, const char *name, json_t *description, const char *schema_key,
                     json_t *schema, json_t *hints)
{
    json_array_append_new(tools, json_pack("{sssososo*}", "name", name, "description", description,
                                           schema_key, schema, "annotations", hints));
}

static void add_gateways(json_t *tools, const struct toolbox *box, const char *schema_key,
                         bool annotates)
{
    struct buffer others = {0};
    for (const struct command *const *each = registry; *each; each++)
        if (is_listed(box, *each) && !((*each)->shown_to & box->front))
            buffer_add_item(&others, " ", command_call_name(*each).text);
    add_tool(tools, "help",
             json_string("Describe a command with all of its arguments, or else list the commands. "
                         "The other tools show only their most used arguments."),
             schema_key,
             json_pack("{sss{s{ss}}}", "type", "object", "properties", "command", "type", "string"),
             annotates ? annotations(true, false, false) : NULL);
    add_tool(tools, "call",
             json_sprintf("Run another command; help gives its arguments. There are: %s",
                          buffer_text(&others)),
             schema_key,
             json_pack("{sss{s{ss}s{ss}}s[s]}", "type", "object", "properties", "command", "type",
                       "string", "arguments", "type", "object", "required", "command"),
             annotates ? annotations(false, true, true) : NULL);
    buffer_free(&others);
}

json_t *toolbox_list(const struct toolbox *box, const char *schema_key, bool annotates)
{
    json_t *tools = json_array();
    for (const struct command *const *each = registry; *each; each++) {
        const struct command *command = *each;
        if (!is_listed(box, command) || (!box->lists_all && !(command->shown_to & box->front)))
            continue;
        add_tool(tools, command_call_name(command).text, description_of(command), schema_key,
                 command_schema(command, box->has_paths, !box->lists_all),
                 annotates ? annotations(command->effect == EFFECT_READS, command->is_destructive,
                                         command->reaches_out)
                           : NULL);
    }
    if (!box->lists_all)
        add_gateways(tools, box, schema_key, annotates);
    return tools;
}

static json_t *help_on(const struct toolbox *box, const struct command *command)
{
    if (command)
        return json_pack("{sssoso}", "command", command_call_name(command).text, "description",
                         description_of(command), "arguments",
                         command_schema(command, box->has_paths, false));
    json_t *commands = json_object();
    for (const struct command *const *each = registry; *each; each++)
        if (is_listed(box, *each))
            json_object_set_new(commands, command_call_name(*each).text,
                                json_string((*each)->summary));
    return json_pack("{so}", "commands", commands);
}

static const struct command *offered(const struct toolbox *box, const char *name)
{
    const struct command *command = command_called(name);
    return command && box->offers(command, box->context) ? command : NULL;
}

bool toolbox_resolve(const struct toolbox *box, const char *name, json_t *arguments,
                     struct tool_use *use, struct error *error)
{
    bool is_help = !strcmp(name, "help");
    *use = (struct tool_use){0};
    if (!is_help && strcmp(name, "call") != 0) {
        *use = (struct tool_use){offered(box, name), json_incref(arguments), NULL};
        return use->command || error_usage(error, "there is no tool '%s'", name);
    }
    const char *wanted = document_get_text(arguments, "command", "");
    const struct command *command = offered(box, wanted);
    if (!command && (*wanted || !is_help))
        error_set(error, ERROR_USAGE, "there is no command '%s'; help lists them", wanted);
    else if (is_help)
        use->answer = help_on(box, command);
    else
        *use =
            (struct tool_use){command, json_incref(json_object_get(arguments, "arguments")), NULL};
    return true;
}
