/* Results of earlier runs, kept among the cache's exports under a hash of all their inputs. */
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "cache_files.h"
#include "nsys/capture.h"
#include "nsys/format.h"

struct keying {
    const struct capture *capture;
    struct buffer parts; /* each with a NUL after it */
};

static void add_part(struct keying *keying, const char *text)
{
    buffer_add_bytes(&keying->parts, text, strlen(text) + 1);
}

static char *in_folder(const struct keying *keying, const char *path)
{
    return *path == '/' ? memory_text(path) : memory_format("%s/%s", keying->capture->folder, path);
}

/* Anything but a regular file adds nothing. */
static bool add_content(struct keying *keying, const char *name, struct error *error)
{
    char *path = in_folder(keying, name);
    struct stat status;
    uint64_t hash = 0;
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    bool added = !is_file || identity_hash_whole(path, &hash) ||
                 error_failed(error, "--cached: cannot read %s", path);
    if (is_file)
        buffer_format(&keying->parts, "%s %016" PRIx64 "\n", path, hash);
    free(path);
    return added && (!progress_cancelled(keying->capture->progress) || error_cancelled(error));
}

/* ldd prints "libc.so.6 => /lib/libc.so.6 (0x...)", and fails for a script or a static program. */
static bool add_libraries(struct keying *keying, const char *program, struct error *error)
{
    char *ldd = process_find("ldd");
    if (!ldd)
        return error_failed(error, "--cached needs ldd, to know the program's libraries");
    struct buffer listing = {0};
    struct buffer end = {0};
    int status = 0;
    struct process_options options = {
        .folder = keying->capture->folder, .take = process_take_all, .context = &listing};
    bool added = process_run_with((const char *const[]){ldd, program, NULL}, &options,
                                  keying->capture->progress, &end, &status, error);
    char *rest = listing.at;
    for (char *line = NULL; added && (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, "=> ");
        char *address = strstr(line, " (0x");
        if (address) {
            *address = '\0';
            added =
                add_content(keying, arrow ? arrow + strlen("=> ") : text_skip_spaces(line), error);
        }
    }
    buffer_free(&listing);
    buffer_free(&end);
    free(ldd);
    return added;
}

/* The program that a script's first line names, also through env; or NULL. */
static char *interpreter_of(const char *path)
{
    char line[256] = "";
    FILE *file = fopen(path, "re");
    vec_text words = {0};
    char *found = NULL;
    if (file && fgets(line, sizeof line, file) && text_starts_with(line, "#!") &&
        text_split(line + 2, &words) && words.count)
        found = process_find(words.count > 1 && !strcmp(file_name(words.at[0]), "env")
                                 ? words.at[words.count > 2 && *words.at[1] == '-' ? 2 : 1]
                                 : words.at[0]);
    if (file)
        fclose(file);
    vec_text_free(&words);
    return found;
}

static bool add_program(struct keying *keying, const char *name, struct error *error)
{
    char *own = strchr(name, '/') ? in_folder(keying, name) : memory_text(name);
    char *program = process_find(own);
    char *interpreter = program ? interpreter_of(program) : NULL;
    bool added = !program || (add_content(keying, program, error) &&
                              add_libraries(keying, interpreter ? interpreter : program, error) &&
                              (!interpreter || add_content(keying, interpreter, error)));
    free(interpreter);
    free(program);
    free(own);
    return added;
}

/* These differ from one login or one prompt to the next, and no program's speed depends on them. */
static bool is_incidental(const char *variable)
{
    static const char *const starts[] = {
        "_=",        "OLDPWD=", "PWD=",  "SHLVL=",     "COLUMNS=", "LINES=",
        "WINDOWID=", "STY=",    "TMUX=", "TMUX_PANE=", "SSH_",     "XDG_SESSION_"};
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (text_starts_with(variable, starts[i]))
            return true;
    return false;
}

char *capture_key(const struct capture *capture, const char *version, struct error *error)
{
    struct keying keying = {.capture = capture};
    vec_text variables = {0};
    progress_begin(capture->progress, "hashing the program", 0);
    add_part(&keying, version);
    add_part(&keying, capture->folder);
    add_part(&keying, capture->range ? capture->range : "");
    vec_each (option, &capture->options)
        add_part(&keying, *option);
    vec_append(&variables, capture->environment.at, capture->environment.count);
    file_sort_naturally(&variables);
    vec_each (variable, &variables)
        if (!is_incidental(*variable))
            add_part(&keying, *variable);
    vec_free(&variables);
    bool keyed = add_program(&keying, capture->command.at[0], error);
    vec_each (word, &capture->command) {
        const char *equals = strchr(*word, '=');
        char *path = in_folder(&keying, *word);
        add_part(&keying, *word);
        /* A launcher's argument is the real program. */
        bool is_program =
            word > capture->command.at && access(path, X_OK) == 0 && !file_is_folder(path);
        keyed =
            keyed &&
            (is_program ? add_program(&keying, path, error) : add_content(&keying, *word, error)) &&
            (!equals || add_content(&keying, equals + 1, error));
        free(path);
    }
    char key[ID_TEXT_SIZE];
    identity_of_bytes(key, keying.parts.at, keying.parts.count);
    buffer_free(&keying.parts);
    return keyed ? memory_text(key) : NULL;
}

static char *kept_path(const char *key)
{
    char *folder = cache_folder("exports");
    char *path = folder ? memory_format("%s/run-%s.sqlite", folder, key) : NULL;
    free(folder);
    return path;
}

bool capture_recall(const struct capture *capture, const char *key)
{
    char *path = kept_path(key);
    struct error ignored;
    enum nsys_format format = NSYS_EXPORT;
    uint64_t hashes[2] = {0};
    bool recalled =
        path && nsys_identify(path, &format, &ignored) &&
        (access(capture->export, F_OK) != 0
             ? file_copy(path, capture->export, 0666, &ignored)
             : identity_hash_whole(path, &hashes[0]) &&
                   identity_hash_whole(capture->export, &hashes[1]) && hashes[0] == hashes[1]);
    if (recalled)
        utimensat(AT_FDCWD, path, NULL, 0);
    free(path);
    return recalled;
}

void capture_keep(const struct capture *capture, const char *key)
{
    char *path = kept_path(key);
    char *folder = path ? file_folder(path) : NULL;
    struct stat status;
    struct error ignored;
    if (path && stat(capture->export, &status) == 0 && cache_make_room(folder, status.st_size))
        file_copy(capture->export, path, 0600, &ignored);
    free(folder);
    free(path);
}
