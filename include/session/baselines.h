/* Named runs to compare against. Each is a session directory with a copy of its profiles inside. */
#pragma once

#include <sys/types.h>

#include "session/session.h"

#define BASELINE_PREFIX "baseline:"

/* The folder of a baseline that exists, by its name in any case; to be freed. */
char *baseline_find(const char *typed, struct error *error);

bool baseline_is(const struct session *session);

struct baseline_recipe {
    const char *note;
    bool may_replace;
    const char *(*suffix_of)(const char *path); /* that its copy gets */
    /* Writes a profile without its secrets, with `mode` less the umask. */
    bool (*copy)(const void *context, const char *from, const char *to, mode_t mode,
                 struct error *error);
    const void *context;
};

/* Copies a session's profiles, and keeps its marker. */
bool baseline_save(const char *typed, const struct session *session,
                   const struct baseline_recipe *recipe, struct error *error);

/* An array to release, with each one's name, note, source, bytes, author and created. */
json_t *baselines_list(vec_text *problems, struct error *error);
