#include "launch_sequence.h"

#include "base/sort.h"

static vec_i64 list_waits(const struct profile *profile, uint32_t thread)
{
    vec_i64 starts = {0};
    struct index_range tracks =
        thread == NONE ? (struct index_range){0} : profile->threads.at[thread].tracks[ROLE_CALLS];
    struct index_range calls =
        tracks.count ? profile_events_of(profile, tracks) : (struct index_range){0};
    for (uint32_t id = calls.first; id < calls.first + calls.count; id++)
        if (event_class_of((struct event){profile, id})->activity == ACTIVITY_SYNC)
            vec_push(&starts, profile->events.start_ns.at[id] + profile->offset_ns);
    sort_numbers(starts.at, starts.count);
    return starts;
}

static void add_token(struct launch_sequence *launches, uint32_t token, uint32_t place, int64_t ns)
{
    struct sequence *sequence = &launches->sequence;
    int64_t sum_ns = number_add(*vec_last(&sequence->before), ns);
    vec_push(&sequence->tokens, token);
    vec_push(&sequence->before, sum_ns);
    vec_push(&launches->places, place);
}

void launch_sequence_init(struct launch_sequence *launches, const struct profile *profile,
                          uint32_t thread, struct index_range launched)
{
    const uint32_t *work = profile->launched.at;
    uint32_t end = launched.first + launched.count;
    uint32_t *token_of = memory_zeroed(intern_count(&profile->strings), sizeof *token_of);
    struct interner contents = {0};
    vec_i64 waits = list_waits(profile, thread);
    size_t wait = 0;
    *launches = (struct launch_sequence){.profile = profile, .thread = thread};
    vec_push(&launches->sequence.before, 0);
    for (uint32_t first = launched.first, next = 0; first < end; first = next) {
        struct event event = {profile, work[first]};
        uint32_t call = profile->sides.at[event.id].cuda.link;
        size_t waited = wait;
        while (wait < waits.count && waits.at[wait] < event_launch_ns(event))
            wait++;
        if (wait > waited && first > launched.first)
            add_token(launches, PAUSE, first, 0);
        /* A graph's nodes may run in any order, so their names are hashed into a sum. */
        uint64_t content = 0;
        int64_t ns = 0;
        for (next = first; next == first || (next < end && call != NONE &&
                                             profile->sides.at[work[next]].cuda.link == call);
             next++) {
            const struct event_class *event_class =
                event_class_of((struct event){profile, work[next]});
            uint64_t name = event_class->full_name + UINT64_C(1);
            int64_t own_ns = slice_length(&profile->events, work[next]);
            content += name * name * name * HASH_MIXER + name;
            ns = number_add(ns,
                            event_class->activity == ACTIVITY_COMPUTE ? own_ns : own_ns / 1000 + 1);
        }
        uint32_t *known =
            next == first + 1 ? &token_of[event_class_of(event)->full_name] : &(uint32_t){0};
        if (!*known)
            *known = 1 + intern(&contents, &content, sizeof content);
        add_token(launches, *known, first, ns);
    }
    if (wait < waits.count)
        add_token(launches, PAUSE, end, 0);
    vec_push(&launches->places, end);
    launches->sequence.kinds = 1 + intern_count(&contents);
    intern_free(&contents);
    vec_free(&waits);
    free(token_of);
}

void launch_sequence_free(struct launch_sequence *launches)
{
    vec_free(&launches->sequence.tokens);
    vec_free(&launches->sequence.before);
    vec_free(&launches->places);
}

static struct index_range work_of(const struct launch_sequence *launches, struct index_range part)
{
    uint32_t first = launches->places.at[part.first];
    return (struct index_range){first, launches->places.at[part.first + part.count] - first};
}

struct event launch_sequence_first(const struct launch_sequence *launches, struct index_range part)
{
    struct index_range work = work_of(launches, part);
    return event_in(launches->profile,
                    work.count ? launches->profile->launched.at[work.first] : NONE);
}

struct event launch_sequence_last(const struct launch_sequence *launches, struct index_range part)
{
    struct index_range work = work_of(launches, part);
    const struct profile *profile = launches->profile;
    return event_in(profile, work.count ? profile->launched.at[work.first + work.count - 1] : NONE);
}

struct launch_traits launch_sequence_traits(const struct launch_sequence *launches,
                                            struct index_range part)
{
    struct launch_traits traits = {0};
    for (uint32_t at = part.first; at < part.first + part.count; at++) {
        struct index_range one = {at, 1};
        struct event work = launch_sequence_first(launches, one);
        if (!work.profile) {
            traits.waits++;
            continue;
        }
        const struct event_class *event_class = event_class_of(work);
        bool is_graph = event_class->kind == EVENT_GRAPH || work_of(launches, one).count > 1;
        bool is_copy = !is_graph && event_class->kind == EVENT_COPY;
        traits.graphs += is_graph;
        traits.waits += is_copy && event_class->memory.direction == COPY_DEVICE_TO_HOST;
        traits.uploads |= is_copy && event_class->memory.direction == COPY_HOST_TO_DEVICE;
        if (is_graph || event_class->kind == EVENT_KERNEL) {
            traits.kernels++;
            traits.compute_ns =
                number_add(traits.compute_ns, sequence_weight(&launches->sequence, one));
            traits.has_product |= event_class->kind == EVENT_KERNEL &&
                                  family_multiplies(event_class->kernel.class.family);
        }
    }
    return traits;
}
