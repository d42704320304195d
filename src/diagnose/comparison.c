#include <math.h>

#include "measured.h"
#include "step_change.h"

enum { FEWEST_STEPS = 2 };

/* A part that changes by less than this is the same. */
static const double least_part_change = 0.02;

/* Where the noise is unknown, only a change as large as this counts; and a gain must be larger. */
static const double large_change = 0.1;
static const double large_gain = 0.25;

const char *trend_name(enum trend trend)
{
    static const char *const names[] = {NULL,  "same", "faster", "slower",
                                        "new", "gone", "fewer",  "more"};
    return names[trend];
}

static enum trend trend_of(struct change change, double least)
{
    bool is_noise = change.low <= 0 && change.high >= 0;
    if (isnan(change.share))
        return TREND_UNKNOWN;
    return is_noise || change.share == 0 || fabs(change.share) < least ? TREND_SAME
           : change.share > 0                                          ? TREND_SLOWER
                                                                       : TREND_FASTER;
}

static void add_figure(struct comparison *comparison, struct measured sides[SIDES],
                       enum figure figure)
{
    struct difference difference = {.figure = figure, .calls = {NAN, NAN}};
    for (size_t side = 0; side < SIDES; side++) {
        struct statistics *each = &difference.each[side];
        *each = statistics_of(sides[side].figures[figure].at, sides[side].figures[figure].count);
        each->sorted = NULL;
        difference.ns[side] = each->count ? each->mean : NAN;
    }
    difference.change = change_between(&difference.each[BEFORE], &difference.each[AFTER]);
    difference.trend = trend_of(difference.change, least_part_change);
    if (difference.ns[BEFORE] == 0 && !isnan(difference.ns[AFTER]))
        difference.trend = difference.ns[AFTER] > 0 ? TREND_NEW : TREND_SAME;
    if (difference.each[BEFORE].count || difference.each[AFTER].count)
        vec_push(&comparison->differences, difference);
}

/* The time of a call decides. A total that changes only with the number of calls is no speed-up. */
static enum trend trend_of_calls(const struct difference *difference)
{
    const double *calls = difference->calls;
    if (calls[BEFORE] == 0 || calls[AFTER] == 0)
        return calls[BEFORE] == 0 ? TREND_NEW : TREND_GONE;
    enum trend trend = trend_of(difference->change,
                                isnan(difference->change.low) ? large_change : least_part_change);
    if (trend > TREND_SAME || fabs(calls[AFTER] / calls[BEFORE] - 1) < 0.05)
        return trend > TREND_SAME ? trend : TREND_SAME;
    return calls[AFTER] > calls[BEFORE] ? TREND_MORE : TREND_FEWER;
}

static void add_names(struct comparison *comparison, struct measured sides[SIDES],
                      enum figure figure)
{
    struct grouping *groupings[SIDES];
    for (size_t side = 0; side < SIDES; side++)
        groupings[side] = figure == FIGURE_KERNEL ? &sides[side].kernels : &sides[side].ranges;
    for (size_t side = 0; side < SIDES; side++) {
        const struct interner *keys = &groupings[side]->keys;
        for (uint32_t own = 0; own < intern_count(keys); own++) {
            uint32_t groups[SIDES];
            groups[side] = own;
            groups[!side] =
                intern_find(&groupings[!side]->keys, intern_key(keys, own), intern_size(keys, own));
            if (side == AFTER && groups[BEFORE] != NONE)
                continue;
            struct difference difference = {.figure = figure};
            for (size_t each = 0; each < SIDES; each++) {
                if (groups[each] == NONE)
                    continue;
                difference.each[each] = series_statistics(&groupings[each]->values, groups[each]);
                difference.each[each].sorted = NULL;
                difference.example[each] = groupings[each]->groups.at[groups[each]].largest;
                difference.ns[each] = (double)difference.each[each].total / sides[each].steps;
                difference.calls[each] = (double)difference.each[each].count / sides[each].steps;
            }
            difference.change = change_between(&difference.each[BEFORE], &difference.each[AFTER]);
            difference.trend = trend_of_calls(&difference);
            vec_push(&comparison->differences, difference);
        }
    }
}

/* The figures come first. Kernels and ranges follow, with the largest change first. */
static int64_t order_of(const struct difference *difference)
{
    double change_ns = fabs(difference->ns[AFTER] - difference->ns[BEFORE]);
    return difference->figure < FIGURE_KERNEL ? INT64_MIN : -number_rounded(change_ns);
}

/* One figure of each run has no interval, so it is never the same unless it is equal. */
static void judge_once(struct comparison *comparison, const struct comparison_input *input)
{
    double share = comparison->differences.at[0].change.share;
    if (share == 0)
        comparison->verdict = TREND_SAME;
    else if (share >= fmax(large_change, input->tolerance))
        comparison->verdict = TREND_SLOWER;
    else if (share <= -large_gain)
        comparison->verdict = TREND_FASTER;
    else if (isnan(share))
        comparison->reason = memory_text("the run before takes no time");
    else
        comparison->reason = memory_format("one figure of each run cannot tell a change of %s from "
                                           "noise; compare 5 steps or more, each in an NVTX range",
                                           number_change(share).text);
    comparison->steps_needed = comparison->reason ? 5 : 0;
}

static void judge(struct comparison *comparison, const struct comparison_input *input)
{
    if (input->assumes_comparable) {
        vec_each (obstacle, &comparison->obstacles)
            vec_push(&comparison->cautions,
                     memory_format("taken to be comparable, though %s", *obstacle));
        vec_text_free(&comparison->obstacles);
    }
    if (comparison->has_steps &&
        MAX(comparison->steps[BEFORE].count, comparison->steps[AFTER].count) > 1)
        judge_steps(comparison, input->sides[BEFORE].iterations, input->sides[AFTER].iterations,
                    input->tolerance);
    else
        judge_once(comparison, input);
    if (comparison->obstacles.count) {
        memory_replace_text(&comparison->reason, comparison->obstacles.at[0]);
        comparison->verdict = TREND_UNKNOWN;
        comparison->steps_needed = 0;
    }
    comparison->differences.at[0].trend = comparison->verdict;
    vec_each (each, &comparison->differences)
        if (comparison->obstacles.count && each->figure < FIGURE_KERNEL)
            each->trend = TREND_UNKNOWN;
}

void comparison_make(struct comparison *comparison, const struct comparison_input *input)
{
    struct measured sides[SIDES];
    *comparison = (struct comparison){0};
    for (size_t side = 0; side < SIDES; side++) {
        const struct compared *run = &input->sides[side];
        for (uint32_t i = 0; i < run->iterations->all.count; i++)
            if (iteration_counts(run->iterations, i, run->scope))
                vec_push(&comparison->steps[side], i);
    }
    /* One step that the user has picked is compared as a step, though without an interval. */
    size_t fewest = input->sides[BEFORE].scope->picked.count ? 1 : FEWEST_STEPS;
    comparison->has_steps =
        comparison->steps[BEFORE].count >= fewest && comparison->steps[AFTER].count >= fewest;
    for (size_t side = 0; side < SIDES; side++)
        measured_take(&sides[side], &input->sides[side],
                      comparison->has_steps ? &comparison->steps[side] : NULL);

    for (enum figure figure = 0; figure < FIGURE_KERNEL; figure++)
        add_figure(comparison, sides, figure);
    add_names(comparison, sides, FIGURE_KERNEL);
    add_names(comparison, sides, FIGURE_RANGE);
    vec_sort_by(each, &comparison->differences, order_of(each));
    comparability_check(comparison, sides);
    judge(comparison, input);
    for (size_t side = 0; side < SIDES; side++)
        measured_free(&sides[side]);
}

void comparison_free(struct comparison *comparison)
{
    for (size_t side = 0; side < SIDES; side++)
        vec_free(&comparison->steps[side]);
    vec_text_free(&comparison->obstacles);
    vec_text_free(&comparison->cautions);
    vec_free(&comparison->differences);
    free(comparison->reason);
    *comparison = (struct comparison){0};
}
