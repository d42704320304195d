/* Knowing a profile by its content, and doing with it what its format can. */
#pragma once

#include "trace/format.h"

/* Reads a few bytes. For anything but a whole profile, returns NULL and says what the file is. */
const struct input_format *input_identify(const char *path, struct error *error);

/* The format whose advice is given where no file could be read. */
const struct input_format *input_default_format(void);

/* The format that any profile can be written in, as the demo is. */
const struct input_format *input_trace_format(void);

/* Whether a folder's profiles are the ranks of one job, each once. If so, fills the empty `paths`.
 */
bool input_list_job(const char *folder, vec_text *paths);

/* Whether a file is a profile or an Nsight Compute report, even a damaged one. */
bool input_is_profile(const char *path);

/* Whether a file belongs to the profile beside it, as a SQLite file's journal does. */
bool input_is_side_file(const char *path);

/* Whether a file's name is that of a capture which has not become a profile yet. */
bool input_is_unfinished(const char *path);

/* Whether `nsyscope demo` wrote the file. */
bool input_is_demo(const char *path);

/* A format's key, "unreadable" or "unfinished". NULL for a file that does not claim to be one. */
const char *input_describe(const char *path);

/* The file's `own` identity, extended by the changes that wait in a file beside it. */
struct identity input_whole_identity(const char *path, const struct identity *own);

/* These three find the file's format, and call its operation of that name. */
bool input_identify_capture(const char *path, char id[ID_TEXT_SIZE]);
struct export_file *input_open_database(const char *path, const struct load_options *options,
                                        struct error *error);
bool input_copy_without_secrets(const char *from, const char *to, mode_t mode,
                                const struct load_options *options, struct error *error);
