/* Who ran what: the processes, threads, GPUs and streams behind the batches' source keys. */
#include "loader.h"

struct sighting sight_gpu(const struct loader *loader, int64_t process, int64_t ordinal)
{
    uint32_t machine_id = lookup_get(&loader->machine_ids, KEY(process & ID_MASK, ordinal));
    struct sighting seen = {(uint32_t)ordinal, machine_id, NONE};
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

int64_t find_only_caller(const vec_batches *batches)
{
    int64_t only = ABSENT;
    vec_each (batch, batches) {
        for (uint32_t id = 0; id < batch->rows.count; id++) {
            struct source_key key = batch_source_key(batch, id);
            if (key.role != ROLE_CALLS || key.owner == ABSENT)
                continue;
            if (only != ABSENT && only != process_key(key.owner))
                return ABSENT;
            only = process_key(key.owner);
        }
    }
    return only;
}

/* GPU work that names no process belongs to `only_caller`. */
static struct row_owner owner_of(struct loader *loader, struct source_key key, int64_t only_caller)
{
    struct row_owner owner = {.role = (enum role)key.role};
    if (key.role == ROLE_WORK) {
        owner.process = key.owner == ABSENT ? only_caller : key.owner;
        owner.gpu = sight_gpu(loader, owner.process, key.device);
        owner.context = key.context == ABSENT ? NONE : (uint32_t)key.context;
        owner.stream = (uint32_t)key.stream;
    } else {
        owner.process = process_key(key.owner);
        owner.tid = low_id(key.owner);
        owner.thread_name = loader_name(loader, KEY(NAMES_THREAD, key.owner));
    }
    owner.pid = low_id(owner.process);
    owner.process_name = loader_name(loader, KEY(NAMES_PROCESS, owner.process));
    return owner;
}

void hand_over_thread_rows(struct loader *loader, enum role role, int64_t global_tid,
                           vec_rows *rows)
{
    struct row_owner owner =
        owner_of(loader, (struct source_key){.role = role, .owner = global_tid}, ABSENT);
    builder_add_rows(loader->builder, &owner, rows);
}

/* Takes Python's samples and its GIL out of a thread's marks or ranges. */
static void sift_python_rows(struct loader *loader, struct source_key key, vec_rows *rows)
{
    struct profile *profile = loader->profile;
    vec_rows gil = {0};
    size_t kept = 0;
    vec_each (row, rows) {
        if (row->item == NONE)
            continue;
        if (profile->classes.at[row->item].kind == EVENT_GIL)
            vec_push(&gil,
                     (struct row){row->start_ns, row->length, row->item, {.cuda = {NONE, NONE}}});
        else
            rows->at[kept++] = *row;
    }
    profile->facts.rows[key.role == ROLE_MARKS ? EVENT_MARK : EVENT_RANGE] -=
        (int64_t)(rows->count - kept);
    profile->facts.rows[EVENT_GIL] += (int64_t)gil.count;
    rows->count = kept;
    if (gil.count)
        hand_over_thread_rows(loader, ROLE_GIL, key.owner, &gil);
}

void hand_over_rows(struct loader *loader)
{
    int64_t only_caller = find_only_caller(&loader->batches);
    bool has_python = loader->profile->facts.extras & (EXTRA(EXTRA_PYTHON) | EXTRA(EXTRA_GIL));
    vec_each (batch, &loader->batches) {
        for (uint32_t id = 0; id < batch->rows.count; id++) {
            struct source_key key = batch_source_key(batch, id);
            struct row_owner owner = owner_of(loader, key, only_caller);
            if (has_python && batch->table->kind == EVENT_RANGE)
                sift_python_rows(loader, key, &batch->rows.at[id]);
            if (batch->rows.at[id].count)
                builder_add_rows(loader->builder, &owner, &batch->rows.at[id]);
        }
    }
}

void resolve_node_sites(struct loader *loader)
{
    struct profile *profile = loader->profile;
    if (!loader->references.nodes.sites)
        return;
    map_u32 threads = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread *thread = &profile->threads.at[i];
        lookup_put(&threads, KEY(profile->processes.at[thread->process].pid, thread->tid), i);
    }
    vec_each (node, &loader->references.nodes.all) {
        struct lookup_key key = {{low_id(process_key(node->global_tid)), low_id(node->global_tid)}};
        if (!node->original_id)
            vec_push(&profile->replays.sites,
                     (struct node_site){node->time_ns, lookup_get(&threads, key)});
    }
    map_free(&threads);
}
