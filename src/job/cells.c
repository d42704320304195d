/* Each rank in each step, a few steps at a time. */
#include "base/sort.h"
#include "stages.h"

enum { PART_CELLS = 8192 };

struct cell_rows {
    const struct job *job;
    struct index_range steps;
    struct span span;          /* of those */
    struct rank_cell *cells;   /* a row of members for each step */
    struct digest_part *parts; /* for each member, what to read next */
    uint32_t *step_of_match;   /* or NULL */
};

/* The row whose step holds a moment; or NONE. A step holds its end, and not its start. */
static uint32_t step_at(const struct cell_rows *rows, int64_t time_ns)
{
    const struct job_step *steps = rows->job->steps.at + rows->steps.first;
    uint32_t step = 0;
    bisect(step, rows->steps.count, steps[step].span.end_ns < time_ns);
    return step < rows->steps.count && steps[step].span.start_ns < time_ns ? step : NONE;
}

static size_t first_step_after(const struct digest_records *records, int64_t time_ns)
{
    size_t step = 0;
    bisect(step, records->step_count, step_middle_ns(&records->steps[step]) <= time_ns);
    return step;
}

/* The end of the last of a member's steps that have their middles in `span`, or before it. */
static int64_t steps_end_ns(const struct digest_records *own, struct span span)
{
    size_t steps = first_step_after(own, span.end_ns);
    return steps ? own->steps[steps - 1].span.end_ns : span.start_ns;
}

/*
 * Takes a member's records from where `part` begins to past its steps in `span`, which is on its
 * clock. Then sets `part` for a span of that length that follows, so that one read mostly does.
 */
static struct digest_records take_span(const struct member *member, struct digest_part *part,
                                       struct span span)
{
    enum { MARGIN = 8 };
    for (;;) {
        struct digest_records own = digest_take(member->digest, member->gpu, *part);
        size_t calls = calls_after(&own, steps_end_ns(&own, span));
        size_t steps = first_step_after(&own, span.end_ns);
        bool lacks_calls = own.call_count == part->calls && calls == own.call_count;
        bool lacks_steps = own.step_count == part->steps && steps == own.step_count;
        if (!lacks_calls && !lacks_steps) {
            size_t earlier = MIN(calls_after(&own, span.start_ns), calls);
            part->first_call += steps ? calls : 0;
            part->first_step += steps;
            part->calls = 2 * (calls - earlier) + MARGIN;
            part->steps = 2 * (steps - first_step_after(&own, span.start_ns));
            return own;
        }
        part->calls += lacks_calls ? part->calls + MARGIN : 0;
        part->steps += lacks_steps ? part->steps + MARGIN : 0;
        digest_put_back(&own);
    }
}

static void add_own(struct rank_cell *cell, const struct digest_step *step, int64_t offset_ns,
                    struct span window)
{
    struct span span = span_shifted(step->span, offset_ns);
    if (!cell->steps++) {
        cell->own = *step;
        cell->own.span = span;
    } else {
        cell->own.span = span_union(cell->own.span, span);
        for (size_t use = 0; use < USES; use++)
            cell->own.ns[use] = number_add(cell->own.ns[use], step->ns[use]);
    }
    cell->span_ns = number_add(cell->span_ns, span_overlap(span, window));
}

/* The latest call that was added. One wait of MPI's can stand for several receives. */
struct booked {
    struct span span;
    int64_t wait_ns;
};

/* A lead is booked to the cell of the rank that it is traced to. */
static void add_match(const struct cell_rows *rows, uint32_t step, size_t member, uint32_t number,
                      struct span span, struct booked *booked)
{
    const struct job *job = rows->job;
    struct rank_cell *row = &rows->cells[step * job->members.count];
    const struct collective_match *match = &job->matches.at[number];
    struct rank_cell *cell = &row[member];
    if (match->span.end_ns <= job->window.start_ns || match->span.end_ns > job->window.end_ns)
        return;
    bool is_on_host = job->groups.at[match->group].is_on_host;
    bool is_repeat =
        is_on_host && span.start_ns == booked->span.start_ns && span.end_ns == booked->span.end_ns;
    int64_t length_ns = is_repeat ? 0 : span_length(span);
    int64_t before_ns = is_repeat ? booked->wait_ns : 0;
    *booked = (struct booked){span, MAX(match_wait_ns(match, span), before_ns)};
    int64_t wait_ns = booked->wait_ns - before_ns;
    cell->has_matches = true;
    cell->matches++;
    cell->wait_ns = number_add(cell->wait_ns, wait_ns);
    cell->transfer_ns = number_add(cell->transfer_ns, length_ns - wait_ns);
    if (is_on_host)
        cell->host_wait_ns = number_add(cell->host_wait_ns, wait_ns);
    if (match->last == member && rows->step_of_match)
        rows->step_of_match[number] = rows->steps.first + step;
    if (match->last != member || !match->lead_ns)
        return;
    cell->times_last++;
    cell->lead_ns = number_add(cell->lead_ns, match->lead_ns);
    row[match->origin].late_ns = number_add(row[match->origin].late_ns, match->lead_ns);
    if (match->origin == member) {
        cell->worst = job_worse_match(job, cell->worst, number);
    } else {
        cell->passed_on_ns = number_add(cell->passed_on_ns, match->lead_ns);
        cell->worst_passed_on = job_worse_match(job, cell->worst_passed_on, number);
    }
}

/* Adds the calls that end in `span`, which is on the member's clock. They begin at `first_call`. */
static void add_calls(const struct cell_rows *rows, uint32_t step, size_t index,
                      const struct digest_records *own, size_t first_call, struct span span)
{
    const struct job *job = rows->job;
    const struct member *member = &job->members.at[index];
    int64_t offset_ns = member_offset_ns(job, member);
    struct booked booked = {SPAN_NONE, 0};
    for (size_t i = calls_after(own, span.start_ns);
         i < own->call_count && own->calls[i].span.end_ns <= span.end_ns; i++) {
        uint32_t match = member_match_of(member, first_call + i);
        if (match != NONE)
            add_match(rows, step, index, match, span_shifted(own->calls[i].span, offset_ns),
                      &booked);
    }
}

static void fill_whole_capture(const struct cell_rows *rows, size_t index)
{
    const struct job *job = rows->job;
    const struct member *member = &job->members.at[index];
    struct digest_records own = digest_take(member->digest, member->gpu,
                                            (struct digest_part){.calls = SIZE_MAX, .steps = 1});
    if (own.step_count)
        add_own(&rows->cells[index], &own.steps[0], member_offset_ns(job, member), job->window);
    add_calls(rows, 0, index, &own, 0, SPAN_ALL);
    digest_put_back(&own);
}

/* A rank's own step goes into the job's step that holds its middle, with the calls that end in it.
 */
static void fill_steps(const struct cell_rows *rows, size_t index)
{
    const struct job *job = rows->job;
    const struct member *member = &job->members.at[index];
    int64_t offset_ns = member_offset_ns(job, member);
    size_t first_call = rows->parts[index].first_call;
    struct digest_records own =
        take_span(member, &rows->parts[index], span_shifted(rows->span, -offset_ns));
    for (size_t i = first_step_after(&own, rows->span.start_ns - offset_ns); i < own.step_count;
         i++) {
        uint32_t step = step_at(rows, step_middle_ns(&own.steps[i]) + offset_ns);
        if (step == NONE)
            break;
        add_own(&rows->cells[step * job->members.count + index], &own.steps[i], offset_ns,
                job->window);
        add_calls(rows, step, index, &own, first_call, own.steps[i].span);
    }
    digest_put_back(&own);
}

void job_walk_steps(const struct job *job, struct index_range steps, take_cells *take,
                    void *context, vec_u32 *step_of_match)
{
    size_t width = MAX(job->members.count, 1);
    uint32_t most = (uint32_t)CLAMP(PART_CELLS / width, 1, MAX(steps.count, 1));
    struct cell_rows rows = {.job = job,
                             .steps = {steps.first, 0},
                             .step_of_match = step_of_match->at,
                             .cells = memory_zeroed(most * width, sizeof *rows.cells),
                             .parts = memory_zeroed(width, sizeof *rows.parts)};
    /* A GPU's first record is its whole capture, which counts only where there are no steps. */
    for (size_t i = 0; i < width; i++)
        rows.parts[i].first_step = job->has_iterations;
    bool goes_on = true;
    for (uint32_t end = steps.first + steps.count; goes_on && rows.steps.first < end;
         rows.steps.first += rows.steps.count) {
        rows.steps.count = MIN(most, end - rows.steps.first);
        rows.span = span_union(job->steps.at[rows.steps.first].span,
                               job->steps.at[rows.steps.first + rows.steps.count - 1].span);
        for (size_t i = 0; i < most * width; i++)
            rows.cells[i] = RANK_CELL_EMPTY;
        for (size_t i = 0; i < job->members.count; i++)
            (job->has_iterations ? fill_steps : fill_whole_capture)(&rows, i);
        for (uint32_t i = 0; goes_on && i < rows.steps.count; i++)
            goes_on = take(context, rows.steps.first + i, rows.cells + i * width) &&
                      !progress_cancelled(job->progress);
    }
    free(rows.cells);
    free(rows.parts);
}

void job_each_step(const struct job *job, struct index_range steps, take_cells *take, void *context)
{
    job_walk_steps(job, steps, take, context, &(vec_u32){0});
}

struct index_range job_steps_in(const struct job *job, const struct scope *scope)
{
    struct index_range run = {0};
    for (uint32_t i = 0; i < job->steps.count; i++) {
        struct span span = job->steps.at[i].span;
        uint32_t index = i;
        if (scope->iterations && job->has_iterations)
            index = iterations_at(scope->iterations, span.start_ns + span_length(span) / 2, true);
        bool is_picked = !scope->picked.count || !job->has_iterations ||
                         index - scope->picked.first < scope->picked.count;
        if (is_picked && span_touches(job->steps.at[i].span, job->window))
            run = (struct index_range){run.count ? run.first : i, run.count + 1};
    }
    return run;
}

void cell_add_cause(struct buffer *out, const struct job *job, const struct rank_cell *cells,
                    size_t member)
{
    static const enum time_use uses[] = {USE_IDLE, USE_COMPUTE, USE_COPY};
    const struct rank_cell *own = &cells[member];
    if (own->steps && own->passed_on_ns > MAX(own->late_ns, own->span_ns / 50)) {
        uint32_t origin = job->matches.at[own->worst_passed_on].origin;
        buffer_format(out, "held up by rank %u", job->members.at[origin].rank);
        return;
    }
    if (!own->steps || own->late_ns < own->span_ns / 50 || !own->late_ns)
        return;
    enum time_use largest = USE_IDLE;
    double excess_ns[USES] = {0};
    for (size_t i = 0; i < LENGTH(uses); i++) {
        double others = 0;
        for (size_t other = 0; other < job->members.count; other++) {
            bool counts = other != member && cells[other].steps;
            others += counts;
            excess_ns[uses[i]] +=
                counts ? (double)(own->own.ns[uses[i]] - cells[other].own.ns[uses[i]]) : 0;
        }
        excess_ns[uses[i]] /= MAX(others, 1);
        largest = excess_ns[uses[i]] > excess_ns[largest] ? uses[i] : largest;
    }
    if (excess_ns[largest] < (double)own->span_ns / 100)
        return;
    if (largest == USE_IDLE && *own->own.idle_in)
        buffer_format(out, "host in '%s'", own->own.idle_in);
    else
        buffer_add(out, largest == USE_IDLE   ? "idle"
                        : largest == USE_COPY ? "copying"
                                              : "computing");
    buffer_format(out, ", +%s", duration_text(number_rounded(excess_ns[largest])).text);
}
