/*
 * The steps that a cut was made of. A single step does not repeat, and its period ends after its
 * last event, so a cut carries what was known of its steps. Times are on the file's own clock.
 */
#include "loops.h"
#include "trace/stored.h"

static json_t *record_step(const struct iterations *iterations, const struct thread_step *step)
{
    int64_t offset_ns = step->profile->offset_ns;
    const struct step_name *name = &iterations->names.at[step->iteration];
    struct profile alone = *step->profile;
    alone.file_index = 0;
    alone.offset_ns = alone.refinement_ns = 0;
    json_t *object = json_pack(
        "{so so ss sI sI so so}", "event", store_event((struct event){&alone, step->event}),
        "family", document_text(intern_key(&iterations->texts, step->family)), "status",
        iteration_status_key(iterations->all.at[step->iteration].status), "until_ns",
        (json_int_t)(step->until_ns - offset_ns), "paced_ns",
        (json_int_t)(step->period_start_ns - offset_ns), "next_paced_ns",
        step->period_end_ns == NO_TIME ? json_null()
                                       : json_integer(step->period_end_ns - offset_ns),
        "number", iterations->has_own_numbers ? json_integer(name->number) : json_null());
    store_span(object, span_shifted(step->span, -offset_ns));
    return object;
}

char *iterations_record(const struct iterations *iterations, struct index_range run,
                        const struct profile *profile)
{
    json_t *steps = json_array();
    struct buffer text = {0};
    vec_each (step, &iterations->thread_steps)
        if (step->profile == profile && step->iteration - run.first < run.count)
            json_array_append_new(steps, record_step(iterations, step));
    document_add(&text,
                 json_pack("{si ss so so}", "version", 1, "method",
                           iteration_method_key(iterations->method), "marker",
                           document_text(iterations->basis), "turns", steps),
                 JSON_COMPACT);
    return buffer_take(&text);
}

static bool restore_step(struct thread_step *step, const json_t *object,
                         const struct profile *profile, struct interner *texts)
{
    struct profile alone = *profile;
    struct profile *files = &alone;
    alone.offset_ns = alone.refinement_ns = 0;
    struct event event = restore_event(json_object_get(object, "event"),
                                       &(struct trace){.profiles = {&files, 1, 0}});
    *step = (struct thread_step){.profile = profile, .event = event.id, .period_end_ns = NO_TIME};
    if (!event.profile || !restore_span(object, &step->span) ||
        !restore_time(object, "until_ns", &step->until_ns) ||
        !restore_time(object, "paced_ns", &step->period_start_ns) ||
        step->until_ns < step->span.start_ns)
        return false;
    step->thread = event_thread(event);
    step->process = event_is_gpu_work(event) ? event_stream(event)->process
                                             : profile->threads.at[step->thread].process;
    step->family = intern_text(texts, document_get_text(object, "family", ""));
    for (enum iteration_status status = 0; status <= ITERATION_CUT_OFF; status++)
        if (!strcmp(document_get_text(object, "status", ""), iteration_status_key(status)))
            step->status = status;
    step->span = profile_shift(profile, step->span);
    step->until_ns += profile->offset_ns;
    step->period_start_ns += profile->offset_ns;
    if (restore_time(object, "next_paced_ns", &step->period_end_ns))
        step->period_end_ns += profile->offset_ns;
    return true;
}

static bool restore_loop(struct loop *loop, const json_t *record, const struct profile *profile)
{
    const json_t *steps = json_object_get(record, "turns");
    int64_t version = 0;
    loop->method = METHOD_NONE;
    for (enum iteration_method method = METHOD_NONE + 1; method < METHODS; method++)
        if (!strcmp(document_get_text(record, "method", ""), iteration_method_key(method)))
            loop->method = method;
    memory_replace_text(&loop->basis, document_get_text(record, "marker", ""));
    bool valid = document_get_integer(record, "version", &version) && version == 1 && loop->method;
    for (size_t i = 0; valid && i < json_array_size(steps); i++) {
        struct thread_step step;
        valid = restore_step(&step, json_array_get(steps, i), profile, loop->texts);
        if (!loop->steps.count &&
            !document_get_integer(json_array_get(steps, i), "number", &loop->first_number))
            loop->first_number = -1;
        vec_push(&loop->steps, step);
    }
    return valid;
}

bool find_recorded_loop(struct loop *loop, const struct trace *trace, struct step_rule rule)
{
    bool valid = true;
    vec_each (each, &trace->profiles) {
        const struct profile *profile = *each;
        if (!valid || profile->failure)
            continue;
        json_t *record = json_loads(profile_string(profile, profile->facts.cut_steps), 0, NULL);
        valid = restore_loop(loop, record, profile);
        json_decref(record);
    }
    valid = valid && loop->steps.count &&
            (!rule.marker || (loop->method == METHOD_MARKER && !strcmp(rule.marker, loop->basis)));
    if (!valid)
        loop_free(loop);
    return valid;
}
