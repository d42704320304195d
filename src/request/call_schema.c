/* Which commands and parameters programs get, and their JSON Schema. */
#include "call_parts.h"

bool command_is_callable(const struct command *command)
{
    return command->effect <= EFFECT_WRITES_SESSION && command->input != INPUT_NONE;
}

struct short_text command_call_name(const struct command *command)
{
    struct short_text name = short_text_of("%s", command->name);
    for (char *space = name.text; (space = strchr(space, ' '));)
        *space = '_';
    return name;
}

const struct command *command_called(const char *name)
{
    for (const struct command *const *commands = registry; *commands; commands++)
        if (command_is_callable(*commands) && !strcmp(command_call_name(*commands).text, name))
            return *commands;
    return NULL;
}

static bool is_offered(const struct parameter *parameter, bool has_paths)
{
    return parameter->offer == OFFER_TO_ALL || (parameter->offer == OFFER_WITH_PATHS && has_paths);
}

const struct parameter *call_parameter(const struct command *command, bool has_paths,
                                       const char *key)
{
    struct parameter_lists all = command_parameters(command);
    for (const struct parameter_list *list = all.lists; list->title; list++)
        for (const struct parameter *each = list->parameters; each->name; each++)
            if (!strcmp(each->name, key) && is_offered(each, has_paths))
                return each;
    return NULL;
}

static json_t *schema_of(const struct parameter *parameter)
{
    const char *help = parameter->help ? parameter->help : parameter->name;
    if (parameter->type == PARAMETER_FLAG)
        return json_pack("{ssss}", "type", "boolean", "description", help);
    if (parameter->type == PARAMETER_INTEGER)
        return json_pack("{ssss}", "type", "integer", "description", help);
    if (parameter->choices && parameter->type != PARAMETER_CHOICES) {
        json_t *choices = json_array();
        for (const char *const *choice = parameter->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        return json_pack("{ssssso}", "type", "string", "description", help, "enum", choices);
    }
    char *placeholder = parameter_placeholder(parameter);
    json_t *text = json_sprintf("%s (%s)", help, placeholder);
    free(placeholder);
    if (parameter->type == PARAMETER_SPAN || parameter->repeats)
        return json_pack("{sss{ss}so}", "type", "array", "items", "type", "string", "description",
                         text);
    return json_pack("{ssso}", "type", "string", "description", text);
}

static bool is_in_schema(const struct command *command, const struct parameter *parameter,
                         bool has_paths)
{
    return is_offered(parameter, has_paths) && command_honours(command, parameter) &&
           !(parameter->writes && command->effect == EFFECT_READS);
}

static void add_paging(json_t *properties, bool is_brief)
{
    document_extend(
        properties,
        is_brief
            ? json_pack("{s{ss}s{ss}}", "limit", "type", "integer", "offset", "type", "integer")
            : json_pack("{s{sssisiss}s{sssiss}}", "limit", "type", "integer", "minimum", 1,
                        "maximum", CALL_MOST_ROWS, "description",
                        "the most rows to return (default: 50)", "offset", "type", "integer",
                        "minimum", 0, "description",
                        "the first row to return; pass on an answer's next_offset"));
}

json_t *command_schema(const struct command *command, bool has_paths, bool is_brief)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    struct parameter_lists all = command_parameters(command);
    if (has_paths)
        json_object_set_new(
            properties, "paths",
            json_pack("{sss{ss}ss}", "type", "array", "items", "type", "string", "description",
                      command->input == INPUT_FOLDER
                          ? "one folder"
                          : "a profile, a job's files, an ncu report, or a session directory"));
    if (has_paths && command->input != INPUT_FOLDER)
        json_array_append_new(required, json_string("paths"));
    for (const struct parameter_list *list = all.lists; list->title; list++) {
        for (const struct parameter *each = list->parameters; each->name; each++) {
            bool is_common = list->parameters != command->parameters;
            if (!is_in_schema(command, each, has_paths) ||
                (is_brief && is_common && !each->is_usual))
                continue;
            json_object_set_new(properties, each->name, schema_of(each));
            if ((!parameter_is_flag(each) && !each->is_optional) || each->is_required)
                json_array_append_new(required, json_string(each->name));
        }
    }
    add_paging(properties, is_brief);
    return json_pack("{sssososo*}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", is_brief ? NULL : json_false());
}
