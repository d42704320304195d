/*
 * Kernels whose time jumps between equal launches. A grid alone does not give a product's size, so
 * equal launches also have the same place in steps that launch the same kernels.
 */
#include <xxhash.h>

#include "base/sort.h"
#include "kernel_uses.h"

enum { FEWEST_LAUNCHES = 5, FEWEST_JUMPS = 3 };

#define SHORTEST_NS (20 * MICROSECOND_NS)

static uint32_t class_of(const struct kernel_uses *uses, size_t at)
{
    return uses->profile->events.item.at[uses->all.at[at].id];
}

/* Adds a key for each kernel of a step. `counts` is scratch space: a 0 for each event class. */
static void add_step(vec_keyed *launches, const struct kernel_uses *uses, struct index_range step,
                     uint32_t kind, uint32_t *counts)
{
    uint64_t shape = kind;
    for (uint32_t i = step.first; i < step.first + step.count; i++)
        shape += XXH3_64bits(&(uint32_t){class_of(uses, i)}, sizeof(uint32_t));
    for (uint32_t i = step.first; i < step.first + step.count; i++) {
        const struct kernel_use *use = &uses->all.at[i];
        const uint32_t place[] = {class_of(uses, i), counts[class_of(uses, i)]++};
        /* The work of attention and of experts depends on the data. */
        if (use->ns >= SHORTEST_NS && !use->has_company && use->class.family != FAMILY_ATTENTION &&
            use->class.trait != TRAIT_RAGGED)
            vec_push(launches,
                     (struct keyed){
                         (int64_t)(XXH3_64bits_withSeed(place, sizeof place, shape) >> 24), i});
    }
    for (uint32_t i = step.first; i < step.first + step.count; i++)
        counts[class_of(uses, i)] = 0;
}

static bool is_far_above(int64_t ns, int64_t usual_ns)
{
    return ns > usual_ns + usual_ns / 4 + SHORTEST_NS;
}

/* Takes equal launches in order of time. Times that only drift have no jump between neighbours. */
static void mark_jumps(struct kernel_uses *uses, const struct keyed *launches, size_t count,
                       vec_i64 *times)
{
    bool has_jump = false;
    times->count = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t ns = uses->all.at[launches[i].item].ns;
        has_jump |= i && is_far_above(MAX(ns, *vec_last(times)), MIN(ns, *vec_last(times)));
        vec_push(times, ns);
    }
    if (!has_jump || count < FEWEST_LAUNCHES)
        return;
    sort_numbers(times->at, count);
    int64_t usual_ns = times->at[MAX(count / 10, 1)];
    for (size_t i = 0; i < count; i++) {
        struct kernel_use *use = &uses->all.at[launches[i].item];
        use->jump_ns = is_far_above(use->ns, usual_ns) ? use->ns - usual_ns : 0;
    }
}

void kernel_uses_find_jumps(struct kernel_uses *uses, const struct iterations *iterations)
{
    uint32_t *counts = memory_zeroed(uses->profile->classes.count, sizeof *counts);
    vec_keyed launches = {0};
    vec_i64 times = {0};
    for (uint32_t first = 0, end = 0; first < uses->all.count; first = end) {
        uint32_t step = uses->all.at[first].step;
        while (end < uses->all.count && uses->all.at[end].step == step)
            end++;
        if (step != NONE)
            add_step(&launches, uses, (struct index_range){first, end - first},
                     iteration_kind(iterations, step)->launches, counts);
    }
    sort_keyed(launches.at, launches.count);
    for (size_t first = 0, end = 0; first < launches.count; first = end) {
        while (end < launches.count && launches.at[end].key == launches.at[first].key)
            end++;
        mark_jumps(uses, launches.at + first, end - first, &times);
    }
    /* One or two slow steps are outliers. */
    uint32_t steps = 0;
    uint32_t last = NONE;
    vec_each (use, &uses->all) {
        steps += use->jump_ns && use->step != last;
        last = use->jump_ns ? use->step : last;
    }
    vec_each (use, &uses->all)
        use->jump_ns = steps < FEWEST_JUMPS ? 0 : use->jump_ns;
    vec_free(&launches);
    vec_free(&times);
    free(counts);
}
