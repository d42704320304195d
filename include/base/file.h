/* Paths, folders, and files that are read whole or that appear whole or not at all. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/buffer.h"
#include "base/error.h"

/* Refuses a file of more than `limit` bytes. On failure errno tells a missing file (ENOENT). */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);

/* The same for text that people edit: drops a byte order mark and turns UTF-16 into UTF-8. */
bool file_read_text(const char *path, size_t limit, struct buffer *text, struct error *error);

/* A file that is written under a temporary name, and takes its own when it is complete. */
struct draft {
    char *path;
    char *temporary; /* NULL for a device, a pipe or a descriptor, which is written in place */
    FILE *stream;
    bool skips_sync;   /* for a file that may be lost or damaged in a crash */
    bool is_exclusive; /* committing then fails, with errno EEXIST, where `path` exists */
};

/* `mode` is for a new file, less the umask. A file that is replaced keeps its own. */
bool draft_open(struct draft *draft, const char *path, mode_t mode, struct error *error);

/* Syncs and renames. The draft is gone afterwards, whatever the outcome. */
bool draft_commit(struct draft *draft, struct error *error);
void draft_discard(struct draft *draft);

bool file_write(const char *path, const char *content, size_t size, struct error *error);

/* The copy appears whole or not at all. */
bool file_copy(const char *from, const char *to, mode_t mode, struct error *error);

/* Makes the folder and its missing parents. */
bool file_make_folder(const char *path, mode_t mode, struct error *error);

/*
 * Closes a file or folder of this user's to those who cannot read `model`. A model that is not
 * there changes nothing.
 */
bool file_limit_readers(const char *path, const char *model, struct error *error);

/* The names in a folder that do not start with a dot, in natural order. */
bool file_list(const char *folder, vec_text *names, struct error *error);

/* Adds the same entries as "FOLDER/NAME". */
bool file_list_paths(const char *folder, vec_text *paths, struct error *error);

/* As file_list(), with the names that start with a dot too, apart from . and .. */
bool file_list_all(const char *folder, vec_text *names, struct error *error);

/* Removes a folder of our own making, with all that is in it. */
void file_remove_tree(const char *folder);

void file_sort_naturally(vec_text *paths);
bool file_is_folder(const char *path);
bool file_is_in(const char *folder, const char *name);
bool file_is_writable(const char *path); /* for root too, not where nobody has the permission */
bool file_is_same(const char *a, const char *b);
bool file_has_suffix(const char *path, const char *suffix);

/* The part after the last slash. */
const char *file_name(const char *path);

/* The part before the last slash, or ".". The caller frees it. */
char *file_folder(const char *path);

/* An absolute path without links, as far as it exists. The caller frees it. */
char *file_full_path(const char *path);

/* An absolute path that keeps its links, and need not exist. The caller frees it. */
char *file_path_from_here(const char *path);

/* The full path with a suffix added, where SQLite keeps a file's journal; to be freed. */
char *file_side_path(const char *path, const char *suffix);

/* Whether a full path is the folder or lies inside it, going by the text alone. */
bool file_is_under(const char *path, const char *folder);

/* The way from one absolute path, a folder's, to another. The caller frees it. */
char *file_relative_path(const char *folder, const char *target);

/* Whether a file could be made there, once its missing folders are. */
bool file_can_make_in(const char *folder);

const char *file_temporary_folder(void);

enum user_folder { FOLDER_CONFIG, FOLDER_CACHE, FOLDER_STATE };

/* `name` in nsyscope's XDG folder, or for "" that folder; to be freed. NULL without a home. */
char *file_user_path(enum user_folder which, const char *name);

/* Fails with "cannot VERB PATH" and the reason in errno, which it keeps. */
bool file_failed(struct error *error, const char *verb, const char *path);
