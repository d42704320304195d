#include "nsys/load.h"

#include "base/file.h"
#include "cache/files.h"
#include "convert.h"
#include "loader.h"
#include "nsys/format.h"
#include "part.h"

/*
 * Events are numbered in 32 bits, and so are the nodes of the range tree, which has headings too.
 */
#define MOST_EVENTS INT64_C(2000000000)

static bool count_rows(struct loader *loader, struct error *error)
{
    struct profile_facts *facts = &loader->profile->facts;
    int64_t total = 0;
    vec_each (batch, &loader->batches) {
        for (size_t kind = 0; kind < EVENT_KINDS; kind++) {
            facts->rows[kind] += batch->counts[kind];
            total += batch->counts[kind];
        }
        for (size_t odd = 0; odd < ODDITIES; odd++)
            facts->odd[odd] += batch->odd[odd];
        if (batch->table->kind <= EVENT_CALL)
            facts->left_out = span_union(facts->left_out, batch->left_out);
    }
    return total <= MOST_EVENTS ||
           error_failed(error, "%s has %s events, and the limit is %s", loader->database.name,
                        number_count(total).text, number_count(MOST_EVENTS).text);
}

static void warn_of_views(struct loader *loader)
{
    for (size_t i = 0; i < EVENT_TABLES; i++) {
        if (!database_has_view(&loader->database, event_tables[i].name))
            continue;
        char *warning = memory_format("%s is a view or a virtual table, and so is not read",
                                      event_tables[i].name);
        vec_push(&loader->profile->warnings, intern_text(&loader->profile->strings, warning));
        free(warning);
    }
}

static void name_events(struct loader *loader, int threads)
{
    struct profile *profile = loader->profile;
    struct family_rules rules;
    family_rules_load(&rules);
    resolve_classes(loader, &rules, threads);
    profile->facts.family_rules = rules.id;
    if (rules.problem)
        vec_push(&profile->warnings, intern_text(&profile->strings, rules.problem));
    family_rules_free(&rules);
}

/* An index holds the kernels' families, so one that was made under other rules is of no use. */
static struct profile *open_index(const char *path, const struct identity *identity)
{
    struct profile *profile = index_open(path, identity);
    if (profile && profile->facts.family_rules != family_rules_id()) {
        profile_free(profile);
        return NULL;
    }
    return profile;
}

/* Frees all but the profile and its sources. */
static void loader_close(struct loader *loader)
{
    struct lookup *lookups[] = {&loader->text_of_id,     &loader->thread_names,
                                &loader->process_names,  &loader->domain_names,
                                &loader->category_names, &loader->machine_ids};
    for (size_t i = 0; i < LENGTH(lookups); i++)
        lookup_free(lookups[i]);
    intern_free(&loader->texts);
    vec_free(&loader->adapters);
    vec_free(&loader->references.layouts);
    graph_nodes_free(&loader->references.nodes);
    batches_free(&loader->batches);
    database_close(&loader->database);
}

static struct profile *load_export(const char *path, const char *name,
                                   const struct load_options *options, struct error *error)
{
    struct loader loader = {.profile = profile_new()};
    struct part part = {0};
    progress_begin(options->progress, "reading names", 0);
    bool loaded = database_open(&loader.database, path, name, error) &&
                  database_check_export(&loader.database, error) && read_metadata(&loader, error) &&
                  (options->work_suffices ||
                   graph_nodes_read(&loader.references.nodes, &loader.database, error)) &&
                  (!options->partial || part_init(&part, &loader, options, error)) &&
                  batches_read(&loader.batches, &loader.database, path, &loader.references,
                               options->partial ? &part : NULL, options, error);
    vec_gpu_uses uses = part.uses;
    part.uses = (vec_gpu_uses){0};
    part_free(&part);
    if (loaded) {
        name_events(&loader, options->threads);
        loaded = count_rows(&loader, error);
    }
    if (loaded) {
        resolve_sources(&loader, options->threads);
        resolve_node_sites(&loader);
        drop_unstarted_work(&loader);
        close_ranges(&loader);
        warn_of_views(&loader);
        loader.profile->facts.has_nvtx_table = database_has_table(&loader.database, "NVTX_EVENTS");
        loader.profile->facts.is_work_only = options->work_suffices;
        loaded = (options->work_suffices || read_metrics(&loader, options, error)) &&
                 read_cut_record(&loader, error);
    }
    loader_close(&loader);
    loaded = loaded &&
             (profile_build(loader.profile, &loader.sources, options->threads, options->progress) ||
              error_cancelled(error));
    sources_free(&loader.sources);
    if (loaded && options->partial)
        profile_choose_ranks(loader.profile, &uses);
    vec_free(&uses);
    if (loaded)
        return loader.profile;
    profile_free(loader.profile);
    return NULL;
}

static struct profile *load_afresh(const char *path, enum nsys_format format,
                                   const struct load_options *options, struct error *error)
{
    struct conversion conversion = {0};
    struct profile *profile = NULL;
    if (format == NSYS_EXPORT || conversion_get(&conversion, path, options, error))
        profile = load_export(conversion.export ? conversion.export : path, path, options, error);
    /* Of the failures, only a damaged export is one that converting again could mend. */
    conversion_release(&conversion, !profile && strstr(error->message, " is corrupt: "));
    return profile;
}

struct profile *nsys_load(const char *path, const struct load_options *options, struct error *error)
{
    enum nsys_format format = NSYS_EXPORT;
    struct identity before;
    struct identity after;
    bool uses_index = options->use_cache && !options->partial;
    if (!nsys_identify(path, &format, error) || !nsys_read_identity(&before, path, error))
        return NULL;
    struct profile *profile = uses_index ? open_index(path, &before) : NULL;
    /* What to say of a file without kernels depends on what else it has. */
    struct load_options all = *options;
    all.work_suffices = false;
    if (!profile && options->work_suffices && format == NSYS_EXPORT) {
        if (!(profile = load_afresh(path, format, options, error)))
            return NULL;
        if (!profile->facts.rows[EVENT_KERNEL]) {
            profile_free(profile);
            profile = NULL;
        }
    }
    bool is_whole = !profile && (profile = load_afresh(path, format, &all, error));
    /* Each thread opens the file for itself, so they may have read different ones. */
    if (profile && !profile->mapping && nsys_read_identity(&after, path, error)) {
        if (!identity_has_same_content(&before, &after)) {
            profile_free(profile);
            error_set(error, ERROR_FAILED, "%s changed while it was being read; try again", path);
            return NULL;
        }
        profile->wants_caching = is_whole && uses_index && identity_equals(&before, &after);
        profile->identity = before;
    }
    if (profile)
        profile->path = memory_text(path);
    return profile;
}

bool nsys_load_trace(struct trace *trace, const vec_text *paths, const struct load_options *options,
                     struct error *error)
{
    size_t failures = 0;
    vec_each (path, paths) {
        struct error problem;
        struct load_options own = *options;
        if (options->offsets_ns && options->window.start_ns != SPAN_ALL.start_ns)
            own.window = span_shifted(options->window, -options->offsets_ns[path - paths->at]);
        struct profile *profile = nsys_load(*path, &own, &problem);
        bool is_fatal = !profile && problem.kind != ERROR_FAILED;
        if (!profile && (!failures++ || is_fatal))
            *error = problem;
        if (is_fatal || failures == paths->count) {
            trace_free(trace);
            return false;
        }
        trace_add(trace, profile ? profile : profile_new_failed(*path, problem.message));
    }
    return true;
}
