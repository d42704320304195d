/* The interval arithmetic of the reports, against counting each nanosecond. */
#include "analysis/breakdown.h"
#include "analysis/launches.h"
#include "analysis/range_totals.h"
#include "graph/idleness.h"
#include "support/inspect.h"

enum { SEEDS = 12, WINDOWS = 12, LENGTH_NS = 3000 };

/* Long waits of one thread, all abreast in the middle of the run. */
static void add_pile(struct fixture *fixture, struct random *random, enum event_kind kind)
{
    for (int i = 0; i < DEPTH_LIMIT + 50; i++)
        fixture_add(fixture, kind,
                    (struct fixture_row){.name = i % 40 ? "cudaGetDevice" : "cudaMalloc",
                                         .start = random_between(random, 1000, 1500),
                                         .end = random_between(random, 1501, 2000)});
}

static const struct profile *load_mixture(struct trace *trace, unsigned seed)
{
    static const char *const calls[] = {"cudaStreamSynchronize", "cudaMalloc", "cudaGetDevice"};
    struct random random = random_seeded(seed);
    struct fixture fixture;
    fixture_open(&fixture, "mixture.sqlite");
    for (int i = 0; i < 90; i++) {
        int64_t start = random_between(&random, 0, LENGTH_NS - 100);
        struct fixture_row row = {.name =
                                      i % 3 ? i % 2 ? "gemm" : "relu" : "ncclDevKernel_AllReduce",
                                  .start = start,
                                  .end = start + random_between(&random, 0, 60),
                                  .device = i % 7 == 0,
                                  .stream = 7 + i % 4};
        if (i % 5 == 0)
            fixture_add(&fixture, i % 2 ? EVENT_COPY : EVENT_MEMSET, row);
        else
            fixture_launch(&fixture, start - random_between(&random, 1, 40), row);
        start = random_between(&random, 0, LENGTH_NS - 100);
        row = (struct fixture_row){
            .name = calls[i % 3], .start = start, .end = start + random_between(&random, 0, 90)};
        fixture_add(&fixture,
                    (enum event_kind[]){EVENT_RANGE, EVENT_RANGE, EVENT_CALL, EVENT_OS,
                                        EVENT_OVERHEAD}[i % 5],
                    row);
    }
    if (seed % 4 == 3) {
        add_pile(&fixture, &random, EVENT_CALL);
        add_pile(&fixture, &random, EVENT_RANGE);
    }
    return inspect_load(&fixture, trace);
}

static struct scope random_scope(struct random *random, int turn)
{
    static char filter[] = "l"; /* relu and NCCL */
    int64_t start = random_between(random, 0, LENGTH_NS);
    return (struct scope){.trimmed = turn > 0,
                          .window = {start, start + random_between(random, 1, LENGTH_NS / 2)},
                          .filter = turn % 3 == 2 ? filter : NULL};
}

static struct breakdown naive_breakdown(struct gpu_scope on, struct span stretch)
{
    struct breakdown parts = {.span_ns = span_length(stretch)};
    struct index_range events =
        profile_events_of(on.subset->profile, profile_gpu_tracks(on.subset->profile, on.gpu));
    for (int64_t ns = stretch.start_ns; ns < stretch.end_ns; ns++) {
        bool all[3] = {0};
        bool kept[3] = {0};
        for (uint32_t id = events.first; id < events.first + events.count; id++) {
            struct event work = {on.subset->profile, id};
            bool runs = event_span(work).start_ns <= ns && ns < event_span(work).end_ns;
            all[event_class_of(work)->activity] |= runs;
            kept[event_class_of(work)->activity] |= runs && subset_has(on.subset, id);
        }
        parts.busy_ns += kept[0] || kept[1] || kept[2];
        parts.compute_ns += kept[0];
        parts.nccl_ns += kept[1];
        parts.copy_ns += kept[2];
        parts.exposed_nccl_ns += kept[1] && !all[0];
        parts.exposed_copy_ns += kept[2] && !all[0] && !all[1];
        parts.idle_ns += !all[0] && !all[1] && !all[2];
        parts.left_out_ns += all[0] ? !kept[0] : all[1] ? !kept[1] : all[2] && !kept[2];
    }
    return parts;
}

static void add_exposed(void *sum, struct event work, int64_t exposed_ns)
{
    require(exposed_ns >= 0 && exposed_ns <= span_length(event_span(work)));
    *(int64_t *)sum += exposed_ns;
}

static void check_breakdown(struct gpu_scope on, const struct scope *scope)
{
    struct span stretch = stretch_in_scope(on, scope);
    struct breakdown parts = breakdown_of(on, stretch);
    struct breakdown naive = naive_breakdown(on, stretch);
    int64_t exposed_ns[2] = {0};
    require(!memcmp(&parts, &naive, sizeof parts));
    require_equal(parts.compute_ns + parts.exposed_nccl_ns + parts.exposed_copy_ns +
                      parts.left_out_ns + parts.idle_ns,
                  parts.span_ns);
    breakdown_each_exposed(on, ACTIVITY_NCCL, add_exposed, &exposed_ns[0]);
    breakdown_each_exposed(on, ACTIVITY_COPY, add_exposed, &exposed_ns[1]);
    require_equal(exposed_ns[0], naive.exposed_nccl_ns);
    require_equal(exposed_ns[1], naive.exposed_copy_ns);
}

static void check_idleness(struct gpu_scope on, const struct scope *scope)
{
    struct idleness idleness;
    idleness_of(&idleness, on, &(struct gap_filter){.scope = scope});
    int64_t by_reason_ns = 0;
    int64_t by_range_ns = 0;
    for (size_t i = 0; i < REASONS; i++)
        by_reason_ns += idleness.by_reason[i].ns;
    vec_each (total, &idleness.by_range)
        by_range_ns += total->ns;
    require_equal(idleness.whole.ns, naive_breakdown(on, stretch_in_time(on, scope)).idle_ns);
    require_equal(by_reason_ns, idleness.whole.ns);
    require_equal(by_range_ns, idleness.whole.ns);
    idleness_free(&idleness);
}

static void in_many_scopes(void (*check)(struct gpu_scope on, const struct scope *scope))
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct random random = random_seeded(seed);
        struct trace trace;
        load_mixture(&trace, seed);
        for (int turn = 0; turn < WINDOWS; turn++) {
            struct scope scope = random_scope(&random, turn);
            struct selection selection;
            select_or_fail(&selection, &trace, scope);
            for (uint32_t gpu = 0; gpu < 2; gpu++)
                check((struct gpu_scope){selection.subsets.at, gpu}, &scope);
            selection_free(&selection);
        }
        trace_free(&trace);
    }
}

TEST(a_breakdown_is_that_of_each_nanosecond_and_adds_up_in_any_scope)
{
    in_many_scopes(check_breakdown);
}

/* In order, and some of them empty, adjacent or far apart. */
static vec_spans random_stretches(struct random *random)
{
    vec_spans stretches = {0};
    for (int64_t ns = random_between(random, -50, 50); ns < LENGTH_NS;) {
        int64_t end_ns = ns + random_between(random, 0, 40);
        vec_push(&stretches, (struct span){ns, end_ns});
        ns = end_ns + random_between(random, 0, 1) * random_between(random, 0, 600);
    }
    return stretches;
}

static void check_sweep(struct gpu_scope on, const struct scope *scope)
{
    struct random random = random_seeded((unsigned)scope->window.start_ns);
    struct breakdown_sweep sweep = {.on = on};
    for (int round = 0; round < 2; round++) {
        vec_spans stretches = random_stretches(&random);
        vec_each (stretch, &stretches) {
            struct breakdown parts = breakdown_next(&sweep, *stretch);
            struct breakdown naive = naive_breakdown(on, *stretch);
            require(!memcmp(&parts, &naive, sizeof parts));
        }
        vec_free(&stretches);
    }
    breakdown_sweep_free(&sweep);
}

TEST(a_sweep_breaks_down_each_stretch_as_if_it_were_the_only_one)
{
    in_many_scopes(check_sweep);
}

static void note_time(void *times_ns, struct event work, int64_t ns)
{
    ((int64_t *)times_ns)[work.id] += ns;
}

static void check_compute(struct gpu_scope on, const struct scope *scope)
{
    const struct profile *profile = on.subset->profile;
    struct random random = random_seeded((unsigned)scope->window.start_ns);
    struct index_range events = profile_events_of(profile, profile_gpu_tracks(profile, on.gpu));
    vec_spans stretches = random_stretches(&random);
    int64_t *times_ns = memory_zeroed(inspect_count(profile), sizeof *times_ns);
    stretches_each_compute(on, &stretches, note_time, times_ns);
    for (uint32_t id = events.first; id < events.first + events.count; id++) {
        struct event work = {profile, id};
        int64_t ns = 0;
        vec_each (stretch, &stretches)
            if (event_class_of(work)->activity == ACTIVITY_COMPUTE && subset_has(on.subset, id))
                ns += span_overlap(event_span(work), *stretch);
        require_equal(times_ns[id], ns);
    }
    free(times_ns);
    vec_free(&stretches);
}

TEST(a_kernels_time_in_many_stretches_is_the_sum_of_its_time_in_each)
{
    in_many_scopes(check_compute);
}

TEST(a_queue_is_the_work_of_the_stream_between_the_call_and_its_own_work)
{
    enum { KERNELS = 300 };
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct random random = random_seeded(seed);
        struct fixture fixture;
        struct trace trace;
        struct queues queues;
        fixture_open(&fixture, "queues.sqlite");
        for (int i = 0; i < KERNELS; i++) {
            int64_t start = random_between(&random, 100, 500);
            int64_t length = random_between(&random, 0, i % 5 ? 2 + 20 * seed : 0);
            add_launch(&fixture, start - random_between(&random, 1, 30), .name = "gemm",
                       .start = start, .end = start + length, .stream = 7 + i % 2);
        }
        const struct profile *profile = inspect_load(&fixture, &trace);
        queues_init(&queues, profile);
        for (struct event work = {profile, 0}; work.id < KERNELS; work.id++) {
            struct span waiting = {event_span(event_link(work)).end_ns, event_span(work).start_ns};
            int64_t ahead = 0;
            for (struct event other = {profile, 0}; other.id < KERNELS; other.id++)
                ahead += span_length(waiting) && event_stream(other) == event_stream(work) &&
                         span_touches(event_span(other), waiting);
            require_equal(launch_of(&queues, work, event_stream(work)).depth, ahead);
        }
        queues_free(&queues);
        trace_free(&trace);
    }
}

TEST(idle_time_by_cause_and_by_range_adds_up_in_any_window)
{
    in_many_scopes(check_idleness);
}

TEST(a_gap_is_explained_the_same_in_any_order_and_in_pieces)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct trace trace;
        const struct profile *profile = load_mixture(&trace, seed);
        struct gap_walk walk = gap_walk_begin(profile, 0, SPAN_ALL);
        struct explainer running = explainer_new(profile);
        for (struct gap gap; gap_walk_next(&walk, &gap);) {
            struct gap_account whole;
            gap_explain(&running, &gap, &whole);
            for (int64_t ns = gap.whole.end_ns; ns-- > gap.whole.start_ns;) {
                struct gap_account one;
                gap.span = (struct span){ns, ns + 1};
                gap_explain(&running, &gap, &one);
                whole.parts[one.largest].ns--;
            }
            for (size_t i = 0; i < REASONS; i++)
                require_equal(whole.parts[i].ns, 0);
        }
        explainer_free(&running);
        trace_free(&trace);
    }
}

static void check_range_totals(const struct selection *selection)
{
    const struct profile *profile = selection->subsets.at->profile;
    struct index_range ranges = profile_role_events(profile, ROLE_RANGES);
    struct tally all = tally_all(profile);
    struct grouping grouping = {0};
    range_totals(&grouping, selection);
    vec_each (group, &grouping.groups) {
        int64_t sums[3] = {0};
        vec_bits open = bits_new((size_t)span_length(profile->facts.extent));
        for (uint32_t id = ranges.first; id < ranges.first + ranges.count; id++) {
            struct event range = {profile, id};
            if (event_class_of(range)->group != event_class_of(group->largest)->group)
                continue;
            sums[RANGE_GPU_NS] += (int64_t)tally_of(&all, range_tree_node_for(range)).gpu_ns;
            sums[RANGE_KERNELS] += tally_of(&all, range_tree_node_for(range)).kernels;
            bits_set_run(open.at,
                         (uint32_t)(event_span(range).start_ns - profile->facts.extent.start_ns),
                         (uint32_t)(event_span(range).end_ns - profile->facts.extent.start_ns));
        }
        sums[RANGE_COVERED_NS] =
            bits_count(open.at, 0, (uint32_t)span_length(profile->facts.extent));
        require(!memcmp(sums, group->sums, sizeof sums));
        vec_free(&open);
    }
    grouping_free(&grouping);
}

TEST(range_totals_are_those_of_a_search_through_all_ranges)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct fixture fixture;
        struct trace trace;
        struct selection selection;
        fixture_open(&fixture, "random.sqlite");
        fixture_add_random_run(&fixture, seed, seed % 2);
        inspect_load(&fixture, &trace);
        select_or_fail(&selection, &trace, (struct scope){0});
        check_range_totals(&selection);
        selection_free(&selection);
        trace_free(&trace);
    }
}
