/* Sorts steps into kinds, and judges each against its own kind. */
#include "base/sort.h"
#include "base/statistics.h"
#include "loops.h"
#include "steps/cycle.h"

enum { FEWEST_MEMBERS = 3 };

static const double outlier_ratio = 1.5;
static const double warm_up_ratio = 1.25;
static const double alike_ratio = 1.2;

/* The steps of one family under one parent, in order. */
struct group {
    struct iterations *iterations;
    const uint32_t *members;
    size_t count;
    int64_t least_excess_ns; /* that makes an outlier or a warm-up */
};

static struct iteration *member(const struct group *group, size_t i)
{
    return &group->iterations->all.at[group->members[i]];
}

static uint32_t add_kind(struct iterations *iterations, const struct iteration *step,
                         uint32_t launches)
{
    uint32_t id = (uint32_t)iterations->kinds.count;
    vec_push(&iterations->kinds, (struct step_kind){.family = step->family,
                                                    .parent = step->parent,
                                                    .launches = launches == NONE ? id : launches,
                                                    .typical = NONE,
                                                    .median_period_ns = -1,
                                                    .median_duration_ns = -1});
    return id;
}

/* Steps that launch the same kernels, and about equally many. */
struct launch_class {
    int64_t count;
    double gpu_ns; /* medians */
    double time_ns;
    double operations;
    uint32_t kind;
};

typedef VEC(struct launch_class) vec_classes;

static double ratio_of(double a, double b)
{
    return (MAX(a, b) + 1) / (MIN(a, b) + 1);
}

static vec_classes list_classes(const struct group *group, uint32_t *class_of)
{
    struct interner keys = {0};
    struct series series[3] = {0};
    vec_classes classes = {0};
    for (size_t i = 0; i < group->count; i++) {
        const struct iteration *step = member(group, i);
        uint64_t key = step_work_class(&step->work);
        class_of[i] = intern(&keys, &key, sizeof key);
        if (step->status == ITERATION_CUT_OFF)
            continue;
        series_add(&series[0], class_of[i], step->work.gpu_ns);
        series_add(&series[1], class_of[i], iteration_time_ns(step));
        series_add(&series[2], class_of[i], step->work.operations);
    }
    vec_zeroed(&classes, intern_count(&keys));
    for (uint32_t id = 0; id < classes.count; id++) {
        struct statistics gpu = series_statistics(&series[0], id);
        classes.at[id] =
            (struct launch_class){gpu.count, gpu.median, series_statistics(&series[1], id).median,
                                  series_statistics(&series[2], id).median, NONE};
    }
    for (size_t i = 0; i < LENGTH(series); i++)
        series_free(&series[i]);
    intern_free(&keys);
    return classes;
}

/* A class of three steps or more is a kind, unless a larger class takes about as long. */
static void split_by_launches(const struct group *group)
{
    enum { MOST_KINDS = 12 };
    uint32_t *class_of = memory_zeroed(group->count, sizeof *class_of);
    vec_classes classes = list_classes(group, class_of);
    vec_classes leaders = {0};
    vec_keyed order = {0};
    for (uint32_t id = 0; id < classes.count; id++)
        vec_push(&order, (struct keyed){-classes.at[id].count, id});
    sort_keyed(order.at, order.count);
    vec_each (each, &order) {
        struct launch_class *own = &classes.at[each->item];
        const struct launch_class *nearest = NULL;
        bool is_large = own->count >= FEWEST_MEMBERS && leaders.count < MOST_KINDS;
        vec_each (leader, &leaders) {
            if (ratio_of(own->gpu_ns, leader->gpu_ns) <= alike_ratio &&
                (!is_large || ratio_of(own->time_ns, leader->time_ns) <= alike_ratio) &&
                own->kind == NONE)
                own->kind = leader->kind;
            if (!nearest || ratio_of(own->operations, leader->operations) <
                                ratio_of(own->operations, nearest->operations))
                nearest = leader;
        }
        if (own->kind == NONE && nearest && !is_large) {
            own->kind = nearest->kind;
        } else if (own->kind == NONE) {
            own->kind = add_kind(group->iterations, member(group, 0), NONE);
            vec_push(&leaders, *own);
        }
    }
    for (size_t i = 0; i < group->count; i++)
        member(group, i)->kind = classes.at[class_of[i]].kind;
    vec_free(&order);
    vec_free(&leaders);
    vec_free(&classes);
    free(class_of);
}

/* Each level of time among the bursts becomes a kind. They come quickest first. */
static void add_levels(const struct group *group, uint32_t kind, const vec_keyed *bursts)
{
    uint32_t level = NONE;
    size_t first = 0;
    for (size_t i = 0; i < bursts->count; i++) {
        bool jumps = i && (double)bursts->at[i].key > outlier_ratio * (double)bursts->at[i - 1].key;
        if (!i || (jumps && i - first >= FEWEST_MEMBERS && bursts->count - i >= FEWEST_MEMBERS)) {
            level = add_kind(group->iterations, member(group, 0), kind);
            first = i;
        }
        member(group, bursts->at[i].item)->kind = level;
    }
}

/* Slow steps that come at a fixed distance are a kind of their own, and no outliers. */
static void split_by_cycle(struct group *group, uint32_t kind)
{
    vec_u32 places = {0};
    vec_i64 times = {0};
    vec_keyed bursts = {0};
    for (uint32_t i = 0; i < group->count; i++) {
        if (member(group, i)->kind == kind && member(group, i)->status == ITERATION_STEADY) {
            vec_push(&places, i);
            vec_push(&times, iteration_time_ns(member(group, i)));
        }
    }
    size_t periods =
        times.count - (times.count && member(group, *vec_last(&places))->period_ns < 0);
    size_t length = cycle_length(times.at, periods);
    if (length > 1) {
        vec_i64 sorted = {0};
        vec_append(&sorted, times.at, times.count);
        struct statistics spread = statistics_of(sorted.at, sorted.count);
        double quick_ns = (double)statistics_percentile(&spread, 25);
        double slow_ns = MAX(outlier_ratio * quick_ns, quick_ns + spread.mean / 4);
        for (size_t i = 0; i < times.count; i++)
            if ((double)times.at[i] > slow_ns &&
                ((i >= length && (double)times.at[i - length] > slow_ns) ||
                 (i + length < times.count && (double)times.at[i + length] > slow_ns)))
                vec_push(&bursts, (struct keyed){times.at[i], places.at[i]});
        sort_keyed(bursts.at, bursts.count);
        if (bursts.count >= FEWEST_MEMBERS) {
            add_levels(group, kind, &bursts);
            /* Between frequent bursts, a step is slow only by the measure of the whole cycle. */
            if (5 * bursts.count > times.count)
                group->least_excess_ns =
                    MAX(group->least_excess_ns, number_rounded(spread.mean / 4));
        }
        vec_free(&sorted);
    }
    vec_free(&places);
    vec_free(&times);
    vec_free(&bursts);
}

static void take_medians(const struct group *group, uint32_t id)
{
    struct step_kind *kind = &group->iterations->kinds.at[id];
    vec_i64 periods = {0};
    vec_i64 durations = {0};
    kind->count = 0;
    for (size_t i = 0; i < group->count; i++) {
        const struct iteration *step = member(group, i);
        kind->count += step->kind == id;
        if (step->kind != id || step->status != ITERATION_STEADY)
            continue;
        vec_push(&durations, span_length(step->span));
        if (step->period_ns >= 0)
            vec_push(&periods, step->period_ns);
    }
    kind->steady = (uint32_t)durations.count;
    kind->median_period_ns = median_of(periods.at, periods.count);
    kind->median_duration_ns = median_of(durations.at, durations.count);
    vec_each (period_ns, &periods)
        *period_ns = llabs(*period_ns - kind->median_period_ns);
    kind->periods = (uint32_t)periods.count;
    kind->deviation_ns = median_of(periods.at, periods.count);
    vec_free(&periods);
    vec_free(&durations);
}

/* Whether a step takes over `ratio` times its kind's median, and lies `deviations` above it. */
static bool stands_out(const struct group *group, const struct iteration *step, double ratio,
                       double deviations)
{
    const struct step_kind *kind = &group->iterations->kinds.at[step->kind];
    int64_t over_ns = iteration_time_ns(step) - kind->median_period_ns;
    return kind->periods >= FEWEST_MEMBERS && over_ns > group->least_excess_ns &&
           (double)over_ns > (ratio - 1) * (double)kind->median_period_ns &&
           (double)over_ns > deviations * (double)kind->deviation_ns;
}

/* The warm-up is the unbroken run of slow steps at the start, up to a third of all. */
static void mark_warm_up(const struct group *group)
{
    for (size_t i = 0; i < MAX(group->count / 3, 1); i++) {
        struct iteration *step = member(group, i);
        if (step->status != ITERATION_STEADY)
            continue;
        if (!stands_out(group, step, warm_up_ratio, 3) &&
            !stands_out(group, step, i ? 1.03 : 1.05, i ? 3 : 5))
            break;
        step->status = ITERATION_WARM_UP;
    }
}

static void judge_group(struct group *group)
{
    struct iterations *iterations = group->iterations;
    uint32_t first = (uint32_t)iterations->kinds.count;
    split_by_launches(group);
    for (uint32_t kind = first, end = (uint32_t)iterations->kinds.count; kind < end; kind++)
        split_by_cycle(group, kind);
    for (uint32_t kind = first; kind < iterations->kinds.count; kind++)
        take_medians(group, kind);
    mark_warm_up(group);
    for (uint32_t kind = first; kind < iterations->kinds.count; kind++)
        take_medians(group, kind);
    for (size_t i = 0; i < group->count; i++) {
        struct iteration *step = member(group, i);
        step->outlier =
            step->status == ITERATION_STEADY && stands_out(group, step, outlier_ratio, 5);
    }
}

/* Steps whose name or whose parent's name says "warm-up" are one, unless all steps are so named. */
static void mark_named_warm_up(struct iterations *iterations)
{
    bool *says_so = memory_zeroed(intern_count(&iterations->texts), sizeof *says_so);
    bool has_others = false;
    for (uint32_t id = 0; iterations->all.count && id < intern_count(&iterations->texts); id++)
        says_so[id] = name_is_warm_up(intern_key(&iterations->texts, id));
    vec_each (step, &iterations->all)
        has_others |= !says_so[step->family] && !says_so[step->parent];
    vec_each (step, &iterations->all)
        if (has_others && (says_so[step->family] || says_so[step->parent]))
            step->status = MAX(step->status, ITERATION_WARM_UP);
    free(says_so);
}

static int64_t excess_ns(const struct iterations *iterations, uint32_t index)
{
    const struct iteration *step = &iterations->all.at[index];
    int64_t median_ns = iteration_kind(iterations, index)->median_period_ns;
    return median_ns < 0 ? 0 : iteration_time_ns(step) - median_ns;
}

/* The first step's wait before its work is not seen, nor the last one's after it. */
static bool is_whole(const struct iterations *iterations, uint32_t index)
{
    return index && iterations->all.at[index].period_ns >= 0;
}

static bool is_more_typical(const struct iterations *iterations, uint32_t index, uint32_t other)
{
    if (other == NONE || is_whole(iterations, index) != is_whole(iterations, other))
        return other == NONE || is_whole(iterations, index);
    return llabs(excess_ns(iterations, index)) < llabs(excess_ns(iterations, other));
}

static void order_steps(struct iterations *iterations)
{
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        struct step_kind *kind = &iterations->kinds.at[iterations->all.at[i].kind];
        if (iterations->all.at[i].status != ITERATION_STEADY)
            continue;
        vec_push(&iterations->by_slowness, i);
        if (is_more_typical(iterations, i, kind->typical))
            kind->typical = i;
    }
    vec_sort_by(index, &iterations->by_slowness, -excess_ns(iterations, *index));
    for (uint32_t id = 1; id < iterations->kinds.count; id++) {
        const struct step_kind *own = &iterations->kinds.at[id];
        const struct step_kind *best = &iterations->kinds.at[iterations->main_kind];
        /* A difference of one step is a tie, as that may be only the last step of the loop. */
        bool is_tie = own->steady + 1 >= best->steady && own->steady <= best->steady + 1;
        if (is_tie ? own->median_period_ns > best->median_period_ns : own->steady > best->steady)
            iterations->main_kind = id;
    }
}

void iterations_classify(struct iterations *iterations)
{
    MAP(vec_u32) groups = {0};
    mark_named_warm_up(iterations);
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        const uint32_t key[] = {iterations->all.at[i].family, iterations->all.at[i].parent};
        vec_u32 *members = map_at(&groups, key, sizeof key, (vec_u32){0});
        vec_push(members, i);
    }
    vec_each (members, &groups) {
        judge_group(&(struct group){iterations, members->at, members->count, 0});
        vec_free(members);
    }
    order_steps(iterations);
    map_free(&groups);
}
