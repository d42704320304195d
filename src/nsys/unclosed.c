/*
 * Ranges that never closed. They may have no end. More often nsys leaves raw-clock times in them:
 * a start/end range ends at the capture's raw stop time, and a push has both of its times shifted
 * by the raw start time. A long profile can have true times as large as those, so the size of a
 * time alone proves nothing.
 */
#include "loader.h"
#include "nsys/nvtx_types.h"

static const struct event_class *class_of(const struct loader *loader, const struct row *row)
{
    return &loader->profile->classes.at[row->item];
}

static int64_t end_of(const struct loader *loader, const struct row *row)
{
    return row_end(row, &loader->profile->events.long_ns);
}

static void set_span(struct loader *loader, struct row *row, int64_t start_ns, int64_t end_ns)
{
    struct profile *profile = loader->profile;
    struct lookup_key key = KEY(row->item);
    struct event_class event_class = *class_of(loader, row);
    if (!(event_class.flags & CLASS_UNCLOSED) &&
        (row->item = lookup_get(&loader->unclosed_classes, key)) == NONE) {
        event_class.flags |= CLASS_UNCLOSED;
        row->item = (uint32_t)profile->classes.count;
        vec_push(&profile->classes, event_class);
        lookup_put(&loader->unclosed_classes, key, row->item);
    }
    row->start_ns = start_ns;
    row->length = length_pack(&profile->events.long_ns, MAX(end_ns - start_ns, 0));
}

static bool is_closed_push(const struct loader *loader, const struct row *row)
{
    return !(class_of(loader, row)->flags & (CLASS_START_END | CLASS_UNCLOSED));
}

/*
 * A thread's open pushes all end together, past the capture, at a raw time that is no earlier than
 * the thread's last true pop.
 */
static void shift_pushes(struct loader *loader, vec_rows *rows)
{
    int64_t shift_ns = loader->raw_start_ns;
    int64_t last_ns = INT64_MIN;
    vec_each (row, rows)
        if (is_closed_push(loader, row))
            last_ns = MAX(last_ns, end_of(loader, row));
    if (last_ns <= loader->profile->facts.capture_ns || last_ns > loader->raw_stop_ns)
        return;
    vec_each (row, rows) {
        int64_t end_ns = end_of(loader, row);
        if (is_closed_push(loader, row) &&
            (end_ns == last_ns ? row->start_ns < shift_ns : end_ns > last_ns - shift_ns))
            return;
    }
    vec_each (row, rows)
        if (is_closed_push(loader, row) && end_of(loader, row) == last_ns)
            set_span(loader, row, row->start_ns - shift_ns, last_ns - shift_ns);
}

static void shift_start_ends(struct loader *loader, vec_rows *rows)
{
    int64_t stop_ns = loader->raw_stop_ns;
    vec_each (row, rows)
        if ((class_of(loader, row)->flags & CLASS_START_END) && end_of(loader, row) == stop_ns)
            set_span(loader, row, row->start_ns, stop_ns - loader->raw_start_ns);
}

static bool may_have_raw_times(const struct loader *loader)
{
    int64_t latest_ns = INT64_MIN;
    vec_each (batch, &loader->batches)
        if (batch->table->kind == EVENT_RANGE)
            latest_ns = MAX(latest_ns, batch->latest_ns);
    int64_t utc_ns = loader->profile->facts.start_utc_ns;
    bool on_wall_clock = utc_ns > 0 && latest_ns >= utc_ns;
    return loader->raw_start_ns > 0 && !on_wall_clock &&
           latest_ns > loader->profile->facts.capture_ns && latest_ns <= loader->raw_stop_ns;
}

/* Whether one of the last ranges ends after the raw stop, which rules raw times out. */
static bool outlasts_raw_clock(struct loader *loader, const struct table *table)
{
    enum { LAST_ROWS = 64 };
    bool outlasts = false;
    sqlite3_stmt *row =
        database_query(&loader->database,
                       "SELECT 1 FROM \"%w\" NOT INDEXED WHERE _rowid_ > %lld AND eventType = %d"
                       " AND typeof(start) = 'integer' AND typeof(end) = 'integer'"
                       " AND start BETWEEN 0 AND end AND end > %lld AND end <= %lld",
                       table->name, (long long)table->last_rowid - LAST_ROWS, TYPE_PUSH_POP,
                       (long long)loader->raw_stop_ns, (long long)TIME_LIMIT_NS);
    while (database_step(&loader->database, row))
        outlasts = true;
    return outlasts;
}

struct span find_raw_times(struct loader *loader)
{
    if (loader->raw_start_ns <= 0)
        return SPAN_NONE;
    vec_each (open, &loader->tables)
        if (open->events->kind == EVENT_RANGE && open->table.most_rows &&
            outlasts_raw_clock(loader, &open->table))
            return SPAN_NONE;
    return (struct span){loader->profile->facts.capture_ns + 1, loader->raw_stop_ns};
}

void close_ranges(struct loader *loader)
{
    size_t classes_read = loader->profile->classes.count;
    bool has_raw_times = may_have_raw_times(loader);
    vec_each (source, &loader->builder->sources) {
        if (has_raw_times && (source->role == ROLE_RANGES || source->role == ROLE_GIL)) {
            shift_pushes(loader, &source->rows);
            shift_start_ends(loader, &source->rows);
        }
    }
    bool has_unclosed = false;
    vec_each (event_class, &loader->profile->classes)
        has_unclosed = has_unclosed || (event_class->flags & CLASS_UNCLOSED);
    if (!has_unclosed)
        return;

    /* A range without an end lasts until the last CUDA or NVTX event ends. */
    struct span left_out = loader->profile->facts.left_out;
    int64_t latest_ns = span_exists(left_out) ? left_out.end_ns : INT64_MIN;
    vec_each (source, &loader->builder->sources)
        if (!role_kinds[source->role]->is_background || source->role == ROLE_GIL)
            vec_each (row, &source->rows)
                latest_ns = MAX(latest_ns, end_of(loader, row));
    vec_each (source, &loader->builder->sources) {
        vec_each (row, &source->rows) {
            if (!(class_of(loader, row)->flags & CLASS_UNCLOSED))
                continue;
            loader->profile->facts.unclosed_ranges += source->role == ROLE_RANGES;
            if (row->item < classes_read) /* the classes added since are for raw times */
                set_span(loader, row, row->start_ns, latest_ns);
        }
    }
}
