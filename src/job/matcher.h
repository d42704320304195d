/*
 * Matching takes the strands of each rank in turn. A strand is the calls of one rank that are alike
 * in name, stream, grid, communicator and peer. Finding the group of some of a strand's calls
 * closes them on all its members; what stays open may belong to a further group.
 */
#pragma once

#include "stages.h"

/* No rank is done before the last has begun, but the clocks of two GPUs differ a little. */
#define OVERLAP_SLACK_NS (100 * MICROSECOND_NS)

/* Fewer calls that are left over from a strand can end with anything by chance. */
enum { FEWEST_LEFT_OVER = 3 };

/* Open calls of one strand. */
struct strand {
    uint32_t member;
    bool is_left_over; /* it lacks calls that are closed, or of another group */
    vec_calls calls;   /* on the job's clock; the `event` of each is its place among the member's */
};

struct open_set {
    vec_bits calls;
    size_t count;
};

struct communicator {
    vec_u32 members;
    uint8_t most_peer;
    bool is_shuffled; /* some member's peer has the number of its own place among them */
};

struct matcher {
    struct job *job;
    struct open_set *open; /* of each member */
    vec_u32 distances;
    MAP(struct communicator) communicators; /* filled when first needed */
    struct interner group_keys;
};

/* One member's calls, in which those of a strand look for their partners. */
struct partner_calls {
    struct digest_records records;
    int64_t offset_ns;
    const uint64_t *open;
    struct span captured; /* on the job's clock: the ends that a partner of its calls can have */
    bool is_rough;        /* its clock and the strand's agree only as well as their hosts' do */
};

struct partner_calls partner_calls_take(const struct matcher *matcher, const struct strand *strand,
                                        uint32_t member);

/* The open call that ends with a strand's nth, and with no other of the strand sooner; or NONE. */
uint32_t partner_of(const struct partner_calls *partner, const struct strand *strand, size_t index);

/* The same, where `near` is the first of the partner's calls that ends later. */
uint32_t partner_near(const struct partner_calls *partner, size_t near, const struct strand *strand,
                      size_t index);

static inline struct span partner_span(const struct partner_calls *partner, uint32_t call)
{
    return span_shifted(partner->records.calls[call].span, partner->offset_ns);
}

static inline bool calls_can_pair(const struct digest_call *a, const struct digest_call *b)
{
    bool is_one_way = a->kind == CALL_SEND || a->kind == CALL_RECEIVE;
    return a->signature == b->signature && a->communicator == b->communicator &&
           !(is_one_way && a->kind == b->kind);
}

static inline bool calls_share_strand(const struct digest_call *a, const struct digest_call *b)
{
    return a->signature == b->signature && a->communicator == b->communicator &&
           a->peer == b->peer && a->queue == b->queue && a->kind == b->kind;
}

/* A call of each strand of a member that has open ones. */
vec_calls matcher_strands_of(const struct matcher *matcher, uint32_t member);

/* The open calls of the strand that `like` is in. Free its calls. */
struct strand matcher_take_strand(const struct matcher *matcher, uint32_t member,
                                  const struct digest_call *like);

/* The members that have calls of a named communicator. */
const vec_u32 *matcher_members_of(struct matcher *matcher, uint32_t communicator);

/* The other end of a strand of sends or receives. */
struct named_peer {
    uint32_t member;    /* NONE where the capture does not name it */
    uint8_t own_number; /* the `peer` of its calls back */
};

struct named_peer matcher_named_peer(struct matcher *matcher, const struct strand *strand);

/* Gives the members of one group, with the strand's own, and narrows the strand to the group's
 * calls. */
vec_u32 matcher_find_group(struct matcher *matcher, struct strand *strand);

/*
 * Matches a strand's calls on all of `members`, and closes them. A pair may give the other's calls
 * as a strand of the same length; else that is NULL. Returns how many matches it made.
 */
size_t matcher_add_matches(struct matcher *matcher, struct strand *strand, const vec_u32 *members,
                           const struct strand *given);

/* Whether matches have been made for such calls on exactly these members. */
bool matcher_knows_group(const struct matcher *matcher, const struct digest_call *like,
                         const vec_u32 *members);

/* Pairs a strand's sends or receives that ended before their partners began, or the reverse. */
void matcher_add_eager(struct matcher *matcher, struct strand *strand);
