/* The sampler against a twin that looks at every slice for every column, and counters in lanes. */
#include "view/sampler.h"

#include "support/fixture.h"
#include "support/inspect.h"
#include "view/view.h"
#include "view/view_state.h"

enum { COLUMNS = 60, LENGTH_NS = 200000 };

static int64_t random_length(struct random *random)
{
    static const int64_t longest[] = {0, 5, 100, 100, 3000, 40000};
    return random_between(random, 0, longest[random_between(random, 0, LENGTH(longest) - 1)]);
}

static void load_random(struct trace *trace, struct random *random)
{
    static const char *const names[] = {"kept", "other", "kept 7"};
    struct fixture fixture;
    fixture_open(&fixture, "run.sqlite");
    for (int i = 0; i < 150; i++) {
        int64_t start = random_between(random, 10, LENGTH_NS);
        add_launch(&fixture, start - 5, .name = names[i % 3], .start = start,
                   .end = start + random_length(random), .stream = 1 + i % 5);
        add_range(&fixture, .name = names[i % 3], .start = start - 6,
                  .end = start + random_length(random));
        if (i % 8 == 0)
            add_mark(&fixture, .name = names[i % 3], .start = start);
    }
    fixture_load(&fixture, trace);
}

static struct segment naive_column(const struct band *band, const struct viewport *viewport, int x,
                                   bool kept)
{
    struct span column = viewport_column(viewport, x);
    struct segment found = {.event = NO_EVENT, .is_hidden = !kept};
    int64_t covered_ns = 0;
    int64_t own_ns = -1;
    for (uint32_t level = 0; level < band->tracks.count; level++) {
        struct track track = band_track(band, level, kept);
        for (uint32_t slice = track.first; slice < track.end; slice++) {
            struct span span = track_span(&track, slice);
            int64_t ns = span_overlap(span, column);
            bool starts_inside = span.start_ns >= column.start_ns && span.start_ns < column.end_ns;
            if (!bits_has(track.index->kept.at, slice) || !(ns || starts_inside))
                continue;
            covered_ns = MIN(covered_ns + ns, span_length(column));
            if (ns > own_ns) {
                own_ns = ns;
                found.event = band_event(band, &track, slice);
                found.span = span;
            }
        }
    }
    found.share = (double)covered_ns / (double)span_length(column);
    found.is_shared = own_ns < covered_ns;
    found.is_crowd = own_ns < covered_ns && span_length(found.span) < viewport_column_ns(viewport);
    if (found.event.profile && event_kind(found.event) == EVENT_MARK)
        found.shape = SHAPE_MARK;
    if (span_length(found.span) >= 3 * viewport_column_ns(viewport) &&
        (2 * own_ns >= span_length(column) || found.share > 0.9))
        found.shape = SHAPE_BAR;
    return found;
}

/* Counts the segments of each shape, and in the last place the hidden ones. */
static void check_band(const struct band *band, const struct viewport *viewport, int seen[4])
{
    vec_segments segments = band_sample(band, viewport, true);
    size_t next = 0;
    for (int x = 0; x < viewport->columns; x++) {
        struct segment expected = naive_column(band, viewport, x, true);
        if (!expected.event.profile)
            expected = naive_column(band, viewport, x, false);
        if (next == segments.count || segments.at[next].column > x) {
            ck_assert_ptr_null(expected.event.profile);
            continue;
        }
        const struct segment *own = &segments.at[next];
        ck_assert(event_equals(own->event, expected.event) && own->shape == expected.shape &&
                  own->is_hidden == expected.is_hidden && own->is_crowd == expected.is_crowd);
        ck_assert(own->is_shared || !expected.is_shared);
        if (x == own->column || own->shape != SHAPE_BAR)
            ck_assert(own->share == expected.share && own->span.end_ns == expected.span.end_ns);
        if (x == own->column && next && own->shape == SHAPE_BAR && own[-1].shape == SHAPE_BAR)
            ck_assert(own[-1].column + own[-1].width < x || own[-1].is_hidden != own->is_hidden ||
                      !event_equals(own[-1].event, own->event));
        seen[own->is_hidden ? 3 : own->shape]++;
        next += x + 1 == own->column + own->width;
    }
    ck_assert_uint_eq(next, segments.count);
    vec_free(&segments);
}

TEST(segments_are_what_a_look_at_every_slice_gives)
{
    int seen[4] = {0};
    for (unsigned seed = 0; seed < 6; seed++) {
        struct random random = random_seeded(seed);
        struct trace trace;
        struct selection selection;
        struct lanes lanes;
        struct error error;
        char filter[] = "kept";
        load_random(&trace, &random);
        ck_assert(selection_init(&selection, &trace,
                                 &(struct scope){.filter = seed % 2 ? filter : NULL}, 1, &error));
        lanes_init(&lanes, &selection, NULL);
        for (int i = 0; i < 120; i++) {
            int64_t start_ns = random_between(&random, -1000, LENGTH_NS);
            int64_t length_ns = random_between(&random, COLUMNS, LENGTH_NS >> (i % 10));
            struct viewport viewport = {{start_ns, start_ns + length_ns}, SPAN_ALL, COLUMNS};
            struct spot spot = {(uint32_t)random_between(&random, 0, (int64_t)lanes.all.count - 1),
                                i % 3 ? NONE : 0};
            struct band band = lanes_band(&lanes, spot, viewport.window);
            check_band(&band, &viewport, seen);
        }
        lanes_free(&lanes);
        selection_free(&selection);
        trace_free(&trace);
        remove("run.sqlite");
    }
    ck_assert(seen[SHAPE_HEIGHT] && seen[SHAPE_BAR] && seen[SHAPE_MARK] && seen[3]);
}

static const struct counter memory = {"memory",       "memory",     COUNTER_BYTES,
                                      COUNTER_OF_GPU, SUMMING_PEAK, .maximum = 8000000000};
static const struct counter cpu = {"cpu",        "CPU",       COUNTER_PERCENT, COUNTER_OF_PROCESS,
                                   SUMMING_MEAN, .maximum = 0};

static void add_points(struct profile *profile, const struct counter *counter,
                       const struct counter_point *points, size_t count)
{
    vec_counter_points copy = {0};
    vec_append(&copy, points, count);
    counter_add_series(profile, counter, 0, &copy);
}

TEST(a_counters_lane_has_its_owner_unit_maximum_and_way_of_summing_up)
{
    struct fixture fixture;
    struct trace trace;
    fixture_open(&fixture, "run.sqlite");
    add_launch(&fixture, 1, .start = 5, .end = 800);
    fixture_load(&fixture, &trace);
    const struct counter_point bytes[] = {
        {401, 1000000000}, {0, 2000000000}, {250, 6000000000}, {260, 2000000000}};
    const struct counter_point percents[] = {{0, 100}, {400, 400}, {750, 100}, {800, 100}};
    add_points(trace.profiles.at[0], &memory, bytes, LENGTH(bytes));
    add_points(trace.profiles.at[0], &cpu, percents, LENGTH(percents));

    struct selection selection;
    struct error error;
    struct view view;
    struct screen screen = {0};
    struct buffer text = {0};
    ck_assert(selection_init(&selection, &trace, &(struct scope){0}, 1, &error));
    view_init(&view, &selection, NULL);
    view.gutter = 22;
    view.height = 6;
    view.viewport = (struct viewport){{0, 800}, SPAN_ALL, 8};
    lanes_plan(&view.lanes, 20);
    screen_reset(&screen, 30, 6);
    struct canvas canvas = canvas_of(&screen, &(struct theme){0});
    view_draw_lanes(&view, &canvas, false);
    screen_add_text(&text, &screen, false);
    const char *thread = strstr(text.at, "thread");
    assert_contains(text.at, "6.00 GB ▂▂▆▂▂▁▁▁\n");
    assert_lacks(thread, "memory");
    assert_contains(thread, "200% ████▂▂▂▂\n");

    /* A session knows the lane by the counter's key. */
    json_t *state = json_object();
    uint32_t lane = lanes_find(&view.lanes, LANE_PROCESS_COUNTER, 0, 0);
    view.cursor.spot = (struct spot){lane, NONE};
    view_store(&view, state);
    view.cursor.spot.lane = 0;
    view_restore(&view, state);
    ck_assert_uint_eq(view.cursor.spot.lane, lane);
    json_decref(state);
    buffer_free(&text);
    screen_free(&screen);
    view_free(&view);
    selection_free(&selection);
    trace_free(&trace);
}

TEST(a_peak_is_the_highest_level_that_held_in_a_window)
{
    for (unsigned seed = 0; seed < 40; seed++) {
        struct random random = random_seeded(seed);
        struct profile *profile = profile_new(NULL, "");
        struct counter_point points[40];
        for (unsigned i = 0; i <= seed; i++)
            points[i] = (struct counter_point){(int64_t)i * 10, random_between(&random, 0, 1000)};
        add_points(profile, &memory, points, seed + 1);
        for (int query = 0; query < 50; query++) {
            struct span window = {random_between(&random, -20, 400), 0};
            window.end_ns = window.start_ns + random_between(&random, 1, 200);
            int64_t peak = 0;
            for (unsigned i = 0; i <= seed; i++)
                if (points[i].time_ns <= window.end_ns &&
                    (i == seed || points[i + 1].time_ns > window.start_ns))
                    peak = MAX(peak, points[i].value);
            ck_assert_int_eq((int64_t)counter_read(profile, profile->series.at, window).value,
                             peak);
        }
        profile_free(profile);
    }
}
