/* What the kinds of cached file share. */
#pragma once

#include "base/identity.h"
#include "cache/cache.h"

#define SEAL_SUFFIX ".seal"
#define MEMO_FOLDER "results"

/* Removes what was least recently used until `bytes` more fit. False where they never would. */
bool cache_make_room(const char *folder, int64_t bytes);

/* Mapped, or NULL where there is none that fits this very file and this very program. */
struct profile *index_open(const struct input_format *format, const char *profile_path,
                           const struct identity *identity);

/* Failing costs only speed, so it is not reported. */
void index_write(const struct profile *profile, const struct progress *progress);

/* The path of the profile that an index file was made from, to be freed; or NULL. */
char *index_source(const char *index_path);
