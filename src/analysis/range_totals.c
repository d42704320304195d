#include "analysis/range_totals.h"

#include "trace/replay.h"

struct open_range {
    uint32_t depth;
    uint32_t group;
    struct work before;
};

struct range_sums {
    struct grouping *grouping;
    struct buffer key;
    uint32_t *groups;     /* of each event class, plus one */
    struct series starts; /* with `ends`, the spans of each group, for their union */
    struct series ends;
};

static uint32_t group_of(struct range_sums *sums, struct event range)
{
    const struct event_class *event_class = event_class_of(range);
    uint32_t *known = &sums->groups[range.profile->events.item.at[range.id]];
    if (!*known) {
        buffer_cut(&sums->key, 0);
        buffer_add(&sums->key, event_merged_name(range));
        buffer_add_bytes(&sums->key, "", 1);
        buffer_add(&sums->key, profile_string(range.profile, event_class->range.domain));
        *known = grouping_find(sums->grouping, sums->key.at, sums->key.count) + 1;
    }
    return *known - 1;
}

static void add_work(struct group *group, struct work work)
{
    group->sums[RANGE_GPU_NS] =
        number_add(group->sums[RANGE_GPU_NS], (int64_t)MIN(work.gpu_ns, (uint64_t)INT64_MAX));
    group->sums[RANGE_KERNELS] += work.kernels;
}

/* `replayed` has the kept work of each link that is the innermost of its chain. */
static void add_replays(struct range_sums *sums, const struct subset *subset, struct work *replayed)
{
    const struct profile *profile = subset->profile;
    for (uint32_t link = (uint32_t)profile->replays.links.count; link-- > 0;) {
        uint32_t outer = profile->replays.links.at[link].outer;
        if (outer != NONE)
            work_add(&replayed[outer], replayed[link]);
    }
    for (uint32_t link = 0; link < profile->replays.links.count; link++) {
        if (!replayed[link].operations || !bits_has(subset->capture_links.at, link))
            continue;
        struct event range = replay_range(profile, link);
        uint32_t number = group_of(sums, range);
        struct group *group = &sums->grouping->groups.at[number];
        if (!group->count)
            group->largest = range;
        add_work(group, replayed[link]);
    }
}

/* A range's work is what the running sum of the range tree gains between its start and its end. */
static void add_subset(struct range_sums *sums, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    const struct range_tree *range_tree = &profile->range_tree;
    struct grouping *grouping = sums->grouping;
    struct tally tally = subset_tally(subset);
    struct work sum = {0};
    VEC(struct open_range) open = {0};
    struct work *replayed = memory_zeroed(profile->replays.links.count, sizeof *replayed);
    sums->groups = memory_zeroed(profile->classes.count, sizeof *sums->groups);
    for (uint32_t node = 0; node <= range_tree->event.count; node++) {
        bool is_end = node == range_tree->event.count;
        uint32_t depth = is_end ? 0 : range_tree->forest.depth.at[node];
        uint32_t id = is_end ? NONE : range_tree->event.at[node];
        while (open.count && vec_last(&open)->depth >= depth) {
            const struct open_range *closed = &open.at[--open.count];
            add_work(&grouping->groups.at[closed->group],
                     (struct work){.gpu_ns = sum.gpu_ns - closed->before.gpu_ns,
                                   .kernels = sum.kernels - closed->before.kernels});
        }
        if (id < profile->facts.role_end[ROLE_WORK]) {
            if (!bits_has(tally.kept, node))
                continue;
            struct work work = tally_leaf(&tally, id);
            work_add(&sum, work);
            if (replay_link(profile, id) != NONE)
                work_add(&replayed[replay_link(profile, id)], work);
        } else if (id < profile->facts.role_end[ROLE_RANGES] && subset_has(subset, id)) {
            struct event range = {profile, id};
            struct span inside = span_common(event_span(range), subset->window);
            uint32_t number = group_of(sums, range);
            struct group *group = grouping_add_time(grouping, number, subset, id);
            series_add(&sums->starts, number, inside.start_ns);
            series_add(&sums->ends, number, inside.end_ns);
            if (range_tree->reaches.count)
                add_work(group, tally_between(&tally, forest_end(&range_tree->forest, node),
                                              range_tree_reach(profile, node)));
            vec_push(&open, (struct open_range){depth, number, sum});
        }
    }
    add_replays(sums, subset, replayed);
    free(replayed);
    vec_free(&open);
    free(sums->groups);
}

void range_totals(struct grouping *grouping, const struct selection *selection)
{
    struct range_sums sums = {.grouping = grouping};
    vec_each (subset, &selection->subsets)
        add_subset(&sums, subset);
    /* Starts and ends that are sorted apart, and paired anew, cover the same time. */
    for (uint32_t group = 0; group < grouping->groups.count; group++) {
        struct statistics starts = series_statistics(&sums.starts, group);
        struct statistics ends = series_statistics(&sums.ends, group);
        struct running_union covered = {0};
        for (int64_t i = 0; i < starts.count; i++)
            running_union_add(&covered, (struct span){starts.sorted[i], ends.sorted[i]});
        grouping->groups.at[group].sums[RANGE_COVERED_NS] = covered.total_ns;
    }
    series_free(&sums.starts);
    series_free(&sums.ends);
    buffer_free(&sums.key);
}
