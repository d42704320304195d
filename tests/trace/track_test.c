/* Each query of the interval index against a walk over all slices. */
#include "trace/track.h"

#include "support/inspect.h"

enum { QUERIES = 60 };

typedef void query_check(const struct track *track, struct random *random);

/* Lengths and gaps are often 0 and often equal, and some need more than 31 bits. */
static int64_t random_length(struct random *random)
{
    int64_t kind = random_between(random, 0, 99);
    if (kind < 2)
        return (int64_t)LENGTH_IS_LONG - 1 + random_between(random, 0, 2) + kind * 3 * SECOND_NS;
    return random_between(random, 0, kind < 60 ? 3 : 1000);
}

static void add_track(struct slices *slices, struct random *random, uint32_t count)
{
    vec_push(&slices->tracks, (struct index_range){(uint32_t)slices->item.count, count});
    int64_t now_ns = random_between(random, -5000, 5000);
    for (uint32_t i = 0; i < count; i++) {
        int64_t length_ns = random_length(random);
        vec_push(&slices->start_ns, now_ns);
        vec_push(&slices->length, length_pack(&slices->long_ns, length_ns));
        vec_push(&slices->item, i);
        now_ns += length_ns + random_length(random);
    }
}

static void check_tracks_of(struct random *random, int64_t kept_percent, query_check *check)
{
    static const uint32_t sizes[] = {0, 1, 2, 63, 64, 65, 128, 200, 700, 2500};
    struct slices slices = {0};
    for (int i = 0; i < 5; i++)
        add_track(&slices, random, sizes[random_between(random, 0, LENGTH(sizes) - 1)]);
    if (kept_percent < 100)
        slices.index.kept = bits_new(slices.item.count);
    for (size_t i = 0; kept_percent < 100 && i < slices.item.count; i++)
        if (random_between(random, 0, 99) < kept_percent)
            bits_set(slices.index.kept.at, i);
    slice_index_build(&slices.index, &slices);
    for (uint32_t number = 0; number < slices.tracks.count; number++) {
        int64_t offset_ns = number % 2 ? random_between(random, -SECOND_NS, SECOND_NS) : 0;
        struct track track = track_of(&slices, &slices.index, number, offset_ns);
        for (int query = 0; query < QUERIES; query++)
            check(&track, random);
    }
    slices_free(&slices);
}

static void check_random_tracks(query_check *check)
{
    static const int64_t kept_percents[] = {100, 90, 30, 1, 0};
    for (unsigned seed = 0; seed < 25; seed++) {
        struct random random = random_seeded(seed);
        check_tracks_of(&random, kept_percents[seed % LENGTH(kept_percents)], check);
    }
}

static struct span naive_span(const struct track *track, uint32_t slice)
{
    int64_t start_ns = track->slices->start_ns.at[slice] + track->offset_ns;
    return (struct span){start_ns, start_ns + slice_length(track->slices, slice)};
}

static bool is_kept(const struct track *track, uint32_t slice)
{
    return bits_has(track->index->kept.at, slice);
}

/* On or beside an edge, where mistakes are. */
static int64_t random_time(const struct track *track, struct random *random)
{
    if (track->first == track->end)
        return random_between(random, -10, 10);
    struct span span =
        naive_span(track, (uint32_t)random_between(random, track->first, track->end - 1));
    int64_t edge_ns = random_between(random, 0, 1) ? span.start_ns : span.end_ns;
    return edge_ns + random_between(random, -2, 2);
}

static struct span random_window(const struct track *track, struct random *random)
{
    int64_t kind = random_between(random, 0, 19);
    int64_t a = random_time(track, random);
    int64_t b = kind < 6 ? a + random_between(random, 0, 500) : random_time(track, random);
    return kind == 19 ? SPAN_ALL : (struct span){MIN(a, b), MAX(a, b) + (a == b)};
}

static void check_seek(const struct track *track, struct random *random)
{
    int64_t time_ns = random_time(track, random);
    uint32_t slice = track->first;
    while (slice < track->end && naive_span(track, slice).start_ns < time_ns)
        slice++;
    require_equal(track_seek(track, time_ns), slice);
}

TEST(seek_finds_the_first_slice_that_starts_at_a_time_or_later)
{
    check_random_tracks(check_seek);
}

static bool naive_inside(struct span slice, struct span span, enum inside rule)
{
    if (rule == INSIDE_OR_ENDS)
        return span_contains(span, slice);
    return slice.start_ns >= span.start_ns && slice.start_ns < span.end_ns &&
           (rule == INSIDE_STARTS || slice.end_ns <= span.end_ns);
}

static void check_inside(const struct track *track, struct random *random)
{
    enum inside rule = (enum inside)random_between(random, INSIDE_STARTS, INSIDE_OR_ENDS);
    vec_spans spans = {0};
    for (int i = 0; i < 30; i++) {
        struct span span = random_window(track, random);
        if (!spans.count ||
            (span.start_ns >= vec_last(&spans)->start_ns && span.end_ns > vec_last(&spans)->end_ns))
            vec_push(&spans, span);
    }
    vec_bits bits = bits_new(track->slices->item.count);
    track_set_inside(bits.at, track, &spans, rule);
    uint32_t count = 0;
    for (uint32_t slice = track->first; slice < track->end; slice++) {
        bool is_inside = false;
        vec_each (span, &spans)
            is_inside |= naive_inside(naive_span(track, slice), *span, rule);
        require_equal(bits_has(bits.at, slice), is_inside);
        count += is_inside;
    }
    require_equal(bits_count(bits.at, 0, (uint32_t)track->slices->item.count), count);
    vec_free(&spans);
    vec_free(&bits);
}

TEST(the_slices_inside_many_spans_are_those_inside_any_one)
{
    check_random_tracks(check_inside);
}

static void check_within(const struct track *track, struct random *random)
{
    struct span window = random_window(track, random);
    struct track part = track_within(track, window);
    bool any = false;
    for (uint32_t slice = track->first; slice < track->end; slice++) {
        bool touches = span_touches(naive_span(track, slice), window);
        require_equal(part.first <= slice && slice < part.end, touches);
        any = any || touches;
    }
    require_equal(track_touches(track, window), any);
}

TEST(part_within_a_window_is_the_slices_that_touch_it)
{
    check_random_tracks(check_within);
}

static void check_steps(const struct track *track, struct random *random)
{
    uint32_t from = (uint32_t)random_between(random, 0, track->end + 70);
    uint32_t next = NONE;
    uint32_t previous = NONE;
    for (uint32_t slice = track->first; slice < track->end; slice++) {
        if (is_kept(track, slice) && slice < from)
            previous = slice;
        else if (is_kept(track, slice) && next == NONE)
            next = slice;
    }
    require_equal(track_next(track, from), next);
    require_equal(track_previous(track, from), previous);
}

TEST(next_and_previous_step_over_what_is_not_kept_and_stay_on_their_track)
{
    check_random_tracks(check_steps);
}

static void check_extent(const struct track *track, struct random *random)
{
    struct track part = track_within(track, random_window(track, random));
    struct span extent = SPAN_NONE;
    for (uint32_t slice = part.first; slice < part.end; slice++)
        if (is_kept(track, slice))
            extent = span_union(extent, naive_span(track, slice));
    assert_span(track_extent(&part), extent.start_ns, extent.end_ns);
}

TEST(extent_runs_from_the_first_kept_slice_to_the_last)
{
    check_random_tracks(check_extent);
}

static void check_coverage(const struct track *track, struct random *random)
{
    struct span window = random_window(track, random);
    struct coverage naive = {.longest = NONE};
    for (uint32_t slice = track->first; slice < track->end; slice++) {
        if (!is_kept(track, slice) || !span_touches(naive_span(track, slice), window))
            continue;
        int64_t covered_ns = span_overlap(naive_span(track, slice), window);
        naive.covered_ns += covered_ns;
        if (naive.longest == NONE || covered_ns > naive.longest_ns) {
            naive.longest = slice;
            naive.longest_ns = covered_ns;
        }
    }
    const struct track ways[] = {*track, track_within(track, window)};
    for (size_t i = 0; i < LENGTH(ways); i++) {
        struct coverage fast = track_coverage(&ways[i], window);
        require_equal(fast.covered_ns, naive.covered_ns);
        require_equal(fast.longest, naive.longest);
        require_equal(fast.longest_ns, naive.longest_ns);
    }
}

TEST(occupancy_gives_the_covered_time_and_the_first_of_the_longest_slices)
{
    check_random_tracks(check_coverage);
}

static void check_gap(const struct track *track, struct random *random)
{
    int64_t time_ns = random_time(track, random);
    struct span gap = SPAN_ALL;
    for (uint32_t slice = track->first; slice < track->end; slice++) {
        struct span span = naive_span(track, slice);
        if (!is_kept(track, slice))
            continue;
        if (span.end_ns <= time_ns) {
            gap.start_ns = MAX(gap.start_ns, span.end_ns);
        } else if (span.start_ns > time_ns) {
            gap.end_ns = MIN(gap.end_ns, span.start_ns);
        } else {
            gap = SPAN_NONE;
            break;
        }
    }
    assert_span(track_gap_at(track, time_ns), gap.start_ns, gap.end_ns);
}

TEST(gap_reaches_the_kept_slices_on_either_side)
{
    check_random_tracks(check_gap);
}

static void check_owner(const struct track *track, struct random *random)
{
    if (track->first == track->end)
        return;
    uint32_t slice = (uint32_t)random_between(random, track->first, track->end - 1);
    struct index_range run = track->slices->tracks.at[slices_track_of(track->slices, slice)];
    require_equal(run.first, track->first);
    require_equal(run.first + run.count, track->end);
}

TEST(slice_knows_its_track_also_beside_empty_ones)
{
    check_random_tracks(check_owner);
}

TEST(lengths_survive_packing_on_both_sides_of_31_bits)
{
    static const int64_t lengths[] = {
        0, 1, INT32_MAX, INT64_C(1) << 31, INT64_C(1) << 32, TIME_LIMIT_NS};
    vec_i64 long_ns = {0};
    for (size_t i = 0; i < LENGTH(lengths); i++)
        require_equal(length_unpack(&long_ns, length_pack(&long_ns, lengths[i])), lengths[i]);
    require_equal(long_ns.count, 3);
    vec_free(&long_ns);
}
