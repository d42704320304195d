/* Reads one batch's chunks. */
#include "part.h"

static bool report_rows(void *context, int64_t rows)
{
    struct batch *batch = context;
    progress_advance(batch->reading->progress, rows);
    batch->reading->kept_rows += batch->kept;
    batch->kept = 0;
    return reading_goes_on(batch->reading);
}

/* False at the batch's end, which another thread may bring forward. */
static bool take_chunk(struct batch *batch, size_t *chunk)
{
    pthread_mutex_lock(&batch->reading->lock);
    *chunk = batch->next_chunk;
    bool has_more = *chunk < batch->end_chunk;
    batch->next_chunk += has_more;
    pthread_mutex_unlock(&batch->reading->lock);
    return has_more;
}

/* Whether the survey shows that the part keeps none of a chunk's rows. */
static bool skips_chunk(struct batch *batch, const vec_zones *zones)
{
    vec_each (zone, zones)
        if (part_may_keep_zone(batch->part, zone))
            return false;
    vec_each (zone, zones)
        batch->left_out = span_union(batch->left_out, zone->span);
    return true;
}

void batch_read(struct batch *batch)
{
    vec_zones *zones = batch->open->zones;
    struct table_cursor cursor = {.table = &batch->open->table,
                                  .take = batch->table->take,
                                  .goes_on = report_rows,
                                  .context = batch};
    if (batch->reading->survey_window)
        batch->survey = survey_new(*batch->reading->survey_window);
    bool is_read = true;
    for (size_t chunk = 0; is_read && take_chunk(batch, &chunk);) {
        if (batch->survey)
            batch->survey->zones = &zones[chunk];
        else if (zones && skips_chunk(batch, &zones[chunk]))
            continue;
        is_read = table_read_chunk(&cursor, chunk, &batch->failure);
    }
    table_cursor_close(&cursor);
    /* A batch that was only told to stop must not hide the cause. */
    batch->has_failed = !is_read && batch->failure.kind != ERROR_CANCELLED;
    if (batch->has_failed)
        batch->reading->has_failed = true;
}

void batch_count_rows(const struct batch *batch, struct profile_facts *facts)
{
    for (size_t kind = 0; kind < EVENT_KINDS; kind++)
        facts->rows[kind] += batch->counts[kind];
    for (size_t odd = 0; odd < ODDITIES; odd++)
        facts->odd[odd] += batch->odd[odd];
}

void batches_free(vec_batches *batches)
{
    vec_each (batch, batches) {
        vec_each (rows, &batch->rows)
            vec_free(rows);
        vec_each (naming, &batch->namings)
            free(naming->text);
        intern_free(&batch->class_keys);
        intern_free(&batch->source_keys);
        vec_free(&batch->rows);
        vec_free(&batch->long_ns);
        vec_free(&batch->namings);
        buffer_free(&batch->key);
        survey_free(batch->survey);
    }
    vec_free(batches);
}
