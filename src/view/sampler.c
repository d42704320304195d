#include "view/sampler.h"

#include "base/text.h"

enum { MOST_TRACKS_IN_A_ROW = 64 };

/* A band's tracks that have something in a window, each cut down to it. */
struct layers {
    const struct band *band;
    struct track tracks[MOST_TRACKS_IN_A_ROW];
    size_t count;
    int64_t column_ns;
    int64_t steady_ns; /* until when later columns are like the one that was sampled last */
};

static void layers_init(struct layers *layers, const struct band *band, struct span window,
                        int64_t column_ns, bool kept)
{
    layers->band = band;
    layers->count = 0;
    layers->column_ns = column_ns;
    for (uint32_t i = 0; i < band->tracks.count && layers->count < LENGTH(layers->tracks); i++) {
        struct track whole = band_track(band, i, kept);
        struct track part = track_within(&whole, window);
        if (track_next(&part, part.first) != NONE)
            layers->tracks[layers->count++] = part;
    }
}

/* The first start or end from `time_ns` on, of the track's first two slices. */
static int64_t next_edge_ns(const struct track *track, int64_t time_ns)
{
    struct span span = track_span(track, track->first);
    if (span.start_ns >= time_ns)
        return span.start_ns;
    if (span.end_ns > time_ns)
        return span.end_ns;
    return track->first + 1 < track->end ? track_span(track, track->first + 1).start_ns : INT64_MAX;
}

static struct segment segment_of(const struct band *band, const struct track *track, uint32_t slice)
{
    return (struct segment){.width = 1,
                            .event = band_event(band, track, slice),
                            .span = track_span(track, slice),
                            .is_shaded = slice % 2};
}

/* Among bars, only ranges that are numbered, such as steps, would look alike without shades. */
static void make_bar(struct segment *segment)
{
    const struct event_class *event_class = event_class_of(segment->event);
    segment->shape = SHAPE_BAR;
    segment->is_shaded &=
        event_class->kind == EVENT_RANGE && event_class->group != event_class->name;
}

/* The time of each family in a column, and the slice that has most of each. */
struct family_times {
    double ns[WORK_FAMILIES];
    struct {
        const struct track *track;
        uint32_t slice;
        int64_t ns;
    } longest[WORK_FAMILIES];
};

/* `ns` is how much of the column the slice covers. */
static void weigh_slice(struct family_times *times, double *family_ns, const struct band *band,
                        const struct track *track, uint32_t slice, int64_t ns)
{
    unsigned family = class_work_family(event_class_of(band_event(band, track, slice)));
    family_ns[family] += (double)ns;
    if (ns > times->longest[family].ns) {
        times->longest[family].track = track;
        times->longest[family].slice = slice;
        times->longest[family].ns = ns;
    }
}

/* Of very many slices, a few runs stand for all but the longest. */
static void weigh_track(struct family_times *times, const struct band *band,
                        const struct track *track, struct coverage own, struct span column)
{
    enum { RUNS = 4, RUN_LENGTH = 20 };
    struct track part = track_within(track, column);
    uint64_t count = part.end - part.first;
    double sampled_ns[WORK_FAMILIES] = {0};
    int64_t sum_ns = 0;
    for (uint64_t run = 0; run < RUNS; run++) {
        uint32_t slice = part.first + (uint32_t)(count * run / RUNS);
        uint32_t end = part.first + (uint32_t)(count * (run + 1) / RUNS);
        for (int i = 0;
             i < RUN_LENGTH && (slice = bits_first(part.index->kept.at, slice, end)) != NONE;
             i++, slice++) {
            if (slice == own.longest)
                continue;
            bool may_stick_out = slice == part.first || slice + 1 == part.end;
            int64_t ns = may_stick_out ? span_overlap(track_span(track, slice), column)
                                       : slice_length(track->slices, slice);
            weigh_slice(times, sampled_ns, band, track, slice, ns);
            sum_ns += ns;
        }
    }
    weigh_slice(times, times->ns, band, track, own.longest, own.longest_ns);
    for (size_t family = 0; sum_ns && family < WORK_FAMILIES; family++)
        times->ns[family] +=
            sampled_ns[family] / (double)sum_ns * (double)(own.covered_ns - own.longest_ns);
}

/* The longest slice of the family that has most of a column of GPU work. */
static struct segment segment_of_main_family(const struct layers *layers,
                                             const struct coverage *coverages, struct span column)
{
    struct family_times times = {0};
    size_t most = 0;
    for (size_t i = 0; i < layers->count; i++)
        if (coverages[i].longest != NONE)
            weigh_track(&times, layers->band, &layers->tracks[i], coverages[i], column);
    for (size_t family = 1; family < WORK_FAMILIES; family++)
        most = times.ns[family] > times.ns[most] ? family : most;
    return segment_of(layers->band, times.longest[most].track, times.longest[most].slice);
}

/* Columns come from left to right, so what lies before this one is dropped. */
static struct segment layers_sample(struct layers *layers, struct span column)
{
    struct segment segment = {.event = NO_EVENT};
    int64_t own_ns = -1;
    int64_t sum_ns = 0;
    struct coverage coverages[MOST_TRACKS_IN_A_ROW];
    for (size_t i = 0; i < layers->count; i++) {
        struct coverage own = coverages[i] = track_coverage(&layers->tracks[i], column);
        sum_ns = number_add(sum_ns, own.covered_ns);
        if (own.longest != NONE && own.longest_ns > own_ns) {
            segment = segment_of(layers->band, &layers->tracks[i], own.longest);
            own_ns = own.longest_ns;
        }
    }
    if (own_ns > 0 && own_ns < sum_ns - own_ns && event_is_gpu_work(segment.event)) {
        segment = segment_of_main_family(layers, coverages, column);
        own_ns = span_overlap(segment.span, column);
    }
    int64_t covered_ns = MIN(sum_ns, span_length(column));
    layers->steady_ns = INT64_MAX;
    for (size_t i = 0; i < layers->count; i++) {
        layers->tracks[i].first = coverages[i].rest;
        int64_t edge_ns = next_edge_ns(&layers->tracks[i], column.start_ns);
        layers->steady_ns = MIN(layers->steady_ns, edge_ns);
    }
    if (!segment.event.profile)
        return segment;
    segment.share = (double)covered_ns / (double)span_length(column);
    segment.is_shared = own_ns < covered_ns;
    if (span_length(segment.span) < layers->column_ns) {
        segment.is_shaded = false; /* shades would be noise among many events to a column */
        segment.is_crowd = segment.is_shared;
        segment.shape = event_kind(segment.event) == EVENT_MARK ? SHAPE_MARK : SHAPE_HEIGHT;
    } else if (span_length(segment.span) / NARROWEST_BAR >= layers->column_ns &&
               (own_ns >= span_length(column) - own_ns || segment.share > 0.9)) {
        make_bar(&segment);
    }
    return segment;
}

struct segment band_sample_column(const struct band *band, struct span column, bool kept)
{
    struct layers layers;
    layers_init(&layers, band, column, span_length(column), kept);
    return layers_sample(&layers, column);
}

static void add_segment(vec_segments *segments, const struct segment *segment)
{
    struct segment *last = segments->count ? vec_last(segments) : NULL;
    if (last && last->shape == SHAPE_BAR && segment->shape == SHAPE_BAR &&
        last->column + last->width == segment->column && last->is_hidden == segment->is_hidden &&
        event_equals(last->event, segment->event)) {
        last->width += segment->width;
        last->is_shared |= segment->is_shared;
    } else {
        vec_push(segments, *segment);
    }
}

static vec_segments sample_counter(const struct band *band, const struct viewport *viewport)
{
    vec_segments segments = {0};
    for (int x = 0; x < viewport->columns; x++) {
        struct span column = viewport_column(viewport, x);
        double share = counter_read(band->subset->profile, band->series, column).share;
        if (share > 0)
            vec_push(&segments, (struct segment){x, 1, SHAPE_HEIGHT, NO_EVENT, column, share,
                                                 .is_crowd = true});
    }
    return segments;
}

vec_segments band_sample(const struct band *band, const struct viewport *viewport, bool with_hidden)
{
    if (band->series)
        return sample_counter(band, viewport);
    vec_segments segments = {0};
    struct layers kept;
    struct layers all;
    with_hidden = with_hidden && band->subset->filtered;
    layers_init(&kept, band, viewport->window, viewport_column_ns(viewport), true);
    if (with_hidden)
        layers_init(&all, band, viewport->window, viewport_column_ns(viewport), false);
    for (int x = 0, end = 0; x < viewport->columns; x = end) {
        struct span column = viewport_column(viewport, x);
        struct segment segment = layers_sample(&kept, column);
        int64_t steady_ns = kept.steady_ns;
        if (!segment.event.profile && with_hidden) {
            segment = layers_sample(&all, column);
            segment.is_hidden = true;
            steady_ns = MIN(steady_ns, all.steady_ns);
        }
        end =
            steady_ns > column.end_ns ? MAX(viewport_column_of(viewport, steady_ns), x + 1) : x + 1;
        segment.column = x;
        segment.width = end - x;
        if (segment.event.profile)
            add_segment(&segments, &segment);
    }
    return segments;
}

vec_segments band_list_events(const struct band *band, struct span window)
{
    vec_segments segments = {0};
    struct track whole = band_track(band, 0, true);
    struct track track = track_within(&whole, window);
    for (uint32_t slice = track.first; (slice = track_next(&track, slice)) != NONE; slice++) {
        vec_push(&segments, segment_of(band, &track, slice));
        make_bar(vec_last(&segments));
    }
    return segments;
}

/* Where a name does not fit, its end often says more than its start: "step 12", "aten::linear". */
static const char *telling_part(struct event event, const char *name, int width)
{
    enum { SHORTEST_WORD = 3 };
    const struct event_class *event_class = event_class_of(event);
    size_t length = strnlen(name, 256);
    if (length <= (size_t)width || length == 256)
        return name;
    if (event_class->kind == EVENT_KERNEL) {
        const char *collective =
            event_class->activity == ACTIVITY_NCCL ? strstr(name, "Kernel_") : NULL;
        return collective ? collective + strlen("Kernel_") : name;
    }
    const char *number = strpbrk(name, "0123456789");
    if (event_class->group != event_class->name && number && strlen(number) <= (size_t)width)
        return number;
    for (const char *scope = NULL; (scope = strstr(name, "::")) && strlen(name) > (size_t)width &&
                                   strlen(scope + 2) >= SHORTEST_WORD;)
        name = scope + 2;
    const char *colon = strstr(name, ": ");
    if (colon && strlen(name) > (size_t)width && !strpbrk(colon, "()[]"))
        return colon + 2;
    if (event_class->kind == EVENT_CALL && text_starts_with(name, "cuda"))
        return name + strlen("cuda");
    static const char *const brief[] = {[COPY_HOST_TO_DEVICE] = "H→D",
                                        [COPY_DEVICE_TO_HOST] = "D→H",
                                        [COPY_DEVICE_TO_DEVICE] = "D→D"};
    if (event_class->kind == EVENT_COPY && length > (size_t)width + strlen("memcpy ") &&
        event_class->memory.direction < LENGTH(brief) && brief[event_class->memory.direction])
        return brief[event_class->memory.direction];
    return event_class->kind == EVENT_COPY && text_starts_with(name, "memcpy ")
               ? name + strlen("memcpy ")
               : name;
}

const char *segment_label(struct buffer *name, const struct segment *segment, int width, bool full)
{
    event_add_shown_name(name, segment->event, full);
    return full ? name->at : telling_part(segment->event, name->at, width);
}

struct style segment_ink(const struct theme *theme, const struct segment *segment)
{
    if (!segment->event.profile)
        return theme_activity(theme, ACTIVITY_LAUNCH);
    /* A colour for each name would be noise where the ranges are too narrow to be told apart. */
    if (segment->shape == SHAPE_HEIGHT && event_kind(segment->event) == EVENT_RANGE)
        return theme_activity(theme, ACTIVITY_RANGE);
    return theme_ink(theme, segment->event, segment->is_shaded ? SHADE_SECOND : SHADE_USUAL);
}
