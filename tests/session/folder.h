/* Looking into, and tampering with, the sample's session directory. */
#pragma once

#include "support/program.h"
#include "support/sample.h"

#define SESSION "run.sqlite.nsyscope"
#define MANIFEST SESSION "/session.json"
#define VIEW_FILE SESSION "/view.json"

/* Writes the sample, and bookmarks its second step as "slow", with the note "look here". */
void session_write_sample(void);

/* The sample with one more mark, and so another profile. */
void sample_write_other(const char *path);

/* The names that `bookmark list` gives for a profile or a session, with ", " between them. */
const char *bookmark_names(const char *path);

/* The path of the sample's bookmark file whose name starts with `prefix`. */
const char *bookmark_file(const char *prefix);

/* Sets a top-level key of a JSON file to the JSON in `value`. */
void set_in_file(const char *path, const char *key, const char *value);

void copy_tree(const char *from, const char *to);
void move_path(const char *from, const char *to);
void make_folder(const char *path);
bool path_exists(const char *path);
