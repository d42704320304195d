#include "base/file.h"
#include "command/registry.h"
#include "command/tuning.h"
#include "input/formats.h"
#include "session/baselines.h"

static bool copy_without_secrets(const void *options, const char *from, const char *to, mode_t mode,
                                 struct error *error)
{
    return input_copy_without_secrets(from, to, mode, options, error);
}

static const char *suffix_of(const char *path)
{
    return input_identify(path, ERROR_IGNORED) == input_trace_format() ? ".json.gz" : ".sqlite";
}

static bool run_save(struct request *request, struct result *result, struct error *error)
{
    const char *name = request_text(request, "name", "");
    struct baseline_recipe recipe = {.note = request_text(request, "note", ""),
                                     .may_replace = request_find(request, "replace") != NULL,
                                     .suffix_of = suffix_of,
                                     .copy = copy_without_secrets,
                                     .context = &request->load};
    if (!baseline_save(name, request->session, &recipe, error))
        return false;
    char *folder = baseline_find(name, error);
    if (folder)
        result_note(result, "kept in %s; compare with nsyscope diff " BASELINE_PREFIX "%s PROFILE",
                    folder, file_name(folder));
    free(folder);
    return folder != NULL;
}

static bool run_list(struct request *request, struct result *result, struct error *error)
{
    static const struct column columns[] = {
        {"name", "name", VALUE_TEXT, false},     {"bytes", "size", VALUE_BYTES, false},
        {"created", "saved", VALUE_TEXT, false}, {"author", "by", VALUE_TEXT, false},
        {"note", "note", VALUE_TEXT, false},     {"source", "from", VALUE_TEXT, false},
    };
    (void)request;
    json_t *all = baselines_list(&result->warnings, error);
    if (!all)
        return false;
    result_set_columns(result, columns, LENGTH(columns));
    document_each (baseline, all) {
        struct value row[LENGTH(columns)];
        tuning_fill_row(row, columns, LENGTH(columns), baseline);
        result_add_row(result, row, NULL);
    }
    if (!json_array_size(all))
        result_note(result, "there are none; nsyscope baseline save NAME PROFILE keeps one");
    json_decref(all);
    return true;
}

static bool run_remove(struct request *request, struct result *result, struct error *error)
{
    char *folder = baseline_find(request_text(request, "name", ""), error);
    if (!folder)
        return false;
    file_remove_tree(folder);
    bool removed = !file_is_folder(folder) || error_failed(error, "cannot remove %s", folder);
    result_note(result, "removed %s", folder);
    free(folder);
    return removed;
}

static const struct parameter save_parameters[] = {
    {"name", PARAMETER_WORD, "NAME", .help = "the baseline's name"},
    {"note", PARAMETER_TEXT, "TEXT", .help = "describe the baseline"},
    {"replace", PARAMETER_FLAG, .help = "replace an existing baseline of this name"},
    {0},
};

const struct command baseline_save_command = {
    .name = "baseline save",
    .summary = "keep a copy of a run, for diff baseline:NAME",
    .ignores = COMMON_THREADS | COMMON_LIMIT,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_SESSION,
    .parameters = save_parameters,
    .run = run_save,
};

const struct command baseline_list_command = {
    .name = "baseline list",
    .summary = "list the saved baselines",
    .effect = EFFECT_READS,
    .input = INPUT_NONE,
    .run = run_list,
};

const struct command baseline_remove_command = {
    .name = "baseline remove",
    .summary = "remove a baseline and its copy of the profile",
    .ignores = COMMON_LIMIT,
    .effect = EFFECT_WRITES_FILES,
    .input = INPUT_NONE,
    .parameters =
        (const struct parameter[]){{"name", PARAMETER_WORD, "NAME", .help = "the baseline's name"},
                                   {0}},
    .run = run_remove,
};
