#include "base/date.h"
#include "command/registry.h"
#include "job/job.h"
#include "result/print.h"

static const struct column columns[] = {
    {.key = "rank", .type = VALUE_ID},
    {"gpu", "GPU", VALUE_ID, false},
    {"name", "name", VALUE_TEXT, false},
    {"memory_bytes", "memory", VALUE_BYTES, false},
    {"multiprocessors", "SMs", VALUE_COUNT, false},
    {"streams", "streams", VALUE_COUNT, false},
    {"kernels", "kernels", VALUE_COUNT, false},
    {.key = "start_ns", .type = VALUE_TIME},
    {"span_ns", "span", VALUE_DURATION, false},
    {"busy_ns", "busy", VALUE_DURATION, false},
    {"busy_share", "share", VALUE_SHARE, false},
};

/* Counts a GPU's kernels that the filter keeps, and its streams that have any kept work. */
static void count_kept(const struct subset *subset, struct index_range own, int64_t *streams,
                       int64_t *kernels)
{
    const struct profile *profile = subset->profile;
    for (uint32_t i = own.first; i < own.first + own.count; i++) {
        struct index_range events = profile_events_of(profile, profile->streams.at[i].tracks);
        *streams += subset_next(subset, events, events.first) != NONE;
        subset_each (work, subset, events)
            *kernels += event_kind(work) == EVENT_KERNEL;
    }
}

static void add_gpu(struct result *result, const struct subset *subset, uint32_t number)
{
    const struct profile *profile = subset->profile;
    const struct gpu *gpu = &profile->gpus.at[number];
    struct device device =
        gpu->device == NONE ? (struct device){0} : profile->devices.at[gpu->device];
    struct track work = subset_union(subset, number, UNION_ALL);
    struct span span = track_extent(&work);
    bool worked = span_exists(span);
    int64_t span_ns = worked ? span_overlap(span, subset->window) : 0;
    int64_t busy_ns = track_coverage(&work, subset->window).covered_ns;
    int64_t streams = subset->filtered ? 0 : gpu->streams.count;
    int64_t kernels = subset->filtered ? 0 : gpu->counts[EVENT_KERNEL];
    if (subset->filtered)
        count_kept(subset, gpu->streams, &streams, &kernels);
    const struct value row[LENGTH(columns)] = {
        value_of(profile_gpu_rank(profile, number)),
        value_of(gpu->number),
        value_of_text(profile_gpu_model(profile, number)),
        value_if(device.memory_bytes > 0, device.memory_bytes),
        value_if(device.multiprocessors > 0, device.multiprocessors),
        value_of(streams),
        value_of(kernels),
        value_if(worked, MAX(span.start_ns, subset->window.start_ns)),
        value_of(span_ns),
        value_of(busy_ns),
        value_of_share(busy_ns, span_ns),
    };
    result_add_row(result, row, NULL);
}

/* A job shows the first of its files that was not read in the usual way. */
static void add_reader(struct result *result, const struct trace *trace)
{
    const struct reader_facts *reader = &trace_first(trace)->facts.reader;
    vec_each (profile, &trace->profiles) {
        const struct reader_facts *own = &(*profile)->facts.reader;
        if (!*reader->name || (!*reader->reason && *own->reason))
            reader = own;
    }
    result_add_figure(result, "reader", *reader->name ? "reader" : NULL, VALUE_TEXT,
                      value_of_text(*reader->name ? reader->name : NULL));
    result_add_figure(result, "reader_reason", *reader->reason ? "because" : NULL, VALUE_TEXT,
                      value_of_text(*reader->reason ? reader->reason : NULL));
}

static void add_origin(struct result *result, const struct trace *trace)
{
    const struct profile *first = trace_first(trace);
    const struct profile_facts *facts = &first->facts;
    struct buffer text = buffer_of(first->path);
    if (trace->profiles.count > 1)
        buffer_format(&text, " and %zu more", trace->profiles.count - 1);
    result_take_figure(result, "profile", "profile", VALUE_TEXT, &text);
    result_add_figure(result, "demo", facts->is_demo ? "simulated demo" : NULL, VALUE_FLAG,
                      value_of(facts->is_demo));
    const char *exporter = facts->exporter == NONE ? NULL : profile_string(first, facts->exporter);
    const char *schema = facts->schema == NONE ? NULL : profile_string(first, facts->schema);
    result_add_figure(result, "exporter",
                      trace_first(trace)->format->has_nvtx ? "nsys version" : NULL, VALUE_TEXT,
                      value_of_text(exporter));
    result_add_figure(result, "format", first->format->has_nvtx ? NULL : "format", VALUE_TEXT,
                      value_of_text(first->format->title));
    result_add_figure(result, "schema", NULL, VALUE_TEXT, value_of_text(schema));
    add_reader(result, trace);

    time_t seconds = (time_t)(facts->start_utc_ns / SECOND_NS);
    struct short_text date = date_utc(seconds);
    result_add_figure(result, "recorded", "recorded", VALUE_TEXT,
                      value_of_text(seconds && *date.text ? date.text : NULL));

    trace_add_hardware(&text, trace);
    if (!first->gpus.count && first->devices.count)
        buffer_format(&text, " (the machine has %s)",
                      profile_string(first, first->devices.at[0].name));
    result_take_figure(result, "hardware", "hardware", VALUE_TEXT, &text);
    struct job job = {0};
    if (trace->profiles.count > 1 &&
        job_of_trace(&job, trace, &(struct digest_options){.calls_only = true}, ERROR_IGNORED)) {
        job_describe_clocks(&text, &job);
        result_add_figure(result, "ranks_by", "ranks by", VALUE_TEXT,
                          value_of_text(trace->settlement.variable ? trace->settlement.variable
                                                                   : "the order of the files"));
        result_take_figure(result, "alignment", "clocks", VALUE_PROSE, &text);
    }
    job_free(&job);
}

/* Counts the processes and threads that have CUDA or NVTX events. */
static void count_actors(const struct profile *profile, int64_t *processes, int64_t *threads)
{
    vec_bits active = bits_new(profile->processes.count);
    vec_each (stream, &profile->streams)
        bits_set(active.at, stream->process);
    vec_each (thread, &profile->threads) {
        if (!thread_is_background(thread)) {
            bits_set(active.at, thread->process);
            ++*threads;
        }
    }
    *processes += bits_count(active.at, 0, (uint32_t)profile->processes.count);
    vec_free(&active);
}

static void add_counts(struct result *result, const struct trace *trace)
{
    int64_t rows[EVENT_KINDS] = {0};
    int64_t odd = 0;
    int64_t threads = 0;
    int64_t processes = 0;
    vec_each (profile, &trace->profiles) {
        for (size_t kind = 0; kind < EVENT_KINDS; kind++)
            rows[kind] += (*profile)->facts.rows[kind];
        for (size_t i = 0; i < ODDITIES; i++)
            odd += (*profile)->facts.odd[i];
        count_actors(*profile, &processes, &threads);
    }
    result_add_figure(result, "processes", "processes", VALUE_COUNT, value_of(processes));
    result_add_figure(result, "threads", "threads", VALUE_COUNT, value_of(threads));
    for (size_t kind = 0; kind < EVENT_KINDS; kind++) {
        const struct kind_traits *own = &event_kinds[kind];
        /* Where graphs are recorded kernel by kernel, 0 launches would mislead. */
        bool is_shown = own->noun && (rows[kind] || (!own->is_background && kind != EVENT_GRAPH));
        struct column column = {own->count_key ? own->count_key : kind_keys[kind],
                                is_shown ? profile_words(trace_first(trace), own->plural) : NULL,
                                VALUE_COUNT, false};
        result_add_field(result, "counts", column, value_of(rows[kind]));
    }
    result_add_figure(result, "odd_rows", odd ? "odd rows" : NULL, VALUE_COUNT, value_of(odd));
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    (void)error;
    const struct trace *trace = request->trace;
    bool any = span_exists(trace->extent);
    add_origin(result, trace);
    result_add_figure(result, "start_ns", "first event", VALUE_TIME,
                      value_if(any, trace->extent.start_ns));
    result_add_figure(result, "end_ns", "last event", VALUE_TIME,
                      value_if(any, trace->extent.end_ns));
    result_add_figure(result, "span_ns", "span", VALUE_DURATION,
                      value_if(any, span_length(trace->extent)));
    add_counts(result, trace);

    if (request_integer(request, "format", FORMAT_TABLE) == FORMAT_CSV)
        result_note(result,
                    "CSV holds only the GPUs; --format json has the counts and the span too");
    result_set_columns(result, columns, LENGTH(columns));
    result->show_ranks = trace->profiles.count > 1;
    vec_each (on, &request->selection.gpus)
        add_gpu(result, on->subset, on->gpu);
    return true;
}

const struct command info_command = {
    .name = "info",
    .shown_to = FRONT_MCP,
    .summary = "show the hardware, event counts and how busy each GPU was",
    .group = GROUP_LOOK,
    .advice = "Start here: it says what was traced, and the span to choose windows from.",
    .effect = EFFECT_READS,
    .input = INPUT_PROFILES,
    .run = run,
};
