#include "analysis/breakdown.h"

#include "trace/merge.h"

/* Compute hides NCCL, and both hide copies. */
enum { CLASSES = ACTIVITY_COPY + 1 };

struct breakdown breakdown_of(struct gpu_scope on, struct span stretch)
{
    const struct profile *profile = on.subset->profile;
    struct coverage busy = {0};
    struct coverage kept[CLASSES] = {0};
    struct coverage all_up_to[CLASSES] = {0}; /* all work of that class and of those before it */
    struct coverage with_kept[CLASSES] = {0}; /* all of those before it, and its own kept work */
    struct merge merge = {0};
    if (span_length(stretch))
        merge_add_tracks(&merge, profile, profile_gpu_tracks(profile, on.gpu), stretch, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event work = {profile, id};
        struct span span = span_common(event_span(work), stretch);
        size_t own = MIN(event_label(work)->activity, (size_t)ACTIVITY_COPY);
        bool is_kept = subset_has(on.subset, id);
        if (is_kept) {
            coverage_add(&busy, span);
            coverage_add(&kept[own], span);
        }
        for (size_t class = own; class < CLASSES; class ++) {
            coverage_add(&all_up_to[class], span);
            if (class > own || is_kept)
                coverage_add(&with_kept[class], span);
        }
    }
    merge_free(&merge);
    struct breakdown breakdown = {
        .span_ns = span_length(stretch),
        .busy_ns = busy.total_ns,
        .compute_ns = kept[ACTIVITY_COMPUTE].total_ns,
        .nccl_ns = kept[ACTIVITY_NCCL].total_ns,
        .copy_ns = kept[ACTIVITY_COPY].total_ns,
        .exposed_nccl_ns = with_kept[ACTIVITY_NCCL].total_ns - all_up_to[ACTIVITY_COMPUTE].total_ns,
        .exposed_copy_ns = with_kept[ACTIVITY_COPY].total_ns - all_up_to[ACTIVITY_NCCL].total_ns,
        .idle_ns = span_length(stretch) - all_up_to[ACTIVITY_COPY].total_ns,
    };
    breakdown.left_out_ns = all_up_to[ACTIVITY_COPY].total_ns - breakdown.compute_ns -
                            breakdown.exposed_nccl_ns - breakdown.exposed_copy_ns;
    return breakdown;
}

const char *breakdown_bound(const struct breakdown *breakdown)
{
    static const char *const names[] = {"compute", "communication", "copies", "idle", "mixed"};
    const int64_t parts[] = {breakdown->compute_ns, breakdown->exposed_nccl_ns,
                             breakdown->exposed_copy_ns, breakdown->idle_ns,
                             breakdown->left_out_ns};
    if (breakdown->span_ns < MILLISECOND_NS)
        return NULL;
    size_t top = 0;
    for (size_t i = 1; i < LENGTH(parts); i++)
        top = parts[i] > parts[top] ? i : top;
    double span = (double)breakdown->span_ns;
    bool leads = (double)parts[top] >= 0.5 * span;
    for (size_t i = 0; i < LENGTH(parts); i++)
        leads = leads && (i == top || (double)(parts[top] - parts[i]) >= 0.15 * span);
    return leads ? names[top] : "mixed";
}

void breakdown_each_exposed(struct gpu_scope on, enum activity activity,
                            void (*take)(void *context, struct event work, int64_t exposed_ns),
                            void *context)
{
    const struct profile *profile = on.subset->profile;
    VEC(struct span) hiding = {0};
    vec_u32 own = {0};
    struct coverage hidden = {0};
    struct merge merge = {0};
    merge_add_tracks(&merge, profile, profile_gpu_tracks(profile, on.gpu), on.subset->window, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event work = {profile, id};
        if (event_label(work)->activity < activity)
            vec_push(&hiding, coverage_add(&hidden, event_span(work)));
        else if (event_label(work)->activity == activity && subset_has(on.subset, id))
            vec_push(&own, id);
    }
    merge_free(&merge);

    struct coverage taken = {0};
    size_t first = 0;
    vec_each (id, &own) {
        struct event work = {profile, *id};
        struct span part = coverage_add(&taken, span_common(event_span(work), on.subset->window));
        int64_t exposed_ns = span_length(part);
        while (first < hiding.count && hiding.at[first].end_ns <= part.start_ns)
            first++;
        for (size_t i = first; i < hiding.count && hiding.at[i].start_ns < part.end_ns; i++)
            exposed_ns -= span_overlap(hiding.at[i], part);
        take(context, work, exposed_ns);
    }
    vec_free(&hiding);
    vec_free(&own);
}
