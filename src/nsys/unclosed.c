/*
 * Ranges that never closed. They may have no end. More often nsys leaves raw-clock times in them:
 * a start/end range ends at the capture's raw stop time, and a push has both of its times shifted
 * by the raw start time. A long profile can have true times as large as those, so the size of a
 * time alone proves nothing.
 */
#include "loader.h"

struct closer {
    struct loader *loader;
    struct lookup unclosed_classes;
};

static const struct event_class *class_of(const struct closer *closer, const struct row *row)
{
    return &closer->loader->profile->classes.at[row->item];
}

static int64_t end_of(const struct closer *closer, const struct row *row)
{
    return row_end(row, &closer->loader->profile->events.long_ns);
}

static void set_span(struct closer *closer, struct row *row, int64_t start_ns, int64_t end_ns)
{
    struct profile *profile = closer->loader->profile;
    struct lookup_key key = {{row->item}};
    struct event_class event_class = *class_of(closer, row);
    if (!(event_class.flags & CLASS_UNCLOSED) &&
        (row->item = lookup_get(&closer->unclosed_classes, key)) == NONE) {
        event_class.flags |= CLASS_UNCLOSED;
        row->item = (uint32_t)profile->classes.count;
        vec_push(&profile->classes, event_class);
        lookup_put(&closer->unclosed_classes, key, row->item);
    }
    row->start_ns = start_ns;
    row->length = length_pack(&profile->events.long_ns, MAX(end_ns - start_ns, 0));
}

static bool is_closed_push(const struct closer *closer, const struct row *row)
{
    return !(class_of(closer, row)->flags & (CLASS_START_END | CLASS_UNCLOSED));
}

/*
 * A thread's open pushes all end together, past the capture, at a raw time that is no earlier than
 * the thread's last true pop.
 */
static void shift_pushes(struct closer *closer, vec_rows *rows)
{
    int64_t shift_ns = closer->loader->capture.start_ns;
    int64_t last_ns = INT64_MIN;
    vec_each (row, rows)
        if (is_closed_push(closer, row))
            last_ns = MAX(last_ns, end_of(closer, row));
    if (last_ns <= closer->loader->capture.duration_ns || last_ns > closer->loader->capture.stop_ns)
        return;
    vec_each (row, rows) {
        int64_t end_ns = end_of(closer, row);
        if (is_closed_push(closer, row) &&
            (end_ns == last_ns ? row->start_ns < shift_ns : end_ns > last_ns - shift_ns))
            return;
    }
    vec_each (row, rows)
        if (is_closed_push(closer, row) && end_of(closer, row) == last_ns)
            set_span(closer, row, row->start_ns - shift_ns, last_ns - shift_ns);
}

static void shift_start_ends(struct closer *closer, vec_rows *rows)
{
    int64_t stop_ns = closer->loader->capture.stop_ns;
    vec_each (row, rows)
        if ((class_of(closer, row)->flags & CLASS_START_END) && end_of(closer, row) == stop_ns)
            set_span(closer, row, row->start_ns, stop_ns - closer->loader->capture.start_ns);
}

static bool may_have_raw_times(const struct loader *loader)
{
    int64_t latest_ns = INT64_MIN;
    vec_each (batch, &loader->batches)
        if (batch->table->kind == EVENT_RANGE)
            latest_ns = MAX(latest_ns, batch->latest_ns);
    int64_t utc_ns = loader->profile->facts.start_utc_ns;
    bool on_wall_clock = utc_ns > 0 && latest_ns >= utc_ns;
    return loader->capture.start_ns > 0 && !on_wall_clock &&
           latest_ns > loader->capture.duration_ns && latest_ns <= loader->capture.stop_ns;
}

void close_ranges(struct loader *loader)
{
    struct closer closer = {.loader = loader};
    size_t classes_read = loader->profile->classes.count;
    bool has_raw_times = may_have_raw_times(loader);
    vec_each (source, &loader->builder->sources) {
        if (has_raw_times && source->role == ROLE_RANGES) {
            shift_pushes(&closer, &source->rows);
            shift_start_ends(&closer, &source->rows);
        }
    }
    bool any = false;
    vec_each (event_class, &loader->profile->classes)
        any = any || (event_class->flags & CLASS_UNCLOSED);

    /* Those without an end last as long as any CUDA or NVTX event. */
    int64_t latest_ns = INT64_MIN;
    if (span_exists(loader->profile->facts.left_out))
        latest_ns = loader->profile->facts.left_out.end_ns;
    vec_each (source, &loader->builder->sources)
        for (size_t i = 0;
             any && !role_kinds[source->role]->is_background && i < source->rows.count; i++)
            latest_ns = MAX(latest_ns, end_of(&closer, &source->rows.at[i]));
    vec_each (source, &loader->builder->sources) {
        for (size_t i = 0; any && i < source->rows.count; i++) {
            struct row *row = &source->rows.at[i];
            if (!(class_of(&closer, row)->flags & CLASS_UNCLOSED))
                continue;
            loader->profile->facts.unclosed_ranges++;
            if (row->item < classes_read) /* those added since are for raw times */
                set_span(&closer, row, row->start_ns, latest_ns);
        }
    }
    lookup_free(&closer.unclosed_classes);
}
