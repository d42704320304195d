/* Finds steps among the ranges of each thread, and decides which threads' steps count. */
#include "range_search.h"

enum { MOST_NODES = 20000000 };

struct thread_loop {
    struct range_steps steps;
    double share;  /* of its process's GPU time, or of its own time where there is none */
    double weight; /* the same in nanoseconds, to set processes against each other */
};

typedef VEC(struct thread_loop) vec_thread_loops;

/* The GPU time that each process has launched. */
static double *weigh_processes(const struct profile *profile)
{
    double *weights = memory_zeroed(profile->processes.count, sizeof *weights);
    struct tally tally = tally_all(profile);
    vec_each (heading, &profile->range_tree.headings)
        if (heading->kind == HEADING_THREAD)
            weights[profile->threads.at[heading->thread].process] +=
                (double)tally_of(&tally, heading->node).gpu_ns;
    return weights;
}

/*
 * A thread that launches next to nothing can still hold the steps while others launch for it. Its
 * ranges are weighed by their time, and count only if they are called steps.
 */
static struct thread_loop search_thread(struct range_reader *reader, const struct heading *heading,
                                        double process_ns, bool has_work, bool takes_models)
{
    const struct profile *profile = reader->profile;
    struct tally tally = tally_all(profile);
    double own_ns = (double)tally_of(&tally, heading->node).gpu_ns;
    reader->weighs_time = !has_work || own_ns < process_ns / 100;
    reader->budget = MOST_NODES;
    struct track outermost =
        profile_track(profile, profile->threads.at[heading->thread].tracks[ROLE_RANGES].first);
    double whole = reader->weighs_time ? (double)span_length(track_extent(&outermost)) : own_ns;
    struct thread_loop found = {0};
    if (has_work && process_ns == 0)
        return found;
    found.steps = range_steps_find(reader, heading->node, whole, takes_models);
    if (has_work && reader->weighs_time && !role_names_step(found.steps.role))
        found.steps.thread_steps.count = 0;
    found.share = MIN(found.steps.weight / MAX(whole, 1), 1);
    found.weight =
        has_work && reader->weighs_time ? found.share * process_ns / 2 : found.steps.weight;
    /* A thread that only copies is a loader, whatever its ranges are called. */
    if (!reader->weighs_time && !found.steps.kernels && !profile->facts.rows[EVENT_GRAPH])
        found.weight /= 1000;
    return found;
}

/* Returns whether the program has ranges of its own. */
static bool search_threads(vec_thread_loops *all, const struct trace *trace, struct interner *texts,
                           bool takes_models)
{
    bool has_own_ranges = false;
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        struct range_reader reader = {
            .profile = profile,
            .texts = texts,
            .families = memory_zeroed(profile->classes.count, sizeof *reader.families)};
        double *weights = weigh_processes(profile);
        bool has_work = profile->facts.role_end[ROLE_WORK] > profile->facts.without_launch;
        vec_each (heading, &profile->range_tree.headings) {
            if (heading->kind != HEADING_THREAD)
                continue;
            const struct thread *thread = &profile->threads.at[heading->thread];
            if (!thread->tracks[ROLE_RANGES].count || thread->is_autograd)
                continue;
            struct thread_loop found =
                search_thread(&reader, heading, weights[thread->process], has_work, takes_models);
            if (found.steps.thread_steps.count)
                vec_push(all, found);
            else
                vec_free(&found.steps.thread_steps);
        }
        has_own_ranges |= reader.has_own_ranges;
        free(weights);
        free(reader.families);
    }
    return has_own_ranges;
}

/* A thread's claim to have the steps. Ranges that are called steps count eight times. */
static double claim_of(const struct thread_loop *own)
{
    return own->weight * (role_names_step(own->steps.role) ? 8 : 1);
}

/* Whether a thread's steps lie around those of another, which then only works for it. */
static bool surrounds(const struct thread_loop *outer, const struct thread_loop *inner)
{
    const struct thread_step *middle =
        &inner->steps.thread_steps.at[inner->steps.thread_steps.count / 2];
    if (outer->steps.thread_steps.count > inner->steps.thread_steps.count + 1 ||
        outer->share < 0.5 || outer->steps.role == RANGE_ROUND ||
        (role_names_step(inner->steps.role) && !role_names_step(outer->steps.role)))
        return false;
    vec_each (step, &outer->steps.thread_steps)
        if (steps_share_process(step, middle) && span_contains(step->span, middle->span))
            return true;
    return false;
}

/* Another thread's steps count if they are the same, or are a loop in their own right. */
static bool goes_with(const struct thread_loop *own, const struct thread_loop *best)
{
    const struct thread_step *step = own->steps.thread_steps.at;
    if (own->steps.text == best->steps.text)
        return true;
    if (own->weight < best->weight / 10 || own->share < 0.5 ||
        !step->profile->threads.at[step->thread].operations)
        return false;
    return !steps_share_process(step, best->steps.thread_steps.at) ||
           (role_names_step(own->steps.role) && !surrounds(best, own));
}

static enum trust trust_in(const struct thread_loop *best, bool has_own_ranges)
{
    const struct range_steps *steps = &best->steps;
    if (role_names_step(steps->role))
        return best->share < 0.1 && !steps->is_numbered ? TRUST_LAST_RESORT : TRUST_FULLY;
    if (steps->role == RANGE_MODEL)
        return has_own_ranges ? TRUST_LAST_RESORT : TRUST_FULLY;
    if (best->share < 0.5)
        return TRUST_LAST_RESORT;
    if (steps->role == RANGE_ROUND)
        return TRUST_UNLESS_ROUNDS;
    return steps->role == RANGE_STAGE ? TRUST_FULLY : TRUST_UNLESS_LAYERS;
}

enum trust find_range_loop(struct loop *loop, const struct trace *trace)
{
    vec_thread_loops all = {0};
    bool has_own_ranges = search_threads(&all, trace, loop->texts, false);
    if (!all.count)
        search_threads(&all, trace, loop->texts, true);
    const struct thread_loop *best = NULL;
    vec_each (each, &all)
        if ((role_names_step(each->steps.role) || each->share >= 0.25) &&
            (!best || claim_of(each) > claim_of(best)))
            best = each;
    vec_each (each, &all)
        if (best && each->steps.text != best->steps.text && surrounds(each, best))
            best = each;
    enum trust trust = best ? trust_in(best, has_own_ranges) : TRUST_LAST_RESORT;
    if (best) {
        const struct range_steps *steps = &best->steps;
        loop->method = steps->is_numbered ? METHOD_NUMBERED : METHOD_REPEATING;
        loop->basis =
            memory_text(steps->is_numbered ? intern_key(loop->texts, steps->text) : steps->name);
        loop->per_thread = steps->thread_steps.count;
    }
    vec_each (each, &all)
        if (best && goes_with(each, best))
            vec_append(&loop->steps, each->steps.thread_steps.at, each->steps.thread_steps.count);
    vec_each (each, &all)
        vec_free(&each->steps.thread_steps);
    vec_free(&all);
    return trust;
}
