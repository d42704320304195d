/*
 * A small send goes into a buffer, and can end before its receive begins. The two then have no
 * moment in common, and only their order says that they belong together.
 */
#include "matcher.h"

/* Where the direction is unknown, the two strands must fit exactly. */
static bool can_be_opposite(const struct strand *own, const struct strand *other)
{
    size_t fewer = MIN(own->calls.count, other->calls.count);
    size_t surplus = MAX(own->calls.count, other->calls.count) - fewer;
    if (own->calls.at->kind == CALL_EXCHANGE)
        return !surplus;
    return fewer && surplus <= 1 + fewer / 10;
}

/* The ranks that a strand's calls may go to: its known partners, or else its communicator's one
 * other. */
static vec_u32 possible_partners(struct matcher *matcher, const struct strand *strand)
{
    const struct job *job = matcher->job;
    vec_u32 partners = {0};
    vec_each (number, &job->members.at[strand->member].groups) {
        const struct rank_group *group = &job->groups.at[*number];
        if (group->is_pair && !group->is_on_host)
            vec_push(&partners, group->members.at[group->members.at[0] == strand->member]);
    }
    if (strand->calls.at->communicator) {
        const vec_u32 *named = matcher_members_of(matcher, strand->calls.at->communicator);
        if (named->count == 2) {
            partners.count = 0;
            vec_push(&partners, named->at[named->at[0] == strand->member]);
        }
    } else if (job->members.count == 2 && !partners.count) {
        vec_push(&partners, 1 - strand->member);
    }
    return partners;
}

/* The one strand that can hold the other halves of a strand's calls. It has no calls if several
 * can. */
static struct strand opposite_strand(struct matcher *matcher, const struct strand *own)
{
    struct named_peer peer = matcher_named_peer(matcher, own);
    vec_u32 partners = {0};
    if (peer.member != NONE)
        vec_push(&partners, peer.member);
    else if (!own->calls.at->is_on_host)
        partners = possible_partners(matcher, own);
    struct strand opposite = {0};
    size_t found = 0;
    vec_each (member, &partners) {
        vec_calls strands = matcher_strands_of(matcher, *member);
        vec_each (like, &strands) {
            if (like->kind == CALL_COLLECTIVE || !calls_can_pair(own->calls.at, like) ||
                (peer.member != NONE && like->peer != peer.own_number) ||
                (like->kind == CALL_EXCHANGE) != (own->calls.at->kind == CALL_EXCHANGE))
                continue;
            struct strand other = matcher_take_strand(matcher, *member, like);
            if (can_be_opposite(own, &other) && !found++)
                opposite = other;
            else
                vec_free(&other.calls);
        }
        vec_free(&strands);
    }
    if (found != 1)
        vec_free(&opposite.calls);
    vec_free(&partners);
    return opposite;
}

/*
 * Gives each receive the oldest send that had begun by its end. A send that is older than the
 * receiver's capture, by `since_ns`, may have been received before it. Once a pair is made, a
 * receive without a send shows that the order is not understood, and nothing is paired.
 */
static void pair_in_order(vec_calls *sends, vec_calls *receives, int64_t since_ns, int64_t slack_ns)
{
    size_t kept = 0;
    size_t send = 0;
    while (sends->count - send > receives->count && sends->at[send].span.end_ns < since_ns)
        send++;
    vec_each (receive, receives) {
        if (send == sends->count)
            break;
        bool is_too_early = receive->span.end_ns + slack_ns < sends->at[send].span.start_ns;
        if (is_too_early && kept) {
            kept = 0;
            break;
        }
        if (is_too_early)
            continue;
        sends->at[kept] = sends->at[send++];
        receives->at[kept++] = *receive;
    }
    sends->count = receives->count = kept;
}

/* The most messages that are taken to lie in a buffer at once. */
enum { MOST_QUEUED = 64 };

/* Whether neither strand ever runs far ahead of the other, as calls of unrelated strands would. */
static bool keep_pace(const vec_calls *a, const vec_calls *b)
{
    for (size_t i = MOST_QUEUED; i < a->count; i++)
        if (a->at[i].span.end_ns < b->at[i - MOST_QUEUED].span.start_ns ||
            b->at[i].span.end_ns < a->at[i - MOST_QUEUED].span.start_ns)
            return false;
    return a->count > 0;
}

static int64_t captured_since_ns(const struct matcher *matcher, const struct strand *strand)
{
    struct partner_calls own = partner_calls_take(matcher, strand, strand->member);
    digest_put_back(&own.records);
    return own.captured.start_ns;
}

void matcher_add_eager(struct matcher *matcher, struct strand *strand)
{
    struct strand other = opposite_strand(matcher, strand);
    if (!other.calls.count)
        return;
    const struct member *members = matcher->job->members.at;
    int64_t slack_ns =
        members[strand->member].file == members[other.member].file ? 0 : OVERLAP_SLACK_NS;
    if (strand->calls.at->kind == CALL_SEND)
        pair_in_order(&strand->calls, &other.calls, captured_since_ns(matcher, &other), slack_ns);
    else if (strand->calls.at->kind == CALL_RECEIVE)
        pair_in_order(&other.calls, &strand->calls, captured_since_ns(matcher, strand), slack_ns);
    uint32_t pair[] = {MIN(strand->member, other.member), MAX(strand->member, other.member)};
    if (keep_pace(&strand->calls, &other.calls))
        matcher_add_matches(matcher, strand, &(vec_u32){pair, LENGTH(pair), 0}, &other);
    vec_free(&other.calls);
}
