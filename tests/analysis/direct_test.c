/* Direct attribution against a search through all ranges for each launch. */
#include "analysis/direct.h"

#include "support/inspect.h"

enum { SEEDS = 12 };

/* Ranges that nest and cross past the limit on depth, and launch calls that overlap. */
static void add_pile(struct fixture *fixture, unsigned seed)
{
    struct random random = random_seeded(seed);
    for (int i = 0; i < 1200; i++) {
        int64_t start = 1 + 2 * i;
        add_range(fixture, .name = "piled", .start = start,
                  .end = start + random_between(&random, 0, i % 4 ? 4000 : 30));
    }
    for (int i = 1; i <= 200; i++) {
        int64_t start = random_between(&random, 1, 6500);
        add_call(fixture, .name = "cudaLaunchKernel", .start = start, .correlation = i,
                 .end = start + random_between(&random, 1, i % 5 ? 5 : 500));
        start = random_between(&random, 8000, 9000);
        add_kernel(fixture, .name = "gemm", .start = start, .end = start + 50, .correlation = i);
    }
}

static void in_random_runs(void (*check)(const struct subset *subset))
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        struct trace trace;
        struct selection selection;
        fixture_open(&fixture, "random.sqlite");
        if (seed % 4 == 3)
            add_pile(&fixture, seed);
        else
            fixture_add_random_run(&fixture, seed, seed % 2);
        inspect_load(&fixture, &trace);
        select_or_fail(&selection, &trace, (struct scope){0});
        check(selection.subsets.at);
        selection_free(&selection);
        trace_free(&trace);
    }
}

static bool holds(struct event range, struct event work)
{
    struct event launch = event_link(work);
    return launch.profile && event_thread(range) == event_thread(launch) &&
           span_contains(event_span(range), event_span(launch));
}

static int by_start(const void *a, const void *b)
{
    return event_order(*(const struct event *)a, *(const struct event *)b);
}

/* Sets the bits of the ranges that own the kernel. Returns how many are open at its launch. */
static size_t naive_owners(vec_bits *owners, struct event kernel)
{
    const struct profile *profile = kernel.profile;
    struct index_range ranges = profile_role_events(profile, ROLE_RANGES);
    int64_t time_ns = event_launch_ns(kernel);
    VEC(struct event) open = {0};
    for (struct event range = {profile, ranges.first}; range.id < ranges.first + ranges.count;
         range.id++)
        if (event_thread(range) == event_thread(kernel) &&
            span_contains(event_span(range), (struct span){time_ns, time_ns}))
            vec_push(&open, range);
    vec_sort(&open, by_start);
    size_t depth = open.count;
    for (size_t i = depth > 512 ? depth - 64 : 0; i < depth; i++)
        if (holds(open.at[i], kernel))
            bits_set(owners->at, open.at[i].id);
    vec_free(&open);
    return depth;
}

static void check_owners(const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    struct direct_owners owners = direct_owners_of(subset);
    size_t kernels = 0;
    int64_t too_deep = 0;
    for (uint32_t id = 0; id < profile->facts.role_end[ROLE_WORK]; id++)
        kernels += event_kind((struct event){profile, id}) == EVENT_KERNEL;
    require_equal(owners.kernels.count, kernels);
    for (uint32_t i = 0; i < owners.kernels.count; i++) {
        struct event kernel = {profile, owners.kernels.at[i]};
        vec_bits expected = bits_new(inspect_count(profile));
        too_deep += naive_owners(&expected, kernel) > 512;
        uint32_t count = bits_count(expected.at, 0, inspect_count(profile));
        uint32_t listed = 0;
        vec_each (own, &owners.all) {
            if (i - own->kernels.first >= own->kernels.count)
                continue;
            require(own->range == NONE ? !count : bits_has(expected.at, own->range));
            require_equal(own->thread, event_thread(kernel));
            listed++;
        }
        require_equal(listed, MAX(count, 1));
        vec_free(&expected);
    }
    require_equal(owners.too_deep, too_deep);
    direct_owners_free(&owners);
}

TEST(a_kernel_is_owned_by_the_ranges_around_its_launch_within_the_limit_on_depth)
{
    in_random_runs(check_owners);
}

/* The shortest range around one, and the last of equals, among those before it; or NONE. */
static uint32_t naive_parent(const struct profile *profile, const vec_projections *all,
                             uint32_t index)
{
    struct event own = {profile, all->at[index].range};
    uint32_t parent = NONE;
    int64_t least_ns = INT64_MAX;
    for (uint32_t i = 0; i < index; i++) {
        struct event other = {profile, all->at[i].range};
        if (event_thread(other) == event_thread(own) &&
            span_contains(event_span(other), event_span(own)) &&
            span_length(event_span(other)) <= least_ns) {
            parent = i;
            least_ns = span_length(event_span(other));
        }
    }
    return parent;
}

static void check_projections(const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    struct index_range ranges = profile_role_events(profile, ROLE_RANGES);
    vec_projections all = direct_projections_of(subset);
    for (uint32_t range = ranges.first; range < ranges.first + ranges.count; range++) {
        struct range_projection naive = {.span = SPAN_NONE};
        struct range_projection found = naive;
        for (struct event work = {profile, 0}; work.id < ranges.first; work.id++) {
            if (holds((struct event){profile, range}, work)) {
                naive.span = span_union(naive.span, event_span(work));
                naive.operations++;
            }
        }
        vec_each (each, &all)
            found = each->range == range ? *each : found;
        require_equal(found.operations, naive.operations);
        assert_span(found.span, naive.span.start_ns, naive.span.end_ns);
    }
    uint32_t *children = memory_zeroed(all.count, sizeof *children);
    for (uint32_t i = 0; i < all.count; i++) {
        uint32_t parent = naive_parent(profile, &all, i);
        require(all.at[i].operations);
        require_equal(all.at[i].level, parent == NONE ? 0 : all.at[parent].level + 1);
        if (parent != NONE)
            children[parent]++;
    }
    for (uint32_t i = 0; i < all.count; i++)
        require_equal(all.at[i].children, children[i]);
    free(children);
    vec_free(&all);
}

TEST(a_ranges_projection_has_all_its_work_and_its_level_at_any_depth)
{
    in_random_runs(check_projections);
}
