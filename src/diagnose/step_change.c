/*
 * Two estimates stand behind a verdict: of all steps in full, and of the steps without their
 * pauses. The second is the sharper, and a pause cannot hide a change in it. The first overrules it
 * where the pauses themselves have changed, or take up what the steps gain or lose.
 */
#include "step_change.h"

#include <math.h>

#include "mean.h"
#include "steps/cycle.h"

/* A change that is smaller than this, and than the tolerance, is no change. */
static const double least_change = 0.02;

/* Pauses that grow by less than this may only have varied. */
static const double least_pause_growth = 0.2;

/* One run's steps, at the mix of the run before. */
struct run_means {
    struct mean full;
    struct mean plain;
    double pauses;   /* how many there are */
    double pause_ns; /* their excess, in all */
    double count;    /* of the steps */
    bool has_bursts;
};

static bool is_burst(const struct iterations *run, uint32_t step)
{
    return iteration_kind(run, step)->launches != run->all.at[step].kind;
}

/* Outliers are pauses, as are bursts in up to a fifth of the steps. A cycle is left out whole. */
static void measure_kind(struct run_means *own, const struct iterations *run, const vec_u32 *steps)
{
    vec_i64 all = {0};
    vec_i64 plain = {0};
    size_t bursts = 0;
    vec_each (step, steps) {
        vec_push(&all, run->all.at[*step].period_ns);
        bursts += is_burst(run, *step);
    }
    size_t cycle = cycle_length(all.at, all.count);
    bool are_rare = bursts && 5 * bursts <= all.count + 4;
    size_t unit = are_rare ? 1 : cycle;
    *own = (struct run_means){.count = (double)all.count, .has_bursts = bursts};
    for (size_t first = 0; first < all.count; first += unit) {
        size_t count = MIN(unit, all.count - first);
        size_t pauses = 0;
        for (size_t i = first; i < first + count; i++)
            pauses +=
                run->all.at[steps->at[i]].outlier || (are_rare && is_burst(run, steps->at[i]));
        if (!pauses)
            vec_append(&plain, all.at + first, count);
        own->pauses += (double)pauses;
    }
    own->full = own->plain = mean_of(all.at, all.count, cycle);
    if (own->pauses > 0 && plain.count >= 2 * unit)
        own->plain = mean_of(plain.at, plain.count, unit);
    own->pause_ns = (own->full.value - own->plain.value) * own->count;
    vec_free(&all);
    vec_free(&plain);
}

/* A kind with a single step is taken to vary as the most varied of the others does. */
static struct mean with_variance(struct mean mean, double variation)
{
    if (isnan(mean.variance)) {
        mean.variance = variation * mean.value * mean.value;
        mean.doubt = mean.variance * mean.variance / 3;
    }
    return mean;
}

static struct run_means measure_run(const struct pairing *pairing, size_t side)
{
    struct run_means *kinds = memory_zeroed(pairing->kinds.count, sizeof *kinds);
    struct run_means sum = {0};
    double steps_before = 0;
    double variation = NAN;
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        measure_kind(&kinds[i], pairing->runs[side], &pairing->kinds.at[i].steps[side]);
        steps_before += (double)pairing->kinds.at[i].steps[BEFORE].count;
        variation = fmax(variation,
                         kinds[i].plain.variance * kinds[i].count / pow(kinds[i].plain.value, 2));
    }
    for (size_t i = 0; i < pairing->kinds.count; i++) {
        double weight = (double)pairing->kinds.at[i].steps[BEFORE].count / steps_before;
        mean_add(&sum.full, with_variance(kinds[i].full, variation), weight);
        mean_add(&sum.plain, with_variance(kinds[i].plain, variation), weight);
        sum.pauses += kinds[i].pauses;
        sum.pause_ns += kinds[i].pause_ns;
        sum.count += kinds[i].count;
        sum.has_bursts |= kinds[i].has_bursts;
    }
    free(kinds);
    return sum;
}

/* Very noisy times are skewed, which makes Welch's interval too narrow, so this widens it. */
static struct change change_of_steps(struct mean before, struct mean after)
{
    struct change change = change_of_means(before, after);
    if (isnan(change.high))
        return change;
    double margin =
        (change.high - change.share) * (1 + sqrt(before.variance + after.variance) / before.value);
    return (struct change){.share = change.share,
                           .low = fmax(change.share - margin, -1),
                           .high = change.share + margin};
}

static enum trend verdict_of(struct change change, double tolerance)
{
    bool is_clear = change.low > 0 || change.high < 0;
    bool is_within = change.low >= -tolerance && change.high <= tolerance;
    if (is_clear && (fabs(change.share) >= fmin(least_change, tolerance) || !is_within))
        return change.share > 0 ? TREND_SLOWER : TREND_FASTER;
    return is_within ? TREND_SAME : TREND_UNKNOWN;
}

static bool pauses_grew(const struct run_means runs[SIDES], double tolerance, double saved_ns)
{
    double before_ns = runs[BEFORE].full.value - runs[BEFORE].plain.value;
    double growth_ns = runs[AFTER].full.value - runs[AFTER].plain.value - before_ns;
    return growth_ns > fmax(tolerance * runs[BEFORE].full.value, saved_ns / 2) &&
           growth_ns > least_pause_growth * before_ns &&
           runs[AFTER].pause_ns > (1 + least_pause_growth) * runs[BEFORE].pause_ns;
}

static bool counts_in_full(const struct run_means runs[SIDES], double tolerance)
{
    struct change full = change_of_steps(runs[BEFORE].full, runs[AFTER].full);
    struct change plain = change_of_steps(runs[BEFORE].plain, runs[AFTER].plain);
    enum trend in_full = verdict_of(full, tolerance);
    enum trend without = verdict_of(plain, tolerance);
    bool has_bursts = runs[BEFORE].has_bursts || runs[AFTER].has_bursts;
    double step_ns = runs[AFTER].plain.value - runs[BEFORE].plain.value;
    if (runs[BEFORE].pauses + runs[AFTER].pauses == 0)
        return true;
    if (in_full == TREND_SLOWER && (full.share > tolerance || without != TREND_SLOWER))
        return true;
    /* A loader that sets the pace takes up whatever the steps between its bursts gain or lose. */
    bool is_taken_up = step_ns > 0 ? full.high * runs[BEFORE].full.value < step_ns / 2
                                   : full.low * runs[BEFORE].full.value > step_ns / 2;
    if (in_full != TREND_UNKNOWN && is_taken_up &&
        fmax(runs[BEFORE].pauses, runs[AFTER].pauses) >= 3)
        return true;
    if (in_full == TREND_FASTER && plain.high <= tolerance &&
        (has_bursts || without != TREND_FASTER))
        return true;
    return without != TREND_SLOWER && pauses_grew(runs, tolerance, -step_ns);
}

static void ask_for_steps(struct comparison *result, const struct mean means[SIDES], double count,
                          double tolerance)
{
    struct change change = result->differences.at[0].change;
    if (isnan(change.low)) {
        result->steps_needed = 5;
        result->reason = memory_text(
            "too few steps are alike to tell their noise; capture 5 or more of each kind");
        return;
    }
    double size = fabs(change.share);
    /* An interval of half the tolerance to either side decides, wherever the change lies. */
    double room = tolerance > 0 ? tolerance / 2 : size;
    if (result->verdict == TREND_SLOWER)
        room = fmax(tolerance - size, tolerance / 10);
    result->steps_needed =
        number_rounded(ceil(count * mean_growth_needed(means[BEFORE], means[AFTER], room)));
    char *text = memory_format(
        "%s are too few for their noise: the change is %s, with an interval from %s to %s, which "
        "does not rule out %s; about %s in each run would decide it",
        number_of((int64_t)count, "steady step").text, number_change(change.share).text,
        number_change(change.low).text, number_change(change.high).text,
        number_percent(tolerance).text, number_of(result->steps_needed, "step").text);
    if (result->verdict == TREND_UNKNOWN)
        result->reason = text;
    else
        vec_push(&result->cautions, text);
}

static double sum_periods(const struct iterations *run, const vec_u32 *steps)
{
    double sum_ns = 0;
    vec_each (step, steps)
        sum_ns += (double)run->all.at[*step].period_ns;
    return sum_ns;
}

/* Makes a verdict of "same" or "faster" inconclusive. Takes over `reason`. */
static void withhold(struct comparison *result, char *reason)
{
    if (result->verdict == TREND_SAME || result->verdict == TREND_FASTER) {
        result->verdict = TREND_UNKNOWN;
        result->reason = reason;
    } else {
        free(reason);
    }
}

/* The mix of kinds that are pooled is unknown, unless it is a cycle. */
static bool pool_is_sound(const struct pairing *pairing, const struct paired_kind *kind)
{
    struct span medians[SIDES] = {SPAN_NONE, SPAN_NONE};
    bool is_fixed = true;
    for (size_t side = 0; side < SIDES; side++) {
        vec_i64 kinds = {0};
        vec_each (step, &kind->steps[side]) {
            int64_t median_ns = iteration_kind(pairing->runs[side], *step)->median_period_ns;
            medians[side] = span_union(medians[side], (struct span){median_ns, median_ns});
            vec_push(&kinds, median_ns);
        }
        is_fixed =
            is_fixed && (!span_length(medians[side]) || cycle_length(kinds.at, kinds.count) > 1);
        vec_free(&kinds);
    }
    return is_fixed || medians[AFTER].end_ns < medians[BEFORE].start_ns;
}

static void check_mix(struct comparison *result, const struct pairing *pairing, double tolerance)
{
    double counts[SIDES];
    double all_ns[SIDES];
    double paired_ns[SIDES] = {0};
    double largest = 0;
    for (size_t side = 0; side < SIDES; side++) {
        counts[side] = (double)pairing->steps[side].count;
        all_ns[side] = sum_periods(pairing->runs[side], &pairing->steps[side]);
    }
    char *caution = NULL;
    vec_each (kind, &pairing->kinds) {
        double shares[SIDES];
        for (size_t side = 0; side < SIDES; side++) {
            shares[side] = (double)kind->steps[side].count / counts[side];
            paired_ns[side] += sum_periods(pairing->runs[side], &kind->steps[side]);
        }
        double shift = fabs(shares[AFTER] - shares[BEFORE]);
        if (shift > 1.01 / fmin(counts[BEFORE], counts[AFTER]) &&
            shift / shares[BEFORE] > largest) {
            largest = shift / shares[BEFORE];
            free(caution);
            caution = memory_format(
                "the mix of steps changed: '%s' is %s of them before, and %s after",
                iteration_kind(pairing->runs[BEFORE], kind->steps[BEFORE].at[0])->name,
                number_percent(shares[BEFORE]).text, number_percent(shares[AFTER]).text);
        }
        if (kind->is_pooled && !pool_is_sound(pairing, kind))
            withhold(
                result,
                memory_text("the kinds of step differ between the runs, and cannot be paired"));
    }
    if (!caution && (paired_ns[BEFORE] < all_ns[BEFORE] || paired_ns[AFTER] < all_ns[AFTER]))
        caution = memory_text("the mix of steps changed: one run has a kind that the other lacks");
    if (!caution)
        return;
    double as_ran = all_ns[AFTER] / counts[AFTER] / (all_ns[BEFORE] / counts[BEFORE]) - 1;
    if (as_ran > tolerance)
        withhold(result, memory_format("%s, and as they ran the steps take %s more", caution,
                                       number_percent(as_ran).text));
    if (paired_ns[BEFORE] < 0.8 * all_ns[BEFORE])
        withhold(result,
                 memory_format("steps with %s of the time before have no counterpart after",
                               number_percent(1 - paired_ns[BEFORE] / all_ns[BEFORE]).text));
    vec_push(&result->cautions,
             memory_format(
                 "%s. Like kinds are compared, at the mix before; as they ran, steps changed by %s",
                 caution, number_change(as_ran).text));
    free(caution);
}

static bool are_identical(const struct pairing *pairing)
{
    bool same = pairing->steps[BEFORE].count == pairing->steps[AFTER].count;
    for (size_t i = 0; same && i < pairing->steps[BEFORE].count; i++)
        same = pairing->runs[BEFORE]->all.at[pairing->steps[BEFORE].at[i]].period_ns ==
               pairing->runs[AFTER]->all.at[pairing->steps[AFTER].at[i]].period_ns;
    return same;
}

static void judge_pairs(struct comparison *result, const struct pairing *pairing, double tolerance)
{
    struct difference *step = result->differences.at;
    const struct run_means runs[SIDES] = {measure_run(pairing, BEFORE),
                                          measure_run(pairing, AFTER)};
    bool is_identical = are_identical(pairing);
    bool in_full = is_identical || counts_in_full(runs, tolerance);
    struct mean means[SIDES];
    for (size_t side = 0; side < SIDES; side++) {
        means[side] = in_full ? runs[side].full : runs[side].plain;
        if (!is_identical)
            step->ns[side] = step->each[side].mean = means[side].value;
    }
    step->change = is_identical ? (struct change){0} : change_of_steps(means[BEFORE], means[AFTER]);
    result->verdict = is_identical ? TREND_SAME : verdict_of(step->change, tolerance);
    if (is_identical)
        return;
    if (!in_full)
        vec_push(&result->cautions,
                 memory_format(
                     "pauses are left out of the step time: %s in %s before, and %s in %s after",
                     duration_text(number_rounded(runs[BEFORE].pause_ns)).text,
                     number_of((int64_t)runs[BEFORE].pauses, "step").text,
                     duration_text(number_rounded(runs[AFTER].pause_ns)).text,
                     number_of((int64_t)runs[AFTER].pauses, "step").text));
    bool may_pass = result->verdict == TREND_SLOWER && step->change.share < tolerance &&
                    step->change.high > tolerance;
    if (result->verdict == TREND_UNKNOWN || may_pass)
        ask_for_steps(result, means, fmin(runs[BEFORE].count, runs[AFTER].count), tolerance);
    check_mix(result, pairing, tolerance);
}

void judge_steps(struct comparison *comparison, const struct iterations *before,
                 const struct iterations *after, double tolerance)
{
    struct pairing pairing = {{before, after}, .steps = comparison->steps};
    pairing_make(&pairing);
    if (pairing.kinds.count) {
        judge_pairs(comparison, &pairing, tolerance);
    } else {
        comparison->differences.at[0].change = (struct change){NAN, NAN, NAN};
        comparison->reason =
            memory_text("no kind of step is in both runs; name the step with --marker");
    }
    pairing_free(&pairing);
}
