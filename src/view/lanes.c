/* Which lanes there are, and what each draws. */
#include "view/lanes.h"

#include "base/sort.h"
#include "trace/contention.h"
#include "trace/ranks.h"

/* clang-format off */
#define WORDS(...) &(const struct lane_words){.key = __VA_ARGS__}
#define THREAD_LANE(event, role, ...) \
    [LANE_##role] = {&event_kinds[EVENT_##event].lane, OWNER_THREAD, BAND_EVENTS, ROLE_##role},
#define ROLE_LANE(event, role, ...) [ROLE_##role] = LANE_##role,

const struct lane_type lane_types[LANE_KINDS] = {
    [LANE_GPU] = {WORDS("gpu"), OWNER_GPU, BAND_UNION, UNION_ALL},
    [LANE_PROJECTED] = {WORDS("gpu_nvtx", "NVTX", "gpu_nvtx", "NVTX lanes on GPUs"),
                        OWNER_GPU, BAND_PROJECTED, 0},
    [LANE_STREAM] = {WORDS("stream"), OWNER_STREAM, BAND_EVENTS, ROLE_WORK},
    [LANE_MORE_STREAMS] = {WORDS("more_streams"), OWNER_GPU, BAND_UNION, UNION_MINOR_STREAMS},
    [LANE_COPIES] = {WORDS("copies", "all copies", "copies", "Lanes of all copies", true),
                     OWNER_GPU, BAND_UNION, UNION_COPIES},
    [LANE_GPU_COUNTER] = {WORDS(NULL, NULL, "gpu_metrics", "GPU metrics lanes"),
                          OWNER_GPU, BAND_COUNTER, 0},
    [LANE_THREAD] = {WORDS("thread", NULL, "other_threads", "Threads without CUDA", true),
                     OWNER_THREAD, BAND_EVENTS, 0},
    [LANE_PROCESS_COUNTER] = {WORDS(NULL), OWNER_THREAD, BAND_COUNTER, 0},
    THREAD_KINDS(THREAD_LANE)
};

static const enum lane_kind role_lanes[ROLES] = {[ROLE_WORK] = LANE_STREAM, THREAD_KINDS(ROLE_LANE)};
/* clang-format on */

static uint32_t add_lane(struct lanes *lanes, enum lane_kind kind, uint32_t file, uint32_t owner,
                         uint32_t parent)
{
    vec_push(&lanes->all, (struct lane){.kind = kind,
                                        .file_index = file,
                                        .owner = owner,
                                        .parent = parent,
                                        .leader = NONE,
                                        .twin = NONE,
                                        .place = (uint32_t)lanes->all.count});
    return (uint32_t)lanes->all.count - 1;
}

/* Adds the counters of a GPU or a process to the group of `head`, the minor ones last. */
static void add_counters(struct lanes *lanes, uint32_t head, enum lane_kind kind,
                         enum counter_owner owner_kind, uint32_t owner)
{
    const struct profile *profile = lane_subset(lanes, &lanes->all.at[head])->profile;
    for (uint32_t minor = 0; minor <= 1; minor++) {
        vec_each (series, &profile->series) {
            if (!series_is_of(series, owner_kind, owner) || series->counter.is_minor != minor)
                continue;
            add_lane(lanes, kind, profile->file_index, lanes->all.at[head].owner, head);
            vec_last(&lanes->all)->series = series;
            vec_last(&lanes->all)->wish = lane_first_wish(vec_last(&lanes->all));
        }
    }
}

/* Gives a twin to each stream in the group of `head` whose id another one has too. */
static void find_twins(struct lanes *lanes, const struct profile *profile, uint32_t head)
{
    MAP(struct lane *) last_by_id = {0};
    for (struct lane *lane = vec_last(&lanes->all); lane > &lanes->all.at[head]; lane--) {
        if (lane->kind != LANE_STREAM)
            continue;
        const uint32_t *id = &profile->streams.at[lane->owner].id;
        struct lane *last = *map_at(&last_by_id, id, sizeof *id, lane);
        if (last != lane)
            lane->twin = last->owner;
        if (last != lane && last->twin == NONE)
            last->twin = lane->owner;
    }
    map_free(&last_by_id);
}

/* By their use, and so in the same order on each GPU. Of equals, the busiest comes first. */
static void add_streams(struct lanes *lanes, const struct profile *profile,
                        struct index_range streams, uint32_t parent)
{
    vec_keyed uses = {0};
    for (uint32_t stream = streams.first; stream < streams.first + streams.count; stream++)
        vec_push(&uses,
                 (struct keyed){stream_use_of(profile, &profile->streams.at[stream]), stream});
    /* A stream that is alone does the computing, however much it copies. */
    const struct gpu *gpu = &profile->gpus.at[profile->streams.at[streams.first].gpu];
    if (uses.count && gpu->streams.count == 1 && gpu->counts[EVENT_KERNEL] &&
        uses.at->key == STREAM_COPIES)
        uses.at->key = STREAM_COMPUTE;
    sort_keyed(uses.at, uses.count);
    vec_each (use, &uses) {
        add_lane(lanes, LANE_STREAM, profile->file_index, use->item, parent);
        vec_last(&lanes->all)->use = (enum stream_use)use->key;
    }
    vec_free(&uses);
}

static void add_gpu(struct lanes *lanes, const struct profile *profile, uint32_t gpu)
{
    uint32_t file = profile->file_index;
    struct index_range streams = profile->gpus.at[gpu].streams;
    uint32_t head = add_lane(lanes, LANE_GPU, file, gpu, NONE);
    uint32_t parent = head;
    if (profile->overlays[gpu].ranges.tracks.count)
        add_lane(lanes, LANE_PROJECTED, file, gpu, head);
    uint32_t major = streams.count > MAJOR_STREAMS + 1 ? MAJOR_STREAMS : streams.count;
    add_streams(lanes, profile, (struct index_range){streams.first, major}, head);
    if (major < streams.count) {
        parent = add_lane(lanes, LANE_MORE_STREAMS, file, gpu, head);
        add_streams(lanes, profile,
                    (struct index_range){streams.first + major, streams.count - major}, parent);
    }
    find_twins(lanes, profile, head);
    if (parent != head)
        lanes->all.at[parent].end = (uint32_t)lanes->all.count;
    if (profile->gpus.at[gpu].counts[EVENT_COPY])
        add_lane(lanes, LANE_COPIES, file, gpu, head);
    add_counters(lanes, head, LANE_GPU_COUNTER, COUNTER_OF_GPU, gpu);
    lanes->all.at[head].end = (uint32_t)lanes->all.count;
}

/* The thread that feeds the GPU, as that one is open; or else the process's first. */
static uint32_t thread_with_counters(const struct profile *profile, uint32_t process)
{
    const struct process *own = &profile->processes.at[process];
    return own->feeder == NONE ? own->threads.first : own->feeder;
}

/* Whether any thread has more to show than this one, which has only minor lanes. */
static bool has_better_threads(const struct profile *profile, const struct thread *thread)
{
    /* Thread 0 is none of the program's: it has the profiler's marks of a process's start and end.
     */
    return (!thread->tid && profile->threads.count > 1) || profile->facts.role_end[ROLE_CALLS] ||
           profile_role_events(profile, ROLE_GIL).count ||
           (profile_role_events(profile, ROLE_OS).count && !thread->tracks[ROLE_OS].count &&
            thread_time_on_cpu(profile, (uint32_t)(thread - profile->threads.at), SPAN_ALL) <
                span_length(profile->facts.captured) / 10);
}

static void add_thread(struct lanes *lanes, const struct profile *profile, uint32_t thread)
{
    const struct thread *own = &profile->threads.at[thread];
    uint32_t head = add_lane(lanes, LANE_THREAD, profile->file_index, thread, NONE);
    bool is_minor = true;
    for (enum role role = 0; role < ROLES; role++) {
        if (own->tracks[role].count) {
            add_lane(lanes, role_lanes[role], profile->file_index, thread, head);
            is_minor = is_minor && role_kinds[role]->is_minor;
        }
    }
    if (thread == thread_with_counters(profile, own->process))
        add_counters(lanes, head, LANE_PROCESS_COUNTER, COUNTER_OF_PROCESS, own->process);
    lanes->all.at[head].has_only_minor = is_minor;
    lanes->all.at[head].is_minor =
        is_minor && has_better_threads(profile, own) && !vec_last(&lanes->all)->series;
    lanes->all.at[head].is_bystander =
        own->tracks[ROLE_CALLS].count && !own->operations && !own->tracks[ROLE_RANGES].count &&
        !own->tracks[ROLE_MPI].count && profile->processes.at[own->process].feeder != NONE;
    lanes->all.at[head].is_helper = own->main_thread != NONE;
    lanes->all.at[head].end = (uint32_t)lanes->all.count;
}

/* By the order of magnitude of its GPU work, then of its events, so that peers stay in order. */
static int weight_of(const struct profile *profile, const struct thread *thread)
{
    uint64_t events = 0;
    for (enum role role = 0; role < ROLES; role++)
        if (thread->tracks[role].count && !role_kinds[role]->is_background)
            events += profile_events_of(profile, thread->tracks[role]).count;
    uint64_t operations = thread->operations;
    for (uint32_t helper = thread->first_helper; helper != NONE;
         helper = profile->threads.at[helper].next_helper)
        operations += profile->threads.at[helper].operations;
    int weight = operations ? 100 : thread->tid ? 0 : -1;
    for (uint64_t size = operations ? operations : events; size; size /= 10)
        weight++;
    return weight;
}

static void add_with_helpers(struct lanes *lanes, const struct profile *profile, uint32_t thread)
{
    add_thread(lanes, profile, thread);
    for (uint32_t helper = profile->threads.at[thread].first_helper; helper != NONE;
         helper = profile->threads.at[helper].next_helper)
        add_thread(lanes, profile, helper);
}

/* Each rank's GPU leads its threads. GPUs that are no ranks go with the first. */
static void add_ranks(struct lanes *lanes, const struct profile *profile, const vec_u32 *ranks,
                      const vec_u32 *threads)
{
    vec_each (gpu, ranks) {
        uint32_t leader = (uint32_t)lanes->all.count;
        add_gpu(lanes, profile, *gpu);
        for (uint32_t other = 0; gpu == ranks->at && other < profile->gpus.count; other++)
            if (!scope_allows(ranks, other))
                add_gpu(lanes, profile, other);
        vec_each (thread, threads)
            if (profile_process_rank(profile, profile->threads.at[*thread].process) ==
                profile_gpu_rank(profile, *gpu))
                add_with_helpers(lanes, profile, *thread);
        lanes->all.at[leader].rank_end = (uint32_t)lanes->all.count;
        for (uint32_t head = lanes->all.at[leader].end; head < lanes->all.count;
             head = lanes->all.at[head].end)
            lanes->all.at[head].leader = leader;
    }
}

static uint32_t process_of_gpu(const struct profile *profile, uint32_t gpu)
{
    return profile->streams.at[profile->gpus.at[gpu].streams.first].process;
}

/* A bit for each of the profile's threads that runs steps, or whose helper does. */
static vec_bits stepping_threads(const struct profile *profile, const struct iterations *iterations)
{
    enum { MOST_STEPS = 64 }; /* from all over the run, which is enough to meet each thread */
    vec_bits threads = bits_new(profile->threads.count);
    size_t count = iterations ? iterations->all.count : 0;
    for (size_t index = 0; index < count; index += count / MOST_STEPS + 1) {
        struct index_range steps = iterations->all.at[index].thread_steps;
        for (uint32_t at = steps.first; at < steps.first + steps.count; at++) {
            const struct thread_step *step = &iterations->thread_steps.at[at];
            if (step->profile != profile || step->thread == NONE)
                continue;
            uint32_t main_thread = profile->threads.at[step->thread].main_thread;
            bits_set(threads.at, main_thread == NONE ? step->thread : main_thread);
        }
    }
    return threads;
}

static void add_profile(struct lanes *lanes, const struct profile *profile,
                        const struct iterations *iterations)
{
    vec_bits stepping = stepping_threads(profile, iterations);
    vec_u32 ranks = profile_rank_gpus(profile);
    vec_u32 threads = {0};
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (profile->threads.at[i].main_thread == NONE)
            vec_push(&threads, i);
    vec_sort_by(thread, &threads, -weight_of(profile, &profile->threads.at[*thread]));
    vec_sort_by(thread, &threads, !bits_has(stepping.at, *thread));
    vec_free(&stepping);

    bool is_job = lanes->selection->trace->profiles.count > 1 ||
                  (ranks.count > 2 && process_of_gpu(profile, ranks.at[0]) !=
                                          process_of_gpu(profile, *vec_last(&ranks)));
    if (is_job && ranks.count) {
        add_ranks(lanes, profile, &ranks, &threads);
    } else {
        /* The GPUs of a small machine are better side by side, with all threads below them. */
        for (uint32_t gpu = 0; !is_job && gpu < profile->gpus.count; gpu++)
            add_gpu(lanes, profile, gpu);
        vec_each (thread, &threads)
            add_with_helpers(lanes, profile, *thread);
    }
    vec_free(&threads);
    vec_free(&ranks);
}

void lanes_init(struct lanes *lanes, const struct selection *selection,
                const struct iterations *iterations)
{
    VEC(const struct profile *) profiles = {0};
    *lanes = (struct lanes){
        .selection = selection, .leading = {NONE, NONE}, .sight = SPAN_ALL, .sight_number = 1};
    vec_append(&profiles, selection->trace->profiles.at, selection->trace->profiles.count);
    vec_sort_by(profile, &profiles, (*profile)->first_rank);
    vec_each (profile, &profiles)
        add_profile(lanes, *profile, iterations);
    vec_free(&profiles);
}

void lanes_free(struct lanes *lanes)
{
    vec_free(&lanes->all);
    vec_free(&lanes->rows);
}

uint32_t lanes_head_of(const struct lanes *lanes, uint32_t lane)
{
    while (lanes->all.at[lane].parent != NONE)
        lane = lanes->all.at[lane].parent;
    return lane;
}

bool lanes_is_open(const struct lanes *lanes, uint32_t lane, uint32_t cursor_lane)
{
    const struct lane *own = &lanes->all.at[lane];
    return (own->fold == FOLD_AS_PLANNED ? own->planned_open : own->fold == FOLD_OPEN) ||
           (cursor_lane > lane && cursor_lane < MAX(own->end, own->rank_end));
}

bool lanes_is_in_scope(const struct lanes *lanes, uint32_t lane)
{
    const struct lane *head = &lanes->all.at[lanes_head_of(lanes, lane)];
    const struct subset *subset = lane_subset(lanes, head);
    return bits_has(head->kind == LANE_GPU ? subset->gpus.at : subset->threads.at, head->owner);
}

uint32_t lanes_find(const struct lanes *lanes, enum lane_kind kind, uint32_t file, uint32_t owner)
{
    vec_each (lane, &lanes->all)
        if (lane->kind == kind && lane->file_index == file && lane->owner == owner)
            return (uint32_t)(lane - lanes->all.at);
    return NONE;
}

vec_spots lanes_every_spot(const struct lanes *lanes)
{
    vec_spots spots = {0};
    for (uint32_t i = 0; i < lanes->all.count; i++) {
        const struct lane *lane = &lanes->all.at[i];
        if (lane_is_head(lane) || lane->series)
            vec_push(&spots, (struct spot){i, NONE});
        else if (lane->kind != LANE_MORE_STREAMS)
            for (uint32_t level = 0, count = lanes_level_count(lanes, i); level < count; level++)
                vec_push(&spots, (struct spot){i, level});
    }
    return spots;
}

struct spot lanes_home_of(const struct lanes *lanes, struct event event)
{
    const struct profile *profile = event.profile;
    uint32_t track = slices_track_of(&profile->events, event.id);
    struct track_owner own = profile->owners.at[track];
    struct spot spot = {lanes_find(lanes, role_lanes[own.role], profile->file_index, own.owner),
                        NONE};
    if (lane_is_stack(&lanes->all.at[spot.lane]) || lanes->all.at[spot.lane].fold == FOLD_OPEN)
        spot.level = track - lanes_band(lanes, spot, SPAN_ALL).tracks.first;
    return spot;
}

struct gauge lanes_gauge(const struct lanes *lanes, const struct lane *lane, struct span window)
{
    const struct profile *profile = lane_subset(lanes, lane)->profile;
    if (lane->series) {
        struct counter_reading reading = counter_read(profile, lane->series, window);
        return (struct gauge){reading.share, counter_text(&lane->series->counter, reading)};
    }
    if (lane->kind != LANE_GPU)
        return (struct gauge){0};
    struct track work = profile_union(profile, lane->owner, UNION_ALL);
    double share = (double)track_coverage(&work, window).covered_ns / (double)span_length(window);
    return (struct gauge){share, number_percent(share)};
}

struct track band_track(const struct band *band, uint32_t index, bool kept)
{
    const struct profile *profile = band->subset->profile;
    uint32_t number = band->tracks.first + index;
    switch (band->source) {
    case BAND_UNION:
        return kept ? subset_union(band->subset, band->gpu, number)
                    : profile_union(profile, band->gpu, number);
    case BAND_PROJECTED:
        return kept ? subset_projection(band->subset, band->gpu, number)
                    : profile_projection(profile, band->gpu, number);
    default:
        return kept ? subset_track(band->subset, number) : profile_track(profile, number);
    }
}

bool band_level_is_backdrop(const struct band *band, uint32_t level, struct span window)
{
    struct track track = band_track(band, level, false);
    int64_t length_ns = span_length(window);
    /* One of many, such as a step, is worth seeing for as long as either of its ends shows. */
    bool is_one_of_few = track.end - track.first <= 3;
    return track_coverage(&track, window).longest_ns >=
           (is_one_of_few ? length_ns / 3 * 2 : length_ns);
}

/* Where a thread shows no ranges: its CUDA calls, or its first lane, a minor one only at need. */
static struct index_range tracks_in_place_of_ranges(const struct thread *thread)
{
    struct index_range minor = {0};
    if (thread->tracks[ROLE_CALLS].count)
        return thread->tracks[ROLE_CALLS];
    for (enum role role = 0; role < ROLES; role++) {
        if (thread->tracks[role].count && !role_kinds[role]->is_minor)
            return thread->tracks[role];
        if (!minor.count)
            minor = thread->tracks[role];
    }
    return minor;
}

static struct index_range folded_thread_tracks(struct band *band, const struct thread *thread,
                                               struct span window)
{
    band->tracks = thread->tracks[ROLE_RANGES];
    if (!band->tracks.count ||
        (thread->tracks[ROLE_CALLS].count && !band_level_touches(band, 0, window)))
        return tracks_in_place_of_ranges(thread);
    uint32_t level = 0;
    while (level + 1 < band->tracks.count && band_level_is_backdrop(band, level, window) &&
           band_level_touches(band, level + 1, window))
        level++;
    return (struct index_range){band->tracks.first + level, 1};
}

struct band lanes_band(const struct lanes *lanes, struct spot spot, struct span window)
{
    const struct lane *lane = &lanes->all.at[spot.lane];
    const struct lane_type *type = &lane_types[lane->kind];
    struct band band = {lane_subset(lanes, lane), type->source, lane->series, .gpu = lane->owner};
    const struct profile *profile = band.subset->profile;
    if (type->source == BAND_UNION)
        band.tracks = (struct index_range){type->tracks, 1};
    else if (type->source == BAND_PROJECTED)
        band.tracks.count = (uint32_t)profile->overlays[lane->owner].ranges.tracks.count;
    else if (type->owner == OWNER_STREAM)
        band.tracks = profile->streams.at[lane->owner].tracks;
    else if (lane->kind == LANE_THREAD)
        band.tracks = folded_thread_tracks(&band, &profile->threads.at[lane->owner], window);
    else if (type->source == BAND_EVENTS)
        band.tracks = profile->threads.at[lane->owner].tracks[type->tracks];
    if (spot.level < band.tracks.count)
        band.tracks = (struct index_range){band.tracks.first + spot.level, 1};
    return band;
}
