#include "trace/contention.h"

#include "stages.h"

/* The kernel's own threads and interrupts take a core for up to about this long. */
#define SHORTEST_PAUSE_NS (50 * MICROSECOND_NS)

/* Cores are full from this share on. The rest goes to switching and to untraced processes. */
static const double full_share = 0.8;

/* A core that is used for less is idle, and a thread that runs for less is not busy. */
static const double used_share = 0.2;

static uint32_t core_of(const struct profile *profile, uint32_t slice)
{
    return event_class_of((struct event){profile, slice})->call.core % MOST_CORES;
}

void build_cores(struct build *build)
{
    struct profile *profile = build->profile;
    vec_each (thread, &profile->threads) {
        if (!thread->tracks[ROLE_CPU].count)
            continue;
        struct index_range slices = profile_events_of(profile, thread->tracks[ROLE_CPU]);
        for (uint32_t slice = slices.first; slice < slices.first + slices.count; slice++)
            bits_set(profile->processes.at[thread->process].cores, core_of(profile, slice));
    }
}

uint32_t process_core_count(const struct process *process)
{
    return (uint32_t)bits_count(process->cores, 0, MOST_CORES);
}

/* A thread is on one core at a time, and holds or awaits the GIL, so each takes one track. */
static struct track track_in(const struct profile *profile, uint32_t thread, enum role role,
                             struct span span)
{
    struct index_range tracks = profile->threads.at[thread].tracks[role];
    if (!tracks.count)
        return (struct track){0};
    struct track track = profile_track(profile, tracks.first);
    return track_within(&track, span);
}

int64_t thread_time_on_cpu(const struct profile *profile, uint32_t thread, struct span span)
{
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_CPU];
    if (!tracks.count)
        return -1;
    struct track track = profile_track(profile, tracks.first);
    return track_coverage(&track, span).covered_ns;
}

static void add_rival(struct rivals *rivals, uint32_t thread, int64_t ns)
{
    rivals->threads += ns > 0;
    rivals->ns = number_add(rivals->ns, ns);
    if (ns > rivals->chief_ns) {
        rivals->chief = thread;
        rivals->chief_ns = ns;
    }
}

static struct rivals rivals_on(const struct profile *profile, uint32_t thread, struct span span,
                               const uint64_t *cores)
{
    struct rivals rivals = {.chief = NONE};
    uint32_t own_process = profile->threads.at[thread].process;
    uint32_t counted_process = NONE;
    for (uint32_t other = 0; other < profile->threads.count; other++) {
        struct track track = track_in(profile, other, ROLE_CPU, span);
        uint32_t process = profile->threads.at[other].process;
        int64_t ns = 0;
        for (uint32_t slice = track.first; other != thread && slice < track.end; slice++)
            if (bits_has(cores, core_of(profile, slice)))
                ns += span_overlap(track_span(&track, slice), span);
        add_rival(&rivals, other, ns);
        rivals.busy_threads += ns && (double)ns >= used_share * (double)span_length(span);
        if (ns && process != own_process && process != counted_process) {
            rivals.processes++;
            counted_process = process;
        }
    }
    return rivals;
}

static const struct process *process_of(const struct profile *profile, uint32_t thread)
{
    return &profile->processes.at[profile->threads.at[thread].process];
}

struct rivals rivals_for_cores(const struct profile *profile, uint32_t thread, struct span span)
{
    return rivals_on(profile, thread, span, process_of(profile, thread)->cores);
}

/*
 * A thread that sleeps at a barrier leaves its own core idle while the rest are busy. One that
 * wakes another and then sleeps hands its core over while the rest are idle. Neither is crowded
 * out. Under a quota or beside other programs no core looks full, so rivals are also counted.
 */
static bool is_crowded_out(struct event left, uint32_t thread, struct span off)
{
    const struct profile *profile = left.profile;
    double off_ns = (double)span_length(off);
    uint64_t own_core[MOST_CORES / 64] = {0};
    bits_set(own_core, core_of(profile, left.id));
    double own_share = (double)rivals_on(profile, thread, off, own_core).ns / off_ns;
    if (own_share < used_share)
        return false;
    struct rivals rivals = rivals_for_cores(profile, thread, off);
    uint32_t cores = process_core_count(process_of(profile, thread));
    return rivals.busy_threads >= cores ||
           (own_share >= full_share && (double)rivals.ns / off_ns >= full_share * cores);
}

static bool is_pause(struct event left, uint32_t thread, struct span off)
{
    enum leaving leaving = event_class_of(left)->call.leaving;
    if (leaving == LEAVING_LOST || span_length(off) < SHORTEST_PAUSE_NS)
        return false;
    /* Without OS calls, a thread that sleeps cannot be told from one that is pushed aside. */
    if (!left.profile->facts.rows[EVENT_OS])
        return leaving == LEAVING_RUNNABLE;
    struct track calls =
        track_in(left.profile, thread, ROLE_OS, (struct span){off.start_ns, off.start_ns + 1});
    return calls.first == calls.end;
}

struct pause thread_next_pause(const struct profile *profile, uint32_t thread, struct span span,
                               bool only_for_core)
{
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_CPU];
    if (!tracks.count)
        return (struct pause){SPAN_NONE, false};
    struct track track = profile_track(profile, tracks.first);
    for (uint32_t next = MAX(track_seek(&track, span.start_ns + 1), track.first + 1);
         next < track.end; next++) {
        struct event left = {profile, next - 1};
        struct span off = {event_span(left).end_ns, track_span(&track, next).start_ns};
        if (off.start_ns >= span.end_ns)
            break;
        if (!is_pause(left, thread, off))
            continue;
        enum leaving leaving = event_class_of(left)->call.leaving;
        bool is_for_core = leaving == LEAVING_RUNNABLE ||
                           (leaving == LEAVING_UNKNOWN && is_crowded_out(left, thread, off));
        if (is_for_core || !only_for_core)
            return (struct pause){off, is_for_core};
    }
    return (struct pause){SPAN_NONE, false};
}

static int64_t time_holding_gil(const struct profile *profile, uint32_t thread, struct span span)
{
    struct track track = track_in(profile, thread, ROLE_GIL, span);
    int64_t ns = 0;
    for (struct event event = {profile, track.first}; event.id < track.end; event.id++)
        if (!event_waits_for_gil(event))
            ns += span_overlap(event_span(event), span);
    return ns;
}

struct rivals rivals_for_gil(const struct profile *profile, uint32_t thread, struct span span)
{
    struct rivals rivals = {.chief = NONE};
    struct index_range threads = process_of(profile, thread)->threads;
    struct track own = track_in(profile, thread, ROLE_GIL, span);
    for (uint32_t other = threads.first; other < threads.first + threads.count; other++) {
        if (other == thread || !profile->threads.at[other].tracks[ROLE_GIL].count)
            continue;
        int64_t ns = 0;
        for (struct event wait = {profile, own.first}; wait.id < own.end; wait.id++)
            if (event_waits_for_gil(wait) && span_overlap(event_span(wait), span))
                ns += time_holding_gil(profile, other, span_common(event_span(wait), span));
        add_rival(&rivals, other, ns);
    }
    return rivals;
}

void rivals_describe(struct buffer *out, const struct profile *profile, const struct rivals *rivals,
                     int64_t whole_ns)
{
    profile_add_thread_name(out, profile, rivals->chief);
    buffer_format(out, " (%s)",
                  number_percent(MIN((double)rivals->chief_ns / (double)MAX(whole_ns, 1), 1)).text);
    if (rivals->threads > 1)
        buffer_format(out, " and %s", number_of(rivals->threads - 1, "other thread").text);
}
