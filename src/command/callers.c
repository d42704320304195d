#include "callers.h"

#include "analysis/host_code.h"

static const struct call_stacks *read_source(const struct profile *profile,
                                             enum stack_source source,
                                             const struct request *request, struct result *result)
{
    struct error problem;
    const struct call_stacks *stacks = profile_stacks(profile, source, &request->load, &problem);
    if (!stacks)
        result_warn(result, problem.message);
    return stacks;
}

struct callers callers_open(struct request *request, struct result *result)
{
    struct callers callers = {.is_wanted = request_integer(request, "by", 0) != 0};
    vec_each (profile, &request->trace->profiles) {
        if (!callers.is_wanted)
            break;
        const struct call_stacks *of_calls =
            read_source(*profile, STACKS_OF_CALLS, request, result);
        const struct call_stacks *python = read_source(*profile, STACKS_PYTHON, request, result);
        callers.skipped += of_calls ? of_calls->skipped : 0;
        for (size_t i = 0; of_calls && i < of_calls->backtraces.count; i++)
            callers.kinds_with_stacks |= KIND(of_calls->backtraces.at[i].kind);
        callers.kinds_with_stacks |= python && python->samples.count ? ~0U : 0;
    }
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
    callers->kinds |= KIND(event_kind(call));
    callers->known += caller.known;
    return caller.known ? intern_text(&callers->names, caller.text) : NONE;
}

void callers_show(const struct callers *callers, const struct request *request,
                  struct result *result)
{
    if (!callers->is_wanted)
        result_hide_column(result, "caller");
    else if (callers->calls && !(callers->kinds & callers->kinds_with_stacks))
        result_note(result, "callers are unknown, as these calls have no backtraces; %s",
                    profile_advice(trace_first(request->trace))->backtraces);
    else if (callers->known < callers->calls)
        result_note(result, "the caller of %s of %s is unknown, as they have no stack; %s",
                    number_count(callers->calls - callers->known).text,
                    number_of(callers->calls, "call").text,
                    profile_advice(trace_first(request->trace))->backtraces);
    if (callers->skipped)
        result_note(result, "%s left out, as missing or broken",
                    number_of(callers->skipped, "backtrace").text);
}
