/* Patterns in a stream's kernels that a better program does not have. */
#include "base/sort.h"
#include "kernel_uses.h"

enum { LONGEST_SOFTMAX = 16, FEWEST_MOMENTS = 4, SHORTEST_RUN = 4, SHORTEST_UPDATE = 16 };

/* Kernels that follow one another in one stream and one step. */
struct chain {
    struct kernel_uses *uses;
    const struct keyed *order;
    uint32_t count;
};

static struct kernel_use *use_at(struct chain chain, uint32_t at)
{
    return &chain.uses->all.at[chain.order[at].item];
}

static struct event event_at(struct chain chain, uint32_t at)
{
    return (struct event){chain.uses->profile, use_at(chain, at)->id};
}

static struct chain part_of(struct chain chain, uint32_t first, uint32_t end)
{
    return (struct chain){chain.uses, chain.order + first, end - first};
}

/* One operation of a formula, which reads and writes whole tensors. */
static bool is_pass(struct kernel_class class)
{
    return (class.family == FAMILY_ELEMENTWISE && class.trait != TRAIT_COMPILED) ||
           class.trait == TRAIT_SUM || class.trait == TRAIT_CAST || class.trait == TRAIT_RESHAPE;
}

/* Whether what lies between two products is a softmax with its scaling, mask and dropout. */
static bool is_softmax(struct chain chain)
{
    bool has_softmax = false;
    bool has_exponential = false;
    bool has_sum = false;
    for (uint32_t i = 0; i < chain.count && chain.count <= LONGEST_SOFTMAX; i++) {
        struct kernel_class class = use_at(chain, i)->class;
        if (class.trait == TRAIT_LOSS ||
            (!is_pass(class) && class.trait != TRAIT_SOFTMAX && class.trait != TRAIT_COMPILED))
            return false;
        has_softmax |= class.trait == TRAIT_SOFTMAX && class.family == FAMILY_REDUCTION;
        has_exponential |= class.trait == TRAIT_SOFTMAX;
        has_sum |= class.family == FAMILY_REDUCTION;
    }
    return has_softmax || (has_exponential && has_sum);
}

static bool is_in_optimizer_range(struct event kernel)
{
    vec_u32 path = {0};
    range_tree_path(kernel, &path);
    bool is_inside = false;
    vec_each (range, &path)
        is_inside |= event_means((struct event){kernel.profile, *range}, MEANS_OPTIMIZER);
    vec_free(&path);
    return is_inside;
}

/* A run of passes is an optimiser's from its first square root to its last, with a margin. */
static void mark_run(struct chain run, const struct habits *habits)
{
    struct index_range moments = {0};
    uint32_t last = 0;
    uint32_t plain = 0;
    bool varies = false;
    for (uint32_t i = 0; i < run.count; i++) {
        struct kernel_class class = use_at(run, i)->class;
        if (class.trait == TRAIT_MOMENT || (class.trait == TRAIT_ROOT && habits->trains)) {
            moments.first = moments.count++ ? moments.first : i;
            last = i;
        }
        plain += class.family == FAMILY_ELEMENTWISE && class.trait != TRAIT_FILL;
        varies |= event_class_of(event_at(run, i))->full_name !=
                  event_class_of(event_at(run, 0))->full_name;
    }
    uint32_t from = 0;
    uint32_t to = 0;
    if (moments.count >= FEWEST_MOMENTS && habits->is_model) {
        uint32_t margin = (last - moments.first) / (moments.count - 1);
        from = moments.first - MIN(moments.first, margin);
        to = last + margin;
    } else if (run.count >= SHORTEST_UPDATE &&
               is_in_optimizer_range(event_at(run, run.count / 2))) {
        to = run.count;
    }
    bool is_long = run.count >= SHORTEST_RUN && plain >= SHORTEST_RUN - 1 &&
                   (varies || run.count >= SHORTEST_UPDATE);
    for (uint32_t i = 0; i < run.count; i++) {
        struct kernel_use *use = use_at(run, i);
        if (i >= from && i < to && !habits->fuses_optimizer)
            use->account = ACCOUNT_OPTIMIZER;
        else if (is_long && use->class.family != FAMILY_LAYOUT && use->class.trait != TRAIT_FILL)
            use->account = ACCOUNT_ELEMENTWISE;
    }
}

/* Sets the accounts of the kernels that lie between two products. */
static void mark_between(struct chain chain, const struct habits *habits)
{
    bool updates = false;
    for (uint32_t first = 0, end = 0; first < chain.count; first = MAX(end, first + 1)) {
        struct kernel_class class = use_at(chain, first)->class;
        updates |= class.family == FAMILY_OPTIMIZER && class.trait == TRAIT_MOMENT;
        for (end = first; end < chain.count && is_pass(use_at(chain, end)->class);)
            end++;
        mark_run(part_of(chain, first, end), habits);
    }
    for (uint32_t i = 0; updates && !habits->fuses_optimizer && i < chain.count; i++)
        if (use_at(chain, i)->class.family == FAMILY_OPTIMIZER)
            use_at(chain, i)->account = ACCOUNT_OPTIMIZER;
}

static void mark_chain(struct chain chain, const struct habits *habits)
{
    struct chain site = {0};
    uint32_t sites = 0;
    for (uint32_t first = 0, end = 0; first < chain.count; first = end + 1) {
        for (end = first;
             end < chain.count && !family_multiplies(use_at(chain, end)->class.family);)
            end++;
        struct chain between = part_of(chain, first, end);
        if (habits->fuses_attention || !first || end == chain.count ||
            use_at(chain, first - 1)->class.family != FAMILY_GEMM ||
            use_at(chain, end)->class.family != FAMILY_GEMM || !is_softmax(between)) {
            mark_between(between, habits);
            continue;
        }
        for (uint32_t i = 0; i < between.count; i++)
            use_at(between, i)->account = ACCOUNT_ATTENTION;
        site = between;
        sites++;
    }
    /* One bare softmax is as likely a classifier's. */
    if (sites == 1 && site.count == 1)
        use_at(site, 0)->account = ACCOUNT_KERNEL;
}

uint64_t kernel_blocks(const struct event_class *kernel)
{
    double blocks = 1;
    for (size_t axis = 0; axis < 3; axis++)
        blocks *= kernel->kernel.grid[axis] == NONE ? 0 : kernel->kernel.grid[axis];
    return (uint64_t)MIN(blocks, 1e18);
}

/* The account that a kernel's class alone gives it. */
static enum account account_of(struct kernel_class class, const struct habits *habits)
{
    static const enum account of_arithmetic[] = {[ARITHMETIC_FP32] = ACCOUNT_FP32,
                                                 [ARITHMETIC_HALF] = ACCOUNT_HALF,
                                                 [ARITHMETIC_TF32] = ACCOUNT_TF32,
                                                 [ARITHMETIC_NARROW] = 0};

    if (of_arithmetic[class.arithmetic] && !habits->lacks_tensor_cores &&
        (class.arithmetic != ARITHMETIC_TF32 || habits->is_model))
        return of_arithmetic[class.arithmetic];
    switch (class.trait) {
    case TRAIT_TRANSFORM:
        return ACCOUNT_TRANSFORM;
    case TRAIT_CAST:
        return ACCOUNT_CAST;
    case TRAIT_RESHAPE:
        return ACCOUNT_RESHAPE;
    default:
        return ACCOUNT_KERNEL;
    }
}

void kernel_uses_sort_out(struct kernel_uses *uses, const struct habits *habits,
                          uint32_t multiprocessors)
{
    vec_keyed order = {0};
    for (uint32_t i = 0; i < uses->all.count; i++) {
        struct kernel_use *use = &uses->all.at[i];
        struct event kernel = {uses->profile, use->id};
        uint64_t blocks =
            event_kind(kernel) == EVENT_KERNEL ? kernel_blocks(event_class_of(kernel)) : 0;
        use->account = (uint8_t)account_of(use->class, habits);
        if (use->account == ACCOUNT_KERNEL && blocks && 2 * blocks <= multiprocessors &&
            !use->has_company && !kernel_is_tiny(kernel))
            use->account = ACCOUNT_SMALL_GRID;
        vec_push(&order, (struct keyed){event_stream(kernel) - uses->profile->streams.at, i});
    }
    sort_keyed(order.at, order.count);
    struct chain all = {uses, order.at, (uint32_t)order.count};
    for (uint32_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && order.at[end].key == order.at[first].key &&
               use_at(all, end)->step == use_at(all, first)->step)
            end++;
        mark_chain(part_of(all, first, end), habits);
    }
    vec_free(&order);
}
