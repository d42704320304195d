#include "ask/ask.h"

#include "base/text.h"
#include "inquiry.h"

enum { MOST_QUESTION_BYTES = 8000, MOST_EVIDENCE_BYTES = 6000 };

static const struct column columns[] = {{"command", "evidence", VALUE_CODE, false}};

static void fill(struct result *result, const struct inquiry *inquiry)
{
    const json_t *last = json_array_get(inquiry->earlier, json_array_size(inquiry->earlier) - 1);
    struct buffer flagged = {0};
    result_set_columns(result, columns, LENGTH(columns));
    document_each (answer, inquiry->evidence) {
        struct value command = value_of_text(document_get_text(answer, "command", NULL));
        if (result_wants_row(result))
            result_add_row(result, &command, NULL);
    }
    vec_each (figure, &inquiry->flagged)
        buffer_add_item(&flagged, "; ", *figure);
    result_add_figure(result, "question", "question", VALUE_TEXT, value_of_text(inquiry->question));
    result_add_figure(result, "answer", "answer", VALUE_TEXT,
                      value_of_text(buffer_text(&inquiry->answer)));
    result_add_figure(result, "answered", "answered", VALUE_FLAG, value_of(inquiry->is_answered));
    result_add_figure(result, "model", "model", VALUE_TEXT, value_of_text(inquiry->model));
    result_add_figure(result, "flagged", "flagged", VALUE_TEXT,
                      value_of_text(buffer_text(&flagged)));
    result_add_figure(result, "follows", "follows", VALUE_ID,
                      value_if(last, json_integer_value(json_object_get(last, "number"))));
    buffer_free(&flagged);
    result_warn_each(result, &inquiry->warnings);
    page_write(inquiry, result);
}

static void inquiry_free(struct inquiry *inquiry)
{
    host_free(&inquiry->host);
    json_decref(inquiry->earlier);
    json_decref(inquiry->evidence);
    free(inquiry->model);
    free(inquiry->step);
    buffer_free(&inquiry->answer);
    vec_text_free(&inquiry->flagged);
    vec_text_free(&inquiry->warnings);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *question = text_skip_spaces(request_text(request, "question", ""));
    if (!*question)
        return error_usage(error, "the question is empty");
    if (strlen(question) > MOST_QUESTION_BYTES)
        return error_usage(error, "the question is longer than %d bytes", MOST_QUESTION_BYTES);

    /* The evidence goes by this request's steps, which its --marker may have chosen. */
    request_iterations(request, ERROR_IGNORED);
    struct workspace *workspace = workspace_lend(request->workspace);
    workspace_set_steps(workspace, request->steps);
    struct inquiry inquiry = {
        .request = request,
        .host = {.fixed = workspace,
                 .most_bytes = MOST_EVIDENCE_BYTES,
                 .keeps_nothing = true,
                 .progress = request->load.progress},
        .question = question,
        .evidence = json_array(),
    };
    inquiry.earlier = request_find(request, "new")
                          ? json_array()
                          : conversation_read(request->session, &inquiry.warnings);
    bool done = dialogue_is_configured() && !request_find(request, "no-model")
                    ? dialogue_answer(&inquiry, error)
                    : topics_answer(&inquiry, error);
    struct error problem;
    if (done && progress_cancelled(request->load.progress))
        done = error_cancelled(error);
    if (done && inquiry.is_answered && !conversation_keep(&inquiry, &problem))
        vec_push(&inquiry.warnings, memory_format("the answer is not kept: %s", problem.message));
    if (done)
        fill(result, &inquiry);
    inquiry_free(&inquiry);
    return done;
}

static const struct parameter parameters[] = {
    {"question", PARAMETER_WORD, "QUESTION",
     .help = "the question, in quotes: \"why is step 12 slow?\""},
    {"new", PARAMETER_FLAG, .help = "start a new conversation"},
    {"no-model", PARAMETER_FLAG, .help = "use no model, even if one is set"},
    {0},
};

const struct command ask_command = {
    .name = "ask",
    .reaches_out = true,
    .summary = "answer a question, with a language model if one is set",
    .group = GROUP_LOOK,
    .hidden_from = FRONT_ASK | FRONT_PROMPT,
    .effect = EFFECT_WRITES_SESSION,
    .input = INPUT_PROFILES,
    .parameters = parameters,
    .run = run,
};
