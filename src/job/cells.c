/* Each rank in each step, a few steps at a time. */
#include "base/sort.h"
#include "stages.h"

enum { PART_CELLS = 8192 };

struct cell_rows {
    const struct job *job;
    struct index_range steps;
    struct span span;           /* of those */
    struct index_range matches; /* that count in them */
    struct rank_cell *cells;    /* a row of members for each step */
    struct digest_part *parts;  /* for each member, what to read next */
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

/*
 * Takes a member's records from where `part` begins to past the end of `span`, which is on its
 * clock. Then sets `part` for a span of that length that follows, so that one read mostly does.
 */
static struct digest_records take_span(const struct member *member, struct digest_part *part,
                                       struct span span)
{
    for (;;) {
        struct digest_records own = digest_take(member->digest, member->gpu, *part);
        size_t calls = calls_after(&own, span.end_ns);
        size_t steps = first_step_after(&own, span.end_ns);
        bool lacks_calls = own.call_count == part->calls && calls + NEIGHBOURS > own.call_count;
        bool lacks_steps = own.step_count == part->steps && steps == own.step_count;
        if (!lacks_calls && !lacks_steps) {
            part->first_call += calls - MIN(calls, (size_t)NEIGHBOURS);
            part->first_step += steps;
            part->calls = 2 * (calls - calls_after(&own, span.start_ns) + NEIGHBOURS);
            part->steps = 2 * (steps - first_step_after(&own, span.start_ns));
            return own;
        }
        part->calls += lacks_calls ? part->calls + NEIGHBOURS : 0;
        part->steps += lacks_steps ? part->steps + NEIGHBOURS : 0;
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

/* A rank's own step goes into the job's step that holds its middle. */
static void add_steps(const struct cell_rows *rows, size_t member, const struct digest_records *own,
                      int64_t offset_ns)
{
    const struct job *job = rows->job;
    if (!job->has_iterations && own->step_count)
        add_own(&rows->cells[member], &own->steps[0], offset_ns, job->window);
    for (size_t i = first_step_after(own, rows->span.start_ns - offset_ns);
         job->has_iterations && i < own->step_count; i++) {
        uint32_t step = step_at(rows, step_middle_ns(&own->steps[i]) + offset_ns);
        if (step == NONE)
            break;
        add_own(&rows->cells[step * job->members.count + member], &own->steps[i], offset_ns,
                job->window);
    }
}

/* A member waits in a collective until the last has arrived. The rest of its time is transfer. */
static void add_match(struct rank_cell *cell, const struct collective_match *match, size_t member,
                      struct span span)
{
    int64_t wait_ns = CLAMP(match->last_ns - span.start_ns, 0, span_length(span));
    cell->has_matches = true;
    cell->matches++;
    cell->wait_ns = number_add(cell->wait_ns, wait_ns);
    cell->transfer_ns = number_add(cell->transfer_ns, span_length(span) - wait_ns);
    if (match->last != member || !match->lead_ns)
        return;
    cell->times_last++;
    cell->late_ns = number_add(cell->late_ns, match->lead_ns);
    if (match->lead_ns > cell->worst.lead_ns)
        cell->worst = *match;
}

static void fill_member(const struct cell_rows *rows, size_t index)
{
    const struct job *job = rows->job;
    const struct member *member = &job->members.at[index];
    int64_t offset_ns = member_offset_ns(job, member);
    struct digest_records own =
        take_span(member, &rows->parts[index], span_shifted(rows->span, -offset_ns));
    add_steps(rows, index, &own, offset_ns);
    size_t near = calls_after(&own, rows->span.start_ns - offset_ns);
    for (uint32_t i = 0; member->is_matched && i < rows->matches.count; i++) {
        const struct collective_match *match = &job->matches.at[rows->matches.first + i];
        const struct digest_call *call =
            calls_next_nearest(&own, &near, match->signature, match->span.end_ns - offset_ns);
        uint32_t step = step_at(rows, match->span.end_ns);
        if (call && step != NONE)
            add_match(&rows->cells[step * job->members.count + index], match, index,
                      span_shifted(call->span, offset_ns));
    }
    digest_put_back(&own);
}

void job_each_step(const struct job *job, struct index_range steps,
                   bool (*take)(void *context, uint32_t step, const struct rank_cell *cells),
                   void *context)
{
    size_t width = MAX(job->members.count, 1);
    uint32_t most = (uint32_t)CLAMP(PART_CELLS / width, 1, MAX(steps.count, 1));
    struct cell_rows rows = {.job = job,
                             .steps = {steps.first, 0},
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
        if (job->is_confident)
            rows.matches = job_matches_in(job, span_common(rows.span, job->window));
        memset(rows.cells, 0, most * width * sizeof *rows.cells);
        for (size_t i = 0; i < job->members.count; i++)
            fill_member(&rows, i);
        for (uint32_t i = 0; goes_on && i < rows.steps.count; i++)
            goes_on = take(context, rows.steps.first + i, rows.cells + i * width) &&
                      !progress_cancelled(job->progress);
    }
    free(rows.cells);
    free(rows.parts);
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
