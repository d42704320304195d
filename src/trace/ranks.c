#include "trace/ranks.h"

#include "stages.h"

/* A process often leaves a little work on a GPU that is not its own. */
enum { LEAST_SHARE_DIVISOR = 10 };

static int by_process_and_gpu(const void *a, const void *b)
{
    const struct gpu_use *first = a;
    const struct gpu_use *second = b;
    int order = COMPARE(first->pid, second->pid);
    return order ? order : COMPARE(first->gpu_number, second->gpu_number);
}

static void add_use(struct gpu_use *sum, const struct gpu_use *use)
{
    sum->busy_ns = number_add(sum->busy_ns, use->busy_ns);
    sum->communicates = sum->communicates || use->communicates;
}

static void join_uses(vec_gpu_uses *uses)
{
    size_t count = 0;
    vec_sort(uses, by_process_and_gpu);
    vec_each (use, uses) {
        if (count && !by_process_and_gpu(&uses->at[count - 1], use))
            add_use(&uses->at[count - 1], use);
        else
            uses->at[count++] = *use;
    }
    uses->count = count;
}

static int by_number(const void *number, const void *gpu)
{
    return COMPARE(*(const uint32_t *)number, ((const struct gpu *)gpu)->number);
}

/* NONE for a GPU whose only work was left out as unsound. */
static uint32_t gpu_of(const struct profile *profile, const struct gpu_use *use)
{
    const struct gpu *gpu =
        bsearch(&use->gpu_number, profile->gpus.at, profile->gpus.count, sizeof *gpu, by_number);
    return gpu ? (uint32_t)(gpu - profile->gpus.at) : NONE;
}

static void choose_gpus(struct profile *profile, const vec_gpu_uses *uses)
{
    struct gpu_use *sums = memory_zeroed(profile->gpus.count, sizeof *sums);
    int64_t most_ns = 0;
    bool any_communicates = false;
    vec_each (use, uses) {
        uint32_t gpu = gpu_of(profile, use);
        if (gpu == NONE)
            continue;
        add_use(&sums[gpu], use);
        most_ns = MAX(most_ns, sums[gpu].busy_ns);
        any_communicates = any_communicates || use->communicates;
    }
    profile->facts.rank_gpus = 0;
    for (size_t gpu = 0; gpu < profile->gpus.count; gpu++) {
        bool is_rank = any_communicates ? sums[gpu].communicates
                                        : sums[gpu].busy_ns >= most_ns / LEAST_SHARE_DIVISOR;
        profile->gpus.at[gpu].rank_order = is_rank ? profile->facts.rank_gpus++ : NONE;
    }
    free(sums);
}

static int by_pid(const void *a, const void *b)
{
    return COMPARE(((const struct gpu_use *)a)->pid, ((const struct gpu_use *)b)->pid);
}

static void give_processes_ranks(struct profile *profile, const vec_gpu_uses *uses)
{
    vec_gpu_uses largest = {0};
    vec_each (use, uses) {
        uint32_t gpu = gpu_of(profile, use);
        if (gpu == NONE || profile->gpus.at[gpu].rank_order == NONE)
            continue;
        if (!largest.count || vec_last(&largest)->pid != use->pid)
            vec_push(&largest, *use);
        else if (use->busy_ns > vec_last(&largest)->busy_ns)
            *vec_last(&largest) = *use;
    }
    vec_each (process, &profile->processes) {
        const struct gpu_use wanted = {.pid = process->pid};
        const struct gpu_use *own =
            largest.count ? bsearch(&wanted, largest.at, largest.count, sizeof *own, by_pid) : NULL;
        process->rank_gpu = own ? gpu_of(profile, own) : NONE;
    }
    vec_free(&largest);
}

void profile_choose_ranks(struct profile *profile, vec_gpu_uses *uses)
{
    if (!profile->gpus.count)
        uses->count = 0;
    join_uses(uses);
    choose_gpus(profile, uses);
    give_processes_ranks(profile, uses);
}

static bool communicates(const struct profile *profile, const struct stream *stream)
{
    struct index_range events = profile_events_of(profile, stream->tracks);
    for (uint32_t id = events.first; id < events.first + events.count; id++)
        if (event_class_of((struct event){profile, id})->activity == ACTIVITY_NCCL)
            return true;
    return false;
}

void build_ranks(struct build *build)
{
    struct profile *profile = build->profile;
    vec_gpu_uses uses = {0};
    vec_each (stream, &profile->streams)
        vec_push(&uses, (struct gpu_use){profile->processes.at[stream->process].pid,
                                         profile->gpus.at[stream->gpu].number, stream->busy_ns,
                                         profile->gpus.count > 1 && communicates(profile, stream)});
    profile_choose_ranks(profile, &uses);
    vec_free(&uses);
}

vec_u32 profile_rank_gpus(const struct profile *profile)
{
    vec_u32 chosen = {0};
    for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++)
        if (profile->gpus.at[gpu].rank_order != NONE)
            vec_push(&chosen, gpu);
    return chosen;
}

uint32_t event_rank(struct event event)
{
    const struct stream *stream = event_stream(event);
    if (stream)
        return profile_gpu_rank(event.profile, stream->gpu);
    return profile_process_rank(event.profile,
                                event.profile->threads.at[event_thread(event)].process);
}
