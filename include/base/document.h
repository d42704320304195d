/*
 * Stored JSON: one indented object with a "version". To keep keys that this program does not know,
 * read the document, change it, and write it back.
 */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/folder_lock.h"

enum document_status {
    DOCUMENT_READ,
    DOCUMENT_MISSING,
    DOCUMENT_DAMAGED,
    DOCUMENT_NEWER, /* readable, but of a later version, so never to be written over */
};

/* Sets `*document`, for the caller to release, if it is READ or NEWER. Sets `error` unless READ. */
enum document_status document_read(const char *path, int version, json_t **document,
                                   struct error *error);

bool document_write(const char *path, const json_t *document, struct error *error);

/*
 * The same for the holder of the folder's `lock`, or with NULL for a folder that needs none. If
 * `is_exclusive`, fails with errno EEXIST where the file exists.
 */
bool document_write_locked(const struct folder_lock *lock, const char *path, const json_t *document,
                           bool is_exclusive, struct error *error);

/*
 * Sets the keys of `changes`, which may be NULL, and keeps the others, also in nested objects. A
 * nested object with a "kind" is not merged: it is replaced whole if it differs.
 */
void document_overlay(json_t *document, const json_t *changes);

/* Sets the members of `more` in `object`, and releases `more`. */
void document_extend(json_t *object, json_t *more);

/* A JSON string from any bytes, or null from NULL. */
json_t *document_text(const char *text);

/* A JSON array of such strings. */
json_t *document_texts(const vec_text *texts);

/* Adds any bytes as a JSON string. It is ASCII, so that nothing in it can drive a terminal. */
void document_add_text(struct buffer *out, const char *text);

/* The same for any value. Releases it. */
void document_add(struct buffer *out, json_t *json, size_t flags);

/* The member `key` if it is a string, else `otherwise`. */
const char *document_get_text(const json_t *object, const char *key, const char *otherwise);

/* The member `key` if it is a whole number, also one typed as 5.0 or "5". */
bool document_get_integer(const json_t *object, const char *key, int64_t *value);

/* The member `key` if it is an object; else a new, empty one that is put there. */
json_t *document_member(json_t *object, const char *key);

/* Points `item` at each item of an array in turn. What is no array has none. */
#define document_each(item, array)                                            \
    for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0) \
        for (json_t * (item) = NULL; ((item) = json_array_get(array, item##_at)); item##_at++)

/* The same for the members of an object. It declares `key` and `value`. */
#define document_each_member(key, value, object)                                         \
    for (json_t * (value) = NULL, *value##_of = (object); value##_of; value##_of = NULL) \
        for (const char *(key) = ""; key; (key) = NULL)                                  \
            json_object_foreach (value##_of, key, value)
