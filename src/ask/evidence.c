/* Runs the commands that an answer rests on. */
#include "base/text.h"
#include "inquiry.h"

static json_t *arguments_of_scope(const struct scope *scope)
{
    struct buffer flags = {0};
    vec_text words = {0};
    json_t *arguments = json_object();
    scope_add_flags(&flags, scope, true);
    text_split(buffer_text(&flags), &words);
    for (size_t i = 0; i < words.count; i++) {
        const char *name = words.at[i] + strlen("--");
        bool is_list = !strcmp(name, "trim") || !strcmp(name, "nvtx");
        if (!strcmp(name, "regex")) {
            json_object_set_new(arguments, name, json_true());
        } else if (!is_list && i + 1 < words.count) {
            json_object_set_new(arguments, name, document_text(words.at[++i]));
        } else {
            if (!json_object_get(arguments, name))
                json_object_set_new(arguments, name, json_array());
            for (int left = strcmp(name, "trim") ? 1 : 2; left && i + 1 < words.count; left--)
                json_array_append_new(json_object_get(arguments, name),
                                      document_text(words.at[++i]));
        }
    }
    vec_text_free(&words);
    buffer_free(&flags);
    return arguments;
}

json_t *evidence_gather(struct inquiry *inquiry, const struct command *command, json_t *arguments,
                        struct error *error)
{
    json_t *all = command->input == INPUT_PROFILES || command->input == INPUT_PATHS
                      ? arguments_of_scope(&inquiry->request->scope)
                      : json_object();
    json_object_update(all, arguments);
    json_t *answer = host_call(&inquiry->host, command, all, error);
    json_decref(all);
    if (!answer)
        return NULL;

    json_object_del(answer, "version");
    document_each (earlier, inquiry->evidence) {
        if (json_equal(earlier, answer)) {
            json_decref(answer);
            return earlier;
        }
    }
    json_array_append_new(inquiry->evidence, answer);
    return answer;
}
