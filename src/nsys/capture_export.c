/* From whatever nsys has left, to an export. Nothing that it wrote is lost or written over. */
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/leftovers.h"
#include "base/process.h"
#include "capture_files.h"
#include "convert.h"
#include "nsys/formats.h"

struct salvage {
    const struct capture *capture;
    const char *nsys;
    struct capture_outcome *outcome;
    bool is_exported;
    struct error *error; /* why there is no export so far */
};

/* nsys makes its files readable to all whatever the umask, and they hold the environment. */
static void apply_umask(const char *path)
{
    struct stat status;
    mode_t mask = umask(0077);
    umask(mask);
    if (stat(path, &status) == 0)
        chmod(path, status.st_mode & 0777 & ~mask);
}

/* NAME, the part and the suffix; where that is taken, with the separator and 2, 3, ... too. */
static char *free_path(const struct capture *capture, const char *part, const char *separator,
                       const char *suffix)
{
    char *start = capture_path(capture->export, part);
    char *path = memory_format("%s%s", start, suffix);
    for (int number = 2; access(path, F_OK) == 0; number++) {
        free(path);
        path = memory_format("%s%s%d%s", start, separator, number, suffix);
    }
    free(start);
    return path;
}

/* Takes over `to`, and returns where the file is afterwards, to be freed. */
static char *move(const char *from, char *to)
{
    if (rename(from, to) == 0)
        return to;
    if (errno == EXDEV && file_copy(from, to, 0666, ERROR_IGNORED))
        unlink(from);
    else
        memory_replace_text(&to, from);
    return to;
}

static void set_aside(struct salvage *salvage, const char *path)
{
    char *aside = free_path(salvage->capture, ".failed", "", strrchr(path, '.'));
    vec_push(&salvage->outcome->broken, move(path, aside));
}

static bool export_report(const struct salvage *salvage, const char *report)
{
    const struct capture *capture = salvage->capture;
    if (progress_cancelled(capture->progress))
        return error_cancelled(salvage->error);
    char *partial = capture_path(capture->export, ".sqlite.partial");
    leftovers_add_path(partial);
    bool exported =
        conversion_run(salvage->nsys, report, partial, capture->progress, salvage->error);
    if (exported && rename(partial, capture->export) != 0)
        exported = file_failed(salvage->error, "write", capture->export);
    leftovers_remove_path(partial);
    free(partial);
    return exported;
}

/* Where a whole report cannot be exported, as on a full disk, the others are not tried. */
static void take_report(struct salvage *salvage, const char *report)
{
    apply_umask(report);
    if (!salvage->outcome->reports.count)
        salvage->is_exported = export_report(salvage, report);
    if (salvage->is_exported || format_accepts(&nsys_report_format, report) ||
        format_accepts(&nsys_export_format, report))
        vec_push(&salvage->outcome->reports, memory_text(report));
    else
        set_aside(salvage, report);
}

/* It lies among the host's tools. To be freed; or NULL. */
static char *find_importer(const char *nsys)
{
    /* Debian and Ubuntu move nsys to lib/TRIPLET, where it does not find the importer itself. */
    static const char *const places[] = {"..", "../../../nsight-systems"};
    char *real = file_full_path(nsys);
    char *folder = file_folder(real);
    glob_t found = {0};
    for (size_t i = 0; !found.gl_pathc && i < LENGTH(places); i++) {
        char *pattern = memory_format("%s/%s/*/QdstrmImporter", folder, places[i]);
        glob(pattern, 0, NULL, &found);
        free(pattern);
    }
    char *importer = process_find(found.gl_pathc ? found.gl_pathv[0] : "QdstrmImporter");
    globfree(&found);
    free(folder);
    free(real);
    return importer;
}

static bool import_stream(const struct salvage *salvage, const char *stream, const char *report)
{
    struct progress *progress = salvage->capture->progress;
    char *importer = find_importer(salvage->nsys);
    struct buffer output = {0};
    int status = 0;
    bool imported = false;
    progress_begin(progress, "finishing the report", 0);
    if (!importer)
        error_set(salvage->error, ERROR_FAILED,
                  "nsys left an unfinished capture, and there is no QdstrmImporter here to finish "
                  "it; on a machine that has it: QdstrmImporter -i FILE" CAPTURE_STREAM);
    else if (process_run((const char *const[]){importer, "-i", stream, "-o", report, NULL},
                         progress, &output, &status, salvage->error))
        imported = status == 0 || error_failed(salvage->error,
                                               "nsys left an unfinished capture, which %s could "
                                               "not finish (exit status %d)",
                                               importer, status);
    buffer_free(&output);
    free(importer);
    return imported;
}

/* A stream is what nsys records to. It removes one once it has made the report of it. */
static void take_stream(struct salvage *salvage, const char *stream)
{
    char *report = free_path(salvage->capture, "", ".", CAPTURE_REPORT);
    apply_umask(stream);
    bool is_tried = !salvage->outcome->reports.count;
    bool imported = is_tried && import_stream(salvage, stream, report);
    if (is_tried && access(report, F_OK) != 0) {
        /* An importer of 2020 puts its own suffix on the name. */
        char *old = memory_format("%.*s" CAPTURE_OLD_REPORT,
                                  (int)(strlen(report) - strlen(CAPTURE_REPORT)), report);
        free(report);
        report = old;
    }
    if (is_tried && access(report, F_OK) == 0)
        take_report(salvage, report);
    if (imported && salvage->is_exported)
        unlink(stream);
    else
        set_aside(salvage, stream);
    free(report);
}

static bool is_stray(const char *path, const char *suffix)
{
    struct stat status;
    return file_has_suffix(path, suffix) && lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_uid == geteuid();
}

bool capture_export(const struct capture *capture, const char *nsys, const vec_text *strays,
                    struct capture_outcome *outcome, struct error *error)
{
    struct salvage salvage = {capture, nsys, outcome, .error = error};
    vec_text reports = {0};
    vec_text streams = {0};
    struct stat status;
    /* nsys 2020 leaves an empty export, which would hold the name against the next try. */
    if (lstat(capture->export, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size)
        unlink(capture->export);
    if (capture->range)
        error_set(error, ERROR_FAILED,
                  "nsys wrote no report; did the program reach the range '%s'?", capture->range);
    else
        error_set(error, ERROR_FAILED, "nsys wrote no report");
    capture_list(capture->export, CAPTURE_REPORT, &reports);
    capture_list(capture->export, CAPTURE_OLD_REPORT, &reports);
    capture_list(capture->export, CAPTURE_STREAM, &streams);
    /* A node's temporary folder is emptied when the job ends. */
    vec_each (stray, strays)
        if (is_stray(*stray, CAPTURE_REPORT) || is_stray(*stray, CAPTURE_OLD_REPORT))
            vec_push(&reports, move(*stray, free_path(capture, "", ".", strrchr(*stray, '.'))));
    vec_each (report, &reports)
        take_report(&salvage, *report);
    vec_each (stream, &streams)
        take_stream(&salvage, *stream);
    vec_each (stray, strays)
        if (is_stray(*stray, CAPTURE_STREAM))
            take_stream(&salvage, *stray);
    progress_begin(capture->progress, NULL, 0);
    vec_text_free(&reports);
    vec_text_free(&streams);
    return salvage.is_exported;
}
