/* Properties of windows from a few nanoseconds to decades long, on any number of columns. */
#include "view/viewport.h"

#include <stdlib.h>

#include "support/test.h"

enum { TRIALS = 400 };

/* Each order of magnitude is as likely as any other. */
static int64_t any_length(struct random *random)
{
    return random_between(random, 1, INT64_C(1) << random_between(random, 0, 59));
}

static int64_t any_time_in(struct random *random, struct span span)
{
    return random_between(random, span.start_ns, span.end_ns - 1);
}

static struct viewport any_viewport(struct random *random)
{
    int64_t start_ns = any_length(random);
    start_ns *= random_between(random, -1, 1);
    struct viewport viewport = {.bounds = {start_ns, start_ns + any_length(random)}};
    viewport.columns = (int)random_between(random, 1, 300);
    start_ns = any_time_in(random, viewport.bounds);
    viewport_show(&viewport, (struct span){start_ns, start_ns + any_length(random)});
    return viewport;
}

static bool holds(struct span span, int64_t time_ns)
{
    return span.start_ns <= time_ns && time_ns < span.end_ns;
}

static void assert_in_bounds(const struct viewport *viewport)
{
    ck_assert_int_ge(viewport->window.start_ns, viewport->bounds.start_ns);
    ck_assert_int_lt(viewport->window.start_ns, viewport->window.end_ns);
    ck_assert_int_le(viewport->window.end_ns, viewport->bounds.end_ns);
}

TEST(columns_cover_the_window_evenly_and_without_a_gap)
{
    struct random random = random_seeded(1);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        int64_t least_ns = MAX(span_length(viewport.window) / viewport.columns, 1);
        int64_t reached_ns = viewport.window.start_ns;
        for (int x = 0; x < viewport.columns; x++) {
            struct span column = viewport_column(&viewport, x);
            if (column.start_ns > reached_ns || span_length(column) < least_ns ||
                span_length(column) > least_ns + 1)
                ck_abort_msg("trial %d, column %d", trial, x);
            reached_ns = column.end_ns;
        }
        ck_assert_int_eq(reached_ns, viewport.window.end_ns);
    }
}

TEST(the_column_of_a_time_shows_that_time)
{
    struct random random = random_seeded(2);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        int64_t time_ns = any_time_in(&random, viewport.window);
        ck_assert(
            holds(viewport_column(&viewport, viewport_column_of(&viewport, time_ns)), time_ns));
        ck_assert_int_eq(viewport_column_of(&viewport, viewport.window.start_ns - 1), -1);
        ck_assert_int_eq(viewport_column_of(&viewport, viewport.window.end_ns), viewport.columns);
    }
}

TEST(panning_keeps_the_length_and_moves_unless_at_a_bound)
{
    struct random random = random_seeded(3);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        struct span before = viewport.window;
        int columns = (int)random_between(&random, 1, 400);
        viewport_pan(&viewport, columns);
        assert_in_bounds(&viewport);
        ck_assert(viewport.window.end_ns > before.end_ns ||
                  before.end_ns == viewport.bounds.end_ns);
        viewport_pan(&viewport, -columns);
        assert_in_bounds(&viewport);
        ck_assert_int_le(viewport.window.start_ns, before.start_ns);
        ck_assert_int_eq(span_length(viewport.window), span_length(before));
    }
}

TEST(zooming_in_keeps_its_time_in_the_window_and_near_its_column)
{
    struct random random = random_seeded(4);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        int64_t time_ns = any_time_in(&random, viewport.window);
        int column = viewport_column_of(&viewport, time_ns);
        viewport_zoom(&viewport, time_ns, 0.5);
        assert_in_bounds(&viewport);
        ck_assert(holds(viewport.window, time_ns));
        if (viewport_column_ns(&viewport) > 2)
            ck_assert_int_le(abs(viewport_column_of(&viewport, time_ns) - column), 1);
    }
}

TEST(zooming_out_for_long_enough_shows_everything)
{
    struct random random = random_seeded(5);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        for (int i = 0; i < 64; i++)
            viewport_zoom(&viewport, any_time_in(&random, viewport.window), 2);
        assert_in_bounds(&viewport);
        /* A double holds 53 bits of a length. */
        int64_t all_ns = span_length(viewport.bounds);
        ck_assert_int_le(all_ns - span_length(viewport.window), all_ns >> 52);
    }
}

TEST(fitting_and_centring_show_what_they_are_given)
{
    struct random random = random_seeded(6);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct viewport viewport = any_viewport(&random);
        struct span span = {any_time_in(&random, viewport.bounds), viewport.bounds.end_ns};
        span.end_ns = any_time_in(&random, span) + 1;
        viewport_centre(&viewport, span.start_ns);
        assert_in_bounds(&viewport);
        ck_assert(holds(viewport.window, span.start_ns));
        viewport_fit(&viewport, span);
        assert_in_bounds(&viewport);
        ck_assert_int_eq(span_overlap(viewport.window, span), span_length(span));
    }
}
