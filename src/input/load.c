#include "input/load.h"

#include "cache/files.h"
#include "input/formats.h"
#include "trace/builder.h"

struct input_file {
    const char *path;
    const struct input_format *format;
    struct identity own;   /* of the file alone */
    struct identity whole; /* with the changes that wait beside it */
    const struct family_rules *rules;
};

static bool refresh_identity(struct input_file *file, struct error *error)
{
    if (!identity_refresh(&file->own, file->path, error))
        return false;
    file->whole = input_whole_identity(file->path, &file->own);
    return true;
}

/* An index holds the kernels' families, so one that was made under other rules is of no use. */
static struct profile *open_index(const struct input_file *file)
{
    struct profile *profile = index_open(file->format, file->path, &file->whole);
    if (profile && profile->facts.family_rules != file->rules->id) {
        profile_free(profile);
        return NULL;
    }
    return profile;
}

static struct profile *read_profile(const struct input_file *file,
                                    const struct load_options *options, struct error *error)
{
    struct builder builder;
    struct profile *profile = NULL;
    builder_init(&builder, file->format, file->path, file->rules);
    builder.profile->identity = file->whole;
    builder.profile->facts.is_work_only = options->work_suffices;
    if (file->format->read(&builder, file->path, options, error))
        profile = builder_finish(&builder, options, error);
    builder_free(&builder);
    return profile;
}

static struct profile *read_enough(const struct input_file *file,
                                   const struct load_options *options, struct error *error)
{
    if (options->work_suffices && file->format->can_read_work_only) {
        struct profile *profile = read_profile(file, options, error);
        /* What to say of a file without kernels depends on what else it has. */
        if (!profile || profile->facts.rows[EVENT_KERNEL])
            return profile;
        profile_free(profile);
    }
    struct load_options everything = *options;
    everything.work_suffices = false;
    return read_profile(file, &everything, error);
}

static struct profile *load_file(struct input_file *file, const struct load_options *options,
                                 struct error *error)
{
    file->format = input_identify(file->path, error);
    if (!file->format || !refresh_identity(file, error))
        return NULL;
    if (options->partial && !file->format->can_read_part) {
        format_refuse(file->format, file->path, "--partial", error);
        return NULL;
    }
    bool uses_index = options->use_cache && !options->partial && !options->preview;
    struct profile *profile = uses_index ? open_index(file) : NULL;
    if (profile)
        return profile;

    profile = read_enough(file, options, error);
    if (!profile || !refresh_identity(file, error))
        return profile;
    /* Each of a reader's threads opens the path itself, so they may have read different files. */
    if (!identity_has_same_content(&profile->identity, &file->whole)) {
        profile_free(profile);
        error_set(error, ERROR_FAILED, "%s changed while it was being read; try again", file->path);
        return NULL;
    }
    profile->wants_caching = uses_index && !profile->facts.is_work_only &&
                             identity_equals(&profile->identity, &file->whole);
    return profile;
}

struct profile *input_load(const char *path, const struct identity *known,
                           const struct load_options *options, struct error *error)
{
    struct family_rules rules;
    family_rules_load(&rules);
    struct input_file file = {.path = path, .rules = &rules};
    if (known)
        file.own = *known;
    struct profile *profile = load_file(&file, options, error);
    family_rules_free(&rules);
    return profile;
}

bool input_load_job(struct trace *trace, const struct session *session,
                    const struct load_options *options, struct error *error)
{
    struct family_rules rules;
    family_rules_load(&rules);
    size_t failures = 0;
    bool is_loaded = true;
    for (size_t i = 0; is_loaded && i < session->profiles.count; i++) {
        const struct session_profile *opened = &session->profiles.at[i];
        struct input_file file = {.path = opened->path, .own = opened->identity, .rules = &rules};
        struct load_options shifted = *options;
        if (options->offsets_ns && options->window.start_ns != SPAN_ALL.start_ns)
            shifted.window = span_shifted(options->window, -options->offsets_ns[i]);
        struct error problem;
        struct profile *profile = load_file(&file, &shifted, &problem);
        if (!profile) {
            bool is_fatal = problem.kind != ERROR_FAILED;
            if (!failures++ || is_fatal)
                *error = problem;
            is_loaded = !is_fatal && failures < session->profiles.count;
            profile = input_empty_profile(file.path, problem.message);
        }
        trace_add(trace, profile);
    }
    if (!is_loaded)
        trace_free(trace);
    family_rules_free(&rules);
    return is_loaded;
}

struct profile *input_load_preview(const struct session *session, int64_t least_bytes,
                                   const struct load_options *options)
{
    const struct session_profile *first = session->profiles.at;
    struct family_rules rules;
    struct input_file file = {.path = first->path, .own = first->identity, .rules = &rules};
    int64_t bytes = 0;
    vec_each (each, &session->profiles)
        bytes = number_add(bytes, each->identity.size);
    if (bytes < least_bytes || !(file.format = input_identify(file.path, ERROR_IGNORED)) ||
        !file.format->can_read_part || !refresh_identity(&file, ERROR_IGNORED))
        return NULL;
    family_rules_load(&rules);
    struct load_options rough = {.threads = options->threads, .preview = true};
    struct profile *cached = options->use_cache ? open_index(&file) : NULL;
    struct profile *preview = cached ? NULL : read_profile(&file, &rough, ERROR_IGNORED);
    if (cached)
        profile_free(cached);
    family_rules_free(&rules);
    return preview;
}

struct profile *input_empty_profile(const char *path, const char *failure)
{
    struct profile *profile = profile_new(input_default_format(), path);
    profile_build(profile, &(vec_sources){0}, &(struct stream_facts){0}, 1, NULL);
    memory_replace_text(&profile->failure, failure);
    return profile;
}
