#include "analysis/shares.h"

enum { MOST_PROBES = 48, LEAST_IN_PROBE = 16, MOST_TRACKS = 1024 };

/* Adds the kept work of a stretch, or its first `most` operations. */
static void sweep(int64_t family_ns[WORK_FAMILIES], struct gpu_scope on, struct span stretch,
                  size_t most)
{
    const struct profile *profile = on.subset->profile;
    struct running_union up_to[BREAKDOWN_CLASSES] = {0}; /* of each activity and those before it */
    struct merge merge = {0};
    merge_add_tracks(&merge, profile, profile_gpu_tracks(profile, on.gpu), stretch,
                     on.subset->events.kept.at);
    for (uint32_t id = 0, track = 0; most-- && merge_next(&merge, &id, &track);) {
        const struct event_class *work = event_class_of((struct event){profile, id});
        struct span span = span_common(event_span((struct event){profile, id}), stretch);
        size_t activity = MIN(work->activity, (size_t)ACTIVITY_COPY);
        int64_t own_ns = span_length(running_union_add(&up_to[activity], span));
        if (activity == ACTIVITY_COMPUTE)
            family_ns[class_work_family(work)] += own_ns;
        while (++activity < BREAKDOWN_CLASSES)
            running_union_add(&up_to[activity], span);
    }
    family_ns[FAMILY_COMMUNICATION] +=
        up_to[ACTIVITY_NCCL].total_ns - up_to[ACTIVITY_COMPUTE].total_ns;
    family_ns[WORK_COPY] += up_to[ACTIVITY_COPY].total_ns - up_to[ACTIVITY_NCCL].total_ns;
    merge_free(&merge);
}

/* Sweeps a probe in each equal part. Their places in the parts vary, so that no loop is in step. */
static void sample(int64_t family_ns[WORK_FAMILIES], struct gpu_scope on, struct span stretch,
                   size_t most, size_t count)
{
    size_t probes = CLAMP(most / LEAST_IN_PROBE, (size_t)1, (size_t)MOST_PROBES);
    double part_ns = (double)span_length(stretch) / (double)probes;
    double probe_ns = MAX(part_ns * (double)most / (double)count, 1);
    for (size_t i = 0; i < probes; i++) {
        double place = (double)(uint32_t)((i + 1) * 0x9E3779B9U) / 0x1p32;
        int64_t start_ns =
            stretch.start_ns + (int64_t)(part_ns * (double)i + (part_ns - probe_ns) * place);
        sweep(family_ns, on, (struct span){start_ns, start_ns + (int64_t)probe_ns},
              8 * most / probes + 1);
    }
}

/* A sweep looks at every track. This gives each part's busy time to its longest piece instead. */
static void sample_union(int64_t family_ns[WORK_FAMILIES], const struct profile *profile,
                         const struct track *work, struct span stretch)
{
    int64_t part_ns = span_length(stretch) / MOST_PROBES + 1;
    for (int64_t ns = stretch.start_ns; ns < stretch.end_ns; ns = number_add(ns, part_ns)) {
        struct span part = {ns, MIN(number_add(ns, part_ns), stretch.end_ns)};
        struct coverage busy = track_coverage(work, part);
        if (busy.longest == NONE)
            continue;
        struct event longest = {profile, work->slices->item.at[busy.longest]};
        family_ns[class_work_family(event_class_of(longest))] += busy.covered_ns;
    }
}

static size_t count_work(struct gpu_scope on, struct span stretch)
{
    struct index_range tracks = profile_gpu_tracks(on.subset->profile, on.gpu);
    size_t count = 0;
    for (uint32_t i = 0; i < tracks.count; i++) {
        struct track whole = profile_track(on.subset->profile, tracks.first + i);
        struct track track = track_within(&whole, stretch);
        count += on.subset->filtered ? bits_count(on.subset->events.kept.at, track.first, track.end)
                                     : track.end - track.first;
    }
    return count;
}

void shares_add(struct shares *shares, struct gpu_scope on, struct span stretch, size_t most)
{
    if (!span_length(stretch))
        return;
    struct track all = profile_union(on.subset->profile, on.gpu, UNION_ALL);
    struct track kept = subset_union(on.subset, on.gpu, UNION_ALL);
    int64_t all_ns = track_coverage(&all, stretch).covered_ns;
    struct coverage busy = track_coverage(&kept, stretch);
    shares->span_ns += span_length(stretch);
    shares->idle_ns += span_length(stretch) - all_ns;
    shares->left_out_ns += all_ns - busy.covered_ns;
    if (profile_gpu_tracks(on.subset->profile, on.gpu).count > MOST_TRACKS) {
        sample_union(shares->family_ns, on.subset->profile, &kept, stretch);
        shares->is_estimate = true;
        return;
    }
    size_t count = count_work(on, stretch);
    if (count <= most || busy.longest == NONE) {
        sweep(shares->family_ns, on, stretch, most);
        return;
    }
    int64_t sampled_ns[WORK_FAMILIES] = {0};
    double sum_ns = 0;
    sample(sampled_ns, on, stretch, most, count);
    /* Probes can miss all the work of a GPU that is mostly idle. */
    struct event longest = {on.subset->profile, kept.slices->item.at[busy.longest]};
    sampled_ns[class_work_family(event_class_of(longest))]++;
    for (size_t family = 0; family < WORK_FAMILIES; family++)
        sum_ns += (double)sampled_ns[family];
    for (size_t family = 0; family < WORK_FAMILIES; family++)
        shares->family_ns[family] +=
            number_rounded((double)sampled_ns[family] / sum_ns * (double)busy.covered_ns);
    shares->is_estimate = true;
}

size_t shares_rank(const struct shares *shares, unsigned families[WORK_FAMILIES])
{
    size_t count = 0;
    for (unsigned family = 0; family < WORK_FAMILIES; family++) {
        if (shares->family_ns[family] <= 0)
            continue;
        size_t at = count++;
        for (; at && shares->family_ns[families[at - 1]] < shares->family_ns[family]; at--)
            families[at] = families[at - 1];
        families[at] = family;
    }
    return count;
}

struct breakdown shares_breakdown(const struct shares *shares)
{
    struct breakdown parts = {.span_ns = shares->span_ns,
                              .exposed_nccl_ns = shares->family_ns[FAMILY_COMMUNICATION],
                              .exposed_copy_ns = shares->family_ns[WORK_COPY],
                              .left_out_ns = shares->left_out_ns,
                              .idle_ns = shares->idle_ns};
    for (size_t family = 0; family < WORK_FAMILIES; family++)
        if (family != FAMILY_COMMUNICATION && family != WORK_COPY)
            parts.compute_ns += shares->family_ns[family];
    return parts;
}

static int64_t busy_ns_of(struct gpu_scope on)
{
    struct track work = profile_union(on.subset->profile, on.gpu, UNION_ALL);
    return track_coverage(&work, SPAN_ALL).covered_ns;
}

vec_gpus shares_choose_gpus(const struct selection *selection, size_t most)
{
    vec_gpus working = {0};
    int64_t busiest_ns = 0;
    vec_each (on, &selection->gpus)
        busiest_ns = MAX(busiest_ns, busy_ns_of(*on));
    vec_each (on, &selection->gpus)
        if (busy_ns_of(*on) >= busiest_ns / 100)
            vec_push(&working, *on);
    size_t count = MIN(working.count, most);
    for (size_t i = 0; i < count; i++)
        working.at[i] = working.at[i * working.count / count];
    working.count = count;
    return working;
}
