/* Two kernels are one collective if they have one name, and each ends nearest to the other. */
#include "base/sort.h"
#include "stages.h"

enum { NEIGHBOURS = 8, PART_CALLS = 4096 };

size_t calls_after(const struct digest_records *records, int64_t time_ns)
{
    size_t call = 0;
    bisect(call, records->call_count, records->calls[call].span.end_ns <= time_ns);
    return call;
}

const struct digest_call *calls_nearest(const struct digest_records *records, size_t near,
                                        uint32_t signature, int64_t end_ns)
{
    const struct digest_call *calls = records->calls;
    const struct digest_call *sides[2] = {NULL, NULL};
    for (size_t i = 0; !sides[0] && i < MIN(near, (size_t)NEIGHBOURS); i++)
        sides[0] = calls[near - 1 - i].signature == signature ? &calls[near - 1 - i] : NULL;
    for (size_t i = near; !sides[1] && i < MIN(near + NEIGHBOURS, records->call_count); i++)
        sides[1] = calls[i].signature == signature ? &calls[i] : NULL;
    return sides[!sides[0] ||
                 (sides[1] && sides[1]->span.end_ns - end_ns < end_ns - sides[0]->span.end_ns)];
}

struct slot {
    struct collective_match match;
    size_t present;
    double arrivals_ns; /* their sum, from the reference's */
    int64_t first_end_ns;
};

/* A run of the reference's calls, each with a slot for its match. */
struct match_batch {
    const struct job *job;
    struct match_visitor visitor;
    struct digest_records reference;
    int64_t reference_offset_ns;
    size_t first; /* the part of its calls that has slots */
    size_t count;
    struct slot *slots;
};

static void arrive(struct slot *slot, const struct participant *participant)
{
    struct collective_match *match = &slot->match;
    int64_t start_ns = participant->span.start_ns;
    if (!slot->present || start_ns > match->last_ns) {
        match->last_ns = start_ns;
        match->last = participant->member;
        match->last_event = participant->event;
    }
    match->first_ns = slot->present ? MIN(match->first_ns, start_ns) : start_ns;
    slot->first_end_ns = slot->present ? MIN(slot->first_end_ns, participant->span.end_ns)
                                       : participant->span.end_ns;
    slot->arrivals_ns += (double)(start_ns - match->span.start_ns);
    slot->present++;
}

/* No rank can be done before the last has begun; if one is, they are not in one collective. */
static bool is_whole(const struct match_batch *batch, const struct slot *slot)
{
    return slot->present == batch->job->matched_members && slot->present > 1 &&
           slot->match.last_ns <= slot->first_end_ns + 100 * MICROSECOND_NS;
}

static void visit_member(struct match_batch *batch, size_t index, bool is_first_pass)
{
    const struct member *member = &batch->job->members.at[index];
    struct digest_records own = digest_take(member->digest, member->gpu);
    int64_t offset_ns = member_offset_ns(batch->job, member);
    int64_t shift_ns = batch->reference_offset_ns - offset_ns;
    size_t near = calls_after(&own, batch->reference.calls[batch->first].span.end_ns + shift_ns);
    for (size_t i = 0; i < batch->count; i++) {
        const struct digest_call *call = &batch->reference.calls[batch->first + i];
        struct slot *slot = &batch->slots[i];
        int64_t end_ns = call->span.end_ns + shift_ns;
        while (near < own.call_count && own.calls[near].span.end_ns <= end_ns)
            near++;
        const struct digest_call *partner = calls_nearest(&own, near, call->signature, end_ns);
        if (!partner ||
            llabs(partner->span.end_ns - end_ns) > call_tolerance_ns(call->span, partner->span) ||
            calls_nearest(&batch->reference, batch->first + i + (partner->span.end_ns >= end_ns),
                          call->signature, partner->span.end_ns - shift_ns) != call)
            continue;
        struct participant participant = {index, span_shifted(partner->span, offset_ns),
                                          partner->event, 0};
        participant.wait_ns = CLAMP(slot->match.last_ns - participant.span.start_ns, 0,
                                    span_length(participant.span));
        if (is_first_pass)
            arrive(slot, &participant);
        else if (is_whole(batch, slot))
            batch->visitor.take_participant(batch->visitor.context, &slot->match, &participant);
    }
    digest_put_back(&own);
}

static void visit_part(struct match_batch *batch)
{
    const struct job *job = batch->job;
    for (size_t i = 0; i < batch->count; i++)
        batch->slots[i] =
            (struct slot){.match.span = span_shifted(batch->reference.calls[batch->first + i].span,
                                                     batch->reference_offset_ns)};
    for (size_t i = 0; i < job->members.count; i++)
        if (job->members.at[i].is_matched)
            visit_member(batch, i, true);
    for (struct slot *slot = batch->slots; slot < batch->slots + batch->count; slot++) {
        double last_ns = (double)(slot->match.last_ns - slot->match.span.start_ns);
        if (is_whole(batch, slot))
            slot->match.lead_ns = number_rounded(last_ns - (slot->arrivals_ns - last_ns) /
                                                               (double)(slot->present - 1));
    }
    for (size_t i = 0; batch->visitor.take_participant && i < job->members.count; i++)
        if (job->members.at[i].is_matched)
            visit_member(batch, i, false);
    for (size_t i = 0; batch->visitor.take_match && i < batch->count; i++)
        if (is_whole(batch, &batch->slots[i]))
            batch->visitor.take_match(batch->visitor.context, &batch->slots[i].match);
}

void job_each_match(const struct job *job, struct span window, struct match_visitor visitor)
{
    if (job->matched_members < 2)
        return;
    const struct member *reference = &job->members.at[job->reference];
    struct match_batch batch = {
        job, visitor, .reference_offset_ns = member_offset_ns(job, reference), .count = 1};
    /* Taken anew for each part, so that the pages of earlier parts are let go. */
    for (bool is_first = true; batch.count && !progress_cancelled(job->progress);
         is_first = false) {
        batch.reference = digest_take(reference->digest, reference->gpu);
        size_t end = calls_after(&batch.reference, window.end_ns - batch.reference_offset_ns);
        batch.first =
            is_first ? calls_after(&batch.reference, window.start_ns - batch.reference_offset_ns)
                     : batch.first + batch.count;
        batch.count = end > batch.first ? MIN(end - batch.first, (size_t)PART_CALLS) : 0;
        batch.slots = memory_zeroed(batch.count, sizeof *batch.slots);
        if (batch.count)
            visit_part(&batch);
        free(batch.slots);
        digest_put_back(&batch.reference);
    }
}

static void count_match(void *count, const struct collective_match *match)
{
    (void)match;
    ++*(int64_t *)count;
}

void job_count_matches(struct job *job)
{
    const struct member *reference = &job->members.at[job->reference];
    struct span shared = SPAN_ALL;
    vec_each (member, &job->members) {
        struct digest_records own = digest_take(member->digest, member->gpu);
        if (member->is_matched && own.call_count)
            shared = span_common(
                shared, span_shifted((struct span){own.calls[0].span.start_ns,
                                                   own.calls[own.call_count - 1].span.end_ns +
                                                       250 * MICROSECOND_NS},
                                     member_offset_ns(job, member)));
        digest_put_back(&own);
    }
    struct digest_records own = digest_take(reference->digest, reference->gpu);
    struct span on_its_clock = span_shifted(shared, -member_offset_ns(job, reference));
    if (span_exists(shared))
        job->comparable = (int64_t)calls_after(&own, on_its_clock.end_ns) -
                          (int64_t)calls_after(&own, on_its_clock.start_ns);
    digest_put_back(&own);
    job_each_match(job, SPAN_ALL,
                   (struct match_visitor){.take_match = count_match, .context = &job->matched});
    job->comparable = MAX(job->comparable, job->matched);
    job->is_confident = job->matched >= 3 && job->matched * 5 >= job->comparable * 4 &&
                        job->matched_members * 2 > job->members.count;
}

void job_describe_matching(struct buffer *out, const struct job *job)
{
    vec_u32 apart = {0};
    vec_each (member, &job->members)
        if (!member->is_matched)
            vec_push(&apart, member->rank);
    if (job->members.count < 2)
        buffer_add(out, "there are no two ranks to match");
    else if (!job->members.at[job->reference].gpu->calls)
        buffer_add(out, "no rank has communication kernels, so there are none to match");
    else if (job->is_confident)
        buffer_format(out, "%s of the %s that all ranks captured are matched",
                      number_count(job->matched).text, number_count(job->comparable).text);
    else if (job->matched_members * 2 > job->members.count)
        buffer_format(out,
                      "they cannot be matched with confidence: only %s of %s end together on all "
                      "ranks. Of a job with several groups, give the files of one",
                      number_count(job->matched).text, number_count(job->comparable).text);
    else
        buffer_add(out, "they cannot be matched with confidence: on no clock do most ranks' end "
                        "together. Are these one run, and one group?");
    if (job->is_confident && apart.count) {
        buffer_add(out, apart.count > 1 ? "; but none on ranks " : "; but none on rank ");
        numbers_add_runs(out, &apart);
    }
    vec_free(&apart);
}

struct wanted_match {
    const struct job *job;
    struct event kernel;
    struct collective_match *match;
    bool is_found;
};

static void take_if_wanted(void *context, const struct collective_match *match,
                           const struct participant *participant)
{
    struct wanted_match *wanted = context;
    if (participant->event == wanted->kernel.id &&
        wanted->job->members.at[participant->member].file == wanted->kernel.profile->file_index) {
        *wanted->match = *match;
        wanted->is_found = true;
    }
}

bool job_find_match(const struct job *job, struct event kernel, struct collective_match *match)
{
    struct wanted_match wanted = {job, kernel, match, false};
    struct span span = event_span(kernel);
    int64_t reach_ns = call_tolerance_ns(span, span) + 1;
    if (job->is_confident)
        job_each_match(
            job, (struct span){span.end_ns - reach_ns, span.end_ns + reach_ns},
            (struct match_visitor){.take_participant = take_if_wanted, .context = &wanted});
    return wanted.is_found;
}
