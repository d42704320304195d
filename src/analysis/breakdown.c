#include "analysis/breakdown.h"

/* Work comes in order of start. */
static void cover(struct cover *own, struct span span, struct span stretch)
{
    if (span.end_ns <= own->until_ns)
        return;
    own->ns += span_overlap((struct span){MAX(span.start_ns, own->until_ns), span.end_ns}, stretch);
    own->until_ns = span.end_ns;
}

/* The covers of a sweep. Each but the first has one for each class. */
enum {
    BUSY,
    KEPT,
    ALL_UP_TO = KEPT + BREAKDOWN_CLASSES,      /* all work of that class and of those before it */
    WITH_KEPT = ALL_UP_TO + BREAKDOWN_CLASSES, /* all of those before it, and its own kept work */
};

static void add_work(struct breakdown_sweep *sweep, struct event work, struct span stretch)
{
    struct cover *covers = sweep->covers;
    struct span span = event_span(work);
    size_t own = MIN(event_class_of(work)->activity, (size_t)ACTIVITY_COPY);
    bool is_kept = subset_has(sweep->on.subset, work.id);
    if (is_kept) {
        cover(&covers[BUSY], span, stretch);
        cover(&covers[KEPT + own], span, stretch);
    }
    for (size_t later = own; later < BREAKDOWN_CLASSES; later++) {
        cover(&covers[ALL_UP_TO + later], span, stretch);
        if (later > own || is_kept)
            cover(&covers[WITH_KEPT + later], span, stretch);
    }
}

/* Adds up to `most` operations that start before `end_ns`. Returns whether that was all of them. */
static bool advance(struct breakdown_sweep *sweep, struct span stretch, int64_t end_ns, size_t most)
{
    for (uint32_t id = 0, track = 0; merge_next_ns(&sweep->merge) < end_ns; most--) {
        if (!most)
            return false;
        merge_next(&sweep->merge, &id, &track);
        add_work(sweep, (struct event){sweep->on.subset->profile, id}, stretch);
    }
    return true;
}

struct breakdown breakdown_next(struct breakdown_sweep *sweep, struct span stretch)
{
    const struct profile *profile = sweep->on.subset->profile;
    struct index_range tracks = profile_gpu_tracks(profile, sweep->on.gpu);
    struct cover *covers = sweep->covers;
    if (!span_length(stretch))
        return (struct breakdown){0};
    for (size_t i = 0; i < LENGTH(sweep->covers); i++)
        covers[i].ns = span_overlap((struct span){stretch.start_ns, covers[i].until_ns}, stretch);
    /* Starting anew costs a search of each track, so it is for passing more work than that. */
    if (!sweep->has_begun || stretch.start_ns < sweep->until_ns ||
        !advance(sweep, stretch, stretch.start_ns, tracks.count)) {
        for (size_t i = 0; i < LENGTH(sweep->covers); i++)
            covers[i] = (struct cover){.until_ns = stretch.start_ns};
        merge_free(&sweep->merge);
        merge_add_tracks(&sweep->merge, profile, tracks,
                         (struct span){stretch.start_ns, SPAN_ALL.end_ns}, NULL);
    }
    advance(sweep, stretch, stretch.end_ns, SIZE_MAX);
    sweep->has_begun = true;
    sweep->until_ns = stretch.end_ns;

    const struct cover *all_up_to = &covers[ALL_UP_TO];
    const struct cover *with_kept = &covers[WITH_KEPT];
    struct breakdown breakdown = {
        .span_ns = span_length(stretch),
        .busy_ns = covers[BUSY].ns,
        .compute_ns = covers[KEPT + ACTIVITY_COMPUTE].ns,
        .nccl_ns = covers[KEPT + ACTIVITY_NCCL].ns,
        .copy_ns = covers[KEPT + ACTIVITY_COPY].ns,
        .exposed_nccl_ns = with_kept[ACTIVITY_NCCL].ns - all_up_to[ACTIVITY_COMPUTE].ns,
        .exposed_copy_ns = with_kept[ACTIVITY_COPY].ns - all_up_to[ACTIVITY_NCCL].ns,
        .idle_ns = span_length(stretch) - all_up_to[ACTIVITY_COPY].ns,
    };
    breakdown.left_out_ns = all_up_to[ACTIVITY_COPY].ns - breakdown.compute_ns -
                            breakdown.exposed_nccl_ns - breakdown.exposed_copy_ns;
    return breakdown;
}

void breakdown_sweep_free(struct breakdown_sweep *sweep)
{
    merge_free(&sweep->merge);
}

struct breakdown breakdown_of(struct gpu_scope on, struct span stretch)
{
    struct breakdown_sweep sweep = {.on = on};
    struct breakdown breakdown = breakdown_next(&sweep, stretch);
    breakdown_sweep_free(&sweep);
    return breakdown;
}

const char *breakdown_leader(const struct breakdown *breakdown)
{
    static const char *const names[] = {"compute", "communication", "copies", "idle", "mixed"};
    const int64_t parts[] = {breakdown->compute_ns, breakdown->exposed_nccl_ns,
                             breakdown->exposed_copy_ns, breakdown->idle_ns,
                             breakdown->left_out_ns};
    size_t top = 0;
    for (size_t i = 1; i < LENGTH(parts); i++)
        top = parts[i] > parts[top] ? i : top;
    double span = (double)breakdown->span_ns;
    bool leads = (double)parts[top] >= 0.5 * span;
    for (size_t i = 0; i < LENGTH(parts); i++)
        leads = leads && (i == top || (double)(parts[top] - parts[i]) >= 0.15 * span);
    return leads ? names[top] : "mixed";
}

const char *breakdown_bound(const struct breakdown *breakdown)
{
    return breakdown->span_ns < MILLISECOND_NS ? NULL : breakdown_leader(breakdown);
}

void breakdown_each_exposed(struct gpu_scope on, enum activity activity,
                            void (*take)(void *context, struct event work, int64_t exposed_ns),
                            void *context)
{
    const struct profile *profile = on.subset->profile;
    VEC(struct span) hiding = {0};
    vec_u32 own = {0};
    struct running_union hidden = {0};
    struct merge merge = {0};
    merge_add_tracks(&merge, profile, profile_gpu_tracks(profile, on.gpu), on.subset->window, NULL);
    for (uint32_t id = 0, track = 0; merge_next(&merge, &id, &track);) {
        struct event work = {profile, id};
        if (event_class_of(work)->activity < activity)
            vec_push(&hiding, running_union_add(&hidden, event_span(work)));
        else if (event_class_of(work)->activity == activity && subset_has(on.subset, id))
            vec_push(&own, id);
    }
    merge_free(&merge);

    struct running_union taken = {0};
    size_t first = 0;
    vec_each (id, &own) {
        struct event work = {profile, *id};
        struct span part =
            running_union_add(&taken, span_common(event_span(work), on.subset->window));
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
