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

static bool add_line(struct buffer *out, const struct capture *capture, const char *nsys,
                     struct error *error)
{
    vec_text words = {0};
    bool made = capture_command_line(capture, nsys ? nsys : "nsys", &words, error);
    add_surroundings(out, capture);
    vec_each (word, &words) {
        buffer_add(out, word > words.at ? " " : "");
        buffer_add_shell_word(out, *word);
    }
    vec_text_free(&words);
    return made;
}

bool profiling_add_line(struct buffer *out, const struct profiling *profiling, struct error *error)
{
    return add_line(out, &profiling->capture, profiling->nsys, error);
}

static void tell(const struct profiling *profiling, const char *line)
{
    struct buffer text = {0};
    buffer_add(&text, "nsyscope: ");
    text_add_clean(&text, line, !text_locale_is_utf8());
    buffer_add(&text, "\n");
    if (profiling->result->echo)
        profiling->result->echo(text.at, text.count);
    buffer_free(&text);
}

static void add_recording(struct buffer *out, const struct profiling *profiling)
{
    const json_t *run = tuning_run(&profiling->rounds);
    buffer_format(out, "the run that %s recorded at %s",
                  document_get_text(run, "author", "someone"),
                  document_get_text(run, "created", "an unknown time"));
}

/* Standard error often goes to a job's log, which others can read. */
void profiling_announce(const struct profiling *profiling)
{
    struct buffer line = {0};
    struct error ignored;
    if (request_find(profiling->request, "again")) {
        buffer_add(&line, "repeating ");
        add_recording(&line, profiling);
        tell(profiling, line.at);
        buffer_cut(&line, 0);
    }
    struct capture shared = profiling->capture;
    shared.command = (vec_text){0};
    shared.options = (vec_text){0};
    run_share_words(&shared.command, &profiling->capture.command, true);
    run_share_words(&shared.options, &profiling->capture.options, false);
    add_line(&line, &shared, profiling->nsys, &ignored);
    tell(profiling, buffer_text(&line));
    vec_text_free(&shared.command);
    vec_text_free(&shared.options);
    buffer_free(&line);
}

void profiling_agreement(char id[ID_TEXT_SIZE], const struct profiling *profiling)
{
    enum { DIGITS = 16 };
    run_fingerprint(id, tuning_run(&profiling->rounds));
    id[DIGITS] = '\0';
}

bool profiling_agree(const struct profiling *profiling, const char *line, struct error *error)
{
    const char *given = request_text(profiling->request, "agree", NULL);
    char id[ID_TEXT_SIZE];
    profiling_agreement(id, profiling);
    if (!profiling->needs_agreement || (given && !strcmp(given, id)))
        return true;
    struct buffer origin = {0};
    buffer_add(&origin, "this comes from ");
    add_recording(&origin, profiling);
    buffer_add(&origin, ", as the session says; you have no record of your own of that run:");
    tell(profiling, origin.at);
    tell(profiling, line);
    buffer_free(&origin);
    if (!given && profiling->result->confirm)
        return profiling->result->confirm("Run it?") || error_usage(error, "nothing was run");
    if (given)
        error_set(error, ERROR_USAGE, "--agree: %s is not the id of the run above", given);
    else
        error_set(error, ERROR_USAGE, "nothing was run, as the command above is not agreed to");
    return error_hint(error, "read it, and then add --agree %s", id);
}
