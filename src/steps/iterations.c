/* Chooses among the ways of finding steps, and runs the stages that follow. */
#include "loops.h"

#include "trace/names.h"

void loop_free(struct loop *loop)
{
    free(loop->basis);
    free(loop->remark);
    vec_free(&loop->steps);
    *loop = (struct loop){.texts = loop->texts};
}

uint32_t intern_family(struct interner *texts, const char *name)
{
    struct buffer family = {0};
    name_add_family(&family, name);
    uint32_t id = intern_text(texts, buffer_text(&family));
    buffer_free(&family);
    return id;
}

static bool launches_are_better(enum trust trust, size_t ranges, size_t launches, size_t layers)
{
    if (!launches || !ranges)
        return launches;
    bool agree = 2 * launches <= 3 * ranges && 2 * ranges <= 3 * launches;
    if (trust == TRUST_UNLESS_LAYERS)
        return layers && launches >= 3 && 10 * ranges >= 9 * (launches - 1) * layers &&
               ranges >= 3 * launches;
    return !agree && (trust == TRUST_LAST_RESORT || launches > ranges);
}

static void find_unaided(struct loop *loop, const struct trace *trace)
{
    struct loop launches = {.texts = loop->texts};
    enum trust trust = find_range_loop(loop, trace);
    if (trust == TRUST_FULLY)
        return;
    find_launch_loop(&launches, trace);
    if (!loop->steps.count ||
        launches_are_better(trust, loop->per_thread, launches.per_thread, launches.layers)) {
        loop_free(loop);
        *loop = launches;
    } else {
        loop_free(&launches);
    }
}

static int by_thread(const void *a, const void *b)
{
    const struct thread_step *first = a;
    const struct thread_step *second = b;
    const int64_t keys[][2] = {{first->profile->file_index, second->profile->file_index},
                               {first->process, second->process},
                               {first->thread, second->thread},
                               {first->span.start_ns, second->span.start_ns},
                               {first->event, second->event}};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (keys[i][0] != keys[i][1])
            return COMPARE(keys[i][0], keys[i][1]);
    return 0;
}

static size_t count_on_thread(const vec_thread_steps *steps, size_t first)
{
    size_t count = 1;
    while (first + count < steps->count &&
           steps_share_thread(&steps->at[first], &steps->at[first + count]))
        count++;
    return count;
}

/*
 * The variants of a benchmark, such as "size 128" and "size 256", keep their whole names. Epochs
 * and requests get "#" for their numbers, as do all parents where there are too many to be
 * variants.
 */
static void name_parents(struct iterations *iterations)
{
    enum { MOST_VARIANTS = 12 };
    struct interner names = {0};
    vec_each (step, &iterations->thread_steps)
        if (step->parent != NONE && intern_count(&names) <= MOST_VARIANTS)
            intern_text(&names, event_name((struct event){step->profile, step->parent}));
    struct event last = NO_EVENT;
    uint32_t text = intern_text(&iterations->texts, "");
    vec_each (iteration, &iterations->all) {
        const struct thread_step *step =
            &iterations->thread_steps.at[iteration->thread_steps.first];
        struct event parent = event_in(step->profile, step->parent);
        if (!event_equals(parent, last)) {
            const char *name = parent.profile ? event_name(parent) : "";
            enum range_role role = event_range_role(parent);
            bool is_counted = role == RANGE_ROUND || role == RANGE_STEP || role == RANGE_SUBSTEP;
            text = is_counted || intern_count(&names) > MOST_VARIANTS
                       ? intern_family(&iterations->texts, name)
                       : intern_text(&iterations->texts, name);
        }
        iteration->parent = text;
        last = parent;
    }
    intern_free(&names);
}

static void number_iterations(struct iterations *iterations, int64_t recorded_number)
{
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        const struct iteration *own = &iterations->all.at[i];
        struct event event = iteration_event(iterations, i);
        struct step_name name = {.text =
                                     event_kind(event) == EVENT_RANGE ? event_name(event) : NULL};
        if (iteration_kind(iterations, i)->steady)
            name.weight_ns = own->work.operations ? own->work.gpu_ns : span_length(own->span);
        vec_push(&iterations->names, name);
    }
    iterations->has_own_numbers = step_names_number(&iterations->names);
    /* A single name does not show which of its numbers counts the steps. */
    if (iterations->all.count == 1 && recorded_number >= 0) {
        iterations->names.at[0].number = recorded_number;
        iterations->has_own_numbers = true;
    }
}

bool iterations_find(struct iterations *iterations, const struct trace *trace,
                     struct step_rule rule, int threads, struct error *error)
{
    struct loop loop = {.texts = &iterations->texts};
    *iterations = (struct iterations){.is_regex = rule.marker && rule.is_regex};
    bool is_recorded = find_recorded_loop(&loop, trace, rule);
    if (!is_recorded && !rule.marker) {
        find_unaided(&loop, trace);
    } else if (!is_recorded && !find_marked_loop(&loop, trace, rule, error)) {
        loop_free(&loop);
        iterations_free(iterations);
        return false;
    }
    iterations->method = loop.method;
    iterations->basis = loop.basis;
    iterations->remark = loop.remark;
    iterations->thread_steps = loop.steps;

    vec_thread_steps *steps = &iterations->thread_steps;
    vec_sort(steps, by_thread);
    for (size_t i = 0, count = 0; i < steps->count; i += count)
        thread_steps_bound(&steps->at[i], count = count_on_thread(steps, i), is_recorded);
    thread_steps_take_work(iterations, trace, threads);
    for (size_t i = 0, count = 0; !is_recorded && i < steps->count; i += count)
        thread_steps_set_periods(&steps->at[i], count = count_on_thread(steps, i));
    thread_steps_join(iterations);
    name_parents(iterations);
    iterations_classify(iterations);
    iterations_name_kinds(iterations);
    number_iterations(iterations, is_recorded ? loop.first_number : -1);
    return true;
}

void iterations_free(struct iterations *iterations)
{
    vec_each (kind, &iterations->kinds)
        free(kind->name);
    free(iterations->basis);
    free(iterations->remark);
    vec_free(&iterations->all);
    vec_free(&iterations->names);
    vec_free(&iterations->thread_steps);
    vec_free(&iterations->launches);
    intern_free(&iterations->texts);
    vec_free(&iterations->kinds);
    vec_free(&iterations->by_slowness);
    *iterations = (struct iterations){0};
}
