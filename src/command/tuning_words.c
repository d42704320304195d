/* Stored findings and rounds, as people read them. */
#include "command/tuning.h"

#include "base/file.h"
#include "base/text.h"
#include "page_rows.h"
#include "session/run.h"

void tuning_add_run_command(struct buffer *out, const json_t *run)
{
    vec_text words = {0};
    vec_text shared = {0};
    run_get_words(&words, run, "command");
    run_share_words(&shared, &words, true);
    buffer_add_arguments(out, &shared);
    vec_text_free(&shared);
    vec_text_free(&words);
}

bool tuning_add_run_fault(struct buffer *out, const json_t *run)
{
    struct value status = tuning_integer(run, "exit_status");
    if (json_is_true(json_object_get(run, "interrupted")))
        buffer_add(out, "was interrupted");
    else if (status.known && status.integer)
        buffer_format(out, "failed with exit status %lld", (long long)status.integer);
    else
        return false;
    return true;
}

void tuning_add_report(struct buffer *out, const json_t *finding)
{
    vec_text words = {0};
    run_get_words(&words, finding, "report");
    buffer_add(out, "report ");
    buffer_add_arguments(out, &words);
    vec_text_free(&words);
}

void tuning_add_check(struct buffer *out, const struct session *session, const json_t *finding)
{
    buffer_add(out, "nsyscope ");
    tuning_add_report(out, finding);
    buffer_add(out, " ");
    if (session->profiles.count == 1 && !session->marker && !session->is_handed_on)
        buffer_add_shell_word(out, session->profiles.at[0].path);
    else
        session_add_word(out, session);
}

void tuning_add_gain(struct buffer *out, const json_t *finding)
{
    struct value all = tuning_integer(finding, "gain_ns");
    struct value step = tuning_integer(finding, "step_gain_ns");
    struct value period = tuning_integer(finding, "step_ns");
    struct value span = tuning_integer(finding, "span_ns");
    if (!all.known) {
        buffer_add(out, "unknown");
    } else if (step.known && period.integer > 0) {
        buffer_format(out, "at most %s of a step's %s (%s), and %s in all",
                      duration_text(step.integer).text, duration_text(period.integer).text,
                      number_percent(MIN((double)step.integer / (double)period.integer, 1)).text,
                      duration_text(all.integer).text);
    } else {
        buffer_format(out, "at most %s of %s%s", duration_text(all.integer).text,
                      duration_text(span.integer).text,
                      step.known ? ", none of it in the steady steps" : "");
    }
    if (*document_get_text(finding, "scope", ""))
        buffer_format(out, ", within %s", document_get_text(finding, "scope", ""));
    if (!strcmp(document_get_text(finding, "gain_basis", ""), "replay"))
        buffer_add(out, ", by a replay without it");
}

void tuning_add_metric(struct buffer *out, const json_t *finding)
{
    const char *key = document_get_text(finding, "metric", "");
    enum figure figure = FIGURE_STEP;
    while (figure < FIGURES && strcmp(figure_key(figure), key) != 0)
        figure++;
    const char *name = document_get_text(finding, "metric_name", "it");
    size_t length = text_fitting(name, 48, false);
    if (figure == FIGURE_KERNEL || figure == FIGURE_RANGE)
        buffer_format(out, "the time in %.*s%s", (int)length, name, name[length] ? "…" : "");
    else
        buffer_add(out, figure < FIGURES ? figure_name(figure) : key);
    buffer_add(out, figure == FIGURE_STEP || figure == FIGURE_RUN
                        ? " must fall"
                        : " must fall, and step time with it");
}

static void add_string(vec_details *details, const char *title, const json_t *string)
{
    if (json_string_length(string))
        vec_push(details, (struct detail){title, memory_text(json_string_value(string)), true});
}

/* Adds a member of a signed document, followed by its author and time. */
static void add_signed(vec_details *details, const char *title, const json_t *document,
                       const char *key, const char *otherwise)
{
    char *text = memory_format("%s (%s, %s)", document_get_text(document, key, otherwise),
                               document_get_text(document, "author", "unknown"),
                               document_get_text(document, "created", "at an unknown time"));
    vec_push(details, (struct detail){title, text, true});
}

void tuning_describe_finding(vec_details *details, const struct session *session,
                             const json_t *finding)
{
    struct buffer text = {0};
    add_string(details, "evidence", json_object_get(finding, "evidence"));
    add_string(details, "advice", json_object_get(finding, "advice"));
    tuning_add_gain(&text, finding);
    details_take(details, "gain", &text, true);
    tuning_add_check(&text, session, finding);
    details_take(details, "check", &text, true);
}

static void describe_proposal(vec_details *details, const json_t *proposal)
{
    const json_t *finding = json_object_get(proposal, "finding");
    struct buffer text = {0};
    add_string(details, "finding", json_object_get(finding, "title"));
    add_signed(details, "change", proposal, "change", "not recorded");
    tuning_add_gain(&text, finding);
    details_take(details, "gain", &text, true);
    tuning_add_prediction(&text, json_object_get(proposal, "prediction"));
    details_take(details, "predicted", &text, true);
    tuning_add_metric(&text, finding);
    details_take(details, "metric", &text, true);
}

static void describe_after(vec_details *details, const struct round *round)
{
    const json_t *after =
        round->stages[STAGE_AFTER] ? round->stages[STAGE_AFTER] : round->stages[STAGE_DIFF];
    const json_t *profiles = json_object_get(after, "profiles");
    const json_t *run = json_object_get(after, "run");
    struct buffer text = {0};
    if (json_array_size(profiles))
        buffer_add(&text, file_name(document_get_text(json_array_get(profiles, 0), "absolute_path",
                                                      "unknown")));
    if (json_array_size(profiles) > 1)
        buffer_format(&text, " and %zu more", json_array_size(profiles) - 1);
    buffer_add(&text, json_object_get(run, "command") ? ", from " : "");
    tuning_add_run_command(&text, run);
    details_take(details, "run after", &text, true);
    buffer_add(&text, "the run after ");
    if (tuning_add_run_fault(&text, run))
        details_take(details, "caution", &text, true);
    buffer_free(&text);
}

void tuning_describe_round(vec_details *details, const struct round *round)
{
    const json_t *decision = round->stages[STAGE_DECISION];
    const json_t *diff = decision ? json_object_get(decision, "diff") : round->stages[STAGE_DIFF];
    if (round->stages[STAGE_PROPOSAL])
        describe_proposal(details, round->stages[STAGE_PROPOSAL]);
    describe_after(details, round);
    add_string(details, "diff", json_object_get(diff, "summary"));
    add_string(details, "moved", json_object_get(diff, "metric"));
    add_string(details, "result", json_object_get(diff, "prediction"));
    document_each (caution, json_object_get(diff, "cautions"))
        add_string(details, "caution", caution);
    if (decision)
        add_signed(details, tuning_round_state(round), decision, "reason", "no reason is recorded");
}
