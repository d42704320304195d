/* One sweep over each thread's launches and ranges finds the runs of kernels that ranges own. */
#include "direct_launches.h"

struct open_range {
    int64_t end_ns;
    uint32_t range;
    uint32_t ownership; /* its latest, or NONE */
};

struct sweep {
    const struct subset *subset;
    struct direct_owners *owners;
    uint32_t thread;
    struct merge ranges;
    struct event next; /* the range that opens next */
    VEC(struct open_range) open;
    struct open_range outside; /* stands for no range */
};

/* Gives the last kernel to a range. */
static void give(struct sweep *sweep, struct open_range *owner)
{
    struct direct_owners *owners = sweep->owners;
    uint32_t kernel = (uint32_t)owners->kernels.count - 1;
    if (owner->ownership < owners->all.count) {
        struct index_range *kernels = &owners->all.at[owner->ownership].kernels;
        if (kernels->first + kernels->count == kernel) {
            kernels->count++;
            return;
        }
    }
    owner->ownership = (uint32_t)owners->all.count;
    vec_push(&owners->all, (struct ownership){owner->range, sweep->thread, {kernel, 1}});
}

/*
 * Launches come in order, so a range that is over before this one owns nothing more. Drops those
 * from among the innermost, and returns how many are left there: at most one more than the limit.
 */
static size_t drop_closed(struct sweep *sweep, int64_t time_ns)
{
    struct open_range *open = sweep->open.at;
    size_t from = sweep->open.count;
    size_t left = 0;
    while (from && left <= DEPTH_LIMIT)
        left += open[--from].end_ns >= time_ns;
    size_t kept = from;
    for (size_t i = from; i < sweep->open.count; i++)
        if (open[i].end_ns >= time_ns)
            open[kept++] = open[i];
    sweep->open.count = kept;
    return left;
}

static void add_kernel(struct sweep *sweep, struct event kernel)
{
    struct span call = event_span(event_link(kernel));
    while (sweep->next.profile && event_span(sweep->next).start_ns <= call.start_ns) {
        int64_t end_ns = event_span(sweep->next).end_ns;
        if (end_ns >= call.start_ns)
            vec_push(&sweep->open, (struct open_range){end_ns, sweep->next.id, NONE});
        sweep->next = direct_next_range(&sweep->ranges, sweep->subset);
    }
    size_t depth = drop_closed(sweep, call.start_ns);
    bool is_owned = false;
    sweep->owners->too_deep += depth > DEPTH_LIMIT;
    vec_push(&sweep->owners->kernels, kernel.id);
    for (size_t i = sweep->open.count - depth_taken(depth); i < sweep->open.count; i++) {
        if (sweep->open.at[i].end_ns >= call.end_ns) {
            give(sweep, &sweep->open.at[i]);
            is_owned = true;
        }
    }
    if (!is_owned)
        give(sweep, &sweep->outside);
}

static void sweep_thread(struct direct_owners *owners, const struct subset *subset, uint32_t thread,
                         const vec_keyed *launched)
{
    const struct profile *profile = subset->profile;
    struct sweep sweep = {.subset = subset,
                          .owners = owners,
                          .thread = thread,
                          .outside = {.range = NONE, .ownership = NONE}};
    direct_add_ranges(&sweep.ranges, profile, thread);
    sweep.next = direct_next_range(&sweep.ranges, subset);
    vec_each (each, launched)
        add_kernel(&sweep, (struct event){profile, each->item});
    merge_free(&sweep.ranges);
    vec_free(&sweep.open);
}

struct direct_owners direct_owners_of(const struct subset *subset)
{
    struct direct_owners owners = {0};
    size_t threads = subset->profile->threads.count;
    vec_keyed *launched = direct_launches(subset, true);
    vec_each (each, &launched[threads])
        vec_push(&owners.kernels, each->item);
    if (owners.kernels.count)
        vec_push(&owners.all, (struct ownership){NONE, NONE, {0, (uint32_t)owners.kernels.count}});
    vec_free(&launched[threads]);
    for (uint32_t thread = 0; thread < threads; thread++) {
        if (launched[thread].count)
            sweep_thread(&owners, subset, thread, &launched[thread]);
        vec_free(&launched[thread]);
    }
    free(launched);
    return owners;
}

void direct_owners_free(struct direct_owners *owners)
{
    vec_free(&owners->kernels);
    vec_free(&owners->all);
}
