#include "graph/step_alignment.h"

#include "sequence_match.h"

/* A GPU's sequences are numbered by its position and the activity, and the threads' follow. */
enum { GPU_SEQUENCES = ACTIVITY_COPY + 1, FIRST_HOST_SEQUENCE = 1 << 24, MOST_THREADS_APART = 16 };

enum { MOST_EVENTS = 1 << 21, EFFORT = 1 << 27, FEWEST_EDITS = 32, MOST_EDITS = 2048 };

static struct event event_of(const struct aligned_step *side, const struct aligned_event *aligned)
{
    return (struct event){side->step.selection->trace->profiles.at[aligned->file_index],
                          aligned->id};
}

static int64_t key_of(uint32_t file_index, uint32_t id)
{
    return (int64_t)file_index << 32 | id;
}

/* The string that an event is matched by. */
static uint32_t string_of(struct event event)
{
    const struct event_class *event_class = event_class_of(event);
    if (!event_is_gpu_work(event))
        return event_class->group;
    return event_class->kind == EVENT_KERNEL ? event_class->full_name : event_class->name;
}

struct event_lister {
    struct step_alignment *alignment;
    struct aligned_step *side;
    MAP(uint32_t) names;  /* by file and string, as kernels' names are too long to hash each time */
    struct interner gpus; /* by file and index; the id is the position */
};

static void add_event(struct event_lister *lister, struct event event, uint32_t sequence)
{
    if (lister->side->events.count == MOST_EVENTS) {
        lister->alignment->is_partial = true;
        return;
    }
    const uint32_t key[] = {event.profile->file_index, string_of(event)};
    uint32_t *name = map_at(&lister->names, key, sizeof key, NONE);
    if (*name == NONE)
        *name = intern_text(&lister->alignment->names, profile_string(event.profile, key[1]));
    vec_push(&lister->side->events,
             (struct aligned_event){key[0], event.id, sequence, *name, NONE});
}

static void add_work(void *context, struct event work)
{
    struct event_lister *lister = context;
    const uint32_t key[] = {work.profile->file_index, event_stream(work)->gpu};
    uint32_t position = intern_find(&lister->gpus, key, sizeof key);
    if (position != NONE)
        add_event(lister, work, position * GPU_SEQUENCES + event_class_of(work)->activity);
}

/* Launch calls are left out, since they follow their work. */
static void add_tracks(struct event_lister *lister, const struct profile *profile,
                       struct index_range tracks, struct span span, uint32_t sequence)
{
    for (uint32_t i = 0; i < tracks.count; i++) {
        struct track track = profile_track(profile, tracks.first + i);
        uint32_t end = track_seek(&track, span.end_ns);
        for (struct event event = {profile, track_seek(&track, span.start_ns)}; event.id < end;
             event.id++)
            if (event_kind(event) == EVENT_RANGE || !event_link(event).profile)
                add_event(lister, event, sequence);
    }
}

/* Adds a main thread and its helpers. `place` counts the step's main threads. */
static void add_threads(struct event_lister *lister, const struct profile *profile, uint32_t thread,
                        struct span span, uint32_t place)
{
    for (uint32_t i = 0; thread != NONE; i++) {
        const struct thread *own = &profile->threads.at[thread];
        uint32_t sequence = FIRST_HOST_SEQUENCE + 2 * (place * MOST_THREADS_APART +
                                                       MIN(i, (uint32_t)MOST_THREADS_APART - 1));
        add_tracks(lister, profile, own->tracks[ROLE_RANGES], span, sequence);
        add_tracks(lister, profile, own->tracks[ROLE_CALLS], span, sequence + 1);
        thread = i ? own->next_helper : own->first_helper;
    }
}

static void add_step(struct event_lister *lister, struct run_step step)
{
    struct index_range shares = step.iterations->all.at[step.index].thread_steps;
    iteration_each_work(step.iterations, step.index, add_work, lister);
    /* Which thread begins first differs from step to step, so that cannot be their order. */
    vec_thread_steps in_order = {0};
    vec_append(&in_order, &step.iterations->thread_steps.at[shares.first], shares.count);
    vec_sort_by(each, &in_order, key_of(each->profile->file_index, each->thread));
    vec_each (share, &in_order)
        add_threads(lister, share->profile, share->thread,
                    (struct span){share->span.start_ns, share->until_ns},
                    (uint32_t)(share - in_order.at));
    vec_free(&in_order);
}

static void add_run(struct event_lister *lister, const struct trace *trace)
{
    uint32_t place = 0;
    vec_each (profile, &trace->profiles)
        for (uint32_t id = 0; id < (*profile)->facts.role_end[ROLE_WORK]; id++)
            add_work(lister, (struct event){*profile, id});
    vec_each (profile, &trace->profiles)
        vec_each (process, &(*profile)->processes)
            if (process->feeder != NONE)
                add_threads(lister, *profile, process->feeder, SPAN_ALL, place++);
}

static int64_t issued_ns(struct event event)
{
    return event_is_gpu_work(event) ? event_launch_ns(event) : event_span(event).start_ns;
}

static void put_in_order(struct aligned_step *side)
{
    /* The kernels of one graph share their launch, and so go by their starts. */
    vec_sort_by(each, &side->events, event_span(event_of(side, each)).start_ns);
    vec_sort_by(each, &side->events, issued_ns(event_of(side, each)));
    vec_sort_by(each, &side->events, each->sequence);
}

static void list_events(struct step_alignment *alignment, struct aligned_step *side)
{
    struct event_lister lister = {.alignment = alignment, .side = side};
    vec_each (on, &side->step.selection->gpus) {
        const uint32_t key[] = {on->subset->profile->file_index, on->gpu};
        intern(&lister.gpus, key, sizeof key);
    }
    if (side->step.index == NONE)
        add_run(&lister, side->step.selection->trace);
    else
        add_step(&lister, side->step);
    map_free(&lister.names);
    intern_free(&lister.gpus);
    put_in_order(side);
    vec_each (each, &side->events)
        vec_push(&side->by_id,
                 (struct keyed){key_of(each->file_index, each->id), (uint32_t)side->by_id.count});
    sort_keyed(side->by_id.at, side->by_id.count);
}

static struct index_range events_of_sequence(const struct aligned_step *side, uint32_t sequence)
{
    uint32_t first = 0;
    bisect(first, (uint32_t)side->events.count, side->events.at[first].sequence < sequence);
    uint32_t end = first;
    bisect(end, (uint32_t)side->events.count, side->events.at[end].sequence == sequence);
    return (struct index_range){first, end - first};
}

/* From the strictest to the loosest. */
enum likeness { LIKE_IN_NAME, LIKE_IN_FAMILY, LIKE_IN_KIND };

static uint32_t likeness_key(const struct aligned_step *side, uint32_t index,
                             enum likeness likeness)
{
    if (likeness == LIKE_IN_NAME)
        return side->events.at[index].name;
    const struct event_class *event_class = event_class_of(event_of(side, &side->events.at[index]));
    if (likeness == LIKE_IN_FAMILY && event_class->kind == EVENT_KERNEL)
        return EVENT_KINDS + (uint32_t)event_class->kernel.class.family;
    return event_class->kind;
}

static void match_runs(struct aligned_step sides[2], const struct index_range runs[2],
                       enum likeness likeness)
{
    if (!runs[0].count || !runs[1].count ||
        (likeness == LIKE_IN_KIND && runs[0].count != runs[1].count))
        return;
    size_t edits = EFFORT / (sides[0].events.count + sides[1].events.count);
    vec_u32 keys[2] = {0};
    for (size_t side = 0; side < 2; side++)
        for (uint32_t i = 0; i < runs[side].count; i++)
            vec_push(&keys[side], likeness_key(&sides[side], runs[side].first + i, likeness));
    vec_u32 partners =
        sequence_match(keys, (int)CLAMP(edits, (size_t)FEWEST_EDITS, (size_t)MOST_EDITS));
    for (uint32_t i = 0; i < partners.count; i++) {
        if (partners.at[i] == NONE)
            continue;
        sides[0].events.at[runs[0].first + i].partner = runs[1].first + partners.at[i];
        sides[1].events.at[runs[1].first + partners.at[i]].partner = runs[0].first + i;
    }
    vec_free(&partners);
    vec_free(&keys[0]);
    vec_free(&keys[1]);
}

/* Matches what lies between each two events that have partners. */
static void match_the_rest(struct aligned_step sides[2], const struct index_range runs[2],
                           enum likeness likeness)
{
    uint32_t end = runs[0].first + runs[0].count;
    uint32_t from[2] = {runs[0].first, runs[1].first};
    for (uint32_t i = from[0]; i <= end; i++) {
        uint32_t partner = i < end ? sides[0].events.at[i].partner : runs[1].first + runs[1].count;
        if (partner == NONE)
            continue;
        match_runs(
            sides,
            (const struct index_range[]){{from[0], i - from[0]}, {from[1], partner - from[1]}},
            likeness);
        from[0] = i + 1;
        from[1] = partner + 1;
    }
}

static void match_sequences(struct aligned_step sides[2])
{
    for (uint32_t first = 0; first < sides[0].events.count;) {
        uint32_t sequence = sides[0].events.at[first].sequence;
        const struct index_range runs[2] = {events_of_sequence(&sides[0], sequence),
                                            events_of_sequence(&sides[1], sequence)};
        match_runs(sides, runs, LIKE_IN_NAME);
        if (sequence < FIRST_HOST_SEQUENCE) {
            match_the_rest(sides, runs, LIKE_IN_FAMILY);
            match_the_rest(sides, runs, LIKE_IN_KIND);
        }
        first += runs[0].count;
    }
}

/* Moments that would turn either step's time back, as concurrent kernels' do, are left out. */
static bool add_anchor(struct aligned_step sides[2], int64_t first_ns, int64_t second_ns)
{
    const int64_t times_ns[2] = {first_ns, second_ns};
    for (size_t side = 0; side < 2; side++)
        if (times_ns[side] < *vec_last(&sides[side].anchors_ns) ||
            times_ns[side] > sides[side].span.end_ns)
            return false;
    for (size_t side = 0; side < 2; side++)
        vec_push(&sides[side].anchors_ns, times_ns[side]);
    return true;
}

static void anchor_sequence(struct aligned_step sides[2], uint32_t sequence)
{
    struct index_range run = events_of_sequence(&sides[0], sequence);
    for (uint32_t i = run.first; i < run.first + run.count; i++) {
        const struct aligned_event *own = &sides[0].events.at[i];
        if (own->partner == NONE)
            continue;
        struct span first = event_span(event_of(&sides[0], own));
        struct span second = event_span(event_of(&sides[1], &sides[1].events.at[own->partner]));
        /* The end of a range would shut out the ranges inside it. */
        if (add_anchor(sides, first.start_ns, second.start_ns) && sequence < FIRST_HOST_SEQUENCE)
            add_anchor(sides, first.end_ns, second.end_ns);
    }
}

/* Compute sets the pace. Communication and copies run beside it, and serve only in its absence. */
static void set_anchors(struct step_alignment *alignment)
{
    struct aligned_step *sides = alignment->sides;
    for (size_t side = 0; side < 2; side++)
        vec_push(&sides[side].anchors_ns, sides[side].span.start_ns);
    if (alignment->position == NONE)
        anchor_sequence(sides, FIRST_HOST_SEQUENCE);
    else
        for (uint32_t i = ACTIVITY_COMPUTE; i <= ACTIVITY_COPY && sides[0].anchors_ns.count == 1;
             i++)
            anchor_sequence(sides, alignment->position * GPU_SEQUENCES + i);
    add_anchor(sides, sides[0].span.end_ns, sides[1].span.end_ns);
}

static void find_loss(struct step_alignment *alignment)
{
    alignment->slower =
        span_length(alignment->sides[1].span) > span_length(alignment->sides[0].span);
    const vec_i64 *own = &alignment->sides[alignment->slower].anchors_ns;
    const vec_i64 *other = &alignment->sides[!alignment->slower].anchors_ns;
    int64_t before_ns = 0;
    alignment->loss = (struct span){own->at[0], own->at[0]};
    for (size_t i = 1; i < own->count; i++) {
        int64_t lag_ns = (own->at[i] - own->at[0]) - (other->at[i] - other->at[0]);
        if (lag_ns - before_ns > alignment->loss_ns) {
            alignment->loss = (struct span){own->at[i - 1], own->at[i]};
            alignment->loss_ns = lag_ns - before_ns;
        }
        alignment->most_lag_ns = MAX(alignment->most_lag_ns, lag_ns);
        before_ns = lag_ns;
    }
}

static struct span span_of(struct run_step step, uint32_t position)
{
    struct span span = step.selection->trace->captured;
    if (position != NONE)
        span = run_step_stretch(step, position);
    else if (step.index != NONE)
        span = iterations_window(step.iterations, (struct index_range){step.index, 1});
    return span_exists(span) ? span : (struct span){0, 0};
}

void step_alignment_make(struct step_alignment *alignment, const struct run_step steps[2],
                         uint32_t position)
{
    *alignment = (struct step_alignment){.position = position};
    for (size_t side = 0; side < 2; side++) {
        struct aligned_step *own = &alignment->sides[side];
        own->step = steps[side];
        own->span = span_of(own->step, position);
        if (position != NONE)
            own->on = own->step.selection->gpus.at[position];
        list_events(alignment, own);
    }
    match_sequences(alignment->sides);
    set_anchors(alignment);
    find_loss(alignment);
}

void step_alignment_free(struct step_alignment *alignment)
{
    for (size_t side = 0; side < 2; side++) {
        vec_free(&alignment->sides[side].events);
        vec_free(&alignment->sides[side].by_id);
        vec_free(&alignment->sides[side].anchors_ns);
    }
    intern_free(&alignment->names);
}

/* NULL where the event is not aligned. */
static const struct aligned_event *find(const struct aligned_step *side, struct event event)
{
    if (!event.profile)
        return NULL;
    int64_t key = key_of(event.profile->file_index, event.id);
    size_t at = 0;
    bisect(at, side->by_id.count, side->by_id.at[at].key < key);
    if (at == side->by_id.count || side->by_id.at[at].key != key)
        return NULL;
    return &side->events.at[side->by_id.at[at].item];
}

static bool is_launch(struct event event)
{
    return event.profile && !event_is_gpu_work(event) && event_link(event).profile;
}

bool step_alignment_has(const struct step_alignment *alignment, size_t side, struct event event)
{
    return find(&alignment->sides[side], is_launch(event) ? event_link(event) : event) != NULL;
}

struct event step_alignment_partner(const struct step_alignment *alignment, size_t side,
                                    struct event event)
{
    const struct aligned_step *other = &alignment->sides[!side];
    const struct aligned_event *own =
        find(&alignment->sides[side], is_launch(event) ? event_link(event) : event);
    if (!own || own->partner == NONE)
        return NO_EVENT;
    struct event partner = event_of(other, &other->events.at[own->partner]);
    return is_launch(event) ? event_link(partner) : partner;
}

int64_t step_alignment_time(const struct step_alignment *alignment, size_t side, int64_t time_ns)
{
    const vec_i64 *own = &alignment->sides[side].anchors_ns;
    const vec_i64 *other = &alignment->sides[!side].anchors_ns;
    size_t next = numbers_before(own->at, own->count, time_ns);
    if (!next)
        return other->at[0] + (time_ns - own->at[0]);
    int64_t past_ns = time_ns - own->at[next - 1];
    if (next == own->count)
        return other->at[next - 1] + past_ns;
    double share = (double)past_ns / (double)(own->at[next] - own->at[next - 1]);
    return other->at[next - 1] +
           number_rounded(share * (double)(other->at[next] - other->at[next - 1]));
}

int64_t step_alignment_lag_ns(const struct step_alignment *alignment, int64_t time_ns)
{
    size_t side = alignment->slower;
    return (time_ns - alignment->sides[side].span.start_ns) -
           (step_alignment_time(alignment, side, time_ns) - alignment->sides[!side].span.start_ns);
}

struct event step_alignment_most_changed(const struct step_alignment *alignment, size_t side,
                                         struct event example)
{
    enum { MOST_WEIGHED = 20000 }; /* so that the answer comes within a frame */
    if (!example.profile)
        return NO_EVENT;
    const struct aligned_step *own = &alignment->sides[side];
    const struct aligned_step *other = &alignment->sides[!side];
    const char *text = profile_string(example.profile, string_of(example));
    uint32_t name = intern_find(&alignment->names, text, strlen(text));
    struct event best = NO_EVENT;
    int64_t most_ns = -1;
    int weighed = 0;
    vec_each (each, &own->events) {
        if (each->name != name || event_kind(event_of(own, each)) != event_kind(example))
            continue;
        int64_t ns = span_length(event_span(event_of(own, each)));
        if (each->partner != NONE)
            ns = llabs(ns -
                       span_length(event_span(event_of(other, &other->events.at[each->partner]))));
        /* Work on the GPU that the anchors come from goes before any other. */
        if (each->sequence / GPU_SEQUENCES == alignment->position)
            ns = number_add(ns, TIME_LIMIT_NS);
        if (ns > most_ns) {
            best = event_of(own, each);
            most_ns = ns;
        }
        if (++weighed == MOST_WEIGHED)
            break;
    }
    return best;
}
