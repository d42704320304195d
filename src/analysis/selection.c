#include "analysis/selection.h"

#include "base/parallel.h"
#include "trace/build.h"
#include "trace/matcher.h"
#include "trace/replay.h"

/* A multiple of 64, so that threads write different words. */
enum { EVENTS_PER_CHUNK = 1 << 18 };

struct sieve {
    const struct scope *scope;
    struct subset *subset;
    uint8_t *classes;     /* 1 for those whose name matches; NULL without a filter */
    vec_bits allowed;     /* events that pass all but the filter */
    vec_bits named;       /* events that pass the filter */
    vec_bits named_links; /* capture links with such a range in their chain */
};

static bool has_all_ranks(const struct scope *scope, const struct profile *profile)
{
    for (uint32_t order = 0; order < profile_rank_count(profile); order++)
        if (!scope_allows(&scope->ranks, profile->first_rank + order))
            return false;
    return true;
}

static void choose_lanes(struct subset *subset, const struct scope *scope)
{
    const struct profile *profile = subset->profile;
    subset->gpus = bits_new(profile->gpus.count);
    subset->threads = bits_new(profile->threads.count);
    if (!scope_has_file(scope, profile))
        return;
    for (uint32_t i = 0; i < profile->gpus.count; i++)
        if (scope_has_gpu(scope, profile, i))
            bits_set(subset->gpus.at, i);

    /* A process leaves the scope with its last GPU. One that used none, such as a loader, stays. */
    enum { USES_NONE, USES_OTHERS, USES_CHOSEN };
    uint8_t *uses = memory_zeroed(profile->processes.count, 1);
    vec_each (stream, &profile->streams)
        uses[stream->process] =
            (uint8_t)MAX(uses[stream->process],
                         bits_has(subset->gpus.at, stream->gpu) ? USES_CHOSEN : USES_OTHERS);
    for (size_t i = 0; i < profile->threads.count; i++)
        if (uses[profile->threads.at[i].process] != USES_OTHERS)
            bits_set(subset->threads.at, i);
    free(uses);
}

static void allow_lanes(struct sieve *sieve)
{
    const struct subset *subset = sieve->subset;
    const struct profile *profile = subset->profile;
    sieve->allowed = bits_new(profile->events.item.count);
    for (uint32_t i = 0; i < profile->owners.count; i++) {
        struct track_owner own = profile->owners.at[i];
        struct track whole = profile_track(profile, i);
        struct track track = track_within(&whole, subset->window);
        if (own.role == ROLE_WORK ? bits_has(subset->gpus.at, profile->streams.at[own.owner].gpu)
                                  : bits_has(subset->threads.at, own.owner))
            bits_set_run(sieve->allowed.at, track.first, track.end);
    }
}

static void allow_iterations(struct sieve *sieve)
{
    const struct profile *profile = sieve->subset->profile;
    vec_bits inside = bits_new(profile->events.item.count);
    iterations_add_events(&inside, sieve->scope->iterations, sieve->scope->picked, profile);
    for (size_t word = 0; word < inside.count; word++)
        sieve->allowed.at[word] &= inside.at[word];
    vec_free(&inside);
}

static void sift_chunk(void *context, size_t chunk)
{
    struct sieve *sieve = context;
    const struct slices *events = &sieve->subset->profile->events;
    const uint8_t *classes = sieve->classes;
    int64_t least_ns = sieve->scope->min_duration_ns;
    size_t end = MIN((chunk + 1) * EVENTS_PER_CHUNK, events->item.count);
    for (size_t first = chunk * EVENTS_PER_CHUNK; first < end; first += 64) {
        uint32_t count = (uint32_t)MIN(end - first, 64);
        uint64_t long_enough = least_ns ? 0 : UINT64_MAX;
        uint64_t named = classes ? 0 : UINT64_MAX;
        /* Backwards, so that each bit is shifted in by a constant. */
        for (uint32_t i = least_ns ? count : 0; i-- > 0;)
            long_enough = 2 * long_enough + (slice_length(events, (uint32_t)first + i) >= least_ns);
        const uint32_t *items = events->item.at + first;
#pragma GCC unroll 8
        for (uint32_t i = classes ? count : 0; i-- > 0;)
            named = 2 * named + classes[items[i]];
        sieve->allowed.at[first / 64] &= long_enough;
        sieve->named.at[first / 64] = named;
    }
}

static void sift_links(struct sieve *sieve)
{
    struct subset *subset = sieve->subset;
    const struct profile *profile = subset->profile;
    vec_bits inside = subset->capture_links;
    subset->capture_links = bits_new(profile->replays.links.count);
    sieve->named_links = bits_new(profile->replays.links.count);
    for (uint32_t i = 0; i < profile->replays.links.count; i++) {
        const struct capture_link *link = &profile->replays.links.at[i];
        bool is_named = bits_has(sieve->named.at, link->range);
        if (is_named || (link->outer != NONE && bits_has(sieve->named_links.at, link->outer)))
            bits_set(sieve->named_links.at, i);
        if (is_named && (!sieve->scope->nvtx.count || bits_has(inside.at, i)) &&
            slice_length(&profile->events, link->range) >= sieve->scope->min_duration_ns)
            bits_set(subset->capture_links.at, i);
    }
    vec_free(&inside);
}

/* The tree keeps what was captured in a range that the filter names, as it does what lies in it. */
static void keep_replays(const struct sieve *sieve, uint32_t first, uint32_t end)
{
    const struct profile *profile = sieve->subset->profile;
    for (uint32_t node = first; node < end; node++) {
        uint32_t event = profile->range_tree.event.at[node];
        uint32_t link = replay_link(profile, event);
        if (link != NONE && bits_has(sieve->named_links.at, link) &&
            bits_has(sieve->allowed.at, event))
            bits_set(sieve->subset->nodes.at, node);
    }
}

/* The depth of the outermost ancestor whose name matches, or NONE. */
static uint32_t matched_above(const struct sieve *sieve, uint32_t node)
{
    const struct range_tree *range_tree = &sieve->subset->profile->range_tree;
    uint32_t depth = NONE;
    while ((node = forest_parent(&range_tree->forest, node)) != NONE)
        if (range_tree->event.at[node] != NONE &&
            bits_has(sieve->named.at, range_tree->event.at[node]))
            depth = range_tree->forest.depth.at[node];
    return depth;
}

/* Backwards, the next shallower node after a kept one is its parent. */
static void keep_parents(uint64_t *kept, const uint32_t *depth, uint32_t first, uint32_t end)
{
    uint32_t kept_depth = 0;
    for (uint32_t word = (end - 1) / 64 + 1; word-- > first / 64;) {
        uint32_t count = MIN(end - word * 64, 64);
        const uint32_t *own = depth + (size_t)word * 64;
        uint64_t rest = kept[word] << (64 - count);
        uint64_t bits = 0;
        if (!rest && !kept_depth)
            continue;
        for (uint32_t i = count; i-- > 0; rest *= 2) {
            /* A node that is kept already counts as shallower than any. */
            uint32_t bound = kept_depth | (uint32_t)((int64_t)rest >> 63);
            bits = 2 * bits + (own[i] < bound);
            kept_depth = MIN(own[i], bound);
        }
        kept[word] = bits;
    }
}

/* Keeps the nodes of one piece, and those of their ancestors that lie in it. */
static void keep_nodes(const struct sieve *sieve, uint32_t first, uint32_t end)
{
    struct subset *subset = sieve->subset;
    const uint32_t *events = subset->profile->range_tree.event.at;
    const uint32_t *depth = subset->profile->range_tree.forest.depth.at;
    const uint64_t *named = sieve->named.at;
    const uint64_t *allowed = sieve->allowed.at;
    uint64_t *kept = subset->nodes.at;
    uint32_t matched_depth = matched_above(sieve, first);
    /* Whether a node is kept cannot be guessed, so these loops do not branch on it. */
    for (uint32_t word = first; !sieve->scope->filter && word < end; word += 64) {
        uint64_t bits = 0;
        for (uint32_t node = MIN(word + 64, end); node-- > word;)
            bits = 2 * bits + (events[node] != NONE && bits_has(allowed, events[node]));
        kept[word / 64] = bits;
    }
    for (uint32_t word = first; sieve->scope->filter && word < end; word += 64) {
        uint64_t bits = 0;
        for (uint32_t node = word; node < MIN(word + 64, end); node++) {
            uint32_t event = events[node];
            uint32_t own_depth =
                event == NONE ? NONE
                              : depth[node] | ((uint32_t)(named[event / 64] >> event % 64 & 1) - 1);
            matched_depth = depth[node] <= matched_depth ? own_depth : matched_depth;
            if (event != NONE)
                bits |= ((allowed[event / 64] >> event % 64) & (matched_depth != NONE))
                        << node % 64;
        }
        kept[word / 64] = bits;
    }
    if (sieve->scope->filter && profile_has_replays(subset->profile))
        keep_replays(sieve, first, end);
    keep_parents(kept, depth, first, end);
    struct tally tally = subset_tally(subset);
    tally_measure(&tally, &subset->work_before, first, end);
}

/* A piece's first kept node is the one whose ancestors can lie in earlier pieces. */
static void keep_ancestors(struct subset *subset)
{
    const struct forest *forest = &subset->profile->range_tree.forest;
    for (size_t first = EVENTS_PER_CHUNK; first < forest_size(forest); first += EVENTS_PER_CHUNK) {
        uint32_t node = bits_first(subset->nodes.at, (uint32_t)first,
                                   (uint32_t)MIN(first + EVENTS_PER_CHUNK, forest_size(forest)));
        while (node != NONE && (node = forest_parent(forest, node)) != NONE)
            bits_set(subset->nodes.at, node);
    }
}

static void keep_overlays(struct subset *subset, uint32_t gpu)
{
    const struct slices *ranges = &subset->profile->overlays[gpu].ranges;
    struct gpu_subset *own = &subset->overlays[gpu];
    unions_build(&own->unions, subset->profile, gpu, subset->events.kept.at);
    own->ranges.kept = bits_new(ranges->item.count);
    for (size_t slice = 0; slice < ranges->item.count; slice++)
        own->ranges.kept.at[slice / 64] |= (uint64_t)subset_has(subset, ranges->item.at[slice])
                                           << slice % 64;
    slice_index_build(&own->ranges, ranges);
}

/* The few large pieces first, and then the many small ones that fill the gaps. */
static void summarise_chunk(void *context, size_t chunk)
{
    const struct sieve *sieve = context;
    const struct profile *profile = sieve->subset->profile;
    size_t first = (chunk - 1 - profile->gpus.count) * EVENTS_PER_CHUNK;
    if (chunk == 0)
        slice_index_build(&sieve->subset->events, &profile->events);
    else if (chunk <= profile->gpus.count)
        keep_overlays(sieve->subset, (uint32_t)chunk - 1);
    else
        keep_nodes(sieve, (uint32_t)first,
                   (uint32_t)MIN(first + EVENTS_PER_CHUNK, profile->range_tree.event.count));
}

static void summarise(struct sieve *sieve, int threads)
{
    struct subset *subset = sieve->subset;
    const struct profile *profile = subset->profile;
    size_t nodes = profile->range_tree.event.count;
    subset->events.kept = bits_new(profile->events.item.count);
    for (size_t word = 0; word < sieve->allowed.count; word++)
        subset->events.kept.at[word] = sieve->allowed.at[word] & sieve->named.at[word];
    sift_links(sieve);
    subset->nodes = bits_new(nodes);
    tally_begin(profile, &subset->work_before);
    subset->overlays = memory_zeroed(profile->gpus.count, sizeof *subset->overlays);
    parallel_for(threads,
                 1 + profile->gpus.count + (nodes + EVENTS_PER_CHUNK - 1) / EVENTS_PER_CHUNK,
                 summarise_chunk, sieve);
    keep_ancestors(subset);
    tally_finish(&subset->work_before);
}

/* A byte for each class is quicker to look up than a bit. */
static bool sift_classes(struct sieve *sieve, struct error *error)
{
    const struct profile *profile = sieve->subset->profile;
    vec_bits matches = {0};
    bool is_matched =
        match_classes(&matches, profile, sieve->scope->filter, sieve->scope->regex, error);
    sieve->classes = memory_zeroed(profile->classes.count, 1);
    for (size_t i = 0; is_matched && i < profile->classes.count; i++)
        sieve->classes[i] = bits_has(matches.at, (uint32_t)i);
    vec_free(&matches);
    return is_matched;
}

static bool sift(struct subset *subset, const struct scope *scope, int threads, vec_text *notes,
                 struct error *error)
{
    const struct profile *profile = subset->profile;
    size_t events = profile->events.item.count;
    struct sieve sieve = {.scope = scope, .subset = subset};
    allow_lanes(&sieve);
    if (scope->picked.count)
        allow_iterations(&sieve);
    sieve.named = bits_new(events);
    subset->capture_links = bits_new(profile->replays.links.count);
    bool sifted =
        (!scope->filter || sift_classes(&sieve, error)) &&
        (!scope->nvtx.count || keep_inside_ranges(&sieve.allowed, &subset->capture_links, profile,
                                                  &scope->nvtx, scope->regex, notes, error));
    if (sifted) {
        parallel_for(threads, events / EVENTS_PER_CHUNK + 1, sift_chunk, &sieve);
        sifted = !scope->filter ||
                 match_counters(&sieve.named, profile, scope->filter, scope->regex, error);
    }
    if (sifted)
        summarise(&sieve, threads);
    free(sieve.classes);
    vec_free(&sieve.allowed);
    vec_free(&sieve.named);
    vec_free(&sieve.named_links);
    return sifted;
}

static int64_t count_kept(const struct selection *selection, bool with_background)
{
    int64_t count = 0;
    vec_each (subset, &selection->subsets)
        count += bits_count(subset->events.kept.at, 0,
                            with_background ? (uint32_t)subset->profile->events.item.count
                                            : subset->profile->facts.role_end[ROLE_CALLS]);
    return count;
}

static size_t tracks_that_count(const struct selection *selection, const struct profile *profile)
{
    return selection->is_background ? profile->events.tracks.count : profile->facts.main_tracks;
}

bool selection_init(struct selection *selection, const struct trace *trace,
                    const struct scope *scope, int threads, struct error *error)
{
    *selection = (struct selection){.trace = trace};
    vec_zeroed(&selection->subsets, trace->profiles.count);
    for (size_t file = 0; file < trace->profiles.count; file++) {
        struct subset *subset = &selection->subsets.at[file];
        subset->profile = trace->profiles.at[file];
        subset->window = scope->trimmed ? scope->window : SPAN_ALL;
        subset->filtered = scope->gpus.count || scope->trimmed || scope->picked.count ||
                           scope_picks_events(scope) || !has_all_ranks(scope, subset->profile);
        choose_lanes(subset, scope);
        if (subset->filtered && !sift(subset, scope, threads, &selection->notes, error)) {
            selection_free(selection);
            return false;
        }
        for (uint32_t gpu = 0; gpu < subset->profile->gpus.count; gpu++)
            if (bits_has(subset->gpus.at, gpu))
                vec_push(&selection->gpus, (struct gpu_scope){subset, gpu});
    }
    selection->count = count_kept(selection, false);
    selection->is_background = !selection->count;
    if (selection->is_background)
        selection->count = count_kept(selection, true);
    return true;
}

void selection_free(struct selection *selection)
{
    vec_each (subset, &selection->subsets) {
        for (size_t gpu = 0; subset->overlays && gpu < subset->profile->gpus.count; gpu++) {
            slices_free(&subset->overlays[gpu].unions);
            slice_index_free(&subset->overlays[gpu].ranges);
        }
        free(subset->overlays);
        slice_index_free(&subset->events);
        vec_free(&subset->gpus);
        vec_free(&subset->threads);
        vec_free(&subset->nodes);
        vec_free(&subset->capture_links);
        vec_free(&subset->work_before);
    }
    vec_free(&selection->subsets);
    vec_free(&selection->gpus);
    vec_text_free(&selection->notes);
}

struct track subset_track(const struct subset *subset, uint32_t number)
{
    struct track track = profile_track(subset->profile, number);
    if (subset->filtered)
        track.index = &subset->events;
    return track;
}

struct track subset_union(const struct subset *subset, uint32_t gpu, enum union_track which)
{
    if (!subset->filtered)
        return profile_union(subset->profile, gpu, which);
    const struct slices *unions = &subset->overlays[gpu].unions;
    return track_of(unions, &unions->index, which, subset->profile->offset_ns);
}

struct track subset_projection(const struct subset *subset, uint32_t gpu, uint32_t number)
{
    struct track track = profile_projection(subset->profile, gpu, number);
    if (subset->filtered)
        track.index = &subset->overlays[gpu].ranges;
    return track;
}

struct tally subset_tally(const struct subset *subset)
{
    if (!subset->filtered)
        return tally_all(subset->profile);
    return (struct tally){subset->profile, subset->nodes.at, &subset->work_before, subset->window};
}

struct span selection_extent(const struct selection *selection)
{
    struct span extent = SPAN_NONE;
    vec_each (subset, &selection->subsets) {
        for (uint32_t i = 0; i < tracks_that_count(selection, subset->profile); i++) {
            struct track track = subset_track(subset, i);
            extent = span_union(extent, track_extent(&track));
        }
    }
    return extent;
}

struct event selection_step(const struct selection *selection, struct event from, int64_t time_ns,
                            bool forward)
{
    struct event best = NO_EVENT;
    if (from.profile)
        time_ns = event_span(from).start_ns;
    vec_each (subset, &selection->subsets) {
        for (uint32_t i = 0; i < tracks_that_count(selection, subset->profile); i++) {
            struct track track = subset_track(subset, i);
            uint32_t at = track_seek(&track, time_ns);
            while (from.profile && at < track.end &&
                   event_order((struct event){subset->profile, at}, from) < forward)
                at++;
            struct event next = event_in(subset->profile, forward ? track_next(&track, at)
                                                                  : track_previous(&track, at));
            if (next.profile && (!best.profile || (event_order(next, best) < 0) == forward))
                best = next;
        }
    }
    return best;
}
