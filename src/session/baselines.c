#include "session/baselines.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "documents.h"

enum { LONGEST_NAME = 100 };

#define DESCRIPTION "baseline.json"

/* $NSYSCOPE_BASELINES, or one in the user's state folder; to be freed. */
static char *baselines_folder(struct error *error)
{
    const char *chosen = getenv("NSYSCOPE_BASELINES");
    char *folder =
        chosen && *chosen ? memory_text(chosen) : file_user_path(FOLDER_STATE, "baselines");
    if (!folder)
        error_set(error, ERROR_FAILED,
                  "there is nowhere to keep baselines; set NSYSCOPE_BASELINES to a folder");
    return folder;
}

static bool list_names(const char *folder, vec_text *names, struct error *error)
{
    return !file_is_folder(folder) || file_list(folder, names, error);
}

char *baseline_find(const char *typed, struct error *error)
{
    char *folder = baselines_folder(error);
    char *name = text_trimmed(typed);
    char *found = NULL;
    vec_text names = {0};
    struct buffer all = {0};
    if (folder && list_names(folder, &names, error)) {
        vec_each (each, &names) {
            char *description = memory_format("%s/%s/" DESCRIPTION, folder, *each);
            if (access(description, F_OK) == 0) {
                found = found || strcasecmp(*each, name) != 0 ? found : file_folder(description);
                buffer_add_item(&all, ", ", *each);
            }
            free(description);
        }
        if (!found)
            error_set(error, ERROR_USAGE, "there is no baseline '%s'; %s has %s", name, folder,
                      all.count ? all.at : "none");
    }
    buffer_free(&all);
    vec_text_free(&names);
    free(name);
    free(folder);
    return found;
}

bool baseline_is(const struct session *session)
{
    return session->folder && file_is_in(session->folder, DESCRIPTION);
}

static bool check_name(const char *name, struct error *error)
{
    bool valid = isalnum((unsigned char)*name) && strlen(name) <= LONGEST_NAME;
    for (const char *c = name; *c; c++)
        valid = valid && (isalnum((unsigned char)*c) || strchr("._-", *c));
    return valid || error_usage(error,
                                "'%s' is no name for a baseline: use up to %d letters, digits, "
                                "'.', '_' and '-', and start with a letter or digit",
                                name, LONGEST_NAME);
}

/* Adds the copy's size to `*bytes`. */
static bool copy_profile(const struct baseline_recipe *recipe, const char *from, const char *to,
                         int64_t *bytes, struct error *error)
{
    struct stat status;
    mode_t others = stat(from, &status) == 0 ? status.st_mode & 0066 : 0;
    if (!recipe->copy(recipe->context, from, to, 0600 | others, error))
        return false;
    *bytes += stat(to, &status) == 0 ? status.st_size : 0;
    return true;
}

static bool fill(const char *folder, const char *name, const struct session *source,
                 const struct baseline_recipe *recipe, struct error *error)
{
    struct session own = {0};
    vec_text paths = {0};
    bool filled = true;
    int64_t bytes = 0;
    vec_each (profile, &source->profiles) {
        size_t file_index = (size_t)(profile - source->profiles.at);
        vec_push(&paths, memory_format("%s/%s.%zu%s", folder, name, file_index,
                                       recipe->suffix_of(profile->path)));
        filled = filled && copy_profile(recipe, profile->path, *vec_last(&paths), &bytes, error);
    }
    char *origin = file_full_path(source->profiles.at[0].path);
    json_t *description = json_pack("{sososI}", "note", document_text(recipe->note), "source",
                                    document_text(origin), "bytes", (json_int_t)bytes);
    document_extend(description, session_signature());
    filled = filled && session_open(&own, &paths, folder, source->identify_capture, error) &&
             session_write(&own, DESCRIPTION, description, false, error) &&
             (!source->marker ||
              session_set_marker(&own, source->marker, source->marker_is_regex, error));
    json_decref(description);
    session_close(&own);
    vec_text_free(&paths);
    free(origin);
    return filled;
}

/* Afterwards `draft` is the baseline that was replaced, if any. */
static bool put_in_place(const char *draft, const char *place, bool replaces, struct error *error)
{
    char *aside = memory_format("%s.old", draft);
    bool is_aside = replaces && rename(place, aside) == 0;
    bool placed = rename(draft, place) == 0 || file_failed(error, "write", place);
    if (is_aside)
        rename(aside, placed ? draft : place);
    free(aside);
    return placed;
}

bool baseline_save(const char *typed, const struct session *session,
                   const struct baseline_recipe *recipe, struct error *error)
{
    char *name = text_trimmed(typed);
    char *folder = check_name(name, error) ? baselines_folder(error) : NULL;
    char *old = folder ? baseline_find(name, ERROR_IGNORED) : NULL;
    bool saved =
        folder &&
        (!old || recipe->may_replace ||
         error_usage(error, "there is a baseline '%s' already; --replace replaces it", name)) &&
        file_make_folder(folder, 0777, error);
    if (saved) {
        char *scratch = memory_format("%s/.%s.XXXXXX", folder, name);
        bool has_scratch = mkdtemp(scratch) || file_failed(error, "write in", folder);
        char *draft = memory_format("%s/new", scratch);
        char *place = old ? memory_text(old) : memory_format("%s/%s", folder, name);
        saved = has_scratch && file_make_folder(draft, 0777, error) &&
                session_limit_readers(session, draft, error) &&
                fill(draft, name, session, recipe, error) &&
                put_in_place(draft, place, old != NULL, error);
        if (has_scratch)
            file_remove_tree(scratch);
        free(scratch);
        free(place);
        free(draft);
    }
    free(old);
    free(folder);
    free(name);
    return saved;
}

json_t *baselines_list(vec_text *problems, struct error *error)
{
    char *folder = baselines_folder(error);
    vec_text names = {0};
    json_t *all = folder && list_names(folder, &names, error) ? json_array() : NULL;
    vec_each (name, &names) {
        char *path = memory_format("%s/%s/" DESCRIPTION, folder, *name);
        json_t *description = NULL;
        struct error problem;
        if (document_read(path, SESSION_VERSION, &description, &problem) == DOCUMENT_DAMAGED)
            vec_push(problems, memory_text(problem.message));
        if (description) {
            json_object_set_new(description, "name", document_text(*name));
            json_array_append_new(all, description);
        }
        free(path);
    }
    vec_text_free(&names);
    free(folder);
    return all;
}
