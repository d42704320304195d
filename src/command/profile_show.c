/* Showing what `profile` is to run, and having it agreed to where it is not the user's own. */
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "profile.h"
#include "session/run.h"

static void add_surroundings(struct buffer *out, const struct capture *capture)
{
    char *here = file_full_path(".");
    size_t own = 0;
    while (environ[own])
        own++;
    if (strcmp(here, capture->folder) != 0) {
        buffer_add(out, "cd ");
        buffer_add_shell_word(out, capture->folder);
        buffer_add(out, " && ");
    }
    for (size_t i = own; i < capture->environment.count; i++) {
        const char *variable = capture->environment.at[i];
        buffer_add_bytes(out, variable, strcspn(variable, "=") + 1);
        buffer_add_shell_word(out, strchr(variable, '=') + 1);
        buffer_add(out, " ");
    }
    buffer_add(out, capture->range ? CAPTURE_ANY_RANGE " " : "");
    free(here);
}

bool capture_add_line(struct buffer *out, const struct capture *capture,
                      const struct nsys_installation *nsys, struct error *error)
{
    vec_text words = {0};
    bool made = capture_command_line(capture, nsys, &words, error);
    add_surroundings(out, capture);
    buffer_add_arguments(out, &words);
    vec_text_free(&words);
    return made;
}

static void tell(const struct capture_task *task, const char *line)
{
    struct buffer text = buffer_of("nsyscope: ");
    text_add_clean(&text, line, !text_locale_is_utf8());
    buffer_add(&text, "\n");
    if (task->result->echo)
        task->result->echo(text.at, text.count);
    buffer_free(&text);
}

/* Says who recorded the session's run and when, between `before` and `after`. */
static void tell_origin(const struct capture_task *task, const char *before, const char *after)
{
    const json_t *run = tuning_run(&task->rounds);
    char *line = memory_format("%s the run that %s recorded at %s%s", before,
                               document_get_text(run, "author", "someone"),
                               document_get_text(run, "created", "an unknown time"), after);
    tell(task, line);
    free(line);
}

/* Standard error often goes to a job's log, which others can read. */
void capture_task_announce(const struct capture_task *task)
{
    struct buffer line = {0};
    if (request_find(task->request, "again"))
        tell_origin(task, "repeating", "");
    struct capture shared = task->capture;
    shared.command = (vec_text){0};
    shared.options = (vec_text){0};
    run_share_words(&shared.command, &task->capture.command, true);
    run_share_words(&shared.options, &task->capture.options, false);
    capture_add_line(&line, &shared, &task->nsys, ERROR_IGNORED);
    tell(task, buffer_text(&line));
    vec_text_free(&shared.command);
    vec_text_free(&shared.options);
    buffer_free(&line);
}

void capture_task_agreement(char id[ID_TEXT_SIZE], const struct capture_task *task)
{
    enum { DIGITS = 16 };
    run_fingerprint(id, tuning_run(&task->rounds));
    id[DIGITS] = '\0';
}

bool capture_task_agree(const struct capture_task *task, const char *line, struct error *error)
{
    const char *given = request_text(task->request, "agree", NULL);
    char id[ID_TEXT_SIZE];
    capture_task_agreement(id, task);
    if (!task->needs_agreement || (given && !strcmp(given, id)))
        return true;
    tell_origin(task, "this comes from",
                ", as the session says; you have no record of your own of that run:");
    tell(task, line);
    if (!given && task->result->confirm)
        return task->result->confirm("Run it?") || error_usage(error, "nothing was run");
    if (given)
        error_set(error, ERROR_USAGE, "--agree: %s is not the id of the run above", given);
    else
        error_set(error, ERROR_USAGE, "nothing was run, as the command above is not agreed to");
    return error_hint(error, "read it, and then add --agree %s", id);
}
