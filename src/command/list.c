#include <sys/stat.h>

#include "base/date.h"
#include "base/file.h"
#include "command/registry.h"
#include "input/formats.h"
#include "request/confine.h"

static const struct column columns[] = {
    {"name", "name", VALUE_TEXT, false},   {"kind", "kind", VALUE_TEXT, false},
    {"bytes", "size", VALUE_BYTES, false}, {"modified", "modified", VALUE_TEXT, false},
    {.key = "path", .type = VALUE_TEXT},
};

/* NULL for what is neither a profile, a report nor a session, and does not claim to be one. */
static const char *kind_of(const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return session_is_folder(path) ? "session" : NULL;
    return ncu_is_report(path) ? "ncu" : input_describe(path);
}

static void add_entry(struct result *result, const struct request *request, const char *folder,
                      const char *name)
{
    char *path =
        !strcmp(folder, ".")
            ? memory_text(name)
            : memory_format("%s%s%s", folder, file_has_suffix(folder, "/") ? "" : "/", name);
    struct stat status;
    bool is_there =
        confine_path(request->workspace, path, 0, ERROR_IGNORED) && stat(path, &status) == 0;
    const char *kind = is_there ? kind_of(path, &status) : NULL;
    if (kind) {
        struct short_text date = date_local(status.st_mtime);
        const struct value row[LENGTH(columns)] = {
            value_of_text(name),
            value_of_text(kind),
            value_if(S_ISREG(status.st_mode), status.st_size),
            value_of_text(*date.text ? date.text : NULL),
            value_of_text(path),
        };
        result_add_row(result, row, NULL);
    }
    free(path);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *folder = request->paths.count ? request->paths.at[0] : ".";
    vec_text names = {0};
    if (!file_list(folder, &names, error))
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (name, &names)
        add_entry(result, request, folder, *name);
    if (!result->row_count)
        result_note(result,
                    "no profiles in %s; nsyscope demo opens a sample, and nsyscope --help "
                    "lists the commands",
                    strcmp(folder, ".") != 0 ? folder : "this folder");
    vec_text_free(&names);
    return true;
}

const struct command list_command = {
    .name = "list",
    .shown_to = FRONT_MCP,
    .summary = "list the profiles and reports in a folder",
    .group = GROUP_LOOK,
    .advice = "Call this first if you do not know the profile's path.",
    .effect = EFFECT_READS,
    .input = INPUT_FOLDER,
    .run = run,
};
