#include <ctype.h>
#include <xxhash.h>

#include "base/parallel.h"
#include "rules.h"

static const char *const figure_words[FIGURES][2] = {
    [FIGURE_STEP] = {"step", "step time"},
    [FIGURE_BUSY] = {"busy", "GPU busy"},
    [FIGURE_COMPUTE] = {"compute", "compute"},
    [FIGURE_NCCL] = {"exposed_nccl", "exposed NCCL"},
    [FIGURE_COPY] = {"exposed_copy", "exposed copies"},
    [FIGURE_IDLE] = {"idle", "GPU idle"},
    [FIGURE_OUTSIDE] = {"outside_steps", "outside the steps"},
    [FIGURE_RUN] = {"run", "whole run"},
    [FIGURE_KERNEL] = {"kernel", "kernel"},
    [FIGURE_RANGE] = {"nvtx", "range"},
};

const char *figure_key(enum figure figure)
{
    return figure_words[figure][0];
}

const char *figure_name(enum figure figure)
{
    return figure_words[figure][1];
}

static unsigned short_hash(const char *subject)
{
    return (unsigned)(XXH3_64bits(subject, strlen(subject)) & 0xFFFF);
}

/* A subject that its slug does not spell out gets a hash too, so that no two share an id. */
static void add_slug(struct buffer *id, const char *subject)
{
    enum { LONGEST = 24 };
    size_t start = id->count;
    bool is_whole = strlen(subject) <= LONGEST;
    for (const char *c = subject; *c && id->count - start < LONGEST; c++) {
        if (c == subject || (isalnum((unsigned char)*c) && !isalnum((unsigned char)c[-1]) &&
                             id->at[id->count - 1] != '-'))
            buffer_add(id, "-");
        if (isalnum((unsigned char)*c))
            buffer_add_bytes(id, (const char[]){(char)tolower((unsigned char)*c)}, 1);
        is_whole = is_whole && (isalnum((unsigned char)*c) || strchr(" -_#", *c));
    }
    if (!is_whole)
        buffer_format(id, "%s%04x", id->at[id->count - 1] == '-' ? "" : "-", short_hash(subject));
}

bool cost_matters(const struct diagnosis *diagnosis, const struct cost *cost, int64_t span_ns)
{
    bool has_long_gap = cost->account < ACCOUNT_PAGEABLE && cost->worst_ns > LONG_GAP_NS;
    return cost->ns > 0 && (has_long_gap || (double)cost->ns >= diagnosis->diagnosing->least_share *
                                                                    (double)span_ns);
}

static void name_finding(struct finding *finding, const struct diagnosis *diagnosis,
                         const char *subject)
{
    buffer_add(&finding->id, finding->rule);
    add_slug(&finding->id, subject);
    if (finding->gpu != NONE && diagnosis->diagnosing->selection->subsets.count > 1)
        buffer_format(&finding->id, "-rank%u", finding->profile->number);
    if (finding->gpu != NONE)
        buffer_format(&finding->id, "-gpu%u", finding->profile->gpus.at[finding->gpu].number);
    /* Names can differ by case alone. */
    for (const struct finding *other = diagnosis->findings->at; other < finding; other++)
        if (!strcmp(other->id.at, finding->id.at))
            buffer_format(&finding->id, "-%04x", short_hash(subject));
}

struct finding *finding_add(struct diagnosis *diagnosis, const struct ledger *ledger,
                            const char *rule, const char *subject, const struct cost *cost)
{
    if (cost->ns <= 0)
        return NULL;
    vec_push(
        diagnosis->findings,
        (struct finding){.rule = rule,
                         .profile = ledger->on.subset->profile,
                         .gpu = ledger->on.gpu,
                         .cost_ns = cost->ns,
                         .span_ns = ledger->parts.span_ns,
                         .gain_ns = cost->ns,
                         .step_gain_ns = ledger->steps ? cost->in_steps_ns / ledger->steps : -1,
                         .window = cost->worst,
                         .is_minor = !cost_matters(diagnosis, cost, ledger->parts.span_ns),
                         .report = "gaps --by cause",
                         .figure = FIGURE_IDLE});
    struct finding *finding = vec_last(diagnosis->findings);
    name_finding(finding, diagnosis, subject);
    if (!finding->is_minor && ledger->outliers && ledger->steps > ledger->outliers) {
        int64_t usual_ns =
            (cost->in_steps_ns - cost->in_outliers_ns) / (ledger->steps - ledger->outliers);
        diagnosis->explained_ns.at[ledger - diagnosis->ledgers.at] +=
            MAX(cost->in_outliers_ns - usual_ns * ledger->outliers, 0);
    }
    return finding;
}

void finding_add_range(struct buffer *out, struct event event)
{
    struct event range = event.profile ? outline_users_range(event) : NO_EVENT;
    if (range.profile)
        buffer_format(out, " in '%.60s'", event_merged_name(range));
}

void finding_add_idle_by(struct buffer *out, const struct ledger *ledger, enum reason reason)
{
    const struct idle_total *total = &ledger->idleness.by_reason[reason];
    buffer_format(out, "The cause \"%s\" has %s in %s.", reason_words(reason)->phrase,
                  duration_text(total->ns).text, number_of(total->gaps, "gap").text);
}

struct filling {
    struct diagnosis *diagnosis;
    vec_gpus gpus;
    struct gap_filter filter;
};

static void fill_ledger(void *context, size_t index)
{
    struct filling *filling = context;
    ledger_fill(&filling->diagnosis->ledgers.at[index], filling->gpus.at[index], &filling->filter,
                filling->diagnosis->diagnosing->iterations);
}

static int costliest_first(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    int order = COMPARE(second->cost_ns, first->cost_ns);
    return order ? order : strcmp(first->id.at, second->id.at);
}

bool findings_find(vec_findings *findings, const struct diagnosing *diagnosing, struct error *error)
{
#define LIST_RULE(name) rule_##name,
    static void (*const rules[])(struct diagnosis *, struct ledger *) = {RULES(LIST_RULE)};
    struct diagnosis diagnosis = {.diagnosing = diagnosing, .findings = findings};
    struct filling filling = {.diagnosis = &diagnosis};
    if (!gap_filter_init(&filling.filter, diagnosing->selection->trace, diagnosing->scope,
                         diagnosing->threads, error))
        return false;
    filling.gpus = selection_gpus(diagnosing->selection);
    vec_zeroed(&diagnosis.ledgers, filling.gpus.count);
    vec_zeroed(&diagnosis.explained_ns, filling.gpus.count);
    parallel_for(diagnosing->threads, filling.gpus.count, fill_ledger, &filling);
    rule_straggler(&diagnosis);
    for (size_t i = 0; i < LENGTH(rules); i++)
        vec_each (ledger, &diagnosis.ledgers)
            rules[i](&diagnosis, ledger);
    rule_outliers(&diagnosis);
    vec_sort(findings, costliest_first);
    vec_each (ledger, &diagnosis.ledgers)
        ledger_free(ledger);
    vec_free(&diagnosis.ledgers);
    vec_free(&diagnosis.explained_ns);
    vec_free(&filling.gpus);
    gap_filter_free(&filling.filter);
    return true;
}

void findings_free(vec_findings *findings)
{
    vec_each (finding, findings) {
        buffer_free(&finding->id);
        buffer_free(&finding->title);
        buffer_free(&finding->evidence);
        buffer_free(&finding->advice);
        buffer_free(&finding->figure_subject);
    }
    vec_free(findings);
}
