/* Pairs the kinds of step of two runs: by family and parent, and then by what they launch. */
#include "base/sort.h"
#include "step_change.h"

/* The steps of both runs, by a key. */
typedef MAP(struct paired_kind) step_buckets;

static void buckets_add(step_buckets *buckets, const void *key, size_t size, size_t side,
                        uint32_t step)
{
    struct paired_kind *bucket = map_at(buckets, key, size, (struct paired_kind){0});
    vec_push(&bucket->steps[side], step);
}

static void buckets_free(step_buckets *buckets)
{
    vec_each (bucket, buckets)
        for (size_t side = 0; side < SIDES; side++)
            vec_free(&bucket->steps[side]);
    map_free(buckets);
}

static bool is_paired(const struct paired_kind *bucket)
{
    return bucket->steps[BEFORE].count && bucket->steps[AFTER].count;
}

static void add_to_kind(struct paired_kind *kind, size_t side, const vec_u32 *steps)
{
    vec_append(&kind->steps[side], steps->at, steps->count);
    vec_sort(&kind->steps[side], number_order);
}

static uint32_t class_of(const struct pairing *pairing, size_t side, uint32_t step)
{
    return iteration_kind(pairing->runs[side], step)->launches;
}

/* The buckets that only one run has steps in, by their mean GPU time. */
static vec_keyed list_single(const struct pairing *pairing, const step_buckets *classes,
                             size_t side)
{
    vec_keyed order = {0};
    for (uint32_t id = 0; id < classes->count; id++) {
        const struct paired_kind *bucket = &classes->at[id];
        double sum_ns = 0;
        if (!bucket->steps[side].count || is_paired(bucket))
            continue;
        vec_each (step, &bucket->steps[side])
            sum_ns += (double)pairing->runs[side]->all.at[*step].work.gpu_ns;
        vec_push(&order,
                 (struct keyed){number_rounded(sum_ns / (double)bucket->steps[side].count), id});
    }
    sort_keyed(order.at, order.count);
    return order;
}

/* Kinds whose kernels have changed pair off from the lightest up, if there are equally many. */
static void pair_the_rest(struct pairing *pairing, const step_buckets *classes)
{
    if (classes->count < SIDES)
        return;
    vec_keyed single[SIDES] = {list_single(pairing, classes, BEFORE),
                               list_single(pairing, classes, AFTER)};
    bool is_pooled = single[BEFORE].count != single[AFTER].count;
    for (size_t i = 0; single[BEFORE].count && single[AFTER].count &&
                       i < MAX(single[BEFORE].count, single[AFTER].count);
         i++) {
        if (!i || !is_pooled)
            vec_push(&pairing->kinds, (struct paired_kind){.is_pooled = is_pooled});
        for (size_t side = 0; side < SIDES; side++)
            if (i < single[side].count)
                add_to_kind(vec_last(&pairing->kinds), side,
                            &classes->at[single[side].at[i].item].steps[side]);
    }
    for (size_t side = 0; side < SIDES; side++)
        vec_free(&single[side]);
}

/*
 * A step after joins the kind of a step before that launches the same as it does, or else the same
 * as its own kind's typical step.
 */
static void pair_by_launches(struct pairing *pairing, const struct paired_kind *group)
{
    const struct iterations *const *runs = pairing->runs;
    MAP(uint32_t) class_of_content = {0};
    step_buckets classes = {0};
    vec_each (step, &group->steps[BEFORE]) {
        const uint32_t key[] = {BEFORE, class_of(pairing, BEFORE, *step)};
        uint64_t content = step_work_class(&runs[BEFORE]->all.at[*step].work);
        buckets_add(&classes, key, sizeof key, BEFORE, *step);
        (void)map_at(&class_of_content, &content, sizeof content, key[1]);
    }
    vec_each (step, &group->steps[AFTER]) {
        uint32_t own = class_of(pairing, AFTER, *step);
        uint32_t typical = runs[AFTER]->kinds.at[own].typical;
        uint64_t content = step_work_class(&runs[AFTER]->all.at[*step].work);
        uint32_t known = intern_find(&class_of_content.keys, &content, sizeof content);
        if (known == NONE && typical != NONE) {
            content = step_work_class(&runs[AFTER]->all.at[typical].work);
            known = intern_find(&class_of_content.keys, &content, sizeof content);
        }
        bool is_known = known < class_of_content.count;
        const uint32_t key[] = {is_known ? BEFORE : AFTER,
                                is_known ? class_of_content.at[known] : own};
        buckets_add(&classes, key, sizeof key, AFTER, *step);
    }
    vec_each (bucket, &classes) {
        if (!is_paired(bucket))
            continue;
        vec_push(&pairing->kinds, (struct paired_kind){0});
        for (size_t side = 0; side < SIDES; side++)
            add_to_kind(vec_last(&pairing->kinds), side, &bucket->steps[side]);
    }
    pair_the_rest(pairing, &classes);
    buckets_free(&classes);
    map_free(&class_of_content);
}

static step_buckets divide(const struct pairing *pairing, const vec_u32 steps[SIDES],
                           bool by_parent)
{
    step_buckets buckets = {0};
    for (size_t side = 0; side < SIDES; side++) {
        const struct iterations *run = pairing->runs[side];
        vec_each (index, &steps[side]) {
            const struct iteration *step = &run->all.at[*index];
            const char *key = intern_key(&run->texts, by_parent ? step->parent : step->family);
            buckets_add(&buckets, key, strlen(key), side, *index);
        }
    }
    return buckets;
}

void pairing_make(struct pairing *pairing)
{
    step_buckets families = divide(pairing, pairing->steps, false);
    vec_each (family, &families) {
        step_buckets parents = divide(pairing, family->steps, true);
        bool any = false;
        vec_each (parent, &parents) {
            any = any || is_paired(parent);
            if (is_paired(parent))
                pair_by_launches(pairing, parent);
        }
        /* The range around the loop may have been renamed, added or taken away. */
        if (!any && is_paired(family))
            pair_by_launches(pairing, family);
        buckets_free(&parents);
    }
    buckets_free(&families);
}

void pairing_free(struct pairing *pairing)
{
    vec_each (kind, &pairing->kinds)
        for (size_t side = 0; side < SIDES; side++)
            vec_free(&kind->steps[side]);
    vec_free(&pairing->kinds);
}
