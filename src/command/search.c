#include "analysis/search.h"
#include "command/registry.h"

static const struct column columns[] = {
    {"kind", "kind", VALUE_TEXT, false},
    {.key = "name", .type = VALUE_TEXT},
    {"short_name", "name", VALUE_TEXT, false},
    {"start_ns", "start", VALUE_TIME, false},
    {"duration_ns", "duration", VALUE_DURATION, false},
    {"gpu", "GPU", VALUE_ID, false},
    {"stream", "stream", VALUE_ID, false},
    {.key = "nvtx", .type = VALUE_TEXT},
    {"inner_nvtx", "in", VALUE_TEXT, false},
    {.key = "inferred", .type = VALUE_FLAG},
    {.key = "correlation_id", .type = VALUE_ID},
    {"linked_name", "launch or work", VALUE_TEXT, false},
    {.key = "linked_start_ns", .type = VALUE_TIME},
    {.key = "linked_duration_ns", .type = VALUE_DURATION},
    {.key = "pid", .type = VALUE_ID},
    {.key = "tid", .type = VALUE_ID},
    {.key = "rank", .type = VALUE_ID},
};

struct scratch {
    struct buffer name;
    struct buffer path;
    vec_u32 ranges;
};

static void add_row(struct result *result, struct event event, struct scratch *scratch)
{
    const struct profile *profile = event.profile;
    struct event link = event_link(event);
    struct event work = event_is_gpu_work(event) ? event : link;
    const struct stream *stream = work.profile ? event_stream(work) : NULL;
    uint32_t thread = event_thread(event);
    uint32_t process = stream ? stream->process : profile->threads.at[thread].process;
    size_t inferred = outline_path(event, &scratch->ranges);
    buffer_cut(&scratch->name, 0);
    buffer_cut(&scratch->path, 0);
    event_add_full_name(&scratch->name, event);
    const char *inner = "";
    for (size_t i = 0; i < scratch->ranges.count; i++) {
        inner = event_name((struct event){profile, scratch->ranges.at[i]});
        buffer_add(&scratch->path, i ? " > " : "");
        buffer_add(&scratch->path, inner);
    }
    struct span span = event_span(event);
    struct span linked = link.profile ? event_span(link) : span;
    const struct value row[LENGTH(columns)] = {
        value_of_text(kind_key(event_kind(event))),
        value_of_text(buffer_text(&scratch->name)),
        value_of_text(event_name(event)),
        value_of(span.start_ns),
        value_of(span_length(span)),
        stream ? value_of(profile->gpus.at[stream->gpu].number) : UNKNOWN,
        stream ? value_of(stream->id) : UNKNOWN,
        value_of_text(thread == NONE ? NULL : buffer_text(&scratch->path)),
        value_of_text(thread == NONE ? NULL : inner),
        value_of(inferred > 0),
        value_of_id(event_correlation(event)),
        value_of_text(link.profile ? event_name(link) : NULL),
        value_if(link.profile, linked.start_ns),
        value_if(link.profile, span_length(linked)),
        value_of_id(profile->processes.at[process].pid),
        value_of_id(thread == NONE ? NONE : profile->threads.at[thread].tid),
        value_of(profile->rank),
    };
    result_add_row(result, row, &(struct place){profile->rank, event.id, span});
}

enum { MAIN_KINDS = (1U << (EVENT_CALL + 1)) - 1 };

static void mention_background(struct result *result, const struct request *request,
                               const char *pattern)
{
    struct search search;
    struct error ignored;
    if (!search_init(&search, &request->selection, pattern, request->scope.regex,
                     ~(unsigned)MAIN_KINDS, &ignored))
        return;
    if (search.count)
        result_note(result, "--kind os,mpi,overhead finds %s",
                    number_of(search.count, "event").text);
    search_free(&search);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *pattern = request_text(request, "pattern", "");
    unsigned kinds = 0;
    vec_each (argument, &request->arguments)
        if (!strcmp(argument->parameter->name, "kind"))
            kinds |= (unsigned)argument->integer;
    struct search search;
    if (!search_init(&search, &request->selection, pattern, request->scope.regex,
                     kinds ? kinds : MAIN_KINDS, error))
        return false;
    struct scratch scratch = {0};
    result_set_columns(result, columns, LENGTH(columns));
    result->show_ranks = request->trace->profiles.count > 1;
    for (struct event event; result->row_count < result->limit && !result->stopped &&
                             (event = search_next(&search)).profile;)
        add_row(result, event, &scratch);
    result->rows_left_out = (size_t)search.count - result->row_count;
    if (!search.count)
        result_note(result, "nothing in scope matches '%s'", pattern);
    if (!search.count && !kinds)
        mention_background(result, request, pattern);
    buffer_free(&scratch.name);
    buffer_free(&scratch.path);
    vec_free(&scratch.ranges);
    search_free(&search);
    return true;
}

const struct command search_command = {
    .name = "search",
    .summary = "the events whose name matches, with their ranges and launches",
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .parameters =
        (const struct parameter[]){
            {.name = "pattern",
             .type = PARAMETER_WORD,
             .placeholder = "PATTERN",
             .help = "part of a name, in any case; '' for all"},

            {.name = "kind",
             .type = PARAMETER_CHOICES,
             .placeholder = KIND_KEYS,
             .help = "only those kinds, with commas between"},
            {0},
        },
    .run = run,
};
