#include "analysis/grouping.h"

#include "analysis/class_names.h"
#include "analysis/exclusive.h"

uint32_t grouping_find(struct grouping *grouping, const void *key, size_t size)
{
    uint32_t group = intern(&grouping->keys, key, size);
    if (group == grouping->groups.count)
        vec_push(&grouping->groups, (struct group){0});
    return group;
}

const struct group *grouping_at(const struct grouping *grouping, uint32_t group)
{
    return grouping->groups.at + group;
}

struct group *grouping_add(struct grouping *grouping, uint32_t group, struct event event,
                           int64_t value, int64_t counted)
{
    while (group >= grouping->groups.count)
        vec_push(&grouping->groups, (struct group){0});
    struct group *own = &grouping->groups.at[group];
    if (!own->count++ || value > own->largest_value) {
        own->largest = event;
        own->largest_value = value;
    }
    own->total = number_add(own->total, counted);
    series_add(&grouping->values, group, value);
    return own;
}

static struct index_range events_of_kinds(const struct profile *profile, unsigned kinds)
{
    uint32_t first = NONE;
    uint32_t end = 0;
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++) {
        struct index_range own = profile_role_events(profile, event_kinds[kind].role);
        if (kinds & KIND(kind)) {
            first = MIN(first, own.first);
            end = MAX(end, own.first + own.count);
        }
    }
    return (struct index_range){first, end - first};
}

struct grouping grouping_of_kinds(const struct selection *selection, unsigned kinds,
                                  void (*add_key)(struct buffer *key, struct event event),
                                  enum measure measure)
{
    struct grouping grouping = {0};
    struct class_names names = class_names_new(&grouping.keys, selection->trace, add_key);
    vec_each (subset, &selection->subsets) {
        struct index_range events = events_of_kinds(subset->profile, kinds);
        struct exclusive exclusive = {0};
        if (measure == MEASURE_WORK)
            exclusive_init(&exclusive, subset);
        subset_each (event, subset, events) {
            const struct event_class *event_class = event_class_of(event);
            if (!(kinds >> event_class->kind & 1) ||
                (measure == MEASURE_BYTES && event_class->memory.bytes < 0))
                continue;
            uint32_t group = class_names_id(&names, event);
            int64_t counted = measure == MEASURE_BYTES ? event_class->memory.bytes
                                                       : subset_time_of(subset, event.id);
            bool is_whole = measure == MEASURE_TIME || measure == MEASURE_WORK;
            grouping_add(&grouping, group, event,
                         is_whole ? span_length(event_span(event)) : counted, counted);
            int64_t *sum_ns = &grouping.groups.at[group].sums[0];
            if (measure == MEASURE_WORK)
                *sum_ns = number_add(*sum_ns, exclusive_ns(&exclusive, event.id));
        }
        exclusive_free(&exclusive);
    }
    class_names_free(&names);
    return grouping;
}

vec_keyed grouping_by_total(struct grouping *grouping)
{
    vec_keyed *order = &grouping->order;
    vec_resize(order, grouping->groups.count);
    for (uint32_t i = 0; i < order->count; i++)
        order->at[i] = (struct keyed){-grouping->groups.at[i].count, i};
    sort_keyed(order->at, order->count);
    vec_each (each, order)
        each->key = -grouping->groups.at[each->item].total;
    sort_keyed(order->at, order->count);
    return (vec_keyed){order->at, order->count, 0};
}

int64_t grouping_total(const struct grouping *grouping)
{
    int64_t total = 0;
    vec_each (group, &grouping->groups)
        total = number_add(total, group->total);
    return total;
}

void grouping_free(struct grouping *grouping)
{
    intern_free(&grouping->keys);
    vec_free(&grouping->groups);
    vec_free(&grouping->order);
    series_free(&grouping->values);
}
