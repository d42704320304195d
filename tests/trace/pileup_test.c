/* The index of a thread with very many events open at once, against a walk over all of them. */
#include "trace/pileup.h"

#include "support/inspect.h"

enum { SEEDS = 3, EVENTS = 1500, LENGTH_NS = 4000, QUERIES = 150 };

typedef void pileup_check(const struct profile *profile, struct index_range tracks,
                          struct span span);

/* Two threads, each with piles of ranges and of calls. Many starts are equal. */
static void in_random_pileups(pileup_check *check)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        struct random random = random_seeded(seed);
        struct fixture fixture;
        struct trace trace;
        fixture_open(&fixture, "piles.sqlite");
        for (int i = 0; i < 4 * EVENTS; i++) {
            int64_t start = random_between(&random, 1, LENGTH_NS / 2);
            int64_t length = random_between(&random, 0, 2)
                                 ? random_between(&random, LENGTH_NS / 4, LENGTH_NS / 2)
                                 : random_between(&random, 0, 5);
            fixture_add(
                &fixture, i % 2 ? EVENT_RANGE : EVENT_CALL,
                (struct fixture_row){
                    .name = "busy", .start = start, .end = start + length, .tid = 1 + i % 4 / 2});
        }
        const struct profile *profile = inspect_load(&fixture, &trace);
        trace_refine(&trace, (const int64_t[]){100 * (int64_t)seed});
        for (int i = 0; i < 4 * QUERIES; i++) {
            struct index_range tracks =
                profile->threads.at[i % 4 / 2].tracks[i % 2 ? ROLE_RANGES : ROLE_CALLS];
            int64_t start = random_between(&random, -20, LENGTH_NS + 300);
            require(tracks_pile_up(tracks));
            check(profile, tracks,
                  (struct span){start,
                                start + random_between(&random, 1, i % 3 ? 3 : LENGTH_NS / 4)});
        }
        trace_free(&trace);
    }
}

static void check_around(const struct profile *profile, struct index_range tracks, struct span span)
{
    struct index_range events = profile_events_of(profile, tracks);
    struct event last = NO_EVENT;
    for (struct event event = {profile, events.first}; event.id < events.first + events.count;
         event.id++)
        if (span_contains(event_span(event), span) &&
            (!last.profile || event_order(event, last) > 0))
            last = event;
    require_equal(pileup_around(profile, tracks, span), last.id);
}

TEST(a_pileup_knows_the_last_event_to_start_around_a_span)
{
    in_random_pileups(check_around);
}

static int by_start(const void *a, const void *b)
{
    return event_order(*(const struct event *)a, *(const struct event *)b);
}

static void check_touching(const struct profile *profile, struct index_range tracks,
                           struct span window)
{
    struct index_range events = profile_events_of(profile, tracks);
    VEC(struct event) touching = {0};
    vec_u32 found = {0};
    size_t earlier = 0;
    int64_t next_ns = INT64_MAX;
    for (uint32_t id = events.first; id < events.first + events.count; id++) {
        struct span span = event_span((struct event){profile, id});
        if (span.start_ns >= window.end_ns)
            next_ns = MIN(next_ns, span.start_ns);
        if (span_touches(span, window)) {
            vec_push(&touching, (struct event){profile, id});
            earlier += span.start_ns < window.start_ns;
        }
    }
    vec_sort(&touching, by_start);
    size_t left_out = earlier - MIN(earlier, (size_t)INNERMOST_TAKEN);
    require_equal(pileup_touching(profile, tracks, window, &found), next_ns);
    require_equal(found.count, touching.count - left_out);
    for (size_t i = 0; i < found.count && left_out + i < touching.count; i++)
        require_equal(found.at[i], touching.at[left_out + i].id);
    vec_free(&touching);
    vec_free(&found);
}

TEST(a_pileup_lists_what_starts_in_a_window_and_the_innermost_that_reach_into_it)
{
    in_random_pileups(check_touching);
}
