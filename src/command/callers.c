#include "callers.h"

#include "analysis/host_code.h"

struct callers callers_open(struct request *request, struct result *result)
{
    static const enum stack_source sources[] = {STACKS_OF_CALLS, STACKS_PYTHON};
    struct callers callers = {.is_wanted = request_integer(request, "by", 0) != 0};
    struct error problem;
    vec_each (profile, &request->trace->profiles)
        for (size_t i = 0; callers.is_wanted && i < LENGTH(sources); i++)
            if (!profile_stacks(*profile, sources[i], &request->load, &problem))
                result_warn(result, problem.message);
    return callers;
}

void callers_free(struct callers *callers)
{
    intern_free(&callers->names);
    buffer_free(&callers->name);
}

struct value callers_value(struct callers *callers, struct event call)
{
    buffer_cut(&callers->name, 0);
    bool is_known = callers->is_wanted && host_code_add_caller(&callers->name, call);
    return value_of_text(is_known ? buffer_text(&callers->name) : NULL);
}

uint32_t callers_find(struct callers *callers, struct event call)
{
    struct value caller = callers_value(callers, call);
    callers->calls++;
    callers->known += caller.known;
    return caller.known ? intern_text(&callers->names, caller.text) : NONE;
}

void callers_show(const struct callers *callers, const struct request *request,
                  struct result *result)
{
    if (!callers->is_wanted)
        result_hide_column(result, "caller");
    else if (callers->known < callers->calls)
        result_note(
            result,
            "the caller of %s of %s is unknown: only long calls get a stack, and only with %s",
            number_count(callers->calls - callers->known).text,
            number_of(callers->calls, "call").text,
            profile_advice(trace_first(request->trace))->native_samples_option);
}
