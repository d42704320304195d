/* The stages of reading one export into a builder. */
#include <stdio.h>

#include "convert.h"
#include "operations.h"
#include "part.h"

static void sum_up_batches(struct loader *loader)
{
    struct profile_facts *facts = &loader->profile->facts;
    vec_each (batch, &loader->batches) {
        facts->odd[ODD_MISSING_STRING] += batch->odd[ODD_MISSING_STRING];
        if (!event_kinds[batch->table->kind].is_background)
            facts->left_out = span_union(facts->left_out, batch->left_out);
    }
}

static void warn_of_views(struct loader *loader)
{
    for (size_t i = 0; i < event_table_count; i++) {
        if (!database_has_view(&loader->database, event_tables[i].name))
            continue;
        char *warning = memory_format("%s is a view or a virtual table, and so is not read",
                                      event_tables[i].name);
        vec_push(&loader->profile->warnings, builder_string(loader->builder, warning));
        free(warning);
    }
}

static void loader_close(struct loader *loader)
{
    sqlite3_finalize(loader->string_query);
    vec_each (text, &loader->fetched)
        free(*text);
    map_free(&loader->fetched);
    map_free(&loader->text_of_id);
    map_free(&loader->names);
    map_free(&loader->machine_ids);
    map_free(&loader->unclosed_classes);
    intern_free(&loader->texts);
    vec_free(&loader->adapters);
    vec_free(&loader->references.layouts);
    map_free(&loader->references.nodes.all);
    batches_free(&loader->batches);
    vec_each (open, &loader->tables) {
        for (size_t i = 0; open->zones && i < open->table.chunks; i++)
            vec_free(&open->zones[i]);
        free(open->zones);
        table_free(&open->table);
    }
    vec_free(&loader->tables);
    database_close(&loader->database);
    page_file_close(&loader->file);
}

void loader_open_table(struct loader *loader, struct table *table, const char *name,
                       const char *columns, const struct load_options *options)
{
    struct reader_facts *reader = &loader->profile->facts.reader;
    table_open(table, &loader->database, &loader->file, name, columns, options->forces_library);
    if (!table->declined || *reader->reason)
        return;
    snprintf(reader->name, sizeof reader->name, "libsqlite3");
    snprintf(reader->reason, sizeof reader->reason, "%s", table->declined);
}

static bool open_tables(struct loader *loader, const struct load_options *options,
                        struct error *error)
{
    loader->profile->facts.reader = (struct reader_facts){.name = "pages"};
    for (size_t i = 0; i < event_table_count; i++) {
        const struct event_table *events = &event_tables[i];
        if (!database_has_table(&loader->database, events->name) ||
            (options->work_suffices && !kind_is_gpu_work(events->kind)))
            continue;
        vec_push(&loader->tables, (struct open_table){.events = events});
        loader_open_table(loader, &vec_last(&loader->tables)->table, events->name, events->columns,
                          options);
    }
    return database_check(&loader->database, error);
}

static bool read_part(struct loader *loader, struct span window, const struct load_options *options,
                      struct error *error)
{
    struct part part = {0};
    struct survey *survey = survey_new(window);
    bool is_read = read_survey(loader, survey, options, error);
    if (is_read)
        part_init(&part, loader, survey, options);
    survey_free(survey);
    is_read = is_read && read_batches(loader, &part, options, error) &&
              read_stream_tables(loader, &part, options, error);
    part_free(&part);
    return is_read;
}

static bool read_preview(struct loader *loader, const struct load_options *options,
                         struct error *error)
{
    if (!choose_preview(loader, error))
        return false;
    read_metadata(loader, options);
    struct span stretch = loader->profile->facts.previewed;
    /* Raw times show only against the latest of all ranges. */
    if (stretch.start_ns != SPAN_ALL.start_ns)
        loader->raw_start_ns = 0;
    return database_check(&loader->database, error) && read_part(loader, stretch, options, error);
}

static bool read_rows(struct loader *loader, const struct load_options *options,
                      struct error *error)
{
    if (options->preview)
        return read_preview(loader, options, error);
    read_metadata(loader, options);
    if (!options->work_suffices)
        graph_nodes_read(&loader->references.nodes, &loader->database);
    vec_each (open, &loader->tables)
        if (!table_cover(&open->table, INT64_MIN, INT64_MAX, error))
            return false;
    if (!database_check(&loader->database, error))
        return false;
    if (options->partial)
        return read_part(loader, options->window, options, error);
    return read_batches(loader, NULL, options, error) &&
           read_stream_tables(loader, NULL, options, error);
}

static bool resolve_rows(struct loader *loader, const struct load_options *options,
                         struct error *error)
{
    resolve_classes(loader, options->threads);
    sum_up_batches(loader);
    hand_over_rows(loader);
    if (!read_switches(loader, options, error) ||
        !builder_join(loader->builder, options->threads, error))
        return false;
    resolve_node_sites(loader);
    drop_unstarted_work(loader);
    close_ranges(loader);
    warn_of_views(loader);
    loader->profile->facts.has_nvtx_table = database_has_table(&loader->database, "NVTX_EVENTS");
    if (!options->work_suffices && !options->preview && !read_metrics(loader, options, error))
        return false;
    if (!options->work_suffices && !options->preview && !read_memory_usage(loader, options, error))
        return false;
    if (!options->preview)
        note_stack_sources(loader);
    read_cut_record(loader->profile, &loader->database);
    return database_check(&loader->database, error);
}

/* Other programs touch a converted export in the cache to say that they use it. */
static bool read_export(struct builder *builder, const char *path, bool is_converted,
                        const struct load_options *options, struct error *error)
{
    struct loader loader = {.builder = builder, .profile = builder->profile};
    progress_begin(options->progress, "reading names", 0);
    bool is_open = page_file_open(&loader.file, path, loader.profile->path, error);
    bool is_read = is_open && database_open(&loader.database, path, loader.profile->path, error) &&
                   database_check_export(&loader.database, error) &&
                   open_tables(&loader, options, error) && read_rows(&loader, options, error) &&
                   resolve_rows(&loader, options, error);
    /* A change is also the true cause of any damage that was found. */
    if (is_open && !is_converted && (is_read || error->kind == ERROR_FAILED))
        is_read = page_file_check_unchanged(&loader.file, error) && is_read;
    loader_close(&loader);
    return is_read;
}

bool nsys_read_export(struct builder *builder, const char *path, const struct load_options *options,
                      struct error *error)
{
    return read_export(builder, path, false, options, error);
}

bool nsys_read_converted(struct builder *builder, const char *path,
                         const struct load_options *options, struct error *error)
{
    struct conversion conversion = {0};
    bool is_read = conversion_get(&conversion, path, &builder->profile->identity, options, error) &&
                   read_export(builder, conversion.export, true, options, error);
    /* Of the failures, only a damaged export is one that converting again could mend. */
    conversion_release(&conversion, !is_read && error->cause == CAUSE_CORRUPT);
    return is_read;
}
