#include "trace/track.h"

#include "base/sort.h"

uint32_t slices_track_of(const struct slices *slices, uint32_t slice)
{
    /* Without a branch that could be guessed wrong. */
    const struct index_range *low = slices->tracks.at;
    for (size_t count = slices->tracks.count; count > 1; count -= count / 2)
        low += (low[count / 2].first <= slice) * (count / 2);
    return (uint32_t)(low - slices->tracks.at);
}

static uint32_t longer(const struct slices *slices, uint32_t a, uint32_t b)
{
    if (a == NONE || b == NONE)
        return MIN(a, b);
    int64_t difference = slice_length(slices, a) - slice_length(slices, b);
    return difference > 0 ? a : difference < 0 ? b : MIN(a, b);
}

/* Sums are unsigned: over many tracks they may wrap around, and a difference is right even so. */
struct summary {
    uint64_t covered_ns;
    uint32_t longest;
};

/* The packed length above the complemented number: the greatest is the first of the longest. */
static uint64_t ranking(uint32_t length, uint32_t slice)
{
    return (uint64_t)length << 32 | (uint32_t)~slice;
}

static struct summary scan_exactly(const struct slices *slices, const uint64_t *kept, uint32_t from,
                                   uint32_t to)
{
    struct summary summary = {.longest = NONE};
    for (uint32_t slice = from; (slice = bits_first(kept, slice, to)) != NONE; slice++) {
        summary.covered_ns += (uint64_t)slice_length(slices, slice);
        summary.longest = longer(slices, summary.longest, slice);
    }
    return summary;
}

/* Takes packed lengths at face value, and starts again in the rare case that one is long. */
static struct summary scan(const struct slices *slices, const uint64_t *kept, uint32_t from,
                           uint32_t to)
{
    const uint32_t *lengths = slices->length.at;
    uint64_t covered_ns = 0;
    uint64_t best = 0;
    for (uint32_t slice = from; !kept && slice < to; slice++) {
        covered_ns += lengths[slice];
        best = MAX(best, ranking(lengths[slice], slice));
    }
    for (uint32_t word = from / 64; kept && from < to && word <= (to - 1) / 64; word++) {
        for (uint64_t bits = kept[word] & bits_mask(word, from, to); bits; bits &= bits - 1) {
            uint32_t slice = word * 64 + (uint32_t)__builtin_ctzll(bits);
            covered_ns += lengths[slice];
            best = MAX(best, ranking(lengths[slice], slice));
        }
    }
    return best >> 32 & LENGTH_IS_LONG ? scan_exactly(slices, kept, from, to)
                                       : (struct summary){covered_ns, ~(uint32_t)best};
}

void slice_index_build(struct slice_index *index, const struct slices *slices)
{
    uint32_t count = (uint32_t)slices->length.count;
    size_t blocks = count / SLICES_PER_BLOCK;
    vec_zeroed(&index->covered_ns, blocks + 1);
    vec_zeroed(&index->longest, 2 * blocks);
    for (uint32_t block = 0; block < blocks; block++) {
        uint32_t first = block * SLICES_PER_BLOCK;
        struct summary summary = scan(slices, index->kept.at, first, first + SLICES_PER_BLOCK);
        index->covered_ns.at[block + 1] = index->covered_ns.at[block] + summary.covered_ns;
        index->longest.at[blocks + block] = summary.longest;
    }
    if (index == &slices->index)
        vec_resize(&index->start_ns, blocks);
    for (size_t block = 0; block < index->start_ns.count; block++)
        index->start_ns.at[block] = slices->start_ns.at[block * SLICES_PER_BLOCK];
    uint32_t *tree = index->longest.at;
    for (size_t node = blocks; node-- > 1;)
        tree[node] = longer(slices, tree[2 * node], tree[2 * node + 1]);
}

void slice_index_free(struct slice_index *index)
{
    vec_free(&index->start_ns);
    vec_free(&index->kept);
    vec_free(&index->covered_ns);
    vec_free(&index->longest);
}

void slices_free(struct slices *slices)
{
    vec_free(&slices->start_ns);
    vec_free(&slices->length);
    vec_free(&slices->item);
    vec_free(&slices->long_ns);
    vec_free(&slices->tracks);
    slice_index_free(&slices->index);
}

static struct summary summarise(const struct track *track, uint32_t from, uint32_t to)
{
    const struct slices *slices = track->slices;
    const struct slice_index *index = track->index;
    uint32_t low = (from + SLICES_PER_BLOCK - 1) / SLICES_PER_BLOCK;
    uint32_t high = to / SLICES_PER_BLOCK;
    if (low >= high)
        return scan(slices, index->kept.at, from, to);

    struct summary head = scan(slices, index->kept.at, from, low * SLICES_PER_BLOCK);
    struct summary tail = scan(slices, index->kept.at, high * SLICES_PER_BLOCK, to);
    struct summary whole = {
        head.covered_ns + tail.covered_ns + index->covered_ns.at[high] - index->covered_ns.at[low],
        longer(slices, head.longest, tail.longest),
    };
    size_t blocks = index->longest.count / 2;
    for (size_t left = blocks + low, right = blocks + high; left < right; left /= 2, right /= 2) {
        if (left % 2)
            whole.longest = longer(slices, whole.longest, index->longest.at[left++]);
        if (right % 2)
            whole.longest = longer(slices, whole.longest, index->longest.at[--right]);
    }
    return whole;
}

/* No branch has to be guessed. */
uint32_t times_seek(const int64_t *times_ns, uint32_t first, uint32_t end, int64_t wanted_ns)
{
    if (first >= end)
        return first;
    for (uint32_t count = end - first; count > 1; count -= count / 2)
        first += (times_ns[first + count / 2] < wanted_ns) * (count / 2);
    return first + (times_ns[first] < wanted_ns);
}

uint32_t track_seek(const struct track *track, int64_t time_ns)
{
    enum { TIMES_PER_LINE = 8 };
    const struct slices *slices = track->slices;
    int64_t wanted_ns = time_ns - track->offset_ns;
    uint32_t first = track->first;
    uint32_t end = track->end;
    uint32_t low = (first + SLICES_PER_BLOCK - 1) / SLICES_PER_BLOCK;
    uint32_t high = (uint32_t)MIN(end / SLICES_PER_BLOCK, slices->index.start_ns.count);
    if (low < high) {
        uint32_t block = times_seek(slices->index.start_ns.at, low, high, wanted_ns);
        first = block > low ? (block - 1) * SLICES_PER_BLOCK : first;
        end = block < high ? block * SLICES_PER_BLOCK : end;
        /* They are rarely in the processor's cache, and each probe would wait for its own. */
        for (uint32_t slice = first; slice < MIN(end, first + SLICES_PER_BLOCK);
             slice += TIMES_PER_LINE) {
            __builtin_prefetch(&slices->start_ns.at[slice]);
            __builtin_prefetch(&slices->length.at[slice]);
        }
    }
    return times_seek(slices->start_ns.at, first, end, wanted_ns);
}

struct track track_within(const struct track *track, struct span window)
{
    struct track part = *track;
    part.end = track_seek(track, window.end_ns);
    /* A sweep's track starts where the last window ended, so look there first. */
    bool is_near =
        part.end - part.first > 2 && track_span(track, part.first + 1).start_ns >= window.start_ns;
    struct track head = part;
    head.end = is_near ? part.first + 1 : part.end;
    part.first = track_seek(&head, window.start_ns);
    if (part.first > track->first && track_span(track, part.first - 1).end_ns > window.start_ns)
        part.first--;
    return part;
}

uint32_t track_next(const struct track *track, uint32_t slice)
{
    return bits_first(track->index->kept.at, MAX(slice, track->first), track->end);
}

uint32_t track_previous(const struct track *track, uint32_t slice)
{
    return bits_last(track->index->kept.at, track->first, MIN(slice, track->end));
}

struct span track_extent(const struct track *track)
{
    uint32_t first = track_next(track, track->first);
    return first == NONE
               ? SPAN_NONE
               : (struct span){track_span(track, first).start_ns,
                               track_span(track, track_previous(track, track->end)).end_ns};
}

size_t spans_begun(const vec_spans *spans, int64_t time_ns)
{
    size_t begun = 0;
    bisect(begun, spans->count, spans->at[begun].start_ns <= time_ns);
    return begun;
}

void track_set_inside(uint64_t *bits, const struct track *track, const vec_spans *spans,
                      enum inside rule)
{
    /* Of the spans that begin by a slice's start, the last reaches furthest, so it decides. */
    for (struct track left = *track; left.first < left.end;) {
        size_t begun = spans_begun(spans, track_span(&left, left.first).start_ns);
        struct track own = left;
        if (begun < spans->count)
            own.end = track_seek(&left, spans->at[begun].start_ns);
        left.first = own.end;
        if (!begun)
            continue;
        int64_t end_ns = spans->at[begun - 1].end_ns;
        own.end = track_seek(&own, end_ns + (rule == INSIDE_OR_ENDS));
        if (rule != INSIDE_STARTS && own.end > own.first &&
            track_span(&own, own.end - 1).end_ns > end_ns)
            own.end--;
        bits_set_run(bits, own.first, own.end);
    }
}

static void add_slice(struct coverage *coverage, uint32_t slice, int64_t covered_ns)
{
    if (slice != NONE && (coverage->longest == NONE || covered_ns > coverage->longest_ns)) {
        coverage->longest = slice;
        coverage->longest_ns = covered_ns;
    }
}

static void add_edge(struct coverage *coverage, const struct track *track, uint32_t slice,
                     struct span window)
{
    if (bits_has(track->index->kept.at, slice)) {
        int64_t covered_ns = span_overlap(track_span(track, slice), window);
        coverage->covered_ns += covered_ns;
        add_slice(coverage, slice, covered_ns);
    }
}

struct coverage track_coverage(const struct track *track, struct span window)
{
    /* Only the first and the last slice can stick out of the window. */
    struct track part = track_within(track, window);
    struct coverage coverage = {.rest = part.end - (part.end > track->first), .longest = NONE};
    uint32_t count = part.end - part.first;
    if (count > 0)
        add_edge(&coverage, track, part.first, window);
    if (count > 2) {
        struct summary inner = summarise(track, part.first + 1, part.end - 1);
        coverage.covered_ns += (int64_t)inner.covered_ns;
        if (inner.longest != NONE)
            add_slice(&coverage, inner.longest, slice_length(track->slices, inner.longest));
    }
    if (count > 1)
        add_edge(&coverage, track, part.end - 1, window);
    return coverage;
}

struct span track_gap_at(const struct track *track, int64_t time_ns)
{
    uint32_t later = track_seek(track, time_ns + 1);
    uint32_t before = track_previous(track, later);
    uint32_t after = track_next(track, later);
    struct span gap = SPAN_ALL;
    if (before != NONE)
        gap.start_ns = track_span(track, before).end_ns;
    if (after != NONE)
        gap.end_ns = track_span(track, after).start_ns;
    return gap.start_ns <= time_ns ? gap : SPAN_NONE;
}
