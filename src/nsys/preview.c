/*
 * Chooses a preview: a stretch of time from the middle of the run, and the rows to search for it.
 * It assumes that a table's rows are roughly in order of start, or are a few such runs, one after
 * another. Probes of single leaves find where each run passes the stretch. Rows may be far out of
 * order close up, so several times as many as the stretch should hold are covered around that
 * place.
 */
#include "base/sort.h"
#include "row.h"

/* A part adds the launches of the stretch's work, and the work of its calls. */
enum { STRETCH_EVENTS = 38000, MOST_FOR_WHOLE = 60000 };

/* What is covered around a place, as multiples of the table's share of the stretch. */
enum { REACH_BEFORE = 3, REACH_AFTER = 4, SMALLEST_SHARE = 300, RUNS_AT_FULL_REACH = 3 };

enum { PROBES = 48, SAMPLE_STRIDE = 16 };

/* Most domains and threads are named in the first rows. */
enum { NAMING_ROWS = 500 };

struct prober {
    struct table_cursor cursor;
    vec_i64 starts_ns;
    bool has_failed; /* which sticks */
    struct error *error;
};

static void take_start(void *context, const struct record *record)
{
    struct prober *prober = context;
    int64_t start_ns = 0;
    if (read_time(record, START, &start_ns))
        vec_push(&prober->starts_ns, start_ns);
}

static void prober_turn_to(struct prober *prober, const struct table *table)
{
    table_cursor_close(&prober->cursor);
    prober->cursor = (struct table_cursor){.table = table, .take = take_start, .context = prober};
}

static int64_t median_of(int64_t *times_ns, size_t count)
{
    sort_numbers(times_ns, count);
    return count ? times_ns[count / 2] : 0;
}

/* The median start in the leaf of that rowid. */
static int64_t probe(struct prober *prober, int64_t rowid)
{
    prober->starts_ns.count = 0;
    if (!prober->has_failed)
        prober->has_failed = !table_read_near(&prober->cursor, rowid, prober->error);
    return median_of(prober->starts_ns.at, prober->starts_ns.count);
}

/* The probes are evenly spread from the first row to the last. */
static int64_t probe_rowid(const struct table *table, size_t index)
{
    if (index + 1 == PROBES)
        return table->last_rowid;
    return table->first_rowid + (table->most_rows - 1) / (PROBES - 1) * (int64_t)index;
}

/* The rowids, in order, at which the table's starts rise past a time. There is at least one. */
static vec_i64 find_crossings(struct prober *prober, int64_t time_ns, int64_t precision)
{
    const struct table *table = prober->cursor.table;
    vec_i64 crossings = {0};
    bool was_before = true;
    for (size_t i = 0; i < PROBES; i++) {
        int64_t high = probe_rowid(table, i);
        bool is_before = probe(prober, high) < time_ns;
        if (was_before && !is_before) {
            int64_t low = probe_rowid(table, i ? i - 1 : 0);
            int64_t steps = 0;
            bisect(steps, (high - low) / precision,
                   probe(prober, low + steps * precision) < time_ns);
            vec_push(&crossings, low + steps * precision);
        }
        was_before = is_before;
    }
    if (was_before)
        vec_push(&crossings, table->last_rowid);
    return crossings;
}

static void cover(struct prober *prober, struct table *table, int64_t first, int64_t last)
{
    if (!prober->has_failed)
        prober->has_failed = !table_cover(table, first, last, prober->error);
}

/* `share` is how many of its rows the stretch should hold. Returns the time at which the cover
 * ends. */
static int64_t cover_stretch(struct prober *prober, struct open_table *open, int64_t start_ns,
                             int64_t share)
{
    struct table *table = &open->table;
    int64_t end_ns = TIME_LIMIT_NS;
    if (table->most_rows <= (REACH_BEFORE + REACH_AFTER) * share) {
        cover(prober, table, INT64_MIN, INT64_MAX);
        return end_ns;
    }
    if (open->events->kind == EVENT_RANGE)
        cover(prober, table, table->first_rowid, table->first_rowid + NAMING_ROWS);
    prober_turn_to(prober, table);
    vec_i64 crossings = find_crossings(prober, start_ns, share / 8);
    share = share * RUNS_AT_FULL_REACH / MAX((int64_t)crossings.count, RUNS_AT_FULL_REACH);
    vec_each (rowid, &crossings) {
        int64_t last = *rowid + REACH_AFTER * share;
        cover(prober, table, *rowid - REACH_BEFORE * share, last);
        int64_t reached_ns = last < table->last_rowid ? probe(prober, last) : TIME_LIMIT_NS;
        /* An earlier time belongs to the next run, so this run is covered to its end. */
        if (reached_ns > start_ns)
            end_ns = MIN(end_ns, reached_ns);
    }
    vec_free(&crossings);
    return end_ns;
}

static bool has_work(const struct open_table *open)
{
    return kind_is_gpu_work(open->events->kind) && open->table.most_rows;
}

/* The largest table of GPU work, or else the largest of all. */
static const struct table *find_guide(const struct loader *loader)
{
    const struct open_table *guide = loader->tables.at;
    vec_each (open, &loader->tables) {
        int order = COMPARE(has_work(open), has_work(guide));
        if (order > 0 || (!order && open->table.most_rows > guide->table.most_rows))
            guide = open;
    }
    return &guide->table;
}

/* Also notes the rough extent of the whole run. */
static int64_t find_middle(struct prober *prober, struct loader *loader)
{
    int64_t times_ns[PROBES];
    prober_turn_to(prober, find_guide(loader));
    for (size_t i = 0; i < PROBES; i++)
        times_ns[i] = probe(prober, probe_rowid(prober->cursor.table, i));
    int64_t middle_ns = median_of(times_ns, PROBES);
    loader->profile->facts.left_out = (struct span){times_ns[0], times_ns[PROBES - 1]};
    return middle_ns;
}

/* Adds every SAMPLE_STRIDEth start of a table's covered rows that is not before `start_ns`. */
static void sample_starts(struct prober *prober, const struct table *table, int64_t start_ns,
                          vec_i64 *samples)
{
    prober_turn_to(prober, table);
    for (size_t chunk = 0; !prober->has_failed && chunk < table->chunks; chunk++) {
        prober->starts_ns.count = 0;
        prober->has_failed = !table_read_chunk(&prober->cursor, chunk, prober->error);
        for (size_t i = 0; i < prober->starts_ns.count; i += SAMPLE_STRIDE)
            if (prober->starts_ns.at[i] >= start_ns)
                vec_push(samples, prober->starts_ns.at[i]);
    }
}

static struct span find_stretch(struct prober *prober, struct loader *loader, int64_t rows)
{
    struct span stretch = {find_middle(prober, loader), TIME_LIMIT_NS};
    vec_i64 samples = {0};
    vec_each (open, &loader->tables) {
        int64_t share = (int64_t)((double)open->table.most_rows / (double)rows * STRETCH_EVENTS);
        int64_t end_ns = cover_stretch(prober, open, stretch.start_ns, MAX(share, SMALLEST_SHARE));
        if (!event_kinds[open->events->kind].is_background)
            stretch.end_ns = MIN(stretch.end_ns, end_ns);
        sample_starts(prober, &open->table, stretch.start_ns, &samples);
    }
    sort_numbers(samples.at, samples.count);
    samples.count = MIN(samples.count, STRETCH_EVENTS / SAMPLE_STRIDE);
    int64_t last_ns = samples.count ? *vec_last(&samples) : stretch.start_ns;
    stretch.end_ns = MIN(stretch.end_ns, last_ns + 1);
    vec_free(&samples);
    return stretch;
}

bool choose_preview(struct loader *loader, struct error *error)
{
    struct profile_facts *facts = &loader->profile->facts;
    int64_t rows = 0;
    vec_each (open, &loader->tables) {
        if (open->table.declined || !open->table.has_bounds)
            return error_failed(error, "%s has no preview: %s", loader->database.name,
                                open->table.declined ? open->table.declined
                                                     : "its rowids are out of range");
        rows = number_add(rows, open->table.most_rows);
    }
    struct prober prober = {.error = error};
    facts->is_preview = true;
    facts->previewed = SPAN_ALL;
    if (rows > MOST_FOR_WHOLE)
        facts->previewed = find_stretch(&prober, loader, rows);
    else
        vec_each (open, &loader->tables)
            cover(&prober, &open->table, INT64_MIN, INT64_MAX);
    table_cursor_close(&prober.cursor);
    vec_free(&prober.starts_ns);
    return !prober.has_failed;
}
