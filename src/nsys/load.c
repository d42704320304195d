/* The stages of reading one export into a builder. */
#include "convert.h"
#include "operations.h"
#include "part.h"

static void count_rows(struct loader *loader)
{
    struct profile_facts *facts = &loader->profile->facts;
    vec_each (batch, &loader->batches) {
        for (size_t kind = 0; kind < EVENT_KINDS; kind++)
            facts->rows[kind] += batch->counts[kind];
        for (size_t odd = 0; odd < ODDITIES; odd++)
            facts->odd[odd] += batch->odd[odd];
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
    map_free(&loader->text_of_id);
    map_free(&loader->names);
    map_free(&loader->machine_ids);
    map_free(&loader->unclosed_classes);
    intern_free(&loader->texts);
    vec_free(&loader->adapters);
    vec_free(&loader->references.layouts);
    map_free(&loader->references.nodes.all);
    batches_free(&loader->batches);
    database_close(&loader->database);
}

static bool read_rows(struct loader *loader, const char *path, const struct load_options *options,
                      struct error *error)
{
    struct part part = {0};
    read_metadata(loader);
    if (!options->work_suffices)
        graph_nodes_read(&loader->references.nodes, &loader->database);
    if (options->partial)
        part_init(&part, loader, options);
    bool is_read = database_check(&loader->database, error) &&
                   read_batches(loader, path, options->partial ? &part : NULL, options, error);
    part_free(&part);
    return is_read;
}

static bool resolve_rows(struct loader *loader, const struct load_options *options,
                         struct error *error)
{
    resolve_classes(loader, options->threads);
    count_rows(loader);
    hand_over_rows(loader);
    if (!builder_join(loader->builder, options->threads, error))
        return false;
    resolve_node_sites(loader);
    drop_unstarted_work(loader);
    close_ranges(loader);
    warn_of_views(loader);
    loader->profile->facts.has_nvtx_table = database_has_table(&loader->database, "NVTX_EVENTS");
    if (!options->work_suffices)
        read_metrics(loader, options);
    read_cut_record(loader->profile, &loader->database);
    return database_check(&loader->database, error);
}

bool nsys_read_export(struct builder *builder, const char *path, const struct load_options *options,
                      struct error *error)
{
    struct loader loader = {.builder = builder, .profile = builder->profile};
    progress_begin(options->progress, "reading names", 0);
    bool is_read = database_open(&loader.database, path, loader.profile->path, error) &&
                   database_check_export(&loader.database, error) &&
                   read_rows(&loader, path, options, error) &&
                   resolve_rows(&loader, options, error);
    loader_close(&loader);
    return is_read;
}

bool nsys_read_report(struct builder *builder, const char *path, const struct load_options *options,
                      struct error *error)
{
    struct conversion conversion = {0};
    bool is_read = conversion_get(&conversion, path, &builder->profile->identity, options, error) &&
                   nsys_read_export(builder, conversion.export, options, error);
    /* Of the failures, only a damaged export is one that converting again could mend. */
    conversion_release(&conversion, !is_read && error->cause == CAUSE_CORRUPT);
    return is_read;
}
