/* Diagnosing, and findings as the session stores them. */
#include "analysis/samples.h"
#include "analysis/stretch.h"
#include "base/text.h"
#include "command/tuning.h"
#include "trace/stored.h"

/* The request's scope, narrowed to the finding's phase. It shares that scope's memory. */
static struct scope scope_of(const struct request *request, const struct finding *finding)
{
    struct scope scope = request->scope;
    bool is_narrowed = scope.picked.count || scope.trimmed;
    if (finding->gpu == NONE || (finding->phase == PHASE_STEADY && is_narrowed))
        return scope;
    if (finding->picked.count) {
        scope.iterations = request->iterations;
        scope.picked = finding->picked;
    } else if (finding->phase > PHASE_STEADY) {
        scope.trimmed = true;
        scope.window = finding->stretch;
    }
    return scope;
}

/* The words that follow `nsyscope report` in the command that shows the evidence. */
static json_t *store_report(const struct request *request, const struct finding *finding)
{
    vec_text words = {0};
    bool is_of_gpu = finding->gpu != NONE && !finding->is_job_wide;
    struct buffer line = buffer_of(finding->report);
    if (is_of_gpu)
        buffer_format(&line, " --gpu %u", finding->profile->gpus.at[finding->gpu].number);
    if (is_of_gpu && request->trace->profiles.count > 1)
        buffer_format(&line, " --rank %u", profile_gpu_rank(finding->profile, finding->gpu));
    struct scope scope = scope_of(request, finding);
    scope_add_flags(&line, &scope, !is_of_gpu);
    if (request_find(request, "marker")) {
        buffer_add(&line, " --marker ");
        buffer_add_shell_word(&line, request_text(request, "marker", ""));
    }
    text_split(line.at, &words);
    json_t *array = document_texts(&words);
    vec_text_free(&words);
    buffer_free(&line);
    return array;
}

static json_t *store_if(bool known, int64_t value)
{
    return known ? json_integer(value) : json_null();
}

static json_t *store_finding(const struct request *request, const struct diagnosis_input *input,
                             const struct finding *finding)
{
    bool has_gpu = finding->gpu != NONE;
    bool has_steps = finding->phase != PHASE_RUN;
    int64_t steps = MAX(finding->steps, 1);
    struct buffer title = {0};
    finding_add_title(&title, finding, input);
    bool is_own_cost = has_gpu && !finding->is_others_cost;
    json_t *object = json_pack(
        "{so ss so sI sI sI so so so so so so so ss so}", "id", document_text(finding->id.at),
        "rule", finding->rule, "title", document_text(title.at), "cost_ns",
        (json_int_t)finding->cost_ns, "span_ns", (json_int_t)finding->span_ns, "gain_ns",
        (json_int_t)finding->gain_ns, "step_gain_ns",
        store_if(has_steps, finding->steps ? finding->gain_ns / steps : 0), "step_ns",
        store_if(finding->steps, finding->span_ns / steps), "rank",
        store_if(has_gpu, has_gpu ? profile_gpu_rank(finding->profile, finding->gpu) : 0), "gpu",
        store_if(is_own_cost, has_gpu ? finding->profile->gpus.at[finding->gpu].number : 0),
        "evidence", document_text(finding->evidence.at), "advice",
        document_text(finding->advice.at), "report", store_report(request, finding), "metric",
        figure_key(finding->figure), "metric_name", document_text(finding->figure_subject.at));
    store_span(object, finding->window);
    json_object_set_new(object, "phase", json_string(phase_key(finding->phase)));
    json_object_set_new(object, "step_cost_ns", store_if(finding->steps, finding->cost_ns / steps));
    json_object_set_new(object, "gpus", store_if(is_own_cost, finding->gpus));
    json_object_set_new(object, "gain_basis",
                        json_string(finding->is_gain_replayed ? "replay" : "cost"));
    if (finding->is_cost_unknown)
        document_extend(
            object, json_pack("{sn sn sn sn}", "cost_ns", "gain_ns", "step_gain_ns", "gain_basis"));
    json_object_set_new(object, "step_rules", json_integer(STEP_RULES));
    buffer_free(&title);
    return object;
}

PRINTF(2) static void add_note(json_t *notes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(notes, json_vsprintf(format, arguments));
    va_end(arguments);
}

/* A rule that had nothing to go on must not pass for one that found nothing. */
static json_t *store_notes(const struct request *request, const vec_findings *findings,
                           double least_share)
{
    struct short_text least = number_percent(least_share);
    json_t *notes = json_array();
    size_t minor = 0;
    bool has_work = false;
    bool has_calls = false;
    struct span worked = SPAN_NONE;
    const struct finding *steady = NULL;
    vec_each (finding, findings) {
        minor += finding->is_minor;
        if (!steady && !finding->is_minor && finding->steps)
            steady = finding;
    }
    vec_each (on, &request->selection.gpus) {
        const int64_t *counts = on->subset->profile->gpus.at[on->gpu].counts;
        has_work = has_work || (span_length(stretch_in_scope(*on, &request->scope)) &&
                                counts[EVENT_KERNEL] + counts[EVENT_GRAPH]);
        worked = span_union(worked, stretch_in_scope(*on, &request->scope));
        has_calls = has_calls || on->subset->profile->facts.rows[EVENT_CALL];
    }
    struct span whole = request->trace->captured;
    const struct scope *scope = &request->scope;
    bool is_whole = !scope->trimmed && !scope->picked.count && !scope_picks_events(scope);
    int64_t lead_ns = has_work && is_whole ? worked.start_ns - whole.start_ns : 0;
    if (trace_is_truncated(request->trace))
        add_note(notes, "not diagnosed: a file is truncated, and lost work looks like idle time");
    else if (!has_work)
        add_note(notes, "not diagnosed: there are no kernels in scope, and most rules need them%s",
                 trace_has_stacks(request->trace, STACKS_NATIVE) ||
                         trace_has_stacks(request->trace, STACKS_PYTHON)
                     ? "; nsyscope report samples says what the CPU ran"
                     : "");
    else if (minor == findings->count)
        add_note(notes, "no findings: nothing that the rules know takes %s of a GPU's time",
                 least.text);
    if (steady)
        add_note(notes, "a share is of the %s, of %s on average; outside them, of the whole run",
                 number_of(steady->steps, "steady step").text,
                 duration_text(steady->span_ns / steady->steps).text);
    if (lead_ns > span_length(whole) / 10)
        add_note(notes, "not counted: the %s before the first GPU work",
                 duration_text(lead_ns).text);
    if (has_work && !has_calls)
        add_note(notes, "not checked, as no CUDA calls were traced: why a GPU waits");
    if (request->iterations->by_slowness.count < 3)
        add_note(notes, "not checked, as there are too few iterations: outliers, and a shared or "
                        "throttled GPU");
    if (has_work && minor)
        add_note(notes, "%s below %s left out; diagnose --min-share 0 lists all",
                 number_of((int64_t)minor, "finding").text, least.text);
    return notes;
}

void tuning_add_notes(struct result *result, const json_t *findings)
{
    document_each (note, json_object_get(findings, "notes"))
        if (json_is_string(note))
            result_note(result, "%s", json_string_value(note));
}

json_t *tuning_diagnose(struct request *request, struct error *error)
{
    double least_share = request_real(request, "min-share", USUAL_LEAST_SHARE);
    const struct iterations *iterations = request_iterations(request, error);
    struct diagnosis_input input = {
        &request->selection, &request->scope,       iterations,
        least_share,         request->load.threads, .load = &request->load};
    vec_findings findings = {0};
    if (!iterations || !findings_find(&findings, &input, error))
        return NULL;
    if (progress_cancelled(request->load.progress)) {
        findings_free(&findings);
        error_set(error, ERROR_CANCELLED, "cancelled");
        return NULL;
    }
    json_t *stored = json_array();
    struct buffer scope = {0};
    vec_each (finding, &findings)
        if (!finding->is_minor)
            json_array_append_new(stored, store_finding(request, &input, finding));
    scope_add_flags(&scope, &request->scope, true);
    for (size_t i = 0; scope.count && i < json_array_size(stored); i++)
        json_object_set_new(json_array_get(stored, i), "scope", document_text(scope.at + 1));
    json_t *document =
        json_pack("{sososo}", "scope", document_text(text_skip_spaces(buffer_text(&scope))),
                  "findings", stored, "notes", store_notes(request, &findings, least_share));
    buffer_free(&scope);
    findings_free(&findings);
    return document;
}

bool tuning_keep_findings(const struct session *session, const json_t *findings,
                          struct error *error)
{
    vec_text ignored = {0};
    json_t *kept = session_read(session, FINDINGS_FILE, &ignored);
    json_t *signed_findings = session_signature();
    document_overlay(signed_findings, findings);
    bool written =
        (json_equal(json_object_get(kept, "findings"), json_object_get(findings, "findings")) &&
         json_equal(json_object_get(kept, "scope"), json_object_get(findings, "scope"))) ||
        session_write(session, FINDINGS_FILE, signed_findings, true, error);
    json_decref(signed_findings);
    json_decref(kept);
    vec_text_free(&ignored);
    return written;
}
