/* Projects each range onto one GPU: from the first start to the last end of what it launched there.
 */
#include "stack.h"
#include "stages.h"

/* Deeper ranges are single operators, whose kernels show them as well. */
enum { DEEPEST_PROJECTED = 8 };

struct level {
    uint32_t range; /* the open one, or NONE */
    struct span span;
    vec_rows rows;
};

struct projection {
    struct slices *slices;
    struct level levels[DEEPEST_PROJECTED];
    size_t open;
};

static void close_to(struct projection *projection, size_t depth)
{
    while (projection->open > depth) {
        struct level *level = &projection->levels[--projection->open];
        if (!span_exists(level->span))
            continue;
        if (projection->open)
            level[-1].span = span_union(level[-1].span, level->span);
        if (level->range != NONE)
            vec_push(&level->rows, (struct row){
                                       .start_ns = level->span.start_ns,
                                       .length = length_pack(&projection->slices->long_ns,
                                                             span_length(level->span)),
                                       .item = level->range,
                                   });
    }
}

static void project_thread(struct projection *projection, const struct profile *profile,
                           uint32_t root, struct run work)
{
    const struct outline *outline = &profile->outline;
    uint32_t end = forest_end(&outline->forest, root);
    for (uint32_t node = root + 1; node < end; node++) {
        uint32_t event = outline->event.at[node];
        size_t depth = outline->forest.depth.at[node] - 1;
        close_to(projection, depth);
        if (event - work.first < work.count && projection->open) {
            struct level *innermost = &projection->levels[projection->open - 1];
            innermost->span = span_union(innermost->span, slice_span(&profile->events, event));
        } else if (depth < DEEPEST_PROJECTED && event >= profile->facts.role_end[ROLE_WORK]) {
            projection->levels[depth].range = event;
            projection->levels[depth].span = SPAN_NONE;
            projection->open = depth + 1;
        }
    }
    close_to(projection, 0);
}

static void add_tracks(struct slices *slices, vec_rows *rows)
{
    uint32_t *levels = memory_resize(NULL, rows->count, sizeof *levels);
    vec_u32 next = {0};
    rows_sort(rows, &slices->long_ns);
    rows_stack(rows, &slices->long_ns, false, levels, &next);
    size_t end = slices->item.count;
    vec_each (count, &next) {
        vec_push(&slices->tracks, (struct run){(uint32_t)end, *count});
        end += *count;
        *count = vec_last(&slices->tracks)->first;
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

void build_projection(struct slices *ranges, const struct profile *profile, uint32_t gpu)
{
    struct run streams = profile->gpus.at[gpu].streams;
    const struct stream *first = &profile->streams.at[streams.first];
    const struct stream *last = first + streams.count - 1;
    struct run work = profile_events_of(
        profile, (struct run){first->tracks.first,
                              last->tracks.first + last->tracks.count - first->tracks.first});

    bool *uses_gpu = memory_zeroed(profile->processes.count, sizeof *uses_gpu);
    for (const struct stream *stream = first; stream <= last; stream++)
        uses_gpu[stream->process] = true;
    struct projection projection = {.slices = ranges};
    vec_each (heading, &profile->outline.headings)
        if (heading->kind == HEADING_THREAD &&
            uses_gpu[profile->threads.at[heading->thread].process])
            project_thread(&projection, profile, heading->node, work);
    free(uses_gpu);

    for (size_t depth = 0; depth < DEEPEST_PROJECTED; depth++)
        add_tracks(ranges, &projection.levels[depth].rows);
    slice_index_build(&ranges->index, ranges);
}
