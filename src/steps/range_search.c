#include "range_search.h"

#include "base/sort.h"

enum { FEWEST_REPEATS = 3, FEWEST_UNLIKE = 8, DEEPEST_LEVEL = 12, PROBED = 3 };

/* Shares of a thread's weight: the least for an unnamed loop, and for a range to be searched. */
static const double least_loop_share = 0.1;
static const double least_parent_share = 0.002;

struct search {
    struct range_reader *reader;
    double weight;
    int depth;
    bool takes_models;
    bool is_warm_up;
    bool needs_names; /* inside a stage or a layer, only a step's name makes a step */
};

/* One level's families, and the steps that have been chosen among them. */
struct choice {
    struct search search;
    vec_families families;
    struct range_steps steps;
};

static struct range_steps search_in(struct search search, const uint32_t *parents, size_t count);

static void steps_add(struct range_steps *sum, struct range_steps *part)
{
    struct range_steps both = part->thread_steps.count && (!sum->thread_steps.count ||
                                                           part->most_weight > sum->most_weight)
                                  ? *part
                                  : *sum;
    vec_append(&sum->thread_steps, part->thread_steps.at, part->thread_steps.count);
    both.thread_steps = sum->thread_steps;
    both.weight = sum->weight + part->weight;
    both.kernels = sum->kernels + part->kernels;
    vec_free(&part->thread_steps);
    *sum = both;
}

/* How strongly a name says "step". */
static int strength_of(enum range_role role)
{
    return role == RANGE_STEP ? 3 : role == RANGE_SUBSTEP ? 2 : role != RANGE_ROUND;
}

static bool repeats(const struct range_family *family)
{
    return family->nodes.count >= FEWEST_REPEATS;
}

static bool interleave(const struct range_family *a, const struct range_family *b)
{
    return span_overlap(a->extent, b->extent) > 0;
}

/* Ranges that come equally often take turns: "forward", "backward", "update". */
static bool take_turns(const struct range_family *a, const struct range_family *b)
{
    size_t fewer = MIN(a->nodes.count, b->nodes.count);
    return interleave(a, b) && fewer >= 2 &&
           MAX(a->nodes.count, b->nodes.count) <= fewer + 1 + fewer / 50;
}

/* Whether a family's ranges only wrap a loop of steps. It looks into a few of them. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_LEVEL */
static bool only_wraps(const struct choice *choice, const struct range_family *family)
{
    struct range_reader *reader = choice->search.reader;
    size_t count = MIN(family->nodes.count, (size_t)PROBED);
    uint32_t probed[PROBED];
    struct search search = choice->search;
    int64_t kernels = 0;
    if (family->role == RANGE_STAGE || family->role == RANGE_MODEL)
        return false;
    search.weight = 0;
    search.depth++;
    search.needs_names = family->role == RANGE_STEP;
    for (size_t i = 0; i < count; i++) {
        probed[i] = family->nodes.at[(2 * i + 1) * family->nodes.count / (2 * count)];
        struct loop_range range = loop_range_of(reader->profile, probed[i]);
        kernels += range.work.kernels;
        search.weight += range_weight(reader, range);
    }
    struct range_steps inner = search_in(search, probed, count);
    size_t each = inner.thread_steps.count / MAX(count, 1);
    vec_free(&inner.thread_steps);
    if (each < 2 || strength_of(inner.role) < strength_of(family->role))
        return false;
    if (strength_of(inner.role) > strength_of(family->role))
        return inner.weight >= search.weight / 2;
    bool has_all = kernels && !reader->weighs_time ? 100 * inner.kernels >= 99 * kernels
                                                   : inner.weight >= 0.95 * search.weight;
    return has_all && each >= FEWEST_REPEATS &&
           (role_names_step(family->role) || 2 * each >= family->nodes.count);
}

/* Makes steps of families that take turns. A step begins with the one whose range comes first. */
static void take_steps(struct choice *choice, const vec_u32 *members, uint32_t counted)
{
    const struct profile *profile = choice->search.reader->profile;
    struct range_family *all = choice->families.at;
    struct range_steps steps = {.role = all[counted].role};
    vec_keyed order = {0};
    const struct range_family *first = &all[counted];
    vec_each (member, members) {
        const struct range_family *family = &all[*member];
        all[*member].use = USE_STEP;
        steps.weight += family->weight;
        steps.kernels += family->kernels;
        if (family->nodes.at[0] < first->nodes.at[0] && take_turns(family, &all[counted]))
            first = family;
        vec_each (node, &family->nodes)
            vec_push(&order, (struct keyed){*node, *member});
    }
    sort_keyed(order.at, order.count);
    /* "stage 1", "stage 2", "stage 1" is a cycle too, unless those are called steps. */
    bool by_restart = !role_names_step(first->role) && first->restarts + 1 >= FEWEST_REPEATS &&
                      first->role != RANGE_ROUND;
    vec_each (each, &order) {
        struct thread_step step = thread_step_of_range(profile, (uint32_t)each->key);
        step.family = first->text;
        if (&all[each->item] == first &&
            (!by_restart ||
             event_class_of((struct event){profile, step.event})->name == first->first_name)) {
            vec_push(&steps.thread_steps, step);
        } else if (steps.thread_steps.count) {
            struct thread_step *last = vec_last(&steps.thread_steps);
            last->span = span_union(last->span, step.span);
            last->status = MAX(last->status, step.status);
        }
    }
    steps.text = first->text;
    steps.name = profile_string(profile, first->first_name);
    steps.most_weight = choice->search.is_warm_up || first->is_warm_up ? 0 : steps.weight;
    steps.is_numbered =
        !by_restart && (first->names_vary || (first->has_numbers && first->nodes.count == 1));
    steps.is_cycle = members->count > 1 || by_restart;
    steps_add(&choice->steps, &steps);
    vec_free(&order);
}

static bool is_among_steps(const struct choice *choice, const struct range_family *family)
{
    vec_each (other, &choice->families)
        if (other->use == USE_STEP && interleave(family, other))
            return true;
    return false;
}

/* The heaviest open family that passes a test; or NONE. */
static uint32_t heaviest(const struct choice *choice,
                         bool (*passes)(const struct choice *, const struct range_family *))
{
    struct range_family *all = choice->families.at;
    uint32_t found = NONE;
    for (uint32_t i = 0; i < choice->families.count; i++)
        if (all[i].use == USE_OPEN && (found == NONE || all[i].weight > all[found].weight) &&
            passes(choice, &all[i]))
            found = i;
    return found;
}

static bool is_named_loop(const struct choice *choice, const struct range_family *family)
{
    (void)choice;
    return role_names_step(family->role) && (family->nodes.count > 1 || family->has_numbers);
}

/* Ranges that are called steps are the steps, unless others around them launch more. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_LEVEL */
static void take_named(struct choice *choice)
{
    struct range_family *all = choice->families.at;
    uint32_t loop = NONE;
    while ((loop = heaviest(choice, is_named_loop)) != NONE && only_wraps(choice, &all[loop]))
        all[loop].use = USE_PARENT;
    if (loop == NONE)
        return;
    double named = 0;
    double others = 0;
    vec_each (family, &choice->families) {
        if (role_names_step(family->role))
            named += family->weight;
        else if (repeats(family) && interleave(family, &all[loop]) && family->role != RANGE_LAYER &&
                 (take_turns(family, &all[loop]) || family->weight > 10 * all[loop].weight))
            others += family->weight;
    }
    /* A numbered step stands beside a loader whose copies outweigh it. */
    if (others > named * (all[loop].names_vary ? 4 : 1))
        return;
    double typical = all[loop].weight / (double)all[loop].nodes.count;
    for (uint32_t i = 0; i < choice->families.count; i++) {
        if (all[i].use != USE_OPEN || !role_names_step(all[i].role))
            continue;
        double own = all[i].weight / (double)all[i].nodes.count;
        bool is_stage = take_turns(&all[i], &all[loop]) && own < typical / 10 && !all[i].names_vary;
        if (i != loop && (own < typical / 50 || is_stage))
            all[i].use = USE_PART;
        else if (i != loop && only_wraps(choice, &all[i]))
            all[i].use = USE_PARENT;
        else
            take_steps(choice, &(vec_u32){&i, 1, 0}, i);
    }
}

static bool may_loop(const struct choice *choice, const struct range_family *family)
{
    if (family->role == RANGE_MODEL)
        return choice->search.takes_models && family->nodes.count > 1;
    /* A few numbered ranges that differ are the phases of a program. */
    if (family->names_vary && family->role != RANGE_ROUND && family->nodes.count < FEWEST_UNLIKE &&
        !family->restarts &&
        family->alike + 2 < family->nodes.count + (family->nodes.count == FEWEST_REPEATS))
        return false;
    return family->role != RANGE_LAYER && !choice->search.needs_names &&
           (repeats(family) || (family->role == RANGE_ROUND && family->nodes.count > 1));
}

/* Where layers repeat between a first and a last range, gives the first: it counts the steps. */
static uint32_t outer_counter(const struct choice *choice, uint32_t inner)
{
    struct range_family *all = choice->families.at;
    for (uint32_t i = 0; i < choice->families.count; i++) {
        size_t count = all[i].nodes.count;
        if (all[i].use != USE_OPEN || !all[i].kernels || count < FEWEST_REPEATS ||
            all[inner].nodes.count < 2 * count || all[inner].nodes.count % count ||
            all[i].nodes.at[0] > all[inner].nodes.at[0])
            continue;
        vec_each (last, &choice->families)
            if (last != &all[i] && last->kernels && last->nodes.count == count &&
                interleave(last, &all[i]))
                return i;
    }
    return inner;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_LEVEL */
static void take_unnamed(struct choice *choice, uint32_t loop)
{
    struct range_family *all = choice->families.at;
    uint32_t counted = outer_counter(choice, loop);
    vec_u32 members = {0};
    double weight = 0;
    double wrapping = 0;
    for (uint32_t i = 0; i < choice->families.count; i++) {
        bool is_inner = all[i].nodes.count > all[counted].nodes.count &&
                        interleave(&all[i], &all[counted]) &&
                        all[i].nodes.count % all[counted].nodes.count == 0;
        if (all[i].use != USE_OPEN ||
            (i != loop && i != counted && !take_turns(&all[i], &all[counted]) && !is_inner))
            continue;
        vec_push(&members, i);
        weight += all[i].role == RANGE_LAYER && counted == loop && !is_inner ? all[i].weight / 2
                                                                             : all[i].weight;
    }
    vec_each (member, &members)
        if (all[*member].weight >= weight / 20 && only_wraps(choice, &all[*member]))
            wrapping += all[*member].weight;
    /* Between steps, only another plain name is a kind of its own, as a prefill among decodes. */
    bool is_part = is_among_steps(choice, &all[loop]) &&
                   (choice->steps.role != RANGE_PLAIN || choice->steps.is_cycle ||
                    all[loop].role != RANGE_PLAIN);
    if (wrapping > weight / 2 || is_part || weight < least_loop_share * choice->search.weight) {
        vec_each (member, &members)
            all[*member].use = wrapping > weight / 2 ? USE_PARENT : USE_PART;
    } else {
        take_steps(choice, &members, counted);
    }
    vec_free(&members);
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_LEVEL */
static struct range_steps search_in(struct search search, const uint32_t *parents, size_t count)
{
    struct choice choice = {.search = search};
    if (search.depth >= DEEPEST_LEVEL)
        return choice.steps;
    choice.families = range_level_read(search.reader, parents, count);
    take_named(&choice);
    for (uint32_t loop = NONE; (loop = heaviest(&choice, may_loop)) != NONE;)
        take_unnamed(&choice, loop);

    size_t steps = choice.steps.thread_steps.count;
    vec_each (family, &choice.families) {
        bool is_parent = family->use == USE_PARENT;
        if (family->use == USE_STEP || family->role == RANGE_MODEL ||
            family->weight < least_parent_share * search.weight ||
            (!is_parent && steps && family->nodes.count >= steps))
            continue;
        struct search inner = search;
        inner.depth++;
        inner.is_warm_up |= family->is_warm_up;
        inner.needs_names |=
            is_among_steps(&choice, family) ||
            (!is_parent && (family->role == RANGE_STAGE || family->role == RANGE_LAYER ||
                            family->role == RANGE_STEP));
        struct range_steps found = search_in(inner, family->nodes.at, family->nodes.count);
        steps_add(&choice.steps, &found);
    }
    vec_each (family, &choice.families)
        vec_free(&family->nodes);
    vec_free(&choice.families);
    return choice.steps;
}

struct range_steps range_steps_find(struct range_reader *reader, uint32_t heading, double weight,
                                    bool takes_models)
{
    return search_in(
        (struct search){.reader = reader, .weight = weight, .takes_models = takes_models}, &heading,
        1);
}
