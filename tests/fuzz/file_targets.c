/* Files that nsyscope or ncu wrote, after damage or an edit. Each input is then put to use. */
#include <elf.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "cache/files.h"
#include "fuzz.h"
#include "input/formats.h"
#include "ncu/writer.h"

#define PICK(choices) (choices)[fuzz_pick(bytes, size, LENGTH(choices))]

static glob_t find(const char *pattern)
{
    glob_t found;
    fuzz_require(glob(pattern, GLOB_BRACE, NULL, &found) == 0, "run.sh has filled the folder");
    return found;
}

static void restore_session(const char *damaged, const uint8_t *bytes, size_t size)
{
    static glob_t files;
    struct error error;
    if (!files.gl_pathc)
        files = find("pristine/{*.json,*/*.json}");
    file_remove_tree("session");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strchr(files.gl_pathv[i], '/') + 1;
        char *path = memory_format(
            "%s/%s", strcmp(name, "config.json") ? "session" : ".config/nsyscope", name);
        char *folder = file_folder(path);
        struct buffer content = fuzz_read(files.gl_pathv[i]);
        bool is_damaged = !strcmp(name, damaged);
        file_make_folder(folder, 0700, &error);
        fuzz_write(path, is_damaged ? (const void *)bytes : content.at,
                   is_damaged ? size : content.count);
        buffer_free(&content);
        free(folder);
        free(path);
    }
}

/* The first line names one of the session's files, and the rest takes its place. */
void fuzz_session(const uint8_t *bytes, size_t size)
{
    static const char *const uses[] = {
        "render --keys 'Tab + Right t Down'",
        "render --keys 'Down P ) H U } > v b Down Enter x Down'",
        "render --bookmark lanes --keys 'Down H ( U } v'",
        "render --bookmark flame --keys 'Down + v Enter'",
        "render --bookmark contrast --keys '} t Down Enter'",
        "render --bookmark one --keys \"' Down Enter . , t v i\"",
        "render --keys '! Down Enter q V Down Enter q c Down'",
        "render --named-filter gemms --keys '& Enter'",
        "review",
        "findings",
        "handoff",
        "bookmark list --format json",
        "filters list",
        "bookmark rename one three",
        "bookmark undo",
        "report kernels --bookmark one",
        "propose 1",
        "decide accept --reason why",
        "diff",
        "ask 'and step 2?'",
        "export perfetto -o out.json",
    };
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end)
        return;
    char *name = memory_text_part((const char *)bytes, (size_t)(end - bytes));
    restore_session(name, end + 1, size - (size_t)(end + 1 - bytes));
    fuzz_command("%s session", PICK(uses));
    free(name);
}

/* While this is set every checksum is 0, so that damage gets past it to the checks behind. */
static bool is_blind;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
XXH64_hash_t __real_XXH3_64bits(const void *bytes, size_t size);

XXH64_hash_t __wrap_XXH3_64bits(const void *bytes, size_t size)
{
    return is_blind && size > 1024 ? 0 : __real_XXH3_64bits(bytes, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Six bytes are a place, counted in words from the start, and a number to put there or a cut. */
static void patch(struct buffer *file, const uint8_t *bytes, size_t size)
{
    for (; size >= 6 && file->count >= sizeof(int64_t); bytes += 6, size -= 6) {
        size_t at =
            (size_t)(bytes[0] | bytes[1] << 8) % (file->count / sizeof(int64_t)) * sizeof(int64_t);
        int64_t value =
            bytes[2] % 2 ? fuzz_edge(bytes[3]) : bytes[3] | bytes[4] << 8 | bytes[5] << 16;
        if (bytes[2] == UINT8_MAX)
            file->count = at;
        else
            memcpy(file->at + at, &value, sizeof value);
    }
}

static struct buffer export_all(void)
{
    fuzz_require(fuzz_command("export csv small.sqlite -o out.csv") == 0,
                 "a damaged cache costs only speed");
    return fuzz_read("out.csv");
}

void fuzz_cache(const uint8_t *bytes, size_t size)
{
    enum { FRONT_CHECKSUM_AT = 16 };
    static struct buffer right;
    static struct buffer pristine;
    static glob_t found;
    if (!right.count) {
        right = export_all();
        found = find(".cache/nsyscope/indexes/*.index");
        pristine = fuzz_read(found.gl_pathv[0]);
    }
    bool goes_past = size % 6;
    struct buffer index = {0};
    buffer_add_bytes(&index, pristine.at, pristine.count);
    if (goes_past && index.at)
        memset(index.at + FRONT_CHECKSUM_AT, 0, sizeof(uint64_t));
    patch(&index, bytes, size);
    unlink(found.gl_pathv[0]);
    fuzz_write(found.gl_pathv[0], index.at, index.count);
    buffer_free(&index);
    free(index_source(found.gl_pathv[0]));
    if (goes_past) {
        struct identity identity;
        struct error error;
        fuzz_require(identity_read(&identity, "small.sqlite", &error), error.message);
        is_blind = true;
        profile_free(index_open(input_default_format(), "small.sqlite", &identity));
        is_blind = false;
        return;
    }
    struct buffer answer = export_all();
    fuzz_require(!strcmp(buffer_text(&answer), right.at), "a damaged cache is never misread");
    buffer_free(&answer);
}

/* One rank's digest among sound ones. It gets the padding and the checksum that it needs. */
void fuzz_digest(const uint8_t *bytes, size_t size)
{
    static const char *const uses[] = {"report ranks", "report ranks --by rank --format json",
                                       "report ranks --by collective",
                                       "render --keys 'Down Right v v'"};
    static glob_t found;
    const uint8_t *end = memchr(bytes, '\n', size);
    if (!end)
        return;
    if (!found.gl_pathc)
        found = find("digests/*.digest");
    struct buffer file = {0};
    buffer_add_bytes(&file, (const char *)bytes, (size_t)(end - bytes));
    while ((file.count + 1) % sizeof(uint64_t))
        buffer_add(&file, " ");
    buffer_add_bytes(&file, (const char *)end, size - (size_t)(end - bytes));
    uint64_t checksum = XXH3_64bits(file.at, file.count);
    buffer_add_bytes(&file, (const char *)&checksum, sizeof checksum);
    fuzz_write(found.gl_pathv[0], file.at, file.count);
    buffer_free(&file);
    fuzz_command("%s digests", PICK(uses));
}

static void write_report_around(struct bytes cubin)
{
    struct ncu_writer writer = {0};
    struct error error;
    ncu_write_source(&writer, cubin, "k", "/src/k.cu", "first\nsecond\nthird\n");
    ncu_write_instances(&writer, "smsp__pcsamp_sample_buffer", NULL, (const double[]){1, 2, 7}, 3);
    ncu_write_instances(&writer, "smsp__pcsamp_warps_issue_stalled_barrier", NULL,
                        (const double[]){1, 2, 7}, 3);
    ncu_write_launch(&writer, (struct written_launch){.name = "k()", .function = "k"});
    fuzz_require(ncu_write_file(&writer, "input.ncu-rep", &error), error.message);
}

/* An input is a report, or the ELF file inside one. */
void fuzz_ncu(const uint8_t *bytes, size_t size)
{
    static const char *const uses[] = {
        "ncu summary",
        "ncu details --launch 0",
        "ncu details --launch 1",
        "ncu rules",
        "ncu roofline",
        "ncu source --launch 0",
        "ncu source --launch 1",
        "ncu metrics",
        "ncu sections --launch 0",
        "ncu stats",
        "ncu diff demo.ncu-rep",
        "ncu link small.sqlite",
        "render --keys 'Down Enter Right Right Right Right'",
    };
    if (size > SELFMAG && !memcmp(bytes, ELFMAG, SELFMAG)) {
        write_report_around((struct bytes){bytes, size});
        fuzz_command("ncu source input.ncu-rep");
        return;
    }
    fuzz_write("input.ncu-rep", bytes, size);
    fuzz_command("%s input.ncu-rep", PICK(uses));
}
