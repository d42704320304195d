#include "part.h"

#include "loader.h"

struct pair {
    int64_t process;
    int64_t id;
};

static bool has(const struct interner *set, int64_t process, int64_t id)
{
    return intern_find(set, &(struct pair){process, id}, sizeof(struct pair)) != NONE;
}

static void add(struct interner *set, int64_t process, int64_t id)
{
    intern(set, &(struct pair){process, id}, sizeof(struct pair));
}

static struct pair pair_at(const struct interner *set, uint32_t index)
{
    struct pair pair;
    memcpy(&pair, intern_key(set, index), sizeof pair);
    return pair;
}

static void take_device(void *devices, sqlite3_stmt *row)
{
    if (sqlite3_column_type(row, 1) != SQLITE_NULL)
        add(devices, process_key(database_integer(row, 0, ABSENT)),
            database_integer(row, 1, ABSENT));
}

static bool check_gpus(const vec_u32 *wanted, const vec_u32 *numbers, struct error *error)
{
    struct buffer list = {0};
    struct interner present = {0};
    vec_u32 sorted = {0};
    vec_append(&sorted, numbers->at, numbers->count);
    vec_sort(&sorted, number_order);
    vec_each (number, &sorted) {
        if (!has(&present, 0, *number))
            buffer_format(&list, "%s%u", list.count ? ", " : "GPU ", *number);
        add(&present, 0, *number);
    }
    bool valid = true;
    vec_each (gpu, wanted)
        if (valid && !has(&present, 0, *gpu))
            valid = error_usage(error, "the profile has no work on GPU %u; it has %s", *gpu,
                                list.count ? list.at : "no GPU work at all");
    vec_free(&sorted);
    intern_free(&present);
    buffer_free(&list);
    return valid;
}

static void leave_out(struct part *part, const struct interner *devices, const vec_u32 *numbers,
                      const vec_u32 *wanted)
{
    struct interner kept = {0};
    for (uint32_t i = 0; i < numbers->count; i++) {
        struct pair device = pair_at(devices, i);
        bool is_wanted = !wanted->count;
        vec_each (gpu, wanted)
            is_wanted = is_wanted || *gpu == numbers->at[i];
        add(is_wanted ? &kept : &part->devices, device.process, is_wanted ? 0 : device.id);
    }
    for (uint32_t i = 0; i < numbers->count; i++)
        if (!has(&kept, pair_at(devices, i).process, 0))
            add(&part->processes, pair_at(devices, i).process, 0);
    intern_free(&kept);
}

bool part_init(struct part *part, struct loader *loader, const struct load_options *options,
               struct error *error)
{
    *part = (struct part){.window = options->window, .with_launches = options->window};
    struct interner devices = {0};
    bool valid = true;
    progress_begin(options->progress, "finding the GPUs", 0);
    for (size_t i = 0; valid && i < EVENT_TABLES; i++)
        if (kind_is_gpu_work(event_tables[i].kind))
            valid = database_each_row(&loader->database, event_tables[i].name,
                                      "globalPid deviceId!", take_device, &devices, error);

    /* A GPU has the number that it would have in the whole profile. */
    vec_sightings sightings = {0};
    vec_u32 numbers = {0};
    for (uint32_t i = 0; i < intern_count(&devices); i++)
        vec_push(&sightings,
                 sight_gpu(loader, pair_at(&devices, i).process, pair_at(&devices, i).id));
    loader->numbering = choose_numbering(&sightings);
    vec_each (sighting, &sightings)
        vec_push(&numbers, sighting_number(sighting, loader->numbering));
    valid = valid && check_gpus(&options->gpus, &numbers, error);
    leave_out(part, &devices, &numbers, &options->gpus);
    vec_free(&sightings);
    vec_free(&numbers);
    intern_free(&devices);
    return valid;
}

void part_free(struct part *part)
{
    intern_free(&part->devices);
    intern_free(&part->processes);
    intern_free(&part->launches);
}

bool part_keeps(const struct part *part, const struct source_key *key, struct span span,
                uint32_t correlation)
{
    if (key->role == ROLE_WORK)
        return span_touches(span, part->window) && !has(&part->devices, key->owner, key->device);
    int64_t process = process_key(key->owner);
    bool is_wanted = key->role != ROLE_CALLS ? span_touches(span, part->with_launches)
                                             : span_touches(span, part->window) ||
                                                   has(&part->launches, process, correlation) ||
                                                   has(&part->launches, ABSENT, correlation);
    return is_wanted && !has(&part->processes, process, 0);
}

void part_learn(struct part *part, const struct batch *batch)
{
    /* Without a window, every call of the processes that are kept is kept anyway. */
    for (uint32_t id = 0; id < batch->rows.count && part->window.start_ns != SPAN_ALL.start_ns;
         id++) {
        struct source_key key;
        memcpy(&key, intern_key(&batch->source_keys, id), sizeof key);
        vec_each (row, &batch->rows.at[id]) {
            if (key.role == ROLE_WORK && row->side.cuda.correlation != NONE)
                add(&part->launches, key.owner, row->side.cuda.correlation);
            else if (key.role == ROLE_CALLS)
                part->with_launches = span_union(
                    part->with_launches, (struct span){row->start_ns - 1, row->start_ns + 1});
        }
    }
}
