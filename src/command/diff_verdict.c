/* Making a comparison, putting its verdict in words, and keeping that. */
#include "base/text.h"
#include "command/diff.h"
#include "trace/kernel_names.h"

/* Without a gate, the verdict `same` means that a change of this share is ruled out. */
static const double usual_tolerance = 0.05;

bool diff_make(struct diff *diff, struct request *before, struct request *after,
               struct error *error)
{
    *diff = (struct diff){.sides = {before, after}, .gate = request_real(before, "gate", NAN)};
    struct comparison_input comparing = {
        .assumes_comparable = request_find(before, "assume-comparable") != NULL,
        .tolerance = isnan(diff->gate) ? usual_tolerance : diff->gate};
    char *flaws[SIDES] = {NULL, NULL};
    for (size_t side = 0; side < SIDES; side++)
        if (!request_iterations(diff->sides[side], error) ||
            !request_select(diff->sides[side], error))
            return false;
    progress_begin(before->load.progress, NULL, 0);
    for (size_t side = 0; side < SIDES; side++) {
        struct request *own = diff->sides[side];
        flaws[side] = doctor_find_flaw(own);
        comparing.sides[side] =
            (struct compared){&own->selection, &own->scope, own->iterations, flaws[side]};
    }
    comparison_make(&diff->comparison, &comparing);
    for (size_t side = 0; side < SIDES; side++)
        free(flaws[side]);
    return true;
}

const char *diff_verdict(const struct diff *diff)
{
    const char *name = trend_name(diff->comparison.verdict);
    return name ? name : "inconclusive";
}

bool diff_passes(const struct diff *diff)
{
    const struct comparison *comparison = &diff->comparison;
    return isnan(diff->gate) ||
           verdict_passes(comparison->verdict, comparison->differences.at[0].change, diff->gate);
}

static void add_change(struct buffer *out, const struct difference *difference)
{
    struct change change = difference->change;
    buffer_format(out, "%s before, %s after",
                  duration_text(number_rounded(difference->ns[BEFORE])).text,
                  duration_text(number_rounded(difference->ns[AFTER])).text);
    if (difference->figure >= FIGURE_KERNEL || isnan(change.share))
        return;
    buffer_format(out, " (%s", number_change(change.share).text);
    if (!isnan(change.low))
        buffer_format(out, "; 99%% interval %s to %s", number_change(change.low).text,
                      number_change(change.high).text);
    buffer_add(out, ")");
}

void diff_add_summary(struct buffer *out, const struct diff *diff)
{
    const struct comparison *comparison = &diff->comparison;
    const struct difference *against = NULL; /* the whole run, where it went the other way */
    bool is_faster = comparison->verdict == TREND_FASTER;
    vec_each (whole, &comparison->differences)
        if (whole->figure == FIGURE_RUN && (is_faster || comparison->verdict == TREND_SLOWER) &&
            whole->trend == (is_faster ? TREND_SLOWER : TREND_FASTER))
            against = whole;
    buffer_format(out, "%s%s: ", diff_verdict(diff),
                  against && is_faster ? ", in a longer run" : "");
    if (comparison->reason) {
        buffer_add(out, comparison->reason);
        return;
    }
    buffer_add(out, comparison->has_steps ? "a step takes "
                                          : "there are too few steps, and the work takes ");
    add_change(out, comparison->differences.at);
    if (against) {
        buffer_format(out, ". But the whole run is %s: ", is_faster ? "longer" : "shorter");
        add_change(out, against);
    }
    struct buffer flags = {0};
    scope_add_flags(&flags, &diff->sides[BEFORE]->scope, true);
    if (request_find(diff->sides[BEFORE], "assume-comparable"))
        buffer_add(&flags, " --assume-comparable");
    if (flags.count)
        buffer_format(out, ". That is with%s", flags.at);
    buffer_free(&flags);
}

void diff_add_metric(struct buffer *out, const struct diff *diff, const struct round *round)
{
    const json_t *finding =
        round ? json_object_get(round->stages[STAGE_PROPOSAL], "finding") : NULL;
    struct buffer name = {0};
    vec_each (each, &diff->comparison.differences) {
        if (out->count ||
            strcmp(figure_key(each->figure), document_get_text(finding, "metric", "")) != 0 ||
            isnan(each->ns[BEFORE] + each->ns[AFTER]) || diff->comparison.obstacles.count)
            continue;
        const char *subject = document_get_text(finding, "metric_name", "");
        buffer_cut(&name, 0);
        if (each->figure == FIGURE_KERNEL)
            kernel_name_add_identity(&name, subject);
        else
            buffer_add(&name, subject);
        if (each->figure >= FIGURE_KERNEL &&
            strcmp(buffer_text(&name),
                   event_merged_name(each->example[!each->example[BEFORE].profile])) != 0)
            continue;
        bool fell = each->ns[AFTER] < each->ns[BEFORE];
        diff_add_name(out, diff, each, false);
        buffer_add(out, each->trend <= TREND_SAME ? " was to fall, and has not clearly moved: "
                        : fell                    ? " fell, as proposed: "
                                                  : " was to fall, and rose: ");
        add_change(out, each);
    }
    buffer_free(&name);
}

static json_t *store_real(double real)
{
    return isfinite(real) ? json_real(round(real * 1e6) / 1e6) : json_null();
}

static json_t *store_ns(double ns)
{
    return isnan(ns) ? json_null() : json_integer(number_rounded(ns));
}

static json_t *store_rows(const struct diff *diff)
{
    enum { MOST_ROWS = 30 };
    json_t *rows = json_array();
    struct buffer name = {0};
    vec_each (each, &diff->comparison.differences) {
        if (!diff_shows(diff, each) || json_array_size(rows) == MOST_ROWS)
            continue;
        buffer_cut(&name, 0);
        diff_add_name(&name, diff, each, false);
        json_array_append_new(
            rows, json_pack("{ss so ss? so so so so so}", "kind", figure_key(each->figure), "name",
                            document_text(buffer_text(&name)), "trend", trend_name(each->trend),
                            "before_ns", store_ns(each->ns[BEFORE]), "after_ns",
                            store_ns(each->ns[AFTER]), "change", store_real(each->change.share),
                            "change_low", store_real(each->change.low), "change_high",
                            store_real(each->change.high)));
    }
    buffer_free(&name);
    return rows;
}

bool diff_record(struct rounds *rounds, const struct diff *diff, struct error *error)
{
    const struct session *after = diff->sides[AFTER]->session;
    const struct round *last = rounds_last(rounds);
    if (last && last->stages[STAGE_DECISION] &&
        !strcmp(document_get_text(last->stages[STAGE_DIFF], "after_id", ""), after->id))
        return true;
    if (!session_prepare(rounds->session, error))
        return false;
    struct buffer summary = {0};
    struct buffer metric = {0};
    struct buffer scope = {0};
    diff_add_summary(&summary, diff);
    diff_add_metric(&metric, diff, rounds_current(rounds));
    scope_add_flags(&scope, &diff->sides[BEFORE]->scope, true);
    json_t *document =
        json_pack("{ss ss so so so so so}", "after_id", after->id, "verdict", diff_verdict(diff),
                  "summary", document_text(summary.at), "metric", document_text(metric.at), "scope",
                  document_text(text_skip_spaces(buffer_text(&scope))), "cautions",
                  document_texts(&diff->comparison.cautions), "rows", store_rows(diff));
    struct buffer prediction = {0};
    struct value predicted = diff_predicted_ns(diff, rounds_current(rounds));
    diff_add_prediction(&prediction, diff, rounds_current(rounds));
    if (prediction.count)
        json_object_set_new(document, "prediction", document_text(prediction.at));
    if (predicted.known)
        json_object_set_new(document, "predicted_ns", json_integer(predicted.integer));
    buffer_free(&prediction);
    session_record_profiles(rounds->session, after, document);
    bool recorded = rounds_add(rounds, STAGE_DIFF, document, error);
    json_decref(document);
    buffer_free(&summary);
    buffer_free(&metric);
    buffer_free(&scope);
    return recorded;
}
