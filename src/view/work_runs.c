/* Words for kernels that are too narrow to have their own. */
#include <stdio.h>

#include "base/text.h"
#include "view/sampler.h"

enum { BLANK = WORK_FAMILIES, TAKEN }; /* what a column has, if it is not a family */
enum { MOST_COUNTED = 20000, LONGEST_BREAK = 3, NARROWEST_RUN = 5 };

struct run_finder {
    const struct band *band;
    const struct viewport *viewport;
    bool ascii;
    uint8_t *families;               /* of each column */
    const struct segment **segments; /* of each column that has a family */
};

struct run_count {
    bool is_known; /* not where there are too many to count */
    int64_t counts[WORK_FAMILIES];
    int64_t ns[WORK_FAMILIES];
    int64_t namesakes; /* of the example */
    int64_t namesakes_ns;
};

static struct run_count count_run(const struct run_finder *finder, const struct work_run *run,
                                  struct event example)
{
    const struct band *band = finder->band;
    struct span span = span_union(viewport_column(finder->viewport, run->column),
                                  viewport_column(finder->viewport, run->column + run->width - 1));
    uint32_t name = example.profile ? event_class_of(example)->name : NONE;
    struct run_count count = {.is_known = true};
    uint64_t slices = 0;
    for (uint32_t i = 0; i < band->tracks.count; i++) {
        struct track whole = band_track(band, i, true);
        struct track track = track_within(&whole, span);
        if ((slices += track.end - track.first) > MOST_COUNTED)
            return (struct run_count){0};
        for (uint32_t slice = track.first; (slice = track_next(&track, slice)) != NONE; slice++) {
            const struct event_class *own = event_class_of(band_event(band, &track, slice));
            int64_t ns = span_overlap(track_span(&track, slice), span);
            count.counts[class_work_family(own)]++;
            count.ns[class_work_family(own)] += ns;
            count.namesakes += own->name == name;
            count.namesakes_ns += own->name == name ? ns : 0;
        }
    }
    return count;
}

static bool try_label(struct work_run *run, const char *name, int64_t count, int room, bool ascii)
{
    int length = snprintf(run->label, sizeof run->label, "%s%s%s", name, count > 1 ? " ×" : "",
                          count > 1 ? number_count(count).text : "");
    return (size_t)length < sizeof run->label && text_width(run->label, ascii) <= room;
}

/* The kernel's own name where one has nearly all of the run; or else the family's. */
static bool label_run(const struct run_finder *finder, struct work_run *run, int room)
{
    const struct segment *longest = NULL;
    for (int x = run->column; x < run->column + run->width; x++)
        if (finder->families[x] == run->family &&
            (!longest || span_length(finder->segments[x]->span) > span_length(longest->span)))
            longest = finder->segments[x];
    if (!longest)
        return false;
    struct run_count count = count_run(finder, run, longest->event);
    bool has_one_name = count.is_known && count.namesakes_ns >= count.ns[run->family] / 5 * 4;
    const char *family = run->family == FAMILY_OTHER ? "kernels" : work_family_name(run->family);
    struct buffer name = {0};
    const char *own = segment_label(&name, longest, room - 5, false);
    bool fits = has_one_name && try_label(run, own, count.namesakes, room, finder->ascii);
    fits = fits || try_label(run, family, count.counts[run->family], room, finder->ascii);
    fits = fits || try_label(run, family, 0, room, finder->ascii);
    buffer_free(&name);
    return fits;
}

/* The columns from `x` on in which its family has at least half, with only short breaks. */
static struct work_run run_from(const struct run_finder *finder, int x)
{
    struct work_run run = {.column = x, .width = 1, .family = finder->families[x]};
    int own = 1;
    for (int at = x + 1; at < finder->viewport->columns && finder->families[at] < BLANK &&
                         at - (x + run.width) <= LONGEST_BREAK;
         at++) {
        own += finder->families[at] == run.family;
        if (finder->families[at] == run.family && 2 * own >= at + 1 - x)
            run.width = at + 1 - x;
    }
    return run;
}

static void add_runs(vec_work_runs *runs, const struct run_finder *finder, int first, int end)
{
    for (int x = first; x < end; x++) {
        struct work_run run = run_from(finder, x);
        /* A label begins with a solid cell, if the run has one next. */
        if (run.width > 1 && finder->segments[x]->share < 0.5 &&
            finder->segments[x + 1]->share >= 0.5)
            continue;
        if (run.width >= NARROWEST_RUN && label_run(finder, &run, run.width - 1))
            vec_push(runs, run);
        else if (run.width < 4 * NARROWEST_RUN)
            continue;
        x += run.width - 1;
    }
}

/* Labels the busy columns that have the most blank ones after them, by their main family. */
static void add_run_beside(vec_work_runs *runs, const struct run_finder *finder)
{
    struct work_run run = {.is_beside = true};
    int most = 0;
    for (int first = 0, x = 0; x < finder->viewport->columns; first = x) {
        while (x < finder->viewport->columns && finder->families[x] != BLANK)
            x++;
        int end = x;
        while (x < finder->viewport->columns && finder->families[x] == BLANK)
            x++;
        if (end > first && x - end > most) {
            run.column = first;
            run.width = end - first;
            most = x - end;
        }
    }
    struct run_count count = most ? count_run(finder, &run, NO_EVENT) : (struct run_count){0};
    for (unsigned family = 0; family < WORK_FAMILIES; family++)
        run.family = count.ns[family] > count.ns[run.family] ? family : run.family;
    if (count.is_known && (label_run(finder, &run, most / 2) ||
                           try_label(&run, work_family_name(run.family), count.counts[run.family],
                                     most / 2, finder->ascii)))
        vec_push(runs, run);
}

vec_work_runs band_find_runs(const struct band *band, const struct viewport *viewport,
                             const vec_segments *segments, const bool *is_labelled, bool ascii)
{
    size_t columns = (size_t)viewport->columns;
    struct run_finder finder = {band, viewport, ascii, memory_zeroed(columns, 1),
                                memory_zeroed(columns, sizeof(const struct segment *))};
    vec_work_runs runs = {0};
    memset(finder.families, BLANK, columns);
    vec_each (segment, segments) {
        bool is_free = !is_labelled[segment - segments->at] && !segment->is_hidden &&
                       segment->event.profile && event_is_gpu_work(segment->event);
        for (int x = segment->column; x < segment->column + segment->width; x++) {
            finder.families[x] =
                (uint8_t)(is_free ? class_work_family(event_class_of(segment->event)) : TAKEN);
            finder.segments[x] = segment;
        }
    }
    for (int first = 0, end = 0; first < viewport->columns; first = end + 1) {
        for (end = first; end < viewport->columns && finder.families[end] < BLANK;)
            end++;
        if (end > first)
            add_runs(&runs, &finder, first, end);
    }
    if (!runs.count && !memchr(finder.families, TAKEN, columns))
        add_run_beside(&runs, &finder);
    free(finder.families);
    free(finder.segments);
    return runs;
}
