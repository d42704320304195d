/*
 * One sweep over each thread's ranges, marks and launches, in order of time, writes the range tree
 * in preorder. A parent is the range that opened last among those that contain the child. A
 * thread's helpers are swept with it: their bare launches, and an autograd thread's whole subtrees.
 */
#include "base/parallel.h"
#include "base/sort.h"
#include "stages.h"

/* Where one thread's events are read from. */
struct reader {
    const struct build *build;
    uint32_t thread;
    const vec_u32 *events; /* by role */
    size_t next[ROLES];
    enum role role; /* of the next event; ROLES at the end */
    uint32_t event;
    struct span span;
};

struct open_range {
    struct span span;
    uint32_t node;
};

typedef VEC(struct open_range) vec_open;

/* A helper's subtrees that lie in none of the main thread's ranges stay under its own heading. */
struct helper {
    struct reader reader;
    VEC(struct reader) left_over;
};

/* A thread with its helpers, and the part of the range tree that they fill. */
struct sweep {
    const struct build *build;
    struct range_tree *range_tree;
    uint32_t thread; /* NONE for the work that has no launch */
    VEC(struct helper) helpers;
    size_t room; /* in nodes; 0 for a thread that is swept as a helper */
    uint32_t first;
    uint32_t end;
    VEC(struct heading) headings;
    vec_u32 crossed;
    vec_u32 launched; /* scratch for add_work() */
    vec_open nested;  /* scratch for take_subtree() */
};

static void reader_peek(struct reader *reader)
{
    static const enum role roles[] = {ROLE_RANGES, ROLE_MARKS, ROLE_CALLS};
    const struct profile *profile = reader->build->profile;
    const vec_u32 *calls = &reader->events[ROLE_CALLS];
    size_t *call = &reader->next[ROLE_CALLS];
    while (*call < calls->count && profile->sides.at[calls->at[*call]].cuda.link == NONE)
        ++*call;

    reader->role = ROLES;
    for (size_t i = 0; i < LENGTH(roles); i++) {
        enum role role = roles[i];
        if (reader->next[role] == reader->events[role].count)
            continue;
        uint32_t event = reader->events[role].at[reader->next[role]];
        struct span span = slice_span(&profile->events, event);
        if (reader->role == ROLES || span.start_ns < reader->span.start_ns ||
            (span.start_ns == reader->span.start_ns && span.end_ns > reader->span.end_ns)) {
            reader->role = role;
            reader->event = event;
            reader->span = span;
        }
    }
}

static void reader_advance(struct reader *reader)
{
    reader->next[reader->role]++;
    reader_peek(reader);
}

static struct reader reader_start(const struct build *build, uint32_t thread)
{
    struct reader reader = {
        .build = build, .thread = thread, .events = build->orders[thread].events};
    reader_peek(&reader);
    return reader;
}

static uint32_t add_node(struct sweep *sweep, uint32_t event, size_t depth)
{
    uint32_t node = sweep->end++;
    sweep->range_tree->event.at[node] = event;
    sweep->range_tree->forest.depth.at[node] = (uint32_t)depth;
    return node;
}

static void add_heading(struct sweep *sweep, enum heading_kind kind, uint32_t thread)
{
    uint32_t node = add_node(sweep, NONE, kind == HEADING_OUTSIDE);
    vec_push(&sweep->headings, (struct heading){node, kind, thread});
}

static int by_start(const void *a, const void *b, void *context)
{
    const int64_t *start_ns = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    int order = COMPARE(start_ns[first], start_ns[second]);
    return order ? order : COMPARE(first, second);
}

/* Adds the sweep's `launched`, in order of start; but a profile for sums alone needs no order. */
static void add_work(struct sweep *sweep, size_t depth)
{
    vec_u32 *work = &sweep->launched;
    if (work->count > 1 && !sweep->build->profile->facts.is_work_only)
        qsort_r(work->at, work->count, sizeof *work->at, by_start,
                sweep->build->profile->events.start_ns.at);
    vec_each (event, work)
        add_node(sweep, *event, depth);
    work->count = 0;
}

static void add_launch(struct sweep *sweep, uint32_t call, size_t depth)
{
    for (uint32_t work = sweep->build->profile->sides.at[call].cuda.link; work != NONE;
         work = sweep->build->next_work.at[work])
        vec_push(&sweep->launched, work);
    add_work(sweep, depth);
}

/* Closes the ranges that do not contain the reader's event. */
static void close_ranges(struct sweep *sweep, vec_open *open, const struct reader *reader)
{
    while (open->count && vec_last(open)->span.end_ns < reader->span.end_ns) {
        const struct open_range *range = &open->at[--open->count];
        if (range->span.end_ns > reader->span.start_ns && reader->role == ROLE_RANGES &&
            reader->thread == sweep->thread)
            vec_push(&sweep->crossed, range->node);
    }
}

/* Adds the reader's event below the open ranges, the outermost of which is at `base`. */
static void take(struct sweep *sweep, vec_open *open, struct reader *reader, size_t base)
{
    if (reader->role == ROLE_CALLS) {
        add_launch(sweep, reader->event, base + open->count);
    } else {
        uint32_t node = add_node(sweep, reader->event, base + open->count);
        if (reader->role == ROLE_RANGES && reader->span.end_ns > reader->span.start_ns)
            vec_push(open, (struct open_range){reader->span, node});
    }
    reader_advance(reader);
}

/* Adds the reader's event and all that it contains. */
static void take_subtree(struct sweep *sweep, struct reader *reader, size_t depth)
{
    sweep->nested.count = 0;
    do {
        take(sweep, &sweep->nested, reader, depth);
        if (reader->role != ROLES)
            close_ranges(sweep, &sweep->nested, reader);
    } while (sweep->nested.count && reader->role != ROLES);
}

static void skip_subtree(struct reader *reader)
{
    struct span span = reader->span;
    bool is_parent = reader->role == ROLE_RANGES && span.end_ns > span.start_ns;
    do
        reader_advance(reader);
    while (is_parent && reader->role != ROLES && reader->span.end_ns <= span.end_ns);
}

static void graft(struct sweep *sweep, vec_open *open, struct helper *helper)
{
    struct span span = helper->reader.span;
    while (open->count && vec_last(open)->span.end_ns < span.start_ns)
        open->count--;
    bool may_move = helper->reader.role == ROLE_CALLS ||
                    sweep->build->profile->threads.at[helper->reader.thread].is_autograd;
    if (may_move && open->count && span_contains(open->at[0].span, span)) {
        take_subtree(sweep, &helper->reader, 1 + open->count);
    } else {
        vec_push(&helper->left_over, helper->reader);
        skip_subtree(&helper->reader);
    }
}

/* Adds a thread's launches outside any range, or takes back its heading if nothing is under it. */
static void end_thread(struct sweep *sweep, uint32_t thread, vec_u32 *outside)
{
    if (outside->count)
        add_heading(sweep, HEADING_OUTSIDE, thread);
    vec_each (call, outside)
        add_launch(sweep, *call, 2);
    vec_free(outside);
    if (vec_last(&sweep->headings)->node + 1 == sweep->end) {
        sweep->headings.count--;
        sweep->end--;
    }
}

static int64_t next_start_ns(const struct reader *reader)
{
    return reader->role == ROLES ? INT64_MAX : reader->span.start_ns;
}

/* Restores a heap, whose first helper is the one with the earliest event, from `at` down. */
static void sift_helper(struct helper **heap, size_t count, size_t at)
{
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count &&
            next_start_ns(&heap[child + 1]->reader) < next_start_ns(&heap[child]->reader))
            child++;
        struct helper *parent = heap[at];
        if (next_start_ns(&parent->reader) <= next_start_ns(&heap[child]->reader))
            return;
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static void sweep_main_thread(struct sweep *sweep)
{
    size_t count = sweep->helpers.count;
    struct reader reader = reader_start(sweep->build, sweep->thread);
    struct helper **heap = memory_zeroed(count, sizeof *heap);
    vec_open open = {0};
    vec_u32 outside = {0};
    for (size_t i = count; i-- > 0;) {
        heap[i] = &sweep->helpers.at[i];
        sift_helper(heap, count, i);
    }
    add_heading(sweep, HEADING_THREAD, sweep->thread);
    for (;;) {
        if (count && next_start_ns(&heap[0]->reader) < next_start_ns(&reader)) {
            graft(sweep, &open, heap[0]);
            sift_helper(heap, count, 0);
            continue;
        }
        if (reader.role == ROLES)
            break;
        close_ranges(sweep, &open, &reader);
        if (reader.role == ROLE_CALLS && !open.count) {
            vec_push(&outside, reader.event);
            reader_advance(&reader);
        } else {
            take(sweep, &open, &reader, 1);
        }
    }
    end_thread(sweep, sweep->thread, &outside);
    vec_free(&open);
    free(heap);
}

static void sweep_left_over(struct sweep *sweep, struct helper *helper)
{
    vec_u32 outside = {0};
    add_heading(sweep, HEADING_THREAD, helper->reader.thread);
    vec_each (reader, &helper->left_over) {
        if (reader->role == ROLE_CALLS)
            vec_push(&outside, reader->event);
        else
            take_subtree(sweep, reader, 1);
    }
    end_thread(sweep, helper->reader.thread, &outside);
    vec_free(&helper->left_over);
}

static void run_sweep(void *sweeps, size_t index)
{
    /* Neighbours in the array share cache lines, so each thread works on a copy. */
    struct sweep copy = ((struct sweep *)sweeps)[index];
    struct sweep *sweep = &copy;
    const struct profile *profile = sweep->build->profile;
    if (sweep->room) {
        sweep_main_thread(sweep);
    } else if (sweep->thread == NONE && profile->facts.without_launch) {
        for (uint32_t work = 0; work < profile->facts.role_end[ROLE_WORK]; work++)
            if (profile->sides.at[work].cuda.link == NONE)
                vec_push(&sweep->launched, work);
        add_heading(sweep, HEADING_NO_LAUNCH, NONE);
        add_work(sweep, 1);
    }
    vec_each (helper, &sweep->helpers)
        sweep_left_over(sweep, helper);
    vec_free(&sweep->helpers);
    vec_free(&sweep->launched);
    vec_free(&sweep->nested);
    ((struct sweep *)sweeps)[index] = copy;
}

typedef VEC(struct sweep) vec_sweeps;

/* Gives each sweep room for its events and all the headings that it might need. Returns the sum. */
static size_t plan_sweeps(vec_sweeps *sweeps, const struct build *build)
{
    struct profile *profile = build->profile;
    vec_zeroed(sweeps, profile->threads.count + 1);
    for (uint32_t i = 0; i < profile->threads.count; i++) {
        const struct thread_order *own = &build->orders[i];
        struct sweep *sweep = &sweeps->at[own->lender == NONE ? i : own->lender];
        sweep->room += own->events[ROLE_RANGES].count + own->events[ROLE_MARKS].count +
                       profile->threads.at[i].operations + 2;
        if (own->lender != NONE)
            vec_push(&sweep->helpers, (struct helper){.reader = reader_start(build, i)});
    }
    size_t nodes = 0;
    vec_each (sweep, sweeps) {
        sweep->build = build;
        sweep->range_tree = &profile->range_tree;
        sweep->thread = sweep == vec_last(sweeps) ? NONE : (uint32_t)(sweep - sweeps->at);
        sweep->first = sweep->end = (uint32_t)nodes;
        nodes += sweep->room;
    }
    return nodes + (size_t)profile->facts.without_launch + 1;
}

/* Whether a node's launch call, or its own start, is over by `time_ns`. */
static bool is_launched_by(const struct profile *profile, uint32_t node, int64_t time_ns)
{
    uint32_t event = profile->range_tree.event.at[node];
    if (event >= profile->facts.role_end[ROLE_WORK])
        return profile->events.start_ns.at[event] < time_ns;
    return slice_span(&profile->events, profile->sides.at[event].cuda.link).end_ns <= time_ns;
}

/* Preorder is the order of time, so what a crossed range still owns is a run after its subtree. */
static void add_reaches(struct profile *profile, struct sweep *sweep, uint32_t shift)
{
    struct range_tree *range_tree = &profile->range_tree;
    uint32_t limit = (sweep->headings.count > 1 ? sweep->headings.at[1].node : sweep->end) - shift;
    vec_sort(&sweep->crossed, number_order);
    vec_each (crossed, &sweep->crossed) {
        uint32_t node = *crossed - shift;
        int64_t end_ns = slice_span(&profile->events, range_tree->event.at[node]).end_ns;
        uint32_t end = forest_end(&range_tree->forest, node);
        bisect(end, limit, is_launched_by(profile, end, end_ns));
        vec_push(&range_tree->reaches, (struct reach){node, end});
    }
}

enum { NODES_PER_CHUNK = 1 << 20 };

static void number_events(void *context, size_t chunk)
{
    struct range_tree *range_tree = context;
    size_t end = MIN((chunk + 1) * NODES_PER_CHUNK, range_tree->event.count);
    for (size_t node = chunk * NODES_PER_CHUNK; node < end; node++)
        if (range_tree->event.at[node] != NONE)
            range_tree->node.at[range_tree->event.at[node]] = (uint32_t)node;
}

void build_range_tree(struct build *build)
{
    struct profile *profile = build->profile;
    struct range_tree *range_tree = &profile->range_tree;
    vec_sweeps sweeps = {0};
    size_t room = plan_sweeps(&sweeps, build);
    vec_resize(&range_tree->event, room);
    vec_resize(&range_tree->forest.depth, room);
    parallel_for(build->threads, sweeps.count, run_sweep, sweeps.at);

    uint32_t nodes = 0;
    vec_each (sweep, &sweeps) {
        size_t bytes = (sweep->end - sweep->first) * sizeof(uint32_t);
        memmove(range_tree->event.at + nodes, range_tree->event.at + sweep->first, bytes);
        memmove(range_tree->forest.depth.at + nodes, range_tree->forest.depth.at + sweep->first,
                bytes);
        nodes += sweep->end - sweep->first;
    }
    range_tree->event.count = range_tree->forest.depth.count = nodes;
    forest_index(&range_tree->forest);

    nodes = 0;
    vec_each (sweep, &sweeps) {
        uint32_t shift = sweep->first - nodes;
        add_reaches(profile, sweep, shift);
        vec_each (heading, &sweep->headings)
            heading->node -= shift;
        vec_append(&range_tree->headings, sweep->headings.at, sweep->headings.count);
        nodes += sweep->end - sweep->first;
        vec_free(&sweep->headings);
        vec_free(&sweep->crossed);
    }
    vec_free(&sweeps);
    vec_resize(&range_tree->node, profile->facts.role_end[ROLE_MARKS]);
    parallel_for(build->threads, nodes / NODES_PER_CHUNK + 1, number_events, range_tree);
}
