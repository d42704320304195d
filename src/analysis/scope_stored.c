/* A scope as a session keeps it. */
#include "analysis/scope.h"
#include "base/text.h"
#include "trace/stored.h"

static json_t *numbers_of(const vec_u32 *numbers)
{
    json_t *array = json_array();
    vec_each (number, numbers)
        json_array_append_new(array, json_integer(*number));
    return array;
}

void store_filter(json_t *object, const struct scope *scope)
{
    json_object_set_new(object, "pattern", document_text(scope->filter));
    json_object_set_new(object, "regex", json_boolean(scope->regex));
    json_object_set_new(object, "min_duration_ns", json_integer(scope->min_duration_ns));
    json_object_set_new(object, "nvtx", document_texts(&scope->nvtx));
    json_object_set_new(object, "gpus", numbers_of(&scope->gpus));
    json_object_set_new(object, "ranks", numbers_of(&scope->ranks));
    json_object_set_new(object, "ranks_as_shown", json_true());
    json_object_set_new(object, "ranks_are_gpus", json_true());
}

static void restore_numbers(const json_t *array, vec_u32 *numbers)
{
    document_each (item, array)
        if (json_is_integer(item) && json_integer_value(item) >= 0 &&
            json_integer_value(item) < NONE)
            vec_push(numbers, (uint32_t)json_integer_value(item));
}

/* A filter of version 0.1 names whole files: by their numbers, or else by their places. */
static void turn_files_into_ranks(vec_u32 *ranks, const struct trace *trace, bool by_number)
{
    vec_u32 files = *ranks;
    *ranks = (vec_u32){0};
    vec_each (file, &files) {
        size_t known = ranks->count;
        vec_each (origin, &trace->origins) {
            uint32_t name = by_number && trace->origins.count > 1 ? origin->number : origin->place;
            for (uint32_t order = 0; name == *file && order < MAX(origin->rank_gpus, 1); order++)
                vec_push(ranks, origin->first_rank + order);
        }
        if (ranks->count == known)
            vec_push(ranks, *file * trace->settlement.ranks_per_file);
    }
    vec_free(&files);
}

void restore_filter(const json_t *object, const struct trace *trace, struct scope *scope)
{
    scope_free(scope);
    scope_set_filter(scope, document_get_text(object, "pattern", NULL));
    scope->regex = json_is_true(json_object_get(object, "regex"));
    restore_time(object, "min_duration_ns", &scope->min_duration_ns);
    scope->min_duration_ns = MAX(scope->min_duration_ns, 0);
    document_each (name, json_object_get(object, "nvtx"))
        if (json_is_string(name))
            vec_push(&scope->nvtx, text_trimmed(json_string_value(name)));
    restore_numbers(json_object_get(object, "gpus"), &scope->gpus);
    restore_numbers(json_object_get(object, "ranks"), &scope->ranks);
    if (trace && !json_is_true(json_object_get(object, "ranks_are_gpus")))
        turn_files_into_ranks(&scope->ranks, trace,
                              json_is_true(json_object_get(object, "ranks_as_shown")));
}
