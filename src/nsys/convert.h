/* The export of a report or in a packed file. It is made once, and kept in the cache. */
#pragma once

#include "trace/format.h"

struct conversion {
    char *export;
    char *scratch; /* a folder to remove afterwards, or NULL */
};

/* `known` is the report's identity as it was last read, or is zeroed. */
bool conversion_get(struct conversion *conversion, const char *report, const struct identity *known,
                    const struct load_options *options, struct error *error);

/* Runs `nsys export`. What it leaves after a failure is of no use. */
bool conversion_run(const char *nsys, const char *report, const char *export,
                    struct progress *progress, struct error *error);

/* An export that proved `unreadable` leaves the cache, so that the next try converts again. */
void conversion_release(struct conversion *conversion, bool unreadable);
