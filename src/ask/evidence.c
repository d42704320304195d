/* Runs the commands that an answer rests on. */
#include "inquiry.h"

json_t *evidence_gather(struct inquiry *inquiry, const struct command *command, json_t *arguments,
                        struct error *error)
{
    json_t *all = command->input == INPUT_PROFILES || command->input == INPUT_PATHS
                      ? call_arguments_of_scope(&inquiry->request->scope)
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
