#include "reports.h"

struct value value_of_path(struct buffer *text, struct event event)
{
    vec_u32 ranges = {0};
    buffer_cut(text, 0);
    range_tree_add_plain_path(text, event, &ranges);
    vec_free(&ranges);
    return value_of_text(event_thread(event) == NONE ? NULL : buffer_text(text));
}

int64_t report_span_ns(const struct request *request, const struct profile *profile)
{
    const struct scope *scope = &request->scope;
    struct span whole = request->trace->whole_extent;
    if (profile)
        whole = profile_shift(profile, span_union(profile->facts.extent, profile->facts.left_out));
    if (scope->picked.count)
        whole = iterations_extent(scope->iterations, scope->picked);
    return span_overlap(whole, scope->trimmed ? scope->window : SPAN_ALL);
}

void report_explain_no_rows(struct result *result, const struct request *request, unsigned kinds)
{
    if (result->row_count || result->rows_left_out)
        return;
    int64_t rows = 0;
    bool traced_cuda = false;
    vec_each (profile, &request->trace->profiles) {
        traced_cuda = traced_cuda || (*profile)->facts.rows[EVENT_CALL];
        for (size_t kind = 0; kind < EVENT_KINDS; kind++)
            rows += kinds & KIND(kind) ? (*profile)->facts.rows[kind] : 0;
    }
    size_t first = (size_t)__builtin_ctz(kinds);
    const char *what = kinds == GPU_WORK ? "GPU work" : event_kinds[first].plural;
    const char *advice = profile_advice(trace_first(request->trace))->events[first];
    if (rows)
        result_note(result, "the capture has %s, but nothing for this report is in scope", what);
    else if (traced_cuda && event_kinds[first].comes_with_cuda)
        result_note(result, "the capture has no %s, though CUDA was traced", what);
    else if (!advice || !event_kinds[first].is_call) /* the profile's notes advise on the rest */
        result_note(result, "the capture has no %s to report on", what);
    else
        result_note(result, "the capture has no %s: %s", what, advice);
}

const struct iterations *report_iterations_in_scope(struct request *request, struct result *result,
                                                    struct index_range *run, struct error *error)
{
    const struct iterations *iterations = request_iterations(request, error);
    if (!iterations)
        return NULL;
    *run = request->scope.picked.count ? request->scope.picked
                                       : (struct index_range){0, (uint32_t)iterations->all.count};
    if (!run->count) {
        struct buffer reason = {0};
        iterations_describe(&reason, iterations);
        result_note(result, "%s", reason.at);
        buffer_free(&reason);
    }
    return iterations;
}
