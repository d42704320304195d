/*
 * Which ranks a strand's calls are shared with. The members of a group end each collective
 * together. Groups that run in lockstep end at about the same time too, but less exactly, and
 * neither ends later for a late arrival in the other. All is judged on a sample of the calls.
 */
#include "base/sort.h"
#include "matcher.h"

enum { SAMPLES = 256 };

#define ABSENT INT64_MIN
#define USUAL_SPREAD_NS (4 * MICROSECOND_NS)

/* How one other member's calls lie against the sample. */
struct probe {
    uint32_t member;
    size_t comparable; /* samples in the time that it captured */
    size_t attended;
    int64_t centre_ns; /* of the differences between the ends */
    int64_t spread_ns;
    int64_t end_ns[SAMPLES]; /* by how much it ends later; or ABSENT */
    int64_t start_ns[SAMPLES];
};

struct survey {
    struct matcher *matcher;
    struct strand *strand;
    const struct digest_call *sample[SAMPLES];
    size_t samples;
    vec_u32 candidates; /* the first of them have probes; the rest are found through those */
    vec_bits is_candidate;
    VEC(struct probe) probes;
    int64_t least_spread_ns;
};

static bool is_point_to_point(const struct survey *survey)
{
    return survey->sample[0]->kind != CALL_COLLECTIVE;
}

static bool attends_all(const struct probe *probe)
{
    return probe->attended && probe->attended * 5 >= probe->comparable * 4;
}

/* The largest spread of a member whose ends agree as well as the best one's. */
static int64_t spread_limit_ns(const struct survey *survey)
{
    return survey->least_spread_ns * 5 / 2 + 3 * MICROSECOND_NS;
}

/* How far the end of one call of such a member may be from its usual place. */
static int64_t radius_ns(const struct survey *survey)
{
    return 4 * survey->least_spread_ns + 10 * MICROSECOND_NS;
}

/* By the narrowest half of the differences. A constant one counts a little: it may be the clocks'.
 */
static void measure_spread(struct probe *probe, int64_t *ends_ns)
{
    size_t half = probe->attended / 2;
    size_t best = 0;
    sort_numbers(ends_ns, probe->attended);
    for (size_t i = 1; i + half < probe->attended; i++)
        if (ends_ns[i + half] - ends_ns[i] < ends_ns[best + half] - ends_ns[best])
            best = i;
    probe->centre_ns = ends_ns[best + half / 2];
    probe->spread_ns = (ends_ns[best + half] - ends_ns[best]) / 2 + llabs(probe->centre_ns) / 8;
}

static void probe_member(struct probe *probe, const struct survey *survey, uint32_t member)
{
    struct partner_calls partner = partner_calls_take(survey->matcher, survey->strand, member);
    int64_t ends_ns[SAMPLES];
    probe->member = member;
    probe->comparable = probe->attended = 0;
    probe->centre_ns = probe->spread_ns = 0;
    for (size_t i = 0; i < survey->samples; i++) {
        struct span own = survey->sample[i]->span;
        uint32_t call = partner_of(&partner, survey->strand,
                                   (size_t)(survey->sample[i] - survey->strand->calls.at));
        probe->end_ns[i] = ABSENT;
        probe->comparable += call != NONE || (own.end_ns > partner.captured.start_ns &&
                                              own.end_ns <= partner.captured.end_ns);
        if (call == NONE)
            continue;
        probe->start_ns[i] = partner_span(&partner, call).start_ns - own.start_ns;
        probe->end_ns[i] = partner_span(&partner, call).end_ns - own.end_ns;
        ends_ns[probe->attended++] = probe->end_ns[i];
    }
    if (probe->attended)
        measure_spread(probe, ends_ns);
    digest_put_back(&partner.records);
}

static void add_candidates(struct survey *survey, const vec_u32 *members)
{
    vec_each (member, members) {
        if (bits_has(survey->is_candidate.at, *member) || !survey->matcher->open[*member].count)
            continue;
        bits_set(survey->is_candidate.at, *member);
        vec_push(&survey->candidates, *member);
    }
}

static void add_neighbours(struct survey *survey, uint32_t member)
{
    vec_u32 neighbours = {0};
    if (!survey->sample[0]->communicator)
        job_add_neighbours(&neighbours, survey->matcher->job, &survey->matcher->distances, member);
    add_candidates(survey, &neighbours);
    vec_free(&neighbours);
}

/* An even stride could fall in step with the program's loop, so each pick is shaken a little. */
static void survey_begin(struct survey *survey, struct matcher *matcher, struct strand *strand)
{
    size_t count = strand->calls.count;
    *survey = (struct survey){.matcher = matcher,
                              .strand = strand,
                              .samples = MIN(count, (size_t)SAMPLES),
                              .is_candidate = bits_new(matcher->job->members.count)};
    survey->sample[0] = strand->calls.at;
    for (size_t i = 1; i < survey->samples; i++) {
        size_t first = i * count / survey->samples;
        size_t choices = (i + 1) * count / survey->samples - first;
        survey->sample[i] = &strand->calls.at[first + (i * i * HASH_MIXER >> 32) % MAX(choices, 1)];
    }
    bits_set(survey->is_candidate.at, strand->member);
    if (strand->calls.at->communicator)
        add_candidates(survey, matcher_members_of(matcher, strand->calls.at->communicator));
    add_neighbours(survey, strand->member);
}

static void probe_candidates(struct survey *survey)
{
    survey->least_spread_ns = INT64_MAX;
    vec_each (member, &survey->candidates) {
        vec_reserve(&survey->probes, survey->probes.count + 1);
        struct probe *probe = &survey->probes.at[survey->probes.count];
        probe_member(probe, survey, *member);
        survey->probes.count += probe->attended > 0;
        if (probe->attended && probe->attended * 4 >= probe->comparable &&
            (attends_all(probe) || probe->attended >= 3))
            survey->least_spread_ns = MIN(survey->least_spread_ns, probe->spread_ns);
    }
    if (survey->least_spread_ns == INT64_MAX)
        survey->least_spread_ns = USUAL_SPREAD_NS;
    survey->least_spread_ns = MIN(survey->least_spread_ns, SECOND_NS);
}

static void survey_end(struct survey *survey)
{
    vec_free(&survey->candidates);
    vec_free(&survey->is_candidate);
    vec_free(&survey->probes);
}

/* The samples of a probe by how far from `centre_ns` their ends lie. */
struct agreement {
    size_t close;  /* within the radius */
    size_t around; /* within four times that; by chance, three would be here for each close one */
    size_t waited; /* close, though the two arrived far apart */
    double weight;
};

static struct agreement agreement_of(const struct survey *survey, const struct probe *probe,
                                     int64_t centre_ns, int64_t reach_ns)
{
    struct agreement agreement = {0};
    for (size_t i = 0; i < survey->samples; i++) {
        int64_t ns = probe->end_ns[i] == ABSENT ? INT64_MAX : llabs(probe->end_ns[i] - centre_ns);
        agreement.around += ns > reach_ns && ns <= 4 * reach_ns;
        if (ns > reach_ns)
            continue;
        bool has_waited = llabs(probe->start_ns[i] - centre_ns) > 3 * reach_ns;
        /* A tensor-parallel peer's sends end with a rank's own, but begin with them too. */
        double factor = has_waited && is_point_to_point(survey) ? 8 : 1;
        agreement.close++;
        agreement.waited += has_waited;
        agreement.weight += factor * (double)MAX(2 * reach_ns - 2 * ns - llabs(centre_ns) / 4, 1);
    }
    return agreement;
}

/* The member that ends most calls most exactly with the strand, beyond chance; or NULL. */
static const struct probe *closest_partner(const struct survey *survey)
{
    const struct probe *closest = NULL;
    double most = 0;
    vec_each (probe, &survey->probes) {
        struct agreement agreement =
            agreement_of(survey, probe, probe->centre_ns, radius_ns(survey));
        /* Sends that did not wait for their receives end only with those of a rank in lockstep. */
        if (is_point_to_point(survey) && survey->strand->is_left_over &&
            agreement.waited * 8 < agreement.close)
            continue;
        if (agreement.weight > most &&
            (attends_all(probe) || agreement.close >= 2 * agreement.around + 6)) {
            closest = probe;
            most = agreement.weight;
        }
    }
    return closest;
}

/*
 * The member that shares the fewest of the strand's calls, beyond doubt; or NULL. Those calls are
 * of another communicator on the same stream. They come first, as a group that has most of the
 * strand may be part of theirs, or in lockstep with it.
 */
static const struct probe *rarest_partner(const struct survey *survey, int64_t reach_ns)
{
    const struct probe *rarest = NULL;
    size_t fewest = SIZE_MAX;
    vec_each (probe, &survey->probes) {
        struct agreement agreement = agreement_of(survey, probe, 0, reach_ns);
        if (!attends_all(probe) && agreement.close >= 4 * agreement.around + 6 &&
            agreement.waited * 2 >= agreement.close && agreement.close < fewest) {
            rarest = probe;
            fewest = agreement.close;
        }
    }
    return rarest;
}

static bool is_close(const struct survey *survey, const struct probe *probe, size_t sample)
{
    return probe->end_ns[sample] != ABSENT &&
           llabs(probe->end_ns[sample] - probe->centre_ns) <= radius_ns(survey);
}

/* Which of the strand's calls a member shares. */
struct claim {
    uint32_t member; /* or NONE, for no claim */
    int64_t centre_ns;
    int64_t reach_ns;
    int64_t least_wait_ns; /* between the two arrivals */
};

/* The claim of a member that ends exactly with most of the calls that `closest` does not. */
static struct claim rival_claim(const struct survey *survey, const struct probe *closest)
{
    vec_each (probe, &survey->probes) {
        int64_t loose = 0;
        int64_t taken = 0;
        int64_t both = 0;
        int64_t waits_ns = 0;
        for (size_t i = 0; i < survey->samples; i++) {
            bool is_exact =
                probe->end_ns[i] != ABSENT && llabs(probe->end_ns[i]) <= radius_ns(survey);
            bool is_loose = !is_close(survey, closest, i);
            loose += is_loose;
            both += is_exact && !is_loose;
            if (!is_exact || !is_loose)
                continue;
            taken++;
            waits_ns = number_add(waits_ns, llabs(probe->start_ns[i]));
        }
        /* One that ends with most of the other calls too is of the same group. */
        if (taken >= 3 && taken * 3 >= loose * 2 && both * 2 < (int64_t)survey->samples - loose)
            return (struct claim){probe->member, 0, radius_ns(survey),
                                  MAX(waits_ns / taken / 2, 3 * radius_ns(survey))};
    }
    return (struct claim){.member = NONE};
}

/* Keeps the calls that are claimed, or else those that are not. */
static void filter_strand(const struct survey *survey, struct claim claim, bool keeps_claimed)
{
    struct strand *strand = survey->strand;
    struct partner_calls partner = partner_calls_take(survey->matcher, strand, claim.member);
    vec_calls kept = {0};
    for (size_t i = 0; i < strand->calls.count; i++) {
        struct span own = strand->calls.at[i].span;
        uint32_t call = partner_of(&partner, strand, i);
        struct span other = call == NONE ? own : partner_span(&partner, call);
        bool is_claimed = call != NONE &&
                          llabs(other.end_ns - own.end_ns - claim.centre_ns) <= claim.reach_ns &&
                          llabs(other.start_ns - own.start_ns) >= claim.least_wait_ns;
        if (is_claimed == keeps_claimed)
            vec_push(&kept, strand->calls.at[i]);
    }
    vec_free(&strand->calls);
    strand->calls = kept;
    strand->is_left_over = true;
    digest_put_back(&partner.records);
}

/*
 * Keeps the calls of one communicator, where the strand serves several; the survey's sample is then
 * void. False where it has only one.
 */
static bool narrow_strand(const struct survey *survey)
{
    int64_t reach_ns = radius_ns(survey) + 10 * MICROSECOND_NS;
    const struct probe *rarest = rarest_partner(survey, reach_ns);
    if (rarest) {
        filter_strand(survey, (struct claim){rarest->member, 0, reach_ns, 0}, true);
        return true;
    }
    const struct probe *closest = closest_partner(survey);
    if (!closest)
        return false;
    struct claim rival = rival_claim(survey, closest);
    if (attends_all(closest) && rival.member == NONE)
        return false;
    filter_strand(survey, (struct claim){closest->member, closest->centre_ns, radius_ns(survey), 0},
                  true);
    /* Of the calls that end exactly with both, those with the rival's usual wait are its. */
    if (rival.member != NONE)
        filter_strand(survey, rival, false);
    return true;
}

/* Members, with the last of them to arrive at each sample. Times are from the strand's own. */
struct cluster {
    vec_u32 members;
    int64_t start_ns[SAMPLES]; /* or ABSENT */
    int64_t end_ns[SAMPLES];
    bool lacks_one[SAMPLES];
};

/* The members that end exactly with the strand, and those that only end about then. */
struct clusters {
    struct cluster near;
    struct cluster rest;
    bool is_one_group;
};

static void join_cluster(struct cluster *cluster, const struct probe *probe, size_t samples)
{
    vec_push(&cluster->members, probe->member);
    for (size_t i = 0; i < samples; i++) {
        cluster->lacks_one[i] |= probe->end_ns[i] == ABSENT;
        if (probe->end_ns[i] == ABSENT || probe->start_ns[i] <= cluster->start_ns[i])
            continue;
        cluster->start_ns[i] = probe->start_ns[i];
        cluster->end_ns[i] = probe->end_ns[i];
    }
}

static void sort_into_cluster(struct clusters *clusters, struct survey *survey,
                              const struct probe *probe, bool is_closest)
{
    bool is_exact = probe->spread_ns <= spread_limit_ns(survey);
    bool is_near = is_closest || clusters->is_one_group || (is_exact && !is_point_to_point(survey));
    /* Sends are between two, unless more end exactly and wait for each other, as in an all-to-all.
     */
    if (!attends_all(probe) || (!is_near && !is_exact && is_point_to_point(survey)))
        return;
    join_cluster(is_near ? &clusters->near : &clusters->rest, probe, survey->samples);
    if (is_near)
        add_neighbours(survey, probe->member);
}

/* Takes the candidates from `first` on, and those that they lead to. Returns how many there are. */
static size_t sort_further(struct clusters *clusters, struct survey *survey, size_t first)
{
    struct probe probe;
    for (size_t i = first; i < survey->candidates.count; i++) {
        probe_member(&probe, survey, survey->candidates.at[i]);
        sort_into_cluster(clusters, survey, &probe, false);
    }
    return survey->candidates.count;
}

/* Two clusters are one group if their ends agree much better than their last arrivals do. */
static bool wait_for_each_other(const struct clusters *clusters, size_t samples)
{
    double arrivals_ns = 0;
    double ends_ns = 0;
    for (size_t i = 0; i < samples; i++) {
        if (clusters->rest.start_ns[i] == ABSENT || clusters->rest.lacks_one[i] ||
            clusters->near.lacks_one[i])
            continue;
        arrivals_ns += (double)llabs(clusters->rest.start_ns[i] - clusters->near.start_ns[i]);
        ends_ns +=
            (double)(llabs(clusters->rest.end_ns[i] - clusters->near.end_ns[i]) + MICROSECOND_NS);
    }
    return arrivals_ns > 2 * ends_ns;
}

static vec_u32 infer_members(struct survey *survey)
{
    const struct probe *closest = closest_partner(survey);
    struct clusters clusters = {0};
    size_t probed = survey->candidates.count;
    if (!closest || !attends_all(closest))
        return clusters.near.members;
    for (size_t i = 0; i < survey->samples; i++)
        clusters.rest.start_ns[i] = ABSENT;
    vec_each (probe, &survey->probes)
        sort_into_cluster(&clusters, survey, probe, probe == closest);
    probed = sort_further(&clusters, survey, probed);
    clusters.is_one_group = wait_for_each_other(&clusters, survey->samples);
    for (size_t i = 0; clusters.is_one_group && i < clusters.rest.members.count; i++) {
        vec_push(&clusters.near.members, clusters.rest.members.at[i]);
        add_neighbours(survey, clusters.rest.members.at[i]);
    }
    sort_further(&clusters, survey, probed);
    vec_free(&clusters.rest.members);
    return clusters.near.members;
}

/* A member whose clock could not be aligned has no call that ends with the others'. */
static vec_u32 named_members(const struct survey *survey)
{
    vec_u32 members = {0};
    struct probe probe;
    vec_each (member, &survey->candidates) {
        probe_member(&probe, survey, *member);
        if (probe.attended && probe.attended * 2 >= probe.comparable)
            vec_push(&members, *member);
    }
    return members;
}

/*
 * A send that did not wait can end with a call that its receiver has with the next stage. So the
 * calls that waited go first on all ranks, and the others are left for the pairs that those show.
 * `before` is the strand's length before it was narrowed.
 */
static void keep_waited_calls(const struct survey *survey, size_t before)
{
    const struct probe *closest = closest_partner(survey);
    int64_t reach_ns = radius_ns(survey);
    struct agreement agreement = agreement_of(survey, closest, closest->centre_ns, reach_ns);
    bool is_whole =
        survey->strand->calls.count == before && agreement.close * 20 >= closest->comparable * 19;
    if (!is_whole && survey->matcher->job->members.count > 2 &&
        agreement.waited >= FEWEST_LEFT_OVER)
        filter_strand(survey,
                      (struct claim){closest->member, closest->centre_ns, reach_ns,
                                     3 * reach_ns - llabs(closest->centre_ns)},
                      true);
}

vec_u32 matcher_find_group(struct matcher *matcher, struct strand *strand)
{
    struct survey survey;
    vec_u32 members = {0};
    size_t count = strand->calls.count;
    uint32_t peer = matcher_named_peer(matcher, strand).member;
    survey_begin(&survey, matcher, strand);
    if (peer != NONE) {
        vec_push(&members, peer);
    } else if (strand->calls.at->communicator && !is_point_to_point(&survey)) {
        members = named_members(&survey);
    } else {
        probe_candidates(&survey);
        if (narrow_strand(&survey) && strand->calls.count) {
            survey_end(&survey);
            survey_begin(&survey, matcher, strand);
            probe_candidates(&survey);
        }
        if (strand->calls.count)
            members = infer_members(&survey);
        if (members.count == 1 && is_point_to_point(&survey))
            keep_waited_calls(&survey, count);
    }
    survey_end(&survey);
    vec_push(&members, strand->member);
    vec_sort(&members, number_order);
    return members;
}
