#include "diagnose/headline.h"

#include <ctype.h>

#include "analysis/host_code.h"
#include "analysis/shares.h"
#include "base/sort.h"
#include "base/text.h"
#include "graph/reasons.h"
#include "graph/step_contrast.h"
#include "phases.h"

#define UNKNOWN_BECAUSE "What bounds this run is unknown, because "

/* A run with more work than WHOLE_RUN is sampled, and a sample has about SAMPLE operations. */
enum { WHOLE_RUN = 150000, SAMPLE = 30000, LEAST_STEPS = 3, MOST_GPUS = 8, MOST_GAPS = 4000 };

static double time_of_kind(const struct step_kind *kind)
{
    int64_t each_ns =
        kind->median_period_ns >= 0 ? kind->median_period_ns : kind->median_duration_ns;
    return (double)each_ns * kind->steady;
}

/* The kind whose steady steps take most time, apart from `except`. Bursts count with their kind. */
static uint32_t heaviest_kind(const struct iterations *iterations, uint32_t except, double *time_ns)
{
    double *sums_ns = memory_zeroed(iterations->kinds.count, sizeof *sums_ns);
    uint32_t heaviest = NONE;
    vec_each (kind, &iterations->kinds)
        sums_ns[kind->launches] += time_of_kind(kind);
    *time_ns = 0;
    for (uint32_t kind = 0; kind < iterations->kinds.count; kind++) {
        if (kind != except && iterations->kinds.at[kind].typical != NONE &&
            sums_ns[kind] > *time_ns) {
            heaviest = kind;
            *time_ns = sums_ns[kind];
        }
    }
    free(sums_ns);
    return heaviest;
}

/* Where a kind's steps come in bursts, the quick or the slow ones, whichever take more time. */
static const struct step_kind *heaviest_burst(const struct iterations *iterations, uint32_t kind)
{
    const struct step_kind *heaviest = &iterations->kinds.at[kind];
    vec_each (other, &iterations->kinds)
        if (other->launches == kind && other->typical != NONE &&
            time_of_kind(other) > time_of_kind(heaviest))
            heaviest = other;
    return heaviest;
}

static uint32_t slowest_outlier(const struct iterations *iterations)
{
    const vec_u32 *order = &iterations->by_slowness;
    return order->count && iterations->all.at[order->at[0]].outlier ? order->at[0] : NONE;
}

uint32_t headline_step(const struct iterations *iterations)
{
    vec_u32 steady = steady_steps(iterations, &(struct scope){0});
    double time_ns = 0;
    uint32_t kind = heaviest_kind(iterations, NONE, &time_ns);
    uint32_t step = steady.count ? steady.at[0] : NONE;
    if (steady.count && slowest_outlier(iterations) != NONE)
        step = slowest_outlier(iterations);
    else if (steady.count && kind != NONE)
        step = heaviest_burst(iterations, kind)->typical;
    vec_free(&steady);
    return step;
}

static struct span span_of_work(const struct selection *selection)
{
    struct span all = SPAN_NONE;
    vec_each (on, &selection->gpus)
        all = span_union(all, stretch_in_time(*on, &(struct scope){0}));
    return all;
}

bool headline_has_work(const struct selection *selection)
{
    vec_each (on, &selection->gpus) {
        const int64_t *counts = on->subset->profile->gpus.at[on->gpu].counts;
        if (counts[EVENT_KERNEL] + counts[EVENT_GRAPH])
            return true;
    }
    return span_length(span_of_work(selection)) > span_length(selection->trace->captured) / 10;
}

/* The steps around `middle` that hold about `most` operations. */
static struct index_range steps_around(const struct iterations *iterations, uint32_t middle,
                                       int64_t most)
{
    struct index_range run = {middle, 1};
    most -= iterations->all.at[middle].work.operations;
    while (run.count < iterations->all.count && (most > 0 || run.count < LEAST_STEPS)) {
        uint32_t end = run.first + run.count;
        bool goes_back = run.first && (end == iterations->all.count || run.count % 2);
        run.first -= goes_back;
        run.count++;
        most -= iterations->all.at[goes_back ? run.first : end].work.operations + 1;
    }
    return run;
}

/* What the GPUs did in some stretches, and how much of the idle time in them was the host's. */
struct usage {
    struct shares shares;
    int64_t explained_ns;
    int64_t host_ns;
    int64_t unrecorded_ns; /* in which the GPU only seems idle, as the capture is broken */
    int gaps;
};

static void usage_add(struct usage *usage, struct gpu_scope on, struct span stretch, size_t most)
{
    struct gap_walk walk = gap_walk_begin(on.subset->profile, on.gpu, stretch);
    struct explainer explainer = explainer_new(walk.profile);
    shares_add(&usage->shares, on, stretch, most);
    for (struct gap gap; usage->gaps < MOST_GAPS && gap_walk_next(&walk, &gap); usage->gaps++) {
        struct gap_account account;
        gap_explain(&explainer, &gap, &account);
        usage->unrecorded_ns += account.parts[REASON_UNRECORDED].ns;
        usage->explained_ns += span_length(gap.span);
        for (enum reason reason = 0; reason <= REASON_LAUNCH; reason++)
            usage->host_ns += account.parts[reason].ns;
    }
    explainer_free(&explainer);
}

struct headline_input {
    const struct selection *selection;
    const struct iterations *iterations;
    vec_u32 steady;
    vec_gpus gpus;
    int64_t most; /* operations to read */
    int threads;
};

static struct usage usage_of_kind(const struct headline_input *input, uint32_t kind)
{
    const struct iterations *iterations = input->iterations;
    struct index_range run =
        steps_around(iterations, iterations->kinds.at[kind].typical, input->most);
    bool skips_outliers = steady_outliers_are_rare(iterations, &input->steady);
    struct usage usage = {0};
    vec_each (on, &input->gpus) {
        vec_spans stretches = stretches_of_steps(iterations, run, on->subset->profile, on->gpu);
        for (uint32_t i = 0; i < run.count; i++) {
            uint32_t step = run.first + i;
            if (numbers_have(&input->steady, step) &&
                iteration_kind(iterations, step)->launches == kind &&
                !(skips_outliers && iterations->all.at[step].outlier))
                usage_add(&usage, *on, stretches.at[i], (size_t)input->most);
        }
        vec_free(&stretches);
    }
    return usage;
}

static struct usage usage_of_run(const struct headline_input *input)
{
    struct usage usage = {0};
    vec_each (on, &input->gpus)
        usage_add(&usage, *on, stretch_in_time(*on, &(struct scope){0}), (size_t)input->most);
    return usage;
}

#define COMPUTE_BOUND "Compute-bound"

/* NULL where nothing leads clearly. */
static const char *bound_word(const struct usage *usage)
{
    static const char *const words[][2] = {{"compute", COMPUTE_BOUND},
                                           {"communication", "Communication-bound"},
                                           {"copies", "Copy-bound"}};
    struct breakdown parts = shares_breakdown(&usage->shares);
    const char *bound = breakdown_leader(&parts);
    for (size_t i = 0; i < LENGTH(words); i++)
        if (!strcmp(bound, words[i][0]))
            return parts.idle_ns > parts.span_ns / 3 ? NULL : words[i][1];
    if (strcmp(bound, "idle") != 0)
        return NULL;
    return usage->host_ns > usage->explained_ns / 2 ? "Host-bound" : "Mostly idle";
}

/* Adds the largest parts, idle time among them: "gemm 52% and attention 21%". */
static void add_parts(struct buffer *out, const struct shares *shares, size_t most, bool work_leads,
                      bool compute_leads)
{
    unsigned ranked[WORK_FAMILIES];
    size_t count = shares_rank(shares, ranked);
    const unsigned *families = ranked;
    for (; compute_leads && count > 1 &&
           (*families == FAMILY_COMMUNICATION || *families == WORK_COPY);
         count--)
        families++;
    struct short_text parts[3];
    size_t named = 0;
    bool has_idle = false;
    for (size_t next = 0; named < MIN(most, LENGTH(parts)); named++) {
        int64_t ns = next < count ? shares->family_ns[families[next]] : 0;
        bool is_idle = !has_idle && shares->idle_ns > ns && (named || !work_leads);
        double share = (double)(is_idle ? shares->idle_ns : ns) / (double)shares->span_ns;
        if (named && share < 0.1)
            break;
        parts[named] =
            short_text_of("%s %s%s", is_idle ? "GPU idle" : work_family_name(families[next]),
                          shares->is_estimate && !is_idle ? "≈" : "", number_percent(share).text);
        has_idle |= is_idle;
        next += !is_idle;
    }
    for (size_t i = 0; i < named; i++)
        buffer_format(out, "%s%s", !i ? "" : i + 1 < named ? ", " : " and ", parts[i].text);
}

static bool is_broken(const struct usage *usage)
{
    return usage->unrecorded_ns > usage->explained_ns / 2 &&
           usage->shares.idle_ns > usage->shares.span_ns / 4;
}

static void describe_usage(struct buffer *out, const struct usage *usage, const char *whole)
{
    const char *word = bound_word(usage);
    if (is_broken(usage)) {
        buffer_add(out, UNKNOWN_BECAUSE "the capture is broken");
        return;
    }
    buffer_format(out, "%s: ", word ? word : "No one bound");
    add_parts(out, &usage->shares, word ? 2 : 3,
              word && usage->shares.idle_ns < usage->shares.span_ns / 2,
              word && !strcmp(word, COMPUTE_BOUND));
    buffer_format(out, " of %s", whole);
}

static bool describe_steps(struct buffer *out, const struct headline_input *input)
{
    const struct iterations *iterations = input->iterations;
    double times_ns[2];
    uint32_t kind = heaviest_kind(iterations, NONE, &times_ns[0]);
    uint32_t second = heaviest_kind(iterations, kind, &times_ns[1]);
    struct usage usage = kind == NONE ? (struct usage){0} : usage_of_kind(input, kind);
    if (!usage.shares.span_ns)
        return false;
    bool has_second = second != NONE && times_ns[1] >= times_ns[0] / 10;
    struct usage other = has_second ? usage_of_kind(input, second) : (struct usage){0};
    const char *word = other.shares.span_ns ? bound_word(&other) : NULL;
    bool differs = word && word != bound_word(&usage) && !is_broken(&usage) && !is_broken(&other);
    struct short_text whole = short_text_of("a '%.24s' step", iterations->kinds.at[kind].name);
    describe_usage(out, &usage, differs ? whole.text : "a step");
    if (differs)
        buffer_format(out, "; '%.24s' is %c%s", iterations->kinds.at[second].name,
                      tolower((unsigned char)*word), word + 1);
    return true;
}

/* Without steps, shares are of the time from the GPUs' first work to their last. */
static void describe_run(struct buffer *out, const struct headline_input *input)
{
    struct usage usage = usage_of_run(input);
    int64_t work_ns = span_length(span_of_work(input->selection));
    struct short_text whole = {"the time"};
    if (work_ns < span_length(input->selection->trace->captured) / 10 * 9)
        whole = short_text_of("the GPU's %s", duration_text(work_ns).text);
    if (usage.shares.span_ns)
        describe_usage(out, &usage, whole.text);
    else
        buffer_add(out, UNKNOWN_BECAUSE "its GPU work takes no time");
}

static void describe_bound(struct buffer *out, const struct headline_input *input)
{
    if (trace_is_truncated(input->selection->trace))
        buffer_add(out,
                   UNKNOWN_BECAUSE "the file is truncated, and lost work looks like idle time");
    else if (!headline_has_work(input->selection))
        buffer_add(out, UNKNOWN_BECAUSE "no kernel was recorded");
    else if (!input->steady.count || !describe_steps(out, input))
        describe_run(out, input);
    buffer_add(out, ".");
}

static void describe_stall(struct buffer *out, const struct headline_input *input)
{
    const struct iterations *iterations = input->iterations;
    bool is_known = input->steady.count && !trace_is_truncated(input->selection->trace);
    uint32_t step = is_known ? slowest_outlier(iterations) : NONE;
    uint32_t partner = step == NONE ? NONE : step_contrast_partner(iterations, step);
    if (partner == NONE)
        return;
    struct step_contrast contrast;
    step_contrast_make(&contrast, input->selection, iterations, step, partner);
    vec_each (part, &contrast.parts) {
        if (out->count || part->ns[0] <= part->ns[1])
            continue;
        bool waits = contrast.on.subset && part->kind >= PART_RANGE;
        buffer_add(out, waits ? "In the slowest, " : "The slowest, ");
        iteration_add_title(out, iterations, step);
        buffer_format(out, ", %s %s longer ", waits ? "the GPU waits" : "spends",
                      duration_text(part->ns[0] - part->ns[1]).text);
        if (part->kind == PART_RANGE)
            buffer_format(out, "%s '%s'", waits ? "for" : "in", text_quotable(part->name).text);
        else if (part->kind == PART_WAIT && text_starts_with(part->name, "unknown"))
            buffer_add(out, "for an unknown reason");
        else
            buffer_format(out, "%s %.60s", waits ? "for" : "in", part->name);
        host_code_add_mostly(out, part->longest[0].event);
        buffer_add(out, ".");
    }
    step_contrast_free(&contrast);
}

/* Narrows the scope to a few steps; or without steps, to the middle of the first GPU's work. */
static void choose_sample(struct scope *scope, const struct headline_input *input, int64_t work)
{
    const struct iterations *iterations = input->iterations;
    double time_ns = 0;
    uint32_t kind = input->steady.count ? heaviest_kind(iterations, NONE, &time_ns) : NONE;
    if (kind != NONE) {
        scope->iterations = iterations;
        scope->picked = steps_around(iterations, iterations->kinds.at[kind].typical, SAMPLE);
        scope->window = SPAN_NONE;
        vec_each (on, &input->gpus)
            scope->window = span_union(scope->window, stretch_in_time(*on, scope));
    } else {
        struct track all =
            profile_union(input->gpus.at->subset->profile, input->gpus.at->gpu, UNION_ALL);
        uint32_t middle = all.first + (all.end - all.first) / 2;
        uint32_t reach = (uint32_t)((int64_t)(all.end - all.first) * SAMPLE / MAX(work, 1) / 2);
        scope->window =
            span_union(track_span(&all, middle - reach), track_span(&all, middle + reach));
    }
    scope->trimmed = true;
}

/* The first screen does not wait for more rows of stacks than this. */
enum { MOST_STACK_ROWS = 100000 };

/* Has a profile's samples read where that is quick, and says whether all are. */
static bool read_few_samples(const struct profile *profile, const struct load_options *load)
{
    static const enum stack_source sources[] = {STACKS_PYTHON, STACKS_NATIVE};
    bool are_read = true;
    for (size_t i = 0; i < LENGTH(sources); i++)
        are_read = profile->facts.stack_rows[sources[i]] <= MOST_STACK_ROWS &&
                   profile_stacks(profile, sources[i], load, ERROR_IGNORED) && are_read;
    return are_read;
}

/* Without GPU work, the samples are all that there is to say what takes the time. */
static void describe_samples(struct buffer *out, const struct profile *profile, bool are_read)
{
    struct span all = SPAN_ALL;
    struct buffer hottest = {0};
    double share = host_code_add_hottest(&hottest, profile, NONE, &(vec_spans){&all, 1, 0});
    host_code_add_forks(out, profile);
    if (out->count)
        buffer_add(out, ".");
    else if (share > 0)
        buffer_format(out, "The busiest thread has %s of its samples in %.120s.",
                      number_percent(share).text, hottest.at);
    else if (!are_read || profile_has_stacks(profile, STACKS_NATIVE) ||
             profile_has_stacks(profile, STACKS_PYTHON))
        buffer_add(out, "The flame graph shows its CPU samples.");
    buffer_free(&hottest);
}

static void find(struct headline *headline, const struct headline_input *input, int64_t work)
{
    /* Subsets that keep every event cost nothing to make, and the rules heed their windows. */
    struct selection selection;
    struct scope scope = {0};
    vec_findings findings = {0};
    if (!selection_init(&selection, input->selection->trace, &scope, 1, ERROR_IGNORED))
        return;
    if (!headline->is_of_all)
        choose_sample(&scope, input, work);
    vec_each (subset, &selection.subsets)
        subset->window = scope.trimmed ? scope.window : SPAN_ALL;
    struct diagnosis_input asked = {&selection, &scope, input->iterations, USUAL_LEAST_SHARE,
                                    .threads = input->threads};
    findings_find(&findings, &asked, ERROR_IGNORED);
    vec_each (finding, &findings) {
        if (finding->is_minor)
            continue;
        vec_push(&headline->findings, finding->window);
        bool is_of_sample_edge = !headline->is_of_all && finding->phase > PHASE_STEADY;
        if (headline->finding.count || is_of_sample_edge)
            continue;
        finding_add_title(&headline->finding, finding, &asked);
        if (!headline->is_of_all && !scope.picked.count)
            buffer_format(&headline->finding, " (in %s of the run)",
                          duration_text(span_length(scope.window)).text);
        buffer_add(&headline->finding, ".");
    }
    findings_free(&findings);
    selection_free(&selection);
}

void headline_make(struct headline *headline, const struct selection *selection,
                   const struct iterations *iterations, const struct load_options *load)
{
    const struct profile *first = trace_first(selection->trace);
    bool are_samples_read = read_few_samples(first, load);
    int64_t work = 0;
    vec_each (subset, &selection->subsets)
        work += subset->profile->facts.role_end[ROLE_WORK];
    *headline = (struct headline){.is_of_all = work <= WHOLE_RUN};
    const struct scope all = {0};
    struct headline_input input = {selection,
                                   iterations,
                                   steady_steps(iterations, &all),
                                   shares_choose_gpus(selection, MOST_GPUS),
                                   headline->is_of_all ? INT32_MAX : SAMPLE,
                                   load->threads};
    describe_bound(&headline->bound, &input);
    describe_stall(&headline->stall, &input);
    if (input.gpus.count)
        find(headline, &input, work);
    if (!headline_has_work(selection) && !headline->finding.count)
        describe_samples(&headline->finding, first, are_samples_read);
    vec_free(&input.steady);
    vec_free(&input.gpus);
}

void headline_free(struct headline *headline)
{
    buffer_free(&headline->bound);
    buffer_free(&headline->stall);
    buffer_free(&headline->finding);
    vec_free(&headline->findings);
}
