#include "request/output.h"

#include <sys/stat.h>

#include "base/file.h"
#include "job/digest.h"
#include "nsys/format.h"
#include "session/session.h"

/* A compressed one, or a capture that is not yet a report, can be told by its name alone. */
static bool is_named_as_profile(const char *path)
{
    static const char *const forms[] = {".sqlite", ".nsys-rep", ".qdrep", ".ncu-rep", ".qdstrm"};
    static const char *const packings[] = {".gz", ".zst", ".xz", ".bz2", ".zip"};
    bool is = file_has_suffix(path, ".qdstrm");
    for (size_t i = 0; i < LENGTH(forms) * LENGTH(packings); i++) {
        char *suffix = memory_format("%s%s", forms[i % LENGTH(forms)], packings[i / LENGTH(forms)]);
        is = is || file_has_suffix(path, suffix);
        free(suffix);
    }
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
    if (is_file && (nsys_is_profile(path) || is_named_as_profile(full)))
        problem = "is a profile, and nsyscope never writes to one";
    else if (is_file && file_has_suffix(full, DIGEST_SUFFIX))
        problem = "is a digest; only nsyscope digest replaces one";
    else if (is_session_document(full))
        problem = "is in a session, which keeps its own documents there";
    else if (is_file && !file_is_writable(path))
        problem = "is read-only";
    free(full);
    return !problem || error_usage(error, "--output: %s %s", path, problem);
}
