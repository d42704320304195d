/* Questions about steps that have been found. */
#include <ctype.h>

#include "base/sort.h"
#include "base/text.h"
#include "steps/iterations.h"

const char *iteration_method_key(enum iteration_method method)
{
    static const char *const keys[METHODS] = {[METHOD_NUMBERED] = "numbered_nvtx",
                                              [METHOD_REPEATING] = "repeating_nvtx",
                                              [METHOD_KERNELS] = "kernel_sequence",
                                              [METHOD_MARKER] = "marker"};
    return keys[method];
}

const char *iteration_status_key(enum iteration_status status)
{
    static const char *const keys[] = {[ITERATION_STEADY] = "steady",
                                       [ITERATION_WARM_UP] = "warm-up",
                                       [ITERATION_CUT_OFF] = "cut-off"};
    return keys[status];
}

void iterations_add_rule(struct buffer *out, const struct iterations *iterations)
{
    static const char *const methods[METHODS] = {
        [METHOD_NUMBERED] = "the numbered ranges",
        [METHOD_REPEATING] = "the repeating ranges that start with",
        [METHOD_KERNELS] = "a repeating sequence of launches that starts with",
        [METHOD_MARKER] = "the marker",
    };
    buffer_format(out, "%s '%s'", methods[iterations->method], iterations->basis);
}

void iterations_describe(struct buffer *out, const struct iterations *iterations)
{
    if (iterations->all.count) {
        buffer_add(out, "iterations come from ");
        iterations_add_rule(out, iterations);
    } else if (iterations->method == METHOD_MARKER) {
        buffer_format(out, "no iterations: no range, call or kernel matches the marker '%s'",
                      iterations->basis);
    } else {
        buffer_format(out,
                      "no iterations: no range looks like a step, and %s. Put a range such "
                      "as 'step 7' around each step, or name a range, call or kernel with --marker",
                      iterations->remark ? iterations->remark : "no sequence of launches repeats");
    }
}

void iteration_add_label(struct buffer *out, const struct iterations *iterations, uint32_t index)
{
    const struct step_name *name = &iterations->names.at[index];
    iteration_add_name(out, iterations, index);
    if (name->text && !(iterations->has_own_numbers && name->number >= 0))
        buffer_format(out, " (%s)", iteration_key(iterations, index).text);
}

void iteration_add_title(struct buffer *out, const struct iterations *iterations, uint32_t index)
{
    const struct step_name *name = &iterations->names.at[index];
    if (!name->text || strpbrk(name->text, "0123456789")) {
        iteration_add_label(out, iterations, index);
        return;
    }
    buffer_format(out, "step %s", iteration_key(iterations, index).text);
    if (iterations->kinds.at[0].family != vec_last(&iterations->kinds)->family)
        buffer_format(out, " (%s)", name->text);
}

char *iterations_pattern(const struct iterations *iterations)
{
    struct buffer pattern = {0};
    if (!iterations->all.count || !iterations->names.at[0].text)
        return NULL;
    for (size_t id = 0; id < iterations->kinds.count; id++) {
        uint32_t family = iterations->kinds.at[id].family;
        if (id && family == iterations->kinds.at[id - 1].family)
            continue;
        buffer_add(&pattern, id ? "|" : "^(?:");
        /* A "#" stands for a number, or for itself. */
        for (const char *c = intern_key(&iterations->texts, family); *c; c++) {
            if (*c == '#')
                buffer_add(&pattern, "(?:#|\\d++)");
            else
                buffer_format(&pattern, ispunct((unsigned char)*c) ? "\\%c" : "%c", *c);
        }
    }
    buffer_add(&pattern, ")$");
    return buffer_take(&pattern);
}

int64_t iterations_median_ns(const struct iterations *iterations)
{
    double sum_ns = 0;
    double count = 0;
    vec_each (kind, &iterations->kinds) {
        if (kind->launches == iterations->kinds.at[iterations->main_kind].launches &&
            kind->median_period_ns >= 0) {
            sum_ns += (double)kind->median_period_ns * kind->steady;
            count += kind->steady;
        }
    }
    return count > 0 ? number_rounded(sum_ns / count) : -1;
}

static uint32_t count_before(const struct iterations *iterations, int64_t time_ns, bool on_gpu)
{
    const struct iteration *all = iterations->all.at;
    uint32_t count = 0;
    bisect(count, (uint32_t)iterations->all.count,
           (on_gpu ? all[count].period_start_ns : all[count].span.start_ns) < time_ns);
    return count;
}

uint32_t iterations_before(const struct iterations *iterations, int64_t time_ns)
{
    return count_before(iterations, time_ns, false);
}

uint32_t iterations_at(const struct iterations *iterations, int64_t time_ns, bool on_gpu)
{
    uint32_t begun = count_before(iterations, time_ns + 1, on_gpu);
    if (!begun)
        return NONE;
    bool is_over =
        time_ns > iterations_extent(iterations, (struct index_range){begun - 1, 1}).end_ns;
    return is_over ? NONE : begun - 1;
}

uint32_t iterations_owner(const struct iterations *iterations, struct event event)
{
    enum { MOST_ABREAST = 256 };
    const struct profile *profile = event.profile;
    bool is_work = event_is_gpu_work(event);
    int64_t time_ns = is_work ? event_launch_ns(event) : event_span(event).start_ns;
    uint32_t thread = event_thread(event);
    uint32_t process = is_work ? event_stream(event)->process : profile->threads.at[thread].process;
    const struct thread_step *latest = NULL;
    uint32_t begun = iterations_before(iterations, time_ns + 1);
    for (uint32_t index = begun; index-- > 0 && begun - index <= MOST_ABREAST;) {
        struct index_range steps = iterations->all.at[index].thread_steps;
        for (uint32_t at = steps.first; at < steps.first + steps.count; at++) {
            const struct thread_step *step = &iterations->thread_steps.at[at];
            if (step->profile != profile || step->process != process ||
                step->span.start_ns > time_ns)
                continue;
            if (step->thread == thread)
                return time_ns < step->until_ns ? index : NONE;
            if (!latest || step->span.start_ns > latest->span.start_ns)
                latest = step;
        }
    }
    return latest && thread != NONE && time_ns < latest->until_ns ? latest->iteration : NONE;
}

bool iterations_pick(const struct iterations *iterations, const char *text,
                     struct index_range *picked, struct error *error)
{
    char *word = text_trimmed(text);
    bool is_slowest = text_same(word, "slowest");
    bool is_typical = text_same(word, "typical");
    free(word);
    if (!is_slowest && !is_typical)
        return step_names_pick(&iterations->names, text, picked, error);
    if (!iterations->by_slowness.count)
        return error_usage(error, "no iteration is %s, as all are warm-up or cut off",
                           is_slowest ? "the slowest" : "typical");
    uint32_t typical = iterations->kinds.at[iterations->main_kind].typical;
    *picked = (struct index_range){
        is_slowest || typical == NONE ? iterations->by_slowness.at[0] : typical, 1};
    return true;
}

void iteration_each_work(const struct iterations *iterations, uint32_t index,
                         void (*take)(void *context, struct event work), void *context)
{
    struct index_range steps = iterations->all.at[index].thread_steps;
    for (uint32_t at = steps.first; at < steps.first + steps.count; at++) {
        const struct thread_step *step = &iterations->thread_steps.at[at];
        for (uint32_t n = 0; n < step->launches.count; n++) {
            struct index_range launches = iterations->launches.at[step->launches.first + n];
            for (uint32_t i = launches.first; i < launches.first + launches.count; i++)
                take(context, (struct event){step->profile, step->profile->launched.at[i]});
        }
    }
}

struct span iterations_extent(const struct iterations *iterations, struct index_range run)
{
    struct span extent = SPAN_NONE;
    for (const struct iteration *iteration = iterations->all.at + run.first;
         iteration < iterations->all.at + run.first + run.count; iteration++) {
        int64_t end_ns =
            MAX(iteration->until_ns, iteration->period_start_ns + iteration_time_ns(iteration));
        extent = span_union(
            extent, (struct span){iteration->span.start_ns, MAX(end_ns, iteration->span.end_ns)});
        extent.end_ns = MAX(extent.end_ns, iteration->work.span.end_ns);
    }
    return extent;
}

struct span iterations_window(const struct iterations *iterations, struct index_range run)
{
    const struct iteration *first = &iterations->all.at[run.first];
    struct span window = iterations_extent(iterations, run);
    if (first->period_start_ns - window.start_ns > 2 * (window.end_ns - first->period_start_ns))
        window.start_ns = first->period_start_ns;
    return window;
}

/* A CUDA call goes by its start, as its work does. Anything else must lie inside. */
static void add_on_thread(vec_bits *events, const struct profile *profile, uint32_t thread,
                          const vec_spans *owned)
{
    for (enum role role = 0; role < ROLES; role++) {
        struct index_range tracks = profile->threads.at[thread].tracks[role];
        for (uint32_t i = 0; i < tracks.count; i++) {
            struct track track = profile_track(profile, tracks.first + i);
            track_set_inside(events->at, &track, owned,
                             role == ROLE_CALLS ? INSIDE_STARTS : INSIDE_LIES);
        }
    }
}

/* Spans come in order of start. */
static void add_span(vec_spans *spans, struct span span)
{
    if (spans->count && span.start_ns <= vec_last(spans)->end_ns)
        *vec_last(spans) = span_union(*vec_last(spans), span);
    else
        vec_push(spans, span);
}

void iterations_add_events(vec_bits *events, const struct iterations *iterations,
                           struct index_range run, const struct profile *profile)
{
    vec_spans *of_thread = memory_zeroed(profile->threads.count, sizeof *of_thread);
    vec_spans *of_process = memory_zeroed(profile->processes.count, sizeof *of_process);
    bool *has_steps = memory_zeroed(profile->threads.count, sizeof *has_steps);
    vec_each (step, &iterations->thread_steps) {
        if (step->profile != profile)
            continue;
        if (step->thread != NONE)
            has_steps[step->thread] = true;
        if (step->iteration - run.first >= run.count)
            continue;
        for (uint32_t n = 0; n < step->launches.count; n++) {
            struct index_range launches = iterations->launches.at[step->launches.first + n];
            for (uint32_t i = launches.first; i < launches.first + launches.count; i++)
                bits_set(events->at, profile->launched.at[i]);
        }
        if (step->thread == NONE)
            continue;
        add_span(&of_thread[step->thread], (struct span){step->span.start_ns, step->until_ns});
        add_span(&of_process[step->process], (struct span){step->span.start_ns, step->until_ns});
        bits_set(events->at, step->event);
    }
    for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
        const vec_spans *spans = has_steps[thread]
                                     ? &of_thread[thread]
                                     : &of_process[profile->threads.at[thread].process];
        add_on_thread(events, profile, thread, spans);
        vec_free(&of_thread[thread]);
    }
    for (size_t process = 0; process < profile->processes.count; process++)
        vec_free(&of_process[process]);
    free(of_thread);
    free(of_process);
    free(has_steps);
}
