#include "base/sort.h"
#include "base/statistics.h"
#include "reports.h"
#include "request/job.h"

enum by { BY_ITERATION, BY_RANK, BY_COLLECTIVE, BY_GROUP };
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

#define CELL_VALUES(member, cell)                              \
    value_of((member)->rank), value_of((member)->gpu->number), \
        value_if((cell)->steps, (cell)->own.span.start_ns),    \
        value_if((cell)->steps, (cell)->span_ns),              \
        value_if((cell)->steps, (cell)->own.ns[USE_COMPUTE]),  \
        value_if((cell)->steps, (cell)->own.ns[USE_NCCL]),     \
        value_if((cell)->steps, (cell)->own.ns[USE_COPY]),     \
        value_if((cell)->steps, (cell)->own.ns[USE_IDLE]),     \
        value_if((cell)->has_matches, (cell)->matches),        \
        value_if((cell)->has_matches, (cell)->times_last),     \
        value_if((cell)->has_matches, (cell)->late_ns)

static const struct column step_columns[] = {
    {"iteration", "#", VALUE_ID, false},
    {.key = "name", .type = VALUE_TEXT},
    CELL_COLUMNS,
    {"cause", "late for", VALUE_TEXT, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {.key = "passed_on_ns", .type = VALUE_DURATION},
};

static const struct column rank_columns[] = {
    CELL_COLUMNS,
    {NULL, "late, step by step", VALUE_CHART, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {.key = "offset_ns", .type = VALUE_DURATION},
    {.key = "uncertainty_ns", .type = VALUE_DURATION},
    {.key = "profile", .type = VALUE_TEXT},
    {.key = "passed_on_ns", .type = VALUE_DURATION},
};

static const struct column collective_columns[] = {
    {"start_ns", "first arrives", VALUE_TIME, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {"last_rank", "last rank", VALUE_ID, false},
    {"late_ns", "late by", VALUE_DURATION, false},
    {"origin_rank", "traced to", VALUE_ID, false},
    {"ranks", "ranks", VALUE_TEXT, false},
};

static const struct column group_columns[] = {
    {"ranks", "ranks", VALUE_TEXT, false},
    {.key = "size", .type = VALUE_COUNT},
    {"kind", "kind", VALUE_TEXT, false},
    {"collectives", "count", VALUE_COUNT, false},
    {"wait_ns", "waits", VALUE_DURATION, false},
    {"transfer_ns", "transfers", VALUE_DURATION, false},
    {.key = "late_ns", .type = VALUE_DURATION},
    {"last_rank", "latest rank", VALUE_ID, false},
    {"straggler", "straggler", VALUE_ID, false},
    {"source", "known by", VALUE_TEXT, false},
};

struct rank_table {
    const struct request *request;
    struct result *result;
    struct job job;
    struct index_range steps;
    struct buffer text;
    int64_t *chart; /* for each member, its most in each column */
};

static bool is_shown(const struct rank_table *table, const struct member *member)
{
    const struct scope *scope = &table->request->scope;
    return scope_allows(&scope->ranks, member->rank) &&
           scope_allows(&scope->gpus, member->gpu->number);
}

static void add_row(struct rank_table *table, const struct value *row, const struct member *member,
                    struct span span)
{
    result_add_row(table->result, row,
                   &(struct place){member->file, NONE, span, member->gpu->index});
}

static bool add_step(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct rank_table *table = context;
    const struct job *job = &table->job;
    for (size_t i = 0; i < job->members.count; i++) {
        const struct rank_cell *cell = &cells[i];
        if (!cell->steps || !is_shown(table, &job->members.at[i]) ||
            !result_wants_row(table->result))
            continue;
        buffer_cut(&table->text, 0);
        cell_add_cause(&table->text, job, cells, i);
        bool shows_cause = table->text.count || table->result->is_for_people;
        const struct value row[LENGTH(step_columns)] = {
            job->has_iterations ? value_of_step(&job->names, step) : UNKNOWN,
            value_of_text(job->has_iterations ? cell->own.name : NULL),
            CELL_VALUES(&job->members.at[i], cell),
            value_of_text(shows_cause ? buffer_text(&table->text) : NULL),
            value_if(cell->has_matches, cell->wait_ns),
            value_if(cell->has_matches, cell->transfer_ns),
            value_if(cell->has_matches, cell->passed_on_ns),
        };
        add_row(table, row, &job->members.at[i], cell->own.span);
    }
    return !table->result->stopped;
}

static bool add_to_chart(void *context, uint32_t step, const struct rank_cell *cells)
{
    struct rank_table *table = context;
    size_t column = (size_t)(step - table->steps.first) *
                    MIN(table->steps.count, (uint32_t)CHART_COLUMNS) / table->steps.count;
    for (size_t i = 0; i < table->job.members.count; i++) {
        int64_t *most_ns = &table->chart[i * CHART_COLUMNS + column];
        *most_ns = MAX(*most_ns, cells[i].late_ns);
    }
    return true;
}

static void add_ranks(struct rank_table *table, const struct verdict *verdict)
{
    const struct job *job = &table->job;
    size_t count = job->members.count;
    int64_t most_ns = 0;
    table->chart = memory_zeroed(count * CHART_COLUMNS, sizeof *table->chart);
    if (!table->result->sink || table->result->is_for_people)
        job_each_step(job, table->steps, add_to_chart, table);
    for (size_t i = 0; i < count * CHART_COLUMNS; i++)
        most_ns = MAX(most_ns, table->chart[i]);
    for (size_t i = 0; i < count; i++) {
        const struct member *member = &job->members.at[i];
        const struct rank_cell *total = &verdict->totals[i];
        int64_t uncertainty_ns = job->clocks[member->file].uncertainty_ns;
        if (!is_shown(table, member))
            continue;
        buffer_cut(&table->text, 0);
        for (size_t column = 0;
             total->has_matches && column < MIN(table->steps.count, (uint32_t)CHART_COLUMNS);
             column++)
            buffer_add(&table->text,
                       heat_character(table->chart[i * CHART_COLUMNS + column],
                                      MAX(most_ns, total->span_ns / MAX(total->steps, 1) / 10)));
        const struct value row[LENGTH(rank_columns)] = {
            CELL_VALUES(member, total),
            value_of_text(table->text.count ? table->text.at : NULL),
            value_if(total->has_matches, total->wait_ns),
            value_if(total->has_matches, total->transfer_ns),
            value_of(member_offset_ns(job, member)),
            value_if(uncertainty_ns >= 0, uncertainty_ns),
            value_of_text(member->digest->path),
            value_if(total->has_matches, total->passed_on_ns),
        };
        const struct collective_match *worst =
            total->worst == NONE ? NULL : &job->matches.at[total->worst];
        add_row(table, row, member,
                worst ? (struct span){worst->first_ns, worst->last_ns} : total->own.span);
    }
    free(table->chart);
}

static struct place place_of(const struct job *job, const struct collective_match *match)
{
    return (struct place){job->members.at[match->last].file, match->last_event, match->span, NONE};
}

static void add_match(struct rank_table *table, const struct collective_match *match)
{
    const struct job *job = &table->job;
    if (!is_shown(table, &job->members.at[match->last]))
        return;
    buffer_cut(&table->text, 0);
    job_add_group_ranks(&table->text, job, match->group);
    const struct value row[LENGTH(collective_columns)] = {
        value_of(match->first_ns),
        value_of(match->is_eager ? 0 : match->last_ns - match->first_ns),
        value_of(MAX(match->span.end_ns - match->last_ns, 0)),
        value_of(job->members.at[match->last].rank),
        value_of(match->lead_ns),
        value_of(job->members.at[match->origin].rank),
        value_of_text(table->text.at),
    };
    struct place place = place_of(job, match);
    result_add_row(table->result, row, &place);
}

static void add_matches(struct rank_table *table)
{
    const struct job *job = &table->job;
    const struct job_step *steps = &job->steps.at[table->steps.first];
    struct span span = span_union(steps[0].span, steps[table->steps.count - 1].span);
    struct index_range matches = job_matches_in(job, span_common(job->window, span));
    for (uint32_t i = 0; i < matches.count && !progress_cancelled(job->progress); i++)
        add_match(table, &job->matches.at[job->by_end.at[matches.first + i]]);
}

static struct value rank_or_unknown(const struct job *job, uint32_t member)
{
    return member == NONE ? UNKNOWN : value_of(job->members.at[member].rank);
}

static void add_group(struct rank_table *table, uint32_t number, const struct group_total *total)
{
    static const char *const kinds[2][2] = {{"collective", "send_recv"},
                                            {"mpi_collective", "mpi_send_recv"}};
    const struct job *job = &table->job;
    const struct rank_group *group = &job->groups.at[number];
    bool has_shown = false;
    vec_each (member, &group->members)
        has_shown = has_shown || is_shown(table, &job->members.at[*member]);
    if (!has_shown)
        return;
    buffer_cut(&table->text, 0);
    job_add_group_ranks(&table->text, job, number);
    const struct value row[LENGTH(group_columns)] = {
        value_of_text(table->text.at),
        value_of((int64_t)group->members.count),
        value_of_text(kinds[group->is_on_host][group->is_pair]),
        value_of(total->matches),
        value_if(total->matches, total->wait_ns),
        value_if(total->matches, total->transfer_ns),
        value_if(total->matches, total->late_ns),
        rank_or_unknown(job, total->last),
        rank_or_unknown(job, total->straggler),
        value_of_text(group->is_named ? "communicator" : "end_times"),
    };
    if (total->worst == NONE) {
        result_add_row(table->result, row, NULL);
    } else {
        struct place place = place_of(job, &job->matches.at[total->worst]);
        result_add_row(table->result, row, &place);
    }
}

static void add_groups(struct rank_table *table, const struct verdict *verdict)
{
    vec_u32 order = {0};
    for (uint32_t i = 0; i < table->job.groups.count; i++)
        vec_push(&order, i);
    vec_sort_by(group, &order, -verdict->groups[*group].wait_ns);
    vec_each (group, &order)
        add_group(table, *group, &verdict->groups[*group]);
    vec_free(&order);
}

static void add_fields(struct rank_table *table, const struct verdict *verdict)
{
    const struct job *job = &table->job;
    struct result *result = table->result;
    bool is_found = verdict->straggler != SIZE_MAX;
    struct buffer text = {0};
    const char *order = job->digests.count > 1 ? "the order of the files" : "the order of the GPUs";
    job_add_verdict(&text, job, verdict);
    result_take_figure(result, "summary", "straggler", VALUE_PROSE, &text);
    result_add_figure(result, "straggler", NULL, VALUE_ID,
                      is_found ? value_of(job->members.at[verdict->straggler].rank) : UNKNOWN);
    result_add_figure(result, "cause", NULL, VALUE_TEXT, value_of_text(verdict->cause.at));
    result_add_figure(result, "lost_ns", NULL, VALUE_DURATION,
                      value_if(is_found, verdict->lost_ns));
    buffer_format(&text, "%s, numbered by %s", number_count((int64_t)job->members.count).text,
                  job->settlement.variable ? job->settlement.variable : order);
    result_take_figure(result, NULL, "ranks", VALUE_PROSE, &text);
    job_describe_clocks(&text, job);
    result_take_figure(result, "alignment", "clocks", VALUE_PROSE, &text);
    result_add_figure(result, "uncertainty_ns", NULL, VALUE_DURATION,
                      value_if(job_uncertainty_ns(job) >= 0, job_uncertainty_ns(job)));
    job_describe_matching(&text, job);
    result_take_figure(result, "matching", "collectives", VALUE_PROSE, &text);
    result_add_figure(result, "matched", NULL, VALUE_COUNT, value_of((int64_t)job->matches.count));
    result_add_figure(result, "confident", NULL, VALUE_FLAG, value_of(job->matches.count > 0));
    result_add_figure(result, "unmatched", NULL, VALUE_COUNT, value_of(job->unmatched));
    result_add_figure(result, "groups", NULL, VALUE_COUNT, value_of((int64_t)job->groups.count));
}

static void add_rows(struct rank_table *table, const struct verdict *verdict)
{
    struct result *result = table->result;
    const struct job *job = &table->job;
    struct index_range steps = table->steps;
    enum by by = (enum by)request_integer(table->request, "by", BY_ITERATION);
    if (by == BY_ITERATION) {
        result_set_columns(result, step_columns, LENGTH(step_columns));
        job_each_step(job, steps, add_step, table);
    } else if (by == BY_RANK) {
        result_set_columns(result, rank_columns, LENGTH(rank_columns));
        add_ranks(table, verdict);
    } else if (by == BY_GROUP) {
        result_set_columns(result, group_columns, LENGTH(group_columns));
        add_groups(table, verdict);
    } else {
        result_set_columns(result, collective_columns, LENGTH(collective_columns));
        if (steps.count)
            add_matches(table);
    }
    if (!job->members.count)
        result_note(result, "the capture has no GPU work to report on");
    else if (!job->has_iterations)
        result_note(result, "there are no iterations, so the figures are of the whole capture");
    else if (by == BY_RANK || by == BY_GROUP)
        result_note(result,
                    "the figures are sums over %s, without any warm-up; a wait that has compute "
                    "beside it loses no time",
                    number_of(verdict->steps, "step").text);
    else if (by == BY_ITERATION && result->is_for_people)
        result_note(result, "--by rank adds the steps up, and has a heat map");
    if (by != BY_GROUP && job->groups.count > 1 && result->is_for_people)
        result_note(result, "--by group shows who waits for whom in each group");
    if (scope_picks_events(&table->request->scope))
        result_note(result, "ranks are compared by all their work, so the filter is not applied");
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    struct rank_table table = {.request = request, .result = result};
    bool opened = request_open_job(request, &table.job, &table.steps, error);
    if (opened) {
        struct verdict verdict;
        job_judge(&verdict, &table.job, table.steps);
        add_fields(&table, &verdict);
        add_rows(&table, &verdict);
        verdict_free(&verdict);
    }
    vec_each (digest, &table.job.digests)
        if (opened && digest->has_changed)
            opened =
                error_failed(error, "%s changed while it was being read; try again", digest->file);
    result_warn_each(result, &table.job.warnings);
    buffer_free(&table.text);
    job_free(&table.job);
    return opened;
}

const struct command report_ranks_command = {
    .name = "report ranks",
    .summary = "which rank holds the others up; also from digests",
    .usage = "PROFILE... | DIGESTS [flags]",
    .ignores = COMMON_EVENTS,
    .effect = EFFECT_READS,
    .input = INPUT_PATHS,
    .parameters =
        REPORT_BY(CHOICES("iteration", "rank", "collective", "group"), "what each row stands for"),
    .shown_to = FRONT_MCP,
    .run = run,
};
