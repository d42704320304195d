/* Anthropic's Messages API. */
#include "endpoint.h"

enum { MOST_TOKENS = 8192 };

static json_t *body_of(const char *model, const char *instructions, json_t *messages, json_t *tools,
                       bool may_call)
{
    return json_pack("{so si so sO sO s{ss}}", "model", document_text(model), "max_tokens",
                     MOST_TOKENS, "system", document_text(instructions), "messages", messages,
                     "tools", tools, "tool_choice", "type", may_call ? "auto" : "none");
}

static bool read_reply(json_t *body, struct reply *reply, struct error *error)
{
    json_t *content = json_object_get(body, "content");
    const char *reason = document_get_text(body, "stop_reason", "");
    if (!strcmp(reason, "refusal"))
        return error_failed(error, "the model refused to answer");
    if (!strcmp(reason, "max_tokens") || !strcmp(reason, "model_context_window_exceeded")) {
        error_set(error, ERROR_FAILED, "the model's reply was cut off at its limit of tokens");
        return error_hint(error, "ask a narrower question, with --new");
    }
    if (!json_is_array(content))
        return error_failed(error, "the reply is malformed: it has no list of content");
    document_each (block, content) {
        const char *type = document_get_text(block, "type", "");
        const char *id = document_get_text(block, "id", NULL);
        const char *name = document_get_text(block, "name", NULL);
        if (!strcmp(type, "text"))
            buffer_add(&reply->text, document_get_text(block, "text", ""));
        if (strcmp(type, "tool_use") != 0)
            continue;
        if (!id || !name)
            return error_failed(error, "the reply is malformed: a tool call has no id or name");
        json_array_append_new(reply->calls,
                              json_pack("{sssssO?}", "id", id, "name", name, "arguments",
                                        json_object_get(block, "input")));
    }
    reply->message = json_pack("{sssO}", "role", "assistant", "content", content);
    return true;
}

static void add_results(json_t *messages, const json_t *calls)
{
    json_t *blocks = json_array();
    document_each (call, calls)
        json_array_append_new(blocks, json_pack("{sssOsOsO}", "type", "tool_result", "tool_use_id",
                                                json_object_get(call, "id"), "content",
                                                json_object_get(call, "result"), "is_error",
                                                json_object_get(call, "failed")));
    json_array_append_new(messages, json_pack("{ssso}", "role", "user", "content", blocks));
}

const struct protocol anthropic_protocol = {
    .name = "anthropic",
    .path = "/messages",
    .key_header = "x-api-key: ",
    .header = "anthropic-version: 2023-06-01",
    .schema_key = "input_schema",
    .body = body_of,
    .read = read_reply,
    .add_results = add_results,
};
