#include "base/statistics.h"
#include "reports.h"
#include "request/job.h"

enum by { BY_ITERATION, BY_RANK, BY_COLLECTIVE };
enum { CHART_COLUMNS = 40 };

#define CELL_COLUMNS                                                                             \
    {"rank", "rank", VALUE_ID, false}, {.key = "gpu", .type = VALUE_ID},                         \
        {.key = "start_ns", .type = VALUE_TIME}, {.key = "span_ns", .type = VALUE_DURATION},     \
        {"compute_ns", "compute", VALUE_DURATION, false},                                        \
        {"exposed_nccl_ns", "exp. comm.", VALUE_DURATION, false},                                \
        {.key = "exposed_copy_ns", .type = VALUE_DURATION},                                      \
        {"idle_ns", "idle", VALUE_DURATION, false}, {.key = "collectives", .type = VALUE_COUNT}, \
        {"times_last", "last", VALUE_COUNT, false},                                              \
    {                                                                                            \
        "late_ns", "late in all", VALUE_DURATION, false                                          \
    }

enum { CELL_VALUES = 11 };

static const struct column step_columns[] = {
    {"iteration", "#", VALUE_ID, false},
    {.key = "name", .type = VALUE_TEXT},
    CELL_COLUMNS,
    {"cause", "late for", VALUE_TEXT, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
};

static const struct column rank_columns[] = {
    CELL_COLUMNS,
    {NULL, "late, step by step", VALUE_CHART, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {.key = "offset_ns", .type = VALUE_DURATION},
    {.key = "uncertainty_ns", .type = VALUE_DURATION},
    {.key = "profile", .type = VALUE_TEXT},
};

static const struct column collective_columns[] = {
    {"start_ns", "first arrives", VALUE_TIME, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {"last_rank", "last rank", VALUE_ID, false},
    {"late_ns", "late by", VALUE_DURATION, false},
};

struct reporting {
    const struct request *request;
    struct result *result;
    struct job job;
    struct index_range steps;
    struct buffer text;
    int64_t *chart; /* for each member, its most in each column */
};

static bool is_shown(const struct reporting *reporting, const struct member *member)
{
    const struct scope *scope = &reporting->request->scope;
    return scope_allows(&scope->ranks, member->rank) &&
           scope_allows(&scope->gpus, member->gpu->number);
}

static void fill_values(struct value *values, const struct member *member,
                        const struct rank_cell *cell)
{
    const struct value own[CELL_VALUES] = {
        value_of(member->rank),
        value_of(member->gpu->number),
        value_if(cell->steps, cell->own.span.start_ns),
        value_if(cell->steps, cell->span_ns),
        value_if(cell->steps, cell->own.ns[USE_COMPUTE]),
        value_if(cell->steps, cell->own.ns[USE_NCCL]),
        value_if(cell->steps, cell->own.ns[USE_COPY]),
        value_if(cell->steps, cell->own.ns[USE_IDLE]),
        value_if(cell->has_matches, cell->matches),
        value_if(cell->has_matches, cell->times_last),
        value_if(cell->has_matches, cell->late_ns),
    };
    memcpy(values, own, sizeof own);
}

static void add_row(struct reporting *reporting, const struct value *row,
                    const struct member *member, struct span span)
{
    result_add_row(reporting->result, row,
                   &(struct place){member->file, NONE, span, member->gpu->index});
}

static bool add_step(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct reporting *reporting = context;
    const struct job *job = &reporting->job;
    for (size_t i = 0; i < job->members.count; i++) {
        const struct rank_cell *cell = &cells[i];
        if (!cell->steps || !is_shown(reporting, &job->members.at[i]) ||
            !result_wants_row(reporting->result))
            continue;
        struct value row[LENGTH(step_columns)] = {
            job->has_iterations ? value_of_step(&job->names, step) : UNKNOWN,
            value_of_text(job->has_iterations ? cell->own.name : NULL)};
        fill_values(row + 2, &job->members.at[i], cell);
        buffer_cut(&reporting->text, 0);
        cell_add_cause(&reporting->text, job, cells, i);
        row[2 + CELL_VALUES] =
            value_of_text(reporting->text.count || reporting->result->is_for_people
                              ? buffer_text(&reporting->text)
                              : NULL);
        row[3 + CELL_VALUES] = value_if(cell->has_matches, cell->wait_ns);
        row[4 + CELL_VALUES] = value_if(cell->has_matches, cell->transfer_ns);
        add_row(reporting, row, &job->members.at[i], cell->own.span);
    }
    return !reporting->result->stopped;
}

static bool add_to_chart(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct reporting *reporting = context;
    size_t column = (size_t)(step - reporting->steps.first) *
                    MIN(reporting->steps.count, (uint32_t)CHART_COLUMNS) / reporting->steps.count;
    for (size_t i = 0; i < reporting->job.members.count; i++) {
        int64_t *most_ns = &reporting->chart[i * CHART_COLUMNS + column];
        *most_ns = MAX(*most_ns, cells[i].late_ns);
    }
    return true;
}

static void add_ranks(struct reporting *reporting, const struct verdict *verdict)
{
    const struct job *job = &reporting->job;
    size_t count = job->members.count;
    int64_t most_ns = 0;
    reporting->chart = memory_zeroed(count * CHART_COLUMNS, sizeof *reporting->chart);
    if (!reporting->result->sink || reporting->result->is_for_people)
        job_each_step(job, reporting->steps, add_to_chart, reporting);
    for (size_t i = 0; i < count * CHART_COLUMNS; i++)
        most_ns = MAX(most_ns, reporting->chart[i]);
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &job->members.at[i];
        const struct rank_cell *total = &verdict->totals[i];
        struct value row[LENGTH(rank_columns)];
        if (!is_shown(reporting, member))
            continue;
        buffer_cut(&reporting->text, 0);
        for (size_t column = 0;
             total->has_matches && column < MIN(reporting->steps.count, (uint32_t)CHART_COLUMNS);
             column++)
            buffer_add(&reporting->text,
                       heat_character(reporting->chart[i * CHART_COLUMNS + column],
                                      MAX(most_ns, total->span_ns / MAX(total->steps, 1) / 10)));
        fill_values(row, member, total);
        row[CELL_VALUES] = value_of_text(reporting->text.count ? reporting->text.at : NULL);
        row[1 + CELL_VALUES] = value_if(total->has_matches, total->wait_ns);
        row[2 + CELL_VALUES] = value_if(total->has_matches, total->transfer_ns);
        row[3 + CELL_VALUES] = value_of(member_offset_ns(job, member));
        row[4 + CELL_VALUES] = value_if(job->clocks[member->file].uncertainty_ns >= 0,
                                        job->clocks[member->file].uncertainty_ns);
        row[5 + CELL_VALUES] = value_of_text(member->digest->path);
        add_row(reporting, row, member,
                total->times_last ? (struct span){total->worst.first_ns, total->worst.last_ns}
                                  : total->own.span);
    }
    free(reporting->chart);
}

static void add_match(void *context, const struct collective_match *match)
{
    struct reporting *reporting = context;
    const struct member *last = &reporting->job.members.at[match->last];
    const struct value row[LENGTH(collective_columns)] = {
        value_of(match->first_ns), value_of(match->last_ns - match->first_ns),
        value_of(MAX(match->span.end_ns - match->last_ns, 0)), value_of(last->rank),
        value_of(match->lead_ns)};
    if (is_shown(reporting, last))
        result_add_row(reporting->result, row,
                       &(struct place){last->file, match->last_event, match->span, NONE});
}

static void add_fields(struct reporting *reporting, const struct verdict *verdict)
{
    const struct job *job = &reporting->job;
    struct result *result = reporting->result;
    bool is_found = verdict->straggler != SIZE_MAX;
    struct buffer texts[4] = {0};
    job_add_verdict(&texts[0], job, verdict);
    buffer_format(&texts[1], "%s, numbered by %s", number_count((int64_t)job->members.count).text,
                  job->settlement.variable ? job->settlement.variable
                  : job->digests.count > 1 ? "the order of the files"
                                           : "the order of the GPUs");
    job_describe_clocks(&texts[2], job);
    job_describe_matching(&texts[3], job);
    result_add_figure(result, "summary", "straggler", VALUE_PROSE, value_of_text(texts[0].at));
    result_add_figure(result, "straggler", NULL, VALUE_ID,
                      value_if(is_found, is_found ? job->members.at[verdict->straggler].rank : 0));
    result_add_figure(result, "cause", NULL, VALUE_TEXT, value_of_text(verdict->cause.at));
    result_add_figure(result, "lost_ns", NULL, VALUE_DURATION,
                      value_if(is_found, verdict->lost_ns));
    result_add_figure(result, NULL, "ranks", VALUE_PROSE, value_of_text(texts[1].at));
    result_add_figure(result, "alignment", "clocks", VALUE_PROSE, value_of_text(texts[2].at));
    result_add_figure(result, "uncertainty_ns", NULL, VALUE_DURATION,
                      value_if(job_uncertainty_ns(job) >= 0, job_uncertainty_ns(job)));
    result_add_figure(result, "matching", "collectives", VALUE_PROSE, value_of_text(texts[3].at));
    result_add_figure(result, "matched", NULL, VALUE_COUNT, value_of(job->matched));
    result_add_figure(result, "confident", NULL, VALUE_FLAG, value_of(job->is_confident));
    for (size_t i = 0; i < LENGTH(texts); i++)
        buffer_free(&texts[i]);
}

static void add_rows(struct reporting *reporting, const struct verdict *verdict)
{
    struct result *result = reporting->result;
    const struct job *job = &reporting->job;
    struct index_range steps = reporting->steps;
    enum by by = (enum by)request_integer(reporting->request, "by", BY_ITERATION);
    if (by == BY_ITERATION) {
        result_set_columns(result, step_columns, LENGTH(step_columns));
        job_each_step(job, steps, add_step, reporting);
    } else if (by == BY_RANK) {
        result_set_columns(result, rank_columns, LENGTH(rank_columns));
        add_ranks(reporting, verdict);
    } else {
        result_set_columns(result, collective_columns, LENGTH(collective_columns));
        if (job->is_confident && steps.count)
            job_each_match(
                job,
                span_common(job->window,
                            span_union(job->steps.at[steps.first].span,
                                       job->steps.at[steps.first + steps.count - 1].span)),
                (struct match_visitor){.take_match = add_match, .context = reporting});
    }
    if (!job->members.count)
        result_note(result, "the capture has no GPU work to report on");
    else if (!job->has_iterations)
        result_note(result, "there are no iterations, so the figures are of the whole capture");
    else if (by == BY_RANK)
        result_note(result,
                    "the figures are sums over %s, without any warm-up; a wait that has compute "
                    "beside it loses no time",
                    number_of(verdict->steps, "step").text);
    else if (by == BY_ITERATION && result->is_for_people)
        result_note(result, "--by rank adds the steps up, and has a heat map");
    if (scope_picks_events(&reporting->request->scope))
        result_note(result, "ranks are compared by all their work, so the filter is not applied");
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct reporting reporting = {.request = request, .result = result};
    bool opened = request_open_job(request, &reporting.job, &reporting.steps, error);
    if (opened) {
        struct verdict verdict;
        job_judge(&verdict, &reporting.job, reporting.steps);
        add_fields(&reporting, &verdict);
        add_rows(&reporting, &verdict);
        verdict_free(&verdict);
    }
    vec_each (digest, &reporting.job.digests)
        if (opened && digest->has_changed)
            opened =
                error_failed(error, "%s changed while it was being read; try again", digest->file);
    vec_each (warning, &reporting.job.warnings)
        result_warn(result, *warning);
    buffer_free(&reporting.text);
    job_free(&reporting.job);
    return opened;
}

const struct command report_ranks_command = {
    .name = "report ranks",
    .summary = "which rank holds the others up; also from digests",
    .usage = "PROFILE... | DIGESTS [flags]",
    .ignores = COMMON_EVENTS,
    .effect = EFFECT_READS,
    .input = INPUT_PATHS,
    .parameters = REPORT_BY(CHOICES("iteration", "rank", "collective"), "what each row stands for"),
    .run = run,
};
