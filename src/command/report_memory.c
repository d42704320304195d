#include "analysis/memory_use.h"
#include "base/sort.h"
#include "base/text.h"
#include "reports.h"

#define HEAP_COLUMNS                                      \
    GPU_COLUMNS, {"memory", "memory", VALUE_TEXT, false}, \
    {                                                     \
        "pid", "process", VALUE_ID, false                 \
    }

/* A GPU's memory is of all processes together. */
#define HEAP_VALUES(use)                                         \
    value_of((use)->rank), value_of_id((use)->heap->gpu_number), \
        value_of_text(heap_kind_key((use)->heap->kind)),         \
        value_of_id((use)->heap->kind == HEAP_PINNED ? (use)->heap->pid : NONE)

static const struct column heap_columns[] = {
    HEAP_COLUMNS,
    {"peak_bytes", "peak", VALUE_BYTES, false},
    {"peak_ns", "at", VALUE_TIME, false},
    {"peak_share", "of GPU", VALUE_SHARE, false},
    {"end_bytes", "at end", VALUE_BYTES, false},
    {"growth_bytes", "growth a step", VALUE_BYTES, false},
    {.key = "steps", .type = VALUE_COUNT},
    {"allocations", "allocations", VALUE_COUNT, false},
    {.key = "earlier_bytes", .type = VALUE_BYTES},
};

static const struct column range_columns[] = {
    HEAP_COLUMNS,
    {"live_bytes", "at peak", VALUE_BYTES, false},
    {"share", "share", VALUE_SHARE, false},
    {.key = "live_count", .type = VALUE_COUNT},
    {"allocated_bytes", "allocated", VALUE_BYTES, false},
    {"allocations", "count", VALUE_COUNT, false},
    {"end_bytes", "at end", VALUE_BYTES, false},
    {"call", "call", VALUE_TEXT, false},
    {.key = "tid", .type = VALUE_ID},
    {.key = "name", .type = VALUE_TEXT},
    {.key = "nvtx", .type = VALUE_TEXT},
    {NULL, "in", VALUE_TEXT, false},
};

static const struct column step_columns[] = {
    HEAP_COLUMNS,
    {"iteration", "step", VALUE_TEXT, false},
    {"peak_bytes", "peak", VALUE_BYTES, false},
    {"peak_ns", "at", VALUE_TIME, false},
    {"end_bytes", "at end", VALUE_BYTES, false},
    {"growth_bytes", "growth", VALUE_BYTES, false},
    {"allocations", "allocations", VALUE_COUNT, false},
};

/* How many of the counted allocations are made in a window. */
static int64_t allocations_in(const struct memory_use *use, struct span window)
{
    const struct allocation *all = use->profile->allocations.at + use->heap->allocations.first;
    uint32_t count = use->heap->allocations.count;
    uint32_t i = 0;
    int64_t made = 0;
    window = span_shifted(window, -use->profile->offset_ns);
    bisect(i, count, all[i].life.start_ns < MAX(window.start_ns, BEFORE_CAPTURE_NS + 1));
    for (; i < count && all[i].life.start_ns < window.end_ns; i++)
        made += bits_has(use->counted.at, i);
    return made;
}

/* A level that holds from before the capture has its peak where the profile begins. */
static struct counter_point shown_peak(const struct memory_use *use)
{
    struct counter_point peak = memory_peak(use, use->window);
    struct span extent = profile_shift(use->profile, use->profile->facts.extent);
    if (peak.time_ns == SPAN_ALL.start_ns) {
        peak.time_ns = span_exists(extent) ? extent.start_ns : use->profile->offset_ns;
        if (use->levels.count > 1)
            peak.time_ns = MIN(peak.time_ns, use->levels.at[1].time_ns - 1);
    }
    return peak;
}

static void add_row_at(struct result *result, const struct value *row, const struct memory_use *use,
                       struct span span)
{
    result_add_row(result, row,
                   &(struct place){use->profile->file_index, NONE, span, use->heap->gpu});
}

static struct short_text heap_title(const struct memory_use *use)
{
    if (use->heap->kind == HEAP_PINNED)
        return short_text_of("pinned memory");
    return short_text_of("GPU %u's %smemory", use->heap->gpu_number,
                         use->heap->kind == HEAP_MANAGED ? "managed " : "");
}

static void add_heap(struct result *result, const struct memory_use *use,
                     struct memory_growth growth)
{
    const struct profile *profile = use->profile;
    const struct heap *heap = use->heap;
    uint32_t device =
        heap->gpu == NONE || heap->kind != HEAP_GPU ? NONE : profile->gpus.at[heap->gpu].device;
    struct counter_point peak = shown_peak(use);
    const struct value row[LENGTH(heap_columns)] = {
        HEAP_VALUES(use),
        value_of(peak.value),
        value_if(peak.value > 0, peak.time_ns),
        value_of_share(peak.value, device == NONE ? 0 : profile->devices.at[device].memory_bytes),
        value_of(memory_before(use, use->window.end_ns)),
        value_if(growth.steps >= FEWEST_GROWTH_STEPS, growth.bytes),
        value_of(growth.steps),
        value_of(allocations_in(use, use->window)),
        value_of(MAX(heap->earlier_bytes, heap->first_bytes)),
    };
    add_row_at(result, row, use, (struct span){peak.time_ns, peak.time_ns + 1});
    if (growth.bytes > 0)
        result_note(result,
                    "%s grows by %s a step over %s, as a leak does; --by range shows what "
                    "is left at the end",
                    heap_title(use).text, number_bytes(growth.bytes).text,
                    number_of(growth.steps, "steady step").text);
}

static bool add_heaps(struct request *request, struct result *result, const vec_memory_uses *uses,
                      struct error *error)
{
    const struct iterations *iterations = request_iterations(request, error);
    struct memory_growth growth = {0};
    if (!iterations)
        return false;
    vec_each (use, uses) {
        growth = memory_growth(use, iterations, &request->scope);
        add_heap(result, use, growth);
    }
    if (growth.steps < FEWEST_GROWTH_STEPS)
        result_note(result, "growth is unknown, as the scope has fewer than %d whole steady steps",
                    FEWEST_GROWTH_STEPS);
    return true;
}

static void add_site(struct result *result, const struct memory_use *use,
                     const struct memory_site *site, struct counter_point peak)
{
    const struct allocation *first = site->first;
    struct event call = event_in(use->profile, first->call);
    struct event range = event_in(use->profile, first->range);
    struct buffer path = {0};
    allocation_add_path(&path, use->profile, first);
    const char *place = buffer_text(&path);
    if (first->life.start_ns == BEFORE_CAPTURE_NS)
        place = "(before the capture)";
    else if (!range.profile)
        place = call.profile ? "(outside any range)" : "(no call is recorded)";
    const struct value row[LENGTH(range_columns)] = {
        HEAP_VALUES(use),
        value_of(site->peak_bytes),
        value_of_share(site->peak_bytes, peak.value),
        value_of(site->peak_count),
        value_of(site->allocated_bytes),
        value_of(site->allocations),
        value_of(site->end_bytes),
        value_of_text(call.profile ? event_name(call) : NULL),
        value_of_id(first->thread == NONE ? NONE : use->profile->threads.at[first->thread].tid),
        value_of_text(range.profile ? event_merged_name(range) : NULL),
        value_of_text(range.profile || call.profile ? buffer_text(&path) : NULL),
        value_of_text(place),
    };
    if (call.profile || range.profile)
        report_add_event_row(result, row, call.profile ? call : range);
    else
        add_row_at(result, row, use, (struct span){peak.time_ns, peak.time_ns + 1});
    buffer_free(&path);
}

static void add_sites(struct result *result, const vec_memory_uses *uses)
{
    vec_each (use, uses) {
        vec_memory_sites sites = memory_sites(use);
        struct counter_point peak = shown_peak(use);
        vec_each (site, &sites)
            add_site(result, use, site, peak);
        vec_free(&sites);
    }
    if (!result->row_count && !result->rows_left_out)
        result_note(result, "nothing is live or allocated in scope");
}

static bool add_steps(struct request *request, struct result *result, const vec_memory_uses *uses,
                      struct error *error)
{
    struct index_range run;
    const struct iterations *iterations = report_iterations_in_scope(request, result, &run, error);
    if (!iterations)
        return false;
    vec_each (use, uses) {
        for (uint32_t i = run.first; i < run.first + run.count; i++) {
            struct span span = span_common(memory_step_span(iterations, i), use->window);
            if (span.end_ns <= span.start_ns || !result_wants_row(result))
                continue;
            struct counter_point peak = memory_peak(use, span);
            struct short_text key = iteration_key(iterations, i);
            int64_t end_bytes = memory_before(use, span.end_ns);
            const struct value row[LENGTH(step_columns)] = {
                HEAP_VALUES(use),
                value_of_text(key.text),
                value_of(peak.value),
                value_if(peak.value > 0, peak.time_ns),
                value_of(end_bytes),
                value_of(number_add(end_bytes, -MAX(memory_before(use, span.start_ns), 0))),
                value_of(allocations_in(use, span)),
            };
            add_row_at(result, row, use, span);
        }
    }
    return true;
}

static void add_notes(struct result *result, const struct request *request,
                      const vec_memory_uses *uses)
{
    vec_each (use, uses) {
        if (use->heap->earlier_bytes && use->heap->first_bytes < 0 && !use->counted.at)
            result_note(result,
                        "%s of %s was allocated before the capture, and counts from its start; "
                        "more may have been, so the levels are lower bounds",
                        number_bytes(use->heap->earlier_bytes).text, heap_title(use).text);
        if (use->heap->stray_frees)
            result_note(result, "%s leaves out %s of what was already freed", heap_title(use).text,
                        number_of(use->heap->stray_frees, "free").text);
    }
    if (scope_picks_events(&request->scope))
        result_note(result, "only what the calls in scope allocated is counted");
    result_note(result, "%s", profile_advice(uses->at[0].profile)->memory_caveat);
}

static void explain_no_heaps(struct result *result, const struct trace *trace)
{
    bool has_heaps = false;
    vec_each (profile, &trace->profiles)
        has_heaps = has_heaps || (*profile)->heaps.count;
    if (has_heaps)
        result_note(result, "the capture has allocations, but none is in scope");
    else
        result_note(result, "the capture has no allocations on a GPU: %s",
                    profile_advice(trace_first(trace))->memory);
}

static bool run(struct request *request, struct result *result, struct error *error)
{
    const char *by = request_text(request, "by", "gpu");
    vec_memory_uses uses = memory_uses_of(&request->selection, &request->scope);
    bool is_done = true;
    if (text_same(by, "range"))
        report_begin(result, request, range_columns);
    else if (text_same(by, "step"))
        report_begin(result, request, step_columns);
    else
        report_begin(result, request, heap_columns);
    if (!uses.count) {
        explain_no_heaps(result, request->trace);
        return true;
    }
    /* Pinned heaps come last, and only several of them need telling apart. */
    if (uses.count < 2 || vec_last(&uses)[-1].heap->kind != HEAP_PINNED)
        result_hide_column(result, "pid");

    if (text_same(by, "range"))
        add_sites(result, &uses);
    else if (text_same(by, "step"))
        is_done = add_steps(request, result, &uses, error);
    else
        is_done = add_heaps(request, result, &uses, error);
    add_notes(result, request, &uses);
    memory_uses_free(&uses);
    return is_done;
}

const struct command report_memory_command =
    REPORT("memory", "the peak of GPU memory, what was live then, and growth",
           .parameters = REPORT_BY(CHOICES("gpu", "range", "step"),
                                   "a row for each GPU, range that allocates, or step"),
           .run = run);
