#include "nsys/format.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "database.h"

static const char sqlite_magic[] = "SQLite format 3";
static const char report_magic[] = "NVIDIA Tegra Profiler Report ";
static const char report_end[] = "[END]";

enum { SQLITE_HEADER = 100 };

struct sample {
    unsigned char head[SQLITE_HEADER];
    char tail[16];
    int64_t size;
};

static int64_t big_endian(const unsigned char *bytes, size_t count)
{
    int64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static bool check_export(const char *path, const struct sample *sample, struct error *error)
{
    /* The header's page count holds only while its two change counters agree. */
    int64_t page_size = big_endian(sample->head + 16, 2);
    bool counted = big_endian(sample->head + 24, 4) == big_endian(sample->head + 92, 4);
    int64_t pages = counted ? big_endian(sample->head + 28, 4) : 0;
    int64_t expected = MAX(pages * (page_size == 1 ? 65536 : page_size), SQLITE_HEADER);
    if (sample->size >= expected)
        return true;
    error_set(error, ERROR_FAILED, "%s is truncated: it has %s of its %s bytes", path,
              number_count(sample->size).text, number_count(expected).text);
    return error_hint(error, "copy it again, or export it again: nsys export --type sqlite REPORT");
}

static bool check_report(const char *path, const struct sample *sample, struct error *error)
{
    if (memmem(sample->tail, sizeof sample->tail, report_end, strlen(report_end)))
        return true;
    error_set(error, ERROR_FAILED,
              "%s is a truncated Nsight Systems report: its end mark is missing", path);
    return error_hint(error, "wait for nsys to finish, or copy it again");
}

static bool describe_stranger(const char *path, const struct sample *sample, struct error *error)
{
    static const struct {
        const char *magic;
        const char *what;
    } strangers[] = {
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
        {"PK\x03\x04", "a zip archive; unpack it first"},
        {"version https://git-lfs", "a Git LFS pointer; fetch the file with git lfs pull"},
        {"NVR", "an Nsight Compute report, not an Nsight Systems profile"},
    };
    static const unsigned char zeros[sizeof sqlite_magic];
    for (size_t i = 0; i < LENGTH(strangers); i++)
        if (!memcmp(sample->head, strangers[i].magic, strlen(strangers[i].magic)))
            return error_failed(error, "%s is %s", path, strangers[i].what);
    if (!memcmp(sample->head, zeros, sizeof zeros)) {
        error_set(error, ERROR_FAILED, "%s starts with zeros, as an interrupted export does", path);
        return error_hint(error, "export it again: nsys export --type sqlite REPORT");
    }
    error_set(error, ERROR_FAILED, "%s is not an Nsight Systems profile", path);
    return error_hint(error, "nsyscope opens SQLite exports, .nsys-rep and .qdrep files");
}

static bool take_sample(const char *path, struct sample *sample, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    bool taken = false;
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        file_failed(error, "open", path);
    } else if (!S_ISREG(status.st_mode)) {
        error_set(error, ERROR_FAILED, "%s is a %s, not a profile", path,
                  S_ISDIR(status.st_mode) ? "folder" : "pipe or device");
    } else {
        sample->size = status.st_size;
        off_t tail = MAX(status.st_size - (off_t)sizeof sample->tail, 0);
        taken = (pread(descriptor, sample->head, sizeof sample->head, 0) >= 0 &&
                 pread(descriptor, sample->tail, sizeof sample->tail, tail) >= 0) ||
                error_failed(error, "cannot read %s: %s", path, strerror(errno));
    }
    if (descriptor >= 0)
        close(descriptor);
    return taken;
}

bool nsys_identify(const char *path, enum nsys_format *format, struct error *error)
{
    struct sample sample = {0};
    if (!take_sample(path, &sample, error))
        return false;
    if (!memcmp(sample.head, sqlite_magic, sizeof sqlite_magic)) {
        *format = NSYS_EXPORT;
        return check_export(path, &sample, error);
    }
    if (!memcmp(sample.head, report_magic, strlen(report_magic))) {
        *format = NSYS_REPORT;
        return check_report(path, &sample, error);
    }
    if (file_has_suffix(path, ".qdstrm")) {
        struct buffer word = {0};
        buffer_add_shell_word(&word, path);
        error_set(error, ERROR_FAILED, "%s is an unfinished capture, not yet a report", path);
        error_set_hint(error, "Nsight Systems' host tools finish it: QdstrmImporter -i %s",
                       buffer_text(&word));
        buffer_free(&word);
        return false;
    }
    if (sample.size == 0) {
        error_set(error, ERROR_FAILED, "%s is empty", path);
        return error_hint(error, "the export or the copy that made it did not finish");
    }
    return describe_stranger(path, &sample, error);
}

bool nsys_is_profile(const char *path)
{
    struct sample sample = {0};
    struct error ignored;
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           take_sample(path, &sample, &ignored) &&
           (!memcmp(sample.head, sqlite_magic, sizeof sqlite_magic) ||
            !memcmp(sample.head, "NVR", 4) || file_has_suffix(path, ".ncu-repz") ||
            !memcmp(sample.head, report_magic, strlen(report_magic)));
}

bool nsys_is_export(const char *path)
{
    struct database database;
    struct error ignored;
    bool is_export = database_open(&database, path, path, &ignored) &&
                     database_check_export(&database, &ignored);
    database_close(&database);
    return is_export;
}

bool nsys_read_identity(struct identity *identity, const char *path, struct error *error)
{
    if (!identity_read(identity, path, error))
        return false;
    struct identity wal;
    struct error ignored;
    char *wal_path = database_side_file(path, WAL_SUFFIX);
    if (identity_read(&wal, wal_path, &ignored) && wal.size) {
        char *both =
            memory_format("%s %s %" PRId64, identity->content, wal.content, wal.modified_ns);
        identity_of_bytes(identity->content, both, strlen(both));
        free(both);
    }
    free(wal_path);
    return true;
}
