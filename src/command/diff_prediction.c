/* What was predicted for a change, beside what came of it. */
#include "command/diff.h"
#include "path_rows.h"

static json_t *store_known(int64_t ns)
{
    return ns < 0 ? json_null() : json_integer(ns);
}

json_t *tuning_predict(struct request *open, const struct request *flags, struct error *error)
{
    struct prediction prediction;
    vec_scalings scalings = {0};
    json_t *stored = NULL;
    if (request_predict(&prediction, &scalings, open, flags, PATH_BY_CAUSE, error)) {
        const struct trial *trial = &prediction.trial;
        struct buffer change = {0};
        vec_each (scaling, &scalings)
            buffer_format(&change, "%s%s × %g", change.count ? " and " : "", scaling->pattern,
                          scaling->factor);
        stored = json_pack("{so so so sb so so}", "change", document_text(buffer_text(&change)),
                           "before_ns", store_known(prediction.before_ns), "after_ns",
                           store_known(prediction.after_ns), "of_step", trial->steps.count > 0,
                           "replay_error",
                           trial_error(trial) < 0 ? json_null() : json_real(trial_error(trial)),
                           "refusal", document_text(buffer_text(&trial->refusal)));
        buffer_free(&change);
    }
    prediction_free(&prediction);
    scalings_free(&scalings);
    return stored;
}

void tuning_add_prediction(struct buffer *out, const json_t *prediction)
{
    struct value before = tuning_integer(prediction, "before_ns");
    struct value after = tuning_integer(prediction, "after_ns");
    if (!prediction)
        return;
    buffer_format(out, "with %s, ", document_get_text(prediction, "change", "the change"));
    if (after.known && after.integer >= 0 && before.integer > 0)
        buffer_format(out, "%s should take %s (%s)",
                      json_is_true(json_object_get(prediction, "of_step")) ? "a step" : "the run",
                      duration_text(after.integer).text,
                      number_change((double)after.integer / (double)before.integer - 1).text);
    else
        buffer_format(out, "nothing is predicted, because %s",
                      document_get_text(prediction, "refusal", "its record is damaged."));
}

static const json_t *prediction_of(const struct diff *diff, const struct round *round)
{
    if (diff->prediction)
        return diff->prediction;
    return round ? json_object_get(round->stages[STAGE_PROPOSAL], "prediction") : NULL;
}

/* The time of a step, or of a run without steps, less the most that the proposal could gain. */
static struct value best_ns(const struct diff *diff, const struct round *round)
{
    const json_t *finding =
        round ? json_object_get(round->stages[STAGE_PROPOSAL], "finding") : NULL;
    bool has_steps = diff->comparison.has_steps;
    double before_ns = diff->comparison.differences.at[0].ns[BEFORE];
    double gain_ns =
        (double)tuning_integer(finding, has_steps ? "step_gain_ns" : "gain_ns").integer;
    int64_t step_ns = tuning_integer(finding, "step_ns").integer;
    /* A finding's step is the GPU's, and where threads loop side by side a period has several. */
    if (has_steps && step_ns > 0 && diff->sides[BEFORE]->iterations->is_threaded)
        gain_ns *= before_ns / (double)step_ns;
    return gain_ns > 0 && !isnan(before_ns) ? value_of(number_rounded(MAX(before_ns - gain_ns, 0)))
                                            : UNKNOWN;
}

struct value diff_predicted_ns(const struct diff *diff, const struct round *round)
{
    const json_t *prediction = prediction_of(diff, round);
    return prediction ? tuning_integer(prediction, "after_ns") : best_ns(diff, round);
}

void diff_add_prediction(struct buffer *out, const struct diff *diff, const struct round *round)
{
    const struct comparison *comparison = &diff->comparison;
    const double *ns = comparison->differences.at[0].ns;
    const json_t *prediction = prediction_of(diff, round);
    struct value predicted = diff_predicted_ns(diff, round);
    if (prediction)
        tuning_add_prediction(out, prediction);
    else if (predicted.known)
        buffer_format(out, "%s was to take %s at best",
                      comparison->has_steps ? "a step" : "the work",
                      duration_text(predicted.integer).text);
    bool is_alike = !prediction ||
                    json_is_true(json_object_get(prediction, "of_step")) == comparison->has_steps;
    if (!predicted.known || !is_alike || comparison->obstacles.count ||
        isnan(ns[BEFORE] + ns[AFTER]))
        return;
    double off = ns[AFTER] / (double)MAX(predicted.integer, 1) - 1;
    double possible_ns = ns[BEFORE] - (double)predicted.integer;
    buffer_format(out, "; it takes %s", duration_text(number_rounded(ns[AFTER])).text);
    if (prediction)
        buffer_format(out, ", %s %s than that", number_percent(fabs(off)).text,
                      off < 0 ? "less" : "more");
    else if (ns[AFTER] < ns[BEFORE] && off >= 0 && possible_ns > 0)
        buffer_format(out, ", so %s of the gain is made",
                      number_percent((ns[BEFORE] - ns[AFTER]) / possible_ns).text);
    else if (off < 0)
        buffer_add(out, ", so more has changed than the finding held");
}
