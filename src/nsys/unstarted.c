/*
 * GPU work whose start was not recorded has 0 there, beside a true end. A true start can be 0 too,
 * so it takes more to tell: its stream's other work begins well after 0, and some of that is over
 * before this ends, which work that was queued behind it could not be.
 */
#include "loader.h"

#define WELL_AFTER_NS MILLISECOND_NS

static int64_t drop_from_stream(vec_rows *rows, const vec_i64 *long_ns)
{
    bool has_zero = false;
    vec_each (row, rows)
        has_zero |= !row->start_ns;
    if (!has_zero)
        return 0;
    int64_t first_end_ns = INT64_MAX;
    vec_each (row, rows) {
        if (!row->start_ns)
            continue;
        if (row->start_ns < WELL_AFTER_NS)
            return 0;
        first_end_ns = MIN(first_end_ns, row_end(row, long_ns));
    }
    size_t kept = 0;
    vec_each (row, rows)
        if (row->start_ns || row_end(row, long_ns) <= first_end_ns)
            rows->at[kept++] = *row;
    int64_t dropped = (int64_t)(rows->count - kept);
    rows->count = kept;
    return dropped;
}

void drop_unstarted_work(struct loader *loader)
{
    struct profile *profile = loader->profile;
    vec_each (source, &loader->builder->sources)
        if (source->role == ROLE_WORK)
            profile->facts.odd[ODD_NO_TIME] +=
                drop_from_stream(&source->rows, &profile->events.long_ns);
}
