/* Two kernels are one collective if they have one name, and each ends nearest to the other. */
#include "base/sort.h"
#include "stages.h"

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

/* The members that have a partner for one of the reference's calls. */
struct arrivals {
    size_t count;
    double sum_ns; /* of their starts, from the reference's */
    int64_t first_end_ns;
};

/* Until all members have been seen, the job has a match for each of the reference's calls. */
struct matcher {
    struct job *job;
    struct digest_records reference;
    int64_t reference_offset_ns;
    struct arrivals *arrivals; /* at each of those */
    struct span shared;        /* the time that all those members captured */
};

static void arrive(struct collective_match *match, struct arrivals *arrivals, size_t member,
                   struct span span, uint32_t event)
{
    if (!arrivals->count || span.start_ns > match->last_ns) {
        match->last_ns = span.start_ns;
        match->last = member;
        match->last_event = event;
    }
    match->first_ns = MIN(match->first_ns, span.start_ns);
    arrivals->first_end_ns =
        arrivals->count ? MIN(arrivals->first_end_ns, span.end_ns) : span.end_ns;
    arrivals->sum_ns += (double)(span.start_ns - match->span.start_ns);
    arrivals->count++;
}

static void match_member(struct matcher *matcher, size_t index)
{
    const struct member *member = &matcher->job->members.at[index];
    struct digest_records own = digest_take(member->digest, member->gpu, DIGEST_CALLS);
    int64_t offset_ns = member_offset_ns(matcher->job, member);
    int64_t shift_ns = matcher->reference_offset_ns - offset_ns;
    for (size_t i = 0, near = 0; i < matcher->reference.call_count; i++) {
        const struct digest_call *call = &matcher->reference.calls[i];
        int64_t end_ns = call->span.end_ns + shift_ns;
        const struct digest_call *partner =
            calls_next_nearest(&own, &near, call->signature, end_ns);
        if (partner &&
            llabs(partner->span.end_ns - end_ns) <= call_tolerance_ns(call->span, partner->span) &&
            calls_nearest(&matcher->reference, i + (partner->span.end_ns >= end_ns),
                          call->signature, partner->span.end_ns - shift_ns) == call)
            arrive(&matcher->job->matches.at[i], &matcher->arrivals[i], index,
                   span_shifted(partner->span, offset_ns), partner->event);
    }
    if (own.call_count) {
        struct span captured = {own.calls[0].span.start_ns,
                                own.calls[own.call_count - 1].span.end_ns + 250 * MICROSECOND_NS};
        matcher->shared = span_common(matcher->shared, span_shifted(captured, offset_ns));
    }
    digest_put_back(&own);
}

/* No rank can be done before the last has begun; if one is, they are not in one collective. */
static void keep_whole_matches(struct job *job, const struct arrivals *arrivals)
{
    size_t kept = 0;
    for (size_t i = 0; i < job->matches.count; i++) {
        struct collective_match match = job->matches.at[i];
        if (arrivals[i].count != job->matched_members || arrivals[i].count < 2 ||
            match.last_ns > arrivals[i].first_end_ns + 100 * MICROSECOND_NS)
            continue;
        double last_ns = (double)(match.last_ns - match.span.start_ns);
        match.lead_ns = number_rounded(last_ns - (arrivals[i].sum_ns - last_ns) /
                                                     (double)(arrivals[i].count - 1));
        job->matches.at[kept++] = match;
    }
    job->matches.count = kept;
}

void job_match(struct job *job)
{
    const struct member *reference = &job->members.at[job->reference];
    struct digest_records calls = digest_take(reference->digest, reference->gpu, DIGEST_CALLS);
    int64_t offset_ns = member_offset_ns(job, reference);
    struct matcher matcher = {job, calls, offset_ns,
                              memory_zeroed(calls.call_count, sizeof(struct arrivals)), SPAN_ALL};
    vec_resize(&job->matches, calls.call_count);
    for (size_t i = 0; i < calls.call_count; i++)
        job->matches.at[i] =
            (struct collective_match){.span = span_shifted(calls.calls[i].span, offset_ns),
                                      .first_ns = INT64_MAX,
                                      .signature = calls.calls[i].signature};
    for (size_t i = 0; i < job->members.count && !progress_cancelled(job->progress); i++)
        if (job->members.at[i].is_matched)
            match_member(&matcher, i);
    if (span_exists(matcher.shared))
        job->comparable = job_matches_in(job, matcher.shared).count;
    keep_whole_matches(job, matcher.arrivals);
    int64_t matched = (int64_t)job->matches.count;
    job->comparable = MAX(job->comparable, matched);
    job->is_confident = matched >= 3 && matched * 5 >= job->comparable * 4 &&
                        job->matched_members * 2 > job->members.count;
    free(matcher.arrivals);
    digest_put_back(&calls);
}

struct index_range job_matches_in(const struct job *job, struct span window)
{
    size_t first = 0;
    bisect(first, job->matches.count, job->matches.at[first].span.end_ns <= window.start_ns);
    size_t end = first;
    bisect(end, job->matches.count, job->matches.at[end].span.end_ns <= window.end_ns);
    return (struct index_range){(uint32_t)first, (uint32_t)(end - first)};
}

void job_describe_matching(struct buffer *out, const struct job *job)
{
    int64_t matched = (int64_t)job->matches.count;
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
                      number_count(matched).text, number_count(job->comparable).text);
    else if (job->matched_members * 2 > job->members.count)
        buffer_format(out,
                      "they cannot be matched with confidence: only %s of %s end together on all "
                      "ranks. Of a job with several groups, give the files of one",
                      number_count(matched).text, number_count(job->comparable).text);
    else
        buffer_add(out, "they cannot be matched with confidence: on no clock do most ranks' end "
                        "together. Are these one run, and one group?");
    if (job->is_confident && apart.count) {
        buffer_add(out, apart.count > 1 ? "; but none on ranks " : "; but none on rank ");
        numbers_add_runs(out, &apart);
    }
    vec_free(&apart);
}

static bool takes_part(const struct job *job, const struct member *member,
                       const struct collective_match *match, uint32_t event)
{
    struct digest_records own = digest_take(member->digest, member->gpu, DIGEST_CALLS);
    int64_t end_ns = match->span.end_ns - member_offset_ns(job, member);
    const struct digest_call *call =
        calls_nearest(&own, calls_after(&own, end_ns), match->signature, end_ns);
    bool is_its_call = call && call->event == event;
    digest_put_back(&own);
    return is_its_call;
}

bool job_find_match(const struct job *job, struct event kernel, struct collective_match *match)
{
    struct span span = event_span(kernel);
    int64_t reach_ns = call_tolerance_ns(span, span) + 1;
    struct index_range near =
        job_matches_in(job, (struct span){span.end_ns - reach_ns, span.end_ns + reach_ns});
    for (uint32_t i = near.first; job->is_confident && i < near.first + near.count; i++)
        vec_each (member, &job->members)
            if (member->is_matched && member->file == kernel.profile->file_index &&
                takes_part(job, member, &job->matches.at[i], kernel.id)) {
                *match = job->matches.at[i];
                return true;
            }
    return false;
}
