/*
 * A collective ends at nearly the same moment on all its ranks. So the error of a file's clock is
 * the shift that best lays its collectives' ends on the reference's. Steps repeat, and a shift by a
 * whole step nearly fits too; but only nearly, as no two steps take quite the same time.
 */
#include "base/sort.h"
#include "stages.h"

enum { SAMPLES = 33, FEWEST_SAMPLES = 3, NEAR = 48, FAR = 2048, SPREAD_SAMPLES = 256 };

/* Files of one host share a clock, and are left alone unless the collectives say otherwise. */
#define LEAST_SHIFT_ON_ONE_HOST_NS (500 * MICROSECOND_NS)
#define CLOSE_FIT_NS (40 * MICROSECOND_NS)
#define LONGEST_SHIFT_NS (3600 * SECOND_NS)

/* The calls of the reference, and those of a member whose clock is fitted to them. */
struct call_pair {
    struct digest_records reference;
    struct digest_records own;
    int64_t prior_ns; /* from its clock to the reference's, by the start times */
};

struct fit {
    int64_t shift_ns;
    int64_t misfit_ns; /* INT64_MAX for no fit */
};

/* Sets by how much the reference ends a call later. False where it was not capturing then. */
static bool residual(const struct call_pair *pair, size_t index, int64_t shift_ns, int64_t *ns,
                     bool *fits)
{
    const struct digest_records *reference = &pair->reference;
    const struct digest_call *call = &pair->own.calls[index];
    int64_t end_ns = call->span.end_ns + shift_ns;
    const struct digest_call *partner =
        calls_nearest(reference, calls_after(reference, end_ns), call->signature, end_ns);
    *ns = partner ? partner->span.end_ns - end_ns : 0;
    *fits = partner && llabs(*ns) <= call_tolerance_ns(call->span, partner->span);
    return *fits || (end_ns > reference->calls[0].span.end_ns &&
                     end_ns < reference->calls[reference->call_count - 1].span.end_ns);
}

/* The median distance of the ends around `anchor`, of which over half must fit. */
static int64_t misfit_of(const struct call_pair *pair, size_t anchor, int64_t shift_ns)
{
    int64_t distances[SAMPLES];
    size_t first = anchor - MIN(anchor, (size_t)SAMPLES / 2);
    size_t end = MIN(first + SAMPLES, pair->own.call_count);
    size_t fitted = 0;
    size_t missed = 0;
    for (size_t i = first; i < end && missed <= SAMPLES / 2; i++) {
        int64_t ns = 0;
        bool fits = false;
        missed += residual(pair, i, shift_ns, &ns, &fits) && !fits;
        if (fits)
            distances[fitted++] = llabs(ns);
    }
    if (fitted < FEWEST_SAMPLES || fitted <= missed)
        return INT64_MAX;
    sort_numbers(distances, fitted);
    /* A few ends can agree by chance. */
    return (distances[(fitted + missed) / 2] + MICROSECOND_NS) * (int64_t)(end - first) /
           (int64_t)fitted;
}

/* Looks outwards from where the start times put `anchor`. A further fit must be clearly better. */
static void search(const struct call_pair *pair, size_t anchor, size_t reach, struct fit *best)
{
    const struct digest_call *call = &pair->own.calls[anchor];
    const struct digest_call *calls = pair->reference.calls;
    size_t count = pair->reference.call_count;
    int64_t expected_ns = call->span.end_ns + pair->prior_ns;
    size_t later = calls_after(&pair->reference, expected_ns);
    size_t earlier = later;
    for (size_t tries = 0; tries < 2 * reach && (earlier || later < count); tries++) {
        bool goes_back =
            later == count || (earlier && expected_ns - calls[earlier - 1].span.end_ns <
                                              calls[later].span.end_ns - expected_ns);
        const struct digest_call *candidate = &calls[goes_back ? --earlier : later++];
        int64_t shift_ns = candidate->span.end_ns - call->span.end_ns;
        if (candidate->signature != call->signature ||
            llabs(shift_ns - pair->prior_ns) > LONGEST_SHIFT_NS)
            continue;
        int64_t misfit_ns = misfit_of(pair, anchor, shift_ns);
        if (misfit_ns < best->misfit_ns / 2 - 2 * MICROSECOND_NS)
            *best = (struct fit){shift_ns, misfit_ns};
    }
}

static struct fit find_fit(const struct call_pair *pair)
{
    const struct digest_records *own = &pair->own;
    const struct digest_records *reference = &pair->reference;
    size_t first = calls_after(own, reference->calls[0].span.end_ns - pair->prior_ns);
    size_t end =
        calls_after(own, reference->calls[reference->call_count - 1].span.end_ns - pair->prior_ns);
    size_t middle = MIN(first + (MAX(end, first) - first) / 2, own->call_count - 1);
    const size_t anchors[] = {middle, MIN(middle + 1, own->call_count - 1), own->call_count / 8,
                              own->call_count * 7 / 8};
    struct fit best = {pair->prior_ns, misfit_of(pair, middle, pair->prior_ns)};
    for (size_t i = 0; i < LENGTH(anchors) && best.misfit_ns > CLOSE_FIT_NS; i++)
        search(pair, anchors[i], NEAR, &best);
    for (size_t i = 0; i < LENGTH(anchors) && best.misfit_ns == INT64_MAX; i++)
        search(pair, anchors[i], FAR, &best);
    return best;
}

/* The median residual, and how far 95% are from it. Over the whole capture, so drift shows. */
static struct file_clock polish(const struct call_pair *pair, int64_t shift_ns, int64_t least_ns)
{
    int64_t residuals[SPREAD_SAMPLES];
    size_t count = 0;
    size_t stride = pair->own.call_count / SPREAD_SAMPLES + 1;
    for (size_t i = 0; i < pair->own.call_count; i += stride) {
        bool fits = false;
        residual(pair, i, shift_ns, &residuals[count], &fits);
        residuals[count] += shift_ns - pair->prior_ns;
        count += fits;
    }
    if (!count)
        return (struct file_clock){shift_ns - pair->prior_ns, -1};
    sort_numbers(residuals, count);
    int64_t refinement_ns = llabs(residuals[count / 2]) < least_ns ? 0 : residuals[count / 2];
    for (size_t i = 0; i < count; i++)
        residuals[i] = llabs(residuals[i] - refinement_ns);
    sort_numbers(residuals, count);
    return (struct file_clock){refinement_ns, residuals[(count * 95 - 1) / 100]};
}

static void align_member(struct job *job, struct member *member, struct digest_records calls,
                         bool is_known)
{
    const struct member *reference = &job->members.at[job->reference];
    const struct file_origin *theirs = &reference->digest->origin;
    const struct file_origin *own = &member->digest->origin;
    struct file_clock *clock = &job->clocks[member->file];
    struct call_pair pair = {calls, digest_take(member->digest, member->gpu, DIGEST_CALLS),
                             own->offset_ns - theirs->offset_ns};
    if (is_known || !pair.reference.call_count || !pair.own.call_count) {
        member->is_matched = is_known && pair.own.call_count;
    } else {
        struct fit fit = find_fit(&pair);
        bool is_same_host = own->launched.host && own->launched.host == theirs->launched.host;
        member->is_matched = fit.misfit_ns != INT64_MAX;
        if (member->is_matched)
            *clock = polish(&pair, fit.shift_ns, is_same_host ? LEAST_SHIFT_ON_ONE_HOST_NS : 0);
    }
    digest_put_back(&pair.own);
}

void job_align(struct job *job)
{
    for (size_t i = 0; i < job->digests.count; i++)
        job->clocks[i].uncertainty_ns = -1;
    if (!job->members.count)
        return;
    const struct member *reference = &job->members.at[job->reference];
    struct digest_records calls = digest_take(reference->digest, reference->gpu, DIGEST_CALLS);
    size_t first = reference->file;
    job->clocks[first].uncertainty_ns = 0;
    vec_each (member, &job->members) {
        if (!progress_cancelled(job->progress))
            align_member(job, member, calls, job->clocks[member->file].uncertainty_ns >= 0);
        job->matched_members += member->is_matched;
    }
    digest_put_back(&calls);
    /* Time 0 stays that of the file that began first. */
    for (size_t i = job->digests.count; i-- > 0;)
        if (job->clocks[i].uncertainty_ns >= 0 &&
            job->digests.at[i].origin.offset_ns <= job->digests.at[first].origin.offset_ns)
            first = i;
    int64_t base_ns = job->clocks[first].refinement_ns;
    for (size_t i = 0; i < job->digests.count; i++)
        job->clocks[i].refinement_ns -= job->clocks[i].uncertainty_ns >= 0 ? base_ns : 0;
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
    for (size_t i = 0; i < job->digests.count; i++) {
        start_ns = MAX(start_ns, job->digests.at[i].origin.offset_ns);
        refinement_ns = MAX(refinement_ns, llabs(job->clocks[i].refinement_ns));
        uncertainty_ns = MAX(uncertainty_ns, job->clocks[i].uncertainty_ns);
        known += job->clocks[i].uncertainty_ns >= 0;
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
    if (known < 2)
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
