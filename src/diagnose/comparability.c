/* Whether a difference in time between two runs can be put down to a change in the program. */
#include <math.h>

#include "analysis/stretch.h"
#include "base/text.h"
#include "measured.h"
#include "trace/format.h"

static const char *const side_words[SIDES] = {"before", "after"};

static const struct trace *trace_of(const struct measured *side)
{
    return side->run->selection->trace;
}

static int64_t rows_of(const struct measured *side, enum event_kind kind)
{
    int64_t rows = 0;
    vec_each (profile, &trace_of(side)->profiles)
        rows += (*profile)->facts.rows[kind];
    return rows;
}

/* Newer drivers put the maker's name before the model's. */
static bool is_same_model(const char *a, const char *b)
{
    static const char maker[] = "NVIDIA ";
    return text_same(a + (text_starts_with(a, maker) ? strlen(maker) : 0),
                     b + (text_starts_with(b, maker) ? strlen(maker) : 0));
}

/* The first model that only `side` has, or NULL. Clears `*is_known` if any is not recorded. */
static const char *model_only_in(const struct measured *side, const struct measured *other,
                                 bool *is_known)
{
    const char *found = NULL;
    vec_each (on, &side->run->selection->gpus) {
        const char *model = profile_gpu_model(on->subset->profile, on->gpu);
        bool is_shared = !model || !other->run->selection->gpus.count;
        *is_known = *is_known && model;
        vec_each (their, &other->run->selection->gpus) {
            const char *name = profile_gpu_model(their->subset->profile, their->gpu);
            is_shared = is_shared || !name || is_same_model(name, model);
        }
        found = found || is_shared ? found : model;
    }
    return found;
}

static void check_hardware(struct comparison *comparison, const struct measured sides[SIDES])
{
    bool is_known = true;
    const char *models[SIDES] = {model_only_in(&sides[BEFORE], &sides[AFTER], &is_known),
                                 model_only_in(&sides[AFTER], &sides[BEFORE], &is_known)};
    if (models[BEFORE] || models[AFTER])
        vec_push(&comparison->obstacles, memory_format("the hardware differs: %s before, %s after",
                                                       models[BEFORE] ? models[BEFORE] : "no other",
                                                       models[AFTER] ? models[AFTER] : "no other"));
    if (!is_known)
        vec_push(
            &comparison->cautions,
            memory_text("the GPU's model is not recorded in both, so the hardware is not checked"));
    if (sides[BEFORE].working_gpus != sides[AFTER].working_gpus && sides[BEFORE].working_gpus &&
        sides[AFTER].working_gpus)
        vec_push(&comparison->obstacles,
                 memory_format("the hardware differs: %s worked before, and %zu after",
                               number_of((int64_t)sides[BEFORE].working_gpus, "GPU").text,
                               sides[AFTER].working_gpus));
}

static double calls_in(const struct measured *side, const struct grouping *grouping)
{
    double count = 0;
    vec_each (group, &grouping->groups)
        count += (double)group->count;
    return count / side->steps;
}

static void check_tracing(struct comparison *comparison, const struct measured sides[SIDES])
{
    const struct profile *first = trace_of(&sides[BEFORE])->profiles.at[0];
    const struct profile *second = trace_of(&sides[AFTER])->profiles.at[0];
    if (first->format->advice_for != second->format->advice_for) {
        vec_push(
            &comparison->cautions,
            memory_format("the run before is %s, and the run after %s. Each profiler slows the "
                          "host by its own amount, so trust the GPU's figures most",
                          first->format->title, second->format->title));
        return;
    }
    static const enum event_kind kinds[] = {EVENT_CALL, EVENT_RANGE,
                                            BACKGROUND_KINDS(KIND_ENUMERATOR)};
    for (size_t i = 0; i < LENGTH(kinds); i++) {
        const struct kind_traits *kind = &event_kinds[kinds[i]];
        bool has_before = rows_of(&sides[BEFORE], kinds[i]);
        if (kind->noun && has_before != !!rows_of(&sides[AFTER], kinds[i]))
            vec_push(kind->is_background ? &comparison->cautions : &comparison->obstacles,
                     memory_format("the tracing differs: only the run %s has %ss",
                                   side_words[has_before ? BEFORE : AFTER], kind->noun));
    }
    /* A range for each operator slows the host a good deal. A trace has them by no one's choice. */
    double ranges[SIDES] = {calls_in(&sides[BEFORE], &sides[BEFORE].ranges),
                            calls_in(&sides[AFTER], &sides[AFTER].ranges)};
    if (fmax(ranges[BEFORE], ranges[AFTER]) > 100 + 5 * fmin(ranges[BEFORE], ranges[AFTER]) &&
        fmin(ranges[BEFORE], ranges[AFTER]) > 0 && first->format->has_nvtx)
        vec_push(&comparison->obstacles,
                 memory_format("the tracing differs: %.0f ranges%s before, and %.0f after",
                               ranges[BEFORE], comparison->has_steps ? " a step" : "",
                               ranges[AFTER]));
    if (strcmp(profile_string(first, first->facts.exporter),
               profile_string(second, second->facts.exporter)) != 0 ||
        strcmp(profile_string(first, first->facts.schema),
               profile_string(second, second->facts.schema)) != 0)
        vec_push(&comparison->cautions,
                 memory_text("the two were exported by different versions of nsys"));
}

static unsigned extras_of(const struct measured *side)
{
    unsigned extras = 0;
    vec_each (profile, &trace_of(side)->profiles)
        extras |= (*profile)->facts.extras;
    return extras;
}

/* The GIL's ranges are events, which check_tracing() compares. */
static void check_extras(struct comparison *comparison, const struct measured sides[SIDES])
{
    for (size_t side = 0; side < SIDES; side++) {
        unsigned own = extras_of(&sides[side]) & ~extras_of(&sides[!side]) & ~EXTRA(EXTRA_GIL);
        struct buffer names = {0};
        for (enum extra extra = 0; extra < EXTRAS; extra++)
            if (own & EXTRA(extra))
                buffer_add_item(&names, ", ", extra_words[extra].plural);
        if (own)
            vec_push(&comparison->cautions,
                     memory_format("the sampling differs: only the run %s has %s, and recording "
                                   "those may have slowed it",
                                   side_words[side], names.at));
        buffer_free(&names);
    }
}

static void check_steps(struct comparison *comparison, const struct measured sides[SIDES])
{
    const struct iterations *first = sides[BEFORE].run->iterations;
    const struct iterations *second = sides[AFTER].run->iterations;
    size_t counts[SIDES] = {comparison->steps[BEFORE].count, comparison->steps[AFTER].count};
    if (!comparison->has_steps && (counts[BEFORE] > 1 || counts[AFTER] > 1))
        vec_push(&comparison->obstacles,
                 memory_format(
                     "the run %s has %s, and the other has too few to compare",
                     side_words[counts[AFTER] > 1],
                     number_of((int64_t)MAX(counts[BEFORE], counts[AFTER]), "steady step").text));
    if (comparison->has_steps &&
        (first->method == METHOD_KERNELS) != (second->method == METHOD_KERNELS))
        vec_push(&comparison->obstacles,
                 memory_format("a step is '%s' before, and '%s' after; name it with --marker",
                               first->basis, second->basis));
}

/*
 * Steps that were found in the launches may be different loops of the two runs. They are if all
 * that both runs launch comes several times as often in one.
 */
static void check_loops(struct comparison *comparison, const struct measured sides[SIDES])
{
    double all_ns = 0;
    double scaled_ns[SIDES] = {0};
    if (!comparison->has_steps || sides[BEFORE].run->iterations->method != METHOD_KERNELS)
        return;
    vec_each (each, &comparison->differences) {
        all_ns += each->figure == FIGURE_KERNEL ? each->ns[BEFORE] : 0;
        for (size_t side = 0; side < SIDES && each->figure == FIGURE_KERNEL; side++)
            if (each->calls[!side] > 0 && each->calls[side] > 1.8 * each->calls[!side])
                scaled_ns[side] += each->ns[BEFORE];
    }
    if (fmax(scaled_ns[BEFORE], scaled_ns[AFTER]) > 0.8 * all_ns)
        vec_push(
            &comparison->obstacles,
            memory_format("a step of the run %s is several of the other's; name a kernel that runs "
                          "once in a step with --marker",
                          side_words[scaled_ns[AFTER] > scaled_ns[BEFORE]]));
}

/* Steps stand for equal work, whatever they launch. Without them, the calls must match. */
static void check_work(struct comparison *comparison, const struct measured sides[SIDES])
{
    double kernels[SIDES] = {calls_in(&sides[BEFORE], &sides[BEFORE].kernels),
                             calls_in(&sides[AFTER], &sides[AFTER].kernels)};
    bool has_kernels = kernels[BEFORE] > 0 || kernels[AFTER] > 0;
    double all_ns[SIDES] = {0};
    double shared_ns[SIDES] = {0};
    double unmatched_ns = 0;
    vec_each (each, &comparison->differences) {
        if (each->figure != (has_kernels ? FIGURE_KERNEL : FIGURE_RANGE))
            continue;
        for (size_t side = 0; side < SIDES; side++) {
            all_ns[side] += each->ns[side];
            shared_ns[side] += each->calls[!side] > 0 ? each->ns[side] : 0;
            unmatched_ns += each->calls[side] > each->calls[!side]
                                ? each->ns[side] * (1 - each->calls[!side] / each->calls[side])
                                : 0;
        }
    }
    double ratio =
        has_kernels ? fmin(kernels[BEFORE], kernels[AFTER]) / fmax(kernels[BEFORE], kernels[AFTER])
                    : 1;
    double unmatched = unmatched_ns / fmax(fmax(all_ns[BEFORE], all_ns[AFTER]), 1);
    bool are_strangers =
        shared_ns[BEFORE] < all_ns[BEFORE] / 2 && shared_ns[AFTER] < all_ns[AFTER] / 2;
    if (!has_kernels)
        vec_push(
            &comparison->obstacles,
            memory_text("neither run has kernels or graphs in scope, so no GPU work was measured"));
    else if (ratio == 0)
        vec_push(&comparison->obstacles, memory_format("the run %s has no kernels in scope",
                                                       side_words[kernels[BEFORE] > 0]));
    else if (!comparison->has_steps && unmatched > 0.02)
        vec_push(&comparison->obstacles,
                 memory_format("the amount of work differs, and there are no steps to measure it "
                               "by: calls worth %s of the time have no counterpart",
                               number_percent(fmin(unmatched, 1)).text));
    else if (comparison->has_steps && ratio < 0.9)
        vec_push(&comparison->cautions,
                 memory_format("the work differs: %.4g kernels a step before, and %.4g after",
                               kernels[BEFORE], kernels[AFTER]));
    else if (are_strangers)
        vec_push(comparison->has_steps ? &comparison->cautions : &comparison->obstacles,
                 memory_text("the work differs: most of the time is in kernels that the other run "
                             "does not have"));
}

void comparability_check(struct comparison *comparison, const struct measured sides[SIDES])
{
    for (size_t side = 0; side < SIDES; side++)
        if (!sides[side].run->selection->count)
            vec_push(&comparison->obstacles,
                     memory_format("the run %s has no events in scope", side_words[side]));
    check_hardware(comparison, sides);
    check_work(comparison, sides);
    for (size_t side = 0; side < SIDES; side++)
        if (sides[side].run->flaw)
            vec_push(&comparison->obstacles,
                     memory_format("the capture %s is not sound: %s", side_words[side],
                                   sides[side].run->flaw));
    check_tracing(comparison, sides);
    check_extras(comparison, sides);
    check_steps(comparison, sides);
    check_loops(comparison, sides);
}
