/* Sorts each source, and spreads its rows over tracks in the profile's columns. */
#include "base/parallel.h"
#include "base/sort.h"
#include "stack.h"
#include "stages.h"

/* Rows are given back in steps as they are copied, so that both are never held in full. */
enum { ROWS_PER_RELEASE = 1 << 19 };

struct placing {
    struct source *source;
    vec_u32 order;  /* each row's level, and then its event */
    vec_u32 counts; /* each track's size, and then the end of what is still to fill */
    int64_t busy_ns;
};

struct layout {
    struct profile *profile;
    VEC(struct placing) placings;
};

static bool wraps(const struct profile *profile, const struct row *outer, const struct row *inner)
{
    return (profile->classes.at[outer->item].flags & CLASS_WRAPPER) &&
           !(profile->classes.at[inner->item].flags & CLASS_WRAPPER) &&
           outer->side.cuda.correlation == inner->side.cuda.correlation;
}

/* With backtraces on, a call has an outer row around it. The inner one is the call. */
static void drop_wrappers(const struct profile *profile, vec_rows *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = &rows->at[i];
        if (!(i + 1 < rows->count && wraps(profile, row, row + 1)) &&
            !(kept && wraps(profile, row, &rows->at[kept - 1])))
            rows->at[kept++] = *row;
    }
    rows->count = kept;
}

static void drop_repeats(vec_rows *rows)
{
    size_t kept = 0;
    vec_each (row, rows) {
        const struct row *last = kept ? &rows->at[kept - 1] : NULL;
        if (!last || last->start_ns != row->start_ns || last->item != row->item)
            rows->at[kept++] = *row;
    }
    rows->count = kept;
}

static void stack_source(void *context, size_t index)
{
    struct layout *layout = context;
    struct placing *placing = &layout->placings.at[index];
    struct source *source = placing->source;
    const vec_i64 *long_ns = &layout->profile->events.long_ns;
    rows_sort(&source->rows, long_ns);
    if (source->role == ROLE_CALLS)
        drop_wrappers(layout->profile, &source->rows);
    if (role_kinds[source->role]->repeats_rows)
        drop_repeats(&source->rows);
    if (source->role == ROLE_WORK)
        vec_each (row, &source->rows)
            placing->busy_ns = number_add(placing->busy_ns, length_unpack(long_ns, row->length));
    vec_resize(&placing->order, source->rows.count);
    rows_stack(&source->rows, long_ns, source->role == ROLE_RANGES, placing->order.at,
               &placing->counts);
}

static void scatter_source(void *context, size_t index)
{
    struct layout *layout = context;
    struct placing *placing = &layout->placings.at[index];
    struct profile *profile = layout->profile;
    vec_rows *rows = &placing->source->rows;
    while (rows->count) {
        const struct row *row = &rows->at[--rows->count];
        uint32_t *level_then_event = &placing->order.at[rows->count];
        uint32_t event = --placing->counts.at[*level_then_event];
        *level_then_event = event;
        profile->events.start_ns.at[event] = row->start_ns;
        profile->events.length.at[event] = row->length;
        profile->events.item.at[event] = row->item;
        profile->sides.at[event] = row->side;
        if (rows->count % ROWS_PER_RELEASE == 0)
            vec_trim(rows);
    }
}

/* The largest source goes first, so that no thread is left alone with it at the end. */
static void for_each_source(struct layout *layout, int threads, void (*work)(void *, size_t))
{
    vec_sort_by(each, &layout->placings, -(int64_t)each->source->rows.count);
    parallel_for(threads, layout->placings.count, work, layout);
}

/* Events are numbered by role; streams by GPU, busiest first; and threads as they are. */
static void sort_in_event_order(struct layout *layout)
{
    const struct stream *streams = layout->profile->streams.at;
    vec_sort_by(each, &layout->placings, each->source->owner);
    vec_sort_by(each, &layout->placings, -each->busy_ns);
    vec_sort_by(each, &layout->placings,
                each->source->role == ROLE_WORK ? streams[each->source->owner].gpu
                                                : (int64_t)NONE + each->source->role);
}

static uint32_t lay_out_tracks(struct layout *layout)
{
    struct profile *profile = layout->profile;
    struct stream *unsorted = profile->streams.at;
    uint32_t streams = 0;
    uint32_t events = 0;
    vec_zeroed(&profile->streams, profile->streams.count);
    vec_each (placing, &layout->placings) {
        struct source *source = placing->source;
        struct index_range tracks = {(uint32_t)profile->events.tracks.count,
                                     (uint32_t)placing->counts.count};
        if (source->role == ROLE_WORK) {
            struct stream *stream = &profile->streams.at[streams];
            *stream = unsorted[source->owner];
            stream->tracks = tracks;
            stream->busy_ns = placing->busy_ns;
            struct index_range *own = &profile->gpus.at[stream->gpu].streams;
            *own = (struct index_range){streams - own->count, own->count + 1};
            source->owner = streams++;
        } else {
            profile->threads.at[source->owner].tracks[source->role] = tracks;
        }
        vec_each (count, &placing->counts) {
            vec_push(&profile->events.tracks, (struct index_range){events, *count});
            vec_push(&profile->owners, (struct track_owner){source->role, source->owner});
            events += *count;
            *count = events;
        }
        for (size_t role = source->role; role < ROLES; role++)
            profile->facts.role_end[role] = events;
        if (!role_kinds[source->role]->is_background || !profile->facts.role_end[ROLE_CALLS])
            profile->facts.main_tracks = (uint32_t)profile->events.tracks.count;
    }
    free(unsorted);
    return events;
}

void build_tracks(struct build *build, vec_sources *sources)
{
    struct profile *profile = build->profile;
    struct layout layout = {.profile = profile};
    if (!sources->count)
        return;
    vec_each (source, sources)
        vec_push(&layout.placings, (struct placing){.source = source});
    for_each_source(&layout, build->threads, stack_source);
    sort_in_event_order(&layout);
    uint32_t events = lay_out_tracks(&layout);
    vec_resize(&profile->events.start_ns, events);
    vec_resize(&profile->events.length, events);
    vec_resize(&profile->events.item, events);
    vec_resize(&profile->sides, events);
    for_each_source(&layout, build->threads, scatter_source);

    vec_each (placing, &layout.placings) {
        if (placing->source->role == ROLE_WORK || role_kinds[placing->source->role]->is_background)
            vec_free(&placing->order);
        else
            build->orders[placing->source->owner].events[placing->source->role] = placing->order;
        vec_free(&placing->counts);
    }
    vec_free(&layout.placings);
}
