/* Each turn is a file, ask/N.json, that names the one it follows. People's turns may interleave. */
#include <errno.h>

#include "base/file.h"
#include "inquiry.h"

enum { MOST_EARLIER_TURNS = 8, MOST_TRIES = 100 };

static struct short_text name_of(int64_t number)
{
    return short_text_of("ask/%lld.json", (long long)number);
}

static int64_t count_turns(const struct session *session)
{
    int64_t count = 0;
    while (session->folder && file_is_in(session->folder, name_of(count + 1).text))
        count++;
    return count;
}

json_t *conversation_read(const struct session *session, vec_text *warnings)
{
    json_t *turns = json_array();
    json_t *signature = session_signature();
    int64_t number = count_turns(session);
    while (number > 0 && json_array_size(turns) < MOST_EARLIER_TURNS) {
        json_t *turn = session_read(session, name_of(number).text, warnings);
        int64_t before = number - 1;
        if (json_equal(json_object_get(turn, "author"), json_object_get(signature, "author")) &&
            *document_get_text(turn, "question", "") && *document_get_text(turn, "answer", "")) {
            json_object_set_new(turn, "number", json_integer(number));
            json_array_insert(turns, 0, turn);
            if (!document_get_integer(turn, "follows", &before) || before >= number)
                before = 0;
        }
        json_decref(turn);
        number = before;
    }
    json_decref(signature);
    return turns;
}

static json_t *store(const struct inquiry *inquiry)
{
    json_t *turn = session_signature();
    json_t *commands = json_array();
    json_t *last = json_array_get(inquiry->earlier, json_array_size(inquiry->earlier) - 1);
    document_each (answer, inquiry->evidence)
        json_array_append(commands, json_object_get(answer, "command"));
    document_extend(
        turn, json_pack("{so so so so so so sO?}", "question", document_text(inquiry->question),
                        "answer", document_text(buffer_text(&inquiry->answer)), "model",
                        document_text(inquiry->model), "step", document_text(inquiry->step),
                        "evidence", commands, "flagged", document_texts(&inquiry->flagged),
                        "follows", json_object_get(last, "number")));
    return turn;
}

bool conversation_keep(const struct inquiry *inquiry, struct error *error)
{
    const struct session *session = inquiry->request->session;
    if (!request_check_session(inquiry->request, error))
        return false;
    json_t *turn = store(inquiry);
    int64_t count = count_turns(session);
    bool kept = false;
    for (int tries = 1; !kept && tries <= MOST_TRIES && (tries == 1 || errno == EEXIST); tries++)
        kept = session_write(session, name_of(count + tries).text, turn, false, error);
    json_decref(turn);
    return kept;
}
