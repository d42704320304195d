/* OpenAI's chat completions, which vLLM, Ollama and llama.cpp serve too. */
#include "base/text.h"
#include "endpoint.h"

/* It sets no limit on tokens, since servers disagree on that parameter's name. */
static json_t *body_of(const char *model, const char *instructions, json_t *messages, json_t *tools,
                       bool may_call)
{
    json_t *all = json_pack("[{ssso}]", "role", "system", "content", document_text(instructions));
    json_t *functions = json_array();
    json_array_extend(all, messages);
    document_each (tool, tools)
        json_array_append_new(functions, json_pack("{sssO}", "type", "function", "function", tool));
    return json_pack("{sosososs}", "model", document_text(model), "messages", all, "tools",
                     functions, "tool_choice", may_call ? "auto" : "none");
}

/* They are JSON in a string, which the model wrote; some local servers send an object. */
static json_t *arguments_of(const json_t *function)
{
    json_t *arguments = json_object_get(function, "arguments");
    const char *text = json_string_value(arguments);
    if (!arguments || (text && !*text_skip_spaces(text)))
        return json_object();
    return text ? json_loads(text, 0, NULL) : json_incref(arguments);
}

static bool read_reply(json_t *body, struct reply *reply, struct error *error)
{
    const json_t *choice = json_array_get(json_object_get(body, "choices"), 0);
    const json_t *message = json_object_get(choice, "message");
    const char *reason = document_get_text(choice, "finish_reason", "");
    const char *refusal = document_get_text(message, "refusal", "");
    if (*refusal)
        return error_failed(error, "the model refused: %.400s", refusal);
    if (!strcmp(reason, "content_filter"))
        return error_failed(error, "the model refused: a content filter stopped its reply");
    if (!strcmp(reason, "length")) {
        error_set(error, ERROR_FAILED, "the model's reply was cut off at its limit of tokens");
        return error_hint(error, "ask with --new, or give the model a longer context");
    }
    if (!json_is_object(message))
        return error_failed(error, "the reply is malformed: it has no choice with a message");
    document_each (call, json_object_get(message, "tool_calls")) {
        const json_t *function = json_object_get(call, "function");
        const char *id = document_get_text(call, "id", NULL);
        const char *name = document_get_text(function, "name", NULL);
        if (!id || !name)
            return error_failed(error, "the reply is malformed: a tool call has no id or name");
        json_array_append_new(reply->calls, json_pack("{ssssso?}", "id", id, "name", name,
                                                      "arguments", arguments_of(function)));
    }
    buffer_add(&reply->text, document_get_text(message, "content", ""));
    document_each (part, json_object_get(message, "content")) /* a list may also hold thinking */
        if (!strcmp(document_get_text(part, "type", "text"), "text"))
            buffer_add(&reply->text, document_get_text(part, "text", ""));
    reply->message = json_deep_copy(message);
    json_object_set_new(reply->message, "role", json_string("assistant"));
    return true;
}

static void add_results(json_t *messages, const json_t *calls)
{
    document_each (call, calls)
        json_array_append_new(messages, json_pack("{sssOsO}", "role", "tool", "tool_call_id",
                                                  json_object_get(call, "id"), "content",
                                                  json_object_get(call, "result")));
}

const struct protocol openai_protocol = {
    .name = "openai",
    .path = "/chat/completions",
    .key_header = "Authorization: Bearer ",
    .schema_key = "parameters",
    .body = body_of,
    .read = read_reply,
    .add_results = add_results,
};
