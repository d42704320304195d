#include "analysis/namesakes.h"

#include "base/statistics.h"

/* A name in one profile. */
struct name {
    const struct profile *profile;
    enum event_kind kind;
    uint32_t string; /* NONE where the profile has no such event */
};

static uint32_t string_of(const struct event_class *event_class)
{
    return event_class->kind == EVENT_KERNEL ? event_class->full_name : event_class->group;
}

static struct name name_in(const struct profile *profile, struct event event)
{
    struct name name = {profile, event_kind(event), string_of(event_class_of(event))};
    if (profile == event.profile)
        return name;
    const char *text = profile_string(event.profile, name.string);
    vec_each (each, &profile->classes)
        if (each->kind == name.kind && !strcmp(profile_string(profile, string_of(each)), text))
            return (struct name){profile, name.kind, string_of(each)};
    return (struct name){profile, name.kind, NONE};
}

static bool has_name(const struct name *name, uint32_t id)
{
    const struct event_class *event_class = event_class_of((struct event){name->profile, id});
    return event_class->kind == name->kind && string_of(event_class) == name->string;
}

/* An owner is a GPU for GPU work, and a thread for any other event. */
static uint32_t owner_of(struct event event)
{
    return event_is_gpu_work(event) ? event_stream(event)->gpu : event_thread(event);
}

static uint32_t owner_count(const struct name *name)
{
    const struct profile *profile = name->profile;
    return (uint32_t)(kind_is_gpu_work(name->kind) ? profile->gpus.count : profile->threads.count);
}

static struct index_range owner_tracks(const struct name *name, uint32_t owner)
{
    if (kind_is_gpu_work(name->kind))
        return profile_gpu_tracks(name->profile, owner);
    return name->profile->threads.at[owner].tracks[event_kinds[name->kind].role];
}

/* Of the events from `first` up to `end`. `kept` has a bit for each event, or is NULL for all. */
static void add_namesakes(vec_keyed *found, const struct name *name, uint32_t first, uint32_t end,
                          const uint64_t *kept)
{
    for (uint32_t id = first; id < end; id++)
        if (has_name(name, id) && bits_has(kept, id))
            vec_push(found, (struct keyed){name->profile->events.start_ns.at[id], id});
}

static struct namesakes namesakes_on(const struct name *name, uint32_t owner, const uint64_t *kept)
{
    struct namesakes found = {.profile = name->profile, .index = NONE};
    struct index_range tracks = owner_tracks(name, owner);
    if (tracks.count && name->string != NONE) {
        struct index_range events = profile_events_of(name->profile, tracks);
        add_namesakes(&found.all, name, events.first, events.first + events.count, kept);
        sort_keyed(found.all.at, found.all.count);
    }
    return found;
}

/* NONE where the event is not among them. */
static uint32_t place_among(const vec_keyed *found, struct event event)
{
    vec_each (each, found)
        if (each->item == event.id)
            return (uint32_t)(each - found->at);
    return NONE;
}

/* The namesakes of the nearest GPU or thread beyond that of `from` which has any. */
static struct namesakes namesakes_beyond(const struct selection *selection, struct event from,
                                         bool forward)
{
    uint32_t direction = forward ? 1 : UINT32_MAX;
    for (uint32_t file = from.profile->file_index; file < selection->subsets.count;
         file += direction) {
        const struct subset *subset = &selection->subsets.at[file];
        struct name name = name_in(subset->profile, from);
        uint32_t owner = forward ? 0 : owner_count(&name) - 1;
        if (subset->profile == from.profile)
            owner = owner_of(from) + direction;
        for (; owner < owner_count(&name); owner += direction) {
            struct namesakes found = namesakes_on(&name, owner, subset->events.kept.at);
            if (found.all.count)
                return found;
        }
    }
    return (struct namesakes){.index = NONE};
}

bool namesakes_find(struct namesakes *namesakes, const struct selection *selection,
                    struct event from, bool forward)
{
    struct name name = name_in(from.profile, from);
    *namesakes = namesakes_on(&name, owner_of(from),
                              selection_subset(selection, from.profile)->events.kept.at);
    const vec_keyed *all = &namesakes->all;
    uint32_t passed = 0; /* those before `from`, and going forward that one too */
    bisect(passed, (uint32_t)all->count,
           event_order((struct event){from.profile, all->at[passed].item}, from) < forward);
    namesakes->index = passed - !forward;
    if (namesakes->index < all->count)
        return true;
    struct namesakes beyond = namesakes_beyond(selection, from, forward);
    if (!beyond.all.count) {
        namesakes->index = place_among(all, from);
        return false;
    }
    namesakes_free(namesakes);
    *namesakes = beyond;
    namesakes->index = forward ? 0 : (uint32_t)beyond.all.count - 1;
    return true;
}

void namesakes_free(struct namesakes *namesakes)
{
    vec_free(&namesakes->all);
}

/* The namesakes of an occurrence in one step after another. */
struct step_search {
    struct name name;
    struct index_range stream_events; /* for GPU work */
    uint32_t thread;                  /* for any other event */
    bool is_own_thread;
    vec_keyed found; /* ids by start */
};

static struct step_search step_search_new(struct event example, bool is_own_thread)
{
    const struct stream *stream = event_stream(example);
    struct step_search search = {.name = name_in(example.profile, example),
                                 .thread = stream ? NONE : event_thread(example),
                                 .is_own_thread = is_own_thread};
    if (stream)
        search.stream_events = profile_events_of(example.profile, stream->tracks);
    return search;
}

static void take_work(void *context, struct event work)
{
    struct step_search *search = context;
    if (work.profile == search->name.profile &&
        work.id - search->stream_events.first < search->stream_events.count)
        add_namesakes(&search->found, &search->name, work.id, work.id + 1, NULL);
}

/* The time in which a step owns what begins on the search's thread. */
static struct span owned_time(const struct step_search *search, const struct iterations *iterations,
                              uint32_t index)
{
    const struct profile *profile = search->name.profile;
    struct index_range steps = iterations->all.at[index].thread_steps;
    struct span owned = SPAN_NONE;
    for (uint32_t at = steps.first; at < steps.first + steps.count; at++) {
        const struct thread_step *step = &iterations->thread_steps.at[at];
        if (step->profile == profile &&
            step->process == profile->threads.at[search->thread].process &&
            (!search->is_own_thread || step->thread == search->thread))
            owned = span_union(owned, (struct span){step->span.start_ns, step->until_ns});
    }
    return owned;
}

static void search_step(struct step_search *search, const struct iterations *iterations,
                        uint32_t index)
{
    search->found.count = 0;
    if (search->thread == NONE) {
        iteration_each_work(iterations, index, take_work, search);
    } else {
        struct span owned = owned_time(search, iterations, index);
        struct index_range tracks = owner_tracks(&search->name, search->thread);
        for (uint32_t i = 0; span_exists(owned) && i < tracks.count; i++) {
            struct track track = profile_track(search->name.profile, tracks.first + i);
            add_namesakes(&search->found, &search->name, track_seek(&track, owned.start_ns),
                          track_seek(&track, owned.end_ns), NULL);
        }
    }
    sort_keyed(search->found.at, search->found.count);
}

static struct event found_at(const struct step_search *search, uint32_t index)
{
    if (index >= search->found.count)
        return NO_EVENT;
    return (struct event){search->name.profile, search->found.at[index].item};
}

static bool runs_on_thread_of(const struct iterations *iterations, uint32_t index,
                              struct event event)
{
    struct index_range steps = iterations->all.at[index].thread_steps;
    uint32_t thread = event_thread(event);
    for (uint32_t at = steps.first; at < steps.first + steps.count; at++) {
        const struct thread_step *step = &iterations->thread_steps.at[at];
        if (step->profile == event.profile && step->thread == thread)
            return true;
    }
    return false;
}

bool occurrence_of(struct occurrence *occurrence, const struct iterations *iterations,
                   struct event event)
{
    uint32_t step = iterations_owner(iterations, event);
    if (step == NONE)
        return false;
    struct step_search search = step_search_new(event, runs_on_thread_of(iterations, step, event));
    search_step(&search, iterations, step);
    *occurrence = (struct occurrence){event, step, place_among(&search.found, event),
                                      (uint32_t)search.found.count, search.is_own_thread};
    vec_free(&search.found);
    return occurrence->index != NONE;
}

struct event occurrence_in(const struct occurrence *occurrence, const struct iterations *iterations,
                           uint32_t step)
{
    struct step_search search = step_search_new(occurrence->example, occurrence->is_own_thread);
    search_step(&search, iterations, step);
    struct event event = found_at(&search, occurrence->index);
    vec_free(&search.found);
    return event;
}

static int64_t measured_ns(struct event event)
{
    if (!event.profile || (event_class_of(event)->flags & CLASS_UNCLOSED))
        return -1;
    return span_length(event_span(event));
}

/* Of all the namesakes on a thread, the one at `index` among those that start in `owned`. */
static struct event namesake_in(const struct namesakes *found, struct span owned, uint32_t index)
{
    const vec_keyed *all = &found->all;
    int64_t offset_ns = found->profile->offset_ns;
    size_t at = 0;
    bisect(at, all->count, all->at[at].key + offset_ns < owned.start_ns);
    at += index;
    if (at >= all->count || all->at[at].key + offset_ns >= owned.end_ns)
        return NO_EVENT;
    return (struct event){found->profile, all->at[at].item};
}

/* A thread may have as many tracks as steps, so its namesakes are listed once for all steps. */
static void measure_steps(struct trend *trend, const struct iterations *iterations,
                          const struct progress *progress)
{
    const struct occurrence *occurrence = &trend->occurrence;
    struct step_search search = step_search_new(occurrence->example, occurrence->is_own_thread);
    struct namesakes on_thread = {.profile = search.name.profile};
    if (search.thread != NONE)
        on_thread = namesakes_on(&search.name, search.thread, NULL);
    for (uint32_t step = 0; step < iterations->all.count && !progress_cancelled(progress); step++) {
        struct event event;
        if (search.thread != NONE) {
            event =
                namesake_in(&on_thread, owned_time(&search, iterations, step), occurrence->index);
        } else {
            search_step(&search, iterations, step);
            event = found_at(&search, occurrence->index);
        }
        vec_push(&trend->ns, measured_ns(event));
    }
    namesakes_free(&on_thread);
    trend->own = occurrence->step;
    vec_free(&search.found);
}

static void measure_namesakes(struct trend *trend, struct event event)
{
    struct name name = name_in(event.profile, event);
    struct namesakes found = namesakes_on(&name, owner_of(event), NULL);
    vec_each (each, &found.all)
        vec_push(&trend->ns, measured_ns((struct event){event.profile, each->item}));
    trend->own = place_among(&found.all, event);
    namesakes_free(&found);
}

void trend_make(struct trend *trend, const struct iterations *iterations, struct event event,
                const struct progress *progress)
{
    *trend = (struct trend){0};
    trend->is_by_step = occurrence_of(&trend->occurrence, iterations, event);
    if (trend->is_by_step)
        measure_steps(trend, iterations, progress);
    else
        measure_namesakes(trend, event);

    const int64_t *ns = trend->ns.at;
    vec_i64 known = {0};
    for (uint32_t i = 0; i < trend->ns.count; i++) {
        if (ns[i] < 0)
            continue;
        if (!known.count || ns[i] < ns[trend->shortest])
            trend->shortest = i;
        if (!known.count || ns[i] > ns[trend->longest])
            trend->longest = i;
        vec_push(&known, ns[i]);
    }
    trend->known = (uint32_t)known.count;
    trend->median_ns = median_of(known.at, known.count);
    vec_free(&known);
}

void trend_free(struct trend *trend)
{
    vec_free(&trend->ns);
}

bool trend_move_to(struct trend *trend, const struct iterations *iterations, struct event event)
{
    struct event example = trend->occurrence.example;
    if (!trend->is_by_step || event.profile != example.profile)
        return false;
    struct name name = name_in(example.profile, example);
    struct occurrence own;
    if (!has_name(&name, event.id) || event_stream(event) != event_stream(example) ||
        owner_of(event) != owner_of(example) || !occurrence_of(&own, iterations, event) ||
        own.index != trend->occurrence.index)
        return false;
    trend->occurrence = own;
    trend->own = own.step;
    return true;
}

uint32_t trend_most_unusual(const struct trend *trend, struct index_range run)
{
    uint32_t found = NONE;
    int64_t farthest_ns = -1;
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        int64_t distance_ns = llabs(trend->ns.at[i] - trend->median_ns);
        if (trend->ns.at[i] >= 0 && distance_ns > farthest_ns) {
            found = i;
            farthest_ns = distance_ns;
        }
    }
    return found;
}
