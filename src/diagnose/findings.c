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

struct cost budget_take_if_telling(struct time_budget *budget, enum account account,
                                   int64_t fewest_gaps)
{
    vec_each (cost, &budget->costs)
        if (cost->account == account &&
            (cost->count < fewest_gaps || !cost_reaches(cost, budget, USUAL_LEAST_SHARE)))
            cost->account = ACCOUNT_HOST;
    return budget_take(budget, account);
}

static void name_finding(struct finding *finding, struct diagnosis *diagnosis, const char *subject)
{
    struct buffer *id = &finding->id;
    buffer_add(id, finding->rule);
    add_slug(id, subject);
    /* Names can differ by case alone. */
    const char *first = *map_at(&diagnosis->subjects, id->at, id->count, memory_text(subject));
    if (strcmp(first, subject) != 0)
        buffer_format(id, "-%04x", short_hash(subject));
}

struct finding *finding_add(struct time_budget *budget, const char *rule, const char *subject,
                            const struct cost *cost)
{
    if (cost->ns <= 0)
        return NULL;
    struct diagnosis *diagnosis = budget->diagnosis;
    const struct iterations *iterations = diagnosis->input.iterations;
    bool is_compute = cost->account >= ACCOUNT_JUMPS;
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
                              .is_minor = !cost_reaches(cost, budget, diagnosis->input.least_share),
                              .is_slight = !cost_reaches(cost, budget, USUAL_LEAST_SHARE),
                              .report = is_compute ? "kernels --by function" : "gaps --by cause",
                              .figure = is_compute ? FIGURE_COMPUTE : FIGURE_IDLE});
    struct finding *finding = vec_last(diagnosis->findings);
    name_finding(finding, diagnosis, subject);
    vec_each (part, &budget->costs)
        if (!part->finding && (part->is_taken || part == cost))
            part->finding = (uint32_t)diagnosis->findings->count;
    /* A kernel that merely runs in a slow step does not explain it. */
    if (cost->account > ACCOUNT_JUMPS)
        return finding;
    if (!finding->is_slight && cost->in_outliers_ns) {
        int64_t usual_ns =
            (cost->ns - cost->in_outliers_ns) / MAX(budget->steps - budget->outliers, 1);
        budget->explained_ns += MAX(cost->in_outliers_ns - usual_ns * budget->outliers, 0);
    }
    if (budget->phase == PHASE_ONE_OFF && cost->in_outliers_ns > cost->ns / 2) {
        uint32_t step =
            iterations_at(iterations, cost->worst.start_ns + span_length(cost->worst) / 2, true);
        finding->picked =
            (struct index_range){step, step != NONE && iterations->all.at[step].outlier};
    }
    return finding;
}

static void fill_budgets(void *context, size_t index)
{
    struct diagnosis *diagnosis = context;
    budgets_fill(&diagnosis->gpus.at[index], diagnosis);
}

#define LIST_ONCE(name) {.once = rule_##name},
#define LIST_EACH(name) {.each = rule_##name},
#define LIST_TAKE(name, id, account) {id, account, .word = rule_##name},

static const struct rule {
    const char *id;
    enum account account;
    void (*word)(struct finding *finding, struct time_budget *budget, struct cost cost);
    void (*each)(struct time_budget *budget);
    void (*once)(struct diagnosis *diagnosis);
} rules[] = {RULES(LIST_ONCE, LIST_EACH, LIST_TAKE)};

static void apply_rule(const struct rule *rule, struct time_budget *budget)
{
    if (rule->each) {
        rule->each(budget);
        return;
    }
    struct cost cost = budget_take(budget, rule->account);
    struct finding *finding = finding_add(budget, rule->id, "", &cost);
    if (finding)
        rule->word(finding, budget, cost);
}

struct finding *finding_add_of_host(struct diagnosis *diagnosis, const char *rule,
                                    const struct profile *profile, struct span window)
{
    vec_push(diagnosis->findings,
             (struct finding){.id = buffer_of(rule),
                              .rule = rule,
                              .profile = profile,
                              .gpu = NONE,
                              .gpus = 1,
                              .span_ns = span_length(diagnosis->input.selection->trace->captured),
                              .is_cost_unknown = true,
                              .window = window,
                              .figure = FIGURE_RUN});
    return vec_last(diagnosis->findings);
}

struct span diagnosis_host_span(const struct diagnosis *diagnosis, const struct profile *profile)
{
    const struct scope *scope = diagnosis->input.scope;
    struct span all = profile_shift(profile, profile->facts.captured);
    if (profile->facts.rows[EVENT_KERNEL] || profile->facts.rows[EVENT_GRAPH] ||
        !scope_has_file(scope, profile))
        return SPAN_NONE;
    return scope->trimmed ? span_common(all, scope->window) : all;
}

bool findings_find(vec_findings *findings, const struct diagnosis_input *input, struct error *error)
{
    struct diagnosis diagnosis = {*input, .findings = findings, .sampled = SPAN_NONE};
    const vec_u32 *steady = &diagnosis.steady;
    if (trace_is_truncated(input->selection->trace))
        return true;
    if (!gap_filter_init(&diagnosis.filter, input->selection->trace, input->scope, input->threads,
                         error))
        return false;
    diagnosis.habits = habits_of(input->selection);
    diagnosis.steady = phases_steady_steps(input);
    diagnosis.main_phase = steady->count ? PHASE_STEADY : PHASE_RUN;
    gains_open(&diagnosis);
    vec_each (on, &input->selection->gpus)
        vec_push(&diagnosis.gpus, (struct gpu_budgets){.on = *on});
    parallel_for(input->threads, input->selection->gpus.count, fill_budgets, &diagnosis);

    for (const struct rule *rule = rules; rule < rules + LENGTH(rules); rule++) {
        if (rule->once)
            rule->once(&diagnosis);
        for (enum phase phase = 0; !rule->once && phase < PHASES; phase++)
            vec_each (gpu, &diagnosis.gpus)
                apply_rule(rule, &gpu->in[phase]);
    }
    vec_each (finding, findings)
        if (finding->phase == PHASE_STEADY && steady->count)
            finding->picked =
                (struct index_range){steady->at[0], *vec_last(steady) + 1 - steady->at[0]};
    gains_find(&diagnosis);
    findings_settle(findings, input);

    vec_each (gpu, &diagnosis.gpus)
        budgets_free(gpu);
    vec_each (subject, &diagnosis.subjects)
        free(*subject);
    map_free(&diagnosis.subjects);
    vec_free(&diagnosis.gpus);
    vec_free(&diagnosis.steady);
    trial_free(&diagnosis.trial);
    gap_filter_free(&diagnosis.filter);
    return true;
}

void finding_add_title(struct buffer *out, const struct finding *finding,
                       const struct diagnosis_input *input)
{
    static const char *const leads[PHASES] = {"", "", "At start-up, ",
                                              "Outside the steady steps, "};
    if (finding->gpu == NONE) {
        buffer_add(out, finding->title.at);
        return;
    }
    if (finding->phase == PHASE_ONE_OFF && finding->picked.count) {
        buffer_add(out, "In ");
        iteration_add_label(out, input->iterations, finding->picked.first);
        buffer_add(out, ", ");
    } else {
        buffer_add(out, leads[finding->phase]);
    }
    const char *each = out->count ? "each" : "Each";
    if (finding->gpus == 1 || finding->stands_out)
        buffer_add(out,
                   trace_gpu_name(input->selection->trace, finding->profile, finding->gpu).text);
    else if (finding->gpus == input->selection->gpus.count)
        buffer_format(out, "%s GPU", each);
    else
        buffer_format(out, "%s of %u GPUs", each, finding->gpus);
    buffer_format(out, " %s", finding->title.at);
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
