#include "base/sort.h"
#include "trace/profile.h"

const char *heap_kind_key(enum heap_kind kind)
{
    static const char *const keys[HEAP_KINDS] = {"gpu", "managed", "pinned"};
    return keys[kind];
}

vec_counter_points heap_levels(const struct profile *profile, const struct heap *heap,
                               const uint64_t *counted)
{
    vec_counter_points points = {0};
    vec_push(&points, (struct counter_point){BEFORE_CAPTURE_NS, 0});
    for (uint32_t i = 0; i < heap->allocations.count; i++) {
        const struct allocation *own = &profile->allocations.at[heap->allocations.first + i];
        if (!bits_has(counted, i))
            continue;
        vec_push(&points, (struct counter_point){own->life.start_ns, own->bytes});
        if (own->life.end_ns != NEVER_FREED_NS)
            vec_push(&points, (struct counter_point){own->life.end_ns, -own->bytes});
    }
    vec_sort_by(point, &points, point->time_ns);
    counter_accumulate(&points);
    return points;
}
