#include "analysis/exclusive.h"

#include "trace/merge.h"

void exclusive_init(struct exclusive *exclusive, const struct subset *subset)
{
    const struct profile *profile = subset->profile;
    *exclusive = (struct exclusive){.subset = subset};
    vec_each (stream, &profile->streams) {
        struct running_union covered = {0};
        struct merge merge = {0};
        if (stream->tracks.count < 2)
            continue;
        if (!exclusive->hidden_ns.count)
            vec_zeroed(&exclusive->hidden_ns, profile_role_events(profile, ROLE_WORK).count);
        merge_add_tracks(&merge, profile, stream->tracks, subset->window, NULL);
        for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
            struct span span = span_common(event_span((struct event){profile, id}), subset->window);
            exclusive->hidden_ns.at[id] =
                span_length(span) - span_length(running_union_add(&covered, span));
        }
        merge_free(&merge);
    }
}

void exclusive_free(struct exclusive *exclusive)
{
    vec_free(&exclusive->hidden_ns);
}
