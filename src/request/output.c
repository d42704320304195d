#include "request/output.h"

#include <sys/stat.h>

#include "base/file.h"
#include "input/formats.h"
#include "job/digest.h"
#include "session/session.h"

/* nsyscope writes no such file, so one that is there is never an earlier output. */
static bool is_packed(const char *path)
{
    static const char *const suffixes[] = {".gz",  ".zst", ".xz",  ".bz2", ".lz4",
                                           ".zip", ".7z",  ".tar", ".tgz"};
    for (size_t i = 0; i < LENGTH(suffixes); i++)
        if (file_has_suffix(path, suffixes[i]))
            return true;
    return false;
}

static bool is_in_state_folder(const char *path)
{
    char *state = file_user_path(FOLDER_STATE, "");
    char *full = state ? file_full_path(state) : NULL;
    bool is = full && file_is_under(path, full);
    free(full);
    free(state);
    return is;
}

/* A session's documents are JSON files in its folder, or one below. */
static bool is_session_document(const char *path)
{
    char *folder = file_folder(path);
    char *above = file_folder(folder);
    bool is =
        file_has_suffix(path, ".json") && (session_is_folder(folder) || session_is_folder(above));
    free(above);
    free(folder);
    return is;
}

bool output_check(const char *path, struct error *error)
{
    struct stat status;
    char *full = file_full_path(path);
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    const char *problem = NULL;
    if (is_file && (input_is_profile(path) || input_is_unfinished(full)))
        problem = "is a profile, and nsyscope never writes to one";
    else if (input_is_side_file(full))
        problem = "is a part of a profile, and nsyscope never writes to one";
    else if (is_file && is_packed(full))
        problem = "is compressed or an archive, and may hold a profile";
    else if (is_in_state_folder(full))
        problem = "is in the folder where nsyscope keeps your runs, sessions and undo history";
    else if (is_file && file_has_suffix(full, DIGEST_SUFFIX))
        problem = "is a digest; only nsyscope digest replaces one";
    else if (is_session_document(full))
        problem = "is in a session, which keeps its own documents there";
    else if (is_file && !file_is_writable(path))
        problem = "is read-only";
    free(full);
    return !problem || error_usage(error, "--output: %s %s", path, problem);
}
