#include "range_level.h"

/* This runs on every open, so a thread that shows no sign of a loop is not read to its end. */
enum { MOST_FAMILIES = 2000, MOST_PASSED_OVER = 100000 };

struct level {
    struct range_reader *reader;
    MAP(struct range_family) families;
    size_t passed_over; /* since the last range that could be a step */
};

static void add_range(struct level *level, uint32_t node, enum range_role role)
{
    struct range_reader *reader = level->reader;
    struct event range = range_tree_member(reader->profile, node);
    uint32_t *known = &reader->families[reader->profile->events.item.at[range.id]];
    if (!*known)
        *known = 1 + intern_family(reader->texts, event_name(range));
    uint32_t name = event_class_of(range)->name;
    struct range_family *family =
        map_at(&level->families, known, sizeof *known,
               (struct range_family){.text = *known - 1,
                                     .role = role,
                                     .extent = SPAN_NONE,
                                     .first_name = name,
                                     .is_warm_up = event_means(range, MEANS_WARM_UP),
                                     .has_numbers = strpbrk(event_name(range), "0123456789"),
                                     .last = {.name = name, .weight = -1}});
    struct loop_range itself = loop_range_of(reader->profile, node);
    struct range_figures *last = &family->last;
    struct range_figures own = {name, itself.work.kernels, range_weight(reader, itself)};
    if (name == family->first_name && last->name != name) {
        family->distance = family->distance ? family->distance : family->nodes.count;
        bool is_regular = family->nodes.count == (family->restarts + 1) * family->distance;
        family->restarts = is_regular ? family->restarts + 1 : 0;
    }
    vec_push(&family->nodes, node);
    family->extent = span_union(family->extent, itself.span);
    family->weight += own.weight;
    family->kernels += own.kernels;
    family->names_vary |= name != family->first_name;
    family->alike += own.kernels == last->kernels && own.weight <= 2 * last->weight &&
                     last->weight <= 2 * own.weight;
    *last = own;
    level->passed_over = 0;
    reader->has_own_ranges |= role != RANGE_MODEL;
}

static void add_children(struct level *level, uint32_t parent)
{
    struct range_reader *reader = level->reader;
    const struct profile *profile = reader->profile;
    uint32_t end = loop_next_sibling(profile, parent);
    for (uint32_t node = parent + 1;
         node < end && reader->budget && level->families.count < MOST_FAMILIES &&
         level->passed_over < MOST_PASSED_OVER;
         reader->budget--) {
        struct event range = range_tree_event(profile, node);
        bool is_range =
            range.profile && !event_is_gpu_work(range) && event_kind(range) == EVENT_RANGE;
        enum range_role role = is_range ? event_range_role(range) : RANGE_OPERATOR;
        level->passed_over += is_range;
        if (role < RANGE_OPERATOR || role == RANGE_MODEL)
            add_range(level, node, role);
        if (role == RANGE_PROFILER || (range.profile && !is_range))
            node++;
        else
            node = loop_next_sibling(profile, node);
    }
}

vec_families range_level_read(struct range_reader *reader, const uint32_t *parents, size_t count)
{
    struct level level = {.reader = reader};
    for (size_t i = 0; i < count; i++)
        add_children(&level, parents[i]);
    intern_free(&level.families.keys);
    return (vec_families){level.families.at, level.families.count, level.families.capacity};
}
