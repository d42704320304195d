#include "convert.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "base/text.h"
#include "base/unpack.h"
#include "cache/files.h"
#include "nsys/formats.h"
#include "nsys/installation.h"

/* NULL where there is no usable cache. The key is the report's content id and its time. */
static char *cached_path(const char *report, struct identity identity)
{
    char *cache = file_user_path(FOLDER_CACHE, "exports");
    char *path = NULL;
    if (cache && identity_refresh(&identity, report, ERROR_IGNORED))
        path = memory_format("%s/%s-%" PRIx64 ".sqlite", cache, identity.content,
                             (uint64_t)identity.modified_ns);
    free(cache);
    return path;
}

static bool is_whole_export(const char *path)
{
    return format_accepts(&nsys_export_format, path) && nsys_export_format.holds_profile(path);
}

static char *find_nsys(const char *report, struct error *error)
{
    struct error reason;
    char *nsys = nsys_find(&reason);
    if (nsys)
        return nsys;
    struct buffer word = {0};
    buffer_add_shell_word(&word, report);
    error_set(error, ERROR_FAILED, "%s needs nsys to convert it, and %s", report, reason.message);
    error_set_hint(error, "on a machine that has it: nsys export --type sqlite %s", word.at);
    buffer_free(&word);
    return NULL;
}

static char *make_scratch_in(const char *folder)
{
    char *scratch = memory_format("%s/.nsyscope-XXXXXX", folder);
    if (!file_make_folder(folder, 0700, ERROR_IGNORED) || !mkdtemp(scratch))
        memory_replace_text(&scratch, NULL);
    return scratch;
}

/* Beside `cached` if that can be, so that a rename puts the export there. */
static bool make_scratch(struct conversion *conversion, const char *cached, struct error *error)
{
    char *folder = cached ? file_folder(cached) : NULL;
    conversion->scratch = folder ? make_scratch_in(folder) : NULL;
    free(folder);
    if (!conversion->scratch)
        conversion->scratch = make_scratch_in(file_temporary_folder());
    if (!conversion->scratch)
        return error_failed(error, "cannot make a folder for the export in %s: %s",
                            file_temporary_folder(), strerror(errno));
    leftovers_add_path(conversion->scratch);
    conversion->export = memory_format("%s/export.partial", conversion->scratch);
    return true;
}

/* Its own account of the failure, or else the last thing that it said. */
static char *complaint_in(const char *output)
{
    const char *named = strstr(output, "Exportation error");
    char *text = text_trimmed(named ? named : output);
    for (char *c = text; *c; c++)
        if (*c == '\n' || *c == '\r')
            *c = ' ';
    enum { LONGEST = 400 };
    if (!named && strlen(text) > LONGEST)
        memory_replace_text(&text, text + strlen(text) - LONGEST);
    return text;
}

bool conversion_run(const char *nsys, const char *report, const char *export,
                    struct progress *progress, struct error *error)
{
    char *input = memory_format("%s%s", *report == '-' ? "./" : "", report);
    /* Payloads hold NCCL's message sizes. An nsys from before that flag refuses it by name. */
    const char *arguments[] = {
        nsys,      "export", "--type",   "sqlite", "--force-overwrite",    "true",
        "--quiet", "true",   "--output", export,   "--include-blobs=true", input,
        NULL};
    struct process_options options = {.is_shielded = true};
    struct buffer output = {0};
    int status = 0;
    progress_begin(progress, "converting with nsys", 0);
    bool converted = process_run_with(arguments, &options, progress, &output, &status, error);
    if (converted && status != 0 && strstr(buffer_text(&output), "include-blobs")) {
        arguments[LENGTH(arguments) - 3] = input;
        arguments[LENGTH(arguments) - 2] = NULL;
        buffer_cut(&output, 0);
        converted = process_run_with(arguments, &options, progress, &output, &status, error);
    }
    /* A report that is too new fails, and yet leaves a sound file without events. */
    if (converted && (status != 0 || !is_whole_export(export))) {
        char *complaint = complaint_in(buffer_text(&output));
        converted = error_failed(error, "%s could not convert %s (%s %d)%s%s", nsys, report,
                                 status ? "exit status" : "no whole export, with exit status",
                                 status, *complaint ? ": " : "", complaint);
        error_set_hint(error,
                       "nsys must be at least as new as the report; NSYSCOPE_NSYS picks another");
        free(complaint);
    }
    buffer_free(&output);
    free(input);
    return converted;
}

static bool unpack(const char *packed, const char *export, struct progress *progress,
                   struct error *error)
{
    enum { BLOCK_BYTES = 1 << 20 };
    struct stat status;
    struct buffer block = {0};
    struct draft draft = {0};
    struct unpacker *unpacker = unpacker_open(packed, error);
    bool is_open = unpacker && draft_open(&draft, export, 0600, error);
    bool is_well = is_open;
    progress_begin(progress, "unpacking", stat(packed, &status) == 0 ? status.st_size : 0);
    for (int64_t offset = 0; is_well && (!offset || block.count);
         offset = unpacker_offset(unpacker)) {
        is_well = unpacker_read(unpacker, &block, BLOCK_BYTES, error) &&
                  (fwrite(block.at, 1, block.count, draft.stream) == block.count ||
                   file_failed(error, "write", export)) &&
                  (!progress_cancelled(progress) || error_cancelled(error));
        progress_advance(progress, unpacker_offset(unpacker) - offset);
    }
    if (is_well && unpacker_is_truncated(unpacker))
        is_well = error_failed(error, "%s is truncated; copy it again", packed);
    draft.skips_sync = true;
    if (is_well)
        is_well = draft_commit(&draft, error);
    else if (is_open)
        draft_discard(&draft);
    unpacker_close(unpacker);
    buffer_free(&block);
    return is_well &&
           (is_whole_export(export) ||
            error_failed(error, "%s holds a SQLite file, but no whole Nsight Systems export",
                         packed));
}

static bool convert(struct conversion *conversion, const char *report, const char *cached,
                    const struct load_options *options, struct error *error)
{
    if (format_accepts(&nsys_packed_format, report))
        return make_scratch(conversion, cached, error) &&
               unpack(report, conversion->export, options->progress, error);
    if (!options->may_run_nsys) {
        error_set(error, ERROR_FAILED,
                  "%s needs nsys to convert it, and this command runs no program", report);
        return error_hint(error, "nsyscope info converts it and keeps the export");
    }
    char *nsys = find_nsys(report, error);
    bool converted = nsys && make_scratch(conversion, cached, error) &&
                     conversion_run(nsys, report, conversion->export, options->progress, error);
    free(nsys);
    return converted;
}

static void keep_in_cache(struct conversion *conversion, const char *cached)
{
    int descriptor = open(conversion->export, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    struct stat status;
    char *folder = file_folder(cached);
    if (fstat(descriptor, &status) == 0 && cache_make_room(folder, status.st_size) &&
        fchmod(descriptor, 0600) == 0 && fsync(descriptor) == 0 &&
        rename(conversion->export, cached) == 0)
        memory_replace_text(&conversion->export, cached);
    free(folder);
    close(descriptor);
}

bool conversion_get(struct conversion *conversion, const char *report, const struct identity *known,
                    const struct load_options *options, struct error *error)
{
    char *cached = options->use_cache ? cached_path(report, *known) : NULL;
    if (cached && is_whole_export(cached)) {
        utimensat(AT_FDCWD, cached, NULL, 0); /* it has been used */
        conversion->export = cached;
        return true;
    }
    bool converted = options->preview ? error_failed(error, "%s has no export yet", report)
                                      : convert(conversion, report, cached, options, error);
    if (converted && cached)
        keep_in_cache(conversion, cached);
    free(cached);
    return converted;
}

void conversion_release(struct conversion *conversion, bool unreadable)
{
    if (conversion->export && unreadable)
        unlink(conversion->export);
    if (conversion->scratch)
        leftovers_remove_path(conversion->scratch);
    free(conversion->export);
    free(conversion->scratch);
    *conversion = (struct conversion){0};
}
