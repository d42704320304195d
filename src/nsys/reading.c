/*
 * Shares the event tables out among threads. Each table starts as one batch. A thread with nothing
 * to do takes over the second half of what is left of the largest, so threads finish together
 * whatever their speeds, and few rows have to be copied to join the batches up again.
 */
#include "base/machine.h"
#include "base/parallel.h"
#include "part.h"

enum { BATCHES_PER_THREAD = 8, FEWEST_CHUNKS_TO_SPLIT = 4 };

/* The peak while a profile is indexed; tests/bench measures it. */
enum { BYTES_PER_EVENT = 48 };

/* The turn in which a table is read, where a part is loaded. */
static enum role role_of(const struct batch *batch)
{
    const struct kind_traits *kind = &event_kinds[batch->table->kind];
    return kind->is_background ? ROLE_RANGES : kind->role;
}

static struct batch *add_batch(struct reading *reading, struct open_table *open, size_t first,
                               size_t end)
{
    struct batch *batch = &reading->batches->at[reading->batches->count++];
    batch->reading = reading;
    batch->part = reading->part;
    batch->references = reading->references;
    batch->open = open;
    batch->table = open->events;
    batch->first_chunk = batch->next_chunk = first;
    batch->end_chunk = end;
    batch->left_out = SPAN_NONE;
    batch->latest_ns = INT64_MIN;
    return batch;
}

static size_t chunks_left(const struct batch *batch)
{
    return batch->end_chunk - batch->next_chunk;
}

static struct batch *claim(struct reading *reading)
{
    struct batch *largest = NULL;
    vec_each (batch, reading->batches) {
        if (reading->role != ROLES && reading->role != role_of(batch))
            continue;
        if (!batch->is_claimed)
            return batch;
        if (!largest || chunks_left(batch) > chunks_left(largest))
            largest = batch;
    }
    if (!largest || chunks_left(largest) < FEWEST_CHUNKS_TO_SPLIT ||
        reading->batches->count == reading->batches->capacity)
        return NULL;
    size_t end = largest->end_chunk;
    largest->end_chunk -= chunks_left(largest) / 2;
    return add_batch(reading, largest->open, largest->end_chunk, end);
}

static void work(void *context, size_t thread)
{
    struct reading *reading = context;
    (void)thread;
    while (reading_goes_on(reading)) {
        pthread_mutex_lock(&reading->lock);
        struct batch *batch = claim(reading);
        if (batch)
            batch->is_claimed = true;
        pthread_mutex_unlock(&reading->lock);
        if (!batch)
            break;
        batch_read(batch);
    }
}

/* An upper bound from the rowids is free. Only where that is too much are the rows counted. */
static bool check_memory(struct database *database, int64_t rows, int64_t most_rows,
                         struct error *error)
{
    if (rows <= most_rows)
        return true;
    rows = 0;
    for (size_t i = 0; i < event_table_count; i++)
        rows += database_count_rows(database, event_tables[i].name);
    if (rows <= most_rows || database->outcome != SQLITE_OK)
        return database_check(database, error);
    error_set(error, ERROR_FAILED,
              "%s has %s events, which need an estimated %s of memory, and %s is available",
              database->name, number_count(rows).text, number_bytes(rows * BYTES_PER_EVENT).text,
              number_bytes(most_rows * BYTES_PER_EVENT).text);
    error->cause = CAUSE_OUT_OF_MEMORY;
    return error_hint(error, "load a part of it: --partial with --trim START END, or with --gpu N");
}

static void read_in_turn(struct reading *reading, int threads)
{
    static const enum role turns[] = {ROLE_CALLS, ROLE_WORK, ROLE_RANGES};
    for (size_t i = 0; i < LENGTH(turns); i++) {
        reading->role = turns[i];
        parallel_for(threads, (size_t)threads, work, reading);
        if (turns[i] == ROLE_CALLS)
            part_learn_calls(reading->part, reading->batches);
    }
}

static int in_row_order(const void *a, const void *b)
{
    const struct batch *first = a;
    const struct batch *second = b;
    return first->table != second->table ? COMPARE(first->table, second->table)
                                         : COMPARE(first->first_chunk, second->first_chunk);
}

static bool check_outcome(const struct reading *reading, const char *name, struct error *error)
{
    if (progress_cancelled(reading->progress))
        return error_cancelled(error);
    if (reading->kept_rows > reading->most_rows) {
        error_set(error, ERROR_FAILED,
                  "that part of %s needs more than the %s of memory that is available", name,
                  number_bytes(reading->most_rows * BYTES_PER_EVENT).text);
        return error_hint(error, "give --partial a narrower --trim, or fewer GPUs");
    }
    vec_each (batch, reading->batches) {
        if (batch->has_failed) {
            *error = batch->failure;
            return false;
        }
    }
    return true;
}

/* Makes a batch of each table that the reading is for. Returns how many rows those have at most. */
static int64_t add_tables(struct reading *reading, struct loader *loader, int threads)
{
    int64_t rows = 0;
    vec_zeroed(reading->batches, loader->tables.count + BATCHES_PER_THREAD * (size_t)threads);
    reading->batches->count = 0;
    vec_each (open, &loader->tables) {
        if (reading->survey_window && !kind_is_gpu_work(open->events->kind))
            continue;
        add_batch(reading, open, 0, open->table.chunks);
        if (!open->zones)
            rows = number_add(rows, open->table.most_rows);
        if (reading->survey_window)
            open->zones = memory_zeroed(open->table.chunks, sizeof *open->zones);
    }
    return rows;
}

bool read_batches(struct loader *loader, struct part *part, const struct load_options *options,
                  struct error *error)
{
    struct reading reading = {
        .batches = &loader->batches,
        .references = &loader->references,
        .part = part,
        .progress = options->progress,
        .role = ROLES,
        .most_rows =
            (options->memory_bytes ? options->memory_bytes : machine_memory()) / BYTES_PER_EVENT,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    int threads = MAX(options->threads, 1);
    int64_t rows = add_tables(&reading, loader, threads);
    if (!part && !check_memory(&loader->database, rows, reading.most_rows, error))
        return false;

    progress_begin(options->progress, "reading events", rows);
    if (part)
        read_in_turn(&reading, threads);
    else
        parallel_for(threads, (size_t)threads, work, &reading);
    vec_sort(&loader->batches, in_row_order);
    vec_each (batch, &loader->batches)
        if (!batch->open->zones) /* the survey has counted the rows of the others */
            batch_count_rows(batch, &loader->profile->facts);
    return check_outcome(&reading, loader->database.name, error);
}

bool read_survey(struct loader *loader, struct survey *survey, const struct load_options *options,
                 struct error *error)
{
    vec_batches batches = {0};
    struct reading reading = {
        .batches = &batches,
        .references = &loader->references,
        .survey_window = &survey->window,
        .progress = options->progress,
        .role = ROLES,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    int threads = MAX(options->threads, 1);
    progress_begin(options->progress, "finding the part", add_tables(&reading, loader, threads));
    parallel_for(threads, (size_t)threads, work, &reading);
    vec_sort(&batches, in_row_order);
    bool is_read = check_outcome(&reading, loader->database.name, error);
    for (size_t i = 0; is_read && i < batches.count; i++) {
        survey_merge(survey, batches.at[i].survey);
        batch_count_rows(&batches.at[i], &loader->profile->facts);
    }
    batches_free(&batches);
    return is_read;
}
