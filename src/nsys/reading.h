/* What the threads that read one export share. */
#pragma once

#include <pthread.h>

#include "batch.h"

struct reading {
    vec_batches *batches; /* it has room for all that there will be, so none moves */
    const char *path;
    const char *name;
    const struct references *references;
    struct part *part; /* or NULL */
    struct progress *progress;
    enum role role; /* of the tables whose turn it is, or ROLES for all */
    int64_t most_rows;
    atomic_int_fast64_t kept_rows;
    pthread_mutex_t lock; /* of the batches' count, and of their rowids */
};

void batch_read(struct batch *batch);
