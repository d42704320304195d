/*
 * A collective ends at nearly the same moment on all its ranks. So the error of a file's clock is
 * the shift that best lays its collectives' ends on those of a rank whose clock is known. No
 * collective need span all ranks, so the clocks pass from group to group. Only what the kernels
 * themselves say is used, so that reading the GPU work alone gives the same clocks.
 */
#include <math.h>

#include "base/sort.h"
#include "fit.h"

/* How many calls on each side of the wall clock's guess are tried as a call's partner. */
enum { NEAR = 48, FAR = 2048 };

enum { MOST_QUEUES = 6, LONGEST_CALLS = 9, PATIENCE = 8 };

/* Files of one host share a clock, and are left alone unless the collectives say otherwise. */
#define LEAST_SHIFT_ON_ONE_HOST_NS (500 * MICROSECOND_NS)

/* Calls of one member that may all be shared with one other. */
struct call_set {
    vec_calls calls;
    bool must_be_exact; /* it is so short that a loose fit may be chance */
};

/* In place of a set of the member's calls: the partner's longest, fitted to the member's. */
#define THEIR_LONGEST SIZE_MAX

struct link {
    uint32_t partner;
    size_t call_set; /* or THEIR_LONGEST */
    int64_t prior_ns;
    struct fit fit;
    bool is_of_few; /* a handful of ends can fit by luck a rank that is further along a chain */
};

struct aligner {
    struct job *job;
    uint32_t root;
    vec_calls root_calls;
    vec_u32 distances;
    bool takes_loose;        /* no exact fit is left to be found */
    int64_t usual_misfit_ns; /* of the latest links since then */
    bool follows_root;       /* all files so far were fitted to the root, as in a single group */
    int patience;            /* how many more files may cost a wide search that finds nothing */

    uint32_t member; /* that is being aligned */
    vec_calls calls;
    VEC(struct call_set) call_sets;
    struct link best;
};

static struct digest_records records_of(const vec_calls *calls)
{
    return (struct digest_records){.calls = calls->at, .call_count = calls->count};
}

static vec_calls kernels_of(const struct member *member)
{
    struct digest_records records = digest_take(member->digest, member->gpu, DIGEST_CALLS);
    vec_calls calls = {0};
    vec_reserve(&calls, records.call_count);
    for (size_t i = 0; i < records.call_count; i++)
        if (!records.calls[i].is_on_host)
            vec_push(&calls, records.calls[i]);
    digest_put_back(&records);
    return calls;
}

/* Where one stream serves several groups, the rarest of them tends to have the longest calls. */
static struct call_set longest_calls(const vec_calls *calls)
{
    struct call_set call_set = {.must_be_exact = true};
    vec_append(&call_set.calls, calls->at, calls->count);
    vec_sort_by(call, &call_set.calls, -span_length(call->span));
    call_set.calls.count = MIN(call_set.calls.count, (size_t)LONGEST_CALLS);
    vec_sort_by(call, &call_set.calls, call->span.end_ns);
    return call_set;
}

/* Adds the calls of each of the busiest queues. */
static void add_call_sets(struct aligner *aligner)
{
    MAP(struct call_set) queues = {0};
    vec_each (call, &aligner->calls) {
        const uint32_t key[] = {call->signature, call->queue};
        struct call_set *call_set = map_at(&queues, key, sizeof key, (struct call_set){0});
        vec_push(&call_set->calls, *call);
    }
    vec_sort_by(call_set, &queues, -(int64_t)call_set->calls.count);
    for (size_t i = 0; i < queues.count; i++) {
        if (i < MOST_QUEUES && queues.at[i].calls.count > (size_t)2 * LONGEST_CALLS)
            vec_push(&aligner->call_sets, longest_calls(&queues.at[i].calls));
        if (i < MOST_QUEUES && queues.count > 1 &&
            (aligner->takes_loose || queues.at[i].calls.count >= BEYOND_CHANCE))
            vec_push(&aligner->call_sets, queues.at[i]);
        else
            vec_free(&queues.at[i].calls);
    }
    map_free(&queues);
}

static bool is_same_host(const struct member *a, const struct member *b)
{
    return a->digest->origin.launched.host &&
           a->digest->origin.launched.host == b->digest->origin.launched.host;
}

/* From the member's clock to the partner's, by the wall clocks of their hosts. */
static int64_t prior_ns(const struct aligner *aligner, uint32_t partner)
{
    const struct member *own = &aligner->job->members.at[aligner->member];
    const struct member *other = &aligner->job->members.at[partner];
    return own->digest->origin.offset_ns - other->digest->origin.offset_ns;
}

static bool is_exact(const struct aligner *aligner, struct fit fit)
{
    return fit.misfit_ns <= MAX(EXACT_FIT_NS, 2 * aligner->usual_misfit_ns);
}

static bool is_certain(const struct aligner *aligner)
{
    const struct link *best = &aligner->best;
    return is_exact(aligner, best->fit) &&
           (aligner->takes_loose || !best->is_of_few || best->fit.misfit_ns <= EXACT_FIT_NS / 4);
}

static int64_t doubt_ns(const struct link *link)
{
    return number_add(link->fit.misfit_ns, link->is_of_few ? EXACT_FIT_NS / 4 : 0);
}

/* Of two fits that are as good, the one that the wall clocks agree with is the likelier. */
static bool is_better(const struct link *link, const struct link *than)
{
    if (than->fit.misfit_ns == INT64_MAX ||
        llabs(doubt_ns(link) - doubt_ns(than)) > 2 * MICROSECOND_NS)
        return doubt_ns(link) < doubt_ns(than);
    return llabs(link->fit.shift_ns - link->prior_ns) + EXACT_FIT_NS <
           llabs(than->fit.shift_ns - than->prior_ns);
}

/* Where sends do not wait, only a rank's bubbles end with its neighbour's calls. */
static void try_their_longest(struct aligner *aligner, uint32_t partner, const vec_calls *theirs,
                              size_t reach)
{
    struct call_set longest = longest_calls(theirs);
    struct call_pair pair = {records_of(&aligner->calls), records_of(&longest.calls),
                             -prior_ns(aligner, partner)};
    struct link link = {partner, THEIR_LONGEST, -pair.prior_ns, fit_find(&pair, reach), true};
    link.fit.shift_ns = -link.fit.shift_ns;
    if (is_exact(aligner, link.fit) && is_better(&link, &aligner->best))
        aligner->best = link;
    vec_free(&longest.calls);
}

static void try_partner(struct aligner *aligner, uint32_t partner, size_t reach)
{
    bool is_root = partner == aligner->root;
    vec_calls theirs =
        is_root ? aligner->root_calls : kernels_of(&aligner->job->members.at[partner]);
    for (size_t i = 0; theirs.count && i < aligner->call_sets.count; i++) {
        const struct call_set *call_set = &aligner->call_sets.at[i];
        struct call_pair pair = {records_of(&theirs), records_of(&call_set->calls),
                                 prior_ns(aligner, partner)};
        struct link link = {partner, i, pair.prior_ns, fit_find(&pair, reach),
                            call_set->calls.count <= (size_t)2 * LONGEST_CALLS};
        if ((!call_set->must_be_exact || is_exact(aligner, link.fit)) &&
            is_better(&link, &aligner->best))
            aligner->best = link;
    }
    if (aligner->call_sets.count > 1 && theirs.count > (size_t)2 * LONGEST_CALLS &&
        !is_exact(aligner, aligner->best.fit))
        try_their_longest(aligner, partner, &theirs, reach);
    if (!is_root)
        vec_free(&theirs);
}

static void try_neighbours(struct aligner *aligner, const vec_u32 *neighbours, size_t reach)
{
    const struct job *job = aligner->job;
    bool takes_first = job->members.count > NEAR_RANKS;
    vec_each (neighbour, neighbours) {
        if (takes_first && is_certain(aligner))
            break;
        if (job->clocks[job->members.at[*neighbour].file].is_fitted)
            try_partner(aligner, *neighbour, reach);
    }
}

static void search_neighbours(struct aligner *aligner)
{
    vec_u32 neighbours = {0};
    vec_push(&neighbours, aligner->root);
    job_add_neighbours(&neighbours, aligner->job, &aligner->distances, aligner->member);
    add_call_sets(aligner);
    try_neighbours(aligner, &neighbours, 0);
    if (!is_certain(aligner) && aligner->patience > -NEAR)
        try_neighbours(aligner, &neighbours, NEAR);
    if (!is_exact(aligner, aligner->best.fit) && aligner->best.fit.misfit_ns > CLOSE_FIT_NS) {
        struct link near = aligner->best;
        if (aligner->patience > 0)
            try_neighbours(aligner, &neighbours, FAR);
        /* Among so many shifts, some fit a little better by chance. */
        if (!is_exact(aligner, aligner->best.fit) && near.fit.misfit_ns != INT64_MAX)
            aligner->best = near;
        aligner->patience -= !is_exact(aligner, aligner->best.fit);
    }
    vec_free(&neighbours);
}

/* The member's clock against its partner's. */
static struct file_clock polish_link(const struct aligner *aligner, const vec_calls *theirs,
                                     int64_t least_ns)
{
    const struct link *link = &aligner->best;
    if (link->call_set != THEIR_LONGEST) {
        struct call_pair pair = {records_of(theirs),
                                 records_of(&aligner->call_sets.at[link->call_set].calls),
                                 link->prior_ns};
        return fit_polish(&pair, link->fit.shift_ns, least_ns);
    }
    struct call_set longest = longest_calls(theirs);
    struct call_pair pair = {records_of(&aligner->calls), records_of(&longest.calls),
                             -link->prior_ns};
    struct file_clock clock = fit_polish(&pair, -link->fit.shift_ns, least_ns);
    clock.refinement_ns = -clock.refinement_ns;
    vec_free(&longest.calls);
    return clock;
}

static void follow_link(struct aligner *aligner)
{
    struct job *job = aligner->job;
    const struct link *link = &aligner->best;
    const struct member *own = &job->members.at[aligner->member];
    const struct member *other = &job->members.at[link->partner];
    const struct file_clock *known = &job->clocks[other->file];
    bool is_root = link->partner == aligner->root;
    vec_calls theirs = is_root ? aligner->root_calls : kernels_of(other);
    struct file_clock clock =
        polish_link(aligner, &theirs, is_same_host(own, other) ? LEAST_SHIFT_ON_ONE_HOST_NS : 0);
    job->clocks[own->file] = (struct file_clock){
        clock.refinement_ns + known->refinement_ns,
        number_rounded(hypot((double)clock.uncertainty_ns, (double)known->uncertainty_ns)), true};
    if (aligner->takes_loose)
        aligner->usual_misfit_ns =
            MIN(link->fit.misfit_ns, 2 * aligner->usual_misfit_ns + EXACT_FIT_NS);
    if (!is_root)
        vec_free(&theirs);
}

/* False where nothing fits. The first set has all of the member's calls. */
static bool align_member(struct aligner *aligner, uint32_t member)
{
    aligner->member = member;
    aligner->calls = kernels_of(&aligner->job->members.at[member]);
    aligner->best = (struct link){.fit.misfit_ns = INT64_MAX};
    vec_push(&aligner->call_sets, (struct call_set){.calls = aligner->calls});
    if (aligner->calls.count && aligner->follows_root)
        try_partner(aligner, aligner->root, aligner->job->members.count > NEAR_RANKS ? NEAR : 0);
    if (aligner->calls.count && !is_exact(aligner, aligner->best.fit))
        search_neighbours(aligner);
    bool is_aligned = aligner->takes_loose ? aligner->best.fit.misfit_ns != INT64_MAX
                                           : is_exact(aligner, aligner->best.fit);
    if (is_aligned) {
        aligner->follows_root = aligner->follows_root && aligner->best.partner == aligner->root;
        follow_link(aligner);
    }
    vec_each (call_set, &aligner->call_sets)
        vec_free(&call_set->calls);
    aligner->call_sets.count = 0;
    return is_aligned;
}

/* A rank whose groups have only later ranks is reached by a further sweep. */
static void align_others(struct aligner *aligner)
{
    enum { MOST_SWEEPS = 4 };
    const struct job *job = aligner->job;
    size_t count = 1;
    aligner->patience = PATIENCE;
    for (int sweep = 0; sweep < MOST_SWEEPS && count; sweep++) {
        count = 0;
        for (uint32_t i = 0; i < job->members.count && !progress_cancelled(job->progress); i++)
            if (!job->clocks[job->members.at[i].file].is_fitted)
                count += align_member(aligner, i);
    }
}

/* Time 0 stays that of the file that began first. */
static void rebase(struct job *job, size_t first)
{
    for (size_t i = job->digests.count; i-- > 0;)
        if (job->clocks[i].is_fitted &&
            job->digests.at[i].origin.offset_ns <= job->digests.at[first].origin.offset_ns)
            first = i;
    int64_t base_ns = job->clocks[first].refinement_ns;
    for (size_t i = 0; i < job->digests.count; i++)
        job->clocks[i].refinement_ns -= job->clocks[i].is_fitted ? base_ns : 0;
}

void job_align(struct job *job)
{
    struct aligner aligner = {.job = job, .follows_root = true};
    if (!job->members.count)
        return;
    for (uint32_t i = 0; job->digests.count > 1 && i < job->members.count; i++) {
        vec_free(&aligner.root_calls);
        aligner.root_calls = kernels_of(&job->members.at[i]);
        if (aligner.root_calls.count) {
            aligner.root = i;
            break;
        }
    }
    size_t file = job->members.at[aligner.root].file;
    job->clocks[file] = (struct file_clock){.is_fitted = true};
    aligner.distances = job_rank_distances(job);
    /* A loose fit may be to a group in lockstep, so exact ones go first, in any order of ranks. */
    if (aligner.root_calls.count) {
        align_others(&aligner);
        aligner.takes_loose = true;
        align_others(&aligner);
    }
    rebase(job, file);
    vec_free(&aligner.root_calls);
    vec_free(&aligner.distances);
    vec_free(&aligner.call_sets);
}

int64_t job_uncertainty_ns(const struct job *job)
{
    int64_t most_ns = 0;
    vec_each (member, &job->members) {
        int64_t own_ns = job->clocks[member->file].uncertainty_ns;
        most_ns = MIN(most_ns, own_ns) < 0 ? -1 : MAX(most_ns, own_ns);
    }
    return job->members.count ? most_ns : -1;
}

void job_describe_clocks(struct buffer *out, const struct job *job)
{
    int64_t start_ns = 0;
    int64_t refinement_ns = 0;
    int64_t uncertainty_ns = 0;
    size_t unknown = 0;
    size_t known = 0;
    size_t by_wall_clock = 0;
    for (size_t i = 0; i < job->digests.count; i++) {
        start_ns = MAX(start_ns, job->digests.at[i].origin.offset_ns);
        refinement_ns = MAX(refinement_ns, llabs(job->clocks[i].refinement_ns));
        uncertainty_ns = MAX(uncertainty_ns, job->clocks[i].uncertainty_ns);
        known += job->clocks[i].is_fitted;
        by_wall_clock += !job->clocks[i].is_fitted && job->clocks[i].uncertainty_ns >= 0;
        unknown += job->clocks[i].uncertainty_ns < 0 && !job->digests.at[i].origin.is_unread;
    }
    if (job->digests.count == 1) {
        buffer_add(out, "one file, and so one clock");
        return;
    }
    if (job->settlement.by_start)
        buffer_format(out, "aligned by start times, up to %s apart", duration_text(start_ns).text);
    else
        buffer_add(out, "the start times are unknown or too far apart to use");
    if (known < 2 && by_wall_clock)
        buffer_format(out,
                      "; too few collectives refine that, so waits go by the wall clock, on which "
                      "their ends differ by up to %s",
                      duration_text(uncertainty_ns).text);
    else if (known < 2)
        buffer_add(out, job->settlement.by_start
                            ? "; no collectives refine that, so it is as good as the hosts' clocks"
                            : ", so each file is on its own clock");
    else if (refinement_ns)
        buffer_format(out, "; moved by up to %s by the ends of collectives",
                      duration_text(refinement_ns).text);
    else
        buffer_add(out, "; the ends of collectives agree");
    if (known >= 2)
        buffer_format(out, ", to within %s", duration_text(uncertainty_ns).text);
    if (known >= 2 && unknown)
        buffer_format(out, "; for %s the uncertainty is unknown",
                      number_of((int64_t)unknown, "file").text);
}
