/*
 * A range owns the launches that start no earlier than it does and end no later. So ranges and
 * launches are taken in order of their ends, and the launches so far are summed by the order of
 * their starts in a Fenwick tree. A range's work is the sum from one place to the tree's end.
 * Parents are found in the same way, with starts and ends exchanged.
 */
#include "direct_launches.h"

/* A Fenwick tree for sums to its end: a place adds to those below it, and reads those above. */
static uint32_t next_to_add(uint32_t place)
{
    return (place & (place + 1)) - 1;
}

static uint32_t next_to_read(uint32_t place)
{
    return place | (place + 1);
}

struct work_sum {
    struct span span;
    uint32_t operations;
};

static void add_sum(struct work_sum *sum, struct work_sum part)
{
    sum->span = span_union(sum->span, part.span);
    sum->operations += part.operations;
}

/* A range in which a launch starts. */
struct candidate {
    struct span span;
    struct work_sum work;
    uint32_t range;
    uint32_t first_launch;
    uint32_t end_place; /* how many candidates end before it does */
};

typedef VEC(struct candidate) vec_candidates;

static vec_candidates candidates_of(const struct subset *subset, uint32_t thread,
                                    const vec_keyed *launched)
{
    const struct profile *profile = subset->profile;
    vec_candidates candidates = {0};
    struct merge ranges = {0};
    uint32_t first = 0;
    direct_add_ranges(&ranges, profile, thread);
    for (struct event range; (range = direct_next_range(&ranges, subset)).profile;) {
        struct span span = event_span(range);
        while (first < launched->count && launched->at[first].key < span.start_ns)
            first++;
        if (first < launched->count && launched->at[first].key <= span.end_ns)
            vec_push(&candidates, (struct candidate){.span = span,
                                                     .work = {SPAN_NONE, 0},
                                                     .range = range.id,
                                                     .first_launch = first});
    }
    merge_free(&ranges);
    return candidates;
}

static void sum_work(vec_candidates *candidates, const struct profile *profile,
                     const vec_keyed *launched)
{
    vec_keyed ranges = {0};
    vec_keyed calls = {0};
    struct work_sum *tree = memory_resize(NULL, launched->count, sizeof *tree);
    for (uint32_t i = 0; i < launched->count; i++) {
        struct event call = event_link((struct event){profile, launched->at[i].item});
        vec_push(&calls, (struct keyed){event_span(call).end_ns, i});
        tree[i] = (struct work_sum){SPAN_NONE, 0};
    }
    for (uint32_t i = 0; i < candidates->count; i++)
        vec_push(&ranges, (struct keyed){candidates->at[i].span.end_ns, i});
    sort_keyed(calls.at, calls.count);
    sort_keyed(ranges.at, ranges.count);

    uint32_t ended = 0;
    for (uint32_t i = 0, end_place = 0; i < ranges.count; i++) {
        struct candidate *own = &candidates->at[ranges.at[i].item];
        for (; ended < calls.count && calls.at[ended].key <= own->span.end_ns; ended++) {
            uint32_t launch = calls.at[ended].item;
            struct work_sum work = {event_span((struct event){profile, launched->at[launch].item}),
                                    1};
            for (uint32_t place = launch; place != NONE; place = next_to_add(place))
                add_sum(&tree[place], work);
        }
        for (uint32_t place = own->first_launch; place < calls.count; place = next_to_read(place))
            add_sum(&own->work, tree[place]);
        if (ranges.at[i].key != ranges.at[end_place].key)
            end_place = i;
        own->end_place = end_place;
    }
    free(tree);
    vec_free(&ranges);
    vec_free(&calls);
}

struct parent {
    int64_t length_ns;
    uint32_t projection;
};

/* The shorter of two ranges, or the later of equals. */
static struct parent closer(struct parent a, struct parent b)
{
    if (a.length_ns != b.length_ns)
        return a.length_ns < b.length_ns ? a : b;
    return a.projection > b.projection ? a : b;
}

static void add_projections(vec_projections *projections, const vec_candidates *candidates)
{
    const struct parent none = {INT64_MAX, NONE};
    struct parent *tree = memory_resize(NULL, candidates->count, sizeof *tree);
    for (size_t i = 0; i < candidates->count; i++)
        tree[i] = none;
    vec_each (own, candidates) {
        if (!own->work.operations)
            continue;
        struct range_projection projection = {
            .span = own->work.span, .range = own->range, .operations = own->work.operations};
        struct parent parent = none;
        for (uint32_t place = own->end_place; place < candidates->count;
             place = next_to_read(place))
            parent = closer(parent, tree[place]);
        if (parent.projection < projections->count) {
            projections->at[parent.projection].children++;
            projection.level = projections->at[parent.projection].level + 1;
        }
        struct parent itself = {span_length(own->span), (uint32_t)projections->count};
        for (uint32_t place = own->end_place; place != NONE; place = next_to_add(place))
            tree[place] = closer(tree[place], itself);
        vec_push(projections, projection);
    }
    free(tree);
}

vec_projections direct_projections_of(const struct subset *subset)
{
    vec_projections projections = {0};
    size_t threads = subset->profile->threads.count;
    vec_keyed *launched = direct_launches(subset, false);
    for (uint32_t thread = 0; thread < threads; thread++) {
        if (!launched[thread].count)
            continue;
        vec_candidates candidates = candidates_of(subset, thread, &launched[thread]);
        sum_work(&candidates, subset->profile, &launched[thread]);
        vec_free(&launched[thread]);
        add_projections(&projections, &candidates);
        vec_free(&candidates);
    }
    vec_free(&launched[threads]);
    free(launched);
    return projections;
}
