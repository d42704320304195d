#include "path_rows.h"

static const struct column columns[] = {
    {"kind", "kind", VALUE_TEXT, false},
    {"name", "name", VALUE_TEXT, false},
    {"ns", "on the path", VALUE_DURATION, false},
    {"share", "share", VALUE_SHARE, false},
};

struct graph_request graph_request_of(const struct request *request)
{
    return (struct graph_request){.trace = request->trace,
                                  .lanes = &request->scope,
                                  .iterations = request->iterations,
                                  .threads = request->load.threads,
                                  .progress = request->load.progress};
}

static struct place place_of(const struct leg *leg, bool is_recorded)
{
    struct event event = leg->work.profile ? leg->work : leg->cause.call;
    if (leg->thread != NONE && leg->range.profile &&
        (!event.profile || leg->cause.reason == REASON_HOST_CODE))
        event = leg->range;
    struct place place = {leg->profile ? leg->profile->file_index : 0, NONE,
                          is_recorded ? leg->span : SPAN_NONE, NONE};
    if (event.profile) {
        place.event = event.id;
        place.span = event_span(event);
    }
    return place;
}

void path_add_rows(struct result *result, const struct path_totals *totals, bool is_recorded)
{
    int64_t all_ns = 0;
    result_set_columns(result, columns, LENGTH(columns));
    vec_each (total, &totals->rows)
        all_ns += total->ns;
    vec_each (total, &totals->rows) {
        const struct value row[LENGTH(columns)] = {value_of_text(total->kind),
                                                   value_of_text(total->name), value_of(total->ns),
                                                   value_of_share(total->ns, all_ns)};
        struct place place = place_of(&total->longest, is_recorded);
        result_add_row(result, row, &place);
    }
}

bool request_predict(struct prediction *prediction, vec_scalings *scalings, struct request *open,
                     const struct request *flags, enum path_grouping grouping, struct error *error)
{
    *prediction = (struct prediction){0};
    vec_each (argument, &flags->arguments)
        if (!strcmp(argument->parameter->name, "scale") &&
            !scalings_add(scalings, open->trace, argument->text, flags->scope.regex, error))
            return error_context(error, "--scale");
    if (!request_iterations(open, error))
        return false;
    struct prediction_request wanted = {graph_request_of(open), &open->scope,
                                        request_find(flags, "span") != NULL, grouping};
    return prediction_make(prediction, &wanted, scalings, error);
}
