#include "analysis/flame.h"
#include "support/test.h"

static void fill_at_random(struct flame *flame, struct random *random, int64_t least_self_ns)
{
    flame_init(flame);
    for (int i = 0; i < 200; i++) {
        uint32_t parent = (uint32_t)random_between(random, 0, (int64_t)flame->frames.count - 1);
        struct short_text name = short_text_of("%d", (int)random_between(random, 0, 5));
        uint32_t frame = flame_enter(flame, parent, name.text, name.text);
        flame->frames.at[frame].self_ns += random_between(random, least_self_ns, 9);
    }
}

/* Whether the children lie side by side from the frame's left edge, and leave its self time. */
static bool is_tiled(const struct flame *flame, uint32_t id)
{
    const struct frame *frames = flame->frames.at;
    const struct frame *own = &frames[id];
    int64_t edge_ns = own->offset_ns;
    uint32_t previous = NONE;
    for (uint32_t at = id + 1; at < own->end; previous = at, at = frames[at].end) {
        const struct frame *child = &frames[at];
        if (child->parent != id || child->depth != own->depth + 1 || child->offset_ns != edge_ns ||
            child->previous != previous || !child->later != (child->end == own->end) ||
            child->width_ns > child->total_ns || child->total_ns <= 0 ||
            (previous != NONE && child->total_ns > frames[previous].total_ns))
            return false;
        edge_ns += child->width_ns;
    }
    return own->self_ns >= 0 && edge_ns + own->self_ns == own->offset_ns + own->width_ns;
}

TEST(children_tile_their_parent_heaviest_first_even_where_they_overlap)
{
    for (unsigned seed = 0; seed < 40; seed++) {
        struct random random = random_seeded(seed);
        struct flame flame;
        bool overlaps = seed % 2;
        int64_t sum_ns = 0;
        fill_at_random(&flame, &random, overlaps ? -9 : 0);
        vec_each (frame, &flame.frames)
            sum_ns += frame->self_ns;
        flame_finish(&flame);
        ck_assert(overlaps || flame.frames.at[FLAME_ROOT].total_ns == sum_ns);
        for (uint32_t id = 0; id < flame.frames.count; id++)
            if (!is_tiled(&flame, id) || flame_find(&flame, flame.frames.at[id].key) != id)
                ck_abort_msg("seed %u, frame %u", seed, id);
        flame_free(&flame);
    }
}
