#include "analysis/direct.h"

#include "base/sort.h"
#include "trace/merge.h"

struct sweep {
    const struct subset *subset;
    struct merge ranges;
    uint32_t next; /* the range that opens next, or NONE */
    uint32_t opened;
    VEC(struct owner) open;
    VEC(struct owner *) owners;
};

static bool is_in_tree(const struct subset *subset, uint32_t event)
{
    return !subset->filtered || bits_has(subset->nodes.at, subset->profile->outline.node.at[event]);
}

static void advance(struct sweep *sweep)
{
    uint32_t level = 0;
    if (!merge_next(&sweep->ranges, &sweep->next, &level))
        sweep->next = NONE;
}

/* Launches come in order, so a range that is over before this one owns nothing more. */
static void find_owners(struct sweep *sweep, struct span call)
{
    const struct profile *profile = sweep->subset->profile;
    for (; sweep->next != NONE; advance(sweep)) {
        struct event range = {profile, sweep->next};
        struct span span = event_span(range);
        if (span.start_ns > call.start_ns)
            break;
        if (span.end_ns >= call.start_ns && !(event_label(range)->flags & LABEL_CROSS_THREAD) &&
            is_in_tree(sweep->subset, range.id))
            vec_push(&sweep->open, (struct owner){span, range.id, ++sweep->opened, NONE});
    }
    size_t kept = 0;
    sweep->owners.count = 0;
    vec_each (owner, &sweep->open) {
        if (owner->span.end_ns < call.start_ns)
            continue;
        sweep->open.at[kept++] = *owner;
        if (owner->span.end_ns >= call.end_ns)
            vec_push(&sweep->owners, &sweep->open.at[kept - 1]);
    }
    sweep->open.count = kept;
}

static void sweep_thread(const struct subset *subset, uint32_t thread, vec_keyed *launched,
                         void (*take)(void *context, const struct ownership *ownership),
                         void *context)
{
    const struct profile *profile = subset->profile;
    struct sweep sweep = {.subset = subset};
    merge_add_tracks(&sweep.ranges, profile, profile->threads.at[thread].tracks[ROLE_RANGES],
                     SPAN_ALL, NULL);
    advance(&sweep);
    sort_keyed(launched->at, launched->count);
    vec_each (each, launched) {
        struct event work = {profile, each->item};
        find_owners(&sweep,
                    event_span((struct event){profile, profile->sides.at[work.id].cuda.link}));
        take(context, &(struct ownership){work, thread, sweep.owners.at, sweep.owners.count});
    }
    merge_free(&sweep.ranges);
    vec_free(&sweep.open);
    vec_free(&sweep.owners);
}

void direct_each(const struct subset *subset,
                 void (*take)(void *context, const struct ownership *ownership), void *context)
{
    const struct profile *profile = subset->profile;
    vec_keyed *launched = memory_zeroed(profile->threads.count, sizeof *launched);
    for (uint32_t id = 0; id < profile->facts.role_end[ROLE_WORK]; id++) {
        struct event work = {profile, id};
        uint32_t call = profile->sides.at[id].cuda.link;
        if (!is_in_tree(subset, id))
            continue;
        if (call == NONE) {
            take(context, &(struct ownership){.work = work, .thread = NONE});
            continue;
        }
        vec_keyed *own = &launched[event_thread(work)];
        vec_push(own, (struct keyed){profile->events.start_ns.at[call], id});
    }
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        if (launched[thread].count)
            sweep_thread(subset, thread, &launched[thread], take, context);
        vec_free(&launched[thread]);
    }
    free(launched);
}
