#include "nsys/formats.h"

#include "advice.h"
#include "base/unpack.h"
#include "database.h"
#include "nsys/query.h"
#include "operations.h"

static const char sqlite_magic[] = "SQLite format 3";
static const char report_magic[] = "NVIDIA Tegra Profiler Report ";
static const char report_end[] = "[END]";

enum { SQLITE_HEADER = 100 };

static bool is_sqlite(const struct file_sample *sample)
{
    return !memcmp(sample->head, sqlite_magic, sizeof sqlite_magic);
}

static bool is_packed_sqlite(const struct file_sample *sample)
{
    if (!unpack_is_needed(sample->head))
        return false;
    struct buffer start = unpack_start(sample->path, sizeof sqlite_magic);
    bool is_one =
        start.count == sizeof sqlite_magic && !memcmp(start.at, sqlite_magic, start.count);
    buffer_free(&start);
    return is_one;
}

static bool is_report(const struct file_sample *sample)
{
    return !memcmp(sample->head, report_magic, strlen(report_magic));
}

static int64_t big_endian(const unsigned char *bytes, size_t count)
{
    int64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value = value << 8 | bytes[i];
    return value;
}

static bool check_export(const struct file_sample *sample, struct error *error)
{
    /* The header's page count holds only while its two change counters agree. */
    int64_t page_size = big_endian(sample->head + 16, 2);
    bool counted = big_endian(sample->head + 24, 4) == big_endian(sample->head + 92, 4);
    int64_t pages = counted ? big_endian(sample->head + 28, 4) : 0;
    int64_t expected = MAX(pages * (page_size == 1 ? 65536 : page_size), SQLITE_HEADER);
    if (sample->size >= expected)
        return true;
    error_set(error, ERROR_FAILED, "%s is truncated: it has %s of its %s bytes", sample->path,
              number_count(sample->size).text, number_count(expected).text);
    return error_hint(error, "copy it again, or export it again: nsys export --type sqlite REPORT");
}

static bool check_report(const struct file_sample *sample, struct error *error)
{
    if (memmem(sample->tail, sizeof sample->tail, report_end, strlen(report_end)))
        return true;
    error_set(error, ERROR_FAILED,
              "%s is a truncated Nsight Systems report: its end mark is missing", sample->path);
    return error_hint(error, "wait for nsys to finish, or copy it again");
}

static bool has_export_tables(const char *path)
{
    struct database database;
    bool is_export = database_open(&database, path, path, ERROR_IGNORED) &&
                     database_check_export(&database, ERROR_IGNORED);
    database_close(&database);
    return is_export;
}

const struct input_format nsys_export_format = {
    .key = "export",
    .title = "an Nsight Systems export",
    .plural = "SQLite exports",
    .suffixes = (const char *const[]){".sqlite", NULL},
    .advice_for = nsys_advice_for,
    .recognises = is_sqlite,
    .check = check_export,
    .read = nsys_read_export,
    .holds_profile = has_export_tables,
    .side_suffixes = (const char *const[]){WAL_SUFFIX, "-shm", "-journal", NULL},
    .has_nvtx = true,
    .cut_command = "export sqlite",
    .write_cut = nsys_write_cut,
    .can_read_part = true,
    .can_read_work_only = true,
    .read_stacks = nsys_read_stacks,
    .open_database = export_open,
    .copy_without_secrets = nsys_copy_without_secrets,
    .identify_capture = nsys_identify_capture,
    .is_demo = nsys_is_demo,
};

const struct input_format nsys_report_format = {
    .key = "report",
    .title = "an Nsight Systems report",
    .plural = ".nsys-rep and .qdrep files",
    .suffixes = (const char *const[]){".nsys-rep", ".qdrep", NULL},
    .advice_for = nsys_advice_for,
    .recognises = is_report,
    .check = check_report,
    .read = nsys_read_converted,
    .unfinished_suffix = ".qdstrm",
    .finishing_advice = "Nsight Systems' host tools finish it: QdstrmImporter -i",
    .has_nvtx = true,
    .cut_command = "export sqlite",
    .write_cut = nsys_write_cut,
    .can_read_part = true,
    .read_stacks = nsys_read_stacks,
    .open_database = export_open,
    .copy_without_secrets = nsys_copy_without_secrets,
};

const struct input_format nsys_packed_format = {
    .key = "export",
    .title = "a packed Nsight Systems export",
    .plural = "exports packed with gzip or zstd",
    .suffixes = (const char *const[]){".sqlite.gz", ".sqlite.zst", NULL},
    .advice_for = nsys_advice_for,
    .recognises = is_packed_sqlite,
    .read = nsys_read_converted,
    .has_nvtx = true,
    .can_read_part = true,
    .cut_command = "export sqlite",
    .write_cut = nsys_write_cut,
    .read_stacks = nsys_read_stacks,
    .open_database = export_open,
    .copy_without_secrets = nsys_copy_without_secrets,
};
