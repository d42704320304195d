/* Chrome's Trace Event JSON, as Perfetto's viewer reads it. */
#pragma once

#include <stdio.h>

#include "analysis/selection.h"
#include "base/progress.h"

struct annotation {
    const char *name;
    const char *note;
    struct span span;
};

struct perfetto_export {
    const struct selection *selection;
    const struct annotation *bookmarks; /* by start */
    size_t bookmark_count;
    struct progress *progress;

    /* What writing has done. Perfetto drops negative times, so time 0 in the file may be later or
     * earlier. */
    int64_t origin_ns;
    int64_t events;
};

/* Its memory grows with the depth of nesting, and not with the events. Stops once the stream has
 * failed. */
void perfetto_write(FILE *stream, struct perfetto_export *export);
