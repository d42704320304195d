#include "analysis/flame.h"

#include <xxhash.h>

#include "base/sort.h"

static uint32_t enter_key(struct flame *flame, uint32_t parent, uint64_t key, uint32_t name)
{
    (void)map_at(&flame->frames, &key, sizeof key,
                 (struct frame){.key = key, .name = name, .parent = parent, .event = NO_EVENT});
    return flame->frames.id;
}

void flame_init(struct flame *flame)
{
    *flame = (struct flame){0};
    enter_key(flame, NONE, 0, intern_text(&flame->names, "all"));
}

void flame_free(struct flame *flame)
{
    map_free(&flame->frames);
    vec_free(&flame->positions);
    intern_free(&flame->names);
    *flame = (struct flame){0};
}

uint32_t flame_enter(struct flame *flame, uint32_t parent, const char *identity, const char *name)
{
    uint64_t key = XXH3_64bits_withSeed(identity, strlen(identity), flame->frames.at[parent].key);
    uint32_t shown = intern_text(&flame->names, name);
    uint32_t frame = enter_key(flame, parent, key, shown);
    if (flame->frames.at[frame].name != shown)
        flame->frames.at[frame].name = intern_text(&flame->names, identity);
    return frame;
}

void frame_add_instances(struct frame *frame, int64_t count, struct event longest)
{
    frame->count += count;
    if (!longest.profile)
        return;
    if (!frame->event.profile ||
        span_length(event_span(longest)) > span_length(event_span(frame->event)))
        frame->event = longest;
}

/* What flame_finish() keeps of a frame while it places the frame's children. */
struct brood {
    uint32_t size; /* of the subtree */
    uint32_t children;
    int64_t children_ns;
    uint32_t placed_size;
    int64_t placed_ns;
    uint32_t last_placed;
};

/* A parent is entered before its children, so totals add up backwards. */
static void add_up(struct flame *flame, struct brood *broods)
{
    for (size_t id = flame->frames.count; id-- > 0;) {
        struct frame *frame = &flame->frames.at[id];
        frame->total_ns = MAX(number_add(frame->self_ns, broods[id].children_ns), 0);
        broods[id].size++;
        broods[id].last_placed = NONE;
        if (frame->parent == NONE || !frame->total_ns)
            continue;
        struct brood *above = &broods[frame->parent];
        above->size += broods[id].size;
        above->children++;
        above->children_ns = number_add(above->children_ns, frame->total_ns);
    }
}

/* Orders the siblings, and gives each a position that counts from its parent's. */
static void place_siblings(struct flame *flame, struct brood *broods)
{
    vec_keyed order = {0};
    vec_resize(&flame->positions, flame->frames.count);
    flame->positions.at[FLAME_ROOT] = FLAME_ROOT;
    flame->frames.at[FLAME_ROOT].previous = NONE;
    for (uint32_t id = FLAME_ROOT + 1; id < flame->frames.count; id++) {
        flame->positions.at[id] = NONE;
        if (flame->frames.at[id].total_ns)
            vec_push(&order, (struct keyed){-flame->frames.at[id].total_ns, id});
    }
    sort_keyed(order.at, order.count);
    vec_each (each, &order) {
        struct frame *frame = &flame->frames.at[each->item];
        struct brood *above = &broods[frame->parent];
        flame->positions.at[each->item] = 1 + above->placed_size;
        frame->offset_ns = above->placed_ns;
        frame->previous = above->last_placed;
        frame->later = --above->children;
        above->last_placed = flame->positions.at[each->item];
        above->placed_size += broods[each->item].size;
        above->placed_ns = number_add(above->placed_ns, frame->total_ns);
    }
    vec_free(&order);
}

/* Where a time among a frame's children falls within that frame's width. */
static int64_t scaled(int64_t ns, const struct frame *parent, const struct brood *brood)
{
    int64_t whole_ns = MAX(parent->total_ns, brood->children_ns);
    if (whole_ns == parent->width_ns)
        return ns;
    int64_t part_ns = number_rounded((double)ns / (double)whole_ns * (double)parent->width_ns);
    return MIN(part_ns, parent->width_ns);
}

void flame_finish(struct flame *flame)
{
    struct brood *broods = memory_zeroed(flame->frames.count, sizeof *broods);
    add_up(flame, broods);
    place_siblings(flame, broods);
    uint32_t *positions = flame->positions.at;
    struct frame *sorted = memory_zeroed(broods[FLAME_ROOT].size, sizeof *sorted);
    for (uint32_t id = 0; id < flame->frames.count; id++) {
        struct frame frame = flame->frames.at[id];
        uint32_t above = frame.parent;
        if (above != NONE && positions[above] == NONE)
            positions[id] = NONE;
        if (positions[id] == NONE)
            continue;
        frame.width_ns = frame.total_ns;
        if (above != NONE) {
            frame.parent = positions[above];
            struct frame *parent = &sorted[frame.parent];
            int64_t from_ns = scaled(frame.offset_ns, parent, &broods[above]);
            int64_t to_ns =
                scaled(number_add(frame.offset_ns, frame.total_ns), parent, &broods[above]);
            frame.width_ns = to_ns - from_ns;
            frame.offset_ns = parent->offset_ns + from_ns;
            frame.depth = parent->depth + 1;
            if (frame.previous != NONE)
                frame.previous += frame.parent;
            positions[id] += frame.parent;
            parent->self_ns -= frame.width_ns;
        }
        frame.self_ns = frame.width_ns;
        frame.end = positions[id] + broods[id].size;
        sorted[positions[id]] = frame;
    }
    free(flame->frames.at);
    flame->frames.at = sorted;
    flame->frames.count = flame->frames.capacity = broods[FLAME_ROOT].size;
    free(broods);
}

uint32_t flame_find(const struct flame *flame, uint64_t key)
{
    uint32_t id = intern_find(&flame->frames.keys, &key, sizeof key);
    return id == NONE ? NONE : flame->positions.at[id];
}

void flame_rank(const struct flame *flame, uint32_t frame, vec_flame_sums *sums)
{
    const struct frame *frames = flame->frames.at;
    uint32_t *places = memory_zeroed(intern_count(&flame->names), sizeof *places); /* plus 1 */
    sums->count = 0;
    for (uint32_t child = frame + 1; flame->is_bottom_up && child < frames[frame].end;
         child = frames[child].end)
        vec_push(sums, (struct flame_sum){child, frames[child].width_ns, frames[child].count});
    for (uint32_t each = frame; !flame->is_bottom_up && each < frames[frame].end; each++) {
        const struct frame *own = &frames[each];
        if (!own->self_ns)
            continue;
        if (!places[own->name]) {
            vec_push(sums, (struct flame_sum){.heaviest = each});
            places[own->name] = (uint32_t)sums->count;
        }
        struct flame_sum *sum = &sums->at[places[own->name] - 1];
        sum->self_ns += own->self_ns;
        sum->count += own->count;
        if (own->self_ns > frames[sum->heaviest].self_ns)
            sum->heaviest = each;
    }
    vec_sort_by(sum, sums, -sum->self_ns);
    free(places);
}
