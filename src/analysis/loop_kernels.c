/*
 * Finds a loop in a profile without NVTX ranges, from the kernels of its busiest stream. Cutting
 * their sequence at each launch of one kernel gives segments; that kernel marks the loop if most
 * segments hold the same kernels, in whatever order.
 */
#include <xxhash.h>

#include "loops.h"

enum { MOST_SAMPLED = 200000, FEWEST_REPEATS = 3 };

/* A kernel's place in the sequence, and the sum of the hashes of all kernels before it. */
struct launch {
    uint32_t name;
    uint32_t place;
    uint64_t before;
};

struct segment {
    uint64_t content;
    uint32_t length;
};

struct anchor {
    uint32_t name;
    uint32_t first;
    uint32_t count;
    uint32_t length; /* of the usual segment */
    double coverage; /* of the sequence, by segments whose content recurs */
};

static int by_name(const void *a, const void *b)
{
    const struct launch *first = a;
    const struct launch *second = b;
    return first->name != second->name ? COMPARE(first->name, second->name)
                                       : COMPARE(first->place, second->place);
}

static int by_content(const void *a, const void *b)
{
    return COMPARE(((const struct segment *)a)->content, ((const struct segment *)b)->content);
}

static struct anchor try_anchor(const struct launch *launches, uint32_t count, size_t total)
{
    struct anchor anchor = {.name = launches->name, .first = launches->place, .count = count};
    VEC(struct segment) segments = {0};
    for (uint32_t i = 1; i < count; i++)
        vec_push(&segments, (struct segment){launches[i].before - launches[i - 1].before,
                                             launches[i].place - launches[i - 1].place});
    vec_sort(&segments, by_content);

    /* The usual segment, and those near it in length: a step may alternate, or log now and then. */
    size_t most = 0;
    for (size_t i = 0, same = 0; i < segments.count; i += same) {
        for (same = 1;
             i + same < segments.count && segments.at[i + same].content == segments.at[i].content;)
            same++;
        if (same >= FEWEST_REPEATS - 1 && same * segments.at[i].length > most) {
            most = same * segments.at[i].length;
            anchor.length = segments.at[i].length;
        }
    }
    size_t covered = anchor.length; /* the last one, which no anchor ends */
    size_t regular = 0;
    vec_each (segment, &segments) {
        bool is_near = 4 * (size_t)segment->length >= 3 * (size_t)anchor.length &&
                       4 * (size_t)segment->length <= 5 * (size_t)anchor.length;
        covered += is_near ? segment->length : 0;
        regular += is_near;
    }
    if (anchor.length > 1 && 4 * most >= total && 4 * regular >= 3 * segments.count)
        anchor.coverage = (double)MIN(covered, total) / (double)total;
    vec_free(&segments);
    return anchor;
}

/* Of those that explain about as much, the shortest loop; and then the one that starts first. */
static bool is_better(const struct anchor *anchor, const struct anchor *best)
{
    if (anchor->coverage > best->coverage + 0.05 || anchor->coverage < best->coverage - 0.05)
        return anchor->coverage > best->coverage;
    if (2 * anchor->count > 3 * best->count || 3 * anchor->count < 2 * best->count)
        return anchor->count > best->count;
    return anchor->count != best->count ? anchor->count < best->count : anchor->first < best->first;
}

static struct anchor choose_anchor(const struct profile *profile, const struct track *track)
{
    VEC(struct launch) launches = {0};
    uint64_t sum = 0;
    for (uint32_t id = track->first; id < track->end && launches.count < MOST_SAMPLED; id++) {
        const struct label *label = event_label((struct event){profile, id});
        if (label->kind != EVENT_KERNEL)
            continue;
        vec_push(&launches, (struct launch){label->full_name, (uint32_t)launches.count, sum});
        sum += XXH3_64bits(&label->full_name, sizeof label->full_name);
    }
    vec_sort(&launches, by_name);
    struct anchor best = {.name = NONE};
    for (uint32_t i = 0, count = 0; i < launches.count; i += count) {
        for (count = 1;
             i + count < launches.count && launches.at[i + count].name == launches.at[i].name;)
            count++;
        struct anchor anchor =
            count >= FEWEST_REPEATS ? try_anchor(&launches.at[i], count, launches.count) : best;
        if (anchor.coverage >= 0.5 && is_better(&anchor, &best))
            best = anchor;
    }
    vec_free(&launches);
    return best;
}

static void take_turns(vec_turns *turns, const struct profile *profile, uint32_t gpu,
                       const struct track *track, const struct anchor *anchor)
{
    size_t before = turns->count;
    uint32_t length = 0;
    struct span usual = {0}; /* of the last turn, up to the usual number of kernels */
    for (uint32_t id = track->first; id < track->end; id++) {
        const struct label *label = event_label((struct event){profile, id});
        struct span span = track_span(track, id);
        if (label->kind == EVENT_KERNEL && label->full_name == anchor->name) {
            if (turns->count > before)
                vec_last(turns)->next_ns = span.start_ns;
            vec_push(turns, (struct turn){.profile = profile,
                                          .span = span,
                                          .event = id,
                                          .lane = gpu,
                                          .first_node = NONE});
            length = 0;
        }
        if (label->kind == EVENT_KERNEL && turns->count > before) {
            vec_last(turns)->span.end_ns = span.end_ns;
            usual = ++length <= anchor->length ? vec_last(turns)->span : usual;
        }
    }
    if (turns->count > before) {
        vec_last(turns)->span = usual;
        vec_last(turns)->next_ns = usual.end_ns;
        vec_last(turns)->cut_off = true; /* nothing marks where it ends */
    }
}

static struct track busiest_track(const struct profile *profile, const struct gpu *gpu)
{
    struct track busiest = {0};
    for (uint32_t i = 0; i < gpu->streams.count; i++) {
        struct track track =
            profile_track(profile, profile->streams.at[gpu->streams.first + i].tracks.first);
        if (track.end - track.first > busiest.end - busiest.first)
            busiest = track;
    }
    return busiest;
}

/* Every GPU's loop must start with the kernel that the first one's does. */
static bool agrees(const vec_turns *turns, const char *name)
{
    if (!turns->count)
        return true;
    struct event first = {turns->at->profile, turns->at->event};
    return !strcmp(name, profile_string(first.profile, event_label(first)->full_name));
}

void find_kernel_loop(struct iterations *iterations, const struct trace *trace)
{
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        for (uint32_t gpu = 0; gpu < profile->gpus.count; gpu++) {
            struct track track = busiest_track(profile, &profile->gpus.at[gpu]);
            struct anchor anchor = choose_anchor(profile, &track);
            if (anchor.name != NONE &&
                agrees(&iterations->turns, profile_string(profile, anchor.name)))
                take_turns(&iterations->turns, profile, gpu, &track, &anchor);
        }
    }
    if (iterations->turns.count) {
        iterations->method = METHOD_KERNELS;
        iterations->basis = memory_text(
            event_name((struct event){iterations->turns.at->profile, iterations->turns.at->event}));
    }
}
