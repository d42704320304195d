/* From one finding for each GPU and phase, to the list that people read. */
#include "rules.h"

static double share_of(const struct finding *finding)
{
    return (double)finding->cost_ns / (double)MAX(finding->span_ns, 1);
}

static bool is_outside(const struct finding *finding)
{
    return finding->phase > PHASE_STEADY;
}

static int by_gpu(const struct finding *first, const struct finding *second)
{
    int order = COMPARE(first->profile->file_index, second->profile->file_index);
    return order ? order : COMPARE(first->gpu, second->gpu);
}

static int by_id_gpu_and_phase(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    int order = strcmp(first->id.at, second->id.at);
    order = order ? order : by_gpu(first, second);
    return order ? order : COMPARE(first->phase, second->phase);
}

static int by_id_phase_and_share(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    int order = strcmp(first->id.at, second->id.at);
    order = order ? order : COMPARE(first->phase, second->phase);
    order = order ? order : COMPARE(share_of(second), share_of(first));
    return order ? order : by_gpu(first, second);
}

/* A finding whose mending gains far less than it costs is not worth a high place. */
static double importance(const struct finding *finding)
{
    double ns = (double)finding->cost_ns;
    if (finding->is_gain_replayed)
        ns = MIN(ns, 2 * (double)finding->gain_ns + ns / 100);
    return finding->weight * ns / (double)MAX(finding->span_ns, 1);
}

static int as_listed(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    int order = COMPARE(second->leads, first->leads);
    order = order ? order : COMPARE(is_outside(first), is_outside(second));
    order = order ? order : COMPARE(importance(second), importance(first));
    order = order ? order : strcmp(first->id.at, second->id.at);
    return order ? order : COMPARE(first->phase, second->phase);
}

/* Frees the findings that were joined to another, which are marked by having no GPUs. */
static void drop_joined(vec_findings *findings)
{
    size_t kept = 0;
    vec_each (finding, findings) {
        if (finding->gpus)
            findings->at[kept++] = *finding;
        else
            finding_free(finding);
    }
    findings->count = kept;
}

/* Drops a finding outside the steady steps if those have it too, unless it is twice as bad. */
static void drop_repeated(vec_findings *findings)
{
    const struct finding *steady = NULL;
    vec_sort(findings, by_id_gpu_and_phase);
    vec_each (finding, findings) {
        if (!is_outside(finding))
            steady = finding;
        else if (steady && !finding->picked.count && !strcmp(steady->id.at, finding->id.at) &&
                 !by_gpu(steady, finding) &&
                 (double)finding->cost_ns <
                     2 * share_of(steady) *
                         (double)MAX(finding->phase_ns, steady->span_ns / MAX(steady->steps, 1)))
            finding->gpus = 0;
    }
    drop_joined(findings);
}

/* The GPU that has most of a finding stands for all that have a third as much, or a usual share. */
static void join_gpus(vec_findings *findings, const struct trace *trace)
{
    vec_sort(findings, by_id_phase_and_share);
    for (size_t first = 0, end = 0; first < findings->count; first = end) {
        struct finding *worst = &findings->at[first];
        for (end = first + 1; end < findings->count; end++) {
            struct finding *other = &findings->at[end];
            if (strcmp(other->id.at, worst->id.at) != 0 || other->phase != worst->phase ||
                (other->is_slight && 3 * share_of(other) < share_of(worst)))
                break;
            other->gpus = 0;
            worst->gpus++;
        }
        const struct finding *least = &findings->at[end - 1];
        worst->stands_out = worst->gpus > 1 && share_of(worst) > 3 * share_of(worst + 1);
        if (worst->gpus > 1 && share_of(least) > 0.9 * share_of(worst))
            buffer_format(&worst->evidence, " These figures are for %s; the %s about as much.",
                          trace_gpu_name(trace, worst->profile, worst->gpu).text,
                          worst->gpus > 2 ? "others have" : "other has");
        else if (worst->gpus > 1)
            buffer_format(
                &worst->evidence,
                " These figures are for %s, which loses most to this; %s loses least, %s.",
                trace_gpu_name(trace, worst->profile, worst->gpu).text,
                trace_gpu_name(trace, least->profile, least->gpu).text,
                number_percent(share_of(least)).text);
    }
    drop_joined(findings);
}

/* An id gets its GPU where it is about one, and its phase where an earlier finding has that id. */
static void complete_ids(vec_findings *findings, const struct diagnosis_input *input)
{
    struct interner ids = {0};
    for (int minor = 0; minor < 2; minor++) {
        vec_each (finding, findings) {
            struct buffer *id = &finding->id;
            size_t stem = id->count;
            if (finding->is_slight != minor)
                continue;
            for (bool is_taken = true, is_first = true; is_taken; is_first = false) {
                bool has_gpu = finding->gpu != NONE && (finding->gpus == 1 || id->count > stem);
                if (!is_first)
                    buffer_format(id, "-%s", phase_key(finding->phase));
                if (has_gpu && input->selection->subsets.count > 1)
                    buffer_format(id, "-rank%u", profile_gpu_rank(finding->profile, finding->gpu));
                if (has_gpu)
                    buffer_format(id, "-gpu%u", finding->profile->gpus.at[finding->gpu].number);
                is_taken = intern_find(&ids, id->at, id->count) != NONE;
                if (is_taken && is_first)
                    buffer_cut(id, stem);
            }
            intern(&ids, id->at, id->count);
        }
    }
    intern_free(&ids);
}

void findings_settle(vec_findings *findings, const struct diagnosis_input *input)
{
    drop_repeated(findings);
    join_gpus(findings, input->selection->trace);
    vec_sort(findings, as_listed);
    complete_ids(findings, input);
}
