/* Gives each launch to the step that owns it, or to what lies around the steps. */
#include <xxhash.h>

#include "base/parallel.h"
#include "base/sort.h"
#include "loops.h"

/* A run of one profile's `launched`, and the step that owns it. */
struct claim {
    uint32_t step;
    struct index_range launches;
};

struct claims {
    struct iterations *iterations;
    VEC(struct claim) all;
    vec_keyed starts;  /* the steps of one process, in order of time */
    struct span owned; /* from the first of those to the end of the last */
};

static void leave(struct claims *claims, const struct profile *profile, struct index_range launches,
                  enum step_share share)
{
    int64_t *sum_ns = &claims->iterations->shares_ns[share];
    for (uint32_t i = launches.first; i < launches.first + launches.count; i++)
        *sum_ns = number_add(*sum_ns, slice_length(&profile->events, profile->launched.at[i]));
}

/* Gives each launch to the last step in `starts` that has begun, unless that step has ended. */
static void share_out(struct claims *claims, const struct profile *profile, struct index_range left,
                      const struct keyed *starts, size_t count)
{
    while (left.count) {
        int64_t time_ns =
            event_launch_ns((struct event){profile, profile->launched.at[left.first]});
        size_t begun = 0;
        bisect(begun, count, starts[begun].key <= time_ns);
        const struct thread_step *step =
            begun ? &claims->iterations->thread_steps.at[starts[begun - 1].item] : NULL;
        int64_t until_ns = begun < count ? starts[begun].key : INT64_MAX;
        enum step_share share = SHARE_STEPS;
        if (step && time_ns < step->until_ns) {
            until_ns = MIN(until_ns, step->until_ns);
        } else if (time_ns < claims->owned.start_ns) {
            share = SHARE_START_UP;
            until_ns = claims->owned.start_ns;
        } else if (time_ns < claims->owned.end_ns) {
            share = SHARE_BETWEEN;
            until_ns = MIN(until_ns, claims->owned.end_ns);
        } else {
            share = SHARE_AFTER;
        }
        struct index_range part = {left.first,
                                   MAX(launched_seek(profile, left, until_ns) - left.first, 1)};
        if (share == SHARE_STEPS)
            vec_push(&claims->all, (struct claim){starts[begun - 1].item, part});
        else
            leave(claims, profile, part, share);
        left = (struct index_range){left.first + part.count, left.count - part.count};
    }
}

/* Shares out one process's launches among its `steps`, and moves `*thread` past its threads. */
static void claim_process(struct claims *claims, const struct profile *profile, uint32_t process,
                          struct index_range steps, uint32_t *thread)
{
    const struct thread_step *all = claims->iterations->thread_steps.at;
    vec_keyed own = {0};
    claims->starts.count = 0;
    claims->owned = SPAN_NONE;
    for (uint32_t i = steps.first; i < steps.first + steps.count; i++) {
        vec_push(&claims->starts, (struct keyed){all[i].span.start_ns, i});
        claims->owned =
            span_union(claims->owned, (struct span){all[i].span.start_ns, all[i].until_ns});
    }
    vec_append(&own, claims->starts.at, claims->starts.count);
    sort_keyed(claims->starts.at, claims->starts.count);
    size_t next = 0;
    for (; *thread < profile->threads.count && profile->threads.at[*thread].process == process;
         ++*thread) {
        struct index_range launched = thread_launched(&profile->threads.at[*thread]);
        size_t first = next;
        while (next < own.count && all[own.at[next].item].thread == *thread)
            next++;
        if (next > first)
            share_out(claims, profile, launched, own.at + first, next - first);
        else if (steps.count)
            share_out(claims, profile, launched, claims->starts.at, claims->starts.count);
        else
            leave(claims, profile, launched, SHARE_OTHER_PROCESSES);
    }
    if (next < own.count)
        share_out(claims, profile, profile->processes.at[process].launched, own.at + next,
                  own.count - next);
    vec_free(&own);
}

static void claim_all(struct claims *claims, const struct trace *trace)
{
    const vec_thread_steps *steps = &claims->iterations->thread_steps;
    uint32_t next = 0;
    vec_each (each, &trace->profiles) {
        uint32_t thread = 0;
        for (uint32_t process = 0; process < (*each)->processes.count; process++) {
            uint32_t first = next;
            while (next < steps->count && steps->at[next].profile == *each &&
                   steps->at[next].process == process)
                next++;
            claim_process(claims, *each, process, (struct index_range){first, next - first},
                          &thread);
        }
    }
}

/* A counting sort by step. */
static void list_launches(struct iterations *iterations, const struct claims *claims)
{
    uint32_t first = 0;
    vec_each (claim, &claims->all)
        iterations->thread_steps.at[claim->step].launches.count++;
    vec_each (step, &iterations->thread_steps) {
        uint32_t count = step->launches.count;
        step->launches = (struct index_range){first, 0};
        first += count;
    }
    vec_resize(&iterations->launches, claims->all.count);
    vec_each (claim, &claims->all) {
        struct index_range *own = &iterations->thread_steps.at[claim->step].launches;
        iterations->launches.at[own->first + own->count++] = claim->launches;
    }
}

/* Kernels that differ only in numbers, as the tile sizes of one product do, have one identity. */
struct identities {
    struct iterations *iterations;
    size_t chunks; /* of steps, for the threads that measure them */
    struct interner names;
    VEC(uint64_t) hashes;
    VEC(vec_u32) of_class; /* for each file; NONE for what is no kernel or graph */
};

static void identify(struct identities *identities, const struct profile *profile)
{
    struct interner *names = &identities->names;
    vec_u32 ids = {0};
    vec_each (event_class, &profile->classes) {
        const char *name = profile_string(profile, event_class->name);
        uint32_t id = event_class->kind == EVENT_KERNEL ? intern_family(names, name) : NONE;
        if (event_class->kind == EVENT_GRAPH)
            id = intern_text(names, name);
        if (id == identities->hashes.count)
            vec_push(&identities->hashes,
                     XXH3_64bits(intern_key(names, id), intern_size(names, id)));
        vec_push(&ids, id);
    }
    vec_push(&identities->of_class, ids);
}

/* `seen` has, for each identity, the last step that launched it. */
static void measure_step(const struct identities *identities, uint32_t index, uint32_t *seen)
{
    struct thread_step *step = &identities->iterations->thread_steps.at[index];
    const struct profile *profile = step->profile;
    const uint32_t *of_class = identities->of_class.at[profile->file_index].at;
    struct step_work work = NO_STEP_WORK;
    for (uint32_t n = 0; n < step->launches.count; n++) {
        struct index_range launches = identities->iterations->launches.at[step->launches.first + n];
        work.operations += launches.count;
        for (uint32_t i = launches.first; i < launches.first + launches.count; i++) {
            struct event event = {profile, profile->launched.at[i]};
            const struct event_class *event_class = event_class_of(event);
            uint32_t identity = of_class[event_class - profile->classes.at];
            struct span span = event_span(event);
            work.gpu_ns = number_add(work.gpu_ns, span_length(span));
            work.kernels += event_class->kind == EVENT_KERNEL;
            work.span = span_union(work.span, span);
            if (event_class->activity == ACTIVITY_COMPUTE)
                work.computed_ns = MAX(work.computed_ns, span.end_ns);
            if (identity != NONE || event_launch_ns(event) <= step->span.end_ns)
                work.done_ns = MAX(work.done_ns, span.end_ns);
            if (identity != NONE && seen[identity] != index + 1) {
                seen[identity] = index + 1;
                work.signature += identities->hashes.at[identity];
            }
        }
    }
    step->work = work;
}

static void measure_chunk(void *context, size_t chunk)
{
    const struct identities *identities = context;
    size_t count = identities->iterations->thread_steps.count;
    uint32_t *seen = memory_zeroed(identities->hashes.count, sizeof *seen);
    for (size_t i = count * chunk / identities->chunks;
         i < count * (chunk + 1) / identities->chunks; i++)
        measure_step(identities, (uint32_t)i, seen);
    free(seen);
}

void thread_steps_take_work(struct iterations *iterations, const struct trace *trace, int threads)
{
    enum { LAUNCHES_PER_THREAD = 100000 };
    struct claims claims = {.iterations = iterations};
    struct identities identities = {.iterations = iterations};
    size_t launches = 0;
    int64_t left_ns = 0;
    if (!iterations->thread_steps.count)
        return;
    claim_all(&claims, trace);
    list_launches(iterations, &claims);
    vec_each (profile, &trace->profiles) {
        identify(&identities, *profile);
        launches += (*profile)->launched.count;
        vec_each (stream, &(*profile)->streams)
            left_ns = number_add(left_ns, stream->busy_ns);
    }
    identities.chunks = MIN(launches / LAUNCHES_PER_THREAD + 1, (size_t)threads);
    parallel_for(threads, identities.chunks, measure_chunk, &identities);

    int64_t *shares_ns = iterations->shares_ns;
    vec_each (step, &iterations->thread_steps)
        shares_ns[SHARE_STEPS] = number_add(shares_ns[SHARE_STEPS], step->work.gpu_ns);
    for (size_t share = 0; share < SHARE_NO_LAUNCH; share++)
        left_ns -= MIN(shares_ns[share], left_ns);
    shares_ns[SHARE_NO_LAUNCH] = left_ns;

    vec_each (ids, &identities.of_class)
        vec_free(ids);
    vec_free(&identities.of_class);
    vec_free(&identities.hashes);
    intern_free(&identities.names);
    vec_free(&claims.all);
    vec_free(&claims.starts);
}
