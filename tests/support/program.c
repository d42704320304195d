#include "support/program.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

enum { MOST_WORDS = 64, LARGEST_FILE = 1 << 28, NOT_STARTED = 127 };

static vec_text kept_texts;
static VEC(json_t *) kept_results;

char *kept(char *text)
{
    vec_push(&kept_texts, text);
    return text;
}

_Noreturn void program_exec(const char *const words[])
{
    char *arguments[MOST_WORDS + 2] = {getenv("NSYSCOPE_PROGRAM")};
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        arguments[i + 1] = kept(memory_text(words[i]));
    if (arguments[0])
        execv(arguments[0], arguments);
    perror("NSYSCOPE_PROGRAM");
    _exit(NOT_STARTED);
}

static const char *command_line(const char *const words[])
{
    struct buffer line = {0};
    buffer_add(&line, "nsyscope");
    for (; *words; words++) {
        buffer_add(&line, " ");
        buffer_add_shell_word(&line, *words);
    }
    return kept(buffer_take(&line));
}

static const char *read_and_close(FILE *stream)
{
    struct buffer text = {0};
    char block[4096];
    ssize_t count = 0;
    while ((count = pread(fileno(stream), block, sizeof block, (off_t)text.count)) > 0)
        buffer_add_bytes(&text, block, (size_t)count);
    fclose(stream);
    return kept(buffer_take(&text));
}

struct program_outcome program_run(const char *const words[])
{
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    ck_assert(out && err);
    pid_t child = fork();
    if (child == 0) {
        int nothing = open("/dev/null", O_RDONLY);
        if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 ||
            dup2(fileno(out), STDOUT_FILENO) < 0 || dup2(fileno(err), STDERR_FILENO) < 0)
            _exit(NOT_STARTED);
        program_exec(words);
    }
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child);
    struct program_outcome run = {.status = WIFEXITED(status) ? WEXITSTATUS(status)
                                                              : 128 + WTERMSIG(status),
                                  .out = read_and_close(out),
                                  .err = read_and_close(err)};
    if (strstr(run.err, "Sanitizer") || strstr(run.err, "runtime error:"))
        ck_abort_msg("%s:\n%.20000s", command_line(words), run.err);
    return run;
}

struct program_outcome program_expect(int status, const char *const words[])
{
    struct program_outcome run = program_run(words);
    ck_assert_msg(run.status == status, "%s exited with %d, not %d:\n%.4000s%.4000s",
                  command_line(words), run.status, status, run.err, run.out);
    return run;
}

json_t *program_json(struct program_outcome run)
{
    json_error_t error;
    json_t *result = json_loads(run.out, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(json_is_object(result), "no JSON object (%s):\n%.4000s", error.text, run.out);
    vec_push(&kept_results, result);
    return result;
}

static const char *shown(const json_t *value)
{
    return value ? kept(json_dumps(value, JSON_ENCODE_ANY)) : "nothing";
}

size_t rows_in(const json_t *result)
{
    const json_t *rows = json_object_get(result, "rows");
    ck_assert_msg(json_is_array(rows), "no rows in %.4000s", shown(result));
    return json_array_size(rows);
}

json_t *row_at(const json_t *result, size_t index)
{
    ck_assert_msg(index < rows_in(result), "no row %zu in %.4000s", index, shown(result));
    return json_array_get(json_object_get(result, "rows"), index);
}

json_t *row_where(const json_t *result, const char *key, const char *text)
{
    for (size_t i = 0; i < rows_in(result); i++) {
        const char *value = json_string_value(json_object_get(row_at(result, i), key));
        if (value && !strcmp(value, text))
            return row_at(result, i);
    }
    ck_abort_msg("no row whose %s is \"%s\" in %.4000s", key, text, shown(result));
    return NULL;
}

int64_t integer_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    ck_assert_msg(json_is_integer(value), "no integer \"%s\" in %.4000s", key, shown(object));
    return json_integer_value(value);
}

const char *text_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    ck_assert_msg(json_is_string(value), "no text \"%s\" in %.4000s", key, shown(object));
    return json_string_value(value);
}

const char *line_with(const char *text, const char *part)
{
    const char *start = strstr(text, part);
    ck_assert_msg(start != NULL, "no line has \"%s\" in:\n%.20000s", part, text);
    while (start > text && start[-1] != '\n')
        start--;
    return kept(memory_text_part(start, strcspn(start, "\n")));
}

const char *text_of_file(const char *path)
{
    struct buffer content = {0};
    struct error error;
    ck_assert_msg(file_read(path, LARGEST_FILE, &content, &error), "%s", error.message);
    return kept(buffer_take(&content));
}

static void write_with_folders(const char *path, const char *bytes, size_t count)
{
    struct error error;
    ck_assert_msg(file_make_folder(kept(file_folder(path)), 0755, &error) &&
                      file_write(path, bytes, count, &error),
                  "%s", error.message);
}

void write_text_file(const char *path, const char *text)
{
    write_with_folders(path, text, strlen(text));
}

void copy_file(const char *from, const char *to)
{
    struct buffer content = {0};
    struct error error;
    ck_assert_msg(file_read(from, LARGEST_FILE, &content, &error), "%s", error.message);
    write_with_folders(to, buffer_text(&content), content.count);
    buffer_free(&content);
}

void stand_in_for_nsys(const char *body)
{
    const char *path = kept(memory_format("%s/bin/nsys", getenv("HOME")));
    write_text_file(path, kept(memory_format("#!/bin/sh\n%s\n", body)));
    ck_assert_int_eq(chmod(path, 0755), 0);
    setenv("NSYSCOPE_NSYS", path, 1);
}

const char *text_of_notes(const json_t *result)
{
    struct buffer text = {0};
    const json_t *notes = json_object_get(result, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        buffer_format(&text, "%s\n", json_string_value(json_array_get(notes, i)));
    return kept(buffer_take(&text));
}

const char *column_of(const json_t *result, const char *key)
{
    struct buffer text = {0};
    for (size_t i = 0; i < rows_in(result); i++) {
        const json_t *value = json_object_get(row_at(result, i), key);
        buffer_add(&text, i ? ", " : "");
        buffer_add(&text, json_is_string(value) ? json_string_value(value) : shown(value));
    }
    return kept(buffer_take(&text));
}

double real_at(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_real(json_object_get(object, key)), "'%s' is no real", key);
    return json_real_value(json_object_get(object, key));
}

int64_t sum_of(const json_t *result, const char *key)
{
    int64_t sum = 0;
    size_t index = 0;
    const json_t *row = NULL;
    json_array_foreach (json_object_get(result, "rows"), index, row) {
        if (!json_is_integer(json_object_get(row, key)))
            ck_abort_msg("row %zu has no whole number '%s'", index, key);
        sum += json_integer_value(json_object_get(row, key));
    }
    return sum;
}

bool is_unknown(const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key));
}

bool has_bytes(const char *path, const char *text)
{
    struct buffer content = {0};
    struct error error;
    ck_assert_msg(file_read(path, 1 << 30, &content, &error), "%s", error.message);
    bool has = memmem(content.at, content.count, text, strlen(text)) != NULL;
    buffer_free(&content);
    return has;
}
