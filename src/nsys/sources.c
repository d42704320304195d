/* Who ran what: the processes, threads, GPUs and streams behind the batches' source keys. */
#include "base/parallel.h"
#include "loader.h"

/* One batch's rows for one source. */
struct share {
    struct source_key key;
    size_t batch;
    vec_rows *rows;
};

typedef VEC(struct share) vec_shares;

static int64_t process_of(const struct source_key *key)
{
    return key->role == ROLE_WORK ? key->owner : process_key(key->owner);
}

/* By process; then its streams, and then its threads; so that equal keys are neighbours. */
static int share_order(const void *a, const void *b)
{
    const struct share *shares[] = {a, b};
    int64_t fields[2][8];
    for (size_t i = 0; i < 2; i++) {
        const struct source_key *key = &shares[i]->key;
        const int64_t own[] = {process_of(key), key->role != ROLE_WORK,
                               key->owner,      key->role,
                               key->device,     key->stream,
                               key->context,    (int64_t)shares[i]->batch};
        memcpy(fields[i], own, sizeof own);
    }
    for (size_t i = 0; i < LENGTH(fields[0]); i++)
        if (fields[0][i] != fields[1][i])
            return COMPARE(fields[0][i], fields[1][i]);
    return 0;
}

/* GPU work that names no process belongs to the only one that called CUDA, if there is only one. */
static void adopt_orphans(vec_shares *shares)
{
    int64_t only = ABSENT;
    vec_each (share, shares) {
        int64_t process = process_of(&share->key);
        if (share->key.role != ROLE_CALLS || process == ABSENT)
            continue;
        if (only != ABSENT && only != process)
            return;
        only = process;
    }
    vec_each (share, shares)
        if (share->key.role == ROLE_WORK && share->key.owner == ABSENT)
            share->key.owner = only;
}

static vec_shares collect_shares(struct loader *loader)
{
    vec_shares shares = {0};
    for (size_t i = 0; i < loader->batches.count; i++) {
        struct batch *batch = &loader->batches.at[i];
        for (uint32_t id = 0; id < batch->rows.count; id++) {
            struct share share = {.batch = i, .rows = &batch->rows.at[id]};
            memcpy(&share.key, intern_key(&batch->source_keys, id), sizeof share.key);
            vec_push(&shares, share);
        }
    }
    adopt_orphans(&shares);
    vec_sort(&shares, share_order);
    return shares;
}

struct sighting sight_gpu(const struct loader *loader, int64_t process, int64_t ordinal)
{
    struct sighting seen = {
        (uint32_t)ordinal,
        lookup_get(&loader->machine_ids, (struct lookup_key){{process & ID_MASK, ordinal}}),
        NONE,
    };
    bool has_ordinals = false;
    vec_each (adapter, &loader->adapters)
        has_ordinals = has_ordinals || adapter->cuda_ordinal != ABSENT;
    for (uint32_t i = 0; i < loader->adapters.count; i++) {
        const struct adapter *adapter = &loader->adapters.at[i];
        bool matches = seen.machine_id != NONE ? adapter->id == seen.machine_id
                       : has_ordinals          ? adapter->cuda_ordinal == ordinal
                                               : adapter->id == ordinal;
        /* Windows lists adapters without CUDA under ordinal 0 too. They are on no PCI bus. */
        if (matches && (seen.device == NONE ||
                        (adapter->has_bus && !loader->adapters.at[seen.device].has_bus)))
            seen.device = i;
    }
    if (seen.machine_id == NONE)
        seen.machine_id =
            seen.device == NONE ? seen.ordinal : (uint32_t)loader->adapters.at[seen.device].id;
    return seen;
}

static bool pairs_with(struct lookup *pairs, uint32_t from, uint32_t to)
{
    uint32_t before = lookup_get(pairs, (struct lookup_key){{from}});
    lookup_put(pairs, (struct lookup_key){{from}}, to);
    return before == NONE || before == to;
}

static int by_number(const void *a, const void *b)
{
    return COMPARE(((const struct gpu *)a)->number, ((const struct gpu *)b)->number);
}

enum numbering choose_numbering(const vec_sightings *sightings)
{
    struct lookup forth = {0};
    struct lookup back = {0};
    bool one_to_one = true;
    vec_each (seen, sightings)
        one_to_one = one_to_one && pairs_with(&forth, seen->ordinal, seen->machine_id) &&
                     pairs_with(&back, seen->machine_id, seen->ordinal);
    lookup_free(&forth);
    lookup_free(&back);
    return one_to_one ? NUMBER_BY_ORDINAL : NUMBER_BY_MACHINE;
}

static void number_gpus(struct profile *profile, const struct sighting *sightings,
                        enum numbering numbering)
{
    struct lookup places = {0};
    for (size_t i = 0; i < profile->streams.count; i++) {
        uint32_t number = sighting_number(&sightings[i], numbering);
        profile->streams.at[i].gpu = number;
        if (lookup_get(&places, (struct lookup_key){{number}}) == NONE)
            vec_push(
                &profile->gpus,
                (struct gpu){.number = number, .device = sightings[i].device, .known = SPAN_NONE});
        lookup_put(&places, (struct lookup_key){{number}}, 0);
    }
    vec_sort(&profile->gpus, by_number);
    for (uint32_t i = 0; i < profile->gpus.count; i++)
        lookup_put(&places, (struct lookup_key){{profile->gpus.at[i].number}}, i);
    vec_each (stream, &profile->streams)
        stream->gpu = lookup_get(&places, (struct lookup_key){{stream->gpu}});
    lookup_free(&places);
}

static uint32_t name_in(struct loader *loader, const struct lookup *names, int64_t key)
{
    return loader_keep_text(loader, lookup_get(names, (struct lookup_key){{key}}));
}

/* Adds whatever `key` has that the one before it, if any, had not. */
static void add_source(struct loader *loader, const struct source_key *key,
                       const struct source_key *before)
{
    struct profile *profile = loader->profile;
    int64_t own = process_of(key);
    if (!before || process_of(before) != own)
        vec_push(&profile->processes,
                 (struct process){.pid = low_id(own),
                                  .name = name_in(loader, &loader->process_names, own)});
    uint32_t process = (uint32_t)profile->processes.count - 1;

    if (key->role == ROLE_WORK)
        vec_push(&profile->streams,
                 (struct stream){.process = process,
                                 .ordinal = (uint32_t)key->device,
                                 .context = key->context == ABSENT ? NONE : (uint32_t)key->context,
                                 .id = (uint32_t)key->stream});
    else if (!before || before->role == ROLE_WORK || before->owner != key->owner)
        vec_push(&profile->threads,
                 (struct thread){.process = process,
                                 .tid = low_id(key->owner),
                                 .name = name_in(loader, &loader->thread_names, key->owner)});
    size_t owners = key->role == ROLE_WORK ? profile->streams.count : profile->threads.count;
    vec_push(&loader->sources, (struct source){(enum role)key->role, (uint32_t)owners - 1, {0}});
}

struct joining {
    struct loader *loader;
    vec_shares shares;
    VEC(size_t) firsts; /* each source's first share, and then the end */
};

static void join_shares(void *context, size_t source)
{
    struct joining *joining = context;
    struct share *first = &joining->shares.at[joining->firsts.at[source]];
    struct share *end = &joining->shares.at[joining->firsts.at[source + 1]];
    vec_rows *rows = &joining->loader->sources.at[source].rows;
    *rows = *first->rows;
    *first->rows = (vec_rows){0};
    for (struct share *share = first + 1; share < end; share++) {
        vec_append(rows, share->rows->at, share->rows->count);
        vec_free(share->rows);
    }
}

void resolve_sources(struct loader *loader, int threads)
{
    struct joining joining = {.loader = loader, .shares = collect_shares(loader)};
    vec_sightings sightings = {0};
    const struct source_key *before = NULL;
    for (size_t i = 0; i < joining.shares.count; i++) {
        const struct source_key *key = &joining.shares.at[i].key;
        if (before && !memcmp(key, before, sizeof *key))
            continue;
        add_source(loader, key, before);
        before = key;
        vec_push(&joining.firsts, i);
        if (key->role == ROLE_WORK)
            vec_push(&sightings, sight_gpu(loader, key->owner, key->device));
    }
    vec_push(&joining.firsts, joining.shares.count);
    if (sightings.count)
        number_gpus(loader->profile, sightings.at, choose_numbering(&sightings));
    parallel_for(threads, loader->sources.count, join_shares, &joining);
    vec_free(&sightings);
    vec_free(&joining.shares);
    vec_free(&joining.firsts);
}

void resolve_node_sites(struct loader *loader)
{
    struct profile *profile = loader->profile;
    if (!loader->references.nodes.sites)
        return;
    struct lookup threads = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.at[i];
        uint32_t pid = profile->processes.at[thread->process].pid;
        lookup_put(&threads, (struct lookup_key){{pid, thread->tid}}, i);
    }
    vec_each (node, &loader->references.nodes.all) {
        struct lookup_key key = {{low_id(process_key(node->global_tid)), low_id(node->global_tid)}};
        if (!node->original_id)
            vec_push(&profile->replays.sites,
                     (struct node_site){node->time_ns, lookup_get(&threads, key)});
    }
    lookup_free(&threads);
}
