#include "fit.h"

#include "base/sort.h"

enum { SAMPLES = 33, FEWEST_SAMPLES = 3, SPREAD_SAMPLES = 256 };

#define LONGEST_SHIFT_NS (3600 * SECOND_NS)

/* The call of that signature that ends nearest `end_ns`, among the few around it; or NULL. */
static const struct digest_call *calls_nearest(const struct digest_records *records,
                                               uint32_t signature, int64_t end_ns)
{
    const struct digest_call *calls = records->calls;
    const struct digest_call *sides[2] = {NULL, NULL};
    size_t near = calls_after(records, end_ns);
    for (size_t i = 0; !sides[0] && i < MIN(near, (size_t)NEIGHBOURS); i++)
        sides[0] = calls[near - 1 - i].signature == signature ? &calls[near - 1 - i] : NULL;
    for (size_t i = near; !sides[1] && i < MIN(near + NEIGHBOURS, records->call_count); i++)
        sides[1] = calls[i].signature == signature ? &calls[i] : NULL;
    return sides[!sides[0] ||
                 (sides[1] && sides[1]->span.end_ns - end_ns < end_ns - sides[0]->span.end_ns)];
}

/* Sets by how much the reference ends a call later. False where it was not capturing then. */
static bool residual(const struct call_pair *pair, size_t index, int64_t shift_ns, int64_t *ns,
                     bool *fits)
{
    const struct digest_records *reference = &pair->reference;
    const struct digest_call *call = &pair->own.calls[index];
    int64_t end_ns = call->span.end_ns + shift_ns;
    const struct digest_call *partner = calls_nearest(reference, call->signature, end_ns);
    *ns = partner ? partner->span.end_ns - end_ns : 0;
    *fits = partner && llabs(*ns) <= call_tolerance_ns(call->span, partner->span);
    return *fits || (end_ns > reference->calls[0].span.end_ns &&
                     end_ns < reference->calls[reference->call_count - 1].span.end_ns);
}

/*
 * The median distance of the ends around `anchor`, of which over half must fit. A third suffices if
 * it fits exactly, as a stage of a pipeline shares only some of its sends with each neighbour.
 */
static int64_t misfit_of(const struct call_pair *pair, size_t anchor, int64_t shift_ns)
{
    int64_t distances[SAMPLES];
    size_t first = anchor - MIN(anchor, (size_t)SAMPLES / 2);
    size_t end = MIN(first + SAMPLES, pair->own.call_count);
    size_t fitted = 0;
    size_t missed = 0;
    for (size_t i = first; i < end && missed <= SAMPLES * 2 / 3; i++) {
        int64_t ns = 0;
        bool fits = false;
        missed += residual(pair, i, shift_ns, &ns, &fits) && !fits;
        if (fits)
            distances[fitted++] = llabs(ns);
    }
    size_t third = MAX((fitted + missed) / 3, (size_t)BEYOND_CHANCE);
    if (fitted < FEWEST_SAMPLES || (fitted <= missed && fitted <= third))
        return INT64_MAX;
    sort_numbers(distances, fitted);
    int64_t misfit_ns = INT64_MAX;
    /* A few ends can agree by chance, as where two runs overlap by one step. */
    if (fitted > missed &&
        (fitted * 2 > end - first ||
         (fitted >= BEYOND_CHANCE && distances[(fitted + missed) / 2] <= CLOSE_FIT_NS)))
        misfit_ns = (distances[(fitted + missed) / 2] + MICROSECOND_NS) * (int64_t)(end - first) /
                    (int64_t)fitted;
    size_t exact = numbers_before(distances, fitted, EXACT_FIT_NS / 2);
    size_t around = numbers_before(distances, fitted, 2 * EXACT_FIT_NS) - exact;
    if (exact > third && exact > 2 * around)
        misfit_ns = MIN(misfit_ns, distances[third] + MICROSECOND_NS);
    return misfit_ns;
}

/* Among many shifts one fits by luck, so a good one must also fit the calls next to those. */
static int64_t confirmed_misfit(const struct call_pair *pair, size_t anchor, int64_t shift_ns,
                                int64_t to_beat_ns)
{
    int64_t misfit_ns = misfit_of(pair, anchor, shift_ns);
    int64_t beside_ns = INT64_MAX;
    if (misfit_ns >= to_beat_ns || pair->own.call_count < (size_t)2 * SAMPLES)
        return misfit_ns;
    if (anchor >= SAMPLES)
        beside_ns = misfit_of(pair, anchor - SAMPLES, shift_ns);
    if (anchor + SAMPLES < pair->own.call_count) {
        int64_t later_ns = misfit_of(pair, anchor + SAMPLES, shift_ns);
        beside_ns = MIN(beside_ns, later_ns);
    }
    return MAX(misfit_ns, beside_ns);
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
    for (size_t tries = 0;
         tries < 2 * reach && (earlier || later < count) && best->misfit_ns > EXACT_FIT_NS / 2;
         tries++) {
        bool goes_back =
            later == count || (earlier && expected_ns - calls[earlier - 1].span.end_ns <
                                              calls[later].span.end_ns - expected_ns);
        const struct digest_call *candidate = &calls[goes_back ? --earlier : later++];
        int64_t shift_ns = candidate->span.end_ns - call->span.end_ns;
        if (candidate->signature != call->signature ||
            llabs(shift_ns - pair->prior_ns) > LONGEST_SHIFT_NS)
            continue;
        int64_t misfit_ns = confirmed_misfit(pair, anchor, shift_ns, best->misfit_ns);
        if (misfit_ns < best->misfit_ns / 2 - 2 * MICROSECOND_NS ||
            (misfit_ns <= EXACT_FIT_NS && misfit_ns < best->misfit_ns - 2 * MICROSECOND_NS))
            *best = (struct fit){shift_ns, misfit_ns};
    }
}

struct fit fit_find(const struct call_pair *pair, size_t reach)
{
    const struct digest_records *own = &pair->own;
    const struct digest_records *reference = &pair->reference;
    size_t first = calls_after(own, reference->calls[0].span.end_ns - pair->prior_ns);
    size_t end =
        calls_after(own, reference->calls[reference->call_count - 1].span.end_ns - pair->prior_ns);
    size_t middle = MIN(first + (MAX(end, first) - first) / 2, own->call_count - 1);
    const size_t anchors[] = {
        middle,     middle + 1, own->call_count / 8,    own->call_count * 7 / 8,
        middle + 2, middle + 3, own->call_count / 8 + 1};
    struct fit best = {pair->prior_ns, misfit_of(pair, middle, pair->prior_ns)};
    for (size_t i = 0; i < LENGTH(anchors) && best.misfit_ns > EXACT_FIT_NS / 2; i++)
        search(pair, MIN(anchors[i], own->call_count - 1), reach, &best);
    return best;
}

struct file_clock fit_polish(const struct call_pair *pair, int64_t shift_ns, int64_t least_ns)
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
        return (struct file_clock){shift_ns - pair->prior_ns, CLOSE_FIT_NS, true};
    sort_numbers(residuals, count);
    int64_t refinement_ns = llabs(residuals[count / 2]) < least_ns ? 0 : residuals[count / 2];
    for (size_t i = 0; i < count; i++)
        residuals[i] = llabs(residuals[i] - refinement_ns);
    sort_numbers(residuals, count);
    /* Ends that lie far beyond the usual are of other groups' collectives. */
    count = numbers_before(residuals, count, 8 * residuals[count / 2] + CLOSE_FIT_NS);
    return (struct file_clock){refinement_ns, residuals[(count * 95 - 1) / 100], true};
}
