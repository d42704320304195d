#include "trace/ranks.h"

#include "base/sort.h"
#include "stages.h"

/* A process often leaves a little work on a GPU that is not its own. */
enum { LEAST_SHARE_DIVISOR = 10 };

static void add_use(struct gpu_use *sum, const struct gpu_use *use)
{
    sum->busy_ns = number_add(sum->busy_ns, use->busy_ns);
    sum->communicates = sum->communicates || use->communicates;
}

/* Leaves one use for each process and GPU, in that order. */
static void join_uses(vec_gpu_uses *uses)
{
    size_t count = 0;
    vec_sort_by(use, uses, use->gpu_number);
    vec_sort_by(use, uses, use->pid);
    vec_each (use, uses) {
        if (count && uses->at[count - 1].pid == use->pid &&
            uses->at[count - 1].gpu_number == use->gpu_number)
            add_use(&uses->at[count - 1], use);
        else
            uses->at[count++] = *use;
    }
    uses->count = count;
}

/* NONE for a GPU whose only work was left out as unsound. */
static uint32_t gpu_of(const struct profile *profile, const struct gpu_use *use)
{
    uint32_t gpu = 0;
    bisect(gpu, (uint32_t)profile->gpus.count, profile->gpus.at[gpu].number < use->gpu_number);
    return gpu < profile->gpus.count && profile->gpus.at[gpu].number == use->gpu_number ? gpu
                                                                                        : NONE;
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

/* Of the GPUs that are ranks, the one that a process gave most work; or NONE. */
static uint32_t busiest_gpu(const struct profile *profile, const vec_gpu_uses *uses, uint32_t pid)
{
    uint32_t busiest = NONE;
    int64_t most_ns = INT64_MIN;
    size_t at = 0;
    bisect(at, uses->count, uses->at[at].pid < pid);
    for (; at < uses->count && uses->at[at].pid == pid; at++) {
        uint32_t gpu = gpu_of(profile, &uses->at[at]);
        if (gpu != NONE && profile->gpus.at[gpu].rank_order != NONE &&
            uses->at[at].busy_ns > most_ns) {
            busiest = gpu;
            most_ns = uses->at[at].busy_ns;
        }
    }
    return busiest;
}

void profile_choose_ranks(struct profile *profile, vec_gpu_uses *uses)
{
    join_uses(uses);
    choose_gpus(profile, uses);
    vec_each (process, &profile->processes)
        process->rank_gpu = busiest_gpu(profile, uses, process->pid);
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
