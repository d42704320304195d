/* :ask, and its answer. */
#include "ask/ask.h"
#include "command_line.h"
#include "details.h"
#include "iterations.h"

static const struct pane ask_pane;

static const struct result *result_of(const struct viewer *viewer)
{
    return &((const struct table_view *)pane_state(viewer, &ask_pane))->result;
}

static const char *field_text(const struct result *result, const char *key)
{
    vec_each (field, &result->fields)
        if (field->column.key && !strcmp(field->column.key, key) && field->value.known)
            return field->value.text;
    return "";
}

static void add_lines(vec_details *details, const char *title, const char *text)
{
    for (; *text; title = "") {
        size_t length = strcspn(text, "\n");
        vec_push(details, (struct detail){title, memory_text_part(text, length), true});
        text += length + (text[length] != '\0');
    }
}

/* What is flagged comes first, so that it is never below the fold. */
static vec_details answer_of(const struct viewer *viewer)
{
    const struct result *result = result_of(viewer);
    const char *flagged = field_text(result, "flagged");
    vec_details details = {0};
    if (*flagged)
        vec_push(&details,
                 (struct detail){"check", memory_format("not in the evidence: %s", flagged), true});
    add_lines(&details, "answer", field_text(result, "answer"));
    for (size_t row = 0; row < result->row_count; row++)
        add_lines(&details, row ? "" : "evidence", result_row(result, row)->text);
    add_lines(&details, "model", field_text(result, "model"));
    vec_each (warning, &result->warnings)
        add_lines(&details, "warning", *warning);
    return details;
}

static void draw(struct viewer *viewer, const struct canvas *canvas, bool focused)
{
    details_draw(viewer, canvas, focused, "ask", field_text(result_of(viewer), "question"));
}

static const struct pane ask_pane = {
    DETAILS_PANEL(answer_of),
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            {ACTION_MAXIMISE, ACTION_NONE, "whole screen"},
            {ACTION_QUIT, ACTION_NONE, "close"},
            {0},
        },
    .state_size = sizeof(struct table_view),
    .release = list_release,
    .draw = draw,
};

/* Flags that take no value may come first. The rest is the question, which needs no quotes. */
static void take_line(struct request *request, const char *line)
{
    const struct parameter *question = ask_command.parameters;
    line = text_skip_spaces(line);
    for (const struct parameter *flag = question + 1; flag->name;) {
        size_t length = strcspn(line, " ");
        if (length == strlen(flag->name) + 2 && text_starts_with(line, "--") &&
            text_starts_with(line + 2, flag->name)) {
            vec_push(&request->arguments, (struct argument){.parameter = flag});
            line = text_skip_spaces(line + length);
            flag = question;
        }
        flag++;
    }
    vec_push(&request->arguments,
             (struct argument){.parameter = question, .text = memory_text(line)});
}

static bool finish(struct viewer *viewer, void *context, struct error *error)
{
    struct command_task *own = context;
    (void)error;
    viewer_poll(viewer);
    details_scroll_to_top(viewer);
    list_show(viewer, &ask_pane, &own->result, "ask");
    return true;
}

static const struct task_kind ask_kind = {TASK_ANSWER, command_task_run, finish,
                                          command_task_release, NULL};

bool ask_here(struct viewer *viewer, const char *line, struct error *error)
{
    char *title = memory_format("ask%s", line);
    struct command_task *own =
        command_task_new(viewer, &ask_kind, sizeof *own, &ask_command, title);
    struct request *request = &own->request;
    free(title);
    scope_copy(&request->scope, &viewer->scope);
    take_line(request, line);
    uint32_t current = iteration_current(viewer);
    if (current != NONE && (strcasestr(line, "this step") || strcasestr(line, "this iteration") ||
                            strcasestr(line, "this batch"))) {
        request->scope.iterations = viewer->iterations;
        request->scope.picked = (struct index_range){current, 1};
    }
    return task_start(viewer, &own->task, error);
}
