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

/* A thread with its helpers, and the part of the range tree that they fill. */
struct family {
    vec_u32 threads; /* the host first */
    uint32_t first;
    uint32_t end;
    VEC(struct heading) headings;
    vec_u32 crossed;
};

struct sweep {
    const struct build *build;
    struct range_tree *range_tree;
    struct family *family;
    vec_u32 launched;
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
    uint32_t node = sweep->family->end++;
    sweep->range_tree->event.at[node] = event;
    sweep->range_tree->forest.depth.at[node] = (uint32_t)depth;
    return node;
}

static void add_heading(struct sweep *sweep, enum heading_kind kind, uint32_t thread)
{
    uint32_t node = add_node(sweep, NONE, kind == HEADING_OUTSIDE);
    vec_push(&sweep->family->headings, (struct heading){node, kind, thread});
}

static int by_start(const void *a, const void *b, void *context)
{
    const int64_t *start_ns = context;
    uint32_t first = *(const uint32_t *)a;
    uint32_t second = *(const uint32_t *)b;
    int order = COMPARE(start_ns[first], start_ns[second]);
    return order ? order : COMPARE(first, second);
}

static void add_work(struct sweep *sweep, vec_u32 *work, size_t depth)
{
    if (work->count > 1)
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
    add_work(sweep, &sweep->launched, depth);
}

/* Closes the ranges that do not contain the reader's event. */
static void close_ranges(struct sweep *sweep, vec_open *open, const struct reader *reader)
{
    while (open->count && vec_last(open)->span.end_ns < reader->span.end_ns) {
        const struct open_range *range = &open->at[--open->count];
        if (range->span.end_ns > reader->span.start_ns && reader->role == ROLE_RANGES &&
            reader->thread == sweep->family->threads.at[0])
            vec_push(&sweep->family->crossed, range->node);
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
static void take_subtree(struct sweep *sweep, struct reader *reader, size_t depth, vec_open *spare)
{
    spare->count = 0;
    do {
        take(sweep, spare, reader, depth);
        if (reader->role != ROLES)
            close_ranges(sweep, spare, reader);
    } while (spare->count && reader->role != ROLES);
}

static void skip_subtree(struct reader *reader)
{
    struct span span = reader->span;
    bool is_parent = reader->role == ROLE_RANGES && span.end_ns > span.start_ns;
    do
        reader_advance(reader);
    while (is_parent && reader->role != ROLES && reader->span.end_ns <= span.end_ns);
}

/* A helper's subtrees that lie in none of the host's ranges stay under its own heading. */
struct helper {
    struct reader reader;
    VEC(struct reader) left_over;
};

static void graft(struct sweep *sweep, vec_open *open, struct helper *helper, vec_open *spare)
{
    struct span span = helper->reader.span;
    while (open->count && vec_last(open)->span.end_ns < span.start_ns)
        open->count--;
    bool may_move = helper->reader.role == ROLE_CALLS ||
                    sweep->build->profile->threads.at[helper->reader.thread].is_autograd;
    if (may_move && open->count && span_contains(open->at[0].span, span)) {
        take_subtree(sweep, &helper->reader, 1 + open->count, spare);
    } else {
        vec_push(&helper->left_over, helper->reader);
        skip_subtree(&helper->reader);
    }
}

static void add_outside(struct sweep *sweep, uint32_t thread, vec_u32 *calls)
{
    if (calls->count)
        add_heading(sweep, HEADING_OUTSIDE, thread);
    vec_each (call, calls)
        add_launch(sweep, *call, 2);
    vec_free(calls);
}

/* Takes back a thread's heading that nothing came under. */
static void drop_if_empty(struct sweep *sweep)
{
    struct family *family = sweep->family;
    if (family->headings.count && vec_last(&family->headings)->node + 1 == family->end) {
        family->headings.count--;
        family->end--;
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

static void sweep_host(struct sweep *sweep, struct helper *helpers, size_t count, vec_open *spare)
{
    struct reader host = reader_start(sweep->build, sweep->family->threads.at[0]);
    struct helper **heap = memory_zeroed(count, sizeof *heap);
    vec_open open = {0};
    vec_u32 outside = {0};
    for (size_t i = count; i-- > 0;) {
        heap[i] = &helpers[i];
        sift_helper(heap, count, i);
    }
    add_heading(sweep, HEADING_THREAD, host.thread);
    for (;;) {
        if (count && next_start_ns(&heap[0]->reader) < next_start_ns(&host)) {
            graft(sweep, &open, heap[0], spare);
            sift_helper(heap, count, 0);
            continue;
        }
        if (host.role == ROLES)
            break;
        close_ranges(sweep, &open, &host);
        if (host.role == ROLE_CALLS && !open.count) {
            vec_push(&outside, host.event);
            reader_advance(&host);
        } else {
            take(sweep, &open, &host, 1);
        }
    }
    add_outside(sweep, host.thread, &outside);
    drop_if_empty(sweep);
    vec_free(&open);
    free(heap);
}

static void sweep_family(struct sweep *sweep)
{
    size_t count = sweep->family->threads.count - 1;
    struct helper *helpers = memory_zeroed(count, sizeof *helpers);
    vec_open spare = {0};
    for (size_t i = 0; i < count; i++)
        helpers[i].reader = reader_start(sweep->build, sweep->family->threads.at[i + 1]);
    sweep_host(sweep, helpers, count, &spare);

    for (size_t i = 0; i < count; i++) {
        vec_u32 outside = {0};
        add_heading(sweep, HEADING_THREAD, helpers[i].reader.thread);
        vec_each (reader, &helpers[i].left_over) {
            if (reader->role == ROLE_CALLS)
                vec_push(&outside, reader->event);
            else
                take_subtree(sweep, reader, 1, &spare);
        }
        add_outside(sweep, helpers[i].reader.thread, &outside);
        drop_if_empty(sweep);
        vec_free(&helpers[i].left_over);
    }
    vec_free(&spare);
    free(helpers);
}

static void sweep_unlaunched(struct sweep *sweep)
{
    const struct profile *profile = sweep->build->profile;
    if (!profile->facts.without_launch)
        return;
    for (uint32_t work = 0; work < profile->facts.role_end[ROLE_WORK]; work++)
        if (profile->sides.at[work].cuda.link == NONE)
            vec_push(&sweep->launched, work);
    add_heading(sweep, HEADING_NO_LAUNCH, NONE);
    add_work(sweep, &sweep->launched, 1);
}

struct families {
    struct build *build;
    VEC(struct family) all; /* one for each thread, empty for a helper; then the unlaunched work */
};

static void run_sweep(void *context, size_t index)
{
    struct families *families = context;
    struct sweep sweep = {
        families->build, &families->build->profile->range_tree, &families->all.at[index], {0}};
    if (index + 1 == families->all.count)
        sweep_unlaunched(&sweep);
    else if (sweep.family->threads.count)
        sweep_family(&sweep);
    vec_free(&sweep.launched);
}

/* Gives each family room for its events and all the headings that it might need. */
static size_t make_room(struct families *families)
{
    const struct profile *profile = families->build->profile;
    vec_zeroed(&families->all, profile->threads.count + 1);
    const uint32_t *lenders = families->build->lenders;
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (lenders[i] == NONE)
            vec_push(&families->all.at[i].threads, i);
    for (uint32_t i = 0; i < profile->threads.count; i++)
        if (lenders[i] != NONE)
            vec_push(&families->all.at[lenders[i]].threads, i);

    size_t nodes = 0;
    vec_each (family, &families->all) {
        family->first = family->end = (uint32_t)nodes;
        vec_each (thread, &family->threads) {
            const vec_u32 *events = families->build->orders[*thread].events;
            nodes += events[ROLE_RANGES].count + events[ROLE_MARKS].count +
                     profile->threads.at[*thread].operations + 2;
        }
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
static void add_reaches(struct profile *profile, struct family *family, uint32_t shift)
{
    struct range_tree *range_tree = &profile->range_tree;
    uint32_t limit =
        (family->headings.count > 1 ? family->headings.at[1].node : family->end) - shift;
    vec_sort(&family->crossed, number_order);
    vec_each (crossed, &family->crossed) {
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
    struct families families = {.build = build};
    size_t room = make_room(&families);
    vec_resize(&range_tree->event, room);
    vec_resize(&range_tree->forest.depth, room);
    parallel_for(build->threads, families.all.count, run_sweep, &families);

    uint32_t nodes = 0;
    vec_each (family, &families.all) {
        size_t bytes = (family->end - family->first) * sizeof(uint32_t);
        memmove(range_tree->event.at + nodes, range_tree->event.at + family->first, bytes);
        memmove(range_tree->forest.depth.at + nodes, range_tree->forest.depth.at + family->first,
                bytes);
        nodes += family->end - family->first;
    }
    range_tree->event.count = range_tree->forest.depth.count = nodes;
    forest_index(&range_tree->forest);

    nodes = 0;
    vec_each (family, &families.all) {
        uint32_t shift = family->first - nodes;
        add_reaches(profile, family, shift);
        vec_each (heading, &family->headings)
            vec_push(&range_tree->headings,
                     (struct heading){heading->node - shift, heading->kind, heading->thread});
        nodes += family->end - family->first;
        vec_free(&family->threads);
        vec_free(&family->headings);
        vec_free(&family->crossed);
    }
    vec_free(&families.all);
    vec_resize(&range_tree->node, profile->facts.role_end[ROLE_MARKS]);
    parallel_for(build->threads, nodes / NODES_PER_CHUNK + 1, number_events, range_tree);
}
