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
    VEC(struct annotation) bookmarks; /* by start */
    struct progress *progress;

    /* Set by writing. Perfetto drops negative times, so the file may count from another origin. */
    int64_t origin_ns;
    int64_t events;
};

/* Memory grows with the depth of nesting, not with the events. Stops once the stream fails. */
void perfetto_write(FILE *stream, struct perfetto_export *export);
