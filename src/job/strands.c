/* The calls that are still open: a rank's own by strand, and another's as their partners. */
#include "base/sort.h"
#include "matcher.h"

#define ROUGH_TOLERANCE_NS (50 * MILLISECOND_NS)

/* With fewer calls than this, a file's clock cannot be fitted. */
enum { FEWEST_TO_FIT = 3 };

size_t calls_after(const struct digest_records *records, int64_t time_ns)
{
    size_t call = 0;
    bisect(call, records->call_count, records->calls[call].span.end_ns <= time_ns);
    return call;
}

struct partner_calls partner_calls_take(const struct matcher *matcher, const struct strand *strand,
                                        uint32_t member)
{
    const struct job *job = matcher->job;
    const struct member *own = &job->members.at[strand->member];
    const struct member *other = &job->members.at[member];
    struct partner_calls partner = {.offset_ns = member_offset_ns(job, other),
                                    .open = matcher->open[member].calls.at,
                                    .captured = SPAN_NONE};
    bool is_one_clock = own->file == other->file || job->has_given_clocks ||
                        (job->clocks[own->file].is_fitted && job->clocks[other->file].is_fitted);
    if (!is_one_clock && !job->settlement.by_start)
        return partner;
    partner.records = digest_take(other->digest, other->gpu, DIGEST_CALLS);
    partner.is_rough = own->file != other->file && own->gpu->calls < FEWEST_TO_FIT &&
                       other->gpu->calls < FEWEST_TO_FIT;
    if (partner.records.call_count) {
        struct span last = partner_span(&partner, (uint32_t)partner.records.call_count - 1);
        partner.captured = (struct span){
            partner_span(&partner, 0).start_ns,
            last.end_ns + (partner.is_rough ? ROUGH_TOLERANCE_NS : call_tolerance_ns(last, last))};
    }
    return partner;
}

static bool ends_with(const struct partner_calls *partner, size_t index,
                      const struct digest_call *call)
{
    if (!bits_has(partner->open, index) || !calls_can_pair(call, &partner->records.calls[index]))
        return false;
    struct span span = partner_span(partner, (uint32_t)index);
    int64_t tolerance_ns =
        partner->is_rough ? ROUGH_TOLERANCE_NS : call_tolerance_ns(span, call->span);
    return llabs(span.end_ns - call->span.end_ns) <= tolerance_ns &&
           MAX(span.start_ns, call->span.start_ns) <=
               MIN(span.end_ns, call->span.end_ns) + OVERLAP_SLACK_NS;
}

static uint32_t nearest_partner(const struct partner_calls *partner, size_t near,
                                const struct digest_call *call)
{
    const struct digest_call *calls = partner->records.calls;
    int64_t end_ns = call->span.end_ns - partner->offset_ns;
    int64_t reach_ns =
        partner->is_rough ? ROUGH_TOLERANCE_NS : call_tolerance_ns(call->span, call->span);
    size_t earlier = near;
    size_t later = near;
    for (size_t tries = 0; tries < (size_t)2 * NEIGHBOURS; tries++) {
        int64_t back_ns = earlier ? end_ns - calls[earlier - 1].span.end_ns : INT64_MAX;
        int64_t on_ns =
            later < partner->records.call_count ? calls[later].span.end_ns - end_ns : INT64_MAX;
        if (MIN(back_ns, on_ns) > reach_ns)
            break;
        size_t index = back_ns <= on_ns ? --earlier : later++;
        if (ends_with(partner, index, call))
            return (uint32_t)index;
    }
    return NONE;
}

uint32_t partner_near(const struct partner_calls *partner, size_t near, const struct strand *strand,
                      size_t index)
{
    const struct digest_call *own = &strand->calls.at[index];
    uint32_t call = nearest_partner(partner, near, own);
    if (call == NONE)
        return NONE;
    int64_t end_ns = partner_span(partner, call).end_ns;
    int64_t distance_ns = llabs(own->span.end_ns - end_ns);
    if (index > 0 && llabs(own[-1].span.end_ns - end_ns) < distance_ns)
        return NONE;
    if (index + 1 < strand->calls.count && llabs(own[1].span.end_ns - end_ns) < distance_ns)
        return NONE;
    return call;
}

uint32_t partner_of(const struct partner_calls *partner, const struct strand *strand, size_t index)
{
    int64_t end_ns = strand->calls.at[index].span.end_ns - partner->offset_ns;
    return partner_near(partner, calls_after(&partner->records, end_ns), strand, index);
}

vec_calls matcher_strands_of(const struct matcher *matcher, uint32_t member)
{
    enum { MOST_STRANDS = 256 };
    const struct member *own = &matcher->job->members.at[member];
    vec_calls strands = {0};
    if (!matcher->open[member].count)
        return strands;
    struct digest_records records = digest_take(own->digest, own->gpu, DIGEST_CALLS);
    for (size_t i = 0; i < records.call_count && strands.count < MOST_STRANDS; i++) {
        bool is_new = bits_has(matcher->open[member].calls.at, i);
        for (size_t strand = 0; is_new && strand < strands.count; strand++)
            is_new = !calls_share_strand(&strands.at[strand], &records.calls[i]);
        if (is_new)
            vec_push(&strands, records.calls[i]);
    }
    digest_put_back(&records);
    return strands;
}

struct strand matcher_take_strand(const struct matcher *matcher, uint32_t member,
                                  const struct digest_call *like)
{
    const struct member *own = &matcher->job->members.at[member];
    struct digest_records records = digest_take(own->digest, own->gpu, DIGEST_CALLS);
    struct strand strand = {.member = member};
    for (size_t i = 0; i < records.call_count; i++) {
        struct digest_call call = records.calls[i];
        if (!calls_share_strand(like, &call))
            continue;
        if (!bits_has(matcher->open[member].calls.at, i)) {
            strand.is_left_over = true;
            continue;
        }
        call.span = span_shifted(call.span, member_offset_ns(matcher->job, own));
        call.event = (uint32_t)i;
        vec_push(&strand.calls, call);
    }
    digest_put_back(&records);
    return strand;
}

static struct communicator *communicator_of(struct matcher *matcher, uint32_t id)
{
    return map_at(&matcher->communicators, &id, sizeof id, (struct communicator){0});
}

static void list_communicators(struct matcher *matcher, uint32_t member)
{
    const struct member *own = &matcher->job->members.at[member];
    struct digest_records records = digest_take(own->digest, own->gpu, DIGEST_CALLS);
    for (size_t i = 0; i < records.call_count; i++) {
        const struct digest_call *call = &records.calls[i];
        if (!call->communicator || (i && calls_share_strand(call, call - 1)))
            continue;
        struct communicator *communicator = communicator_of(matcher, call->communicator);
        if (!communicator->members.count || *vec_last(&communicator->members) != member)
            vec_push(&communicator->members, member);
        communicator->most_peer = MAX(communicator->most_peer, call->peer);
        communicator->is_shuffled |= call->peer == communicator->members.count;
    }
    digest_put_back(&records);
}

const vec_u32 *matcher_members_of(struct matcher *matcher, uint32_t communicator)
{
    bool is_listed = matcher->communicators.count > 0;
    for (uint32_t member = 0; !is_listed && member < matcher->job->members.count; member++)
        list_communicators(matcher, member);
    return &communicator_of(matcher, communicator)->members;
}

/*
 * A communicator usually numbers its ranks in the job's order. That is relied on only where the
 * peer's calls point back, as they do not if the order differs or a file is missing.
 */
struct named_peer matcher_named_peer(struct matcher *matcher, const struct strand *strand)
{
    const struct digest_call *like = strand->calls.at;
    struct named_peer peer = {.member = NONE};
    if (!like->communicator || !like->peer || like->kind == CALL_COLLECTIVE)
        return peer;
    const vec_u32 *members = matcher_members_of(matcher, like->communicator);
    const struct communicator *communicator = communicator_of(matcher, like->communicator);
    size_t own = 0;
    bisect(own, members->count, members->at[own] < strand->member);
    if (members->count > UINT8_MAX || communicator->most_peer > members->count ||
        communicator->is_shuffled || like->peer > members->count)
        return peer;
    vec_calls strands = matcher_strands_of(matcher, members->at[like->peer - 1]);
    vec_each (other, &strands)
        if (calls_can_pair(like, other) && other->peer == own + 1)
            peer = (struct named_peer){members->at[like->peer - 1], other->peer};
    vec_free(&strands);
    return peer;
}
