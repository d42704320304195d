#include "base/document.h"

#include <errno.h>
#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "file_system.h"

enum { LARGEST_DOCUMENT = 16 * 1000 * 1000 };

enum document_status document_read(const char *path, int version, json_t **document,
                                   struct error *error)
{
    struct buffer text = {0};
    *document = NULL;
    if (!file_read_text(path, LARGEST_DOCUMENT, &text, error)) {
        bool missing = errno == ENOENT || errno == ENOTDIR;
        buffer_free(&text);
        return missing ? DOCUMENT_MISSING : DOCUMENT_DAMAGED;
    }
    json_error_t syntax;
    json_t *root = json_loads(buffer_text(&text), 0, &syntax);
    buffer_free(&text);

    int64_t stored = version;
    if (!root) {
        error_set(error, ERROR_FAILED, "%s:%d: not valid JSON: %s", path, syntax.line, syntax.text);
        return DOCUMENT_DAMAGED;
    }
    if (!json_is_object(root) ||
        (json_object_get(root, "version") && !document_get_integer(root, "version", &stored))) {
        error_set(error, ERROR_FAILED, "%s is not a JSON object with a whole \"version\"", path);
        json_decref(root);
        return DOCUMENT_DAMAGED;
    }
    *document = root;
    if (stored <= version)
        return DOCUMENT_READ;
    error_set(error, ERROR_FAILED, "%s has format version %lld, newer than this nsyscope's %d",
              path, (long long)stored, version);
    error_set_hint(error, "it is left as it is; use a newer nsyscope to change it");
    return DOCUMENT_NEWER;
}

bool document_write_locked(const struct folder_lock *lock, const char *path, const json_t *document,
                           bool is_exclusive, struct error *error)
{
    char *json = json_dumps(document, JSON_INDENT(2));
    if (!json)
        memory_exhausted();
    char *text = memory_format("%s\n", json);
    bool written = lock ? folder_lock_write(lock, path, text, is_exclusive, error)
                        : file_write_via(NULL, path, text, strlen(text), is_exclusive, error);
    int cause = errno;
    free(text);
    free(json);
    errno = cause;
    return written;
}

bool document_write(const char *path, const json_t *document, struct error *error)
{
    return document_write_locked(NULL, path, document, false, error);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
void document_overlay(json_t *document, const json_t *changes)
{
    json_t *copy = json_deep_copy(changes);
    document_each_member (key, value, copy) {
        json_t *old = json_object_get(document, key);
        json_t *merged = json_is_object(old) && json_is_object(value) ? json_deep_copy(old) : NULL;
        if (merged)
            document_overlay(merged, value);
        bool keeps_others = merged && (!json_object_get(value, "kind") || json_equal(merged, old));
        json_object_set(document, key, keeps_others ? merged : value);
        json_decref(merged);
    }
    json_decref(copy);
}

void document_extend(json_t *object, json_t *more)
{
    json_object_update(object, more);
    json_decref(more);
}

json_t *document_text(const char *text)
{
    if (!text)
        return json_null();
    struct buffer valid = {0};
    text_add_valid(&valid, text);
    json_t *string = json_string_nocheck(buffer_text(&valid));
    buffer_free(&valid);
    if (!string)
        memory_exhausted();
    return string;
}

const char *document_get_text(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

bool document_get_integer(const json_t *object, const char *key, int64_t *value)
{
    const json_t *member = json_object_get(object, key);
    int64_t number = json_integer_value(member);
    double real = json_real_value(member);
    if (json_is_real(member) && fabs(real) < 0x1p62 && real == floor(real))
        number = (int64_t)real;
    else if (!json_is_integer(member) &&
             !(json_is_string(member) && number_parse(json_string_value(member), &number)))
        return false;
    *value = number;
    return true;
}

json_t *document_member(json_t *object, const char *key)
{
    if (!json_is_object(json_object_get(object, key)))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static int take_bytes(const char *bytes, size_t count, void *out)
{
    buffer_add_bytes(out, bytes, count);
    return 0;
}

void document_add(struct buffer *out, json_t *json, size_t flags)
{
    if (json_dump_callback(json, take_bytes, out, flags | JSON_ENSURE_ASCII | JSON_ENCODE_ANY) != 0)
        memory_exhausted();
    json_decref(json);
}

void document_add_text(struct buffer *out, const char *text)
{
    size_t length = strlen(text);
    if (!text_is_plain(text, length, '"', '\\')) {
        document_add(out, document_text(text), 0);
        return;
    }
    buffer_add(out, "\"");
    buffer_add_bytes(out, text, length);
    buffer_add(out, "\"");
}

json_t *document_texts(const vec_text *texts)
{
    json_t *array = json_array();
    vec_each (text, texts)
        json_array_append_new(array, document_text(*text));
    return array;
}
