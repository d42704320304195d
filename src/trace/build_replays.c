/* Gives each replayed graph node its chain of capture ranges, in one pass over the range tree. */
#include "stages.h"
#include "trace/range_tree.h"
#include "trace/replay.h"

_Static_assert(MOST_CAPTURE_RANGES <= 64, "each capture range has a bit in one word");

/* The ranges that were open at one site, and the chain that its last replay got. */
struct site_ranges {
    struct index_range ranges; /* innermost first */
    uint64_t left_out;         /* a bit for each of them */
    uint32_t link;
    bool is_known;
};

struct chains {
    struct profile *profile;
    struct site_ranges *sites;
    vec_u32 ranges;
    uint32_t *name_of_class; /* numbers the pairs of merged name and domain */
    uint32_t *owned_end;     /* by that number: the end of what such ranges own so far */
    struct interner links;
};

static void number_names(struct chains *chains)
{
    const struct profile *profile = chains->profile;
    struct interner names = {0};
    chains->name_of_class = memory_zeroed(profile->classes.count, sizeof *chains->name_of_class);
    for (size_t i = 0; i < profile->classes.count; i++) {
        const struct event_class *event_class = &profile->classes.at[i];
        if (event_class->kind != EVENT_RANGE)
            continue;
        const uint32_t key[] = {event_class->group, event_class->range.domain};
        chains->name_of_class[i] = intern(&names, key, sizeof key);
    }
    chains->owned_end = memory_zeroed(intern_count(&names), sizeof *chains->owned_end);
    intern_free(&names);
}

static uint32_t *owned_end_of(const struct chains *chains, uint32_t range)
{
    return &chains->owned_end[chains->name_of_class[chains->profile->events.item.at[range]]];
}

static struct index_range find_ranges(struct chains *chains, const struct node_site *site)
{
    const struct profile *profile = chains->profile;
    struct index_range ranges = {(uint32_t)chains->ranges.count, 0};
    if (site->thread == NONE)
        return ranges;
    struct span moment = {site->time_ns, site->time_ns};
    for (uint32_t node = range_tree_node_around(profile, site->thread, moment);
         node != NONE && ranges.count < MOST_CAPTURE_RANGES;
         node = range_tree_parent(profile, node)) {
        vec_push(&chains->ranges, profile->range_tree.event.at[node]);
        ranges.count++;
    }
    return ranges;
}

static uint32_t make_chain(struct chains *chains, struct index_range ranges, uint64_t left_out)
{
    struct replays *replays = &chains->profile->replays;
    uint32_t link = NONE;
    for (uint32_t i = ranges.count; i-- > 0;) {
        if (left_out >> i & 1)
            continue;
        const uint32_t key[] = {chains->ranges.at[ranges.first + i], link};
        link = intern(&chains->links, key, sizeof key);
        if (link == replays->links.count)
            vec_push(&replays->links, (struct capture_link){.range = key[0], .outer = key[1]});
    }
    return link;
}

static uint32_t chain_for(struct chains *chains, uint32_t site, uint32_t node)
{
    struct site_ranges *own = &chains->sites[site];
    bool is_new = !own->is_known;
    if (is_new)
        own->ranges = find_ranges(chains, &chains->profile->replays.sites.at[site]);
    uint64_t left_out = 0;
    for (uint32_t i = 0; i < own->ranges.count; i++)
        if (*owned_end_of(chains, chains->ranges.at[own->ranges.first + i]) > node)
            left_out |= UINT64_C(1) << i;
    if (is_new || own->left_out != left_out)
        own->link = make_chain(chains, own->ranges, left_out);
    own->left_out = left_out;
    own->is_known = true;
    return own->link;
}

static void link_nodes(struct chains *chains)
{
    struct profile *profile = chains->profile;
    struct replays *replays = &profile->replays;
    struct tally all = tally_all(profile);
    for (uint32_t node = 0; node < profile->range_tree.event.count; node++) {
        uint32_t event = profile->range_tree.event.at[node];
        if (event < replays->innermost.count && replays->innermost.at[event] != NONE) {
            uint32_t link = chain_for(chains, replays->innermost.at[event], node);
            replays->innermost.at[event] = link;
            if (link != NONE)
                work_add(&replays->links.at[link].replayed, tally_leaf(&all, event));
        } else if (event >= profile->facts.role_end[ROLE_WORK] &&
                   event < profile->facts.role_end[ROLE_RANGES]) {
            uint32_t *end = owned_end_of(chains, event);
            uint32_t reach = range_tree_reach(profile, node);
            *end = MAX(*end, reach);
        }
    }
    for (size_t i = replays->links.count; i-- > 0;) {
        const struct capture_link *link = &replays->links.at[i];
        if (link->outer != NONE)
            work_add(&replays->links.at[link->outer].replayed, link->replayed);
    }
}

void build_replays(struct build *build)
{
    struct replays *replays = &build->profile->replays;
    if (!replays->sites.count)
        return;
    struct chains chains = {.profile = build->profile,
                            .sites = memory_zeroed(replays->sites.count, sizeof *chains.sites)};
    vec_reserve(&chains.ranges, replays->sites.count);
    number_names(&chains);
    link_nodes(&chains);
    vec_free(&replays->sites);
    if (!replays->links.count)
        vec_free(&replays->innermost);
    free(chains.sites);
    free(chains.name_of_class);
    free(chains.owned_end);
    vec_free(&chains.ranges);
    intern_free(&chains.links);
}
