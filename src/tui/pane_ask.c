/* :ask, and its answer. */
#include "ask/ask.h"
#include "command_line.h"
#include "iterations.h"

static const char *field_text(const struct result *result, const char *key)
{
    vec_each (field, &result->fields)
        if (field->column.key && !strcmp(field->column.key, key) && field->value.known)
            return field->value.text;
    return "";
}

static void add_lines(struct description *out, const char *title, const char *text)
{
    for (; *text; title = "") {
        size_t length = strcspn(text, "\n");
        details_add_long(out, title, memory_text_part(text, length));
        text += length + (text[length] != '\0');
    }
}

/* What is flagged comes first, so that it is never below the fold. */
static void describe_answer(const struct viewer *viewer, struct description *out)
{
    const struct result *result = &viewer->panes->table.result;
    const char *flagged = field_text(result, "flagged");
    buffer_add(&out->title, "ask");
    buffer_add(&out->subject, field_text(result, "question"));
    if (*flagged)
        details_add_long(out, "check", memory_format("not in the evidence: %s", flagged));
    add_lines(out, "answer", field_text(result, "answer"));
    for (size_t row = 0; row < result->row_count; row++)
        add_lines(out, row ? "" : "evidence", result_row(result, row)->text);
    add_lines(out, "model", field_text(result, "model"));
    vec_each (warning, &result->warnings)
        add_lines(out, "warning", *warning);
}

static const struct pane ask_pane = {
    DETAILS_PANEL,
    .hints =
        (const struct hint[]){
            {ACTION_UP, ACTION_DOWN, "scroll"},
            HINTS_TO_ENLARGE_OR_CLOSE,
        },
    .describe = describe_answer,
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

static void finish(struct viewer *viewer, void *context)
{
    viewer_poll(viewer);
    viewer->panes->details_top = 0;
    list_show(viewer, &ask_pane, &((struct task *)context)->result, "ask");
}

static const struct task_kind ask_kind = {TASK_ANSWER, .finish = finish};

bool ask_here(struct viewer *viewer, const char *line, struct error *error)
{
    char *title = memory_format("ask%s", line);
    struct task *task = task_new(viewer, &ask_kind, &ask_command, title);
    struct request *request = &task->request;
    free(title);
    scope_copy(&request->scope, &viewer->scope);
    take_line(request, line);
    uint32_t current = iteration_current(viewer);
    if (current != NONE && (strcasestr(line, "this step") || strcasestr(line, "this iteration") ||
                            strcasestr(line, "this batch"))) {
        request->scope.iterations = viewer->iterations;
        request->scope.picked = (struct index_range){current, 1};
    }
    return task_start(viewer, task, error);
}
