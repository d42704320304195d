/* Chooses among the ways of finding steps, and runs the stages that follow. */
#include "loops.h"

#include "trace/names.h"

void loop_free(struct loop *loop)
{
    free(loop->basis);
    free(loop->remark);
    vec_free(&loop->thread_steps);
    *loop = (struct loop){0};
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

static void find_unaided(struct loop *loop, const struct trace *trace, struct interner *texts)
{
    struct loop launches = {0};
    enum trust trust = find_range_loop(loop, trace, texts);
    if (trust == TRUST_FULLY)
        return;
    size_t layers = find_launch_loop(&launches, trace, texts);
    if (launches_are_better(trust, loop->per_thread, launches.per_thread, layers) ||
        !loop->thread_steps.count) {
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

static size_t count_on_thread(const vec_thread_steps *thread_steps, size_t first)
{
    size_t count = 1;
    while (first + count < thread_steps->count &&
           thread_steps_share_thread(&thread_steps->at[first], &thread_steps->at[first + count]))
        count++;
    return count;
}

/*
 * Variants of a benchmark keep their parents' whole names, as "size 128" and "size 256" differ.
 * Epochs and requests are all one, and so are more parents than could be variants.
 */
static void name_parents(struct iterations *iterations)
{
    enum { MOST_VARIANTS = 12 };
    struct interner whole = {0};
    struct buffer name = {0};
    vec_each (thread_step, &iterations->thread_steps)
        if (thread_step->parent != NONE && intern_count(&whole) <= MOST_VARIANTS)
            intern_text(&whole,
                        event_name((struct event){thread_step->profile, thread_step->parent}));
    struct event last = NO_EVENT;
    uint32_t text = intern_text(&iterations->texts, "");
    vec_each (iteration, &iterations->all) {
        const struct thread_step *thread_step =
            &iterations->thread_steps.at[iteration->thread_steps.first];
        struct event parent = event_in(thread_step->profile, thread_step->parent);
        if (!event_equals(parent, last)) {
            buffer_cut(&name, 0);
            enum range_role role = event_range_role(parent);
            bool is_counted = role == RANGE_ROUND || role == RANGE_STEP || role == RANGE_SUBSTEP;
            if (parent.profile && (is_counted || intern_count(&whole) > MOST_VARIANTS))
                name_add_family(&name, event_name(parent));
            else if (parent.profile)
                buffer_add(&name, event_name(parent));
            text = intern_text(&iterations->texts, buffer_text(&name));
        }
        iteration->parent = text;
        last = parent;
    }
    intern_free(&whole);
    buffer_free(&name);
}

static void number_steps(struct iterations *iterations, const vec_i64 *recorded)
{
    for (uint32_t i = 0; i < iterations->all.count; i++) {
        const struct iteration *step = &iterations->all.at[i];
        struct event event = iteration_event(iterations, i);
        int64_t weight_ns = step->work.operations ? step->work.gpu_ns : span_length(step->span);
        vec_push(
            &iterations->names,
            (struct step_name){.text = event_kind(event) == EVENT_RANGE ? event_name(event) : NULL,
                               .weight_ns = iteration_kind(iterations, i)->steady ? weight_ns : 0});
    }
    iterations->has_own_numbers = step_names_number(&iterations->names);
    /* Which of a name's numbers counts the steps cannot be told from one name. */
    if (iterations->all.count == 1 && recorded->count && recorded->at[0] >= 0) {
        iterations->names.at[0].number = recorded->at[0];
        iterations->has_own_numbers = true;
    }
}

bool iterations_find(struct iterations *iterations, const struct trace *trace,
                     struct step_rule rule, int threads, struct error *error)
{
    struct loop loop = {0};
    vec_i64 numbers = {0};
    *iterations = (struct iterations){.is_regex = rule.marker && rule.is_regex};
    bool is_recorded = find_recorded_loop(&loop, &numbers, trace, rule, &iterations->texts);
    if (!is_recorded && !rule.marker) {
        find_unaided(&loop, trace, &iterations->texts);
    } else if (!is_recorded && !find_marked_loop(&loop, trace, rule, &iterations->texts, error)) {
        loop_free(&loop);
        iterations_free(iterations);
        return false;
    }
    iterations->method = loop.method;
    iterations->basis = loop.basis;
    iterations->remark = loop.remark;
    iterations->thread_steps = loop.thread_steps;

    vec_thread_steps *thread_steps = &iterations->thread_steps;
    vec_sort(thread_steps, by_thread);
    for (size_t i = 0, count = 0; i < thread_steps->count; i += count)
        thread_steps_bound(&thread_steps->at[i], count = count_on_thread(thread_steps, i),
                           is_recorded);
    thread_steps_take_work(iterations, trace, threads);
    for (size_t i = 0, count = 0; !is_recorded && i < thread_steps->count; i += count)
        thread_steps_set_periods(&thread_steps->at[i], count = count_on_thread(thread_steps, i));
    thread_steps_join(iterations);
    name_parents(iterations);
    iterations_classify(iterations);
    iterations_name_kinds(iterations);
    number_steps(iterations, &numbers);
    vec_free(&numbers);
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
