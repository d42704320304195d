/* Selections of random runs, against a look at every event. */
#include "analysis/selection.h"

#include "support/inspect.h"

typedef VEC(struct event) vec_events;

static void load_two_ranks(struct trace *trace, unsigned seed)
{
    *trace = (struct trace){0};
    for (unsigned rank = 0; rank < 2; rank++) {
        struct fixture fixture;
        struct trace own;
        fixture_open(&fixture, "run.sqlite");
        fixture_sql(&fixture, "INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (%u)",
                    1000000 + 7 * rank);
        fixture_add_random_run(&fixture, 2 * seed + rank, true);
        fixture_load(&fixture, &own);
        trace_add(trace, own.profiles.at[0]);
        own.profiles.count = 0; /* `trace` owns the profile now */
        trace_free(&own);
    }
}

static bool naive_keeps(const struct scope *scope, struct event event)
{
    return (!scope->filter || strcasestr(event_name(event), scope->filter)) &&
           span_length(event_span(event)) >= scope->min_duration_ns &&
           (!scope->trimmed || span_touches(event_span(event), scope->window)) &&
           (!scope->ranks.count || event.profile->file_index == 1);
}

static int by_time(const void *a, const void *b)
{
    return event_order(*(const struct event *)a, *(const struct event *)b);
}

static void check_steps(const struct selection *selection, const vec_events *kept)
{
    struct event before = NO_EVENT;
    vec_each (event, kept) {
        int64_t start_ns = event_span(*event).start_ns;
        if (!before.profile || event_span(before).start_ns < start_ns) {
            require(event_equals(selection_step(selection, NO_EVENT, start_ns, true), *event));
            require(event_equals(selection_step(selection, NO_EVENT, start_ns, false), before));
        }
        require(event_equals(selection_step(selection, before, start_ns, true), *event));
        require(event_equals(selection_step(selection, *event, 0, false), before));
        before = *event;
    }
    require(before.profile && !selection_step(selection, before, 0, true).profile);
}

static void check_random_selections(struct scope scope)
{
    for (unsigned seed = 0; seed < 2; seed++) {
        struct trace trace;
        struct selection selection;
        vec_events kept = {0};
        load_two_ranks(&trace, seed);
        select_or_fail(&selection, &trace, scope);
        vec_each (subset, &selection.subsets) {
            for (uint32_t id = 0; id < inspect_count(subset->profile); id++) {
                struct event event = {subset->profile, id};
                require_equal(subset_has(subset, id), naive_keeps(&scope, event));
                if (subset_has(subset, id))
                    vec_push(&kept, event);
            }
        }
        vec_sort(&kept, by_time);
        require_equal(selection.count, kept.count);
        check_steps(&selection, &kept);
        vec_free(&kept);
        selection_free(&selection);
        trace_free(&trace);
    }
}

TEST(stepping_visits_every_event_once_in_either_direction)
{
    check_random_selections((struct scope){0});
}

TEST(stepping_visits_only_what_a_filter_keeps)
{
    check_random_selections((struct scope){.filter = "r", .min_duration_ns = 2});
}

TEST(stepping_stays_in_the_window_and_the_rank)
{
    uint32_t of_second_file[] = {2, 3};
    check_random_selections(
        (struct scope){.trimmed = true, .window = {150, 300}, .ranks = {of_second_file, 2, 0}});
}
