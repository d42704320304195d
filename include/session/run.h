/*
 * The record of a run. A session is shared, so it gets only the words of the command that are
 * plainly harmless. The whole run lies in its owner's state folder, which no copy of the session
 * takes along. Having it there is also what shows that this user recorded the run.
 */
#pragma once

#include "base/document.h"
#include "base/identity.h"

#define RUN_WITHHELD "[withheld]"

/*
 * Adds the words, with RUN_WITHHELD for all but option names and plainly harmless values, and for
 * a command its program. Words that have been through this stay as they are.
 */
void run_share_words(vec_text *shared, const vec_text *words, bool is_command);

/* Whether any part of them was not recorded. */
bool run_withholds(const vec_text *words);

/* Adds the words of a run's "command" or "nsys_options". */
void run_get_words(vec_text *words, const json_t *run, const char *key);
void run_set_words(json_t *run, const char *key, const vec_text *words);

/* What a session may hold of a whole run, for the caller to release. */
json_t *run_share(const json_t *whole);

/* Keeps the whole run for this user alone, to be found by what run_share() made of it. */
bool run_keep_own(const json_t *shared, const json_t *whole, struct error *error);

/* The whole run, to be released, if this user recorded it and it is unchanged; else NULL. */
json_t *run_find_own(const json_t *shared);

/* An id of all in a record that decides what is run. */
void run_fingerprint(char id[ID_TEXT_SIZE], const json_t *run);

/* Those of the NAME=VALUE list that bear on speed and are safe to keep, as an object. */
json_t *run_store_environment(const vec_text *environment);

bool run_keeps_variable(const char *name);
