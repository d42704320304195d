#include "trace/range_tree.h"

#include "base/sort.h"
#include "trace/pileup.h"
#include "trace/replay.h"

enum { NODES_PER_BLOCK = 64 };

const struct heading *range_tree_heading(const struct profile *profile, uint32_t node)
{
    const struct range_tree *range_tree = &profile->range_tree;
    if (range_tree->event.at[node] != NONE)
        return NULL;
    return bsearch(&node, range_tree->headings.at, range_tree->headings.count,
                   sizeof *range_tree->headings.at, number_order);
}

void range_tree_add_name(struct buffer *out, const struct profile *profile, uint32_t node,
                         bool full)
{
    struct event event = range_tree_event(profile, node);
    const struct heading *heading = range_tree_heading(profile, node);
    if (event.profile)
        event_add_shown_name(out, event, full);
    else if (heading && heading->kind == HEADING_THREAD)
        profile_add_thread_name(out, profile, heading->thread);
    else if (heading && heading->kind == HEADING_OUTSIDE)
        buffer_add(out, "(outside any range)");
    else
        buffer_add(out, "(no launch recorded)");
}

static uint32_t innermost_range(const struct profile *profile, uint32_t thread, struct span span)
{
    struct index_range tracks = profile->threads.at[thread].tracks[ROLE_RANGES];
    if (tracks_pile_up(tracks)) {
        uint32_t range = pileup_around(profile, tracks, span);
        return range == NONE ? NONE : profile->range_tree.node.at[range];
    }
    uint32_t innermost = NONE;
    for (uint32_t i = 0; i < tracks.count; i++) {
        struct track track = profile_track(profile, tracks.first + i);
        uint32_t range = track_previous(&track, track_seek(&track, span.start_ns + 1));
        if (range == NONE || !span_contains(track_span(&track, range), span))
            continue;
        uint32_t node = profile->range_tree.node.at[range];
        if (innermost == NONE || node > innermost)
            innermost = node;
    }
    return innermost;
}

struct event range_tree_range_around(const struct profile *profile, uint32_t thread,
                                     struct span span)
{
    uint32_t node = innermost_range(profile, thread, span);
    return node == NONE ? NO_EVENT : range_tree_event(profile, node);
}

uint32_t range_tree_node_around(const struct profile *profile, uint32_t thread, struct span span)
{
    uint32_t node = innermost_range(profile, thread, span);
    uint32_t main_thread = profile->threads.at[thread].main_thread;
    return node == NONE && main_thread != NONE ? innermost_range(profile, main_thread, span) : node;
}

void range_tree_add_calls(vec_bits *events, const struct profile *profile, uint32_t main_thread,
                          const vec_spans *spans)
{
    const struct thread *own = &profile->threads.at[main_thread];
    for (const struct thread *thread = own; thread;) {
        for (enum role role = 0; role < ROLES; role++) {
            for (uint32_t i = 0; role_kinds[role]->is_call && i < thread->tracks[role].count; i++) {
                struct track track = profile_track(profile, thread->tracks[role].first + i);
                track_set_inside(events->at, &track, spans, INSIDE_OR_ENDS);
            }
        }
        uint32_t next = thread == own ? own->first_helper : thread->next_helper;
        thread = next == NONE ? NULL : &profile->threads.at[next];
    }
}

uint32_t range_tree_node_for(struct event event)
{
    const struct profile *profile = event.profile;
    if (event.id < profile->range_tree.node.count)
        return profile->range_tree.node.at[event.id];
    struct event work = event_link(event);
    if (work.profile)
        return profile->range_tree.node.at[work.id];
    return range_tree_node_around(profile, event_thread(event), event_span(event));
}

uint32_t range_tree_reach(const struct profile *profile, uint32_t node)
{
    const struct range_tree *range_tree = &profile->range_tree;
    size_t at = 0;
    bisect(at, range_tree->reaches.count, range_tree->reaches.at[at].node < node);
    if (at < range_tree->reaches.count && range_tree->reaches.at[at].node == node)
        return range_tree->reaches.at[at].end;
    return forest_end(&range_tree->forest, node);
}

static bool owns_by_inference(struct event range, uint32_t thread)
{
    return (event_class_of(range)->flags & CLASS_CROSS_THREAD) || event_thread(range) != thread;
}

bool range_tree_is_inferred(const struct profile *profile, uint32_t node)
{
    uint32_t parent = forest_parent(&profile->range_tree.forest, node);
    if (parent == NONE)
        return false;
    struct event owner = range_tree_event(profile, parent);
    struct event event = range_tree_event(profile, node);
    return owner.profile && event.profile && owns_by_inference(owner, event_thread(event));
}

/* The node of the innermost range around an event, or NONE. */
static uint32_t first_around(struct event event)
{
    const struct profile *profile = event.profile;
    uint32_t node = range_tree_node_for(event);
    if (node == NONE)
        return NONE;
    struct event own = range_tree_member(profile, node);
    return own.id != event.id && event_kind(own) == EVENT_RANGE ? node
                                                                : range_tree_parent(profile, node);
}

/* How many ranges a walk outwards from a range's node takes, with that one. */
static size_t steps_from(const struct profile *profile, uint32_t node)
{
    return node == NONE ? 0 : depth_taken(profile->range_tree.forest.depth.at[node]);
}

/* As range_tree_path(). Sets `*is_cut` where more ranges lie around those that were taken. */
static size_t find_path(struct event event, vec_u32 *ranges, bool *is_cut)
{
    const struct profile *profile = event.profile;
    uint32_t thread = event_thread(event);
    uint32_t node = first_around(event);
    ranges->count = 0;
    for (size_t most = steps_from(profile, node); node != NONE && ranges->count < most;
         node = range_tree_parent(profile, node))
        vec_push(ranges, profile->range_tree.event.at[node]);
    for (size_t i = 0; i < ranges->count / 2; i++) {
        uint32_t inner = ranges->at[i];
        ranges->at[i] = ranges->at[ranges->count - 1 - i];
        ranges->at[ranges->count - 1 - i] = inner;
    }
    *is_cut = node != NONE;
    size_t inferred = 0;
    while (inferred < ranges->count &&
           owns_by_inference((struct event){profile, ranges->at[inferred]}, thread))
        inferred++;
    uint32_t links[MOST_CAPTURE_RANGES];
    size_t captured = replay_chain(event, links);
    for (size_t i = 0; i < captured; i++)
        vec_push(ranges, replay_range(profile, links[i]).id);
    return inferred;
}

size_t range_tree_path(struct event event, vec_u32 *ranges)
{
    return find_path(event, ranges, &(bool){false});
}

void range_tree_set_around(vec_bits *ranges, struct event event)
{
    const struct range_tree *range_tree = &event.profile->range_tree;
    for (uint32_t node = first_around(event);
         node != NONE && !bits_has(ranges->at, range_tree->event.at[node]);
         node = range_tree_parent(event.profile, node))
        bits_set(ranges->at, range_tree->event.at[node]);
}

struct event range_tree_users_range(struct event event)
{
    struct event found = NO_EVENT;
    uint32_t node = first_around(event);
    for (size_t left = steps_from(event.profile, node); node != NONE && left; left--) {
        found = range_tree_member(event.profile, node);
        if (!event_means(found, MEANS_ATEN))
            break;
        node = range_tree_parent(event.profile, node);
    }
    return found;
}

void range_tree_add_path(struct buffer *out, struct event event, size_t most)
{
    vec_u32 ranges = {0};
    bool is_cut = false;
    find_path(event, &ranges, &is_cut);
    size_t first = ranges.count - MIN(most, ranges.count);
    if (first || is_cut)
        buffer_add(out, "…");
    for (size_t i = first; i < ranges.count; i++) {
        buffer_add(out, i || is_cut ? " › " : "");
        event_add_shown_name(out, event_in(event.profile, ranges.at[i]), false);
    }
    vec_free(&ranges);
}

size_t range_tree_add_plain_path(struct buffer *out, struct event event, vec_u32 *ranges)
{
    bool is_cut = false;
    size_t inferred = find_path(event, ranges, &is_cut);
    if (is_cut)
        buffer_add(out, "... > ");
    vec_each (range, ranges) {
        buffer_add(out, range > ranges->at ? " > " : "");
        buffer_add(out, event_name((struct event){event.profile, *range}));
    }
    return inferred;
}

void range_tree_add_path_to(struct buffer *out, struct event range)
{
    vec_u32 ranges = {0};
    range_tree_add_plain_path(out, range, &ranges);
    buffer_add(out, ranges.count ? " > " : "");
    buffer_add(out, event_name(range));
    vec_free(&ranges);
}

struct work tally_leaf(const struct tally *tally, uint32_t event)
{
    struct event leaf = {tally->profile, event};
    return (struct work){(uint64_t)span_overlap(event_span(leaf), tally->window),
                         event_kind(leaf) == EVENT_KERNEL, 1};
}

static struct work scan(const struct tally *tally, uint32_t from, uint32_t to)
{
    const uint32_t *events = tally->profile->range_tree.event.at;
    uint32_t work_end = tally->profile->facts.role_end[ROLE_WORK];
    struct work sum = {0};
    for (uint32_t first = from - from % 64; first < to; first += 64) {
        uint64_t leaves = 0;
        uint64_t kept = tally->kept ? tally->kept[first / 64] : UINT64_MAX;
        for (uint32_t node = MAX(first, from); kept && node < MIN(first + 64, to); node++)
            leaves |= (uint64_t)(events[node] < work_end) << node % 64;
        for (leaves &= kept; leaves; leaves &= leaves - 1)
            work_add(&sum, tally_leaf(tally, events[first + (uint32_t)__builtin_ctzll(leaves)]));
    }
    return sum;
}

void tally_begin(const struct profile *profile, vec_work *before)
{
    vec_zeroed(before, profile->range_tree.event.count / NODES_PER_BLOCK + 1);
}

void tally_measure(const struct tally *tally, vec_work *before, uint32_t from, uint32_t to)
{
    for (uint32_t block = from / NODES_PER_BLOCK; block < to / NODES_PER_BLOCK; block++)
        before->at[block + 1] = scan(tally, block * NODES_PER_BLOCK, (block + 1) * NODES_PER_BLOCK);
}

void tally_finish(vec_work *before)
{
    for (size_t block = 1; block < before->count; block++)
        work_add(&before->at[block], before->at[block - 1]);
}

static struct work work_before(const struct tally *tally, uint32_t node)
{
    struct work sum = tally->before->at[node / NODES_PER_BLOCK];
    work_add(&sum, scan(tally, node - node % NODES_PER_BLOCK, node));
    return sum;
}

struct work tally_between(const struct tally *tally, uint32_t from, uint32_t to)
{
    if (to - from <= NODES_PER_BLOCK)
        return scan(tally, from, to);
    struct work all = work_before(tally, to);
    struct work earlier = work_before(tally, from);
    return (struct work){all.gpu_ns - earlier.gpu_ns, all.kernels - earlier.kernels,
                         all.operations - earlier.operations};
}

struct work tally_of(const struct tally *tally, uint32_t node)
{
    return tally_between(tally, node, range_tree_reach(tally->profile, node));
}

uint32_t tally_first(const struct tally *tally, uint32_t node)
{
    uint32_t before = work_before(tally, node).operations;
    uint32_t end = range_tree_reach(tally->profile, node);
    bisect(node, end, work_before(tally, node + 1).operations <= before);
    return node < end ? node : NONE;
}
