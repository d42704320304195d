#include "input/formats.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "base/unpack.h"
#include "kineto/format.h"
#include "nsys/formats.h"

/* The first that recognises a file reads it. */
static const struct input_format *const formats[] = {
    &nsys_export_format, &nsys_report_format, &nsys_packed_format, &kineto_format, NULL,
};

const struct input_format *input_default_format(void)
{
    return formats[0];
}

static const struct input_format *format_of(const struct file_sample *sample)
{
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->recognises(sample))
            return formats[i];
    return NULL;
}

static const struct input_format *unfinished_format_of(const char *path)
{
    for (size_t i = 0; formats[i]; i++)
        if (formats[i]->unfinished_suffix && file_has_suffix(path, formats[i]->unfinished_suffix))
            return formats[i];
    return NULL;
}

static const char *describe_magic(const struct file_sample *sample)
{
    static const struct {
        const char *magic;
        const char *what;
    } strangers[] = {
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
        {"NVR", "an Nsight Compute report, not an Nsight Systems profile"},
    };
    struct buffer start = unpack_start(sample->path, sizeof sample->head);
    char first = *text_skip_spaces(buffer_text(&start));
    bool is_empty = !start.count;
    buffer_free(&start);
    if (first == '{' || first == '[')
        return "JSON, but no PyTorch trace: its first 64 KiB have no traceEvents, nor another key "
               "of one";
    if (unpack_is_needed(sample->head))
        return is_empty ? "packed, but empty, truncated or damaged: nothing comes out of it"
                        : "packed, and holds neither a SQLite export nor a PyTorch trace; unpack "
                          "it first";
    for (size_t i = 0; i < LENGTH(strangers); i++)
        if (!memcmp(sample->head, strangers[i].magic, strlen(strangers[i].magic)))
            return strangers[i].what;
    return NULL;
}

/* Says what a file is that no format recognises. */
static void explain_stranger(const struct file_sample *sample, struct error *error)
{
    static const unsigned char zeros[16];
    const char *path = sample->path;
    const struct input_format *unfinished = unfinished_format_of(path);
    struct buffer text = {0};
    if (unfinished) {
        buffer_add_shell_word(&text, path);
        error_set(error, ERROR_FAILED, "%s is an unfinished capture, not yet a %s", path,
                  unfinished->key);
        error_set_hint(error, "%s %s", unfinished->finishing_advice, buffer_text(&text));
    } else if (!sample->size) {
        error_set(error, ERROR_FAILED, "%s is empty", path);
        error_set_hint(error, "the export or the copy that made it did not finish");
    } else if (describe_magic(sample)) {
        error_set(error, ERROR_FAILED, "%s is %s", path, describe_magic(sample));
    } else if (!memcmp(sample->head, zeros, sizeof zeros)) {
        error_set(error, ERROR_FAILED, "%s starts with zeros, as an interrupted export does", path);
        error_set_hint(error, "export it again: nsys export --type sqlite REPORT");
    } else {
        for (size_t i = 0; formats[i]; i++)
            buffer_add_item(&text, ", ", formats[i]->plural);
        error_set(error, ERROR_FAILED, "%s is not an Nsight Systems profile", path);
        error_set_hint(error, "nsyscope opens %s", buffer_text(&text));
    }
    buffer_free(&text);
}

const struct input_format *input_identify(const char *path, struct error *error)
{
    struct file_sample sample;
    if (!file_sample_take(&sample, path, error))
        return NULL;
    const struct input_format *format = format_of(&sample);
    if (!format)
        explain_stranger(&sample, error);
    return format && (!format->check || format->check(&sample, error)) ? format : NULL;
}

/* The path may be that of an output, and opening a pipe would end it for its reader. */
static bool sample_if_regular(struct file_sample *sample, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_sample_take(sample, path, ERROR_IGNORED);
}

/* Unlike input_identify(), this takes a damaged file too. */
static const struct input_format *recognise(const char *path)
{
    struct file_sample sample;
    return sample_if_regular(&sample, path) ? format_of(&sample) : NULL;
}

bool input_is_profile(const char *path)
{
    struct file_sample sample;
    return sample_if_regular(&sample, path) &&
           (format_of(&sample) || !memcmp(sample.head, "NVR", sizeof "NVR") ||
            file_has_suffix(path, ".ncu-repz"));
}

/* `suffixes` may be NULL. */
static const char *suffix_among(const char *path, const char *const *suffixes)
{
    for (; suffixes && *suffixes; suffixes++)
        if (file_has_suffix(path, *suffixes))
            return *suffixes;
    return NULL;
}

bool input_is_side_file(const char *path)
{
    bool is_side_file = false;
    for (size_t i = 0; !is_side_file && formats[i]; i++) {
        const char *suffix = suffix_among(path, formats[i]->side_suffixes);
        char *profile = suffix ? memory_text_part(path, strlen(path) - strlen(suffix)) : NULL;
        is_side_file = profile && input_is_profile(profile);
        free(profile);
    }
    return is_side_file;
}

bool input_is_unfinished(const char *path)
{
    return unfinished_format_of(path) != NULL;
}

bool input_is_demo(const char *path)
{
    const struct input_format *format = recognise(path);
    return format && format->is_demo && format->is_demo(path);
}

const char *input_describe(const char *path)
{
    const struct input_format *format = input_identify(path, ERROR_IGNORED);
    if (format)
        return !format->holds_profile || format->holds_profile(path) ? format->key : NULL;
    for (size_t i = 0; formats[i]; i++)
        if (suffix_among(path, formats[i]->suffixes))
            return "unreadable";
    return input_is_unfinished(path) ? "unfinished" : NULL;
}

const struct input_format *input_trace_format(void)
{
    return &kineto_format;
}

/* Ranks that are not recorded near the start of a file are taken from names such as "rank3.json".
 */
static uint32_t rank_of(const struct input_format *format, const char *path)
{
    uint32_t rank = format->rank_of ? format->rank_of(path) : NONE;
    return rank == NONE ? origin_rank_in_name(path) : rank;
}

/* A capture leaves its report beside its export, so a report counts only for a rank without one. */
bool input_list_job(const char *folder, vec_text *paths)
{
    vec_text all = {0};
    struct interner ranks = {0};
    size_t exported = 0;
    bool is_job = file_list_paths(folder, &all, ERROR_IGNORED);
    for (int takes_reports = 0; takes_reports < 2; takes_reports++, exported = paths->count) {
        vec_each (path, &all) {
            bool is_report = suffix_among(*path, nsys_report_format.suffixes) != NULL;
            const struct input_format *format =
                is_job && is_report == takes_reports ? recognise(*path) : NULL;
            if (!format)
                continue;
            uint32_t rank = rank_of(format, *path);
            size_t place = intern(&ranks, &rank, sizeof rank);
            if (place < exported)
                continue;
            is_job = rank != NONE && place == paths->count;
            vec_push(paths, memory_text(*path));
        }
    }
    is_job = is_job && paths->count > 1;
    if (!is_job)
        vec_text_free(paths);
    intern_free(&ranks);
    vec_text_free(&all);
    return is_job;
}

struct identity input_whole_identity(const char *path, const struct identity *own)
{
    const struct input_format *format = recognise(path);
    struct identity whole = *own;
    if (!format || !format->side_suffixes)
        return whole;
    struct identity side;
    char *side_path = file_side_path(path, format->side_suffixes[0]);
    if (identity_read(&side, side_path, ERROR_IGNORED) && side.size) {
        char *both = memory_format("%s %s %" PRId64, own->content, side.content, side.modified_ns);
        identity_of_bytes(whole.content, both, strlen(both));
        free(both);
    }
    free(side_path);
    return whole;
}

bool input_identify_capture(const char *path, char id[ID_TEXT_SIZE])
{
    const struct input_format *format = input_identify(path, ERROR_IGNORED);
    return format && format->identify_capture && format->identify_capture(path, id);
}

struct export_file *input_open_database(const char *path, const struct load_options *options,
                                        struct error *error)
{
    const struct input_format *format = input_identify(path, error);
    if (format && format->open_database)
        return format->open_database(path, options, error);
    if (format) {
        format_refuse(format, path, "SQL", error);
        error_set_hint(error, "nsyscope search and the reports query it, and export csv gives its "
                              "events to other tools");
    }
    return NULL;
}

bool input_copy_without_secrets(const char *from, const char *to, mode_t mode,
                                const struct load_options *options, struct error *error)
{
    const struct input_format *format = input_identify(from, error);
    if (format && !format->copy_without_secrets)
        return format_refuse(format, from, "copying without secrets", error);
    return format && format->copy_without_secrets(from, to, mode, options, error);
}
