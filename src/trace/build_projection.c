/* Projects each range onto one GPU: from the first start to the last end of its work there. */
#include "stack.h"
#include "stages.h"
#include "trace/range_tree.h"

/* Deeper ranges are single operators, whose kernels show them as well. */
enum { DEEPEST_PROJECTED = 8, NODES_PER_BLOCK = 512 };

struct level {
    uint32_t range; /* the open one; NONE for the work outside any */
    struct span span;
    struct span crossed; /* of the work that it owns past its subtree, which is not its parent's */
    vec_rows rows;
};

struct projection {
    struct slices *slices;
    struct level levels[DEEPEST_PROJECTED];
    size_t open;
    VEC(struct span) blocks; /* the GPU's work in each block of nodes; only where ranges cross */
};

static void close_to(struct projection *projection, size_t depth)
{
    while (projection->open > depth) {
        struct level *level = &projection->levels[--projection->open];
        if (projection->open)
            level[-1].span = span_union(level[-1].span, level->span);
        level->span = span_union(level->span, level->crossed);
        if (span_exists(level->span) && level->range != NONE)
            vec_push(&level->rows, (struct row){
                                       .start_ns = level->span.start_ns,
                                       .length = length_pack(&projection->slices->long_ns,
                                                             span_length(level->span)),
                                       .item = level->range,
                                   });
    }
}

static struct span work_span(const struct projection *projection, const struct profile *profile,
                             uint32_t from, uint32_t to, struct index_range work)
{
    struct span span = SPAN_NONE;
    for (uint32_t node = from; node < to; node++) {
        uint32_t event = profile->range_tree.event.at[node];
        if (node % NODES_PER_BLOCK == 0 && to - node >= NODES_PER_BLOCK &&
            node / NODES_PER_BLOCK < projection->blocks.count) {
            span = span_union(span, projection->blocks.at[node / NODES_PER_BLOCK]);
            node += NODES_PER_BLOCK - 1;
        } else if (event - work.first < work.count) {
            span = span_union(span, slice_span(&profile->events, event));
        }
    }
    return span;
}

static void project_thread(struct projection *projection, const struct profile *profile,
                           uint32_t root, struct index_range work)
{
    const struct range_tree *range_tree = &profile->range_tree;
    uint32_t end = forest_end(&range_tree->forest, root);
    for (uint32_t node = root + 1; node < end; node++) {
        uint32_t event = range_tree->event.at[node];
        size_t depth = range_tree->forest.depth.at[node] - 1;
        close_to(projection, depth);
        if (event - work.first < work.count && projection->open) {
            struct level *innermost = &projection->levels[projection->open - 1];
            innermost->span = span_union(innermost->span, slice_span(&profile->events, event));
        } else if (depth < DEEPEST_PROJECTED && event >= profile->facts.role_end[ROLE_WORK]) {
            projection->levels[depth].range = event;
            projection->levels[depth].span = SPAN_NONE;
            projection->levels[depth].crossed =
                range_tree->reaches.count
                    ? work_span(projection, profile, forest_end(&range_tree->forest, node),
                                range_tree_reach(profile, node), work)
                    : SPAN_NONE;
            projection->open = depth + 1;
        }
    }
    close_to(projection, 0);
}

/* A track that holds only the odd overlap goes to `sparse`, to follow those of deeper levels. */
static void add_tracks(struct slices *slices, vec_rows *rows, vec_runs *sparse)
{
    uint32_t *levels = memory_resize(NULL, rows->count, sizeof *levels);
    vec_u32 next = {0};
    rows_sort(rows, &slices->long_ns);
    rows_stack(rows, &slices->long_ns, false, levels, &next);
    size_t end = slices->item.count;
    vec_each (count, &next) {
        struct index_range track = {(uint32_t)end, *count};
        if (count > next.at && track.count < rows->count / 8)
            vec_push(sparse, track);
        else
            vec_push(&slices->tracks, track);
        end += track.count;
        *count = track.first;
    }
    vec_resize(&slices->start_ns, end);
    vec_resize(&slices->length, end);
    vec_resize(&slices->item, end);
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t slice = next.at[levels[i]]++;
        slices->start_ns.at[slice] = rows->at[i].start_ns;
        slices->length.at[slice] = rows->at[i].length;
        slices->item.at[slice] = rows->at[i].item;
    }
    vec_free(&next);
    vec_free(rows);
    free(levels);
}

static bool is_feeder(const struct profile *profile, uint32_t thread)
{
    return profile->processes.at[profile->threads.at[thread].process].feeder == thread;
}

void build_projection(struct slices *ranges, const struct profile *profile, uint32_t gpu)
{
    struct index_range streams = profile->gpus.at[gpu].streams;
    const struct stream *first = &profile->streams.at[streams.first];
    const struct stream *last = first + streams.count - 1;
    struct index_range work = profile_events_of(profile, profile_gpu_tracks(profile, gpu));

    bool *uses_gpu = memory_zeroed(profile->processes.count, sizeof *uses_gpu);
    for (const struct stream *stream = first; stream <= last; stream++)
        uses_gpu[stream->process] = true;
    struct projection projection = {.slices = ranges};
    for (uint32_t node = 0; profile->range_tree.reaches.count &&
                            node + NODES_PER_BLOCK <= profile->range_tree.event.count;
         node += NODES_PER_BLOCK)
        vec_push(&projection.blocks,
                 work_span(&projection, profile, node, node + NODES_PER_BLOCK, work));
    /* The thread that feeds a GPU has its steps, so its tracks come before any other's. */
    vec_runs sparse = {0};
    for (int pass = 0; pass < 2; pass++) {
        vec_each (heading, &profile->range_tree.headings)
            if (heading->kind == HEADING_THREAD &&
                uses_gpu[profile->threads.at[heading->thread].process] &&
                is_feeder(profile, heading->thread) == !pass)
                project_thread(&projection, profile, heading->node, work);
        for (size_t depth = 0; depth < DEEPEST_PROJECTED; depth++)
            add_tracks(ranges, &projection.levels[depth].rows, &sparse);
    }
    vec_append(&ranges->tracks, sparse.at, sparse.count);
    vec_free(&sparse);
    vec_free(&projection.blocks);
    free(uses_gpu);
    slice_index_build(&ranges->index, ranges);
}
