/* The matches of one strand with the members of its group. */
#include "matcher.h"

/* The members that have a partner for one of the strand's calls. */
struct arrivals {
    size_t count;
    double starts_ns; /* their sum, from the strand's own */
    int64_t lengths_ns;
    int64_t first_end_ns;
    struct span last; /* the call that ends last */
};

struct attendance {
    struct participation participation;
    struct span ends;  /* from the first to the last of all its calls' */
    int64_t misfit_ns; /* the largest difference from the strand's ends */
};

struct series {
    struct matcher *matcher;
    struct strand *strand;
    const vec_u32 *members;
    const struct strand *given;
    struct collective_match *matches; /* these two have an item for each of the strand's calls */
    struct arrivals *arrivals;
    struct attendance *attendances; /* of each member */
    struct span shared;             /* the time that all of them captured */
};

static void arrive(struct series *series, size_t index, uint32_t member, struct span span,
                   uint32_t event)
{
    struct collective_match *match = &series->matches[index];
    struct arrivals *arrivals = &series->arrivals[index];
    if (!arrivals->count || span.start_ns > match->last_ns) {
        match->last_ns = span.start_ns;
        match->last = member;
        match->last_event = event;
    }
    if (!arrivals->count || span.end_ns > arrivals->last.end_ns)
        arrivals->last = span;
    match->first_ns = arrivals->count ? MIN(match->first_ns, span.start_ns) : span.start_ns;
    arrivals->first_end_ns =
        arrivals->count ? MIN(arrivals->first_end_ns, span.end_ns) : span.end_ns;
    arrivals->starts_ns += (double)(span.start_ns - series->strand->calls.at[index].span.start_ns);
    arrivals->lengths_ns = number_add(arrivals->lengths_ns, span_length(span));
    arrivals->count++;
}

/* `near` moves up to the first of the partner's calls that ends after the strand's. */
static uint32_t next_partner(const struct strand *strand, size_t index,
                             const struct partner_calls *partner, size_t *near)
{
    const struct digest_call *own = &strand->calls.at[index];
    while (*near < partner->records.call_count &&
           partner->records.calls[*near].span.end_ns + partner->offset_ns <= own->span.end_ns)
        ++*near;
    return partner_near(partner, *near, strand, index);
}

static void attend(struct series *series, size_t place)
{
    const struct strand *strand = series->strand;
    uint32_t member = series->members->at[place];
    const struct strand *known = member == strand->member ? strand : series->given;
    struct attendance *attendance = &series->attendances[place];
    struct partner_calls partner = partner_calls_take(series->matcher, strand, member);
    size_t count = partner.records.call_count;
    participation_free(&attendance->participation);
    *attendance = (struct attendance){.participation.calls = bits_new(count)};
    for (size_t i = 0, near = 0, unused = 0; i < strand->calls.count; i++) {
        uint32_t call = known ? known->calls.at[i].event : next_partner(strand, i, &partner, &near);
        if (call >= count || call < unused)
            continue;
        struct span span = partner_span(&partner, call);
        arrive(series, i, member, span, partner.records.calls[call].event);
        bits_set(attendance->participation.calls.at, call);
        if (!known)
            attendance->misfit_ns =
                MAX(attendance->misfit_ns, llabs(span.end_ns - strand->calls.at[i].span.end_ns));
        unused = (size_t)call + 1;
    }
    if (count)
        attendance->ends = (struct span){partner_span(&partner, 0).end_ns,
                                         partner_span(&partner, (uint32_t)count - 1).end_ns};
    series->shared = span_common(series->shared, partner.captured);
    digest_put_back(&partner.records);
}

/* No rank can be done before the last has begun; if one is, they are not in one collective. */
static bool is_whole(const struct series *series, size_t index)
{
    const struct arrivals *arrivals = &series->arrivals[index];
    return arrivals->count == series->members->count &&
           (series->given ||
            series->matches[index].last_ns <= arrivals->first_end_ns + OVERLAP_SLACK_NS);
}

/* Drops the strand's calls that not all members attend. False if there were such. */
static bool attend_all(struct series *series)
{
    vec_calls *calls = &series->strand->calls;
    size_t kept = 0;
    memset(series->arrivals, 0, calls->count * sizeof *series->arrivals);
    for (size_t place = 0; place < series->members->count; place++)
        attend(series, place);
    for (size_t i = 0; i < calls->count; i++)
        if (is_whole(series, i))
            calls->at[kept++] = calls->at[i];
    bool is_all = kept == calls->count;
    calls->count = progress_cancelled(series->matcher->job->progress) ? 0 : kept;
    return is_all && calls->count;
}

static bool is_pair(const struct digest_call *like, const vec_u32 *members)
{
    return like->kind != CALL_COLLECTIVE && members->count == 2;
}

static vec_u32 group_key(const struct digest_call *like, const vec_u32 *members)
{
    vec_u32 key = {0};
    vec_push(&key, is_pair(like, members));
    vec_push(&key, like->is_on_host != 0);
    vec_append(&key, members->at, members->count);
    return key;
}

bool matcher_knows_group(const struct matcher *matcher, const struct digest_call *like,
                         const vec_u32 *members)
{
    vec_u32 key = group_key(like, members);
    uint32_t group = intern_find(&matcher->group_keys, key.at, key.count * sizeof *key.at);
    vec_free(&key);
    return group != NONE;
}

static uint32_t group_of(const struct series *series)
{
    struct job *job = series->matcher->job;
    const struct digest_call *like = series->strand->calls.at;
    vec_u32 key = group_key(like, series->members);
    uint32_t group = intern(&series->matcher->group_keys, key.at, key.count * sizeof *key.at);
    vec_free(&key);
    if (group == job->groups.count) {
        vec_push(&job->groups, (struct rank_group){.is_pair = is_pair(like, series->members),
                                                   .is_on_host = like->is_on_host != 0});
        vec_each (member, series->members) {
            vec_push(&vec_last(&job->groups)->members, *member);
            vec_push(&job->members.at[*member].groups, group);
        }
    }
    job->groups.at[group].is_named |= like->communicator != 0;
    return group;
}

static void finish_match(const struct series *series, size_t index, uint32_t group)
{
    struct collective_match *match = &series->matches[index];
    const struct arrivals *arrivals = &series->arrivals[index];
    struct span own = series->strand->calls.at[index].span;
    double leads_ns =
        (double)(match->last_ns - own.start_ns) * (double)arrivals->count - arrivals->starts_ns;
    /* A long call that seems to end just before the other begins did wait; the clocks differ. */
    int64_t gap_ns = match->last_ns - arrivals->first_end_ns;
    bool is_short = arrivals->first_end_ns - match->first_ns <= OVERLAP_SLACK_NS;
    match->is_eager = series->matcher->job->groups.at[group].is_pair &&
                      gap_ns > (is_short ? 0 : OVERLAP_SLACK_NS);
    match->span = match->is_eager || series->given ? arrivals->last : own;
    if (!match->is_eager) {
        match->lead_ns = number_rounded(leads_ns / (double)(arrivals->count - 1));
        match->wait_ns = MIN(number_rounded(leads_ns), arrivals->lengths_ns);
    }
    match->transfer_ns = arrivals->lengths_ns - match->wait_ns;
    match->group = group;
    match->origin = match->last;
    match->chain = NONE;
}

static void close_call(struct open_set *open, size_t call)
{
    open->count -= bits_has(open->calls.at, call);
    open->calls.at[call / 64] &= ~(UINT64_C(1) << call % 64);
}

/* Calls that some member did not capture would else make a smaller group of the others. */
static void close_edges(const struct series *series, size_t place)
{
    const struct attendance *attendance = &series->attendances[place];
    uint32_t member = series->members->at[place];
    if (span_contains(series->shared, attendance->ends))
        return;
    struct partner_calls own = partner_calls_take(series->matcher, series->strand, member);
    uint32_t like =
        bits_first(attendance->participation.calls.at, 0, (uint32_t)own.records.call_count);
    for (uint32_t i = 0; like != NONE && i < own.records.call_count; i++) {
        int64_t end_ns = partner_span(&own, i).end_ns;
        if ((end_ns < series->shared.start_ns || end_ns > series->shared.end_ns) &&
            calls_share_strand(&own.records.calls[like], &own.records.calls[i]))
            close_call(&series->matcher->open[member], i);
    }
    digest_put_back(&own.records);
}

/* Where nothing fitted a file's clock, the ends of its matches show how good the wall clock is. */
static void note_misfit(const struct series *series, size_t place)
{
    struct job *job = series->matcher->job;
    uint32_t files[] = {job->members.at[series->members->at[place]].file,
                        job->members.at[series->strand->member].file};
    for (size_t i = 0; i < LENGTH(files) && files[0] != files[1] && !series->given; i++) {
        struct file_clock *clock = &job->clocks[files[i]];
        if (!clock->is_fitted && !job->has_given_clocks)
            clock->uncertainty_ns =
                MAX(clock->uncertainty_ns, series->attendances[place].misfit_ns);
    }
}

static void take_part(const struct series *series, size_t place)
{
    struct job *job = series->matcher->job;
    struct member *member = &job->members.at[series->members->at[place]];
    struct open_set *open = &series->matcher->open[series->members->at[place]];
    struct participation *participation = &series->attendances[place].participation;
    for (size_t word = 0; word < open->calls.count; word++) {
        open->count -=
            (size_t)__builtin_popcountll(open->calls.at[word] & participation->calls.at[word]);
        open->calls.at[word] &= ~participation->calls.at[word];
    }
    participation->first_match = (uint32_t)job->matches.count;
    participation_count_calls(participation);
    vec_push(&member->participations, *participation);
    vec_trim(&member->participations);
    *participation = (struct participation){0};
}

/* Whether the group has nearly all of the strand's calls in the time that it shares. */
static bool fills_strand(const struct series *series)
{
    struct strand all =
        matcher_take_strand(series->matcher, series->strand->member, series->strand->calls.at);
    size_t shared = 0;
    vec_each (call, &all.calls)
        shared += call->span.end_ns >= series->shared.start_ns &&
                  call->span.end_ns <= series->shared.end_ns;
    vec_free(&all.calls);
    return series->strand->calls.count * 20 >= shared * 19;
}

static void keep_series(const struct series *series)
{
    struct job *job = series->matcher->job;
    uint32_t group = group_of(series);
    bool closes_edges = !job->groups.at[group].is_pair && fills_strand(series);
    for (size_t place = 0; place < series->members->count; place++) {
        if (closes_edges)
            close_edges(series, place);
        note_misfit(series, place);
        take_part(series, place);
    }
    for (size_t i = 0; i < series->strand->calls.count; i++)
        finish_match(series, i, group);
    vec_append(&job->matches, series->matches, series->strand->calls.count);
}

size_t matcher_add_matches(struct matcher *matcher, struct strand *strand, const vec_u32 *members,
                           const struct strand *given)
{
    struct series series = {matcher,
                            strand,
                            members,
                            given,
                            memory_zeroed(strand->calls.count, sizeof *series.matches),
                            memory_zeroed(strand->calls.count, sizeof *series.arrivals),
                            memory_zeroed(members->count, sizeof *series.attendances),
                            SPAN_ALL};
    bool is_settled = false;
    while (strand->calls.count && !is_settled)
        is_settled = attend_all(&series);
    if (is_settled)
        keep_series(&series);
    for (size_t place = 0; place < members->count; place++)
        participation_free(&series.attendances[place].participation);
    free(series.matches);
    free(series.arrivals);
    free(series.attendances);
    return strand->calls.count;
}
