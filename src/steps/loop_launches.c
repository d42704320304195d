/* Finds the steps in what each thread launched, where no range marks them. */
#include "base/sort.h"
#include "launch_sequence.h"
#include "loops.h"
#include "trace/range_tree.h"

enum {
    FEWEST_REPEATS = 3,
    FEWEST_OF_ONE_KERNEL = 10,
    FEWEST_IN_A_LAYER = 8,
    MOST_LOOPS = 16,
    DEEPEST = 6
};

/* Of a thread's GPU time: what its loops must hold together, and what each must. */
static const double most_share = 0.5;
static const double least_share = 0.1;

/* A loop, with one of its repeats to stand for it, and the loop inside that. */
struct nest {
    vec_runs repeats;
    struct index_range body;
    struct launch_traits traits;
    anchor inner_mark;
    vec_runs inner;
};

static void nest_free(struct nest *nest)
{
    vec_free(&nest->repeats);
    vec_free(&nest->inner);
}

static struct index_range extent_of(const vec_runs *repeats)
{
    struct index_range last = *vec_last(repeats);
    return (struct index_range){repeats->at[0].first,
                                last.first + last.count - repeats->at[0].first};
}

static struct nest nest_of(const struct launch_sequence *launches, struct index_range part,
                           anchor mark)
{
    const struct sequence *sequence = &launches->sequence;
    struct nest nest = {.repeats = repeats_cut(sequence, part, mark)};
    if (!nest.repeats.count)
        return nest;
    nest.body = repeats_typical(&nest.repeats);
    nest.traits = launch_sequence_traits(launches, nest.body);
    nest.inner_mark = repeats_find(sequence, nest.body, FEWEST_REPEATS, most_share);
    nest.inner = repeats_cut(sequence, nest.body, nest.inner_mark);
    return nest;
}

static bool lengths_vary(const struct nest *nest)
{
    size_t near = 0;
    vec_each (repeat, &nest->repeats)
        near += is_near(repeat->count, nest->body.count);
    return 4 * near < 3 * nest->repeats.count;
}

/* Whether the outer loop is only a chore that comes every so many steps, such as logging. */
static bool is_chore(const struct launch_sequence *launches, const struct nest *outer,
                     const struct nest *inner)
{
    int64_t inside_ns = 0;
    vec_each (repeat, &outer->inner)
        inside_ns += launch_sequence_traits(launches, *repeat).compute_ns;
    double extra = 1 - (double)inside_ns / (double)MAX(outer->traits.compute_ns, 1);
    struct launch_traits own = inner->traits;
    bool has_layers = inner->inner.count;
    bool may_be_layer = own.has_product && !own.graphs;
    if (inside_ns == outer->traits.compute_ns &&
        (has_layers || own.waits || own.graphs || (own.kernels > 1 && !may_be_layer)))
        return true;
    if (has_layers && own.waits && own.uploads)
        return true;
    return extra < (may_be_layer ? 0.005 : 0.02) &&
           (own.waits || (!may_be_layer && own.kernels < FEWEST_IN_A_LAYER) ||
            (lengths_vary(outer) && (has_layers || !may_be_layer)));
}

static struct nest outermost_loop(const struct launch_sequence *launches, struct index_range part)
{
    const struct sequence *sequence = &launches->sequence;
    struct nest nest = nest_of(launches, part, repeats_find(sequence, part, 2, most_share));
    /* Two equal halves are two passes only if each has its layers. */
    if (nest.repeats.count == 2 && !nest.inner.count) {
        nest_free(&nest);
        nest = nest_of(launches, part, repeats_find(sequence, part, FEWEST_REPEATS, most_share));
    }
    if (!nest.repeats.count)
        nest = nest_of(launches, part, repeats_find(sequence, part, FEWEST_REPEATS, least_share));
    for (int depth = 0; depth < DEEPEST && nest.inner.count; depth++) {
        struct nest inner = nest_of(launches, part, nest.inner_mark);
        bool goes_in =
            inner.repeats.count > nest.repeats.count && is_chore(launches, &nest, &inner);
        nest_free(goes_in ? &nest : &inner);
        if (!goes_in)
            break;
        nest = inner;
    }
    return nest;
}

/* The names of the ranges of layers that begin while a part is launched. */
static vec_u32 layers_named_in(const struct launch_sequence *launches, struct index_range part)
{
    enum { MOST_READ = 10000 };
    const struct profile *profile = launches->profile;
    struct index_range tracks = profile->threads.at[launches->thread].tracks[ROLE_RANGES];
    struct event before = launch_sequence_last(launches, (struct index_range){0, part.first});
    struct event last = launch_sequence_last(launches, part);
    vec_u32 names = {0};
    for (uint32_t n = 0, read = 0; before.profile && last.profile && n < tracks.count; n++) {
        struct track track = profile_track(profile, tracks.first + n);
        uint32_t end = track_seek(&track, event_launch_ns(last) + 1);
        for (uint32_t id = track_seek(&track, event_launch_ns(before) + 1);
             id < end && read < MOST_READ; id++, read++)
            if (event_means((struct event){profile, id}, MEANS_LAYER))
                vec_push(&names, event_class_of((struct event){profile, id})->name);
    }
    vec_sort(&names, number_order);
    return names;
}

/* Whether each repeat has one layer's range, or those of another layer than the repeat before. */
static bool is_named_as_layers(const struct launch_sequence *launches, const struct nest *nest)
{
    if (launches->thread == NONE || nest->repeats.count < 3)
        return false;
    const struct index_range *middle = &nest->repeats.at[nest->repeats.count / 2];
    vec_u32 first = layers_named_in(launches, middle[0]);
    vec_u32 second = layers_named_in(launches, middle[1]);
    bool differ = first.count && second.count;
    vec_each (name, &first)
        differ = differ && !numbers_have(&second, *name);
    bool is_layer = differ || (first.count == 1 && second.count == 1 && !nest->inner.count &&
                               !nest->traits.waits);
    vec_free(&first);
    vec_free(&second);
    return is_layer;
}

/* The user's range of a forward pass around the first launch of a repeat; or no event. */
static struct event forward_pass_of(const struct launch_sequence *launches,
                                    struct index_range repeat)
{
    struct event work = launch_sequence_last(launches, (struct index_range){repeat.first, 1});
    struct event range = work.profile ? range_tree_users_range(work) : NO_EVENT;
    return event_means(range, MEANS_FORWARD) ? range : NO_EVENT;
}

/* Unequal repeats within one forward pass are its layers. Equal ones may be a benchmark's loop. */
static bool is_within_forward_pass(const struct launch_sequence *launches, const struct nest *nest)
{
    if (nest->inner.count || nest->repeats.count < 2 || !lengths_vary(nest))
        return false;
    struct event first = forward_pass_of(launches, nest->repeats.at[0]);
    return first.profile && event_equals(first, forward_pass_of(launches, nest->repeats.at[1]));
}

/* One pass launches its first kernels, its layers and its last kernels without ever waiting. */
static bool is_single_pass(const struct launch_sequence *launches, const struct nest *nest)
{
    enum { MOST_LAYERS = 256 };
    struct index_range loop = extent_of(&nest->repeats);
    uint32_t end = loop.first + loop.count;
    if (nest->traits.waits || nest->traits.uploads || nest->traits.graphs ||
        !nest->traits.has_product || nest->inner.count || nest->repeats.count > MOST_LAYERS ||
        !loop.first || end == launches->sequence.tokens.count)
        return false;
    return launch_sequence_traits(launches, (struct index_range){loop.first - 1, 1}).kernels &&
           launch_sequence_traits(launches, (struct index_range){end, 1}).kernels;
}

/* The loops that have been found on one thread. */
struct thread_loops {
    const struct launch_sequence *launches;
    vec_thread_steps steps;
    int64_t weight_ns;
    vec_u32 starts; /* a place in each loop */
    size_t layers;
    char *remark;
    struct event mark; /* the first work of the heaviest loop */
    int64_t mark_ns;
};

/* The first kernel or graph of a repeat. */
static struct event first_compute(const struct launch_sequence *launches, struct index_range part)
{
    struct index_range one = {part.first, 1};
    while (one.first + 1 < part.first + part.count &&
           !launch_sequence_traits(launches, one).kernels)
        one.first++;
    return launch_sequence_first(launches, one);
}

static void describe_inner(struct thread_loops *found, const struct nest *nest)
{
    const struct launch_sequence *launches = found->launches;
    memory_replace_text(&found->remark, NULL);
    found->layers = 0;
    if (!nest->inner.count || nest->inner.count > nest->traits.kernels)
        return;
    struct index_range body = repeats_typical(&nest->inner);
    struct launch_traits traits = launch_sequence_traits(launches, body);
    struct event first = first_compute(launches, body);
    bool has_ends =
        launch_sequence_traits(launches, extent_of(&nest->inner)).kernels < nest->traits.kernels;
    found->layers = has_ends && !traits.waits && nest->traits.waits <= 2 ? nest->inner.count : 0;
    if (nest->traits.graphs >= FEWEST_REPEATS)
        found->remark = memory_format(
            "each has an inner loop of %s; --marker cudaGraphLaunch makes those the steps",
            number_of(nest->traits.graphs, "graph launch").text);
    else
        found->remark =
            memory_format("each has an inner loop of %s, each with %s, among them '%.80s'",
                          number_of((int64_t)nest->inner.count, "repeat").text,
                          number_of(traits.kernels, "kernel").text, event_name(first));
}

static void take_loop(struct thread_loops *found, const struct nest *nest)
{
    const struct launch_sequence *launches = found->launches;
    struct event mark = first_compute(launches, nest->body);
    int64_t weight_ns = 0;
    for (size_t i = 0; i < nest->repeats.count; i++) {
        struct index_range repeat = nest->repeats.at[i];
        struct event first = launch_sequence_first(launches, repeat);
        if (!first.profile)
            continue;
        struct thread_step step =
            thread_step_of_launches(first, launch_sequence_last(launches, repeat));
        step.family = (uint32_t)found->starts.count;
        step.ends_loop = i + 1 == nest->repeats.count ||
                         nest->repeats.at[i + 1].first > repeat.first + repeat.count;
        if (step.ends_loop && 10 * (uint64_t)launch_sequence_traits(launches, repeat).kernels <
                                  9 * (uint64_t)nest->traits.kernels)
            step.status = ITERATION_CUT_OFF;
        vec_push(&found->steps, step);
        weight_ns += sequence_weight(&launches->sequence, repeat);
    }
    found->weight_ns += weight_ns;
    if (weight_ns >= found->mark_ns) {
        found->mark = mark;
        found->mark_ns = weight_ns;
        describe_inner(found, nest);
    }
    vec_push(&found->starts, nest->body.first);
}

/* Loops are named by their order in time, which another run of the program shares. */
static void name_loops(struct thread_loops *found, struct interner *texts)
{
    uint32_t families[MOST_LOOPS] = {0};
    for (size_t i = 0; i < found->starts.count; i++) {
        size_t earlier = 0;
        vec_each (start, &found->starts)
            earlier += *start < found->starts.at[i];
        families[i] = intern_text(texts, short_text_of("loop %zu", earlier + 1).text);
    }
    vec_each (step, &found->steps)
        step->family = families[step->family];
}

static bool are_steps(struct thread_loops *found, const struct nest *nest)
{
    struct launch_traits traits = nest->traits;
    if (!traits.kernels ||
        (nest->body.count == 1 && !traits.graphs && nest->repeats.count < FEWEST_OF_ONE_KERNEL))
        return false;
    if (!is_named_as_layers(found->launches, nest) && !is_single_pass(found->launches, nest) &&
        !is_within_forward_pass(found->launches, nest))
        return true;
    if (!found->remark && !found->starts.count)
        found->remark = memory_format("%s of kernels look like the layers of one pass",
                                      number_of((int64_t)nest->repeats.count, "repeat").text);
    return false;
}

/* Finds a loop, and then others in the parts that it leaves. */
static void search_thread(struct thread_loops *found, struct interner *texts)
{
    const struct sequence *sequence = &found->launches->sequence;
    double all_ns = (double)*vec_last(&sequence->before);
    vec_runs parts = {0};
    vec_push(&parts, (struct index_range){0, (uint32_t)sequence->tokens.count});
    for (size_t i = 0; i < MIN(parts.count, (size_t)MOST_LOOPS); i++) {
        struct index_range part = parts.at[i];
        struct nest nest = outermost_loop(found->launches, part);
        uint32_t from = part.first;
        for (size_t n = 0; nest.repeats.count && n <= nest.repeats.count; n++) {
            uint32_t to =
                n < nest.repeats.count ? nest.repeats.at[n].first : part.first + part.count;
            if ((double)sequence_weight(sequence, (struct index_range){from, to - from}) >
                least_share * all_ns)
                vec_push(&parts, (struct index_range){from, to - from});
            from = n < nest.repeats.count ? to + nest.repeats.at[n].count : to;
        }
        if (nest.repeats.count &&
            (double)sequence_weight(sequence, extent_of(&nest.repeats)) >= least_share * all_ns &&
            are_steps(found, &nest))
            take_loop(found, &nest);
        nest_free(&nest);
    }
    if ((double)found->weight_ns < most_share * all_ns)
        found->steps.count = 0;
    name_loops(found, texts);
    vec_free(&parts);
}

/*
 * Adds a thread's steps, and returns the name of their first kernel; or NULL if it has none. With a
 * `model`, the steps are added only if that kernel has the model's name.
 */
static const char *add_thread(struct loop *loop, const struct profile *profile, uint32_t thread,
                              struct index_range launched, const char *model)
{
    struct launch_sequence launches;
    struct thread_loops found = {.launches = &launches};
    launch_sequence_init(&launches, profile, thread, launched);
    search_thread(&found, loop->texts);
    const char *mark = found.steps.count ? event_name(found.mark) : NULL;
    if (mark && (!model || !strcmp(mark, model)))
        vec_append(&loop->steps, found.steps.at, found.steps.count);
    if (mark && !model && found.weight_ns >= loop->weight_ns) {
        loop->method = METHOD_KERNELS;
        loop->per_thread = found.steps.count;
        loop->weight_ns = found.weight_ns;
        loop->layers = found.layers;
        memory_replace_text(&loop->basis, mark);
        memory_replace_text(&loop->remark, found.remark);
    } else if (!loop->steps.count && !found.starts.count && !loop->remark) {
        memory_replace_text(&loop->remark, found.remark);
    }
    free(found.remark);
    vec_free(&found.steps);
    vec_free(&found.starts);
    launch_sequence_free(&launches);
    return mark;
}

/*
 * A process's first thread leads, as an autograd thread launches more but only the middle of a
 * step. Other threads have steps of their own if they run the same loop.
 */
static void add_process(struct loop *loop, const struct profile *profile, uint32_t process,
                        struct index_range threads)
{
    enum { LEAST_PART = 20 };
    const struct thread *all = profile->threads.at;
    uint64_t operations = 0;
    uint32_t lead = NONE;
    for (uint32_t i = threads.first; i < threads.first + threads.count; i++) {
        operations += all[i].operations;
        if (all[i].operations && (lead == NONE || all[i].operations > all[lead].operations))
            lead = i;
    }
    if (lead == NONE) {
        add_thread(loop, profile, NONE, profile->processes.at[process].launched, NULL);
        return;
    }
    uint32_t first = lead;
    for (uint32_t i = threads.first; i < threads.first + threads.count; i++)
        if (all[i].tid == profile->processes.at[process].pid &&
            LEAST_PART * (uint64_t)all[i].operations >= operations)
            first = i;
    const char *mark = add_thread(loop, profile, first, thread_launched(&all[first]), NULL);
    if (!mark && first != lead) {
        first = lead;
        mark = add_thread(loop, profile, lead, thread_launched(&all[lead]), NULL);
    }
    for (uint32_t i = threads.first; mark && i < threads.first + threads.count; i++)
        if (i != first && LEAST_PART * (uint64_t)all[i].operations >= operations &&
            !all[i].is_autograd)
            add_thread(loop, profile, i, thread_launched(&all[i]), mark);
}

void find_launch_loop(struct loop *loop, const struct trace *trace)
{
    int64_t most_ns = 0;
    vec_each (each, &trace->profiles)
        vec_each (stream, &(*each)->streams)
            most_ns = MAX(most_ns, stream->busy_ns);
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        bool *matters = memory_zeroed(profile->processes.count, sizeof *matters);
        struct index_range threads = {0};
        vec_each (stream, &profile->streams)
            matters[stream->process] |= stream->busy_ns >= most_ns / 20;
        for (uint32_t process = 0; process < profile->processes.count; process++) {
            threads = (struct index_range){threads.first + threads.count, 0};
            while (threads.first + threads.count < profile->threads.count &&
                   profile->threads.at[threads.first + threads.count].process == process)
                threads.count++;
            if (matters[process])
                add_process(loop, profile, process, threads);
        }
        free(matters);
    }
}
