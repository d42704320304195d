/* A comparison as tables. */
#include "command/diff.h"
#include "reports.h"

static const struct column columns[] = {
    {.key = "kind", .type = VALUE_TEXT},
    {.key = "name", .type = VALUE_TEXT},
    {NULL, "what", VALUE_TEXT, false},
    {"trend", "trend", VALUE_TEXT, false},
    {"before_each_ns", "before", VALUE_DURATION, false},
    {"after_each_ns", "after", VALUE_DURATION, false},
    {"change", "change", VALUE_CHANGE, false},
    {.key = "change_low", .type = VALUE_CHANGE},
    {.key = "change_high", .type = VALUE_CHANGE},
    {NULL, "±", VALUE_SHARE, false},
    {NULL, "calls", VALUE_CHART, false},
    {.key = "before_calls", .type = VALUE_REAL},
    {.key = "after_calls", .type = VALUE_REAL},
    {.key = "before_ns", .type = VALUE_DURATION},
    {.key = "after_ns", .type = VALUE_DURATION},
    {"delta_ns", "in all", VALUE_DELTA, false},
    {"before_deviation_ns", "σ before", VALUE_DURATION, false},
    {"after_deviation_ns", "σ after", VALUE_DURATION, false},
    {.key = "before_count", .type = VALUE_COUNT},
    {.key = "after_count", .type = VALUE_COUNT},
};

static struct value value_of_ns(double ns)
{
    return isnan(ns) ? UNKNOWN : value_of(number_rounded(ns));
}

static void add_calls(struct buffer *out, const double calls[SIDES])
{
    for (size_t side = 0; side < SIDES && !isnan(calls[side]); side++) {
        if (side == AFTER && fabs(calls[AFTER] - calls[BEFORE]) < 0.005)
            return;
        buffer_separate(out, "→");
        if (calls[side] >= 100)
            buffer_add(out, number_count(number_rounded(calls[side])).text);
        else
            buffer_format(out, "%.3g", calls[side]);
    }
}

void diff_add_name(struct buffer *out, const struct diff *diff, const struct difference *difference,
                   bool in_full)
{
    struct event example = difference->example[!difference->example[BEFORE].profile];
    if (difference->figure == FIGURE_RANGE)
        buffer_add(out, event_merged_name(example));
    else if (difference->figure == FIGURE_KERNEL && in_full)
        event_add_full_name(out, example);
    else if (difference->figure == FIGURE_KERNEL)
        buffer_add(out, event_name(example));
    else if (difference->figure == FIGURE_STEP && !diff->comparison.has_steps)
        buffer_add(out, "first to last work");
    else
        buffer_add(out, figure_name(difference->figure));
}

/* Kernels of one short name differ in their template arguments. */
static void tell_apart(struct buffer *name, struct interner *taken)
{
    size_t length = name->count;
    for (int number = 2; intern_find(taken, name->at, name->count) != NONE; number++) {
        buffer_cut(name, length);
        buffer_format(name, " (%d)", number);
    }
    intern(taken, name->at, name->count);
}

static void add_difference(struct result *result, const struct diff *diff, struct interner *names,
                           const struct difference *difference)
{
    const struct statistics *each = difference->each;
    enum figure figure = difference->figure;
    struct buffer name = {0};
    struct buffer calls = {0};
    diff_add_name(&name, diff, difference, true);
    struct buffer shown = buffer_of(figure == FIGURE_RANGE                              ? "range "
                                    : figure == FIGURE_KERNEL                           ? "kernel "
                                    : figure >= FIGURE_COMPUTE && figure <= FIGURE_COPY ? "  "
                                                                                        : "");
    diff_add_name(&shown, diff, difference, false);
    tell_apart(&shown, names);
    add_calls(&calls, difference->calls);
    const struct value row[LENGTH(columns)] = {
        value_of_text(figure_key(figure)),
        value_of_text(buffer_text(&name)),
        value_of_text(shown.at),
        value_of_text(trend_name(difference->trend)),
        value_of_ns(each[BEFORE].count ? each[BEFORE].mean : NAN),
        value_of_ns(each[AFTER].count ? each[AFTER].mean : NAN),
        value_of_real(difference->change.share),
        value_of_real(difference->change.low),
        value_of_real(difference->change.high),
        value_of_real(difference->change.high - difference->change.share),
        value_of_text(buffer_text(&calls)),
        value_of_real(difference->calls[BEFORE]),
        value_of_real(difference->calls[AFTER]),
        value_of_ns(difference->ns[BEFORE]),
        value_of_ns(difference->ns[AFTER]),
        value_of_ns(difference->ns[AFTER] - difference->ns[BEFORE]),
        value_of_ns(each[BEFORE].count > 1 ? each[BEFORE].deviation : NAN),
        value_of_ns(each[AFTER].count > 1 ? each[AFTER].deviation : NAN),
        value_of(each[BEFORE].count),
        value_of(each[AFTER].count),
    };
    uint32_t index = (uint32_t)(difference - diff->comparison.differences.at);
    result_add_row(result, row, &(struct place){0, index, SPAN_NONE, NONE});
    buffer_free(&name);
    buffer_free(&shown);
    buffer_free(&calls);
}

bool diff_shows(const struct diff *diff, const struct difference *difference)
{
    const double *step_ns = diff->comparison.differences.at[0].ns;
    if (difference->figure < FIGURE_KERNEL)
        return difference->figure == FIGURE_STEP || difference->ns[BEFORE] > 0 ||
               difference->ns[AFTER] > 0;
    return difference->trend != TREND_SAME &&
           fabs(difference->ns[AFTER] - difference->ns[BEFORE]) >= 0.001 * step_ns[BEFORE];
}

void diff_add_rows(struct result *result, const struct diff *diff, size_t most_names)
{
    size_t shown[FIGURES] = {0};
    int64_t left_out = 0;
    struct interner names = {0};
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (difference, &diff->comparison.differences) {
        if (!most_names ||
            (diff_shows(diff, difference) && shown[difference->figure]++ < most_names))
            add_difference(result, diff, &names, difference);
        else
            left_out += difference->figure >= FIGURE_KERNEL;
    }
    result_note(result, diff->comparison.has_steps
                            ? "times are means of a step, or of a call; ± is the 99%% interval of "
                              "the change; calls and \"in all\" are a step's"
                            : "the times of kernels and ranges are means of a call; ± is the 99%% "
                              "interval of the change");
    intern_free(&names);
    if (left_out)
        result_note(
            result,
            "%s of kernels and ranges, with less change or none, left out; --all lists them",
            number_of(left_out, "name").text);
}

int64_t diff_step_shift(const struct diff *diff)
{
    const struct iterations *before = diff->sides[BEFORE]->iterations;
    const struct iterations *after = diff->sides[AFTER]->iterations;
    for (size_t i = 0, n = 0; before->has_own_numbers && after->has_own_numbers &&
                              i < before->all.count && n < after->all.count;) {
        const struct step_name *first = &before->names.at[i];
        const struct step_name *second = &after->names.at[n];
        if (first->is_bare && second->is_bare && first->number == second->number)
            return (int64_t)n - (int64_t)i;
        if (!first->is_bare || (second->is_bare && first->number < second->number))
            i++;
        else
            n++;
    }
    return 0;
}

void diff_add_steps(struct result *result, const struct diff *diff)
{
    static const struct column step_columns[] = {
        {"index", "#", VALUE_ID, false},
        {"name", "iteration", VALUE_TEXT, false},
        {"before_ns", "before", VALUE_DURATION, false},
        {"after_ns", "after", VALUE_DURATION, false},
        {"delta_ns", "difference", VALUE_DELTA, false},
        {"change", "change", VALUE_CHANGE, false},
        {"before_steady", "steady before", VALUE_FLAG, false},
        {"after_steady", "steady after", VALUE_FLAG, false},
    };
    const struct iterations *sides[SIDES] = {diff->sides[BEFORE]->iterations,
                                             diff->sides[AFTER]->iterations};
    const int64_t counts_of[SIDES] = {(int64_t)sides[BEFORE]->all.count,
                                      (int64_t)sides[AFTER]->all.count};
    struct index_range picked = diff->sides[BEFORE]->scope.picked;
    int64_t shift = picked.count ? (int64_t)diff->sides[AFTER]->scope.picked.first - picked.first
                                 : diff_step_shift(diff);
    int64_t end = picked.count ? (int64_t)picked.first + picked.count
                               : MAX(counts_of[BEFORE], counts_of[AFTER] - shift);
    struct buffer name = {0};
    result_set_columns(result, step_columns, LENGTH(step_columns));
    for (int64_t i = picked.count ? (int64_t)picked.first : MIN(-shift, 0); i < end; i++) {
        const uint32_t at[SIDES] = {
            i >= 0 && i < counts_of[BEFORE] ? (uint32_t)i : NONE,
            i + shift >= 0 && i + shift < counts_of[AFTER] ? (uint32_t)(i + shift) : NONE};
        size_t named = at[BEFORE] == NONE;
        struct value ns[SIDES] = {0};
        for (size_t side = 0; side < SIDES; side++)
            if (at[side] != NONE && sides[side]->all.at[at[side]].period_ns >= 0)
                ns[side] = value_of(sides[side]->all.at[at[side]].period_ns);
        bool has_both = ns[BEFORE].known && ns[AFTER].known;
        int64_t delta_ns = ns[AFTER].integer - ns[BEFORE].integer;
        buffer_cut(&name, 0);
        iteration_add_name(&name, sides[named], at[named]);
        const struct value row[LENGTH(step_columns)] = {
            value_of_step(&sides[named]->names, at[named]),
            value_of_text(buffer_text(&name)),
            ns[BEFORE],
            ns[AFTER],
            value_if(has_both, delta_ns),
            value_of_share(delta_ns, has_both ? ns[BEFORE].integer : 0),
            value_of(numbers_have(&diff->comparison.steps[BEFORE], at[BEFORE])),
            value_of(numbers_have(&diff->comparison.steps[AFTER], at[AFTER])),
        };
        result_add_row(result, row, NULL);
    }
    if (!end)
        result_note(result, "neither run has iterations; --marker names the range that is one");
    buffer_free(&name);
}
