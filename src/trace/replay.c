#include "trace/replay.h"

#include "trace/range_tree.h"

size_t replay_chain(struct event event, uint32_t links[MOST_CAPTURE_RANGES])
{
    const struct capture_link *all = event.profile->replays.links.at;
    uint32_t innermost = replay_link(event.profile, event.id);
    size_t count = 0;
    for (uint32_t link = innermost; link != NONE; link = all[link].outer)
        count++;
    uint32_t link = innermost;
    for (size_t i = count; i-- > 0; link = all[link].outer)
        links[i] = link;
    return count;
}

void replay_add_path(struct buffer *out, struct event event)
{
    uint32_t links[MOST_CAPTURE_RANGES];
    size_t count = replay_chain(event, links);
    for (size_t i = 0; i < count; i++) {
        buffer_add(out, i ? " > " : "");
        buffer_add(out, event_name(replay_range(event.profile, links[i])));
    }
}

struct work replay_work_of(struct event range)
{
    struct work sum = {0};
    vec_each (link, &range.profile->replays.links)
        if (link->range == range.id)
            work_add(&sum, link->replayed);
    return sum;
}
