/* Pairs each free with its allocation, finds the calls that made them, and adds the counters. */
#include <stdio.h>

#include "base/sort.h"
#include "trace/builder.h"
#include "trace/range_tree.h"

/* An allocation in the making. */
struct draft {
    struct allocation allocation;
    uint32_t heap;
    uint32_t below; /* the draft that was live at its address when it was made; or NONE */
};

struct pairing {
    struct profile *profile;
    MAP(uint32_t) processes; /* by pid */
    MAP(uint32_t) calls;     /* those that allocate, by pid and correlation id */
    MAP(uint32_t) sightings; /* heaps, by kind, pid and ordinal */
    MAP(uint32_t) heaps;     /* by kind, and by GPU or process */
    MAP(uint32_t) live;      /* drafts, by heap, pid and address; NONE once freed */
    VEC(struct draft) drafts;
    MAP(vec_counter_points) reserved; /* by the index of a GPU */
};

static bool allocates(struct event call)
{
    return event_class_of(call)->call.purpose == PURPOSE_ALLOCATION;
}

static void index_calls(struct pairing *pairing)
{
    const struct profile *profile = pairing->profile;
    struct index_range calls = profile_role_events(profile, ROLE_CALLS);
    for (uint32_t i = 0; i < profile->processes.count; i++)
        (void)map_at(&pairing->processes, &profile->processes.at[i].pid, sizeof(uint32_t), i);
    for (struct event call = {profile, calls.first}; call.id < calls.first + calls.count;
         call.id++) {
        if (!allocates(call) || event_correlation(call) == NONE)
            continue;
        uint32_t process = profile->threads.at[event_thread(call)].process;
        const uint32_t key[] = {profile->processes.at[process].pid, event_correlation(call)};
        (void)map_at(&pairing->calls, key, sizeof key, call.id);
    }
}

static uint32_t process_of(struct pairing *pairing, uint32_t pid)
{
    return *map_at(&pairing->processes, &pid, sizeof pid, NONE);
}

/* The call that runs at the event's time. Where several threads are in one, one that allocates. */
static uint32_t call_at(const struct profile *profile, struct index_range threads,
                        const struct memory_event *event)
{
    uint32_t found = NONE;
    uint32_t running = 0;
    for (uint32_t thread = threads.first; thread < threads.first + threads.count; thread++) {
        struct index_range tracks = profile->threads.at[thread].tracks[ROLE_CALLS];
        for (uint32_t i = 0; i < tracks.count; i++) {
            struct track track = profile_track(profile, tracks.first + i);
            uint32_t next = track_seek(&track, event->time_ns + 1);
            if (next == track.first || track_span(&track, next - 1).end_ns < event->time_ns)
                continue;
            struct event call = {profile, next - 1};
            if (event->correlation == NONE ? allocates(call)
                                           : event_correlation(call) == event->correlation)
                return call.id;
            found = call.id;
            running++;
            break;
        }
    }
    return running == 1 ? found : NONE;
}

/* The threads that the event may have come from. */
static struct index_range threads_of(struct pairing *pairing, const struct memory_event *event)
{
    const struct profile *profile = pairing->profile;
    uint32_t process = process_of(pairing, event->pid);
    if (process == NONE)
        return (struct index_range){0};
    struct index_range all = profile->processes.at[process].threads;
    for (uint32_t i = all.first; event->tid != NONE && i < all.first + all.count; i++)
        if (profile->threads.at[i].tid == event->tid)
            return (struct index_range){i, 1};
    return all;
}

static void find_origin(struct pairing *pairing, const struct memory_event *event,
                        struct allocation *allocation)
{
    const struct profile *profile = pairing->profile;
    const uint32_t key[] = {event->pid, event->correlation};
    uint32_t known = intern_find(&pairing->calls.keys, key, sizeof key);
    struct index_range threads = threads_of(pairing, event);
    struct span span = {event->time_ns, event->time_ns};
    uint32_t thread = threads.count == 1 ? threads.first : NONE;
    allocation->call =
        known < pairing->calls.count ? pairing->calls.at[known] : call_at(profile, threads, event);
    if (allocation->call != NONE) {
        thread = event_thread((struct event){profile, allocation->call});
        span = event_span((struct event){profile, allocation->call});
    }
    uint32_t node = thread == NONE ? NONE : range_tree_node_around(profile, thread, span);
    allocation->thread = thread;
    allocation->range = node == NONE ? NONE : range_tree_event(profile, node).id;
}

/* The GPU that did work and is the one that an event names; or NONE. */
static uint32_t gpu_of(const struct profile *profile, const struct memory_event *event)
{
    vec_each (stream, &profile->streams)
        if (stream->ordinal == event->gpu.ordinal &&
            profile->processes.at[stream->process].pid == event->pid)
            return stream->gpu;
    for (uint32_t i = 0; i < profile->gpus.count; i++) {
        const struct gpu *gpu = &profile->gpus.at[i];
        if (gpu->device == event->gpu.device &&
            (gpu->device != NONE || gpu->number == event->gpu.machine_id))
            return i;
    }
    return NONE;
}

/* A GPU without work goes by its ordinal, unless another GPU has that number. */
static uint32_t spare_number(const struct profile *profile, struct sighting seen)
{
    bool is_taken = false;
    vec_each (gpu, &profile->gpus)
        is_taken |= gpu->number == seen.ordinal;
    vec_each (heap, &profile->heaps)
        is_taken |= heap->gpu_number == seen.ordinal;
    return is_taken ? seen.machine_id : seen.ordinal;
}

static uint32_t find_heap(struct pairing *pairing, const struct memory_event *event)
{
    struct profile *profile = pairing->profile;
    struct heap heap = {
        event->kind,      NONE, NONE, event->pid, .process = process_of(pairing, event->pid),
        .first_bytes = -1};
    if (event->has_totals)
        heap.first_bytes =
            MAX(number_add(event->total_bytes, event->is_free ? event->bytes : -event->bytes), 0);
    uint32_t owner[] = {NONE, event->pid};
    if (event->kind != HEAP_PINNED) {
        heap.gpu = gpu_of(profile, event);
        owner[0] = heap.gpu;
        owner[1] = heap.gpu == NONE ? event->gpu.machine_id : NONE;
    }
    const uint32_t key[] = {event->kind, owner[0], owner[1]};
    uint32_t index = *map_at(&pairing->heaps, key, sizeof key, (uint32_t)profile->heaps.count);
    if (index < profile->heaps.count)
        return index;
    if (heap.gpu != NONE) {
        heap.gpu_number = profile->gpus.at[heap.gpu].number;
    } else if (event->kind != HEAP_PINNED) {
        const uint32_t any_kind[] = {HEAP_KINDS, owner[0], owner[1]};
        heap.gpu_number =
            *map_at(&pairing->heaps, any_kind, sizeof any_kind, spare_number(profile, event->gpu));
    }
    vec_push(&profile->heaps, heap);
    return index;
}

static void note_reserved(struct pairing *pairing, uint32_t gpu, const struct memory_event *event)
{
    if (!event->has_totals || event->reserved_bytes < 0 || gpu == NONE)
        return;
    vec_counter_points *points =
        map_at(&pairing->reserved, &gpu, sizeof gpu, (vec_counter_points){0});
    if (!points->count || vec_last(points)->value != event->reserved_bytes)
        vec_push(points, (struct counter_point){points->count ? event->time_ns : BEFORE_CAPTURE_NS,
                                                event->reserved_bytes});
}

/* What was live at the start and is never freed has no event, and is one allocation here. */
static void add_untouched(struct pairing *pairing)
{
    vec_each (heap, &pairing->profile->heaps)
        if (heap->first_bytes > heap->earlier_bytes)
            vec_push(&pairing->drafts, (struct draft){{{BEFORE_CAPTURE_NS, NEVER_FREED_NS},
                                                       heap->first_bytes - heap->earlier_bytes,
                                                       0,
                                                       heap->pid,
                                                       NONE,
                                                       NONE,
                                                       NONE},
                                                      (uint32_t)(heap - pairing->profile->heaps.at),
                                                      NONE});
}

static void add_reserved(struct pairing *pairing)
{
    static const struct counter counter = {"reserved",     "reserved",   COUNTER_BYTES,
                                           COUNTER_OF_GPU, SUMMING_PEAK, .is_minor = true};
    for (uint32_t i = 0, gpu = 0; i < pairing->reserved.count; i++) {
        memcpy(&gpu, intern_key(&pairing->reserved.keys, i), sizeof gpu);
        counter_add_series(pairing->profile, &counter, gpu, &pairing->reserved.at[i]);
    }
    map_free(&pairing->reserved);
}

static void take_event(struct pairing *pairing, const struct memory_event *event)
{
    const uint32_t seen[] = {event->kind, event->pid, event->gpu.ordinal};
    uint32_t heap = *map_at(&pairing->sightings, seen, sizeof seen, find_heap(pairing, event));
    /* Where no address is recorded, the size tells allocations apart. */
    const int64_t key[] = {heap, event->pid, event->address, event->address ? 0 : event->bytes};
    size_t addresses = pairing->live.count;
    uint32_t *live = map_at(&pairing->live, key, sizeof key, NONE);
    struct draft draft = {{{event->time_ns, NEVER_FREED_NS},
                           event->bytes,
                           event->address,
                           event->pid,
                           NONE,
                           NONE,
                           NONE},
                          heap,
                          *live};
    struct heap *own = &pairing->profile->heaps.at[heap];
    note_reserved(pairing, own->gpu, event);
    if (!event->is_free) {
        find_origin(pairing, event, &draft.allocation);
        *live = (uint32_t)pairing->drafts.count;
        vec_push(&pairing->drafts, draft);
    } else if (*live < pairing->drafts.count) {
        pairing->drafts.at[*live].allocation.life.end_ns = event->time_ns;
        *live = pairing->drafts.at[*live].below;
    } else if (pairing->live.count > addresses || !event->address) {
        draft.allocation.life = (struct span){BEFORE_CAPTURE_NS, event->time_ns};
        own->earlier_bytes = number_add(own->earlier_bytes, event->bytes);
        vec_push(&pairing->drafts, draft);
    } else {
        own->stray_frees++;
    }
}

/* A GPU that did no work has no lanes, so its counter goes with the process. */
static void add_counter(struct profile *profile, const struct heap *heap)
{
    struct counter counter = {.unit = COUNTER_BYTES,
                              .owner = heap->gpu == NONE ? COUNTER_OF_PROCESS : COUNTER_OF_GPU,
                              .summing = SUMMING_PEAK,
                              .is_lower_bound = heap->earlier_bytes > 0 && heap->first_bytes < 0};
    const char *word = heap->kind == HEAP_GPU ? "memory" : heap_kind_key(heap->kind);
    if (heap->gpu == NONE && heap->gpu_number != NONE) {
        snprintf(counter.key, sizeof counter.key, "gpu%u_%s", heap->gpu_number, word);
        snprintf(counter.name, sizeof counter.name, "GPU%u %s", heap->gpu_number, word);
    } else {
        snprintf(counter.key, sizeof counter.key, "%s", word);
        snprintf(counter.name, sizeof counter.name, "%s", word);
    }
    uint32_t owner = heap->gpu == NONE ? heap->process : heap->gpu;
    if (owner == NONE)
        return;
    vec_counter_points levels = heap_levels(profile, heap, NULL);
    vec_each (level, &levels)
        level->value = MAX(level->value, 0); /* a sum that has passed the largest number */
    counter_add_series(profile, &counter, owner, &levels);
}

void builder_make_heaps(struct builder *builder)
{
    struct profile *profile = builder->profile;
    struct pairing pairing = {.profile = profile};
    if (!builder->memory_events.count)
        return;
    index_calls(&pairing);
    vec_sort_by(event, &builder->memory_events, event->time_ns);
    vec_each (event, &builder->memory_events)
        take_event(&pairing, event);
    vec_free(&builder->memory_events);
    add_untouched(&pairing);

    vec_sort_by(draft, &pairing.drafts, draft->allocation.life.start_ns);
    vec_sort_by(draft, &pairing.drafts, draft->heap);
    vec_each (draft, &pairing.drafts) {
        struct index_range *run = &profile->heaps.at[draft->heap].allocations;
        if (!run->count++)
            run->first = (uint32_t)profile->allocations.count;
        vec_push(&profile->allocations, draft->allocation);
    }
    vec_sort_by(heap, &profile->heaps, (int64_t)heap->kind << 32 | heap->gpu_number);
    vec_each (heap, &profile->heaps)
        add_counter(profile, heap);
    add_reserved(&pairing);
    map_free(&pairing.processes);
    map_free(&pairing.calls);
    map_free(&pairing.sightings);
    map_free(&pairing.heaps);
    map_free(&pairing.live);
    vec_free(&pairing.drafts);
}
