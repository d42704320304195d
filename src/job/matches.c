/* Looking up a job's matches, and saying what was matched. */
#include "base/sort.h"
#include "stages.h"

void participation_count_calls(struct participation *participation)
{
    const vec_bits *calls = &participation->calls;
    vec_zeroed(&participation->before, calls->count);
    for (size_t word = 1; word < calls->count; word++)
        participation->before.at[word] = participation->before.at[word - 1] +
                                         (uint32_t)__builtin_popcountll(calls->at[word - 1]);
}

void participation_free(struct participation *participation)
{
    vec_free(&participation->calls);
    vec_free(&participation->before);
}

uint32_t member_match_of(const struct member *member, size_t call)
{
    uint64_t bit = UINT64_C(1) << call % 64;
    vec_each (participation, &member->participations) {
        uint64_t word = participation->calls.at[call / 64];
        if (word & bit)
            return participation->first_match + participation->before.at[call / 64] +
                   (uint32_t)__builtin_popcountll(word & (bit - 1));
    }
    return NONE;
}

struct index_range job_matches_in(const struct job *job, struct span window)
{
    const struct collective_match *all = job->matches.at;
    size_t first = 0;
    bisect(first, job->by_end.count, all[job->by_end.at[first]].span.end_ns <= window.start_ns);
    size_t end = first;
    bisect(end, job->by_end.count, all[job->by_end.at[end]].span.end_ns <= window.end_ns);
    return (struct index_range){(uint32_t)first, (uint32_t)(end - first)};
}

static uint32_t match_of_kernel(const struct member *member, struct event kernel)
{
    struct digest_records own = digest_take(member->digest, member->gpu, DIGEST_CALLS);
    int64_t end_ns = event_span(kernel).end_ns - kernel.profile->offset_ns;
    uint32_t match = NONE;
    for (size_t i = calls_after(&own, end_ns - 1);
         match == NONE && i < own.call_count && own.calls[i].span.end_ns == end_ns; i++)
        if (own.calls[i].event == kernel.id)
            match = member_match_of(member, i);
    digest_put_back(&own);
    return match;
}

bool job_find_match(const struct job *job, struct event kernel, struct collective_match *match)
{
    const struct stream *stream = event_stream(kernel);
    if (!stream || kernel.profile->file_index >= job->digests.count)
        return false;
    vec_each (gpu, &job->digests.at[kernel.profile->file_index].gpus) {
        uint32_t found = gpu->index == stream->gpu
                             ? match_of_kernel(&job->members.at[gpu->member], kernel)
                             : NONE;
        if (found != NONE) {
            *match = job->matches.at[found];
            return true;
        }
    }
    return false;
}

void job_add_group_ranks(struct buffer *out, const struct job *job, uint32_t group)
{
    enum { LONGEST_LIST = 4 };
    vec_u32 ranks = {0};
    vec_each (member, &job->groups.at[group].members)
        vec_push(&ranks, job->members.at[*member].rank);
    uint32_t stride = ranks.count > LONGEST_LIST ? ranks.at[1] - ranks.at[0] : 0;
    bool is_strided = stride > 1;
    for (size_t i = 2; is_strided && i < ranks.count; i++)
        is_strided = ranks.at[i] - ranks.at[i - 1] == stride;
    if (is_strided)
        buffer_format(out, "%u, %u, ..., %u", ranks.at[0], ranks.at[1], *vec_last(&ranks));
    else
        numbers_add_runs(out, &ranks);
    vec_free(&ranks);
}

static void describe_matches(struct buffer *out, const struct job *job)
{
    int64_t groups = (int64_t)job->groups.count;
    int64_t inferred = 0;
    vec_u32 apart = {0};
    vec_each (group, &job->groups)
        inferred += !group->is_named;
    vec_each (member, &job->members)
        if (!member->participations.count)
            vec_push(&apart, member->rank);
    buffer_format(out, "%s matched, in %s", number_count((int64_t)job->matches.count).text,
                  number_of(groups, "group").text);
    if (inferred == groups)
        buffer_add(out, " inferred from their ends");
    else if (inferred)
        buffer_format(out, ", %s of them inferred from their ends", number_count(inferred).text);
    else
        buffer_add(out, " that the capture names");
    if (job->unmatched)
        buffer_format(out, "; no partner is found for %s", number_of(job->unmatched, "call").text);
    if (apart.count) {
        buffer_add(out,
                   apart.count > 1 ? "; none is matched on ranks " : "; none is matched on rank ");
        numbers_add_runs(out, &apart);
    }
    vec_free(&apart);
}

void job_describe_matching(struct buffer *out, const struct job *job)
{
    if (job->members.count < 2)
        buffer_add(out, "there are no two ranks to match");
    else if (!job->members.at[job->reference].gpu->calls)
        buffer_add(out, "no rank has communication kernels, so there are none to match");
    else if (job->matches.count)
        describe_matches(out, job);
    else
        buffer_add(out, "they cannot be matched with confidence: on no clock do two ranks' keep "
                        "ending together. Are these files of one run?");
}
