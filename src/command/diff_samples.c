/* Two runs' samples side by side, as means of their steady steps. */
#include "analysis/steady.h"
#include "command/diff.h"
#include "sample_flags.h"

struct function_change {
    char *name;
    char *module;
    double self[SIDES];
    double total[SIDES];
};

struct sample_diff {
    MAP(struct function_change) functions; /* the largest change first */
    double samples[SIDES];
    bool is_by_step;
};

/* Narrows a copy of a side's scope to its steady steps, and returns how many those span. */
static int64_t narrow(struct scope *scope, const struct request *side, bool is_by_step)
{
    vec_u32 steady = is_by_step ? steady_steps(side->iterations, scope) : (vec_u32){0};
    if (steady.count) {
        scope->iterations = side->iterations;
        scope->picked = (struct index_range){*steady.at, *vec_last(&steady) + 1 - *steady.at};
    }
    vec_free(&steady);
    return is_by_step && scope->picked.count ? scope->picked.count : 1;
}

static bool add_side(struct sample_diff *made, const struct diff *diff, enum side_name side,
                     enum stack_source source, struct error *error)
{
    const struct request *own = diff->sides[side];
    struct scope scope = own->scope; /* which lends its parts */
    double steps = (double)narrow(&scope, own, made->is_by_step);
    struct sample_query query = {own->trace, &scope, source, false, &own->load};
    struct sample_set set;
    bool is_made = sample_set_make(&set, &query, error);
    vec_sample_sums sums = samples_sum(&set, SAMPLES_BY_NAME);
    made->samples[side] = (double)set.samples / steps;
    vec_each (sum, &sums) {
        char *key = memory_format("%s\n%s", sum->name, sum->module);
        struct function_change *change =
            map_at(&made->functions, key, strlen(key), (struct function_change){0});
        memory_replace_text(&change->name, sum->name);
        memory_replace_text(&change->module, sum->module);
        change->self[side] = (double)sum->self / steps;
        change->total[side] = (double)sum->total / steps;
        free(key);
    }
    sample_sums_free(&sums);
    sample_set_free(&set);
    return is_made;
}

static bool both_have(const struct diff *diff, enum stack_source source)
{
    return trace_has_stacks(diff->sides[BEFORE]->trace, source) &&
           trace_has_stacks(diff->sides[AFTER]->trace, source);
}

/* Python's samples name the user's own functions, so they go first. */
static enum stack_source source_of(const struct diff *diff)
{
    bool is_native = request_find(diff->sides[BEFORE], "native") || !both_have(diff, STACKS_PYTHON);
    return is_native ? STACKS_NATIVE : STACKS_PYTHON;
}

static bool sample_diff_make(struct sample_diff *made, const struct diff *diff, struct error *error)
{
    *made = (struct sample_diff){.is_by_step = diff->comparison.has_steps};
    bool is_made = add_side(made, diff, BEFORE, source_of(diff), error) &&
                   add_side(made, diff, AFTER, source_of(diff), error);
    vec_sort_by(each, &made->functions,
                -number_rounded(1e3 * fabs(each->self[AFTER] - each->self[BEFORE])));
    return is_made;
}

static void sample_diff_free(struct sample_diff *made)
{
    vec_each (change, &made->functions) {
        free(change->name);
        free(change->module);
    }
    map_free(&made->functions);
}

bool diff_add_samples(struct result *result, const struct diff *diff, struct error *error)
{
    static const struct column columns[] = {{"name", "function", VALUE_TEXT, false},
                                            {"before_self", "before", VALUE_TENTHS, false},
                                            {"after_self", "after", VALUE_TENTHS, false},
                                            {"delta", "change", VALUE_TENTHS, false},
                                            {"before_total", "total before", VALUE_TENTHS, false},
                                            {"after_total", "total after", VALUE_TENTHS, false},
                                            {"module", "module", VALUE_TEXT, false}};
    struct sample_diff made;
    result_set_columns(result, columns, LENGTH(columns));
    if (!both_have(diff, source_of(diff))) {
        result_note(result, "the two runs do not both have samples; %s",
                    profile_advice(trace_first(diff->sides[BEFORE]->trace))->native_samples);
        return true;
    }
    bool is_made = sample_diff_make(&made, diff, error);
    vec_each (each, &made.functions) {
        const struct value row[LENGTH(columns)] = {
            value_of_text(each->name),
            value_of_real(each->self[BEFORE]),
            value_of_real(each->self[AFTER]),
            value_of_real(each->self[AFTER] - each->self[BEFORE]),
            value_of_real(each->total[BEFORE]),
            value_of_real(each->total[AFTER]),
            value_of_text(each->module)};
        result_add_row(result, row, NULL);
    }
    result_note(result,
                "figures are %s samples %s, %.1f before and %.1f after; they compare only "
                "if both runs were sampled at one rate",
                source_of(diff) == STACKS_PYTHON ? "Python" : "CPU",
                made.is_by_step ? "a step" : "of the whole run", made.samples[BEFORE],
                made.samples[AFTER]);
    sample_diff_free(&made);
    return is_made;
}

void diff_note_samples(struct result *result, const struct diff *diff)
{
    struct sample_diff made;
    if (!both_have(diff, source_of(diff)))
        return;
    bool is_made = sample_diff_make(&made, diff, ERROR_IGNORED);
    const struct function_change *top = made.functions.at;
    double most = MAX(made.samples[BEFORE], made.samples[AFTER]);
    if (is_made && made.functions.count && fabs(top->self[AFTER] - top->self[BEFORE]) > most / 10)
        result_note(result, "%s in %.80s went from %.1f to %.1f%s; --by function lists all",
                    source_of(diff) == STACKS_PYTHON ? "Python samples" : "CPU samples", top->name,
                    top->self[BEFORE], top->self[AFTER], made.is_by_step ? " a step" : "");
    sample_diff_free(&made);
}
