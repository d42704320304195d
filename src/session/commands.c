/*
 * A session's paths in commands. A command that is handed on is run in the folder that holds the
 * session, so it works wherever a copy of that folder lies.
 */
#include "base/file.h"
#include "base/text.h"
#include "session/session.h"

static bool is_made(const struct session *session)
{
    return session->folder && file_is_folder(session->folder);
}

/* A profile that is a link keeps its own name and place. */
static char *full_path_of_entry(const char *path)
{
    char *folder = file_folder(path);
    char *full = file_full_path(folder);
    char *entry = memory_format("%s/%s", strcmp(full, "/") ? full : "", file_name(path));
    free(full);
    free(folder);
    return entry;
}

static char *full_path_that_opens(const struct session *session)
{
    return is_made(session) ? file_full_path(session->folder)
                            : full_path_of_entry(session->profiles.at[0].path);
}

static char *base_folder(const struct session *session)
{
    char *path = full_path_that_opens(session);
    char *folder = file_folder(path);
    free(path);
    return folder;
}

char *session_shared_name(const struct session *session)
{
    char *path = full_path_that_opens(session);
    char *name = memory_text(file_name(path));
    free(path);
    return name;
}

char *session_shared_path(const struct session *session, const char *path, bool *is_far)
{
    char *base = base_folder(session);
    char *parent = file_folder(base);
    char *full = full_path_of_entry(path);
    bool is_near =
        file_is_under(full, base) || (strcmp(parent, "/") != 0 && file_is_under(full, parent));
    char *shared = is_near ? file_relative_path(strcmp(base, "/") ? base : "", full)
                           : memory_text(file_name(full));
    if (is_far && !is_near)
        *is_far = true;
    free(full);
    free(parent);
    free(base);
    return shared;
}

/* With "./", no name can be taken for a flag, a command or a baseline. */
static void add_relative_word(struct buffer *out, const char *path)
{
    char *word = memory_format("%s%s", text_starts_with(path, "../") ? "" : "./", path);
    buffer_add_shell_word(out, word);
    free(word);
}

static void add_shared_path(struct buffer *out, const struct session *session, const char *path)
{
    char *shared = session_shared_path(session, path, NULL);
    add_relative_word(out, shared);
    free(shared);
}

static void add_shared_words(struct buffer *out, const struct session *session)
{
    char *name = session_shared_name(session);
    add_relative_word(out, name);
    for (size_t i = 1; !is_made(session) && i < session->profiles.count; i++) {
        buffer_add(out, " ");
        add_shared_path(out, session, session->profiles.at[i].path);
    }
    free(name);
}

void session_add_path(struct buffer *out, const struct session *session, const char *path)
{
    if (session->is_handed_on)
        add_shared_path(out, session, path);
    else
        buffer_add_shell_word(out, path);
}

void session_add_word(struct buffer *out, const struct session *session)
{
    if (session->is_handed_on)
        add_shared_words(out, session);
    else
        buffer_add_shell_word(out,
                              is_made(session) ? session->folder : session->profiles.at[0].path);
}

void session_add_command(struct buffer *out, const struct session *session, const char *bookmark)
{
    buffer_add(out, "nsyscope ");
    add_shared_words(out, session);
    if (bookmark) {
        buffer_add(out, " --bookmark ");
        buffer_add_shell_word(out, bookmark);
    }
}

void session_add_directions(struct buffer *out, const struct session *session)
{
    char *base = base_folder(session);
    buffer_add(out, "run it in ");
    buffer_add_shell_word(out, base);
    buffer_add(out, ", or in a copy of that folder");
    free(base);
}
