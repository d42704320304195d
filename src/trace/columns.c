#include "trace/columns.h"

#define ADD(columns, vec) vec_push(columns, (struct column_ref){&(vec), sizeof *(vec).at})

static void add_slices(vec_columns *columns, struct slices *slices)
{
    ADD(columns, slices->start_ns);
    ADD(columns, slices->length);
    ADD(columns, slices->item);
    ADD(columns, slices->long_ns);
    ADD(columns, slices->tracks);
    ADD(columns, slices->index.covered_ns);
    ADD(columns, slices->index.longest);
    ADD(columns, slices->index.start_ns);
}

vec_columns profile_columns(struct profile *profile)
{
    vec_columns columns = {0};
    ADD(&columns, profile->strings.bytes);
    ADD(&columns, profile->strings.ends);
    ADD(&columns, profile->classes);
    ADD(&columns, profile->owners);
    ADD(&columns, profile->processes);
    ADD(&columns, profile->threads);
    ADD(&columns, profile->streams);
    ADD(&columns, profile->idle_streams);
    ADD(&columns, profile->stream_calls);
    ADD(&columns, profile->stream_waits);
    ADD(&columns, profile->messages);
    ADD(&columns, profile->devices);
    ADD(&columns, profile->gpus);
    ADD(&columns, profile->series);
    ADD(&columns, profile->counter_points);
    ADD(&columns, profile->counter_peaks);
    ADD(&columns, profile->heaps);
    ADD(&columns, profile->allocations);
    ADD(&columns, profile->warnings);
    add_slices(&columns, &profile->events);
    ADD(&columns, profile->sides);
    ADD(&columns, profile->launched);
    ADD(&columns, profile->lost_ns);
    ADD(&columns, profile->range_tree.forest.depth);
    ADD(&columns, profile->range_tree.forest.shallowest[0]);
    ADD(&columns, profile->range_tree.forest.shallowest[1]);
    ADD(&columns, profile->range_tree.forest.parent);
    ADD(&columns, profile->range_tree.event);
    ADD(&columns, profile->range_tree.node);
    ADD(&columns, profile->range_tree.headings);
    ADD(&columns, profile->range_tree.reaches);
    ADD(&columns, profile->range_tree.work_before);
    ADD(&columns, profile->pileups.all);
    ADD(&columns, profile->pileups.events);
    ADD(&columns, profile->pileups.latest_end_ns);
    ADD(&columns, profile->replays.sites);
    ADD(&columns, profile->replays.innermost);
    ADD(&columns, profile->replays.links);
    for (size_t gpu = 0; profile->overlays && gpu < profile->gpus.count; gpu++) {
        add_slices(&columns, &profile->overlays[gpu].unions);
        add_slices(&columns, &profile->overlays[gpu].ranges);
    }
    return columns;
}
