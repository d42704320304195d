/* libFuzzer's entry points, and what the targets share. */
#include "fuzz.h"

#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/duration.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/cli.h"

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

static const struct target {
    const char *name;
    void (*run)(const uint8_t *bytes, size_t size);
    bool has_json;
} targets[] = {
    {"payload", fuzz_payload, false},       {"trace", fuzz_trace, true},
    {"keymap", fuzz_keymap, false},         {"duration", fuzz_duration, false},
    {"expression", fuzz_expression, false}, {"mcp", fuzz_mcp, true},
    {"session", fuzz_session, true},        {"cache", fuzz_cache, false},
    {"digest", fuzz_digest, true},          {"ncu", fuzz_ncu, false},
    {"export", fuzz_export, false},         {"pages", fuzz_pages, false},
};

static const struct target *target(void)
{
    const char *name = getenv("NSYSCOPE_FUZZ");
    for (size_t i = 0; name && i < LENGTH(targets); i++)
        if (!strcmp(name, targets[i].name))
            return &targets[i];
    fputs("NSYSCOPE_FUZZ names no target; run make fuzz\n", stderr);
    exit(EXIT_FAILURE);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target()->run(bytes, size);
    return 0;
}

/* Into a run of a digest's records, which are words counted from its end. */
static size_t put_edges(uint8_t *bytes, size_t size, unsigned seed)
{
    size_t word = 1 + (size_t)rand_r(&seed) % (size / sizeof(int64_t));
    for (size_t left = 1 + (size_t)rand_r(&seed) % 2; left && word; left--, word--) {
        int64_t edge = fuzz_edge((size_t)rand_r(&seed));
        memcpy(bytes + size - word * sizeof edge, &edge, sizeof edge);
    }
    return size;
}

/* Most changes to bytes leave no JSON, and make no extreme number. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    if (target()->run == fuzz_digest && size >= sizeof(int64_t) && seed % 5 < 3)
        return put_edges(bytes, size, seed);
    size_t changed = target()->has_json && seed % 3 ? fuzz_mutate_json(bytes, size, most, seed) : 0;
    return changed ? changed : LLVMFuzzerMutate(bytes, size, most);
}

void fuzz_require(bool holds, const char *promise)
{
    if (holds)
        return;
    __sanitizer_report_error_summary(promise);
    abort();
}

int fuzz_command(const char *format, ...)
{

    va_list arguments;
    va_start(arguments, format);
    char *line = memory_vformat(format, arguments);
    va_end(arguments);
    vec_text words = {0};
    fprintf(stderr, "nsyscope %s\n", line);
    fuzz_require(text_split(line, &words), "the target's command line is whole");
    int code = cli_run(words.count, words.at);
    vec_text_free(&words);
    free(line);
    return code;
}

void fuzz_write(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wbe");
    fuzz_require(file && (!size || fwrite(bytes, 1, size, file) == size) && fclose(file) == 0,
                 "the target can write its input");
}

struct buffer fuzz_read(const char *path)
{
    struct buffer content = {0};
    struct error error;
    fuzz_require(file_read(path, SIZE_MAX / 2, &content, &error), error.message);
    return content;
}

size_t fuzz_pick(const uint8_t *bytes, size_t size, size_t count)
{
    return XXH64(bytes, size, 0) % count;
}

int64_t fuzz_edge(size_t choice)
{
    static const int64_t edges[] = {
        1,
        256,
        65536,
        INT32_MAX,
        UINT32_MAX,
        INT64_C(1) << 48,
        INT64_C(1) << 53,
        TIME_LIMIT_NS / 2,
        TIME_LIMIT_NS - 1,
        TIME_LIMIT_NS * 2,
        INT64_MAX - 1,
    };
    int64_t edge = edges[choice / 6 % LENGTH(edges)] + ((int64_t)(choice % 3) - 1);
    return choice % 6 < 3 ? edge : edge == INT64_MAX ? INT64_MIN : -edge;
}
