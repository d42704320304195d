/* One line of input at the foot of the screen, with history and completion. */
#pragma once

#include "action.h"
#include "analysis/scope.h"
#include "view/screen.h"

/* What a prompt is for. Only `accept` is required. */
struct question {
    const char *label;
    const char *hint; /* shown while the line is empty */
    /* False keeps the prompt open, with the error above it. It may open another prompt. */
    bool (*accept)(struct viewer *viewer, const char *text, struct error *error);
    void (*change)(struct viewer *viewer, const char *text);
    void (*cancel)(struct viewer *viewer);
    void (*toggle_regex)(struct viewer *viewer); /* after the prompt's `is_regex` has changed */
    /* Adds all that could stand at the end of `before`, the line up to the word being typed. */
    void (*suggest)(const struct viewer *viewer, const char *before, vec_text *words);
};

struct past_answer {
    const struct question *question;
    char *text;
};

struct prompt {
    const struct question *question; /* NULL while there is no prompt */
    struct buffer line;
    size_t caret;
    bool is_offer; /* the line is a suggestion, which typing replaces */
    bool is_regex;
    struct scope before; /* the viewer's when the prompt was opened, for a question to go back to */
    VEC(struct past_answer) history;
    size_t recalled; /* the entry that is showing, or the history's length */
};

void prompt_open(struct viewer *viewer, const struct question *question, const char *offer);

/* Gives the user a line to go on with. `is_regex` and `before` stay as they were. */
void prompt_reopen(struct prompt *prompt, const struct question *question, const char *line);

void prompt_free(struct prompt *prompt);
void prompt_type(struct viewer *viewer, uint32_t character);
void prompt_act(struct viewer *viewer, enum action action);
void prompt_draw(const struct prompt *prompt, const struct canvas *canvas);
