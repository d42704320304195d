#include <strings.h>
#include <unigbrk.h>

#include "rows.h"

enum { LONGEST_LINE = 4096 };

static void set_line(struct prompt *prompt, const char *text)
{
    buffer_cut(&prompt->line, 0);
    buffer_add(&prompt->line, text);
    prompt->caret = prompt->line.count;
}

void prompt_reopen(struct prompt *prompt, const struct question *question, const char *line)
{
    prompt->question = question;
    prompt->recalled = prompt->history.count;
    prompt->is_offer = false;
    set_line(prompt, line);
}

void prompt_open(struct viewer *viewer, const struct question *question, const char *offer)
{
    struct prompt *prompt = &viewer->prompt;
    prompt_reopen(prompt, question, offer);
    prompt->is_offer = *offer != '\0';
    scope_copy(&prompt->before, rows_wanted_scope(viewer));
    prompt->is_regex = prompt->before.regex;
}

void prompt_free(struct prompt *prompt)
{
    vec_each (answer, &prompt->history)
        free(answer->text);
    vec_free(&prompt->history);
    buffer_free(&prompt->line);
    scope_free(&prompt->before);
}

static void changed(struct viewer *viewer)
{
    struct prompt *prompt = &viewer->prompt;
    if (prompt->question->change)
        prompt->question->change(viewer, buffer_text(&prompt->line));
}

static void replace(struct viewer *viewer, size_t from, size_t to, const char *text)
{
    struct prompt *prompt = &viewer->prompt;
    const char *old = buffer_text(&prompt->line);
    char *line = memory_format("%.*s%s%s", (int)from, old, text, old + to);
    if (strlen(line) <= LONGEST_LINE) {
        set_line(prompt, line);
        prompt->caret = from + strlen(text);
        changed(viewer);
    } else {
        viewer_warn(viewer, "a line can be at most %d bytes long", LONGEST_LINE);
    }
    free(line);
}

void prompt_type(struct viewer *viewer, uint32_t character)
{
    struct prompt *prompt = &viewer->prompt;
    struct buffer text = {0};
    buffer_add_character(&text, character);
    replace(viewer, prompt->is_offer ? 0 : prompt->caret, prompt->caret, buffer_text(&text));
    prompt->is_offer = false;
    buffer_free(&text);
}

static size_t beside_caret(const struct prompt *prompt, bool right)
{
    const uint8_t *start = (const uint8_t *)buffer_text(&prompt->line);
    const uint8_t *at = right ? u8_grapheme_next(start + prompt->caret, start + prompt->line.count)
                              : u8_grapheme_prev(start + prompt->caret, start);
    return at ? (size_t)(at - start) : prompt->caret;
}

static size_t word_start(const struct prompt *prompt, bool past_spaces)
{
    size_t at = prompt->caret;
    while (past_spaces && at && prompt->line.at[at - 1] == ' ')
        at--;
    while (at && prompt->line.at[at - 1] != ' ')
        at--;
    return at;
}

/* Completes as far as the candidates agree, and lists them where they do not. */
static void complete(struct viewer *viewer)
{
    struct prompt *prompt = &viewer->prompt;
    size_t start = word_start(prompt, false);
    size_t typed = prompt->caret - start;
    char *before = memory_text_part(buffer_text(&prompt->line), start);
    vec_text words = {0};
    prompt->question->suggest(viewer, before, &words);

    struct buffer common = {0};
    struct buffer list = {0};
    size_t matches = 0;
    vec_each (word, &words) {
        if (strncasecmp(*word, buffer_text(&prompt->line) + start, typed) != 0)
            continue;
        if (!matches++)
            buffer_add(&common, *word);
        while (strncmp(buffer_text(&common), *word, common.count) != 0)
            buffer_cut(&common, common.count - 1);
        buffer_format(&list, "%s  ", *word);
    }
    if (matches == 1)
        buffer_add(&common, " ");
    if (common.count >= typed && matches)
        replace(viewer, start, prompt->caret, buffer_text(&common));
    if (matches != 1)
        viewer_say(viewer, "%s", matches ? list.at : "nothing completes that");
    buffer_free(&common);
    buffer_free(&list);
    vec_text_free(&words);
    free(before);
}

static void recall(struct viewer *viewer, bool older)
{
    struct prompt *prompt = &viewer->prompt;
    size_t at = prompt->recalled;
    do
        at = older ? at - 1 : at + 1;
    while (at < prompt->history.count && prompt->history.at[at].question != prompt->question);
    if (at > prompt->history.count)
        return;
    prompt->recalled = at;
    replace(viewer, 0, prompt->line.count,
            at < prompt->history.count ? prompt->history.at[at].text : "");
}

/* A refused line is kept too, so that closing the prompt loses nothing that was typed. */
static void remember(struct prompt *prompt, const struct question *question, const char *text)
{
    const struct past_answer *last = prompt->history.count ? vec_last(&prompt->history) : NULL;
    bool is_repeat = last && last->question == question && !strcmp(last->text, text);
    if (*text && !is_repeat)
        vec_push(&prompt->history, (struct past_answer){question, memory_text(text)});
}

static void accept(struct viewer *viewer)
{
    struct prompt *prompt = &viewer->prompt;
    const struct question *question = prompt->question;
    char *text = memory_text(buffer_text(&prompt->line));
    struct error error;
    size_t tasks_before = viewer->tasks.all.count;
    prompt->question = NULL;
    bool is_accepted = question->accept(viewer, text, &error);
    if (viewer->tasks.all.count > tasks_before) {
        struct task *task = *vec_last(&viewer->tasks.all);
        task->question = task->kind->role == TASK_UPKEEP ? NULL : question;
        task->line = memory_text(text);
    }
    if (!is_accepted) {
        prompt->question = question;
        viewer_fail(viewer, &error);
    }
    remember(prompt, question, text);
    free(text);
}

static void edit(struct viewer *viewer, enum action action, bool was_offer)
{
    struct prompt *prompt = &viewer->prompt;
    switch (action) {
    case ACTION_CURSOR_LEFT:
    case ACTION_CURSOR_RIGHT:
        prompt->caret = beside_caret(prompt, action == ACTION_CURSOR_RIGHT);
        break;
    case ACTION_LINE_START:
    case ACTION_LINE_END:
        prompt->caret = action == ACTION_LINE_END ? prompt->line.count : 0;
        break;
    case ACTION_ERASE_BACK:
        replace(viewer, was_offer ? 0 : beside_caret(prompt, false), prompt->caret, "");
        break;
    case ACTION_ERASE_FORWARD:
        replace(viewer, prompt->caret, beside_caret(prompt, true), "");
        break;
    case ACTION_ERASE_WORD:
    case ACTION_ERASE_LINE:
        replace(viewer, action == ACTION_ERASE_WORD ? word_start(prompt, true) : 0, prompt->caret,
                "");
        break;
    default:
        break;
    }
}

void prompt_act(struct viewer *viewer, enum action action)
{
    struct prompt *prompt = &viewer->prompt;
    const struct question *question = prompt->question;
    bool was_offer = prompt->is_offer;
    prompt->is_offer = false;
    if (action == ACTION_ACCEPT) {
        accept(viewer);
    } else if (action == ACTION_CANCEL) {
        prompt->question = NULL;
        if (question->cancel)
            question->cancel(viewer);
    } else if (action == ACTION_COMPLETE && question->suggest) {
        complete(viewer);
    } else if (action == ACTION_TOGGLE_REGEX && question->toggle_regex) {
        prompt->is_regex = !prompt->is_regex;
        question->toggle_regex(viewer);
    } else if (action == ACTION_OLDER || action == ACTION_NEWER) {
        recall(viewer, action == ACTION_OLDER);
    } else {
        edit(viewer, action, was_offer);
    }
}

void prompt_draw(const struct prompt *prompt, const struct canvas *canvas)
{
    bool is_regex = prompt->question->toggle_regex && prompt->is_regex;
    int x = canvas_print(canvas, 1, 0, LOOK_ACCENT, is_regex ? "regex: " : prompt->question->label);
    bool ascii = canvas->theme->ascii;
    char *before = memory_text_part(buffer_text(&prompt->line), prompt->caret);
    const char *shown = before;
    struct cluster cluster;
    for (int excess = x + text_width(before, ascii) + 3 - canvas->area.width;
         excess > 0 && text_next_cluster(&shown, ascii, &cluster);)
        excess -= cluster.width;
    x = canvas_print(canvas, x, 0, prompt->is_offer ? LOOK_SELECTED_ELSEWHERE : LOOK_PLAIN, shown);
    free(before);

    const char *rest = buffer_text(&prompt->line) + prompt->caret;
    char *under = memory_text_part(rest, beside_caret(prompt, true) - prompt->caret);
    x = canvas_print(canvas, x, 0, LOOK_SELECTED, *under ? under : " ");
    canvas_print(canvas, x, 0, LOOK_PLAIN, rest + strlen(under));
    if (!prompt->line.count && prompt->question->hint)
        canvas_print(canvas, x + 1, 0, LOOK_FAINT, prompt->question->hint);
    free(under);
}
