/* One question on its way to an answer. */
#pragma once

#include <ctype.h>

#include "base/document.h"
#include "request/call.h"

struct inquiry {
    struct request *request;
    struct host host;
    const char *question;
    json_t *earlier;  /* the stored turns that it follows, oldest first */
    json_t *evidence; /* the answers of the commands that were run */
    char *model;      /* or NULL */
    char *step;       /* the iterations that were meant without a model; or NULL */
    struct buffer answer;
    bool is_answered;
    vec_text flagged; /* figures of the answer that are not in the evidence */
    vec_text warnings;
};

/*
 * evidence.c: runs a command, in the question's scope unless `arguments` say otherwise. The inquiry
 * keeps the answer. NULL on failure.
 */
json_t *evidence_gather(struct inquiry *inquiry, const struct command *command, json_t *arguments,
                        struct error *error);

static inline bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* topics.c: answers without a model. */
bool topics_answer(struct inquiry *inquiry, struct error *error);

/* mentions.c: the iterations that the question names, as a value of --iteration; or NULL. */
char *mentioned_step(const char *question);

/* The GPU that the question names; or -1. */
int64_t mentioned_gpu(const char *question);

/* The longest name of a range or a kernel in the question, to be freed; or NULL. */
char *mentioned_name(const char *question, const struct trace *trace, bool *is_kernel);

/*
 * sentence.c: `pattern` with each {key} replaced by that value of `row`, and without each [part]
 * whose first value is unknown.
 */
void sentence_add(struct buffer *out, const char *pattern, const json_t *row);

/* The unit of a number in a command's answer, which the words of its key tell. */
enum value_type value_type_of_key(const char *key);

/* dialogue.c: answers with the model that the environment names. */
bool dialogue_is_configured(void);
bool dialogue_answer(struct inquiry *inquiry, struct error *error);

/* figures.c: fills `flagged`. */
void figures_check(struct inquiry *inquiry);

/* conversation.c: this user's last turn and those that it follows, oldest first. */
json_t *conversation_read(const struct session *session, vec_text *warnings);
bool conversation_keep(const struct inquiry *inquiry, struct error *error);

/* page.c: the answer and its evidence, safe for a terminal. */
void page_write(const struct inquiry *inquiry, struct result *result);
