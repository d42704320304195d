#include "repeats.h"

#include "base/sort.h"
#include "base/statistics.h"

enum { MOST_SAMPLED = 1 << 17, CONTEXT = 16, PAIRS_TRIED = 32, WIDEST_RATIO = 8 };

static uint32_t end_of(struct index_range run)
{
    return run.first + run.count;
}

static bool are_equal(const uint32_t *tokens, uint32_t a, uint32_t b, uint32_t count)
{
    return !memcmp(tokens + a, tokens + b, count * sizeof *tokens);
}

/* Whether many tokens after two places agree, or three quarters of those around them. */
static bool look_alike(const uint32_t *tokens, struct index_range part, uint32_t a, uint32_t b)
{
    uint32_t back = MIN(a - part.first, (uint32_t)CONTEXT);
    uint32_t count = back + MIN(end_of(part) - b, (uint32_t)CONTEXT);
    uint32_t same = 0;
    if (b + 2 * CONTEXT <= end_of(part) && are_equal(tokens, a, b, 2 * CONTEXT))
        return true;
    for (uint32_t i = 0; i < count; i++)
        same += tokens[a - back + i] == tokens[b - back + i];
    return count >= CONTEXT / 2 && 4 * same >= 3 * count;
}

/*
 * Whether two pieces agree in most places, and the first token that differs is nowhere in the other
 * piece. So do passes that choose their kernels by the input's shape, and random tokens do not.
 */
static bool differ_by_variants(const uint32_t *tokens, uint32_t a, uint32_t b, uint32_t length)
{
    enum { MOST_COMPARED = 512 };
    uint32_t count = MIN(length, (uint32_t)MOST_COMPARED);
    uint32_t replaced = NONE;
    uint32_t same = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (tokens[a + i] == tokens[b + i])
            same++;
        else if (replaced == NONE)
            replaced = tokens[a + i];
    }
    for (uint32_t i = 0; i < count; i++)
        if (tokens[b + i] == replaced)
            return false;
    return count >= CONTEXT / 2 && 2 * same > count;
}

/* Whether the piece that starts at one occurrence is like the piece before it. */
static bool repeats_the_last(const uint32_t *tokens, struct index_range part,
                             const struct keyed *place)
{
    uint32_t length = place[0].item - place[-1].item;
    uint32_t end = place[0].item + length;
    if (end <= end_of(part) && length > 1 &&
        are_equal(tokens, place[-1].item, place[0].item, length))
        return true;
    if (look_alike(tokens, part, place[-1].item, place[0].item))
        return true;
    return end < end_of(part) && tokens[end] == tokens[place[0].item] &&
           differ_by_variants(tokens, place[-1].item, place[0].item, length);
}

static uint32_t median_distance(const struct keyed *places, uint32_t count)
{
    vec_i64 distances = {0};
    for (uint32_t i = 1; i < count; i++)
        vec_push(&distances, places[i].item - places[i - 1].item);
    int64_t median = median_of(distances.at, distances.count);
    vec_free(&distances);
    return (uint32_t)MAX(median, 1);
}

/* Two occurrences are a loop only if a whole piece is there twice. */
static bool is_there_twice(const uint32_t *tokens, struct index_range part, uint32_t a, uint32_t b)
{
    uint32_t same = 0;
    while (b + same < end_of(part) && same < b - a && tokens[a + same] == tokens[b + same])
        same++;
    for (uint32_t back = 1;
         a - part.first >= back && tokens[a - back] == tokens[b - back] && same < b - a; back++)
        same++;
    return same == b - a;
}

/* An anchor, and the places where it occurs. */
struct candidate {
    anchor mark; /* at its first occurrence */
    const struct keyed *places;
    uint32_t count;
};

typedef VEC(struct candidate) vec_candidates;

static struct index_range chunk_of(const struct candidate *loop, uint32_t index)
{
    const struct keyed *place = &loop->places[index];
    return (struct index_range){place[0].item, place[1].item - place[0].item};
}

/* The share of the weight that an anchor's loop holds; 0 where it marks none. */
static double judge(const struct sequence *sequence, struct index_range part,
                    const struct candidate *loop)
{
    const struct keyed *places = loop->places;
    uint32_t count = loop->count;
    const uint32_t *tokens = sequence->tokens.at;
    /* A first repeat often does more than the others. */
    uint32_t first = count > 3 ? 2 : 1;
    uint32_t tried = MIN(count - first, (uint32_t)PAIRS_TRIED);
    uint32_t alike = 0;
    for (uint64_t i = 0; i < tried; i++)
        alike += repeats_the_last(tokens, part, &places[first + i * (count - first) / tried]);
    if (4 * alike < 3 * tried ||
        (count == 2 && !is_there_twice(tokens, part, places[0].item, places[1].item)))
        return 0;
    uint64_t usual = median_distance(places, count);
    uint32_t regular = 0;
    double weight = 0;
    for (uint32_t i = 1; i < count; i++) {
        struct index_range chunk = chunk_of(loop, i - 1);
        if (chunk.count <= WIDEST_RATIO * usual && WIDEST_RATIO * (uint64_t)chunk.count >= usual) {
            regular++;
            weight += (double)sequence_weight(sequence, chunk);
        }
    }
    if (4 * (uint64_t)regular < 3 * (uint64_t)(count - 1))
        return 0;
    return weight * (regular + 1) / regular / (double)MAX(sequence_weight(sequence, part), 1);
}

/* Adds the anchors of one length, by first occurrence. They point into the places it returns. */
static vec_keyed add_candidates(vec_candidates *candidates, const struct sequence *sequence,
                                struct index_range part, uint32_t length, uint32_t fewest)
{
    const uint32_t *tokens = sequence->tokens.at;
    struct interner contents = {0};
    vec_keyed places = {0};
    for (uint32_t at = part.first; at + length <= end_of(part); at++)
        if (tokens[at] != PAUSE)
            vec_push(&places,
                     (struct keyed){intern(&contents, tokens + at, length * sizeof *tokens), at});
    sort_keyed(places.at, places.count);
    for (uint32_t i = 0, count = 0; i < places.count; i += count) {
        for (count = 1; i + count < places.count && places.at[i + count].key == places.at[i].key;)
            count++;
        if (count >= fewest)
            vec_push(candidates,
                     (struct candidate){{places.at[i].item, length}, &places.at[i], count});
    }
    intern_free(&contents);
    return places;
}

/* An anchor's first occurrence; or a later one, if the program's set-up uses the anchor too. */
static uint32_t first_in_loop(const struct candidate *loop)
{
    const struct keyed *place = loop->places;
    uint32_t usual = chunk_of(loop, (loop->count - 1) / 2).count;
    while (place < loop->places + MIN(loop->count - 2, 2) &&
           !is_near(place[1].item - place[0].item, usual))
        place++;
    return place->item;
}

/* Whether nine in ten of a loop's pieces are about equally long. */
static bool is_even(const struct candidate *loop, uint32_t usual)
{
    uint64_t near = 0;
    for (uint32_t i = 0; i + 1 < loop->count; i++)
        near += is_near(chunk_of(loop, i).count, usual);
    return 10 * near >= 9 * (uint64_t)(loop->count - 1);
}

/*
 * Whether a rare anchor only stands in for other tokens in some repeats of a finer loop, as a
 * kernel for another shape does, or a solver's sweeps in the other order. A real outer loop adds
 * tokens.
 */
static bool only_varies(const struct candidate *rare, const struct candidate *fine, uint32_t usual)
{
    uint32_t slack = is_even(rare, median_distance(rare->places, rare->count)) ? 0 : usual / 25;
    uint32_t longer = 0;
    uint32_t inside = 0;
    for (uint32_t i = 0, chunk = 0; i < rare->count; i++) {
        uint32_t first = rare->places[i].item;
        bool is_longer = false;
        while (chunk + 1 < fine->count && fine->places[chunk + 1].item <= first)
            chunk++;
        for (uint32_t n = chunk;
             n + 1 < fine->count && fine->places[n].item < first + rare->mark.count; n++)
            is_longer = is_longer || chunk_of(fine, n).count > usual + slack;
        inside += chunk + 1 < fine->count && fine->places[chunk].item <= first;
        longer += is_longer;
    }
    return 2 * longer < inside;
}

/* The next finer loop with even repeats, if `rare` is only a variation of it; else `rare`. */
static const struct candidate *refine(const struct sequence *sequence, struct index_range part,
                                      const vec_candidates *candidates,
                                      const struct candidate *rare)
{
    double share = MIN(judge(sequence, part, rare), 1) - 0.15;
    vec_each (each, candidates) {
        if (2 * (uint64_t)each->count < 3 * (uint64_t)rare->count + 1)
            continue;
        uint32_t usual = median_distance(each->places, each->count);
        if (is_even(each, usual) && judge(sequence, part, each) >= MAX(share, 0.1))
            return only_varies(rare, each, usual) ? each : rare;
    }
    return rare;
}

/*
 * An anchor may be missing from the first or the last repeats. So of those that occur about equally
 * often, this takes the one that begins first, and then the commonest.
 */
static const struct candidate *choose_among(const struct sequence *sequence,
                                            struct index_range part,
                                            const vec_candidates *candidates, uint32_t count,
                                            double share)
{
    const struct candidate *best = NULL;
    vec_each (each, candidates) {
        if (each->count < count || each->count > count + MIN(count - 1, 4) ||
            (best && first_in_loop(each) >= first_in_loop(best) + (each->count > best->count)))
            continue;
        if (judge(sequence, part, each) >= share)
            best = each;
    }
    return best;
}

anchor repeats_find(const struct sequence *sequence, struct index_range part, uint32_t fewest,
                    double share)
{
    vec_candidates candidates = {0};
    vec_keyed places[3];
    const struct candidate *found = NULL;
    if (part.count > MOST_SAMPLED)
        part = (struct index_range){part.first + (part.count - MOST_SAMPLED) / 2, MOST_SAMPLED};
    for (size_t i = 0; i < LENGTH(places); i++)
        places[i] = add_candidates(&candidates, sequence, part, 1U << i, fewest);
    vec_sort_by(each, &candidates, each->count);
    vec_each (each, &candidates)
        if (!found && judge(sequence, part, each) >= share)
            found = each;
    for (const struct candidate *coarser = NULL; found != coarser;) {
        coarser = found;
        found = refine(sequence, part, &candidates, coarser);
    }
    const struct candidate *first =
        found ? choose_among(sequence, part, &candidates, found->count, share) : NULL;
    found = first ? first : found;
    anchor mark = found ? found->mark : (anchor){0};
    for (size_t i = 0; i < LENGTH(places); i++)
        vec_free(&places[i]);
    vec_free(&candidates);
    return mark;
}

/* How many tokens before two places agree, up to `most`. */
static uint32_t agree_before(const uint32_t *tokens, uint32_t a, uint32_t b, uint32_t most)
{
    uint32_t same = 0;
    while (same < most && tokens[a - same - 1] == tokens[b - same - 1])
        same++;
    return same;
}

/* The last repeat goes on while it has the loop's tokens, and no longer than the others. */
static struct index_range last_repeat(const struct sequence *sequence, const vec_runs *others,
                                      size_t first, struct index_range rest)
{
    uint32_t longest = 0;
    uint32_t count = 0;
    vec_bits used = bits_new(sequence->kinds);
    for (size_t i =
             MAX(first + (others->count - first > 2), others->count - MIN(others->count, 64));
         i < others->count; i++) {
        longest = MAX(longest, others->at[i].count);
        for (uint32_t at = others->at[i].first; at < end_of(others->at[i]); at++)
            bits_set(used.at, sequence->tokens.at[at]);
    }
    while (count < MIN(rest.count, longest) &&
           bits_has(used.at, sequence->tokens.at[rest.first + count]))
        count++;
    vec_free(&used);
    return (struct index_range){rest.first, MAX(count, 1)};
}

/* Adds the repeats of one unbroken run of occurrences, which lies within `room`. */
static void cut_run(vec_runs *repeats, const struct sequence *sequence, struct index_range room,
                    const struct keyed *places, uint32_t count)
{
    const uint32_t *tokens = sequence->tokens.at;
    size_t first = repeats->count;
    /* The anchor need not be a repeat's first token: that is where the first two stop to agree. */
    uint32_t lead =
        agree_before(tokens, places[0].item, places[1].item,
                     MIN(places[0].item - room.first, places[1].item - places[0].item - 1));
    uint32_t start = places[0].item - lead;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t next =
            places[i].item - agree_before(tokens, places[1].item, places[i].item,
                                          MIN(lead, places[i].item - places[i - 1].item - 1));
        vec_push(repeats, (struct index_range){start, next - start});
        start = next;
    }
    struct index_range last =
        last_repeat(sequence, repeats, first, (struct index_range){start, end_of(room) - start});
    if (3 * (uint64_t)last.count > vec_last(repeats)->count)
        vec_push(repeats, last);
}

vec_runs repeats_cut(const struct sequence *sequence, struct index_range part, anchor mark)
{
    const uint32_t *tokens = sequence->tokens.at;
    vec_keyed places = {0};
    vec_runs repeats = {0};
    for (uint32_t at = part.first; mark.count && at + mark.count <= end_of(part); at++)
        if (tokens[at] == tokens[mark.first] && are_equal(tokens, at, mark.first, mark.count))
            vec_push(&places, (struct keyed){0, at});
    uint64_t usual = median_distance(places.at, (uint32_t)places.count);
    for (uint32_t first = 0, end = 0; first < places.count; first = end) {
        for (end = first + 1; end < places.count && places.at[end].item - places.at[end - 1].item <=
                                                        WIDEST_RATIO * usual;)
            end++;
        /* Set-up and what follows the loop may use the anchor too. */
        uint32_t last = end - 1;
        while (first < last && !repeats_the_last(tokens, part, &places.at[first + 1]) &&
               !is_near(places.at[first + 1].item - places.at[first].item, usual))
            first++;
        while (last > first && !repeats_the_last(tokens, part, &places.at[last]) &&
               !is_near(places.at[last].item - places.at[last - 1].item, usual))
            last--;
        uint32_t from = repeats.count ? end_of(*vec_last(&repeats)) : part.first;
        uint32_t to = last + 1 < places.count ? places.at[last + 1].item : end_of(part);
        if (last > first)
            cut_run(&repeats, sequence, (struct index_range){from, to - from}, places.at + first,
                    last - first + 1);
    }
    vec_free(&places);
    return repeats;
}

struct index_range repeats_typical(const vec_runs *repeats)
{
    vec_keyed order = {0};
    for (uint32_t i = 0; i < repeats->count; i++)
        vec_push(&order, (struct keyed){repeats->at[i].count, i});
    sort_keyed(order.at, order.count);
    struct index_range typical =
        order.count ? repeats->at[order.at[order.count / 2].item] : (struct index_range){0};
    vec_free(&order);
    return typical;
}
