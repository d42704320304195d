#include <ctype.h>
#include <xxhash.h>

#include "base/parallel.h"
#include "rules.h"

static const char *const figure_words[FIGURES][2] = {
    [FIGURE_STEP] = {"step", "step time"},
    [FIGURE_BUSY] = {"busy", "GPU busy"},
    [FIGURE_COMPUTE] = {"compute", "compute"},
    [FIGURE_NCCL] = {"exposed_nccl", "exposed communication"},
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

bool cost_reaches(const struct cost *cost, const struct time_budget *budget, double share)
{
    bool has_long_gap = cost->account < ACCOUNT_PAGEABLE && cost->worst_ns > LONG_GAP_NS;
    return cost->ns > 0 && (has_long_gap || (double)cost->ns >= share * (double)budget->whole_ns);
}

static void name_finding(struct finding *finding, struct diagnosis *diagnosis, const char *subject)
{
    buffer_add(&finding->id, finding->rule);
    add_slug(&finding->id, subject);
    /* Names can differ by case alone. */
    uint32_t known = intern(&diagnosis->subjects, finding->id.at, finding->id.count);
    if (known == diagnosis->subject_names.count)
        vec_push(&diagnosis->subject_names, memory_text(subject));
    else if (strcmp(diagnosis->subject_names.at[known], subject) != 0)
        buffer_format(&finding->id, "-%04x", short_hash(subject));
}

struct finding *finding_add(struct diagnosis *diagnosis, const struct time_budget *budget,
                            const char *rule, const char *subject, const struct cost *cost)
{
    if (cost->ns <= 0)
        return NULL;
    vec_push(diagnosis->findings,
             (struct finding){.rule = rule,
                              .profile = budget->on.subset->profile,
                              .gpu = budget->on.gpu,
                              .gpus = 1,
                              .phase = budget->phase,
                              .stretch = budget->stretch,
                              .phase_ns = budget->parts.span_ns,
                              .steps = budget->steps,
                              .cost_ns = cost->ns,
                              .span_ns = budget->whole_ns,
                              .gain_ns = cost->ns,
                              .weight = 1,
                              .window = cost->worst,
                              .is_minor =
                                  !cost_reaches(cost, budget, diagnosis->diagnosing->least_share),
                              .is_slight = !cost_reaches(cost, budget, USUAL_LEAST_SHARE),
                              .report = "gaps --by cause",
                              .figure = FIGURE_IDLE});
    struct finding *finding = vec_last(diagnosis->findings);
    name_finding(finding, diagnosis, subject);
    if (!finding->is_slight && cost->in_outliers_ns) {
        int64_t usual_ns =
            (cost->ns - cost->in_outliers_ns) / MAX(budget->steps - budget->outliers, 1);
        diagnosis->explained_ns.at[budget - diagnosis->budgets[budget->phase].at] +=
            MAX(cost->in_outliers_ns - usual_ns * budget->outliers, 0);
    }
    if (budget->phase == PHASE_ONE_OFF && cost->in_outliers_ns > cost->ns / 2) {
        uint32_t step = iterations_at(diagnosis->diagnosing->iterations,
                                      cost->worst.start_ns + span_length(cost->worst) / 2, true);
        finding->picked = (struct index_range){
            step, step != NONE && diagnosis->diagnosing->iterations->all.at[step].outlier};
    }
    return finding;
}

struct finding *finding_add_compute(struct diagnosis *diagnosis, const struct time_budget *budget,
                                    const char *rule, const char *subject, const struct cost *cost)
{
    /* Where a kernel merely stands in a slow step, it does not explain it. */
    struct cost own = *cost;
    own.in_outliers_ns = cost->account == ACCOUNT_JUMPS ? cost->in_outliers_ns : 0;
    struct finding *finding = finding_add(diagnosis, budget, rule, subject, &own);
    if (finding) {
        finding->report = "kernels --by function";
        finding->figure = FIGURE_COMPUTE;
    }
    return finding;
}

struct filling {
    struct diagnosis *diagnosis;
    vec_gpus gpus;
    struct budget_source source;
};

static void fill_budgets(void *context, size_t index)
{
    struct filling *filling = context;
    struct time_budget *budgets[PHASES];
    for (enum phase phase = 0; phase < PHASES; phase++)
        budgets[phase] = &filling->diagnosis->budgets[phase].at[index];
    budgets_fill(budgets, filling->gpus.at[index], &filling->source);
}

static void apply_rules(struct diagnosis *diagnosis)
{
#define LIST_RULE(name) rule_##name,
    static void (*const rules[])(struct diagnosis *, struct time_budget *) = {RULES(LIST_RULE)};
    rule_capture(diagnosis);
    rule_straggler(diagnosis);
    for (enum phase phase = 0; phase < PHASES; phase++)
        for (size_t i = 0; i < LENGTH(rules); i++)
            vec_each (budget, &diagnosis->budgets[phase])
                rules[i](diagnosis, budget);
    rule_outliers(diagnosis);
}

bool findings_find(vec_findings *findings, const struct diagnosing *diagnosing, struct error *error)
{
    struct gap_filter filter;
    if (!gap_filter_init(&filter, diagnosing->selection->trace, diagnosing->scope,
                         diagnosing->threads, error))
        return false;
    struct diagnosis diagnosis = {
        .diagnosing = diagnosing, .habits = habits_of(diagnosing->selection), .findings = findings};
    struct filling filling = {&diagnosis,
                              selection_gpus(diagnosing->selection),
                              {&filter, diagnosing->iterations, &diagnosis.habits,
                               phases_steady_steps(diagnosing->iterations, diagnosing->scope)}};
    const vec_u32 *steady = &filling.source.steady;
    diagnosis.has_rare_stalls = phases_stalls_are_rare(diagnosing->iterations, steady);
    diagnosis.main_phase = steady->count ? PHASE_STEADY : PHASE_RUN;
    for (enum phase phase = 0; phase < PHASES; phase++)
        vec_zeroed(&diagnosis.budgets[phase], filling.gpus.count);
    vec_zeroed(&diagnosis.explained_ns, filling.gpus.count);
    parallel_for(diagnosing->threads, filling.gpus.count, fill_budgets, &filling);
    apply_rules(&diagnosis);
    vec_each (finding, findings)
        if (finding->phase == PHASE_STEADY && steady->count)
            finding->picked =
                (struct index_range){steady->at[0], *vec_last(steady) + 1 - steady->at[0]};
    findings_settle(findings, diagnosing);
    for (enum phase phase = 0; phase < PHASES; phase++) {
        vec_each (budget, &diagnosis.budgets[phase])
            budget_free(budget);
        vec_free(&diagnosis.budgets[phase]);
    }
    vec_free(&diagnosis.explained_ns);
    intern_free(&diagnosis.subjects);
    vec_text_free(&diagnosis.subject_names);
    vec_free(&filling.gpus);
    vec_free(&filling.source.steady);
    gap_filter_free(&filter);
    return true;
}

void finding_free(struct finding *finding)
{
    buffer_free(&finding->id);
    buffer_free(&finding->title);
    buffer_free(&finding->evidence);
    buffer_free(&finding->advice);
    buffer_free(&finding->figure_subject);
}

void findings_free(vec_findings *findings)
{
    vec_each (finding, findings)
        finding_free(finding);
    vec_free(findings);
}
